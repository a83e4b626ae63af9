//! A mesh with its vertex buffers, indices and textures.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::loader::guarded;
use super::texture::GpuTexture;
use crate::asset::Texels;
use crate::diagnostic::{Diagnostic, Span};
use crate::gl::{self, Buffer};
use crate::mesh::model::without_texture;
use crate::mesh::{Indices, MaterialMap, Mesh, Moment};

pub struct GpuMesh {
    pub(super) gl: gl::Context,
    pub mesh: Mesh,
    pub buffers: Vec<Arc<Buffer>>,
    pub indices: Option<Arc<Buffer>>,
    /// One for each of the mesh's parts.
    pub textures: Vec<Option<GpuTexture>>,
    /// Each of a material's maps that a shader has asked for, for each part.
    pub(super) maps: [OnceLock<Vec<Option<GpuTexture>>>; 4],
    /// The moment that each buffer holds.
    pub(super) holds: Mutex<Vec<Moment>>,
    /// Room for an animated model's vertices. It is kept, since fresh memory for each frame means page faults.
    pub(super) posed: Mutex<Vec<u8>>,
}

impl GpuMesh {
    /// The memory that it takes, here and in the driver.
    pub fn bytes(&self) -> u64 {
        let own = self.mesh.buffers.iter().filter(|buffer| buffer.from.is_none());
        let vertices: usize = own.map(|buffer| buffer.rows * buffer.layout.stride).sum();
        let indices = if let Indices::List(list) = &self.mesh.indices { size_of_val(&list[..]) } else { 0 };
        let textures: HashMap<_, _> = self.all_textures().map(|own| (Arc::as_ptr(&own.image), own.bytes())).collect();
        2 * (vertices + indices) as u64 + textures.values().sum::<u64>()
    }

    fn all_textures(&self) -> impl Iterator<Item = &GpuTexture> {
        self.textures.iter().chain(self.maps.iter().filter_map(OnceLock::get).flatten()).flatten()
    }

    /// The map must have been loaded. White serves for one that is `None`.
    pub fn map(&self, part: usize, map: MaterialMap) -> Option<&GpuTexture> {
        self.maps[map as usize].get()?[part].as_ref()
    }

    /// Decodes and uploads this map of every part, the first time. Returns a warning for each that is damaged.
    pub fn load_map(&self, map: MaterialMap, place: &Span) -> Result<Vec<Diagnostic>, Diagnostic> {
        let mut warnings = Vec::new();
        let mut images = Vec::new();
        for part in &self.mesh.parts {
            let image = part.material.as_ref().and_then(|material| material.maps[map as usize].as_ref());
            let decoded = guarded(|| Ok(image.map_or(Ok(None), |image| image.get())), place.clone())?;
            images.push(decoded.unwrap_or_else(|cause| {
                warnings.push(place.warning(without_texture(&cause)));
                None
            }));
        }
        if self.maps[map as usize].get().is_none() {
            let missing = (map == MaterialMap::Normal).then(|| Arc::new(MaterialMap::flat_normal()));
            let images = images.iter().map(|image| image.as_ref().or(missing.as_ref()));
            let textures = upload_each(&self.gl, images, self.all_textures()).map_err(|error| place.error(error))?;
            self.maps[map as usize].get_or_init(|| textures);
        }
        Ok(warnings)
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
                match self.mesh.rig() {
                    Some(rig) if index == 0 => {
                        let mut posed = self.posed.lock().unwrap_or_else(PoisonError::into_inner);
                        rig.fill(moment.time, &mut posed);
                        buffer.replace(&posed);
                    }
                    _ => buffer.replace(&self.mesh.bytes(index, moment)),
                }
                uploads += 1;
            }
        }
        uploads
    }
}

/// An image that comes twice, or is among the `known` textures, is not uploaded again.
pub(super) fn upload_each<'a>(
    gl: &gl::Context,
    images: impl Iterator<Item = Option<&'a Arc<Texels>>>,
    known: impl Iterator<Item = &'a GpuTexture>,
) -> Result<Vec<Option<GpuTexture>>, gl::Error> {
    let mut uploaded: HashMap<_, _> = known.map(|texture| (Arc::as_ptr(&texture.image), texture.clone())).collect();
    let mut upload = |image: &Arc<Texels>| -> Result<GpuTexture, gl::Error> {
        Ok(match uploaded.entry(Arc::as_ptr(image)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(GpuTexture::upload(gl, image.clone())?).clone(),
        })
    };
    images.map(|image| image.map(&mut upload).transpose()).collect()
}
