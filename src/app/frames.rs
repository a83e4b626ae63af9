//! Decides when to draw a frame: at once after a reload, at the display's pace while things change, else never.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::session::Session;
use crate::diagnostic::Diagnostic;
use crate::input::Inputs;
use crate::playground::{Command, FrameChange, Live};
use crate::render::{Frame, Request};

/// A frame that has taken this long is abandoned when a value changes, since the new value may make it quick.
const PATIENCE: Duration = Duration::from_secs(1);

/// A window that has not painted a finished frame after this long is hidden.
const PAINT_WAIT: Duration = Duration::from_millis(500);

/// A frame that a script waits for. It does not wait its turn, and has no low-resolution version.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Made,
    Requested,
    /// Since this time it has been waiting for the screen.
    Drawn(Instant),
}

pub struct Frames {
    pub live: Live,
    /// The last whole frame.
    pub shown: Option<Box<Frame>>,
    pub shown_number: u64,
    /// Since when `shown` has been waiting for the screen. A hidden Wayland window stops here, as it is never asked to paint.
    pub unpresented: Option<Instant>,
    /// The time between the display's frames.
    pub period: Duration,
    /// Smoothed, so that the panel's figure can be read.
    pub draw_time: Duration,
    last: Option<Request>,
    /// The number of the request under way, and when it was made.
    pending: Option<(u64, Instant)>,
    failed: bool,
    next_at: Instant,
    demand: Option<Demand>,
}

impl Frames {
    pub fn new(live: Live, period: Duration) -> Self {
        Self {
            live,
            shown: None,
            shown_number: 0,
            unpresented: None,
            period,
            draw_time: Duration::ZERO,
            last: None,
            pending: None,
            failed: false,
            next_at: Instant::now(),
            demand: None,
        }
    }

    pub fn forget(&mut self) {
        self.shown = None;
        self.last = None;
        self.pending = None;
        self.demand = None;
    }

    /// Has the next [`Self::pump`] ask for a frame, in place of any that is under way.
    pub fn demand(&mut self) {
        self.demand = Some(Demand::Made);
    }

    pub fn withdraw_demand(&mut self) {
        self.demand = None;
    }

    /// Whether the frame that was demanded is still to be shown.
    pub fn is_demanded(&self) -> bool {
        matches!(self.demand, Some(Demand::Made | Demand::Requested)) || self.demand_deadline().is_some()
    }

    /// When a frame that is drawn will count as shown, in case the window is never asked to paint.
    pub fn demand_deadline(&self) -> Option<Instant> {
        let Some(Demand::Drawn(since)) = self.demand else { return None };
        Some(since + PAINT_WAIT).filter(|deadline| *deadline > Instant::now())
    }

    /// Whether the last frame ended in an error.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    /// Asks for a frame if one is due. Returns when to be called again, if not at the next event.
    pub fn pump(&mut self, session: &mut Session, size: UVec2, scale: f32, now: Instant) -> Option<Instant> {
        // A simulation pauses one frame late, on a frame whose starting state is kept so that it can be drawn again.
        let clock = session.parameters.clock();
        let unrepeatable =
            |last: &Request| last.pipeline.keeps_state && !last.repeatable && last.inputs.frame == clock.frame();
        if !clock.playing && clock.frame() > 0 && self.last.as_ref().is_some_and(unrepeatable) {
            session.apply(Command::Step(1));
        }
        // A simulation may draw the same frame again, so its buttons stay pressed until the clock moves on.
        let keeps_state = session.keeps_state();
        let frame = session.parameters.clock().frame();
        session.parameters.release_buttons(keeps_state.then_some(frame));
        let mut wanted = session.request(size, scale)?;
        let same_setup = |last: &&Request| {
            Arc::ptr_eq(&last.pipeline, &wanted.pipeline)
                && last.inputs.size == size
                && (last.scale == scale || last.is_low_resolution)
        };
        let is_dragged = |last: &Request| {
            let mouse = Inputs { mouse: wanted.inputs.mouse, ..last.inputs };
            last.values != wanted.values
                || last.tracks != wanted.tracks
                || mouse.mouse.is_held() && !last.pipeline.same_inputs(&last.inputs, &mouse)
        };
        let is_saved = |last: &Request| session.is_reloading() && !Arc::ptr_eq(&last.pipeline, &wanted.pipeline);
        let change = FrameChange {
            is_saved: self.last.as_ref().is_some_and(is_saved),
            is_dragged: self.last.as_ref().filter(same_setup).is_some_and(is_dragged),
            is_debugged: session.debugging.is_open,
        };
        let is_demanded = self.demand == Some(Demand::Made);
        let low_resolution = if is_demanded { None } else { self.live.low_resolution(change) };
        if is_demanded {
            self.demand = Some(Demand::Requested);
        } else if let Some(last) = self.last.as_ref().filter(same_setup) {
            let tuned = last.values != wanted.values
                || last.tracks != wanted.tracks
                || last.skipped != wanted.skipped
                || last.readback != wanted.readback;
            let keys_moved = !wanted.tracks.is_empty() && last.inputs.time != wanted.inputs.time;
            let moved =
                session.is_animating() || keys_moved || !last.pipeline.same_inputs(&last.inputs, &wanted.inputs);
            if self.failed && !tuned || !(tuned || moved || last.is_low_resolution) {
                return None;
            }
            let due = match self.pending {
                Some(_) if low_resolution.is_some() && !last.is_low_resolution => now,
                Some((_, since)) if tuned || last.inputs.time != wanted.inputs.time => since + PATIENCE,
                None if self.unpresented.is_none() => self.next_at,
                _ => return None,
            };
            if now < due {
                return Some(due);
            }
        }
        wanted.scale = scale * low_resolution.unwrap_or(1.0);
        wanted.is_low_resolution = low_resolution.is_some();
        if session.is_animating() {
            session.tick(now);
            wanted.inputs = session.inputs(size);
            if session.parameters.release_buttons(Some(wanted.inputs.frame)) {
                wanted.values = session.values(&wanted.pipeline).into();
            }
        }
        session.mouse.frame_begun();
        session.keyboard.frame_begun();
        session.parameters.frame_begun(wanted.inputs.frame);
        // A little early, so that a swap that waits for the display sets the pace where there is one.
        let period = self.period.mul_f32(0.98);
        self.next_at =
            if now.saturating_duration_since(self.next_at) < period { self.next_at.min(now) } else { now } + period;
        self.pending = Some((self.live.draw(session.recorder.record(wanted.clone())), now));
        self.last = Some(wanted);
        self.failed = false;
        None
    }

    /// Stops waiting for the request with this number. Says whether it was the latest.
    pub fn end_request(&mut self, number: u64) -> bool {
        self.pending.take_if(|(latest, _)| *latest == number).is_some()
    }

    /// Takes a worker's answer. Says whether it is to the latest request.
    pub fn arrived(&mut self, number: u64, frame: Result<Box<Frame>, Diagnostic>) -> Result<bool, Diagnostic> {
        if !self.end_request(number) {
            return Ok(false);
        }
        self.failed = frame.is_err();
        if self.demand == Some(Demand::Requested) {
            self.demand = frame.is_ok().then(|| Demand::Drawn(Instant::now()));
        }
        let frame = frame?;
        let steady = self.draw_time.abs_diff(frame.draw_time) < self.draw_time;
        let same = self.shown.as_ref().is_some_and(|shown| {
            Arc::ptr_eq(&shown.request.pipeline, &frame.request.pipeline)
                && shown.picture.size() == frame.picture.size()
        });
        if !frame.request.is_low_resolution {
            self.draw_time = if steady && same { (self.draw_time * 7 + frame.draw_time) / 8 } else { frame.draw_time };
        }
        // The spare must not keep an old pipeline alive, nor the camera that it turned on.
        let request = frame.request.clone();
        if let Some(mut earlier) = self.shown.replace(frame) {
            earlier.request = request;
            self.live.recycle(earlier);
        }
        self.shown_number = number;
        self.unpresented = Some(Instant::now());
        Ok(true)
    }

    pub fn presenting(&mut self, session: &mut Session) {
        self.demand.take_if(|demand| matches!(demand, Demand::Drawn(_)));
        // So long a wait means that the window was hidden.
        if self.unpresented.take().is_some_and(|since| since.elapsed() > PATIENCE) {
            session.parameters.hold_clock();
        }
    }

    /// Whether a frame is expected within about a period, so that a repaint may as well wait for it.
    pub fn is_flowing(&self, session: &Session) -> bool {
        self.draw_time < self.period && (self.pending.is_some() || session.is_animating())
    }
}
