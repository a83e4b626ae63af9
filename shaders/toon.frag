#version 330 core
// Light in bands, with a bright rim. It replaces the default fragment stage and keeps the default vertex stage.

uniform sampler2D uTexture;  // the model's own picture
uniform vec3 uEye;

uniform int uBands;         // value = 3, range = [1, 8]
uniform vec3 uSun;          // value = [-0.6, 0.5, 0.6], range = [-1, 1]
uniform vec3 uShadowColor;  // value = [0.42, 0.42, 0.66]
uniform vec3 uRimColor;     // value = [1, 0.72, 0.45]

in vec3 vPosition;
in vec3 vNormal;
in vec2 vUv;
in vec4 vColor;

out vec4 outColor;

void main() {
    vec3 normal = normalize(vNormal);
    float light = ceil(max(dot(normal, normalize(uSun)), 0.0) * float(uBands)) / float(uBands);
    float rim = pow(1.0 - abs(dot(normal, normalize(uEye - vPosition))), 4.0);

    vec3 color = (texture(uTexture, vUv) * vColor).rgb * mix(uShadowColor, vec3(1.0), light);
    outColor = vec4(color + 0.5 * rim * uRimColor, 1.0);
}
