#version 330 core
// Row 0 of `sound` is the spectrum, and row 1 the waveform.

uniform sampler2D sound;
uniform vec2 uResolution;
uniform float uBars;  // value = 56, range = [8, 128]
uniform float uGain;  // value = 0.55, range = [0, 1]

in vec2 vUv;
out vec4 outColor;

void main() {
    // Each bar spans the same musical interval.
    float bar = (floor(vUv.x * uBars) + 0.5) / uBars;
    float level = texture(sound, vec2(exp2(mix(-7.5, -1.0, bar)), 0.25)).r;
    vec3 hue = 0.6 + 0.4 * cos(4.0 * bar + vec3(5.6, 3.4, 2.0));

    float above = vUv.y - 0.22, top = 0.006 + uGain * level * level;
    float inside = step(abs(fract(vUv.x * uBars) - 0.5), 0.36) * step(abs(above), top);
    float mirrored = above < 0.0 ? 0.3 * exp(9.0 * above) : 0.55 + 0.6 * above / top;
    vec3 color = mix(vec3(0.03, 0.03, 0.07), vec3(0.07, 0.06, 0.14), vUv.y) + hue * inside * mirrored;

    float wave = vUv.y - 0.86 - 0.3 * (texture(sound, vec2(vUv.x, 0.75)).r - 0.5);
    color += vec3(0.6, 0.85, 1.0) / (1.0 + pow(abs(wave) * uResolution.y / 1.5, 2.0));
    outColor = vec4(color, 1.0);
}
