//! Applies a pass's `materials` and `nodes` to the models that it draws.

use crate::diagnostic::{Diagnostic, suggestion};
use crate::mesh::Selection;
use crate::project::Origin;
use crate::render::bindings::LinkedDraw;

/// `None` if the whole mesh is drawn.
pub fn of(linked: &LinkedDraw) -> Option<Selection> {
    let [materials, nodes] =
        [&linked.pass.materials, &linked.pass.nodes].map(|key| key.as_ref().map(|names| &names.get_ref().0[..]));
    let mesh = &linked.gpu.mesh;
    (mesh.is_model() && (materials.is_some() || nodes.is_some())).then(|| mesh.select(materials, nodes))
}

/// Each name must be known to one of the pass's draws, which are `linked`.
pub fn check(linked: &[LinkedDraw], origin: &Origin) -> Result<(), Diagnostic> {
    let Some(LinkedDraw { pass, .. }) = linked.first() else { return Ok(()) };
    let meshes = || linked.iter().map(|linked| &linked.gpu.mesh);
    for (noun, key) in [("material", &pass.materials), ("node", &pass.nodes)] {
        let Some(key) = key else { continue };
        if linked.iter().any(|linked| linked.mesh.is_some_and(|(_, mesh)| mesh.indirect.is_some())) {
            return Err(origin.error(key, "a pass with an `indirect` mesh draws all that its buffer says"));
        }
        let mut known: Vec<_> = if noun == "node" {
            meshes().flat_map(|mesh| mesh.node_names()).collect()
        } else {
            meshes().flat_map(|mesh| mesh.material_names()).collect()
        };
        known.sort_unstable();
        known.dedup();
        if let Some(name) = key.get_ref().0.iter().find(|name| !known.contains(&name.as_str())) {
            known.retain(|name| !name.is_empty());
            let advice = suggestion(name, &known);
            return Err(origin.error(key, format!("no model in this pass has a {noun} named `{name}`{advice}")));
        }
    }
    Ok(())
}
