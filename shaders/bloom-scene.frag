#version 330 core
// Thin rings, far brighter than the screen can show.

uniform vec2 uResolution;
uniform float uTime;
uniform float uBrightness;  // value = 7, range = [0, 20]

out vec4 outColor;

void main() {
    vec2 p = (2.0 * gl_FragCoord.xy - uResolution) / uResolution.y;
    vec3 color = vec3(0.002, 0.002, 0.006);
    for (float ring = 0.0; ring < 5.0; ring++) {
        vec2 centre = vec2(0.55 * (ring - 2.0), 0.25 * sin(uTime + 1.3 * ring));
        float pixels = abs(distance(p, centre) - 0.38) * uResolution.y / 2.0;
        vec3 hue = 0.5 + 0.5 * cos(1.1 * ring + vec3(0.0, 2.1, 4.2));
        color += uBrightness * (hue * hue + 0.02) * clamp(uResolution.y / 300.0 - pixels, 0.0, 1.0);
    }
    outColor = vec4(color, 1.0);
}
