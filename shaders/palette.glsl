#pragma once

// From near black through `low` to `high`, as t goes from 0 to 1.
vec3 palette(float t, vec3 low, vec3 high) {
    vec3 color = mix(0.06 * low, low, smoothstep(0.0, 0.6, t));
    return mix(color, high, smoothstep(0.5, 1.0, t));
}
