#version 330 core
// An endless grid on the plane y = 0, found by casting a ray through each pixel.

uniform mat4 uView, uProjection;
uniform vec3 uEye;

uniform float uLineWidth;  // value = 1.2, range = [0.5, 4]
uniform float uOpacity;    // value = 0.5, range = [0, 1]
uniform vec3 uLineColor;   // value = [0.6, 0.62, 0.66]
uniform vec3 uXAxisColor;  // value = [0.95, 0.28, 0.33]
uniform vec3 uZAxisColor;  // value = [0.3, 0.55, 1]

in vec2 vUv;
out vec4 outColor;

// How much of a pixel a line covers, this many pixels from its middle.
vec2 cover(vec2 pixels) {
    return clamp(0.5 * uLineWidth + 0.5 - pixels, 0.0, 1.0);
}

// `pixel` is how far p moves from one pixel to the next.
float grid(vec2 p, vec2 pixel, float spacing) {
    vec2 apart = spacing / pixel;
    vec2 lines = cover(abs(fract(p / spacing + 0.5) - 0.5) * apart);
    // Lines too close for pixels to tell apart would make moire, so they are gone before that.
    lines *= smoothstep(3.0, 12.0, apart);
    return max(lines.x, lines.y);
}

void main() {
    // The pixel's ray in view space, then in the world.
    vec2 slope = (2.0 * vUv - 1.0) / vec2(uProjection[0][0], uProjection[1][1]);
    bool perspective = uProjection[3][3] == 0.0;
    mat3 toWorld = transpose(mat3(uView));
    vec3 from = uEye + (perspective ? vec3(0.0) : toWorld * vec3(slope, 0.0));
    vec3 ray = toWorld * vec3(perspective ? slope : vec2(0.0), -1.0);
    float along = -from.y / ray.y;
    vec2 p = from.xz + along * ray.xz;
    vec2 dx = dFdx(p), dy = dFdy(p);
    vec2 pixel = max(sqrt(dx * dx + dy * dy), 1e-12);

    // Three levels, ten times apart. Each takes the look of the next finer one as the camera draws back.
    float height = perspective ? abs(uEye.y) : 1.0 / uProjection[1][1];
    float level = log2(max(height, 1e-4) / 1.5) / log2(10.0);
    float spacing = pow(10.0, floor(level) - 1.0), fade = 1.0 - fract(level);
    float lines = max(0.25 * fade * grid(p, pixel, spacing), (0.25 + 0.35 * fade) * grid(p, pixel, 10.0 * spacing));
    lines = max(lines, 0.6 * grid(p, pixel, 100.0 * spacing));

    vec2 axes = cover(abs(p) / pixel - 0.3);
    outColor = vec4(uLineColor, 2.0 * uOpacity * lines);
    outColor = mix(outColor, vec4(uXAxisColor, 1.0), axes.y);
    outColor = mix(outColor, vec4(uZAxisColor, 1.0), axes.x);
    outColor.a *= smoothstep(0.0, 0.12, abs(normalize(ray).y));
    if (!(along > 0.0 && outColor.a > 0.002)) discard;

    vec4 clip = uProjection * (uView * vec4(p.x, 0.0, p.y, 1.0));
    gl_FragDepth = 0.5 * clip.z / clip.w + 0.5;
}
