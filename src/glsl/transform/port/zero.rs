//! Gives zeros to what has no value, as WebGL does: variables, `out` parameters, and functions that fail to return.

use std::collections::HashMap;

use crate::glsl::analysis::value_type;
use crate::glsl::syntax::{Declaration, Function, Statement, StatementKind, TypeName, Unit};
use crate::glsl::{Edits, TokenStream};

/// Structs within structs. It also ends one that holds itself, and work that doubles with each level.
const MAX_DEPTH: usize = 8;
const MAX_BYTES: usize = 1 << 16;

struct Zeroer<'a> {
    code: &'a TokenStream,
    edits: &'a mut Edits,
    structs: HashMap<&'a str, &'a [Declaration]>,
}

/// Returns the statements that zero global arrays and structs, which must be run first.
pub(in crate::glsl) fn edit(code: &TokenStream, unit: &Unit, edits: &mut Edits) -> String {
    let mut zeroer = Zeroer { code, edits, structs: HashMap::new() };
    let statements = unit.globals().map(|global| zeroer.declaration(global)).collect();
    unit.functions().for_each(|function| zeroer.function(function));
    statements
}

impl<'a> Zeroer<'a> {
    /// Plain variables get an initialiser. For the others it returns statements.
    fn declaration(&mut self, Declaration { kind, names, .. }: &'a Declaration) -> String {
        if let Some(members) = &kind.members {
            self.structs.insert(kind.text(self.code), members);
        }
        let mut statements = String::new();
        let fed = kind.has(self.code, &["uniform", "in", "out", "attribute", "varying", "buffer", "shared", "const"]);
        for variable in names.iter().filter(|variable| variable.value.is_none() && !fed) {
            match (kind.text(self.code), kind.lengths.len() + variable.lengths.len()) {
                (name, 0) if value_type(name).is_some() => self.edits.after(variable.name, &format!("= {name}(0)")),
                (_, dimensions) => self.assign(self.code.text(variable.name), kind, dimensions, 0, &mut statements),
            }
        }
        statements
    }

    fn assign(&self, place: &str, kind: &TypeName, dimensions: usize, depth: usize, added: &mut String) {
        let name = kind.text(self.code);
        if depth > MAX_DEPTH || added.len() > MAX_BYTES {
        } else if dimensions > 0 {
            let index = format!("shaderpad_{depth}");
            *added += &format!("for (int {index} = 0; {index} < {place}.length(); {index}++) {{ ");
            self.assign(&format!("{place}[{index}]"), kind, dimensions - 1, depth + 1, added);
            *added += "} ";
        } else if value_type(name).is_some() {
            *added += &format!("{place} = {name}(0); ");
        } else {
            for Declaration { kind, names, .. } in
                kind.members.as_deref().or(self.structs.get(name).copied()).unwrap_or_default()
            {
                for member in names {
                    let place = format!("{place}.{}", self.code.text(member.name));
                    self.assign(&place, kind, kind.lengths.len() + member.lengths.len(), depth + 1, added);
                }
            }
        }
    }

    fn function(&mut self, function: &'a Function) {
        let Some(body @ Statement { kind: StatementKind::Block(statements), tokens }) = &function.body else { return };
        let mut first = String::new();
        for Declaration { kind, names, .. } in
            function.parameters.iter().filter(|parameter| parameter.kind.has(self.code, &["out"]))
        {
            names.iter().for_each(|name| {
                self.assign(self.code.text(name.name), kind, kind.lengths.len() + name.lengths.len(), 0, &mut first)
            });
        }
        self.edits.after(tokens.start, &first);
        self.statement(body, false);
        let (returns, mut last) = (&function.returns, String::new());
        if returns.text(self.code) != "void"
            && !matches!(statements.last(), Some(Statement { kind: StatementKind::Return(_), .. }))
        {
            self.assign("shaderpad_none", returns, returns.lengths.len(), 0, &mut last);
            let kind = self.code.joined(returns.qualifiers.end..function.name);
            self.edits.before(tokens.end - 1, &format!("{kind} shaderpad_none; {last}return shaderpad_none;"));
        }
    }

    /// Only in a block can statements be put after a declaration.
    fn statement(&mut self, statement: &'a Statement, in_block: bool) {
        if let StatementKind::Declaration(declaration) = &statement.kind {
            let statements = self.declaration(declaration);
            if in_block && !statements.is_empty() {
                self.edits.after(statement.tokens.end - 1, &statements);
            }
        }
        statement
            .children()
            .into_iter()
            .for_each(|child| self.statement(child, matches!(statement.kind, StatementKind::Block(_))));
    }
}
