//! The value of an `#if` whose macros have been expanded.

use super::scanner::{RANKS, is_name};

pub const MAX_NESTING: usize = 256;

/// Whether parentheses and signs nest deeper than [`evaluate`] follows.
pub fn is_too_deep(tokens: &[String]) -> bool {
    let mut parser = Parser { rest: tokens, is_too_deep: false };
    parser.binary(0, 0);
    parser.is_too_deep
}

/// `None` if the expression is malformed.
pub fn evaluate(tokens: &[String]) -> Option<i64> {
    let mut parser = Parser { rest: tokens, is_too_deep: false };
    let value = parser.binary(0, 0)?;
    parser.rest.is_empty().then_some(value)
}

struct Parser<'a> {
    rest: &'a [String],
    is_too_deep: bool,
}

impl<'a> Parser<'a> {
    fn take(&mut self) -> Option<&'a str> {
        self.rest.split_off_first().map(String::as_str)
    }

    fn binary(&mut self, loosest: usize, nesting: usize) -> Option<i64> {
        let mut left = self.unary(nesting)?;
        while let Some(level) = self.next_level().filter(|&level| level >= loosest) {
            let operator = self.take()?;
            left = apply(operator, left, self.binary(level + 1, nesting)?);
        }
        Some(left)
    }

    fn next_level(&self) -> Option<usize> {
        // The preprocessor has no `^^`.
        let next = self.rest.first().filter(|next| *next != "^^")?.as_str();
        RANKS.iter().position(|rank| rank.contains(&next))
    }

    fn unary(&mut self, nesting: usize) -> Option<i64> {
        if nesting > MAX_NESTING {
            self.is_too_deep = true;
            return None;
        }
        match self.take()? {
            "(" => {
                let value = self.binary(0, nesting + 1)?;
                (self.take() == Some(")")).then_some(value)
            }
            "!" => Some(i64::from(self.unary(nesting + 1)? == 0)),
            "~" => Some(!self.unary(nesting + 1)?),
            "-" => Some(self.unary(nesting + 1)?.wrapping_neg()),
            "+" => self.unary(nesting + 1),
            name if is_name(name) => Some(0),
            number => integer(number),
        }
    }
}

fn integer(token: &str) -> Option<i64> {
    let digits = token.trim_end_matches(['u', 'U']).to_ascii_lowercase();
    let bits = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => u64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    bits.ok().map(u64::cast_signed)
}

fn apply(operator: &str, a: i64, b: i64) -> i64 {
    match operator {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        // A zero divisor is legal on the side of `&&` or `||` that does not count.
        "/" => a.checked_div(b).unwrap_or(0),
        _ => a.checked_rem(b).unwrap_or(0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glsl::preprocess::scanner::tokens;
    use proptest::prelude::*;

    fn value(text: &str) -> Option<i64> {
        evaluate(&tokens(text).map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn literals_names_and_faults() {
        assert_eq!(value("0x1F + 010 + 3u + UNKNOWN"), Some(42));
        for malformed in ["", "1 +", "(1", "1 2", "1.5", &"(".repeat(100_000)] {
            assert_eq!(value(malformed), None);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn precedence_is_that_of_c(a in -50..50i64, b in -50..50i64, c in 1..9i64) {
            prop_assert_eq!(value(&format!("{a} - {b} - {a} * {b} / {c}")), Some(a - b - a * b / c));
            prop_assert_eq!(value(&format!("{a} | {b} ^ 1 << {c} % 3 + 1")), Some(a | (b ^ (1 << (c % 3 + 1)))));
            let truth = a == 0 || ((a < b) == (c >= 5) && !b != 0);
            prop_assert_eq!(value(&format!("!{a} || {a} < {b} == {c} >= 5 && ~{b}")), Some(truth.into()));
        }
    }
}
