#version 330 core
// Food everywhere, and a few spots of what eats it.
#include "random.glsl"

uniform int uSeed;  // value = 3, range = [0, 50]

out vec2 outAmounts;

void main() {
    uint seed = pixelSeed(gl_FragCoord.xy / 6.0) + uint(uSeed);
    outAmounts = vec2(1.0, random(seed) < 0.012);
}
