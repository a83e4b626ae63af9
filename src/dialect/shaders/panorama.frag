#version 330 core
// Spreads a cube map over the screen.
uniform samplerCube uShown;
in vec2 vUv;
out vec4 outColor;

void main() {
    vec2 angles = (vUv - 0.5) * vec2(6.2831853, 3.1415927);
    outColor = texture(uShown, vec3(sin(angles.x) * cos(angles.y), sin(angles.y), -cos(angles.x) * cos(angles.y)));
}
