//! `[[pass]]`.

use std::sync::Arc;

use glam::Vec4;
use serde::Deserialize;

use super::read::ProjectFile;
use super::uniforms::{Numbers, UniformsTable};
use super::{MAIN_CAMERA, Origin, Spanned, Uniforms};
use crate::diagnostic::{Diagnostic, Source};
use crate::files::{self, Reader};

/// A stage or a state that is left out is the default of each mesh that is drawn.
#[derive(Debug, Default)]
pub struct Pass {
    pub name: String,
    pub fragment: Option<Arc<Source>>,
    pub vertex: Option<Arc<Source>>,
    /// Meshes. `None` for one full-screen triangle.
    pub draw: Option<Vec<String>>,
    pub camera: Option<String>,
    pub uniforms: Uniforms,
    pub clear: Option<Vec4>,
    pub blend: Option<Blend>,
    pub depth: Option<bool>,
    pub cull: Option<Cull>,
    pub wireframe: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    None,
    Alpha,
    Premultiplied,
    Add,
    Multiply,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Cull {
    None,
    Back,
    Front,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a pass")]
pub(super) struct PassTable {
    pub name: Option<Spanned<String>>,
    fragment: Option<Spanned<String>>,
    vertex: Option<Spanned<String>>,
    draw: Option<Vec<Spanned<String>>>,
    camera: Option<Spanned<String>>,
    #[serde(default)]
    pub uniforms: UniformsTable,
    clear: Option<Spanned<Numbers>>,
    blend: Option<Blend>,
    depth: Option<bool>,
    cull: Option<Cull>,
    #[serde(default)]
    wireframe: bool,
}

impl PassTable {
    /// Its fragment shader's name, else its first mesh's.
    pub fn default_name(&self) -> Option<String> {
        let shader = self.fragment.as_ref().map(|name| super::read::stem(&files::typed_path(name.get_ref())));
        shader.or_else(|| Some(self.draw.as_ref()?.first().map_or("pass".into(), |mesh| mesh.get_ref().clone())))
    }

    pub fn resolve(
        &self,
        name: String,
        file: &ProjectFile,
        origin: &Origin,
        reader: &mut Reader,
    ) -> Result<Pass, Diagnostic> {
        let mut stage =
            |name: &Spanned<String>| reader.find(&[origin.path(name)?]).map_err(|error| origin.unreadable(name, error));
        let camera = |name: &Spanned<String>| {
            if name.get_ref() == MAIN_CAMERA {
                Ok(MAIN_CAMERA.into())
            } else {
                origin.known(name, "camera", &file.camera)
            }
        };
        Ok(Pass {
            name,
            fragment: self.fragment.as_ref().map(&mut stage).transpose()?,
            vertex: self.vertex.as_ref().map(&mut stage).transpose()?,
            draw: self
                .draw
                .as_ref()
                .map(|names| names.iter().map(|name| origin.known(name, "mesh", &file.mesh)).collect())
                .transpose()?,
            camera: self.camera.as_ref().map(camera).transpose()?,
            uniforms: Uniforms::of_table(&self.uniforms, origin),
            clear: origin.color(&self.clear)?,
            blend: self.blend,
            depth: self.depth,
            cull: self.cull,
            wireframe: self.wireframe,
        })
    }
}
