//! What WebGL 2 refuses beyond the rules that the analysis checks.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::expressions::{for_each_expression, holds_array};
use super::interface::direction;
use super::lack;
use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::{DataType, Scope};
use crate::glsl::syntax::{Declaration, Expression, ExpressionKind, StatementKind};
use crate::glsl::{Stage, StageKind, TokenStream};

const MAX_NAME_LENGTH: usize = 1024;
const MAX_STRUCT_DEPTH: usize = 4;
/// Browsers limit the depth of the syntax tree, and each operator of a chain adds a level.
const MAX_CHAIN_LENGTH: usize = 256;
/// All devices have these, and many have no more.
const TEXEL_OFFSETS: RangeInclusive<i64> = -8..=7;

/// A token, and what WebGL lacks there.
type Lack = (usize, &'static str);

pub fn check(stage: &Stage) -> Result<(), Diagnostic> {
    let (code, unit) = (stage.code(), stage.unit());
    let (mut scope, mut lacks) = (Scope::new(code, unit), Vec::new());
    lacks.extend(code.names().find_map(|(token, name)| Some((token, in_name(name)?))));
    // Where the arrays are declared that only a constant may index.
    let mut fixed_arrays = HashSet::new();
    for global in unit.globals() {
        scope.declare(global);
        lacks.extend(unsized_array(global).or_else(|| in_global(global, stage, &scope)));
        if global.kind.is_block(code) || stage.kind == StageKind::Fragment && global.kind.has(code, &["out"]) {
            fixed_arrays.extend(global.names.iter().map(|variable| variable.name));
        }
    }
    for body in unit.functions().filter_map(|function| function.body.as_ref()) {
        body.walk(&mut |statement| {
            if let StatementKind::Declaration(local) = &statement.kind {
                lacks.extend(unsized_array(local));
            }
        });
    }
    for_each_expression(stage, &mut |_, expression, scope| {
        let lacked = in_expression(expression, code, scope, &fixed_arrays);
        lacks.extend(lacked.map(|what| (expression.tokens.start, what)));
    });
    lacks.into_iter().min().map_or(Ok(()), |(token, what)| Err(lack(code, token, what)))
}

fn in_name(name: &str) -> Option<&'static str> {
    if name.len() > MAX_NAME_LENGTH {
        return Some("names of more than 1,024 characters");
    }
    // Chromium takes it as a keyword even where its extension is off.
    (name == "samplerExternalOES").then_some("`samplerExternalOES`, which cannot be a name either")
}

fn unsized_array(Declaration { kind, names, .. }: &Declaration) -> Option<Lack> {
    let variable = names.iter().find(|variable| {
        variable.value.is_none() && kind.lengths.iter().chain(&variable.lengths).any(|length| length.is_empty())
    })?;
    Some((variable.name, "arrays with no length; write one between the brackets"))
}

fn struct_depth(kind: &DataType) -> usize {
    match kind {
        DataType::Struct(own) => 1 + own.fields.iter().map(|field| struct_depth(&field.data_type)).max().unwrap_or(0),
        DataType::Array(element, _) => struct_depth(element),
        _ => 0,
    }
}

fn in_global(Declaration { kind, names, .. }: &Declaration, stage: &Stage, scope: &Scope) -> Option<Lack> {
    let code = stage.code();
    let is_deepest = |member: &Declaration| struct_depth(&scope.resolve_type(&member.kind)) >= MAX_STRUCT_DEPTH;
    if !kind.is_block(code) && kind.members.iter().flatten().any(is_deepest) {
        return Some((kind.name?, "structs that are nested more than four deep"));
    }
    if !kind.has(code, &[direction(stage)]) {
        return None;
    }
    let is_nested = |kind: &DataType| struct_depth(kind) > usize::from(!holds_array(kind));
    let varying = names
        .iter()
        .find(|varying| scope.variable(code.text(varying.name)).is_some_and(|symbol| is_nested(&symbol.data_type)))?;
    Some((varying.name, "varyings that are arrays of structs, or structs with arrays or structs in them"))
}

fn in_expression(
    expression: &Expression,
    code: &TokenStream,
    scope: &Scope,
    fixed_arrays: &HashSet<usize>,
) -> Option<&'static str> {
    match (expression.kind, &expression.parts[..]) {
        (ExpressionKind::Chain, parts) if parts.len() > MAX_CHAIN_LENGTH => {
            Some("expressions this long; split it into several statements")
        }
        (ExpressionKind::Choice, _) if matches!(scope.type_of(expression), Some(DataType::Void)) => {
            Some("`?:` between calls of `void` functions; write an `if`")
        }
        (ExpressionKind::Index, [array, index]) if array.kind == ExpressionKind::Name => {
            let declared = scope.variable(code.text(array.tokens.start))?.token?;
            (fixed_arrays.contains(&declared) && !scope.may_be_constant(index))
                .then_some("choosing a block or an output by a variable index")
        }
        (ExpressionKind::Call, _) => {
            let (name, arguments) = expression.call(code)?;
            if !name.starts_with("tex") || !name.ends_with("Offset") || scope.has_function(name) {
                return None;
            }
            // A bias may follow the offset.
            let offset = arguments.iter().rfind(|argument| {
                scope.type_of(argument).and_then(|kind| kind.numeric()).is_some_and(|kind| kind.component.is_integer())
            })?;
            let mut numbers = offset.call(code)?.1.iter().filter_map(|number| scope.constant(number.tokens.clone()));
            numbers.any(|number| !TEXEL_OFFSETS.contains(&number)).then_some("texel offsets outside -8 to 7")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::glsl::Stage;
    use crate::glsl::transform::to_es;

    /// Mesa refuses this name itself, so no product test can get this far.
    #[test]
    fn a_name_that_only_chromium_reserves_is_refused() {
        let code = "#version 330\nout vec4 color; void main() { float samplerExternalOES = 1.0; }";
        let error = to_es(&[Stage::of_texts(&[("m", code)])], &|_| None).err().unwrap();
        assert!(error.message.contains("cannot be a name"), "{}", error.message);
    }
}
