//! The default shaders and render state for each kind of mesh.

use std::sync::Arc;

use crate::diagnostic::Source;
use crate::glsl::Stage;
use crate::mesh::MeshClass;
use crate::project::{Blend, Cull, Pass, State};

const FOLDER: &str = "(built in)";

/// A name under `shaders/`, and its text.
pub type DefaultShader = (&'static str, &'static str);

macro_rules! shader {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../shaders/", $name)))
    };
}

pub const FULL_SCREEN_VERTEX: DefaultShader = shader!("fullscreen.vert");

pub const FACE_FUNCTION: &str = include_str!("../../../shaders/face.glsl");
const CUBE_VERTEX: DefaultShader =
    ("cube.vert", concat!(include_str!("../../../shaders/face.glsl"), include_str!("../../../shaders/cube.vert")));

/// The vertex and the fragment stage.
pub fn stages(kind: MeshClass, into_cube: bool) -> [DefaultShader; 2] {
    match kind {
        MeshClass::FullScreen if into_cube => [CUBE_VERTEX, shader!("flat.frag")],
        MeshClass::FullScreen => [FULL_SCREEN_VERTEX, shader!("flat.frag")],
        MeshClass::Pixels => [shader!("sprite.vert"), shader!("flat.frag")],
        MeshClass::Flat | MeshClass::Solid { .. } => [shader!("mesh.vert"), shader!("mesh.frag")],
        MeshClass::Terrain => [shader!("terrain.vert"), shader!("terrain.frag")],
        MeshClass::Points => [shader!("points.vert"), shader!("flat.frag")],
    }
}

pub fn source((name, text): DefaultShader) -> Arc<Source> {
    Source::new(format!("{FOLDER}/{name}"), text)
}

pub fn is_default(stage: &Stage) -> bool {
    stage.sources[0].path.starts_with(FOLDER)
}

pub fn state(pass: &Pass, kind: MeshClass) -> State {
    let blends = matches!(kind, MeshClass::Pixels | MeshClass::Solid { translucent: true, .. });
    let closed = matches!(kind, MeshClass::Terrain | MeshClass::Solid { closed: true, .. });
    State {
        blend: pass.blend.unwrap_or(if blends { Blend::ALPHA } else { Blend::NONE }),
        depth: pass.depth.unwrap_or(
            pass.depth_func.is_some()
                || pass.depth_write == Some(true)
                || matches!(kind, MeshClass::Solid { .. } | MeshClass::Terrain | MeshClass::Points),
        ),
        depth_func: pass.depth_func.unwrap_or(State::PLAIN.depth_func),
        depth_write: pass.depth_write.unwrap_or(true),
        depth_clamp: pass.depth_clamp,
        color_write: pass.color_write,
        stencil: pass.stencil,
        cull: pass.cull.unwrap_or(if closed { Cull::Back } else { Cull::None }),
        wireframe: pass.wireframe,
    }
}
