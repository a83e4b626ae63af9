//! The live window's clock.

use std::time::Instant;

#[derive(Debug)]
pub struct Clock {
    pub playing: bool,
    pub speed: f64,
    time: f64,
    delta: f64,
    frame: i64,
    fps: f64,
    /// Where it loops, in seconds.
    duration: Option<f64>,
    /// The time of the last seek, until the clock moves on.
    sought: Option<f64>,
    /// When the last frame began. `None` while no frames are being drawn, so that gaps do not count.
    last_tick: Option<Instant>,
}

/// Where a clock that loops at `duration` stands after running for `time`.
pub fn looped(time: f64, duration: Option<f64>) -> f64 {
    let Some(duration) = duration else { return time };
    // A frame that is due at the very end of a lap must not miss it by rounding.
    let laps = (time / duration + 1e-9).floor();
    if laps > 0.0 { (time - laps * duration).max(0.0) } else { time }
}

impl Clock {
    /// `fps` sets the length of a step.
    pub fn new(time: f64, fps: f64) -> Self {
        let mut clock = Self {
            playing: true,
            speed: 1.0,
            time: 0.0,
            delta: 0.0,
            frame: 0,
            fps,
            duration: None,
            sought: None,
            last_tick: None,
        };
        clock.seek(time);
        clock
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// The time that the user means. After a seek in a simulation, the clock is at the nearest frame that was played.
    pub fn intended_time(&self) -> f64 {
        self.sought.unwrap_or(self.time)
    }

    /// With what has passed since the last frame began.
    pub fn time_now(&self) -> f64 {
        self.time + self.last_tick.map_or(0.0, |last| last.elapsed().as_secs_f64() * self.speed)
    }

    pub fn delta(&self) -> f64 {
        self.delta
    }

    pub fn fps(&self) -> f64 {
        self.fps
    }

    pub fn frame(&self) -> i64 {
        self.frame
    }

    pub fn duration(&self) -> Option<f64> {
        self.duration
    }

    pub fn set_duration(&mut self, duration: Option<f64>) {
        self.duration = duration;
        if duration.is_some_and(|duration| self.time > duration) {
            self.seek(self.time);
        }
    }

    /// Each lap begins with frame 0, so a simulation starts over.
    fn wrap(&mut self) {
        let time = looped(self.time, self.duration);
        if time < self.time {
            self.time = time;
            self.frame = 0;
        }
    }

    /// Moves on to a frame that begins `now`. The first after a seek or a hold stays where the clock is.
    pub fn tick(&mut self, now: Instant) {
        if let Some(last) = self.last_tick.replace(now) {
            self.delta = now.duration_since(last).as_secs_f64() * self.speed;
            self.time += self.delta;
            self.sought = None;
            self.frame = self.frame.saturating_add(1);
            self.wrap();
        }
    }

    /// Takes the number and the time of a frame that was played before. A clock that runs goes on from there.
    pub fn align(&mut self, frame: i64, time: f64) {
        self.frame = frame;
        self.time = time;
    }

    pub fn hold(&mut self) {
        self.last_tick = None;
    }

    /// It can rest at the very end of a lap, so that a key can be set there.
    pub fn seek(&mut self, time: f64) {
        let time = if Some(time) == self.duration { time } else { looped(time, self.duration) };
        self.time = time;
        self.sought = Some(time);
        self.delta = 1.0 / self.fps;
        self.frame = (time * self.fps).round() as i64;
        self.hold();
    }

    /// Pauses, and moves by whole frames, though not back past zero.
    pub fn step(&mut self, frames: i64) {
        self.playing = false;
        self.sought = None;
        self.delta = 1.0 / self.fps;
        self.time = (self.time + frames as f64 * self.delta).max(self.time.min(0.0));
        self.frame = self.frame.saturating_add(frames).max(0);
        self.wrap();
        self.hold();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn time_follows_speed_and_skips_gaps() {
        let start = Instant::now();
        let mut clock = Clock::new(1.0, 4.0);
        clock.speed = 0.5;
        clock.tick(start);
        assert_eq!((clock.time(), clock.frame()), (1.0, 4));
        clock.tick(start + Duration::from_secs(2));
        clock.hold();
        clock.tick(start + Duration::from_secs(60));
        assert_eq!((clock.time(), clock.delta(), clock.frame()), (2.0, 1.0, 5));
        clock.step(1);
        assert_eq!((clock.time(), clock.frame(), clock.playing), (2.25, 6, false));
        clock.step(-100);
        assert_eq!((clock.time(), clock.frame()), (0.0, 0));
    }
}
