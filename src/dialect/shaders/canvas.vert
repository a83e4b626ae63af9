// What glslViewer and glslCanvas give a shader that has no model.
in vec2 aPosition;
out vec4 v_position, v_color;
#ifdef NORMAL_IS_VEC4
out vec4 v_normal;
#else
out vec3 v_normal;
#endif
out vec2 v_texcoord;

void main() {
    v_position = vec4(aPosition, 0.0, 1.0);
    v_color = vec4(1.0);
#ifdef NORMAL_IS_VEC4
    v_normal = vec4(0.0, 0.0, 1.0, 1.0);
#else
    v_normal = vec3(0.0, 0.0, 1.0);
#endif
    v_texcoord = 0.5 * aPosition + 0.5;
    gl_Position = v_position;
}
