#version 430
// Moves each particle along Thomas's attractor.
#include "random.glsl"

layout(local_size_x = 256) in;

struct Particle {
    vec3 position;
    float speed;
};

layout(std430) buffer Particles { Particle particles[]; };

uniform float uDamping;  // value = 0.19, range = [0.1, 0.3]
uniform float uStep;     // value = 0.05, range = [0, 0.2]

Particle moved(vec3 position, float time) {
    vec3 velocity = sin(position.yzx) - uDamping * position;
    return Particle(position + time * velocity, length(velocity));
}

void main() {
    uint index = gl_GlobalInvocationID.x;
#ifdef SEED
    uint seed = index;
    Particle particle = Particle(8.0 * vec3(random(seed), random(seed), random(seed)) - 4.0, 0.0);
    for (int step = 0; step < 60; step++) particle = moved(particle.position, 0.25);
    particles[index] = particle;
#else
    particles[index] = moved(particles[index].position, uStep);
#endif
}
