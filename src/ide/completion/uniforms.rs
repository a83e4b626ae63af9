//! Uniforms that the host or the project can feed, and the keys of a uniform's comment.

use super::{Completion, keywords};
use crate::glsl::scanner::TokenKind;
use crate::glsl::{Stage, words};
use crate::ide::cursor::{Cursor, Surroundings};
use crate::ide::descriptions::supplied_uniforms;
use crate::ide::text::{line_start, scan};
use crate::ide::{IndexedShaderSet, SymbolKind};
use crate::project::{Builtin, is_identifier};

/// After all that is in scope.
const UNDECLARED: u8 = 3;

const KEYS: [(&str, &str, &str); 12] = [
    ("value", "value = 0.5", "Its value until it is tuned: a number, a bool or a list."),
    ("range", "range = [0, 2]", "The ends of its slider."),
    ("color", "color = true", "Whether it gets a colour picker."),
    ("momentary", "momentary = true", "Whether a `bool` gets a button, which makes it true for one frame."),
    ("options", "options = [\"flat\", \"lit\"]", "The labels of its dropdown, for the values 0, 1, 2 and so on."),
    ("group", "group = \"Look\"", "The heading that the panel lists it under."),
    ("log", "log = true", "Whether its slider is logarithmic."),
    ("direction", "direction = true", "Whether a `vec2` or a `vec3` is tuned as a unit vector."),
    ("intensity", "intensity = true", "Whether it is a colour with a slider for its brightness."),
    ("keyframes", "keyframes = [[0, 0.0], [2, 1.0]]", "Animates it. Each keyframe is a time and a value."),
    ("ease", "ease = \"smooth\"", "How it moves between keyframes."),
    ("loop", "loop = true", "Whether the keyframes repeat."),
];

/// The name, the type and the meaning of each that the stage lacks. They are spelt as its other uniforms are.
fn available(shader_set: &IndexedShaderSet, stage: &Stage) -> Vec<(String, String, String)> {
    let declared: Vec<_> = stage.uniforms().map(|uniform| uniform.name.as_str()).collect();
    let has_underscores = declared.iter().any(|name| name.starts_with("u_"));
    let mut all = Vec::new();
    for host in supplied_uniforms(shader_set.project.as_deref()) {
        let source = Builtin::matching(host.name);
        let name = match source {
            Some(_) if declared.iter().any(|name| Builtin::matching(name) == source) => continue,
            Some(source) if has_underscores => format!("u_{}", source.name()),
            _ => host.name.to_owned(),
        };
        all.push((name, host.type_name.to_owned(), host.meaning.to_owned()));
    }
    if let Some(project) = &shader_set.project {
        let textures = project.textures.iter().map(|(name, texture)| (name, texture.dimension, "texture"));
        let targets = project.targets.iter().map(|(name, target)| (name, target.dimension, "target"));
        for (name, dimension, kind) in textures.chain(targets).filter(|(name, ..)| is_identifier(name)) {
            all.push((name.clone(), format!("sampler{}", dimension.suffix()), format!("A {kind} of the project.")));
        }
    }
    all.retain(|(name, ..)| !declared.contains(&name.as_str()));
    all
}

/// For the name in `uniform TYPE NAME`.
pub fn names(shader_set: &IndexedShaderSet, around: &Surroundings, type_name: &str) -> Vec<Completion> {
    let fitting = available(shader_set, around.stage()).into_iter().filter(|(_, own_type, _)| own_type == type_name);
    let mut all: Vec<_> = fitting
        .map(|(name, own_type, meaning)| {
            Completion::new(name, SymbolKind::Variable, 0).described(own_type, Some(meaning))
        })
        .collect();
    let keys = shader_set.project.iter().flat_map(|project| project.uniforms.0.keys());
    let is_free = |key: &&String| is_identifier(key) && around.scope.own_symbol(key).is_none();
    let keys = keys.filter(is_free).map(|key| Completion::new(key, SymbolKind::Variable, 1));
    all.extend(keys.map(|key| key.described("in the project".into(), None)));
    all
}

/// Choosing one of these declares it. A dialect that declares its own has no need of that.
pub fn undeclared(shader_set: &IndexedShaderSet, around: &Surroundings, cursor: &Cursor) -> Vec<Completion> {
    let stage = around.stage();
    if !around.scope.is_in_function() || !stage.host_names.is_empty() || around.view.file != 0 {
        return Vec::new();
    }
    let offset = place_for_uniforms(&cursor.source.text[..cursor.word.start]);
    let free = available(shader_set, stage).into_iter().filter(|(name, ..)| around.scope.own_symbol(name).is_none());
    let completion = |(name, type_name, meaning): (String, String, String)| {
        let declaration = format!("uniform {type_name} {name};");
        let described = Completion::new(name, SymbolKind::Variable, UNDECLARED)
            .described(format!("adds {declaration}"), Some(meaning));
        Completion { declaration: Some((offset, declaration + "\n")), ..described }
    };
    free.map(completion).collect()
}

/// The start of the line after the last of the uniforms, the default precisions and the version that begin a file.
fn place_for_uniforms(text: &str) -> usize {
    let (mut place, mut conditionals, mut is_preamble, mut previous) = (0, 0, false, "");
    for token in scan(text) {
        match (previous, token.text) {
            (_, "{") => break,
            ("#", "if" | "ifdef" | "ifndef") => conditionals += 1,
            ("#", "endif") => conditionals -= 1,
            ("#", "version" | "extension") | (_, "uniform" | "precision") => is_preamble = true,
            _ if token.kind == TokenKind::LineEnd && is_preamble && conditionals == 0 => {
                let line = text[line_start(text, token.start)..token.start].trim_start();
                if previous == ";" || line.starts_with('#') {
                    place = token.end();
                    is_preamble = false;
                }
            }
            _ => {}
        }
        if token.kind.is_code() {
            previous = token.text;
        }
    }
    place
}

/// `comment` is the start of the one that holds the cursor.
pub fn comment_keys(cursor: &Cursor, comment: usize) -> Vec<Completion> {
    let text = &cursor.source.text;
    let typed = text[comment + 2..cursor.word.start].trim();
    if !words(&text[line_start(text, comment)..comment]).any(|word| word == "uniform") || typed.contains("//") {
        return Vec::new();
    }
    let is_in_list = typed.matches('[').count() > typed.matches(']').count();
    let last = typed.rsplit(',').next().unwrap_or_default();
    match last.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
        Some(("color" | "momentary" | "log" | "direction" | "intensity" | "loop", "")) => keywords(["true", "false"]),
        Some(("ease", "\"")) => keywords(["step", "linear", "smooth", "spline"]),
        Some(("ease", "")) => keywords(["\"step\"", "\"linear\"", "\"smooth\"", "\"spline\""]),
        None if typed.is_empty() || last.is_empty() && typed.contains('=') && !is_in_list => {
            let unused = KEYS.iter().filter(|(key, ..)| !words(typed).any(|word| word == *key));
            let completion = |(key, example, meaning): &(&str, &str, &str)| {
                Completion::new(*key, SymbolKind::Field, 0).described(example.to_string(), Some(meaning.to_string()))
            };
            unused.map(completion).collect()
        }
        _ => Vec::new(),
    }
}
