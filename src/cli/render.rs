//! `shaderpad render`.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::rc::Rc;
use std::time::Duration;

use serde_json::json;

use super::arguments::{DEFAULT_FPS, Moment, Render};
use super::offline::Offline;
use super::{Status, output, wrong_call};
use crate::diagnostic::{Diagnostic, suggestion};
use crate::export::{
    CheckpointFolder, DEFAULT_QUALITY, Depth, Event, ExportSource, Format, Job, Moments, OfflineRenderer, Shot,
};
use crate::glsl::instrument::Goal;
use crate::input::StoredRecording;
use crate::render::{Counts, DebugQuery, Pipeline};

pub fn run(arguments: &Render) -> Result<Status, Diagnostic> {
    // A wrong call is told before the build. Until then, take it that the project has a duration.
    let format = match job(arguments, Some(1.0)) {
        Ok(job) => job.format,
        Err(cause) => return wrong_call(cause),
    };
    let stored = arguments.replay.as_deref().map(StoredRecording::read).transpose()?;
    let recording = stored.as_ref().map(|stored| &stored.recording);
    let (fps, size) = (fps(arguments, format), arguments.moment.size.or(recording.and_then(|played| played.size())));
    let moment = Moment { fps: Some(fps), size, ..arguments.moment.clone() };
    let mut options = arguments.loading.options(&arguments.files);
    options.choices.lifts_constants = recording.is_some_and(|played| played.has_constants());
    let mut offline = match Offline::open(options, &moment, &arguments.machine)? {
        Ok(offline) => offline,
        Err(status) => return Ok(status),
    };
    let duration = offline.renderer.pipeline().duration;
    let played = recording.map(|played| played.end_of_video(fps, duration) - arguments.moment.time);
    let mut job = match job(arguments, played.or(duration)) {
        Ok(job) => job,
        Err(cause) => return wrong_call(cause),
    };
    job.source = match source(arguments, job.format, offline.renderer.pipeline()) {
        Ok(source) => source,
        Err(cause) => return wrong_call(cause),
    };
    if let Some((stored, path)) = stored.zip(arguments.replay.as_deref()) {
        super::replay::attach(stored, path, arguments.force_replay, &mut offline)?;
    }
    if let Some(folder) = &arguments.checkpoints
        && offline.renderer.pipeline().keeps_state
    {
        let opened = CheckpointFolder::open(folder, arguments.checkpoint_every, &offline.playground, &offline.renderer);
        offline.renderer.checkpoints = Some(opened?);
    }
    let stats = arguments.stats.then(|| Stats::of(&mut offline.renderer));
    let outcome = job.run(&mut offline.renderer);
    offline.supervisor.finish();
    outcome?;
    stats.inspect(|stats| output(stats.borrow().json(offline.renderer.pipeline())));
    Ok(Status::Success)
}

fn fps(arguments: &Render, format: Format) -> f64 {
    arguments.moment.fps.unwrap_or(format.frame_rate(DEFAULT_FPS))
}

/// `duration` is the recording's or the project's.
fn job(arguments: &Render, duration: Option<f64>) -> Result<Job, String> {
    let (format, quality) = (Format::of(&arguments.output)?, &arguments.quality);
    let fps = fps(arguments, format);
    if format == Format::Raw && (arguments.stats || std::io::stdout().is_terminal()) {
        return Err("raw frames take standard output, which must be a pipe or a file; so there is no `--stats`".into());
    }
    if quality.quality.is_some() && !format.has_quality() {
        return Err("--quality is for .jpg, .mp4 and .webm".into());
    }
    let lasting = |seconds: f64| {
        let first = (arguments.moment.time * fps).round();
        let [first, end] =
            [first, first + (seconds * fps).round().max(1.0)].map(|frame| u32::try_from(frame as i64).ok());
        first.zip(end).map(|(first, end)| first..end).ok_or("--duration: frames are numbered from 0 to 4294967295")
    };
    let is_pattern = format.is_numbered() && crate::files::numbered(&arguments.output, 0).is_some();
    let has_length = format.is_video() || format == Format::Wav || is_pattern;
    let duration = if has_length { arguments.duration.or(duration) } else { arguments.duration };
    let frames = arguments.frames.clone().or(duration.map(lasting).transpose()?);
    let job = Job {
        output: arguments.output.clone(),
        format,
        moments: frames.map_or(Moments::Time(arguments.moment.time), Moments::Frames),
        source: ExportSource::Screen,
        shot: Shot {
            depth: if quality.depth == 16 { Depth::Sixteen } else { Depth::Eight },
            transparent: quality.transparent,
            supersample: quality.supersample,
            blur: quality.motion_blur,
            shutter: quality.shutter,
            tile: quality.tile,
        },
        quality: quality.quality.unwrap_or(DEFAULT_QUALITY),
        mute: arguments.mute,
        resume: arguments.resume,
    };
    job.check().map(|()| job)
}

fn source(arguments: &Render, format: Format, pipeline: &Pipeline) -> Result<ExportSource, String> {
    let (pass, probe) = arguments.debugged.resolve(pipeline, &arguments.probing)?;
    let goal =
        probe.map(Goal::Probe).or(arguments.heat.then_some(Goal::Heat)).or(arguments.faults.then_some(Goal::Faults));
    let is_picture = !matches!(format, Format::Wav | Format::Bin);
    match (goal, &arguments.target) {
        (Some(goal), _) if !is_picture || format == Format::Exr && goal == Goal::Faults => {
            Err(format!("this picture cannot be written as .{}", format.extension()))
        }
        (Some(goal), _) => Ok(ExportSource::Debugged(DebugQuery { pass, image: Some(goal), ..DebugQuery::default() })),
        _ if arguments.debugged.pass.is_some() => {
            Err("--pass needs --at, --heat or --faults; --target writes a target".into())
        }
        _ if format == Format::Wav => pipeline
            .has_sound()
            .then_some(ExportSource::Screen)
            .ok_or("a .wav file needs a sound shader or a sound".into()),
        (None, None) => is_picture.then_some(ExportSource::Screen).ok_or("a .bin file needs --target".into()),
        (None, Some(name)) => {
            let known: Vec<_> = pipeline.resources.iter().map(|resource| resource.name.as_str()).collect();
            let resource = pipeline
                .resource_named(name)
                .ok_or_else(|| format!("--target: there is no target named `{name}`{}", suggestion(name, &known)))?;
            match (pipeline.buffer(resource).is_some(), is_picture) {
                (true, true) => Err(format!("--target: `{name}` is a buffer, so OUT must end in .bin")),
                (false, false) => Err(format!("--target: `{name}` is a picture, so OUT must end in .png or .exr")),
                _ => Ok(ExportSource::Resource(resource)),
            }
        }
    }
}

#[derive(Default)]
struct Stats {
    /// Each frame's time, and its passes'.
    times: Vec<(Duration, Vec<Duration>)>,
    /// The same, of the tiles and sub-frames of this frame so far.
    unfinished: (Duration, Vec<Duration>),
    /// Of the last that was drawn.
    counts: Vec<Counts>,
}

impl Stats {
    fn of(offline: &mut OfflineRenderer) -> Rc<RefCell<Self>> {
        let stats = Rc::<RefCell<Self>>::default();
        let (own, mut earlier) = (stats.clone(), std::mem::replace(&mut offline.watcher, Box::new(|_| true)));
        offline.renderer.times_passes = true;
        offline.watcher = Box::new(move |event| {
            own.borrow_mut().add(&event);
            earlier(event)
        });
        stats
    }

    fn add(&mut self, event: &Event) {
        match event {
            Event::Drawn(frame) => {
                let (time, passes) = &mut self.unfinished;
                *time += frame.draw_time;
                passes.resize(frame.pass_times.len(), Duration::ZERO);
                passes.iter_mut().zip(&frame.pass_times).for_each(|(sum, time)| *sum += *time);
                self.counts.clone_from(&frame.counts);
            }
            Event::Finished => self.times.push(std::mem::take(&mut self.unfinished)),
            _ => {}
        }
    }

    fn json(&self, pipeline: &Pipeline) -> serde_json::Value {
        let median = |pass: Option<usize>| {
            let mut all: Vec<_> =
                self.times.iter().map(|(frame, passes)| pass.map_or(*frame, |index| passes[index])).collect();
            all.sort();
            all.get(all.len() / 2).map(|time| time.as_micros() as f64 / 1000.0)
        };
        let passes = pipeline.passes.iter().zip(&self.counts).enumerate();
        let passes = passes.map(|(index, (pass, counts))| json!({ "name": pass.name, "draw_calls": counts.draw_calls, "triangles": counts.triangles, "gpu_ms": median(Some(index)) }));
        let meshes = pipeline
            .scene
            .meshes
            .iter()
            .map(|placed| json!({ "name": placed.name, "triangles": placed.mesh().triangles() }));
        json!({ "frames": self.times.len(), "frame_ms": median(None), "passes": passes.collect::<Vec<_>>(), "meshes": meshes.collect::<Vec<_>>() })
    }
}
