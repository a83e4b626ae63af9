#version 330 core
// The sky behind the model, out of focus.

uniform samplerCube uSpecular;
uniform mat4 uView, uProjection;
uniform float uExposure;  // value = 1.5, range = [0, 4]
uniform float uSkyBlur;   // value = 0.2, range = [0, 1]

in vec2 vUv;
out vec4 outColor;

void main() {
    vec3 ray = vec3((2.0 * vUv - 1.0) / vec2(uProjection[0][0], uProjection[1][1]), -1.0);
    vec3 color = uExposure * textureLod(uSpecular, ray * mat3(uView), 5.0 * uSkyBlur).rgb;
    outColor = vec4(pow(color, vec3(1.0 / 2.2)), 1.0);
}
