//! Colours the debugger's images: a probe's values, the steps taken at each pixel, or faults.

use glam::{UVec2, Vec3};

use crate::glsl::instrument::{Event, Goal, UNREACHED, ValueShape};
use crate::render::DebugImage;

/// Worst first.
pub const FAULT_COLORS: [(&str, [u8; 3]); 4] = [
    ("NaN", [255, 0, 255]),
    ("infinite", [0, 230, 255]),
    ("failed assert", [255, 60, 50]),
    ("undefined", [240, 190, 60]),
];
/// From least to most, rising in brightness.
const RAMP: [[f32; 3]; 5] =
    [[8.0, 6.0, 30.0], [84.0, 28.0, 130.0], [196.0, 60.0, 96.0], [248.0, 148.0, 40.0], [252.0, 250.0, 190.0]];

pub struct Painting {
    /// RGBA, bottom row first.
    pub bytes: Vec<u8>,
    /// What the darkest and the brightest stand for.
    pub range: Option<[f32; 2]>,
    /// How many pixels have each of [`FAULT_COLORS`].
    pub faults: [usize; 4],
}

/// An index into [`FAULT_COLORS`].
fn fault([_, kind, check, assert]: [u32; 4]) -> Option<usize> {
    [kind == 1, kind == 2, assert != 0, check != 0].iter().position(|&found| found && kind != UNREACHED)
}

/// From the bottom left, the first pixel with a failed assert, else with the worst fault.
pub fn first_fault(field: &DebugImage) -> Option<UVec2> {
    let faults =
        (0..).zip(&field.pixels).filter_map(|(index, &pixel)| fault(pixel).map(|fault| (pixel[3] == 0, fault, index)));
    faults.min().map(|(.., index): (_, _, u32)| UVec2::new(index % field.size.x, index / field.size.x))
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

pub fn paint(field: &DebugImage) -> Painting {
    let (channels, mut faults) = (field.channels(), [0; 4]);
    let numbers = field
        .pixels
        .iter()
        .filter_map(|&pixel| field.numbers(pixel))
        .flat_map(|numbers| numbers.into_iter().take(channels));
    let range = (field.goal != Goal::Faults).then(|| super::finite_range(numbers.map(f64::from))).flatten();
    let range = range.map(|ends| ends.map(|end| end as f32));
    let [low, high] = range.unwrap_or_default();
    let share = |number: f32| if high > low { (number / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) } else { 0.5 };
    let color = |(index, &pixel): (u32, &[u32; 4])| {
        let Some(numbers) = field.numbers(pixel) else {
            return if (index % field.size.x + index / field.size.x) % 12 < 2 { [70, 90, 120] } else { [24, 32, 46] };
        };
        let own = &numbers[..channels];
        let found = if field.goal == Goal::Faults {
            fault(pixel)
        } else {
            [f32::is_nan, f32::is_infinite].iter().position(|test| own.iter().any(|&number| test(number)))
        };
        if let Some(found) = found {
            faults[found] += 1;
            return FAULT_COLORS[found].1;
        }
        let color = match (&field.goal, own) {
            (Goal::Faults, _) => Vec3::splat(20.0 + 130.0 * numbers[0].clamp(0.0, 1.0)),
            (Goal::Heat, _) => ramp(share(numbers[0])),
            (_, [grey]) => Vec3::splat(255.0 * share(*grey)),
            _ => Vec3::from_array(std::array::from_fn(|at| own.get(at).map_or(0.0, |&number| 255.0 * share(number)))),
        };
        color.round().to_array().map(|channel| channel as u8)
    };
    let bytes = (0..).zip(&field.pixels).map(color).flat_map(|[r, g, b]| [r, g, b, 255]).collect();
    Painting { bytes, range, faults }
}
