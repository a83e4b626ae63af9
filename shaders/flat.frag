// The default fragment stage of sprites, lines and points: the picture times the colour.
precision highp float;

uniform sampler2D uTexture;

in vec2 vUv;
in vec4 vColor;

out vec4 outColor;

void main() {
    outColor = texture(uTexture, vUv) * vColor;
}
