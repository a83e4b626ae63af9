//! `[mesh.NAME]`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{UVec2, Vec3, Vec4};
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::animated::TrackReader;
use super::camera::point;
use super::read::ProjectFile;
use super::sprite::{MAX_SPRITES, SpriteTable};
use super::uniforms::{Numbers, UniformsTable};
use super::vertices::BufferTable;
use super::{
    Animated, AttributeSpec, BufferSpec, Component, Data, Key, Origin, Rate, Spanned, Sprite, Topology, Track,
    Uniforms, Vertices, given,
};
use crate::diagnostic::{Diagnostic, Source};

pub const MAX_INSTANCES: u32 = 16_000_000;

#[derive(Debug)]
pub struct Mesh {
    pub shape: Spanned<Shape>,
    pub color: Option<Vec4>,
    pub texture: Option<String>,
    /// A terrain's second picture.
    pub sea_texture: Option<String>,
    pub position: Vec3,
    /// Degrees about X, then Y, then Z.
    pub rotation: Vec3,
    pub scale: Vec3,
    pub instances: Option<Spanned<u32>>,
    /// A buffer that says how much to draw.
    pub indirect: Option<Spanned<String>>,
    /// The attribute at each location, whatever the shader calls it.
    pub locations: Option<Vec<String>>,
    pub uniforms: Uniforms,
    /// Of the keys that have keyframes. The fields above hold the first of those.
    pub tracks: BTreeMap<&'static str, Track>,
    /// The keys that the panel can change, as the file has them.
    pub written: Uniforms,
}

/// All that a mesh's vertices depend on, but for its colour and the files that it names.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Lines(Lines),
    Sprites(Vec<Spanned<Sprite>>),
    Terrain(Terrain),
    Vertices(Vertices),
    Model(Model),
    /// With its number of segments, if given, and whether it has bitangents.
    Primitive(Primitive, Option<u32>, bool),
    Points(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub file: Spanned<String>,
    /// Whether it is centred, and scaled to reach from -1 to 1.
    pub fit: bool,
    pub flip_v: bool,
    pub animation: Key<AnimationChoice>,
    /// Whether an FBX file's nodes, skins and blend shapes apply. A glTF's always do.
    pub node_transforms: bool,
    /// Whether a shader asks for `aBitangent`. Otherwise no bitangents are computed.
    pub bitangents: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(untagged, expecting = "expected an animation's name, or its number from 0")]
pub enum AnimationChoice {
    Number(u32),
    Name(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lines {
    pub columns: u32,
    pub rows: u32,
    pub width: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    pub heightmap: Spanned<String>,
    pub sea_level: u8,
    pub merge: bool,
    pub skip_unseen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    Quad,
    Plane,
    Cube,
    Sphere,
    Torus,
}

impl Primitive {
    /// The cells along u and along v of each of its faces.
    pub fn cells(self, segments: Option<u32>) -> UVec2 {
        match self {
            Self::Quad | Self::Cube => UVec2::splat(segments.unwrap_or(1)),
            Self::Plane => UVec2::splat(segments.unwrap_or(32)),
            Self::Sphere | Self::Torus => UVec2::splat(segments.unwrap_or(48)) / UVec2::new(1, 2),
        }
    }

    pub fn vertices(self, segments: Option<u32>) -> u32 {
        (self.cells(segments) + 1).element_product() * if self == Self::Cube { 6 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MeshKind {
    Lines,
    Sprites,
    Terrain,
    Vertices,
    Model,
    Quad,
    Plane,
    Cube,
    Sphere,
    Torus,
    Points,
}

/// The keys of every kind in one table, since serde loses places in a tagged enum.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a mesh")]
pub struct MeshTable {
    /// It may be left out only over an imported mesh.
    pub kind: Key<MeshKind>,
    pub position: Key<Animated>,
    /// Degrees about X, then Y, then Z.
    pub rotation: Key<Animated>,
    pub scale: Key<Animated>,
    pub instances: Key<Animated>,
    /// A buffer that holds the draw's counts.
    pub indirect: Key<String>,
    pub color: Key<Numbers>,
    pub texture: Key<String>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub uniforms: UniformsTable,
    pub columns: Key<u32>,
    pub rows: Key<u32>,
    pub width: Key<f32>,
    pub sprite: Key<Vec<Spanned<SpriteTable>>>,
    pub heightmap: Key<String>,
    /// Lower columns are raised to this level, and are sea.
    pub sea_level: Key<u32>,
    pub sea_texture: Key<String>,
    pub merge: Key<bool>,
    pub skip_unseen: Key<bool>,
    pub layout: Key<Vec<Spanned<AttributeSpec>>>,
    pub data: Key<Vec<Spanned<Numbers>>>,
    /// A buffer that holds the vertices.
    pub from: Key<String>,
    pub buffer: Key<Vec<BufferTable>>,
    pub indices: Key<Vec<Spanned<Numbers>>>,
    pub index_file: Key<String>,
    pub index_type: Key<Component>,
    pub topology: Key<Topology>,
    pub file: Key<String>,
    pub fit: Key<bool>,
    pub flip_v: Key<bool>,
    /// One of the model's, by name or by number from 0. It follows the clock, and loops.
    pub animation: Key<AnimationChoice>,
    /// Whether an FBX file's node transforms, skins and blend shapes apply. With an `animation`, they do.
    pub node_transforms: Key<bool>,
    pub locations: Option<Vec<String>>,
    pub segments: Key<u32>,
    pub count: Key<u32>,
}

impl MeshTable {
    /// The names of the textures, targets and buffers that it may read.
    pub fn resources(&self) -> impl Iterator<Item = &str> {
        let sheets = self.sprite.iter().flat_map(Spanned::get_ref).map(|sprite| &sprite.get_ref().texture);
        let buffers = self.buffer.iter().flat_map(Spanned::get_ref).map(|buffer| &buffer.from);
        let keys = [&self.texture, &self.sea_texture, &self.from, &self.indirect].into_iter();
        let named = keys.chain(sheets).chain(buffers).flatten().map(Spanned::as_str);
        named.chain(self.uniforms.values().filter_map(super::UniformValue::name))
    }

    pub(super) fn written(&self) -> Uniforms {
        Uniforms::of_keys([
            ("position", &self.position),
            ("rotation", &self.rotation),
            ("scale", &self.scale),
            ("instances", &self.instances),
        ])
    }

    /// `is_moved` says that a stage of the user's places its vertices in some pass.
    pub(super) fn resolve(
        &self,
        name: &Spanned<String>,
        file: &ProjectFile,
        is_moved: bool,
        origin: &Origin,
    ) -> Result<Mesh, Diagnostic> {
        let kind = self.kind.as_ref().ok_or_else(|| origin.error(name, "this needs a `kind` key"))?;
        self.check_keys(*kind.get_ref(), origin)?;
        let texture =
            |name: &Key<String>| name.as_ref().map(|name| origin.known(name, "texture", &file.texture)).transpose();
        let mut reader = TrackReader::new(origin);
        let rotation =
            reader.read(("rotation", &self.rotation), "degrees about Z, or [x, y, z]", |numbers| match *numbers {
                [z] => Some(Vec3::Z * z),
                _ => <[f32; 3]>::try_from(numbers).ok().map(Vec3::from),
            })?;
        let scale = reader.read(("scale", &self.scale), "a number, [x, y] or [x, y, z]", |numbers| match *numbers {
            [all] => Some(Vec3::splat(all)),
            [x, y] => Some(Vec3::new(x, y, 1.0)),
            _ => point(numbers),
        })?;
        let instances = reader.read(
            ("instances", &self.instances),
            &format!("an integer from 0 to {MAX_INSTANCES}"),
            |numbers| match *numbers {
                [count] if count == (count as u32).min(MAX_INSTANCES) as f32 => Some(count as u32),
                _ => None,
            },
        )?;
        let more = self.buffer.iter().flat_map(Spanned::get_ref).map(|table| &table.from);
        for name in more.chain([&self.from, &self.indirect]).flatten() {
            origin.known(name, "buffer", &file.buffer)?;
        }
        Ok(Mesh {
            indirect: self.indirect.clone(),
            locations: self.locations.clone(),
            shape: Spanned::new(kind.location(), self.shape(kind, origin, is_moved, texture)?),
            color: origin.color(&self.color)?,
            texture: match &self.texture {
                Some(name) if file.target.contains_key(name) && *kind.get_ref() != MeshKind::Sprites => {
                    Some(name.get_ref().clone())
                }
                name => texture(name)?,
            },
            sea_texture: texture(&self.sea_texture)?,
            position: reader.read(("position", &self.position), "[x, y] or [x, y, z]", point)?.unwrap_or(Vec3::ZERO),
            rotation: rotation.unwrap_or(Vec3::ZERO),
            scale: scale.unwrap_or(Vec3::ONE),
            instances: self.instances.as_ref().zip(instances).map(|(key, count)| Spanned::new(key.location(), count)),
            uniforms: Uniforms::of_table(&self.uniforms, origin),
            tracks: reader.tracks,
            written: self.written(),
        })
    }

    fn kind_name(kind: MeshKind) -> String {
        format!("{kind:?}").to_lowercase()
    }

    fn check_keys(&self, kind: MeshKind, origin: &Origin) -> Result<(), Diagnostic> {
        macro_rules! places {
            ($($key:ident),+) => {
                vec![$((stringify!($key), self.$key.as_ref().map(Spanned::location))),+]
            };
        }
        let owners: [(&[MeshKind], _); 8] = [
            (&[MeshKind::Model], places!(fit, flip_v, animation, node_transforms)),
            (&[MeshKind::Lines], places!(columns, rows, width)),
            (&[MeshKind::Sprites], places!(sprite)),
            (&[MeshKind::Terrain], places!(heightmap, sea_level, sea_texture, merge, skip_unseen)),
            (&[MeshKind::Vertices], places!(layout, data, from, buffer, indices, index_file, index_type, topology)),
            (&[MeshKind::Model, MeshKind::Vertices], places!(file)),
            (&[MeshKind::Quad, MeshKind::Plane, MeshKind::Cube, MeshKind::Sphere, MeshKind::Torus], places!(segments)),
            (&[MeshKind::Points], places!(count)),
        ];
        for (kinds, keys) in owners.into_iter().filter(|(kinds, _)| !kinds.contains(&kind)) {
            if let Some((key, place)) = keys.into_iter().find_map(|(key, place)| Some((key, place?))) {
                let kinds: Vec<_> = kinds.iter().copied().map(Self::kind_name).collect();
                return Err(origin.error(
                    &Spanned::new(place, ()),
                    format!("`{key}` is only for meshes of kind `{}`", kinds.join("`, `")),
                ));
            }
        }
        Ok(())
    }

    fn shape(
        &self,
        kind_key: &Spanned<MeshKind>,
        origin: &Origin,
        is_moved: bool,
        texture: impl Fn(&Key<String>) -> Result<Option<String>, Diagnostic>,
    ) -> Result<Shape, Diagnostic> {
        let kind = *kind_key.get_ref();
        let needed = |value: &Key<String>, key: &str| {
            value
                .clone()
                .ok_or_else(|| origin.error(kind_key, format!("a {} needs a `{key}` key", Self::kind_name(kind))))
        };
        let primitive =
            |primitive, least| Ok(Shape::Primitive(primitive, origin.within(&self.segments, least, 2048)?, false));
        match kind {
            MeshKind::Lines => Ok(Shape::Lines(Lines {
                columns: origin.within(&self.columns, 1, 100_000)?.unwrap_or(8),
                rows: origin.within(&self.rows, 1, 100_000)?.unwrap_or(8),
                width: origin.within(&self.width, 0.0, 10_000.0)?.unwrap_or(1.0),
            })),
            MeshKind::Sprites => {
                let mut sprites = Vec::new();
                let mut total = 0u32;
                for table in self.sprite.iter().flat_map(Spanned::get_ref) {
                    let sheet = texture(&table.get_ref().texture)?.or(texture(&self.texture)?);
                    let sprite = table.get_ref().resolve(origin, sheet)?;
                    total = total.saturating_add(sprite.copies());
                    if total > MAX_SPRITES {
                        return Err(origin
                            .error(table, format!("with this, the mesh passes the limit of {MAX_SPRITES} sprites")));
                    }
                    sprites.push(Spanned::new(table.location(), sprite));
                }
                Ok(Shape::Sprites(sprites))
            }
            MeshKind::Terrain => Ok(Shape::Terrain(Terrain {
                heightmap: needed(&self.heightmap, "heightmap")?,
                sea_level: origin.within(&self.sea_level, 0, 255)?.unwrap_or(0) as u8,
                // Merged quads do not share all their corners, and only the default stage closes the cracks.
                merge: given(&self.merge).unwrap_or(!is_moved),
                skip_unseen: given(&self.skip_unseen).unwrap_or(true),
            })),
            MeshKind::Vertices => self.vertices(kind_key, origin).map(Shape::Vertices),
            MeshKind::Model => Ok(Shape::Model(Model {
                file: needed(&self.file, "file")?,
                fit: given(&self.fit).unwrap_or(true),
                flip_v: given(&self.flip_v).unwrap_or(false),
                animation: self.animation.clone(),
                node_transforms: self.animation.is_some() || given(&self.node_transforms) == Some(true),
                bitangents: false,
            })),
            MeshKind::Quad => primitive(Primitive::Quad, 1),
            MeshKind::Plane => primitive(Primitive::Plane, 1),
            MeshKind::Cube => primitive(Primitive::Cube, 1),
            MeshKind::Sphere => primitive(Primitive::Sphere, 4),
            MeshKind::Torus => primitive(Primitive::Torus, 6),
            MeshKind::Points => Ok(Shape::Points(origin.within(&self.count, 0, 100_000_000)?.unwrap_or(1000))),
        }
    }

    fn vertices(&self, kind_key: &Spanned<MeshKind>, origin: &Origin) -> Result<Vertices, Diagnostic> {
        let own = self.layout.iter().map(|layout| (layout, Data::of(&self.data, &self.file, &self.from), Rate::Vertex));
        let more = self
            .buffer
            .iter()
            .flat_map(Spanned::get_ref)
            .map(|table| (&table.layout, Data::of(&table.data, &table.file, &table.from), table.per));
        let buffer = |(layout, data, rate): (&Spanned<_>, Option<Data>, Rate)| {
            let data =
                data.ok_or_else(|| origin.error(layout, "this layout needs one of `data`, `file` and `from`"))?;
            Ok(BufferSpec { layout: layout.clone(), data, rate })
        };
        let buffers = own.chain(more).map(buffer).collect::<Result<Vec<_>, Diagnostic>>()?;
        if !buffers.iter().any(|buffer| buffer.rate == Rate::Vertex)
            || self.layout.is_none() && (self.data.is_some() || self.file.is_some() || self.from.is_some())
        {
            return Err(origin.error(kind_key, "vertices need a `layout`, with `data` or `file`"));
        }
        if let Some((_, file)) = self.indices.as_ref().zip(self.index_file.as_ref()) {
            return Err(origin.error(file, "give either `indices` or `index_file`"));
        }
        let unsigned = |&component: &Component| {
            matches!(component, Component::U8 | Component::U16 | Component::U32).then_some(component)
        };
        Ok(Vertices {
            buffers,
            indices: Data::of(&self.indices, &self.index_file, &None),
            index_type: origin.convert(&self.index_type, "`u8`, `u16` or `u32`", unsigned)?.unwrap_or(Component::U32),
            topology: given(&self.topology).unwrap_or_default(),
        })
    }
}

impl Mesh {
    /// Gives a model or a shape bitangents, if its `locations` names them or one of these vertex shaders declares them.
    pub(super) fn add_bitangents_for<'a>(&mut self, mut shaders: impl Iterator<Item = &'a Source>) {
        static INPUT: LazyLock<Regex> =
            LazyLock::new(|| crate::regex(r"\b(in|attribute)\s+(\w+\s+)?vec3\s+(aBitangent|bitangent|BINORMAL)\b"));
        let declares = |text: &str| (text.contains("itangent") || text.contains("BINORMAL")) && INPUT.is_match(text);
        if let Shape::Model(Model { bitangents, .. }) | Shape::Primitive(_, _, bitangents) = self.shape.get_mut() {
            *bitangents = self.locations.iter().flatten().any(|name| name == "aBitangent")
                || shaders.any(|shader| declares(&shader.text));
        }
    }
}
