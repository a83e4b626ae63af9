//! Runs the grammar, and carries on after each mistake.

use super::grammar::{Cause, Failure, MAX_DEPTH, Parser};
use super::symbol::{Kind, Symbol};
use super::{Expression, Tokens, Unit};
use crate::glsl::flat::Flat;
use crate::glsl::problem::Problem;

pub fn parse_unit(flat: &Flat) -> Unit {
    let symbols = Symbol::all(flat, 0..flat.tokens.len());
    let mut parser = Parser::new(&symbols, 0);
    let mut unit = Unit::default();
    while parser.peek() != Kind::End {
        let start = parser.at;
        match parser.item() {
            Ok(item) => unit.items.extend(item),
            Err(failure) => {
                unit.errors.push(problem(flat, &symbols, failure));
                let names = symbols[start..].iter().filter(|symbol| symbol.kind == Kind::Name);
                unit.unsure_names.extend(names.map(|name| flat.text(name.token()).to_owned()));
                break;
            }
        }
    }
    unit.unsure_names.extend(parser.local_prototypes.iter().map(|&name| flat.text(name).to_owned()));
    unit
}

/// The expression that these tokens are.
pub fn parse_expression(flat: &Flat, tokens: Tokens) -> Result<Expression, Problem> {
    let symbols = Symbol::all(flat, tokens);
    let mut parser = Parser::new(&symbols, 0);
    let parsed = parser.expression().and_then(|expression| parser.expect(Kind::End).map(|_| expression));
    parsed.map_err(|failure| problem(flat, &symbols, failure))
}

/// The expression that begins at `start` and ends at a closing square bracket.
pub fn parse_expression_at(flat: &Flat, start: usize) -> Result<Expression, Problem> {
    let mut depth = 0;
    let end = (start..flat.tokens.len()).find(|&token| {
        depth += i32::from(flat.text(token) == "[") - i32::from(flat.text(token) == "]");
        depth < 0
    });
    parse_expression(flat, start..end.unwrap_or(start))
}

fn problem(flat: &Flat, symbols: &[Symbol], failure: Failure) -> Problem {
    let found = symbols[failure.at];
    let message = match failure.cause {
        Cause::TooDeep => format!("this nests deeper than {MAX_DEPTH}"),
        _ if found.kind == Kind::End => "it ends too soon".into(),
        Cause::Expected(kind) if !kind.text().is_empty() => format!("`{}` is missing", kind.text()),
        _ => format!("`{}` was not expected", flat.text(found.token())),
    };
    Problem::error(found.tokens(), message)
}
