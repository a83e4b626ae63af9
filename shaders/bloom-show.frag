#version 330 core
// Adds the glow, and brings the light into the screen's range.

uniform sampler2D scene, halved;
uniform float uBloom;  // value = 0.3, range = [0, 1]

in vec2 vUv;
out vec4 outColor;

void main() {
    vec3 light = texture(scene, vUv).rgb + uBloom * texture(halved, vUv).rgb;
    outColor = vec4(sqrt(1.0 - exp(-light)), 1.0);
}
