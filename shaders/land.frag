#version 410 core

uniform vec3 uLowColor;   // value = [0.12, 0.4, 0.55]
uniform vec3 uHighColor;  // value = [1, 0.78, 0.55]
uniform float uEdges;     // value = 0.45, range = [0, 1]

in vec3 gNormal, gCorner;
in float gHeight;

out vec4 outColor;

void main() {
    vec3 color = mix(uLowColor, uHighColor, smoothstep(-0.6, 0.6, gHeight));
    color *= 0.35 + 0.75 * max(dot(gNormal, normalize(vec3(-0.6, 0.7, 0.3))), 0.0);
    vec3 pixels = gCorner / fwidth(gCorner);
    float edge = 1.0 - min(min(min(pixels.x, pixels.y), pixels.z), 1.0);
    outColor = vec4(color * (1.0 - uEdges * edge), 1.0);
}
