#version 330 core
// Puts each instance at its own place on a ring. It replaces the default vertex stage and keeps the default fragment stage.

uniform mat4 uModel, uView, uProjection;
uniform float uTime;

uniform float uRadius;  // value = 4.6, range = [1, 8]
uniform float uStep;    // value = 7.5, range = [1, 30]

in vec3 aPosition;
in vec3 aNormal;
in vec2 aUv;

out vec3 vPosition;
out vec3 vNormal;
out vec2 vUv;
out vec4 vColor;

void main() {
    float angle = radians(uStep) * float(gl_InstanceID) + 0.15 * uTime;
    mat3 turn = mat3(cos(angle), 0.0, -sin(angle), 0.0, 1.0, 0.0, sin(angle), 0.0, cos(angle));
    vec3 place = vec3(0.0, 0.15 * sin(6.0 * angle + uTime), uRadius);

    vPosition = turn * ((uModel * vec4(aPosition, 1.0)).xyz + place);
    vNormal = turn * mat3(uModel) * aNormal;
    vUv = aUv;
    vColor = vec4(0.65 + 0.35 * cos(angle + vec3(0.0, 2.1, 4.2)), 1.0);
    gl_Position = uProjection * uView * vec4(vPosition, 1.0);
}
