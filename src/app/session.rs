//! What the window knows of the open file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::action::Leaving;
use super::debugging::Debugging;
use super::readbacks::Readbacks;
use super::unsaved::Unsaved;
use super::view::View;

use crate::debug;
use crate::diagnostic::{Diagnostic, print_line};
use crate::files::{self, Reader, TextSnapshot};
use crate::input::{Inputs, Keyboard, Motion, Mouse, Remote};
use crate::playground::{Build, Command, Parameters, Recorder, UnsavedTexts};
use crate::project::{Basis, CameraKind, Edit, Project, ProjectPaths, Table, Value};
use crate::render::{DebugQuery, DebugSubject, Pipeline, ReadbackRequest, Request};

/// Unknown OSC addresses are not reported once the log has this many messages.
const MOST_NOTES: usize = 20;

pub struct WaitingSave {
    pub since: Instant,
    pub retry_at: Instant,
    /// What to do once it has worked.
    pub leaving: Option<Leaving>,
}

impl WaitingSave {
    pub fn new(leaving: Option<Leaving>) -> Self {
        let now = Instant::now();
        Self { since: now, retry_at: now, leaving }
    }
}

/// What saving the tuned values needs.
#[derive(Default)]
pub struct Saving {
    pub basis: Basis,
    /// A save that waits for another program to finish with the project file.
    pub waiting: Option<WaitingSave>,
    /// Whether a save waits for the next good build of saved files.
    pub waits_for_build: bool,
}

/// A project file that stands for its folder is named by that folder.
pub fn project_name(file: &Path) -> String {
    let whole = files::tidy(&std::path::absolute(file).unwrap_or_else(|_| file.into()));
    let folder = if whole.ends_with(ProjectPaths::IN_FOLDER) { files::folder_of(&whole).file_name() } else { None };
    folder.or(whole.file_name()).unwrap_or_default().to_string_lossy().into_owned()
}

/// What is drawn changes through [`Session::apply`] and with each build. The other public fields are the live inputs,
/// and what the panel and the editors are looking at.
pub struct Session {
    pub project_paths: ProjectPaths,
    /// From the last good build.
    pub pipeline: Option<Arc<Pipeline>>,
    /// What that was built from.
    pub texts: TextSnapshot,
    pub unsaved: Unsaved,
    pub saving: Saving,
    pub parameters: Parameters,
    pub recorder: Recorder,
    /// The frame that a simulation has reached, while it is behind the clock.
    pub catching_up: Option<i64>,

    pub mouse: Mouse,
    pub keyboard: Keyboard,
    /// The size of the picture, which the mouse is counted in.
    pub shown_size: UVec2,

    pub readbacks: Readbacks,
    pub debugging: Debugging,
    /// The sources that editors show values for, each with a pass that has it.
    pub watched_sources: Vec<(usize, PathBuf)>,

    name: String,
    files: Vec<PathBuf>,
    diagnostics: Vec<Diagnostic>,
    project_size: Option<UVec2>,
    /// The time of the last save, until its first frame is shown.
    saved_at: Option<Instant>,
    reload_time: Option<Duration>,
    date: jiff::civil::DateTime,
}

impl Session {
    pub fn new(project_paths: ProjectPaths, parameters: Parameters, unsaved: UnsavedTexts) -> Self {
        Self {
            name: project_name(project_paths.opened()),
            project_paths,
            files: Vec::new(),
            saving: Saving::default(),
            pipeline: None,
            texts: TextSnapshot::default(),
            unsaved: Unsaved::new(unsaved),
            diagnostics: Vec::new(),
            parameters,
            mouse: Mouse::default(),
            keyboard: Keyboard::default(),
            recorder: Recorder::default(),
            catching_up: None,
            debugging: Debugging::default(),
            watched_sources: Vec::new(),
            readbacks: Readbacks::default(),
            project_size: None,
            shown_size: crate::project::DEFAULT_SIZE,
            saved_at: None,
            reload_time: None,
            date: jiff::ZonedDateTime::now().datetime(),
        }
    }

    pub fn name(&self) -> String {
        self.name.clone()
    }

    /// The project file and the code, the nearest first.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The size that the project last asked for.
    pub fn project_size(&self) -> Option<UVec2> {
        self.project_size
    }

    /// Reads that size ahead of the first build, so that the window opens with it.
    pub fn read_project_size(&mut self) {
        let own = Reader::default().read(&self.project_paths.project).ok();
        self.project_size = own.and_then(|own| Project::size_in(&own));
    }

    /// Whether a save has built, and its first frame is still to be shown.
    pub fn is_reloading(&self) -> bool {
        self.saved_at.is_some()
    }

    /// From the last save to its first frame.
    pub fn reload_time(&self) -> Option<Duration> {
        self.reload_time
    }

    /// For keys, widgets and controllers. What they get wrong, such as a number that is out of range, does nothing.
    pub fn apply(&mut self, command: Command) {
        let _ = self.try_apply(command);
    }

    pub fn try_apply(&mut self, command: Command) -> Result<(), String> {
        let (is_seek, is_step) = (matches!(command, Command::Seek(_)), matches!(command, Command::Step(_)));
        let (is_restart, frame) = (matches!(command, Command::Restart), self.parameters.clock().frame());
        let steps_forward = matches!(command, Command::Step(1..));
        self.parameters.apply(command, self.pipeline.as_deref())?;
        if is_restart {
            self.recorder.restart();
        } else if steps_forward {
            self.moved_on_from(frame);
        } else if (is_seek || is_step) && self.keeps_state() {
            self.recorder.align(&mut self.parameters, is_seek);
        }
        Ok(())
    }

    pub fn keeps_state(&self) -> bool {
        self.pipeline.as_ref().is_some_and(|pipeline| pipeline.keeps_state)
    }

    /// Call when the clock has gone forward, which may have made it loop.
    fn moved_on_from(&mut self, frame: i64) {
        if self.parameters.clock().frame() < frame {
            self.recorder.start_loop();
        } else if self.keeps_state() {
            self.recorder.align(&mut self.parameters, false);
        }
    }

    /// Carries out a message from OSC or MIDI.
    pub fn obey(&mut self, remote: &Remote) {
        self.apply(Command::ContinueBurst);
        let Some(pipeline) = &self.pipeline else { return };
        match self.parameters.commands_for(remote, pipeline) {
            Ok(commands) => commands.into_iter().for_each(|command| self.apply(command)),
            Err(warning) if self.diagnostics.len() < MOST_NOTES => self.report(warning),
            Err(_) => {}
        }
    }

    /// A zoom stops short of the surface that is in the middle of the picture.
    pub fn move_camera(&mut self, mut motion: Motion, view: &View) {
        let Some((pipeline, size)) = self.pipeline.as_ref().zip(view.picture_size()) else { return };
        if let Motion::Zoom(factor, _) = &mut motion
            && let Some(rig) = pipeline.main_camera()
            && rig.kind() == CameraKind::Perspective
            && pipeline.scene.meshes.iter().all(|placed| placed.mesh().is_quick_to_cast())
            && let Some(ahead) = self.request(size, 1.0).and_then(|request| request.surface_ahead())
        {
            *factor = self.parameters.camera(rig, pipeline).zoom_short_of(ahead, *factor);
        }
        self.apply(Command::MoveCamera(motion, size));
    }

    pub fn built(&mut self, build: Build, saved_at: Instant) {
        self.unsaved.is_shown = build.pipeline.is_some() && !build.texts.unsaved.is_empty();
        if !self.unsaved.is_shown {
            build.diagnostics.iter().for_each(Diagnostic::print);
        }
        self.list_files(&build);
        self.diagnostics = build.diagnostics;
        if let Some(pipeline) = build.pipeline {
            if let Some(earlier) = &self.pipeline {
                let notes = super::overridden::notes(
                    &self.project_paths,
                    (earlier, &self.saving.basis),
                    (&pipeline, &build.basis),
                );
                notes.into_iter().for_each(|note| self.report(note));
            }
            // Values are saved into the files on disk, and a half-typed size must not resize the window.
            if !self.unsaved.is_shown || self.pipeline.is_none() {
                self.saving.basis = build.basis;
                self.project_size = build.size;
            }
            self.adopt(pipeline);
            self.texts = build.texts;
            if !self.unsaved.is_shown && !self.has_errors() && std::mem::take(&mut self.saving.waits_for_build) {
                self.saving.waiting.get_or_insert(WaitingSave::new(None));
            }
            self.saved_at = Some(saved_at);
        }
    }

    fn list_files(&mut self, build: &Build) {
        // A build that fails may stop before it has read them all.
        let earlier = build.pipeline.is_none().then(|| self.texts.files()).into_iter().flatten();
        let opened = files::tidy(self.project_paths.opened());
        let folder = files::folder_of(&opened);
        self.files = build.texts.files().chain(earlier).map(files::tidy).collect();
        self.files.sort_by_cached_key(|path| (*path != opened, files::folder_of(path) != folder, path.clone()));
        self.files.dedup();
    }

    /// Takes the exact shaders in place of preview shaders. The messages of a later save that failed stay.
    pub fn exact_built(&mut self, build: Build) {
        if !self.has_errors() {
            build.diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
        }
        if let Some(pipeline) = build.pipeline {
            self.adopt(pipeline);
        }
    }

    fn adopt(&mut self, pipeline: Arc<Pipeline>) {
        self.readbacks.reloaded(self.pipeline.as_deref(), &pipeline);
        for edit in self.unsaved.reload(&mut self.parameters, self.pipeline.as_deref(), &pipeline) {
            print_line(format_args!(
                "the tuned {} = {} gave way to the saved file",
                edit.slot.to_string().escape_debug(),
                edit.value
            ));
        }
        self.pipeline = Some(pipeline);
    }

    /// Prints how long the reload took. Call at its first frame, or once it is clear that none will be drawn.
    pub fn reloaded(&mut self) {
        if let Some(saved_at) = self.saved_at.take() {
            let is_first = self.reload_time.replace(saved_at.elapsed()).is_none();
            let verb = if is_first { "loaded" } else { "reloaded" };
            if std::env::var_os("SHADERPAD_COUNT_OBJECTS").is_some() {
                print_line(format_args!("GL objects: {}", crate::gl::object_count()));
            }
            if !self.has_errors() && (is_first || !self.unsaved.is_shown) {
                print_line(format_args!(
                    "{verb} {} in {} ms",
                    self.name().escape_debug(),
                    saved_at.elapsed().as_millis()
                ));
            }
        }
    }

    /// Adds a message that no build gave. It lasts until the next.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            if !self.unsaved.is_shown {
                diagnostic.print();
            }
            self.diagnostics.push(diagnostic);
        }
    }

    /// Call when a value may have changed, so that it is told of however the program ends.
    pub fn keep_for_rescue(&self) {
        super::rescue::keep(&self.project_paths, self.parameters.tuning().unsaved_with_constants());
    }

    /// A camera that has only moved is not worth a question on leaving. Its values are still printed.
    pub fn has_unsaved_work(&self) -> bool {
        let is_camera_move = |edit: &Edit| {
            let has_keyframes = edit.value.is_inline_table();
            matches!(edit.slot.table, Table::Camera(_)) && !has_keyframes
        };
        self.tuned_constants().next().is_some() || !self.parameters.tuning().unsaved().iter().all(is_camera_move)
    }

    pub fn is_loading(&self) -> bool {
        self.pipeline.is_none() && self.diagnostics.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether the build is broken and a shader has been edited, so that it may give a uniform a new value.
    pub fn has_unbuilt_code(&self) -> bool {
        self.has_errors() && self.texts.changed_files().any(|path| path != self.project_paths.project)
    }

    /// Whether saving the tuned values now would clash with unsaved text: the project file's own, or a shader's that
    /// has a uniform which the file on disk lacks.
    pub fn must_save_text_first(&self) -> bool {
        let Some(pipeline) = &self.pipeline else { return false };
        self.unsaved.is_shown
            && (self.texts.unsaved.get(&self.project_paths.project).is_some()
                || !self.unsaved.saved_files_take(&self.parameters.tuning().unsaved(), pipeline))
    }

    /// The names of the files whose unsaved text is drawn.
    pub fn unsaved_names(&self) -> Vec<String> {
        if self.unsaved.is_shown {
            self.texts.unsaved.sources().map(|source| debug::title(source)).collect()
        } else {
            Vec::new()
        }
    }

    pub fn moves(&self) -> bool {
        self.pipeline.as_ref().is_some_and(|pipeline| self.parameters.moves(pipeline))
    }

    pub fn is_animating(&self) -> bool {
        self.parameters.clock().playing && self.moves()
    }

    pub fn tick(&mut self, now: Instant) {
        let frame = self.parameters.clock().frame();
        self.parameters.tick(now);
        self.moved_on_from(frame);
        self.date = jiff::ZonedDateTime::now().datetime();
    }

    pub fn inputs(&self, size: UVec2) -> Inputs {
        let clock = self.parameters.clock();
        Inputs {
            size,
            time: clock.time(),
            delta: clock.delta(),
            frame: clock.frame(),
            fps: clock.fps(),
            date: self.date,
            mouse: self.mouse,
            keyboard: self.keyboard,
            consent: self.parameters.consent(),
            is_live: true,
        }
    }

    pub fn values(&self, pipeline: &Pipeline) -> Vec<Value> {
        self.parameters.tuning().values(&pipeline.controls)
    }

    /// The debugger's own, and the values that editors show for the selected pixel.
    fn debug_query(&self, pipeline: &Pipeline, size: UVec2, values: &[Value]) -> Option<DebugQuery> {
        let mut query = self.debugging.query(pipeline, size, values)?;
        if let Some(DebugSubject::Pixel(_)) = query.subject {
            let watched = self.watched_sources.iter().filter(|(pass, _)| *pass == query.pass);
            query.recorded.extend(watched.map(|(_, path)| debug::line_values_goal(path)));
        }
        Some(query)
    }

    /// The frame that shows things as they stand.
    pub fn request(&self, size: UVec2, scale: f32) -> Option<Request> {
        let pipeline = self.pipeline.clone()?;
        let values = self.values(&pipeline);
        let skipped = pipeline.passes_named(self.parameters.skipped());
        let readback = ReadbackRequest {
            // A sound shader draws three minutes at once, which must not delay the first frame.
            sound: self.reload_time.is_some() && pipeline.sound_target().is_some(),
            debug_query: self.debug_query(&pipeline, size, &values),
            times: self.debugging.is_open,
            ..self.readbacks.request(&pipeline)
        };
        Some(Request {
            values: values.into(),
            tracks: self.parameters.tuning().tracks(&pipeline.controls),
            held_tracks: self.parameters.tuning().held_tracks(&pipeline.controls),
            pipeline,
            inputs: self.inputs(size),
            skipped,
            recording: None,
            scale,
            canvas: Default::default(),
            repeatable: !self.parameters.clock().playing,
            is_low_resolution: false,
            readback,
        })
    }

    pub fn reads_keyboard(&self) -> bool {
        self.pipeline.as_ref().is_some_and(|pipeline| pipeline.reads_keyboard())
    }
}
