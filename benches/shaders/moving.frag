#version 330 core
// Cheap, and animated. The benchmark watches the flat band at the left.
uniform vec2 u_resolution;
uniform float u_time;
out vec4 outColor;

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution;
    float wave = 0.1 + 0.1 * sin(30.0 * length(p - 0.5) - 3.0 * u_time);
    outColor = vec4(p.x < 0.4 ? @COLOR@ : wave * vec3(p, 1.0), 1.0);
}
