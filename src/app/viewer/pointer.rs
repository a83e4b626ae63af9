//! Shares the pointer between the shader and the panel. A drag belongs to where it began.

use glam::{DVec2, Vec2, dvec2};
use winit::event::{MouseButton, WindowEvent};

use crate::app::view::View;
use crate::input::Mouse;

#[derive(Default)]
pub struct Pointer {
    /// In the window's pixels.
    place: Option<DVec2>,
    drag: Option<Owner>,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Picture,
    Panel,
}

impl Pointer {
    /// The pixel of the picture that is pointed at, if nothing lies over it.
    pub fn pixel(&self, view: &View, egui: &egui::Context) -> Option<Vec2> {
        let (pixel, on_picture) = view.pixel_at(self.place?)?;
        let point = self.place?.as_vec2() / view.pixels_per_point;
        let covered =
            egui.layer_id_at(egui::pos2(point.x, point.y)).is_some_and(|layer| layer.order != egui::Order::Background);
        self.drag.map_or(on_picture && !covered, |owner| owner == Owner::Picture).then_some(pixel)
    }

    pub fn event(&mut self, event: &WindowEvent, view: &View, egui: &egui::Context, mouse: &mut Mouse) {
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.place = Some(dvec2(position.x, position.y));
                // A button that `--mouse` holds stays where it is until a real press.
                if let Some(pixel) = self.pixel(view, egui).filter(|_| self.drag.is_some() || !mouse.is_held()) {
                    mouse.move_to(pixel);
                }
            }
            WindowEvent::CursorLeft { .. } if self.drag.is_none() => self.place = None,
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                if self.drag.take() == Some(Owner::Picture) {
                    mouse.release();
                }
                if state.is_pressed() {
                    let pixel = self.pixel(view, egui).filter(|_| !egui.any_popup_open());
                    self.drag = Some(pixel.map_or(Owner::Panel, |_| Owner::Picture));
                    pixel.into_iter().for_each(|pixel| mouse.press(pixel));
                }
            }
            _ => {}
        }
    }
}
