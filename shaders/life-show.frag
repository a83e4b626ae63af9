#version 330 core

uniform sampler2D cells;
uniform vec3 uLiveColor;   // value = [1, 0.86, 0.45]
uniform vec3 uTrailColor;  // value = [0.12, 0.42, 0.62]

in vec2 vUv;
out vec4 outColor;

void main() {
    vec2 cell = texture(cells, vUv).rg;
    vec3 trail = mix(vec3(0.06, 0.08, 0.13), uTrailColor, cell.g * cell.g);
    outColor = vec4(mix(trail, uLiveColor, cell.r), 1.0);
}
