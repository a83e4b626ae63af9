#version 330 core
// Cheap, and never changes. The benchmark watches the flat band at the left.
uniform vec2 u_resolution;
out vec4 outColor;

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution;
    float rings = smoothstep(0.3, 0.7, fract(12.0 * length(p - 0.5)));
    outColor = vec4(p.x < 0.4 ? @COLOR@ : 0.2 * rings * vec3(p, 1.0), 1.0);
}
