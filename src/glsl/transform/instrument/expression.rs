//! Checks an expression that the user has typed, and finds what evaluating it could disturb.

use super::ValueShape;
use crate::diagnostic::suggestion;
use crate::glsl::analysis::{DataType, Scope, Storage, as_written, builtins, is_built_in_function};
use crate::glsl::syntax::{self, Expression, ExpressionKind};
use crate::glsl::transform::port::{COLOR, RENAMED};
use crate::glsl::{Stage, TokenStream};

const MOST_WORDS: usize = 1024;

pub(super) struct TypedExpression {
    /// With its macros expanded, and in parentheses.
    pub code: String,
    pub data_type: DataType,
    pub shape: ValueShape,
    /// The variables that its calls may change, as a random generator does. They must be put back.
    pub disturbed: Vec<(String, DataType)>,
}

impl TypedExpression {
    /// An error says that it cannot be `verb`, such as "probed".
    pub fn of(typed: &str, stage: &Stage, scope: Scope, verb: &str) -> Result<Self, String> {
        let (own, start) = (stage.code(), stage.code().tokens.len());
        let fault = |cause: &str| format!("`{typed}` cannot be {verb}: {cause}");
        let expanded = stage.expand(typed).map_err(|error| fault(&error.message))?;
        let mut code = own.clone();
        code.push_text(&resolve(&expanded, &scope)?, own.tokens[start - 1]);
        let parsed =
            syntax::parse_expression(&code, start..code.tokens.len()).map_err(|error| fault(&error.message))?;
        let scope = scope.over(&code);
        if parsed.has_effects(&code, |_| false) {
            return Err(fault("it would change a variable"));
        }
        let unclear = || fault("its type is not clear; check its operands, or wrap it in one, as in vec3(...)");
        let data_type = scope.type_of(&parsed).ok_or_else(unclear)?;
        let shape = ValueShape::of(&data_type, MOST_WORDS).ok_or_else(|| fault(&why_unreadable(typed, &data_type)))?;

        let mut disturbed = Vec::new();
        parsed.walk(&mut |part| {
            for target in assigned_by(part, &code, &scope) {
                disturbed.extend(scope.type_of(target).map(|kind| (code.joined(target.tokens.clone()), kind)));
            }
        });
        if parsed.has_effects(&code, |name| scope.has_function(name)) {
            let plain = stage.unit().globals().filter(|global| {
                let is_block = global.kind.members.is_some() && global.kind.has(own, &["out"]);
                !is_block && !global.kind.has(own, &["buffer", "shared"])
            });
            for name in plain.flat_map(|global| &global.names) {
                if let Some(known) = scope.variable(own.text(name.name))
                    && known.token == Some(name.name)
                    && known.storage == Storage::Mutable
                {
                    disturbed.push((known.name.to_owned(), known.data_type.clone()));
                }
            }
        }
        Ok(Self { code: format!("({})", code.joined(parsed.tokens.clone())), data_type, shape, disturbed })
    }
}

/// Why an expression of this type has no value that can be recorded.
fn why_unreadable(typed: &str, data_type: &DataType) -> String {
    match data_type {
        DataType::Void => "it returns no value".into(),
        DataType::Opaque(name) => {
            let function = match *name {
                "atomic_uint" => "atomicCounter",
                _ if name.contains("image") => "imageLoad",
                _ if name.contains("Buffer") || name.contains("MS") => "texelFetch",
                _ => "texture",
            };
            format!("it has the type `{name}`, and no value of its own; read it with `{function}`")
        }
        DataType::Array(..) if data_type.is_opaque() => {
            format!("it has the type `{data_type}`, and no value of its own")
        }
        DataType::Array(_, None) => format!("it has no fixed length; take one element, as in `{typed}[0]`"),
        DataType::Array(..) => format!("it has more than {MOST_WORDS} numbers; take one element, as in `{typed}[0]`"),
        _ => format!(
            "it holds a sampler, an array of no fixed length or more than {MOST_WORDS} numbers; take one member"
        ),
    }
}

/// The operands or arguments that this expression itself assigns to.
pub(super) fn assigned_by<'e>(whole: &'e Expression, code: &TokenStream, scope: &Scope) -> Vec<&'e Expression> {
    let counts = |token: usize| matches!(code.text(token), "++" | "--");
    if let Some((name, arguments)) = whole.call(code) {
        let own = scope.function(name, arguments);
        let is_written = |nth: usize| match (own, name) {
            (Some(own), _) => own.parameters[nth].kind.has(code, &["out", "inout"]),
            (None, "modf" | "frexp") => nth == 1,
            (None, "uaddCarry" | "usubBorrow" | "umulExtended" | "imulExtended") => nth >= 2,
            (None, _) => false,
        };
        return (0..arguments.len()).filter(|&nth| is_written(nth)).map(|nth| &arguments[nth]).collect();
    }
    match whole.kind {
        ExpressionKind::Assignment => vec![&whole.parts[0]],
        ExpressionKind::Prefix if counts(whole.tokens.start) => vec![&whole.parts[0]],
        ExpressionKind::Postfix if counts(whole.tokens.end - 1) => vec![&whole.parts[0]],
        _ => Vec::new(),
    }
}

/// Gives the expression's names the forms that porting gave them, and refuses those that are not in scope.
fn resolve(expression: &str, scope: &Scope) -> Result<String, String> {
    let mut tokens: Vec<_> = crate::glsl::preprocess::scanner::tokens(expression).map(str::to_owned).collect();
    for at in 0..tokens.len() {
        let (name, is_call) = (tokens[at].clone(), tokens.get(at + 1).is_some_and(|next| next == "("));
        if !crate::glsl::preprocess::scanner::is_name(&name)
            || at > 0 && tokens[at - 1] == "."
            || matches!(&*name, "true" | "false")
        {
            continue;
        }
        let is_known = |name: &str| {
            if is_call { scope.has_function(name) || scope.is_type(name) } else { scope.variable(name).is_some() }
        };
        let forms = [name.clone(), format!("{name}{RENAMED}"), name.replace("gl_FragColor", COLOR)];
        match forms.into_iter().find(|form| is_known(form)) {
            Some(form) => tokens[at] = form,
            None if scope.is_type(&name) || is_call && (is_built_in_function(&name) || name.starts_with("tex")) => {}
            None if scope.has_function(&name) => {
                return Err(format!("`{name}` is a function; call it, as in `{name}(...)`"));
            }
            None => {
                let names = scope.variables().rev().map(|variable| as_written(variable.name));
                let names = names.chain(builtins::variable_names().map(String::from));
                let names: Vec<_> = names
                    .filter(|known| {
                        !known.starts_with("shaderpad_") && (name.starts_with("gl_") || !known.starts_with("gl_"))
                    })
                    .collect();
                let known: Vec<_> = names.iter().map(String::as_str).collect();
                return Err(format!("`{name}` is not in scope at this line{}", suggestion(&name, &known)));
            }
        }
    }
    Ok(tokens.join(" "))
}
