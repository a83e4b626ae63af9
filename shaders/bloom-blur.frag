#version 330 core
// Four filtered taps. It serves both to halve a picture and to double one.

uniform sampler2D uSource;
uniform float uRadius;  // value = 1, range = [0, 2]

in vec2 vUv;
out vec4 outColor;

void main() {
    vec2 a = uRadius / vec2(textureSize(uSource, 0)), b = vec2(a.x, -a.y);
    outColor = (texture(uSource, vUv + a) + texture(uSource, vUv - a) + texture(uSource, vUv + b) + texture(uSource, vUv - b)) / 4.0;
}
