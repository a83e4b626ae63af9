#version 330 core
uniform float time;
uniform int choice;
uniform sampler2D images[2];
out vec4 color;
float forgets(float x) { color.x = x; }
//~ warning at forgets: `forgets` must return a `float`, and has no `return`; not every driver accepts this
float whole() { return 1; }
//~ warning at 1: `whole` returns a `float`, and `1` is an `int`; not every driver accepts this
//~ note: write `1.0`
float noise2(vec2 p) { return p.x; }
//~ warning at noise2: `noise2(vec2)` is also a built-in function, which returns a `vec2`; not every driver accepts this
//~ note: give this function another name
const float half_of(float x) { return x / 2.0; }
//~ warning at const: a function's result cannot be `const`; not every driver accepts this
void again(float x) { float x = 1.0; }
//~ warning at x: `x` is already a parameter; not every driver accepts this
//~ note: the first declaration is here
void main() {
    uint seed = 1;
    //~ warning at 1: using an `int` as a `uint` needs `#version 400`; not every driver accepts this
    //~ note: write `1u` for a number, and `uint(x)` for another value
    uint bits = 2u * choice;
    //~ warning at *: using an `int` as a `uint` needs `#version 400`; not every driver accepts this
    //~ note: write `1u` for a number, and `uint(x)` for another value
    color.xyz = time.xxx;
    //~ warning at xxx: `time` is a `float`, and a swizzle of it needs `#version 420`; not every driver accepts this
    const float phase = time * 2.0;
    //~ warning at time*2.0: `phase` is `const`, and its value is not a constant; not every driver accepts this
    //~ note: remove `const`
    float list[2] = { 1.0, 2.0 };
    //~ warning at {1.0,2.0}: a list in braces needs `#version 420`; not every driver accepts this
    //~ note: or use a constructor: `float[2](...)`
    float grid[2][2];
    //~ warning at [2]: an array of arrays needs `#version 430`; not every driver accepts this
    int count = color.length();
    //~ warning at length: `length()` of a `vec4` needs `#version 420`; not every driver accepts this
    //~ note: it counts components; `length(v)` measures a vector
    color = texture(images[choice], vec2(0));
    //~ warning at choice: choosing a sampler by a variable index needs `#version 400`; not every driver accepts this
    for (int i = 0; i < 2; i++) { int i = 1; }
    //~ warning at i: `i` is already a variable of this loop; not every driver accepts this
    //~ note: the first declaration is here
    float filter = 1.0;
    //~ warning at filter: `filter` is a reserved word; not every driver accepts this
    color.x = 1f;
    //~ warning at 1f: `1f` needs a decimal point, as in `1.0`; not every driver accepts this
    color.x = abs(time) += 1.0;
    //~ warning at abs(time): `abs(time)` cannot be assigned to, as it is not a variable; not every driver accepts this
}
