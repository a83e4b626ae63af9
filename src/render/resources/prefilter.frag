// One face of a cube map for image-based lighting. It follows face.glsl, and FILTER, which names one of the functions.
uniform samplerCube uEnvironment;
uniform int uFace;
uniform float uSide;
uniform float uRoughness;
uniform int uSamples;

in vec2 vUv;
out vec4 outColor;

const float PI = 3.14159265;

// The mip level whose faces have this side.
float levelOf(float side) {
    return max(log2(float(textureSize(uEnvironment, 0).x) / side), 0.0);
}

// Irradiance divided by pi. Every texel of a small level counts, so a sun makes no noise.
vec3 diffuse(vec3 normal) {
    const int SIDE = 16;
    float level = levelOf(float(SIDE));
    vec4 sum = vec4(0.0);
    for (int index = 0; index < 6 * SIDE * SIDE; index++) {
        vec2 uv = (vec2(index % SIDE, index / SIDE % SIDE) + 0.5) / float(SIDE);
        vec3 point = faceDirection(index / (SIDE * SIDE), uv);
        // A texel's solid angle falls with the cube of its distance. The fourth power normalises the cosine.
        float weight = max(dot(point, normal), 0.0) / (dot(point, point) * dot(point, point));
        sum += weight * vec4(textureLod(uEnvironment, point, level).rgb, 1.0);
    }
    return sum.rgb / sum.a;
}

// The GGX lobe as seen along the normal. Each sample reads the level whose texels are as large as its share of the lobe.
vec3 specular(vec3 normal) {
    if (uSamples == 1) {
        return textureLod(uEnvironment, normal, levelOf(uSide)).rgb;
    }
    vec3 tangent = normalize(cross(abs(normal.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), normal));
    mat3 frame = mat3(tangent, cross(normal, tangent), normal);
    float alpha2 = pow(uRoughness, 4.0);
    vec4 sum = vec4(0.0);
    for (int index = 0; index < uSamples; index++) {
        float share = (float(index) + 0.5) / float(uSamples);
        float angle = 2.0 * PI * fract(float(index) * 0.618034);
        // The squared cosine of the half vector. The light is at twice its angle.
        float cos2 = (1.0 - share) / (1.0 + (alpha2 - 1.0) * share);
        vec3 light = vec3(2.0 * sqrt(cos2 * (1.0 - cos2)) * vec2(cos(angle), sin(angle)), 2.0 * cos2 - 1.0);
        float base = cos2 * (alpha2 - 1.0) + 1.0;
        float density = alpha2 / (4.0 * PI * base * base);
        float side = sqrt(4.0 * PI / 6.0 * float(uSamples) * density);
        sum += max(light.z, 0.0) * vec4(textureLod(uEnvironment, frame * light, levelOf(side)).rgb, 1.0);
    }
    return sum.rgb / sum.a;
}

void main() {
    outColor = vec4(FILTER(normalize(faceDirection(uFace, vUv))), 1.0);
}
