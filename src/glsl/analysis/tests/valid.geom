#version 410 core
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in gl_PerVertex { vec4 gl_Position; } gl_in[];
out gl_PerVertex { vec4 gl_Position; };
in vec3 normals[];
out vec3 normal;
void main() {
    for (int i = 0; i < normals.length(); i++) {
        gl_Position = gl_in[i].gl_Position;
        gl_PrimitiveID = gl_PrimitiveIDIn;
        normal = normals[i];
        EmitVertex();
    }
    EndPrimitive();
}
