// Runs the user's main. SHADERPAD_COLOR records its colour, and SHADERPAD_PICTURE is what a picture holds.
#if SHADERPAD_FRAGMENT
layout(location = 0) out uvec4 shaderpad_out[SHADERPAD_BUFFER == 1 ? 1 : 4];
#elif !SHADERPAD_BUFFER
flat out uvec4 shaderpad_passed[4];
#endif

void main() {
#if SHADERPAD_FRAGMENT
    uint depth = floatBitsToUint(gl_FragCoord.z);
    bool chosen = ivec2(gl_FragCoord.xy) == shaderpad_chosen.xy && (shaderpad_wanted.x == depth || shaderpad_wanted.x == ~0u);
#else
    bool chosen = ivec3(SHADERPAD_ID) == shaderpad_chosen.xyz;
#endif
    chosen = chosen && shaderpad_chosen.w == 1;
#if SHADERPAD_RECORDS
    shaderpad_count = chosen ? 1u : shaderpad_wanted.z;
#endif
    shaderpad_main();
    SHADERPAD_COLOR;
#if SHADERPAD_RECORDS && SHADERPAD_BUFFER
    if (chosen) shaderpad_records[0] = uvec4(shaderpad_dead ? shaderpad_end : shaderpad_count);
#endif
#if SHADERPAD_REPLAYS
    if (chosen) shaderpad_records[shaderpad_wanted.y] = shaderpad_replayed;
#endif
#if SHADERPAD_FRAGMENT
    shaderpad_out[0] = shaderpad_chosen.w == 0 ? uvec4(depth, 1u, 0u, 0u) : SHADERPAD_PICTURE;
    // No mode is negative. Mesa's software driver compiles a shader twice unless it may discard.
    if (shaderpad_chosen.w == 0 && shaderpad_dead || shaderpad_chosen.w < 0) discard;
#if !SHADERPAD_BUFFER
    if (shaderpad_chosen.w == 1) {
        if (!chosen) discard;
        shaderpad_out[0] = shaderpad_window[0];
        shaderpad_out[1] = shaderpad_window[1];
        shaderpad_out[2] = shaderpad_window[2];
        shaderpad_out[3] = shaderpad_window[3];
    }
#endif
#elif !SHADERPAD_BUFFER
    // Vertices are drawn as points, and all but the chosen one are clipped.
    shaderpad_passed = shaderpad_window;
    gl_Position = chosen ? vec4(0, 0, 0, 1) : vec4(4, 4, 0, 1);
    gl_PointSize = 1.0;
#endif
}
