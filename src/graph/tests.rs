use super::resource::{ResourceKind, screen};
use super::*;
use crate::diagnostic::{Source, Span};

const A: usize = 1;
const B: usize = 2;

fn place() -> Span {
    Span::new(&Source::new("test", ""), 0..0)
}

/// The screen, and the targets `a` and `b`.
fn resources() -> GraphResources {
    let screen = screen(place(), 1);
    let [a, b] = ["a", "b"].map(|name| {
        let kind = ResourceKind::Target(screen.target().unwrap().clone());
        GraphResource::new(ResourceId::Named(name.into()), place(), kind)
    });
    GraphResources::of(vec![screen, a, b])
}

/// A full-screen pass.
fn pass(name: &str, sampled: &[usize], output: usize) -> Pass {
    let mut uses = vec![PassUsage { covered: true, ..PassUsage::new(output, false, true) }];
    for &resource in sampled {
        PassUsage { sampled: true, ..PassUsage::new(resource, true, false) }.add_to(&mut uses);
    }
    Pass {
        name: name.into(),
        place: place(),
        clear: None,
        once: false,
        repeat: 1,
        layers: Some(1),
        draws: 0..0,
        outputs: vec![output],
        uses,
        sized_by: Some(output),
        into_cube: false,
        is_shifted: false,
        writes_storage: false,
    }
}

struct TestFrame {
    resources: GraphResources,
    passes: Vec<Pass>,
    /// The name of the pass whose shader differs from the first.
    edited: &'static str,
}

impl TestFrame {
    fn new(passes: Vec<Pass>) -> Self {
        let mut resources = resources();
        resources.find_state(&passes);
        Self { resources, passes, edited: "" }
    }

    fn state(&self) -> Vec<usize> {
        self.graph().state().collect()
    }
}

impl FrameInputs for TestFrame {
    fn graph(&self) -> FrameGraph<'_> {
        FrameGraph { resources: &self.resources.all, passes: &self.passes }
    }

    fn is_skipped(&self, _: usize) -> bool {
        false
    }

    fn is_captured(&self, _: usize) -> bool {
        false
    }

    fn wants_sound(&self) -> bool {
        false
    }

    fn initial_data_hash(&self, _: &GraphResource) -> u64 {
        0
    }

    fn layout_hash(&self, _: &GraphResource) -> u64 {
        0
    }

    fn pass_hash(&self, pass: &Pass) -> u64 {
        hash((&pass.name, pass.name == self.edited))
    }

    fn edit_hash(&self, pass: &Pass) -> u64 {
        self.pass_hash(pass)
    }
}

impl Contents for [Versions; 3] {
    fn versions(&mut self, resource: usize) -> &mut Versions {
        &mut self[resource]
    }

    fn clear(&mut self, _: usize) {}
}

#[derive(Default)]
struct Player {
    schedule: Schedule,
    contents: [Versions; 3],
}

impl Player {
    /// Which passes are run, if the first `done` have already updated the state.
    fn play(&mut self, frame: &TestFrame, done: usize) -> Vec<bool> {
        self.schedule.start(frame, &mut self.contents, done, true);
        self.schedule.finish(&mut self.contents);
        self.schedule.runs.clone()
    }
}

#[test]
fn a_target_is_state_only_if_it_is_read_before_it_is_written() {
    assert!(TestFrame::new(vec![pass("draw", &[], A), pass("show", &[A], SCREEN)]).state().is_empty());
    assert_eq!(TestFrame::new(vec![pass("show", &[A], SCREEN), pass("draw", &[], A)]).state(), [A]);
    assert_eq!(TestFrame::new(vec![pass("step", &[B], B), pass("blur", &[B], A)]).state(), [B]);
}

#[test]
fn passes_into_one_target_share_one_depth_buffer() {
    let mut resources = resources();
    for color in [A, SCREEN, A] {
        resources.add_shared_depth(color);
    }
    assert_eq!([SCREEN, A, B].map(|color| resources.shared_depth(color)), [Some(4), Some(3), None]);
    assert_eq!(resources.all[4].id, ResourceId::SharedDepth(Box::new(ResourceId::Screen)));
    assert!(resources.is_depth(3) && !resources.all[3].on_screen && resources.all[4].on_screen);
}

#[test]
fn an_edit_runs_only_its_pass_and_those_that_depend_on_it() {
    let mut frame = TestFrame::new(vec![pass("draw", &[], A), pass("blur", &[A], B), pass("show", &[B], SCREEN)]);
    let mut player = Player::default();
    assert_eq!(player.play(&frame, 0), [true, true, true]);
    assert_eq!(player.play(&frame, 0), [false, false, true]);
    frame.edited = "blur";
    assert_eq!(player.play(&frame, 0), [false, true, true]);
    frame.edited = "draw";
    assert_eq!(player.play(&frame, 0), [true, true, true]);
}

#[test]
fn state_is_seeded_once_and_updated_once_a_frame() {
    let seed = Pass { once: true, ..pass("seed", &[], A) };
    let frame = TestFrame::new(vec![seed, pass("step", &[A], A), pass("show", &[A], SCREEN)]);
    let mut player = Player::default();
    assert_eq!(player.play(&frame, 0), [true, true, true]);
    assert_eq!(player.play(&frame, 0), [false, true, true]);
    assert_eq!(player.play(&frame, 2), [false, false, true]);
}

#[test]
fn supersampling_shifts_a_picture_only_once() {
    let mut passes = [pass("draw", &[], A), pass("show", &[A], SCREEN)];
    mark_shifted(&mut passes, &resources().all);
    assert_eq!(passes.map(|pass| pass.is_shifted), [true, false]);
}
