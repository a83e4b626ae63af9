//! Geometry as plain data, ready to upload, to list and to pick from.

mod atlas;
mod bitangents;
mod bounds;
mod layout;
mod lazy_image;
mod lines;
mod material;
pub mod model;
mod normals;
mod pick;
pub mod pose;
mod primitives;
pub mod quads;
mod selection;
mod sprites;
mod surface;
pub mod terrain;
mod topology;
mod values;
mod vertices;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec3, Vec4};

use crate::asset::{Shared, Texels};
use crate::diagnostic::Diagnostic;
use crate::files::Blobs;
use crate::project::{self, Component, Origin, Rate, Shape, Spanned, Topology};

pub use bounds::Bounds;
pub use layout::{
    Attribute, BITANGENT, COLOR, Layout, NORMAL, POSITION, STANDARD, TANGENT, UV, VERTEX_COLOR, absent_value,
};
pub use lazy_image::LazyImage;
pub use material::{Material, MaterialFactor, MaterialMap};
pub use pick::Ray;
pub use selection::Selection;
pub use sprites::Sprites;
pub use topology::Primitive;

pub struct Mesh {
    pub kind: MeshClass,
    pub buffers: Vec<Buffer>,
    pub indices: Indices,
    /// In the order of drawing.
    pub parts: Vec<Part>,
    /// `None` unless it stands in the 3D world.
    pub bounds: Option<Bounds>,
    /// What the loader passed over.
    pub warnings: Vec<String>,
    /// Whether a model's file gave any.
    pub has_uvs: bool,
    /// A model's nodes, objects or groups.
    pub nodes: Vec<pose::Node>,
    changing: Option<Changing>,
}

/// Decides a mesh's default shaders, state and coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MeshClass {
    FullScreen,
    /// Sprites and lines, in pixels from the top left.
    Pixels,
    /// Vertices with two coordinates, which are clip space unless their pass's camera is 2D or is named.
    Flat,
    Solid {
        closed: bool,
        translucent: bool,
    },
    Terrain,
    Points,
}

pub struct Buffer {
    pub layout: Layout,
    pub rows: usize,
    /// The project's buffer that holds the rows, which only the GPU then knows.
    pub from: Option<String>,
    /// `None` if it depends on the moment, or is `from` elsewhere.
    bytes: Option<Vec<u8>>,
}

pub enum Indices {
    None,
    /// Each four vertices are a quad.
    Quads,
    List(Vec<u32>),
}

/// A run that is drawn alike.
#[derive(Clone, Default)]
pub struct Part {
    /// It counts vertices, quads or indices, depending on the mesh's [`Indices`].
    pub range: Range<u32>,
    pub topology: Topology,
    /// How many primitives the earlier parts have. Quads need no such count.
    pub first_primitive: u32,
    pub texels: Option<Arc<Texels>>,
    /// Each part of a model has one, and no other part does.
    pub material: Option<Arc<Material>>,
    /// Pieces of `range`, each with the node of the model that it belongs to.
    pub nodes: Vec<(Range<u32>, usize)>,
    /// If given, the part is skipped when this is out of view.
    pub bounds: Option<Bounds>,
    /// The normal of all its faces, if they share one.
    pub facing: Option<Vec3>,
    /// The centre of a part that blends. Those are drawn last, the farthest first.
    pub blended_at: Option<Vec3>,
}

/// What changing vertices depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    pub time: f64,
    pub size: UVec2,
}

enum Changing {
    Lines(lines::Grid),
    Sprites(sprites::Sprites),
    Posed(Box<pose::Rig>),
}

impl Buffer {
    fn new(layout: Layout, bytes: Vec<u8>) -> Self {
        Self { rows: bytes.len() / layout.stride, layout, from: None, bytes: Some(bytes) }
    }

    fn of<T: bytemuck::NoUninit>(attributes: impl IntoIterator<Item = Attribute>, rows: &[T]) -> Self {
        Self::new(Layout::new(Rate::Vertex, attributes), bytemuck::cast_slice(rows).to_vec())
    }

    fn changing(attributes: impl IntoIterator<Item = Attribute>, rows: usize) -> Self {
        Self { layout: Layout::new(Rate::Vertex, attributes), rows, from: None, bytes: None }
    }
}

/// What building a mesh may use.
pub struct Materials<'a> {
    pub origin: &'a Origin,
    pub blobs: &'a mut Blobs,
    /// The project's textures that its sprites name.
    pub sheets: &'a BTreeMap<String, Shared>,
    /// The lengths of the project's buffers.
    pub buffers: &'a BTreeMap<String, usize>,
    pub max_side: u32,
}

impl Mesh {
    pub fn build(description: &project::Mesh, materials: Materials) -> Result<Self, Diagnostic> {
        let (origin, color) = (materials.origin, description.color.unwrap_or(Vec4::ONE));
        match description.shape.get_ref() {
            Shape::Lines(lines) => Ok(lines::build(*lines, color)),
            Shape::Sprites(sprites) => sprites::build(sprites, color, &materials),
            Shape::Terrain(terrain) => {
                let image = crate::asset::read(&origin.path(&terrain.heightmap)?, materials.blobs, terrain::MAX_SIDE);
                image
                    .and_then(|image| terrain::build(&image.into_luma8(), terrain, color))
                    .map_err(|cause| origin.unreadable(&terrain.heightmap, cause))
            }
            Shape::Vertices(vertices) => vertices::build(vertices, description, materials),
            Shape::Model(model) => {
                let options =
                    model::Options { color, fit: model.fit, flip_v: model.flip_v, max_side: materials.max_side };
                let posing = model::Posing {
                    animation: model.animation.as_ref().map(Spanned::get_ref),
                    node_transforms: model.node_transforms,
                };
                let loaded = model::load_posed(&origin.path(&model.file)?, options, posing, materials.blobs);
                let mut mesh = loaded.map_err(|error| match (error, &model.animation) {
                    (model::Error::NoAnimation(cause), Some(key)) => origin.error(key, cause),
                    (error, _) => origin.unreadable(&model.file, error),
                })?;
                if model.bitangents {
                    mesh.buffers.push(bitangents::buffer(&mesh));
                }
                Ok(mesh)
            }
            Shape::Primitive(primitive, segments, has_bitangents) => {
                let mut mesh = primitives::build(*primitive, *segments, color)
                    .map_err(|cause| origin.error(&description.shape, cause))?;
                if *has_bitangents {
                    mesh.buffers.push(bitangents::buffer(&mesh));
                }
                Ok(mesh)
            }
            Shape::Points(count) => {
                let part = Part { range: 0..*count, topology: Topology::Points, ..Part::default() };
                Ok(Self {
                    bounds: Some(Bounds::UNIT),
                    ..Self::new(MeshClass::Points, Vec::new(), Indices::None, vec![part])
                })
            }
        }
    }

    fn new(kind: MeshClass, buffers: Vec<Buffer>, indices: Indices, parts: Vec<Part>) -> Self {
        Self {
            kind,
            buffers,
            indices,
            parts,
            bounds: None,
            warnings: Vec::new(),
            has_uvs: false,
            nodes: Vec::new(),
            changing: None,
        }
    }

    pub fn full_screen_triangle() -> Self {
        let rows = [[-1.0, -1.0, 0.0, 0.0], [3.0, -1.0, 2.0, 0.0], [-1.0, 3.0, 0.0, 2.0f32]];
        let buffer = Buffer::of([POSITION, UV].map(|name| Attribute::new(name, Component::F32, 2)), &rows);
        Self::new(MeshClass::FullScreen, vec![buffer], Indices::None, vec![Part { range: 0..3, ..Part::default() }])
    }

    /// The part of `moment` that a buffer depends on. While that stays the same, so does the buffer.
    pub fn relevant(&self, buffer: usize, moment: Moment) -> Moment {
        match &self.changing {
            _ if self.buffers[buffer].bytes.is_some() || self.buffers[buffer].from.is_some() => Moment::default(),
            Some(Changing::Sprites(sprites)) => sprites.relevant(buffer, moment),
            Some(Changing::Posed(_)) => Moment { time: moment.time, ..Moment::default() },
            _ => Moment { time: 0.0, ..moment },
        }
    }

    pub fn moves(&self) -> bool {
        (0..self.buffers.len()).any(|buffer| self.relevant(buffer, Moment { time: 1.0, size: UVec2::ONE }).time != 0.0)
    }

    /// Some rows of a buffer. For a mesh of quads, they must be whole quads.
    fn rows(&self, buffer: usize, rows: Range<usize>, moment: Moment) -> Cow<'_, [u8]> {
        let Buffer { layout, bytes, .. } = &self.buffers[buffer];
        let quads = rows.start / 4..rows.end / 4;
        match (bytes, &self.changing) {
            (Some(bytes), _) => bytes[rows.start * layout.stride..rows.end * layout.stride].into(),
            (None, Some(Changing::Lines(grid))) => grid.bytes(quads, moment.size).into(),
            (None, Some(Changing::Sprites(sprites))) => sprites.bytes(buffer, quads, moment).into(),
            (None, Some(Changing::Posed(rig))) if buffer == 0 => rig.bytes(rows, Some(moment.time)).into(),
            (None, Some(Changing::Posed(rig))) => bitangents::of(&rig.bytes(rows, Some(moment.time))).into(),
            (None, None) => Cow::default(),
        }
    }

    pub fn row(&self, buffer: usize, row: usize, moment: Moment) -> Vec<u8> {
        let (Buffer { layout, rows, .. }, first) = (&self.buffers[buffer], row / 4 * 4);
        self.rows(buffer, first..(first + 4).min(*rows), moment)[(row - first) * layout.stride..][..layout.stride]
            .to_vec()
    }

    pub fn bytes(&self, buffer: usize, moment: Moment) -> Cow<'_, [u8]> {
        self.rows(buffer, 0..self.buffers[buffer].rows, moment)
    }

    /// Each attribute, with the index of its buffer.
    pub fn attributes(&self) -> impl Iterator<Item = (usize, &Attribute)> {
        self.buffers
            .iter()
            .enumerate()
            .flat_map(|(index, buffer)| buffer.layout.attributes.iter().map(move |attribute| (index, attribute)))
    }

    /// The attribute that a shader gets under this name, with the index of its buffer.
    pub fn attribute(&self, name: &str) -> Option<(usize, &Attribute)> {
        let named = |name: &str| self.attributes().find(|(_, attribute)| attribute.name == name);
        named(name).or_else(|| if layout::follows_uv(name) { named(UV) } else { None })
    }

    /// For a model that plays an animation.
    pub fn rig(&self) -> Option<&pose::Rig> {
        if let Some(Changing::Posed(rig)) = &self.changing { Some(rig) } else { None }
    }

    /// The rows that its buffers of this rate all have, if it has any.
    pub fn row_count(&self, rate: Rate) -> Option<usize> {
        self.buffers.iter().filter(|buffer| buffer.layout.rate == rate).map(|buffer| buffer.rows).min()
    }

    /// The triangles in a run of this many of its elements.
    pub fn triangles_in(&self, topology: Topology, elements: usize) -> usize {
        match topology {
            Topology::Triangles if matches!(self.indices, Indices::Quads) => 2 * elements,
            Topology::Triangles => elements / 3,
            Topology::TriangleStrip | Topology::TriangleFan => elements.saturating_sub(2),
            _ => 0,
        }
    }

    pub fn triangles(&self) -> usize {
        self.parts.iter().map(|part| self.triangles_in(part.topology, part.range.len())).sum()
    }

    pub fn sprites(&self) -> Option<&Sprites> {
        if let Some(Changing::Sprites(sprites)) = &self.changing { Some(sprites) } else { None }
    }

    /// For sprites: the index in the file of the one that this quad draws.
    pub fn sprite_of(&self, quad: usize) -> Option<usize> {
        self.sprites()?.written_index(quad)
    }
}

/// A colour as four normalised bytes.
fn color_bytes(color: Vec4) -> [u8; 4] {
    color.to_array().map(|channel| (channel * 255.0).round() as u8)
}
