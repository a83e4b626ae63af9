//! Finds a missing or an extra brace. The grammar notices one only much later, and would be content with a repair
//! almost anywhere in the function, so the repair that best agrees with the indentation wins.

use std::ops::Range;

use super::indentation::{disagreement, marks, suspects};
use super::{CLEAR, Edit, Repair, Site, wording};
use crate::glsl::syntax::grammar::Cause;
use crate::glsl::syntax::symbol::Kind;

pub fn repair(site: &Site) -> Option<Repair> {
    // From the function that has failed, or has ended too soon, up to the next.
    let start = (0..=site.item).rev().find(|&at| site.begins_function(at)).unwrap_or(0);
    let region = start..site.next_function(site.item);
    let unclosed = excess(site, region.clone());
    if unclosed == 0 || is_nested_on_purpose(site) {
        return None;
    }
    let marks = marks(site, region.clone());
    let mut candidates = if unclosed > 0 { closings(site, region.clone()) } else { openings(site, region.clone()) };
    site.keep_affordable(&mut candidates, &suspects(&marks), marks.len());
    for (cost, edit) in &mut candidates {
        *cost += disagreement(site, &marks, edit);
    }
    // Of equals, the last keeps most variables in scope.
    candidates.sort_by_key(|(cost, edit)| (*cost, std::cmp::Reverse(edit.replaced.start)));

    let mut best: Option<(usize, &Edit)> = None;
    for (_, edit) in candidates.iter().take_while(|_| site.spend(1)) {
        let reach = site.reach_within(edit, region.clone(), false);
        if (reach > site.failure.at || reach >= region.end) && best.is_none_or(|(most, _)| reach > most) {
            best = Some((reach, edit));
        }
        if reach == CLEAR {
            break;
        }
    }
    let edit = best?.1.clone();
    let problem = wording::edit(site, &edit, region.clone());
    // If the guess is wrong, these have the wrong scope.
    let declared =
        region.filter(|&at| site.kind(at) == Kind::Name && site.kind(at + 1) != Kind::OpenParen).filter(|&at| {
            site.kind_before(at).is_word() || site.kind_before(at) == Kind::Comma && site.kind(at + 1) == Kind::Equals
        });
    Some(Repair { edit, problem, guessed: 0..0, unsure_names: declared.map(|at| site.text(at).to_owned()).collect() })
}

/// How many more braces open than close.
fn excess(site: &Site, range: Range<usize>) -> isize {
    range.map(|at| isize::from(site.kind(at) == Kind::OpenBrace) - isize::from(site.kind(at) == Kind::CloseBrace)).sum()
}

fn is_nested_on_purpose(site: &Site) -> bool {
    let inner = site.next_function(site.item);
    let is_inside = inner < site.end() && (site.indent(inner) > site.indent(site.item) || !site.starts_line(inner));
    is_inside && site.failure.cause == Cause::NestedFunction && excess(site, site.item..site.end()) == 0
}

fn is_doubled(site: &Site, at: usize) -> bool {
    site.kind_before(at) == site.kind(at) && !site.starts_line(at)
}

/// Repairs for a brace that is not closed, each with its own cost.
fn closings(site: &Site, region: Range<usize>) -> Vec<(usize, Edit)> {
    let mut edits = Vec::new();
    for at in region.start + 1..=region.end {
        if matches!(site.kind_before(at), Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace) || at == site.failure.at
        {
            edits.push((2, Edit::insert(at, Kind::CloseBrace)));
        }
        if site.kind_before(at) == Kind::OpenBrace {
            edits.push((if is_doubled(site, at - 1) { 0 } else { 3 }, Edit::delete(at - 1)));
        }
    }
    edits
}

/// Repairs for a brace that closes nothing, each with its own cost.
fn openings(site: &Site, region: Range<usize>) -> Vec<(usize, Edit)> {
    let mut edits = Vec::new();
    for at in region.start..region.end {
        let (before, kind) = (site.kind_before(at), site.kind(at));
        if kind == Kind::CloseBrace {
            edits.push((if is_doubled(site, at) { 1 } else { 3 }, Edit::delete(at)));
        }
        let may_begin = kind.is_word()
            || site.begins_statement(at)
            || matches!(kind, Kind::CloseBrace | Kind::Increment | Kind::Default);
        let follows_head =
            matches!(before, Kind::CloseParen | Kind::Else | Kind::Do) || before == Kind::Name && kind.is_word();
        let follows_statement = matches!(before, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::Colon);
        if at > region.start
            && (may_begin && (follows_head || follows_statement)
                || before == Kind::Equals && site.failure.at > at && site.clause.start < at)
        {
            edits.push((2, Edit::insert(at, Kind::OpenBrace)));
        }
    }
    edits
}
