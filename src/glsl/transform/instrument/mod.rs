//! Rewrites a stage so that it records what it does. It computes the same values as before.

mod checks;
mod expression;
mod outline;
mod probe;
mod shape;
mod stepping;
mod steps;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::glsl::analysis::{DataType, Scope, as_written};
use crate::glsl::syntax::{self, Statement, StatementKind, Unit};
use crate::glsl::transform::port::COLOR;
use crate::glsl::{Edits, Rewrite, Stage, StageKind, TokenStream, Type, Version};
pub use checks::{FAILED_ASSERT, FaultPixel};
pub use outline::{CallPath, DeclaredVariable, Outline, PointKind, StopPoint, VariableKind};
pub use shape::ValueShape;
pub use stepping::{Checks, Focus, Plan, Stepping, Trigger, expression_type};

/// A record has 16 bits for its site, and 16 for a check.
const MAX_SITES: usize = 65_535;
/// A variable of up to this many words is recorded whole when a part of it changes.
const MOST_WHOLE: usize = 32;
/// What a picture holds where nothing was shown.
pub const UNREACHED: u32 = 0x7fc0_dead;
pub const BLOCK: &str = "shaderpad_Records";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Trace,
    /// A trace with no calls, conditions or returns, which compiles faster.
    Assignments,
    /// Only what the stepper is looking at.
    Focus(Arc<Focus>),
    Probe(Probe),
    /// A picture of how many steps each pixel took.
    Heat,
    /// A picture of [`FaultPixel`]s.
    Faults,
}

/// How records leave the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recorder {
    /// All in one run, through a storage buffer.
    Buffer,
    /// One a run, through a storage buffer. It compiles the fastest.
    Replay,
    /// Four a run, through a fragment stage's outputs.
    Outputs,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Probe {
    /// A [`Source`]'s own.
    pub path: PathBuf,
    pub line: usize,
    pub expression: String,
}

/// A line of a user's file.
#[derive(Clone, Debug)]
pub struct Spot {
    pub source: Arc<Source>,
    pub line: usize,
    /// Where its code begins.
    start: usize,
}

impl Spot {
    pub fn span(&self) -> Span {
        Span::new(&self.source, self.start..self.start + self.source.text[self.start..].find('\n').unwrap_or(0))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Assign,
    Enter,
    Parameter,
    Return,
    Condition,
    Discard,
    /// With its format.
    Print(String),
    Assert,
    Probe,
    /// It holds the variables that the point records.
    Stop {
        path: CallPath,
        point: usize,
    },
    /// One of [`Plan::triggers`]. It holds the call path, and then the trigger's values.
    Trigger(usize),
    /// It tells a run that records nothing else from no run.
    Start,
    /// What the fragment came to.
    Color,
}

/// A place in the code that makes records.
#[derive(Clone, Debug)]
pub struct Site {
    pub event: Event,
    pub spot: Spot,
    pub name: String,
    pub shape: ValueShape,
}

/// Something that must not happen, and where.
#[derive(Clone, Debug)]
pub struct Check {
    pub spot: Spot,
    pub fault: &'static str,
}

/// Sites and checks are numbered from 1.
pub struct Instrumented {
    pub text: String,
    pub version: Version,
    pub sites: Vec<Site>,
    pub checks: Vec<Check>,
    /// The functions whose insides are not recorded.
    pub stepped_over: Vec<String>,
    /// For a [`Goal::Focus`].
    pub stepping: Option<Stepping>,
}

struct Writer<'a> {
    code: &'a TokenStream,
    edits: Edits,
    sites: Vec<Site>,
    checks: Vec<Check>,
    /// Functions that the edits call.
    helpers: BTreeSet<String>,
    /// Those of `printf` and `assert` that are ours.
    printing: Vec<&'static str>,
    /// Of each of the preprocessed code's lines.
    spots: Vec<Spot>,
}

/// Whether shaderpad added this name to the user's code.
fn is_ours(name: &str) -> bool {
    name.starts_with("shaderpad_") && name != COLOR && name != "shaderpad_data"
}

fn spots(code: &TokenStream) -> Vec<Spot> {
    let spot = |token: usize| {
        let Span { source, range } = code.span(token)?;
        Some(Spot { source, line: code.source_line(token), start: range.start })
    };
    (0..code.tokens.len()).filter(|&token| code.starts_line(token)).filter_map(spot).collect()
}

/// A trace records at most about `most_statements`, counted once for each call in the text that leads to them.
pub fn instrument(
    stage: &Stage,
    goal: &Goal,
    recorder: Recorder,
    most_statements: Option<u64>,
) -> Result<Instrumented, Diagnostic> {
    let (code, unit) = (stage.code(), stage.unit());
    if let Some(error) = unit.errors.first() {
        let mut error = error.diagnostic(code);
        error.message.insert_str(0, "the debugger cannot follow this shader, as it cannot parse this: ");
        return Err(error);
    }
    let mut writer = Writer {
        code,
        edits: Default::default(),
        sites: Default::default(),
        checks: Default::default(),
        helpers: Default::default(),
        printing: stage.printing_functions(),
        spots: spots(code),
    };
    let mut scope = Scope::new(code, unit);
    let most = if matches!(goal, Goal::Trace | Goal::Assignments) { most_statements } else { None };
    let stepped_over =
        most.map(|most| crate::glsl::analysis::inlining::stepped_over(code, unit, most)).unwrap_or_default();
    match goal {
        Goal::Probe(probe) => probe::edit(&mut writer, unit, stage, probe)?,
        Goal::Focus(_) => {}
        _ => steps::edit(&mut writer, unit, scope.clone(), *goal != Goal::Assignments, &stepped_over),
    }
    unit.globals().for_each(|global| scope.declare(global));
    let (mut record_color, color) = writer.take_over(unit, &scope, stage);
    let mut stepping = None;
    if let Goal::Focus(focus) = goal {
        stepping = Some(stepping::edit(&mut writer, stage, &scope, focus).map_err(|cause| stage.start().error(cause))?);
        // The driver can then drop all the code that no record depends on.
        record_color.clear();
    }
    if writer.sites.len().max(writer.checks.len()) > MAX_SITES {
        return Err(stage.start().error(format!("the debugger follows at most {MAX_SITES} statements")));
    }
    let picture = match goal {
        Goal::Heat => "uvec4(shaderpad_count)".into(),
        Goal::Faults => {
            writer.helpers.insert(checks::PACK_FAULTS.into());
            format!("shaderpad_pack_faults(shaderpad_dead ? vec4(0) : {color})")
        }
        _ => "shaderpad_shown".into(),
    };
    let (records, is_fragment) = (!matches!(goal, Goal::Heat | Goal::Faults), stage.kind == StageKind::Fragment);
    let buffer = recorder != Recorder::Outputs;
    let mut version = stage.version;
    version.number = version.number.max(if !version.is_es() {
        330
    } else if buffer {
        310
    } else {
        300
    });
    let extension = buffer && !version.is_es() && version.number < 430;
    let id = match stage.kind {
        StageKind::Compute => "gl_GlobalInvocationID".into(),
        _ if stage.mentions(Stage::FIRST_INSTANCE) => {
            format!("gl_VertexID, gl_InstanceID + {}, 0", Stage::FIRST_INSTANCE)
        }
        _ => "gl_VertexID, gl_InstanceID, 0".into(),
    };
    let [buffer, records, is_fragment] = [buffer, records, is_fragment].map(u8::from);
    let replays = u8::from(recorder == Recorder::Replay);
    let header = format!(
        "{}\n#define SHADERPAD_BUFFER {buffer}\n#define SHADERPAD_REPLAYS {replays}\n\
         #define SHADERPAD_RECORDS {records}\n#define SHADERPAD_FRAGMENT {is_fragment}\n\
         #define SHADERPAD_ID {id}\n#define SHADERPAD_COLOR {record_color}\n#define SHADERPAD_PICTURE {picture}\n{}{}",
        if extension { "#extension GL_ARB_shader_storage_buffer_object : require" } else { "" },
        include_str!("record.glsl"),
        writer.helpers.iter().map(|helper| format!("{helper}\n")).collect::<String>(),
    );
    let footer = include_str!("main.glsl").into();
    let mut rewritten = stage.rewritten(Rewrite { version, header, footer, ..Rewrite::of(stage, writer.edits) });
    if matches!(goal, Goal::Probe(_) | Goal::Focus(_)) {
        rewritten = super::lower::lower_additions(rewritten);
    }
    let Writer { sites, checks, .. } = writer;
    Ok(Instrumented { text: rewritten.text, version, sites, checks, stepped_over, stepping })
}

impl Writer<'_> {
    fn spot(&self, token: usize) -> &Spot {
        &self.spots[self.code.line_of(token)]
    }

    /// Returns its number, as GLSL.
    fn site(&mut self, event: Event, token: usize, name: &str, shape: ValueShape) -> String {
        let (spot, name) = (self.spot(token).clone(), as_written(name));
        self.sites.push(Site { event, spot, name, shape });
        format!("{}u", self.sites.len())
    }

    /// Calls, joined by commas, that record these words.
    fn put(site: &str, words: Vec<String>) -> String {
        let call = |(nth, words): (usize, &[String])| {
            format!("shaderpad_{}{}({site}, {})", if nth == 0 { "put" } else { "more" }, words.len(), words.join(", "))
        };
        let calls: Vec<_> = words.chunks(3).enumerate().map(call).collect();
        if calls.is_empty() { format!("shaderpad_put0({site})") } else { calls.join(", ") }
    }

    /// Makes `later`, which gives an `int`, run after an expression of this type, whose value is kept.
    fn then(&mut self, expression: &syntax::Expression, kind: Type, later: &str) {
        self.helpers.insert(format!("{kind} shaderpad_first({kind} value, int later) {{ return value; }}"));
        self.edits.outside(expression.tokens.clone(), "shaderpad_first(", &format!(", ({later}))"));
    }

    /// The start of a call that records a value and returns it.
    fn note(&mut self, site: &str, kind: Type) -> String {
        let put = Self::put("site", ValueShape::Value(kind).reads("value"));
        self.helpers
            .insert(format!("{kind} shaderpad_note_{kind}(uint site, {kind} value) {{ {put}; return value; }}"));
        format!("shaderpad_note_{kind}({site}, ")
    }

    /// Makes `main` a function of ours, and a fragment stage's outputs plain variables.
    /// Returns the code that records its colour, and that colour as a `vec4`.
    fn take_over(&mut self, unit: &Unit, scope: &Scope, stage: &Stage) -> (String, String) {
        let (code, mut end) = (self.code, 0);
        for function in unit.functions() {
            if code.text(function.name) == "main" {
                self.edits.replace(function.name, "shaderpad_main");
            }
            end = if self.spot(function.name).source.is_added() { end } else { function.tokens.end - 1 };
            if let Some(body) = &function.body {
                body.walk(&mut |statement| self.discard(statement));
            }
        }
        let mut first = None;
        for global in
            unit.globals().filter(|global| stage.kind == StageKind::Fragment && global.kind.has(code, &["out"]))
        {
            let Some(name) =
                global.names.first().map(|name| code.text(name.name)).filter(|name| !name.starts_with("gl_"))
            else {
                continue;
            };
            let qualifiers = code.joined(global.kind.qualifiers.clone());
            let is_later = qualifiers.contains("location") && !qualifiers.contains("location = 0");
            if first.is_none() && !is_later {
                first = scope.variable(name);
            }
            global.kind.qualifiers.clone().for_each(|token| self.edits.replace(token, ""));
        }
        let output = first.and_then(|variable| match &variable.data_type {
            DataType::Array(element, _) => Some((format!("{}[0]", variable.name), element.value()?)),
            kind => Some((variable.name.to_owned(), kind.value()?)),
        });
        let Some((path, kind)) = output else { return (String::new(), "vec4(0)".into()) };
        let site = self.site(Event::Color, end, &path, ValueShape::Value(kind));
        (Self::put(&site, ValueShape::Value(kind).reads(&path)), widened(&path, kind))
    }

    /// A discarded fragment runs on, so a loop that may count on `discard` to end it needs another way out.
    fn discard(&mut self, statement: &Statement) {
        let (code, first) = (self.code, statement.tokens.start);
        match &statement.kind {
            StatementKind::Jump if code.text(first) == "discard" => {
                let site = self.site(Event::Discard, first, "discard", ValueShape::EMPTY);
                self.edits.replace(first, &format!("shaderpad_discard({site})"));
            }
            StatementKind::For { body, .. } | StatementKind::While(_, body) | StatementKind::Do(body, _) => {
                let condition = statement.expressions().first().map(|condition| code.text(condition.tokens.start));
                let is_endless = matches!(condition, None | Some("true")) && code.mentions("discard");
                if is_endless || body.tokens.clone().any(|token| code.text(token) == "discard") {
                    self.edits.outside(body.tokens.clone(), "{ if (shaderpad_dead) break; ", "}");
                }
            }
            _ => {}
        }
    }
}

/// Its first four components, or zeros.
fn widened(path: &str, kind: Type) -> String {
    format!("vec4({path}{})", ", 0".repeat(4usize.saturating_sub(kind.components())))
}
