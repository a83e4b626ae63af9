#version 330 core
// Shows an image whole, over a chequerboard. A cube map is shown as a panorama.
#if defined(CUBE)
uniform samplerCube uImage;
#elif defined(VOLUME)
uniform sampler3D uImage;
#elif defined(ARRAY)
uniform sampler2DArray uImage;
#else
uniform sampler2D uImage;
#endif

#if defined(VOLUME) || defined(ARRAY)
uniform float uLayer;  // value = 0, range = [0, 1]
#endif
uniform float uExposure;  // value = 0, range = [-8, 8]
uniform vec2 uResolution;

out vec4 outColor;

vec4 imageAt(vec2 uv) {
#if defined(CUBE)
    float longitude = 6.2831853 * (uv.x - 0.5), latitude = 3.1415927 * (uv.y - 0.5);
    return texture(uImage, vec3(cos(latitude) * sin(longitude), sin(latitude), -cos(latitude) * cos(longitude)));
#elif defined(VOLUME)
    return texture(uImage, vec3(uv, uLayer));
#elif defined(ARRAY)
    return texture(uImage, vec3(uv, uLayer * float(textureSize(uImage, 0).z - 1)));
#else
    return texture(uImage, uv);
#endif
}

vec3 display(vec3 color) {
#ifdef HDR
    color = max(color * exp2(uExposure), 0.0);
    return mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
#else
    return color * exp2(uExposure / 2.2);
#endif
}

void main() {
    vec2 size = vec2(textureSize(uImage, 0).xy);
#ifdef CUBE
    size *= vec2(4.0, 2.0);
#endif
    float zoom = min(uResolution.x / size.x, uResolution.y / size.y);
    vec2 uv = (gl_FragCoord.xy - 0.5 * uResolution) / (size * zoom) + 0.5;
    vec4 color = imageAt(uv);
    ivec2 square = ivec2(gl_FragCoord.xy) / 12;
    vec3 behind = vec3(0.35 + 0.1 * float((square.x + square.y) % 2));
    bool isInside = uv == clamp(uv, 0.0, 1.0);
    outColor = vec4(isInside ? mix(behind, min(display(color.rgb), 1.0), clamp(color.a, 0.0, 1.0)) : vec3(0.0), 1.0);
}
