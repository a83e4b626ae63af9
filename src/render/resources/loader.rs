//! A project's textures, buffers and meshes on the GPU, each made again only when its files or its description change.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use glam::Vec4;

use super::buffer::GpuBuffer;
use super::mesh::{GpuMesh, upload_each};
use super::texture::GpuTexture;
use crate::asset::{Shared, Texels};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Span};
use crate::files::{Blobs, Cache};
use crate::gl::{self, Buffer, Limit};
use crate::mesh::{Indices, Materials, Mesh, Moment, quads};
use crate::project::{self, Data, Dimension, Project, Shape, Spanned};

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
            white: GpuTexture::upload(gl, Arc::new(Texels::white()))?,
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
                    made.retry_sensor();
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
                        "`{name}` is {}, and a sprite needs a 2D image",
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
pub(super) fn guarded<T>(load: impl FnOnce() -> Result<T, Diagnostic>, place: Span) -> Result<T, Diagnostic> {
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
    let textures = upload_each(gl, mesh.parts.iter().map(|part| part.texels.as_ref()), loaded.textures.values())?;
    let buffers = (0..mesh.buffers.len())
        .map(|index| match &mesh.buffers[index].from {
            Some(name) => Ok(loaded.buffers[name].buffer.clone()),
            None => Buffer::new(gl, &mesh.bytes(index, Moment::default())).map(Arc::new),
        })
        .collect::<Result<Vec<_>, _>>()?;
    let holds = Mutex::new(vec![Moment::default(); buffers.len()]);
    Ok(GpuMesh {
        gl: gl.clone(),
        holds,
        posed: Mutex::default(),
        mesh,
        buffers,
        indices,
        textures,
        maps: Default::default(),
    })
}
