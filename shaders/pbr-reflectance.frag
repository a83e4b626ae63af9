#version 330 core
// How much of an even sky a GGX surface reflects: red times its reflectance head on, plus green.
// x is the cosine of the angle of view, and y is the roughness.

in vec2 vUv;
out vec4 outColor;

const int SAMPLES = 256;

void main() {
    vec3 view = vec3(sqrt(1.0 - vUv.x * vUv.x), 0.0, vUv.x);
    float alpha2 = pow(vUv.y, 4.0);
    vec2 sum = vec2(0.0);
    for (int index = 0; index < SAMPLES; index++) {
        // Microfacets are chosen as often as they occur.
        float share = (float(index) + 0.5) / float(SAMPLES), angle = 2.399963 * float(index);
        float cos2 = (1.0 - share) / mix(1.0, alpha2, share);
        vec3 facet = vec3(sqrt(max(1.0 - cos2, 0.0)) * vec2(cos(angle), sin(angle)), sqrt(cos2));
        float lit = reflect(-view, facet).z, along = dot(view, facet);
        if (lit <= 0.0) continue;
        float shadowing = lit * sqrt(mix(view.z * view.z, 1.0, alpha2)) + view.z * sqrt(mix(lit * lit, 1.0, alpha2));
        float grazing = pow(max(1.0 - along, 0.0), 5.0);
        sum += 2.0 * lit * along / (shadowing * facet.z) * vec2(1.0 - grazing, grazing);
    }
    outColor = vec4(sum / float(SAMPLES), 0.0, 1.0);
}
