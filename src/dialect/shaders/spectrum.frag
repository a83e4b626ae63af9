#version 330 core
// One row of a sound's linear spectrum, as the 1D texture that Bonzomatic gives.
uniform sampler2D sound;
#ifdef INTEGRATED
uniform sampler1D texFFTIntegrated;
uniform float uDelta;
#endif
out vec4 outColor;

void main() {
    int bin = int(gl_FragCoord.x);
    float level = GAIN * texelFetch(sound, ivec2(bin, ROW), 0).r;
#ifdef INTEGRATED
    // Bonzomatic adds it once a frame, and is taken to draw 60 a second.
    level = texelFetch(texFFTIntegrated, bin, 0).r + level * uDelta * 60.0;
    if (level > 1024.0) level -= 1024.0;
#endif
    outColor = vec4(level);
}
