//! One repaint of the first window: the picture, then the panel over it.

use std::time::{Duration, Instant};

use super::{Viewer, pointer};
use crate::app::{presses, ui};
use crate::gl;

impl Viewer {
    pub(super) fn paint(&mut self) -> Result<(), gl::Error> {
        self.repaint_at = None;
        self.frames.presenting(&mut self.session);
        if self.view.window.min_element() == 0 {
            return Ok(());
        }
        let (egui, sample) = (self.egui.egui_ctx().clone(), self.sample());
        let mut actions = Vec::new();
        let mut input = self.egui.take_egui_input(&self.context.window);
        presses::split_after_press(self.egui.egui_ctx(), &mut input);
        if let Some(list) = &mut self.widget_list {
            list.count_button_events(&input);
        }
        let mut output = egui.run_ui(input, |root| {
            let (frame, frame_time) = (self.frames.shown.as_deref(), self.frames.draw_time);
            ui::Interface {
                session: &mut self.session,
                view: &mut self.view,
                chrome: &mut self.chrome,
                frame,
                frame_time,
                frame_number: self.frames.shown_number,
                framebuffer: &self.framebuffer,
                sample,
                actions: &mut actions,
            }
            .show(root);
            if self.pointer.is_flying()
                && let Some(motion) = root.input(pointer::flight)
            {
                self.session.move_camera(motion, &self.view);
                root.ctx().request_repaint();
            }
        });
        let widgets = output.platform_output.accesskit_update.take();
        self.egui.handle_platform_output(&self.context.window, output.platform_output);
        self.repaint_after(
            output.viewport_output.values().map(|viewport| viewport.repaint_delay).min().unwrap_or(Duration::MAX),
        );

        // egui panics if its painter cannot make a texture, or if these changes are dropped unused.
        if let Err(error) = self.paint_picture().and_then(|()| self.context.gl.check_reset()) {
            output.textures_delta.clear();
            return Err(error);
        }
        let shapes = egui.tessellate(output.shapes, output.pixels_per_point);
        self.overlay.paint(self.view.window, output.pixels_per_point, &shapes, &mut output.textures_delta);
        self.context.present()?;
        self.painted_at = Instant::now();
        if let Some((list, widgets)) = self.widget_list.as_mut().zip(widgets) {
            list.write(&egui, &widgets);
        }
        // Wayland sends no event for a move to another monitor, but asking is cheap.
        if self.context.is_on_wayland {
            self.follow_monitor();
        }
        if self.frames.shown.is_some() {
            self.frames.live.start_precompiling(&self.context)?;
        }

        self.session.keep_for_rescue();
        actions.into_iter().for_each(|action| self.perform(action));
        Ok(())
    }
}
