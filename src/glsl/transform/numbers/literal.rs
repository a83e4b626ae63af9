//! Finds the numbers in code. A sign belongs to its number, so that a change of sign is a change of value.

use crate::glsl::preprocess::is_name;
use crate::glsl::syntax::Tokens;
use crate::glsl::{Scalar, TokenStream};

/// A float holds any integer of so many digits exactly.
const MAX_DIGITS: usize = 7;

pub struct Literal {
    /// With its signs.
    pub tokens: Tokens,
    pub scalar: Scalar,
    pub value: f32,
    /// Whether it begins with a binary `+` or `-`. Then `a - 1.0` is taken as `a + -1.0`.
    is_added: bool,
}

impl Literal {
    pub fn all(code: &TokenStream, tokens: Tokens) -> Vec<Self> {
        let mut literals = Vec::new();
        // What stands before each parenthesis that is open.
        let mut callees = Vec::new();
        for token in tokens {
            match code.text(token) {
                "(" => callees.push(code.text(token.wrapping_sub(1))),
                ")" => _ = callees.pop(),
                _ => literals.extend(Self::at(code, token, callees.last().copied())),
            }
        }
        literals
    }

    fn at(code: &TokenStream, token: usize, callee: Option<&str>) -> Option<Self> {
        let (scalar, value) = parse(code.text(token))?;
        let mut literal = Self { tokens: token..token + 1, scalar, value, is_added: false };
        if scalar == Scalar::Uint {
            return Some(literal);
        }
        literal.take_sign(code, false);
        let before = code.text(literal.tokens.start.wrapping_sub(1));
        let after = code.text(token + 1);
        // `vec2(1, 0)` may become `vec2(1, 0.5)`.
        if matches!(before, "(" | ",") && matches!(after, ")" | ",") && callee.is_some_and(is_float_type) {
            literal.scalar = Scalar::Float;
        }
        // Drivers disagree about dividing a negative integer.
        if scalar == Scalar::Float || !matches!(after, "*" | "/" | "%") {
            literal.is_added = literal.take_sign(code, true);
        }
        Some(literal)
    }

    /// Takes in the `+` or `-` before it, if there is one of the wanted kind.
    fn take_sign(&mut self, code: &TokenStream, is_binary: bool) -> bool {
        let sign = code.text(self.tokens.start.wrapping_sub(1));
        if !matches!(sign, "+" | "-") || ends_operand(code.text(self.tokens.start.wrapping_sub(2))) != is_binary {
            return false;
        }
        if sign == "-" {
            self.value = -self.value;
        }
        self.tokens.start -= 1;
        true
    }

    /// The token of the number itself.
    pub fn digits(&self) -> usize {
        self.tokens.end - 1
    }

    /// The code to put in place of its tokens, given a float expression for its value.
    pub fn with_value(&self, value: &str) -> String {
        let plus = if self.is_added { "+ " } else { "" };
        match self.scalar {
            Scalar::Int => format!("{plus}int({value})"),
            Scalar::Uint => format!("{plus}uint({value})"),
            _ => format!("{plus}{value}"),
        }
    }
}

pub fn is_float_type(name: &str) -> bool {
    let sizes = name.strip_prefix("vec").or(name.strip_prefix("mat"));
    name == "float"
        || sizes.is_some_and(|sizes| matches!(sizes.as_bytes(), [b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']))
}

fn is_number(token: &str) -> bool {
    token.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit())
}

fn ends_operand(token: &str) -> bool {
    matches!(token, ")" | "]" | "++" | "--")
        || is_number(token)
        || is_name(token) && !matches!(token, "return" | "case" | "else" | "do")
}

/// Doubles and long, octal or hexadecimal integers count as code.
pub fn parse(token: &str) -> Option<(Scalar, f32)> {
    if !is_number(token) || token.contains(['x', 'X']) {
        return None;
    }
    if token.contains(['.', 'e', 'E']) {
        return Some((Scalar::Float, token.strip_suffix(['f', 'F']).unwrap_or(token).parse().ok()?));
    }
    let (scalar, digits) = token.strip_suffix(['u', 'U']).map_or((Scalar::Int, token), |digits| (Scalar::Uint, digits));
    let is_octal = digits.len() > 1 && digits.starts_with('0');
    if is_octal || digits.len() > MAX_DIGITS {
        return None;
    }
    Some((scalar, digits.parse().ok()?))
}
