//! A preview shader is drawn for a moment in place of one that the driver has yet to compile.
//! It can be drawn at any scale, and after a save that changes only numbers it has those as uniforms.

use std::collections::HashMap;
use std::sync::Arc;

use super::compiled::{Texts, exact_texts, mapped_texts};
use super::defaults;
use crate::gl::{self, Compiled, Limit, Shader};
use crate::glsl::{Lifted, NUMBERS, Numbers, Stage};
use crate::project::Value;

const MOST_LIFTED: usize = 1024;

type PreviewShader = (Compiled, HashMap<String, Value>);

/// Whether a preview shader may be drawn while a new shader is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PreviewPolicy {
    #[default]
    None,
    /// After a save that changes only numbers.
    Numbers,
    /// After any save, for the sake of a first frame at a lower scale.
    Always,
}

/// The literals of each stage.
pub struct Literals(Vec<Numbers>);

/// Which of one stage's literals are uniforms. All lists of indices are in order.
#[derive(Default)]
struct StageLifting {
    lifted: Vec<usize>,
    exponents: Vec<usize>,
    /// Those that saves have changed so far.
    edited: Vec<usize>,
    /// The value of each literal, of which the driver has compiled in those that are not lifted.
    compiled: Vec<f32>,
}

pub struct Lifting(Vec<StageLifting>);

/// A shader whose literals are uniforms. It is reused by each save that changes only numbers.
pub struct Tunable {
    pub shader: Arc<Shader>,
    pub lifting: Lifting,
}

/// A save that has changed only numbers.
pub struct Similar<'a> {
    pub literals: &'a Literals,
    pub earlier: &'a Literals,
    /// What the driver made of the earlier code.
    pub compiled: &'a Compiled,
}

/// A preview shader for `stages` with the values of its added uniforms, if one is allowed and compiles. `tunable` is the
/// tunable shader of the similar program.
pub fn choose(
    gl: &gl::Context,
    stages: &[Stage],
    similar: Option<Similar>,
    tunable: &mut Option<Arc<Tunable>>,
    policy: PreviewPolicy,
    compile: impl Fn(&Texts) -> Result<Option<Arc<Shader>>, gl::Error>,
) -> Result<Option<PreviewShader>, gl::Error> {
    if policy != PreviewPolicy::None
        && let Some(Similar { literals, earlier, compiled }) = similar
    {
        let outdated = tunable.take_if(|tunable| !tunable.lifting.fits(literals));
        if tunable.is_none()
            && let Some((texts, lifting)) =
                literals.lift(gl, stages, earlier, outdated.as_ref().map(|outdated| &outdated.lifting))
        {
            *tunable = compile(&texts)?.map(|shader| Arc::new(Tunable { shader, lifting }));
        }
        if let Some(Tunable { shader, lifting }) = tunable.as_deref() {
            // The code is the same, and so are the driver's warnings.
            return Ok(Some((
                Compiled { shader: Some(shader.clone()), ..compiled.clone() },
                lifting.uniforms(literals),
            )));
        }
    }
    let mapped = (policy == PreviewPolicy::Always)
        .then(|| mapped_texts(stages, false))
        .filter(|mapped| *mapped != exact_texts(stages));
    let shader = mapped.as_ref().map(compile).transpose()?.flatten();
    // The line numbers in its log are not the user's, so messages are left to the exact shader.
    Ok(shader.map(|shader| (Compiled { shader: Some(shader), stage_logs: Vec::new(), link_log: None }, HashMap::new())))
}

impl Literals {
    pub fn of(stages: &[Stage]) -> Self {
        Self(stages.iter().map(Numbers::of).collect())
    }

    /// Whether two programs differ in nothing but literals.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(own, other)| own.has_shape_of(other))
    }

    /// Turns literals into uniforms, first of all those that differ from `earlier` or that `outdated` saw change.
    pub fn lift(
        &self,
        gl: &gl::Context,
        stages: &[Stage],
        earlier: &Self,
        outdated: Option<&Lifting>,
    ) -> Option<(Texts, Lifting)> {
        let most = MOST_LIFTED.min(gl.limit(Limit::UniformComponents) as usize / 2);
        let mut texts = Texts::new();
        let mut lifting = Lifting(Vec::new());
        for (index, (stage, numbers)) in stages.iter().zip(&self.0).enumerate() {
            let mut own = StageLifting { compiled: earlier.0[index].values.clone(), ..StageLifting::default() };
            if defaults::is_default(stage) {
                texts.push((stage.kind, stage.mapped_text(false)));
            } else {
                own.edited.extend((0..own.compiled.len()).filter(|&at| own.compiled[at] != numbers.values[at]));
                own.edited.extend(outdated.iter().flat_map(|outdated| &outdated.0[index].edited));
                own.edited.sort_unstable();
                own.edited.dedup();
                let Lifted { stage, indices, exponents } =
                    numbers.lift(stage, &format!("{NUMBERS}{index}"), most, &own.edited)?;
                texts.push((stage.kind, stage.mapped_text(false)));
                own.lifted = indices;
                own.exponents = exponents;
            }
            lifting.0.push(own);
        }
        // One with nothing lifted, or that could not have followed this save, is of no use.
        let is_useful = lifting.0.iter().any(|stage| !stage.lifted.is_empty()) && lifting.fits(self);
        is_useful.then_some((texts, lifting))
    }
}

impl StageLifting {
    fn fits(&self, values: &[f32]) -> bool {
        let is_right =
            |index: usize| values[index] == self.compiled[index] || self.lifted.binary_search(&index).is_ok();
        values.len() == self.compiled.len()
            && (0..values.len()).all(is_right)
            && self.exponents.iter().all(|&index| values[index].fract() != 0.0)
    }
}

impl Lifting {
    fn fits(&self, literals: &Literals) -> bool {
        self.0.iter().zip(&literals.0).all(|(stage, numbers)| stage.fits(&numbers.values))
    }

    /// The value of each of the uniforms, by its name.
    fn uniforms(&self, literals: &Literals) -> HashMap<String, Value> {
        let mut all = HashMap::new();
        for (stage, (lifting, numbers)) in self.0.iter().zip(&literals.0).enumerate() {
            for (element, indices) in lifting.lifted.chunks(4).enumerate() {
                let value = indices.iter().map(|&index| numbers.values[index].into()).collect();
                all.insert(format!("{NUMBERS}{stage}[{element}]"), value);
            }
        }
        all
    }
}
