//! Finds the type of an expression, and checks its literals, variables, fields and indices.

use super::builtins;
use super::hints;
use super::language::{Conversion, Language, Since};
use super::names::Role;
use super::report::{Notes, Report, a, counted, single};
use super::scope::{Scope, Storage, Symbol};
use super::types::{Component, DataType, Numeric};
use crate::glsl::TokenStream;
use crate::glsl::preprocess::scanner::{ASSIGNMENTS, RANKS};
use crate::glsl::problem::Problem;
use crate::glsl::syntax::{Expression, ExpressionKind, Tokens};

pub const SWIZZLE_SETS: [&str; 3] = ["xyzw", "rgba", "stpq"];

/// Checks expressions in one scope.
pub(super) struct Checker<'s, 'a> {
    pub scope: &'s Scope<'a>,
    pub code: &'a TokenStream,
    pub language: &'s Language,
    pub report: &'s mut Report,
}

/// What is known of an expression.
#[derive(Clone, Debug)]
pub(super) struct Operand {
    pub data_type: DataType,
    /// False only if it is sure not to be a constant expression.
    pub is_constant: bool,
    /// Of a constant `int`, `uint` or `bool`.
    pub integer: Option<i64>,
    pub place: Place,
}

/// Whether a value can be written to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Writable,
    /// The result of an operator or a constructor.
    Temporary,
    /// The result of a function, or of `++` or `--`. Some drivers let code write to it, with no effect.
    Returned,
    /// It is, or is part of, the variable that this token names.
    Protected(usize, Storage),
    /// The swizzle at this token names a component twice.
    Repeated(usize),
}

impl Operand {
    pub const UNKNOWN: Self =
        Self { data_type: DataType::Unknown, is_constant: true, integer: None, place: Place::Writable };

    pub fn temporary(data_type: DataType, is_constant: bool) -> Self {
        Self { data_type, is_constant, integer: None, place: Place::Temporary }
    }

    /// An `int` or a `uint` keeps its low 32 bits.
    pub fn with_integer(mut self, integer: Option<i64>) -> Self {
        self.integer = match self.data_type.numeric().filter(|numeric| numeric.is_scalar()) {
            Some(Numeric { component: Component::Int, .. }) => integer.map(|integer| (integer as i32).into()),
            Some(Numeric { component: Component::Uint, .. }) => integer.map(|integer| (integer as u32).into()),
            Some(Numeric { component: Component::Bool, .. }) => integer.map(|integer| (integer != 0).into()),
            _ => None,
        };
        self
    }

    /// Whether it is an `int` or a `uint`, or may be one.
    pub fn may_be_integer(&self) -> bool {
        self.data_type.is_unknown()
            || self.data_type.numeric().is_some_and(|numeric| numeric.is_scalar() && numeric.component.is_integer())
    }

    fn part(self, data_type: DataType) -> Self {
        Self { data_type, integer: None, ..self }
    }
}

impl Checker<'_, '_> {
    pub fn expression(&mut self, expression: &Expression) -> Operand {
        let tokens = &expression.tokens;
        let value = match (expression.kind, &expression.parts[..]) {
            (ExpressionKind::Name, _) => self.variable(tokens.start),
            (ExpressionKind::Literal, _) => self.literal(tokens.start),
            (ExpressionKind::Parentheses, [inner]) => self.expression(inner),
            (ExpressionKind::Field, [whole]) => self.field(whole, tokens.end - 1),
            (ExpressionKind::Index, [whole, index]) => self.index(whole, index),
            (ExpressionKind::Call, [callee, arguments @ ..]) => self.call(expression, callee, arguments),
            (ExpressionKind::Prefix, [operand]) => self.unary(tokens.start, operand),
            (ExpressionKind::Postfix, [operand]) => self.unary(tokens.end - 1, operand),
            (ExpressionKind::Chain, [first, rest @ ..]) => self.chain(first, rest),
            (ExpressionKind::Assignment, [target, source]) => self.assignment(target, source),
            (ExpressionKind::Choice, [condition, yes, no]) => self.choice(condition, yes, no),
            _ => self.malformed(expression),
        };
        self.report.doubts += usize::from(value.data_type.is_unknown());
        value
    }

    fn malformed(&mut self, expression: &Expression) -> Operand {
        self.assume_calls(expression.tokens.clone());
        let last = expression.tokens.end.saturating_sub(1);
        if expression.kind == ExpressionKind::List {
            self.report
                .error(expression.tokens.clone(), "a list in braces can only be the value in a declaration")
                .hint(Some("use a constructor here, as in `vec2(1.0, 2.0)` or `float[](1.0, 2.0)`"));
        } else if expression.kind == ExpressionKind::Index && self.code.text(last) == "]" {
            self.report.error(last - 1..last + 1, "the index is missing");
        }
        Operand::UNKNOWN
    }

    /// How a message refers to an expression: by its text if that is short.
    pub fn quote(&self, tokens: &Tokens) -> String {
        const MAX_TOKENS: usize = 6;
        const MAX_BYTES: usize = 24;
        let is_binary_operator = |word| ASSIGNMENTS.contains(&word) || RANKS.iter().any(|rank| rank.contains(&word));
        let mut text = String::new();
        for token in tokens.clone().take(MAX_TOKENS) {
            let follows_operand = text.ends_with(|last: char| last.is_alphanumeric() || ".)]".contains(last));
            match self.code.text(token) {
                "," => text += ", ",
                word if is_binary_operator(word) && follows_operand => text += &format!(" {word} "),
                word => text += word,
            }
        }
        let is_ours = super::as_written(&text).contains("shaderpad_");
        if tokens.len() > MAX_TOKENS || text.len() > MAX_BYTES || is_ours { "this".into() } else { format!("`{text}`") }
    }

    /// Reports "`rule`, and `x` is a `vec2`".
    pub fn wrong_type(&mut self, rule: &str, expression: &Expression, given: &DataType) -> &mut Problem {
        let quoted = self.quote(&expression.tokens);
        let message = match given {
            DataType::Void => format!("{rule}, and {quoted} returns nothing"),
            _ => format!("{rule}, and {quoted} is {}", a(given)),
        };
        self.report.error(expression.tokens.clone(), message)
    }

    pub fn unportable(&mut self, tokens: Tokens, message: impl Into<String>) -> &mut Problem {
        self.report.unportable(self.language.is_es, tokens, message)
    }

    pub fn int_as_uint(&mut self, tokens: Tokens) {
        let message = format!("using an `int` as a `uint` {}", self.language.needs(Since::INT_TO_UINT));
        self.unportable(tokens, message).hint(Some("write `1u` for a number, and `uint(x)` for another value"));
    }

    /// Whether a value can stand where `wanted` is needed. `rule` gives the start of the error, such as "`x` is".
    pub fn expect(
        &mut self,
        expression: &Expression,
        given: &DataType,
        wanted: &DataType,
        rule: impl FnOnce(&Self) -> String,
    ) -> bool {
        match self.language.conversion(given, wanted) {
            Conversion::Exact | Conversion::Implicit(_) => {}
            Conversion::Unportable => self.int_as_uint(expression.tokens.clone()),
            Conversion::Impossible => {
                let rule = format!("{} {}", rule(self), a(wanted));
                let hint = hints::conversion(self.literal_text(expression), given, wanted);
                self.wrong_type(&rule, expression, given).hint(hint);
                return false;
            }
        }
        self.note_conversion(expression.tokens.clone(), given, wanted);
        true
    }

    /// For a value that stands with, or in place of, one of the `other` type. The narrower of the two is converted.
    pub fn note_conversion(&mut self, tokens: Tokens, given: &DataType, other: &DataType) {
        if let Some((given, other)) = given.numeric().zip(other.numeric())
            && (Component::Int..other.component).contains(&given.component)
            && self.report.is_kept()
        {
            self.report.conversions.push((tokens, given.of(other.component)));
        }
    }

    pub fn literal_text(&self, expression: &Expression) -> Option<&str> {
        (expression.kind == ExpressionKind::Literal).then(|| self.code.text(expression.tokens.start))
    }

    pub fn condition(&mut self, expression: &Expression) -> Operand {
        let value = self.expression(expression);
        if value.data_type.agrees_with(&DataType::BOOL) {
            return value;
        }
        let assigns = expression.kind == ExpressionKind::Assignment;
        let hint = if assigns { Some("`=` assigns, and `==` compares") } else { hints::condition(&value.data_type) };
        self.wrong_type("a condition must be a `bool`", expression, &value.data_type).hint(hint);
        Operand::UNKNOWN
    }

    /// Whether `target` can be written to. `action` is such as "be assigned to".
    pub fn expect_writable(&mut self, target: &Expression, value: &Operand, action: &str) -> bool {
        let (declared, reason) = match value.place {
            Place::Writable if value.data_type.is_opaque() => (None, format!("it is {}", a(&value.data_type))),
            Place::Writable => return true,
            Place::Temporary | Place::Returned => (None, "it is not a variable".into()),
            Place::Repeated(token) => (None, format!("`{}` names a component twice", self.code.text(token))),
            Place::Protected(token, storage) => {
                let name = self.code.text(token);
                let what = match storage {
                    Storage::Uniform => "a uniform",
                    Storage::Input => "an input of this stage",
                    Storage::ReadOnly => "`readonly`",
                    _ => "`const`",
                };
                let subject = if target.tokens.len() == 1 { "it".into() } else { format!("`{name}`") };
                (self.scope.symbol(name).and_then(|symbol| symbol.token), format!("{subject} is {what}"))
            }
        };
        let message = format!("{} cannot {action}, as {reason}", self.quote(&target.tokens));
        let problem = match value.place {
            Place::Returned => self.unportable(target.tokens.clone(), message),
            _ => self.report.error(target.tokens.clone(), message),
        };
        match value.place {
            Place::Protected(_, Storage::Uniform | Storage::Input) => {
                problem.hint(Some("copy it into a local variable, and change that"))
            }
            _ => problem.point_to(declared, "it is declared here"),
        };
        false
    }

    fn variable(&mut self, token: usize) -> Operand {
        let name = self.code.text(token);
        let symbol = match self.scope.symbol(name) {
            Some(symbol) if symbol.storage != Storage::Type => Some(symbol),
            None if name.starts_with("gl_") => self.built_in_variable(token),
            _ => {
                self.undeclared(token, Role::Variable);
                None
            }
        };
        let Some(symbol @ Symbol { data_type, storage, integer, .. }) = symbol else { return Operand::UNKNOWN };
        self.report.note_symbol(token, Some(symbol));
        let place = match storage {
            Storage::Mutable | Storage::Unchecked => Place::Writable,
            _ => Place::Protected(token, *storage),
        };
        let is_constant = matches!(storage, Storage::Constant | Storage::Unchecked);
        Operand { data_type: data_type.clone(), is_constant, integer: *integer, place }
    }

    fn built_in_variable(&mut self, token: usize) -> Option<&'static Symbol<'static>> {
        let name = self.code.text(token);
        let forms = builtins::variables(name);
        let stage = self.language.stage;
        let message = match forms.iter().find(|(_, availability)| stage.is_none_or(|stage| availability.is_in(stage))) {
            Some((symbol, availability)) if self.language.has(availability.since) => return Some(symbol),
            _ if self.language.has_unknown_extension || builtins::is_unchecked_variable(name) => return None,
            Some((_, availability)) => format!("`{name}` {}", self.language.needs(availability.since)),
            None if !forms.is_empty() => format!("a {} shader has no `{name}`", stage?.name()),
            None => {
                self.undeclared(token, Role::Variable);
                return None;
            }
        };
        if self.report.told.insert(name.into()) {
            self.report.error(single(token), message).hint(hints::habit(name, Role::Variable));
        }
        None
    }

    fn literal(&mut self, token: usize) -> Operand {
        let text = self.code.text(token);
        let (component, integer) = match text {
            "true" | "false" => (Component::Bool, Some((text == "true").into())),
            _ => match number(text) {
                Some(number) => number,
                None => return Operand::UNKNOWN,
            },
        };
        if let Some(digits) = text.strip_suffix(['f', 'F'])
            && digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            self.unportable(single(token), format!("`{text}` needs a decimal point, as in `{digits}.0`"));
        }
        if component == Component::Double && !self.language.has(Since::DOUBLES) {
            return Operand::UNKNOWN;
        }
        // Whether an integer may be wider than 32 bits depends on the driver and the version.
        self.report.doubts += usize::from(component.is_integer() && integer.is_none());
        Operand::temporary(Numeric::vector(component, 1).into(), true).with_integer(integer)
    }

    fn field(&mut self, whole: &Expression, token: usize) -> Operand {
        let value = self.expression(whole);
        let name = self.code.text(token);
        if let Some(referents) = &mut self.report.referents {
            referents.note_member(token, name, &value.data_type);
        }
        match &value.data_type {
            DataType::Unknown => return value,
            DataType::Struct(definition) => match definition.field(name).map(|field| field.data_type.clone()) {
                Some(data_type) => return value.part(data_type),
                None => self.unknown_field(definition, token),
            },
            DataType::Numeric(numeric) if !numeric.is_matrix() => return self.swizzle(whole, *numeric, value, token),
            _ if !self.is_first_misuse(whole) => {}
            other => {
                let message = format!("{} is {}, which has no `{name}`", self.quote(&whole.tokens), a(other));
                self.report.error(single(token), message).hint(hints::field(other, name));
            }
        }
        Operand::UNKNOWN
    }

    /// Whether a variable is asked for this missing field for the first time. Its type may be the mistake.
    fn is_first_misuse(&mut self, whole: &Expression) -> bool {
        let variable = self.scope.symbol(self.code.text(whole.tokens.start)).and_then(|symbol| symbol.token);
        match variable {
            Some(declared) if whole.kind == ExpressionKind::Name => {
                self.report.told.insert(format!("{declared}.{}", self.code.text(whole.tokens.end + 1)))
            }
            _ => true,
        }
    }

    fn swizzle(&mut self, whole: &Expression, of: Numeric, mut value: Operand, token: usize) -> Operand {
        let letters = self.code.text(token);
        let (mut sets, mut seen, mut repeats) = (0u8, 0u8, false);
        for letter in letters.bytes() {
            let position = |set: &str| set.bytes().position(|known| known == letter);
            let found = SWIZZLE_SETS.iter().enumerate().find_map(|(nth, set)| Some((nth, position(set)?)));
            match found {
                Some((set, axis)) if axis < usize::from(of.rows) => {
                    repeats |= seen & (1 << axis) != 0;
                    seen |= 1 << axis;
                    sets |= 1 << set;
                }
                _ => {
                    let missing = if found.is_some() { char::from(letter).to_string() } else { letters.into() };
                    let quoted = self.quote(&whole.tokens);
                    let message = format!("{quoted} is {}, which has no `{missing}`", a(&value.data_type));
                    if self.is_first_misuse(whole) {
                        self.report.error(single(token), message).hint(hints::field(&value.data_type, letters));
                    }
                    return Operand::UNKNOWN;
                }
            }
        }
        if letters.len() > 4 {
            let message = format!("a swizzle has at most 4 components, and `{letters}` has {}", letters.len());
            self.report.error(single(token), message);
            return Operand::UNKNOWN;
        }
        if sets.count_ones() > 1 {
            let message = format!("`{letters}` mixes sets of letters; use one of `xyzw`, `rgba` and `stpq`");
            self.report.error(single(token), message);
        } else if of.is_scalar() && !self.language.has(Since::RELAXED_RULES) {
            let needs = self.language.needs(Since::RELAXED_RULES);
            let quoted = self.quote(&whole.tokens);
            self.unportable(single(token), format!("{quoted} is {}, and a swizzle of it {needs}", a(&value.data_type)));
            return Operand::UNKNOWN;
        }
        if repeats && value.place == Place::Writable {
            value.place = Place::Repeated(token);
        }
        value.part(Numeric::vector(of.component, letters.len() as u8).into())
    }

    fn index(&mut self, whole: &Expression, index: &Expression) -> Operand {
        let (mut value, position) = (self.expression(whole), self.expression(index));
        value.is_constant &= position.is_constant;
        if !position.may_be_integer() {
            let hint = hints::conversion(self.literal_text(index), &position.data_type, &DataType::INT);
            self.wrong_type("an index must be an `int` or a `uint`", index, &position.data_type).hint(hint);
            return Operand::UNKNOWN;
        }
        if value.data_type.is_unknown() {
            return value;
        }
        let Some((element, length)) = value.data_type.element() else {
            self.wrong_type("only an array, a vector or a matrix has an index", whole, &value.data_type);
            return Operand::UNKNOWN;
        };
        match (position.integer, length) {
            (Some(at), _) if at < 0 => {
                self.report.error(index.tokens.clone(), format!("index {at} is negative"));
                return Operand::UNKNOWN;
            }
            (Some(at), Some(length)) if at as usize >= length => {
                let noun = match &value.data_type {
                    DataType::Numeric(numeric) if numeric.is_matrix() => "column",
                    DataType::Numeric(_) => "component",
                    _ => "element",
                };
                let (quoted, count) = (self.quote(&whole.tokens), counted(length, noun));
                self.report.error(index.tokens.clone(), format!("index {at} is out of range, as {quoted} has {count}"));
                return Operand::UNKNOWN;
            }
            _ if element.is_opaque() && !position.is_constant && !self.language.has(Since::SAMPLER_INDEXING) => {
                let needs = self.language.needs(Since::SAMPLER_INDEXING);
                self.unportable(index.tokens.clone(), format!("choosing a sampler by a variable index {needs}"));
            }
            _ => {}
        }
        value.part(element)
    }
}

/// The type of a number, and the value of an integer. `None` if it is malformed or has a suffix from an extension.
fn number(text: &str) -> Option<(Component, Option<i64>)> {
    let (digits, component) = match text.strip_suffix(['u', 'U']) {
        Some(digits) => (digits, Component::Uint),
        None => (text, Component::Int),
    };
    if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        return Some((component, Some(u32::from_str_radix(hex, 16).ok()?.into())));
    }
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let radix = if digits.starts_with('0') { 8 } else { 10 };
        let value = u64::from_str_radix(digits, radix).ok()?;
        return Some((component, u32::try_from(value).ok().map(Into::into)));
    }
    let (digits, component) = match text.strip_suffix("lf").or(text.strip_suffix("LF")) {
        Some(digits) => (digits, Component::Double),
        None => (text.strip_suffix(['f', 'F']).unwrap_or(text), Component::Float),
    };
    digits.parse::<f32>().is_ok().then_some((component, None))
}
