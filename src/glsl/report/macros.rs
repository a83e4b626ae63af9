//! Traces syntax errors to the macros that cause them. One wrong body breaks each call in a different way.

use std::collections::HashSet;

use super::lines;
use crate::diagnostic::Span;
use crate::glsl::analysis::DataType;
use crate::glsl::preprocess::is_name;
use crate::glsl::problem::Problem;
use crate::glsl::{Stage, TokenStream, words};

/// The stage's syntax errors, without those on lines that call a macro which has had its error.
pub fn syntax_errors(stage: &Stage) -> Vec<Problem> {
    let code = stage.code();
    let defining_line = |span: Span| (span.source.path.clone(), span.line());
    let (mut errors, mut blamed) = (Vec::new(), HashSet::new());
    for error in &stage.unit().errors {
        let tokens = || lines(stage, &error.tokens).flat_map(|line| code.tokens_on(line));
        let mut bodies = tokens().filter_map(|token| code.definition(token));
        if !blamed.is_empty() && bodies.any(|body| blamed.contains(&defining_line(body))) {
            continue;
        }
        if let Some(error) = tokens().find_map(|token| declared_macro(code, token)) {
            errors.push(error);
            continue;
        }
        let error = tokens().find_map(|token| extra_punctuation(code, token)).unwrap_or_else(|| error.clone());
        // Something that is missing just after a call, such as a `;`, is no fault of the macro.
        if !error.tokens.is_empty() || !error.notes.is_empty() {
            blamed.extend(error.place_in_macro(code).map(defining_line));
        }
        errors.push(error);
    }
    errors
}

/// Whether a macro's body gives this token, and the same call does not give its neighbour.
fn is_at_edge_of_call(code: &TokenStream, token: usize, neighbour: usize) -> bool {
    let call = |token| code.span(token).map(|span| span.range);
    code.definition(token).is_some() && call(token) != call(neighbour)
}

/// As in `#define PI 3.14;` and `#define PI = 3.14`.
fn extra_punctuation(code: &TokenStream, token: usize) -> Option<Problem> {
    let before = token.checked_sub(1)?;
    let is_extra = match code.text(token) {
        ";" => {
            matches!(code.text(token + 1), ")" | "]" | "," | "*" | "/" | "<" | ">" | "?" | ":")
                && is_at_edge_of_call(code, token, token + 1)
        }
        "=" => {
            let may_be_assigned = is_name(code.text(before)) && code.text(before) != "return";
            !may_be_assigned && !matches!(code.text(before), ")" | "]") && is_at_edge_of_call(code, token, before)
        }
        _ => false,
    };
    let message = || format!("this macro's `{}` is extra: a `#define` needs none", code.text(token));
    is_extra.then(|| Problem::error(token..token + 1, message()))
}

/// As in `float radius;` after `#define radius 1.0`.
fn declared_macro(code: &TokenStream, token: usize) -> Option<Problem> {
    let before = token.checked_sub(1)?;
    if !is_at_edge_of_call(code, token, before) {
        return None;
    }
    let is_type = |token| DataType::named(code.text(token)).is_some();
    let is_value = is_type(token) || code.text(token).starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    // After an operator, the type is a constructor that lacks its `(`.
    let may_declare = matches!(
        code.text(before.wrapping_sub(1)),
        "" | ";" | "{" | "}" | "(" | "," | "const" | "uniform" | "in" | "out" | "inout"
    );
    if !is_value || !is_type(before) || !may_declare {
        return None;
    }
    let call = code.span(token)?;
    let name = words(&call.source.text[call.range.clone()]).next()?;
    Some(Problem::error(token..token + 1, format!("`{name}` is a macro, so it cannot be a name")))
}
