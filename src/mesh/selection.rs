//! Finds the parts of a model that have certain materials, or lie under certain nodes.

use std::ops::Range;

use super::Mesh;
use super::pose::inherit;

/// For each part of a mesh, the ranges of its indices that are drawn.
pub type Selection = Vec<Vec<Range<u32>>>;

impl Mesh {
    pub fn is_model(&self) -> bool {
        self.parts.first().is_some_and(|part| part.material.is_some())
    }

    pub fn material_names(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| Some(part.material.as_ref()?.name.as_str()))
    }

    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().map(|node| node.name.as_str())
    }

    /// What has one of `materials`, and is one of `nodes` or a descendant. A list that is left out allows all.
    pub fn select(&self, materials: Option<&[String]>, nodes: Option<&[String]>) -> Selection {
        let is_chosen = nodes
            .map(|names| inherit(&self.nodes, false, |parent, node| parent || names.contains(&self.nodes[node].name)));
        let mut selection = vec![Vec::<Range<u32>>::new(); self.parts.len()];
        for (part, ranges) in self.parts.iter().zip(&mut selection) {
            if materials.is_some_and(|names| !part.material.as_ref().is_some_and(|own| names.contains(&own.name))) {
                continue;
            }
            let Some(is_chosen) = &is_chosen else {
                ranges.push(part.range.clone());
                continue;
            };
            for (range, _) in part.nodes.iter().filter(|(_, node)| is_chosen[*node]) {
                match ranges.last_mut() {
                    Some(last) if last.end == range.start => last.end = range.end,
                    _ => ranges.push(range.clone()),
                }
            }
        }
        selection
    }
}
