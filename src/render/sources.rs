//! The values of the built-in sources, fitted to the declared type.

use glam::{DVec4, Mat4};

use super::scene::Transforms;
use crate::glsl::{Scalar, Type};
use crate::input::Inputs;
use crate::project::Builtin;

/// The types that a source can fill, in words, or `None` if `kind` is one of them.
pub fn misfit(source: Builtin, kind: Type) -> Option<&'static str> {
    let float = kind.scalar == Scalar::Float;
    let vector = |rows: std::ops::RangeInclusive<usize>| {
        !kind.is_matrix() && kind.scalar != Scalar::Bool && rows.contains(&kind.rows)
    };
    let (fits, wanted) = match source {
        Builtin::Resolution => (vector(2..=3), "a vec2 or vec3"),
        Builtin::Time | Builtin::Delta => (float && vector(1..=1), "a float"),
        Builtin::Frame => (vector(1..=1), "an int, uint or float"),
        Builtin::Date => (vector(4..=4), "a vec4"),
        Builtin::Mouse | Builtin::Drag => (vector(2..=4), "a vec2, vec3 or vec4"),
        Builtin::MouseUv => (float && vector(2..=4), "a vec2, vec3 or vec4"),
        Builtin::Eye => (float && vector(3..=4), "a vec3 or vec4"),
        Builtin::Model | Builtin::View | Builtin::Projection | Builtin::Mvp => {
            (kind.columns >= 3 && kind.rows >= 3, "a mat4 or mat3")
        }
    };
    (!fits).then_some(wanted)
}

/// The source's value, in the first `kind.components()` numbers.
pub fn value(source: Builtin, kind: Type, inputs: &Inputs, transforms: &Transforms) -> [f64; 16] {
    let Inputs { size, date, mouse, .. } = inputs;
    let vector = match source {
        Builtin::Resolution => DVec4::from((size.as_dvec2(), 1.0, 0.0)),
        Builtin::Time => DVec4::splat(inputs.time),
        Builtin::Delta => DVec4::splat(inputs.delta),
        Builtin::Frame => DVec4::splat(inputs.frame as f64),
        Builtin::Date => {
            let seconds = date.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
            DVec4::new(date.year().into(), (date.month() - 1).into(), date.day().into(), seconds)
        }
        Builtin::Mouse => DVec4::from((mouse.hover.as_dvec2(), 0.0, 0.0)),
        Builtin::MouseUv => DVec4::from((mouse.hover.as_dvec2() / size.as_dvec2(), 0.0, 0.0)),
        Builtin::Drag => mouse.drag().as_dvec4(),
        Builtin::Eye => transforms.eye.as_dvec3().extend(1.0),
        Builtin::Model => return matrix(transforms.model, kind),
        Builtin::Mvp => return matrix(transforms.to_clip(), kind),
        Builtin::View => return matrix(transforms.view, kind),
        Builtin::Projection => return matrix(transforms.projection, kind),
    };
    std::array::from_fn(|index| vector[index % 4])
}

fn matrix(matrix: Mat4, kind: Type) -> [f64; 16] {
    std::array::from_fn(|index| matrix.col(index / kind.rows % 4)[index % kind.rows].into())
}
