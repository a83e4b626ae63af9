//! The preprocessor: includes, conditionals and macros, as in C.
//!
//! Drivers disagree about all of these, so they get code in which none is left. Nothing else expands a macro.

pub mod condition;
mod directives;
mod includes;
mod lexer;
mod macros;
pub mod scanner;
mod stream;
mod version;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::Reader;
use macros::Macros;

pub use includes::search_order;
pub use macros::MacroDefinition;
pub use scanner::{code_start, is_name, words};
pub use stream::TokenStream;
pub use version::Version;

/// While this macro is defined, no file is included twice. That is glslViewer's rule.
pub const INCLUDE_ONCE: &str = "SHADERPAD_INCLUDE_ONCE";

/// What a shader's directives can depend on, besides its own text.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub folders: &'a [PathBuf],
    /// Each as it follows `#define`, with the place that gave it.
    pub defines: &'a [(String, Span)],
    /// Whether the driver defines this extension's macro in shaders of this version.
    pub has_extension: &'a dyn Fn(Version, &str) -> bool,
}

impl Environment<'_> {
    pub const EMPTY: Environment<'static> = Environment { folders: &[], defines: &[], has_extension: &|_, _| false };
}

/// What a reading does about code that is unfinished.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tolerance {
    #[default]
    Strict,
    /// For an editor. A missing include, an open comment and the like are only mistakes. Limits still end the reading.
    Forgiving,
    /// The same, and no include is read.
    Alone,
}

/// One that the preprocessor leaves to others: `#extension`, `#pragma`, `#error`, or a dialect's own.
#[derive(Clone, Debug)]
pub struct Directive {
    /// Its letters alone, so that of `#iChannel0` is `iChannel`.
    pub name: String,
    pub rest: String,
    pub span: Span,
}

impl Directive {
    /// `text` is what follows the `#`.
    fn new(text: &str, span: Span) -> Self {
        let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
        Self { name: name.into(), rest: rest.trim_start().into(), span }
    }

    /// The name that an `#extension` asks for.
    pub fn extension(&self) -> Option<&str> {
        if self.name == "extension" { words(&self.rest).next() } else { None }
    }
}

/// A stretch of a file that has been read.
#[derive(Clone, Debug)]
pub enum Part {
    /// Active code and comments, from the end of one directive to the start of the next.
    Code(Span),
    /// An active `#define` or `#undef`, with the macro's name.
    Macro(Span, String),
}

impl Part {
    pub fn span(&self) -> &Span {
        let (Self::Code(span) | Self::Macro(span, _)) = self;
        span
    }
}

pub struct Preprocessed {
    /// In the order of reading.
    pub parts: Vec<Part>,
    pub version: Version,
    /// The line that gave the version.
    pub version_line: Option<Span>,
    pub code: TokenStream,
    pub directives: Vec<Directive>,
    /// The root, then the files that it includes.
    pub sources: Vec<Arc<Source>>,
    /// Those after which it could go on.
    pub mistakes: Vec<Diagnostic>,
    /// Macros that were defined twice. GLSL forbids that, but other tools' code may count on the last one winning.
    pub redefinitions: Vec<Diagnostic>,
    /// All that its files ever defined.
    pub macro_names: HashSet<String>,
    /// The names in conditionals, in skipped branches too.
    pub tested_macros: HashSet<String>,
    /// The lines of branches that were not taken.
    pub skipped: Vec<Span>,
    /// The argument of each `#include`, and the file that it names.
    pub included: Vec<(Span, Arc<Source>)>,
    /// What the driver was asked about, and its answers.
    pub extensions_asked: BTreeMap<String, bool>,
    pub macros: FinalMacros,
}

impl Preprocessed {
    /// Fails only where nothing sensible could follow. `version` holds unless a file gives its own.
    pub fn of(
        root: &Arc<Source>,
        version: Version,
        environment: Environment,
        reader: &mut Reader,
    ) -> Result<Self, Diagnostic> {
        Self::with_tolerance(Tolerance::Strict, root, version, environment, reader)
    }

    pub fn with_tolerance(
        tolerance: Tolerance,
        root: &Arc<Source>,
        version: Version,
        environment: Environment,
        reader: &mut Reader,
    ) -> Result<Self, Diagnostic> {
        directives::Preprocessor::run(tolerance, root, version, environment, reader)
    }

    fn empty(version: Version) -> Self {
        Self {
            version,
            parts: Vec::new(),
            version_line: None,
            code: TokenStream::default(),
            directives: Vec::new(),
            sources: Vec::new(),
            mistakes: Vec::new(),
            redefinitions: Vec::new(),
            macro_names: HashSet::new(),
            tested_macros: HashSet::new(),
            skipped: Vec::new(),
            included: Vec::new(),
            extensions_asked: BTreeMap::new(),
            macros: Macros::default().into(),
        }
    }
}

/// The macros as they stand at the end of a stage, for code that follows it or that a user types.
#[derive(Clone)]
pub struct FinalMacros(Arc<Macros>);

impl From<Macros> for FinalMacros {
    fn from(macros: Macros) -> Self {
        Self(Arc::new(macros))
    }
}

impl FinalMacros {
    /// `text` is what would follow `#define`.
    pub fn define(&mut self, text: &str) {
        Arc::make_mut(&mut self.0).define_at(text, Default::default());
    }

    /// All that were ever made, in order.
    pub fn definitions(&self) -> Vec<MacroDefinition> {
        self.0.definitions()
    }

    /// The name in each call that is in no macro's body, and the index of its definition.
    pub fn calls(&self) -> impl Iterator<Item = (Span, usize)> {
        self.0.calls.iter().map(|&(site, index)| (self.0.texts.span(site), index))
    }

    /// Whether `##` has made a token.
    pub fn has_pasted(&self) -> bool {
        self.0.has_pasted
    }

    pub fn expand(&self, code: &str) -> Result<String, Diagnostic> {
        let mut macros = Macros::clone(&self.0);
        let lexemes = macros.texts.lex_at(code, Default::default());
        let expanded = macros.expand(&lexemes)?;
        Ok(macros.texts.joined(&expanded))
    }
}

#[cfg(test)]
mod tests;
