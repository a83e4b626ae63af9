//! `shaderpad render`.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::arguments::Render;
use super::offline::Offline;
use super::{Status, output};
use crate::diagnostic::{Diagnostic, print_line, suggestion};
use crate::export;
use crate::files::{self, cannot_write, numbered};

use crate::glsl::Scalar;
use crate::glsl::instrument::Goal;

use crate::render::{Field, Frame, Pipeline, Question, Renderer, Request};

pub fn run(arguments: &Render) -> Result<Status, Diagnostic> {
    let is_sound = arguments.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("wav"));
    let frames = arguments.frames.clone().filter(|_| !is_sound);
    if frames.is_some() && numbered(&arguments.output, 0).is_none() {
        Diagnostic::error("with --frames, OUT needs a pattern for the number, as in frame-%04d.png").print();
        return Ok(Status::WrongCall);
    }
    let mut offline = match Offline::open(&arguments.files, &arguments.loading, &arguments.moment)? {
        Ok(offline) => offline,
        Err(status) => return Ok(status),
    };
    let (pipeline, time, fps) = (offline.pipeline.clone(), offline.time, arguments.moment.fps);
    let subject = match Subject::of(arguments, &pipeline) {
        Ok(subject) => subject,
        Err(cause) => {
            Diagnostic::error(cause).print();
            return Ok(Status::WrongCall);
        }
    };
    offline.renderer.times_passes = arguments.stats;
    let sequence = frames
        .clone()
        .into_iter()
        .flatten()
        .filter_map(|number| Some((f64::from(number) / fps, numbered(&arguments.output, number)?)));
    let (mut last, mut times) = (None::<Box<Frame>>, Vec::new());
    let mut told = std::collections::HashSet::new();
    for (time, path) in sequence.chain(frames.is_none().then(|| (time, arguments.output.clone()))) {
        if path.canonicalize().is_ok_and(|output| {
            offline.playground.paths().any(|input| input.canonicalize().is_ok_and(|input| input == output))
        }) {
            return Err(Diagnostic::error("the project reads this file, so it is not replaced; choose another name")
                .in_file(&path));
        }
        if let Subject::Debugged(question) = &subject {
            let answer = offline.ask(time, question.clone())?;
            answer.field.iter().try_for_each(|field| write_field(field, &path))?;
            continue;
        }
        let mut request = offline.request(time);
        request.look.sound = is_sound || arguments.target.is_some();
        let frame = offline.renderer.draw(request, last)?;
        frame.notes.iter().filter(|note| told.insert((*note).clone())).for_each(Diagnostic::print);
        if frame.notes.iter().any(Diagnostic::is_error) {
            return Ok(Status::Fault);
        }
        subject.write(&frame, &mut offline.renderer, &path)?;
        times.push((frame.draw_time, frame.pass_times.clone()));
        last = Some(frame);
    }
    if let Some(last) = last.filter(|_| arguments.stats) {
        output(stats(&last, &times));
    }
    Ok(Status::Success)
}

/// What is written. Each index is into the pipeline's resources.
enum Subject {
    Screen,
    Picture {
        resource: usize,
        exact: bool,
    },
    Buffer(usize),
    /// The picture that this asks for.
    Debugged(Question),
    /// These seconds of what a pass draws to be heard.
    Sound(std::ops::Range<f64>),
}

impl Subject {
    fn of(arguments: &Render, pipeline: &Pipeline) -> Result<Self, String> {
        let extension = arguments.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (pass, probe) = arguments.debugged.resolve(pipeline, &arguments.probing)?;
        match probe
            .map(Goal::Probe)
            .or(arguments.heat.then_some(Goal::Heat))
            .or(arguments.faults.then_some(Goal::Faults))
        {
            Some(goal) if extension == "png" || extension == "exr" && goal != Goal::Faults => {
                return Ok(Self::Debugged(Question { pass, picture: Some(goal), ..Question::default() }));
            }
            Some(_) => {
                return Err("this picture can be written as .png, and a probe or the heat map as .exr too".into());
            }
            None if arguments.debugged.pass.is_some() => {
                return Err("--pass needs --at, --heat or --faults; --target writes a target".into());
            }
            None => {}
        }
        if extension == "wav" {
            let seconds = arguments.frames.clone().map(|frames| {
                f64::from(frames.start) / arguments.moment.fps..f64::from(frames.end) / arguments.moment.fps
            });
            return pipeline
                .sound_target()
                .map(|_| Self::Sound(seconds.unwrap_or(0.0..f64::INFINITY)))
                .ok_or("a .wav file needs a sound shader".into());
        }
        let Some(name) = &arguments.target else {
            return if extension == "png" {
                Ok(Self::Screen)
            } else {
                Err(format!("a .{extension} file needs --target"))
            };
        };
        let known: Vec<_> = pipeline.resources.iter().map(|resource| resource.name.as_str()).collect();
        let resource = pipeline
            .resource_named(name)
            .ok_or_else(|| format!("--target: there is no target named `{name}`{}", suggestion(name, &known)))?;
        match (pipeline.buffer(resource).is_some(), extension == "bin") {
            (true, true) => Ok(Self::Buffer(resource)),
            (false, false) => Ok(Self::Picture { resource, exact: extension == "exr" }),
            (true, false) => Err(format!("--target: `{name}` is a buffer, so OUT must end in .bin")),
            (false, true) => Err(format!("--target: `{name}` is a picture, so OUT must end in .png or .exr")),
        }
    }

    fn write(&self, frame: &Frame, renderer: &mut Renderer, path: &Path) -> Result<(), Diagnostic> {
        let Request { pipeline, inputs, .. } = &frame.request;
        let bytes = match *self {
            Self::Debugged(_) => return Ok(()),
            Self::Screen => export::png(inputs.size, &renderer.read(&frame.picture)),
            Self::Sound(ref seconds) => {
                let sound = frame.sights.sound.as_ref();
                Ok(sound.map(|sound| sound.wav(seconds.start..seconds.end.min(sound.seconds()))).unwrap_or_default())
            }
            Self::Buffer(resource) => {
                Ok(pipeline.buffer(resource).map(|held| held.buffer.read(0..held.length)).unwrap_or_default())
            }
            Self::Picture { resource, exact } => {
                let Some(spec) = pipeline.spec(resource, inputs.size) else { return Ok(()) };
                // Faces and layers lie one below another, the first at the top.
                let (mut values, size) = (Vec::new(), spec.size.truncate() * glam::uvec2(1, spec.size.z));
                for layer in (0..spec.size.z).rev() {
                    let bits = renderer.read_layer(frame, resource, layer)?;
                    let grey = spec.format.channels == 1 && !exact;
                    let channels = bits
                        .chunks(4)
                        .flat_map(|pixel| (0..4).map(move |channel| pixel[if grey { 0 } else { channel }]));
                    values.extend(channels.map(|bits| Scalar::of(spec.format).of_bits(bits) as f32));
                }
                let white = if spec.format.is_integer() { 1.0 } else { 255.0 };
                if exact {
                    export::exr(size, &values)
                } else {
                    export::png(size, &values.iter().map(|value| (value * white).round() as u8).collect::<Vec<_>>())
                }
            }
        };
        bytes.and_then(|bytes| files::replace(path, &bytes)).map_err(|error| cannot_write(path, error))
    }
}

/// An EXR holds the values themselves, and NaN where there is none.
fn write_field(field: &Field, path: &Path) -> Result<(), Diagnostic> {
    let painting = crate::debug::paint(field);
    let bytes = if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("exr")) {
        export::exr(
            field.size,
            &field.pixels.iter().flat_map(|&pixel| field.numbers(pixel).unwrap_or([f32::NAN; 4])).collect::<Vec<_>>(),
        )
    } else {
        painting
            .range
            .inspect(|[low, high]| print_line(format!("{}: darkest {low}, brightest {high}", path.display())));
        export::png(field.size, &painting.bytes)
    };
    bytes.and_then(|bytes| files::replace(path, &bytes)).map_err(|error| cannot_write(path, error))
}

/// `times` has each frame's time, and its passes'.
fn stats(last: &Frame, times: &[(Duration, Vec<Duration>)]) -> serde_json::Value {
    let median = |pass: Option<usize>| {
        let mut all: Vec<_> = times.iter().map(|(frame, passes)| pass.map_or(*frame, |index| passes[index])).collect();
        all.sort();
        all[all.len() / 2].as_micros() as f64 / 1000.0
    };
    let pipeline = &last.request.pipeline;
    let passes = pipeline.passes.iter().zip(&last.counts).enumerate();
    let passes = passes.map(|(index, (pass, counts))| json!({ "name": pass.name, "draw_calls": counts.draw_calls, "triangles": counts.triangles, "gpu_ms": median(Some(index)) }));
    let meshes = pipeline
        .scene
        .meshes
        .iter()
        .map(|placed| json!({ "name": placed.name, "triangles": placed.mesh().triangles() }));
    json!({ "frames": times.len(), "frame_ms": median(None), "passes": passes.collect::<Vec<_>>(), "meshes": meshes.collect::<Vec<_>>() })
}
