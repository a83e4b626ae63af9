#version 330 core
// A model's normals or positions as the camera sees them.
uniform mat4 u_viewMatrix;
in vec4 v_position;
#ifdef NORMALS
in vec3 v_normal;
#endif
out vec4 outColor;

void main() {
#ifdef NORMALS
    outColor = vec4(normalize(mat3(u_viewMatrix) * v_normal), 1.0);
#else
    outColor = u_viewMatrix * v_position;
#endif
}
