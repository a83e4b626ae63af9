#version 330 core
// A gradient to stand things in front of.

uniform vec3 uTopColor;     // value = [0.16, 0.19, 0.27]
uniform vec3 uBottomColor;  // value = [0.05, 0.06, 0.09]

in vec2 vUv;
out vec4 outColor;

void main() {
    outColor = vec4(mix(uBottomColor, uTopColor, vUv.y), 1.0);
}
