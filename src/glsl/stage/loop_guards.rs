//! Ends loops that run away, so that half-typed code cannot hang the GPU.
//!
//! The guards are only in the driver's text. So every rewrite of the stage has them, and the debugger never sees them.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use foldhash::HashMap;

use super::Stage;
use crate::glsl::preprocess::TokenStream;
use crate::glsl::preprocess::scanner::ASSIGNMENTS;
use crate::glsl::syntax::{Declaration, Expression, ExpressionKind, Statement, StatementKind, Tokens};

/// How often a loop may go round each time that it is entered, unless its header plainly counts further.
const MAX_ITERATIONS: u32 = 4096;
/// How often all guarded loops together may go round in one invocation.
const MAX_TOTAL_ITERATIONS: u32 = 1 << 18;
/// Loops that plainly count to this in all need no guard, and stay as the driver's cache knows them.
const HARMLESS_ITERATIONS: f64 = 1024.0;

/// The built-in functions that write to an argument.
const WRITING_BUILTINS: [&str; 6] = ["modf", "frexp", "uaddCarry", "usubBorrow", "umulExtended", "imulExtended"];

/// Text with no line break, and the byte of the code before which it goes.
type Insertion = (usize, String);

/// Those that are still to be made, in order.
#[derive(Default)]
pub(super) struct Insertions(VecDeque<Insertion>);

impl Insertions {
    /// Adds these bytes of `code` to `text`, with their guards. One whose place was left out goes before them.
    pub fn copy_code(&mut self, code: &str, mut bytes: Range<usize>, text: &mut String) {
        while let Some((at, guard)) = self.0.pop_front_if(|(at, _)| *at <= bytes.end) {
            let at = at.max(bytes.start);
            *text += &code[bytes.start..at];
            *text += &guard;
            bytes.start = at;
        }
        *text += &code[bytes];
    }
}

struct Guards<'a> {
    code: &'a TokenStream,
    /// The functions that may write to an argument.
    writers: HashSet<&'a str>,
    /// For each declared name, the number that it means wherever it stands, if it does.
    constants: HashMap<&'a str, Option<f64>>,
    integer: &'static str,
    insertions: Vec<Insertion>,
}

impl Stage {
    pub fn guard_loops(&mut self) {
        self.guards_loops = true;
        self.text = self.driver_text();
    }

    pub(super) fn loop_guards(&self) -> Insertions {
        if !self.guards_loops {
            return Insertions::default();
        }
        let (code, unit) = (self.code(), self.unit());
        let mut writers = HashSet::from(WRITING_BUILTINS);
        for function in unit.functions() {
            if function.parameters.iter().any(|parameter| parameter.kind.has(code, &["out", "inout"])) {
                writers.insert(code.text(function.name));
            }
        }
        let integer = if self.version.is_es() { "highp int" } else { "int" };
        let mut guards = Guards { code, writers, constants: HashMap::default(), integer, insertions: Vec::new() };
        unit.globals().for_each(|global| guards.declare(global));
        for function in unit.functions() {
            function.parameters.iter().for_each(|parameter| guards.declare(parameter));
            let Some(body) = &function.body else { continue };
            body.walk(&mut |statement| {
                if let StatementKind::Declaration(declaration) = &statement.kind {
                    guards.declare(declaration);
                }
            });
        }
        let compiled = unit.functions().filter(|function| !self.omitted.contains(&function.tokens));
        compiled.filter_map(|function| function.body.as_ref()).for_each(|body| guards.visit(body, 1.0));
        if !guards.insertions.is_empty() {
            guards.insertions.insert(0, (0, format!("{integer} shaderpad_total_iterations = 0; ")));
        }
        guards.insertions.sort_by_key(|(at, _)| *at);
        Insertions(guards.insertions.into())
    }
}

impl Guards<'_> {
    fn declare(&mut self, Declaration { kind, names, .. }: &Declaration) {
        let code = self.code;
        for declarator in names {
            let mut value = None;
            if kind.has(code, &["const"]) {
                value = declarator.value.as_ref().and_then(|given| number(&self.words(&given.tokens)));
            }
            let known = self.constants.entry(code.text(declarator.name)).or_insert(value);
            if *known != value {
                *known = None;
            }
        }
    }

    /// The value of a number or of a constant.
    fn bound(&self, words: &[&str]) -> Option<f64> {
        match words {
            ["(", inner @ .., ")"] | ["float", "(", inner @ .., ")"] => self.bound(inner),
            [word] => self.constants.get(*word).copied().unwrap_or_else(|| number(words)),
            _ => number(words),
        }
    }

    /// `runs` is how often the loops around it may run it.
    fn visit(&mut self, statement: &Statement, mut runs: f64) {
        if let StatementKind::For { body, .. } | StatementKind::While(_, body) | StatementKind::Do(body, _) =
            &statement.kind
        {
            let count = self.plain_count(statement);
            runs *= count.unwrap_or(f64::INFINITY).max(1.0);
            if runs > HARMLESS_ITERATIONS && !body.tokens.is_empty() {
                let fits = count.filter(|&count| count <= f64::from(MAX_TOTAL_ITERATIONS));
                self.guard(statement, body, fits.map_or(0, |count| count as u32 + 1).max(MAX_ITERATIONS));
            }
        }
        statement.children().into_iter().for_each(|child| self.visit(child, runs));
    }

    /// Once one loop has run away, every guarded loop ends at once.
    fn guard(&mut self, whole: &Statement, body: &Statement, limit: u32) {
        let (whole, body) = (self.code.bytes(whole.tokens.clone()), self.code.bytes(body.tokens.clone()));
        let check = format!(
            "{{ if (++shaderpad_iterations > {limit} || ++shaderpad_total_iterations > {MAX_TOTAL_ITERATIONS}) \
             {{ shaderpad_total_iterations = {MAX_TOTAL_ITERATIONS}; break; }} "
        );
        self.insertions.extend([
            (whole.start, format!("{{ {} shaderpad_iterations = 0; ", self.integer)),
            (body.start, check),
            (body.end, " }".into()),
            (whole.end, " }".into()),
        ]);
    }

    /// The most iterations of a loop such as `for (int i = 0; i < 8; i++)`, whose body leaves its counter alone.
    fn plain_count(&self, statement: &Statement) -> Option<f64> {
        let StatementKind::For { start, condition: Some(condition), step: Some(step), body } = &statement.kind else {
            return None;
        };
        let StatementKind::Declaration(declaration) = &start.kind else { return None };
        let [declared] = &declaration.names[..] else { return None };
        let counter = self.code.text(declared.name);
        let first = number(&self.words(&declared.value.as_ref()?.tokens))?;
        let is_conjunction =
            condition.kind == ExpressionKind::Chain && self.code.text(condition.parts.first()?.tokens.end) == "&&";
        let tests = if is_conjunction { &condition.parts[..] } else { std::slice::from_ref(condition) };
        let (bound, extra) = tests.iter().find_map(|test| match self.words(&test.tokens)[..] {
            [name, "<", ref bound @ ..] if name == counter => Some((self.bound(bound)?, 0.0)),
            [name, "<=", ref bound @ ..] if name == counter => Some((self.bound(bound)?, 1.0)),
            _ => None,
        })?;
        let increment = match self.words(&step.tokens)[..] {
            [name, "++"] | ["++", name] if name == counter => 1.0,
            [name, "+=", ref amount @ ..] if name == counter => number(amount)?,
            _ => return None,
        };
        // A float stops counting when its increment is below its precision, and an integer wraps around.
        let largest = first.abs().max(bound.abs());
        let advances = increment > 0.0 && largest / increment < 1e6 && largest + increment < 1e9;
        let is_written = self.may_write(body, counter) || self.writes(condition, counter);
        (advances && !is_written).then(|| ((bound - first) / increment).ceil() + extra)
    }

    fn words(&self, tokens: &Tokens) -> Vec<&str> {
        tokens.clone().map(|token| self.code.text(token)).collect()
    }

    fn may_write(&self, body: &Statement, name: &str) -> bool {
        let mut found = false;
        body.walk(&mut |statement| found |= statement.expressions().into_iter().any(|whole| self.writes(whole, name)));
        found
    }

    fn writes(&self, whole: &Expression, name: &str) -> bool {
        let mentions = |part: &Expression| self.words(&part.tokens).contains(&name);
        let writes = |part: &Expression| {
            let is_step = |token: usize| matches!(self.code.text(token), "++" | "--");
            match part.kind {
                ExpressionKind::Assignment => part
                    .parts
                    .iter()
                    .any(|target| ASSIGNMENTS.contains(&self.code.text(target.tokens.end)) && mentions(target)),
                ExpressionKind::Prefix | ExpressionKind::Postfix => part.tokens.clone().any(is_step) && mentions(part),
                _ => part.call(self.code).is_some_and(|(callee, _)| self.writers.contains(callee) && mentions(part)),
            }
        };
        let mut found = false;
        whole.walk(&mut |part| found |= writes(part));
        found
    }
}

/// The value of a decimal literal, which may have a minus sign.
fn number(words: &[&str]) -> Option<f64> {
    match words {
        ["-", literal] => number(&[literal]).map(|value| -value),
        [literal] if literal.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
            literal.trim_end_matches(['f', 'F']).parse().ok()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guards(body: &str) -> usize {
        let code = format!("#define N 64\nvoid twice(inout int n) {{ n *= 2; }}\nfloat x; void main() {{ {body} }}");
        let mut stage = Stage::of_texts(&[("a", &code)]);
        let lines = stage.text.lines().count();
        stage.guard_loops();
        assert_eq!(stage.text.lines().count(), lines);
        assert!(Stage::of_texts(&[("b", &stage.text)]).checked().problems.is_empty(), "{}", stage.text);
        stage.text.matches("break").count()
    }

    #[test]
    fn only_a_short_plain_count_goes_unguarded() {
        for (body, expected) in [
            ("for (int i = 0; i < N; i++) x += float(i);", 0),
            ("for (float t = -1.; t <= 1.0f; t += .1) for (int i = 0; i < 4; ++i) x++;", 0),
            ("for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) x++;", 1),
            ("for (int i = 0; x < 9. && i < N; i++) x++;", 0),
            ("for (int i = 0; i < N || x < 9.; i++) x++;", 1),
            ("for (int i = 0; i < N && i-- < 9; i++) x++;", 1),
            ("for (int i = 0; i < 100000000; i++);", 1),
            ("const int m = 8; for (float t = 0.; t < float(m); t++) x++;", 0),
            ("const int n = 8; { int n = 9; for (int i = 0; i < n; i++) n++; }", 1),
            ("for (int i = 0; i < N; i) x++;", 1),
            ("for (int i = 0; i < N; i += 0) x++;", 1),
            ("for (int i = 0; i < N; i--) x++;", 1),
            ("for (int i = 0, j = 0; j < N; i++) x++;", 1),
            ("for (float t = 1e9; t < 1000000064.; t++) x++;", 1),
            ("for (int i = 0; i < N; i++) { x = float((i) = 0); }", 1),
            ("for (int i = 0; i < N; i++) if (x > 0.) i--;", 1),
            ("for (int i = 0; i < N; i++) twice(i);", 1),
            ("if (x > 0.) while (true) do { continue; } while (x < 1.); else for (;;) printf(\"x\");", 3),
        ] {
            assert_eq!(guards(body), expected, "{body}");
        }
    }
}
