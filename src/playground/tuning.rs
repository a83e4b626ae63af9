//! Values, keyframes, sources and snapshots that were changed in the window: what survives a reload, and what is still to be saved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::glsl::{Scalar, Type};
use crate::project::{
    self, Animated, Basis, Choices, ChosenSource, Define, Edit, ProjectPaths, Saved, Setting, Slot, Snapshot, Table,
    Track, Value,
};
use crate::render::{Control, Pipeline, Tracks, UniformSource};

#[derive(Clone)]
struct Tuned {
    /// As the files last described it, or as a save has since made it.
    control: Control,
    value: Animated,
    /// What it would be after a restart.
    stored: Animated,
}

impl Tuned {
    fn edit(&self) -> Edit {
        Edit {
            slot: self.control.slot.clone(),
            value: animated_as_toml(self.control.kind, &self.value),
            replaces: self.control.written.clone(),
        }
    }

    /// Whether the files still give what they gave when this was tuned or saved.
    fn still_fits(&self, now: &Control) -> bool {
        let then = &self.control;
        let unedited = (then.derived || now.derived) && then.written == now.written;
        // `base` does not show an edit that `--set` hides, or one that spells out the default.
        let is_known = [&self.value, &self.stored].into_iter().any(|value| now.written == Some(value.clone().into()));
        let is_typed = then.slot == now.slot && now.written.is_some() && now.written != then.written && !is_known;
        then.kind == now.kind && !is_typed && (unedited || [&then.untuned(), &self.stored].contains(&&now.untuned()))
    }
}

#[derive(Clone, Default)]
pub struct Tuning {
    tuned: BTreeMap<Slot, Tuned>,
    /// The values that hide a control's keyframes for now. They are not saved until they are keyed. With each is the
    /// track that the files gave then.
    held: BTreeMap<Slot, (Value, Option<Track>)>,
    /// The snapshots that were taken or removed since the last save.
    snapshots: BTreeMap<String, Option<Snapshot>>,
    /// The buttons that were pressed, each with the frame that has seen the press.
    pressed: BTreeMap<Slot, Option<i64>>,
    choices: Choices,
    /// The value that each chosen macro had until it was first chosen.
    earlier_macros: BTreeMap<(String, String), Option<String>>,
}

impl Tuning {
    fn tuned(&self, control: &Control) -> Option<&Animated> {
        self.tuned.get(&control.slot).filter(|tuned| tuned.control.kind == control.kind).map(|tuned| &tuned.value)
    }

    /// Keyframes do not count here; see [`Self::value_at`].
    pub fn value<'a>(&'a self, control: &'a Control) -> &'a Value {
        match (self.held(control), self.tuned(control)) {
            (Some(value), _) | (None, Some(Animated::Fixed(value))) => value,
            (None, _) => &control.base,
        }
    }

    pub fn value_at(&self, control: &Control, time: f64) -> Value {
        match self.followed_track(control) {
            Some(track) => track.value_at(time),
            None => self.value(control).clone(),
        }
    }

    /// Its value or its keyframes, as a save would write them.
    pub fn animated(&self, control: &Control) -> Animated {
        self.tuned(control).cloned().unwrap_or_else(|| control.untuned())
    }

    pub fn track<'a>(&'a self, control: &'a Control) -> Option<&'a Track> {
        self.tuned(control).map_or(control.track.as_ref(), Animated::track)
    }

    fn followed_track<'a>(&'a self, control: &'a Control) -> Option<&'a Track> {
        if self.held(control).is_some() { None } else { self.track(control) }
    }

    /// The keyframes that these controls follow now.
    pub fn tracks(&self, controls: &[Control]) -> Tracks {
        let track = |(index, control): (usize, &Control)| Some((index, self.followed_track(control)?.clone()));
        Arc::new(controls.iter().enumerate().filter_map(track).collect())
    }

    /// The keyframes that held values hide.
    pub fn held_tracks(&self, controls: &[Control]) -> Tracks {
        let held = controls.iter().enumerate().filter(|(_, control)| self.held(control).is_some());
        Arc::new(held.filter_map(|(index, control)| Some((index, self.track(control)?.clone()))).collect())
    }

    /// The value that hides its keyframes, if it was tuned and not yet keyed.
    pub fn held(&self, control: &Control) -> Option<&Value> {
        let (value, _) = self.held.get(&control.slot)?;
        (value.len() == control.base.len() && self.track(control).is_some()).then_some(value)
    }

    /// Has every control follow its keyframes again.
    pub fn release_held(&mut self) {
        self.held.clear();
    }

    /// Whether it differs from what the files give.
    pub fn is_changed(&self, control: &Control) -> bool {
        self.held(control).is_some() || self.tuned(control).is_some_and(|tuned| *tuned != control.untuned())
    }

    /// Whether any keyframes, sources or macros differ from what the files give.
    pub fn has_more_than_values(&self, controls: &[Control]) -> bool {
        !self.choices.sources.is_empty()
            || !self.choices.macros.is_empty()
            || controls.iter().any(|control| self.track(control) != control.track.as_ref())
    }

    /// The project's snapshots, with the changes that are not saved yet.
    pub fn snapshots<'a>(&'a self, pipeline: &'a Pipeline) -> BTreeMap<&'a str, &'a Snapshot> {
        let saved = pipeline.snapshots.iter().filter(|(name, _)| !self.snapshots.contains_key(*name));
        let taken = self.snapshots.iter().filter_map(|(name, snapshot)| Some((name, snapshot.as_ref()?)));
        saved.chain(taken).map(|(name, snapshot)| (name.as_str(), snapshot)).collect()
    }

    /// `None` removes it.
    pub fn set_snapshot(&mut self, name: String, snapshot: Option<Snapshot>, pipeline: &Pipeline) {
        if pipeline.snapshots.get(&name) == snapshot.as_ref() {
            self.snapshots.remove(&name);
        } else {
            self.snapshots.insert(name, snapshot);
        }
    }

    /// One for each of these controls.
    pub fn values(&self, controls: &[Control]) -> Vec<Value> {
        let is_pressed = |control: &Control| control.momentary && self.pressed.contains_key(&control.slot);
        controls
            .iter()
            .map(|control| if is_pressed(control) { vec![1.0] } else { self.value(control).clone() })
            .collect()
    }

    pub fn frame_begun(&mut self, frame: i64) {
        self.pressed.values_mut().for_each(|seen_in| *seen_in = Some(frame));
    }

    /// Releases the buttons that a frame has seen pressed, unless that frame is `kept`. Says whether any was released.
    pub fn release_buttons(&mut self, kept: Option<i64>) -> bool {
        let count = self.pressed.len();
        self.pressed.retain(|_, seen_in| seen_in.is_none() || *seen_in == kept);
        self.pressed.len() < count
    }

    /// If the control has keyframes, they stay, and the value is held in their place.
    pub fn set(&mut self, control: &Control, value: &[f64]) {
        if control.momentary {
            if value.iter().any(|&number| number != 0.0) {
                self.pressed.insert(control.slot.clone(), None);
            }
            return;
        }
        let value: Value = value
            .iter()
            .take(control.kind.components())
            .map(|&number| Control::nearest(control.kind, number))
            .collect();
        if value != control.base && !value.iter().all(|number| number.is_finite()) {
            return;
        }
        if self.track(control).is_some() {
            self.held.insert(control.slot.clone(), (value, control.track.clone()));
        } else {
            self.assign(control, Animated::Fixed(value));
        }
    }

    /// Replaces both its value and its keyframes.
    pub fn assign(&mut self, control: &Control, value: Animated) {
        self.held.remove(&control.slot);
        match self.tuned.get_mut(&control.slot).filter(|tuned| tuned.control.kind == control.kind) {
            Some(tuned) => tuned.value = value,
            None => drop(
                self.tuned
                    .insert(control.slot.clone(), Tuned { control: control.clone(), value, stored: control.untuned() }),
            ),
        }
    }

    /// What the next build must be given.
    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    pub fn set_source(&mut self, uniform: &UniformSource, setting: Setting) {
        self.reset_source(&uniform.slot);
        self.tuned.remove(&uniform.slot);
        let toml = match &setting {
            Setting::Name(text) => toml_edit::Value::from(text.as_str()),
            Setting::Control(hints) => as_toml(uniform.kind, hints.value.as_deref().unwrap_or_default()),
        };
        let chosen = ChosenSource { setting, toml: toml.to_string(), written: uniform.written.clone() };
        self.choices.sources.insert(uniform.slot.clone(), chosen);
    }

    pub fn reset_source(&mut self, slot: &Slot) {
        if self.choices.sources.remove(slot).is_some() {
            self.tuned.remove(slot);
        }
    }

    /// `key` is the names of a pass and of a macro, whose value is `built` in the last build.
    pub fn set_macro(&mut self, key: (String, String), define: Option<Define>, built: Option<String>) {
        if !self.choices.macros.contains_key(&key) {
            self.earlier_macros.insert(key.clone(), built);
        }
        if self.earlier_macros[&key].as_ref() == define.as_ref().map(|define| &define.text) {
            self.reset_macro(&key);
        } else {
            self.choices.macros.insert(key, define);
        }
    }

    pub fn reset_macro(&mut self, key: &(String, String)) {
        self.choices.macros.remove(key);
    }

    /// Call after a reload. An entry that was edited in the file replaces the chosen source.
    pub fn sources_reloaded(&mut self, uniforms: &[UniformSource]) {
        self.choices.sources.retain(|slot, chosen| {
            uniforms.iter().find(|uniform| uniform.slot == *slot).is_none_or(|now| now.written == chosen.written)
        });
    }

    /// Makes the next save write this control's value, though it has not changed.
    pub fn pin(&mut self, control: &Control) {
        let value = self.animated(control);
        self.tuned.insert(
            control.slot.clone(),
            Tuned { control: control.clone(), value, stored: Animated::Fixed(Vec::new()) },
        );
    }

    /// Call after a reload. A value whose uniform is gone is kept in case the uniform comes back. A value that was
    /// edited in a file replaces the tuned one, which is returned if it was not saved.
    pub fn reloaded(&mut self, controls: &[Control]) -> Vec<Edit> {
        self.held.retain(|slot, (_, then)| controls.iter().all(|now| now.slot != *slot || now.track == *then));
        let mut earlier = std::mem::take(&mut self.tuned);
        earlier.retain(|_, tuned| tuned.value != tuned.control.untuned() || tuned.value != tuned.stored);
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        earlier.values().for_each(|tuned| by_name.entry(&tuned.control.slot.name).or_default().push(tuned));
        let (mut met, mut kept) = (BTreeSet::new(), BTreeSet::new());
        for control in controls {
            // A control changes its slot when passes come to agree or disagree about it.
            let moved = |then: &Control| {
                then.passes.iter().any(|pass| control.passes.contains(pass))
                    && controls.iter().all(|now| now.slot != then.slot)
            };
            let namesakes = by_name.get(&control.slot.name).into_iter().flatten();
            for tuned in namesakes.filter(|tuned| tuned.control.slot == control.slot || moved(&tuned.control)) {
                met.insert(&tuned.control.slot);
                // A constant that was written back has its tuned value in the file.
                if (tuned.still_fits(control) || control.is_constant() && control.untuned() == tuned.value)
                    && !self.tuned.contains_key(&control.slot)
                {
                    kept.insert(&tuned.control.slot);
                    // `--set` can hide a saved value from `base`.
                    let saved = control.written == Some(tuned.value.clone().into());
                    let stored = if saved { tuned.value.clone() } else { control.untuned() };
                    self.tuned.insert(
                        control.slot.clone(),
                        Tuned { control: control.clone(), value: tuned.value.clone(), stored },
                    );
                }
            }
        }
        self.tuned.extend(
            earlier.iter().filter(|(slot, _)| !met.contains(slot)).map(|(slot, tuned)| (slot.clone(), tuned.clone())),
        );
        met.difference(&kept)
            .map(|slot| &earlier[*slot])
            .filter(|tuned| tuned.value != tuned.stored)
            .map(Tuned::edit)
            .collect()
    }

    pub fn forget_constants(&mut self) {
        self.tuned.retain(|_, tuned| !tuned.control.is_constant());
    }

    /// All that would be lost if the program ended now.
    pub fn unsaved_with_constants(&self) -> Vec<Edit> {
        let constants = self.tuned.values().filter(|tuned| tuned.control.is_constant() && tuned.value != tuned.stored);
        self.unsaved().into_iter().chain(constants.map(Tuned::edit)).collect()
    }

    /// What a save would write into the project file.
    pub fn unsaved(&self) -> Vec<Edit> {
        let mut edits: Vec<_> = self
            .tuned
            .values()
            .filter(|tuned| tuned.value != tuned.stored && !tuned.control.is_constant())
            .map(Tuned::edit)
            .collect();
        for (slot, chosen) in &self.choices.sources {
            if chosen.written.as_ref() != Some(&chosen.setting)
                && edits.iter().all(|edit| edit.slot != *slot)
                && let Ok(value) = chosen.toml.parse()
            {
                edits.push(Edit { slot: slot.clone(), value, replaces: chosen.written.clone() });
            }
        }
        for ((pass, name), define) in &self.choices.macros {
            let slot = Slot { table: Table::Defines(pass.clone()), name: name.clone() };
            edits.push(Edit { slot, value: define.as_ref().map_or(false.into(), Define::to_toml), replaces: None });
        }
        for (name, snapshot) in &self.snapshots {
            let slot = Slot { table: Table::Snapshots, name: name.clone() };
            edits.push(Edit { slot, value: snapshot.as_ref().map_or(false.into(), snapshot_as_toml), replaces: None });
        }
        edits
    }

    /// Writes what is unsaved. Returns the edits that gave way to one made in the file meanwhile, or `None` if
    /// another program is saving that file.
    pub fn save(&mut self, project_paths: &ProjectPaths, basis: &Basis) -> Result<Option<Vec<Edit>>, Diagnostic> {
        let edits = self.unsaved();
        let Saved::Done(written) = project::save(project_paths, basis, &edits)? else { return Ok(None) };
        let mut passed_over = Vec::new();
        for (written, edit) in written.into_iter().zip(edits) {
            let was_chosen = match &edit.slot.table {
                Table::Defines(pass) => self.choices.macros.remove(&(pass.clone(), edit.slot.name.clone())).is_some(),
                Table::Snapshots => {
                    self.snapshots.remove(&edit.slot.name);
                    false
                }
                _ => self.choices.sources.remove(&edit.slot).is_some(),
            };
            if !written {
                self.tuned.remove(&edit.slot);
                passed_over.push(edit);
                continue;
            }
            if let Some(tuned) = self.tuned.get_mut(&edit.slot) {
                tuned.stored = tuned.value.clone();
                tuned.control.written = Some(tuned.value.clone().into());
            }
            if was_chosen {
                self.choices.saved_names.insert(edit.slot.name);
            }
        }
        Ok(Some(passed_over))
    }
}

fn animated_as_toml(kind: Type, animated: &Animated) -> toml_edit::Value {
    match animated {
        Animated::Fixed(value) => as_toml(kind, value),
        Animated::Keyed(track) => track.to_toml(),
    }
}

fn snapshot_as_toml(snapshot: &Snapshot) -> toml_edit::Value {
    let float = Type::vector(Scalar::Float, 1);
    snapshot.iter().map(|(name, animated)| (name.as_str(), animated_as_toml(float, animated))).collect()
}

pub(super) fn as_toml(kind: Type, value: &[f64]) -> toml_edit::Value {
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
        let (slot, kind) = (Slot { table: Table::Uniforms, name: "uGain".into() }, Type::vector(Scalar::Float, 1));
        Control {
            slot,
            kind,
            base: vec![base],
            track: None,
            range: None,
            color: false,
            momentary: false,
            appearance: Default::default(),
            written: None,
            precedence: Default::default(),
            derived: false,
            passes: vec!["a".into(), "b".into()],
        }
    }

    #[test]
    fn a_value_outlives_reloads_until_the_file_changes_it() {
        let mut tuning = Tuning::default();
        tuning.set(&control(1.0), &[f64::from(0.1f32)]);
        tuning.reloaded(&[]);
        tuning.reloaded(&[control(1.0)]);
        assert_eq!((tuning.value(&control(1.0))[0], tuning.unsaved().len()), (0.1, 1));
        tuning.reloaded(&[control(2.0)]);
        assert_eq!((tuning.value(&control(2.0))[0], tuning.unsaved().len()), (2.0, 0));
    }

    #[test]
    fn a_value_follows_its_pass_when_a_shared_control_splits_and_merges() {
        let own = |pass: &str, base| Control {
            slot: Slot { table: Table::PassUniforms(pass.into()), name: "uGain".into() },
            passes: vec![pass.into()],
            ..control(base)
        };
        let mut tuning = Tuning::default();
        tuning.set(&control(1.0), &[5.0]);
        let split = [own("a", 1.0), own("b", 2.0)];
        tuning.reloaded(&split);
        assert_eq!((split.each_ref().map(|control| tuning.value(control)[0]), tuning.unsaved().len()), ([5.0, 2.0], 1));
        tuning.reloaded(&[control(1.0)]);
        assert_eq!((tuning.value(&control(1.0))[0], tuning.unsaved().len()), (5.0, 1));
        assert_eq!(tuning.reloaded(&[control(3.0)]).len(), 1);
    }

    #[test]
    fn a_typed_value_wins_though_the_control_starts_where_it_did() {
        let mut tuning = Tuning::default();
        tuning.set(&control(1.0), &[5.0]);
        assert_eq!(tuning.reloaded(&[Control { written: Some(vec![0.9].into()), ..control(1.0) }]).len(), 1);
        assert!(tuning.unsaved().is_empty());
    }

    #[test]
    fn a_slip_in_a_comment_does_not_cost_the_value() {
        let mut tuning = Tuning::default();
        tuning.set(&control(1.0), &[5.0]);
        tuning.reloaded(&[Control { derived: true, ..control(0.0) }]);
        tuning.reloaded(&[control(1.0)]);
        assert_eq!(tuning.value(&control(1.0)), &[5.0]);
    }

    #[test]
    fn a_save_that_was_undone_in_the_file_is_unsaved_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut tuning = Tuning::default();
        tuning.set(&control(1.0), &[5.0]);
        tuning.save(&ProjectPaths::of(&folder.path().join("a.frag")), &Basis::default()).unwrap();
        tuning.reloaded(&[control(1.0)]);
        assert_eq!(tuning.unsaved().iter().map(|edit| &edit.replaces).collect::<Vec<_>>(), [&None]);
    }

    #[test]
    fn tuning_may_go_on_before_a_save_has_come_back_as_a_reload() {
        let folder = tempfile::tempdir().unwrap();
        let project_paths = ProjectPaths::of(&folder.path().join("it's \"a\".frag"));
        let mut tuning = Tuning::default();
        for value in [0.5, 0.25] {
            tuning.set(&control(1.0), &[value]);
            assert!(
                std::iter::repeat_with(|| tuning.save(&project_paths, &Basis::default()).unwrap())
                    .flatten()
                    .next()
                    .unwrap()
                    .is_empty()
            );
            assert_eq!(tuning.unsaved().len(), 0);
        }
        tuning.set(&control(1.0), &[3.0]);
        tuning.reloaded(&[control(0.25)]);
        assert_eq!(tuning.value(&control(0.25)), &[3.0]);
        let saved: toml::Table = std::fs::read_to_string(&project_paths.project).unwrap().parse().unwrap();
        assert_eq!(saved["uniforms"]["uGain"].as_float(), Some(0.25));
        assert_eq!(saved["pass"][0]["fragment"].as_str(), Some("it's \"a\".frag"));
    }
}
