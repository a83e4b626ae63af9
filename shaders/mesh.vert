// The default vertex stage of models, shapes and vertices.
uniform mat4 uModel, uView, uProjection;

in vec3 aPosition;
in vec3 aNormal;
in vec2 aUv;
in vec4 aColor;
in vec4 aTangent;
in vec4 aVertexColor;
in vec2 aUv1, aNormalUv, aMetallicRoughnessUv, aOcclusionUv, aEmissiveUv;

out vec3 vPosition;
out vec3 vNormal;
out vec2 vUv;
out vec4 vColor;
out vec4 vTangent;
out vec4 vVertexColor;
out vec2 vUv1, vNormalUv, vMetallicRoughnessUv, vOcclusionUv, vEmissiveUv;

void main() {
    vPosition = (uModel * vec4(aPosition, 1.0)).xyz;
    // Cofactors keep normals upright under an uneven scale, and need no inverse.
    mat3 m = mat3(uModel);
    vec3 normal = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * aNormal;
    float side = dot(m[0], cross(m[1], m[2])) < 0.0 ? -1.0 : 1.0;
    vNormal = side * normal / max(length(normal), 1e-30);
    vec3 tangent = m * aTangent.xyz;
    vTangent = vec4(tangent / max(length(tangent), 1e-30), side * aTangent.w);
    vUv = aUv;
    vUv1 = aUv1;
    vNormalUv = aNormalUv;
    vMetallicRoughnessUv = aMetallicRoughnessUv;
    vOcclusionUv = aOcclusionUv;
    vEmissiveUv = aEmissiveUv;
    vColor = aColor;
    vVertexColor = aVertexColor;
    gl_Position = uProjection * (uView * vec4(vPosition, 1.0));
    gl_PointSize = 3.0;
}
