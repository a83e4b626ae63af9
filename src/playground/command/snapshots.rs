//! The commands that take and recall snapshots.
//!
//! A constant is compared with its shader, not with its control's first value, which `--snapshot` may have changed.

use super::{Parameters, constant_controls};
use crate::project::{Animated, Snapshot};
use crate::render::Pipeline;

impl Parameters {
    pub(super) fn take_snapshot(&mut self, name: String, pipeline: &Pipeline) {
        let mut snapshot = Snapshot::new();
        for control in pipeline.controls.iter().filter(|control| !control.momentary && !control.is_constant()) {
            snapshot.insert(control.slot.stored_name().into(), self.shown(control));
        }
        for (constant, control) in constant_controls(pipeline) {
            let shown = self.shown(&control);
            if shown != Animated::Fixed(constant.value.clone()) {
                snapshot.insert(control.slot.stored_name().into(), shown);
            }
        }
        self.tuning.set_snapshot(name, Some(snapshot), pipeline);
    }

    /// A control whose type has changed since keeps its value.
    pub(super) fn recall_snapshot(&mut self, name: &str, pipeline: &Pipeline) -> Result<(), String> {
        let found = self.tuning.snapshots(pipeline).get(name).copied().cloned();
        let snapshot = found.ok_or_else(|| format!("there is no snapshot named `{name}`"))?;
        for control in pipeline.controls.iter().filter(|control| !control.is_constant()) {
            if let Some((_, animated)) = control.entry_in(&snapshot) {
                let _ = self.recall(control, animated);
            }
        }
        for (constant, control) in constant_controls(pipeline) {
            let stored = control.entry_in(&snapshot).map(|(_, animated)| animated.clone());
            let _ = self.assign(&control, stored.unwrap_or_else(|| Animated::Fixed(constant.value.clone())));
        }
        Ok(())
    }
}
