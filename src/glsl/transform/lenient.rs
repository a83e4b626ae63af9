//! Rewrites what WebGL or a lenient driver takes, and a strict one refuses, where that needs types.

use std::collections::HashSet;

use crate::glsl::analysis::{DataType, SWIZZLE_SETS, Scope, is_built_in_function};
use crate::glsl::syntax::{Declaration, Expression, ExpressionKind, StatementKind, Unit};
use crate::glsl::transform::port::RENAMED;
use crate::glsl::{Edits, TokenStream};

struct Mender<'a> {
    code: &'a TokenStream,
    edits: &'a mut Edits,
    /// Constants that have been made variables.
    demoted: HashSet<&'a str>,
}

/// `scope` knows what is declared outside the unit.
pub(in crate::glsl) fn edit<'a>(code: &'a TokenStream, unit: &'a Unit, mut scope: Scope<'a>, edits: &'a mut Edits) {
    let mut mender = Mender { code, edits, demoted: HashSet::new() };
    for function in unit.functions() {
        mender.drop_const(function.returns.qualifiers.clone());
        // On the desktop it would hide the built-in functions of its name.
        if is_built_in_function(code.text(function.name)) {
            mender.rename(function.name);
        }
    }
    for global in unit.globals() {
        mender.declaration(global, &scope);
        scope.declare(global);
        global.names.iter().filter_map(|name| name.value.as_ref()).for_each(|value| mender.expression(value, &scope));
    }
    for function in unit.functions() {
        scope.walk(function, &mut |statement, scope| {
            statement.expressions().iter().for_each(|expression| mender.expression(expression, scope));
            match &statement.kind {
                StatementKind::Declaration(declaration) => mender.declaration(declaration, scope),
                StatementKind::Return(Some(value)) => {
                    mender.convert(value, &scope.resolve_type(&function.returns), scope)
                }
                _ => {}
            }
        });
    }
}

impl Mender<'_> {
    fn rename(&mut self, token: usize) {
        self.edits.replace(token, &format!("{}{RENAMED}", self.code.text(token)));
    }

    fn drop_const(&mut self, qualifiers: std::ops::Range<usize>) {
        qualifiers.filter(|&token| self.code.text(token) == "const").for_each(|token| self.edits.replace(token, ""));
    }

    /// A constant whose value is not one becomes a variable.
    fn declaration(&mut self, Declaration { kind, names, .. }: &Declaration, scope: &Scope) {
        if !kind.has(self.code, &["const"]) {
            return;
        }
        let mut varies = kind.has(self.code, &["uniform"]);
        for value in names.iter().filter_map(|name| name.value.as_ref()) {
            value.walk(&mut |part| {
                let name = self.code.text(part.tokens.start);
                // A length is constant whatever it is of.
                let measured = self.code.text(part.tokens.end + 1) == "length";
                let is_own = names.iter().any(|own| self.code.text(own.name) == name);
                varies |= part.kind == ExpressionKind::Name
                    && !measured
                    && !is_own
                    && (self.demoted.contains(name) || scope.variable(name).is_some_and(|known| !known.is_const()));
            });
        }
        if varies {
            self.drop_const(kind.qualifiers.clone());
            self.demoted.extend(names.iter().map(|name| self.code.text(name.name)));
        }
    }

    fn convert(&mut self, value: &Expression, wanted: &DataType, scope: &Scope) {
        if let Some((wanted, given)) = wanted.value().zip(scope.type_of(value).as_ref().and_then(DataType::value))
            && wanted.rows == given.rows
            && wanted.scalar == crate::glsl::Scalar::Float
            && matches!(given.scalar, crate::glsl::Scalar::Int | crate::glsl::Scalar::Uint)
        {
            self.edits.before(value.tokens.start, &format!("{wanted}("));
            self.edits.after(value.tokens.end - 1, ")");
        }
    }

    fn expression(&mut self, whole: &Expression, scope: &Scope) {
        whole.walk(&mut |part| {
            let last = self.code.text(part.tokens.end - 1);
            if let Some((name, arguments)) = part.call(self.code) {
                if is_built_in_function(name) && scope.function(name, arguments).is_some() {
                    self.rename(part.tokens.start);
                }
            } else if part.kind == ExpressionKind::Literal
                && let Some(digits) = last.strip_suffix('f').filter(|digits| digits.parse::<u64>().is_ok())
            {
                self.edits.replace(part.tokens.start, &format!("{digits}.0"));
            } else if part.kind == ExpressionKind::Field
                && !SWIZZLE_SETS.iter().any(|set| last.chars().all(|letter| set.contains(letter)))
                && let Some(of) = scope.type_of(&part.parts[0]).as_ref().and_then(DataType::value)
            {
                let axis =
                    |letter| SWIZZLE_SETS.iter().find_map(|set| set.find(letter)).map(|at| &SWIZZLE_SETS[0][at..=at]);
                if let Some(swizzle) = last.chars().map(axis).collect::<Option<String>>() {
                    self.edits.replace(part.tokens.end - 1, &swizzle);
                } else if last == "length" && self.code.text(part.tokens.end) != "(" {
                    self.edits.before(part.tokens.start, "(false ? int(");
                    self.edits.replace(part.tokens.end - 1, &format!("x) : {})", of.rows));
                }
            }
        });
    }
}
