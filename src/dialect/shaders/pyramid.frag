#version 330 core
// One level of a convolution pyramid that fills what is clear, after Farbman, Fattal and Lischinski (2011).
// On the way down it reads the finer level, and on the way up also the coarser one.
uniform sampler2D u_pyramidTex0, u_pyramidTex1;
uniform bool u_pyramidUpscaling;
uniform int u_pyramidDepth;
out vec4 outColor;

const float WIDE[3] = float[](1.0334, 0.6836, 0.1507), NARROW[2] = float[](0.7753, 0.0312), COARSE_GAIN = 0.027;

vec4 at(sampler2D level, ivec2 pixel) {
    bool inside = all(greaterThanEqual(pixel, ivec2(0))) && all(lessThan(pixel, textureSize(level, 0)));
    return inside ? texelFetch(level, pixel, 0) : vec4(0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    outColor = vec4(0.0);
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            ivec2 near = pixel + ivec2(x, y);
            float weight = WIDE[abs(x)] * WIDE[abs(y)];
            if (!u_pyramidUpscaling) {
                outColor += weight * at(u_pyramidTex0, pixel + near);
            } else {
                if (abs(x) < 2 && abs(y) < 2) outColor += NARROW[abs(x)] * NARROW[abs(y)] * at(u_pyramidTex0, near);
                if (((near.x | near.y) & 1) == 0) outColor += COARSE_GAIN * weight * at(u_pyramidTex1, near >> 1);
            }
        }
    }
    if (u_pyramidUpscaling && u_pyramidDepth == 0 && outColor.a > 0.0) outColor /= outColor.a;
}
