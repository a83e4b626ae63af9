//! Reads the text of an expression.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Expression;
use crate::diagnostic::Diagnostic;

/// Parentheses, and uniforms that use other uniforms, both count.
const MAX_DEPTH: usize = 100;
const MAX_STEPS: usize = 10_000;
const MAX_NAME_LENGTH: usize = 200;

/// From the loosest to the tightest. An operator comes before any that it begins with.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];
const CONSTANTS: [(&str, f64); 6] = [("PI", PI), ("pi", PI), ("TAU", TAU), ("tau", TAU), ("true", 1.0), ("false", 0.0)];

#[derive(Debug)]
pub enum ParseError {
    UnknownName(String),
    Invalid(String),
    /// One from a [`Lookup`], which has its place already.
    Placed(Box<Diagnostic>),
}

impl From<String> for ParseError {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

impl From<Diagnostic> for ParseError {
    fn from(error: Diagnostic) -> Self {
        Self::Placed(Box::new(error))
    }
}

/// Adds the steps for a name, if it knows that name. The number is the depth at which the name stands.
pub type Lookup<'a, V> = dyn FnMut(&mut Expression<V>, &str, usize) -> Result<Option<usize>, ParseError> + 'a;

type Parsed = Result<usize, ParseError>;

impl<V> Expression<V> {
    /// Adds the steps of `text`, and returns the result of each item of its list. Lists within it are flattened.
    pub fn parse(&mut self, text: &str, depth: usize, lookup: &mut Lookup<V>) -> Result<Vec<usize>, ParseError> {
        let mut parser = Parser { expression: self, lookup, rest: text.trim(), depth };
        let items = parser.list()?;
        if parser.rest.is_empty() { Ok(items) } else { Err(parser.expected("an operator")) }
    }
}

struct Parser<'a, 'b, V> {
    expression: &'a mut Expression<V>,
    lookup: &'a mut Lookup<'b, V>,
    /// It never starts with a blank.
    rest: &'a str,
    depth: usize,
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a, V> Parser<'a, '_, V> {
    fn expected(&self, what: &str) -> ParseError {
        let next: String = self.rest.chars().take(20).collect();
        let place = if next.is_empty() { "at the end of the expression".into() } else { format!("before `{next}`") };
        format!("expected {what} {place}").into()
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.rest.starts_with(token);
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<(), ParseError> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn word_length(&self) -> usize {
        self.rest.find(|character| !is_in_word(character)).unwrap_or(self.rest.len())
    }

    fn nested<T>(&mut self, parse: fn(&mut Self) -> Result<T, ParseError>) -> Result<T, ParseError> {
        if self.depth >= MAX_DEPTH {
            return Err(
                format!("with the uniforms that it uses, this nests deeper than the limit of {MAX_DEPTH}").into()
            );
        }
        if self.expression.steps.len() > MAX_STEPS {
            return Err(format!("with the uniforms that it uses, this has more than {MAX_STEPS} terms").into());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn list(&mut self) -> Result<Vec<usize>, ParseError> {
        let mut items = Vec::new();
        loop {
            if self.take("[") {
                items.extend(self.nested(Self::list)?);
                self.expect("]")?;
            } else {
                items.push(self.conditional()?);
            }
            if !self.take(",") {
                return Ok(items);
            }
        }
    }

    fn conditional(&mut self) -> Parsed {
        let condition = self.binary(0)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let if_true = self.nested(Self::conditional)?;
        self.expect(":")?;
        let if_false = self.nested(Self::conditional)?;
        Ok(self.expression.call("?", &[condition, if_true, if_false])?)
    }

    fn next_operator(&self, loosest: usize) -> Option<(usize, &'static str)> {
        let mut all = (loosest..OPERATORS.len()).flat_map(|rank| OPERATORS[rank].iter().map(move |name| (rank, *name)));
        all.find(|(_, name)| self.rest.starts_with(name))
    }

    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.nested(Self::unary)?;
        while let Some((rank, operator)) = self.next_operator(loosest) {
            self.take(operator);
            let right = self.binary(rank + 1)?;
            left = self.expression.call(operator, &[left, right])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        if let Some(operator) = ["-", "+", "!"].into_iter().find(|operator| self.take(operator)) {
            let operand = self.nested(Self::unary)?;
            return Ok(self.expression.call(operator, &[operand])?);
        }
        let primary = self.primary()?;
        let base = self.selections(primary)?;
        if !self.take("^") {
            return Ok(base);
        }
        let exponent = self.nested(Self::unary)?;
        Ok(self.expression.call("^", &[base, exponent])?)
    }

    fn selections(&mut self, mut step: usize) -> Parsed {
        loop {
            if self.take(".") {
                let letters = self.advance(self.word_length());
                step = self.expression.swizzle(step, letters)?;
            } else if self.take("[") {
                let index = self.rest[..self.word_length()].parse().map_err(|_| self.expected("an integer"))?;
                self.advance(self.word_length());
                self.expect("]")?;
                step = self.expression.index(step, index)?;
            } else {
                return Ok(step);
            }
        }
    }

    fn primary(&mut self) -> Parsed {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| crate::regex(r"^((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fFuU]?"));
        if self.take("(") {
            let inner = self.conditional()?;
            self.expect(")")?;
            return Ok(inner);
        }
        if let Some(found) = NUMBER.captures(self.rest) {
            self.advance(found[0].len());
            return Ok(self.expression.number(found[1].parse().unwrap_or_default()));
        }
        let length = self.word_length();
        if length == 0 {
            return Err(self.expected("a number or a name"));
        }
        if !self.rest[length..].trim_start().starts_with('(') {
            return self.name();
        }
        let function = self.advance(length);
        self.expect("(")?;
        let arguments = self.list()?;
        self.expect(")")?;
        Ok(self.expression.call(function, &arguments)?)
    }

    /// A name may hold dots, indices and hyphens, as `buffer-a.size` does. The longest that is known wins.
    fn name(&mut self) -> Parsed {
        let text = self.rest;
        let mut ends = Vec::new();
        for (at, character) in text.char_indices().chain([(text.len(), ' ')]).take(MAX_NAME_LENGTH) {
            if !is_in_word(character) {
                ends.push(at);
                if !".[]-".contains(character) {
                    break;
                }
            }
        }
        for &end in ends.iter().rev() {
            if let Some(step) = (self.lookup)(self.expression, &text[..end], self.depth)? {
                self.advance(end);
                return Ok(step);
            }
        }
        let word = self.advance(self.word_length());
        if let Some((_, number)) = CONSTANTS.iter().find(|(name, _)| *name == word) {
            return Ok(self.expression.number(*number));
        }
        let whole = &text[..ends.last().copied().unwrap_or(word.len())];
        let name = if whole.contains(['-', ']']) && whole.len() < text.len() { word } else { whole };
        Err(ParseError::UnknownName(name.into()))
    }
}
