//! Where meshes stand and cameras look. Both are controls, so they are tuned and saved as uniforms are.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use glam::camera::rh::proj::opengl;
use glam::{EulerRot, Mat4, Quat, UVec2, Vec3};

use super::control::{Control, ValuesAt};
use crate::diagnostic::Diagnostic;
use crate::glsl::{Scalar, Type};
use crate::input::{Camera, FLAT_DEPTH};
use crate::mesh::{Bounds, Mesh, MeshClass};
use crate::project::{
    self, CameraKind, DEFAULT_FOV, MAIN_CAMERA, MAX_INSTANCES, Project, Rate, Slot, Table, Track, Uniforms,
};
use crate::render::resources::{GpuMesh, LoadedResources};

/// A mesh of the project.
pub struct SceneMesh {
    pub name: String,
    pub(crate) gpu: Arc<GpuMesh>,
    /// Its controls: position, rotation, scale and instances.
    pub controls: [usize; 4],
}

pub struct SceneCamera {
    pub name: String,

    camera: Camera,
    /// Its controls: eye, look_at and zoom, where its kind has them.
    pub controls: [Option<usize>; 3],
    /// More controls: fov where its kind has one, and near and far where the project gives them.
    pub lens: [Option<usize>; 3],
    /// The first pass that draws a mesh through it.
    pub(crate) first_pass: Option<usize>,
}

#[derive(Default)]
pub struct Scene {
    pub meshes: Vec<SceneMesh>,
    pub cameras: Vec<SceneCamera>,
}

/// The values of the built-in uniforms of the same names.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transforms {
    pub model: Mat4,
    pub view: Mat4,
    pub projection: Mat4,
    pub eye: Vec3,
    pub look_at: Vec3,
}

impl Transforms {
    pub fn to_clip(self) -> Mat4 {
        self.projection * self.view * self.model
    }
}

fn vec3(value: &[f64]) -> Vec3 {
    Vec3::from(std::array::from_fn(|axis| value.get(axis).copied().unwrap_or(0.0) as f32))
}

fn model(position: Vec3, degrees: Vec3, scale: Vec3) -> Mat4 {
    let turn = degrees.map(f32::to_radians);
    Mat4::from_scale_rotation_translation(scale, Quat::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x), position)
}

/// A mesh's placement, or one for each of its keyframes if it has any.
fn poses(mesh: &project::Mesh) -> Vec<Mat4> {
    let keys = mesh.tracks.values().flat_map(|track| track.keyframes.rows());
    let pose = |time: f64| {
        let part = |name: &str, fixed: Vec3| mesh.tracks.get(name).map_or(fixed, |track| vec3(&track.at(time)));
        model(part("position", mesh.position), part("rotation", mesh.rotation), part("scale", mesh.scale))
    };
    keys.map(|key| key[0]).chain([0.0]).map(pose).collect()
}

/// Adds controls for the keys of one table.
struct Keys<'a> {
    table: Table,
    written: &'a Uniforms,
    tracks: &'a BTreeMap<&'static str, Track>,
    controls: &'a mut Vec<Control>,
}

impl Keys<'_> {
    fn add(&mut self, name: &str, scalar: Scalar, base: &[f32]) -> usize {
        let kind = Type::vector(scalar, base.len());
        let written = self.written.written(name, base.len());
        // A 2D camera has only x and y, and takes `eye` for `look_at`.
        let stands_in = name == "look_at" && base.len() == 2 && written.is_none();
        let track = self.tracks.get(if stands_in { "eye" } else { name }).map(|track| {
            let Ok(fitted) = track.try_map(|value| Ok::<_, Infallible>(value[..base.len()].to_vec()));
            fitted
        });
        let first = track
            .as_ref()
            .map_or_else(|| base.iter().map(|&number| number.into()).collect(), |track| track.value_at(0.0));
        let base = first.into_iter().map(|number| Control::nearest(kind, number)).collect();
        let slot = Slot { table: self.table.clone(), name: name.into() };
        self.controls.push(Control {
            slot,
            kind,
            base,
            track,
            range: None,
            color: false,
            momentary: false,
            appearance: Default::default(),
            derived: written.is_none(),
            written,
            precedence: Default::default(),
            passes: Vec::new(),
        });
        self.controls.len() - 1
    }
}

impl Scene {
    pub(crate) fn new(
        project: &Project,
        loaded: &LoadedResources,
        controls: &mut Vec<Control>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut scene = Self::default();
        let mut corners = Vec::new();
        for (name, described) in &project.meshes {
            let gpu = loaded.meshes[name].clone();
            let &project::Mesh { position, rotation, scale, .. } = described;
            let rows = gpu.mesh.row_count(Rate::Instance);
            if let Some((count, rows)) =
                described.instances.as_ref().zip(rows).filter(|(count, rows)| *count.get_ref() as usize > *rows)
            {
                diagnostics.push(project.origin.error(count, format!("there is data for only {rows} instances")));
            }
            let instances = described.instances.as_ref().map_or(rows.unwrap_or(1), |count| *count.get_ref() as usize);
            if instances > MAX_INSTANCES as usize {
                let cause = format!("there is data for {instances} instances, and the limit is {MAX_INSTANCES}");
                diagnostics.push(project.origin.error(&described.shape, cause));
            }
            if project.passes.iter().filter_map(|pass| pass.draw.as_ref()).any(|drawn| drawn.contains(name)) {
                for pose in poses(described) {
                    let own = gpu.mesh.bounds.into_iter().flat_map(Bounds::corners);
                    corners.extend(own.map(|corner| pose.transform_point3(corner)));
                }
            }
            let mut keys = Keys {
                table: Table::Mesh(name.clone()),
                written: &described.written,
                tracks: &described.tracks,
                controls,
            };
            let [position, rotation, scale] = [("position", position), ("rotation", rotation), ("scale", scale)]
                .map(|(key, base)| keys.add(key, Scalar::Float, &base.to_array()));
            scene.meshes.push(SceneMesh {
                name: name.clone(),
                gpu,
                controls: [position, rotation, scale, keys.add("instances", Scalar::Uint, &[instances as f32])],
            });
        }

        let bounds = Bounds::around(corners);
        let sphere = bounds
            .map(|bounds| (bounds.center(), bounds.max.distance(bounds.center())))
            .filter(|(_, radius)| radius.is_normal());
        let automatic = (MAIN_CAMERA.to_owned(), project::Camera::default());
        let automatic =
            (bounds.is_some() && !project.cameras.contains_key(MAIN_CAMERA)).then_some((&automatic.0, &automatic.1));
        for (name, described) in project.cameras.iter().chain(automatic) {
            let camera = Camera::new(described, sphere.unwrap_or((bounds.map_or(Vec3::ZERO, Bounds::center), 1.0)));
            let mut keys = Keys {
                table: Table::Camera(name.clone()),
                written: &described.written,
                tracks: &described.tracks,
                controls,
            };
            let flat = camera.kind == CameraKind::Flat;
            let controls = [
                (!flat).then(|| keys.add("eye", Scalar::Float, &camera.eye.to_array())),
                Some(keys.add("look_at", Scalar::Float, &camera.look_at.to_array()[..if flat { 2 } else { 3 }])),
                (camera.kind != CameraKind::Perspective).then(|| keys.add("zoom", Scalar::Float, &[camera.zoom])),
            ];
            let fov = (!flat).then_some(described.fov.unwrap_or(DEFAULT_FOV));
            let lens = [("fov", fov), ("near", described.near), ("far", described.far)]
                .map(|(key, base)| Some(keys.add(key, Scalar::Float, &[base?])));
            scene.cameras.push(SceneCamera { name: name.clone(), camera, controls, lens, first_pass: None });
        }
        scene
    }

    pub fn camera_named(&self, name: &str) -> Option<usize> {
        self.cameras.iter().position(|rig| rig.name == name)
    }

    /// The camera through which a mesh of this kind is drawn. `named` is the pass's `camera`, if it has one.
    pub(crate) fn camera_for(&self, kind: MeshClass, named: Option<&str>) -> Option<usize> {
        self.camera_named(named.unwrap_or(MAIN_CAMERA)).filter(|&index| {
            let flat = self.cameras[index].camera.kind == CameraKind::Flat;
            match kind {
                MeshClass::Pixels => flat,
                MeshClass::Flat => flat || named.is_some(),
                _ => true,
            }
        })
    }

    /// `pixels` says that the mesh is in pixels from the top left, and `face` that it is drawn into a cube map.
    pub(crate) fn transforms(
        &self,
        mesh: Option<usize>,
        camera: Option<usize>,
        (pixels, face): (bool, Option<u32>),
        values: ValuesAt,
        size: UVec2,
    ) -> Transforms {
        let mut transforms = Transforms {
            model: mesh.map_or(Mat4::IDENTITY, |index| self.meshes[index].model(values)),
            ..Transforms::default()
        };
        if let Some(camera) = camera.map(|index| self.cameras[index].camera(values)) {
            transforms.view = camera.view();
            transforms.projection = camera.projection(size);
            transforms.eye = camera.position();
            transforms.look_at = camera.look_at;
            if let Some(face) = face {
                let (view, projection) = camera.through_face(face);
                transforms.view = view;
                transforms.projection = projection;
            }
        }
        if pixels {
            let size = size.as_vec2();
            let centred = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)) * Mat4::from_translation(-size.extend(0.0) / 2.0);
            transforms.view = centred.inverse() * transforms.view * centred;
            transforms.projection = opengl::orthographic(0.0, size.x, size.y, 0.0, -FLAT_DEPTH, FLAT_DEPTH);
        }
        transforms
    }
}

impl SceneMesh {
    pub fn mesh(&self) -> &Mesh {
        &self.gpu.mesh
    }

    fn model(&self, values: ValuesAt) -> Mat4 {
        let [position, rotation, scale, _] = self.controls.map(|control| vec3(&values.get(control)));
        model(position, rotation, scale)
    }

    pub fn max_instances(&self) -> u32 {
        self.mesh().row_count(Rate::Instance).map_or(MAX_INSTANCES, |rows| MAX_INSTANCES.min(rows as u32))
    }

    pub(crate) fn instances(&self, values: ValuesAt) -> u32 {
        (values.get(self.controls[3])[0] as u32).min(self.max_instances())
    }
}

impl SceneCamera {
    pub fn kind(&self) -> CameraKind {
        self.camera.kind
    }

    pub fn camera(&self, values: ValuesAt) -> Camera {
        let [eye, look_at, zoom] = self.controls.map(|control| Some(vec3(&values.get(control?))));
        let mut camera = self.camera;
        camera.eye = eye.unwrap_or(camera.eye);
        camera.look_at = look_at.unwrap_or(camera.look_at);
        camera.zoom = zoom.map_or(camera.zoom, |zoom| zoom.x.max(1e-6));
        let [fov, near, far] = self.lens.map(|control| Some(values.get(control?)[0] as f32));
        camera.set_lens(fov, near, far);
        camera
    }

    /// The values of its controls that give `camera`.
    pub fn values(&self, camera: &Camera) -> impl Iterator<Item = (usize, [f64; 3])> {
        let values = [camera.eye, camera.look_at, Vec3::splat(camera.zoom)].map(|value| value.as_dvec3().to_array());
        self.controls.into_iter().zip(values).filter_map(|(control, value)| Some((control?, value)))
    }
}
