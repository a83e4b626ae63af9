//! Loads a project's textures, buffers and meshes onto the GPU.
//!
//! - Each is made again only if its description or its files change.
//! - A failed build drops nothing that the last good build uses.
//! - Targets are not here. Their sizes depend on the frame, so the pool in `execute` owns them.

mod buffer;
mod loader;
mod mesh;
mod placeholder;
mod prefilter;
mod texture;

pub use buffer::GpuBuffer;
pub use loader::{LoadedResources, ResourceLoader};
pub use mesh::GpuMesh;
pub use placeholder::Placeholders;
pub use texture::GpuTexture;
