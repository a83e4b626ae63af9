#version 330 core
// Brings light of any strength into the screen's range.

uniform sampler2D light;
uniform float uExposure;  // value = 1, range = [0, 4]

in vec2 vUv;
out vec4 outColor;

void main() {
    outColor = vec4(pow(1.0 - exp(-uExposure * texture(light, vUv).rgb), vec3(1.0 / 2.2)), 1.0);
}
