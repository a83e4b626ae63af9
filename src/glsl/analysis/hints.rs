//! Advice for common mistakes, and for habits from other languages and hosts.

use super::expressions::SWIZZLE_SETS;
use super::names::Role;
use super::types::{Component, DataType, Numeric};

pub(super) const PRODUCT: &str = "is an operator missing? A product needs its `*`";

/// For a name that is not declared.
pub(super) fn habit(name: &str, role: Role) -> Option<String> {
    let advice = match role {
        Role::Variable => return variable(name),
        Role::Function => function(name),
        Role::Type => None,
    };
    advice.map(Into::into).or_else(|| Some(format!("GLSL calls it `{}`", renamed(name)?)))
}

/// GLSL's name for a function or a type of HLSL, Metal, WGSL, C or older GLSL.
fn renamed(name: &str) -> Option<String> {
    let plain = match name {
        "lerp" => "mix",
        "frac" => "fract",
        "rsqrt" | "inverseSqrt" => "inversesqrt",
        "ddx" | "dpdx" | "dfdx" => "dFdx",
        "ddy" | "dpdy" | "dfdy" => "dFdy",
        "fmod" => "mod",
        "fabs" => "abs",
        "fmin" => "min",
        "fmax" => "max",
        "ln" => "log",
        "sinf" | "cosf" | "tanf" | "powf" | "sqrtf" | "expf" | "floorf" => &name[..name.len() - 1],
        "asfloat" => "uintBitsToFloat",
        "asuint" => "floatBitsToUint",
        "asint" => "floatBitsToInt",
        "tex2D" | "tex3D" | "texCUBE" | "textureSample" | "texture2D" | "texture3D" | "textureCube" => "texture",
        "tex2Dlod" | "texture2DLod" | "texture2DLodEXT" | "textureCubeLod" => "textureLod",
        "half" | "fixed" | "f32" => "float",
        "i32" | "long" | "short" => "int",
        "u32" | "unsigned" => "uint",
        "boolean" => "bool",
        "Texture2D" => "sampler2D",
        _ => return vector_type(name),
    };
    Some(plain.into())
}

fn vector_type(name: &str) -> Option<String> {
    let (stem, size) = name.split_at(name.find(['2', '3', '4'])?);
    let found = match (stem, size.as_bytes()) {
        ("float" | "half" | "fixed", [_]) | ("vec", [_, b'f']) => format!("vec{}", &size[..1]),
        ("int" | "uint" | "bool", [_]) => format!("{}vec{size}", &stem[..1]),
        ("vec", [_, b'i' | b'u']) => format!("{}vec{}", &size[1..], &size[..1]),
        ("float" | "half" | "fixed", [_, b'x', _]) => format!("mat{size}"),
        _ => return None,
    };
    DataType::named(&found).map(|found| found.to_string())
}

fn function(name: &str) -> Option<&'static str> {
    Some(match name {
        "saturate" => "GLSL writes it `clamp(x, 0.0, 1.0)`",
        "mul" => "GLSL multiplies matrices and vectors with `*`",
        "atan2" => "GLSL writes it `atan(y, x)`",
        "log10" => "GLSL writes it `log(x) / log(10.0)`",
        "rcp" => "GLSL writes it `1.0 / x`",
        "mad" => "GLSL writes it `a * b + c`",
        "clip" => "GLSL writes it `if (x < 0.0) discard;`",
        "select" => "GLSL writes it `condition ? a : b`",
        "rand" | "random" | "noise" => "GLSL has none built in: define it, or include it from a library",
        _ => return None,
    })
}

fn variable(name: &str) -> Option<String> {
    let advice = match name {
        "iTime" | "iGlobalTime" | "iTimeDelta" => return Some(shadertoy_uniform("float", name)),
        "iResolution" => return Some(shadertoy_uniform("vec3", name)),
        "iMouse" | "iDate" => return Some(shadertoy_uniform("vec4", name)),
        "iFrame" => return Some(shadertoy_uniform("int", name)),
        "iChannel0" | "iChannel1" | "iChannel2" | "iChannel3" => return Some(shadertoy_uniform("sampler2D", name)),
        "fragCoord" => "it is a parameter of Shadertoy's `mainImage`; elsewhere use `gl_FragCoord.xy`",
        "fragColor" => "it is a parameter of Shadertoy's `mainImage`; with `main`, declare `out vec4 fragColor;`",
        "gl_FragColor" | "gl_FragData" => "declare an output, as in `out vec4 color;`, and write to that",
        "gl_VertexIndex" => "that is Vulkan's name; OpenGL has `gl_VertexID`",
        "gl_InstanceIndex" => "that is Vulkan's name; OpenGL has `gl_InstanceID`",
        "PI" | "M_PI" | "pi" => {
            return Some(format!("GLSL has no such constant: add `const float {name} = 3.14159265;`"));
        }
        "TAU" | "TWO_PI" => return Some(format!("GLSL has no such constant: add `const float {name} = 6.28318531;`")),
        _ => return None,
    };
    Some(advice.into())
}

fn shadertoy_uniform(type_name: &str, name: &str) -> String {
    format!("only a Shadertoy shader, which has `mainImage`, gets it unasked; declare `uniform {type_name} {name};`")
}

/// `literal` is the text of the value, if that is a number.
pub(super) fn conversion(literal: Option<&str>, given: &DataType, wanted: &DataType) -> Option<String> {
    let (given, wanted) = given.numeric().zip(wanted.numeric())?;
    let digits = literal.filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
    Some(match digits {
        Some(digits) if wanted == Numeric::vector(Component::Float, 1) => format!("write `{digits}.0`"),
        Some(digits) if wanted == Numeric::vector(Component::Uint, 1) => format!("write `{digits}u`"),
        _ if given.has_shape_of(wanted) || given.is_scalar() => format!("convert it with `{wanted}(...)`"),
        _ if given.is_matrix() || wanted.is_matrix() || given.rows < wanted.rows => return None,
        _ => format!("a swizzle such as `.{}` takes a part of it", &SWIZZLE_SETS[0][..wanted.rows.into()]),
    })
}

pub(super) fn condition(given: &DataType) -> Option<&'static str> {
    match given.numeric()? {
        Numeric { component: Component::Bool, .. } => Some("`any(...)` or `all(...)` makes one `bool` of it"),
        Numeric { component: Component::Int, rows: 1, .. } => Some("compare it, as in `x != 0`"),
        Numeric { component: Component::Float, rows: 1, .. } => Some("compare it, as in `x != 0.0`"),
        _ => None,
    }
}

pub(super) fn unary(operator: &str, given: &DataType) -> Option<&'static str> {
    match (operator, given.numeric()?.component) {
        ("!", Component::Bool) => Some("`not(...)` inverts each component"),
        ("!", _) => condition(given),
        (_, Component::Bool) => Some("`float(...)` makes 0.0 or 1.0 of a `bool`"),
        _ => None,
    }
}

pub(super) fn binary(operator: &str, left: &DataType, right: &DataType) -> Option<String> {
    let (left, right) = left.numeric().zip(right.numeric())?;
    let has = |component| left.component == component || right.component == component;
    let comparison = match operator {
        "<" => "lessThan",
        "<=" => "lessThanEqual",
        ">" => "greaterThan",
        ">=" => "greaterThanEqual",
        _ => "",
    };
    let advice = match operator {
        "%" if has(Component::Float) => "use `mod(x, y)` for floats",
        "^" if has(Component::Float) => "`^` is exclusive or; a power is `pow(x, y)`",
        "&" | "|" | "^" if has(Component::Bool) => return Some(format!("for `bool`s, write `{operator}{operator}`")),
        "&&" | "||" | "^^" => {
            return [left, right].into_iter().find_map(|side| {
                if DataType::from(side) == DataType::BOOL { None } else { condition(&side.into()).map(Into::into) }
            });
        }
        _ if !comparison.is_empty() && left.component == Component::Bool => "a range is written `a < x && x < b`",
        _ if !comparison.is_empty() && left.rows.max(right.rows) > 1 => {
            return Some(format!("`{comparison}(a, b)` compares vectors, and `any` or `all` makes one `bool` of that"));
        }
        "+" | "-" | "*" | "/" if has(Component::Bool) => "`float(...)` makes 0.0 or 1.0 of a `bool`",
        _ if left.component == right.component || has(Component::Bool) => return None,
        "==" | "!=" | ":" if !left.has_shape_of(right) => return None,
        _ if !left.has_shape_of(right) && !left.is_scalar() && !right.is_scalar() => return None,
        "<<" | ">>" | "&" | "|" if has(Component::Float) => return None,
        _ if has(Component::Float) => "GLSL ES converts nothing by itself: write `1.0` for `1`, or use `float(...)`",
        _ => "GLSL ES converts nothing by itself: write `1u` for `1`, or use `uint(...)`",
    };
    Some(advice.into())
}

/// For a field of something that is not a struct.
pub(super) fn field(of: &DataType, name: &str) -> Option<String> {
    Some(match of {
        DataType::Array(..) if name == "length" => "write `length()`".into(),
        DataType::Array(..) => "choose an element first, as in `[0]`".into(),
        DataType::Numeric(matrix) if matrix.is_matrix() => "a matrix is indexed as `[column][row]`".into(),
        DataType::Numeric(_) if name == "length" => "write `length(v)`".into(),
        DataType::Numeric(vector) if !vector.is_scalar() => {
            let [position, color, _] = SWIZZLE_SETS.map(|set| &set[..vector.rows.into()]);
            format!("its components are `{position}` or `{color}`")
        }
        _ => return None,
    })
}
