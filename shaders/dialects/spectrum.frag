#version 330 core
// Bonzomatic's spectra are magnitudes, where a sound's texture has decibels.
uniform sampler2D sound;
#ifdef INTEGRATED
uniform sampler1D texFFTIntegrated;
#endif
out vec4 outColor;

void main() {
    int bin = int(gl_FragCoord.x);
    float level = bin < 512 ? texelFetch(sound, ivec2(bin, 0), 0).r : 0.0;
    // A Blackman window's gain is 0.42, and half of a tone lies in the mirrored bin.
    outColor = vec4(level > 0.0 ? pow(10.0, (70.0 * level - 100.0) / 20.0) * 2.0 / 0.42 : 0.0);
#ifdef INTEGRATED
    outColor += texelFetch(texFFTIntegrated, bin, 0).r;
#endif
}
