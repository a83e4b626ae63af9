//! Finds the numbers that have a name, by `#define` or a top-level `const`, and makes them uniforms.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::literal::{self, Literal};
use super::roles::{self, Role};
use crate::diagnostic::{Source, Span};
use crate::glsl::preprocess::scanner::Scanner;
use crate::glsl::stage::directive_lines;
use crate::glsl::{Edits, Rewrite, Scalar, Stage, Type};
use crate::project::{Value, widen};

/// What the uniforms' names begin with. The constant's index follows.
const UNIFORM: &str = "shaderpad_constant";

/// A number or a vector of numbers that has a name.
#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub kind: Type,
    pub value: Value,
    /// Each component, with its sign.
    literals: Vec<Span>,
}

/// A file, and a byte of it.
type Position = (PathBuf, usize);

/// A token that is a component of a constant.
struct Use {
    token: usize,
    constant: usize,
    component: usize,
    /// Its index among the stage's literals.
    literal: usize,
}

/// A constant as one stage sees it.
struct Seen {
    constant: Constant,
    is_used: bool,
    /// Whether the preprocessor or the compiler needs its value.
    is_fixed: bool,
}

impl Constant {
    /// Those that some of these stages use, and that all of them could read from a uniform. In the order written.
    pub fn all<'a>(stages: impl Iterator<Item = &'a Stage>) -> Vec<Self> {
        let mut all: Vec<Seen> = Vec::new();
        let mut indices = HashMap::new();
        for seen in stages.flat_map(survey) {
            let index = *indices.entry(seen.constant.position()).or_insert(all.len());
            match all.get_mut(index) {
                Some(known) => {
                    known.is_used |= seen.is_used;
                    known.is_fixed |= seen.is_fixed;
                }
                None => all.push(seen),
            }
        }
        // A name that one file defines twice stands for the first.
        let mut names = HashSet::new();
        let free = all.into_iter().filter(|seen| seen.is_used && !seen.is_fixed).map(|seen| seen.constant);
        free.filter(|constant| names.insert((constant.owner(), constant.name.clone()))).collect()
    }

    /// The name of its file, or of its tab in Shadertoy's JSON.
    pub fn owner(&self) -> String {
        let source = &self.literals[0].source;
        source.label().map_or_else(|| source.path.file_name().unwrap_or_default().display().to_string(), Into::into)
    }

    /// The index of the constant that this uniform stands for.
    pub fn index_of_uniform(name: &str) -> Option<usize> {
        name.strip_prefix(UNIFORM)?.parse().ok()
    }

    pub fn uniform(index: usize) -> String {
        format!("{UNIFORM}{index}")
    }

    /// The literals that differ from `value`, each with its new text.
    pub fn replacements(&self, value: &[f64]) -> Vec<(Span, String)> {
        let mut all = Vec::new();
        for ((span, old), &new) in self.literals.iter().zip(&self.value).zip(value) {
            let written = &span.source.text[span.range.clone()];
            let suffix = &written[written.trim_end_matches(['f', 'F', 'u', 'U']).len()..];
            let number = if self.kind.scalar == Scalar::Float { format!("{:?}", new as f32) } else { new.to_string() };
            if new != *old {
                all.push((span.clone(), number + suffix));
            }
        }
        all
    }

    /// The stage with each of `constants` that it uses read from a uniform. `None` if it uses none.
    pub fn lift(constants: &[Self], stage: &Stage) -> Option<Stage> {
        if constants.is_empty() {
            return None;
        }
        let literals = literals_of(stage);
        let uses = uses(stage, &literals, constants.iter());
        if uses.is_empty() {
            return None;
        }
        let mut edits = Edits::default();
        roles::assign(stage, &literals, &mut edits);
        let mut is_used = vec![false; constants.len()];
        for Use { token, constant: index, component, .. } in uses {
            let Self { kind, literals, .. } = &constants[index];
            let swizzle = if kind.rows > 1 { [".x", ".y", ".z", ".w"][component] } else { "" };
            // The sign that is written stays in the code, and the uniform has one too.
            let written = &literals[component];
            let sign = if written.source.text[written.range.clone()].starts_with('-') { "-" } else { "" };
            edits.replace(token, &format!("({sign}{}{swizzle})", Self::uniform(index)));
            is_used[index] = true;
        }
        let precision = if stage.version.is_es() { "highp " } else { "" };
        let declaration =
            |index: usize| format!("uniform {precision}{} {};", constants[index].kind, Self::uniform(index));
        let header = (0..constants.len()).filter(|&index| is_used[index]).map(declaration).collect();
        Some(stage.rewritten_with_same_calls(Rewrite { header, ..Rewrite::of(stage, edits) }))
    }

    fn position(&self) -> Position {
        end_of(&self.literals[0])
    }

    /// `bytes` are those of its value. Anything but a number, or a constructor of numbers, is no constant.
    fn parse(name: &str, source: &Arc<Source>, bytes: Range<usize>, mut is_float: bool) -> Option<Self> {
        let text = source.text.get(..bytes.end)?;
        let code = Scanner::starting_at(text, bytes.start).filter(|(kind, _)| kind.is_code());
        let tokens: Vec<_> = code.map(|(_, bytes)| (&text[bytes.clone()], bytes)).collect();
        let mut rest = &tokens[..];
        while let [("(", _), inner @ .., (")", _)] = rest {
            rest = inner;
        }
        let mut most = 1;
        if let [(constructor, _), ("(", _), inner @ .., (")", _)] = rest {
            match *constructor {
                "float" | "vec2" | "vec3" | "vec4" => is_float = true,
                "ivec2" | "ivec3" | "ivec4" => {}
                _ => return None,
            }
            most = 4;
            rest = inner;
        }
        let (mut value, mut literals, mut scalars) = (Value::new(), Vec::new(), Vec::new());
        for argument in rest.split(|(token, _)| *token == ",") {
            let (sign, (digits, last)) = match argument {
                [number] | [("+", _), number] => (1.0, number),
                [("-", _), number] => (-1.0, number),
                _ => return None,
            };
            let (scalar, number) = literal::parse(digits)?;
            if !number.is_finite() || scalar == Scalar::Uint && (sign < 0.0 || is_float) {
                return None;
            }
            scalars.push(if is_float { Scalar::Float } else { scalar });
            value.push(sign * widen(number));
            literals.push(Span::new(source, argument[0].1.start..last.end));
        }
        if value.len() > most || scalars.iter().any(|&scalar| scalar != scalars[0]) {
            return None;
        }
        Some(Self { name: name.into(), kind: Type::vector(scalars[0], value.len()), value, literals })
    }
}

/// A literal ends at the same place with its sign and without.
fn end_of(span: &Span) -> Position {
    (span.source.path.clone(), span.range.end)
}

fn literals_of(stage: &Stage) -> Vec<Literal> {
    stage.compiled_tokens().into_iter().flat_map(|tokens| Literal::all(stage.code(), tokens)).collect()
}

fn uses<'a>(stage: &Stage, literals: &[Literal], constants: impl Iterator<Item = &'a Constant>) -> Vec<Use> {
    let mut components = HashMap::new();
    for (index, constant) in constants.enumerate() {
        components
            .extend(constant.literals.iter().enumerate().map(|(component, span)| (end_of(span), (index, component))));
    }
    let found = |(index, literal): (usize, &Literal)| {
        let token = literal.digits();
        let &(constant, component) = components.get(&end_of(&origin(stage, token)?))?;
        Some(Use { token, constant, component, literal: index })
    };
    literals.iter().enumerate().filter_map(found).collect()
}

/// Where a token is written.
fn origin(stage: &Stage, token: usize) -> Option<Span> {
    stage.code().definition(token).or_else(|| stage.code().span(token))
}

/// The macros of all branches, taken or not.
fn macros(stage: &Stage) -> Vec<Seen> {
    let mut constants = Vec::new();
    let mut bodies = HashMap::<&str, Vec<&str>>::new();
    for source in stage.sources.iter().filter(|source| !source.is_added()) {
        for line in directive_lines(&source.text) {
            let [("define", _), (name, at), body @ ..] = &line[..] else { continue };
            bodies.entry(*name).or_default().extend(body.iter().map(|(token, _)| *token));
            // With no blank before its value, the macro takes arguments.
            if let Some(((_, start), (last, last_start))) = body.first().zip(body.last())
                && *start > at + name.len()
            {
                constants.extend(Constant::parse(name, source, *start..last_start + last.len(), false));
            }
        }
    }
    let mut tested = HashSet::new();
    let mut pending: Vec<_> = stage.tested_macros().collect();
    while let Some(name) = pending.pop() {
        tested.insert(name);
        pending.extend(bodies.remove(name).unwrap_or_default());
    }
    let seen =
        |constant: Constant| Seen { is_fixed: tested.contains(constant.name.as_str()), is_used: false, constant };
    constants.into_iter().map(seen).collect()
}

/// The top-level `const` variables that something reads.
fn variables(stage: &Stage) -> Vec<Constant> {
    let code = stage.code();
    let mut constants = Vec::new();
    let mut last_mentions = None;
    for global in stage.unit().globals().filter(|global| global.kind.has(code, &["const"])) {
        let last_mentions: &HashMap<&str, usize> =
            last_mentions.get_or_insert_with(|| code.names().map(|(token, name)| (name, token)).collect());
        for declarator in &global.names {
            let name = code.text(declarator.name);
            if let Some(span) = declarator.value.as_ref().and_then(|value| code.span_of(value.tokens.clone()))
                && !span.source.is_added()
                && last_mentions.get(name) != Some(&declarator.name)
            {
                let is_float = global.kind.text(code) == "float";
                let name = name.trim_end_matches(crate::glsl::port::RENAMED);
                constants.extend(Constant::parse(name, &span.source, span.range.clone(), is_float));
            }
        }
    }
    constants
}

fn survey(stage: &Stage) -> Vec<Seen> {
    let mut all = macros(stage);
    all.extend(variables(stage).into_iter().map(|constant| Seen { constant, is_used: false, is_fixed: false }));
    let file_order = |span: &Span| stage.sources.iter().position(|source| source.path == span.source.path);
    all.sort_by_cached_key(|Seen { constant, .. }| (file_order(&constant.literals[0]), constant.literals[0].range.end));
    if all.is_empty() {
        return all;
    }
    let literals = literals_of(stage);
    let uses = uses(stage, &literals, all.iter().map(|seen| &seen.constant));
    if uses.is_empty() {
        return all;
    }
    let roles = roles::assign(stage, &literals, &mut Edits::default());
    for Use { token, constant, literal, .. } in uses {
        // A transform may have put other text in its place, or beside it.
        let is_as_written = origin(stage, token)
            .is_some_and(|span| span.source.text.get(span.range.clone()) == Some(stage.code().text(token)));
        all[constant].is_used = true;
        all[constant].is_fixed |= roles[literal] == Role::Constant || !is_as_written || !stage.unit().errors.is_empty();
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn constants(text: &str) -> Vec<Constant> {
        Constant::all([&Stage::of_texts(&[("a.frag", text)])].into_iter())
    }

    #[test]
    fn only_numbers_that_may_vary_are_offered() {
        let text = "#define A (-1.5)\n#define SUM 1. + 2.\n#define F(x) 2.\n#define UNUSED 1.\n#define INNER 2\n\
            #define OUTER INNER\n#define LENGTH 2\nconst float b = 2, idle = 1.;\nconst ivec2 c = ivec2(1, -2);\nout float o;\n\
            #if OUTER\nvoid main() { const float local = 1.; float list[LENGTH]; o = A + SUM + F(0) + b + c.x + local + INNER; }\n#endif";
        let found: Vec<_> = constants(text)
            .iter()
            .map(|Constant { name, kind, value, .. }| format!("{kind} {name} {value:?}"))
            .collect();
        assert_eq!(found, ["float A [-1.5]", "float b [2.0]", "ivec2 c [1.0, -2.0]"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_written_value_reads_back(old in "[-+]?[0-9]?\\.[0-9]f?", new in prop::num::f32::NORMAL | prop::num::f32::ZERO) {
            let mut text = format!("#define A vec2(1, {old})\nout vec2 o;\nvoid main() {{ o = 1.-A; }}");
            let value = [1.0, widen(new)];
            for (span, literal) in constants(&text)[0].replacements(&value) {
                text.replace_range(span.range, &literal);
            }
            prop_assert_eq!(&constants(&text)[0].value, &value);
        }
    }
}
