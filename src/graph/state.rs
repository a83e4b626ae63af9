//! Finds which resources are state: those whose contents carry over from one frame to the next.

use super::pass::Pass;
use super::resource::GraphResources;

impl GraphResources {
    /// Marks the resources that are state. Says whether a frame depends on those before it.
    ///
    /// A target or a buffer is state if a pass reads it before the frame has written it, if it is both seeded once
    /// and written in every frame, or if the project asks to keep it.
    pub fn find_state(&mut self, passes: &[Pass]) -> bool {
        let uses = || passes.iter().flat_map(|pass| pass.uses.iter().map(move |used| (pass.once, used)));
        let mut written_once = vec![false; self.all.len()];
        for (once, used) in uses().filter(|(_, used)| used.access.writes) {
            if once {
                written_once[used.resource] = true;
            } else {
                self.all[used.resource].changes = true;
            }
        }
        // `keep` means nothing for a resource that no pass updates.
        for resource in &mut self.all {
            resource.is_state &= resource.changes;
        }

        let named = 1..=self.named.len();
        let mut written = vec![false; self.all.len()];
        let mut depends_on_frame_0 = false;
        for (once, used) in uses().filter(|(_, used)| named.contains(&used.resource)) {
            let resource = &mut self.all[used.resource];
            let seeded = written_once[used.resource];
            let read_early = !once && used.access.reads && !written[used.resource] && (resource.changes || seeded);
            let transient = resource.target().is_some_and(|target| target.transient);
            resource.is_state |= read_early && !transient || seeded && resource.changes;
            depends_on_frame_0 |= once && used.access.reads && resource.changes;
            written[used.resource] |= used.access.writes;
        }

        // A pass that seeds state must not be run again to redraw its other outputs, so those become state too.
        for pass in passes.iter().filter(|pass| pass.once) {
            let written = || pass.uses.iter().filter(|used| used.access.writes && named.contains(&used.resource));
            if written().any(|used| self.all[used.resource].is_state) {
                for used in written() {
                    self.all[used.resource].is_state = true;
                }
            }
        }
        depends_on_frame_0 || self.all.iter().any(|resource| resource.is_state)
    }
}
