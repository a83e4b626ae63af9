#pragma once

// Stirs an integer, so that neighbours give unrelated results.
uint stir(uint x) {
    x = (x ^ x >> 16) * 0x45d9f3b5u;
    x = (x ^ x >> 15) * 0x2c1b3c6du;
    return x ^ x >> 16;
}

// The next number from 0 to 1 after `seed`.
float random(inout uint seed) {
    seed = stir(seed + 0x9e3779b9u);
    return float(seed >> 8) / 16777216.0;
}

uint pixelSeed(vec2 pixel) {
    return stir(uint(pixel.x) + stir(uint(pixel.y)));
}
