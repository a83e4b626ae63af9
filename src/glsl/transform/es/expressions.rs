//! The expressions that WebGL 2 refuses.

use super::lack;
use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::{Component, DataType, Scope};
use crate::glsl::syntax::{Expression, ExpressionKind, Function, StatementKind, parse_expression};
use crate::glsl::{Edits, Stage};

/// Makes each implicit conversion explicit.
pub fn conversions(stage: &Stage) -> Edits {
    let (code, mut edits) = (stage.code(), Edits::default());
    for (tokens, wanted) in &stage.checked().conversions {
        let last = code.text(tokens.end - 1);
        let is_decimal = last.bytes().all(|byte| byte.is_ascii_digit()) && (last == "0" || !last.starts_with('0'));
        // A macro's number is left as it is, so that its name can stay in code that people read.
        let is_number = is_decimal && code.definition(tokens.end - 1).is_none();
        match (tokens.len(), code.text(tokens.start), wanted.component) {
            (1, _, Component::Float) | (2, "-", Component::Float) if is_number => {
                edits.replace(tokens.end - 1, &format!("{last}.0"))
            }
            (1, _, Component::Uint) if is_number => edits.replace(tokens.start, &format!("{last}u")),
            _ => edits.outside(tokens.clone(), &format!("{wanted}("), ")"),
        }
    }
    convert_labels(stage, &mut edits);
    edits
}

/// A `case` must have the type of its `switch`.
fn convert_labels(stage: &Stage, edits: &mut Edits) {
    let code = stage.code();
    if !stage.has_tokens(&["switch"]) {
        return;
    }
    let mut scope = Scope::new(code, stage.unit());
    stage.unit().globals().for_each(|global| scope.declare(global));
    for function in stage.unit().functions() {
        scope.walk(function, &mut |statement, scope| {
            let StatementKind::Switch(selector, body) = &statement.kind else { return };
            let Some(wanted) = scope.type_of(selector) else { return };
            for label in body.children().into_iter().filter_map(|child| child.case_value()) {
                let own = parse_expression(code, label.clone()).ok().and_then(|value| scope.type_of(&value));
                if own.is_some_and(|own| own.numeric() != wanted.numeric()) {
                    edits.outside(label, &format!("{wanted}("), ")");
                }
            }
        });
    }
}

/// Visits those in functions, and each of their parts.
pub fn for_each_expression(stage: &Stage, visit: &mut dyn FnMut(&Function, &Expression, &Scope)) {
    let mut scope = Scope::new(stage.code(), stage.unit());
    stage.unit().globals().for_each(|global| scope.declare(global));
    for function in stage.unit().functions() {
        scope.walk(function, &mut |statement, scope| {
            statement.expressions().into_iter().for_each(|whole| whole.walk(&mut |part| visit(function, part, scope)));
        });
    }
}

/// A 1D texture becomes a 2D one with a single row. Any other function than these is left to be refused.
fn sample_one_row(call: &Expression, name: &str, arguments: &[Expression], edits: &mut Edits) {
    let mut widen = |argument: &Expression, opening, closing| edits.outside(argument.tokens.clone(), opening, closing);
    match (name, arguments) {
        ("texture" | "textureLod", [_, place, ..]) => widen(place, "vec2(", ", 0.5)"),
        ("texelFetch", [_, place, ..]) => widen(place, "ivec2(", ", 0)"),
        ("textureGrad", [_, place, across, up]) => {
            widen(place, "vec2(", ", 0.5)");
            widen(across, "vec2(", ", 0.0)");
            widen(up, "vec2(", ", 0.0)");
        }
        ("textureSize", _) => edits.replace(call.tokens.end - 1, ").x"),
        _ => {}
    }
}

/// Replaces 1D samplers with 2D ones.
pub fn without_1d_samplers(stage: &Stage) -> Edits {
    let (code, mut edits) = (stage.code(), Edits::default());
    let is_1d = |name: &str| matches!(name, "sampler1D" | "isampler1D" | "usampler1D");
    for (token, name) in code.names().filter(|(_, name)| is_1d(name)) {
        edits.replace(token, &name.replace("1D", "2D"));
    }
    if edits.is_empty() {
        return edits;
    }
    for_each_expression(stage, &mut |_, expression, scope| {
        if let Some((name, arguments @ [sampler, ..])) = expression.call(code)
            && matches!(scope.type_of(sampler), Some(DataType::Opaque(kind)) if is_1d(kind))
        {
            sample_one_row(expression, name, arguments, &mut edits);
        }
    });
    edits
}

pub fn holds_array(kind: &DataType) -> bool {
    match kind {
        DataType::Struct(own) => own.fields.iter().any(|field| holds_array(&field.data_type)),
        _ => matches!(kind, DataType::Array(..)),
    }
}

/// Replaces `fma`, and `?:` between structs or arrays. What has no replacement is an error.
pub fn replacements(stage: &Stage) -> Result<Edits, Diagnostic> {
    let (code, mut edits) = (stage.code(), Edits::default());
    let mut chosen_types = Vec::new();
    let mut lacked = None;
    for_each_expression(stage, &mut |function, expression, scope| {
        if let Some(("fma", [_, factor, term])) = expression.call(code) {
            edits.replace(expression.tokens.start, "(");
            edits.replace(factor.tokens.start - 1, ") * (");
            edits.replace(term.tokens.start - 1, ") + (");
            edits.replace(expression.tokens.end - 1, "))");
        } else if let (ExpressionKind::Choice, [condition, yes, _]) = (expression.kind, &expression.parts[..])
            && let Some(kind @ (DataType::Struct(_) | DataType::Array(..))) = scope.type_of(expression)
        {
            // The value goes through a global, so that only the chosen side is evaluated.
            let kind = kind.to_string();
            let nth = chosen_types.iter().position(|known| *known == kind).unwrap_or(chosen_types.len());
            let [value, store, load] = ["chosen", "store", "load"].map(|word| format!("shaderpad_{word}{nth}"));
            if nth == chosen_types.len() {
                let helpers = format!(
                    "{kind} {value}; bool {store}({kind} shaderpad_side) {{ {value} = shaderpad_side; return true; }} \
                     {kind} {load}(bool shaderpad_stored) {{ return {value}; }}"
                );
                edits.before(function.tokens.start, &helpers);
                chosen_types.push(kind);
            }
            edits.before(expression.tokens.start, &format!("{load}("));
            edits.replace(condition.tokens.end, &format!("? {store}("));
            edits.replace(yes.tokens.end, &format!(") : {store}("));
            edits.after(expression.tokens.end - 1, "))");
        } else if let (ExpressionKind::Chain, [first, ..]) = (expression.kind, &expression.parts[..])
            && code.text(first.tokens.end) == ","
            && (expression.parts.iter().filter_map(|part| scope.type_of(part)))
                .any(|kind| matches!(kind, DataType::Void) || holds_array(&kind))
        {
            lacked = Some((first.tokens.end, "`,` between arrays or calls of `void` functions; write a `;`"));
        }
    });
    let Some((token, what)) = lacked else { return Ok(edits) };
    Err(lack(code, token, what))
}
