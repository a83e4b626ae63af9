//! Makes a stage's literals uniforms, so that a save which changes only those needs no compiler.

mod constants;
mod literal;
mod roles;

use std::fmt::Write;

use crate::glsl::{Edits, Rewrite, Stage};
pub use constants::Constant;
use literal::Literal;
use roles::Role;

/// What the uniforms' names begin with.
pub const NUMBERS: &str = "shaderpad_numbers";

/// The literals that the driver gets of a stage, with their signs.
pub struct Numbers {
    literals: Vec<Literal>,
    pub values: Vec<f32>,
    /// The stage's text without them.
    shape: String,
}

/// A stage that reads some of its literals from a uniform.
pub struct Lifted {
    pub stage: Stage,
    /// Of those literals, in order.
    pub indices: Vec<usize>,
    /// Those of `indices` that are in an exponent of `pow`. They must not be given an integer value.
    pub exponents: Vec<usize>,
}

impl Numbers {
    pub fn of(stage: &Stage) -> Self {
        let code = stage.code();
        let mut shape: String = stage.text.split_inclusive('\n').take(1 + stage.directives().len()).collect();
        shape += stage.kind.name();
        // A number may make a loop endless, and then a preview with no guard must not draw it.
        shape += &stage.guard_code();
        let mut literals = Vec::new();
        for tokens in stage.compiled_tokens() {
            let mut copied = tokens.start;
            let found = Literal::all(code, tokens.clone());
            for literal in found.iter().map(Some).chain([None]) {
                let end = literal.map_or(tokens.end, |literal| literal.tokens.start);
                if copied < end {
                    // A preview reuses the driver's warnings, so the lines must stay too.
                    let _ = write!(shape, "#{} {}", code.line_of(copied), &code.whole_text()[code.bytes(copied..end)]);
                }
                if let Some(literal) = literal {
                    shape += &literal.with_value("#");
                    copied = literal.tokens.end;
                }
            }
            literals.extend(found);
        }
        Self { values: literals.iter().map(|literal| literal.value).collect(), literals, shape }
    }

    /// Whether the two stages differ in nothing but these numbers.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.shape == other.shape
    }

    /// Has at most so many literals read from the `vec4` array `name`. `edited` has the indices of those that the user
    /// has changed, in order. They go first, and then those nearest to them, or else the last ones.
    pub fn lift(&self, stage: &Stage, name: &str, most: usize, edited: &[usize]) -> Option<Lifted> {
        if !stage.unit().errors.is_empty() {
            return None;
        }
        let mut edits = Edits::default();
        let roles = roles::assign(stage, &self.literals, &mut edits);
        let distance = |index: usize| {
            let next = edited.partition_point(|&edited| edited < index);
            let neighbours = edited[next.saturating_sub(1)..].iter().take(2);
            neighbours.map(|edited| edited.abs_diff(index)).min().unwrap_or(usize::MAX - index)
        };
        let is_wanted = |&index: &usize| match roles[index] {
            Role::Free | Role::Exponent => true,
            Role::BetterConstant => distance(index) == 0,
            Role::Constant => false,
        };
        let mut indices: Vec<_> = (0..self.literals.len()).filter(is_wanted).collect();
        indices.sort_by_key(|&index| distance(index));
        indices.truncate(most);
        indices.sort();
        for (slot, &index) in indices.iter().enumerate() {
            let literal = &self.literals[index];
            let element = format!("{name}[{}].{}", slot / 4, ["x", "y", "z", "w"][slot % 4]);
            edits.remove(literal.tokens.clone());
            edits.replace(literal.digits(), &literal.with_value(&element));
        }
        let header = stage.vec4_uniform(&format!("{name}[{}]", indices.len().div_ceil(4).max(1)));
        Some(Lifted {
            stage: stage.rewritten_with_same_calls(Rewrite { header, ..Rewrite::of(stage, edits) }),
            exponents: indices.iter().copied().filter(|&index| roles[index] == Role::Exponent).collect(),
            indices,
        })
    }
}
