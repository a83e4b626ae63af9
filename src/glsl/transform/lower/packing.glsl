// The packing functions of GLSL 4.20, for drivers that lack them.
uint shaderpad_toHalf(float value) {
    uint bits = floatBitsToUint(value), size = bits & 0x7fffffffu;
    // Both round to the nearest, and a tie to an even number.
    uint normal = min((size - 0x38000000u + 0xfffu + (size >> 13 & 1u)) >> 13, 0x7c00u);
    uint subnormal = uint(roundEven(abs(value) * float(1 << 24)));
    return (bits >> 16 & 0x8000u) | (size > 0x7f800000u ? 0x7e00u : size >= 0x38800000u ? normal : subnormal);
}

float shaderpad_fromHalf(uint bits) {
    uint size = bits & 0x7fffu;
    uint normal = (size << 13) + (size >= 0x7c00u ? 0x70000000u : 0x38000000u);
    uint subnormal = floatBitsToUint(float(size) / float(1 << 24));
    return uintBitsToFloat((bits & 0x8000u) << 16 | (size >= 0x400u ? normal : subnormal));
}

uint shaderpad_join16(ivec2 parts) { return uint(parts.x & 0xffff) | uint(parts.y) << 16; }
uint shaderpad_join8(ivec4 parts) {
    uvec4 bytes = uvec4(parts & 0xff) << uvec4(0, 8, 16, 24);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

uint shaderpad_packHalf2x16(vec2 v) { return shaderpad_toHalf(v.x) | shaderpad_toHalf(v.y) << 16; }
uint shaderpad_packUnorm2x16(vec2 v) { return shaderpad_join16(ivec2(round(clamp(v, 0.0, 1.0) * 65535.0))); }
uint shaderpad_packSnorm2x16(vec2 v) { return shaderpad_join16(ivec2(round(clamp(v, -1.0, 1.0) * 32767.0))); }
uint shaderpad_packUnorm4x8(vec4 v) { return shaderpad_join8(ivec4(round(clamp(v, 0.0, 1.0) * 255.0))); }
uint shaderpad_packSnorm4x8(vec4 v) { return shaderpad_join8(ivec4(round(clamp(v, -1.0, 1.0) * 127.0))); }

vec2 shaderpad_unpackHalf2x16(uint p) { return vec2(shaderpad_fromHalf(p), shaderpad_fromHalf(p >> 16)); }
vec2 shaderpad_unpackUnorm2x16(uint p) { return vec2(p & 0xffffu, p >> 16) / 65535.0; }
vec2 shaderpad_unpackSnorm2x16(uint p) { return max(vec2(ivec2(p << 16, p) >> 16) / 32767.0, -1.0); }
vec4 shaderpad_unpackUnorm4x8(uint p) { return vec4(uvec4(p) >> uvec4(0, 8, 16, 24) & 0xffu) / 255.0; }
vec4 shaderpad_unpackSnorm4x8(uint p) { return max(vec4(ivec4(uvec4(p) << uvec4(24, 16, 8, 0)) >> 24) / 127.0, -1.0); }
