//! Collects what the analysis finds, and words it.

use foldhash::HashSet;

use super::expressions::Operand;
use super::referents::Referents;
use super::types::{DataType, Numeric};
use crate::diagnostic::Severity;
use crate::glsl::added_names::{COLOR, RENAMED};
use crate::glsl::problem::Problem;
use crate::glsl::syntax::Tokens;

/// Finding a good message may take a pass over the code, so their number is limited.
const MAX_PROBLEMS: usize = 100;

pub const NO_MAIN: &str = "this shader has no `main` function";
/// Ends each warning about code that only some drivers accept.
pub const UNPORTABLE: &str = "; not every driver accepts this";

#[derive(Default)]
pub(super) struct Report {
    pub problems: Vec<Problem>,
    /// False where only types are asked for.
    is_kept: bool,
    /// Counts the problems, kept or not, and all that could not be checked.
    pub doubts: usize,
    pub calls: Vec<CallSite>,
    pub conversions: Vec<(Tokens, Numeric)>,
    /// Names that have had their error.
    pub told: HashSet<String>,
    /// The arguments of the calls that are being checked. Sharing it saves an allocation for each call.
    pub arguments: Vec<Operand>,
    /// What each name refers to. Only an editor asks for it.
    pub referents: Option<Referents>,
    /// Where the notes of a problem that is not kept go.
    discarded: Option<Problem>,
}

pub(super) struct CallSite {
    pub token: usize,
    /// An index into the scope's functions.
    pub function: usize,
    /// False if the call may be of another overload.
    pub is_certain: bool,
}

impl Report {
    pub fn kept() -> Self {
        Self { is_kept: true, ..Self::default() }
    }

    /// Whether a message is worth any work.
    pub fn is_open(&self) -> bool {
        self.is_kept && self.problems.len() < MAX_PROBLEMS
    }

    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    pub fn error(&mut self, tokens: Tokens, message: impl Into<String>) -> &mut Problem {
        let problem = Problem::error(tokens, as_written(&message.into()));
        self.doubts += 1;
        if !self.is_open() {
            return self.discarded.insert(problem);
        }
        self.problems.push_mut(problem)
    }

    /// For what GLSL forbids and some desktop drivers accept. Drivers of GLSL ES are all strict.
    pub fn unportable(&mut self, is_es: bool, tokens: Tokens, message: impl Into<String>) -> &mut Problem {
        if is_es {
            return self.error(tokens, message);
        }
        let problem = self.error(tokens, message.into() + UNPORTABLE);
        problem.severity = Severity::Warning;
        problem
    }
}

pub(super) trait Notes {
    fn hint(&mut self, text: Option<impl AsRef<str>>) -> &mut Self;
    fn point_to(&mut self, token: Option<usize>, text: &str) -> &mut Self;
}

impl Notes for Problem {
    fn hint(&mut self, text: Option<impl AsRef<str>>) -> &mut Self {
        self.notes.extend(text.map(|text| (None, as_written(text.as_ref()))));
        self
    }

    fn point_to(&mut self, token: Option<usize>, text: &str) -> &mut Self {
        self.notes.extend(token.map(|token| (Some(single(token)), as_written(text))));
        self
    }
}

pub(super) fn single(token: usize) -> Tokens {
    token..token + 1
}

/// Text with the names that porting changed put back.
pub fn as_written(text: &str) -> String {
    if !text.contains('_') {
        return text.into();
    }
    text.replace(RENAMED, "").replace(COLOR, "gl_FragColor").replace("shaderpad_data", "gl_FragData")
}

/// As in "an `ivec2`".
pub(super) fn a(data_type: &DataType) -> String {
    let name = data_type.to_string();
    match data_type {
        DataType::Void => "`void`".into(),
        DataType::Struct(_) if name.is_empty() => "a struct".into(),
        _ if name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => format!("an `{name}`"),
        _ => format!("a `{name}`"),
    }
}

/// As in "2 arguments".
pub(super) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// As in "a, b or c".
pub(super) fn alternatives(words: &[String]) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        _ => words.concat(),
    }
}
