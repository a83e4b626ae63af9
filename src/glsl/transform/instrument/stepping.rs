//! Records only what the stepper is looking at.
//!
//! A driver inlines every call, so code that is added to a function is compiled once for each chain of calls to it.
//! Here the user's functions stay as they are. Each chain that is recorded gets a copy of its own, which is inlined
//! just once. The other chains to a breakpoint share one copy, which reports only the hits.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::expression::TypedExpression;
use super::outline::Insertion;
use super::{CallPath, Event, Outline, Spot, ValueShape, VariableKind, Writer, steps};
use crate::glsl::analysis::{DataType, Scope};
use crate::glsl::syntax::{Function, Statement};
use crate::glsl::{Scalar, Stage, Type};

/// How many points are recorded for the values of a file's lines, in about a second of llvmpipe's time.
const MOST_LINE_POINTS: usize = 300;
/// The parameter through which a shared copy learns its call path.
const PATH: &str = "shaderpad_path";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Focus {
    Steps(Plan),
    /// An expression's value each time that one copy of a function reaches a point.
    Expression {
        path: CallPath,
        point: usize,
        text: String,
    },
    /// The uniforms, inputs and constants, in the order of the outline.
    Constants,
    /// The steps of as many of one source's functions as compile quickly.
    Lines(PathBuf),
    /// A picture that has a value only where one of these is hit.
    Hits(Vec<Trigger>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Plan {
    /// The copies whose points are recorded. It holds the callers of each.
    pub recorded: BTreeSet<CallPath>,
    pub follows_globals: bool,
    pub triggers: Vec<Trigger>,
    pub checks: Checks,
    /// Whether `printf` and `assert` are recorded.
    pub prints: bool,
}

/// A breakpoint or a log point. In every copy, it makes a record if its condition holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trigger {
    pub point: usize,
    /// An empty one always holds.
    pub condition: String,
    pub values: Vec<String>,
}

/// Where operations with undefined results are looked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Checks {
    #[default]
    None,
    Line(PathBuf, usize),
    All,
}

impl Checks {
    pub fn cover(&self, spot: &Spot) -> bool {
        match self {
            Self::None => false,
            Self::Line(source, line) => spot.line == *line && spot.source.path == *source,
            Self::All => !spot.source.is_added(),
        }
    }
}

/// What gives the records of a [`Focus`] their meaning.
pub struct Stepping {
    pub stage: Stage,
    pub outline: Outline,
    /// For each check that is in a shared copy, its function.
    pub unrecorded_checks: Vec<Option<usize>>,
}

/// The type that an expression has at a point, or why it cannot be evaluated there.
pub fn expression_type(stage: &Stage, outline: &Outline, point: usize, text: &str) -> Result<DataType, String> {
    Ok(typed(stage, outline, point, text)?.data_type)
}

fn typed(stage: &Stage, outline: &Outline, point: usize, text: &str) -> Result<TypedExpression, String> {
    let scope = outline.scope_at(stage, point).ok_or("the shader has changed")?;
    TypedExpression::of(text, stage, scope, "evaluated")
}

struct Copier<'a, 'b> {
    out: &'b mut Writer<'a>,
    stage: &'a Stage,
    /// With the global variables.
    scope: &'b Scope<'a>,
    outline: &'b Outline,
    focus: &'b Focus,
    plan: &'b Plan,
    /// For each function, whether its unrecorded calls need the shared copy, and whether that has been written.
    needs_shared: Vec<bool>,
    has_shared: Vec<bool>,
    unrecorded_checks: Vec<Option<usize>>,
    temporaries: usize,
    /// The copies, each after those that it calls.
    text: String,
}

pub(super) fn edit<'a>(
    out: &mut Writer<'a>,
    stage: &'a Stage,
    scope: &Scope<'a>,
    focus: &Focus,
) -> Result<Stepping, String> {
    let follows_globals = matches!(focus, Focus::Steps(plan) if plan.follows_globals);
    let outline = Outline::of(stage, follows_globals).ok_or("the debugger cannot follow this shader's calls")?;
    let plan = plan_of(focus, &outline);
    let main = outline.functions.len() - 1;
    let mut copier = Copier {
        needs_shared: outline.leads_to(|function| reports(out, stage, &outline, &plan, function)),
        has_shared: vec![false; outline.functions.len()],
        out,
        stage,
        scope,
        outline: &outline,
        focus,
        plan: &plan,
        unrecorded_checks: Vec::new(),
        temporaries: 0,
        text: String::new(),
    };
    let mut body = String::new();
    let token = outline.functions[main].token;
    if plan.recorded.is_empty() || matches!(focus, Focus::Expression { .. }) {
        body += &(Writer::put(&copier.out.site(Event::Start, token, "start", ValueShape::EMPTY), Vec::new()) + ";");
    }
    if *focus == Focus::Constants {
        let is_constant = |kind| matches!(kind, VariableKind::Constant | VariableKind::Input | VariableKind::Uniform);
        for variable in outline.variables.iter().filter(|variable| is_constant(variable.kind)) {
            let Some(shape) = &variable.shape else { continue };
            let site = copier.out.site(Event::Probe, token, &variable.name, shape.clone());
            body += &(Writer::put(&site, shape.reads(&variable.name_in_code)) + ";");
        }
    } else {
        body += &(copier.copy(main, Some(0))? + "();");
    }
    let Copier { text, unrecorded_checks, .. } = copier;
    for function in stage.unit().functions().filter(|function| stage.code().text(function.name) == "main") {
        out.edits.replace(function.name, "shaderpad_unrecorded_main");
    }
    out.edits.after(stage.code().tokens.len() - 1, &format!("{text} void shaderpad_main() {{ {body} }}"));
    Ok(Stepping { stage: stage.clone(), outline, unrecorded_checks })
}

fn plan_of(focus: &Focus, outline: &Outline) -> Plan {
    let mut plan = Plan::default();
    match focus {
        Focus::Steps(given) => plan = given.clone(),
        Focus::Expression { path, .. } => plan.recorded.extend(outline.route(*path).into_iter().map(|(path, _)| path)),
        Focus::Constants => {}
        Focus::Hits(triggers) => plan.triggers = triggers.clone(),
        Focus::Lines(source) => {
            outline.record(&mut plan.recorded, 0);
            let is_in_source = |&function: &usize| {
                outline.points[outline.functions[function].points.clone()]
                    .iter()
                    .any(|point| point.spot.source.path == *source)
            };
            let functions = (0..outline.functions.len()).rev().filter(is_in_source);
            let mut copies: Vec<_> = functions.map(|function| outline.paths_to(function, 0)).collect();
            // Each function gets one copy before any gets a second.
            while !copies.is_empty() {
                copies.retain_mut(|paths| {
                    paths.next().is_some_and(|path| outline.record_within(&mut plan.recorded, path, MOST_LINE_POINTS))
                });
            }
        }
    }
    plan
}

/// Whether a function has something to report even where it is not recorded.
fn reports(out: &Writer, stage: &Stage, outline: &Outline, plan: &Plan, function: usize) -> bool {
    let function = &outline.functions[function];
    let is_reported = |token: usize| {
        plan.checks.cover(out.spot(token)) || plan.prints && out.printing.contains(&out.code.text(token))
    };
    plan.triggers.iter().any(|trigger| function.points.contains(&trigger.point))
        || function.syntax(stage).is_some_and(|syntax| syntax.tokens.clone().any(is_reported))
}

impl<'a> Copier<'a, '_> {
    /// Writes the copy of a function for one path, or else its shared copy. Returns its name.
    fn copy(&mut self, index: usize, path: Option<CallPath>) -> Result<String, String> {
        let name = match path {
            Some(path) => format!("shaderpad_copy_{path}"),
            None => format!("shaderpad_shared_{index}"),
        };
        if path.is_none() && std::mem::replace(&mut self.has_shared[index], true) {
            return Ok(name);
        }
        let (code, outline) = (self.out.code, self.outline);
        let function = &outline.functions[index];
        let syntax = function.syntax(self.stage).ok_or("the shader has changed")?;
        let own_path = path.map_or(PATH.into(), |path| format!("{path}u"));
        let outer_edits = std::mem::take(&mut self.out.edits);

        self.out.edits.replace(syntax.name, &name);
        if path.is_none() {
            self.prepend_argument(syntax.name, &format!("uint {PATH}"));
        }
        for call in &function.calls {
            let own = path.map(|path| path + call.offset).filter(|callee| self.plan.recorded.contains(callee));
            if own.is_none() && !self.needs_shared[call.callee] {
                continue;
            }
            let callee = self.copy(call.callee, own)?;
            self.out.edits.replace(call.token, &callee);
            if own.is_none() {
                self.prepend_argument(call.token, &format!("{own_path} + {}u", call.offset));
            }
        }
        if (self.plan.prints || self.plan.checks != Checks::None) && !function.points.is_empty() {
            steps::edit_checks(self.out, self.scope.clone(), syntax, &self.plan.checks);
            self.unrecorded_checks.resize(self.out.checks.len(), path.is_none().then_some(index));
        }
        // The code in a `return` is innermost, so it goes in first.
        let is_returning = |&point: &usize| matches!(outline.points[point].insertion, Insertion::Returning(_));
        let (returning, others): (Vec<_>, Vec<_>) = function.points.clone().partition(is_returning);
        for point in returning.into_iter().chain(others) {
            let records = self.records_at(point, path, &own_path)?;
            if !records.is_empty() {
                self.insert(syntax, &outline.points[point].insertion, &records.join(", "));
            }
        }
        if let Some(body) = &syntax.body {
            body.walk(&mut |statement| self.out.discard(statement));
        }

        let edits = std::mem::replace(&mut self.out.edits, outer_edits);
        self.text += &edits.text_of(code, syntax.tokens.clone());
        Ok(name)
    }

    /// To the call or the definition of the function that is named at `name`.
    fn prepend_argument(&mut self, name: usize, argument: &str) {
        let code = self.out.code;
        if code.text(name + 2) == "void" {
            self.out.edits.replace(name + 2, "");
        }
        let comma = if matches!(code.text(name + 2), ")" | "void") { "" } else { "," };
        self.out.edits.replace(name + 1, &format!("({argument}{comma}"));
    }

    /// The expressions that make a point's records. `own_path` is `path` as GLSL.
    fn records_at(&mut self, point: usize, path: Option<CallPath>, own_path: &str) -> Result<Vec<String>, String> {
        let (outline, plan) = (self.outline, self.plan);
        let token = outline.functions[outline.points[point].function].token;
        let mut records = Vec::new();
        match (self.focus, path) {
            (Focus::Expression { path: wanted_path, point: wanted_point, text }, Some(path)) => {
                if path == *wanted_path && point == *wanted_point {
                    let (value, shape) = self.evaluate(point, text, &mut records)?;
                    let words = shape.reads(&value);
                    records.push(Writer::put(&self.out.site(Event::Probe, token, text, shape), words));
                }
            }
            (Focus::Hits(_), _) | (_, None) => {}
            (_, Some(path)) => {
                let variables = outline.points[point].changed.iter().map(|&variable| &outline.variables[variable]);
                let members =
                    variables.filter_map(|variable| Some((variable.name_in_code.clone(), variable.shape.clone()?)));
                records.push(self.put_all(Event::Stop { path, point }, token, members.collect()));
            }
        }
        for (index, trigger) in plan.triggers.iter().enumerate().filter(|(_, trigger)| trigger.point == point) {
            let mut hit = Vec::new();
            let mut members = vec![(own_path.to_owned(), ValueShape::Value(Type::vector(Scalar::Uint, 1)))];
            for text in &trigger.values {
                members.push(self.evaluate(point, text, &mut hit)?);
            }
            hit.push(match self.focus {
                Focus::Hits(_) => "shaderpad_shown = shaderpad_dead ? shaderpad_shown : uvec4(0), 0".into(),
                _ => self.put_all(Event::Trigger(index), token, members),
            });
            if trigger.condition.is_empty() {
                records.extend(hit);
            } else {
                let (holds, _) = self.evaluate(point, &trigger.condition, &mut records)?;
                records.push(format!("(bool({holds}) ? ({}) : 0)", hit.join(", ")));
            }
        }
        Ok(records)
    }

    /// Records these expressions as the members of one value.
    fn put_all(&mut self, event: Event, token: usize, members: Vec<(String, ValueShape)>) -> String {
        let words = members.iter().flat_map(|(value, shape)| shape.reads(value)).collect();
        Writer::put(&self.out.site(event, token, "", ValueShape::Struct(members)), words)
    }

    /// Adds to `steps` what must run first, and returns code that then reads the expression's value.
    fn evaluate(&mut self, point: usize, text: &str, steps: &mut Vec<String>) -> Result<(String, ValueShape), String> {
        let TypedExpression { code, data_type, shape, disturbed } = typed(self.stage, self.outline, point, text)?;
        if !code[1..].contains('(') {
            return Ok((code, shape));
        }
        let value = self.temporary(&data_type);
        let kept: Vec<_> = disturbed.iter().map(|(name, data_type)| (name, self.temporary(data_type))).collect();
        steps.extend(kept.iter().map(|(name, copy)| format!("{copy} = {name}")));
        steps.push(format!("{value} = {code}"));
        steps.extend(kept.iter().map(|(name, copy)| format!("{name} = {copy}")));
        Ok((value, shape))
    }

    /// It is global, since a loop's test cannot declare one.
    fn temporary(&mut self, data_type: &DataType) -> String {
        self.temporaries += 1;
        let name = format!("shaderpad_temporary_{}", self.temporaries);
        self.text += &format!("{data_type} {name}; ");
        name
    }

    fn insert(&mut self, function: &Function, insertion: &Insertion, records: &str) {
        let edits = &mut self.out.edits;
        match insertion {
            Insertion::Before(token) => edits.outside(*token..token + 1, &format!("{records};"), ""),
            Insertion::Around(tokens) => edits.outside(tokens.clone(), &format!("{{ {records};"), "}"),
            Insertion::InExpression(tokens) => edits.outside(tokens.clone(), &format!("({records}, ("), "))"),
            Insertion::AsStep(token) => edits.before(*token, records),
            Insertion::Returning(token) => {
                let mut visit = |statement: &Statement| {
                    if statement.tokens.start == *token {
                        self.out.before_leaving(statement, function, &format!("{records};"));
                    }
                };
                if let Some(body) = &function.body {
                    body.walk(&mut visit);
                }
            }
        }
    }
}
