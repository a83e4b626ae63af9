// The default vertex stage of terrain.
uniform mat4 uModel, uProjection, uMvp;
uniform vec2 uResolution;

in vec3 aPosition;
in vec3 aNormal;
in vec2 aUv;
in vec4 aColor;

out vec3 vPosition;
out vec3 vNormal;
out vec2 vUv;
out vec4 vColor;

void main() {
    // Where a large quad meets small ones, rounding leaves pinholes between them.
    // So each quad grows in its own plane by a sixteenth of a pixel.
    float depth = (uMvp * vec4(aPosition, 1.0)).w;
    float pixel = 2.0 * abs(depth) / (uProjection[1][1] * uResolution.y * length(uModel[0].xyz));
    int corner = gl_VertexID & 3;
    vec2 grow = min(pixel / 16.0, 0.5) * vec2(corner == 1 || corner == 2 ? 1.0 : -1.0, corner >= 2 ? 1.0 : -1.0);
    vec3 v = aNormal.y > 0.5 ? vec3(0.0, 0.0, -1.0) : vec3(0.0, 1.0, 0.0);
    vec4 grown = vec4(aPosition + grow.x * cross(v, aNormal) + grow.y * v, 1.0);

    vPosition = (uModel * grown).xyz;
    vNormal = normalize(mat3(uModel) * aNormal);
    vUv = aUv + grow;
    vColor = aColor;
    gl_Position = uMvp * grown;
}
