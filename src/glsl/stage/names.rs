//! What an editor asks of a stage: its names, its macros and its includes. A build asks none of this.

use std::sync::Arc;

use super::{Stage, StageCache};
use crate::diagnostic::{Source, Span};
use crate::files::Reader;
use crate::glsl::StageKind;
use crate::glsl::analysis::{self, Referents, Scope};
use crate::glsl::preprocess::{Environment, MacroDefinition, Tolerance, Version};

impl Stage {
    /// A file by itself, with none of its includes. `None` if it passes a limit.
    pub fn alone(source: &Arc<Source>) -> Option<Self> {
        let mut cache = StageCache::with_tolerance(Tolerance::Alone);
        cache.prepare(StageKind::Fragment, source, Version::DEFAULT, Environment::EMPTY, &mut Reader::default()).ok()
    }

    /// This takes a walk over all the code, and is not kept.
    pub fn referents(&self) -> Referents {
        self.with_options(|options| analysis::referents(self.code(), self.unit(), options))
    }

    /// What is known just before this token.
    pub fn scope_at(&self, token: usize) -> Scope<'_> {
        self.with_options(|options| Scope::at(self.code(), self.unit(), options, token))
    }

    /// All that were ever made, in order.
    pub fn macro_definitions(&self) -> Vec<MacroDefinition> {
        self.macros.definitions()
    }

    /// The name in each call that is in no macro's body, and the index of its definition.
    pub fn macro_calls(&self) -> impl Iterator<Item = (Span, usize)> {
        self.macros.calls()
    }

    /// The argument of each `#include`, and the file that it names.
    pub fn includes(&self) -> &[(Span, Arc<Source>)] {
        &self.preprocessed.included
    }

    /// Whether it was old or WebGL code.
    pub fn is_ported(&self) -> bool {
        self.is_ported
    }
}
