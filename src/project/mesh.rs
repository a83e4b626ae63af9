//! `[mesh.NAME]`.

use glam::{UVec2, Vec3, Vec4};
use schemars::JsonSchema;
use serde::Deserialize;

use super::camera::point;
use super::read::ProjectFile;
use super::sprite::{MAX_SPRITES, SpriteTable};
use super::uniforms::{Numbers, UniformsTable};
use super::vertices::BufferTable;
use super::{
    AttributeSpec, BufferSpec, Component, Data, Origin, Rate, Spanned, Sprite, Topology, Uniforms, Vertices, given,
};
use crate::diagnostic::Diagnostic;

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
    /// With its number of segments, if given.
    Primitive(Primitive, Option<u32>),
    Points(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub file: Spanned<String>,
    /// Whether it is centred, and scaled to reach from -1 to 1.
    pub fit: bool,
    pub flip_v: bool,
    /// Whether `locations` asks for `aBitangent`, which other models are spared.
    pub bitangents: bool,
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

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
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

type Key<T> = Option<Spanned<T>>;

/// The keys of every kind in one table, since serde loses places in a tagged enum.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a mesh")]
// Over an import, a table may leave out its kind.
#[schemars(extend("required" = []))]
pub(super) struct MeshTable {
    kind: Spanned<Kind>,
    position: Key<Numbers>,
    /// Degrees about X, then Y, then Z.
    rotation: Key<Numbers>,
    scale: Key<Numbers>,
    instances: Key<Numbers>,
    /// A buffer that holds the draw's counts.
    indirect: Key<String>,
    color: Key<Numbers>,
    texture: Key<String>,
    #[serde(default)]
    pub uniforms: UniformsTable,
    columns: Key<u32>,
    rows: Key<u32>,
    width: Key<f32>,
    sprite: Key<Vec<Spanned<SpriteTable>>>,
    heightmap: Key<String>,
    /// Lower columns are raised to this level, and are sea.
    sea_level: Key<u32>,
    sea_texture: Key<String>,
    merge: Key<bool>,
    skip_unseen: Key<bool>,
    layout: Key<Vec<Spanned<AttributeSpec>>>,
    data: Key<Vec<Spanned<Numbers>>>,
    /// A buffer that holds the vertices.
    from: Key<String>,
    buffer: Key<Vec<BufferTable>>,
    indices: Key<Vec<Spanned<Numbers>>>,
    index_file: Key<String>,
    index_type: Key<Component>,
    topology: Key<Topology>,
    file: Key<String>,
    fit: Key<bool>,
    flip_v: Key<bool>,
    locations: Option<Vec<String>>,
    segments: Key<u32>,
    count: Key<u32>,
}

impl MeshTable {
    pub fn written(&self) -> Uniforms {
        Uniforms::of_keys([
            ("position", &self.position),
            ("rotation", &self.rotation),
            ("scale", &self.scale),
            ("instances", &self.instances),
        ])
    }

    /// `is_moved` says that a stage of the user's places its vertices in some pass.
    pub fn resolve(&self, file: &ProjectFile, is_moved: bool, origin: &Origin) -> Result<Mesh, Diagnostic> {
        self.check_keys(origin)?;
        let texture =
            |name: &Key<String>| name.as_ref().map(|name| origin.known(name, "texture", &file.texture)).transpose();
        let rotation = origin.numbers(&self.rotation, "degrees about Z, or [x, y, z]", |numbers| match *numbers {
            [z] => Some(Vec3::Z * z),
            _ => <[f32; 3]>::try_from(numbers).ok().map(Vec3::from),
        })?;
        let scale = origin.numbers(&self.scale, "a number, [x, y] or [x, y, z]", |numbers| match *numbers {
            [all] => Some(Vec3::splat(all)),
            [x, y] => Some(Vec3::new(x, y, 1.0)),
            _ => point(numbers),
        })?;
        let instances =
            origin.numbers(&self.instances, &format!("a whole number from 0 to {MAX_INSTANCES}"), |numbers| {
                match *numbers {
                    [count] if count == (count as u32).min(MAX_INSTANCES) as f32 => Some(count as u32),
                    _ => None,
                }
            })?;
        let more = self.buffer.iter().flat_map(Spanned::get_ref).map(|table| &table.from);
        for name in more.chain([&self.from, &self.indirect]).flatten() {
            origin.known(name, "buffer", &file.buffer)?;
        }
        Ok(Mesh {
            indirect: self.indirect.clone(),
            locations: self.locations.clone(),
            shape: Spanned::new(self.kind.span(), self.shape(origin, is_moved, texture)?),
            color: origin.color(&self.color)?,
            texture: match &self.texture {
                Some(name) if file.target.contains_key(name) && *self.kind.get_ref() != Kind::Sprites => {
                    Some(name.get_ref().clone())
                }
                name => texture(name)?,
            },
            sea_texture: texture(&self.sea_texture)?,
            position: origin.numbers(&self.position, "[x, y] or [x, y, z]", point)?.unwrap_or(Vec3::ZERO),
            rotation: rotation.unwrap_or(Vec3::ZERO),
            scale: scale.unwrap_or(Vec3::ONE),
            instances: self.instances.as_ref().zip(instances).map(|(key, count)| Spanned::new(key.span(), count)),
            uniforms: Uniforms::of_table(&self.uniforms, origin),
            written: self.written(),
        })
    }

    fn kind_name(kind: Kind) -> String {
        format!("{kind:?}").to_lowercase()
    }

    fn check_keys(&self, origin: &Origin) -> Result<(), Diagnostic> {
        macro_rules! places {
            ($($key:ident),+) => {
                vec![$((stringify!($key), self.$key.as_ref().map(Spanned::span))),+]
            };
        }
        let owners: [(&[Kind], _); 8] = [
            (&[Kind::Model], places!(fit, flip_v)),
            (&[Kind::Lines], places!(columns, rows, width)),
            (&[Kind::Sprites], places!(sprite)),
            (&[Kind::Terrain], places!(heightmap, sea_level, sea_texture, merge, skip_unseen)),
            (&[Kind::Vertices], places!(layout, data, from, buffer, indices, index_file, index_type, topology)),
            (&[Kind::Model, Kind::Vertices], places!(file)),
            (&[Kind::Quad, Kind::Plane, Kind::Cube, Kind::Sphere, Kind::Torus], places!(segments)),
            (&[Kind::Points], places!(count)),
        ];
        for (kinds, keys) in owners.into_iter().filter(|(kinds, _)| !kinds.contains(self.kind.get_ref())) {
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
        origin: &Origin,
        is_moved: bool,
        texture: impl Fn(&Key<String>) -> Result<Option<String>, Diagnostic>,
    ) -> Result<Shape, Diagnostic> {
        let kind = *self.kind.get_ref();
        let needed = |value: &Key<String>, key: &str| {
            value
                .clone()
                .ok_or_else(|| origin.error(&self.kind, format!("a {} needs a `{key}` key", Self::kind_name(kind))))
        };
        let primitive = |primitive, least| Ok(Shape::Primitive(primitive, origin.within(&self.segments, least, 2048)?));
        match kind {
            Kind::Lines => Ok(Shape::Lines(Lines {
                columns: origin.within(&self.columns, 1, 100_000)?.unwrap_or(8),
                rows: origin.within(&self.rows, 1, 100_000)?.unwrap_or(8),
                width: origin.within(&self.width, 0.0, 10_000.0)?.unwrap_or(1.0),
            })),
            Kind::Sprites => {
                let (mut sprites, mut total) = (Vec::new(), 0u32);
                for table in self.sprite.iter().flat_map(Spanned::get_ref) {
                    let sheet = texture(&table.get_ref().texture)?.or(texture(&self.texture)?);
                    let sprite = table.get_ref().resolve(origin, sheet)?;
                    total = total.saturating_add(sprite.copies());
                    if total > MAX_SPRITES {
                        return Err(origin
                            .error(table, format!("with this, the mesh passes the limit of {MAX_SPRITES} sprites")));
                    }
                    sprites.push(Spanned::new(table.span(), sprite));
                }
                Ok(Shape::Sprites(sprites))
            }
            Kind::Terrain => Ok(Shape::Terrain(Terrain {
                heightmap: needed(&self.heightmap, "heightmap")?,
                sea_level: origin.within(&self.sea_level, 0, 255)?.unwrap_or(0) as u8,
                // Merged quads do not share all their corners, and only the default stage closes the cracks.
                merge: given(&self.merge).unwrap_or(!is_moved),
                skip_unseen: given(&self.skip_unseen).unwrap_or(true),
            })),
            Kind::Vertices => self.vertices(origin).map(Shape::Vertices),
            Kind::Model => Ok(Shape::Model(Model {
                file: needed(&self.file, "file")?,
                fit: given(&self.fit).unwrap_or(true),
                flip_v: given(&self.flip_v).unwrap_or(false),
                bitangents: self.locations.iter().flatten().any(|name| name == "aBitangent"),
            })),
            Kind::Quad => primitive(Primitive::Quad, 1),
            Kind::Plane => primitive(Primitive::Plane, 1),
            Kind::Cube => primitive(Primitive::Cube, 1),
            Kind::Sphere => primitive(Primitive::Sphere, 4),
            Kind::Torus => primitive(Primitive::Torus, 6),
            Kind::Points => Ok(Shape::Points(origin.within(&self.count, 0, 100_000_000)?.unwrap_or(1000))),
        }
    }

    fn vertices(&self, origin: &Origin) -> Result<Vertices, Diagnostic> {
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
            return Err(origin.error(&self.kind, "vertices need a `layout`, with `data` or `file`"));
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
