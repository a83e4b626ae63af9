//! A second run of a simulation, which is never shown. It can hand its state to the renderer that is.

use std::sync::Arc;
use std::time::Duration;

use super::{Checkpoint, Failure, Renderer};
use crate::gl::{self, Buffer};
use crate::render::frame::{Frame, Request};
use crate::render::pipeline::Pipeline;
use crate::render::resources::GpuBuffer;
use crate::render::scene::Control;

/// Its screen is hardly ever drawn into, so it is kept small.
const SCALE: f32 = 1.0 / 64.0;

/// Pipelines share the project's buffers, so this run's content is put into one only while it is needed there.
struct SetAside {
    shared: Arc<GpuBuffer>,
    own: Buffer,
    spare: Buffer,
}

pub struct BackgroundSimulation {
    renderer: Renderer,
    /// The last one, which has this run's pipeline.
    request: Request,
    spare: Option<Box<Frame>>,
    buffers: Vec<SetAside>,
}

/// What `pipeline` needs to keep its state in step with a frame of another pipeline.
fn request_like(shown: &Request, pipeline: &Arc<Pipeline>) -> Request {
    let value = |own: &Control| {
        let mut controls = shown.pipeline.controls.iter().zip(shown.values.iter());
        let tuned =
            controls.find(|(other, value)| other.slot == own.slot && other.kind == own.kind && **value != other.base);
        tuned.map_or(&own.base, |(_, value)| value).clone()
    };
    let track = |(index, own): (usize, &Control)| {
        let mut controls = shown.pipeline.controls.iter().enumerate();
        let edited = controls.find(|(at, other)| {
            other.slot == own.slot && other.kind == own.kind && shown.tracks.get(at) != other.track.as_ref()
        });
        Some((index, edited.map_or(own.track.as_ref(), |(at, _)| shown.tracks.get(&at))?.clone()))
    };
    let is_skipped = |&index: &usize| {
        let pass = &pipeline.passes[index];
        pass.only_draws_picture() || shown.skipped.iter().any(|&other| shown.pipeline.passes[other].name == pass.name)
    };
    Request {
        values: pipeline.controls.iter().map(value).collect(),
        tracks: Arc::new(pipeline.controls.iter().enumerate().filter_map(track).collect()),
        skipped: (0..pipeline.passes.len()).filter(is_skipped).collect(),
        recording: shown.recording.clone(),
        scale: SCALE,
        repeatable: shown.repeatable,
        ..Request::untuned(pipeline.clone(), shown.inputs)
    }
}

impl Renderer {
    /// Puts the state in place at once, as that of `request`'s pipeline. The next frame may have another pipeline,
    /// which then takes over as after any reload.
    fn load_now(&mut self, checkpoint: Option<Checkpoint>, request: &Request) -> Result<(), Failure> {
        let Some(checkpoint) = checkpoint else { return Ok(()) };
        let request = Request { inputs: checkpoint.inputs, ..request.clone() };
        // Its copy of a frame's start is of the state that is replaced.
        self.progress.repeatable_frame = None;
        self.start_from(checkpoint);
        self.begin(request, None).map(drop)
    }
}

impl BackgroundSimulation {
    /// Goes on with `pipeline` from the state of `shown`, whose last frame was `last`. That renderer's state is no
    /// longer reliable afterwards, so call [`Self::copy_into`] before it draws again.
    pub fn start(shown: &mut Renderer, last: &Request, pipeline: &Arc<Pipeline>) -> Result<Self, Failure> {
        let gl = shown.gl.clone();
        let request = request_like(last, pipeline);
        let mut renderer = Renderer::new(&gl, Duration::from_millis(8))?;
        renderer.abandons_frames = false;
        renderer.load_now(shown.checkpoint()?, &request)?;
        let set_aside = |shared: &Arc<GpuBuffer>| {
            let own = Buffer::storage(&gl, &[], shared.length)?;
            shared.buffer.copy_to(&own, shared.length);
            Ok(SetAside { shared: shared.clone(), own, spare: Buffer::storage(&gl, &[], shared.length)? })
        };
        let buffers = pipeline.buffers.iter().map(set_aside).collect::<Result<_, gl::Error>>()?;
        Ok(Self { renderer, request, spare: None, buffers })
    }

    fn swap_buffers(&mut self) {
        for SetAside { shared, own, spare } in &mut self.buffers {
            shared.buffer.copy_to(spare, shared.length);
            own.copy_to(&shared.buffer, shared.length);
            std::mem::swap(own, spare);
        }
    }

    /// Runs up to a frame that has just been drawn, with the same inputs and tuned values.
    pub fn follow(&mut self, shown: &Request) -> Result<(), Failure> {
        self.request = request_like(shown, &self.request.pipeline);
        self.swap_buffers();
        let drawn = self.renderer.draw(self.request.clone(), self.spare.take());
        self.swap_buffers();
        self.spare = Some(drawn?);
        Ok(())
    }

    pub fn copy_into(&mut self, shown: &mut Renderer) -> Result<(), Failure> {
        self.swap_buffers();
        let checkpoint = self.renderer.checkpoint();
        self.swap_buffers();
        shown.load_now(checkpoint?, &self.request)
    }
}
