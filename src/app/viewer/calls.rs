//! Carries out the calls of `shaderpad ctl`, and answers each once its effect is on the screen.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::{PICTURE_WAIT, Viewer};
use crate::app::action::Leaving;
use crate::app::rescue;
use crate::diagnostic::Diagnostic;
use crate::export::write_screenshot;
use crate::files::{self, ReadError};
use crate::gl::Rect;
use crate::playground::{Command, commands_to_set};
use crate::project::{Override, ProjectPaths};
use crate::server::socket::{Call, FromWindow, Peer, Refusal};

struct Caller {
    peer: Peer,
    number: u64,
}

impl Caller {
    fn answer(self, outcome: Result<Value, Refusal>) {
        self.peer.send(FromWindow::Reply(self.number, outcome));
    }
}

/// What a call gets once its frame is shown.
enum Answer {
    Status,
    Value(String),
    Screenshot(PathBuf),
}

#[derive(Default)]
pub struct Calls {
    waiting_for_build: Vec<(Caller, Call)>,
    waiting_for_frame: Vec<(Caller, Answer)>,
    waiting_for_save: Vec<Caller>,
}

impl Calls {
    pub fn wants_screenshot(&self) -> bool {
        self.waiting_for_frame.iter().any(|(_, answer)| matches!(answer, Answer::Screenshot(_)))
    }

    /// Call when a save is over, with how many values it wrote or why it could not.
    pub fn saved(&mut self, project: &Path, outcome: Result<usize, String>) {
        let outcome = outcome.map(|count| json!({ "file": project.to_string_lossy(), "saved": count }));
        self.waiting_for_save.drain(..).for_each(|caller| caller.answer(outcome.clone().map_err(Refusal::Failed)));
    }
}

fn nothing_built() -> Refusal {
    Refusal::Failed("the window has nothing that compiles; `shaderpad ctl status` shows its errors".into())
}

impl Viewer {
    pub(super) fn take_call(&mut self, peer: Peer, number: u64, call: Call) {
        self.begin_call(Caller { peer, number }, call);
    }

    fn is_opening(&self) -> bool {
        self.settings.options.is_some() && self.session.is_loading()
    }

    fn begin_call(&mut self, caller: Caller, call: Call) {
        let outcome = match call {
            Call::Quit if self.chrome.exporting.is_some() => Err(Refusal::Failed("an export is under way".into())),
            Call::Quit => {
                rescue::tell_unasked();
                return self.leave(Leaving::Quit);
            }
            Call::Open(path) => return self.open_for(caller, &path),
            _ if self.is_opening() => return self.calls.waiting_for_build.push((caller, call)),
            Call::Status if self.frames.shown.is_some() => return caller.answer(Ok(self.status())),
            Call::Status => Ok(Answer::Status),
            Call::Get(name) => return caller.answer(self.value(&name)),
            Call::Describe(names) => return caller.answer(Ok(self.live_values(&names))),
            Call::Set(assignment) => self.set(&assignment),
            Call::Seek(time) => self.command(Command::Seek(time)).map(|()| Answer::Status),
            Call::Restart => self.command(Command::Restart).map(|()| Answer::Status),
            Call::SetPlaying(playing) => self.command(Command::SetPlaying(playing)).map(|()| Answer::Status),
            Call::Screenshot(path) if self.frames.live.reads(&path) => {
                Err(Refusal::Failed(format!("the project reads `{}`; choose another name", path.display())))
            }
            Call::Screenshot(path) => Ok(Answer::Screenshot(path)),
            Call::Save => {
                self.calls.waiting_for_save.push(caller);
                return self.save(None);
            }
        };
        match outcome {
            Ok(answer) => {
                self.frames.demand();
                self.calls.waiting_for_frame.push((caller, answer));
            }
            Err(refusal) => caller.answer(Err(refusal)),
        }
    }

    fn command(&mut self, command: Command) -> Result<(), Refusal> {
        // The frame brings a paint with it, and one before that would only delay it.
        self.repaint_after(PICTURE_WAIT);
        self.session.try_apply(command).map_err(Refusal::WrongCall)
    }

    fn set(&mut self, assignment: &str) -> Result<Answer, Refusal> {
        let assignment: Override = assignment.parse().map_err(Refusal::WrongCall)?;
        self.session.apply(Command::BeginStep);
        let pipeline = self.session.pipeline.as_ref().ok_or_else(nothing_built)?;
        for command in commands_to_set(&assignment, pipeline).map_err(Refusal::WrongCall)? {
            self.command(command)?;
        }
        self.session.keep_for_rescue();
        Ok(Answer::Value(assignment.slot.to_string()))
    }

    fn open_for(&mut self, caller: Caller, path: &Path) {
        let folder = std::env::current_dir().unwrap_or_default();
        let path = path.strip_prefix(folder).map_or(path.into(), |within| Path::new(".").join(within));
        let path = if path == Path::new(".") { path } else { files::tidy(&path) };
        let opened = ProjectPaths::of(&path).opened().to_owned();
        if !opened.exists() {
            return caller.answer(Err(Refusal::Failed(ReadError::Missing.about(&opened).headline())));
        }
        rescue::tell_unasked();
        self.chrome.leaving = None;
        self.leave(Leaving::Open(path));
        self.repaint_after(Duration::ZERO);
        self.calls.waiting_for_build.push((caller, Call::Status));
    }

    /// Call before the next frame is asked for, so that an answer tells of the frame that is shown.
    pub(super) fn answer_calls(&mut self) {
        if !self.is_opening() {
            for (caller, call) in std::mem::take(&mut self.calls.waiting_for_build) {
                self.begin_call(caller, call);
            }
        }
        let can_draw =
            self.session.pipeline.is_some() && self.chrome.gallery.is_none() && self.view.picture_size().is_some();
        if !can_draw {
            self.frames.withdraw_demand();
        }
        if self.frames.is_demanded() {
            return;
        }
        for (caller, answer) in std::mem::take(&mut self.calls.waiting_for_frame) {
            match answer {
                Answer::Status => caller.answer(Ok(self.status())),
                Answer::Value(name) => caller.answer(self.value(&name)),
                Answer::Screenshot(_) if !can_draw || self.frames.has_failed() => {
                    let cause = "there is no picture; `shaderpad ctl status` shows any errors";
                    caller.answer(Err(Refusal::Failed(cause.into())));
                }
                Answer::Screenshot(path) => self.screenshot_for(caller, path),
            }
        }
    }

    /// Goes on waiting while the frame is at a low resolution, or has a preview shader that will be replaced.
    fn screenshot_for(&mut self, caller: Caller, path: PathBuf) {
        let is_exact = self.session.pipeline.as_ref().is_some_and(|pipeline| pipeline.is_exact());
        let is_final = is_exact || self.session.has_errors();
        let frame =
            self.frames.shown.as_ref().filter(|frame| {
                frame.request.scale == 1.0 && is_final && frame.request.pipeline.is_exact() == is_exact
            });
        let Some(frame) = frame else {
            if is_final {
                self.frames.demand();
            }
            return self.calls.waiting_for_frame.push((caller, Answer::Screenshot(path)));
        };
        let size = frame.picture.size();
        let pixels = self.framebuffer.read(&frame.picture, Rect { size, ..Rect::default() });
        std::thread::spawn(move || {
            let written = write_screenshot(&path, size, &pixels).map_err(|error| Refusal::Failed(error.headline()));
            caller.answer(written.map(|()| json!({ "file": path, "size": size.to_array() })));
        });
    }

    fn value(&self, name: &str) -> Result<Value, Refusal> {
        let pipeline = self.session.pipeline.as_ref().ok_or_else(nothing_built)?;
        let inputs = self.session.inputs(self.session.shown_size);
        let value = self.session.parameters.value_named(name, pipeline, &inputs).map_err(Refusal::WrongCall)?;
        Ok(json!({ "name": name, "value": value }))
    }

    fn live_values(&self, names: &[String]) -> Value {
        let (session, inputs) = (&self.session, self.session.inputs(self.session.shown_size));
        let live = |name: &String| session.parameters.live_value(name, session.pipeline.as_ref()?, &inputs);
        json!(names.iter().map(live).collect::<Vec<_>>())
    }

    fn status(&self) -> Value {
        let (session, clock) = (&self.session, self.session.parameters.clock());
        let mut status = json!({
            "file": self.settings.options.is_some().then(|| session.project_paths.opened().to_string_lossy()),
            "ok": !session.has_errors(),
            "time": clock.time(),
            "frame": clock.frame(),
            "playing": clock.playing,
            "diagnostics": session.diagnostics().iter().map(Diagnostic::json).collect::<Vec<_>>(),
        });
        if session.unsaved.is_shown {
            status["unsaved"] = session.unsaved_names().into();
        }
        status
    }
}
