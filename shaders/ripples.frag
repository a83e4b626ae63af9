#version 330 core
#include "palette.glsl"

// These names ask for built-in values.
uniform vec2 uResolution;
uniform float uTime;

// Any other uniform gets a control. A comment gives its default and range.
uniform int uSources;      // value = 5, range = [1, 12]
uniform float uFrequency;  // value = 26, range = [1, 80]
uniform float uSpread;     // value = 1.1, range = [0, 2]
uniform vec2 uCenter;      // value = [0, 0], range = [-1, 1]
uniform bool uContours;    // value = true
uniform vec3 uLowColor;    // value = [0.1, 0.3, 0.6]
uniform vec3 uHighColor;   // value = [1, 0.75, 0.4]

out vec4 outColor;

void main() {
    vec2 p = (2.0 * gl_FragCoord.xy - uResolution) / uResolution.y - uCenter;

    float height = 0.0;
    for (int i = 0; i < uSources; i++) {
        float angle = 6.2831853 * float(i) / float(uSources) + 0.05 * uTime;
        vec2 source = uSpread * vec2(sin(angle), cos(angle));
        height += sin(uFrequency * distance(p, source) - 1.5 * uTime);
    }
    height = 0.5 + 0.5 * height / pow(float(uSources), 0.8);

    vec3 color = palette(height * exp(-0.12 * dot(p, p)), uLowColor, uHighColor);
    if (uContours) {
        float pixels = abs(fract(3.0 * height) - 0.5) / max(fwidth(3.0 * height), 1e-5);
        color += 0.1 * (1.0 - smoothstep(0.0, 1.2, pixels));
    }
    outColor = vec4(color, 1.0);
}
