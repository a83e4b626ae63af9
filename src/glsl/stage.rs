//! A stage ready for the driver, with the map from its lines back to users' files.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::StageKind;
use super::declare::{self, Declaration};
use super::globals::{self, Access, Global};
use super::include::{self, Environment};
use super::lines::{self, Line};
use super::macros::POSITION_MACROS;
use super::macros::expand::expanded_lines;
use super::rewrite;
use super::tokens::tokens;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::Reader;

/// How far past a message's line its quoted name is looked for.
const MAX_CALL_LINES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Version {
    pub number: u32,
    profile: &'static str,
}

impl Version {
    /// For a shader that names none.
    pub const DEFAULT: Self = Self { number: 330, profile: "core" };
    /// What such a shader is to a desktop driver, to WebGL 1, and to WebGL 2.
    pub const OLDEST: Self = Self { number: 110, profile: "" };
    pub const WEBGL_1: Self = Self { number: 100, profile: "" };
    pub const WEBGL_2: Self = Self { number: 300, profile: "es" };

    /// For a stage of this kind that names none, in a pass whose other stages name none.
    pub fn usual(kind: StageKind) -> Self {
        let number = match kind {
            StageKind::Compute => 430,
            StageKind::TessControl | StageKind::TessEval => 410,
            _ => Self::DEFAULT.number,
        };
        Self::core(number)
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let (number, profile) = text.split_once(' ').unwrap_or((text, ""));
        let profile = ["", "core", "compatibility", "es"].into_iter().find(|known| *known == profile)?;
        Some(Self { number: number.parse().ok()?, profile })
    }

    pub fn core(number: u32) -> Self {
        Self { number, ..Self::DEFAULT }
    }

    /// Whether a specification has it.
    pub(super) fn exists(self) -> bool {
        match self.number {
            100 | 110 | 120 | 130 | 140 => self.profile.is_empty(),
            300 | 310 | 320 => self.profile == "es",
            150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460 => self.profile != "es",
            _ => false,
        }
    }

    pub(super) fn is_compatibility(self) -> bool {
        self.profile == "compatibility"
    }

    pub fn is_es(self) -> bool {
        self.number == 100 || self.profile == "es"
    }

    /// The macros that depend on the version, and whether this one defines them.
    pub(super) fn macros(self) -> [(&'static str, bool); 4] {
        let compatibility = self.is_compatibility();
        [
            ("GL_ES", self.is_es()),
            ("GL_FRAGMENT_PRECISION_HIGH", self.is_es() || self.number >= 130),
            ("GL_core_profile", self.number >= 150 && !self.is_es() && !compatibility),
            ("GL_compatibility_profile", compatibility),
        ]
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("#version {} {}", self.number, self.profile).trim_end())
    }
}

/// A cleaned line and the file that it came from.
#[derive(Clone, Debug)]
pub(super) struct SourceLine {
    pub source: Arc<Source>,
    pub line: Line,
    /// Not skipped by a conditional.
    pub active: bool,
    /// Whether its text is no longer what the file has.
    pub rewritten: bool,
}

impl SourceLine {
    pub fn span(&self) -> Span {
        self.span_of(0..self.line.text.len())
    }

    /// Its number in its file, from 1.
    pub fn file_line(&self) -> i64 {
        Span::new(&self.source, self.line.start..self.line.start).line() as i64
    }

    pub fn find(&self, name: &str) -> Option<Span> {
        let (at, _) = tokens(&self.line.text).find(|(_, token)| *token == name)?;
        Some(self.span_of(at..at + name.len()))
    }

    /// How many parentheses are open after this line, if so many were before it.
    pub fn parentheses_after(&self, open: usize) -> usize {
        let code = if self.active && self.line.directive().is_none() { &self.line.text[..] } else { "" };
        (open + code.matches('(').count()).saturating_sub(code.matches(')').count())
    }

    /// Where these bytes of the cleaned line stand in the file.
    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        let origins = lines::origins(&self.source.text, self.line.start);
        // The same word is the best guide that is left.
        let word = self.line.text.get(bytes.clone()).unwrap_or_default().trim_end_matches(super::port::RENAMED);
        let written = &self.source.text[self.line.start
            ..self.source.text.ceil_char_boundary(origins.last().map_or(self.line.start, |last| last + 1))];
        if self.rewritten {
            let found = tokens(written)
                .find(|(_, token)| *token == word)
                .map_or(0..written.len(), |(at, _)| at..at + word.len());
            return Span::new(&self.source, self.line.start + found.start..self.line.start + found.end);
        }
        let origin = |byte: usize| origins.get(byte).or(origins.last()).copied().unwrap_or(self.line.start);
        Span::new(&self.source, origin(bytes.start)..origin(bytes.end.saturating_sub(1)) + 1)
    }
}

pub struct Stage {
    pub kind: StageKind,
    pub version: Version,
    /// What the driver compiles. A save that changes only comments or spacing leaves it the same.
    pub text: String,
    /// The stage's own file, then those that it includes.
    pub sources: Vec<Arc<Source>>,
    pub declarations: Vec<Declaration>,
    pub globals: Vec<Global>,
    /// To be told if the driver takes the stage.
    pub warning: Option<Diagnostic>,
    /// Whether its code was made of another language's.
    pub is_translated: bool,
    version_line: Option<SourceLine>,
    /// One for each line of `text` after the version.
    pub(super) lines: Vec<SourceLine>,
    /// The active ones with their macros expanded, from which declarations are read.
    code: Vec<SourceLine>,
    /// The macros that `lines` no longer has, for expressions that users type.
    pub(super) definitions: Vec<SourceLine>,
    vocabulary: OnceLock<foldhash::HashSet<String>>,
}

impl Stage {
    /// `version` holds unless the source gives its own.
    pub fn prepare(
        kind: StageKind,
        source: &Arc<Source>,
        version: Version,
        environment: Environment,
        reader: &mut Reader,
    ) -> Result<Self, Diagnostic> {
        let include::Expanded { version, version_line, mut lines, sources } =
            include::expand(source, version, environment, reader)?;
        let code = expanded_lines(version, &lines)?;
        let globals = globals::scan(&code);
        if version_line.is_none()
            && version == Version::DEFAULT
            && globals.iter().any(|global| global.is_image() || global.is_storage_block())
        {
            return Self::prepare(kind, source, Version::usual(StageKind::Compute), environment, reader);
        }
        // The driver's line numbers are not the user's, so it must not be the one that expands these.
        let mut definitions = Vec::new();
        if lines.iter().any(|line| POSITION_MACROS.iter().any(|name| line.line.text.contains(name))) {
            definitions.extend(defines(&lines).cloned());
            lines.clone_from(&code);
        }
        let text = rewrite::plain(version, &lines);
        let declarations = declare::uniforms(&code);
        Ok(Self {
            kind,
            version,
            text,
            sources,
            declarations,
            globals,
            warning: None,
            is_translated: false,
            version_line,
            lines,
            code,
            definitions,
            vocabulary: OnceLock::new(),
        })
    }

    /// The same stage, with other code for the driver.
    pub(super) fn with_lines(&self, version: Version, lines: Vec<SourceLine>, warning: Option<Diagnostic>) -> Self {
        let (sources, declarations) = (self.sources.clone(), self.declarations.clone());
        // The user's macros, which alone could pass a limit, have been expanded already.
        let code = expanded_lines(version, &lines).unwrap_or_else(|_| lines.clone());
        Self {
            kind: self.kind,
            version,
            text: rewrite::plain(version, &lines),
            sources,
            declarations,
            globals: globals::scan(&code),
            warning,
            is_translated: false,
            version_line: None,
            lines,
            code,
            definitions: self.definitions.iter().chain(defines(&self.lines)).cloned().collect(),
            vocabulary: OnceLock::new(),
        }
    }

    /// Like [`Self::with_lines`], but it keeps all that is known of the stage.
    pub(super) fn rewritten_as(&self, version: Version, lines: Vec<SourceLine>) -> Self {
        let mut stage = self.with_lines(version, lines, self.warning.clone());
        stage.is_translated = self.is_translated;
        stage.version_line = self.version_line.clone();
        stage
    }

    pub fn names_its_version(&self) -> bool {
        self.version_line.is_some()
    }

    /// The names in its active code and macros.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(|line| line.active).flat_map(|line| super::words(&line.line.text))
    }

    /// Each of its words once, with those that macros paste together.
    pub fn vocabulary(&self) -> &foldhash::HashSet<String> {
        self.vocabulary.get_or_init(|| {
            let expanded =
                self.code.iter().filter(|line| line.rewritten).flat_map(|line| super::words(&line.line.text));
            self.words().chain(expanded).collect::<foldhash::HashSet<_>>().into_iter().map(Into::into).collect()
        })
    }

    /// Its active directives: each one's name, what follows that, and its place.
    pub fn directives(&self) -> impl Iterator<Item = (&str, &str, impl Fn() -> Span)> {
        self.lines
            .iter()
            .filter(|line| line.active)
            .filter_map(|line| line.line.directive().map(|(name, rest)| (name, rest, || line.span())))
    }

    /// The text for drawing a part of the picture, or at another scale. `last` says that it places the vertices.
    pub fn mapped_text(&self, last: bool) -> String {
        match self.kind {
            StageKind::Fragment => rewrite::mapping_pixels(self.version, &self.lines),
            kind => last.then(|| rewrite::moving_vertices(self.version, kind, &self.lines)),
        }
        .unwrap_or_else(|| self.text.clone())
    }

    /// Whether `gl_FragCoord` has its origin there.
    pub fn counts_from_top(&self) -> bool {
        self.mentions("origin_upper_left")
    }

    /// Whether it calls our `printf` or `assert`.
    pub fn prints(&self) -> bool {
        super::printing::ours(&self.lines).iter().any(|name| self.mentions(name))
    }

    pub fn start(&self) -> Span {
        Span::new(&self.sources[0], 0..0)
    }

    /// The place of a driver's message. A name that the message quotes beats the driver's column,
    /// which macros shift and most drivers leave out.
    pub(super) fn place(&self, line: usize, column: Option<usize>, quoted: &[&str]) -> Span {
        let Some(index) = line.checked_sub(2) else {
            return self.version_line.as_ref().map_or_else(|| self.start(), SourceLine::span);
        };
        let Some(source_line) = self.lines.get(index).or(self.lines.last()) else { return self.start() };
        let text = &source_line.line.text;
        let wanted = if index < self.lines.len() { column.unwrap_or(1).clamp(1, text.len()) - 1 } else { text.len() };
        let candidates = || tokens(text);
        let distance =
            |&(at, token): &(usize, &str)| at.saturating_sub(wanted) + wanted.saturating_sub(at + token.len() - 1);
        let named = quoted.iter().find_map(|name| candidates().filter(|(_, token)| token == name).min_by_key(distance));
        if named.is_none() {
            // A fault inside a macro's call is reported at the line where the call begins.
            let mut open = source_line.parentheses_after(0);
            let mut call = self.lines.iter().skip(index + 1).take(MAX_CALL_LINES).take_while(|line| {
                let inside = open > 0;
                open = line.parentheses_after(open);
                inside
            });
            if let Some(span) = call.find_map(|line| quoted.iter().find_map(|name| line.find(name))) {
                return span;
            }
        }
        match named.or_else(|| candidates().min_by_key(distance)) {
            Some((at, token)) => source_line.span_of(at..at + token.len()),
            None => source_line.span(),
        }
    }

    /// Whether `name` is declared with `layout(location = …)`.
    pub fn gives_location(&self, name: &str) -> bool {
        self.globals.iter().any(|global| global.name == name && global.has("location"))
    }

    /// Its `out` variables.
    pub fn outputs(&self) -> impl Iterator<Item = &Global> {
        self.globals
            .iter()
            .filter(|global| global.has("out") && !global.name.is_empty() && !global.name.starts_with("gl_"))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.vocabulary().contains(name)
    }

    /// What this stage may do to a storage block or an image that it declares.
    pub fn access(&self, global: &Global) -> Access {
        globals::access(global, &self.code)
    }

    /// Where `name` first stands in the code.
    pub fn find(&self, name: &str) -> Option<Span> {
        let lines = self.lines.iter().chain(&self.code);
        lines.filter(|line| line.active && line.line.text.contains(name)).find_map(|line| line.find(name))
    }

    /// The first of these files, as a fragment stage.
    #[cfg(test)]
    pub fn of_texts(files: &[(&str, &str)]) -> Self {
        let mut reader = Reader::in_memory(files);
        let source = reader.read(files[0].0.as_ref()).unwrap();
        let environment = Environment { folders: &[], defines: &[], has_extension: &|_| false };
        Self::prepare(StageKind::Fragment, &source, Version::DEFAULT, environment, &mut reader).unwrap()
    }
}

fn defines(lines: &[SourceLine]) -> impl Iterator<Item = &SourceLine> {
    lines.iter().filter(|line| line.active && matches!(line.line.directive(), Some(("define", _))))
}
