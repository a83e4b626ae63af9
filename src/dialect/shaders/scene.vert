// What glslViewer gives a shader that has a model.
uniform mat4 u_modelMatrix, u_modelViewProjectionMatrix;
in vec4 aPosition, aColor, aTangent;
in vec3 aNormal;
in vec2 aUv;
out vec4 v_position, v_color, v_tangent;
out vec3 v_normal;
out vec2 v_texcoord;
out mat3 v_tangentToWorld;
#ifdef LIGHT_SHADOWMAP
uniform mat4 u_lightMatrix;
out vec4 v_lightCoord;
#endif

void main() {
    v_position = u_modelMatrix * aPosition;
    v_color = aColor;
    v_normal = normalize(mat3(u_modelMatrix) * aNormal);
    v_texcoord = aUv;
    v_tangent = aTangent;
    v_tangentToWorld = mat3(normalize(aTangent.xyz), normalize(cross(v_normal, aTangent.xyz) * sign(aTangent.w)), v_normal);
#ifdef LIGHT_SHADOWMAP
    v_lightCoord = u_lightMatrix * v_position;
#endif
    gl_Position = u_modelViewProjectionMatrix * aPosition;
}
