//! Rewrites qualifiers as GLSL before 4.20 has them: in a fixed order, with one `layout`, and alike in two stages.

use super::TargetGlsl;
use super::unavailable::Need;
use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::Scope;
use crate::glsl::syntax::{Tokens, Unit};
use crate::glsl::{Edits, TokenStream};

/// The order in which they must stand, after the `layout`.
const ORDER: [&str; 13] = [
    "precise",
    "invariant",
    "flat",
    "smooth",
    "noperspective",
    "centroid",
    "sample",
    "patch",
    "const",
    "in",
    "out",
    "inout",
    "uniform",
];
const INTERPOLATION: [&str; 5] = ["flat", "smooth", "noperspective", "centroid", "sample"];
const ENHANCED_LAYOUTS: &str = "GL_ARB_enhanced_layouts";

/// An input of a stage. The output that feeds it must be interpolated in the same way.
pub struct Varying {
    name: String,
    location: Option<String>,
    interpolation: Vec<&'static str>,
}

/// Those of one declaration.
#[derive(Default)]
struct Qualifiers {
    tokens: Tokens,
    words: Vec<&'static str>,
    /// The token of each name within a `layout`, and the tokens of its value.
    layout: Vec<(usize, Tokens)>,
}

impl Qualifiers {
    fn read(code: &TokenStream, start: usize) -> Self {
        let (mut found, mut at) = (Self::default(), start);
        loop {
            if let Some(word) = ORDER.iter().find(|word| **word == code.text(at)) {
                found.words.push(word);
                at += 1;
            } else if code.text(at) == "layout" && code.text(at + 1) == "(" {
                at = found.read_layout(code, at + 2);
            } else {
                return Self { tokens: start..at, ..found };
            }
        }
    }

    /// Returns the token after its closing parenthesis.
    fn read_layout(&mut self, code: &TokenStream, start: usize) -> usize {
        let (mut name, mut depth) = (start, 0);
        for at in start..code.tokens.len() {
            match code.text(at) {
                "(" => depth += 1,
                ")" if depth > 0 => depth -= 1,
                end @ ("," | ")") if depth == 0 => {
                    self.layout.push((name, (name + 2).min(at)..at));
                    name = at + 1;
                    if end == ")" {
                        return at + 1;
                    }
                }
                _ => {}
            }
        }
        code.tokens.len()
    }

    fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }
}

/// Returns the stage's inputs. `read_later` are those of the next stage.
pub(super) fn edit(
    code: &TokenStream,
    unit: &Unit,
    target: &TargetGlsl,
    read_later: &[Varying],
    edits: &mut Edits,
) -> Result<Vec<Varying>, Diagnostic> {
    let mut scope = Scope::new(code, unit);
    unit.globals().for_each(|global| scope.declare(global));
    let (mut inputs, mut at, mut depth) = (Vec::new(), 0, 0);
    while at < code.tokens.len() {
        let mut found = Qualifiers::read(code, at);
        if found.tokens.is_empty() {
            let text = code.text(at);
            // Only GLSL 4.60 allows a semicolon by itself here.
            if depth == 0 && text == ";" && is_after_item(code, unit, at) {
                edits.replace(at, "");
            }
            depth += i32::from(matches!(text, "(" | "{")) - i32::from(matches!(text, ")" | "}"));
            at += 1;
            continue;
        }
        at = found.tokens.end;
        // It is declared again only for a hint on speed.
        if code.joined(at..at + 3) == "float gl_FragDepth ;" && !target.has(420, "GL_ARB_conservative_depth") {
            (found.tokens.start..at + 3).for_each(|token| edits.replace(token, ""));
            at += 3;
            continue;
        }
        // Before 4.40 a block and its members have no locations, and are matched by name.
        if (depth > 0 || code.text(at + 1) == "{") && !target.has(440, ENHANCED_LAYOUTS) {
            found.layout.retain(|(name, _)| code.text(*name) != "location");
        }
        let layout = kept_layout(code, &found, &scope, target)?;
        let location = layout.iter().find(|item| item.starts_with("location")).cloned();
        let name = code.text(at + 1);
        if depth == 0 && found.has("in") {
            let interpolation = found.words.iter().copied().filter(|word| INTERPOLATION.contains(word)).collect();
            inputs.push(Varying { name: name.into(), location, interpolation });
        } else if depth == 0 && found.has("out") {
            let is_fed = |input: &&Varying| input.name == name || location.is_some() && input.location == location;
            if let Some(input) = read_later.iter().find(is_fed) {
                found.words.retain(|word| !INTERPOLATION.contains(word));
                found.words.extend(&input.interpolation);
            }
        }
        // Before 4.20 both ends of a varying must be invariant, or neither.
        if (found.has("in") || found.has("out")) && !name.starts_with("gl_") {
            found.words.retain(|word| *word != "invariant");
        }
        found.words.sort_by_key(|word| ORDER.iter().position(|known| known == word));
        let mut text = found.words.join(" ");
        if !layout.is_empty() {
            text = format!("layout({}) {text}", layout.join(", "));
        } else if code.text(at) == ";" && !found.layout.is_empty() {
            text.clear();
            edits.replace(at, "");
        }
        if text.replace(' ', "") != code.joined(found.tokens.clone()).replace(' ', "") {
            found.tokens.clone().for_each(|token| edits.replace(token, ""));
            edits.replace(found.tokens.start, &text);
        }
    }
    Ok(inputs)
}

fn is_after_item(code: &TokenStream, unit: &Unit, token: usize) -> bool {
    token == 0
        || code.text(token - 1) == ";"
        || code.text(token - 1) == "}" && unit.functions().any(|function| function.tokens.end == token)
}

/// The items of its layouts that the driver must see, as text.
fn kept_layout(
    code: &TokenStream,
    found: &Qualifiers,
    scope: &Scope,
    target: &TargetGlsl,
) -> Result<Vec<String>, Diagnostic> {
    let mut kept = Vec::<(&str, String)>::new();
    for (token, value) in &found.layout {
        let name = code.text(*token);
        let refuse_without = |version, extension| {
            let need = Need { name: &format!("`layout({name})`"), version, extension };
            if need.is_met(target) { Ok(()) } else { Err(need.refusal(code, *token, target)) }
        };
        match name {
            // Units, bindings and uniforms' locations are chosen after linking, whatever the source says.
            "binding" if target.version < 420 => continue,
            "location" if found.has("uniform") => continue,
            "early_fragment_tests" if code.mentions("discard") || code.mentions("gl_FragDepth") => {
                refuse_without(420, "GL_ARB_shader_image_load_store")?
            }
            // Otherwise it only lets the driver go faster.
            "early_fragment_tests" if !target.has(420, "GL_ARB_shader_image_load_store") => continue,
            // Nothing captures vertices.
            "xfb_buffer" | "xfb_offset" | "xfb_stride" if !target.has(440, ENHANCED_LAYOUTS) => continue,
            "component" | "align" => refuse_without(440, ENHANCED_LAYOUTS)?,
            "offset" if !found.has("uniform") => refuse_without(440, ENHANCED_LAYOUTS)?,
            _ => {}
        }
        let text = match scope.constant(value.clone()) {
            Some(number) if !value.is_empty() => format!("{name} = {number}"),
            _ => code.joined(*token..value.end),
        };
        kept.retain(|(earlier, _)| *earlier != name);
        kept.push((name, text));
    }
    Ok(kept.into_iter().map(|(_, text)| text).collect())
}
