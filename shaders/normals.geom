#version 330 core
// A line along the normal at each corner.

layout(triangles) in;
layout(line_strip, max_vertices = 6) out;

uniform mat4 uView, uProjection;
uniform float uLength;  // value = 0.16, range = [0, 0.5]

in vec3 vPosition[], vNormal[];
out vec3 gColor;

void main() {
    for (int corner = 0; corner < 3; corner++) {
        for (float along = 0.0; along <= 1.0; along++) {
            gColor = (0.6 + 0.5 * vNormal[corner]) * (0.7 + 0.5 * along);
            gl_Position = uProjection * uView * vec4(vPosition[corner] + along * uLength * vNormal[corner], 1.0);
            EmitVertex();
        }
        EndPrimitive();
    }
}
