//! Connects the uniforms in the formulas of targets' sizes with their controls.

use std::collections::BTreeMap;

use glam::UVec2;

use super::feeds::{BindingScope, LinkedDraw};
use super::uniforms::{Resolved, UniformResolver};
use crate::diagnostic::Diagnostic;
use crate::gl::{TextureSpec, Uniform};
use crate::glsl::analysis::value_type;
use crate::glsl::{Scalar, Type};
use crate::graph::GraphResource;
use crate::project::{Target, Value};
use crate::render::scene::Control;

#[derive(Clone, Copy)]
enum Variable {
    /// An index into the pipeline's controls.
    Control(usize),
    Constant(f64),
}

pub struct SizeUniforms(BTreeMap<String, Variable>);

impl SizeUniforms {
    /// Adds a control for each uniform that only a size uses.
    pub fn bind(
        scope: &BindingScope,
        draws: &[LinkedDraw],
        controls: &mut Vec<Control>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut found = BTreeMap::new();
        for target in scope.project.targets.values() {
            for name in target.extent.uniforms() {
                let variable = match resolve(name, scope, draws) {
                    Ok(Resolved::Control(control)) => {
                        if control.track.is_some() {
                            let message = format!("a size does not follow keyframes, so it takes `{name}` at time 0");
                            diagnostics.push(target.place.warning(message));
                        }
                        Variable::Control(share(*control, scope, controls))
                    }
                    Ok(_) => {
                        let message = format!("a size follows only controls, so it takes 1 for `{name}`");
                        diagnostics.push(target.place.warning(message));
                        Variable::Constant(1.0)
                    }
                    Err(cause) => {
                        diagnostics.push(target.place.error(cause));
                        continue;
                    }
                };
                found.insert(name.to_owned(), variable);
            }
        }
        Self(found)
    }

    /// `None` for a buffer. `values` are those of the pipeline's controls.
    pub fn spec(&self, resource: &GraphResource, picture: UVec2, values: &[Value]) -> Option<TextureSpec> {
        let &Target { format, dimension, ref extent, samples, .. } = resource.target()?;
        let size = extent.size(picture, |name| self.value(name, values));
        Some(TextureSpec { size, dimension, format, samples, last_level: size.max_element().ilog2() })
    }

    /// The index of the control that this uniform of a formula follows.
    pub fn control(&self, name: &str) -> Option<usize> {
        if let Some(&Variable::Control(control)) = self.0.get(name) { Some(control) } else { None }
    }

    pub fn value(&self, name: &str, values: &[Value]) -> f64 {
        match self.0.get(name) {
            Some(&Variable::Control(control)) => values[control][0],
            Some(&Variable::Constant(value)) => value,
            None => 1.0,
        }
    }
}

/// What the first pass that declares it would be fed, even if the driver has dropped it.
fn resolve(name: &str, scope: &BindingScope, draws: &[LinkedDraw]) -> Result<Resolved, String> {
    let declared = draws.iter().find_map(|linked| {
        let mut globals = linked.stages.iter().flat_map(|stage| stage.globals());
        let global = globals.find(|global| global.name == name && global.has("uniform"))?;
        let kind = if global.is_array { None } else { value_type(global.type_name()) };
        Some((linked, kind))
    });
    let (linked, kind) = match (declared, draws.first()) {
        (Some((linked, Some(kind))), _) if kind.components() == 1 => (linked, kind),
        (Some(_), _) => return Err(format!("a size cannot use `{name}`, which is not a single number")),
        (None, Some(first)) if scope.project.uniforms.0.contains_key(name) => (first, Type::vector(Scalar::Float, 1)),
        (None, _) => return Err(format!("its size uses `{name}`, which is in no shader and not in `[uniforms]`")),
    };
    // Errors in the comments were reported when the draw was bound.
    UniformResolver::new(scope, linked, &mut Vec::new())
        .resolve(&Uniform::inactive(name, kind))
        .map_err(|error| error.message)
}

/// The index of the shaders' own control for this uniform, else of `control` as a new one.
fn share(mut control: Control, scope: &BindingScope, controls: &mut Vec<Control>) -> usize {
    let same = |other: &Control| {
        other.slot.table.holds_uniforms() && other.slot.name == control.slot.name && other.kind == control.kind
    };
    controls.iter().position(same).unwrap_or_else(|| {
        control.written = scope.project.uniforms.written(&control.slot.name, 1);
        controls.push(control);
        controls.len() - 1
    })
}
