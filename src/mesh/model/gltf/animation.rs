//! glTF's animations.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::accessor;
use super::document::{Document, integer, items};
use crate::mesh::pose::{Animation, Channel, Interpolation, Property};

/// `weights` gives the morph weights of each node that is drawn, among the skeleton's.
pub fn read(
    animation: &Value,
    weights: &HashMap<usize, Range<usize>>,
    document: &Document,
) -> Result<Animation, String> {
    let mut channels = Vec::new();
    let mut duration = 0.0f32;
    for (index, channel) in items(&animation["channels"]).iter().enumerate() {
        let fault = |cause: &str| format!("channel {index} of the animation is damaged: {cause}");
        let sampler = integer(&channel["sampler"]).and_then(|sampler| animation["samplers"].get(sampler));
        let sampler = sampler.ok_or_else(|| fault("it has no sampler"))?;
        let times = accessor::read_vectors(document, &sampler["input"], 1)?.floats();
        duration = times.iter().copied().filter(|time| time.is_finite()).fold(duration, f32::max);
        // Extensions animate other things than nodes.
        if channel["target"]["node"].is_null() {
            continue;
        }
        let (node, _) = document.get("nodes", &channel["target"]["node"])?;
        let property = match (channel["target"]["path"].as_str().unwrap_or_default(), weights.get(&node)) {
            ("translation", _) => Property::Translation(node),
            ("rotation", _) => Property::Rotation(node),
            ("scale", _) => Property::Scale(node),
            ("weights", Some(own)) if !own.is_empty() => Property::Weights(own.clone()),
            _ => continue,
        };
        let interpolation = match sampler["interpolation"].as_str().unwrap_or("LINEAR") {
            "STEP" => Interpolation::Step,
            "LINEAR" => Interpolation::Linear,
            "CUBICSPLINE" => Interpolation::CubicSpline,
            other => return Err(fault(&format!("`{other}` is not an interpolation"))),
        };
        let values = accessor::read(document, &sampler["output"])?.floats();
        let channel = Channel { property, interpolation, times, values };
        channel.check().map_err(fault)?;
        channels.push(channel);
    }
    Ok(Animation { channels, duration: duration.into() })
}
