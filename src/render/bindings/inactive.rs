//! Resolves the uniforms, samplers and blocks that the driver has optimised out. The debugger may still read them.

use std::collections::HashSet;

use super::feeds::{DrawBindings, Feed, TextureBinding};
use super::uniforms::{Resolved, UniformResolver};
use crate::gl::{Block, Uniform};
use crate::glsl::analysis::{DataType, Scope, Storage, as_written};
use crate::glsl::{Opaque, Scalar, Stage, Type, Usage};
use crate::project::Dimension;
use crate::render::program::defaults;

/// As many values as the largest uniform block that drivers take.
const MAX_UNIFORMS: usize = 16_384;

#[derive(Default)]
pub struct InactiveResources {
    /// Their units follow those of the draw's own textures.
    pub textures: Vec<TextureBinding>,
    /// Each block's name, with the graph resource that feeds it.
    pub blocks: Vec<(String, usize)>,
}

/// The uniforms in the user's stages as a driver would list them: one for each element and each member.
pub fn declared_uniforms(stages: &[Stage]) -> Vec<Uniform> {
    let mut uniforms = Vec::new();
    for stage in stages.iter().filter(|stage| !defaults::is_default(stage)) {
        let mut scope = Scope::new(stage.code(), stage.unit());
        stage.unit().globals().for_each(|global| scope.declare(global));
        for variable in scope.variables().filter(|variable| variable.storage == Storage::Uniform) {
            flatten(as_written(variable.name), &variable.data_type, &mut uniforms, &mut { MAX_UNIFORMS });
        }
    }
    uniforms
}

/// `room` is how many more parts may be visited.
fn flatten(name: String, data_type: &DataType, uniforms: &mut Vec<Uniform>, room: &mut usize) {
    let Some(left) = room.checked_sub(1) else { return };
    *room = left;
    match data_type {
        DataType::Array(element, length) => {
            let mut indices = 0..length.unwrap_or(0);
            while *room > 0
                && let Some(index) = indices.next()
            {
                flatten(format!("{name}[{index}]"), element, uniforms, room);
            }
        }
        DataType::Struct(definition) => {
            for field in &definition.fields {
                flatten(format!("{name}.{}", as_written(&field.name)), &field.data_type, uniforms, room);
            }
        }
        DataType::Opaque(type_name) => {
            if let Some(opaque) = opaque_named(type_name) {
                let mut uniform = Uniform::inactive(&name, Type::vector(Scalar::Int, 1));
                uniform.opaque = Some(opaque);
                uniforms.push(uniform);
            }
        }
        _ => uniforms.extend(data_type.value().map(|kind| Uniform::inactive(&name, kind))),
    }
}

fn opaque_named(name: &str) -> Option<Opaque> {
    let usage = match name {
        _ if name.contains("image") => Usage::Image,
        _ if name.ends_with("Shadow") => Usage::Shadow,
        _ => Usage::Sampler,
    };
    let dimensions = [Dimension::Flat, Dimension::Cube, Dimension::Volume, Dimension::Array, Dimension::Line];
    [Scalar::Float, Scalar::Int, Scalar::Uint]
        .into_iter()
        .flat_map(|scalar| dimensions.map(|dimension| Opaque { usage, scalar, dimension }))
        .find(|opaque| opaque.to_string() == name)
}

/// What cannot be resolved is left out. That is no error, since the picture does not depend on it.
pub fn bind(resolver: &UniformResolver, declared: &[Uniform], bound: &mut DrawBindings) {
    let (linked, inactive) = (resolver.linked, &mut bound.inactive_resources);
    let mut seen: HashSet<_> = linked.shader.uniforms.iter().map(|uniform| &uniform.name).collect();
    for uniform in declared.iter().filter(|uniform| seen.insert(&uniform.name)) {
        let feed = match resolver.resolve(uniform) {
            Ok(Resolved::Control(control)) if control.precedence.winner.is_some() => Feed::untuned(*control),
            // A uniform that is never set keeps its initialiser's value.
            Ok(Resolved::Control(_)) | Err(_) => continue,
            Ok(Resolved::Texture(texture)) => {
                let unit = texture.unit_after(&bound.texture_bindings) + texture.unit_after(&inactive.textures);
                if unit >= resolver.scope.units {
                    continue;
                }
                inactive.textures.push(TextureBinding { unit: unit as u32, ..texture });
                Feed::Constant(vec![unit as f64])
            }
            Ok(resolved) => Feed::of(resolved, &mut Feed::untuned),
        };
        bound.inactive.push((uniform.name.clone(), feed));
    }
    for global in linked.stages.iter().flat_map(|stage| stage.globals()) {
        let is_block = !global.handles.is_empty() && (global.has("buffer") || global.has("uniform"));
        if !is_block || linked.program.block_named(&global.name).is_some() {
            continue;
        }
        let (name, storage) = (global.name.clone(), global.is_storage_block());
        let block = Block { name, storage, binding: 0, least_bytes: 0, columns: Vec::new() };
        if let Ok(Some(resource)) = resolver.buffer(&block) {
            inactive.blocks.push((block.name, resource));
        }
    }
}
