//! SHADERed's variables: constants, system values and functions.

use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use super::xml::Element;
use crate::dialect::Translation;

/// Each system value with its type, its source, and the source of its inverse.
const SYSTEM: [(&str, &str, &str, &str); 17] = [
    ("Time", "float", "time", ""),
    ("TimeDelta", "float", "delta", ""),
    ("FrameIndex", "int", "frame", ""),
    ("ViewportSize", "float2", "resolution", ""),
    ("MousePosition", "float2", "mouse_uv", ""),
    ("Mouse", "float4", "mouse_buttons", ""),
    ("MouseButton", "float4", "drag", ""),
    ("View", "float4x4", "view", "inverse_view"),
    ("Projection", "float4x4", "projection", "inverse_projection"),
    ("ViewProjection", "float4x4", "view_projection", "inverse_view_projection"),
    ("Orthographic", "float4x4", "pixel_projection", ""),
    ("ViewOrthographic", "float4x4", "pixel_view_projection", ""),
    ("GeometryTransform", "float4x4", "model", "inverse_model"),
    ("CameraPosition", "float4", "eye", ""),
    ("CameraPosition3", "float3", "eye", ""),
    ("CameraDirection3", "float3", "eye_direction", ""),
    ("KeysWASD", "int4", "wasd", ""),
];

fn numbers(holder: Element) -> Vec<f32> {
    let number = |value: Element| {
        value
            .content()
            .parse()
            .ok()
            .filter(|number: &f32| number.is_finite())
            .unwrap_or(f32::from(value.content() == "true"))
    };
    holder.all("row").flat_map(|row| row.all("value")).map(number).collect()
}

fn fitted(kind: &str, numbers: &[f32]) -> Value {
    let count = kind.chars().filter_map(|c| c.to_digit(10)).take(2).product::<u32>() as usize;
    let component = |index| match (numbers.get(index).copied().unwrap_or(0.0), kind.as_bytes()) {
        (number, [b'b', ..]) => json!(number != 0.0),
        (number, [b'i', ..]) => json!(number as i32),
        (number, _) => json!(number),
    };
    if count == 1 { component(0) } else { (0..count).map(component).collect() }
}

/// The value in `holder`'s rows, each of which is a column.
pub fn constant(kind: &str, holder: Element) -> Value {
    fitted(kind, &numbers(holder))
}

/// What a uniform is given.
pub fn setting(variable: Element, pass: Element, out: &mut Translation) -> Value {
    let (name, kind, system) = (variable.text("name"), variable.text("type"), variable.text("system"));
    let inverted = variable.flag("invert", false);
    if variable.flag("lastframe", false) {
        out.warn("lastframe", format!("`{name}` has this frame's value, not the last one's"));
    }
    if let Some(&(_, _, source, inverse)) = SYSTEM.iter().find(|known| (known.0, known.1) == (system, kind)) {
        if inverted && inverse.is_empty() && kind == "float4x4" {
            out.warn(name, format!("`{name}` is not inverted"));
        }
        return if inverted && !inverse.is_empty() { inverse } else { source }.into();
    }
    if matches!(system, "IsPicked" | "PickPosition" | "IsSavingToFile" | "PluginVariable") {
        out.warn(system, format!("nothing feeds `{system}`, so `{name}` is a control"));
    }
    let mut given = numbers(variable);
    let argument = |index: usize| given.get(index).copied().unwrap_or(0.0);
    let (first, vector, matrix) =
        (argument(0), Vec3::from([0, 1, 2].map(argument)), |matrix: Mat4| matrix.to_cols_array().to_vec());
    given = match variable.text("function") {
        "" | "None" => given.clone(),
        "MatrixIdentity" => matrix(Mat4::IDENTITY),
        "MatrixTranslation" => matrix(Mat4::from_translation(vector)),
        "MatrixScaling" => matrix(Mat4::from_scale(vector)),
        "MatrixRotationX" => matrix(Mat4::from_rotation_x(first)),
        "MatrixRotationY" => matrix(Mat4::from_rotation_y(first)),
        "MatrixRotationZ" => matrix(Mat4::from_rotation_z(first)),
        "ScalarCos" => vec![first.cos()],
        "ScalarSin" => vec![first.sin()],
        "VectorNormalize" => glam::Vec4::from([0, 1, 2, 3].map(argument)).normalize_or_zero().to_array().to_vec(),
        "Pointer"
            if let Some(other) = pass.child("variables").all("variable").find(|other| {
                other.text("function").is_empty() && other.text("name") == variable.child("row").text("value")
            }) =>
        {
            return setting(other, pass, out);
        }
        function => {
            out.warn(function, format!("`{function}` is not worked out, so `{name}` is a control"));
            if kind == "float4x4" { matrix(Mat4::IDENTITY) } else { Vec::new() }
        }
    };
    if inverted && kind == "float4x4" && given.len() == 16 {
        given = matrix(Mat4::from_cols_slice(&given).try_inverse().unwrap_or(Mat4::IDENTITY));
    }
    fitted(kind, &given)
}
