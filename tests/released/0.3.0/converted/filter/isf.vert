#version 120
#include "inputs.glsl"
attribute vec2 aPosition;
#define vv_vertShaderInit isf_vertShaderInit

void isf_vertShaderInit() {
    isf_FragNormCoord = 0.5 * aPosition + 0.5;
    gl_Position = vec4(aPosition, 0.0, 1.0);
}

void main() {
    isf_vertShaderInit();
}
