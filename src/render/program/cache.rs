//! Keeps programs from build to build, so that only new text is compiled.

use std::collections::{HashMap, VecDeque};
use std::iter::once;
use std::sync::Arc;

use super::compiled::{Program, Texts, exact_texts};
use super::preview::PreviewPolicy;
use crate::gl;
use crate::glsl::{Stage, StageKind};

const KEPT_VARIANTS: usize = 32;

/// The programs of this build, the one before, and the last good one of each recent variant, by their source text.
#[derive(Default)]
pub struct ProgramCache {
    current: HashMap<Texts, Arc<Program>>,
    previous: HashMap<Texts, Arc<Program>>,
    /// Each after the number of its variant. The newest is first.
    last_good: VecDeque<(u64, HashMap<Texts, Arc<Program>>)>,
    /// The programs of this build and the last good one, by the pass and the default vertex stage.
    placed: [HashMap<(usize, &'static str), Arc<Program>>; 2],
    pub compile_count: usize,
}

impl ProgramCache {
    pub fn compile(
        &mut self,
        gl: &gl::Context,
        stages: &Arc<[Stage]>,
        place: (usize, &'static str),
        policy: PreviewPolicy,
    ) -> Result<Arc<Program>, gl::Error> {
        let texts = exact_texts(stages);
        let serves = |known: &&Arc<Program>| policy != PreviewPolicy::None || !known.is_preview();
        let mut kept =
            once(&self.current).chain(once(&self.previous)).chain(self.last_good.iter().map(|(_, known)| known));
        let program = match kept.find_map(|known| known.get(&texts).filter(serves)) {
            Some(known) => known.clone(),
            None => {
                self.compile_count += 1;
                Arc::new(Program::compile(gl, stages, &texts, self.placed[1].get(&place).map(Arc::as_ref), policy)?)
            }
        };
        self.current.insert(texts, program.clone());
        self.placed[0].insert(place, program.clone());
        Ok(program)
    }

    /// Whether the last good build had the same code here.
    pub fn knows(&self, stages: &[Stage], place: (usize, &'static str)) -> bool {
        self.placed[1].get(&place).is_some_and(|known| {
            known.stages.iter().map(|stage| &stage.text).eq(stages.iter().map(|stage| &stage.text))
        })
    }

    /// The source texts of the last build.
    pub fn texts(&self) -> impl Iterator<Item = (StageKind, &str)> {
        let all: std::collections::BTreeSet<_> =
            self.previous.keys().flatten().map(|(kind, text)| (*kind, text.as_str())).collect();
        all.into_iter()
    }

    pub fn used_preview(&self) -> bool {
        self.previous.values().any(|program| program.is_preview())
    }

    /// `variant` differs between builds whose passes define different macros.
    pub fn end_build(&mut self, good: bool, variant: u64) {
        self.previous = std::mem::take(&mut self.current);
        let placed = std::mem::take(&mut self.placed[0]);
        if good {
            self.last_good.retain(|(known, _)| *known != variant);
            self.last_good.push_front((variant, self.previous.clone()));
            self.last_good.truncate(KEPT_VARIANTS);
            self.placed[1] = placed;
        }
    }
}
