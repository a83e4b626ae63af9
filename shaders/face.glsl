// The direction through a point of a cube map's face, as OpenGL's table of faces has it.
vec3 faceDirection(int face, vec2 uv) {
    float s = 2.0 * uv.x - 1.0, t = 2.0 * uv.y - 1.0, side = face % 2 == 0 ? 1.0 : -1.0;
    return face < 2 ? vec3(side, -t, -side * s) : face < 4 ? vec3(s, side, side * t) : vec3(side * s, -t, side);
}
