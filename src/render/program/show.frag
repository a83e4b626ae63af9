#version 330 core
// Puts a finished picture in the window, opaque whatever alpha it holds.
uniform sampler2D uPicture;
in vec2 vUv;
out vec4 outColor;

void main() {
    outColor = vec4(textureLod(uPicture, vUv, 0.0).rgb, 1.0);
}
