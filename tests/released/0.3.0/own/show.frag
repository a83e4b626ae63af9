#include <ramp.glsl>
uniform sampler2D uImage, grain;
uniform float uFade;
uniform vec3 uTint;
in vec2 vUv;
out vec4 color;
void main() { color = vec4(texture(uImage, vUv).rgb * uTint * uFade * ramp(vUv.x) + 0.2 * texture(grain, vUv).r, 1); }
