//! SHADERed's variables: constants, system values and functions.

use glam::camera::rh::proj::opengl;
use glam::camera::rh::view;
use glam::{Mat2, Mat3, Mat4, Vec3};

use super::xml::Element;
use crate::dialect::Translation;
use crate::project::{Numbers, UniformValue, widen};

/// Each system value with its type, its source, and the source of its inverse.
const SYSTEM: [(&str, &str, &str, &str); 17] = [
    ("Time", "float", "time", ""),
    ("TimeDelta", "float", "delta", ""),
    ("FrameIndex", "int", "frame", ""),
    ("ViewportSize", "float2", "resolution", ""),
    ("MousePosition", "float2", "mouse_uv", ""),
    ("Mouse", "float4", "mouse_buttons", ""),
    ("MouseButton", "float4", "press", ""),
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

fn components(kind: &str) -> usize {
    kind.chars().filter_map(|c| c.to_digit(10)).take(2).product::<u32>() as usize
}

/// As many numbers as the type has components, each converted to it.
fn fitted(kind: &str, numbers: &[f32]) -> UniformValue {
    let component = |index: usize| {
        let number = numbers.get(index).copied().filter(|number| number.is_finite()).unwrap_or(0.0);
        match kind.as_bytes() {
            [b'b', ..] => f64::from(number != 0.0),
            [b'i', ..] => f64::from(number as i32),
            _ => widen(number),
        }
    };
    UniformValue::Numbers(Numbers((0..components(kind)).map(component).collect()))
}

/// The value in `holder`'s rows, each of which is a column.
pub fn constant(kind: &str, holder: Element) -> UniformValue {
    fitted(kind, &numbers(holder))
}

/// What a uniform is given.
pub fn setting(variable: Element, root: Element, out: &mut Translation) -> UniformValue {
    let [name, kind, system] = ["name", "type", "system"].map(|key| variable.text(key));
    let inverted = variable.flag("invert", false);
    if variable.flag("lastframe", false) {
        out.warn(&variable.location_of("lastframe"), format!("`{name}` has this frame's value, not the last one's"));
    }
    if let Some(&(_, _, source, inverse)) = SYSTEM.iter().find(|known| (known.0, known.1) == (system, kind)) {
        if inverted && inverse.is_empty() && kind == "float4x4" {
            out.warn(&variable.location_of("invert"), format!("`{name}` is not inverted"));
        }
        return if inverted && !inverse.is_empty() { inverse } else { source }.into();
    }
    if matches!(system, "IsPicked" | "PickPosition" | "IsSavingToFile" | "PluginVariable") {
        out.warn(&variable.location_of("system"), format!("nothing feeds `{system}`, so `{name}` is a control"));
    }
    let function = variable.text("function");
    if function == "Pointer"
        && let Some(other) = pointed_at(variable, root)
    {
        return setting(other, root, out);
    }
    let mut given = computed(variable, root).unwrap_or_else(|| {
        out.warn(
            &variable.location_of("function"),
            format!("`{function}` is not worked out, so `{name}` is a control"),
        );
        if kind == "float4x4" { Mat4::IDENTITY.to_cols_array().into() } else { Vec::new() }
    });
    if inverted {
        given = match (kind, given.len()) {
            ("float2x2", 4) => Mat2::from_cols_slice(&given).inverse().to_cols_array().into(),
            ("float3x3", 9) => Mat3::from_cols_slice(&given).inverse().to_cols_array().into(),
            ("float4x4", 16) => Mat4::from_cols_slice(&given).inverse().to_cols_array().into(),
            _ => given,
        };
    }
    fitted(kind, &given)
}

fn passes(root: Element) -> impl Iterator<Item = Element> {
    root.child("pipeline").all("pass")
}

/// The variable of any pass that holds the value, at the end of a short chain of pointers.
fn pointed_at<'a>(pointer: Element<'a>, root: Element<'a>) -> Option<Element<'a>> {
    let next = |pointer: &Element<'a>| {
        let mut all = passes(root).flat_map(|pass| pass.child("variables").all("variable"));
        all.find(|other| other.text("name") == pointer.child("row").text("value"))
    };
    std::iter::successors(Some(pointer), next).take(8).find(|variable| variable.text("function") != "Pointer")
}

/// A variable's numbers after its function. `None` for a function that cannot be worked out.
fn computed(variable: Element, root: Element) -> Option<Vec<f32>> {
    let given = numbers(variable);
    let argument = |index: usize| given.get(index).copied().unwrap_or(0.0);
    let vector = |first: usize| Vec3::from([first, first + 1, first + 2].map(argument));
    let [a, b, near, far] = [0, 1, 2, 3].map(argument);
    let angle = a.to_radians();
    let name = variable.child("row").text("value");
    let matrix = match variable.text("function") {
        "" | "None" => return Some(given),
        "ScalarCos" => return Some(vec![angle.cos()]),
        "ScalarSin" => return Some(vec![angle.sin()]),
        "VectorNormalize" => {
            let own = &given[..given.len().min(components(variable.text("type")))];
            let length = own.iter().map(|number| number * number).sum::<f32>().sqrt();
            return Some(own.iter().map(|number| number / length).collect());
        }
        "ObjectProperty" => {
            let mut items = passes(root).flat_map(|pass| pass.child("items").all("item"));
            let item = items.find(|item| item.text("name") == name)?;
            let (vector, w) = match variable.child("row").all("value").nth(1)?.content() {
                "Position" => (item.numbers(["x", "y", "z"], 0.0), 1.0),
                "Scale" => (item.numbers(["scaleX", "scaleY", "scaleZ"], 1.0), 0.0),
                "Rotation" => (item.numbers(["pitch", "yaw", "roll"], 0.0), 0.0),
                _ => return None,
            };
            return Some([&vector[..], &[w]].concat());
        }
        // Unlike a variable's rows, a snapshot's are not columns.
        "CameraSnapshot" => {
            let camera = root.child("cameras").all("camera").find(|camera| camera.text("name") == name)?;
            Mat4::from_cols_array(numbers(camera).first_chunk()?).transpose()
        }
        "MatrixIdentity" => Mat4::IDENTITY,
        "MatrixTranslation" => Mat4::from_translation(vector(0)),
        "MatrixScaling" => Mat4::from_scale(vector(0)),
        "MatrixRotationX" => Mat4::from_rotation_x(angle),
        "MatrixRotationY" => Mat4::from_rotation_y(angle),
        "MatrixRotationZ" => Mat4::from_rotation_z(angle),
        "MatrixRotationAxis" | "MatrixRotationNormal" => {
            Mat4::from_axis_angle(vector(0).try_normalize()?, argument(3).to_radians())
        }
        // These are right-handed, despite their names, and their angles are radians.
        "MatrixLookAtLH" => view::look_at_mat4(vector(0), vector(3), vector(6)),
        "MatrixLookToLH" => view::look_at_mat4(vector(0), vector(0) + vector(3), vector(6)),
        "MatrixOrthographicLH" => opengl::orthographic(0.0, a, 0.0, b, near, far),
        "MatrixPerspectiveFovLH" => opengl::perspective(a, b, near, far),
        "MatrixPerspectiveLH" => opengl::perspective(45.0, a / b, near, far),
        _ => return None,
    };
    Some(matrix.to_cols_array().into())
}
