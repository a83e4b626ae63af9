// The default vertex stage of points. They have no attributes, so gl_VertexID spreads them over a sphere.
uniform mat4 uModel, uView, uProjection;
uniform int uPointCount;
uniform vec4 uMeshColor;

out vec3 vPosition;
out vec3 vNormal;
out vec2 vUv;
out vec4 vColor;

void main() {
    // Turns of the golden angle, counted in integers so that they stay exact.
    vUv = vec2(float(uint(gl_VertexID) * 2654435769u) / 4294967296.0, (float(gl_VertexID) + 0.5) / float(uPointCount));
    float y = 2.0 * vUv.y - 1.0, angle = 6.2831853 * vUv.x;
    vec3 point = vec3(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - y * y) + vec3(0.0, y, 0.0);

    vPosition = (uModel * vec4(point, 1.0)).xyz;
    vNormal = normalize(mat3(uModel) * point);
    vColor = uMeshColor;
    gl_Position = uProjection * (uView * vec4(vPosition, 1.0));
    gl_PointSize = 2.0;
}
