#version 330 core
uniform vec2 resolution;
out vec4 color;
struct Light { vec3 position; float power; };
float ball(vec3 p) { return length(p) - 1.0; }

void typos(Light light, vec2 uv) {
    float radius = 1.0;
    color.x = raduis * 2.0 + sin(raduis) + radius;
    //~ error at raduis: `raduis` is not declared
    //~ note: did you mean `radius`?
    color.xy = vu;
    //~ error at vu: `vu` is not declared
    //~ note: did you mean `uv`?
    color.x = smoothstpe(0.0, 1.0, radius);
    //~ error at smoothstpe: there is no function `smoothstpe`
    //~ note: did you mean `smoothstep`?
    color.x = bal(light.position);
    //~ error at bal: there is no function `bal`
    //~ note: did you mean `ball`?
    color.xyz = light.positon;
    //~ error at positon: `Light` has no field `positon`
    //~ note: did you mean `position`?
    color.x = light.brightness;
    //~ error at brightness: `Light` has no field `brightness`
    //~ note: it has `position`, `power`
    color = gl_FragCord;
    //~ error at gl_FragCord: `gl_FragCord` is not declared
    //~ note: did you mean `gl_FragCoord`?
    vce3 normal = vec3(0); normal.z = 1.0;
    //~ error at vce3: there is no type `vce3`
    //~ note: did you mean `vec3`?
    Ligth other = light; other.power = 2.0;
    //~ error at Ligth: there is no type `Ligth`
    //~ note: did you mean `Light`?
    float distnace = 1.0; color.x = distnce + distnce;
    //~ error at distnace: this declares `distnace`, and the code uses `distnce`
    //~ note: the first use is here
    float heigt = 1.0; color.x = height * height;
    //~ error at heigt: this declares `heigt`, and the code uses `height`
    //~ note: the first use is here
}

void order() {
    color.x = later(1.0);
    //~ error at later: `later` is used before it is declared
    //~ note: move this function above its first call, or put a prototype there
    color.x = gain;
    //~ error at gain: `gain` is used before it is declared
    //~ note: it is declared here
    color.x = depth; float depth = 1.0;
    //~ error at depth: `depth` is used before it is declared
    //~ note: it is declared here
    for (int i = 0; i < 3; i++) {} color.x = float(i);
    //~ error at i: `i` is not in scope here
    //~ note: it is declared here, in a block that has ended
    float total = total + 1.0;
    //~ error at total: `total` is used in its own declaration
}
float later(float x) { return x; }
const float gain = 2.0;

void roles(vec2 uv) {
    color.x = ball;
    //~ error at ball: `ball` is a function, and is not called here
    color.xy = resolution(uv + 1.0);
    //~ error at resolution: `resolution` is a `vec2`, not a function
    //~ note: is an operator missing? A product needs its `*`
    { float step = 0.5; color.x = step(step, 1.0); }
    //~ error at step: `step` is a `float`, not a function
    //~ note: this variable hides the function; give it another name
    color.x = float(gl_VertexID);
    //~ error at gl_VertexID: a fragment shader has no `gl_VertexID`
}

void twice() {
    float a = 1.0;
    vec2 a = vec2(0); a.y = 1.0;
    //~ error at a: `a` is already declared
    //~ note: the first declaration is here
}
float ball(vec3 q) { return 0.0; }
//~ error at ball: `ball(vec3)` is already defined
//~ note: the first one is here
vec2 later(float x);
//~ error at later: `later(float)` returns a `vec2` here, and was declared to return a `float`
//~ note: the first one is here
float ball;
//~ error at ball: `ball` is already the name of a function
//~ note: the function is here
void resolution() {}
//~ error at resolution: `resolution` is already declared
//~ note: the first declaration is here
struct Pair { float a; int a; };
//~ error at a: there is already a field `a`
//~ note: the first one is here

void main() {}
