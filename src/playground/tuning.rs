//! Values that were tuned in the panel: what survives a reload, and what is still to be saved.

use std::collections::BTreeMap;

use crate::diagnostic::Diagnostic;
use crate::glsl::{Scalar, Type};
use crate::project::{self, Edit, Home, Slot, Value};
use crate::render::Control;

struct Tuned {
    /// As the files last described it.
    control: Control,
    value: Value,
    /// What was written to the project, until a reload brings it back.
    saved: Option<Value>,
}

impl Tuned {
    fn is_unsaved(&self) -> bool {
        self.value != *self.saved.as_ref().unwrap_or(&self.control.base)
    }
}

#[derive(Default)]
pub struct Tuning {
    tuned: BTreeMap<Slot, Tuned>,
}

impl Tuning {
    pub fn value<'a>(&'a self, control: &'a Control) -> &'a Value {
        self.tuned
            .get(&control.slot)
            .filter(|tuned| tuned.control.kind == control.kind)
            .map_or(&control.base, |tuned| &tuned.value)
    }

    pub fn set(&mut self, control: &Control, value: &[f64]) {
        if value.iter().any(|number| number.is_nan()) {
            return;
        }
        let value = value.iter().map(|&number| Control::nearest(control.kind, number)).collect();
        match self.tuned.get_mut(&control.slot).filter(|tuned| tuned.control.kind == control.kind) {
            Some(tuned) => tuned.value = value,
            None => {
                drop(self.tuned.insert(control.slot.clone(), Tuned { control: control.clone(), value, saved: None }))
            }
        }
    }

    /// Follows a reload. A value gives way if the files changed it; one whose uniform is gone waits for its return.
    pub fn reloaded(&mut self, controls: &[Control]) {
        for control in controls {
            let Some(tuned) = self.tuned.get_mut(&control.slot) else { continue };
            if tuned.saved.as_ref() == Some(&control.base) {
                (tuned.control, tuned.saved) = (control.clone(), None);
            } else if (tuned.control.kind, &tuned.control.base) != (control.kind, &control.base) {
                self.tuned.remove(&control.slot);
            } else if tuned.saved.is_none() {
                tuned.control = control.clone();
            }
        }
    }

    pub fn unsaved(&self) -> Vec<Edit> {
        let edit = |tuned: &Tuned| Edit {
            slot: tuned.control.slot.clone(),
            value: as_toml(tuned.control.kind, &tuned.value),
            replaces: tuned.saved.clone().map(Into::into).or_else(|| tuned.control.written.clone()),
        };
        self.tuned.values().filter(|tuned| tuned.is_unsaved()).map(edit).collect()
    }

    pub fn unsaved_count(&self) -> usize {
        self.tuned.values().filter(|tuned| tuned.is_unsaved()).count()
    }

    /// Writes what is unsaved. Returns the edits that gave way to one made in the file meanwhile.
    pub fn save(&mut self, home: &Home) -> Result<Vec<Edit>, Diagnostic> {
        let edits = self.unsaved();
        let mut passed_over = Vec::new();
        for (written, edit) in project::save(home, &edits)?.into_iter().zip(edits) {
            if let Some(tuned) = self.tuned.get_mut(&edit.slot).filter(|_| written) {
                tuned.saved = Some(tuned.value.clone());
            } else {
                self.tuned.remove(&edit.slot);
                passed_over.push(edit);
            }
        }
        Ok(passed_over)
    }
}

fn as_toml(kind: Type, value: &[f64]) -> toml_edit::Value {
    let scalar = |&number: &f64| match kind.scalar {
        Scalar::Bool => toml_edit::Value::from(number != 0.0),
        Scalar::Int | Scalar::Uint => (number as i64).into(),
        Scalar::Float => number.into(),
    };
    let list = |numbers: &[f64]| numbers.iter().map(scalar).collect::<toml_edit::Value>();
    match value {
        [single] => scalar(single),
        _ if kind.is_matrix() => value.chunks(kind.rows).map(list).collect(),
        _ => list(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn control(base: f64) -> Control {
        let (slot, kind) = (Slot { pass: None, name: "uGain".into() }, Type::vector(Scalar::Float, 1));
        Control { slot, kind, base: vec![base], range: None, color: false, written: None }
    }

    #[test]
    fn a_value_outlives_reloads_until_the_file_changes_it() {
        let mut tuning = Tuning::default();
        tuning.set(&control(1.0), &[f64::from(0.1f32)]);
        tuning.reloaded(&[]);
        tuning.reloaded(&[control(1.0)]);
        assert_eq!((tuning.value(&control(1.0))[0], tuning.unsaved_count()), (0.1, 1));
        tuning.reloaded(&[control(2.0)]);
        assert_eq!((tuning.value(&control(2.0))[0], tuning.unsaved_count()), (2.0, 0));
    }

    #[test]
    fn tuning_may_go_on_before_a_save_has_come_back_as_a_reload() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::of(&folder.path().join("it's \"a\".frag"));
        let mut tuning = Tuning::default();
        for value in [0.5, 0.25] {
            tuning.set(&control(1.0), &[value]);
            assert!(tuning.save(&home).unwrap().is_empty());
            assert_eq!(tuning.unsaved_count(), 0);
        }
        tuning.set(&control(1.0), &[3.0]);
        tuning.reloaded(&[control(0.25)]);
        assert_eq!(tuning.value(&control(0.25)), &[3.0]);
        let saved: toml::Table = std::fs::read_to_string(&home.project).unwrap().parse().unwrap();
        assert_eq!(saved["uniforms"]["uGain"].as_float(), Some(0.25));
        assert_eq!(saved["pass"][0]["fragment"].as_str(), Some("it's \"a\".frag"));
    }
}
