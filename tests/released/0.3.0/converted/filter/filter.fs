/*{ "INPUTS": [{ "NAME": "gain", "TYPE": "float", "DEFAULT": 0.2, "MAX": 1 }], "PASSES": [{ "TARGET": "first" }, {}] }*/
void main() { gl_FragColor = PASSINDEX == 0 ? vec4(gain, isf_FragNormCoord, 1) : IMG_THIS_PIXEL(first).bgra; }
