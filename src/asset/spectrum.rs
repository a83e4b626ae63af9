//! Sound as a texture, as Web Audio's analyser makes it for Shadertoy: a spectrum in row 0, a waveform in row 1.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{UVec2, uvec2};
use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

/// All sound is analysed at this rate, so a pitch has the same bin whatever its file.
pub const SAMPLE_RATE: u32 = 44_100;
const BINS: usize = 512;
pub const SIZE: UVec2 = uvec2(BINS as u32, 2);
const WINDOW: usize = 2048;
const SMOOTHING: f32 = 0.8;
/// A browser smooths over the frames that it happened to draw. These are a fixed sixtieth of a second apart
/// instead, which makes the texture a function of time alone. Earlier ones would add under 1%.
const HOP: usize = SAMPLE_RATE as usize / 60;
const HOPS: usize = 22;
const DECIBELS: [f32; 2] = [-100.0, -30.0];

pub struct Analyser {
    fft: Arc<dyn RealToComplex<f32>>,
    blackman: Vec<f32>,
    /// To be filled with the sound up to now, in mono.
    pub heard: Vec<f32>,
    windowed: Vec<f32>,
    bins: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Default for Analyser {
    fn default() -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(WINDOW);
        let blackman = |index| {
            let angle = TAU * index as f32 / WINDOW as f32;
            0.42 - 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos()
        };
        Self {
            blackman: (0..WINDOW).map(blackman).collect(),
            heard: vec![0.0; WINDOW + (HOPS - 1) * HOP],
            windowed: fft.make_input_vec(),
            bins: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }
}

impl Analyser {
    pub fn paint(&mut self, rgba: &mut [u8]) {
        let mut smoothed = [0.0; BINS];
        for samples in self.heard.windows(WINDOW).step_by(HOP) {
            for ((windowed, sample), weight) in self.windowed.iter_mut().zip(samples).zip(&self.blackman) {
                *windowed = sample * weight;
            }
            // The only failure is a buffer of the wrong length.
            let _ = self.fft.process_with_scratch(&mut self.windowed, &mut self.bins, &mut self.scratch);
            for (smoothed, bin) in smoothed.iter_mut().zip(&self.bins) {
                *smoothed = SMOOTHING * *smoothed + (1.0 - SMOOTHING) * bin.norm_sqr().sqrt() / WINDOW as f32;
            }
        }
        let [quiet, loud] = DECIBELS;
        let spectrum = smoothed.into_iter().map(|size: f32| 255.0 * (20.0 * size.log10() - quiet) / (loud - quiet));
        let waveform = self.heard[self.heard.len() - BINS..].iter().map(|sample| 128.0 * (1.0 + sample));
        for (pixel, value) in rgba.as_chunks_mut().0.iter_mut().zip(spectrum.chain(waveform)) {
            *pixel = [value as u8, value as u8, value as u8, u8::MAX];
        }
    }
}
