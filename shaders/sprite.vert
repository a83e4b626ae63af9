// The default vertex stage of sprites and lines. aPosition is in pixels from the top left.
uniform mat4 uModel, uMvp;

in vec2 aPosition;
in vec2 aUv;
in vec4 aColor;

out vec3 vPosition;
out vec3 vNormal;
out vec2 vUv;
out vec4 vColor;

void main() {
    vPosition = (uModel * vec4(aPosition, 0.0, 1.0)).xyz;
    vNormal = vec3(0.0, 0.0, 1.0);
    vUv = aUv;
    vColor = aColor;
    gl_Position = uMvp * vec4(aPosition, 0.0, 1.0);
}
