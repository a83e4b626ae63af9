//! What the window keeps while it draws an editor's unsaved text, so that the text costs nothing if it is never saved.

use crate::playground::{Command, Parameters, UnsavedTexts};
use crate::project::{Animated, Edit, Slot};
use crate::render::{Control, Pipeline};

/// A tuned value that has given way to a value in unsaved text.
struct Displaced {
    /// As it was before.
    control: Control,
    value: Animated,
    edit: Edit,
}

#[derive(Default)]
pub struct Unsaved {
    pub texts: UnsavedTexts,
    /// Whether the last build was good, and made of unsaved text.
    pub is_shown: bool,
    /// Those of the last good build that had no unsaved text.
    saved_controls: Vec<Control>,
    displaced: Vec<Displaced>,
}

fn control_at<'a>(controls: &'a [Control], slot: &Slot) -> Option<&'a Control> {
    controls.iter().find(|control| control.slot == *slot)
}

impl Unsaved {
    pub fn new(texts: UnsavedTexts) -> Self {
        Self { texts, ..Self::default() }
    }

    /// Fits the tuned values to a new build. Returns those that have given way to a saved file.
    pub fn reload(&mut self, parameters: &mut Parameters, earlier: Option<&Pipeline>, now: &Pipeline) -> Vec<Edit> {
        let before = parameters.tuning().clone();
        let mut given_way = parameters.reloaded(now);
        // A value comes back once the text is as it was.
        for displaced in std::mem::take(&mut self.displaced) {
            let Displaced { control: then, value, .. } = &displaced;
            match control_at(&now.controls, &then.slot) {
                Some(control) if control.kind == then.kind && control.untuned() == then.untuned() => {
                    let _ = parameters.apply(Command::Assign(then.slot.clone(), value.clone()), Some(now));
                }
                _ if self.is_shown => self.displaced.push(displaced),
                Some(control) if control.untuned() == *value => {}
                _ => given_way.push(displaced.edit),
            }
        }
        if !self.is_shown {
            self.saved_controls.clone_from(&now.controls);
            return given_way;
        }
        for edit in given_way {
            if let Some(control) = earlier.and_then(|earlier| control_at(&earlier.controls, &edit.slot)) {
                self.displaced.push(Displaced { control: control.clone(), value: before.animated(control), edit });
            }
        }
        Vec::new()
    }

    /// Whether the files on disk have a control of the same type for each of these values.
    pub fn saved_files_take(&self, edits: &[Edit], shown: &Pipeline) -> bool {
        edits.iter().filter_map(|edit| control_at(&shown.controls, &edit.slot)).all(|control| {
            control_at(&self.saved_controls, &control.slot).is_some_and(|saved| saved.kind == control.kind)
        })
    }
}
