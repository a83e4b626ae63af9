//! A project's textures and meshes on the GPU, each made again only when its files or its description change.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec4;

use crate::asset::{self, Picture, Shared};
use crate::diagnostic::{Diagnostic, Span};
use crate::files::{Blobs, Cache};
use crate::gl::{self, Buffer, Texture};
use crate::mesh::{Indices, Materials, Mesh, Moment, quads};
use crate::project::{self, Project, Sampling, Shape};

#[derive(Clone)]
pub struct GpuPicture {
    pub picture: Arc<Picture>,
    texture: Arc<Texture>,
}

impl GpuPicture {
    fn upload(gl: &gl::Context, picture: Arc<Picture>) -> Result<Self, gl::Error> {
        Ok(Self { texture: Arc::new(Texture::upload(gl, &picture)?), picture })
    }

    /// `adjust` may change how the picture asks to be sampled.
    pub fn bind(&self, unit: u32, adjust: impl FnOnce(Sampling) -> Sampling) {
        self.texture.bind(unit, adjust(self.picture.sampling));
    }
}

pub struct GpuMesh {
    pub mesh: Mesh,
    pub buffers: Vec<Buffer>,
    pub indices: Option<Arc<Buffer>>,
    /// One for each of the mesh's parts.
    pub pictures: Vec<Option<GpuPicture>>,
    /// The moment that each buffer holds.
    holds: Mutex<Vec<Moment>>,
}

impl GpuMesh {
    /// Uploads the buffers that are different at `moment`, and says how many they were.
    pub fn refresh(&self, moment: Moment) -> usize {
        let mut holds = self.holds.lock().unwrap_or_else(PoisonError::into_inner);
        let stale = |index: &usize| {
            let wanted = self.mesh.relevant(*index, moment);
            std::mem::replace(&mut holds[*index], wanted) != wanted
        };
        (0..self.buffers.len())
            .filter(stale)
            .map(|index| self.buffers[index].replace(&self.mesh.bytes(index, moment)))
            .count()
    }
}

/// All that one build draws with.
pub struct Loaded {
    pub textures: BTreeMap<String, GpuPicture>,
    pub meshes: BTreeMap<String, Arc<GpuMesh>>,
}

/// A shape, its colour, and its sprites' sheets.
type MeshRecipe = (Shape, Option<Vec4>, BTreeMap<String, Shared>);

pub struct Resources {
    gl: gl::Context,
    pub white: GpuPicture,
    pub triangle: Arc<GpuMesh>,
    quad_indices: Option<Arc<Buffer>>,
    textures: Cache<project::Texture, GpuPicture>,
    meshes: Cache<MeshRecipe, Arc<GpuMesh>>,
}

impl Resources {
    pub fn new(gl: &gl::Context) -> Result<Self, gl::Error> {
        Ok(Self {
            gl: gl.clone(),
            white: GpuPicture::upload(gl, Arc::new(Picture::white()))?,
            triangle: Arc::new(upload(gl, Mesh::full_screen_triangle(), &mut None, &BTreeMap::new())?),
            quad_indices: None,
            textures: Cache::default(),
            meshes: Cache::default(),
        })
    }

    /// How many textures and meshes have been made.
    pub fn made(&self) -> usize {
        self.textures.misses + self.meshes.misses
    }

    /// `None` if any has a fault, which is among the `diagnostics`.
    pub fn load(&mut self, project: &Project, blobs: &mut Blobs, diagnostics: &mut Vec<Diagnostic>) -> Option<Loaded> {
        let (gl, origin, max_side) = (&self.gl, &project.origin, self.gl.max_side());
        let mut loaded = Loaded { textures: BTreeMap::new(), meshes: BTreeMap::new() };
        for (name, texture) in &project.textures {
            let make = |blobs: &mut Blobs| {
                let image = asset::read(&origin.path(&texture.file)?, blobs, max_side)
                    .map_err(|cause| origin.unreadable(&texture.file, cause))?;
                GpuPicture::upload(gl, Arc::new(Picture::of_texture(image, texture)))
                    .map_err(|error| origin.unreadable(&texture.file, error))
            };
            match self
                .textures
                .get(name, texture.clone(), blobs, |blobs| guarded(|| make(blobs), origin.span(&texture.file)))
            {
                Ok(picture) => drop(loaded.textures.insert(name.clone(), picture)),
                Err(error) => diagnostics.push(error),
            }
        }
        if loaded.textures.len() < project.textures.len() {
            return None;
        }
        for (name, described) in &project.meshes {
            let shape = described.shape.get_ref();
            let sprites = if let Shape::Sprites(sprites) = shape { &sprites[..] } else { &[] };
            let named = sprites.iter().filter_map(|sprite| sprite.get_ref().texture.as_ref());
            let sheets: BTreeMap<_, _> =
                named.map(|name| (name.clone(), Shared(loaded.textures[name].picture.clone()))).collect();
            let mut make = |blobs: &mut Blobs| {
                let mesh = Mesh::build(described, Materials { origin, blobs, sheets: &sheets, max_side })?;
                upload(gl, mesh, &mut self.quad_indices, &loaded.textures)
                    .map(Arc::new)
                    .map_err(|error| origin.error(&described.shape, error))
            };
            match self.meshes.get(name, (shape.clone(), described.color, sheets.clone()), blobs, |blobs| {
                guarded(|| make(blobs), origin.span(&described.shape))
            }) {
                Ok(made) => {
                    diagnostics.extend(
                        made.mesh.warnings.iter().map(|warning| origin.span(&described.shape).warning(warning)),
                    );
                    loaded.meshes.insert(name.clone(), made);
                }
                Err(error) => diagnostics.push(error),
            }
        }
        self.textures.retain(|name| project.textures.contains_key(name));
        self.meshes.retain(|name| project.meshes.contains_key(name));
        (loaded.meshes.len() == project.meshes.len()).then_some(loaded)
    }
}

/// A library that panics on a file must not take the window with it.
fn guarded<T>(load: impl FnOnce() -> Result<T, Diagnostic>, place: Span) -> Result<T, Diagnostic> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(load))
        .unwrap_or_else(|_| Err(place.error("the reader of this file failed; the file may be damaged")))
}

/// `quad_indices` is made when it is first needed. A picture that is among `textures` is not uploaded again.
fn upload(
    gl: &gl::Context,
    mesh: Mesh,
    quad_indices: &mut Option<Arc<Buffer>>,
    textures: &BTreeMap<String, GpuPicture>,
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
        textures.values().map(|known| (Arc::as_ptr(&known.picture), known.clone())).collect();
    let mut pictures = Vec::new();
    for picture in mesh.parts.iter().map(|part| part.picture.as_ref()) {
        if let Some(new) = picture.filter(|picture| !uploaded.contains_key(&Arc::as_ptr(picture))) {
            uploaded.insert(Arc::as_ptr(new), GpuPicture::upload(gl, new.clone())?);
        }
        pictures.push(picture.map(|picture| uploaded[&Arc::as_ptr(picture)].clone()));
    }
    let buffers = (0..mesh.buffers.len())
        .map(|index| Buffer::new(gl, &mesh.bytes(index, Moment::default())))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(GpuMesh { holds: Mutex::new(vec![Moment::default(); buffers.len()]), mesh, buffers, indices, pictures })
}
