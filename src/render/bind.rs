//! Decides what feeds each uniform: a built-in source, or a control and its first value.

use std::collections::HashMap;

use super::control::{Control, Shown};
use super::sources;
use crate::diagnostic::{Diagnostic, suggestion};
use crate::gl::Uniform;
use crate::glsl::{Declaration, Scalar, Stage, Type};
use crate::project::{Builtin, Entry, Hints, Override, Pass, Project, Setting, Slot, Uniforms, Value, split_element};

#[derive(Clone, Copy, Debug)]
pub enum Feed {
    Source(Builtin),
    /// An index into the pipeline's controls.
    Control(usize),
}

/// A pass that linked.
pub struct Linked<'a> {
    pub pass: &'a Pass,
    pub stages: &'a [Stage],
    pub uniforms: &'a [Uniform],
}

#[derive(Default)]
pub struct Bindings {
    /// For each pass, a feed for each of its uniforms.
    pub feeds: Vec<Vec<Feed>>,
    pub controls: Vec<Control>,
    pub shown: Vec<Shown>,
}

/// The variable that a member or an element belongs to.
pub fn root(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}

pub fn bind(
    project: &Project,
    passes: &[Linked],
    overrides: &[Override],
    diagnostics: &mut Vec<Diagnostic>,
) -> Bindings {
    let mut bindings = Bindings::default();
    // Each control as one pass sees it, with the pass and the uniform's index.
    let mut wanted = Vec::new();
    for (pass_index, linked) in passes.iter().enumerate() {
        let layers = Layers::new(project, linked, overrides, diagnostics);
        // Controls get their indices below, once those of all passes are known.
        let mut feeds = vec![Feed::Control(0); linked.uniforms.len()];
        let mut in_order: Vec<_> = linked.uniforms.iter().enumerate().collect();
        in_order.sort_by_key(|(_, uniform)| {
            layers.declarations.get(root(&uniform.name)).map_or(usize::MAX, |found| found.0)
        });
        for (index, uniform) in in_order {
            match layers.resolve(uniform) {
                Ok(Resolved::Control(control)) => wanted.push((control, pass_index, index)),
                Ok(Resolved::Source(source)) => {
                    feeds[index] = Feed::Source(source);
                    let shown = Shown { name: uniform.name.clone(), kind: uniform.kind, source };
                    if !bindings.shown.contains(&shown) {
                        bindings.shown.push(shown);
                    }
                }
                Err(error) => diagnostics.push(error),
            }
        }
        bindings.feeds.push(feeds);
    }

    // Passes share a control unless they disagree about it, when one saved value could not serve both.
    let mut agreed = HashMap::new();
    for (control, ..) in &wanted {
        let (first, same) = agreed.entry(control.slot.clone()).or_insert(((control.kind, control.base.clone()), true));
        *same &= first.0 == control.kind && first.1 == control.base;
    }
    let mut indices = HashMap::new();
    for (mut control, pass_index, index) in wanted {
        let pass = passes[pass_index].pass;
        if !agreed[&control.slot].1 {
            control.slot.pass = Some(pass.name.clone());
        }
        let table = if control.slot.pass.is_some() { &pass.uniforms } else { &project.uniforms };
        control.written = table.written(&control.slot.name, control.kind.components());
        bindings.feeds[pass_index][index] = Feed::Control(*indices.entry(control.slot.clone()).or_insert_with(|| {
            bindings.controls.push(control);
            bindings.controls.len() - 1
        }));
    }
    bindings
}

enum Resolved {
    Source(Builtin),
    Control(Control),
}

/// All that may speak of one pass's uniforms.
struct Layers<'a> {
    project: &'a Project,
    pass: &'a Pass,
    set_for_pass: Uniforms,
    set_for_all: Uniforms,
    comments: Uniforms,
    /// Each declaration, with its place in the order.
    declarations: HashMap<&'a str, (usize, &'a Declaration)>,
}

impl<'a> Layers<'a> {
    fn new(
        project: &'a Project,
        linked: &Linked<'a>,
        overrides: &[Override],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let set_for = |pass: Option<&String>| {
            let sets = overrides.iter().filter(|set| set.slot.pass.as_ref() == pass);
            Uniforms(
                sets.map(|set| (set.slot.name.clone(), Entry { setting: set.setting.clone(), span: None })).collect(),
            )
        };
        let (mut comments, mut declarations) = (Uniforms::default(), HashMap::new());
        for (order, declaration) in linked.stages.iter().flat_map(|stage| &stage.declarations).enumerate() {
            declarations.entry(declaration.name.as_str()).or_insert((order, declaration));
            match declaration.comment.as_ref().map_or(Ok(None), Hints::from_comment) {
                Ok(None) => {}
                Ok(Some(hints)) => {
                    let entry = Entry { setting: Setting::Control(hints), span: Some(declaration.span.clone()) };
                    comments.0.insert(declaration.name.clone(), entry);
                }
                Err(warning) => diagnostics.push(warning),
            }
        }
        let (set_for_pass, set_for_all) = (set_for(Some(&linked.pass.name)), set_for(None));
        Self { project, pass: linked.pass, set_for_pass, set_for_all, comments, declarations }
    }

    fn resolve(&self, uniform: &Uniform) -> Result<Resolved, Diagnostic> {
        let Uniform { name, kind, .. } = uniform;
        let own = [
            (&self.set_for_pass, true),
            (&self.set_for_all, false),
            (&self.pass.uniforms, true),
            (&self.project.uniforms, false),
        ];
        match own.iter().find_map(|(layer, _)| layer.about(name).next()) {
            Some((entry @ Entry { setting: Setting::Name(source), .. }, _)) => {
                return named_source(source, uniform, entry).map(Resolved::Source);
            }
            Some(_) => {}
            None => {
                if let Some(source) = Builtin::matching(name).filter(|&source| sources::misfit(source, *kind).is_none())
                {
                    return Ok(Resolved::Source(source));
                }
            }
        }

        let (mut merged, mut in_pass) = (Hints::default(), false);
        for (layer, of_pass) in own.into_iter().chain([(&self.comments, false)]) {
            for (entry, element) in layer.about(name) {
                let Setting::Control(hints) = &entry.setting else { continue };
                if let Some(value) = hints.value.as_ref().filter(|_| merged.value.is_none()) {
                    merged.value = self.fit(value, uniform, element).map_err(|message| entry.error(message))?;
                }
                in_pass |= of_pass && hints.value.is_some();
                merged.range = merged.range.or(hints.range);
                merged.color = merged.color.or(hints.color);
            }
        }
        let named_as_color =
            ["color", "colour", "tint", "albedo"].iter().any(|word| name.to_lowercase().contains(word));
        let can_be_color = [3, 4].map(|rows| Type::vector(Scalar::Float, rows)).contains(kind);
        Ok(Resolved::Control(Control {
            slot: Slot { pass: in_pass.then(|| self.pass.name.clone()), name: name.clone() },
            kind: *kind,
            base: merged
                .value
                .as_ref()
                .unwrap_or(&uniform.initial)
                .iter()
                .map(|&number| Control::nearest(*kind, number))
                .collect(),
            range: merged.range,
            color: can_be_color && merged.color.unwrap_or(named_as_color),
            written: None,
        }))
    }

    /// The uniform's part of `value`, which is for its whole array if `element` is given. A list may stop short.
    fn fit(
        &self,
        value: &[f64],
        Uniform { name, kind, .. }: &Uniform,
        element: Option<usize>,
    ) -> Result<Option<Value>, String> {
        let (count, given) = (kind.components(), value.len());
        let numbers = if count == 1 { "1 number".into() } else { format!("{count} numbers") };
        let array = split_element(name).map_or("", |(array, _)| array);
        // The driver's own count leaves out unused elements at the end.
        let length = self.declarations.get(array).and_then(|(_, declaration)| declaration.length);
        match (element, length) {
            (None, _) if given != count => {
                return Err(format!("`{name}` has type {kind}, which takes {numbers}, not {given}"));
            }
            (Some(_), _) if given % count != 0 => {
                return Err(format!(
                    "`{array}` is an array of {kind}, which takes {numbers} for each element, not {given} in all"
                ));
            }
            (Some(_), Some(length)) if given / count > length => {
                return Err(format!("`{array}` has {length} elements, not {}", given / count));
            }
            _ => {}
        }
        let Some(part) = value.chunks(count).nth(element.unwrap_or(0)) else { return Ok(None) };
        match part.iter().find(|&&number| kind.scalar != Scalar::Float && Control::nearest(*kind, number) != number) {
            Some(number) => Err(format!("`{name}` has type {kind}, which cannot hold {number}")),
            None => Ok(Some(part.to_vec())),
        }
    }
}

fn named_source(source: &str, uniform: &Uniform, entry: &Entry) -> Result<Builtin, Diagnostic> {
    let builtin = Builtin::named(source).ok_or_else(|| entry.error(unknown_source(source)))?;
    match sources::misfit(builtin, uniform.kind) {
        Some(wanted) => {
            Err(entry.error(format!("`{}` has type {}, but `{source}` needs {wanted}", uniform.name, uniform.kind)))
        }
        None => Ok(builtin),
    }
}

pub fn unknown_source(name: &str) -> String {
    format!("there is no source named `{name}`{}", suggestion(name, &Builtin::names()))
}
