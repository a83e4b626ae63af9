//! Gives up on as little code as it must.

use super::{Edit, MAX_ERRORS, Repair, Site};
use crate::glsl::problem::Problem;
use crate::glsl::syntax::grammar::Cause;
use crate::glsl::syntax::symbol::Kind;

pub fn repair(site: &Site, problem: Problem) -> Repair {
    let edits = [value(site), head(site), clause(site), statement(site)];
    let helps = |edit: &Edit| edit.replaced.end > site.failure.at && site.reach(edit) > edit.replaced.end;
    let is_value = |edit: &Edit| edit.replaced.end == site.failure.at && site.reach(edit) > site.failure.at;
    match edits.into_iter().flatten().find(|edit| helps(edit) || is_value(edit)) {
        Some(edit) => skipping(site, edit, problem),
        None => item(site, problem),
    }
}

/// Up to the next function.
pub fn item(site: &Site, problem: Problem) -> Repair {
    let end = site.next_function(site.failure.at.max(site.item + 1) - 1);
    skipping(site, Edit::new(site.item..end, &[Kind::Error]), problem)
}

pub fn rest(site: &Site) -> Repair {
    let at = site.failure.at;
    let message = format!("there are more than {MAX_ERRORS} syntax errors, so the code from here on is not checked");
    let problem = Problem::error(site.symbols[at].tokens(), message);
    skipping(site, Edit::new(site.item..site.end(), &[Kind::Error]), problem)
}

fn skipping(site: &Site, edit: Edit, problem: Problem) -> Repair {
    let skipped = edit.replaced.clone();
    site.guess(edit, problem, skipped)
}

/// Keeps the variable that is being declared.
fn value(site: &Site) -> Option<Edit> {
    let equals = (site.clause.start..site.failure.at).find(|&at| site.kind(at) == Kind::Equals)?;
    let is_declaration = !site.kind(site.clause.start).is_control() && site.begins_statement(site.clause.start);
    is_declaration.then(|| Edit::new(equals + 1..site.clause.end, &[Kind::Error, Kind::Semicolon]))
}

/// Keeps the keyword's meaning, for the sake of a `break` or an `else` that follows.
fn head(site: &Site) -> Option<Edit> {
    let keyword = match site.kind(site.clause.start) {
        Kind::For => Kind::While,
        keyword if keyword.is_control() => keyword,
        _ => return None,
    };
    let mut edit = Edit::new(site.clause.clone(), &[keyword, Kind::OpenParen, Kind::Error, Kind::CloseParen]);
    if site.kind_before(site.clause.end) == Kind::Semicolon {
        edit.with.push(Kind::Semicolon);
    }
    Some(edit)
}

fn clause(site: &Site) -> Option<Edit> {
    (site.failure.cause != Cause::NestedFunction).then(|| Edit::new(site.clause.clone(), &[Kind::Error]))
}

/// With the blocks that it has.
fn statement(site: &Site) -> Option<Edit> {
    let start = if site.clause.start == site.failure.at { site.failure.at } else { site.restart };
    let mut depth = 0;
    for at in start..site.end() {
        match site.kind(at) {
            Kind::OpenBrace => depth += 1,
            Kind::CloseBrace if depth == 0 => return Some(Edit::new(start..at, &[Kind::Error])),
            Kind::CloseBrace => depth -= 1,
            _ => {}
        }
        let may_end = matches!(site.kind(at), Kind::Semicolon | Kind::CloseBrace) && site.kind(at + 1) != Kind::Else;
        if may_end && depth == 0 && at >= site.failure.at {
            return Some(Edit::new(start..at + 1, &[Kind::Error]));
        }
    }
    None
}
