//! A mesh with its vertex buffers, indices and textures.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::texture::GpuTexture;
use crate::gl::Buffer;
use crate::mesh::{Indices, Mesh, Moment};

pub struct GpuMesh {
    pub mesh: Mesh,
    pub buffers: Vec<Arc<Buffer>>,
    pub indices: Option<Arc<Buffer>>,
    /// One for each of the mesh's parts.
    pub textures: Vec<Option<GpuTexture>>,
    /// For each part of a solid mesh, its material's maps. White serves for one that is `None`.
    pub maps: Vec<[Option<GpuTexture>; 4]>,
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
        let all = self.textures.iter().chain(self.maps.as_flattened()).flatten();
        let textures: HashMap<_, _> = all.map(|own| (Arc::as_ptr(&own.image), own.bytes())).collect();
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
