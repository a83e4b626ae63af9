//! `[[mesh.NAME.sprite]]`.

use glam::{UVec4, Vec2, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::uniforms::Numbers;
use super::{Origin, Spanned};
use crate::diagnostic::Diagnostic;

pub(super) const MAX_SPRITES: u32 = 8_000_000;

/// Rectangles are x, y, width and height, in pixels from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    pub texture: Option<String>,
    pub source: Option<UVec4>,
    pub corner: Vec2,
    /// `None` for the source's size.
    pub size: Option<Vec2>,
    pub rotation: f32,
    pub tint: Vec4,
    pub flip: [bool; 2],
    pub z: f32,
    pub frames: u32,
    pub fps: f32,
    pub velocity: Vec2,
    pub spin: f32,
    /// Where it is scattered, and wraps around. `None` for the picture.
    pub area: Option<Vec4>,
    pub scatter: Option<Scatter>,
}

/// Copies at random places, each with a random share of these.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { count = 100, seed = 1 }")]
pub struct Scatter {
    pub count: u32,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub seed: u64,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub speed: f32,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub spin: f32,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub rotation: f32,
    pub scale: Option<[f32; 2]>,
    /// Each copy's tint lies between the sprite's and this.
    pub tint: Option<[f32; 4]>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a sprite")]
pub struct SpriteTable {
    pub texture: Option<Spanned<String>>,
    pub source: Option<Spanned<Numbers>>,
    pub dest: Option<Spanned<Numbers>>,
    pub rotation: Option<Spanned<f32>>,
    pub tint: Option<Spanned<Numbers>>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub flip_x: bool,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub flip_y: bool,
    pub z: Option<Spanned<f32>>,
    pub frames: Option<Spanned<u32>>,
    pub fps: Option<Spanned<f32>>,
    pub velocity: Option<Spanned<Numbers>>,
    pub spin: Option<Spanned<f32>>,
    pub area: Option<Spanned<Numbers>>,
    pub scatter: Option<Scatter>,
}

const RECTANGLE: &str = "[x, y, width, height], with a width and a height above zero";

fn rectangle(numbers: &[f32]) -> Option<Vec4> {
    <[f32; 4]>::try_from(numbers).ok().map(Vec4::from).filter(|rectangle| rectangle.z > 0.0 && rectangle.w > 0.0)
}

impl SpriteTable {
    pub(super) fn resolve(&self, origin: &Origin, texture: Option<String>) -> Result<Sprite, Diagnostic> {
        let number = |value| origin.within(value, -1e9, 1e9);
        let whole = |numbers: &[f32]| {
            rectangle(numbers)
                .map(|pixels| (pixels, pixels.as_uvec4()))
                .filter(|(pixels, whole)| whole.as_vec4() == *pixels)
                .map(|(_, whole)| whole)
        };
        let dest = origin.numbers(&self.dest, "[x, y] or [x, y, width, height], with no negative size", |numbers| {
            match *numbers {
                [x, y] => Some((Vec2::new(x, y), None)),
                [x, y, width, height] if width >= 0.0 && height >= 0.0 => {
                    Some((Vec2::new(x, y), Some(Vec2::new(width, height))))
                }
                _ => None,
            }
        })?;
        let (corner, size) = dest.unwrap_or_default();
        Ok(Sprite {
            texture,
            source: origin.numbers(&self.source, &format!("whole pixels as {RECTANGLE}"), whole)?,
            corner,
            size,
            rotation: number(&self.rotation)?.unwrap_or(0.0),
            tint: origin.color(&self.tint)?.unwrap_or(Vec4::ONE),
            flip: [self.flip_x, self.flip_y],
            z: number(&self.z)?.unwrap_or(0.0),
            frames: origin.within(&self.frames, 1, super::MAX_SIDE)?.unwrap_or(1),
            fps: number(&self.fps)?.unwrap_or(8.0),
            velocity: origin
                .numbers(&self.velocity, "[x, y]", |numbers| <[f32; 2]>::try_from(numbers).ok())?
                .unwrap_or_default()
                .into(),
            spin: number(&self.spin)?.unwrap_or(0.0),
            area: origin.numbers(&self.area, RECTANGLE, rectangle)?,
            scatter: self.scatter.clone(),
        })
    }
}

impl Sprite {
    pub fn copies(&self) -> u32 {
        self.scatter.as_ref().map_or(1, |scatter| scatter.count)
    }
}
