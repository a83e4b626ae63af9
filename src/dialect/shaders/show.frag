#version 330 core
// Puts a target on the screen.
uniform sampler2D uShown;
in vec2 vUv;
out vec4 outColor;

void main() {
    outColor = texture(uShown, vUv);
}
