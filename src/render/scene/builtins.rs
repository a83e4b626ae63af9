//! The values of the built-in uniforms, fitted to the declared type.

use glam::{DVec4, Mat4, Vec3};

use super::placement::Transforms;
use crate::glsl::{Scalar, Type};
use crate::input::Inputs;
use crate::project::Builtin;

/// The types that a built-in value can fill, in words, or `None` if `kind` is one of them.
pub fn type_mismatch(source: Builtin, kind: Type) -> Option<&'static str> {
    let float = kind.scalar == Scalar::Float;
    let vector = |rows: std::ops::RangeInclusive<usize>| {
        !kind.is_matrix() && kind.scalar != Scalar::Bool && rows.contains(&kind.rows)
    };
    let (fits, wanted) = match source {
        Builtin::Aspect => (float && vector(1..=2), "a float or vec2"),
        Builtin::Wasd => (vector(4..=4), "an ivec4 or vec4"),
        Builtin::Resolution => (vector(2..=3), "a vec2 or vec3"),
        Builtin::Time | Builtin::Delta | Builtin::FrameInterval | Builtin::EyeDistance => {
            (float && vector(1..=1), "a float")
        }
        Builtin::Frame => (vector(1..=1), "an int, uint or float"),
        Builtin::Date | Builtin::CalendarDate => (vector(4..=4), "a vec4"),
        Builtin::Mouse | Builtin::MouseDelta | Builtin::Drag | Builtin::Press => {
            (vector(2..=4), "a vec2, vec3 or vec4")
        }
        Builtin::MouseUv | Builtin::CenteredMouseUv | Builtin::MouseButtons => {
            (float && vector(2..=4), "a vec2, vec3 or vec4")
        }
        Builtin::Eye | Builtin::EyeDirection => (float && vector(3..=4), "a vec3 or vec4"),
        _ => (kind.columns >= 3 && kind.rows >= 3, "a mat4 or mat3"),
    };
    (!fits).then_some(wanted)
}

/// The type that it has in an expression.
pub fn usual_type(source: Builtin) -> Type {
    let has_four = matches!(source, Builtin::Drag | Builtin::Press | Builtin::MouseButtons);
    let mut vectors = (if has_four { 4 } else { 1 }..=4).map(|rows| Type::vector(Scalar::Float, rows));
    vectors.find(|&kind| type_mismatch(source, kind).is_none()).unwrap_or(Type::matrix(4, 4))
}

/// The built-in value, in the first `kind.components()` numbers.
pub fn value(source: Builtin, kind: Type, inputs: &Inputs, transforms: &Transforms) -> [f64; 16] {
    let Inputs { size, date, mouse, .. } = inputs;
    let view_projection = || transforms.projection * transforms.view;
    let pixels = || glam::camera::rh::proj::opengl::orthographic(0.0, size.x as f32, size.y as f32, 0.0, 0.1, 1000.0);
    let vector = match source {
        Builtin::Resolution => DVec4::from((size.as_dvec2(), 1.0, 0.0)),
        Builtin::Time => DVec4::splat(inputs.time),
        Builtin::Delta => DVec4::splat(inputs.delta),
        Builtin::Frame => DVec4::splat(inputs.frame as f64),
        Builtin::FrameInterval => DVec4::splat(if inputs.frame > 0 { inputs.delta } else { 0.0 }),
        Builtin::Date | Builtin::CalendarDate => {
            let month = if source == Builtin::Date { date.month() - 1 } else { date.month() };
            let seconds = date.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
            DVec4::new(date.year().into(), month.into(), date.day().into(), seconds)
        }
        Builtin::Mouse => DVec4::from((mouse.hover.as_dvec2(), 0.0, 0.0)),
        Builtin::MouseDelta => DVec4::from((mouse.delta().as_dvec2(), 0.0, 0.0)),
        Builtin::CenteredMouseUv if !mouse.has_entered() => DVec4::new(0.5, 0.5, 0.0, 0.0),
        Builtin::MouseUv | Builtin::CenteredMouseUv => {
            DVec4::from((mouse.hover.as_dvec2() / size.as_dvec2(), 0.0, 0.0))
        }
        Builtin::Drag => mouse.drag().as_dvec4(),
        Builtin::Press => {
            let drag = mouse.drag().as_dvec4();
            drag.with_w(drag.w.copysign(drag.z))
        }
        Builtin::Eye => transforms.eye.as_dvec3().extend(1.0),
        Builtin::EyeDirection => (transforms.look_at - transforms.eye).as_dvec3().extend(0.0),
        Builtin::EyeDistance => DVec4::splat(transforms.look_at.distance(transforms.eye).into()),
        Builtin::Aspect => DVec4::new(f64::from(size.x) / f64::from(size.y), 1.0, 0.0, 0.0),
        Builtin::MouseButtons => DVec4::from((
            mouse.hover.as_dvec2() / size.as_dvec2(),
            f64::from(mouse.is_held()),
            f64::from(mouse.right_held),
        )),
        Builtin::Wasd => b"WASD".map(|code| f64::from(inputs.keyboard.is_held(code))).into(),
        Builtin::ViewProjection => return matrix(view_projection(), kind),
        Builtin::InverseModel => return matrix(transforms.model.inverse(), kind),
        Builtin::InverseView => return matrix(transforms.view.inverse(), kind),
        Builtin::InverseProjection => return matrix(transforms.projection.inverse(), kind),
        Builtin::InverseViewProjection => return matrix(view_projection().inverse(), kind),
        Builtin::NormalMatrix => return matrix((transforms.view * transforms.model).inverse().transpose(), kind),
        Builtin::ModelView => return matrix(transforms.view * transforms.model, kind),
        Builtin::ModelNormalMatrix => return matrix(transforms.model.inverse().transpose(), kind),
        Builtin::ShadowMatrix => {
            return matrix(
                Mat4::from_translation(Vec3::splat(0.5)) * Mat4::from_scale(Vec3::splat(0.5)) * view_projection(),
                kind,
            );
        }
        Builtin::PixelProjection => return matrix(pixels(), kind),
        Builtin::PixelViewProjection => return matrix(pixels() * transforms.view, kind),
        Builtin::PixelModel => {
            return matrix(
                Mat4::from_scale(size.as_vec2().extend(1.0))
                    * Mat4::from_translation(Vec3::new(0.5, 0.5, -999.9))
                    * transforms.model,
                kind,
            );
        }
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
