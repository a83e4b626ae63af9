//! Cameras, and how the mouse and the keys move them.

use glam::camera::rh::{proj::opengl, view};
use glam::{Mat4, Quat, UVec2, Vec2, Vec3};

use crate::project::{self, CameraKind, DEFAULT_FOV, FOVS};

/// From the scene towards a camera that frames it.
const FRAMING_DIRECTION: Vec3 = Vec3::new(0.42, 0.46, 0.78);
const RADIANS_A_PIXEL: f32 = 0.006;
/// How close to straight up or down the view may turn.
const POLE_MARGIN: f32 = 0.01;
/// How far in front of and behind the picture a 2D camera sees.
pub const FLAT_DEPTH: f32 = 1e5;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Camera {
    pub kind: CameraKind,
    pub eye: Vec3,
    pub look_at: Vec3,
    /// In 2D, pixels a unit. For an orthographic camera, a magnification.
    pub zoom: f32,
    /// In radians, across the picture's shorter side.
    fov: f32,
    near: Option<f32>,
    far: Option<f32>,
    /// The centre and the radius of all that is drawn.
    scene: (Vec3, f32),
}

/// Distances are in the picture's pixels, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// Orbits in 3D, and pans in 2D.
    Drag(Vec2),
    Pan(Vec2),
    /// Turns on the spot in 3D, and pans in 2D.
    Look(Vec2),
    /// By a factor, about a place counted from the picture's centre.
    Zoom(f32, Vec2),
    /// Right, up and forward, in shares of the distance to what is looked at.
    Fly(Vec3),
}

impl Camera {
    /// What the description leaves out is chosen so that the `scene` is in view.
    pub fn new(described: &project::Camera, scene: (Vec3, f32)) -> Self {
        let fov = described.fov.unwrap_or(DEFAULT_FOV).to_radians();
        let look_at = match described.kind {
            CameraKind::Flat => described.look_at.or(described.eye).unwrap_or(Vec3::ZERO),
            _ => described.look_at.unwrap_or(scene.0),
        };
        let distance = (scene.1 + look_at.distance(scene.0)) / (fov / 2.0).sin();
        let eye = described.eye.unwrap_or(look_at + FRAMING_DIRECTION.normalize() * distance);
        Self {
            kind: described.kind,
            eye,
            look_at,
            zoom: described.zoom.unwrap_or(1.0),
            fov,
            near: described.near,
            far: described.far,
            scene,
        }
    }

    /// `fov` is in degrees. A spline or a slider may go too far, so each is kept within what can be drawn.
    pub fn set_lens(&mut self, fov: Option<f32>, near: Option<f32>, far: Option<f32>) {
        let least = if self.kind == CameraKind::Perspective { 1e-9 } else { f32::MIN };
        self.fov = fov.map_or(self.fov, |fov| fov.clamp(*FOVS.start(), *FOVS.end()).to_radians());
        self.near = near.map(|near| near.max(least));
        self.far = far.map(|far| far.max(self.near.unwrap_or(0.0).next_up()));
    }

    fn distance(&self) -> f32 {
        self.eye.distance(self.look_at).max(1e-6)
    }

    fn forward(&self) -> Vec3 {
        (self.look_at - self.eye).normalize_or(Vec3::NEG_Z)
    }

    /// Right and up, as seen.
    fn axes(&self) -> (Vec3, Vec3) {
        let right = self.forward().cross(Vec3::Y).normalize_or(Vec3::X);
        if self.kind == CameraKind::Flat { (Vec3::X, Vec3::Y) } else { (right, right.cross(self.forward())) }
    }

    /// The length of a pixel at what is looked at.
    fn pixel(&self, size: UVec2) -> f32 {
        let across = 2.0 * self.distance() * (self.fov / 2.0).tan() / size.min_element() as f32;
        match self.kind {
            CameraKind::Flat => 1.0 / self.zoom,
            CameraKind::Perspective => across,
            CameraKind::Orthographic => across / self.zoom,
        }
    }

    /// The zoom that comes `factor` times nearer to a surface which lies on the way to what is looked at.
    pub fn zoom_short_of(&self, surface: Vec3, factor: f32) -> f32 {
        let (distance, free) = (self.distance(), self.eye.distance(surface));
        // Right at the surface there is no coming nearer, and backing away must not take long.
        let free = if factor < 1.0 { free.max(distance / 50.0) } else { (free - distance / 100.0).max(0.0) };
        distance / (distance - free.min(distance) * (1.0 - 1.0 / factor))
    }

    pub fn position(&self) -> Vec3 {
        if self.kind == CameraKind::Flat { self.look_at } else { self.eye }
    }

    /// In 2D, this gives pixels from the picture's centre.
    pub fn view(&self) -> Mat4 {
        match self.kind {
            CameraKind::Flat => {
                Mat4::from_scale(Vec3::new(self.zoom, self.zoom, 1.0))
                    * Mat4::from_translation(-self.look_at.with_z(0.0))
            }
            _ => view::look_to_mat4(self.eye, self.forward(), self.axes().1),
        }
    }

    pub fn projection(&self, size: UVec2) -> Mat4 {
        let half = size.as_vec2() / 2.0;
        let reach = self.distance().max(self.eye.distance(self.scene.0) + self.scene.1);
        let planes = |near: f32, far: f32| (self.near.unwrap_or(near), self.far.unwrap_or(far));
        let boxed =
            |half: Vec2, (near, far): (f32, f32)| opengl::orthographic(-half.x, half.x, -half.y, half.y, near, far);
        match self.kind {
            CameraKind::Flat => boxed(half, planes(-FLAT_DEPTH, FLAT_DEPTH)),
            CameraKind::Orthographic => boxed(half * self.pixel(size), planes(0.0, 2.0 * reach)),
            CameraKind::Perspective => {
                let (near, far) = planes(self.distance() / 500.0, 1000.0 * reach);
                opengl::perspective(
                    2.0 * (half.y * self.pixel(size) / self.distance()).atan(),
                    half.x / half.y,
                    near,
                    far,
                )
            }
        }
    }

    /// The view and the projection from its place through one face of a cube map.
    pub fn through_face(&self, face: u32) -> (Mat4, Mat4) {
        let forward = Vec3::AXES[face as usize / 2] * if face.is_multiple_of(2) { 1.0 } else { -1.0 };
        let up = if forward.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * forward.y };
        let square = Self { kind: CameraKind::Perspective, fov: std::f32::consts::FRAC_PI_2, ..*self };
        (view::look_to_mat4(self.position(), forward, up), square.projection(UVec2::splat(2)))
    }

    pub fn apply(&mut self, motion: Motion, size: UVec2) {
        let ((right, up), pixel) = (self.axes(), self.pixel(size));
        let on_screen = |pixels: Vec2| (right * pixels.x + up * pixels.y) * pixel;
        match (motion, self.kind) {
            (Motion::Pan(pixels), _) | (Motion::Drag(pixels) | Motion::Look(pixels), CameraKind::Flat) => {
                self.shift(-on_screen(pixels))
            }
            (Motion::Drag(pixels), _) => self.eye = self.look_at - self.turned(pixels),
            (Motion::Look(pixels), _) => self.look_at = self.eye + self.turned(pixels / 2.0),
            (Motion::Zoom(factor, _), CameraKind::Perspective) => {
                // Nearer than this, an f32 could not tell the eye from what it looks at.
                let least = 1e-4 * self.look_at.length().max(self.scene.1);
                self.eye = self.look_at - self.forward() * (self.distance() / factor).min(1e12).max(least);
            }
            (Motion::Zoom(factor, about), _) => {
                let zoom = (self.zoom * factor).clamp(1e-6, 1e9);
                self.shift(on_screen(about) * (1.0 - self.zoom / zoom));
                self.zoom = zoom;
            }
            (Motion::Fly(_), CameraKind::Flat) => {}
            (Motion::Fly(step), _) => {
                self.shift((right * step.x + Vec3::Y * step.y + self.forward() * step.z) * self.distance())
            }
        }
    }

    fn shift(&mut self, by: Vec3) {
        self.eye += by;
        self.look_at += by;
    }

    /// The way from the eye to what it looks at, after a turn that stops short of the poles.
    fn turned(&self, pixels: Vec2) -> Vec3 {
        let (pitch, limit) = (self.forward().y.clamp(-1.0, 1.0).asin(), std::f32::consts::FRAC_PI_2 - POLE_MARGIN);
        let raise = (pitch + pixels.y * RADIANS_A_PIXEL).clamp(-limit, limit) - pitch;
        Quat::from_rotation_y(-pixels.x * RADIANS_A_PIXEL)
            * Quat::from_axis_angle(self.axes().0, raise)
            * self.forward()
            * self.distance()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const SIZE: UVec2 = UVec2::new(300, 500);

    fn camera(kind: CameraKind) -> Camera {
        Camera::new(&project::Camera { kind, ..Default::default() }, (Vec3::new(5.0, 1.0, 0.0), 2.0))
    }

    /// In pixels from the centre.
    fn shown_at(camera: &Camera, point: Vec3) -> Vec2 {
        (camera.projection(SIZE) * camera.view()).project_point3(point).truncate() * SIZE.as_vec2() / 2.0
    }

    proptest! {
            #![proptest_config(crate::seeded())]
            #[test]
            fn the_scene_follows_a_pan_and_stays_under_a_zoom(x in -150.0..150.0f32, y in -250.0..250.0f32, factor in 0.2..5.0f32) {
                for kind in [CameraKind::Flat, CameraKind::Orthographic, CameraKind::Perspective] {
                    let (mut camera, pixels) = (camera(kind), Vec2::new(x, y));
                    let point = camera.look_at;
                    camera.apply(Motion::Pan(pixels), SIZE);
                    prop_assert!(shown_at(&camera, point).abs_diff_eq(pixels, 0.05));
                    camera.apply(Motion::Zoom(factor, pixels), SIZE);
                    let expected = if kind == CameraKind::Perspective { pixels * factor } else { pixels };
    prop_assert!(shown_at(&camera, point).abs_diff_eq(expected, 0.05));
                }
            }

            #[test]
            fn any_orbit_keeps_the_framed_scene_in_view(drags in prop::collection::vec((-900.0..900.0f32, -900.0..900.0f32), 0..4), way in prop::array::uniform3(-1.0..1.0f32)) {
                let mut camera = camera(CameraKind::Perspective);
                let before = camera;
                drags.into_iter().for_each(|pixels| camera.apply(Motion::Drag(pixels.into()), SIZE));
                prop_assert!(camera.look_at == before.look_at && (camera.distance() - before.distance()).abs() < 1e-3 && camera.axes().1.y > 0.0);
                prop_assert!(shown_at(&camera, camera.scene.0 + 2.0 * Vec3::from(way).normalize_or_zero()).length() < 150.1);
            }
        }
}
