//! The uniforms that a stage's live code declares.

use std::collections::HashMap;

use crate::glsl::Stage;

/// Each one's type, name and comment.
pub fn all_uniforms(stage: &Stage) -> Vec<(&str, &str, &str)> {
    let mut comments = HashMap::new();
    for declaration in stage.uniforms() {
        if let Some(span) = &declaration.comment {
            comments.insert(declaration.name.as_str(), span.source.text[span.range.clone()].trim());
        }
    }
    let uniforms = stage.globals().iter().filter(|global| global.has("uniform") && global.handles.is_empty());
    uniforms
        .map(|global| (global.type_name(), &*global.name, comments.get(&*global.name).copied().unwrap_or_default()))
        .collect()
}
