//! All that a user can change while a project runs, and the one way to change it.
//!
//! Keys, widgets, mouse gestures, OSC, MIDI and `ctl` each make a [`Command`] for [`Parameters::apply`]. The other methods
//! that change anything follow the passing of frames, a reload or a save.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::Instant;

use glam::UVec2;

use super::Tuning;
use super::history::History;
use crate::diagnostic::Diagnostic;
use crate::glsl::Constant;
use crate::input::{Camera, Clock, Consent, Motion, Sensor};
use crate::project::{Animated, Basis, CameraKind, Define, Edit, ProjectPaths, Setting, Slot, Snapshot, Table, Value};
use crate::render::{Control, Pipeline, SceneCamera, ValuesAt};

mod snapshots;
#[cfg(test)]
mod tests;

pub const SPEEDS: RangeInclusive<f64> = 1.0 / 64.0..=64.0;
/// In seconds.
const LATEST_TIME: f64 = 1e9;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Tunes a uniform, a MIDI mapping, or a key of a mesh or a camera. If it has keyframes, the value takes their
    /// place until it is keyed or the clock is moved.
    Set(Slot, Value),
    /// Replaces a control's value and its keyframes.
    Assign(Slot, Animated),
    /// Goes back to its keyframes if it was tuned away from them, and else to what the files give.
    Reset(Slot),
    /// Makes the control's value a key at the clock's time.
    AddKey(Slot),
    /// The same, for the place and the zoom of the main camera.
    KeyView,
    /// By its index. If it is the only one, the control keeps its value.
    RemoveKey(Slot, usize),
    /// Keeps the values and keyframes of all controls under this name. A constant is kept only if its value
    /// is not its shader's.
    TakeSnapshot(String),
    /// `None` removes it.
    SetSnapshot(String, Option<Snapshot>),
    RecallSnapshot(String),
    Undo,
    Redo,
    /// The changes that follow are a new step of the history, as when a button goes down.
    BeginStep,
    /// The same, unless it comes soon after the last of its kind, as the messages from a turning knob do.
    ContinueBurst,
    /// Gives a uniform a source or an expression, or makes it a control with this first value.
    SetSource(Slot, Setting),
    /// Goes back to the source that the files give.
    ResetSource(Slot),
    /// With no `define`, the macro is left undefined.
    SetMacro {
        pass: String,
        name: String,
        define: Option<Define>,
    },
    /// Goes back to what the project and the command line say of it.
    ResetMacro {
        pass: String,
        name: String,
    },
    /// Moves the main camera by a gesture on a picture of this size.
    MoveCamera(Motion, UVec2),
    ResetCamera,
    /// If a mesh was moved, has the next save also write the cameras that frame the meshes automatically. They would
    /// otherwise follow the mesh, and seem to undo the move.
    PinFraming,
    SetPlaying(bool),
    /// To a time in seconds.
    Seek(f64),
    /// Pauses, and moves by this many frames.
    Step(i64),
    SetSpeed(f64),
    /// Goes to time 0. Unlike a seek, it also ends the recording of what was played.
    Restart,
    SkipPass {
        name: String,
        skipped: bool,
    },
    SetMuted(bool),
    Allow(Sensor),
    /// The user is not asked about this sensor again.
    Decline(Sensor),
    /// Maps the next MIDI controller that moves to this component of this uniform.
    LearnMidi(Slot, usize),
    StopLearningMidi,
}

/// The tuned values, the clock and the switches of one open project.
pub struct Parameters {
    pub(super) tuning: Tuning,
    pub(super) clock: Clock,
    pub(super) history: History,
    skipped: HashSet<String>,
    muted: bool,
    consent: Consent,
    declined: Consent,
    learning: Option<(Slot, usize)>,
}

/// With those that hold MIDI mappings.
fn all_controls(pipeline: &Pipeline) -> impl Iterator<Item = &Control> {
    pipeline.controls.iter().chain(pipeline.knobs.iter().map(|(_, knob)| knob))
}

/// Each constant that can be tuned. Undo or a snapshot may tune one that is still compiled in, so that gets a control
/// too. The next build then makes it a uniform.
pub(super) fn constant_controls(pipeline: &Pipeline) -> Vec<(&Constant, Cow<'_, Control>)> {
    let constants = &pipeline.constants;
    if constants.first_control.is_some() || constants.are_refused {
        let lifted = constants.with_controls(&pipeline.controls);
        return lifted.map(|(constant, control)| (constant, Cow::Borrowed(control))).collect();
    }
    let control = |constant: &Constant| {
        let slot = Slot { table: Table::Constants(constant.owner()), name: constant.name.clone() };
        Cow::Owned(Control::plain(slot, constant.kind, constant.value.clone()))
    };
    constants.all().iter().map(|constant| (constant, control(constant))).collect()
}

pub(super) fn control_at<'a>(slot: &Slot, pipeline: Option<&'a Pipeline>) -> Result<Cow<'a, Control>, String> {
    let mut found =
        pipeline.into_iter().flat_map(all_controls).find(|control| control.slot == *slot).map(Cow::Borrowed);
    if found.is_none() && matches!(slot.table, Table::Constants(_)) {
        let mut controls = pipeline.into_iter().flat_map(constant_controls).map(|(_, control)| control);
        found = controls.find(|control| control.slot == *slot);
    }
    found.ok_or_else(|| format!("the picture uses no control named `{slot}`"))
}

/// Whether `control` can take these numbers. Those for integers are rounded.
pub(super) fn check_value(control: &Control, numbers: &[f64]) -> Result<(), String> {
    let (slot, kind, count) = (&control.slot, control.kind, control.base.len());
    if numbers.len() != count {
        let wanted = if count == 1 { "1 number".into() } else { format!("{count} numbers") };
        return Err(format!("`{slot}` has type {kind}, which takes {wanted}, not {}", numbers.len()));
    }
    match numbers.iter().find(|&&number| !(number as f32).is_finite()) {
        Some(number) => Err(format!("`{slot}` has type {kind}, which cannot hold {number:e}")),
        None => Ok(()),
    }
}

impl Parameters {
    pub fn new(clock: Clock, consent: Consent) -> Self {
        Self {
            tuning: Tuning::default(),
            clock,
            history: History::default(),
            skipped: HashSet::new(),
            muted: false,
            consent,
            declined: Consent::default(),
            learning: None,
        }
    }

    /// `pipeline` is the last that built. A command with a wrong name or value changes nothing.
    pub fn apply(&mut self, command: Command, pipeline: Option<&Pipeline>) -> Result<(), String> {
        let before = pipeline.map(|pipeline| self.before(&command, pipeline)).unwrap_or_default();
        let stands_alone = command.is_a_whole_step();
        self.execute(command, pipeline)?;
        if let Some(pipeline) = pipeline {
            self.remember(before, stands_alone, pipeline);
        }
        Ok(())
    }

    /// Leaves no step in the history.
    pub(super) fn execute(&mut self, command: Command, pipeline: Option<&Pipeline>) -> Result<(), String> {
        let control_at = |slot: &Slot| control_at(slot, pipeline);
        let built = || pipeline.ok_or("nothing is built yet");
        let time = self.clock.time();
        let main_camera = || pipeline.zip(pipeline.and_then(Pipeline::main_camera)).ok_or("the picture uses no camera");
        match command {
            Command::Set(slot, numbers) => {
                let control = control_at(&slot)?;
                check_value(&control, &numbers)?;
                self.tuning.set(&control, &numbers);
            }
            Command::Reset(slot) => self.reset(&*control_at(&slot)?),
            Command::Assign(slot, animated) => self.assign(&*control_at(&slot)?, animated)?,
            Command::AddKey(slot) => self.add_key(&*control_at(&slot)?, built()?),
            Command::KeyView => {
                let (pipeline, rig) = main_camera()?;
                self.key_view(rig, pipeline);
            }
            Command::RemoveKey(slot, index) => self.remove_key(&*control_at(&slot)?, index)?,
            Command::TakeSnapshot(name) => self.take_snapshot(name, built()?),
            Command::SetSnapshot(name, snapshot) => self.tuning.set_snapshot(name, snapshot, built()?),
            Command::RecallSnapshot(name) => self.recall_snapshot(&name, built()?)?,
            Command::Undo => self.undo(built()?)?,
            Command::Redo => self.redo(built()?)?,
            Command::BeginStep => self.history.end_step(),
            Command::ContinueBurst => self.history.continue_burst(Instant::now()),
            Command::SetSource(slot, setting) => {
                let found =
                    pipeline.into_iter().flat_map(|pipeline| &pipeline.sources).find(|source| source.slot == slot);
                self.tuning
                    .set_source(found.ok_or_else(|| format!("the picture uses no uniform named `{slot}`"))?, setting);
            }
            Command::ResetSource(slot) => self.tuning.reset_source(&slot),
            Command::SetMacro { pass, name, define } => {
                let mut switches = pipeline.into_iter().flat_map(|pipeline| pipeline.switches.all());
                let found = switches.find(|switch| switch.name == name && switch.passes.contains(&pass));
                let built =
                    found.ok_or_else(|| format!("the pass `{pass}` tests no macro named `{name}`"))?.value.clone();
                self.tuning.set_macro((pass, name), define, built);
            }
            Command::ResetMacro { pass, name } => self.tuning.reset_macro(&(pass, name)),
            Command::MoveCamera(motion, size) => {
                let (pipeline, rig) = main_camera()?;
                let mut camera = self.camera(rig, pipeline);
                camera.apply(motion, size);
                for (control, value) in rig.values(&camera) {
                    self.tuning.set(&pipeline.controls[control], &value);
                }
            }
            Command::ResetCamera => {
                let (pipeline, rig) = main_camera()?;
                for control in rig.controls.iter().flatten().map(|&control| &pipeline.controls[control]) {
                    // Its keys are more than a view, so they stay.
                    if self.tuning.track(control).is_none() || self.tuning.held(control).is_some() {
                        self.reset(control);
                    }
                }
            }
            Command::PinFraming => pipeline.into_iter().for_each(|pipeline| self.pin_framing(pipeline)),
            Command::SetPlaying(playing) => {
                if playing && !self.clock.playing {
                    self.tuning.release_held();
                }
                self.clock.playing = playing;
            }
            Command::Seek(number) | Command::SetSpeed(number) if !number.is_finite() => {
                return Err(format!("the clock cannot take {number}"));
            }
            Command::Seek(time) => self.clock.seek(time.clamp(0.0, LATEST_TIME)),
            Command::Step(frames) => self.clock.step(frames),
            Command::SetSpeed(speed) => self.clock.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end()),
            Command::SkipPass { name, skipped: true } => _ = self.skipped.insert(name),
            Command::SkipPass { name, skipped: false } => _ = self.skipped.remove(&name),
            Command::Restart => return self.apply(Command::Seek(0.0), pipeline),
            Command::SetMuted(muted) => self.muted = muted,
            Command::Allow(sensor) => self.consent = self.consent.with(sensor),
            Command::Decline(sensor) => self.declined = self.declined.with(sensor),
            Command::LearnMidi(slot, component) => self.learning = Some((slot, component)),
            Command::StopLearningMidi => self.learning = None,
        }
        if self.clock.time() != time {
            self.tuning.release_held();
        }
        Ok(())
    }

    fn pin_framing(&mut self, pipeline: &Pipeline) {
        let moves_mesh = |edit: &Edit| matches!(edit.slot.table, Table::Mesh(_)) && edit.slot.name != "instances";
        if !self.tuning.unsaved().iter().any(moves_mesh) {
            return;
        }
        let rigs = pipeline.scene.cameras.iter().filter(|rig| rig.kind() != CameraKind::Flat);
        let framing =
            rigs.flat_map(|rig| rig.controls[..2].iter().flatten()).map(|&control| &pipeline.controls[control]);
        framing.filter(|control| control.written.is_none()).for_each(|control| self.tuning.pin(control));
    }

    /// At the clock's time.
    pub fn value(&self, control: &Control) -> Value {
        self.tuning.value_at(control, self.clock.time())
    }

    /// As it stands at the clock's time.
    pub fn camera(&self, rig: &SceneCamera, pipeline: &Pipeline) -> Camera {
        let (values, tracks) = (self.tuning.values(&pipeline.controls), self.tuning.tracks(&pipeline.controls));
        rig.camera(ValuesAt { values: &values, tracks: &tracks, time: self.clock.time() })
    }

    /// Whether the picture changes with the clock, counting keyframes that are not saved yet.
    pub fn moves(&self, pipeline: &Pipeline) -> bool {
        pipeline.moves() || pipeline.controls.iter().any(|control| self.tuning.track(control).is_some())
    }

    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// The names of the passes that are switched off.
    pub fn skipped(&self) -> &HashSet<String> {
        &self.skipped
    }

    pub fn is_muted(&self) -> bool {
        self.muted
    }

    pub fn consent(&self) -> Consent {
        self.consent
    }

    /// Whether the user has either allowed or declined this sensor.
    pub fn has_answered(&self, sensor: Sensor) -> bool {
        self.consent.allows(sensor) || self.declined.allows(sensor)
    }

    /// The uniform, and the component of it, that waits for a MIDI controller.
    pub fn learning(&self) -> Option<&(Slot, usize)> {
        self.learning.as_ref()
    }

    /// Moves the clock on to a frame that begins `now`.
    pub fn tick(&mut self, now: Instant) {
        self.clock.tick(now);
    }

    /// Call while no frames are drawn, so that the gap does not count as time played.
    pub fn hold_clock(&mut self) {
        self.clock.hold();
    }

    /// See [`Clock::align`].
    pub fn align_clock(&mut self, frame: i64, time: f64) {
        self.clock.align(frame, time);
    }

    /// Notes that this frame sees the buttons that are pressed.
    pub fn frame_begun(&mut self, frame: i64) {
        self.tuning.frame_begun(frame);
    }

    /// See [`Tuning::release_buttons`].
    pub fn release_buttons(&mut self, kept: Option<i64>) -> bool {
        self.tuning.release_buttons(kept)
    }

    /// See [`Tuning::reloaded`].
    pub fn reloaded(&mut self, pipeline: &Pipeline) -> Vec<Edit> {
        self.clock.set_duration(pipeline.duration);
        self.tuning.sources_reloaded(&pipeline.sources);
        self.tuning.reloaded(&all_controls(pipeline).cloned().collect::<Vec<_>>())
    }

    /// Call when the tuned constants have been written into their shaders.
    pub fn forget_constants(&mut self) {
        self.tuning.forget_constants();
    }

    /// See [`Tuning::save`].
    pub fn save(&mut self, project_paths: &ProjectPaths, basis: &Basis) -> Result<Option<Vec<Edit>>, Diagnostic> {
        self.tuning.save(project_paths, basis)
    }
}
