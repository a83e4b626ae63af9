//! Moves the main camera, by tuning its controls.

use super::session::Session;
use super::view::View;
use crate::input::Motion;
use crate::project::{CameraKind, Table};

impl Session {
    pub fn move_camera(&mut self, mut motion: Motion, view: &View) {
        let Some((pipeline, size)) = self.pipeline.clone().zip(view.picture_size()) else { return };
        let Some(rig) = pipeline.main_camera() else { return };
        let mut camera = rig.camera(&self.values(&pipeline));
        if let Motion::Zoom(factor, _) = &mut motion
            && camera.kind == CameraKind::Perspective
            && pipeline.scene.meshes.iter().all(|placed| placed.mesh().is_quick_to_cast())
            && let Some(ahead) = self.request(size, 1.0).and_then(|request| request.surface_ahead())
        {
            *factor = camera.zoom_short_of(ahead, *factor);
        }
        camera.apply(motion, size);
        rig.values(&camera).for_each(|(control, value)| self.tuning.set(&pipeline.controls[control], &value));
    }

    /// A camera that frames the meshes would follow one that was moved and saved, and seem to undo the move.
    pub fn pin_framing(&mut self) {
        let Some(pipeline) = &self.pipeline else { return };
        if self
            .tuning
            .unsaved()
            .iter()
            .any(|edit| matches!(edit.slot.table, Table::Mesh(_)) && edit.slot.name != "instances")
        {
            let rigs = pipeline.scene.cameras.iter().filter(|rig| rig.kind() != CameraKind::Flat);
            let framing =
                rigs.flat_map(|rig| rig.controls[..2].iter().flatten()).map(|&control| &pipeline.controls[control]);
            framing.filter(|control| control.written.is_none()).for_each(|control| self.tuning.pin(control));
        }
    }

    pub fn reset_camera(&mut self) {
        let Some(pipeline) = &self.pipeline else { return };
        for &control in pipeline.main_camera().iter().flat_map(|rig| rig.controls.iter().flatten()) {
            self.tuning.set(&pipeline.controls[control], &pipeline.controls[control].base);
        }
    }
}
