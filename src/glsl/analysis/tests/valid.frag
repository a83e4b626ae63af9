#version 450 core
layout(std140) uniform Camera { mat4 view; vec3 eye; };
layout(std430, binding = 0) buffer Particles { uint count; vec4 all[]; } particles;
layout(rgba8, binding = 1) uniform image2D canvas;
layout(origin_upper_left) in vec4 gl_FragCoord;
layout(early_fragment_tests) in;
uniform sampler2DShadow shadows[2];
in Vertex { vec2 uv; flat int id; } vertex;
out vec4 color, other;
invariant color, other;
precision highp float;

const int N = int(2u << 1) - 1, M = N > 2 ? N * 2 : 1;
const float WEIGHTS[] = float[](1, 2, 3);
struct Ray { vec3 from, to; } first;
struct Path { Ray rays[N]; float[2] ends; };
float unsized[];
float unsized[4];

float pick(float x);
int pick(int x) { return x; }
float pick(float x) { return 1; }
dvec2 pick(dvec2 x) { return x * 2; }
float[2] pair(in float a, const in float b) { return float[](a, b); }
void swap(inout vec2 v, out int n) { v = v.yx; n = 1; }

void main(void) {
    float length = length(eye), copy[WEIGHTS.length()] = WEIGHTS, wide[M];
    { float length = length + 1.0; struct Ray { int n; }; Ray ray = Ray(1); ray.n++; }
    Path path = { { first, first, Ray(eye, eye) }, { 0, 1 } };
    int n = pick(1) % 2 << 1u;
    mat2x3 m = outerProduct(eye, vertex.uv);
    vec3 v = m * vertex.uv + (eye * m).xyx + transpose(m)[2].xxy + pair(1, 2)[1].xxx;
    v *= mat3(view);
    swap(v.zx, n);
    const float scaled = length * 2;
    uint bits = 0xFFu & n | 017;
    double exact = pick(dvec2(1)).x + 1.5lf + .5e-3 + 1.f;
    while (bool more = n-- > 0) { if (!more) break; }
    do { wide[5] = copy[2]; continue; } while (path == path ^^ true);
    switch (vertex.id) { case N: case M: break; default: discard; }
    particles.all[atomicAdd(particles.count, 1)] = imageLoad(canvas, ivec2(gl_FragCoord));
    color = vec4(n > 0 ? 1 : 0.5, texture(shadows[n], v), (n++, max(v.xy, 0))) * gl_MaxDrawBuffers;
}
