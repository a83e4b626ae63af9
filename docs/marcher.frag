// A ray marcher with a bug, for docs/debugging.md.
float scene(vec3 p) {
    float ball = length(p - vec3(0, 1, 0)) - 1.0;
    return min(ball, p.y);
}

vec3 normalAt(vec3 p) {
    vec2 e = vec2(0.001, 0);
    vec3 slope = vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p);
    return normalize(slope);
}

void mainImage(out vec4 color, vec2 pixel) {
    vec3 eye = vec3(0, 1.2, 4);
    vec3 ray = normalize(vec3((2.0 * pixel - iResolution.xy) / iResolution.y, -2.2));
    float t = 0.0;
    for (int i = 0; i < 120 && t < 30.0; i++) {
        float d = scene(eye + t * ray);
        if (d < 0.001) break;
        t += d;
    }
    vec3 normal = normalAt(eye + t * ray);
    float facing = dot(normal, normalize(vec3(0.8, 0.7, 0.3)));
    float light = 0.15 + sqrt(facing);
    vec3 sky = vec3(0.55, 0.7, 0.9);
    color = vec4(mix(light * vec3(0.9, 0.6, 0.4), sky, min(t / 30.0, 1.0)), 1);
}
