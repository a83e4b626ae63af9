attribute vec2 aPosition;
#define vv_vertShaderInit isf_vertShaderInit

void isf_vertShaderInit() {
    isf_FragNormCoord = 0.5 * aPosition + 0.5;
    gl_Position = vec4(aPosition, 0.0, 1.0);
}
