//! Finds the edit that makes a tuned value a uniform's first value in its source.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

use super::text::line_end;
use crate::diagnostic::Span;
use crate::glsl::Stage;
use crate::glsl::analysis::UniformDeclaration;
use crate::playground::LiveValue;
use crate::project::Hints;

/// The bytes of the declaration's source to replace, and the new text. It changes the value that counts now: the
/// comment's, else the initialiser. With neither, it adds a comment, which works in every version of GLSL.
pub fn tuned_value_edit(
    stage: &Stage,
    uniform: &UniformDeclaration,
    live: &LiveValue,
) -> Option<(Range<usize>, String)> {
    let Span { source, range: name } = &uniform.span;
    let text = &source.text;
    // A macro or a dialect's header may have declared it.
    if uniform.hints.is_some() || uniform.name.rsplit('.').next() != text.get(name.clone()) {
        return None;
    }
    let line_end = line_end(text, name.end);
    let shares_line = stage.uniforms().any(|other| {
        Arc::ptr_eq(&other.span.source, source) && other.span.range != *name && other.span.line() == uniform.span.line()
    });
    let comment = uniform.comment.as_ref();
    let has_hints = comment.map_or(Ok(None), Hints::from_comment).ok()?.is_some();
    let written = if has_hints { comment.and_then(value_in_comment) } else { None };
    let takes_initialiser = !stage.version.is_es() && stage.version.number >= 120 && !is_in_block(stage, uniform);
    let (bytes, new) = match (written, initialiser(text, name.end), comment) {
        (None, Some(bytes), _) => (bytes, live.glsl.clone()),
        // The comment would count for its neighbour too, or instead.
        (None, None, _) if shares_line && takes_initialiser => (name.end..name.end, format!(" = {}", live.glsl)),
        _ if shares_line => return None,
        (Some(bytes), ..) => (bytes, live.toml.clone()),
        (None, None, Some(comment)) => {
            let start = comment.range.end - text[comment.range.clone()].trim_start().len();
            (start..start, format!("value = {}{}", live.toml, if has_hints { ", " } else { " // " }))
        }
        (None, None, None) => (line_end..line_end, format!(" // value = {}", live.toml)),
    };
    (text[bytes.clone()] != new).then_some((bytes, new))
}

fn is_in_block(stage: &Stage, uniform: &UniformDeclaration) -> bool {
    uniform.name.contains('.') || stage.globals().iter().any(|global| global.handles.contains(&uniform.name))
}

/// The bytes from `start` up to one of `ends` outside brackets, without blanks at the end.
fn value_from(text: &str, start: usize, ends: &[char]) -> Range<usize> {
    let mut depth = 0;
    let length = text[start..].find(|c: char| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth == 0 && ends.contains(&c)
    });
    start..start + text[start..length.map_or(text.len(), |length| start + length)].trim_end().len()
}

fn value_in_comment(comment: &Span) -> Option<Range<usize>> {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| crate::regex(r#"^(?:(?:"[^"]*"|'[^']*'|[^#/"'])*,)?\s*value\s*=\s*"#));
    let text = &comment.source.text[..comment.range.end];
    let key = KEY.find(&text[comment.range.start..])?;
    Some(value_from(text, comment.range.start + key.end(), &[',', '#', '/']))
}

fn initialiser(text: &str, name_end: usize) -> Option<Range<usize>> {
    let value = text[name_end..].trim_start().strip_prefix('=')?.trim_start();
    Some(value_from(text, text.len() - value.len(), &[',', ';']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(code: &str) -> Option<String> {
        let stage = Stage::of_texts(&[("a", code)]);
        let uniform = stage.uniforms().find(|uniform| uniform.name == "u").unwrap();
        let live = LiveValue { glsl: "vec2(1.0, 2.0)".into(), toml: "[1.0, 2.0]".into(), is_tuned: true };
        let (bytes, new) = tuned_value_edit(&stage, uniform, &live)?;
        Some([&code[..bytes.start], &new, &code[bytes.end..]].concat())
    }

    #[test]
    fn the_value_that_counts_is_replaced_and_the_rest_is_kept() {
        for (before, after) in [
            ("u;", "u; // value = [1.0, 2.0]"),
            ("u; // how far", "u; // value = [1.0, 2.0] // how far"),
            ("u; // range = [0, 4]", "u; // value = [1.0, 2.0], range = [0, 4]"),
            ("u; // range = [0, 4], value = [0, 0] # why", "u; // range = [0, 4], value = [1.0, 2.0] # why"),
            ("u = vec2(3); // value=[0,0],range=[0,4]", "u = vec2(3); // value=[1.0, 2.0],range=[0,4]"),
            ("u = vec2(3, 4) , v; // range = [0, 4]", "u = vec2(1.0, 2.0) , v; // range = [0, 4]"),
            ("v, u;", "v, u = vec2(1.0, 2.0);"),
        ] {
            assert_eq!(edited(&format!("uniform vec2 {before}\n")), Some(format!("uniform vec2 {after}\n")));
        }
    }

    #[test]
    fn nothing_is_offered_that_would_do_nothing_or_change_a_neighbour() {
        for code in ["uniform vec2 u; // value = [1.0, 2.0]", "uniform vec2 u, v; // value = [0, 0]"] {
            assert_eq!(edited(code), None, "{code}");
        }
    }
}
