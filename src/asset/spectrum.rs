//! Sound as a texture: as Web Audio's analyser makes it for Shadertoy, or as Bonzomatic does.

use std::f32::consts::TAU;
use std::sync::Arc;

use image::DynamicImage;
use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use super::Texels;
use crate::project::{Spectrum, Texture};

/// All sound is analysed at this rate, so a pitch has the same bin whatever its file.
pub const SAMPLE_RATE: u32 = 44_100;
pub(super) const WINDOW: usize = 2048;
/// Both hosts smooth over the frames that they happened to draw. These are a fixed sixtieth of a second apart
/// instead, which makes the texture a function of time alone.
pub(super) const HOP: usize = SAMPLE_RATE as usize / 60;

const DECIBEL_BINS: usize = 512;
const DECIBEL_SMOOTHING: f32 = 0.8;
const DECIBELS: [f32; 2] = [-100.0, -30.0];

const LINEAR_BINS: usize = WINDOW / 2;
/// The share of its last value that each row keeps.
const LINEAR_SMOOTHING: [f32; 3] = [0.0, 0.9, 0.6];

/// The texture of a sound, before any is heard.
pub fn blank(texture: &Texture) -> Texels {
    let image = match texture.spectrum {
        Spectrum::Decibels => DynamicImage::new_rgba8(DECIBEL_BINS as u32, 2),
        Spectrum::Linear => {
            DynamicImage::new(LINEAR_BINS as u32, LINEAR_SMOOTHING.len() as u32, image::ColorType::Rgba32F)
        }
    };
    Texels::of_texture(image, texture)
}

pub struct Analyser {
    spectrum: Spectrum,
    fft: Arc<dyn RealToComplex<f32>>,
    weights: Vec<f32>,
    /// To be filled with the sound up to now, in mono.
    pub heard: Vec<f32>,
    windowed: Vec<f32>,
    bins: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Analyser {
    pub fn new(spectrum: Spectrum) -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(WINDOW);
        let blackman = |index| {
            let angle = TAU * index as f32 / WINDOW as f32;
            0.42 - 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos()
        };
        // Earlier hops would add under 1%.
        let (weights, hops) = match spectrum {
            Spectrum::Decibels => ((0..WINDOW).map(blackman).collect(), 22),
            Spectrum::Linear => (vec![1.0; WINDOW], 48),
        };
        Self {
            spectrum,
            weights,
            heard: vec![0.0; WINDOW + (hops - 1) * HOP],
            windowed: fft.make_input_vec(),
            bins: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    /// `rgba` holds the pixels of [`blank`].
    pub fn paint(&mut self, rgba: &mut [u8]) {
        match self.spectrum {
            Spectrum::Decibels => self.paint_decibels(rgba),
            Spectrum::Linear => self.paint_magnitudes(rgba),
        }
    }

    /// Calls `take` with the bins of each hop, the oldest first.
    fn transform(&mut self, mut take: impl FnMut(&[Complex<f32>])) {
        for samples in self.heard.windows(WINDOW).step_by(HOP) {
            for ((windowed, sample), weight) in self.windowed.iter_mut().zip(samples).zip(&self.weights) {
                *windowed = sample * weight;
            }
            // The only failure is a buffer of the wrong length.
            let _ = self.fft.process_with_scratch(&mut self.windowed, &mut self.bins, &mut self.scratch);
            take(&self.bins);
        }
    }

    fn paint_decibels(&mut self, rgba: &mut [u8]) {
        let mut smoothed = [0.0; DECIBEL_BINS];
        self.transform(|bins| {
            for (smoothed, bin) in smoothed.iter_mut().zip(bins) {
                let magnitude = bin.norm_sqr().sqrt() / WINDOW as f32;
                *smoothed = DECIBEL_SMOOTHING * *smoothed + (1.0 - DECIBEL_SMOOTHING) * magnitude;
            }
        });
        let [quiet, loud] = DECIBELS;
        let spectrum = smoothed.into_iter().map(|size: f32| 255.0 * (20.0 * size.log10() - quiet) / (loud - quiet));
        let waveform = self.heard[self.heard.len() - DECIBEL_BINS..].iter().map(|sample| 128.0 * (1.0 + sample));
        for (pixel, value) in rgba.as_chunks_mut().0.iter_mut().zip(spectrum.chain(waveform)) {
            *pixel = [value as u8, value as u8, value as u8, u8::MAX];
        }
    }

    fn paint_magnitudes(&mut self, rgba: &mut [u8]) {
        let (mut rows, mut is_oldest) = ([[0.0; LINEAR_BINS]; LINEAR_SMOOTHING.len()], true);
        self.transform(|bins| {
            for (index, bin) in bins[..LINEAR_BINS].iter().enumerate() {
                let magnitude = 2.0 * bin.norm_sqr().sqrt() / LINEAR_BINS as f32;
                for (row, smoothing) in rows.iter_mut().zip(LINEAR_SMOOTHING) {
                    // The oldest hop stands for all before it, so a steady tone reaches its full height.
                    let earlier = if is_oldest { magnitude } else { row[index] };
                    row[index] = smoothing * earlier + (1.0 - smoothing) * magnitude;
                }
            }
            is_oldest = false;
        });
        for (pixel, &value) in rgba.as_chunks_mut::<16>().0.iter_mut().zip(rows.as_flattened()) {
            *pixel = bytemuck::cast([value, 0.0f32, 0.0, 1.0]);
        }
    }
}
