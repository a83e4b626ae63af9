#version 330 core
uniform float uGain, uPhase;
uniform int uMode;
uniform vec3 uTint;
in vec3 vNormal;
out vec4 outColor;

void main() {
    vec3 shade = uMode == 1 ? 0.5 + 0.5 * normalize(vNormal) : vec3(1.0);
    outColor = vec4(shade * uTint * uGain * LEVEL + 0.1 * uPhase, 1.0);
}
