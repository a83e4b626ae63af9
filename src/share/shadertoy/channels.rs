//! Gives each sampler of a pass one of Shadertoy's four channels.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::passes::ToyPass;
use super::{FIRST_BUFFER_ID, refusal};
use crate::diagnostic::{Diagnostic, Span};
use crate::project::{Content, Dimension, Filter, Pattern, Sampling, Texture, Wrap};
use crate::render::{Provider, TextureBinding};
use crate::share::BuiltProject;

const CHANNELS: usize = 4;
/// The site's images that our generated ones stand for: each with its side, its id and its file's name.
const STOCK: [(Pattern, u32, usize, &str); 7] = [
    (Pattern::Noise, 64, 15, "0a40562379b63dfb89227e6d172f39fdce9022cba76623f1054a2c83d6c0ba5d"),
    (Pattern::ShiftedNoise, 64, 16, "3083c722c0c738cad0f468383167a0d246f91af2bfa373e9c5c094fb8c8413e0"),
    (Pattern::Noise, 256, 17, "0c7bf5fe9462d5bffbd11126e82908e39be3ce56220d900f633d58fb432e56f5"),
    (Pattern::ShiftedNoise, 256, 30, "f735bee5b64ef98879dc618b016ecf7939a5756040c2cde21ccb15e69a6e1cfb"),
    (Pattern::Noise, 1024, 14854, "cb49c003b454385aa9975733aff4571c62182ccdda480aaba9a8d250014f00ec"),
    (Pattern::Bayer, 8, 28, "85a6d68622b36995ccb98a89bbb119edf167c914660e4450d313de049320005c"),
    (Pattern::Font, 1024, 49, "08b42b43ae9d3c0605da11d0eac86618ea888e62cdd9518ee8b9097488b31560"),
];

#[derive(Clone, PartialEq)]
pub enum Input {
    /// It reads black.
    Nothing,
    Site {
        kind: &'static str,
        id: Json,
        path: String,
        is_flipped: bool,
        is_srgb: bool,
    },
}

pub struct Channel {
    pub sampler: String,
    pub number: usize,
    pub input: Input,
    pub place: Span,
    sampling: Sampling,
}

/// A sampler that is named after a channel keeps it.
pub fn of(built: &BuiltProject, passes: &[ToyPass], pass: &ToyPass) -> Result<Vec<Channel>, Diagnostic> {
    let own_number = |name: &str| name.strip_prefix("iChannel")?.parse().ok().filter(|&number| number < CHANNELS);
    let samplers: Vec<_> = pass.draw.samplers().collect();
    let mut free = (0..CHANNELS).filter(|&number| samplers.iter().all(|(name, _)| own_number(name) != Some(number)));
    let mut channels = Vec::new();
    for &(name, binding) in &samplers {
        let place = pass.fragment.find(name).unwrap_or(pass.pass.place.clone());
        let refuse = |what: &str| refusal(&place, format!("the sampler `{name}`: {what}"));
        if name.contains(['[', '.']) {
            return Err(refuse("it is in an array or a struct"));
        }
        let number = own_number(name).or_else(|| free.next()).ok_or_else(|| refuse("a pass has only four channels"))?;
        let (input, sampling) = input(built, passes, binding).map_err(|what| refuse(&what))?;
        let sampling = binding.sampler.over(sampling);
        let has_name = matches!(sampling.filter, Filter::Nearest | Filter::Linear | Filter::Mipmap);
        if input != Input::Nothing && (!has_name || ![[Wrap::Clamp; 2], [Wrap::Repeat; 2]].contains(&sampling.wrap)) {
            return Err(refuse("its filters are `nearest`, `linear` and `mipmap`, and its wraps `clamp` and `repeat`"));
        }
        channels.push(Channel { sampler: name.into(), number, input, place, sampling });
    }
    Ok(channels)
}

fn input(built: &BuiltProject, passes: &[ToyPass], binding: &TextureBinding) -> Result<(Input, Sampling), String> {
    match &binding.from {
        Provider::Graph(resource) => {
            let target = built.pipeline.graph_resources[*resource].target().ok_or("it reads a buffer")?;
            let input = match passes.iter().position(|pass| pass.output == *resource) {
                Some(nth) => site("buffer", FIRST_BUFFER_ID + nth, format!("/media/previz/buffer0{nth}.png")),
                None if target.dimension == Dimension::Flat => Input::Nothing,
                None => return Err(format!("it reads {}", target.dimension.noun())),
            };
            Ok((input, target.sampling))
        }
        Provider::Texture(loaded) => {
            let is_same =
                |from: &Provider| from.texture().is_some_and(|own| Arc::ptr_eq(&own.texture, &loaded.texture));
            let named = built.pipeline.resources.iter().find(|resource| is_same(&resource.from));
            let (name, texture) =
                named.and_then(|named| built.project.textures.get_key_value(&named.name)).ok_or("it has no texture")?;
            let input = stock(texture).or_else(|| imported(built, name, texture)).ok_or_else(|| {
                format!("`{name}` is not known to be one of the site's images, and it takes no uploads")
            })?;
            Ok((input, loaded.image.sampling))
        }
    }
}

fn site(kind: &'static str, id: usize, path: String) -> Input {
    Input::Site { kind, id: id.into(), path, is_flipped: false, is_srgb: false }
}

fn stock(texture: &Texture) -> Option<Input> {
    let (kind, id, path) = match *texture.content.get_ref() {
        _ if texture.dimension != Dimension::Flat => return None,
        Content::Pattern { pattern: Pattern::Black, .. } => return Some(Input::Nothing),
        Content::Pattern { pattern, size, seed: 0 } => {
            let (.., id, name) =
                STOCK.iter().find(|(own, side, ..)| *own == pattern && [*side; 2] == [size.x, size.y])?;
            ("texture", *id, format!("/media/a/{name}.png"))
        }
        Content::Keyboard => ("keyboard", 33, "/presets/tex00.jpg".into()),
        Content::Webcam { .. } => ("webcam", 31, "/presets/webcam.png".into()),
        Content::Microphone => ("mic", 32, "/presets/mic.png".into()),
        _ => return None,
    };
    Some(Input::Site { kind, id: id.into(), path, is_flipped: texture.flip, is_srgb: texture.srgb })
}

/// The site's image that an imported shader names, unless the project has put another in its place.
fn imported(built: &BuiltProject, name: &str, texture: &Texture) -> Option<Input> {
    let translation = built.translation?;
    let (kind, id, path) = translation.site_images.get(name)?;
    if built.project.origin.span(&texture.content).source.file() != translation.file.path {
        return None;
    }
    // The API's ids are numbers, and those of the site's own exports are words.
    let id = id.parse::<u64>().map_or_else(|_| id.as_str().into(), Json::from);
    Some(Input::Site { kind, id, path: path.clone(), is_flipped: texture.flip, is_srgb: texture.srgb })
}

impl Channel {
    pub fn json(&self) -> Option<Json> {
        let Input::Site { kind, id, path, is_flipped, is_srgb } = &self.input else { return None };
        let sampler = json!({
            "filter": self.sampling.filter,
            "wrap": self.sampling.wrap[0],
            // The site's switch is on for an upright image.
            "vflip": (!is_flipped).to_string(),
            "srgb": is_srgb.to_string(),
            "internal": "byte",
        });
        // The API and the site's own exports have different keys for the same things.
        Some(json!({
            "channel": self.number, "id": id, "ctype": kind, "type": kind, "src": path, "filepath": path,
            "sampler": sampler, "published": 1,
        }))
    }
}
