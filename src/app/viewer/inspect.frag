#version 330 core
// Shows what fetch.frag copied, zoomed, with a range of values spread from black to white.
uniform usampler2D uBits;
uniform vec4 uWindow;  // The texel at the bottom left of the view, and the view's size in texels.
uniform vec2 uRange;
uniform int uScalar;   // 1 for int, 2 for uint, else float.
uniform int uChannel;  // Below 0 for colour.
uniform vec3 uBackdrop;

in vec2 vUv;
out vec4 outColor;

void main() {
    vec2 place = uWindow.xy + vUv * uWindow.zw, size = vec2(textureSize(uBits, 0));
    uvec4 bits = texelFetch(uBits, ivec2(clamp(place, vec2(0.0), size - 1.0)), 0);
    vec4 value = uScalar == 1 ? vec4(ivec4(bits)) : uScalar == 2 ? vec4(bits) : uintBitsToFloat(bits);
    vec3 shown = uChannel < 0 ? value.rgb : vec3(value[uChannel]);
    vec3 color = any(isnan(shown)) ? vec3(1.0, 0.0, 1.0) : clamp((shown - uRange.x) / (uRange.y - uRange.x), 0.0, 1.0);

    vec2 pixel = fwidth(place);
    if (pixel.x < 1.0 / 12.0 && any(lessThan(fract(place), pixel))) color = mix(color, vec3(0.5), 0.35);
    bool inside = all(greaterThanEqual(place, vec2(0.0))) && all(lessThan(place, size));
    outColor = vec4(inside ? color : uBackdrop, 1.0);
}
