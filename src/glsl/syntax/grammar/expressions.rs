//! Expressions and initialisers.

use super::{Cause, Parsed, Parser};
use crate::glsl::syntax::symbol::Kind;
use crate::glsl::syntax::{Expression, ExpressionKind};

impl Parser<'_> {
    pub(super) fn made(&self, start: usize, kind: ExpressionKind, parts: Vec<Expression>) -> Expression {
        Expression { tokens: self.tokens_from(start), kind, parts }
    }

    /// An expression that is part of no other. It is an error as a whole if a repair in it was a guess.
    pub(super) fn whole(&mut self, parse: fn(&mut Self) -> Parsed<Expression>) -> Parsed<Expression> {
        let start = self.at;
        let expression = parse(self)?;
        if self.symbols[start..self.at].iter().any(|symbol| symbol.is_unsure) {
            return Ok(self.made(start, ExpressionKind::Error, Vec::new()));
        }
        Ok(expression)
    }

    pub fn expression(&mut self) -> Parsed<Expression> {
        let start = self.at;
        let first = self.assignment()?;
        if self.peek() != Kind::Comma {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.take(Kind::Comma) {
            parts.push(self.assignment()?);
        }
        Ok(self.made(start, ExpressionKind::Chain, parts))
    }

    pub(super) fn initializer(&mut self) -> Parsed<Expression> {
        let start = self.at;
        if !self.take(Kind::OpenBrace) {
            return self.assignment();
        }
        let mut parts = vec![self.nested(Self::initializer)?];
        while self.take(Kind::Comma) && self.peek() != Kind::CloseBrace {
            parts.push(self.nested(Self::initializer)?);
        }
        self.expect(Kind::CloseBrace)?;
        Ok(self.made(start, ExpressionKind::List, parts))
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expression> {
        self.nested(|parser| {
            let start = parser.at;
            let first = parser.binary(0)?;
            if parser.take(Kind::Question) {
                let chosen = parser.expression()?;
                parser.expect(Kind::Colon)?;
                let parts = vec![first, chosen, parser.assignment()?];
                Ok(parser.made(start, ExpressionKind::Choice, parts))
            } else if parser.take(Kind::Equals) || parser.take(Kind::CompoundAssignment) {
                let parts = vec![first, parser.assignment()?];
                Ok(parser.made(start, ExpressionKind::Assignment, parts))
            } else {
                Ok(first)
            }
        })
    }

    /// With operators of this rank and tighter ones.
    fn binary(&mut self, least: u8) -> Parsed<Expression> {
        let start = self.at;
        let mut so_far = self.unary()?;
        while let Some(rank) = self.peek().rank().filter(|&rank| rank >= least) {
            let mut parts = Vec::with_capacity(2);
            parts.push(so_far);
            while self.peek().rank() == Some(rank) {
                self.at += 1;
                parts.push(self.nested(|parser| parser.binary(rank + 1))?);
            }
            so_far = self.made(start, ExpressionKind::Chain, parts);
        }
        Ok(so_far)
    }

    fn unary(&mut self) -> Parsed<Expression> {
        let start = self.at;
        if matches!(self.peek(), Kind::Increment | Kind::Sign | Kind::Not) {
            self.at += 1;
            let parts = vec![self.nested(Self::unary)?];
            return Ok(self.made(start, ExpressionKind::Prefix, parts));
        }
        let mut so_far = self.primary()?;
        let depth = self.depth;
        while matches!(self.peek(), Kind::OpenParen | Kind::OpenBracket | Kind::Dot | Kind::Increment) {
            if self.peek() == Kind::OpenParen && !is_callable(&so_far) {
                break;
            }
            self.deeper()?;
            let (kind, parts) = self.suffix(so_far)?;
            so_far = self.made(start, kind, parts);
        }
        self.depth = depth;
        Ok(so_far)
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let start = self.at;
        let kind = match self.peek() {
            Kind::Name | Kind::Type => ExpressionKind::Name,
            Kind::Literal => ExpressionKind::Literal,
            Kind::Error => ExpressionKind::Error,
            Kind::OpenParen => ExpressionKind::Parentheses,
            _ => return self.fail(Cause::ExpectedValue),
        };
        self.at += 1;
        let mut parts = Vec::new();
        if kind == ExpressionKind::Parentheses {
            parts = vec![self.expression()?];
            self.expect(Kind::CloseParen)?;
        } else if self.kind_at(start) == Kind::Type && !matches!(self.peek(), Kind::OpenParen | Kind::OpenBracket) {
            return self.fail(Cause::Expected(Kind::OpenParen));
        }
        Ok(self.made(start, kind, parts))
    }

    fn suffix(&mut self, operand: Expression) -> Parsed<(ExpressionKind, Vec<Expression>)> {
        // Growing a list costs more than making it.
        let mut parts = Vec::with_capacity(if self.peek() == Kind::Dot { 1 } else { 4 });
        parts.push(operand);
        self.at += 1;
        let kind = match self.kind_at(self.at - 1) {
            Kind::OpenParen => {
                if !self.take(Kind::Void) && self.peek() != Kind::CloseParen {
                    parts.push(self.assignment()?);
                    while self.take(Kind::Comma) {
                        parts.push(self.assignment()?);
                    }
                }
                self.expect(Kind::CloseParen)?;
                ExpressionKind::Call
            }
            Kind::OpenBracket => {
                // Only an array's constructor has nothing in its brackets.
                let is_empty = self.peek() == Kind::CloseBracket
                    && matches!(self.kind_at(self.at + 1), Kind::OpenParen | Kind::OpenBracket);
                if !is_empty {
                    parts.push(self.expression()?);
                }
                self.expect(Kind::CloseBracket)?;
                ExpressionKind::Index
            }
            Kind::Dot => {
                self.expect(Kind::Name)?;
                ExpressionKind::Field
            }
            _ => ExpressionKind::Postfix,
        };
        Ok((kind, parts))
    }
}

/// A function, a type, an array type, an element of an array of subroutines, or a method.
fn is_callable(expression: &Expression) -> bool {
    matches!(expression.kind, ExpressionKind::Name | ExpressionKind::Index | ExpressionKind::Field)
}
