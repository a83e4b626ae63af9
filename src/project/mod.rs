//! The project as plain data: reading it, and saving tuned values into it.

mod animated;
mod builtin;
mod camera;
mod case;
mod choices;
mod define;
mod format;
mod hints;
mod import;
mod keyframes;
mod mesh;
mod options;
mod origin;
mod overrides;
mod pass;
pub mod preset;
mod read;
mod save;
pub mod schema;
mod slot;
mod spanned;
mod sprite;
mod state;
mod target;
mod texture;
mod toml_error;
mod uniforms;
mod vertices;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{UVec2, uvec2};

pub use animated::Animated;
pub use builtin::Builtin;
pub use camera::{Camera, CameraKind, CameraTable, DEFAULT_FOV, FOVS, MAIN_CAMERA};
pub use case::Case;
pub use choices::{Choices, ChosenSource};
pub use define::Define;
pub use format::{Format, Storage};
pub use hints::Hints;
pub use import::{Import, Imported};
pub use keyframes::{Ease, Keyframes, Piece, Track};
pub use mesh::{AnimationChoice, Lines, MAX_INSTANCES, Mesh, MeshKind, MeshTable, Primitive, Shape, Terrain};
pub use options::OptionList;
pub use origin::Origin;
pub use overrides::Override;
pub use pass::{Groups, Names, Pass, PassTable, StageKind, is_identifier};
pub use read::{MAX_PASSES, ProjectFile, ProjectPaths};
pub use save::{Basis, Edit, Saved, save, text_when_saved, with_edits};
pub use slot::{Slot, Table};
pub use spanned::{Key, Location, Spanned};
pub use sprite::{Scatter, Sprite};
pub use state::{
    Blend, BlendTable, BlendValue, Comparison, Cull, Equation, Factor, NamedBlend, Operation, State, Stencil,
    StencilAction, StencilTable,
};
pub use target::{Buffer, Extent, Formula, MAX_BUFFER_BYTES, Target, TargetTable};
pub use texture::{
    Content, Dimension, Filter, MagFilter, MinFilter, Pattern, Prefilter, Sampler, Sampling, Spectrum, Texture,
    TextureSource, TextureTable, Wrap,
};
pub use toml_error::parse_choice;
pub use uniforms::{Entry, Numbers, Setting, UniformValue, Uniforms, UniformsTable, Value, split_element, widen};
pub use vertices::{AttributeSpec, BufferSpec, BufferTable, Component, Data, Rate, Topology, Vertices};

/// `[snapshot.NAME]`: values by the names that scripts use, such as `uGain`, `blur:uRadius` and `main.eye`.
pub type Snapshot = BTreeMap<Spanned<String>, Animated>;

/// Whether the shaders' constants must be uniforms for it to apply.
pub fn has_constants(snapshot: &Snapshot) -> bool {
    snapshot.keys().any(|name| Slot::is_name_of_constant(name.as_str()))
}

pub const DEFAULT_SIZE: UVec2 = uvec2(1280, 720);
pub const MAX_SIDE: u32 = 16_384;

#[derive(Debug)]
pub struct Project {
    pub origin: Origin,
    pub size: Option<UVec2>,
    /// In seconds. The clock loops here.
    pub duration: Option<f64>,
    /// Whether the shaders' `#define` and `const` numbers become controls. Only the window asks for that.
    pub lifts_constants: bool,
    /// Of the screen.
    pub samples: u32,
    /// The target whose pixels are samples to be heard.
    pub sound: Option<String>,
    pub include: Vec<PathBuf>,
    pub uniforms: Uniforms,
    pub passes: Vec<Pass>,
    pub textures: BTreeMap<String, Texture>,
    pub targets: BTreeMap<String, Target>,
    pub buffers: BTreeMap<String, Spanned<Buffer>>,
    pub meshes: BTreeMap<String, Mesh>,
    pub cameras: BTreeMap<String, Camera>,
    /// The controller that tunes each component of a uniform.
    pub midi: Uniforms,
    pub snapshots: BTreeMap<String, Snapshot>,
    pub cases: Vec<Case>,
}

fn given<T: Copy>(key: &Option<Spanned<T>>) -> Option<T> {
    key.as_ref().map(|value| *value.get_ref())
}

/// Such a key is left out when a project is written.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn checked_size(width: i64, height: i64, most: u32) -> Result<UVec2, String> {
    let side = |length| u32::try_from(length).ok().filter(|length| (1..=most).contains(length));
    let size = side(width).zip(side(height)).map(UVec2::from);
    size.ok_or_else(|| format!("the width and the height must each be from 1 to {most}"))
}
