// What VEDA draws a vertex shader with, if the pass has no fragment shader.
varying vec4 v_color;

void main() {
    gl_FragColor = v_color;
}
