// Write or paste Shadertoy code here. iTime, iResolution, iMouse and the other inputs are declared for you.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    fragColor = vec4(uv, 0.6 + 0.4 * sin(iTime), 1.0);
}
