//! glslViewer's scene: models, a floor, a shadow map, and the passes before and after them.

use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::{Builder, camera};
use crate::diagnostic::Diagnostic;
use crate::dialect::Input;
use crate::dialect::media::{Role, with};
use crate::dialect::translation::own_shader;
use crate::files::{self, Cache};
use crate::mesh::{Bounds, model};
use crate::project::MAX_SIDE;

const SHADOW_SIDE: u32 = 2048;

/// What its camera and its macros depend on.
#[derive(Clone)]
pub struct Model {
    bounds: Bounds,
    has_uvs: bool,
}

impl Builder<'_> {
    /// Adds the passes that make the picture.
    pub(super) fn scene(
        &mut self,
        input: &mut Input,
        vertex: Option<String>,
        cache: &mut Cache<(), Model>,
    ) -> Result<(), Diagnostic> {
        let (mut meshes, mut models) = (Vec::new(), Vec::new());
        for (nth, path) in input.given(&[Role::Model]).iter().enumerate() {
            let load = |blobs: &mut _| {
                let mesh = model::load(
                    path,
                    model::Options { color: Vec4::ONE, fit: false, flip_v: false, max_side: MAX_SIDE },
                    blobs,
                )?;
                Ok(Model { bounds: mesh.bounds.unwrap_or(Bounds::UNIT), has_uvs: mesh.has_uvs })
            };
            let loaded = cache.get(&path.to_string_lossy(), (), &mut input.reader.blobs, load);
            models.push(
                loaded
                    .map_err(|cause: String| Diagnostic::error(format!("cannot read this: {cause}")).in_file(path))?,
            );
            meshes.push(if nth == 0 { "model".into() } else { format!("model-{nth}") });
            let file = self.out.use_file(path);
            self.out.set("mesh", &meshes[nth], json!({ "kind": "model", "file": file, "fit": false }));
        }
        let after = self.switches.contains(&"POSTPROCESSING");
        if after {
            self.out.set("target", "u_scene", json!({ "format": "rgba8" }));
        }
        match Bounds::around(models.iter().flat_map(|model| model.bounds.corners())) {
            None => self.flat(input, vertex, after.then_some("u_scene")),
            Some(bounds) => self.models(
                &files::stem(&input.file.path),
                meshes,
                bounds,
                models.iter().all(|model| model.has_uvs),
                vertex,
            ),
        }
        if after {
            let mut pass = self.pass("postprocessing", "POSTPROCESSING", None);
            pass["defines"] = with(pass["defines"].take(), shadow_defines(self.out.has("target", "u_lightShadowMap")));
            self.out.add_pass(pass);
        }
        Ok(())
    }

    fn models(&mut self, name: &str, meshes: Vec<String>, bounds: Bounds, has_uvs: bool, own_vertex: Option<String>) {
        let (centre, reach) = (bounds.center(), bounds.min.length().max(bounds.max.length()).max(0.5));
        self.out.set("camera", "main", camera(centre, 2.0 * reach));
        let sun = Vec3::new(0.0, 1.0, 1.0).normalize() * 4.0 * reach;
        self.out.set(
            "camera",
            "light",
            json!({ "kind": "orthographic", "eye": sun, "look_at": [0, 0, 0], "near": 0, "far": 8.0 * reach }),
        );
        self.out.set("uniforms", "u_area", self.declares("u_area").then_some(reach).into());
        let vertex = own_vertex.unwrap_or_else(|| own_shader!(self.out, "scene.vert"));
        let shadows = self.declares("u_lightShadowMap") && self.declares("u_lightMatrix");
        let colors = self.mentions("v_color");
        let defines = |has_uvs: bool, shadows: bool| {
            let uvs = json!({ "MODEL_VERTEX_TEXCOORD": has_uvs.then_some("v_texcoord"), "MODEL_VERTEX_TANGENT": has_uvs.then_some("v_tangent") });
            let usual = json!({ "MODEL_VERTEX_COLOR": colors.then_some("v_color"), "MODEL_VERTEX_NORMAL": "v_normal", "MODEL_PRIMITIVE_TRIANGLES": true });
            with(with(usual, uvs), shadow_defines(shadows))
        };
        let mut groups = vec![(name, json!(meshes), defines(has_uvs, shadows))];
        if self.switches.contains(&"FLOOR") {
            self.out.set(
                "mesh",
                "floor",
                json!({ "kind": "plane", "position": [0.0, bounds.min.y, 0.0], "scale": 5.0 * reach }),
            );
            let own =
                json!({ "FLOOR": true, "FLOOR_AREA": 10.0 * reach, "FLOOR_HEIGHT": bounds.min.y, "FLOOR_SUBD": 0 });
            groups.insert(0, ("floor", json!(["floor"]), with(defines(true, shadows), own)));
        }
        let drawing = |name: &str, draw: &Value, fragment: &str, target: Value, defines: Value| {
            json!({
                "name": name, "draw": draw, "vertex": vertex, "fragment": fragment, "target": target, "cull": "none", "depth": true, "defines": defines,
            })
        };
        if shadows {
            self.out.set(
                "target",
                "u_lightShadowMap",
                json!({ "format": "depth", "size": [SHADOW_SIDE, SHADOW_SIDE] }),
            );
            self.out.set("uniforms", "u_lightMatrix", "light.shadow_matrix".into());
            let pass = drawing(
                "shadows",
                &json!(meshes),
                &own_shader!(self.out, "depth.frag"),
                json!("u_lightShadowMap"),
                defines(has_uvs, false),
            );
            let own_camera = json!({ "u_viewMatrix": self.declares("u_viewMatrix").then_some("view"), "u_projectionMatrix": self.declares("u_projectionMatrix").then_some("projection") });
            self.out.add_pass(with(pass, json!({ "camera": "light", "uniforms": own_camera })));
        }
        let mut extras =
            vec![("u_sceneNormal".to_owned(), "NORMALS".to_owned()), ("u_scenePosition".into(), "POSITIONS".into())];
        extras.retain(|(target, _)| self.declares(target));
        extras.extend(
            self.numbered("SCENE_BUFFER")
                .into_iter()
                .map(|number| (format!("u_sceneBuffer{number}"), format!("SCENE_BUFFER_{number}"))),
        );
        for (target, switch) in extras {
            self.out.set("target", &target, json!({ "format": "rgba32f", "filter": "nearest" }));
            let fragment =
                if switch.starts_with("SCENE") { self.fragment.clone() } else { own_shader!(self.out, "surface.frag") };
            for (_, draw, defines) in &groups {
                self.out.add_pass(drawing(
                    &target[2..],
                    draw,
                    &fragment,
                    json!(target),
                    with(defines.clone(), json!({ &switch: true })),
                ));
            }
        }
        let target = self.out.has("target", "u_scene").then_some("u_scene");
        if self.switches.contains(&"BACKGROUND") {
            self.out.add_pass(self.pass("background", "BACKGROUND", target));
        } else if target.is_some() {
            self.out.add_pass(json!({ "name": "clear", "draw": [], "target": target, "clear": [0, 0, 0, 0] }));
        }
        let mut target = json!(target);
        if !target.is_null() && self.declares("u_sceneDepth") {
            self.out.set("target", "u_sceneDepth", json!({ "format": "depth" }));
            target = json!(["u_scene", "u_sceneDepth"]);
        }
        for (name, draw, defines) in groups {
            self.out.add_pass(with(
                drawing(name, &draw, &self.fragment, target.clone(), defines),
                json!({ "blend": "alpha" }),
            ));
        }
    }
}

fn shadow_defines(shadows: bool) -> Value {
    if shadows {
        json!({ "LIGHT_SHADOWMAP": "u_lightShadowMap", "LIGHT_SHADOWMAP_SIZE": f64::from(SHADOW_SIDE) })
    } else {
        json!({})
    }
}
