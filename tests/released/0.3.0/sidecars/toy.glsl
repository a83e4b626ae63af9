#iUniform float gain = 0.2 in { 0.0, 1.0 }
#iChannel0 "file://tile.png"
void mainImage(out vec4 c, in vec2 p) { c = vec4(gain, texture(iChannel0, p / iResolution.xy).rg, 1); }
