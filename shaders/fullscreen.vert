// The vertex stage of a pass that names none. It takes the fragment shader's #version.
#if __VERSION__ < 130
attribute vec2 aPosition;
varying vec2 vUv;
#else
in vec2 aPosition;
out vec2 vUv;
#endif

void main() {
    vUv = 0.5 * aPosition + 0.5;
    gl_Position = vec4(aPosition, 0.0, 1.0);
}
