//! The thread that draws. It always works on the newest request.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::Event;
use crate::gl::{self, Fence, Texture};
use crate::render::{Frame, Renderer, Request};

/// The panel's own drawing waits behind each slice, a few times a repaint.
const SLICE_TIME: Duration = Duration::from_millis(8);

pub struct Job {
    pub number: u64,
    pub request: Request,
    /// A picture to draw into, once the window's context has passed the fence.
    pub spare: Option<(Texture, Fence)>,
}

pub fn keep_drawing(gl: &gl::Context, jobs: &Receiver<Job>, notify: &dyn Fn(Event)) -> Result<(), gl::Error> {
    let mut renderer = Renderer::new(gl, SLICE_TIME)?;
    let mut current: Option<(u64, Frame)> = None;
    loop {
        let first = match current {
            Some(_) => None,
            None => match jobs.recv() {
                Ok(job) => Some(job),
                Err(_) => return Ok(()),
            },
        };
        let (number, frame) = match (first.into_iter().chain(jobs.try_iter()).last(), current.take()) {
            (Some(job), abandoned) => {
                let returned = job.spare.map(|(picture, fence)| {
                    fence.wait();
                    picture
                });
                (job.number, renderer.begin(job.request, returned.or(abandoned.map(|(_, frame)| frame.picture))))
            }
            (None, Some((number, frame))) => (number, Ok(frame)),
            (None, None) => continue,
        };
        match frame.and_then(|mut frame| Ok((renderer.advance(&mut frame)?, frame))) {
            Ok((false, frame)) => current = Some((number, frame)),
            Err(gl::Error::Lost) => return Err(gl::Error::Lost),
            outcome => notify(Event::Drawn(number, outcome.map(|(_, frame)| Box::new(frame)))),
        }
    }
}
