#version 330 core
// Marches a ray from the project's camera through a distance field. Start by changing `scene`.

uniform vec2 uResolution;
uniform float uTime;
uniform mat4 uView, uProjection;
uniform vec3 uEye;
uniform float uBlend;  // value = 0.4, range = [0.01, 1]
uniform vec3 uColor;   // value = [0.95, 0.45, 0.25]

out vec4 outColor;

const float FAR = 40.0;
const vec3 SUN = normalize(vec3(-0.5, 0.8, 0.45));
const vec3 SKY = vec3(0.42, 0.55, 0.75);

float sphere(vec3 p, float radius) {
    return length(p) - radius;
}

float torus(vec3 p, float radius, float thickness) {
    return length(vec2(length(p.xz) - radius, p.y)) - thickness;
}

float smoothUnion(float a, float b, float width) {
    float overlap = max(width - abs(a - b), 0.0) / width;
    return min(a, b) - 0.25 * width * overlap * overlap;
}

// The distance from p to the nearest surface.
float scene(vec3 p) {
    float ball = sphere(p - vec3(0.0, 1.05 + 0.45 * sin(uTime), 0.0), 0.6);
    float ring = torus(p - vec3(0.0, 0.45, 0.0), 0.95, 0.2);
    return min(smoothUnion(ball, ring, uBlend), p.y);
}

// How far the ray goes before it hits a surface, or FAR.
float march(vec3 origin, vec3 direction) {
    float travelled = 0.0;
    for (int i = 0; i < 128 && travelled < FAR; i++) {
        float clearance = scene(origin + travelled * direction);
        if (clearance < 0.0005 * travelled) break;
        travelled += clearance;
    }
    return min(travelled, FAR);
}

vec3 normalAt(vec3 p) {
    vec2 e = vec2(0.002, 0.0);
    return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

// From 0 in full shadow to 1. A ray that only just misses a surface is in its penumbra.
float sunlight(vec3 p) {
    float light = 1.0, travelled = 0.05;
    for (int i = 0; i < 40 && travelled < 5.0 && light > 0.0; i++) {
        float clearance = scene(p + travelled * SUN);
        light = min(light, 10.0 * clearance / travelled);
        travelled += max(clearance, 0.02);
    }
    return smoothstep(0.0, 1.0, light);
}

void main() {
    vec2 screen = 2.0 * gl_FragCoord.xy / uResolution - 1.0;
    vec3 inView = vec3(screen.x / uProjection[0][0], screen.y / uProjection[1][1], -1.0);
    vec3 direction = normalize(transpose(mat3(uView)) * inView);

    float travelled = march(uEye, direction);
    vec3 color = SKY;
    if (travelled < FAR) {
        vec3 p = uEye + travelled * direction, normal = normalAt(p);
        vec3 albedo = p.y < 0.03 ? vec3(0.3) : pow(uColor, vec3(2.2));
        float sun = max(dot(normal, SUN), 0.0) * sunlight(p + 0.01 * normal);
        float highlight = pow(max(dot(normal, normalize(SUN - direction)), 0.0), 60.0);
        color = (albedo + 0.3 * highlight) * sun + albedo * SKY * (0.35 + 0.2 * normal.y);
        color = mix(color, SKY, smoothstep(5.0, FAR, travelled));
    }
    outColor = vec4(pow(color, vec3(1.0 / 2.2)), 1.0);
}
