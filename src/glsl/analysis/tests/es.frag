#version 300 es
precision highp float;
uniform float time;
uniform sampler2D image;
uniform float gain = 1.0;
//~ error at gain: in GLSL ES, a uniform cannot have a value
out vec4 color;
float phase = time * 2.0;
//~ error at time*2.0: in GLSL ES, the value of a global variable must be a constant
float round(float x, float unit) { return x * unit; }
//~ error at round: `round` is a built-in function, and GLSL ES allows no other of its name
void main() {
    float a = 1;
    //~ error at 1: `a` is a `float`, and `1` is an `int`
    //~ note: write `1.0`
    color.x = time * 2;
    //~ error at *: `*` cannot combine a `float` and an `int`
    //~ note: GLSL ES converts nothing by itself: write `1.0` for `1`, or use `float(...)`
    color.x = pow(time, 2);
    //~ error at 2: `pow` takes a `float`, and `2` is an `int`
    //~ note: write `2.0`
    //~ note: candidates: `pow(float, float)`, `pow(vec2, vec2)`, `pow(vec3, vec3)` and 1 more
    uint n = 1;
    //~ error at 1: `n` is a `uint`, and `1` is an `int`
    //~ note: write `1u`
    color = texture2D(image, vec2(0));
    //~ error at texture2D: there is no function `texture2D`
    //~ note: GLSL calls it `texture`
    gl_FragColor = color;
    //~ error at gl_FragColor: `gl_FragColor` is not available in GLSL ES
    //~ note: declare an output, as in `out vec4 color;`, and write to that
    color.xyz = time.xxx;
    //~ error at xxx: `time` is a `float`, and a swizzle of it is not available in GLSL ES
    color.x = float(bitCount(3));
    //~ error at bitCount: `bitCount` needs `#version 310 es`
}
