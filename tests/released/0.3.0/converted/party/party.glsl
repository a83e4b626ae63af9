#version 410 core
uniform float fGlobalTime, gain;
uniform vec2 v2Resolution;
layout(location = 0) out vec4 out_color;
void main() { out_color = vec4(gl_FragCoord.xy / v2Resolution, fGlobalTime + gain, 1); }
