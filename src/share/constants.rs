//! Constants are uniforms while they can be tuned. Code that is shared has them as the author wrote them, with the
//! tuned numbers in their place.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::BuiltProject;
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::files::TextSnapshot;
use crate::glsl::Constant;
use crate::playground::{Options, Playground};
use crate::project::{Choices, Value};

impl BuiltProject<'_> {
    fn constants(&self) -> impl Iterator<Item = (&Constant, &Value)> {
        let constants = &self.pipeline.constants;
        constants.first_control.into_iter().flat_map(|first| constants.all().iter().zip(&self.values[first..]))
    }

    /// A folder gets the shaders as their files have them.
    pub(super) fn tuned_constant_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.constants().filter(|(constant, value)| constant.value != **value).map(|(constant, _)| {
            let (name, file) = (&constant.name, constant.owner());
            let text = format!(
                "the copy of {file} does not have the tuned value of `{name}`; write that into the shader first"
            );
            Diagnostic::new(Severity::Warning, text)
        })
    }

    /// Calls `write` with a build in which no constant is a uniform.
    pub(super) fn with_constants_compiled_in<T>(
        &self,
        write: impl FnOnce(&BuiltProject) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        if self.pipeline.constants.first_control.is_none() {
            return write(self);
        }
        // The values already hold those of the snapshot, whose constants would be made uniforms again.
        let choices = Choices { lifts_constants: false, ..self.options.choices.clone() };
        let mut playground = Playground::new(self.gl, Options { snapshot: None, choices, ..self.options.clone() })?;
        let pipeline = playground.build_snapshot(&self.tuned_texts())?.usable()?;
        let (mut values, mut tracks) = (Vec::new(), BTreeMap::new());
        for (index, control) in pipeline.controls.iter().enumerate() {
            let earlier = self.pipeline.controls.iter().position(|earlier| earlier.slot == control.slot);
            values.push(earlier.map_or(&control.base, |earlier| &self.values[earlier]).clone());
            if let Some(track) = earlier.and_then(|earlier| self.tracks.get(&earlier)) {
                tracks.insert(index, track.clone());
            }
        }
        let tuned = super::TunedValues { values: &values, tracks: &Arc::new(tracks), edits: self.edits };
        write(&BuiltProject::new(self.gl, &playground, &pipeline, tuned, self.trusted)?)
    }

    fn tuned_texts(&self) -> TextSnapshot {
        let replacements = self.constants().flat_map(|(constant, value)| constant.replacements(value));
        let mut replacements: Vec<(Span, String)> = replacements.map(|(span, text)| (span.in_file(), text)).collect();
        replacements.sort_by_key(|(span, _)| (span.source.path.clone(), Reverse(span.range.start)));
        let mut texts = self.reader.snapshot();
        for own in replacements.chunk_by(|a, b| a.0.source.path == b.0.source.path) {
            let source = &own[0].0.source;
            let mut text = source.text.clone();
            for (span, number) in own {
                text.replace_range(span.range.clone(), number);
            }
            texts = texts.with_text(&source.path, text);
        }
        texts
    }
}
