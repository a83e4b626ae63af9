//! What glslViewer and the browser's hosts feed a shader's samplers and uniforms.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Builder, camera, canvas};
use crate::dialect::Input;
use crate::dialect::media::{Role, with};
use crate::files;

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

impl Builder<'_> {
    /// Files fill `u_tex0`, `u_tex1` and so on. glslCanvas names one in the comment after a sampler.
    pub(super) fn textures(&mut self, input: &mut Input) {
        let given = input.given(&[Role::Picture, Role::Sound]);
        let mut samplers = self.uniforms.clone();
        // A cube map takes a file that the others leave.
        samplers.sort_by_key(|(kind, ..)| *kind == "samplerCube");
        for (kind, name, comment) in samplers {
            if !matches!(kind, "sampler2D" | "samplerCube") || self.out.has_picture(name) {
                continue;
            }
            let wrap = if self.is_for_browser { "clamp" } else { "repeat" };
            let mut shape = json!({ "kind": (kind == "samplerCube").then_some("cube"), "wrap": wrap });
            let mut path = input.given_for(name).or_else(|| self.unnamed_file(name, &given));
            let mut cure = format!("name a file after the shader, as in {name}=photo.png");
            let commented = canvas::commented_texture(comment);
            if let Some((file, sampling)) = &commented {
                if self.is_for_browser {
                    shape = with(shape, sampling.clone());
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
                Some(path) => json!({ "file": self.out.use_file(&path) }),
                None if !name.starts_with("u_") && commented.is_none() => continue,
                None if is_picture && self.uses(name) => {
                    self.out.stand_in(name, &format!("`{name}`"), json!({ "source": "test_card" }), &cure)
                }
                None => json!({ "source": "black" }),
            };
            self.out.set("texture", name, with(texture, shape));
        }
        // Code may ask for a texture's size or time, and never sample it.
        for (nth, path) in given.iter().enumerate() {
            let name = format!("u_tex{nth}");
            let is_asked = TEXTURE_FACTS.iter().any(|(ending, _)| self.declares(&format!("{name}{ending}")));
            if is_asked && !self.out.has_picture(&name) {
                let file = self.out.use_file(path);
                self.out.set("texture", &name, json!({ "file": file }));
            }
        }
    }

    /// The one of the files after the shader that goes to this sampler by its place.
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
        for (kind, name, _) in self.uniforms.clone() {
            let Some(value) = self.value(kind, name, has_model).or_else(|| self.texture_fact(kind, name)) else {
                if NOT_FED.contains(&name) && self.uses(name) {
                    self.out.warn(name, format!("nothing feeds `{name}`, so it is a control"));
                }
                continue;
            };
            needs_camera |= value.as_str().is_some_and(|source| source.starts_with("main."));
            self.out.set("uniforms", name, value);
        }
        if needs_camera && !self.out.has("camera", "main") {
            self.out.set("camera", "main", camera([0.0; 3].into(), 2.0));
        }
    }

    fn value(&self, kind: &str, name: &str, has_model: bool) -> Option<Value> {
        let of_camera = |source: &str| json!(format!("main.{source}"));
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
            ) if !has_model => json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]),
            ("vec3", "u_model") if !has_model => json!([1, 1, 1]),
            ("vec3", "u_camera") => of_camera("eye"),
            ("vec3", "u_cameraTarget") => {
                self.out.project["camera"]["main"].get("look_at").cloned().unwrap_or(json!([0, 0, 0]))
            }
            ("float", "u_cameraDistance") => of_camera("eye_distance"),
            ("mat4", "u_inverseViewMatrix") => of_camera("inverse_view"),
            ("mat4", "u_inverseProjectionMatrix") => of_camera("inverse_projection"),
            ("mat3" | "mat4", "u_normalMatrix") => of_camera("normal_matrix"),
            ("mat4", "u_viewMatrix" | "u_modelViewMatrix") => of_camera("view"),
            ("mat4", "u_projectionMatrix") => of_camera("projection"),
            ("vec3", "u_light") if has_model => json!("light.eye"),
            ("vec3", "u_light") => json!([0, 1000, 1000]),
            ("vec3", "u_lightColor") => json!([1, 1, 1]),
            ("mat3", "u_view2d") => json!([[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
            ("float", "u_cameraNearClip") => json!(0.01),
            ("float", "u_cameraFarClip") => json!(1000),
            ("float", "u_cameraFov") => json!(45),
            ("float", "u_cameraExposure") => json!(2.60417e-5),
            ("float", "u_cameraEv100") => json!(14.9658),
            ("float", "u_cameraAperture") => json!(16),
            ("float", "u_cameraShutterSpeed") => json!(0.008),
            ("float", "u_cameraSensitivity") => json!(100),
            ("float", "u_iblLuminance") => json!(0.78125),
            ("float", "u_lightIntensity" | "u_pixelDensity") | ("int", "u_play") => json!(1),
            ("bool", "u_play") => json!(true),
            _ => return None,
        })
    }

    fn texture_fact(&self, kind: &str, name: &str) -> Option<Value> {
        let (picture, fact) =
            TEXTURE_FACTS.iter().find_map(|(ending, fact)| Some((name.strip_suffix(ending)?, *fact)))?;
        let fits = if fact == "size" { kind == "vec2" } else { matches!(kind, "float" | "int") };
        if !fits || !self.out.has_picture(picture) {
            return None;
        }
        // A test card may stand in for a video, and code may keep time by that.
        if kind == "float" && fact == "time" && self.out.project["texture"][picture]["source"] == "test_card" {
            return Some("time".into());
        }
        Some(format!("{picture}.{fact}").into())
    }
}
