//! Brings the window back after the driver has reset the GPU, which takes every context and all their objects.

use super::{Viewer, start_workers};
use crate::app::frames::Frames;
use crate::gl::{self, Framebuffer, Overlay};
use crate::render::FullScreenShader;

impl Viewer {
    /// The session stays as it is, with its tuned values.
    pub(super) fn recover(&mut self) -> Result<(), gl::Error> {
        self.overlay.destroy();
        self.context.renew()?;
        let gl = &self.context.gl;
        self.overlay = Overlay::new(gl)?;
        self.overlay.restore_fonts(self.egui.egui_ctx());
        self.chrome.forget_textures();
        self.screen = FullScreenShader::new(gl)?;
        self.framebuffer = Framebuffer::new(gl)?;
        self.inspecting = None;
        self.comparing = None;
        self.lens = None;
        self.exporter = None;
        self.debuggers = Default::default();
        self.session.debugging.frozen = None;
        self.session.debugging.repainted = true;
        self.session.catching_up = None;
        let live = start_workers(&self.context, &self.settings, Some(&self.frames.live), &self.proxy)?;
        self.frames = Frames::new(live, self.frames.period);
        self.announce("The GPU was reset. Tuned values are kept".into());
        Ok(())
    }
}
