//! Colours the debugger's images: a probe's values, the steps taken at each pixel, or faults.

use glam::Vec3;

use super::faults::{FaultId, FaultMark, Faults, LineFault};
use crate::glsl::instrument::{Event, FaultPixel, Goal, UNREACHED, ValueShape};
use crate::render::DebugImage;

/// From least to most, rising in brightness.
const RAMP: [[f32; 3]; 5] =
    [[8.0, 6.0, 30.0], [84.0, 28.0, 130.0], [196.0, 60.0, 96.0], [248.0, 148.0, 40.0], [252.0, 250.0, 190.0]];

pub struct Painting {
    /// RGBA, bottom row first.
    pub bytes: Vec<u8>,
    /// What the darkest and the brightest stand for.
    pub range: Option<[f32; 2]>,
    /// How many pixels are painted with each [`FaultMark`].
    pub marked: [usize; 4],
    /// Only for a picture of faults. Muted ones are listed too.
    pub faults: Vec<LineFault>,
}

fn ramp(share: f32) -> Vec3 {
    let place = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let low = (place as usize).min(RAMP.len() - 2);
    Vec3::from(RAMP[low]).lerp(RAMP[low + 1].into(), place - low as f32)
}

impl DebugImage {
    /// How many of a pixel's numbers mean something. A struct or an array has none.
    fn channels(&self) -> usize {
        let probe = self.code.iter().flat_map(|code| &code.sites).find(|site| site.event == Event::Probe);
        probe.map_or(1, |site| if let ValueShape::Value(kind) = site.shape { kind.components().min(3) } else { 0 })
    }

    /// `None` where the line was not reached, or nothing was drawn.
    pub fn numbers(&self, pixel: [u32; 4]) -> Option<[f32; 4]> {
        (pixel[0] != UNREACHED)
            .then(|| pixel.map(|word| if self.goal == Goal::Heat { word as f32 } else { f32::from_bits(word) }))
    }
}

/// The colour of a pixel that has no value.
fn hatching(index: usize, image: &DebugImage) -> [u8; 3] {
    let width = image.size.x as usize;
    if (index % width + index / width) % 12 < 2 { [70, 90, 120] } else { [24, 32, 46] }
}

fn rgba(colors: impl Iterator<Item = [u8; 3]>) -> Vec<u8> {
    colors.flat_map(|[r, g, b]| [r, g, b, 255]).collect()
}

fn paint_faults(image: &DebugImage, muted: &[FaultId]) -> Painting {
    let (faults, mut marked) = (Faults::of(image), [0; 4]);
    let color = |(index, mark): (usize, Option<FaultMark>)| match (mark, FaultPixel::drawn(image.pixels[index])) {
        (Some(mark), _) => {
            marked[mark as usize] += 1;
            mark.color()
        }
        (None, Some(pixel)) => [(20.0 + 130.0 * pixel.brightness()).round() as u8; 3],
        (None, None) => hatching(index, image),
    };
    let bytes = rgba(faults.marks(muted).into_iter().enumerate().map(color));
    Painting { bytes, range: None, marked, faults: faults.listed() }
}

/// The `muted` faults are not marked.
pub fn paint(image: &DebugImage, muted: &[FaultId]) -> Painting {
    if image.goal == Goal::Faults {
        return paint_faults(image, muted);
    }
    let (channels, mut marked) = (image.channels(), [0; 4]);
    let numbers = image
        .pixels
        .iter()
        .filter_map(|&pixel| image.numbers(pixel))
        .flat_map(|numbers| numbers.into_iter().take(channels));
    let range = super::finite_range(numbers.map(f64::from)).map(|ends| ends.map(|end| end as f32));
    let [low, high] = range.unwrap_or_default();
    let share = |number: f32| if high > low { (number / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) } else { 0.5 };
    let color = |(index, &pixel): (usize, &[u32; 4])| {
        let Some(numbers) = image.numbers(pixel) else { return hatching(index, image) };
        let own = &numbers[..channels];
        let found = [f32::is_nan, f32::is_infinite].iter().position(|test| own.iter().any(|&number| test(number)));
        if let Some(found) = found {
            marked[found] += 1;
            return FaultMark::ALL[found].color();
        }
        let color = match (&image.goal, own) {
            (Goal::Heat, _) => ramp(share(numbers[0])),
            (_, [grey]) => Vec3::splat(255.0 * share(*grey)),
            _ => Vec3::from_array(std::array::from_fn(|at| own.get(at).map_or(0.0, |&number| 255.0 * share(number)))),
        };
        color.round().to_array().map(|channel| channel as u8)
    };
    let bytes = rgba(image.pixels.iter().enumerate().map(color));
    Painting { bytes, range, marked, faults: Vec::new() }
}
