#version 330 core
// One row of the keyboard's or a sound's texture, as a grey picture of its own.
uniform sampler2D uRows;
in vec2 vUv;
out vec4 outColor;

void main() {
    int width = textureSize(uRows, 0).x, x = int(vUv.x * float(width * STRETCH));
    outColor = vec4(vec3(x < width ? texelFetch(uRows, ivec2(x, ROW), 0).r : 0.0), 1.0);
}
