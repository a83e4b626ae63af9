//! Finds uniforms as glslViewer and GLSL Sandbox do: in the raw text, so also in branches that only a later pass takes.

use crate::glsl::{Stage, words};

/// Each one's type, name and comment.
pub fn all_uniforms(stage: &Stage) -> Vec<(&str, &str, &str)> {
    let lines = stage.sources.iter().flat_map(|source| source.text.lines()).filter(|line| line.contains("uniform"));
    let mut found = Vec::new();
    for (code, comment) in lines.map(|line| line.split_once("//").unwrap_or((line, ""))) {
        for statement in code.split(';').filter_map(|statement| statement.split_once("uniform")) {
            let mut parts = statement
                .1
                .split(',')
                .map(|part| words(part.split(['[', '=']).next().unwrap_or(part)).collect::<Vec<_>>());
            let Some([.., kind, first]) =
                parts.next().as_deref().map(|words| words.last_chunk::<2>().copied()).unwrap_or_default()
            else {
                continue;
            };
            let names = std::iter::once(first).chain(parts.filter_map(|words| words.first().copied()));
            found.extend(names.map(|name| (kind, name, comment.trim())));
        }
    }
    found
}
