#include "common.glsl"
void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0) + vec4(0.1 * p / iResolution.xy, 0, 0); }
