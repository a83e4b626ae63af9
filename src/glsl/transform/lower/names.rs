//! What names stand for, where their spelling does not tell.

use std::collections::{HashMap, HashSet};

use crate::glsl::TokenStream;
use crate::glsl::analysis::{Scope, is_built_in_function};
use crate::glsl::syntax::{Declaration, Expression, ExpressionKind, Function, StatementKind, Unit};

/// Each is keyed by a token. What is in doubt is in neither.
#[derive(Default)]
pub struct Names<'a> {
    /// The overload that a call chooses.
    pub callees: HashMap<usize, &'a Function>,
    /// Names that are no use of a global: those being declared, and those of parameters and local variables.
    pub local: HashSet<usize>,
}

impl<'a> Names<'a> {
    pub fn resolve(code: &'a TokenStream, unit: &'a Unit) -> Self {
        let mut names = Self::default();
        let mut scope = Scope::new(code, unit);
        for global in unit.globals() {
            names.declaration(global, code, &scope);
            scope.declare(global);
        }
        for function in unit.functions() {
            function.parameters.iter().for_each(|parameter| names.declaration(parameter, code, &scope));
            scope.walk(function, &mut |statement, scope| match &statement.kind {
                StatementKind::Declaration(declaration) => names.declaration(declaration, code, scope),
                _ => statement.expressions().into_iter().for_each(|whole| names.expression(whole, code, scope)),
            });
        }
        names
    }

    fn declaration(&mut self, declaration: &Declaration, code: &TokenStream, outer: &Scope<'a>) {
        let Declaration { kind, names, .. } = declaration;
        kind.members.iter().flatten().for_each(|member| self.declaration(member, code, outer));
        // A value may use the names before it, and only then is a copy of the scope needed.
        let mut scope = std::borrow::Cow::Borrowed(outer);
        for (index, name) in names.iter().enumerate() {
            self.local.insert(name.name);
            if let Some(value) = &name.value {
                self.expression(value, code, &scope);
            }
            if names[index + 1..].iter().any(|later| later.value.is_some()) {
                let base = scope.to_mut().define(kind);
                scope.to_mut().declare_one(kind, &base, name);
            }
        }
    }

    fn expression(&mut self, whole: &Expression, code: &TokenStream, scope: &Scope<'a>) {
        whole.walk(&mut |part| {
            let token = part.tokens.start;
            if let Some((name, arguments)) = part.call(code) {
                if !is_built_in_function(name)
                    && let Some(callee) = scope.function(name, arguments)
                    && arguments.iter().all(|argument| scope.type_of(argument).is_some())
                {
                    self.callees.insert(token, callee);
                }
            } else if part.kind == ExpressionKind::Name
                && scope.variable(code.text(token)).is_some_and(|variable| !variable.is_global)
            {
                self.local.insert(token);
            }
        });
    }
}
