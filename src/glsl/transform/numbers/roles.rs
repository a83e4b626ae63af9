//! Decides which literals may become uniforms.

use std::collections::HashSet;

use super::literal::{Literal, is_float_type};
use crate::glsl::syntax::{Declaration, Expression, StatementKind, Tokens};
use crate::glsl::{Edits, Scalar, Stage, TokenStream};

/// Mesa unrolls loops of up to so many iterations.
const MOST_UNROLLED: f32 = 32.0;
/// The guard of a longer loop may end it early, unless its bound is a literal or a constant.
const LONG_LOOP: f32 = 1024.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Free,
    /// In an exponent of `pow` that is not an integer.
    Exponent,
    /// It may be a uniform, but is not worth one until it is edited: it lets a loop be unrolled, or we have added it.
    BetterConstant,
    Constant,
}

/// Some tokens, and the names among them.
struct Marks<'a> {
    code: &'a TokenStream,
    tokens: Vec<bool>,
    names: HashSet<&'a str>,
}

impl<'a> Marks<'a> {
    fn new(code: &'a TokenStream) -> Self {
        Self { code, tokens: vec![false; code.tokens.len()], names: HashSet::new() }
    }

    fn add(&mut self, tokens: Tokens) {
        let code = self.code;
        self.names.extend(tokens.clone().map(|token| code.text(token)));
        self.tokens[tokens].fill(true);
    }

    fn names_any_of(&self, declaration: &Declaration) -> bool {
        declaration.names.iter().any(|name| self.names.contains(self.code.text(name.name)))
    }
}

struct Survey<'a> {
    code: &'a TokenStream,
    literals: &'a [Literal],
    constant: Marks<'a>,
    /// Within square brackets. The driver checks a constant index, and some arrays take no other.
    indices: Marks<'a>,
    loop_headers: Marks<'a>,
    exponents: Marks<'a>,
    has_guards: bool,
}

/// The role of each literal. Each `const` variable that need not stay constant loses that word.
pub fn assign(stage: &Stage, literals: &[Literal], edits: &mut Edits) -> Vec<Role> {
    let (code, unit) = (stage.code(), stage.unit());
    let [constant, indices, loop_headers, exponents] = std::array::from_fn(|_| Marks::new(code));
    let has_guards = !stage.guard_code().is_empty();
    let mut survey = Survey { code, literals, constant, indices, loop_headers, exponents, has_guards };
    survey.brackets();
    let mut declarations: Vec<(&Declaration, bool)> = unit.globals().map(|global| (global, true)).collect();
    for value in unit.globals().flat_map(|global| &global.names).filter_map(|name| name.value.as_ref()) {
        survey.calls(value);
    }
    for function in unit.functions() {
        let head_end = function.body.as_ref().map_or(function.tokens.end, |body| body.tokens.start);
        survey.constant.add(function.tokens.start..head_end);
        let Some(body) = &function.body else { continue };
        body.walk(&mut |statement| {
            match &statement.kind {
                StatementKind::Declaration(declaration) => declarations.push((declaration, false)),
                StatementKind::Label => survey.constant.add(statement.tokens.clone()),
                StatementKind::For { body, .. } => survey.loop_headers.add(statement.tokens.start..body.tokens.start),
                _ => {}
            }
            statement.expressions().into_iter().for_each(|expression| survey.calls(expression));
        });
    }
    for (Declaration { kind, names, tokens }, _) in &declarations {
        let lengths = kind.lengths.iter().chain(names.iter().flat_map(|name| &name.lengths));
        lengths.for_each(|length| survey.constant.add(length.clone()));
        if kind.members.is_some() {
            survey.constant.add(tokens.clone());
        }
    }
    // A name is declared before it is used, so one walk backwards finds all that a constant is made of.
    declarations.sort_by_key(|(declaration, _)| std::cmp::Reverse(declaration.tokens.start));
    for (declaration, is_global) in declarations {
        if is_global && (stage.version.is_es() || declaration.kind.has(code, &["uniform", "layout"])) {
            survey.constant.add(declaration.tokens.clone());
        } else if declaration.kind.has(code, &["const"]) {
            survey.const_declaration(declaration, edits);
        }
    }
    literals.iter().map(|literal| survey.role(literal)).collect()
}

impl Survey<'_> {
    fn brackets(&mut self) {
        let mut depth = 0usize;
        for (token, text) in self.code.texts().enumerate() {
            match text {
                "[" => depth += 1,
                "]" => depth = depth.saturating_sub(1),
                _ if depth > 0 => self.indices.add(token..token + 1),
                _ => {}
            }
        }
    }

    /// Marks the arguments that built-in functions treat specially if they are constant.
    fn calls(&mut self, whole: &Expression) {
        whole.walk(&mut |part| {
            let Some((name, arguments)) = part.call(self.code) else { return };
            let constants = match (name, arguments) {
                // Drivers multiply for an integer exponent, which many shaders count on for a negative base.
                ("pow", [_, exponent]) if self.has_only_integers(&exponent.tokens) => &arguments[1..],
                ("pow", [_, exponent]) => return self.exponents.add(exponent.tokens.clone()),
                ("EmitStreamVertex" | "EndStreamPrimitive", _) => arguments,
                (_, [_, _, rest @ ..])
                    if name.starts_with("tex") && (name.contains("Offset") || name.contains("Gather")) =>
                {
                    rest
                }
                _ => return,
            };
            constants.iter().for_each(|argument| self.constant.add(argument.tokens.clone()));
        });
    }

    fn values_in(&self, tokens: &Tokens) -> impl Iterator<Item = f32> {
        let [first, end] =
            [tokens.start, tokens.end].map(|token| self.literals.partition_point(|literal| literal.digits() < token));
        self.literals[first..end].iter().map(|literal| literal.value)
    }

    fn has_only_integers(&self, tokens: &Tokens) -> bool {
        self.values_in(tokens).all(|value| value.fract() == 0.0)
    }

    fn const_declaration(&mut self, declaration: &Declaration, edits: &mut Edits) {
        let Declaration { kind, names, tokens } = declaration;
        let type_name = kind.text(self.code);
        let is_integer = matches!(type_name.trim_end_matches(['2', '3', '4']), "int" | "uint" | "ivec" | "uvec");
        let is_array = !kind.lengths.is_empty() || names.iter().any(|name| !name.lengths.is_empty());
        let is_needed = self.constant.names_any_of(declaration) || is_integer && self.indices.names_any_of(declaration);
        let bounds_a_long_loop = self.has_guards
            && self.loop_headers.names_any_of(declaration)
            && self.values_in(tokens).any(|value| value.abs() > LONG_LOOP);
        if is_array || is_needed || bounds_a_long_loop || !(is_integer || is_float_type(type_name)) {
            return self.constant.add(tokens.clone());
        }
        if self.loop_headers.names_any_of(declaration) {
            self.loop_headers.add(tokens.clone());
        }
        kind.qualifiers.clone().filter(|&at| self.code.text(at) == "const").for_each(|at| edits.replace(at, ""));
    }

    fn role(&self, literal: &Literal) -> Role {
        let token = literal.digits();
        let is_integer = literal.scalar != Scalar::Float;
        let bounds_a_short_loop = is_integer && self.loop_headers.tokens[token] && literal.value.abs() <= MOST_UNROLLED;
        let would_be_cut_short = self.has_guards && self.loop_headers.tokens[token] && literal.value.abs() > LONG_LOOP;
        if would_be_cut_short || self.constant.tokens[token] || is_integer && self.indices.tokens[token] {
            Role::Constant
        } else if self.exponents.tokens[token] && literal.value.fract() != 0.0 {
            Role::Exponent
        } else if bounds_a_short_loop || !self.is_written_by_user(token) {
            Role::BetterConstant
        } else {
            Role::Free
        }
    }

    fn is_written_by_user(&self, token: usize) -> bool {
        self.code.definition(token).is_some()
            || self.code.span(token).is_some_and(|span| {
                !span.source.is_added() && span.source.text.get(span.range.clone()) == Some(self.code.text(token))
            })
    }
}
