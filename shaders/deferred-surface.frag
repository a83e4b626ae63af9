#version 330 core

in vec3 vNormal;
in vec4 vColor;

layout(location = 0) out vec4 outAlbedo;
layout(location = 1) out vec4 outNormal;

void main() {
    outAlbedo = vColor;
    outNormal = vec4(normalize(vNormal), 0.0);
}
