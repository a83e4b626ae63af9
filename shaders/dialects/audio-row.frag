#version 330 core
// One row of a sound's texture, as a picture of its own.
uniform sampler2D sound;
in vec2 vUv;
out vec4 outColor;

void main() {
    outColor = vec4(texture(sound, vec2(vUv.x, ROW)).rrr, 1.0);
}
