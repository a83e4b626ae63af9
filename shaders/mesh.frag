// The default fragment stage of models, shapes and vertices: a sun, and light from the sky.
precision highp float;

uniform sampler2D uTexture;

in vec3 vNormal;
in vec2 vUv;
in vec4 vColor;

out vec4 outColor;

void main() {
    outColor = texture(uTexture, vUv) * vColor;
    if (outColor.a < 0.004) discard;

    // A mesh with no normals is not lit.
    if (dot(vNormal, vNormal) > 1e-6) {
        vec3 normal = normalize(gl_FrontFacing ? vNormal : -vNormal);
        float sun = max(dot(normal, normalize(vec3(-0.25, 0.75, 0.62))), 0.0);
        outColor.rgb *= 0.36 + 0.1 * normal.y + 0.56 * sun;
    }
}
