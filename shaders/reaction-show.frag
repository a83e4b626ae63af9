#version 330 core
// The second chemical as a height, lit from the top left.
#include "palette.glsl"

uniform sampler2D chemicals;
uniform vec3 uLowColor;   // value = [0.1, 0.42, 0.52]
uniform vec3 uHighColor;  // value = [1, 0.62, 0.45]

in vec2 vUv;
out vec4 outColor;

void main() {
    vec2 toLight = vec2(-0.7, 0.7) / vec2(textureSize(chemicals, 0));
    float height = texture(chemicals, vUv).g, slope = height - texture(chemicals, vUv + toLight).g;
    outColor = vec4(palette(0.15 + 2.6 * height, uLowColor, uHighColor) * (1.0 + 4.0 * slope), 1.0);
}
