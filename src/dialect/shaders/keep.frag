#version 330 core
// What a Bonzomatic shader wrote to computeTex, for its next frame to read.
uniform usampler2D compute0, compute1, compute2;
layout(location = 0) out uint outKept[3];

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    outKept[0] = texelFetch(compute0, pixel, 0).r;
    outKept[1] = texelFetch(compute1, pixel, 0).r;
    outKept[2] = texelFetch(compute2, pixel, 0).r;
}
