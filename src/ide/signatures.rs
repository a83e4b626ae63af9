//! The signatures of the call that is being typed.

use super::cursor::{Cursor, Surroundings};
use super::declarations::{Head, typed};
use super::text::{self, Token};
use super::{IndexedShaderSet, descriptions, doc_comments};
use crate::glsl::analysis::{Component, DataType, Numeric, Signature, Storage, as_written};

/// Arguments beyond these do not help to choose an overload.
const TYPED_ARGUMENTS: usize = 8;
/// Of the calls around the cursor, innermost first.
const MAX_CALLS: usize = 16;

pub struct SignatureHelp {
    pub overloads: Vec<Overload>,
    /// The one that best fits the arguments so far.
    pub active: usize,
    /// The index of the argument at the cursor.
    pub argument: usize,
}

pub struct Overload {
    pub label: String,
    /// Each is a part of the label.
    pub parameters: Vec<String>,
    /// Markdown.
    pub documentation: Option<String>,
    types: Vec<DataType>,
}

impl Overload {
    fn new(head: Head, types: Vec<DataType>, documentation: Option<String>) -> Self {
        Self { label: head.label(), parameters: head.parameters, documentation, types }
    }
}

pub fn signature_help(shader_set: &IndexedShaderSet, cursor: &Cursor) -> Option<SignatureHelp> {
    let open = text::open_parentheses(&cursor.before);
    if cursor.comment.is_some() || open.is_empty() {
        return None;
    }
    let around = cursor.surroundings(shader_set)?;
    open.into_iter().take(MAX_CALLS).find_map(|open| {
        let (name, before) = cursor.before[..open].split_last()?;
        let is_declared = before.last().is_some_and(|last| last.text == "define" || around.scope.is_type(last.text));
        let overloads = if is_declared { Vec::new() } else { overloads(&around, name.text) };
        let finished = finished_arguments(&cursor.before[open + 1..]);
        let types: Vec<_> = finished.iter().take(TYPED_ARGUMENTS).map(|argument| around.type_of(argument)).collect();
        let misfits = |overload: &Overload| {
            let pairs = overload.types.iter().zip(&types);
            let wrong = pairs.filter(|(taken, given)| given.as_ref().is_some_and(|given| !given.agrees_with(taken)));
            (!finished.is_empty() && overload.parameters.len() <= finished.len(), wrong.count())
        };
        let active = (0..overloads.len()).min_by_key(|&index| misfits(&overloads[index]))?;
        Some(SignatureHelp { overloads, active, argument: finished.len() })
    })
}

/// Those that a comma follows.
fn finished_arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let mut arguments: Vec<_> = tokens
        .split(|token| {
            depth += token.nesting();
            depth == 0 && token.text == ","
        })
        .collect();
    arguments.pop();
    arguments
}

fn overloads(around: &Surroundings, name: &str) -> Vec<Overload> {
    let (stage, scope) = (around.stage(), &around.scope);
    if let Some(definition) = around.view.indexed.macros().iter().rfind(|known| known.name == name) {
        let Some(parameters) = definition.parameters.clone() else {
            // It may be another name for a function.
            return functions(around, &definition.body);
        };
        let head = Head { start: name.into(), parameters };
        return vec![Overload::new(head, Vec::new(), doc_comments::of_macro(&definition.place))];
    }
    let own_type = scope.own_symbol(&around.ported(name)).filter(|symbol| symbol.storage == Storage::Type);
    match own_type.map(|symbol| symbol.data_type.clone()).or_else(|| DataType::named(name)) {
        Some(DataType::Struct(definition)) => {
            let fields = definition.fields.iter().map(|field| typed(&field.data_type, &as_written(&field.name)));
            let comment = stage.code().span(definition.token).as_ref().and_then(doc_comments::of_variable);
            vec![Overload::new(Head { start: name.into(), parameters: fields.collect() }, Vec::new(), comment)]
        }
        Some(made) => constructors(name, &made),
        None => functions(around, name),
    }
}

fn functions(around: &Surroundings, name: &str) -> Vec<Overload> {
    let (stage, ported) = (around.stage(), around.ported(name));
    let mut found = Vec::new();
    for (function, signature) in around.scope.own_functions() {
        if stage.code().text(function.name) == ported {
            let comment = doc_comments::of_function(stage, function);
            found.push(Overload::new(
                Head::of_function(stage, function),
                signature.types().cloned().collect(),
                comment,
            ));
        }
    }
    let present = as_written(&ported);
    let meaning = descriptions::built_in(&present).map(|known| known.meaning.to_owned());
    let mut built_in = around.scope.built_in_overloads(&present);
    // Of all the kinds of texture, this is the usual one.
    built_in.sort_by_key(|overload| overload.types().next() != Some(&DataType::Opaque("sampler2D")));
    for (head, signature) in built_in_heads(name, &present, &built_in) {
        found.push(Overload::new(head, signature.types().cloned().collect(), meaning.clone()));
    }
    found
}

/// The usual ways to make a vector or a matrix.
fn constructors(name: &str, made: &DataType) -> Vec<Overload> {
    let Some((element, Some(count))) = made.element() else { return Vec::new() };
    let overload = |parts: Vec<(DataType, String)>| {
        let parameters = parts.iter().map(|(data_type, name)| typed(data_type, name)).collect();
        let types = parts.into_iter().map(|(data_type, _)| data_type).collect();
        Overload::new(Head { start: name.into(), parameters }, types, None)
    };
    let Some(whole) = made.numeric().filter(|whole| !whole.is_matrix()) else {
        return vec![overload((0..count).map(|nth| (element.clone(), format!("column{nth}"))).collect())];
    };
    let part = |axes: std::ops::Range<usize>| {
        (Numeric::vector(whole.component, axes.len() as u8).into(), "xyzw"[axes].to_owned())
    };
    let with_first = |first: usize| std::iter::once(0..first).chain((first..count).map(|axis| axis..axis + 1));
    (1..count).map(|first| overload(with_first(first).map(part).collect())).collect()
}

/// `name` is as the user spells it, and `present` as today's GLSL does. Overloads for doubles are left out unless they
/// come first.
pub(super) fn built_in_heads<'a>(name: &str, present: &str, overloads: &[&'a Signature]) -> Vec<(Head, &'a Signature)> {
    let is_double = |data_type: &DataType| data_type.numeric().is_some_and(|of| of.component == Component::Double);
    let wants_doubles = overloads.first().is_some_and(|first| first.types().any(is_double));
    let usual = overloads.iter().filter(|overload| wants_doubles || !overload.types().any(is_double));
    let head = |signature: &&'a Signature| {
        let names = descriptions::built_in(present).map(|known| known.parameters(signature.parameters.len()));
        (Head::of_built_in(name, signature, &names.unwrap_or_default()), *signature)
    };
    usual.map(head).collect()
}
