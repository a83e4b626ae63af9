#version 330 core
// One generation. Red says whether a cell lives, and green how lately it did.
#include "random.glsl"

uniform sampler2D cells;
uniform vec2 uResolution;
uniform int uFrame;
uniform vec4 uDrag;
uniform bool uRunning;      // value = true
uniform int uFramesAStep;   // value = 4, range = [1, 30]
uniform float uBrush;       // value = 1.5, range = [0.5, 8]

out vec4 outColor;

void main() {
    vec2 cell = texture(cells, gl_FragCoord.xy / uResolution).rg;
    bool alive = cell.r > 0.5;
    if (uFrame == 0) {
        uint seed = pixelSeed(gl_FragCoord.xy);
        alive = random(seed) < 0.22;
    } else if (uRunning && uFrame % max(uFramesAStep, 1) == 0) {
        float around = -cell.r;
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++) around += texture(cells, (gl_FragCoord.xy + vec2(x, y)) / uResolution).r;
        alive = around == 3.0 || around == 2.0 && alive;
    }
    if (uDrag.z > 0.0 && distance(floor(gl_FragCoord.xy), uDrag.xy) < uBrush) alive = true;
    outColor = vec4(alive, alive ? 1.0 : cell.g - 0.012, 0.0, 1.0);
}
