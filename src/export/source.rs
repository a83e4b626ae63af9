//! What an export is a picture of.

use glam::{UVec2, uvec2};

use super::{Band, Depth, Layout, OfflineRenderer, Shot};
use crate::asset::to_srgb;
use crate::diagnostic::{Diagnostic, Severity};
use crate::glsl::Scalar;
use crate::project::Format;
use crate::render::DebugQuery;

#[derive(Clone, Debug)]
pub enum ExportSource {
    Screen,
    /// One of the pipeline's textures, targets or buffers.
    Resource(usize),
    /// The picture that this asks the debugger for.
    Debugged(DebugQuery),
}

impl ExportSource {
    /// Faces and layers lie one below another, the first at the top.
    pub(super) fn layout(&self, offline: &OfflineRenderer, shot: &Shot) -> Layout {
        let (pipeline, picture) = (offline.pipeline(), offline.request.inputs.size);
        let size = match self {
            Self::Screen => return shot.layout(offline.request.drawn_size()),
            Self::Resource(resource) => pipeline
                .spec(*resource, picture, &offline.request.values)
                .map_or(UVec2::ONE, |spec| uvec2(spec.size.x, spec.size.y * spec.size.z)),
            Self::Debugged(query) => pipeline.pass_size(query.pass, picture, &offline.request.values),
        };
        Layout { size, depth: shot.depth, alpha: shot.transparent || shot.depth == Depth::Float }
    }

    /// As [`Shot::draw`].
    pub(super) fn draw(
        &self,
        offline: &mut OfflineRenderer,
        shot: &Shot,
        time: f64,
        mut take: impl FnMut(&mut OfflineRenderer, Band, f64) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let values = match self {
            Self::Screen => return shot.draw(offline, time, take),
            Self::Resource(resource) => layers(offline, *resource, time, shot.depth)?,
            Self::Debugged(query) => debug_image(offline, query, time, shot.depth)?,
        };
        take(offline, Band::of_floats(values, shot.depth), 1.0)
    }
}

fn layers(offline: &mut OfflineRenderer, resource: usize, time: f64, depth: Depth) -> Result<Vec<f32>, Diagnostic> {
    let mut request = offline.request_at(time);
    let Some(spec) = request.pipeline.spec(resource, request.inputs.size, &request.values) else {
        return Ok(Vec::new());
    };
    let (grey, scalar) = (spec.format.channels == 1 && depth != Depth::Float, Scalar::of(spec.format));
    let white = if spec.format.is_integer() { depth.white() } else { 1.0 };
    request.readback.sound = true;
    offline.draw(request, |frame, renderer| {
        let mut values = Vec::new();
        for layer in (0..spec.size.z).rev() {
            let bits = renderer.read_layer(frame, resource, layer)?;
            let channels =
                bits.as_chunks().0.iter().flat_map(|&[r, g, b, a]| if grey { [r, r, r, a] } else { [r, g, b, a] });
            values.extend(channels.map(|bits| scalar.of_bits(bits) as f32 / white));
        }
        // Sampling has decoded it, and only an EXR holds linear light.
        if spec.format == Format::SRGB8 && depth != Depth::Float {
            for channel in values.chunks_mut(4).flat_map(|pixel| &mut pixel[..3]) {
                *channel = to_srgb(*channel);
            }
        }
        Ok(values)
    })?
}

/// An EXR holds the values themselves, and NaN where there is none.
fn debug_image(
    offline: &mut OfflineRenderer,
    query: &DebugQuery,
    time: f64,
    depth: Depth,
) -> Result<Vec<f32>, Diagnostic> {
    let result = offline.ask(time, query.clone())?;
    let image = result.image.as_ref().ok_or_else(|| Diagnostic::error("the pass draws no picture"))?;
    if depth == Depth::Float {
        return Ok(image.pixels.iter().flat_map(|&pixel| image.numbers(pixel).unwrap_or([f32::NAN; 4])).collect());
    }
    let painting = crate::debug::paint(image, &[]);
    if let Some([low, high]) = painting.range {
        offline.note(Diagnostic::new(Severity::Note, format!("darkest {low}, brightest {high}")))?;
    }
    for fault in &painting.faults {
        let mut text = format!("{}, in {} pixels", fault.id.message, fault.pixels);
        if let Some(place) = fault.place() {
            text = format!("{place}: {text}; {} of them end as NaN or infinity", fault.spoiled);
        }
        offline.note(Diagnostic::new(Severity::Note, text))?;
    }
    Ok(painting.bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect())
}
