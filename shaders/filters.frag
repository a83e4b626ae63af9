#version 330 core
// One image on a floor that runs to the horizon, read in three ways. A sampler gets the texture of its own name.

uniform sampler2D blocky, smoothed, mipmapped;
uniform vec2 uResolution;
uniform float uTime;

uniform float uTileSize;  // value = 1.2, range = [0.1, 5]

in vec2 vUv;
out vec4 outColor;

void main() {
    int column = int(3.0 * vUv.x);
    vec2 p = vec2((fract(3.0 * vUv.x) - 0.5) * uResolution.x / (3.0 * uResolution.y), 1.0 - vUv.y);
    vec2 uv = (vec2(p.x, 1.0) / (p.y + 0.03) + vec2(0.0, 0.1 * uTime)) / uTileSize;

    // Read outside any branch, so that each can tell how fast uv changes.
    vec3 colors[3] = vec3[](texture(blocky, uv).rgb, texture(smoothed, uv).rgb, texture(mipmapped, uv).rgb);
    float inside = step(3.0, (0.5 - abs(fract(3.0 * vUv.x) - 0.5)) * uResolution.x / 3.0);
    outColor = vec4(colors[column] * inside, 1.0);
}
