#version 330 core
// Slow to compile and to draw: light gathered through folded fog. The benchmark watches the flat band at the left.
uniform vec2 u_resolution;
uniform float u_time;
out vec4 outColor;

float fog(vec3 p) {
    float density = 0.0;
    for (int fold = 1; fold <= 8; fold++) {
        p += 0.6 * sin(p.zxy * float(fold) + u_time) / float(fold);
        density += abs(dot(cos(p), sin(p.yzx))) / float(fold);
    }
    return density;
}

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution;
    vec3 ray = normalize(vec3(p - 0.5, 0.6)), light = vec3(0.0);
    float depth = 1.0;
    while (depth < 1.6) {
        vec3 at = depth * ray;
        light += vec3(fog(at), fog(at + 0.1), fog(at + 0.2));
        depth += 0.3 + 0.01 * fract(light.x);
    }
    outColor = vec4(p.x < 0.4 ? @COLOR@ : 0.2 * fract(0.2 * light), 1.0);
}
