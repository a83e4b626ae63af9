//! Inputs, outputs and uniforms, as GLSL ES 3.00 declares them.

use std::collections::HashMap;

use super::globals::remove_value;
use super::lack;
use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::DataType;
use crate::glsl::syntax::Declaration;
use crate::glsl::{Edits, Stage, StageKind, TokenStream};

const LAYOUTS: [&str; 6] = ["location", "std140", "shared", "packed", "row_major", "column_major"];
const LACKED_QUALIFIERS: [&str; 3] = ["noperspective", "sample", "subroutine"];

pub fn direction(stage: &Stage) -> &'static str {
    if stage.kind == StageKind::Vertex { "out" } else { "in" }
}

fn location(declaration: &Declaration, code: &TokenStream) -> Option<i64> {
    let (_, value) = declaration.kind.layout(code).into_iter().find(|(name, _)| code.text(*name) == "location")?;
    code.text(value?.start).parse().ok()
}

/// The locations at which both stages have a varying. GLSL ES matches varyings by name alone.
pub fn shared_locations(stages: &[Stage]) -> Vec<i64> {
    let locations = |stage: &Stage| -> Vec<i64> {
        let varyings = stage.unit().globals().filter(|global| global.kind.has(stage.code(), &[direction(stage)]));
        varyings.filter_map(|varying| location(varying, stage.code())).collect()
    };
    let [vertex, fragment] = stages else { return Vec::new() };
    let read = locations(fragment);
    locations(vertex).into_iter().filter(|written| read.contains(written)).collect()
}

pub fn edit(
    stage: &Stage,
    shared: &[i64],
    output_location: &dyn Fn(&str) -> Option<usize>,
) -> Result<Edits, Diagnostic> {
    let (code, mut edits) = (stage.code(), Edits::default());
    let mut renames = HashMap::new();
    let has_several_outputs = stage.kind == StageKind::Fragment && stage.outputs().count() > 1;
    for global in stage.unit().globals() {
        let kind = &global.kind;
        let layout =
            kind.layout(code).into_iter().map(|(name, _)| name).find(|&name| !LAYOUTS.contains(&code.text(name)));
        let qualifier = kind.qualifiers.clone().find(|&token| LACKED_QUALIFIERS.contains(&code.text(token)));
        if let Some(token) = layout.or(qualifier) {
            return Err(lack(code, token, &format!("`{}`", code.text(token))));
        }
        // WebGL has only this layout for a block.
        let packings =
            kind.layout(code).into_iter().filter(|(name, _)| matches!(code.text(*name), "shared" | "packed"));
        packings.for_each(|(name, _)| edits.replace(name, "std140"));
        let first_name = global.names.first().map_or(kind.text(code), |first| code.text(first.name));
        if first_name.starts_with("gl_") {
            edits.remove(global.tokens.clone());
        } else if kind.has(code, &["uniform"]) {
            // The host feeds these values.
            for variable in &global.names {
                if let Some(value) = &variable.value {
                    remove_value(global, variable, value, &mut edits);
                }
            }
        } else if kind.has(code, &[direction(stage)]) && kind.is_block(code) {
            flatten_block(global, stage, &mut edits);
        } else if kind.has(code, &[direction(stage)]) {
            if let Some(location) = location(global, code) {
                let end = kind.qualifiers.clone().find(|&token| code.text(token) == ")").unwrap_or_default();
                edits.remove(kind.qualifiers.start..end + 1);
                if shared.contains(&location) {
                    renames.insert(first_name, format!("shaderpad_varying{location}"));
                }
            }
            if needs_flat(global, code) {
                edits.before(global.tokens.start, "flat");
            }
        } else if has_several_outputs && kind.has(code, &["out"]) && location(global, code).is_none() {
            for (nth, output) in global.names.iter().enumerate() {
                let layout = format!("layout(location = {})", output_location(code.text(output.name)).unwrap_or(nth));
                if nth == 0 {
                    edits.before(global.tokens.start, &layout);
                } else {
                    edits.replace(output.name - 1, &format!("; {layout} out {}", kind.text(code)));
                }
            }
        }
    }
    for (token, name) in code.names() {
        if name == "precise" {
            edits.replace(token, "");
        } else if let Some(new) = renames.get(name)
            && !code.follows_dot(token)
        {
            edits.replace(token, new);
        } else if let Some(new) = webgl_name(name) {
            edits.replace(token, &new);
        }
    }
    Ok(edits)
}

/// The name that this one gets, if WebGL reserves it.
pub fn webgl_name(name: &str) -> Option<String> {
    let is_reserved = name.contains("__") || name.trim_start_matches('_').starts_with("webgl_");
    is_reserved.then(|| format!("x{}", name.replace('_', "_x")))
}

/// On the desktop, only the fragment stage must say so of an integer.
fn needs_flat(varying: &Declaration, code: &TokenStream) -> bool {
    let numeric = DataType::named(varying.kind.text(code)).and_then(|kind| kind.numeric());
    numeric.is_some_and(|numeric| numeric.component.is_integer()) && !varying.kind.has(code, &["flat"])
}

/// Each member becomes a varying that is named after the block, as the instances' names may differ.
fn flatten_block(block: &Declaration, stage: &Stage, edits: &mut Edits) {
    let (code, mut varyings) = (stage.code(), String::new());
    let instance = block.names.first().map(|instance| code.text(instance.name));
    for member in block.kind.members.iter().flatten() {
        let is_flat = [block, member].iter().any(|own| own.kind.has(code, &["flat"])) || needs_flat(member, code);
        for declarator in &member.names {
            let name = code.text(declarator.name);
            let new = format!("{}_{name}", block.kind.text(code));
            let lengths = member.kind.lengths.iter().chain(&declarator.lengths);
            let lengths: String = lengths.map(|length| format!("[{}]", code.joined(length.clone()))).collect();
            let flat = if is_flat { "flat" } else { "" };
            varyings += &format!("{flat} {} {} {new}{lengths};", direction(stage), member.kind.text(code));
            for token in code.occurrences(name).filter(|&token| token >= block.tokens.end) {
                match (instance, code.text(token - 1)) {
                    (Some(instance), ".") if code.text(token - 2) == instance => edits.remove(token - 2..token),
                    (None, before) if before != "." => {}
                    _ => continue,
                }
                edits.replace(token, &new);
            }
        }
    }
    edits.remove(block.tokens.clone());
    edits.replace(block.tokens.start, &varyings);
}
