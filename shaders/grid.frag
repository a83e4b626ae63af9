#version 330 core
// A grid with two levels of lines and coloured axes, about the picture's centre.

uniform vec2 uResolution;

uniform float uCell;        // value = 160, range = [8, 400]
uniform int uSubdivisions;  // value = 2, range = [1, 10]
uniform float uAxisWidth;   // value = 4, range = [0.5, 16]
uniform vec3 uBackground;   // value = [0, 0, 0], color = true
uniform vec3 uMajorColor;   // value = [0.5, 0.5, 0.5]
uniform vec3 uMinorColor;   // value = [0.125, 0.125, 0.125]
uniform vec3 uXAxisColor;   // value = [1, 0, 0]
uniform vec3 uYAxisColor;   // value = [0, 1, 0]

out vec4 outColor;

// 1 on the lines of a grid with cells of this size, 0 between them.
float line(vec2 p, float size) {
    // mod(), nudged so that rounding in the division cannot drop a line.
    vec2 g = p - 0.5 - size * floor((p - 0.49) / size);
    return 2.0 - clamp(min(g.x, g.y), 1.0, 2.0);
}

void main() {
    vec2 p = gl_FragCoord.xy - uResolution / 2.0;

    float major = line(p, uCell);
    float minor = line(p, uCell / float(uSubdivisions));
    vec3 grid = major > 0.0 ? mix(uBackground, uMajorColor, major) : mix(uBackground, uMinorColor, minor);

    vec2 axis = clamp(1.0 - abs(p.yx + 0.5) / uAxisWidth, 0.0, 1.0);
    vec3 axes = axis.x * uXAxisColor + axis.y * uYAxisColor;

    outColor = vec4(mix(grid, axes, max(axis.x, axis.y)), 1.0);
}
