//! Says what is wrong, in the words of a shader's author.

use std::ops::Range;

use super::{Edit, Site};
use crate::glsl::preprocess::scanner::is_name;
use crate::glsl::problem::Problem;
use crate::glsl::syntax::grammar::{Cause, MAX_DEPTH};
use crate::glsl::syntax::symbol::{Kind, Symbol};

/// For an edit of one symbol. Both brackets of any pair that it completes are `within` these symbols.
pub fn edit(site: &Site, edit: &Edit, within: Range<usize>) -> Problem {
    let at = edit.replaced.start;
    let (tokens, old) = (site.tokens(edit.replaced.clone()), site.text(at));
    let Some(&new) = edit.with.first() else {
        let message = match site.kind(at) {
            Kind::CloseParen => "this `)` is extra, or its `(` is missing".into(),
            Kind::CloseBracket => "this `]` is extra, or its `[` is missing".into(),
            _ => format!("this `{old}` is extra"),
        };
        return Problem::error(tokens, message);
    };
    if !edit.replaced.is_empty() {
        return Problem::error(tokens, format!("this `{old}` should be a `{}`", new.text()));
    }
    let problem = match new {
        Kind::Error => return Problem::error(tokens, format!("a value is missing after `{}`", site.text(at - 1))),
        Kind::Binary(_) => return Problem::error(tokens, format!("an operator is missing before `{old}`")),
        _ => Problem::error(tokens, format!("`{}` is missing", new.text())),
    };
    let edited = edit.applied(site.symbols, within.clone());
    match partner(&edited, at - within.start) {
        Some(other) if new.closing().is_some() => {
            problem.with_note(Some(other.tokens()), "its closing bracket is here")
        }
        Some(other) => problem.with_note(Some(other.tokens()), format!("to close this `{}`", other.kind.text())),
        None => problem,
    }
}

/// The other bracket of the pair.
fn partner(symbols: &[Symbol], at: usize) -> Option<Symbol> {
    let mut open = Vec::new();
    for (index, symbol) in symbols.iter().enumerate() {
        if symbol.kind.closing().is_some() {
            open.push(index);
        } else if let Some(opening) = open.pop_if(|opening| symbols[*opening].kind.closing() == Some(symbol.kind)) {
            if opening == at {
                return Some(*symbol);
            } else if index == at {
                return Some(symbols[opening]);
            }
        }
    }
    None
}

/// For a mistake that no small edit mends.
pub fn failure(site: &Site) -> Problem {
    let at = site.failure.at;
    let (kind, found, previous) = (site.kind(at), site.text(at), site.text(at.wrapping_sub(1)));
    let here = |message: String| Problem::error(site.symbols[at].tokens(), message);
    let missing = |what: &str| Problem::error(site.tokens(at..at), format!("{what} is missing"));
    match site.failure.cause {
        Cause::TooDeep => return here(format!("this nests deeper than {MAX_DEPTH}")),
        Cause::NestedFunction => return here("a function cannot be defined inside another".into()),
        _ if kind == Kind::Invalid => return invalid(site, at),
        _ if kind == Kind::Else => return here("this `else` follows no `if`".into()),
        Cause::Expected(Kind::Name) if is_name(found) && !site.starts_line(at) => {
            return here(format!("`{found}` is a keyword, so it cannot be a name"));
        }
        _ => {}
    }
    if let Some(problem) = unpaired(site) {
        return problem;
    }
    match site.failure.cause {
        Cause::NoDeclaration if matches!(site.kind(site.item + 1), Kind::OpenParen) && kind == Kind::Name => {
            here(format!("`{found}` needs a return type, or if this is a call, to be inside a function"))
        }
        Cause::NoDeclaration => here("only declarations and functions can stand outside a function".into()),
        _ if kind == Kind::End && site.is_in_function() && at == site.clause.start => missing("`}`"),
        _ if kind == Kind::End && at == 0 => here("there is no code".into()),
        Cause::Expected(Kind::Name) => missing(&format!("a name after `{previous}`")),
        Cause::Expected(Kind::Type) if kind != Kind::End => here(format!("a type should stand before `{found}`")),
        Cause::ExpectedValue if at > site.clause.start => {
            Problem::error(site.tokens(at..at), format!("a value is missing after `{previous}`"))
        }
        Cause::Expected(wanted @ (Kind::Colon | Kind::While | Kind::OpenParen | Kind::OpenBrace)) => {
            missing(&format!("`{}`", wanted.text()))
        }
        _ if kind == Kind::End => Problem::error(site.tokens(at..at), "the code ends too soon"),
        _ if at == site.clause.start => here(format!("`{found}` cannot begin a statement")),
        _ if site.starts_line(at) => {
            Problem::error(site.tokens(at..at), format!("something is missing after `{previous}`"))
        }
        _ => here(format!("`{found}` cannot follow `{previous}`")),
    }
}

/// A parenthesis or a square bracket of the clause that has no partner.
fn unpaired(site: &Site) -> Option<Problem> {
    let mut open = Vec::new();
    for at in site.clause.clone() {
        let kind = site.kind(at);
        let opening = match kind {
            Kind::OpenParen | Kind::OpenBracket => {
                open.push(at);
                continue;
            }
            Kind::CloseParen => "(",
            Kind::CloseBracket => "[",
            _ => continue,
        };
        if open.pop_if(|last| site.kind(*last).closing() == Some(kind)).is_some() {
            continue;
        }
        if at == site.failure.at {
            return Some(edit(site, &Edit::delete(at), 0..0));
        }
        // The grammar has stopped nearer to the mistake.
        let problem =
            Problem::error(site.symbols[site.failure.at].tokens(), format!("a `{opening}` is missing near here"));
        return Some(problem.with_note(Some(site.tokens(at..at + 1)), "this closes nothing"));
    }
    let last = open.pop()?;
    Some(Problem::error(site.tokens(last..last + 1), format!("this `{}` is never closed", site.text(last))))
}

/// For a token that GLSL does not have.
pub fn invalid(site: &Site, at: usize) -> Problem {
    let text = site.text(at);
    let first = text.chars().next().unwrap_or_default();
    let message = match first {
        '0'..='9' | '.' => format!("`{text}` is not a number"),
        '"' | '\'' => "GLSL has no strings or characters".into(),
        '#' => "`#` must be the first thing on its line".into(),
        _ => format!("`{text}` has no meaning in GLSL"),
    };
    Problem::error(site.tokens(at..at + 1), message)
}
