//! Which passes a page runs in every frame, and which only when a control has changed.

use std::collections::BTreeSet;

use crate::graph::{Pass, SCREEN};
use crate::project::Builtin;
use crate::render::{Draw, Feed, Pipeline, Tracks};

/// The controls that something depends on. `None` if it may change in any frame.
pub type Dependencies = Option<BTreeSet<usize>>;

/// For each pass.
pub fn dependencies(pipeline: &Pipeline, tracks: &Tracks) -> Vec<Dependencies> {
    let mut passes: Vec<_> = pipeline.passes.iter().map(|pass| own_dependencies(pipeline, pass, tracks)).collect();
    let mut resources: Vec<_> = (0..pipeline.graph_resources.len())
        .map(|resource| keeps_its_contents(pipeline, resource).then(BTreeSet::new))
        .collect();
    // A pass follows all that it uses, and a resource all that writes it.
    loop {
        let before = (passes.clone(), resources.clone());
        for (pass, own) in pipeline.passes.iter().zip(&mut passes) {
            for used in &pass.uses {
                let resource = &mut resources[used.resource];
                if resource.is_some() || !pass.once {
                    merge(own, resource);
                }
                if used.access.writes {
                    merge(resource, own);
                }
            }
        }
        if passes == before.0 && resources == before.1 {
            return passes;
        }
    }
}

fn merge(into: &mut Dependencies, from: &Dependencies) {
    match (into.as_mut(), from) {
        (Some(controls), Some(more)) => controls.extend(more),
        _ => *into = None,
    }
}

/// Whether each pass that only reads it finds what the frame leaves in it.
fn keeps_its_contents(pipeline: &Pipeline, index: usize) -> bool {
    let resource = &pipeline.graph_resources[index];
    let uses = pipeline.passes.iter().flat_map(|pass| &pass.uses).filter(|used| used.resource == index);
    index != SCREEN && !resource.is_state && uses.is_sorted_by_key(|used| !used.access.writes)
}

fn own_dependencies(pipeline: &Pipeline, pass: &Pass, tracks: &Tracks) -> Dependencies {
    let draws = &pipeline.draws[pass.draws.clone()];
    if !pass.once && draws.iter().any(follows_inputs) {
        return None;
    }
    let mut controls = BTreeSet::new();
    for draw in draws {
        controls.extend(draw.placed.iter().flat_map(|&placed| pipeline.scene.meshes[placed].controls));
        for feed in draw.inputs() {
            match *feed {
                Feed::Control(control) => {
                    controls.insert(control);
                }
                Feed::Source(source, named) if source.follows_camera() => {
                    let camera = named.or(draw.camera).map(|camera| &pipeline.scene.cameras[camera]);
                    controls
                        .extend(camera.iter().flat_map(|camera| [camera.controls, camera.lens]).flatten().flatten());
                }
                _ => {}
            }
        }
    }
    (pass.once || !controls.iter().any(|control| tracks.contains_key(control))).then_some(controls)
}

/// Whether it depends on the clock, the mouse or the keys.
fn follows_inputs(draw: &Draw) -> bool {
    let is_live = |feed: &Feed| match feed {
        Feed::Source(Builtin::Resolution | Builtin::Aspect, _) => false,
        Feed::Source(source, _) => !super::feeds::is_transform(*source),
        Feed::Track(_) | Feed::Playback(..) => true,
        _ => false,
    };
    draw.gpu.mesh.moves() || draw.inputs().any(is_live) || draw.textures().any(|texture| texture.changes_ever())
}

/// For each pass, the targets that are cleared before it: those that it is the first to use, and does not cover.
pub fn resets(pipeline: &Pipeline) -> Vec<Vec<usize>> {
    let mut is_used = vec![false; pipeline.graph_resources.len()];
    let mut all = Vec::new();
    for pass in &pipeline.passes {
        let mut resets = Vec::new();
        for used in &pass.uses {
            let resource = &pipeline.graph_resources[used.resource];
            if resource.is_state || resource.target().is_none() || is_used[used.resource] {
                continue;
            }
            if (used.access.writes || resource.changes) && (!used.covered || used.access.reads) {
                resets.push(used.resource);
            }
            // Later frames do not run a pass that runs once, and must still start afresh.
            is_used[used.resource] = !pass.once || !resource.changes;
        }
        all.push(resets);
    }
    all
}
