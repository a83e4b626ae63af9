//! Warns of a vertex input whose location gives it an attribute that it was hardly meant to get.

use super::attributes::choose;
use super::feeds::LinkedDraw;
use crate::diagnostic::Diagnostic;
use crate::gl::Input;
use crate::glsl::StageKind;
use crate::mesh::{Attribute, BITANGENT, COLOR, NORMAL, POSITION, TANGENT, UV};
use crate::render::program::defaults;

/// Each standard attribute, and what the words of a name for it begin with. The first that matches wins.
const MEANINGS: [(&str, &[&str]); 6] = [
    (BITANGENT, &["bitan", "binorm"]),
    (TANGENT, &["tan"]),
    (NORMAL, &["nor", "nrm"]),
    (UV, &["uv", "tex", "tc"]),
    (COLOR, &["col", "rgb"]),
    (POSITION, &["pos"]),
];

/// The standard attribute that a name suggests.
fn meaning(name: &str) -> Option<&'static str> {
    let lower = name.to_ascii_lowercase();
    let bytes = name.as_bytes();
    let starts_word = |at: usize| {
        at == 0 || bytes[at - 1] == b'_' || bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase()
    };
    let has_word = |stem: &&str| lower.match_indices(*stem).any(|(at, _)| starts_word(at));
    MEANINGS.iter().find(|(_, stems)| stems.iter().any(has_word)).map(|(attribute, _)| *attribute)
}

/// Whether the input's name or size suggests that it was not meant to get this attribute.
fn is_unlikely(input: &Input, attribute: &Attribute) -> bool {
    let (wanted, given) = (input.kind.components(), attribute.count);
    match (meaning(&input.name), meaning(&attribute.name)) {
        (Some(suggested), Some(actual)) => suggested != actual,
        // A position is read at any size, and a fourth component is often left out or left to its default.
        (None, Some(POSITION)) => false,
        _ => wanted != given && wanted.min(given) != 3,
    }
}

impl LinkedDraw<'_> {
    pub fn misplaced_attributes(&self) -> Vec<Diagnostic> {
        let (stage, mesh) = (&self.stages[0], &self.gpu.mesh);
        let has_locations = self.mesh.is_some_and(|(_, described)| described.locations.is_some());
        if stage.kind != StageKind::Vertex || defaults::is_default(stage) || has_locations {
            return Vec::new();
        }
        // What `locations` should be.
        let mut intended = Vec::new();
        let mut misplaced = Vec::new();
        for input in &self.shader.inputs {
            let Some(((_, attribute), by_location)) = choose(mesh, stage, input) else { continue };
            let mut name = attribute.name.as_str();
            if by_location && !input.kind.is_matrix() && is_unlikely(input, attribute) {
                let suggested =
                    meaning(&input.name).filter(|&name| name == BITANGENT || mesh.attribute(name).is_some());
                let of_same_size = || {
                    let mut others = mesh.attributes().map(|(_, other)| other).filter(|other| other.name != POSITION);
                    others.find(|other| other.count == input.kind.components()).map(|other| other.name.as_str())
                };
                name = suggested.or_else(of_same_size).unwrap_or(name);
                misplaced.push((input, attribute, name));
            }
            // Inputs are sorted by location.
            intended.resize(input.location as usize, "");
            intended.push(name);
        }
        let warning = |(input, attribute, meant): (&Input, &Attribute, &str)| {
            let cure = match self.mesh {
                Some((owner, _)) => {
                    let condition = if meant == attribute.name { "if that is meant, " } else { "" };
                    format!("{condition}under `[mesh.{}]`, add `locations = {intended:?}`", toml_edit::Key::new(owner))
                }
                None => format!("name it `{meant}`"),
            };
            let Input { name, kind, location } = input;
            let place = stage.find(name).unwrap_or_else(|| stage.start());
            place.warning(format!(
                "`{kind} {name}` gets `{}`, of size {}, which is the attribute at location {location}; {cure}",
                attribute.name, attribute.count
            ))
        };
        misplaced.into_iter().map(warning).collect()
    }
}
