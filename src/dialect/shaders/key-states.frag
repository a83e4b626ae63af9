#version 330 core
// The keyboard's three rows, and a fourth for the keys that were released in this frame.
uniform sampler2D uKeyboard, uBefore;
out vec4 outColor;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), held = ivec2(pixel.x, 0);
    float released = texelFetch(uBefore, held, 0).r * (1.0 - texelFetch(uKeyboard, held, 0).r);
    outColor = vec4(vec3(pixel.y == 3 ? released : texelFetch(uKeyboard, pixel, 0).r), 1.0);
}
