//! Shares the pointer between the picture and the panel. A drag belongs to where it began.

use glam::{DVec2, Vec2, dvec2};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::ModifiersState;

use crate::app::view::View;
use crate::input::{Motion, Mouse};

/// A press that moves less than this many pixels is a click.
const CLICK_SLACK: f64 = 3.0;
const ZOOM_A_NOTCH: f32 = 1.15;
const PIXELS_A_NOTCH: f32 = 40.0;

#[derive(Default)]
pub struct Pointer {
    /// In the window's pixels.
    place: Option<DVec2>,
    drag: Option<Drag>,
    pub modifiers: ModifiersState,
}

#[derive(Clone, Copy)]
struct Drag {
    button: MouseButton,
    on_picture: bool,
    /// Where the camera last followed it to.
    from: DVec2,
    moved: bool,
}

/// What the pointer asks of the scene.
pub enum Gesture {
    Click(Vec2),
    Camera(Motion),
}

impl Pointer {
    /// The pixel of the picture that is pointed at, if nothing lies over it.
    pub fn pixel(&self, view: &View, egui: &egui::Context) -> Option<Vec2> {
        let (pixel, on_picture) = view.pixel_at(self.place?)?;
        let point = self.place?.as_vec2() / view.pixels_per_point;
        let covered =
            egui.layer_id_at(egui::pos2(point.x, point.y)).is_some_and(|layer| layer.order != egui::Order::Background);
        self.drag.map_or(on_picture && !covered, |drag| drag.on_picture).then_some(pixel)
    }

    pub fn is_on_panel(&self, view: &View) -> bool {
        self.place.is_some_and(|place| (f64::from(view.area().x)..f64::from(view.window.x)).contains(&place.x))
    }

    pub fn is_flying(&self) -> bool {
        self.drag.is_some_and(|drag| drag.on_picture && drag.button == MouseButton::Right)
    }

    pub fn event(
        &mut self,
        event: &WindowEvent,
        view: &View,
        egui: &egui::Context,
        mouse: &mut Mouse,
    ) -> Option<Gesture> {
        if let WindowEvent::MouseInput { button: MouseButton::Right, state, .. } = *event {
            mouse.right_held = state.is_pressed() && self.pixel(view, egui).is_some() && !egui.any_popup_open();
        }
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorLeft { .. } if self.drag.is_none() => self.place = None,
            WindowEvent::CursorMoved { position, .. } => {
                self.place = Some(dvec2(position.x, position.y));
                // A button that `--mouse` holds stays where it is until a real press.
                if let Some(pixel) = self.pixel(view, egui)
                    && (self.drag.is_some() || !mouse.is_held())
                {
                    mouse.move_to(pixel);
                }
                return self.follow_drag(view).map(Gesture::Camera);
            }
            WindowEvent::MouseInput { button, state, .. } if state.is_pressed() => {
                // A second button does not take over a drag. The same one does, as its release was missed.
                self.drag.take_if(|drag| drag.button == button);
                if self.drag.is_some() {
                    return None;
                }
                let from = self.place?;
                let pixel = if egui.any_popup_open() { None } else { self.pixel(view, egui) };
                self.drag = Some(Drag { button, on_picture: pixel.is_some(), from, moved: false });
                if button == MouseButton::Left {
                    mouse.press(pixel?);
                }
            }
            WindowEvent::MouseInput { button, .. } => {
                let drag = self
                    .drag
                    .take_if(|drag| drag.button == button)
                    .filter(|drag| drag.on_picture && button == MouseButton::Left)?;
                mouse.release();
                if !drag.moved {
                    return self.pixel(view, egui).map(Gesture::Click);
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                return self.zoom(ZOOM_A_NOTCH.powf(notches), view, egui);
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                return self.zoom(ZOOM_A_NOTCH.powf(pixels.y as f32 / PIXELS_A_NOTCH), view, egui);
            }
            WindowEvent::PinchGesture { delta, .. } => return self.zoom(delta.exp() as f32, view, egui),
            _ => {}
        }
        None
    }

    fn zoom(&self, factor: f32, view: &View, egui: &egui::Context) -> Option<Gesture> {
        Some(Gesture::Camera(Motion::Zoom(
            factor,
            self.pixel(view, egui)? + 0.5 - view.picture_size()?.as_vec2() / 2.0,
        )))
    }

    fn follow_drag(&mut self, view: &View) -> Option<Motion> {
        let place = self.place?;
        let drag = self
            .drag
            .as_mut()
            .filter(|drag| drag.on_picture && (drag.moved || drag.from.distance(place) >= CLICK_SLACK))?;
        let in_window = (place - std::mem::replace(&mut drag.from, place)).as_vec2() * Vec2::new(1.0, -1.0);
        let pixels = in_window * view.picture_size()?.as_vec2() / view.placement()?.size.as_vec2();
        drag.moved = true;
        Some(match drag.button {
            MouseButton::Left if !self.modifiers.shift_key() => Motion::Drag(pixels),
            MouseButton::Right => Motion::Look(pixels),
            _ => Motion::Pan(pixels),
        })
    }
}

/// How far the keys that are held fly the camera in this pass.
pub fn flight(input: &egui::InputState) -> Option<Motion> {
    use egui::Key;
    let axis = |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
    let way = glam::Vec3::new(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::W, Key::S)).try_normalize()?;
    Some(Motion::Fly(way * input.stable_dt.min(0.1) * if input.modifiers.shift { 1.5 } else { 0.4 }))
}
