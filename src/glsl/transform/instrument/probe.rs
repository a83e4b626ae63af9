//! Records one expression each time that one line has run.

use std::collections::BTreeSet;

use super::{Event, Probe, ValueShape, Writer, widened};
use crate::diagnostic::{Diagnostic, suggestion};
use crate::glsl::analysis::{Scope, as_written, builtins, is_built_in_function};
use crate::glsl::syntax::{self, Function, Item, Statement, StatementKind, Unit};
use crate::glsl::transform::port::{COLOR, RENAMED};
use crate::glsl::{Stage, TokenStream};

const MOST_WORDS: usize = 1024;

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

/// Gives the expression's names the forms that porting gave them, and refuses those that are not in scope.
fn resolve(expression: &str, scope: &Scope) -> Result<String, String> {
    let mut tokens: Vec<_> = crate::glsl::preprocess::scanner::tokens(expression).map(str::to_owned).collect();
    for at in 0..tokens.len() {
        let (name, is_call) = (tokens[at].clone(), tokens.get(at + 1).is_some_and(|next| next == "("));
        if !crate::glsl::preprocess::scanner::is_name(&name)
            || at > 0 && tokens[at - 1] == "."
            || matches!(&*name, "true" | "false")
        {
            continue;
        }
        let is_known = |name: &str| match is_call {
            true => scope.has_function(name) || scope.is_type(name),
            false => scope.variable(name).is_some(),
        };
        let forms = [name.clone(), format!("{name}{RENAMED}"), name.replace("gl_FragColor", COLOR)];
        match forms.into_iter().find(|form| is_known(form)) {
            Some(form) => tokens[at] = form,
            None if scope.is_type(&name) || is_call && (is_built_in_function(&name) || name.starts_with("tex")) => {}
            None => {
                let names = scope.variables().rev().map(|variable| as_written(variable.name));
                let names = names.chain(builtins::variable_names().map(String::from));
                let names: Vec<_> = names
                    .filter(|known| {
                        !known.starts_with("shaderpad_") && (name.starts_with("gl_") || !known.starts_with("gl_"))
                    })
                    .collect();
                let known: Vec<_> = names.iter().map(String::as_str).collect();
                return Err(format!("`{name}` is not in scope at this line{}", suggestion(&name, &known)));
            }
        }
    }
    Ok(tokens.join(" "))
}

/// `expression` has its macros expanded.
pub(super) fn edit(
    out: &mut Writer,
    unit: &Unit,
    stage: &Stage,
    probe: &Probe,
    expression: &str,
) -> Result<(), Diagnostic> {
    let (own, start) = (out.code, out.code.tokens.len());
    let Found { function, statement, mut scope } = find(out, own, unit, probe).map_err(|lines| {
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
    let mut code = own.clone();
    code.push_text(&resolve(expression, &scope).map_err(|cause| place.error(cause))?, own.tokens[first]);
    let fault = |cause: &str| place.error(format!("`{}` cannot be probed: {cause}", probe.expression));
    let parsed = syntax::parse_expression(&code, start..code.tokens.len()).map_err(|error| fault(&error.message))?;
    let scope = scope.over(&code);
    let mut writes = parsed.has_effects(&code, |_| false);
    parsed.walk(&mut |part| {
        let called = part.call(&code).and_then(|(name, arguments)| scope.function(name, arguments));
        writes |= called.is_some_and(|called| {
            called.parameters.iter().any(|parameter| parameter.kind.has(&code, &["out", "inout"]))
        });
    });
    if writes {
        return Err(fault("it would change a variable"));
    }
    let kind = scope.type_of(&parsed).ok_or_else(|| fault("its type is not clear; wrap it in one, as in vec3(...)"))?;
    let shape = ValueShape::of(&kind, MOST_WORDS)
        .ok_or_else(|| fault(&format!("it must be made of at most {MOST_WORDS} numbers")))?;

    // A function that it calls may move a global on, as a random generator does.
    let calls = parsed.has_effects(&code, |name| scope.has_function(name));
    let plain =
        unit.globals().filter(|global| calls && !global.kind.has(own, &["const", "uniform", "in", "buffer", "shared"]));
    let visible =
        |token: usize| scope.variable(own.text(token)).filter(|known| known.token == Some(token) && known.is_global);
    let kept: Vec<_> = plain.flat_map(|global| &global.names).filter_map(|name| visible(name.name)).collect();
    let saves: String =
        kept.iter().map(|known| format!("{} shaderpad_kept_{1} = {1}; ", known.data_type, known.name)).collect();
    let restores: String = kept.iter().map(|known| format!("{0} = shaderpad_kept_{0}; ", known.name)).collect();
    let shown = kind.value().map(|kind| {
        format!(
            "shaderpad_shown = shaderpad_dead ? shaderpad_shown : floatBitsToUint({});",
            widened("shaderpad_value", kind)
        )
    });
    let put =
        Writer::put(&out.site(Event::Probe, first, &probe.expression, shape.clone()), shape.reads("shaderpad_value"));
    let value = code.joined(parsed.tokens.clone());
    let added =
        format!("{{ {saves}{kind} shaderpad_value = ({value}); {restores}{put}; {} }}", shown.unwrap_or_default());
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
