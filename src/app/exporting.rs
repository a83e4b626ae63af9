//! Exports from the window. They run on a thread and a context of their own, so editing can go on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use glam::UVec2;

use super::session::Session;
use crate::diagnostic::Diagnostic;
use crate::export::{
    DEFAULT_QUALITY, Depth, Event, ExportSource, Format, Job, Moments, OfflineRenderer, Shot, WindowSnapshot,
};
use crate::input::{InputRecording, Inputs};
use crate::playground::{Live, Options, Playground, Tuning};
use crate::share::{ShareFormat, TunedValues, share};
use crate::{files, gl};

/// The panel and the live picture wait behind each slice.
const SLICE_TIME: Duration = Duration::from_millis(12);
/// The length of a video, if the project has no duration.
const USUAL_SECONDS: f64 = 5.0;

/// What the export dialog is set to.
#[derive(Clone)]
pub struct ExportSettings {
    pub format: Format,
    /// If given, the project itself is written, and not a picture of it.
    pub shared_as: Option<ShareFormat>,
    /// For an image format: whether to write a numbered sequence instead of the frame that is shown.
    pub numbered: bool,
    /// For a single image: whether to use the window's feedback state instead of running again from frame 0.
    pub keeps_feedback: bool,
    /// Whether frames take the inputs that were recorded, instead of the present ones.
    pub replays: bool,
    pub size: UVec2,
    pub seconds: [f64; 2],
    /// Whether the user has set `seconds`. Until then they follow the project or the recording.
    pub has_own_time: bool,
    pub fps: f64,
    pub shot: Shot,
    pub path: String,
    pub is_typed: bool,
}

impl ExportSettings {
    pub fn new(size: UVec2, fps: f64) -> Self {
        Self {
            format: Format::Png,
            shared_as: None,
            numbered: false,
            keeps_feedback: true,
            replays: false,
            size,
            seconds: [0.0, USUAL_SECONDS],
            has_own_time: false,
            fps,
            shot: Shot::default(),
            path: String::new(),
            is_typed: false,
        }
    }

    /// Sets the time to all of the recording if that is replayed, and else to the project's duration.
    pub fn fit_time(&mut self, session: &Session) {
        let (fps, duration) = (self.format.frame_rate(self.fps), session.parameters.clock().duration());
        let played = session.recorder.with_performance(|recording| {
            let seconds = [recording.seconds().start, recording.end_of_video(fps, duration)];
            (!recording.seconds().is_empty()).then_some(seconds.map(|time| (time * fps).round() / fps))
        });
        self.seconds = played.filter(|_| self.replays).unwrap_or([0.0, duration.unwrap_or(USUAL_SECONDS)]);
        self.has_own_time = false;
    }

    pub fn has_frames(&self) -> bool {
        self.numbered || !self.format.is_numbered()
    }

    /// Whether it goes on from the window's own state.
    pub fn takes_state(&self, session: &Session) -> bool {
        self.keeps_feedback && !self.has_frames() && session.keeps_state()
    }

    /// Whether it draws other frames than the one that is shown.
    pub fn can_replay(&self, session: &Session) -> bool {
        self.format != Format::Wav && (self.has_frames() || session.keeps_state() && !self.keeps_feedback)
    }

    /// The picture's size and the render scale. State that has the window's size keeps it, and only the screen is
    /// drawn larger or smaller, to fit the size that was asked for.
    pub fn size_and_scale(&self, session: &Session) -> (UVec2, f32) {
        let follows_picture = session.pipeline.as_ref().is_some_and(|pipeline| pipeline.state_follows_picture());
        if !self.takes_state(session) || !follows_picture || self.size == session.shown_size {
            return (self.size, 1.0);
        }
        // The drawn size is rounded up, which must not add a pixel.
        (session.shown_size, ((self.size.as_vec2() - 0.25) / session.shown_size.as_vec2()).min_element())
    }

    /// It is empty for a folder.
    fn extension(&self) -> &'static str {
        self.shared_as.map_or(self.format.extension(), ShareFormat::extension)
    }

    /// The path that is typed, with `~` expanded as a shell would.
    fn output(&self) -> PathBuf {
        let typed = Path::new(self.path.trim());
        std::env::home_dir().zip(typed.strip_prefix("~").ok()).map_or(typed.into(), |(home, rest)| home.join(rest))
    }

    /// Where the project is written in this format.
    pub fn shared_output(&self, format: ShareFormat) -> Result<PathBuf, String> {
        let output = self.output();
        match format {
            _ if output.as_os_str().is_empty() => Err("it needs a name".into()),
            ShareFormat::Folder if ShareFormat::of(&output) != format => Err("a folder's name has no extension".into()),
            ShareFormat::Folder => Ok(output),
            _ if ShareFormat::of(&output) != format => {
                Err(format!("the file's name must end in .{}", self.extension()))
            }
            _ if !Path::new(".").join(files::folder_of(&output)).is_dir() => Err("its folder does not exist".into()),
            _ => Ok(output),
        }
    }

    /// Follows a change of format. A name that was typed is kept, but for its extension.
    pub fn reformat(&mut self, session: &Session) {
        if self.is_typed {
            self.path = Path::new(&self.path).with_extension(self.extension()).display().to_string()
        } else {
            self.rename(session)
        }
    }

    /// Chooses a name that is free, beside what is open.
    pub fn rename(&mut self, session: &Session) {
        let (opened, extension) = (session.project_paths.opened(), self.extension());
        let path = match self.shared_as {
            Some(ShareFormat::Folder) => files::free_name(opened, ""),
            None if self.numbered && self.format.is_numbered() => {
                files::free_name(opened, "").join(format!("%04d.{extension}"))
            }
            _ => files::free_name(opened, &format!(".{extension}")),
        };
        self.path = path.display().to_string();
        self.is_typed = false;
    }

    /// Choices that the format has no use for are left out. `time` is the moment that is shown.
    pub fn job(&self, time: f64) -> Result<Job, String> {
        let (format, output) = (self.format, self.output());
        if Format::of(&output) != Ok(format) {
            return Err(format!("the file's name must end in .{}", format.extension()));
        }
        let [first, end] = self.seconds.map(|time| (time * format.frame_rate(self.fps)).round() as u32);
        if self.has_frames() && end <= first {
            return Err("the end must come after the start".into());
        }
        let depth = if format.has_16_bits() { self.shot.depth } else { Depth::Eight };
        let job = Job {
            output,
            format,
            moments: if self.has_frames() { Moments::Frames(first..end) } else { Moments::Time(time) },
            source: ExportSource::Screen,
            shot: Shot { depth, transparent: self.shot.transparent && format.has_alpha(), ..self.shot },
            quality: DEFAULT_QUALITY,
            mute: false,
            resume: false,
        };
        if !job.is_sequence() && !job.folder().is_dir() {
            return Err("its folder does not exist".into());
        }
        job.check().map(|()| job)
    }
}

/// An export that is under way.
pub struct Progress {
    pub output: PathBuf,
    started: Instant,
    share: Mutex<f64>,
    cancelled: AtomicBool,
}

impl Progress {
    fn begin(output: PathBuf) -> Arc<Self> {
        Arc::new(Self { output, started: Instant::now(), share: Mutex::default(), cancelled: AtomicBool::default() })
    }

    pub fn share(&self) -> f64 {
        *self.share.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn seconds_left(&self) -> Option<f64> {
        Some(self.share())
            .filter(|&share| share > 0.0)
            .map(|share| self.started.elapsed().as_secs_f64() * (1.0 / share - 1.0))
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

impl Session {
    /// A value that was tuned while paused, and never keyed, must not freeze its animation in an export.
    fn tuning_when_playing(&self) -> Tuning {
        let mut tuning = self.parameters.tuning().clone();
        if !self.parameters.clock().playing {
            tuning.release_held();
        }
        tuning
    }

    /// With `state_of`, feedback goes on from that worker's.
    pub fn snapshot(&self, options: Options, inputs: Inputs, state_of: Option<&Live>) -> WindowSnapshot {
        WindowSnapshot {
            options,
            texts: self.texts.clone(),
            tuning: self.parameters.tuning().clone(),
            skipped: self.parameters.skipped().clone(),
            inputs,
            recording: self.recorder.recording().clone(),
            checkpoint: state_of.map(Live::checkpoint),
        }
    }
}

/// The session as it was when the export began.
struct Task {
    job: Job,
    snapshot: WindowSnapshot,
    scale: f32,
    replayed: Option<InputRecording>,
    /// Whether it is of the frame that the snapshot's inputs belong to.
    is_live_moment: bool,
    progress: Arc<Progress>,
}

type Export = Box<dyn FnOnce(&gl::Context) -> Result<(), Diagnostic> + Send>;

/// Its thread stays for good, since Mesa's software driver may crash when a shared context ends.
pub struct Exporter(Sender<Export>);

impl Exporter {
    pub fn start(
        context: gl::Worker,
        done: impl Fn(Result<(), Diagnostic>) + Send + 'static,
    ) -> Result<Self, gl::Error> {
        let (sender, tasks) = mpsc::channel::<Export>();
        let failed = || Err(gl::Error::WorkerPanicked.into());
        context.spawn("export", move |gl| {
            for task in tasks {
                done(
                    gl.clone()
                        .map_err(Into::into)
                        .and_then(|gl| catch_unwind(AssertUnwindSafe(|| task(gl))).unwrap_or_else(|_| failed())),
                );
            }
        })?;
        Ok(Self(sender))
    }

    pub fn begin(
        &self,
        settings: &ExportSettings,
        job: Job,
        mut options: Options,
        session: &Session,
        live: &Live,
    ) -> Arc<Progress> {
        let progress = Progress::begin(job.output.clone());
        let (size, scale) = settings.size_and_scale(session);
        let mut inputs =
            Inputs { fps: job.format.frame_rate(settings.fps), ..session.inputs(session.shown_size).at_size(size) };
        inputs.mouse.frame_begun();
        let replays = settings.replays && settings.can_replay(session);
        options.choices.lifts_constants |= replays && session.recorder.with_performance(InputRecording::has_constants);
        let mut snapshot = session.snapshot(options, inputs, settings.takes_state(session).then_some(live));
        if settings.has_frames() {
            snapshot.tuning = session.tuning_when_playing();
        }
        let task = Task {
            job,
            snapshot,
            scale,
            replayed: replays.then(|| session.recorder.with_performance(InputRecording::clone)),
            is_live_moment: !settings.has_frames() && !replays,
            progress: progress.clone(),
        };
        let _ = self.0.send(Box::new(move |gl| task.run(gl)));
        progress
    }

    /// Does what `convert` does, with all that is tuned.
    pub fn begin_sharing(&self, output: PathBuf, options: Options, session: &Session) -> Arc<Progress> {
        let (texts, tuning) = (session.texts.clone(), session.tuning_when_playing());
        let progress = Progress::begin(output);
        let own = progress.clone();
        let _ = self.0.send(Box::new(move |gl| {
            let mut playground = Playground::new(gl, options)?;
            let pipeline = playground.build_snapshot(&texts)?.usable()?;
            let mut edits = tuning.unsaved();
            let mut given = playground.given_edits(&pipeline);
            given.retain(|given| edits.iter().all(|edit| edit.slot != given.slot));
            edits.append(&mut given);
            let tuned = TunedValues {
                values: &tuning.values(&pipeline.controls),
                tracks: &tuning.tracks(&pipeline.controls),
                edits: &edits,
            };
            if own.is_cancelled() {
                return Err(Diagnostic::error("the export was cancelled"));
            }
            share(gl, &playground, &pipeline, tuned, &[], &own.output)?.notes.iter().for_each(Diagnostic::print);
            Ok(())
        }));
        progress
    }
}

impl Task {
    fn run(self, gl: &gl::Context) -> Result<(), Diagnostic> {
        let mut playground = Playground::new(gl, self.snapshot.options.clone())?;
        let build = playground.build_snapshot(&self.snapshot.texts)?;
        let mut offline = OfflineRenderer::new(gl, &playground, &build, SLICE_TIME)?;
        self.snapshot.apply_to(&mut offline)?;
        if let Some(recording) = self.replayed {
            offline.replay(recording, None);
        }
        offline.request.scale = self.scale;
        offline.is_live_moment = self.is_live_moment;
        offline.watcher = Box::new(move |event| {
            match event {
                Event::Progress(share) => *self.progress.share.lock().unwrap_or_else(PoisonError::into_inner) = share,
                Event::Note(note) => note.print(),
                _ => {}
            }
            !self.progress.is_cancelled()
        });
        self.job.run(&mut offline)
    }
}
