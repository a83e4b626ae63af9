//! A project's textures, buffers and meshes on the GPU, each made again only when its files or its description change.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec4;

use crate::asset::{self, Picture, Recording, Shared, Sound};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Span};
use crate::files::{Blobs, Cache};
use crate::gl::{self, Buffer, Limit, Texture};
use crate::input::{Inputs, Playback, Sensor, Stream};
use crate::mesh::{Indices, Materials, Mesh, Moment, quads};
use crate::project::{self, Content, Data, Dimension, MAX_BUFFER_BYTES, Origin, Project, Shape, Spanned};

#[derive(Clone)]
pub struct GpuTexture {
    /// The decoded image. For a texture that changes, it is the first one.
    pub image: Arc<Picture>,
    pub texture: Arc<Texture>,
    stream: Option<Arc<Mutex<Stream>>>,
    pub sound: Option<Arc<Sound>>,
    /// The device that it reads, and whether that is optional.
    pub sensor: Option<(Sensor, bool)>,
    pub is_keyboard: bool,
}

impl GpuTexture {
    fn upload(gl: &gl::Context, image: Arc<Picture>) -> Result<Self, gl::Error> {
        Ok(Self {
            texture: Arc::new(Texture::upload(gl, &image)?),
            image,
            stream: None,
            sound: None,
            sensor: None,
            is_keyboard: false,
        })
    }

    fn load(
        gl: &gl::Context,
        texture: &project::Texture,
        origin: &Origin,
        blobs: &mut Blobs,
    ) -> Result<Self, Diagnostic> {
        let content = texture.content.get_ref();
        let fault = |cause: &dyn std::fmt::Display| origin.error(&texture.content, cause);
        let limits = asset::Limits {
            side: gl.limit(Limit::Side),
            layers: gl.limit(Limit::Layers).max(gl.limit(Limit::VolumeSide)),
        };
        let (image, recording) = asset::load(texture, origin, blobs, limits)?;
        let sound = match &recording {
            Some(Recording::Sound(sound)) if *content != Content::Beat => Some(sound.clone()),
            _ => None,
        };
        let stream = Stream::new(texture, &image, recording).map(|stream| Arc::new(Mutex::new(stream)));
        let still = Self::upload(gl, Arc::new(image)).map_err(|error| fault(&error))?;
        Ok(Self {
            stream,
            sound,
            sensor: Sensor::of(content).map(|sensor| (sensor, texture.optional)),
            is_keyboard: *content == Content::Keyboard,
            ..still
        })
    }

    fn stream(&self) -> Option<MutexGuard<'_, Stream>> {
        Some(self.stream.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The memory that it takes, here and in the driver.
    pub fn bytes(&self) -> u64 {
        2 * self.image.bytes.len() as u64
    }

    pub fn changes_ever(&self) -> bool {
        self.stream.is_some()
    }

    /// How many times it has changed.
    pub fn changes(&self) -> u64 {
        self.stream().map_or(0, |stream| stream.changes)
    }

    pub fn playback(&self, fact: Playback, time: f64) -> f64 {
        self.stream().map_or(0.0, |stream| stream.playback(fact, time))
    }

    /// Uploads the image that it has with these inputs.
    pub fn refresh(&self, inputs: &Inputs) -> Result<(), String> {
        if let Some(mut stream) = self.stream()
            && stream.advance(inputs)?
        {
            self.texture.write(&stream.picture.bytes);
        }
        Ok(())
    }
}

pub struct GpuBuffer {
    pub buffer: Arc<Buffer>,
    pub length: usize,
    /// What it holds at the start, before its zeros.
    initial: Vec<u8>,
}

impl GpuBuffer {
    fn load(
        gl: &gl::Context,
        described: &Spanned<project::Buffer>,
        origin: &Origin,
        blobs: &mut Blobs,
    ) -> Result<Self, Diagnostic> {
        let project::Buffer { bytes, file, data, component, .. } = described.get_ref();
        let read = |name| blobs.read(&origin.path(name)?).map_err(|error| origin.unreadable(name, error));
        let mut initial = file.as_ref().map(read).transpose()?.unwrap_or_default();
        if let Some(data) = data {
            for &number in &data.get_ref().0 {
                component.write(number, &mut initial).ok_or_else(|| {
                    origin.error(data, format!("{number} does not fit the type {}", component.name()))
                })?;
            }
        }
        let length = bytes.as_ref().map_or(initial.len(), |bytes| *bytes.get_ref() as usize);
        if initial.len() > length || !(1..=MAX_BUFFER_BYTES as usize).contains(&length) {
            let most = length.clamp(1, MAX_BUFFER_BYTES as usize);
            return Err(origin
                .error(described, format!("its content has {} bytes, and must have from 1 to {most}", initial.len())));
        }
        let buffer = Buffer::storage(gl, &initial, length).map_err(|error| origin.error(described, error))?;
        Ok(Self { buffer: Arc::new(buffer), length, initial })
    }

    /// The memory that it takes, here and in the driver.
    pub fn bytes(&self) -> u64 {
        (self.length + self.initial.len()) as u64
    }

    pub fn reset(&self) {
        self.buffer.reset(&self.initial, self.length);
    }
}

pub struct GpuMesh {
    pub mesh: Mesh,
    pub buffers: Vec<Arc<Buffer>>,
    pub indices: Option<Arc<Buffer>>,
    /// One for each of the mesh's parts.
    pub textures: Vec<Option<GpuTexture>>,
    /// The moment that each buffer holds.
    holds: Mutex<Vec<Moment>>,
}

impl GpuMesh {
    /// The memory that it takes, here and in the driver.
    pub fn bytes(&self) -> u64 {
        let own = self.mesh.buffers.iter().filter(|buffer| buffer.from.is_none());
        let vertices: usize = own.map(|buffer| buffer.rows * buffer.layout.stride).sum();
        let indices = if let Indices::List(list) = &self.mesh.indices { size_of_val(&list[..]) } else { 0 };
        let textures: HashMap<_, _> =
            self.textures.iter().flatten().map(|own| (Arc::as_ptr(&own.image), own.bytes())).collect();
        2 * (vertices + indices) as u64 + textures.values().sum::<u64>()
    }

    /// The textures of its parts that change.
    pub fn live_textures(&self) -> impl Iterator<Item = &GpuTexture> {
        self.textures.iter().flatten().filter(|texture| texture.changes_ever())
    }

    /// Uploads the buffers that are different at `moment`, and says how many they were.
    pub fn refresh(&self, moment: Moment) -> usize {
        let mut holds = self.holds.lock().unwrap_or_else(PoisonError::into_inner);
        let mut uploads = 0;
        for (index, buffer) in self.buffers.iter().enumerate() {
            let wanted = self.mesh.relevant(index, moment);
            if holds[index] != wanted {
                holds[index] = wanted;
                buffer.replace(&self.mesh.bytes(index, moment));
                uploads += 1;
            }
        }
        uploads
    }
}

/// All that one build draws with.
#[derive(Default)]
pub struct LoadedResources {
    pub buffers: BTreeMap<String, Arc<GpuBuffer>>,
    pub textures: BTreeMap<String, GpuTexture>,
    pub meshes: BTreeMap<String, Arc<GpuMesh>>,
}

/// A shape, its colour, its sprites' sheets, and the addresses of the buffers that it is from and keeps alive.
type MeshRecipe = (Shape, Option<Vec4>, BTreeMap<String, Shared>, Vec<usize>);

pub struct ResourceLoader {
    gl: gl::Context,
    pub white: GpuTexture,
    pub triangle: Arc<GpuMesh>,
    quad_indices: Option<Arc<Buffer>>,
    textures: Cache<project::Texture, GpuTexture>,
    buffers: Cache<Spanned<project::Buffer>, Arc<GpuBuffer>>,
    meshes: Cache<MeshRecipe, Arc<GpuMesh>>,
}

impl ResourceLoader {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        Ok(Self {
            gl: gl.clone(),
            white: GpuTexture::upload(gl, Arc::new(Picture::white()))?,
            triangle: Arc::new(upload_mesh(gl, Mesh::full_screen_triangle(), &mut None, &LoadedResources::default())?),
            quad_indices: None,
            textures: Cache::default(),
            buffers: Cache::default(),
            meshes: Cache::default(),
        })
    }

    /// How many textures, buffers and meshes have been made.
    pub fn made(&self) -> usize {
        self.textures.misses + self.buffers.misses + self.meshes.misses
    }

    /// Forgets what the project no longer has, unless the last good build may still need it.
    pub fn end_build(&mut self, project: &Project, good: bool) {
        self.textures.settle(good, |name| project.textures.contains_key(name));
        self.buffers.settle(good, |name| project.buffers.contains_key(name));
        self.meshes.settle(good, |name| project.meshes.contains_key(name));
    }

    /// `None` if any has a fault, which is among the `diagnostics`.
    pub fn load(
        &mut self,
        project: &Project,
        blobs: &mut Blobs,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<LoadedResources> {
        let gl = &self.gl;
        let origin = &project.origin;
        let max_side = self.gl.limit(Limit::Side);
        let mut loaded = LoadedResources::default();
        let mut budget = Budget::default();
        let mut spend = |bytes: u64, place: Span, diagnostics: &mut Vec<Diagnostic>| {
            if let Err(cause) = budget.spend(bytes) {
                diagnostics.push(place.error(cause));
                return None;
            }
            Some(())
        };
        // What a buffer asks for is known before any is made.
        let asked = |buffer: &Spanned<project::Buffer>| {
            u64::from(buffer.get_ref().bytes.as_ref().map_or(0, |bytes| *bytes.get_ref()))
        };
        for buffer in project.buffers.values() {
            spend(asked(buffer), origin.span(buffer), diagnostics)?;
        }
        for (name, texture) in &project.textures {
            let make = |blobs: &mut Blobs| {
                guarded(|| GpuTexture::load(gl, texture, origin, blobs), origin.span(&texture.content))
            };
            match self.textures.get(name, texture.clone(), blobs, make) {
                Ok(made) => {
                    spend(made.bytes(), origin.span(&texture.content), diagnostics)?;
                    loaded.textures.insert(name.clone(), made);
                }
                Err(error) => diagnostics.push(error),
            }
        }
        for (name, buffer) in &project.buffers {
            match self
                .buffers
                .get(name, buffer.clone(), blobs, |blobs| GpuBuffer::load(gl, buffer, origin, blobs).map(Arc::new))
            {
                Ok(made) => {
                    spend(made.bytes().saturating_sub(asked(buffer)), origin.span(buffer), diagnostics)?;
                    loaded.buffers.insert(name.clone(), made);
                }
                Err(error) => diagnostics.push(error),
            }
        }
        if loaded.textures.len() + loaded.buffers.len() < project.textures.len() + project.buffers.len() {
            return None;
        }
        let lengths = loaded.buffers.iter().map(|(name, buffer)| (name.clone(), buffer.length)).collect();
        for (name, described) in &project.meshes {
            let shape = described.shape.get_ref();
            let sprites = if let Shape::Sprites(sprites) = shape { &sprites[..] } else { &[] };
            let named = sprites.iter().filter_map(|sprite| sprite.get_ref().texture.as_ref());
            let sheets: BTreeMap<_, _> =
                named.map(|name| (name.clone(), Shared(loaded.textures[name].image.clone()))).collect();
            let specs = if let Shape::Vertices(vertices) = shape { &vertices.buffers[..] } else { &[] };
            let sources = specs.iter().filter_map(|spec| match &spec.data {
                Data::Buffer(name) => Some(Arc::as_ptr(&loaded.buffers[name.get_ref()].buffer).addr()),
                _ => None,
            });
            let mut make = |blobs: &mut Blobs| {
                let fault = |cause: String| origin.error(&described.shape, cause);
                if let Some((name, sheet)) = sheets.iter().find(|(_, sheet)| sheet.0.dimension != Dimension::Flat) {
                    return Err(fault(format!(
                        "`{name}` is {}, and a sprite needs a 2D picture",
                        sheet.0.dimension.noun()
                    )));
                }
                let mesh =
                    Mesh::build(described, Materials { origin, blobs, sheets: &sheets, buffers: &lengths, max_side })?;
                let made =
                    upload_mesh(gl, mesh, &mut self.quad_indices, &loaded).map_err(|error| fault(error.to_string()))?;
                let is_packed = |sheet: &Shared| !made.live_textures().any(|live| Arc::ptr_eq(&live.image, &sheet.0));
                match sheets.iter().find(|(name, sheet)| loaded.textures[*name].changes_ever() && is_packed(sheet)) {
                    Some((name, _)) => Err(fault(format!(
                        "`{name}` changes, so it cannot share an atlas with other sheets; give its sprites a mesh of their own"
                    ))),
                    None => Ok(Arc::new(made)),
                }
            };
            match self.meshes.get(
                name,
                (shape.clone(), described.color, sheets.clone(), sources.collect()),
                blobs,
                |blobs| guarded(|| make(blobs), origin.span(&described.shape)),
            ) {
                Ok(made) => {
                    diagnostics.extend(
                        made.mesh.warnings.iter().map(|warning| origin.span(&described.shape).warning(warning)),
                    );
                    spend(made.bytes(), origin.span(&described.shape), diagnostics)?;
                    loaded.meshes.insert(name.clone(), made);
                }
                Err(error) => diagnostics.push(error),
            }
        }

        (loaded.meshes.len() == project.meshes.len()).then_some(loaded)
    }
}

/// A library that panics on a file must not take the window with it.
fn guarded<T>(load: impl FnOnce() -> Result<T, Diagnostic>, place: Span) -> Result<T, Diagnostic> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(load))
        .unwrap_or_else(|_| Err(place.error("the reader of this file failed; the file may be damaged")))
}

/// `quad_indices` is made when it is first needed. A texture or a buffer that is `loaded` is not uploaded again.
fn upload_mesh(
    gl: &gl::Context,
    mesh: Mesh,
    quad_indices: &mut Option<Arc<Buffer>>,
    loaded: &LoadedResources,
) -> Result<GpuMesh, gl::Error> {
    let indices = match (&mesh.indices, &quad_indices) {
        (Indices::None, _) => None,
        (Indices::List(list), _) => Some(Arc::new(Buffer::new(gl, bytemuck::cast_slice(list))?)),
        (Indices::Quads, Some(shared)) => Some(Arc::clone(shared)),
        (Indices::Quads, None) => {
            Some(quad_indices.insert(Arc::new(Buffer::new(gl, bytemuck::cast_slice(&quads::indices()))?)).clone())
        }
    };
    let mut uploaded: HashMap<_, _> =
        loaded.textures.values().map(|known| (Arc::as_ptr(&known.image), known.clone())).collect();
    let mut textures = Vec::new();
    for image in mesh.parts.iter().map(|part| part.picture.as_ref()) {
        if let Some(new) = image.filter(|image| !uploaded.contains_key(&Arc::as_ptr(image))) {
            uploaded.insert(Arc::as_ptr(new), GpuTexture::upload(gl, new.clone())?);
        }
        textures.push(image.map(|image| uploaded[&Arc::as_ptr(image)].clone()));
    }
    let buffers = (0..mesh.buffers.len())
        .map(|index| match &mesh.buffers[index].from {
            Some(name) => Ok(loaded.buffers[name].buffer.clone()),
            None => Buffer::new(gl, &mesh.bytes(index, Moment::default())).map(Arc::new),
        })
        .collect::<Result<Vec<_>, _>>()?;
    Ok(GpuMesh { holds: Mutex::new(vec![Moment::default(); buffers.len()]), mesh, buffers, indices, textures })
}
