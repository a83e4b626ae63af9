#version 410 core
// An edge's level depends on that edge alone, so neighbouring patches agree and leave no cracks.

layout(vertices = 3) out;

uniform vec3 uEye;
uniform float uDetail;  // value = 45, range = [1, 150]

in vec3 vPosition[];
out vec3 tPosition[];

float level(int a, int b) {
    return max(uDetail / distance(uEye, (vPosition[a] + vPosition[b]) / 2.0), 1.0);
}

void main() {
    tPosition[gl_InvocationID] = vPosition[gl_InvocationID];
    gl_TessLevelOuter[0] = level(1, 2);
    gl_TessLevelOuter[1] = level(2, 0);
    gl_TessLevelOuter[2] = level(0, 1);
    gl_TessLevelInner[0] = (level(1, 2) + level(2, 0) + level(0, 1)) / 3.0;
}
