#version 330 core

uniform mat4 uMvp;

in vec3 aPosition;
in float aSpeed;

out vec3 vLight;

void main() {
    vLight = mix(vec3(1.0, 0.25, 0.06), vec3(0.08, 0.4, 1.0), smoothstep(0.35, 1.1, aSpeed));
    gl_Position = uMvp * vec4(aPosition, 1.0);
    gl_PointSize = 1.0;
}
