//! Records one expression each time that one line has run.

use std::collections::BTreeSet;

use super::expression::TypedExpression;
use super::{Event, Probe, Writer, widened};
use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::Scope;
use crate::glsl::syntax::{Function, Item, Statement, StatementKind, Unit};
use crate::glsl::{Stage, TokenStream};

struct Found<'a> {
    function: &'a Function,
    statement: &'a Statement,
    scope: Scope<'a>,
}

fn is_loop(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::For { .. } | StatementKind::While(..) | StatementKind::Do(..))
}

/// The statement that a line stands for, or else the lines that have one.
/// Of several on the line it is the last, and of a loop its body. A function's first line stands for its entry.
fn find<'a>(out: &Writer, code: &'a TokenStream, unit: &'a Unit, probe: &Probe) -> Result<Found<'a>, BTreeSet<usize>> {
    let (mut scope, mut found, mut lines) = (Scope::new(code, unit), None::<Found>, BTreeSet::new());
    let line_of =
        |token: usize| Some(out.spot(token)).filter(|spot| spot.source.path == probe.path).map(|spot| spot.line);
    for item in &unit.items {
        let function = match item {
            Item::Declaration(global) => {
                scope.declare(global);
                continue;
            }
            Item::Function(function) => function,
        };
        let mut taken_until = 0;
        scope.walk(function, &mut |statement, scope| {
            let (tokens, is_simple) = (&statement.tokens, statement.children().is_empty());
            let is_entry = function.body.as_ref().is_some_and(|body| std::ptr::eq(body, statement));
            let is_ours = tokens
                .clone()
                .take(6)
                .map(|token| code.text(token))
                .any(|word| word == "shaderpad_0" || word == "shaderpad_none");
            let starts_loop = code.text(tokens.start.saturating_sub(2)) == "for";
            if !is_entry
                && (is_ours
                    || starts_loop
                    || matches!(
                        statement.kind,
                        StatementKind::Block(_) | StatementKind::Label | StatementKind::Nothing
                    ))
            {
                return;
            }
            let first = line_of(if is_entry { function.name } else { tokens.start });
            let last = if is_simple && !is_entry { line_of(tokens.end - 1).or(first) } else { first };
            lines.extend(first);
            if first.zip(last).is_some_and(|(first, last)| (first..=last).contains(&probe.line))
                && tokens.start >= taken_until
            {
                let is_whole = line_of(tokens.end - 1) == Some(probe.line) && !is_loop(statement) && !is_entry;
                taken_until = if is_whole { tokens.end } else { 0 };
                found = Some(Found { function, statement, scope: scope.clone() });
            }
        });
    }
    found.ok_or(lines)
}

pub(super) fn edit(out: &mut Writer, unit: &Unit, stage: &Stage, probe: &Probe) -> Result<(), Diagnostic> {
    let Found { function, statement, mut scope } = find(out, stage.code(), unit, probe).map_err(|lines| {
        let near: Vec<_> = lines
            .range(..probe.line)
            .next_back()
            .into_iter()
            .chain(lines.range(probe.line..).next())
            .map(usize::to_string)
            .collect();
        let advice = if near.is_empty() {
            "this file has none that is compiled".into()
        } else {
            format!("the nearest: line {}", near.join(" and line "))
        };
        let file = stage.sources.iter().find(|source| source.path == probe.path).unwrap_or(&stage.sources[0]);
        Diagnostic::error(format!("line {} has no statement; {advice}", probe.line)).in_file(file.file())
    })?;
    if let StatementKind::Declaration(declaration) = &statement.kind {
        scope.declare(declaration);
    }
    let (first, place) = (statement.tokens.start, out.spot(statement.tokens.start).span());
    let TypedExpression { code: value, data_type: kind, shape, disturbed } =
        TypedExpression::of(&probe.expression, stage, scope, "probed").map_err(|cause| place.error(cause))?;
    let (mut saves, mut restores) = (String::new(), String::new());
    for (nth, (name, data_type)) in disturbed.iter().enumerate() {
        saves += &format!("{data_type} shaderpad_kept_{nth} = {name}; ");
        restores += &format!("{name} = shaderpad_kept_{nth}; ");
    }
    let shown = kind.value().map(|kind| {
        format!(
            "shaderpad_shown = shaderpad_dead ? shaderpad_shown : floatBitsToUint({});",
            widened("shaderpad_value", kind)
        )
    });
    let put =
        Writer::put(&out.site(Event::Probe, first, &probe.expression, shape.clone()), shape.reads("shaderpad_value"));
    let added =
        format!("{{ {saves}{kind} shaderpad_value = {value}; {restores}{put}; {} }}", shown.unwrap_or_default());
    insert(out, function, statement, &added);
    Ok(())
}

fn insert(out: &mut Writer, function: &Function, statement: &Statement, added: &str) {
    let (tokens, code) = (statement.tokens.clone(), out.code);
    match &statement.kind {
        StatementKind::Block(_) => out.edits.after(tokens.start, added),
        StatementKind::Declaration(_) => out.edits.after(tokens.end - 1, added),
        StatementKind::Return(_) | StatementKind::Jump => out.before_leaving(statement, function, added),
        StatementKind::For { body, .. } | StatementKind::While(_, body) | StatementKind::Do(body, _) => {
            out.edits.outside(body.tokens.clone(), &format!("{{ {added}"), "}")
        }
        // Of a statement that goes on for more lines, only the start is on this one.
        _ if !statement.children().is_empty() && out.spot(tokens.start).line != out.spot(tokens.end - 1).line => {
            out.edits.outside(tokens, &format!("{{ {added}"), "}")
        }
        _ => {
            let mut inner_loop_end = 0;
            statement.walk(&mut |inner| match inner.kind {
                _ if is_loop(inner) => inner_loop_end = inner.tokens.end.max(inner_loop_end),
                StatementKind::Switch(..) => inner_loop_end = inner.tokens.end.max(inner_loop_end),
                StatementKind::Jump
                    if inner.tokens.start < inner_loop_end && code.text(inner.tokens.start) != "discard" => {}
                StatementKind::Jump | StatementKind::Return(_) => out.before_leaving(inner, function, added),
                _ => {}
            });
            out.edits.outside(tokens, "{", &format!("{added} }}"));
        }
    }
}
