use std::sync::Arc;

use glam::{Vec2, uvec2};

use super::*;
use crate::gl::Headless;
use crate::input::Remote;
use crate::playground::{Options, Playground};
use crate::project::Choices;

const PAIR: &str = "uniform vec2 uPair; // range = [2, 4]\nout vec4 color; void main() { color = uPair.xyxy; }";
const CONSTANT: &str = "#define LEVEL 0.5\nout vec4 color; void main() { color = vec4(LEVEL); }";
const CUBE: &str = "[[pass]]\ndraw = ['cube']\n[mesh.cube]\nkind = 'cube'";

/// A project that is built with no window.
struct Open {
    parameters: Parameters,
    pipeline: Arc<Pipeline>,
    playground: Playground,
    _headless: Headless,
    folder: tempfile::TempDir,
}

fn untouched() -> Parameters {
    Parameters::new(Clock::new(0.0, 10.0), Consent::default())
}

fn slot(table: Table, name: &str) -> Slot {
    Slot { table, name: name.into() }
}

impl Open {
    fn new(name: &str, text: &str) -> Self {
        let (folder, headless) = (tempfile::tempdir().unwrap(), Headless::new().unwrap());
        std::fs::write(folder.path().join(name), text).unwrap();
        let mut playground = Playground::new(&headless.gl, Options::of(&folder.path().join(name))).unwrap();
        let pipeline = playground.build().unwrap().0.usable().unwrap();
        Self { parameters: untouched(), pipeline, playground, _headless: headless, folder }
    }

    /// Returns the first control's value.
    fn apply(&mut self, command: Command) -> Value {
        self.run(command);
        self.first_value()
    }

    fn receive(&mut self, remote: Option<Remote>) -> Value {
        if let Some(remote) = remote {
            for command in self.parameters.commands_for(&remote, &self.pipeline).unwrap() {
                self.apply(command);
            }
        }
        self.first_value()
    }

    /// As the window does after a save or a choice.
    fn rebuild(&mut self) {
        let lifts_constants = self.playground.options.choices.lifts_constants;
        self.playground.options.choices = Choices { lifts_constants, ..self.parameters.tuning().choices().clone() };
        self.pipeline = self.playground.build().unwrap().0.usable().unwrap();
        self.parameters.reloaded(&self.pipeline);
    }

    fn write(&mut self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
        self.rebuild();
    }

    fn run(&mut self, command: Command) {
        self.parameters.apply(command, Some(&self.pipeline)).unwrap();
    }

    fn first_value(&self) -> Value {
        self.parameters.tuning().value(&self.pipeline.controls[0]).clone()
    }

    fn unsaved_camera_keys(&self) -> usize {
        let unsaved = self.parameters.tuning().unsaved();
        unsaved.iter().filter(|edit| matches!(edit.slot.table, Table::Camera(_))).count()
    }
}

#[test]
fn the_clock_obeys_within_its_limits_even_with_no_pipeline() {
    let mut parameters = untouched();
    let mut apply = |command| {
        let _ = parameters.apply(command, None);
        let clock = parameters.clock();
        (clock.time(), clock.frame(), clock.speed, clock.playing)
    };
    assert_eq!(apply(Command::Seek(2.0)), (2.0, 20, 1.0, true));
    assert_eq!(apply(Command::Step(5)), (2.5, 25, 1.0, false));
    assert_eq!(apply(Command::Seek(f64::NAN)), (2.5, 25, 1.0, false));
    assert_eq!(apply(Command::SetSpeed(1000.0)), (2.5, 25, 64.0, false));
    assert_eq!(apply(Command::SetSpeed(f64::NAN)), (2.5, 25, 64.0, false));
    assert_eq!(apply(Command::Seek(-1.0)), (0.0, 0, 64.0, false));
    assert_eq!(apply(Command::SetPlaying(true)), (0.0, 0, 64.0, true));
}

#[test]
fn switches_are_kept_and_a_declined_sensor_stays_off() {
    let mut parameters = untouched();
    for (name, skipped) in [("a", true), ("b", true), ("a", false)] {
        parameters.apply(Command::SkipPass { name: name.into(), skipped }, None).unwrap();
    }
    assert_eq!(*parameters.skipped(), HashSet::from(["b".to_owned()]));
    parameters.apply(Command::SetMuted(true), None).unwrap();
    assert!(parameters.is_muted());

    parameters.apply(Command::Decline(Sensor::Webcam), None).unwrap();
    assert!(parameters.has_answered(Sensor::Webcam) && !parameters.has_answered(Sensor::Microphone));
    parameters.apply(Command::Allow(Sensor::Microphone), None).unwrap();
    assert_eq!(parameters.consent(), Consent::default().with(Sensor::Microphone));
}

#[test]
fn a_value_is_set_and_reset_and_a_wrong_one_is_refused() {
    let mut open = Open::new("a.frag", PAIR);
    let pair = slot(Table::Uniforms, "uPair");
    assert_eq!(open.apply(Command::Set(pair.clone(), vec![5.0, 2.0])), [5.0, 2.0]);
    for (name, numbers, cause) in [
        ("uPair", vec![1.0, 2.0, 3.0], "takes 2 numbers, not 3"),
        ("uPair", vec![1.0, 1e40], "cannot hold 1e40"),
        ("uOther", vec![9.0], "no control named `uOther`"),
    ] {
        let refused = open.parameters.apply(Command::Set(slot(Table::Uniforms, name), numbers), Some(&open.pipeline));
        assert!(refused.unwrap_err().ends_with(cause));
        assert_eq!(open.first_value(), [5.0, 2.0]);
    }
    assert_eq!(open.apply(Command::Reset(pair)), [0.0, 0.0]);
    assert!(open.parameters.tuning().unsaved().is_empty());
}

#[test]
fn the_camera_moves_resets_and_is_pinned_only_when_a_mesh_has_moved() {
    let mut open = Open::new("a.toml", CUBE);
    open.apply(Command::MoveCamera(Motion::Drag(Vec2::new(30.0, 0.0)), uvec2(100, 100)));
    assert_ne!(open.unsaved_camera_keys(), 0);
    open.apply(Command::ResetCamera);
    open.apply(Command::PinFraming);
    assert_eq!(open.unsaved_camera_keys(), 0);
    open.apply(Command::Set(slot(Table::Mesh("cube".into()), "position"), vec![2.0, 0.0, 0.0]));
    open.apply(Command::PinFraming);
    assert_eq!(open.unsaved_camera_keys(), 2);
}

#[test]
fn osc_reaches_uniforms_and_the_clock_and_warns_of_other_addresses() {
    let mut open = Open::new("a.frag", PAIR);
    assert_eq!(open.receive(Some(Remote::Osc("uPair".into(), vec![3.0]))), [3.0, 0.0]);
    open.receive(Some(Remote::Osc("time".into(), vec![4.0])));
    open.receive(Some(Remote::Osc("restart".into(), vec![0.0])));
    assert_eq!(open.parameters.clock().time(), 4.0);
    let warning = open.parameters.commands_for(&Remote::Osc("uPairs".into(), vec![1.0]), &open.pipeline).unwrap_err();
    assert!(warning.message.contains("`uPair`"), "{}", warning.message);
}

#[test]
fn a_controller_is_learnt_and_saved_and_sweeps_the_range() {
    let mut open = Open::new("a.frag", PAIR);
    assert_eq!(open.receive(Remote::of_midi(&[0xb0, 7, 127])), [0.0, 0.0]);
    open.apply(Command::LearnMidi(slot(Table::Uniforms, "uPair"), 1));
    assert_eq!(open.receive(Remote::of_midi(&[0x90, 60, 127])), [0.0, 0.0]);
    assert_eq!(open.receive(Remote::of_midi(&[0xb3, 7, 127])), [0.0, 4.0]);
    assert_eq!(open.receive(Remote::of_midi(&[0xb0, 8, 0])), [0.0, 4.0]);
    let project_paths = &open.playground.options.project_paths;
    open.parameters.save(project_paths, &Basis::default()).unwrap();
    assert!(std::fs::read_to_string(&project_paths.project).unwrap().contains("[midi]\nuPair = [-1, 7]"));

    open.parameters = untouched();
    open.pipeline = open.playground.build().unwrap().0.usable().unwrap();
    assert_eq!(open.receive(Remote::of_midi(&[0xb0, 7, 0])), [0.0, 2.0]);
}

#[test]
fn a_controller_steps_through_options_and_follows_a_logarithmic_slider() {
    for (hints, expected) in [
        ("options = [4, 16, 64]", [4.0, 16.0, 64.0]),
        ("log = true, range = [1, 100]", [1.0, 10.0, 100.0]),
        ("log = true, range = [0, 100]", [0.0, 1.0, 100.0]),
        ("log = true", [0.001, 1.0, 1000.0]),
    ] {
        let code = format!("uniform float uA; // {hints}\nout vec4 color; void main() {{ color = vec4(uA); }}");
        let mut open = Open::new("a.frag", &code);
        open.apply(Command::LearnMidi(slot(Table::Uniforms, "uA"), 0));
        for (position, expected) in [0.0, 0.5, 1.0].into_iter().zip(expected) {
            let value = open.receive(Some(Remote::Knob(7, position)))[0];
            assert!((value - expected).abs() < 1e-6, "{hints}: {value} at {position}");
        }
    }
}

#[test]
fn undoing_a_choice_of_source_brings_back_the_tuned_value() {
    let mut open = Open::new("a.frag", PAIR);
    let pair = slot(Table::Uniforms, "uPair");
    open.run(Command::Set(pair.clone(), vec![3.0, 4.0]));
    open.run(Command::SetSource(pair, Setting::Name("resolution".into())));
    for command in [Command::Undo, Command::Redo, Command::Undo] {
        open.rebuild();
        assert_eq!(open.pipeline.controls.is_empty(), command == Command::Undo);
        open.run(command);
    }
    open.rebuild();
    assert_eq!(open.first_value(), [3.0, 4.0]);
    assert_eq!(open.apply(Command::Undo), [0.0, 0.0]);
}

#[test]
fn a_step_waits_while_its_uniform_is_missing() {
    let mut open = Open::new("a.frag", PAIR);
    open.run(Command::Set(slot(Table::Uniforms, "uPair"), vec![3.0, 4.0]));
    open.write("a.frag", CONSTANT);
    assert!(open.parameters.apply(Command::Undo, Some(&open.pipeline)).is_err());
    open.write("a.frag", PAIR);
    assert_eq!(open.first_value(), [3.0, 4.0]);
    assert_eq!(open.apply(Command::Undo), [0.0, 0.0]);
}

#[test]
fn a_snapshot_reaches_a_constant_that_is_compiled_in_or_that_another_has_set() {
    let mut open = Open::new("a.frag", CONSTANT);
    open.write(
        "a.frag.toml",
        "snapshot = { high = { 'a.frag#LEVEL' = 2 }, plain = {} }\n[[pass]]\nfragment = 'a.frag'",
    );
    assert!(open.pipeline.controls.is_empty());
    open.run(Command::RecallSnapshot("high".into()));
    open.playground.options.choices.lifts_constants = true;
    open.rebuild();
    assert_eq!(open.first_value(), [2.0]);
    assert_eq!(open.apply(Command::Undo), [0.5]);

    open.playground.options.snapshot = Some("high".into());
    open.rebuild();
    open.run(Command::TakeSnapshot("copy".into()));
    assert_eq!(open.apply(Command::RecallSnapshot("plain".into())), [0.5]);
    assert_eq!(open.apply(Command::RecallSnapshot("copy".into())), [2.0]);
}
