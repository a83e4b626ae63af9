//! One stage of a program: its preprocessed code, the analysis of that, and the text that the driver gets.
//!
//! A stage never changes. A transform makes a new one, whose tokens still lead to the user's files.

mod cache;
mod driver_text;
mod edits;
mod limits;
mod loop_guards;
mod macro_tests;
mod names;
mod omission;
mod queries;
mod source_text;

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::StageKind;
use super::analysis::{self, Access, Analysis, Checked, Global, UniformDeclaration};
use super::preprocess::{Directive, Environment, FinalMacros, Preprocessed, TokenStream, Version};
use super::syntax::{Tokens, Unit};
use crate::diagnostic::{Diagnostic, Source, Span, suggestion};
use crate::files::Reader;

pub use cache::StageCache;
pub use edits::{Edits, Rewrite};
pub(super) use macro_tests::directive_lines;
pub use source_text::{KeptMacros, Section};

const MAX_DIRECTIVE_ERRORS: usize = 50;
pub const DIRECTIVES: [&str; 14] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "include",
    "version",
    "extension",
    "pragma",
    "line",
    "error",
];

#[derive(Clone)]
pub struct Stage {
    pub kind: StageKind,
    pub version: Version,
    /// What the driver compiles. A save that changes only comments or indentation leaves it the same.
    pub text: String,
    /// The stage's own file, then those that it includes.
    pub sources: Vec<Arc<Source>>,
    /// To be told if the driver takes the stage.
    pub warning: Option<Diagnostic>,
    /// Whether its code was made of another language's.
    pub is_translated: bool,
    /// Uniforms that the user has described in some other way than by declaring them in GLSL.
    pub described_uniforms: Vec<UniformDeclaration>,
    /// Variables that its dialect declares only if the code names them. A misspelt name may mean one.
    pub host_names: Vec<&'static str>,
    pub(super) macros: FinalMacros,
    /// Whether it is another tool's code, in which a macro may be defined again.
    pub(super) is_ported: bool,
    /// Whether it has been rewritten for a driver that lacks its version or an extension.
    pub(super) is_lowered: bool,
    /// Whether the driver's text ends loops that run away.
    guards_loops: bool,
    directives: Vec<Directive>,
    /// The names of the macros that were defined before its first line.
    given_macros: Vec<String>,
    mistakes: Vec<Diagnostic>,
    /// How the user's files were read. Its code has moved into the first stage's analysis.
    preprocessed: Arc<Preprocessed>,
    analysis: Arc<Analysis>,
    /// Of the code before any rewrite.
    original: Arc<Analysis>,
    /// What it was ported from.
    pub(super) unported: Option<Arc<Unported>>,
    /// It depends on the version and the kind, so stages that share an analysis do not share this.
    checked: Arc<OnceLock<Checked>>,
    /// The functions that are left out of the text if nothing calls them.
    omittable: Arc<HashSet<String>>,
    /// Those of them that are left out, in order.
    omitted: Arc<[Tokens]>,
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
        StageCache::default().prepare(kind, source, version, environment, reader)
    }

    pub fn code(&self) -> &TokenStream {
        &self.analysis.code
    }

    pub fn unit(&self) -> &Unit {
        self.analysis.unit()
    }

    /// The result of checking its names and types.
    pub fn checked(&self) -> &Checked {
        self.checked.get_or_init(|| self.with_options(|options| analysis::check(self.code(), self.unit(), options)))
    }

    fn with_options<T>(&self, work: impl FnOnce(analysis::Options) -> T) -> T {
        let extensions: Vec<_> = self.directives.iter().filter_map(Directive::extension).collect();
        work(analysis::Options {
            version: self.version,
            stage: self.kind,
            extensions: &extensions,
            host_names: &self.host_names,
        })
    }

    pub fn globals(&self) -> &[Global] {
        self.analysis.globals()
    }

    /// In the order written.
    pub fn uniforms(&self) -> impl Iterator<Item = &UniformDeclaration> + Clone {
        self.described_uniforms.iter().chain(self.analysis.uniforms())
    }

    /// Those that the preprocessor has left.
    pub fn directives(&self) -> &[Directive] {
        &self.directives
    }

    /// What this stage may do to a storage block or an image that it declares.
    pub fn access(&self, global: &Global) -> Access {
        analysis::access(global, self.code(), self.unit())
    }

    pub fn names_its_version(&self) -> bool {
        self.preprocessed.version_line.is_some()
    }

    pub fn start(&self) -> Span {
        Span::new(&self.sources[0], 0..0)
    }

    /// `code` with the stage's macros expanded, as if it followed the last line.
    pub fn expand(&self, code: &str) -> Result<String, Diagnostic> {
        self.macros.expand(code)
    }

    /// Fails with the mistakes in its directives and its calls of macros. The driver sees neither, so it cannot judge
    /// them.
    pub fn check_directives(&self) -> Result<(), Vec<Diagnostic>> {
        let redefinitions = if self.is_ported { &[][..] } else { &self.preprocessed.redefinitions };
        let refused = self.directives.iter().filter_map(|Directive { name, rest, span }| match &**name {
            "extension" | "pragma" => None,
            "error" => Some(span.error(format!("#error {rest}").trim_end())),
            _ => Some(span.error(format!("there is no directive `#{name}`{}", suggestion(name, &DIRECTIVES)))),
        });
        let mut errors = Vec::new();
        for error in self.mistakes.iter().chain(redefinitions).cloned().chain(refused).take(MAX_DIRECTIVE_ERRORS) {
            // A file may be included twice, and an argument expanded twice.
            if !errors.contains(&error) {
                errors.push(error);
            }
        }
        errors.sort_by_key(|error| {
            let file = self.sources.iter().position(|source| error.file.as_deref() == Some(source.file()));
            (file, error.place.as_ref().map(|place| place.line))
        });
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// The first of these files, as a fragment stage.
    #[cfg(test)]
    pub fn of_texts(files: &[(&str, &str)]) -> Self {
        let mut reader = Reader::in_memory(files);
        let source = reader.read(files[0].0.as_ref()).unwrap();
        Self::prepare(StageKind::Fragment, &source, Version::DEFAULT, Environment::EMPTY, &mut reader).unwrap()
    }
}

/// A stage as porting took it, with the code that its host adds.
pub(super) struct Unported {
    pub stage: Stage,
    pub header: String,
    pub footer: String,
}
