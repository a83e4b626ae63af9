//! Gives the names in a uniform's expression their meanings, and fits its result to the uniform.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::feeds::{BindingScope, Feed};
use super::inactive;
use super::uniforms::{Resolved, Selected, UniformResolver};
use crate::diagnostic::{Diagnostic, suggestion};
use crate::gl::Uniform;
use crate::glsl::{Scalar, Type};
use crate::project::{Builtin, Entry, Setting, Value, split_element};
use crate::render::scene::builtins;
use crate::render::scene::expression::{Expression, ParseError};

/// An expression as it was written.
pub struct Written {
    pub text: String,
    /// Where its errors are shown.
    pub entry: Entry,
    /// The uniform's index, if the expression is for its whole array.
    pub element: Option<usize>,
}

/// The uniforms of all draws by name, optimised out or not, each with its draw. It is made when first needed.
#[derive(Default)]
pub struct AllUniforms(OnceCell<HashMap<String, Vec<(usize, Uniform)>>>);

impl BindingScope<'_> {
    pub(super) fn uniforms_by_name(&self) -> &HashMap<String, Vec<(usize, Uniform)>> {
        self.all_uniforms.0.get_or_init(|| {
            let mut all = HashMap::<_, Vec<(usize, Uniform)>>::new();
            for (draw, linked) in self.draws.iter().enumerate() {
                for uniform in linked.shader.uniforms.iter().cloned().chain(inactive::declared_uniforms(linked.stages))
                {
                    let namesakes = all.entry(uniform.name.clone()).or_default();
                    if namesakes.last().is_none_or(|(last, _)| *last != draw) {
                        namesakes.push((draw, uniform));
                    }
                }
            }
            all
        })
    }

    /// For suggestions.
    pub(super) fn source_names(&self) -> Vec<String> {
        let of_camera = |camera: &str| ["view", "projection", "eye"].map(|source| format!("{camera}.{source}"));
        let cameras = self.scene.cameras.iter().flat_map(|rig| of_camera(&rig.name));
        let resources = self.texture_names().chain(self.project.buffers.keys().map(String::as_str));
        resources.map(String::from).chain(cameras).chain(Builtin::names().map(String::from)).collect()
    }

    /// A source as an expression sees it.
    fn source(&self, name: &str) -> Option<(Resolved, Type)> {
        let vector = |rows| Type::vector(Scalar::Float, rows);
        if let Some(provider) = self.measured(name) {
            return Some((Resolved::Fed(Feed::Size(provider)), vector(2)));
        }
        if let Some(feed) = self.playback(name) {
            return Some((Resolved::Fed(feed), vector(1)));
        }
        let (source, camera) = self.builtin(name)?;
        Some((Resolved::Source(source, camera), builtins::usual_type(source)))
    }
}

/// The type of a value that only the project describes.
fn type_of(components: usize) -> Option<Type> {
    match components {
        1..=4 => Some(Type::vector(Scalar::Float, components)),
        9 | 16 => Some(Type::matrix(components.isqrt(), components.isqrt())),
        _ => None,
    }
}

/// The value of a GLSL expression of literals, such as an initialiser.
pub fn constant(text: &str, kind: Type) -> Option<Value> {
    let mut expression = Expression::<()>::default();
    let items = expression.parse(text, 0, &mut |_, _, _| Ok(None)).ok()?;
    let result = expression.construct(kind, &items).ok()?;
    Some(expression.finish(result).evaluate(|(), _| [0.0; 16])[..kind.components()].to_vec())
}

/// The expressions of the uniforms that it uses become part of it. `kind` is `None` if no shader gives a type.
pub fn compile(
    resolver: &UniformResolver,
    name: &str,
    kind: Option<Type>,
    written: &Written,
) -> Result<Expression<Resolved>, Diagnostic> {
    let mut expression = Expression::default();
    let result = Compiler::default().add(resolver, &mut expression, (name, kind), written, 0)?;
    Ok(expression.finish(result))
}

#[derive(Default)]
struct Compiler {
    /// The uniforms whose expressions are being read, outermost first.
    open: Vec<(String, Entry)>,
    /// The step of each name that has been looked up.
    steps: HashMap<String, usize>,
}

impl Compiler {
    fn add(
        &mut self,
        resolver: &UniformResolver,
        expression: &mut Expression<Resolved>,
        (name, kind): (&str, Option<Type>),
        written: &Written,
        depth: usize,
    ) -> Result<usize, Diagnostic> {
        if let Some(start) = self.open.iter().position(|(open, _)| open == name) {
            return Err(cycle_error(&self.open[start..]));
        }
        self.open.push((name.to_owned(), written.entry.clone()));
        let items = expression.parse(&written.text, depth, &mut |expression, name, depth| {
            if let Some(&step) = self.steps.get(name) {
                return Ok(Some(step));
            }
            let step = self.lookup(resolver, expression, name, depth)?;
            self.steps.extend(step.map(|step| (name.to_owned(), step)));
            Ok(step)
        });
        self.open.pop();
        let result = items.and_then(|items| {
            if let (Some(kind), Some((array, _)), [_, _, ..]) = (kind, split_element(name), &items[..])
                && let Some(length) = resolver.array_length(array)
                && let given = expression.components(&items).len() / kind.components()
                && given > length
            {
                return Err(ParseError::Placed(
                    written.entry.error(format!("`{array}` has {length} elements, not {given}")).into(),
                ));
            }
            Ok(fit(expression, &items, (name, kind), written.element)?)
        });
        result.map_err(|error| match error {
            ParseError::Placed(error) => *error,
            ParseError::Invalid(cause) => written.entry.error(format!("in the expression for `{name}`: {cause}")),
            ParseError::UnknownName(unknown) => written.entry.error(unknown_name(resolver, &unknown, &written.text)),
        })
    }

    /// The source of this name, else the draw's own uniform, else another draw's, else one that only the project has.
    fn lookup(
        &mut self,
        resolver: &UniformResolver,
        expression: &mut Expression<Resolved>,
        name: &str,
        depth: usize,
    ) -> Result<Option<usize>, ParseError> {
        let scope = resolver.scope;
        if let Some((source, kind)) = scope.source(name) {
            return Ok(Some(expression.variable(source, kind)));
        }
        let namesakes = scope.uniforms_by_name().get(name).map_or(&[][..], Vec::as_slice);
        let own = namesakes.iter().find(|(draw, _)| std::ptr::eq(&scope.draws[*draw], resolver.linked));
        let entry = resolver.ranked_entries().find_map(|(entries, _)| entries.0.get(name));
        let other;
        let (resolver, mut uniform) = match (own.or(namesakes.first()), entry) {
            (Some((draw, uniform)), None) if own.is_none() => {
                // Errors in its comments are reported when that draw is bound.
                other = Box::new(UniformResolver::new(scope, &scope.draws[*draw], &mut Vec::new()));
                (&*other, uniform.clone())
            }
            (Some((_, uniform)), _) => (resolver, uniform.clone()),
            (None, Some(entry @ Entry { setting: Setting::Name(text), .. })) => {
                let written = Written { text: text.clone(), entry: entry.clone(), element: None };
                return Ok(Some(self.add(resolver, expression, (name, None), &written, depth)?));
            }
            (None, Some(Entry { setting: Setting::Control(hints), .. })) => {
                let keyed = hints.keyframes.as_ref().map(|keyframes| keyframes.components());
                let count = hints.value.as_ref().map(Vec::len).or(keyed).unwrap_or(1);
                let kind =
                    type_of(count).ok_or(format!("`{name}` has {count} numbers, so it is no vector or matrix"))?;
                (resolver, Uniform::inactive(name, kind))
            }
            (None, None) => return Ok(None),
        };
        if uniform.opaque.is_some() {
            return Err(format!("`{name}` is a sampler or an image, and has no value").into());
        }
        resolver.read_initialiser(&mut uniform);
        Ok(Some(match resolver.select(&uniform)? {
            Selected::Resolved(Resolved::Fed(Feed::Material(..))) => {
                return Err(
                    format!("`{name}` differs between the parts of a model; compute with it in the shader").into()
                );
            }
            Selected::Resolved(resolved) => expression.variable(resolved, uniform.kind),
            Selected::Expression(written) => {
                self.add(resolver, expression, (name, Some(uniform.kind)), &written, depth)?
            }
        }))
    }
}

/// The error is the same whichever uniform of the cycle is read first, so it is reported once.
fn cycle_error(cycle: &[(String, Entry)]) -> Diagnostic {
    let first = (0..cycle.len()).min_by_key(|&index| &cycle[index].0).unwrap_or(0);
    let others: Vec<_> = (1..=cycle.len()).map(|nth| cycle[(first + nth) % cycle.len()].0.as_str()).collect();
    let (name, entry) = &cycle[first];
    entry.error(format!("expressions form a cycle: `{name}` uses `{}`", others.join("`, which uses `")))
}

fn unknown_name(resolver: &UniformResolver, name: &str, text: &str) -> String {
    let scope = resolver.scope;
    if scope.resource(name).is_some() {
        return format!("`{name}` is a texture, a target or a buffer, and has no value; did you mean `{name}.size`?");
    }
    let in_project = resolver.ranked_entries().flat_map(|(entries, _)| entries.0.keys());
    let mut known = scope.source_names();
    known.extend(scope.uniforms_by_name().keys().chain(in_project).cloned());
    known.sort();
    let advice = suggestion(name, &known.iter().map(String::as_str).collect::<Vec<_>>());
    let kinds = if name == text { "source, texture, target or buffer" } else { "source or uniform" };
    format!("there is no {kinds} named `{name}`{advice}")
}

/// Makes the uniform's value of the items of an expression's list.
fn fit(
    expression: &mut Expression<Resolved>,
    items: &[usize],
    (name, kind): (&str, Option<Type>),
    element: Option<usize>,
) -> Result<usize, String> {
    let components = expression.components(items);
    let given = components.len();
    let single = if let [item] = *items { Some(expression.kind(item)) } else { None };
    let Some(kind) = kind.or(single).or(type_of(given)) else {
        // Its list may be for an array.
        return Ok(expression.number(0.0));
    };
    let count = kind.components();
    let is_for_each_element = single.is_some() || element.is_none();
    if given == count && is_for_each_element || kind.is_matrix() && single.is_some_and(Type::is_matrix) {
        return expression.construct(kind, items);
    }
    match element {
        Some(index) if given.is_multiple_of(count) => {
            let part = match components.chunks(count).nth(index) {
                Some(part) => expression.gather(kind, part.iter().copied()),
                None => expression.number(0.0),
            };
            expression.construct(kind, &[part])
        }
        _ => {
            let found = single.map_or(format!("{given} numbers"), |single| format!("a {single}"));
            Err(format!("`{name}` has type {kind}, but this gives {found}"))
        }
    }
}
