//! A texture or a target in the main view: which part of it is seen, and how its values are shown.

use glam::{UVec2, Vec2};

use crate::glsl::Scalar;
use crate::project::{Format, Storage};

const ZOOMS: [f32; 2] = [1.0 / 64.0, 512.0];

#[derive(Clone, Debug)]
pub struct Inspection {
    pub name: String,
    pub layer: u32,
    /// `None` for colour.
    pub channel: Option<usize>,
    /// The values that are black and white. `None` until its first picture has been seen.
    pub range: Option<[f64; 2]>,
    /// The texel at the view's centre, and screen pixels a texel. `None` while all of it is fitted in.
    pub zoomed: Option<(Vec2, f32)>,
}

impl Inspection {
    pub fn of(name: &str, format: Format, layer: u32) -> Self {
        Self { name: name.into(), layer, channel: (format.channels == 1).then_some(0), range: None, zoomed: None }
    }

    /// The texel at the bottom left of a view of this many pixels, and pixels a texel.
    pub fn window(&self, texture: UVec2, view: Vec2) -> (Vec2, f32) {
        let (centre, zoom) = self.zoomed.unwrap_or((texture.as_vec2() / 2.0, (view / texture.as_vec2()).min_element()));
        (centre - view / 2.0 / zoom, zoom)
    }

    /// Drags by `pixels`, and zooms by `factor` about a pixel of the view. Both count from the bottom left.
    pub fn adjust(&mut self, texture: UVec2, view: Vec2, pixels: Vec2, factor: f32, about: Vec2) {
        let (corner, before) = self.window(texture, view);
        let zoom = (before * factor).clamp(ZOOMS[0].min(before), ZOOMS[1].max(before));
        let centre = corner + (about - pixels) / before + (view / 2.0 - about) / zoom;
        self.zoomed = Some((centre.clamp(Vec2::ZERO, texture.as_vec2()), zoom));
    }
}

/// The least and the greatest finite value in a channel, or in all that hold colour.
pub fn extremes(bits: &[u32], format: Format, channel: Option<usize>) -> [f64; 2] {
    let channels = channel.map_or(0..format.channels.min(3), |channel| channel..channel + 1);
    let values =
        bits.chunks(4).flat_map(|pixel| &pixel[channels.clone()]).map(|&bits| Scalar::of(format).of_bits(bits));
    let [low, high] = values
        .filter(|value| value.is_finite())
        .fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]);
    if low < high {
        [low, high]
    } else if low == high {
        [low.min(0.0), high.max(1.0)]
    } else {
        [0.0, 1.0]
    }
}

/// The range that shows a picture best when nothing has been chosen.
pub fn usual_range(bits: &[u32], format: Format) -> [f64; 2] {
    match extremes(bits, format, None) {
        [low, high] if format.is_depth() || format.is_integer() || low < 0.0 || format.channels < 4 && high > 1.0 => {
            [low, high]
        }
        _ => [0.0, 1.0],
    }
}

/// With the fewest digits that tell it from its neighbours.
pub fn exact(bits: u32, format: Format) -> String {
    let value = Scalar::of(format).of_bits(bits);
    match format.storage {
        Storage::Unorm8 => format!("{value:.3} ({:.0})", value * 255.0),
        _ if format.is_integer() => value.to_string(),
        _ => format!("{:?}", value as f32),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{uvec2, vec2};

    #[test]
    fn the_texel_under_the_pointer_stays_there_in_a_zoom() {
        let (mut inspection, texture, view, pointer) =
            (Inspection::of("a", Format::RGBA8, 0), uvec2(40, 10), vec2(200.0, 100.0), vec2(50.0, 60.0));
        assert_eq!(inspection.window(texture, view), (vec2(0.0, -5.0), 5.0));
        inspection.adjust(texture, view, Vec2::ZERO, 4.0, pointer);
        let (corner, zoom) = inspection.window(texture, view);
        assert_eq!((corner + pointer / zoom, zoom), (vec2(10.0, 7.0), 20.0));
    }
}
