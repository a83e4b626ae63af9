//! OpenEXR images, whatever their channels are named.

use std::io::Cursor;

use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use image::Rgba32FImage;

use super::texels::{check_size, damaged};

/// How the three colour channels that are read become red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Model {
    Rgb,
    Grey,
    /// Y, RY and BY.
    LuminanceChroma,
}

/// The channels that make the image.
struct Choice {
    model: Model,
    /// Three of colour, and alpha.
    names: [Option<String>; 4],
    /// Lower is more likely to be the image.
    rank: (bool, u8),
}

/// `diffuse.R` is the channel `r` of the layer `diffuse`.
fn split(name: &str) -> (&str, String) {
    let (layer, channel) = name.rsplit_once('.').unwrap_or(("", name));
    (layer, channel.to_lowercase())
}

fn choose_in(layer: &str, names: &[String]) -> Choice {
    let own: Vec<_> = names.iter().filter(|name| split(name).0 == layer).collect();
    let named = |spellings: &[&str]| own.iter().find(|name| spellings.contains(&&*split(name).1)).copied().cloned();
    let (alpha, luminance) = (named(&["a", "alpha"]), named(&["y"]));
    let others: Vec<_> = own.iter().copied().filter(|name| Some(*name) != alpha.as_ref()).collect();
    let rgb = [named(&["r", "red"]), named(&["g", "green"]), named(&["b", "blue"])];
    let is_color = rgb.iter().any(Option::is_some) || (luminance.is_some() && named(&["x"]).is_none());
    let (model, [first, second, third]) = if others.len() <= 1 {
        (Model::Grey, [others.first().copied().cloned().or(alpha.clone()), None, None])
    } else if rgb.iter().any(Option::is_some) {
        (Model::Rgb, rgb)
    } else if is_color {
        let chroma = [named(&["ry"]), named(&["by"])];
        let model = if chroma.iter().all(Option::is_some) { Model::LuminanceChroma } else { Model::Grey };
        let [red, blue] = chroma;
        (model, [luminance, red, blue])
    } else {
        // Channels are listed by name, so these are X, Y and Z, or U, V and W.
        (Model::Rgb, [0, 1, 2].map(|index| others.get(index).copied().cloned()))
    };
    let is_whole = ["combined", "beauty", "rgba"].iter().any(|word| layer.to_lowercase().ends_with(word));
    let rank = (!is_color, if layer.is_empty() { 0 } else { 2 - u8::from(is_whole) });
    let alpha = if alpha == first { None } else { alpha };
    Choice { model, names: [first, second, third, alpha], rank }
}

fn choose(header: &Header) -> Option<Choice> {
    let names: Vec<_> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let mut layers: Vec<_> = names.iter().map(|name| split(name).0).collect();
    layers.dedup();
    layers.into_iter().map(|layer| choose_in(layer, &names)).min_by_key(|choice| choice.rank)
}

impl Model {
    fn to_rgb(self, [first, second, third]: [f32; 3]) -> [f32; 3] {
        match self {
            Self::Rgb => [first, second, third],
            Self::Grey => [first; 3],
            Self::LuminanceChroma => {
                let (red, blue) = ((second + 1.0) * first, (third + 1.0) * first);
                [red, (first - 0.2126 * red - 0.0722 * blue) / 0.7152, blue]
            }
        }
    }
}

pub fn decode(bytes: &[u8], max_side: u32) -> Result<Rgba32FImage, String> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(damaged)?;
    let flat = reader.headers().iter().filter(|header| !header.deep);
    let (header, Choice { model, names, .. }) = flat
        .filter_map(|header| Some((header, choose(header)?)))
        .min_by_key(|(_, choice)| choice.rank)
        .ok_or("it holds only deep data; flatten it")?;
    let shown = header.shared_attributes.display_window;
    let offset = header.own_attributes.layer_position - shown.position;
    let [width, height] = [shown.size.width(), shown.size.height()].map(|side| side.try_into().unwrap_or(u32::MAX));
    check_size(width, height, 16, max_side)?;

    // The library finds the part by the one channel that is required, so that must be one that is there.
    let present = names.iter().take(3).position(Option::is_some).unwrap_or(0);
    let name = |index: usize| {
        let absent = || exr::meta::attribute::Text::new_or_panic(format!("no channel {index}"));
        names[index].as_ref().and_then(exr::meta::attribute::Text::new_or_none).unwrap_or_else(absent)
    };
    let order = [0, 1, 2].map(|index| (index + present) % 3);
    let outside = [0.0, 0.0, 0.0, if names[3].is_some() { 0.0 } else { 1.0 }];
    let image = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(name(order[0]))
        .optional(name(order[1]), 0.0f32)
        .optional(name(order[2]), 0.0f32)
        .optional(name(3), 1.0f32)
        .collect_pixels(
            move |_, _| Rgba32FImage::from_pixel(width, height, outside.into()),
            move |image: &mut Rgba32FImage, at: Vec2<usize>, (first, second, third, alpha): (f32, f32, f32, f32)| {
                let mut color = [first, second, third];
                color.rotate_right(present);
                let [red, green, blue] = model.to_rgb(color);
                // A place before the image's start wraps to one past its end.
                let Vec2(x, y) = at.to_i32() + offset;
                if let Some(pixel) = image.get_pixel_mut_checked(x as u32, y as u32) {
                    pixel.0 = [red, green, blue, alpha];
                }
            },
        )
        .first_valid_layer()
        .all_attributes()
        .from_chunks(reader)
        .map_err(damaged)?;
    Ok(image.layer_data.channel_data.pixels)
}
