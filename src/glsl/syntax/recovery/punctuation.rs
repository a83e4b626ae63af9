//! Inserts, deletes or replaces one symbol. Many such edits may satisfy the grammar, so each has a cost, and the
//! cheapest wins: it leaves calls with the right number of arguments, and lines with their brackets paired.

use super::likelihood::{Likelihood, MISFIT};
use super::{CLEAR, Edit, OPERATOR, Repair, Site, wording};
use crate::glsl::syntax::grammar::Cause;
use crate::glsl::syntax::symbol::Kind;

/// How far before the failure any edit is tried.
const NEAR: usize = 8;
/// How far from the failure, or from a call with too many arguments, a bracket is tried.
const FAR: usize = 150;

pub fn repair(site: &Site) -> Option<Repair> {
    if site.failure.cause == Cause::NestedFunction || !site.spend(site.symbols.len()) {
        return None;
    }
    // The clause before may have ended too soon.
    let first = if site.clause.start + 1 >= site.failure.at { site.restart } else { site.clause.start };
    let within = first.min(site.clause.start)..site.clause.end.max(site.failure.at + 1).min(site.end());
    let likelihood = Likelihood::new(site);
    let mut candidates = nearby_edits(site, within.start);
    let misfit = likelihood.cost(&site.symbols[within.clone()]).1.map(|misfit| within.start + misfit);
    candidates.extend(bracket_edits(site, within.start, misfit));
    candidates.retain(|(_, edit)| edit.replaced.end <= within.end);
    site.keep_affordable(&mut candidates, misfit.as_slice(), within.len());
    for (cost, edit) in &mut candidates {
        *cost += likelihood.cost(&edit.applied(site.symbols, within.clone())).0;
    }
    candidates.sort_by_key(|(cost, edit)| (*cost, edit.replaced.start.abs_diff(site.failure.at)));

    let mut best: Option<(usize, &Edit)> = None;
    for (_, edit) in candidates.iter().take_while(|_| site.spend(1)) {
        let reach = site.reach(edit);
        // With its semicolon gone, the clause goes on into the next.
        let joins_next = !edit.replaced.is_empty()
            && edit.replaced.end == site.clause.end
            && site.kind(edit.replaced.start) == Kind::Semicolon;
        let needed = if ends_line(site, edit) {
            site.clause.end.min(site.failure.at + 2)
        } else if joins_next {
            CLEAR
        } else {
            site.clause.end
        };
        if reach >= needed && reach > site.failure.at && best.is_none_or(|(most, _)| reach > most) {
            best = Some((reach, edit));
        }
        if reach == CLEAR {
            break;
        }
    }
    let edit = best?.1.clone();
    let mut problem = wording::edit(site, &edit, within.clone());
    let at = edit.replaced.start;
    if edit == Edit::insert(at, Kind::Comma) {
        let cost = |edit: &Edit| likelihood.cost(&edit.applied(site.symbols, within.clone())).0;
        let operator = Edit::insert(at, OPERATOR);
        if cost(&operator) <= cost(&edit) && site.reach(&operator) >= site.clause.end {
            problem.message = format!("a `,` or an operator is missing before `{}`", site.text(at));
        }
    }
    if ends_line(site, &edit) {
        return Some(Repair { edit, problem, guessed: 0..0, unsure_names: Vec::new() });
    }
    let guessed = if at < site.clause.start { within } else { site.clause.clone() };
    Some(site.guess(edit, problem, guessed))
}

/// Whether it puts a semicolon where a statement clearly ends.
fn ends_line(site: &Site, edit: &Edit) -> bool {
    let at = edit.replaced.start;
    let is_last = site.starts_line(at) || site.kind(at) == Kind::CloseBrace;
    edit.replaced.is_empty() && edit.with == [Kind::Semicolon] && is_last
}

/// Each with its own cost.
fn nearby_edits(site: &Site, first: usize) -> Vec<(usize, Edit)> {
    let failure = site.failure.at;
    let mut edits = Vec::new();
    let has_value = (site.clause.start..failure.saturating_sub(1))
        .any(|at| matches!(site.kind(at), Kind::Equals | Kind::CompoundAssignment | Kind::Return | Kind::OpenParen));
    for at in failure.saturating_sub(NEAR).max(first)..=failure {
        let (kind, distance) = (site.kind(at), failure - at);
        let mut add = |cost: usize, edit: Edit| edits.push((cost + distance, edit));
        if at > first {
            add(if has_value { 5 } else { 3 }, Edit::insert(at, Kind::Equals));
            add(3, Edit::insert(at, Kind::Comma));
            add(4, Edit::insert(at, OPERATOR));
            add(4, Edit::insert(at, Kind::Colon));
            let is_assigned = site.kind(at) == Kind::Name
                && matches!(site.kind(at + 1), Kind::Equals | Kind::CompoundAssignment | Kind::Dot);
            let is_declaration = site.begins_statement(site.clause.start);
            add(if is_assigned && !is_declaration { 2 } else { 5 }, Edit::insert(at, Kind::Semicolon));
        }
        let replacements: &[Kind] = match kind {
            Kind::Comma | Kind::Colon => &[Kind::Semicolon],
            Kind::Semicolon | Kind::Dot if site.failure.cause != Cause::NoDeclaration => &[Kind::Comma],
            Kind::CloseParen => &[Kind::CloseBracket],
            Kind::CloseBracket | Kind::CloseBrace => &[Kind::CloseParen],
            _ => &[],
        };
        for &new in replacements {
            let ends_line = new == Kind::Semicolon && site.starts_line(at + 1);
            add(if ends_line { 1 } else { 5 }, Edit::new(at..at + 1, &[new]));
        }
        let is_repeated = site.text(at) == site.text(at.wrapping_sub(1));
        match kind {
            Kind::OpenBrace | Kind::CloseBrace | Kind::Else | Kind::Error | Kind::End => {}
            _ if is_repeated && !site.starts_line(at) => add(1, Edit::delete(at)),
            Kind::Semicolon if distance == 0 && site.starts_line(at + 1) => add(8, Edit::delete(at)),
            Kind::Semicolon | Kind::Comma | Kind::Dot => add(2, Edit::delete(at)),
            Kind::Binary(_) | Kind::Sign | Kind::Equals | Kind::Colon | Kind::Not => add(5, Edit::delete(at)),
            _ if distance == 0 && kind != Kind::Qualifier && kind != Kind::Type => add(2 * MISFIT, Edit::delete(at)),
            _ => {}
        }
        if at > first && site.kind_before(at) != Kind::Semicolon && ends_line(site, &Edit::insert(at, Kind::Semicolon))
        {
            // A line that is indented more goes on with the one before.
            let goes_on = kind == Kind::Name
                && !site.begins_statement(at)
                && site.indent(at) > site.indent(site.clause.start.min(at - 1));
            edits.push((if goes_on { 4 } else { 0 }, Edit::insert(at, Kind::Semicolon)));
        }
    }
    if site.failure.cause == Cause::ExpectedValue && failure > site.clause.start {
        edits.push((4, Edit::insert(failure, Kind::Error)));
    }
    edits
}

/// `misfit` is where a call first has too many arguments.
fn bracket_edits(site: &Site, first: usize, misfit: Option<usize>) -> Vec<(usize, Edit)> {
    let failure = site.failure.at;
    let is_near = |at: &usize| failure - at <= FAR || misfit.is_some_and(|misfit| at.abs_diff(misfit) <= FAR);
    let mut edits = Vec::new();
    for at in (first..=failure).filter(is_near) {
        let (before, kind) = (site.kind_before(at), site.kind(at));
        if at > first
            && (before.ends_value() || before == Kind::Semicolon || before.closing().is_some() || before.is_word())
        {
            edits.push((2, Edit::insert(at, Kind::CloseParen)));
            edits.push((2, Edit::insert(at, Kind::CloseBracket)));
        }
        if at > first && (before.is_word() || before.is_control() || before == Kind::CloseBracket) {
            let is_needed =
                before != Kind::Name || kind.begins_value() && !matches!(kind, Kind::Sign | Kind::OpenParen);
            edits.push((if is_needed { 1 } else { 3 }, Edit::insert(at, Kind::OpenParen)));
            edits.push((
                if is_needed || kind == Kind::CloseBracket { 1 } else { 3 },
                Edit::insert(at, Kind::OpenBracket),
            ));
        } else if kind.begins_value() {
            edits.push((3, Edit::insert(at, Kind::OpenParen)));
        }
        match kind {
            // One that starts a line was put there with care.
            Kind::CloseParen | Kind::CloseBracket => {
                edits.push((if site.starts_line(at) { 5 } else { 2 }, Edit::delete(at)))
            }
            Kind::OpenParen | Kind::OpenBracket => {
                edits.push((if site.starts_line(at + 1) { 5 } else { 3 }, Edit::delete(at)))
            }
            _ => {}
        }
    }
    edits
}
