#version 330 core
// One step of the Gray-Scott model.

uniform sampler2D chemicals;
uniform vec2 uResolution;
uniform vec4 uDrag;
uniform float uFeed;  // value = 0.0545, range = [0.01, 0.08]
uniform float uKill;  // value = 0.062, range = [0.05, 0.07]

out vec2 outAmounts;

vec2 at(float x, float y) {
    return texture(chemicals, (gl_FragCoord.xy + vec2(x, y)) / uResolution).rg;
}

void main() {
    vec2 here = at(0.0, 0.0);
    vec2 sides = at(1.0, 0.0) + at(-1.0, 0.0) + at(0.0, 1.0) + at(0.0, -1.0);
    vec2 corners = at(1.0, 1.0) + at(-1.0, 1.0) + at(1.0, -1.0) + at(-1.0, -1.0);
    vec2 spread = vec2(1.0, 0.5) * (0.2 * sides + 0.05 * corners - here);
    float eaten = here.x * here.y * here.y;
    outAmounts = clamp(here + spread + vec2(uFeed * (1.0 - here.x) - eaten, eaten - (uFeed + uKill) * here.y), 0.0, 1.0);
    if (uDrag.z > 0.0 && distance(gl_FragCoord.xy, uDrag.xy) < 4.0) outAmounts.y = 0.5;
}
