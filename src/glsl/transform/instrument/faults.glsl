// The first word holds, from its lowest bit: 8 of brightness, 21 for the pages that have a fault, 2 that tell a NaN (1)
// or an infinity (2), and a 1. Drivers may take isnan to be false, so this tests bits.
uvec4 shaderpad_pack_faults(vec4 color) {
    uvec4 bits = floatBitsToUint(color) & 0x7fffffffu;
    uint most = max(max(bits.x, bits.y), max(bits.z, bits.w));
    uint kind = most > 0x7f800000u ? 1u : most == 0x7f800000u ? 2u : 0u;
    uint brightness = uint(255.0 * clamp(dot(color.rgb, vec3(0.3, 0.6, 0.1)), 0.0, 1.0)) & 255u;
    return uvec4(brightness | shaderpad_pages << 8 | kind << 29 | 0x80000000u, shaderpad_failed);
}
