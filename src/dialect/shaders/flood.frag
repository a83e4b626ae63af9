#version 330 core
// One step of jump flooding. A pixel holds the uv of the nearest seed so far, or zeros.
uniform sampler2D u_floodSrc;
uniform int u_floodIndex, u_floodTotal;
out vec4 nearest;

void main() {
    vec2 size = vec2(textureSize(u_floodSrc, 0)), here = gl_FragCoord.xy / size;
    float jump = exp2(float(u_floodTotal - u_floodIndex - 1)), least = 2.0;
    nearest = vec4(0, 0, 0, 1);
    for (int way = 0; way < 9; way++) {
        vec2 pixel = clamp(gl_FragCoord.xy + jump * vec2(way % 3 - 1, way / 3 - 1), vec2(0), size - 1.0);
        vec2 seed = texelFetch(u_floodSrc, ivec2(pixel), 0).xy;
        if (seed != vec2(0) && distance(seed, here) < least) {
            least = distance(seed, here);
            nearest.xy = seed;
        }
    }
}
