// The vertex stage of a full-screen pass into a cube map. It follows face.glsl.
uniform int uLayer;

in vec2 aPosition;
out vec2 vUv;
out vec3 vDirection;

void main() {
    vUv = 0.5 * aPosition + 0.5;
    vDirection = faceDirection(uLayer, vUv);
    gl_Position = vec4(aPosition, 0.0, 1.0);
}
