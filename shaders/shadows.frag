#version 330 core

uniform sampler2DShadow shadowMap;
uniform mat4 uSunView, uSunProjection;
uniform vec3 uSun;
uniform float uSoftness;  // value = 1.2, range = [0, 4]
uniform float uOffset;    // value = 0.035, range = [0, 0.1] // Along the normal, so that a surface does not shade itself.

in vec3 vPosition;
in vec3 vNormal;
in vec4 vColor;

out vec4 outColor;

void main() {
    vec3 normal = normalize(vNormal);
    vec4 seen = uSunProjection * (uSunView * vec4(vPosition + uOffset * normal, 1.0));
    vec3 place = 0.5 + 0.5 * seen.xyz / seen.w;
    vec2 texel = uSoftness / vec2(textureSize(shadowMap, 0));
    float lit = 0.0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++) lit += texture(shadowMap, place + vec3(vec2(x, y) * texel, 0.0)) / 9.0;
    vec3 sky = vec3(0.3, 0.36, 0.5) * (0.8 + 0.2 * normal.y);
    vec3 sun = vec3(0.95, 0.82, 0.62) * lit * max(dot(normal, normalize(uSun)), 0.0);
    outColor = vec4(vColor.rgb * (sky + sun), 1.0);
}
