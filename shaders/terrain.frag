// The default fragment stage of terrain. A texture covers each column once, and fades to its mean colour far away.
precision highp float;

uniform mat4 uModel;
uniform sampler2D uTexture, uSeaTexture;
uniform vec4 uTextureMean, uSeaTextureMean;
uniform float uSeaLevel, uPeak;

uniform vec3 uSeaColor;    // value = [0.13, 0.42, 0.68]
uniform vec3 uSandColor;   // value = [0.9, 0.82, 0.58]
uniform vec3 uGrassColor;  // value = [0.36, 0.62, 0.27]
uniform vec3 uRockColor;   // value = [0.56, 0.51, 0.47]
uniform vec3 uSnowColor;   // value = [0.97, 0.98, 1]

in vec3 vPosition;
in vec2 vUv;
in vec4 vColor;  // The light on this face. Its alpha is 1 on land and 0.5 on the sea.

out vec4 outColor;

vec3 land(float height) {
    vec3 color = mix(uSandColor, uGrassColor, smoothstep(0.02, 0.06, height));
    color *= 1.0 - 0.35 * smoothstep(0.08, 0.4, height);
    color = mix(color, uRockColor, smoothstep(0.38, 0.55, height));
    return mix(color, uSnowColor, smoothstep(0.72, 0.8, height));
}

void main() {
    bool sea = vColor.a < 0.75;
    vec2 columns = fwidth(vUv);
    float detail = 1.0 - smoothstep(0.04, 0.2, max(columns.x, columns.y));

    vec3 picture = (sea ? uSeaTextureMean : uTextureMean).rgb;
    if (detail > 0.0) {
        picture = mix(picture, (sea ? textureLod(uSeaTexture, vUv, 0.0) : textureLod(uTexture, vUv, 0.0)).rgb, detail);
    }

    float level = dot(vPosition - uModel[3].xyz, uModel[1].xyz) / dot(uModel[1].xyz, uModel[1].xyz);
    vec3 color = sea ? uSeaColor : land((level - uSeaLevel) / max(uPeak - uSeaLevel, 1.0));
    outColor = vec4(color * picture * vColor.rgb, 1.0);
}
