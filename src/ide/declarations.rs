//! Declarations, as they are shown to the user.

use super::text::shortened;
use crate::glsl::analysis::{DataType, Field, NameKind, Referent, Signature, Storage, as_written};
use crate::glsl::syntax::{Declaration, Function, StatementKind, Tokens};
use crate::glsl::{MacroDefinition, Stage};

const MAX_VALUE_BYTES: usize = 120;
const MAX_FIELDS: usize = 24;

/// The head of a function, a constructor or a macro.
#[derive(Clone, Debug)]
pub struct Head {
    /// What stands before the parentheses.
    pub start: String,
    pub parameters: Vec<String>,
}

impl Head {
    pub fn of_function(stage: &Stage, function: &Function) -> Self {
        let parameters = function.parameters.iter().map(|parameter| code_text(stage, parameter.tokens.clone()));
        Self { start: code_text(stage, function.tokens.start..function.name + 1), parameters: parameters.collect() }
    }

    /// `names` may be too few.
    pub fn of_built_in(name: &str, signature: &Signature, names: &[&str]) -> Self {
        let parameters = signature.parameters.iter().enumerate().map(|(nth, parameter)| {
            let direction = ["", "out ", "inout "][parameter.direction as usize];
            format!("{direction}{}", typed(&parameter.data_type, names.get(nth).unwrap_or(&""))).trim_end().to_owned()
        });
        Self { start: format!("{} {name}", signature.returns), parameters: parameters.collect() }
    }

    pub fn label(&self) -> String {
        format!("{}({})", self.start, self.parameters.join(", "))
    }
}

/// These tokens on one line, with the names that the user wrote.
pub fn code_text(stage: &Stage, tokens: Tokens) -> String {
    let code = stage.code();
    let tokens = tokens.start..tokens.end.min(code.tokens.len());
    if tokens.is_empty() {
        return String::new();
    }
    let text = &code.whole_text()[code.bytes(tokens)];
    if text.contains('\n') { as_written(&text.replace('\n', " ")) } else { as_written(text) }
}

/// As in `float weights[4]`.
pub fn typed(data_type: &DataType, name: &str) -> String {
    let spelt = as_written(&data_type.to_string());
    let (base, lengths) = spelt.split_at(spelt.find('[').unwrap_or(spelt.len()));
    match base {
        "?" => name.into(),
        "" => format!("struct {name}{lengths}"),
        _ => format!("{base} {name}{lengths}"),
    }
}

pub fn macro_line(definition: &MacroDefinition) -> String {
    let MacroDefinition { name, parameters, body, .. } = definition;
    let parameters = parameters.as_ref().map(|names| format!("({})", names.join(", "))).unwrap_or_default();
    format!("#define {name}{parameters} {body}").trim_end().to_owned()
}

/// The declaration of a variable, a field, a struct or a block.
pub fn declaration(stage: &Stage, name: &str, referent: &Referent) -> String {
    let token = referent.declaration.unwrap_or(usize::MAX);
    let holder = holder(stage, token, referent.kind);
    let qualifiers = holder.map(|holder| code_text(stage, holder.kind.qualifiers.clone())).unwrap_or_default();
    let shown = match (referent.kind, &referent.data_type) {
        (NameKind::Struct | NameKind::Block, DataType::Struct(definition)) => {
            let field = |field: &Field| format!("    {};\n", typed(&field.data_type, &as_written(&field.name)));
            let fields: String = definition.fields.iter().take(MAX_FIELDS).map(field).collect();
            let more = if definition.fields.len() > MAX_FIELDS { "    // …\n" } else { "" };
            let start = if referent.kind == NameKind::Struct { "struct" } else { &qualifiers };
            return format!("{start} {name} {{\n{fields}{more}}}");
        }
        (NameKind::BuiltInVariable, data_type) => {
            let direction = if referent.storage == Storage::Mutable { "out" } else { "in" };
            format!("{direction} {}", typed(data_type, name))
        }
        (_, data_type) => format!("{qualifiers} {}", typed(data_type, name)).trim_start().to_owned(),
    };
    let declarator = holder.and_then(|holder| holder.names.iter().find(|declarator| declarator.name == token));
    match declarator.and_then(|declarator| declarator.value.as_ref()) {
        Some(value) if matches!(referent.storage, Storage::Constant | Storage::Uniform) => {
            format!("{shown} = {}", shortened(code_text(stage, value.tokens.clone()), MAX_VALUE_BYTES))
        }
        _ => shown,
    }
}

/// The declaration whose qualifiers apply to the name at this token.
fn holder(stage: &Stage, token: usize, kind: NameKind) -> Option<&Declaration> {
    let unit = stage.unit();
    match kind {
        NameKind::Global | NameKind::Block => unit.global_at(token),
        NameKind::Parameter => {
            unit.function_at(token)?.parameters.iter().find(|parameter| parameter.tokens.contains(&token))
        }
        NameKind::Local => {
            let mut found = None;
            unit.function_at(token)?.body.as_ref()?.walk(&mut |statement| {
                if let StatementKind::Declaration(declaration) = &statement.kind
                    && declaration.tokens.contains(&token)
                {
                    found = Some(declaration);
                }
            });
            found
        }
        _ => None,
    }
}
