//! Turns drivers' logs into messages at users' own lines. A line in no known shape is shown as it is.

mod cleanup;

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::diagnostic::{Diagnostic, Severity};
use crate::glsl::Stage;
use crate::glsl::preprocess::scanner::is_name;
use crate::regex;

static SHAPES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        // Mesa
        r"^\d+:(?<line>\d+)\((?<column>\d+)\): (?:preprocessor )?(?<severity>error|warning): ?(?<text>.*)",
        // NVIDIA
        r"^\d*\((?<line>\d+)\) ?: (?:fatal )?(?<severity>error|warning) (?<text>.*)",
        // AMD, Intel, Adreno, ANGLE and Apple
        r"^(?<severity>ERROR|WARNING): \d+:(?:(?<line>\d+)|\?) ?: ?(?:(?:error|warning)\((?<code>#\d+)\) )?(?<text>.*)",
        // Mali
        r"^\d+:(?<line>\d+): (?:(?<severity>[Ww]arning): )?(?<text>.*)",
        // Any driver, with no place
        r"^(?<severity>(?i:error|warning)): ?(?:(?:error|warning)\((?<code>#\d+)\) )?(?<text>.*)",
        // Mali, at link
        r"^(?<text>L\d{4}\b.*)",
    ]
    .map(regex)
});

static COUNT_OR_RULE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^-*$|^ERROR: (error\(#273\) )?\d+ compilation errors?\.|failed to (compile|link) with the following errors:$",
    )
});
/// Apple's linker warns of an output that the next stage ignores, and of a name that we bind and the shader has dropped.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^WARNING: (Output of [a-z ]+ shader '.*' not read by |Could not find .* to match \w+ request)")
});
static HEADING: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(Vertex|Fragment|Geometry|Compute|Link|Tessellation \w+) info$"));
/// The names in a message. Mesa leaves a varying's unquoted.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?:[`'"]|varying\s)([^`'"\s(]+)"#));

#[derive(Debug, PartialEq)]
pub(in crate::glsl) struct Entry<'a> {
    /// `None` for a line in no known shape.
    pub severity: Option<Severity>,
    pub line: Option<usize>,
    column: Option<usize>,
    /// The heading that it stands under, such as NVIDIA's `Fragment`.
    heading: &'a str,
    /// In the driver's words.
    pub text: String,
    note: Option<String>,
}

impl Entry<'_> {
    fn quoted(&self) -> Vec<&str> {
        QUOTED
            .captures_iter(self.text.split("expecting").next().unwrap_or_default())
            .filter_map(|found| Some(found.get(1)?.as_str()))
            .collect()
    }

    fn diagnostic(&self) -> Diagnostic {
        let text = cleanup::in_plain_words(&self.text);
        let diagnostic = Diagnostic::new(self.severity.unwrap_or(Severity::Note), text);
        match &self.note {
            Some(note) => diagnostic.with_note(note),
            None => diagnostic,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Some(Severity::Error)
    }

    /// The token of the stage's code that it is about, if it names a line of that.
    pub fn token(&self, stage: &Stage) -> Option<usize> {
        stage.token_at(self.line?, self.column, &self.quoted())
    }
}

/// With one error for each mistake.
pub(in crate::glsl) fn entries(log: &str) -> Vec<Entry<'_>> {
    cleanup::cleaned(parse(log))
}

fn parse(log: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut heading) = (Vec::<Entry>::new(), "");
    // Mesa puts the full stop of some warnings after their line end.
    for line in
        log.lines().map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\0').trim_start_matches('.'))
    {
        if COUNT_OR_RULE.is_match(line) || HARMLESS.is_match(line) {
            continue;
        }
        if HEADING.is_match(line) {
            heading = line.trim_end_matches(" info");
            continue;
        }
        let Some(found) = SHAPES.iter().find_map(|shape| shape.captures(line)) else {
            entries.push(Entry {
                severity: None,
                line: None,
                column: None,
                heading,
                text: line.to_owned(),
                note: None,
            });
            continue;
        };
        let part = |name| found.name(name).map(|part| part.as_str());
        let warning = part("severity").is_some_and(|word| word.eq_ignore_ascii_case("warning"));
        let text = part("text").unwrap_or_default();
        entries.push(Entry {
            severity: Some(if warning { Severity::Warning } else { Severity::Error }),
            line: part("line").and_then(|number| number.parse().ok()),
            column: part("column").and_then(|number| number.parse().ok()),
            heading,
            text: part("code").map_or_else(|| text.to_owned(), |code| format!("{code}: {text}")),
            note: None,
        });
    }
    entries
}

/// The messages of one stage's compile log. There is an error among them if it `failed`.
pub fn compile_diagnostics(log: &str, stage: &Stage, failed: bool) -> Vec<Diagnostic> {
    diagnostics(&entries(log), &[stage], failed.then_some("compile"))
}

/// An entry that names no place is put at the name that it quotes.
pub(in crate::glsl) fn diagnostics(entries: &[Entry], stages: &[&Stage], failed_to: Option<&str>) -> Vec<Diagnostic> {
    let Some(last) = stages.last() else { return Vec::new() };
    let mut messages: Vec<_> = entries.iter().map(|entry| place(entry, stages)).collect();
    if let Some(step) = failed_to
        && !messages.iter().any(Diagnostic::is_error)
    {
        messages.insert(0, last.start().error(format!("the driver could not {step} this shader")));
    }
    messages
}

fn place(entry: &Entry, stages: &[&Stage]) -> Diagnostic {
    // The stage that the heading names, else the one that the text names first, else the last.
    let text = format!("{} {}", entry.heading, entry.text).to_lowercase();
    let mut stages: Vec<_> = stages.iter().rev().collect();
    stages.sort_by_key(|stage| text.find(stage.kind.name()).unwrap_or(usize::MAX));
    let (stage, quoted) = (stages[0], entry.quoted());
    let span = match (entry.severity, entry.line) {
        (None, _) => return entry.diagnostic().in_file(stage.sources[0].file()),
        (_, Some(line @ 1..)) => Some(stage.place(line, entry.column, &quoted)),
        _ if quoted.contains(&"main") => stage.find("main"),
        _ => {
            quoted.iter().filter(|name| is_name(name)).find_map(|name| stages.iter().find_map(|stage| stage.find(name)))
        }
    };
    entry.diagnostic().at(&span.unwrap_or_else(|| stage.start()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// The driver sees `float b = a + oops;` as line 3, with `oops` at column 15.
    fn stage() -> Stage {
        let include = "/* two\n lines */\n\tfloat b  =  a /* é */ + oops;\n";
        Stage::of_texts(&[
            ("main.frag", "// title\n#version 330\n\nfloat a;\n#include \"lib.glsl\"\nvoid main() {}"),
            ("lib.glsl", include),
        ])
    }

    fn headlines(messages: Vec<Diagnostic>) -> Vec<String> {
        messages.iter().map(|message| message.to_string().lines().next().unwrap().to_owned()).collect()
    }

    #[test]
    fn every_drivers_compile_log_points_at_the_users_file() {
        for (log, expected) in [
            ("0:3(15): error: `oops' undeclared", "lib.glsl:3:26: error: `oops' undeclared"),
            ("0:3(11): warning: uninitialized", "lib.glsl:3:14: warning: uninitialized"),
            ("0:1(10): preprocessor error: bad", "main.frag:2:1: error: bad"),
            (
                "0(3) : error C1503: undefined variable \"oops\"",
                "lib.glsl:3:26: error: C1503: undefined variable \"oops\"",
            ),
            ("0(2) : warning C7555: old", "main.frag:4:1: warning: C7555: old"),
            (
                "Fragment shader failed to compile with the following errors:\nERROR: 0:3: error(#143) Undeclared\nERROR: error(#273) 1 compilation errors.  No code generated",
                "lib.glsl:3:2: error: #143: Undeclared",
            ),
            (
                "ERROR: 0:3: 'oops' : undeclared \nERROR: 1 compilation errors.  No code generated.\n\0",
                "lib.glsl:3:26: error: 'oops' : undeclared",
            ),
            ("WARNING: 0:4: unused", "main.frag:6:1: warning: unused"),
            ("ERROR: 0:? : 'oops' : lost", "lib.glsl:3:26: error: 'oops' : lost"),
            (
                "ERROR: 0:3: Use of undeclared identifier 'oops'",
                "lib.glsl:3:26: error: Use of undeclared identifier 'oops'",
            ),
            ("0:3: S0032: no default precision for 'b'", "lib.glsl:3:8: error: S0032: no default precision for 'b'"),
            (
                "0:3(1): error: unexpected FLOAT, expecting '=' or ';'",
                "lib.glsl:3:2: error: unexpected FLOAT, expecting '=' or ';'",
            ),
            ("0:5(1): error: unexpected end of file", "main.frag:6:14: error: unexpected end of file"),
            ("something new", "main.frag: note: something new"),
        ] {
            assert_eq!(headlines(compile_diagnostics(log, &stage(), false)), [expected]);
        }
    }

    #[test]
    fn every_drivers_link_log_gets_a_place() {
        for (log, expected) in [
            (
                "error: unresolved reference to function `oops'",
                "lib.glsl:3:26: error: unresolved reference to function `oops'",
            ),
            ("Fragment info\n-------------\n0(3) : error C5145: bad", "lib.glsl:3:2: error: C5145: bad"),
            ("Fragment info\n-------------\n(0) : error C3001: no program", "main.frag:1:1: error: C3001: no program"),
            (
                "ERROR: Input of fragment shader 'a' not written",
                "main.frag:4:7: error: Input of fragment shader 'a' not written",
            ),
            ("L0007 Varying 'b' not found", "lib.glsl:3:8: error: L0007 Varying 'b' not found"),
            ("", "main.frag:1:1: error: the driver could not link this shader"),
        ] {
            assert_eq!(headlines(diagnostics(&entries(log), &[&stage()], Some("link"))), [expected]);
        }
    }

    #[test]
    fn apples_linker_warns_only_of_mistakes() {
        let log = "WARNING: Output of vertex shader 'vUv' not read by fragment shader\n\
                   WARNING: Output of tessellation evaluation shader 'b' not read by geometry shader\n\
                   WARNING: Could not find vertex shader attribute 'a' to match BindAttributeLocation request.\n\
                   WARNING: Could not find fragment shader output 'a' to match FragDataBinding request.\n\
                   WARNING: 'a' is odd";
        assert_eq!(headlines(diagnostics(&entries(log), &[&stage()], None)), ["main.frag:4:7: warning: 'a' is odd"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_line_gives_one_message(log in "(ERROR: )?0[:(][0-9]{1,22}[:()]{1,2}[0-9]{0,22}\\)?: (error|warning): [a-z'`é ]{0,12}") {
            prop_assert_eq!(compile_diagnostics(&log, &stage(), false).len(), 1);
        }
    }
}
