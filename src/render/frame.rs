//! Draws a frame as a job that can be left between slices, with its inputs fixed when it begins.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use glam::{DVec2, UVec2};

use super::bind::Feed;
use super::pipeline::{Pass, Pipeline};
use super::program::Program;
use super::slices::{self, Pacer, Strips};
use super::sources;
use crate::gl::{self, Blending, Factor, Framebuffer, Rect, Texture, Uniform, VertexArray};
use crate::input::Inputs;
use crate::project::{Blend, Value};

/// A GPU needs this many pixels at once to keep its cores busy.
const LEAST_GPU_SLICE: u32 = 256 * 1024;

/// The same picture as no blending. Mesa's software driver compiles each shader twice unless it blends,
/// so this halves the wait after a save, and it draws no slower.
const REPLACE: Blending = Blending { color: [Factor::One, Factor::Zero], alpha: [Factor::One, Factor::Zero] };

/// Everything that a picture is a function of.
#[derive(Clone)]
pub struct Request {
    pub pipeline: Arc<Pipeline>,
    pub inputs: Inputs,
    /// One for each of the pipeline's controls.
    pub values: Vec<Value>,
    /// Drawn pixels for each of the picture's own, along a side.
    pub scale: f32,
}

impl Request {
    /// The pipeline as its files describe it, at full scale.
    pub fn untuned(pipeline: Arc<Pipeline>, inputs: Inputs) -> Self {
        Self {
            values: pipeline.controls.iter().map(|control| control.base.clone()).collect(),
            pipeline,
            inputs,
            scale: 1.0,
        }
    }

    fn drawn_size(&self) -> UVec2 {
        (self.inputs.size.as_vec2() * self.scale).ceil().as_uvec2().max(UVec2::ONE)
    }
}

pub struct Frame {
    pub request: Request,
    pub picture: Texture,
    /// The time spent drawing, without what the driver took to finish compiling.
    pub draw_time: Duration,
    pass: usize,
    strip: u32,
}

/// What is known of a pass's cost.
struct Pace {
    program: Weak<Program>,
    pacer: Pacer,
}

pub struct Renderer {
    gl: gl::Context,
    framebuffer: Framebuffer,
    triangle: VertexArray,
    slice_time: Duration,
    least_slice: u32,
    software: bool,
    scale: f32,
    paces: Vec<Pace>,
    /// Seconds a pixel in the last whole frame, if that had the same shaders.
    pixel_time: Option<f64>,
}

impl Renderer {
    /// A slice should keep the driver busy for about `slice_time`.
    pub fn new(gl: &gl::Context, slice_time: Duration) -> Result<Self, gl::Error> {
        Ok(Self {
            gl: gl.clone(),
            framebuffer: Framebuffer::new(gl)?,
            triangle: VertexArray::full_screen_triangle(gl)?,
            slice_time,
            least_slice: if gl.is_software() { 1 } else { LEAST_GPU_SLICE / slices::STRIP_PIXELS },
            software: gl.is_software(),
            scale: 1.0,
            paces: Vec::new(),
            pixel_time: None,
        })
    }

    /// Draws into `spare` if that has the right size.
    pub fn begin(&mut self, request: Request, spare: Option<Texture>) -> Result<Frame, gl::Error> {
        let size = request.drawn_size();
        let picture =
            spare.filter(|spare| spare.size() == size).map_or_else(|| Texture::picture(&self.gl, size), Ok)?;
        let mut earlier = std::mem::take(&mut self.paces).into_iter();
        // Another scale may mean another shader.
        let same_scale = std::mem::replace(&mut self.scale, request.scale) == request.scale;
        for pass in &request.pipeline.passes {
            let program = Arc::downgrade(&pass.program);
            self.paces.push(earlier.next().filter(|pace| same_scale && pace.program.ptr_eq(&program)).unwrap_or_else(
                || {
                    self.pixel_time = None;
                    Pace { program, pacer: Pacer::default() }
                },
            ));
        }
        self.framebuffer.draw_into(&picture);
        self.gl.set_scissor(None);
        self.gl.clear([0.0, 0.0, 0.0, 1.0]);
        Ok(Frame { request, picture, draw_time: Duration::ZERO, pass: 0, strip: 0 })
    }

    /// Draws the next slice of the frame that was begun last, and waits for it. Says whether the frame is whole.
    pub fn advance(&mut self, frame: &mut Frame) -> Result<bool, gl::Error> {
        let pipeline = frame.request.pipeline.clone();
        let pixels = frame.picture.size().as_dvec2().element_product();
        if self.pixel_time.is_some_and(|time| time * pixels < 2.0 * self.slice_time.as_secs_f64()) {
            let started = Instant::now();
            for pass in &pipeline.passes {
                self.start_pass(pass, frame)?;
                self.triangle.draw();
            }
            self.gl.finish()?;
            (frame.draw_time, frame.pass) = (started.elapsed(), pipeline.passes.len());
            // If this frame turned out slow, what was learnt from quick ones no longer holds.
            self.paces.iter_mut().for_each(|pace| pace.pacer.distrust());
        } else {
            self.draw_slice(&pipeline.passes[frame.pass], frame)?;
        }
        let whole = frame.pass == pipeline.passes.len();
        if whole {
            self.pixel_time = Some(frame.draw_time.as_secs_f64() / pixels);
        }
        Ok(whole)
    }

    /// Has the driver finish compiling `pipeline`, which it does at the first draw, without touching a pixel.
    pub fn warm_up(&self, pipeline: &Pipeline) {
        if self.paces.is_empty() {
            return;
        }
        self.gl.set_scissor(Some(Rect::default()));
        for pass in &pipeline.passes {
            // A failure will be met again, and reported, by the frame itself.
            if self.bind_pass(pass, DVec2::splat(self.scale.into()), |_, _| [0.0; 16]).is_ok() {
                self.triangle.draw();
            }
        }
    }

    fn bind_pass(
        &self,
        pass: &Pass,
        pixel_scale: DVec2,
        value: impl Fn(usize, &Uniform) -> [f64; 16],
    ) -> Result<(), gl::Error> {
        self.gl.set_blending(blending(pass.blend).or(self.software.then_some(REPLACE)));
        pass.program.bind(&self.gl, pixel_scale, value)
    }

    pub fn draw(&mut self, request: Request) -> Result<Frame, gl::Error> {
        let mut frame = self.begin(request, None)?;
        while !self.advance(&mut frame)? {}
        Ok(frame)
    }

    /// RGBA bytes, bottom row first.
    pub fn read(&self, picture: &Texture) -> Vec<u8> {
        self.framebuffer.read(picture, Rect { size: picture.size(), ..Rect::default() })
    }

    fn draw_slice(&mut self, pass: &Pass, frame: &mut Frame) -> Result<(), gl::Error> {
        let started = Instant::now();
        if frame.strip == 0 {
            self.start_pass(pass, frame)?;
        }
        let strips = Strips::new(frame.picture.size());
        let length = self.paces[frame.pass].pacer.next_length(self.slice_time).max(self.least_slice);
        let slice = frame.strip..frame.strip.saturating_add(length).min(strips.count());
        if slice == (0..strips.count()) {
            self.triangle.draw();
        } else {
            for rect in strips.rects(slice.clone()) {
                self.gl.set_scissor(Some(rect));
                self.triangle.draw();
            }
        }
        self.gl.finish()?;

        frame.draw_time += self.paces[frame.pass].pacer.record(slice.end - slice.start, started.elapsed());
        (frame.pass, frame.strip) =
            if slice.end == strips.count() { (frame.pass + 1, 0) } else { (frame.pass, slice.end) };
        Ok(())
    }

    fn start_pass(&self, pass: &Pass, Frame { request, picture, .. }: &Frame) -> Result<(), gl::Error> {
        self.gl.set_scissor(None);
        if let Some(color) = pass.clear {
            self.gl.clear(color);
        }
        let pixel_scale = request.inputs.size.as_dvec2() / picture.size().as_dvec2();
        self.bind_pass(pass, pixel_scale, |index, uniform| match pass.feeds[index] {
            Feed::Control(control) => std::array::from_fn(|at| request.values[control].get(at).copied().unwrap_or(0.0)),
            Feed::Source(source) => sources::value(source, uniform.kind, &request.inputs),
        })
    }
}

fn blending(blend: Blend) -> Option<Blending> {
    use Factor::{DestinationColor, One, OneMinusSourceAlpha, SourceAlpha, Zero};
    let over = [One, OneMinusSourceAlpha];
    let (color, alpha) = match blend {
        Blend::None => return None,
        Blend::Alpha => ([SourceAlpha, OneMinusSourceAlpha], over),
        Blend::Premultiplied => (over, over),
        Blend::Add => ([One, One], [One, One]),
        Blend::Multiply => ([DestinationColor, Zero], [DestinationColor, Zero]),
    };
    Some(Blending { color, alpha })
}
