//! The bass, middle, treble and beat of a sound, each from 0 to 1.
//!
//! Levels are measured at each hop, and scaled by the range that they span in the whole file, or in the last seconds
//! of a microphone. A file's values depend only on the time.

use std::collections::{BTreeMap, VecDeque};
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec3;
use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use super::Sound;
use super::spectrum::{HOP, SAMPLE_RATE, WINDOW};

/// The edges of the three bands, in hertz.
const EDGES: [usize; 4] = [30, 250, 4000, 16_000];
const HOPS_A_SECOND: f64 = SAMPLE_RATE as f64 / HOP as f64;
/// The hops in which a band's level, and a beat, fall from 1 to 0.
const BAND_DECAY: usize = 9;
const BEAT_DECAY: usize = 15;
/// A rise is measured over this many hops, since the window spreads a sudden one.
const RISE_HOPS: usize = 2;
/// Rises that are this close together are one beat.
const BEAT_GAP: usize = 4;
/// The hops that a value depends on.
const HISTORY: usize = BEAT_DECAY + BEAT_GAP + RISE_HOPS + 1;
/// A kick drum counts for more than a cymbal.
const BEAT_WEIGHTS: Vec3 = Vec3::new(1.0, 0.5, 0.5);
/// The moments from which a range is found. Their number bounds the cost for a long file.
const RANGE_SAMPLES: usize = 512;
/// Amplitudes below these are noise, and are not scaled up to 1.
const FILE_NOISE: f32 = 1e-4;
const MICROPHONE_NOISE: f32 = 2e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Band {
    Bass,
    Middle,
    Treble,
}

/// Measures the amplitude of each band.
struct Meter {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    windowed: Vec<f32>,
    bins: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Meter {
    fn new() -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(WINDOW);
        Self {
            hann: (0..WINDOW).map(|index| 0.5 - 0.5 * (TAU * index as f32 / WINDOW as f32).cos()).collect(),
            windowed: fft.make_input_vec(),
            bins: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    fn measure(&mut self, sample: impl Fn(usize) -> f32) -> Vec3 {
        for (index, (windowed, weight)) in self.windowed.iter_mut().zip(&self.hann).enumerate() {
            *windowed = sample(index) * weight;
        }
        // The only failure is a buffer of the wrong length.
        let _ = self.fft.process_with_scratch(&mut self.windowed, &mut self.bins, &mut self.scratch);
        let edges = EDGES.map(|hertz| (hertz * WINDOW).div_ceil(SAMPLE_RATE as usize));
        let power = |band: usize| self.bins[edges[band]..edges[band + 1]].iter().map(Complex::norm_sqr).sum::<f32>();
        // A sine's power under a Hann window is 3/32 of the square of its amplitude times the window's length.
        Vec3::from([0, 1, 2].map(|band| (power(band) * 32.0 / 3.0).sqrt() / WINDOW as f32))
    }

    /// The window is centred on the hop, so that a file's levels do not lag behind what is heard.
    fn measure_at(&mut self, sound: &Sound, hop: i64) -> Vec3 {
        let start = hop as f64 * HOP as f64 - (WINDOW / 2) as f64;
        self.measure(|index| {
            let [left, right] = sound.at((start + index as f64) / f64::from(SAMPLE_RATE));
            (left + right) / 2.0
        })
    }
}

/// The levels of a hop, and how much louder they are than just before.
#[derive(Clone, Copy)]
struct Reading {
    levels: Vec3,
    rise: f32,
}

impl Reading {
    fn new(levels: Vec3, before: Vec3) -> Self {
        Self { levels, rise: (levels - before).max(Vec3::ZERO).dot(BEAT_WEIGHTS) }
    }
}

/// The levels that count as 0 and as 1, and the least rise that is a beat.
#[derive(Clone, Copy)]
struct LevelRange {
    quiet: Vec3,
    loud: Vec3,
    beat_rise: f32,
}

impl LevelRange {
    /// There must be some readings. Percentiles keep one loud hit from flattening all the rest.
    fn of(readings: &[Reading], noise: f32) -> Self {
        let percentiles = |number: &dyn Fn(&Reading) -> f32| {
            let mut sorted: Vec<_> = readings.iter().map(number).collect();
            sorted.sort_by(f32::total_cmp);
            [5, 98, 100].map(|percent| sorted[(sorted.len() - 1) * percent / 100])
        };
        let bands = [0, 1, 2].map(|band| percentiles(&|reading| reading.levels[band]));
        let [low, high, peak] = [0, 1, 2].map(|nth| Vec3::from(bands.map(|band| band[nth])));
        // A band that is 40 dB below the loudest holds only what leaks from that one.
        let loud = high.max(peak / 4.0).max(Vec3::splat(noise.max(peak.max_element() / 100.0)));
        let [_, high_rise, peak_rise] = percentiles(&|reading| reading.rise);
        Self {
            // A band that never changes is at its loudest, not at its quietest.
            quiet: low.min(loud / 2.0),
            loud,
            beat_rise: (high_rise / 2.0).max(peak_rise / 4.0).max(noise),
        }
    }
}

/// It stays at 1 for a hop, so that frames which fall between hops see the peak.
fn decay(age: f32, length: usize) -> f32 {
    (1.0 - (age - 1.0).max(0.0) / (length - 1) as f32).max(0.0).powi(2)
}

/// A moment of a sound, with what came just before.
#[derive(Clone, Copy)]
pub struct Rhythm {
    /// The newest is first.
    history: [Vec3; HISTORY],
    /// The part of a hop that has passed since the newest.
    age: f32,
    range: LevelRange,
}

impl Rhythm {
    pub fn level(&self, band: Band) -> f32 {
        let LevelRange { quiet, loud, .. } = self.range;
        let decayed = |hop: usize| {
            let share = ((self.history[hop] - quiet) / (loud - quiet))[band as usize].clamp(0.0, 1.0);
            share * decay(hop as f32 + self.age, BAND_DECAY)
        };
        (0..BAND_DECAY).map(decayed).fold(0.0, f32::max)
    }

    pub fn beat(&self) -> f32 {
        let rises = |hop: usize| {
            let Reading { levels, rise } = Reading::new(self.history[hop], self.history[hop + RISE_HOPS]);
            // The flutter of a steady sound is no beat.
            rise >= self.range.beat_rise && rise >= levels.dot(BEAT_WEIGHTS) / 4.0
        };
        let last = (0..BEAT_DECAY).find(|&hop| rises(hop) && !(hop + 1..=hop + BEAT_GAP).any(rises));
        last.map_or(0.0, |hop| decay(hop as f32 + self.age, BEAT_DECAY))
    }
}

pub struct FileRhythm {
    sound: Arc<Sound>,
    meter: Meter,
    range: LevelRange,
    /// The levels of recent hops, so that playing measures each only once.
    measured: BTreeMap<i64, Vec3>,
}

impl FileRhythm {
    pub fn new(sound: Arc<Sound>) -> Self {
        let mut meter = Meter::new();
        let hops = ((sound.seconds() * HOPS_A_SECOND) as usize).max(1);
        let mut read = |nth: usize| {
            // Even steps could all fall between the beats. Steps of the golden ratio match no tempo.
            let spread = ((nth as f64 * 0.618_033_988_749_895).fract() * hops as f64) as usize;
            let hop = if hops <= RANGE_SAMPLES { nth } else { spread } as i64;
            Reading::new(meter.measure_at(&sound, hop), meter.measure_at(&sound, hop - RISE_HOPS as i64))
        };
        let readings: Vec<_> = (0..hops.min(RANGE_SAMPLES)).map(&mut read).collect();
        Self { sound, meter, range: LevelRange::of(&readings, FILE_NOISE), measured: BTreeMap::new() }
    }

    pub fn at(&mut self, time: f64) -> Rhythm {
        // Rounding must not put a frame just before its hop.
        let place = (time * HOPS_A_SECOND + 1e-4).clamp(-1e15, 1e15);
        let newest = place.floor() as i64;
        self.measured.retain(|hop, _| hop.abs_diff(newest) < 2 * HISTORY as u64);
        let history = std::array::from_fn(|back| {
            let hop = newest - back as i64;
            *self.measured.entry(hop).or_insert_with(|| self.meter.measure_at(&self.sound, hop))
        });
        Rhythm { history, age: (place - place.floor()) as f32, range: self.range }
    }
}

pub struct LiveRhythm {
    meter: Meter,
    /// One for each frame.
    readings: VecDeque<Reading>,
    last: Option<(u64, Rhythm)>,
}

impl Default for LiveRhythm {
    fn default() -> Self {
        Self { meter: Meter::new(), readings: VecDeque::new(), last: None }
    }
}

impl LiveRhythm {
    /// `heard` is a [`super::Analyser`]'s, and `version` changes when that does.
    pub fn after(&mut self, heard: &[f32], version: u64) -> Rhythm {
        if let Some((known, rhythm)) = self.last
            && known == version
        {
            return rhythm;
        }
        let mut windows = heard.windows(WINDOW).rev().step_by(HOP);
        let history: [Vec3; HISTORY] =
            std::array::from_fn(|_| windows.next().map_or(Vec3::ZERO, |samples| self.meter.measure(|at| samples[at])));
        self.readings.push_front(Reading::new(history[0], history[RISE_HOPS]));
        self.readings.truncate(RANGE_SAMPLES);
        let range = LevelRange::of(self.readings.make_contiguous(), MICROPHONE_NOISE);
        let rhythm = Rhythm { history, age: 0.0, range };
        self.last = Some((version, rhythm));
        rhythm
    }
}
