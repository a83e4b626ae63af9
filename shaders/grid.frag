#version 330 core
// A grid with two levels of lines and coloured axes, about the origin of a 2D camera.

uniform vec2 uResolution;
uniform mat4 uView;  // A 2D camera's view takes world units to pixels from the centre.

uniform float uCell;        // value = 160, range = [8, 400]
uniform int uSubdivisions;  // value = 2, range = [1, 10]
uniform float uAxisWidth;   // value = 4, range = [0.5, 16]
uniform vec3 uBackground;   // value = [0, 0, 0], color = true
uniform vec3 uMajorColor;   // value = [0.5, 0.5, 0.5]
uniform vec3 uMinorColor;   // value = [0.125, 0.125, 0.125]
uniform vec3 uXAxisColor;   // value = [1, 0, 0]
uniform vec3 uYAxisColor;   // value = [0, 1, 0]

out vec4 outColor;

// 1 on the lines of a grid with cells of this many pixels, 0 between them.
float line(vec2 p, float size) {
    // Each line stands on a whole pixel, so all are equally wide at any zoom.
    vec2 pan = uView[3].xy;
    vec2 g = p - 0.5 - floor(size * floor((p - pan) / size + 0.5) + pan + 0.5);
    vec2 cover = step(0.0, g) * (2.0 - clamp(g, 1.0, 2.0));
    // Lines that crowd together fade out.
    return max(cover.x, cover.y) * smoothstep(2.0, 8.0, size);
}

void main() {
    vec2 p = gl_FragCoord.xy - uResolution / 2.0;

    float cell = uCell * uView[0][0];
    float major = line(p, cell);
    float minor = line(p, cell / float(uSubdivisions));
    vec3 grid = major > 0.0 ? mix(uBackground, uMajorColor, major) : mix(uBackground, uMinorColor, minor);

    vec2 axis = clamp(1.0 - abs(p - floor(uView[3].xy + 0.5) + 0.5).yx / uAxisWidth, 0.0, 1.0);
    vec3 axes = axis.x * uXAxisColor + axis.y * uYAxisColor;

    outColor = vec4(mix(grid, axes, max(axis.x, axis.y)), 1.0);
}
