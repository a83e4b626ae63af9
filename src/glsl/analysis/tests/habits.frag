#version 330 core
out vec4 color;
void main() {
    vec2 uv = gl_FragCoord.xy;
    float x = uv.x;
    x = lerp(0.0, 1.0, x);
    //~ error at lerp: there is no function `lerp`
    //~ note: GLSL calls it `mix`
    x = frac(x);
    //~ error at frac: there is no function `frac`
    //~ note: GLSL calls it `fract`
    x = saturate(x);
    //~ error at saturate: there is no function `saturate`
    //~ note: GLSL writes it `clamp(x, 0.0, 1.0)`
    uv = mul(mat2(1), uv);
    //~ error at mul: there is no function `mul`
    //~ note: GLSL multiplies matrices and vectors with `*`
    x = atan2(uv.y, uv.x);
    //~ error at atan2: there is no function `atan2`
    //~ note: GLSL writes it `atan(y, x)`
    float3 p = float3(0, 0, 0);
    //~ error at float3: there is no type `float3`
    //~ note: GLSL calls it `vec3`
    float4x4 m;
    //~ error at float4x4: there is no type `float4x4`
    //~ note: GLSL calls it `mat4`
    x = iTime;
    //~ error at iTime: `iTime` is not declared
    //~ note: only a Shadertoy shader, which has `mainImage`, gets it unasked; declare `uniform float iTime;`
    uv = fragCoord;
    //~ error at fragCoord: `fragCoord` is not declared
    //~ note: it is a parameter of Shadertoy's `mainImage`; elsewhere use `gl_FragCoord.xy`
    x = PI;
    //~ error at PI: `PI` is not declared
    //~ note: GLSL has no such constant: add `const float PI = 3.14159265;`
    x = x % 2.0;
    //~ error at %: `%` takes integers, and is given two `float`s
    //~ note: use `mod(x, y)` for floats
    x = x ^ 2;
    //~ error at ^: `^` takes integers, and is given a `float` and an `int`
    //~ note: `^` is exclusive or; a power is `pow(x, y)`
    if (uv < vec2(1)) discard;
    //~ error at <: `<` takes single numbers, and is given two `vec2`s
    //~ note: `lessThan(a, b)` compares vectors, and `any` or `all` makes one `bool` of that
    if (0.0 < x < 1.0) discard;
    //~ error at <: `<` takes single numbers, and is given a `bool` and a `float`
    //~ note: a range is written `a < x && x < b`
    if (x) discard;
    //~ error at x: a condition must be a `bool`, and `x` is a `float`
    //~ note: compare it, as in `x != 0.0`
    if (x = 1.0) discard;
    //~ error at x=1.0: a condition must be a `bool`, and `x = 1.0` is a `float`
    //~ note: `=` assigns, and `==` compares
    if (x > 0.0 & x < 1.0) discard;
    //~ error at &: `&` takes integers, and is given two `bool`s
    //~ note: for `bool`s, write `&&`
    if (lessThan(uv, uv)) discard;
    //~ error at lessThan(uv,uv): a condition must be a `bool`, and `lessThan(uv, uv)` is a `bvec2`
    //~ note: `any(...)` or `all(...)` makes one `bool` of it
    x *= x > 0.5;
    //~ error at *=: `*=` takes numbers, and is given a `float` and a `bool`
    //~ note: `float(...)` makes 0.0 or 1.0 of a `bool`
    x = uv.length;
    //~ error at length: `uv` is a `vec2`, which has no `length`
    //~ note: write `length(v)`
    uv = uv.normalize();
    //~ error at normalize: `uv` is a `vec2`, which has no method `normalize`
    //~ note: `normalize` is a function: write `normalize(x)`
    x = fma(x, x, x);
    //~ error at fma: `fma` needs `#version 400`
    x = float(gl_SampleID);
    //~ error at gl_SampleID: `gl_SampleID` needs `#version 400`
    double precise_x = 1.0;
    //~ error at double: `double` needs `#version 400`
}
