#version 430 core
uniform float time;
uniform sampler2D image;
in vec2 uv;
in int index;
//~ error at index: `index` is an integer input, so it must be `flat`
out vec4 color;
layout(std430, binding = 0) readonly buffer Data { float data[]; };
const int COUNT = 2 * 2;
struct Hit { float depth; vec3 normal; };
float ball(vec3 p) { return length(p) - 1.0; }
void split(float x, out float whole) { whole = floor(x); }

void calls() {
    color.x = ball(uv) * 2.0;
    //~ error at uv: `ball` takes a `vec3`, and `uv` is a `vec2`
    //~ note: it is declared as `ball(vec3)`
    color.x = ball(vec3(0), 1.0);
    //~ error at ball: `ball` takes 1 argument, and is given 2
    //~ note: it is declared as `ball(vec3)`
    color.xyz = mix(vec3(0), uv, 0.5);
    //~ error at uv: `mix` takes a `vec3`, and `uv` is a `vec2`
    //~ note: candidates: `mix(vec3, vec3, float)`, `mix(vec2, vec2, float)`, `mix(vec3, vec3, vec3)` and 8 more
    color.x = clamp(time, 1.0);
    //~ error at clamp: `clamp` takes 3 arguments, and is given 2
    //~ note: candidates: `clamp(float, float, float)`, `clamp(vec2, float, float)`, `clamp(vec3, float, float)` and 18 more
    color.x = sin(true);
    //~ error at true: `sin` cannot take `true`, which is a `bool`
    //~ note: candidates: `sin(float)`, `sin(vec2)`, `sin(vec3)` and 1 more
    color = texture(image, time);
    //~ error at time: `texture` takes a `vec2`, and `time` is a `float`
    //~ note: convert it with `vec2(...)`
    //~ note: candidates: `texture(sampler2D, vec2)`, `texture(sampler2D, vec2, float)`
    split(time, 1.0);
    //~ error at 1.0: `1.0` cannot be written by `split`, as it is not a variable
    split(time, uv.x);
    //~ error at uv.x: `uv.x` cannot be written by `split`, as `uv` is an input of this stage
    //~ note: copy it into a local variable, and change that
    color.x = split(time, color.y);
    //~ error at split(time,color.y): `color.x` is a `float`, and this returns nothing
}

void constructors() {
    color = vec4(uv, 1.0);
    //~ error at vec4(uv,1.0): `vec4` takes 4 components, and is given 3
    //~ note: the call is `vec4(vec2, float)`
    color = vec4(uv, uv, 1.0);
    //~ error at 1.0: `vec4` takes 4 components, and is given 5
    //~ note: the call is `vec4(vec2, vec2, float)`
    color = vec4(image);
    //~ error at image: `vec4` is made of numbers, and `image` is a `sampler2D`
    mat3 m = mat3(mat2(1), 1, 2, 3, 4, 5);
    //~ error at mat2(1): a matrix that is made from a matrix takes no other argument
    Hit a = Hit(1.0);
    //~ error at Hit(1.0): a `Hit` takes 2 values, and is given 1
    Hit b = Hit(1.0, uv);
    //~ error at uv: the field `normal` is a `vec3`, and `uv` is a `vec2`
    float c[3] = float[3](1.0, 2.0);
    //~ error at float[3](1.0,2.0): a `float[3]` takes 3 values, and is given 2
    float d[3] = float[](1.0, 2.0);
    //~ error at float[](1.0,2.0): `d` is a `float[3]`, and this is a `float[2]`
    vec2 e[2] = { uv, 1.0 };
    //~ error at 1.0: each element of a `vec2[2]` is a `vec2`, and `1.0` is a `float`
    //~ note: convert it with `vec2(...)`
    vec3 f = { 1.0, 2.0 };
    //~ error at {1.0,2.0}: a `vec3` takes 3 values, and is given 2
}

void parts(float list[COUNT], mat3 m) {
    color.x = uv.z;
    //~ error at z: `uv` is a `vec2`, which has no `z`
    //~ note: its components are `xy` or `rg`
    color.xy = uv.xg;
    //~ error at xg: `xg` mixes sets of letters; use one of `xyzw`, `rgba` and `stpq`
    color = uv.xyxyx;
    //~ error at xyxyx: a swizzle has at most 4 components, and `xyxyx` has 5
    color.x = m.x;
    //~ error at x: `m` is a `mat3`, which has no `x`
    //~ note: a matrix is indexed as `[column][row]`
    color.x = list[COUNT];
    //~ error at COUNT: index 4 is out of range, as `list` has 4 elements
    color.x = uv[-1];
    //~ error at -1: index -1 is negative
    color.x = list[time];
    //~ error at time: an index must be an `int` or a `uint`, and `time` is a `float`
    //~ note: convert it with `int(...)`
    color.x = time[0];
    //~ error at time: only an array, a vector or a matrix has an index, and `time` is a `float`
    float a[int(time)];
    //~ error at int(time): an array's length must be a constant, and `int(time)` is not one
    //~ note: declare it with `const` or `#define`
    float b[COUNT - 4];
    //~ error at COUNT-4: an array's length must be at least 1, and is 0
    float c[2.0];
    //~ error at 2.0: an array's length must be an integer, and `2.0` is a `float`
}

void operators(vec3 p, mat2 m) {
    p = p + uv;
    //~ error at +: `+` cannot combine a `vec3` and a `vec2`
    p = m * p;
    //~ error at *: `*` cannot combine a `mat2` and a `vec3`
    p.x += uv;
    //~ error at uv: `+=` must leave `p.x` a `float`, and `uv` is a `vec2`
    //~ note: a swizzle such as `.x` takes a part of it
    int n = 1; n *= 0.5;
    //~ error at 0.5: `*=` must leave `n` an `int`, and `0.5` is a `float`
    //~ note: convert it with `int(...)`
    p = time > 0.0 ? p : uv;
    //~ error at p:uv: the results of `?:` must be of one type, and are a `vec3` and a `vec2`
    bool a = !time;
    //~ error at time: `!` takes a `bool`, and `time` is a `float`
    //~ note: compare it, as in `x != 0.0`
    bool b = p == uv;
    //~ error at ==: `==` cannot combine a `vec3` and a `vec2`
    vec2 q = p; q.z = 1.0;
    //~ error at p: `q` is a `vec2`, and `p` is a `vec3`
    //~ note: a swizzle such as `.xy` takes a part of it
    p = time;
    //~ error at time: `p` is a `vec3`, and `time` is a `float`
    //~ note: convert it with `vec3(...)`
}

void writes(const float limit) {
    time = 1.0;
    //~ error at time: `time` cannot be assigned to, as it is a uniform
    //~ note: copy it into a local variable, and change that
    uv.x += 1.0;
    //~ error at uv.x: `uv.x` cannot be assigned to, as `uv` is an input of this stage
    //~ note: copy it into a local variable, and change that
    COUNT++;
    //~ error at COUNT: `COUNT` cannot be changed, as it is `const`
    //~ note: it is declared here
    limit = 1.0;
    //~ error at limit: `limit` cannot be assigned to, as it is `const`
    //~ note: it is declared here
    data[0] = 1.0;
    //~ error at data[0]: `data[0]` cannot be assigned to, as `data` is `readonly`
    //~ note: it is declared here
    gl_FragCoord.x = 0.0;
    //~ error at gl_FragCoord.x: `gl_FragCoord.x` cannot be assigned to, as `gl_FragCoord` is an input of this stage
    //~ note: copy it into a local variable, and change that
    color.xx = uv;
    //~ error at color.xx: `color.xx` cannot be assigned to, as `xx` names a component twice
    color.x + 1.0 = 2.0;
    //~ error at color.x+1.0: `color.x + 1.0` cannot be assigned to, as it is not a variable
}

float wrong() { return vec3(0); } vec3 follows() { return wrong().xyz; }
//~ error at vec3(0): `wrong` returns a `float`, and `vec3(0)` is a `vec3`
//~ note: a swizzle such as `.x` takes a part of it
float empty() { return; }
//~ error at return: `empty` returns a `float`, so `return` needs a value
void nothing() { return 1.0; }
//~ error at 1.0: `nothing` returns nothing, and `1.0` is a `float`

void statements(int n) {
    break;
    //~ error at break: `break` can only be used in a loop or a `switch`
    switch (n) { case 1: continue; }
    //~ error at continue: `continue` can only be used in a loop
    switch (time) { default: break; }
    //~ error at time: `switch` takes an `int` or a `uint`, and `time` is a `float`
    switch (n) { case 4: break; case COUNT: break; }
    //~ error at caseCOUNT: this `switch` already has `case 4`
    //~ note: the first one is here
    switch (n) { case n: break; }
    //~ error at n: `case` takes a constant, and `n` is not one
    const float unset;
    //~ error at unset: `unset` is `const`, so it needs a value
    uniform float local;
    //~ error at local: `uniform` variables must be declared outside functions
    sampler2D copy = image;
    //~ error at copy: `copy` is a `sampler2D`, so it must be a uniform
    void v;
    //~ error at v: `v` cannot be `void`, which is only for functions
}

void main() {}
