#version 330 core

uniform vec2 uResolution;

in vec3 vLight;
out vec4 outColor;

void main() {
    // The more pixels, the fewer particles on each.
    outColor = vec4(vLight * uResolution.y * uResolution.y * 5e-8, 1.0);
}
