in vec2 aPosition;
out vec2 out_texcoord;

void main() {
    out_texcoord = 0.5 * aPosition + 0.5;
    gl_Position = vec4(aPosition, 0.5, 1.0);
}
