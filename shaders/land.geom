#version 410 core
// Gives each small triangle its own normal, and what it takes to draw its edges.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

in vec3 ePosition[];
out vec3 gNormal, gCorner;
out float gHeight;

void main() {
    for (int corner = 0; corner < 3; corner++) {
        gNormal = normalize(cross(ePosition[1] - ePosition[0], ePosition[2] - ePosition[0]));
        gCorner = vec3(corner == 0, corner == 1, corner == 2);
        gHeight = ePosition[corner].y;
        gl_Position = gl_in[corner].gl_Position;
        EmitVertex();
    }
}
