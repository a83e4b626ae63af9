//! The uniforms that a stage's live code declares.

use std::collections::HashMap;

use crate::glsl::Stage;
use crate::project::{Location, Spanned};

#[derive(Clone)]
pub struct Uniform<'a> {
    /// Its type.
    pub kind: &'a str,
    pub name: &'a str,
    /// Empty if it has none.
    pub comment: &'a str,
    /// Of its name in the declaration.
    pub location: Location,
}

impl Uniform<'_> {
    pub fn spanned_name(&self) -> Spanned<String> {
        self.location.with(self.name.into())
    }
}

/// Those that are in no block.
pub fn all_uniforms(stage: &Stage) -> Vec<Uniform<'_>> {
    let mut comments = HashMap::new();
    let mut spans = HashMap::new();
    for declaration in stage.uniforms() {
        spans.entry(declaration.name.as_str()).or_insert(&declaration.span);
        if let Some(span) = &declaration.comment {
            comments.insert(declaration.name.as_str(), span.source.text[span.range.clone()].trim());
        }
    }
    let uniforms = stage.globals().iter().filter(|global| global.has("uniform") && global.handles.is_empty());
    uniforms
        .map(|global| Uniform {
            kind: global.type_name(),
            name: &global.name,
            comment: comments.get(&*global.name).copied().unwrap_or_default(),
            location: spans.get(&*global.name).map_or(Location::Generated, |&span| Location::Imported(span.clone())),
        })
        .collect()
}
