//! A preview shader is drawn for a moment in place of one that the driver has yet to compile.
//! It can be drawn at any scale, and after a save that changes only numbers it has those as uniforms.

use std::collections::HashMap;
use std::sync::Arc;

use super::compiled::{Texts, exact_texts, mapped_texts};
use super::defaults;
use crate::gl::{self, Compiled, Limit, Shader};
use crate::glsl::{NUMBERS, Numbers, Stage, differ_only_in_numbers};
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

/// The float literals of each stage. A default stage has none.
pub struct Literals(Vec<Option<Numbers>>);

/// Which of each stage's literals are uniforms, and the values that the others were compiled with.
pub struct Lifting {
    lifted: Vec<Vec<usize>>,
    compiled: Vec<Vec<f32>>,
}

/// A shader whose float literals are uniforms. It is reused by each save that changes only numbers.
pub struct Tunable {
    pub shader: Arc<Shader>,
    pub lifting: Lifting,
}

/// Whether two programs differ in nothing but float literals.
pub fn have_one_shape(a: &[Stage], b: &[Stage]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.kind == b.kind && differ_only_in_numbers(&a.text, &b.text))
}

/// A preview shader for `stages` with the values of its added uniforms, if one is allowed and compiles. `similar` is
/// the pass's previous program if that differs only in numbers, and `tunable` is that program's tunable shader.
pub fn choose(
    gl: &gl::Context,
    stages: &[Stage],
    similar: Option<(&[Stage], &Compiled)>,
    tunable: &mut Option<Arc<Tunable>>,
    policy: PreviewPolicy,
    compile: impl Fn(&Texts) -> Result<Option<Arc<Shader>>, gl::Error>,
) -> Result<Option<PreviewShader>, gl::Error> {
    if policy != PreviewPolicy::None
        && let Some((earlier, compiled)) = similar
    {
        let literals = Literals::of(stages);
        if tunable.as_ref().is_none_or(|tunable| !tunable.lifting.fits(&literals))
            && let Some((texts, lifting)) = literals.lift(gl, stages, Some(&Literals::of(earlier)))
        {
            *tunable = compile(&texts)?.map(|shader| Arc::new(Tunable { shader, lifting }));
        }
        if let Some(Tunable { shader, lifting }) = tunable.as_deref().filter(|tunable| tunable.lifting.fits(&literals))
        {
            // The code is the same, and so are the driver's warnings.
            return Ok(Some((
                Compiled { shader: Some(shader.clone()), ..compiled.clone() },
                lifting.uniforms(&literals),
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
        Self(stages.iter().map(|stage| (!defaults::is_default(stage)).then(|| Numbers::of(stage))).collect())
    }

    fn values(&self, stage: usize) -> &[f32] {
        self.0[stage].as_ref().map_or(&[], |numbers| &numbers.values)
    }

    /// Turns literals into uniforms. If there are too many, it takes those near the first that differs from `earlier`,
    /// or else the last ones.
    pub fn lift(&self, gl: &gl::Context, stages: &[Stage], earlier: Option<&Self>) -> Option<(Texts, Lifting)> {
        let most = MOST_LIFTED.min(gl.limit(Limit::UniformComponents) as usize / 2);
        let mut texts = mapped_texts(stages, false);
        let mut lifted = vec![Vec::new(); stages.len()];
        for (index, numbers) in
            self.0.iter().enumerate().filter_map(|(index, numbers)| Some((index, numbers.as_ref()?)))
        {
            let changed =
                earlier.and_then(|earlier| numbers.values.iter().zip(earlier.values(index)).position(|(a, b)| a != b));
            let (stage, indices) =
                numbers.lift(&stages[index], &format!("{NUMBERS}{index}"), most, changed.unwrap_or(usize::MAX))?;
            texts[index].1 = stage.mapped_text(false);
            lifted[index] = indices;
        }
        let compiled = (0..stages.len()).map(|stage| earlier.unwrap_or(self).values(stage).to_vec()).collect();
        // One with nothing lifted, or that could not have followed this save, is of no use.
        let lifting = Lifting { lifted, compiled };
        (lifting.lifted.iter().any(|lifted| !lifted.is_empty()) && lifting.fits(self)).then_some((texts, lifting))
    }
}

impl Lifting {
    pub fn fits(&self, literals: &Literals) -> bool {
        self.compiled.iter().zip(&self.lifted).enumerate().all(|(stage, (compiled, lifted))| {
            let values = literals.values(stage);
            let is_right = |index: usize| values[index] == compiled[index] || lifted.binary_search(&index).is_ok();
            values.len() == compiled.len() && (0..values.len()).all(is_right)
        })
    }

    /// The value of each of the uniforms, by its name.
    pub fn uniforms(&self, literals: &Literals) -> HashMap<String, Value> {
        let mut all = HashMap::new();
        for (stage, lifted) in self.lifted.iter().enumerate() {
            for (element, indices) in lifted.chunks(4).enumerate() {
                let value = indices.iter().map(|&index| literals.values(stage)[index].into()).collect();
                all.insert(format!("{NUMBERS}{stage}[{element}]"), value);
            }
        }
        all
    }
}
