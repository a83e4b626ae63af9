//! One draw of a pass: a mesh or a dispatch, with its program and its bindings.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::UVec3;

use crate::gl;
use crate::glsl::Stage;
use crate::mesh::Selection;
use crate::project::State;
use crate::render::bindings::{Attributes, Feed, InactiveResources, TextureBinding};
use crate::render::program::Program;
use crate::render::resources::{GpuBuffer, GpuMesh, GpuTexture};

/// One mesh in one pass, or a compute pass's dispatch.
pub struct Draw {
    pub pass: usize,
    /// An index into the scene. `None` for the full-screen triangle.
    pub placed: Option<usize>,
    pub gpu: Arc<GpuMesh>,
    pub work: Work,
    pub camera: Option<usize>,
    pub program: Arc<Program>,
    /// These four serve only the debugger: the sources, the mesh's `locations`, and what would feed the uniforms,
    /// samplers and blocks that are optimised out.
    pub stages: Arc<[Stage]>,
    pub locations: Option<Vec<String>>,
    pub inactive: Vec<(String, Feed)>,
    pub inactive_resources: InactiveResources,
    pub attributes: Attributes,
    pub state: State,
    /// Vertices in a patch, if it is tessellated.
    pub patch: Option<u32>,
    /// One for each of the shader's uniforms.
    pub feeds: Vec<Feed>,
    pub texture_bindings: Vec<TextureBinding>,
    /// The graph resource that feeds each of the shader's blocks. `None` for one that its members' values fill.
    pub blocks: Vec<Option<usize>>,
    /// Whether vertices land where the mesh says, which a user's vertex stage need not respect.
    pub predictable: bool,
    /// Whether running its vertices again for each tile is cheap, and changes nothing.
    pub can_be_tiled: bool,
    pub allows_preview: bool,
}

pub enum Work {
    Mesh,
    /// Some of the parts of a model.
    Parts(Selection),
    /// As much of the mesh as this buffer says.
    IndirectMesh(Arc<GpuBuffer>),
    Dispatch(UVec3),
    IndirectDispatch(Arc<GpuBuffer>),
    /// Enough groups of this size to cover a graph resource.
    Cover(usize, UVec3),
}

impl Draw {
    /// Each uniform that its program uses, by its name.
    pub fn named_feeds(&self) -> impl Iterator<Item = (&str, &Feed)> {
        self.program.uniforms().iter().map(|uniform| uniform.name.as_str()).zip(&self.feeds)
    }

    /// Each sampler that its program uses, with what it reads.
    pub fn samplers(&self) -> impl Iterator<Item = (&str, &TextureBinding)> {
        self.program.uniforms().iter().zip(&self.feeds).filter_map(|(uniform, feed)| {
            let (Some(opaque), Feed::Constant(unit)) = (uniform.opaque, feed) else { return None };
            let is_read = |own: &&TextureBinding| own.usage == opaque.usage && unit[..] == [f64::from(own.unit)];
            Some((uniform.name.as_str(), self.texture_bindings.iter().find(is_read)?))
        })
    }

    /// Whether two parts of a model may need different values, even if they have the same base colour texture.
    pub fn reads_material(&self) -> bool {
        let mut feeds = self.feeds.iter().chain(self.inactive.iter().map(|(_, feed)| feed));
        let mut bindings = self.texture_bindings.iter().chain(&self.inactive_resources.textures);
        feeds.any(|feed| matches!(feed, Feed::Material(..))) || bindings.any(|binding| binding.map.is_some())
    }

    /// All that its uniforms are computed from.
    pub fn inputs(&self) -> impl Iterator<Item = &Feed> {
        self.feeds.iter().flat_map(Feed::leaves)
    }

    /// The loaded textures that it reads, and the textures of its mesh that change.
    pub fn textures(&self) -> impl Iterator<Item = &GpuTexture> {
        self.texture_bindings.iter().filter_map(|feed| feed.from.texture()).chain(self.gpu.live_textures())
    }
}

impl Work {
    pub fn is_direct(&self) -> bool {
        matches!(self, Self::Mesh | Self::Parts(_))
    }

    pub fn groups(&self) -> Option<UVec3> {
        if let Self::Dispatch(groups) = self { Some(*groups) } else { None }
    }

    pub fn hash_settings(&self, hasher: &mut impl Hasher) {
        match self {
            Self::Mesh => {}
            Self::Parts(selection) => selection.hash(hasher),
            Self::IndirectMesh(buffer) | Self::IndirectDispatch(buffer) => Arc::as_ptr(buffer).hash(hasher),
            Self::Dispatch(groups) | Self::Cover(_, groups) => groups.hash(hasher),
        }
    }

    /// Why an indirect dispatch cannot be made with what its buffer holds now. Drivers do not check, and may hang.
    pub fn excess(&self, gl: &gl::Context) -> Option<String> {
        let Self::IndirectDispatch(command) = self else { return None };
        check_groups(gl, bytemuck::pod_read_unaligned(&command.buffer.read(0..size_of::<UVec3>()))).err()
    }
}

pub fn check_groups(gl: &gl::Context, count: UVec3) -> Result<(), String> {
    let most = gl.max_groups();
    if count.cmpgt(most).any() {
        return Err(format!(
            "{count} groups are more than this driver's limit of {most}; raise the shader's `local_size`, or spread them over the other axes"
        ));
    }
    Ok(())
}
