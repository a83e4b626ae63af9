#version 330 core
uniform sampler2D t;
uniform float uGain;
uniform vec2 uMoved;
uniform vec4 uKeys;
out vec4 sums;
void main() { sums = texelFetch(t, ivec2(0), 0) + vec4(uGain, uMoved.x, uKeys.x, 1.0); }
