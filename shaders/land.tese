#version 410 core

layout(triangles, fractional_odd_spacing) in;

uniform sampler2D heights;
uniform mat4 uView, uProjection;
uniform float uTime;
uniform float uHeight;  // value = 2.6, range = [0, 5]

in vec3 tPosition[];
out vec3 ePosition;

void main() {
    ePosition = mat3(tPosition[0], tPosition[1], tPosition[2]) * gl_TessCoord;
    ePosition.y += uHeight * (textureLod(heights, ePosition.xz / 8.0 - vec2(0.0, 0.01 * uTime), 0.0).r - 0.55);
    gl_Position = uProjection * uView * vec4(ePosition, 1.0);
}
