// Hands on the records of a vertex, where there are no storage buffers.
precision highp float;
precision highp int;
flat in uvec4 shaderpad_passed[4];
layout(location = 0) out uvec4 shaderpad_out[4];

void main() {
    shaderpad_out[0] = shaderpad_passed[0];
    shaderpad_out[1] = shaderpad_passed[1];
    shaderpad_out[2] = shaderpad_passed[2];
    shaderpad_out[3] = shaderpad_passed[3];
}
