#version 330 core
// Inputs are matched with the mesh's attributes by name.

uniform vec2 uResolution;
uniform float uTime;
uniform float uOpen;  // value = 1, range = [0, 1]

in vec2 aPosition;  // for each vertex
in float aShade;
in float aAngle;    // for each instance
in float aLength;
in vec4 aColor;

out vec3 vNormal;
out vec2 vUv;
out vec4 vColor;

void main() {
    float angle = radians(uOpen * aAngle) + 0.05 * sin(uTime + aAngle);
    vec2 p = mat2(cos(angle), -sin(angle), sin(angle), cos(angle)) * aPosition * aLength;

    vNormal = vec3(0.0);  // not lit
    vUv = aPosition;
    vColor = vec4(aColor.rgb * aShade, aColor.a);
    gl_Position = vec4((p - vec2(0.0, 0.5)) * vec2(uResolution.y / uResolution.x, 1.0), 0.0, 1.0);
}
