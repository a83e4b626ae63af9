//! Mistakes that are right in other languages, and slips that deserve words of their own.

use std::ops::Range;

use super::{Edit, OPERATOR, Repair, Site, skip, wording};
use crate::diagnostic::nearest;
use crate::glsl::problem::Problem;
use crate::glsl::syntax::grammar::Cause;
use crate::glsl::syntax::symbol::Kind;

/// Tokens, what they stand for, and the message.
const SPELLINGS: [(&[&str], &[Kind], &str); 16] = [
    (&["and"], &[OPERATOR], "GLSL writes `and` as `&&`"),
    (&["or"], &[OPERATOR], "GLSL writes `or` as `||`"),
    (&["xor"], &[OPERATOR], "GLSL writes `xor` as `^^`"),
    (&["not"], &[Kind::Not], "GLSL writes `not` as `!`"),
    (&["mod"], &[OPERATOR], "`mod` is a function: write `mod(a, b)`"),
    (&["elif"], &[Kind::Else, Kind::If], "GLSL writes `elif` as `else if`"),
    (&["elsif"], &[Kind::Else, Kind::If], "GLSL writes `elsif` as `else if`"),
    (&["elseif"], &[Kind::Else, Kind::If], "GLSL writes `elseif` as `else if`"),
    (&["*", "*"], &[OPERATOR], "GLSL has no `**`: write `pow(a, b)`"),
    (&["==", "="], &[OPERATOR], "GLSL writes `===` as `==`"),
    (&["!=", "="], &[OPERATOR], "GLSL writes `!==` as `!=`"),
    (&["=", ">"], &[OPERATOR], "GLSL writes `=>` as `>=`"),
    (&["-", ">"], &[Kind::Dot], "GLSL has no pointers: write `.` for a field"),
    (&["static"], &[], "GLSL has no `static`: leave it out"),
    (&["inline"], &[], "GLSL has no `inline`: leave it out"),
    (&["new"], &[], "GLSL has no `new`: leave it out"),
];

const KEYWORDS: [(&str, Kind); 12] = [
    ("return", Kind::Return),
    ("else", Kind::Else),
    ("if", Kind::If),
    ("for", Kind::For),
    ("while", Kind::While),
    ("switch", Kind::Switch),
    ("struct", Kind::Struct),
    ("uniform", Kind::Qualifier),
    ("varying", Kind::Qualifier),
    ("const", Kind::Qualifier),
    ("inout", Kind::Qualifier),
    ("precision", Kind::Qualifier),
];

/// An edit, the symbols to underline, and the message.
type Reading = (Edit, Range<usize>, String);

pub fn repair(site: &Site) -> Option<Repair> {
    if site.kind(site.failure.at) == Kind::Invalid {
        return Some(invalid(site));
    }
    if let Some(repair) = empty_if(site) {
        return Some(repair);
    }
    let readers = [
        spelling,
        cast,
        comment,
        lost_hash,
        lost_parenthesis,
        misspelt_keyword,
        parameter,
        no_parameters,
        decimal_comma,
    ];
    for (edit, marked, message) in readers.into_iter().filter_map(|read| read(site)) {
        let problem = Problem::error(site.tokens(marked), message);
        // A trial begins after the `if` that an `else` would belong to.
        let tried = edit.with.strip_prefix(&[Kind::Else]).unwrap_or(&edit.with);
        let reach = site.reach(&Edit::new(edit.replaced.clone(), tried));
        if reach >= site.clause.end.max(edit.replaced.end) && reach > site.failure.at {
            let guessed = site.clause.start.min(edit.replaced.start)..site.clause.end.max(edit.replaced.end);
            return Some(site.guess(edit, problem, guessed));
        }
    }
    // The same habit may be in the clause twice.
    let (_, marked, message) = spelling(site).or_else(|| cast(site)).or_else(|| bare_condition(site))?;
    Some(skip::repair(site, Problem::error(site.tokens(marked), message)))
}

fn invalid(site: &Site) -> Repair {
    let at = site.failure.at;
    let problem = wording::invalid(site, at);
    let end = (at..site.end()).find(|&next| site.kind(next) != Kind::Invalid).unwrap_or(site.end());
    let readings: [&[Kind]; 4] = [&[Kind::Literal], &[], &[Kind::Semicolon], &[OPERATOR]];
    match readings.map(|with| Edit::new(at..end, with)).into_iter().find(|edit| site.reach(edit) > site.clause.end) {
        Some(edit) => site.guess(edit, problem, site.clause.clone()),
        None => skip::repair(site, problem),
    }
}

/// `if (…); {…}` is valid, so that the semicolon shows only at the `else`.
fn empty_if(site: &Site) -> Option<Repair> {
    let semicolon = site.restart.checked_sub(1)?;
    let follows_head = site.kind(semicolon) == Kind::Semicolon && site.kind_before(semicolon) == Kind::CloseParen;
    if site.kind(site.failure.at) != Kind::Else || !follows_head || !site.is_in_function() {
        return None;
    }
    let edit = Edit::delete(semicolon);
    if site.reach_within(&edit, site.item..site.failure.at + 1, false) <= site.failure.at {
        return None;
    }
    Some(Repair { problem: wording::edit(site, &edit, 0..0), edit, guessed: 0..0, unsure_names: Vec::new() })
}

fn spelling(site: &Site) -> Option<Reading> {
    let at = site.failure.at;
    // `elif (…)` reads as a call until it has ended.
    let called = (site.kind_before(at) == Kind::CloseParen).then_some(site.clause.start);
    let starts = [Some(at), at.checked_sub(1), at.checked_sub(2), called];
    starts.into_iter().flatten().filter(|&start| start >= site.clause.start).find_map(|start| {
        let (words, with, message) = SPELLINGS.iter().find(|(words, with, _)| {
            let next = site.kind(start + 1);
            let fits = match (words.len(), *with) {
                (1, [OPERATOR]) => start == at && !site.starts_line(at) && next.begins_value() && !is_call(site, at),
                (1, [Kind::Else, _]) => start == site.clause.start,
                (1, _) => next.is_word() || next == Kind::Qualifier,
                _ => start + 1 == at,
            };
            fits && words.iter().zip(start..).all(|(word, at)| site.text(at) == *word)
        })?;
        let replaced = start..start + words.len();
        Some((Edit::new(replaced.clone(), with), replaced, message.to_string()))
    })
}

/// Of the words that other languages have as operators, only `mod` is a function here.
fn is_call(site: &Site, at: usize) -> bool {
    site.text(at) == "mod" && site.kind(at + 1) == Kind::OpenParen
}

fn cast(site: &Site) -> Option<Reading> {
    let at = site.failure.at;
    let close = if site.kind(at) == Kind::CloseParen { at } else { at.checked_sub(1)? };
    let open = close.checked_sub(2)?;
    let name = site.text(open + 1);
    let is_type = site.kind(open + 1) == Kind::Type || matches!(name, "uint" | "double");
    let is_cast = is_type && site.kind(open) == Kind::OpenParen && site.kind(close) == Kind::CloseParen;
    if !is_cast || site.kind_before(open).is_word() || !site.kind(close + 1).begins_value() {
        return None;
    }
    let message = format!("GLSL has no casts: write `{name}(…)`");
    Some((Edit::new(open..close + 1, &[]), open..close + 1, message))
}

fn comment(site: &Site) -> Option<Reading> {
    let at = site.failure.at;
    let follows_statement =
        matches!(site.kind_before(at), Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::End);
    if site.text(at) != "/" || !follows_statement {
        return None;
    }
    let end = (at + 1..site.end()).find(|&next| site.starts_line(next)).unwrap_or(site.end());
    // After a stray semicolon, it is a division.
    let is_division = site.kind_before(end) == Kind::Semicolon
        && site.reach(&Edit::delete(at.checked_sub(1)?)) > end
        && !site.starts_line(at);
    (!is_division).then(|| (Edit::new(at..end, &[]), at..at + 1, "a comment begins with `//`".into()))
}

fn lost_hash(site: &Site) -> Option<Reading> {
    let at = site.clause.start;
    let word = site.text(at);
    let has_argument = matches!(site.kind(at + 1), Kind::Name | Kind::Literal) && !site.starts_line(at + 1);
    if !matches!(word, "version" | "define" | "include" | "extension") || !site.starts_line(at) || !has_argument {
        return None;
    }
    let end = (at + 1..site.end()).find(|&next| site.starts_line(next)).unwrap_or(site.end());
    Some((Edit::new(at..end, &[Kind::Error]), at..at + 1, format!("`#` is missing before `{word}`")))
}

/// As in `void main {`.
fn no_parameters(site: &Site) -> Option<Reading> {
    let at = site.failure.at;
    // The braces in `float a {1.0};` hold a value.
    let is_function = match site.kind(at.checked_sub(2)?) {
        Kind::Void => true,
        Kind::Type => site.begins_statement(at + 1),
        _ => false,
    };
    if !is_function || site.is_in_function() || site.kind_before(at) != Kind::Name || site.kind(at) != Kind::OpenBrace {
        return None;
    }
    Some((Edit::new(at..at, &[Kind::OpenParen, Kind::CloseParen]), at..at, "`()` is missing".into()))
}

/// As in `float a = 0,5;`.
fn decimal_comma(site: &Site) -> Option<Reading> {
    let at = site.failure.at;
    let number = at.checked_sub(2)?..at + 1;
    let is_digits =
        |at: usize| site.kind(at) == Kind::Literal && site.text(at).bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(number.start) || site.kind_before(at) != Kind::Comma || !is_digits(at) {
        return None;
    }
    let (whole, fraction) = (site.text(number.start), site.text(at));
    let is_unspaced = site.code.span_of(site.tokens(number.clone()))?.range.len() == whole.len() + 1 + fraction.len();
    let message = format!("a decimal point is a `.`: write `{whole}.{fraction}`");
    is_unspaced.then(|| (Edit::new(number.clone(), &[Kind::Literal]), number, message))
}

/// With no `(` between them, `for` and `int` make one word.
fn lost_parenthesis(site: &Site) -> Option<Reading> {
    let line = (site.item..=site.failure.at).rev().take(200).find(|&at| site.starts_line(at))?;
    (line.min(site.clause.start)..site.failure.at).take(200).find_map(|at| {
        let begins_statement = matches!(
            site.kind_before(at),
            Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::Else | Kind::CloseParen
        );
        if site.kind(at) != Kind::Name || !begins_statement {
            return None;
        }
        let (word, keyword) =
            KEYWORDS.into_iter().find(|(word, kind)| kind.is_control() && site.text(at).starts_with(word))?;
        let edit = Edit::new(at..at + 1, &[keyword, Kind::OpenParen, Kind::Name]);
        Some((edit, at..at + 1, format!("`(` is missing after `{word}`")))
    })
}

fn misspelt_keyword(site: &Site) -> Option<Reading> {
    let at = site.clause.start;
    let typed = site.text(at);
    if site.kind(at) != Kind::Name
        || site.failure.cause == Cause::Expected(Kind::Semicolon)
            && site.starts_line(site.failure.at)
            && site.kind(site.failure.at) != Kind::OpenBrace
    {
        return None;
    }
    let word = nearest(typed, KEYWORDS.map(|(word, _)| word)).filter(|word| word.len() <= typed.len() + 1)?;
    let (_, kind) = KEYWORDS.into_iter().find(|(known, _)| *known == word)?;
    Some((Edit::new(at..at + 1, &[kind]), at..at + 1, format!("`{typed}` is no keyword; did you mean `{word}`?")))
}

/// What C++ and HLSL allow in a function's head.
fn parameter(site: &Site) -> Option<Reading> {
    let at = site.failure.at;
    let is_in_head = matches!(site.failure.cause, Cause::Expected(Kind::CloseParen | Kind::OpenBrace));
    if site.is_in_function() || !is_in_head || (site.item..at).any(|before| site.kind(before) == Kind::Equals) {
        return None;
    }
    let (end, message) = match site.text(at) {
        "&" | "*" => (at + 1, "GLSL has no references or pointers: put `inout` before the type"),
        ":" => (at + 2, "GLSL has no semantics such as `: SV_Target`: leave it out"),
        "=" if site.kind(at + 1) == Kind::Literal => (at + 2, "a parameter cannot have a default value"),
        _ => return None,
    };
    let replaced = at..end.min(site.end());
    Some((Edit::new(replaced.clone(), &[]), replaced, message.into()))
}

fn bare_condition(site: &Site) -> Option<Reading> {
    let Range { start, end } = site.clause;
    let count = |kind: Kind| (start..end).filter(|&at| site.kind(at) == kind).count();
    let is_bare = site.kind(start).is_control() && site.failure.at == start + 1;
    if !is_bare || end <= start + 1 || count(Kind::OpenParen) != count(Kind::CloseParen) {
        return None;
    }
    let message = format!("what follows `{}` must be in parentheses", site.text(start));
    Some((Edit::new(start..end, &[]), start + 1..end, message))
}
