#version 330 core
// glTF's metallic-roughness material, lit by a sky and a sun.

// Each part of the model feeds these from its own material.
uniform sampler2D uTexture, uNormalTexture, uMetallicRoughnessTexture, uOcclusionTexture, uEmissiveTexture;
uniform vec4 uBaseColor;
uniform vec3 uEmissive;
uniform float uMetallic, uRoughness, uNormalScale, uOcclusionStrength, uEmissiveStrength, uAlphaCutoff;

uniform samplerCube uSpecular, uDiffuse;
uniform sampler2D uReflectance;
uniform vec3 uEye;

uniform vec3 uSunDirection;  // value = [-0.5, 0.7, 0.5], range = [-1, 1]
uniform vec3 uSunColor;      // value = [1, 0.95, 0.85]
uniform float uSunStrength;  // value = 2, range = [0, 10]
uniform float uExposure;     // value = 1.5, range = [0, 4]

in vec3 vPosition, vNormal;
in vec4 vTangent, vColor, vVertexColor;
in vec2 vUv, vNormalUv, vMetallicRoughnessUv, vOcclusionUv, vEmissiveUv;
out vec4 outColor;

const float PI = 3.14159265;
// What a surface that is not metal reflects when it is seen head on.
const vec3 DIELECTRIC = vec3(0.04);

vec3 toLinear(vec3 color) {
    return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
}

vec3 toSrgb(vec3 color) {
    return mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}

vec3 surfaceNormal(vec3 view) {
    // Points and lines may have no normals.
    if (dot(vNormal, vNormal) < 1e-6) return view;
    vec3 bump = 2.0 * texture(uNormalTexture, vNormalUv).xyz - 1.0;
    vec3 bitangent = cross(vNormal, vTangent.xyz) * vTangent.w;
    vec3 normal = normalize(mat3(vTangent.xyz, bitangent, vNormal) * vec3(uNormalScale * bump.xy, bump.z));
    return gl_FrontFacing ? normal : -normal;
}

// The share of the sky that is reflected, with the light that bounces several times between microfacets.
vec3 skyReflectance(vec3 headOn, float facing, float roughness) {
    vec2 table = texture(uReflectance, vec2(facing, roughness)).rg;
    vec3 fresnel = mix(headOn, max(headOn, 1.0 - roughness), pow(1.0 - facing, 5.0));
    vec3 once = fresnel * table.x + table.y;
    vec3 lost = (1.0 - table.x - table.y) * mix(headOn, vec3(1.0), 1.0 / 21.0);
    return once / (1.0 - lost);
}

vec3 skyLight(vec3 normal, vec3 view, vec3 base, float metallic, float roughness) {
    float facing = clamp(dot(normal, view), 0.0, 1.0);
    vec3 reflected = textureLod(uSpecular, reflect(-view, normal), 5.0 * roughness).rgb;
    vec3 diffuse = base * texture(uDiffuse, normal).rgb;
    vec3 dielectric = mix(diffuse, reflected, skyReflectance(DIELECTRIC, facing, roughness));
    return mix(dielectric, reflected * skyReflectance(base, facing, roughness), metallic);
}

// GGX microfacets, with Smith's shadowing and Schlick's Fresnel term.
vec3 sunLight(vec3 normal, vec3 view, vec3 base, float metallic, float roughness) {
    vec3 light = normalize(uSunDirection), halfway = normalize(light + view);
    float lit = max(dot(normal, light), 0.0), facing = max(dot(normal, view), 1e-4);
    float alpha2 = pow(max(roughness, 0.04), 4.0);
    float spread = mix(1.0, alpha2, pow(clamp(dot(normal, halfway), 0.0, 1.0), 2.0));
    float shadowing = lit * sqrt(mix(facing * facing, 1.0, alpha2)) + facing * sqrt(mix(lit * lit, 1.0, alpha2));
    vec3 specular = vec3(alpha2 / (2.0 * PI * spread * spread * shadowing));
    float grazing = pow(max(1.0 - dot(view, halfway), 0.0), 5.0);
    vec3 dielectric = mix(base / PI, specular, mix(DIELECTRIC, vec3(1.0), grazing));
    return uSunStrength * uSunColor * lit * mix(dielectric, specular * mix(base, vec3(1.0), grazing), metallic);
}

// The Khronos PBR Neutral curve. It keeps base colours, and fades only highlights towards white.
vec3 toneMap(vec3 color) {
    float darkest = min(min(color.r, color.g), min(color.b, 0.08));
    color -= darkest * (1.0 - darkest / 0.16);
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= 0.76) return color;
    float compressed = 1.0 - 0.24 * 0.24 / (peak - 0.52);
    return compressed * mix(vec3(1.0), color / peak, 1.0 / (1.0 + 0.15 * (peak - compressed)));
}

void main() {
    vec4 texel = texture(uTexture, vUv);
    vec3 base = toLinear(texel.rgb) * uBaseColor.rgb * vVertexColor.rgb;
    vec3 factors = texture(uMetallicRoughnessTexture, vMetallicRoughnessUv).rgb;
    float metallic = clamp(uMetallic * factors.b, 0.0, 1.0), roughness = clamp(uRoughness * factors.g, 0.0, 1.0);
    float occlusion = mix(1.0, texture(uOcclusionTexture, vOcclusionUv).r, uOcclusionStrength);
    vec3 view = normalize(uEye - vPosition), normal = surfaceNormal(view);

    vec3 color = occlusion * skyLight(normal, view, base, metallic, roughness);
    color += sunLight(normal, view, base, metallic, roughness);
    color += uEmissiveStrength * uEmissive * toLinear(texture(uEmissiveTexture, vEmissiveUv).rgb);

    float alpha = texel.a * vColor.a;
    if (uAlphaCutoff > 0.0) {
        if (alpha < 0.5) discard;
        alpha = 1.0;
    }
    outColor = vec4(toSrgb(toneMap(max(uExposure * color, 0.0))), alpha);
}
