//! A page's targets: their formats and their sizes.

use glam::{UVec2, Vec4, uvec2};
use serde_json::{Value as Json, json};

use super::passes::{clear_call, draws_into_canvas};
use super::refusal;
use super::writer::Writer;
use crate::diagnostic::Diagnostic;
use crate::glsl::{Scalar, Type};
use crate::graph::{GraphResource, ResourceId, SCREEN};
use crate::project::{Dimension, Extent, Format, Formula, Storage, Target};
use crate::render::Expression;

pub fn binding(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Flat | Dimension::Line => "TEXTURE_2D",
        Dimension::Cube => "TEXTURE_CUBE_MAP",
        Dimension::Volume => "TEXTURE_3D",
        Dimension::Array => "TEXTURE_2D_ARRAY",
    }
}

/// What a formula's variable stands for.
#[derive(Clone)]
enum Variable {
    Side(usize),
    Uniform(String),
}

impl Writer<'_> {
    /// One for each graph resource. It is null for a buffer, and for a screen that is the canvas.
    pub fn targets(&mut self) -> Result<Vec<Json>, Diagnostic> {
        let pipeline = self.pipeline;
        let mut targets = Vec::new();
        for (index, resource) in pipeline.graph_resources.iter().enumerate() {
            let is_canvas = index == SCREEN && draws_into_canvas(pipeline);
            targets.push(match resource.target() {
                Some(target) if !is_canvas => self.target(index, resource, target)?,
                _ => Json::Null,
            });
        }
        Ok(targets)
    }

    fn target(&mut self, index: usize, resource: &GraphResource, target: &Target) -> Result<Json, Diagnostic> {
        self.modules.insert("targets");
        let is_used = self.pipeline.passes.iter().flat_map(|pass| &pass.uses).any(|used| used.resource == index);
        if is_used && target.samples > 1 && target.format.is_integer() {
            return Err(refusal(&target.place, "multisampling of integers"));
        }
        let mut format = target.format;
        if resource.is_sound {
            self.modules.insert("sound_target");
            // The player clamps the samples, so they need no format that a browser may lack.
            format = Format::rgba(Storage::F32);
        }
        let (name, extension) = match format.storage {
            Storage::Depth24 => ("DEPTH24_STENCIL8".into(), None),
            Storage::Depth32 => ("DEPTH32F_STENCIL8".into(), None),
            Storage::Unorm16 => (format!("{format}_ext"), Some("EXT_texture_norm16")),
            Storage::F16 | Storage::F32 | Storage::R11G11B10 => (format.gl_name(), Some("EXT_color_buffer_float")),
            _ => (format.gl_name(), None),
        };
        if is_used {
            self.extensions.extend(extension);
        }
        let size = match &target.extent {
            Extent::Fixed(size) => json!(["constant", size]),
            Extent::Scaled(scale) => json!(["scaled", scale]),
            Extent::Formulas(formulas) => {
                let sides = (0..2).map(|axis| self.formula(target, &formulas[axis], axis));
                json!(["formulas", sides.collect::<Result<Vec<_>, _>>()?])
            }
        };
        Ok(json!({
            "binding": binding(target.dimension),
            "format": name.to_uppercase(),
            "size": size,
            "samples": target.samples,
            "hasMipmaps": self.mipmapped.contains(&index),
            "isDepth": format.is_depth(),
            "isResolved": !matches!(resource.id, ResourceId::SharedDepth(_)),
            "isState": resource.is_state,
            "isSound": resource.is_sound,
            "clear": clear_call(0, format, if index == SCREEN { Vec4::W } else { Vec4::ZERO }),
        }))
    }

    /// As an expression, which the player can evaluate. The two languages differ in rare cases, so their results are
    /// compared.
    fn formula(&mut self, target: &Target, formula: &Formula, axis: usize) -> Result<Json, Diagnostic> {
        let (uniforms, values) = (&self.pipeline.size_uniforms, self.built.values);
        let tracks = self.built.tracks;
        let mut expression = Expression::default();
        let parsed = expression.parse(&formula.text().replace('$', "_"), 0, &mut |expression, name, _| {
            let variable = match name {
                "width" => Some(Variable::Side(0)),
                "height" => Some(Variable::Side(1)),
                _ => name.strip_prefix('_').map(|uniform| Variable::Uniform(uniform.into())),
            };
            Ok(variable.map(|variable| expression.variable(variable, Type::vector(Scalar::Float, 1))))
        });
        let agrees = |picture: UVec2| {
            let [length, ..] = expression.evaluate(|variable, _| match variable {
                Variable::Side(axis) => [picture[*axis].into(); 16],
                Variable::Uniform(name) => [uniforms.value(name, values); 16],
            });
            (length as u32).max(1) == target.extent.size(picture, |name| uniforms.value(name, values))[axis]
        };
        if parsed.is_err() || ![uvec2(1283, 719), uvec2(391, 845), uvec2(16, 16)].into_iter().all(agrees) {
            let advice = "write it with brackets, and with the functions of an expression";
            return Err(target.place.error(format!("a web page cannot work out `{}`; {advice}", formula.text())));
        }
        self.expression(&expression, &mut |_, variable, _| {
            Ok(match variable {
                Variable::Side(axis) => json!(["side", axis]),
                Variable::Uniform(name) => match uniforms.control(name) {
                    // A size does not follow keyframes.
                    Some(control) if !tracks.contains_key(&control) => json!(["control", control]),
                    _ => json!(["constant", [uniforms.value(name, values)]]),
                },
            })
        })
    }
}
