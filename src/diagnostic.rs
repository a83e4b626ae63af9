//! A located message, and its terminal and JSON forms.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

/// Characters of a line kept on each side of a marked place. Minified shaders have huge lines.
const EXCERPT_REACH: usize = 200;

/// The text of a file, with `\n` line ends.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// For text that is not a file of the user's.
    host: Option<Host>,
}

/// The file in which faults of another text are told.
#[derive(Debug)]
struct Host {
    source: Arc<Source>,
    /// Where the text begins, as the inside of a JSON string. `None` for code that shaderpad adds.
    start: Option<usize>,
    label: String,
}

impl Host {
    /// The place in the file of this byte of the text.
    fn offset(&self, wanted: usize) -> usize {
        let Some(mut at) = self.start else { return 0 };
        let (raw, mut decoded) = (&self.source.text, 0);
        while decoded < wanted
            && let Some(next) = raw[at..].chars().next()
        {
            let code = raw.get(at + 2..at + 6).and_then(|digits| u32::from_str_radix(digits, 16).ok());
            let (read, made) = match (next, code) {
                _ if raw[at..].starts_with("\\r\\n") => (4, 1),
                // Half of a surrogate pair is no character.
                ('\\', Some(code)) if raw[at..].starts_with("\\u") => {
                    (6, char::from_u32(code).map_or(2, char::len_utf8))
                }
                ('\\', _) => (2, 1),
                _ => (next.len_utf8(), next.len_utf8()),
            };
            at = raw.ceil_char_boundary(at + read);
            decoded += made;
        }
        at
    }
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), line_starts: OnceLock::new(), host: None })
    }

    /// The text of the JSON string whose inside begins at `start` of `host`. `path` need only be its own.
    pub fn within(host: &Arc<Self>, start: usize, label: &str, path: PathBuf, text: String) -> Arc<Self> {
        let host = Some(Host { source: host.clone(), start: Some(start), label: label.into() });
        Arc::new(Self { path, text, line_starts: OnceLock::new(), host })
    }

    /// Code that shaderpad writes for the sake of `host`, as if it were a file of this name beside that.
    pub fn added_to(host: &Arc<Self>, name: &str, text: &str) -> Arc<Self> {
        let (path, source) =
            (host.path.with_file_name(name), host.host.as_ref().map_or(host, |outer| &outer.source).clone());
        let host = Some(Host { source, start: None, label: "in code that shaderpad adds".into() });
        Arc::new(Self { path, text: text.into(), line_starts: OnceLock::new(), host })
    }

    /// The user's file that it is, or is part of.
    pub fn file(&self) -> &Path {
        self.host.as_ref().map_or(&self.path, |host| &host.source.path)
    }

    pub fn is_added(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.start.is_none())
    }

    /// What the host calls it, if it is part of another file.
    pub fn label(&self) -> Option<&str> {
        self.host.as_ref().map(|host| host.label.as_str())
    }

    /// The first byte of each line.
    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }

    /// A line's first byte and its text, without the line end. `index` counts from 0. Past the last line, it is the
    /// end of the text.
    pub fn line(&self, index: usize) -> (usize, &str) {
        let starts = self.line_starts();
        let start = starts.get(index).copied().unwrap_or(self.text.len());
        let end = starts.get(index.saturating_add(1)).map_or(self.text.len(), |next| next - 1);
        (start, &self.text[start..end])
    }

    /// The number, from 1, and the first byte of the line that holds `offset`.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts();
        let number = starts.partition_point(|&start| start <= offset);
        (number, starts[number - 1])
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.text == other.text
    }
}

/// A run of bytes in a source.
#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        Self { source: source.clone(), range }
    }

    pub fn error(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::error(message).at(self)
    }

    pub fn warning(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::new(Severity::Warning, message).at(self)
    }

    pub fn note(&self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::new(Severity::Note, message).at(self)
    }

    /// The same bytes in the user's file, if its source is a string within that.
    pub fn in_file(&self) -> Self {
        match &self.source.host {
            Some(host) => Self::new(&host.source, host.offset(self.range.start)..host.offset(self.range.end)),
            None => self.clone(),
        }
    }

    pub fn line(&self) -> usize {
        self.source.line_at(self.range.start).0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// A place within a file. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Place {
    pub line: usize,
    pub column: usize,
    excerpt: String,
    marked: Range<usize>,
}

impl Place {
    /// The bytes that it marks in this text of its file. A place that is not in the text counts as the nearest that is.
    pub fn bytes_in(&self, source: &Source) -> Range<usize> {
        let (start, text) = source.line(self.line - 1);
        let from = text.char_indices().nth(self.column - 1).map_or(text.len(), |(at, _)| at);
        let (_, marked) = self.excerpt();
        start + from..start + text.floor_char_boundary(from + marked.len())
    }

    fn of(span: &Span) -> Self {
        let text = &span.source.text;
        let start = text.floor_char_boundary(span.range.start);
        let (line, line_start) = span.source.line_at(start);
        let before = &text[line_start..start];
        let from = before.char_indices().rev().nth(EXCERPT_REACH).map_or(0, |(at, _)| at);
        let after = text[start..].chars().take(EXCERPT_REACH).take_while(|&c| c != '\n');
        let mut excerpt = before[from..].to_owned();
        let mark = excerpt.len();
        excerpt.extend(after);
        let marked = mark..excerpt.floor_char_boundary(mark + span.range.len());
        Self { line, column: before.chars().count() + 1, excerpt, marked }
    }

    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        Snippet::source(&self.excerpt).line_start(self.line)
    }

    /// The source line, and the bytes of it that the message is about.
    pub fn excerpt(&self) -> (&str, Range<usize>) {
        (&self.excerpt, self.marked.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub file: Option<PathBuf>,
    pub place: Option<Box<Place>>,
    /// Candidates, suggestions and related places, which are shown under it.
    pub notes: Vec<Self>,
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl fmt::Display) -> Self {
        // Messages quote users' text, which must not steer the terminal.
        let message = message.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
        Self { severity, message, file: None, place: None, notes: Vec::new() }
    }

    pub fn error(message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, message)
    }

    pub fn in_file(self, path: &Path) -> Self {
        Self { file: Some(path.to_owned()), ..self }
    }

    pub fn at(mut self, span: &Span) -> Self {
        let mut place = Place::of(span);
        if let Some(host) = &span.source.host {
            let line = host.start.map(|_| format!(", line {}", place.line)).unwrap_or_default();
            self.message.insert_str(0, &format!("{}{line}: ", host.label.replace(char::is_control, " ")));
            let offset = host.offset(span.range.start);
            Place { line: place.line, column: place.column, .. } = Place::of(&Span::new(&host.source, offset..offset));
        }
        Self { place: Some(Box::new(place)), ..self.in_file(span.source.file()) }
    }

    pub fn with_note(mut self, note: impl fmt::Display) -> Self {
        self.notes.push(Self::new(Severity::Note, note));
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    fn file_name(&self) -> Option<String> {
        Some(self.file.as_ref()?.display().to_string().replace(char::is_control, "?"))
    }

    /// `file:line:column`, as far as it is known.
    pub fn location(&self) -> Option<String> {
        let file = self.file_name()?;
        Some(match &self.place {
            Some(place) => format!("{file}:{}:{}", place.line, place.column),
            None => file,
        })
    }

    /// The message on one line, after its location.
    pub fn headline(&self) -> String {
        self.location().map_or_else(|| self.message.clone(), |location| format!("{location}: {}", self.message))
    }

    /// The form that C compilers print, which editors and terminals can jump to, in ANSI colours.
    pub fn styled(&self) -> String {
        let (level, style) = match self.severity {
            Severity::Error => (Level::ERROR, annotate_snippets::renderer::DEFAULT_ERROR_STYLE),
            Severity::Warning => (Level::WARNING, annotate_snippets::renderer::DEFAULT_WARNING_STYLE),
            Severity::Note => (Level::NOTE, annotate_snippets::renderer::DEFAULT_NOTE_STYLE),
        };
        let location = self.location().map(|text| text + ": ").unwrap_or_default();
        let word = self.severity.word();
        let headline = format!("{location}{style}{word}:{style:#} {}", self.message);
        let mut group = Group::with_level(level);
        // A model or an image has no text to show.
        if let Some(place) = &self.place
            && (place.line > 1 || !place.excerpt.is_empty())
        {
            // A note about the same line labels its excerpt.
            let labels = self.notes.iter().filter(|note| self.shares_excerpt(note)).filter_map(|note| {
                Some(AnnotationKind::Context.span(note.place.as_ref()?.marked.clone()).label(&note.message))
            });
            let marked = AnnotationKind::Primary.span(place.marked.clone());
            group = group.element(place.snippet().annotation(marked).annotations(labels));
        }
        for note in self.notes.iter().filter(|note| !self.shares_excerpt(note)) {
            let Some(place) = &note.place else {
                group = group.element(Level::NOTE.message(&note.message));
                continue;
            };
            let label = AnnotationKind::Context.span(place.marked.clone()).label(&note.message);
            group = group.element(place.snippet().path(note.file_name()).annotation(label));
        }
        if group.is_empty() {
            return headline;
        }
        format!("{headline}\n{}", Renderer::styled().render(&[group]))
    }

    /// Whether a note is about the text that this message shows.
    fn shares_excerpt(&self, note: &Self) -> bool {
        let (Some(own), Some(other)) = (&self.place, &note.place) else { return false };
        self.file == note.file && own.line == other.line && own.excerpt == other.excerpt
    }

    pub fn print(&self) {
        print_line(self.styled());
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::json!({
            "severity": self.severity,
            "file": self.file.as_ref().map(|path| path.to_string_lossy()),
            "line": self.place.as_ref().map(|place| place.line),
            "column": self.place.as_ref().map(|place| place.column),
            "message": self.message,
            "notes": self.notes.iter().map(Self::json).collect::<Vec<_>>(),
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&self.styled()).fmt(f)
    }
}

impl std::error::Error for Diagnostic {}

/// For passing through code that writes files.
impl From<Diagnostic> for std::io::Error {
    fn from(error: Diagnostic) -> Self {
        Self::other(error)
    }
}

/// Writes a line to standard error. A closed terminal is no reason to stop.
pub fn print_line(line: impl fmt::Display) {
    use std::io::Write;
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// The name among `known` that `typed` most likely stands for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let abbreviated = typed.len() > 2 && name.starts_with(&typed);
        strsim::normalized_damerau_levenshtein(&typed, &name).max(if abbreviated { 0.6 } else { 0.0 })
    };
    let scored = known.into_iter().map(|name| (likeness(name), name));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// The end of a message about an unknown name: the nearest known one, or else all of them.
pub fn suggestion(typed: &str, known: &[&str]) -> String {
    const LISTED: usize = 20;
    match nearest(typed, known.iter().copied()) {
        Some(name) => format!("; did you mean `{name}`?"),
        None if known.is_empty() || known.len() > LISTED => String::new(),
        None => format!("; the choices are `{}`", known.join("`, `")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_terminal_form_starts_with_the_place_and_marks_it() {
        let source = Source::new("a.frag", "first\n/* é */ oops;\n");
        let text = Span::new(&source, 15..19).error("no such name").to_string();
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(lines[0], "a.frag:2:9: error: no such name");
        assert_eq!(lines[lines.len() - 2..], ["2 | /* é */ oops;", "  |         ^^^^"]);
    }

    #[test]
    fn escape_codes_in_a_message_do_not_reach_the_terminal() {
        assert_eq!(Diagnostic::error("a\x1b[2Jb").message, "a [2Jb");
    }

    #[test]
    fn near_names_are_suggested_and_far_ones_are_not() {
        let known = ["fragment", "vertex", "name"];
        assert_eq!(nearest("fragmnet", known), Some("fragment"));
        assert_eq!(nearest("frag", known), Some("fragment"));
        assert_eq!(nearest("colour", known), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_span_of_any_text_can_be_shown(text in "[a é世\t\n]{0,400}", start in 0..500usize, length in 0..9usize) {
            let shown = Span::new(&Source::new("f", &*text), start..start + length).error("m");
            let line = text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1;
            let prefix = format!("f:{line}:");
            prop_assert!(shown.to_string().starts_with(&prefix));
        }
    }
}
