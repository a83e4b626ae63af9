#include "common.glsl"
void mainImage(out vec4 c, vec2 p) { c = vec4(texture(iChannel0, p / iResolution.xy).rg, gain, 1); }
