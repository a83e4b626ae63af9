#version 330 core
uniform float gain; // value = 0.2, range = [0, 1]
in vec2 vUv;
out vec4 color;
void main() { color = vec4(gain, vUv, 1); }
