//! `[camera.NAME]`.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::uniforms::Numbers;
use super::{Origin, Spanned, Uniforms};
use crate::diagnostic::Diagnostic;

/// The camera that the mouse moves, and that a pass uses unless it names another.
pub const MAIN_CAMERA: &str = "main";

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CameraKind {
    #[serde(rename = "2d")]
    Flat,
    #[default]
    Perspective,
    Orthographic,
}

/// What is left out is chosen to frame the scene.
#[derive(Clone, Debug, Default)]
pub struct Camera {
    pub kind: CameraKind,
    pub eye: Option<Vec3>,
    pub look_at: Option<Vec3>,
    pub zoom: Option<f32>,
    pub fov: Option<f32>,
    pub near: Option<f32>,
    pub far: Option<f32>,
    /// The keys that the mouse can change, as the file has them.
    pub written: Uniforms,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a camera")]
pub struct CameraTable {
    pub kind: Option<CameraKind>,
    pub eye: Option<Spanned<Numbers>>,
    pub look_at: Option<Spanned<Numbers>>,
    pub zoom: Option<Spanned<Numbers>>,
    pub fov: Option<Spanned<f32>>,
    pub near: Option<Spanned<f32>>,
    pub far: Option<Spanned<f32>>,
}

pub(super) fn point(numbers: &[f32]) -> Option<Vec3> {
    match *numbers {
        [x, y] => Some(Vec3::new(x, y, 0.0)),
        [x, y, z] => Some(Vec3::new(x, y, z)),
        _ => None,
    }
}

impl CameraTable {
    pub(super) fn written(&self) -> Uniforms {
        Uniforms::of_keys([("eye", &self.eye), ("look_at", &self.look_at), ("zoom", &self.zoom)])
    }

    pub(super) fn resolve(&self, origin: &Origin) -> Result<Camera, Diagnostic> {
        let kind = self.kind.unwrap_or_default();
        let look_at = origin.numbers(&self.look_at, "[x, y] or [x, y, z]", point)?;
        let apart = |eye: &Vec3| kind == CameraKind::Flat || Some(*eye) != look_at;
        let least = if kind == CameraKind::Perspective { 1e-9 } else { -1e9 };
        let near = origin.within(&self.near, least, 1e9)?;
        Ok(Camera {
            kind,
            eye: origin.numbers(&self.eye, "[x, y, z], at another place than `look_at`", |numbers| {
                point(numbers).filter(apart)
            })?,
            look_at,
            zoom: origin.numbers(&self.zoom, "a number above zero", |numbers| {
                numbers.first().copied().filter(|&zoom| zoom > 0.0 && numbers.len() == 1)
            })?,
            fov: origin.within(&self.fov, 0.1, 179.0)?,
            near,
            far: origin.convert(&self.far, "a distance beyond `near`", |&far| {
                (far.is_finite() && far > near.unwrap_or(0.0)).then_some(far)
            })?,
            written: self.written(),
        })
    }
}
