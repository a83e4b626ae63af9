//! In GLSL ES, the first value of a global variable must be a constant.

use crate::glsl::analysis::Scope;
use crate::glsl::syntax::{Declaration, Declarator, Expression, Item, Statement};
use crate::glsl::{Edits, Rewrite, Stage};

pub fn main_body(stage: &Stage) -> Option<&Statement> {
    let mut mains = stage.unit().functions().filter(|function| stage.code().text(function.name) == "main");
    mains.find_map(|main| main.body.as_ref())
}

/// An array that took its length from the value has it written out.
pub fn remove_value(global: &Declaration, variable: &Declarator, value: &Expression, edits: &mut Edits) {
    for brackets in global.kind.lengths.iter().chain(&variable.lengths).filter(|length| length.is_empty()) {
        edits.replace(brackets.start, &format!("{}]", value.parts.len().saturating_sub(1)));
    }
    edits.remove(value.tokens.start - 1..value.tokens.end);
}

/// Moves the other values to the start of `main`, in their order.
pub fn initialise_in_main(stage: &Stage) -> Rewrite {
    let (code, unit, mut edits) = (stage.code(), stage.unit(), Edits::default());
    let mut scope = Scope::new(code, unit);
    let mut statements = String::new();
    for global in unit.globals() {
        scope.declare(global);
        for variable in &global.names {
            let Some(value) = variable.value.as_ref().filter(|value| !scope.may_be_constant(value)) else { continue };
            let text = code.whole_text()[code.bytes(value.tokens.clone())].replace('\n', " ");
            statements += &format!("{} = {text};", code.text(variable.name));
            remove_value(global, variable, value, &mut edits);
        }
    }
    if statements.is_empty() {
        return Rewrite::of(stage, edits);
    }
    let Some(body) = main_body(stage) else { return Rewrite::of(stage, edits) };
    if unit.items.last().map(Item::tokens).is_some_and(|last| last.end == body.tokens.end) {
        edits.after(body.tokens.start, &statements);
        return Rewrite::of(stage, edits);
    }
    // The values may use what is declared after `main`.
    edits.after(body.tokens.start, "shaderpad_initialise();");
    Rewrite {
        header: "void shaderpad_initialise();".into(),
        footer: format!("void shaderpad_initialise() {{ {statements} }}"),
        ..Rewrite::of(stage, edits)
    }
}
