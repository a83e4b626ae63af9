// What glslViewer and glslCanvas give a shader that has no model.
in vec2 aPosition;
out vec4 v_position, v_color;
out vec3 v_normal;
out vec2 v_texcoord;

void main() {
    v_position = vec4(aPosition, 0.0, 1.0);
    v_color = vec4(1.0);
    v_normal = vec3(0.0, 0.0, 1.0);
    v_texcoord = 0.5 * aPosition + 0.5;
    gl_Position = v_position;
}
