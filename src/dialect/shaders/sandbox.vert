// GLSL Sandbox's surface: one unit high, with 0 in the middle.
uniform vec2 uResolution;
in vec2 aPosition;
out vec2 surfacePosition;

void main() {
    surfacePosition = 0.5 * aPosition * vec2(uResolution.x / uResolution.y, 1.0);
    gl_Position = vec4(aPosition, 0.0, 1.0);
}
