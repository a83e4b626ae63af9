//! glslViewer's scene: models, a floor, a shadow map, and the passes before and after them.

use glam::{Vec3, Vec4};

use super::{Translator, camera};
use crate::diagnostic::Diagnostic;
use crate::dialect::Input;
use crate::dialect::media::Role;
use crate::dialect::tables::{Defines, defines, key};
use crate::dialect::translation::own_shader;
use crate::files::{self, Cache};
use crate::mesh::{Bounds, model};
use crate::project::{
    BlendValue, CameraKind, CameraTable, Cull, Filter, MAX_SIDE, MeshKind, MeshTable, NamedBlend, Names, PassTable,
    Spanned, TargetTable, widen,
};

const SHADOW_SIDE: u32 = 2048;

/// What its camera and its macros depend on.
#[derive(Clone)]
pub struct Model {
    bounds: Bounds,
    has_uvs: bool,
}

impl Translator<'_> {
    /// Adds the passes that make the picture.
    pub(super) fn scene(
        &mut self,
        input: &mut Input,
        vertex: Option<String>,
        cache: &mut Cache<(), Model>,
    ) -> Result<(), Diagnostic> {
        let mut meshes = Vec::new();
        let mut models = Vec::new();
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
            let name = Spanned::from(if nth == 0 { "model".to_owned() } else { format!("model-{nth}") });
            let file = key(self.out.use_file(path));
            let mesh = MeshTable { kind: key(MeshKind::Model), file, fit: key(false), ..MeshTable::default() };
            self.out.project.mesh.insert(name.clone(), mesh);
            meshes.push(name);
        }
        let postprocesses = self.switches.contains(&"POSTPROCESSING");
        if postprocesses {
            self.out.set_target(self.located("u_scene"), TargetTable::of_format("rgba8"));
        }
        match Bounds::around(models.iter().flat_map(|model| model.bounds.corners())) {
            None => self.flat(input, vertex, postprocesses.then_some("u_scene")),
            Some(bounds) => self.models(
                &files::stem(&input.file.path),
                meshes,
                bounds,
                models.iter().all(|model| model.has_uvs),
                vertex,
            ),
        }
        if postprocesses {
            let mut pass = self.pass("postprocessing", "POSTPROCESSING");
            if self.out.has_target("u_lightShadowMap") {
                pass.defines.extend(shadow_defines());
            }
            self.out.add_pass(pass);
        }
        Ok(())
    }

    fn models(
        &mut self,
        name: &str,
        meshes: Vec<Spanned<String>>,
        bounds: Bounds,
        has_uvs: bool,
        own_vertex: Option<String>,
    ) {
        let reach = bounds.min.length().max(bounds.max.length()).max(0.5);
        self.add_cameras(bounds.center(), reach);
        if self.declares("u_area") {
            self.out.set_uniform(self.located("u_area"), widen(reach));
        }
        let vertex = own_vertex.unwrap_or_else(|| own_shader!(self.out, "scene.vert"));
        let models = PassTable {
            draw: key(meshes),
            vertex: key(vertex),
            cull: key(Cull::None),
            depth: key(true),
            defines: self.model_defines(has_uvs),
            ..PassTable::new(name, self.fragment.as_str())
        };
        // The passes that draw the scene: the floor's, if there is one, then the models'.
        let mut drawing = vec![models.clone()];
        if self.switches.contains(&"FLOOR") {
            let floor = self.floor(&models, bounds.min.y, reach);
            drawing.insert(0, floor);
        }
        if self.declares("u_lightShadowMap") && self.declares("u_lightMatrix") {
            self.add_shadow_map(models);
            for pass in &mut drawing {
                pass.defines.extend(shadow_defines());
            }
        }
        self.add_scene_buffers(&drawing);
        let mut target = if self.out.has_target("u_scene") { key("u_scene") } else { None };
        if self.switches.contains(&"BACKGROUND") {
            self.out.add_pass(PassTable { target: target.clone(), ..self.pass("background", "BACKGROUND") });
        } else if target.is_some() {
            self.out.add_pass(PassTable::clearing("clear", [0; 4]).with_target("u_scene"));
        }
        if target.is_some() && self.declares("u_sceneDepth") {
            self.out.set_target(self.located("u_sceneDepth"), TargetTable::of_format("depth"));
            target = key(Names(vec!["u_scene".into(), "u_sceneDepth".into()]));
        }
        for pass in drawing {
            let blend = key(BlendValue::Named(NamedBlend::Alpha));
            self.out.add_pass(PassTable { target: target.clone(), blend, ..pass });
        }
    }

    /// `reach` is how far from the origin the models go.
    fn add_cameras(&mut self, centre: Vec3, reach: f32) {
        let light = CameraTable {
            kind: Some(CameraKind::Orthographic),
            eye: key(Vec3::new(0.0, 1.0, 1.0).normalize() * 4.0 * reach),
            look_at: key(Vec3::ZERO),
            near: key(0f32),
            far: key(8.0 * reach),
            ..CameraTable::default()
        };
        self.out.project.camera.insert("main".into(), camera(centre, 2.0 * reach));
        self.out.project.camera.insert("light".into(), light);
    }

    fn model_defines(&self, has_uvs: bool) -> Defines {
        let mut macros =
            defines([("MODEL_VERTEX_NORMAL", "v_normal".into()), ("MODEL_PRIMITIVE_TRIANGLES", true.into())]);
        if self.mentions("v_color") {
            macros.insert("MODEL_VERTEX_COLOR".into(), "v_color".into());
        }
        if has_uvs {
            macros.insert("MODEL_VERTEX_TEXCOORD".into(), "v_texcoord".into());
            macros.insert("MODEL_VERTEX_TANGENT".into(), "v_tangent".into());
        }
        macros
    }

    /// Adds the floor's mesh, and returns a pass like that of the `models` that draws it.
    fn floor(&mut self, models: &PassTable, height: f32, reach: f32) -> PassTable {
        let mesh = MeshTable {
            kind: key(MeshKind::Plane),
            position: key(Vec3::new(0.0, height, 0.0)),
            scale: key(5.0 * reach),
            ..MeshTable::default()
        };
        self.out.project.mesh.insert("floor".into(), mesh);
        let draw = key([Spanned::from("floor")]);
        PassTable { name: key("floor"), draw, defines: self.model_defines(true), ..models.clone() }
            .with_define("FLOOR", true)
            .with_define("FLOOR_AREA", widen(10.0 * reach))
            .with_define("FLOOR_HEIGHT", widen(height))
            .with_define("FLOOR_SUBD", 0)
    }

    fn add_shadow_map(&mut self, models: PassTable) {
        let target = TargetTable { size: key([SHADOW_SIDE; 2]), ..TargetTable::of_format("depth") };
        self.out.set_target(self.located("u_lightShadowMap"), target);
        self.out.set_uniform(self.located("u_lightMatrix"), "light.shadow_matrix");
        let fragment = key(own_shader!(self.out, "depth.frag"));
        let mut pass = PassTable { name: key("shadows"), fragment, camera: key("light"), ..models };
        // Elsewhere these follow the main camera.
        for (name, source) in [("u_viewMatrix", "view"), ("u_projectionMatrix", "projection")] {
            if self.declares(name) {
                pass.uniforms.insert(self.located(name), source.into());
            }
        }
        self.out.add_pass(pass.with_target("u_lightShadowMap"));
    }

    /// Draws the scene once more for each of the normals, the positions and the `SCENE_BUFFER_n` that the shader asks for.
    fn add_scene_buffers(&mut self, drawing: &[PassTable]) {
        let mut buffers =
            vec![("u_sceneNormal".to_owned(), "NORMALS".to_owned()), ("u_scenePosition".into(), "POSITIONS".into())];
        buffers.retain(|(name, _)| self.declares(name));
        for number in self.numbered("SCENE_BUFFER") {
            buffers.push((format!("u_sceneBuffer{number}"), format!("SCENE_BUFFER_{number}")));
        }
        for (name, switch) in buffers {
            let target = TargetTable { filter: key(Filter::Nearest), ..TargetTable::of_format("rgba32f") };
            self.out.set_target(self.located(&name), target);
            let fragment =
                if switch.starts_with("SCENE") { self.fragment.clone() } else { own_shader!(self.out, "surface.frag") };
            for pass in drawing {
                let pass = PassTable { name: key(&name[2..]), fragment: key(fragment.as_str()), ..pass.clone() };
                self.out.add_pass(pass.with_target(name.as_str()).with_define(&switch, true));
            }
        }
    }
}

fn shadow_defines() -> Defines {
    defines([("LIGHT_SHADOWMAP", "u_lightShadowMap".into()), ("LIGHT_SHADOWMAP_SIZE", f64::from(SHADOW_SIDE).into())])
}
