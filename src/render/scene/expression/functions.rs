//! The operators and functions that work on one component at a time. Each means what it does in GLSL.

#[derive(Debug)]
pub struct Function {
    /// With `arity`, it tells the function from all others.
    pub name: &'static str,
    pub arity: usize,
    pub(super) apply: fn([f64; 3]) -> f64,
}

const fn function(name: &'static str, arity: usize, apply: fn([f64; 3]) -> f64) -> Function {
    Function { name, arity, apply }
}

fn modulo([x, y, _]: [f64; 3]) -> f64 {
    x - y * (x / y).floor()
}

fn smoothstep([low, high, x]: [f64; 3]) -> f64 {
    let share = ((x - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

pub static FUNCTIONS: &[Function] = &[
    function("+", 2, |[a, b, _]| a + b),
    function("-", 2, |[a, b, _]| a - b),
    function("*", 2, |[a, b, _]| a * b),
    function("/", 2, |[a, b, _]| a / b),
    function("%", 2, modulo),
    function("^", 2, |[a, b, _]| a.powf(b)),
    function("<", 2, |[a, b, _]| f64::from(a < b)),
    function(">", 2, |[a, b, _]| f64::from(a > b)),
    function("<=", 2, |[a, b, _]| f64::from(a <= b)),
    function(">=", 2, |[a, b, _]| f64::from(a >= b)),
    function("==", 2, |[a, b, _]| f64::from(a == b)),
    function("!=", 2, |[a, b, _]| f64::from(a != b)),
    function("&&", 2, |[a, b, _]| f64::from(a != 0.0 && b != 0.0)),
    function("||", 2, |[a, b, _]| f64::from(a != 0.0 || b != 0.0)),
    function("-", 1, |[x, ..]| -x),
    function("+", 1, |[x, ..]| x),
    function("!", 1, |[x, ..]| f64::from(x == 0.0)),
    function("?", 3, |[condition, a, b]| if condition != 0.0 { a } else { b }),
    function("float", 1, |[x, ..]| x),
    function("int", 1, |[x, ..]| x.trunc()),
    function("bool", 1, |[x, ..]| f64::from(x != 0.0)),
    function("radians", 1, |[x, ..]| x.to_radians()),
    function("degrees", 1, |[x, ..]| x.to_degrees()),
    function("sin", 1, |[x, ..]| x.sin()),
    function("cos", 1, |[x, ..]| x.cos()),
    function("tan", 1, |[x, ..]| x.tan()),
    function("asin", 1, |[x, ..]| x.asin()),
    function("acos", 1, |[x, ..]| x.acos()),
    function("atan", 1, |[x, ..]| x.atan()),
    function("atan", 2, |[y, x, _]| y.atan2(x)),
    function("sinh", 1, |[x, ..]| x.sinh()),
    function("cosh", 1, |[x, ..]| x.cosh()),
    function("tanh", 1, |[x, ..]| x.tanh()),
    function("pow", 2, |[x, y, _]| x.powf(y)),
    function("exp", 1, |[x, ..]| x.exp()),
    function("log", 1, |[x, ..]| x.ln()),
    function("exp2", 1, |[x, ..]| x.exp2()),
    function("log2", 1, |[x, ..]| x.log2()),
    function("sqrt", 1, |[x, ..]| x.sqrt()),
    function("inversesqrt", 1, |[x, ..]| x.sqrt().recip()),
    function("abs", 1, |[x, ..]| x.abs()),
    function("sign", 1, |[x, ..]| if x == 0.0 { 0.0 } else { x.signum() }),
    function("floor", 1, |[x, ..]| x.floor()),
    function("ceil", 1, |[x, ..]| x.ceil()),
    function("round", 1, |[x, ..]| x.round()),
    function("trunc", 1, |[x, ..]| x.trunc()),
    function("fract", 1, |[x, ..]| x - x.floor()),
    function("mod", 2, modulo),
    function("min", 2, |[a, b, _]| a.min(b)),
    function("max", 2, |[a, b, _]| a.max(b)),
    function("clamp", 3, |[x, low, high]| x.max(low).min(high)),
    function("mix", 3, |[a, b, share]| a * (1.0 - share) + b * share),
    function("step", 2, |[edge, x, _]| f64::from(x >= edge)),
    function("smoothstep", 3, smoothstep),
];
