#version 330 core
uniform float uGain, uBlue;
out vec4 color;
void main() { color = vec4(uGain, 0.0, uBlue, 1.0); }
