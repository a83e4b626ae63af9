uniform sampler2D trail;
uniform float uRate;
in vec2 vUv;
out vec4 color;
void main() { color = texture(trail, vUv) + vec4(0, 0, uRate, 0); }
