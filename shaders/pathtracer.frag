#version 330 core
// One more path a frame, averaged into `light`. Alpha counts the paths.
#include "random.glsl"

uniform sampler2D light;
uniform vec2 uResolution;
uniform int uFrame;
uniform mat4 uView, uProjection;
uniform vec3 uEye;
uniform float uRoughness;  // value = 0.08, range = [0, 1]
uniform float uLamp;       // value = 9, range = [0, 30]

out vec4 outColor;

const int BALLS = 5, GROUND = 0, METAL = 1, GLASS = 2, LAMP = 4;
const vec4 SHAPES[BALLS] = vec4[](vec4(0, -300, 0, 300), vec4(0, 1, -0.6, 1), vec4(1.6, 0.65, 0.9, 0.65),
                                  vec4(-1.8, 0.7, 0.5, 0.7), vec4(-3.5, 5.5, 2.5, 1.8));
const vec3 COLORS[BALLS] = vec3[](vec3(0.7), vec3(0.95, 0.78, 0.5), vec3(0.96, 0.99, 1), vec3(0.8, 0.14, 0.1), vec3(0));

vec3 anyWay(inout uint seed) {
    float y = 2.0 * random(seed) - 1.0, angle = 6.2831853 * random(seed);
    return vec3(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - y * y) + vec3(0.0, y, 0.0);
}

vec3 trace(vec3 from, vec3 way, inout uint seed) {
    vec3 share = vec3(1.0);
    for (int bounce = 0; bounce < 6; bounce++) {
        float nearest = 1e9;
        int hit = -1;
        vec3 centre = vec3(0.0), color = vec3(0.0);
        for (int ball = 0; ball < BALLS; ball++) {
            vec3 off = from - SHAPES[ball].xyz;
            float b = dot(off, way), inside = b * b - dot(off, off) + SHAPES[ball].w * SHAPES[ball].w;
            float root = sqrt(max(inside, 0.0)), along = -b - root > 0.005 ? -b - root : root - b;
            if (inside > 0.0 && along > 0.005 && along < nearest) {
                nearest = along, hit = ball, centre = SHAPES[ball].xyz, color = COLORS[ball];
            }
        }
        if (hit < 0) return share * mix(vec3(0.5, 0.42, 0.4), vec3(0.1, 0.18, 0.4), sqrt(max(way.y, 0.0)));
        if (hit == LAMP) return share * uLamp * vec3(1.0, 0.88, 0.72);

        from += nearest * way;
        vec3 normal = normalize(from - centre);
        share *= hit == GROUND && mod(floor(from.x) + floor(from.z), 2.0) == 0.0 ? 0.35 * color : color;
        if (hit == GLASS) {
            float facing = dot(way, normal);
            vec3 through = refract(way, -sign(facing) * normal, facing < 0.0 ? 1.0 / 1.5 : 1.5);
            bool mirrored = through == vec3(0.0) || random(seed) < 0.04 + 0.96 * pow(max(1.0 - abs(facing), 0.0), 5.0);
            way = mirrored ? reflect(way, normal) : through;
        } else {
            way = normalize(hit == METAL ? reflect(way, normal) + uRoughness * anyWay(seed) : normal + 0.999 * anyWay(seed));
        }
    }
    return vec3(0.0);
}

void main() {
    // The corner's alpha holds a mark of the settings instead. When that changes, the old paths no longer count.
    float mark = dot(uView[2].xyz + uEye, vec3(1.3, 7.1, 3.7)) + 11.0 * uRoughness + uLamp + uResolution.x - 0.3 * uResolution.y;
    vec4 before = texelFetch(light, ivec2(gl_FragCoord.xy), 0);
    bool corner = ivec2(gl_FragCoord.xy) == ivec2(0);
    if (texelFetch(light, ivec2(0), 0).a != mark || corner) before = vec4(0.0);

    uint seed = pixelSeed(gl_FragCoord.xy) + stir(uint(uFrame));
    vec2 place = 2.0 * (gl_FragCoord.xy + vec2(random(seed), random(seed)) - 0.5) / uResolution - 1.0;
    vec3 way = normalize(vec3(place / vec2(uProjection[0][0], uProjection[1][1]), -1.0) * mat3(uView));
    outColor = vec4(mix(before.rgb, trace(uEye, way, seed), 1.0 / (before.a + 1.0)), corner ? mark : before.a + 1.0);
}
