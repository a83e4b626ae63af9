// Copies one layer of any texture as raw bits. It follows face.glsl, and definitions of SAMPLER, PLACE and BITS.
uniform SAMPLER uSource;
uniform int uLayer;

in vec2 vUv;
out uvec4 outBits;

void main() {
    outBits = BITS(textureLod(uSource, PLACE, 0.0));
}
