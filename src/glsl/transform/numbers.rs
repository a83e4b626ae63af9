//! Makes a stage's float literals uniforms, so that a save which changes only those needs no compiler.

use std::collections::HashSet;

use crate::glsl::preprocess::scanner::tokens;
use crate::glsl::syntax::{Declaration, StatementKind, Tokens, Unit};
use crate::glsl::{Edits, Rewrite, Stage, TokenStream};

/// What the uniforms' names begin with.
pub const NUMBERS: &str = "shaderpad_numbers";

fn float(token: &str) -> Option<f32> {
    let is_number = token.starts_with(|c: char| c.is_ascii_digit() || c == '.') && !token.contains(['x', 'X']);
    (is_number && token.contains(['.', 'e', 'E'])).then(|| token.trim_end_matches(['f', 'F']).parse().ok())?
}

pub fn differ_only_in_numbers(a: &str, b: &str) -> bool {
    let shape = |text| tokens(text).map(|token| float(token).map_or(token, |_| "0.0"));
    a == b
        || a.lines().count() == b.lines().count()
            && a.lines().zip(b.lines()).all(|(a, b)| a == b || shape(a).eq(shape(b)))
}

/// A stage's float literals, with its macros expanded.
pub struct Numbers {
    places: Vec<usize>,
    pub values: Vec<f32>,
}

impl Numbers {
    pub fn of(stage: &Stage) -> Self {
        let (code, omitted) = (stage.code(), stage.omitted());
        let is_omitted = |token: usize| {
            let next = omitted.partition_point(|function| function.end <= token);
            omitted.get(next).is_some_and(|function| function.contains(&token))
        };
        let literals = (0..code.tokens.len()).filter_map(|token| Some((token, float(code.text(token))?)));
        let (places, values) = literals.filter(|&(token, _)| !is_omitted(token)).unzip();
        Self { places, values }
    }

    /// The stage with at most so many literals, those nearest to the one at `around`, read from the `vec4` array
    /// `name`. It comes with their indices.
    pub fn lift(&self, stage: &Stage, name: &str, most: usize, around: usize) -> Option<(Stage, Vec<usize>)> {
        if !stage.unit().errors.is_empty() {
            return None;
        }
        let mut edits = Edits::default();
        let fixed = fixed_tokens(stage.code(), stage.unit(), stage.version.is_es(), &mut edits);
        let mut lifted: Vec<_> = (0..self.places.len()).filter(|&index| !fixed[self.places[index]]).collect();
        lifted.sort_by_key(|index| index.abs_diff(around));
        lifted.truncate(most);
        lifted.sort();
        for (slot, &index) in lifted.iter().enumerate() {
            edits.replace(self.places[index], &format!("{name}[{}].{}", slot / 4, ["x", "y", "z", "w"][slot % 4]));
        }
        let header = stage.vec4_uniform(&format!("{name}[{}]", lifted.len().div_ceil(4).max(1)));
        Some((stage.rewritten(Rewrite { header, ..Rewrite::of(stage, edits) }), lifted))
    }
}

/// Marks the tokens that must stay constant, and has every other `const` variable lose that word.
fn fixed_tokens(code: &TokenStream, unit: &Unit, is_es: bool, edits: &mut Edits) -> Vec<bool> {
    let mut declarations: Vec<(&Declaration, bool)> = unit.globals().map(|global| (global, true)).collect();
    let mut constant = Vec::<Tokens>::new();
    for function in unit.functions() {
        constant
            .push(function.tokens.start..function.body.as_ref().map_or(function.tokens.end, |body| body.tokens.start));
        let Some(body) = &function.body else { continue };
        body.walk(&mut |statement| {
            match &statement.kind {
                StatementKind::Declaration(declaration) => declarations.push((declaration, false)),
                StatementKind::Label => constant.push(statement.tokens.clone()),
                _ => {}
            }
            for whole in statement.expressions() {
                whole.walk(&mut |part| match part.call(code) {
                    // Drivers multiply for a whole power, which many shaders count on for a negative base.
                    Some(("pow", [_, power]))
                        if power
                            .tokens
                            .clone()
                            .all(|at| float(code.text(at)).is_none_or(|number| number.fract() == 0.0)) =>
                    {
                        constant.push(power.tokens.clone())
                    }
                    _ => {}
                });
            }
        });
    }
    for (Declaration { kind, names, tokens }, _) in &declarations {
        constant.extend(kind.lengths.iter().chain(names.iter().flat_map(|name| &name.lengths)).cloned());
        constant.extend(kind.members.as_ref().map(|_| tokens.clone()));
    }
    let (mut fixed, mut needed) = (vec![false; code.tokens.len()], HashSet::new());
    let mut fix = |tokens: Tokens, needed: &mut HashSet<String>| {
        needed.extend(tokens.clone().map(|at| code.text(at).to_owned()));
        fixed[tokens].fill(true);
    };
    constant.into_iter().for_each(|tokens| fix(tokens, &mut needed));
    // A name is declared before it is used, so one walk backwards finds all that a constant is made of.
    declarations.sort_by_key(|(declaration, _)| std::cmp::Reverse(declaration.tokens.start));
    for (Declaration { kind, names, tokens }, is_global) in declarations {
        let is_const = kind.has(code, &["const"]);
        let is_plain = ["float", "vec", "mat"].iter().any(|start| kind.text(code).starts_with(start))
            && kind.lengths.is_empty()
            && names.iter().all(|name| name.lengths.is_empty() && !needed.contains(code.text(name.name)));
        if is_const && !is_plain || is_global && (is_es || kind.has(code, &["uniform", "layout"])) {
            fix(tokens.clone(), &mut needed);
        } else {
            kind.qualifiers.clone().filter(|&at| code.text(at) == "const").for_each(|at| edits.replace(at, ""));
        }
    }
    fixed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_floats_keeps_the_shape() {
        assert!(differ_only_in_numbers("x = 1.0 + .5e-3f;", "x = 20. + 1e2;"));
        for other in ["x = 1 + 2.0;", "x = -1.0 + 2.0;", "y = 1.0 + 2.0;", "x = 0x1e + 2.0;", "x = 1.0lf + 2.0;"] {
            assert!(!differ_only_in_numbers("x = 1.0 + 2.0;", other), "{other}");
        }
    }

    #[test]
    fn what_must_be_constant_is_left() {
        let code = "#define A 1.5\nconst float B = 2.5, B2 = B;\nconst float C = 3.5;\nconst float D = C;\nconst int N = int(D);\n\
                    uniform float u = 4.5;\nfloat t[N];\nvoid main() { const float e = A * B; t[0] = pow(e, 2.0) + pow(e, 2.2) + A; }";
        let stage = Stage::of_texts(&[("a", code)]);
        let numbers = Numbers::of(&stage);
        let lifted = |most, around| numbers.lift(&stage, "n", most, around).unwrap();
        let (preview, all) = lifted(99, 0);
        assert_eq!(all.iter().map(|&index| numbers.values[index]).collect::<Vec<_>>(), [2.5, 1.5, 2.2, 1.5]);
        assert_eq!(preview.text.matches("const").count(), 3, "{}", preview.text);
        assert_eq!(lifted(2, 6).1, [5, 6]);
    }
}
