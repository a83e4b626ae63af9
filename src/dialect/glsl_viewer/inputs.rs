//! What glslViewer and the browser's hosts feed a shader's samplers and uniforms.

use std::path::PathBuf;

use glam::{Mat3, Mat4};

use super::{Translator, camera, canvas};
use crate::dialect::Input;
use crate::dialect::media::Role;
use crate::dialect::tables::key;
use crate::dialect::uniforms::Uniform;
use crate::files;
use crate::project::{Dimension, Location, Sampler, TextureSource, TextureTable, UniformValue, Wrap};

/// How the uniforms about a texture end, and the sources that they get.
const TEXTURE_FACTS: [(&str, &str); 6] = [
    ("Resolution", "size"),
    ("Time", "time"),
    ("Duration", "duration"),
    ("Fps", "fps"),
    ("TotalFrames", "frames"),
    ("CurrentFrame", "frame"),
];
/// How the samplers of the host's own targets begin.
const OWN_SAMPLERS: [&str; 6] = ["u_buffer", "u_doubleBuffer", "u_scene", "u_pyramid", "u_flood", "u_light"];
const NOT_FED: [&str; 5] = ["u_ssaoSamples", "u_ssaoNoise", "u_SH", "u_sceneFps", "u_sceneMs"];

impl Translator<'_> {
    /// Files fill `u_tex0`, `u_tex1` and so on. glslCanvas names one in the comment after a sampler.
    pub(super) fn textures(&mut self, input: &mut Input) {
        let given = input.given(&[Role::Image, Role::Sound]);
        let mut samplers = self.uniforms.clone();
        // A cube map takes a file that the others leave.
        samplers.sort_by_key(|uniform| uniform.kind == "samplerCube");
        for Uniform { kind, name, comment, location } in samplers {
            if !matches!(kind, "sampler2D" | "samplerCube") || self.out.has_picture(name) {
                continue;
            }
            let wrap = if self.is_for_browser { Wrap::Clamp } else { Wrap::Repeat };
            let mut sampling = Sampler { wrap: Some(wrap), ..Sampler::default() };
            let mut path = input.given_for(name).or_else(|| self.unnamed_file(name, &given));
            let mut cure = format!("name a file after the shader, as in {name}=photo.png");
            let commented = canvas::commented_texture(comment);
            if let Some((file, commented_sampling)) = commented {
                if self.is_for_browser {
                    sampling = commented_sampling;
                }
                let beside = self.out.beside("").join(files::typed_path(file));
                if file.contains("://") {
                    cure = format!("nothing is fetched, so save `{file}` and name the file");
                } else if path.is_none() && input.has_media(&beside) {
                    path = Some(beside);
                } else {
                    cure = format!("there is no file `{file}`");
                }
            }
            let is_picture = kind == "sampler2D" && !OWN_SAMPLERS.iter().any(|start| name.starts_with(start));
            let texture = match path {
                Some(path) => self.out.file_texture(&location, &path),
                None if !name.starts_with("u_") && commented.is_none() => continue,
                None if is_picture && self.uses(name) => {
                    self.out.placeholder(&location, &format!("`{name}`"), TextureSource::TestCard, &cure)
                }
                None => TextureTable::of_source(&location, TextureSource::Black),
            };
            let kind = if kind == "samplerCube" { key(Dimension::Cube) } else { None };
            let texture = TextureTable { kind, filter: sampling.filter, wrap: sampling.wrap, ..texture };
            self.out.set_texture(location.with(name.to_owned()), texture);
        }
        // Code may ask for a texture's size or time, and never sample it.
        for (nth, path) in given.iter().enumerate() {
            let name = format!("u_tex{nth}");
            let is_asked = TEXTURE_FACTS.iter().any(|(ending, _)| self.declares(&format!("{name}{ending}")));
            if is_asked && !self.out.has_picture(&name) {
                let texture = self.out.file_texture(&Location::Generated, path);
                self.out.set_texture(name, texture);
            }
        }
    }

    /// Which of the files after the shader goes to this sampler, by their order.
    fn unnamed_file(&self, sampler: &str, given: &[PathBuf]) -> Option<PathBuf> {
        if sampler == "u_cubeMap" {
            return given.iter().rfind(|path| !self.out.has_used(path)).cloned();
        }
        let nth = sampler.strip_prefix("u_tex")?.parse().ok().or(canvas::texture_number(sampler))?;
        given.get(nth).cloned()
    }

    /// Its uniforms that no source matches by name.
    pub(super) fn values(&mut self, has_model: bool) {
        let mut needs_camera = has_model;
        for Uniform { kind, name, location, .. } in self.uniforms.clone() {
            let Some(value) = self.value(kind, name, has_model).or_else(|| self.texture_fact(kind, name)) else {
                if NOT_FED.contains(&name) && self.uses(name) {
                    self.out.warn(&location, format!("nothing feeds `{name}`, so it is a control"));
                }
                continue;
            };
            needs_camera |= value.name().is_some_and(|source| source.starts_with("main."));
            self.out.set_uniform(location.with(name.to_owned()), value);
        }
        if needs_camera && !self.out.project.camera.contains_key("main") {
            self.out.project.camera.insert("main".into(), camera([0.0; 3].into(), 2.0));
        }
    }

    fn value(&self, kind: &str, name: &str, has_model: bool) -> Option<UniformValue> {
        let of_camera = |source: &str| UniformValue::Name(format!("main.{source}"));
        Some(match (kind, name) {
            // With no model, positions are in clip space.
            (
                "mat4",
                "u_modelMatrix"
                | "u_viewMatrix"
                | "u_projectionMatrix"
                | "u_modelViewMatrix"
                | "u_modelViewProjectionMatrix"
                | "u_normalMatrix",
            ) if !has_model => Mat4::IDENTITY.to_cols_array().into(),
            ("vec3", "u_model") if !has_model => [1, 1, 1].into(),
            ("vec3", "u_camera") => of_camera("eye"),
            ("vec3", "u_cameraTarget") => {
                let look_at = self.out.project.camera.get("main").and_then(|camera| camera.look_at.clone());
                look_at.map_or([0; 3].into(), |point| {
                    UniformValue::Numbers(crate::project::Numbers(point.get_ref().at(0.0)))
                })
            }
            ("float", "u_cameraDistance") => of_camera("eye_distance"),
            ("mat4", "u_inverseViewMatrix") => of_camera("inverse_view"),
            ("mat4", "u_inverseProjectionMatrix") => of_camera("inverse_projection"),
            ("mat3" | "mat4", "u_normalMatrix") => of_camera("normal_matrix"),
            ("mat4", "u_viewMatrix" | "u_modelViewMatrix") => of_camera("view"),
            ("mat4", "u_projectionMatrix") => of_camera("projection"),
            ("vec3", "u_light") if has_model => "light.eye".into(),
            ("vec3", "u_light") => [0, 1000, 1000].into(),
            ("vec3", "u_lightColor") => [1, 1, 1].into(),
            ("mat3", "u_view2d") => Mat3::IDENTITY.to_cols_array().into(),
            ("float", "u_cameraNearClip") => 0.01.into(),
            ("float", "u_cameraFarClip") => 1000.0.into(),
            ("float", "u_cameraFov") => 45.0.into(),
            ("float", "u_cameraExposure") => 2.60417e-5.into(),
            ("float", "u_cameraEv100") => 14.9658.into(),
            ("float", "u_cameraAperture") => 16.0.into(),
            ("float", "u_cameraShutterSpeed") => 0.008.into(),
            ("float", "u_cameraSensitivity") => 100.0.into(),
            ("float", "u_iblLuminance") => 0.78125.into(),
            ("float", "u_lightIntensity" | "u_pixelDensity") | ("int" | "bool", "u_play") => 1.0.into(),
            _ => return None,
        })
    }

    fn texture_fact(&self, kind: &str, name: &str) -> Option<UniformValue> {
        let (picture, fact) =
            TEXTURE_FACTS.iter().find_map(|(ending, fact)| Some((name.strip_suffix(ending)?, *fact)))?;
        let fits = if fact == "size" { kind == "vec2" } else { matches!(kind, "float" | "int") };
        if !fits || !self.out.has_picture(picture) {
            return None;
        }
        // A test card may be the placeholder for a video, and code may keep time by that.
        if kind == "float" && fact == "time" && self.out.is_test_card(picture) {
            return Some("time".into());
        }
        Some(format!("{picture}.{fact}").into())
    }
}
