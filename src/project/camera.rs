//! `[camera.NAME]`.

use std::collections::BTreeMap;

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::animated::TrackReader;
use super::{Animated, Key, Origin, Track, Uniforms};
use crate::diagnostic::Diagnostic;

/// The camera that the mouse moves, and that a pass uses unless it names another.
pub const MAIN_CAMERA: &str = "main";
/// In degrees.
pub const FOVS: std::ops::RangeInclusive<f32> = 0.1..=179.0;
pub const DEFAULT_FOV: f32 = 45.0;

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
    /// Of the keys that have keyframes. The fields above hold the first of those.
    pub tracks: BTreeMap<&'static str, Track>,
    /// The keys that can be tuned, as the file has them.
    pub written: Uniforms,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a camera")]
pub struct CameraTable {
    pub kind: Option<CameraKind>,
    pub eye: Key<Animated>,
    pub look_at: Key<Animated>,
    pub zoom: Key<Animated>,
    pub fov: Key<Animated>,
    pub near: Key<Animated>,
    pub far: Key<Animated>,
}

fn single(numbers: &[f32]) -> Option<f32> {
    if let [number] = *numbers { Some(number) } else { None }
}

pub(super) fn point(numbers: &[f32]) -> Option<Vec3> {
    match *numbers {
        [x, y] => Some(Vec3::new(x, y, 0.0)),
        [x, y, z] => Some(Vec3::new(x, y, z)),
        _ => None,
    }
}

impl CameraTable {
    fn tunable_keys(&self) -> [(&'static str, &Key<Animated>); 6] {
        let Self { eye, look_at, zoom, fov, near, far, kind: _ } = self;
        [("eye", eye), ("look_at", look_at), ("zoom", zoom), ("fov", fov), ("near", near), ("far", far)]
    }

    pub(super) fn written(&self) -> Uniforms {
        Uniforms::of_keys(self.tunable_keys())
    }

    pub(super) fn resolve(&self, origin: &Origin) -> Result<Camera, Diagnostic> {
        let kind = self.kind.unwrap_or_default();
        let [eye, look_at, zoom, fov, near, far] = self.tunable_keys();
        let mut reader = TrackReader::new(origin);
        let look_at = reader.read(look_at, "[x, y] or [x, y, z]", point)?;
        let fixed_target = if reader.tracks.is_empty() && kind != CameraKind::Flat { look_at } else { None };
        let least = if kind == CameraKind::Perspective { 1e-9 } else { -1e9 };
        let near = reader.read(near, &format!("a number from {least} to 1000000000"), |numbers| {
            single(numbers).filter(|near| (least..=1e9).contains(near))
        })?;
        Ok(Camera {
            kind,
            eye: reader.read(eye, "[x, y, z], at another place than `look_at`", |numbers| {
                point(numbers).filter(|&eye| Some(eye) != fixed_target)
            })?,
            look_at,
            zoom: reader.read(zoom, "a number above zero", |numbers| single(numbers).filter(|&zoom| zoom > 0.0))?,
            fov: reader
                .read(fov, "a number from 0.1 to 179", |numbers| single(numbers).filter(|fov| FOVS.contains(fov)))?,
            near,
            far: reader.read(far, "a distance beyond `near`", |numbers| {
                single(numbers).filter(|&far| far > near.unwrap_or(0.0))
            })?,
            tracks: reader.tracks,
            written: self.written(),
        })
    }
}
