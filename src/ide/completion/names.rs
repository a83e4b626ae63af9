//! The names that are in scope: the code's own, the host's, and GLSL's.

use foldhash::{HashMap, HashSet};

use super::Completion;
use crate::glsl::KEYWORDS;
use crate::glsl::analysis::{Component, DataType, Storage, Symbol, as_written};
use crate::glsl::port::sampling_function;
use crate::ide::cursor::Surroundings;
use crate::ide::declarations::{Head, macro_line, typed};
use crate::ide::text::{has_letters, shortened};
use crate::ide::{SymbolKind, descriptions, doc_comments, is_users};

/// Of functions and global declarations.
const MANY_ITEMS: usize = 300;
const MAX_MACRO_BYTES: usize = 120;
const OLD_FUNCTIONS: [&str; 4] = ["texture2D", "texture2DLod", "texture2DProj", "textureCube"];

/// Ranks.
const LOCAL: u8 = 0;
const GLOBAL: u8 = 1;
const BUILT_IN: u8 = 2;

/// `begun` is the part of a name that stands before the cursor.
pub fn in_scope(around: &Surroundings, begun: &str) -> Vec<Completion> {
    // The editor would drop the others, and in a long shader sending them takes most of the time.
    let begun = if around.stage().unit().items.len() > MANY_ITEMS { begun } else { "" };
    let symbols = around.scope.visible_symbols().filter(|symbol| has_letters(symbol.name, begun));
    let mut all: Vec<_> = symbols.filter_map(|symbol| variable(around, symbol)).collect();
    all.extend(functions(around, begun));
    all.extend(macros(around, false));
    all.extend(built_ins(around));
    let is_offered = |name: &&str| match DataType::named(name) {
        Some(DataType::Opaque(_)) => !around.scope.is_in_function(),
        Some(DataType::Numeric(numeric)) if numeric.component == Component::Double => {
            around.stage().version.number >= 400
        }
        _ => true,
    };
    all.extend(
        DataType::built_in_names().filter(is_offered).map(|name| Completion::new(name, SymbolKind::Type, BUILT_IN)),
    );
    let keywords = KEYWORDS.split(' ').chain(["true", "false"]);
    all.extend(keywords.map(|word| Completion::new(word, SymbolKind::Keyword, BUILT_IN)));

    all.retain(|completion| has_letters(&completion.label, begun));

    let mut seen = HashSet::default();
    let is_first: Vec<_> = all.iter().map(|completion| seen.insert(completion.label.as_str())).collect();
    all.into_iter().zip(is_first).filter(|(_, is_first)| *is_first).map(|(completion, _)| completion).collect()
}

/// Porting adds such names for its own use.
fn is_internal(name: &str, is_added: bool) -> bool {
    name.starts_with("shaderpad_") || name.starts_with("SHADERPAD_") || is_added && name.ends_with('_')
}

fn variable(around: &Surroundings, symbol: &Symbol) -> Option<Completion> {
    let name = as_written(symbol.name);
    let place =
        symbol.token.and_then(|token| around.stage().code().span(token)).filter(|place| is_users(&place.source));
    if is_internal(&name, place.is_none()) || symbol.token.is_some_and(|token| token >= around.position) {
        return None;
    }
    let (kind, detail) = match symbol.storage {
        Storage::Type => (SymbolKind::Struct, format!("struct {name}")),
        Storage::Uniform => (SymbolKind::Variable, format!("uniform {}", typed(&symbol.data_type, &name))),
        Storage::Constant => (SymbolKind::Constant, format!("const {}", typed(&symbol.data_type, &name))),
        _ => (SymbolKind::Variable, typed(&symbol.data_type, &name)),
    };
    let documentation = match &place {
        Some(place) => doc_comments::of_variable(place),
        None => descriptions::host_variable(&name).map(|host| host.meaning.to_owned()),
    };
    Some(Completion::new(name, kind, if symbol.is_global { GLOBAL } else { LOCAL }).described(detail, documentation))
}

/// One for each name.
fn functions(around: &Surroundings, begun: &str) -> Vec<Completion> {
    let stage = around.stage();
    let mut all = Vec::new();
    let mut overloads: HashMap<&str, (usize, usize)> = HashMap::default();
    for (function, _) in around.scope.own_functions() {
        let name = stage.code().text(function.name);
        if is_internal(name, false) || name == "main" || !has_letters(name, begun) {
            continue;
        }
        let (_, count) = overloads.entry(name).or_insert((all.len(), 0));
        *count += 1;
        if *count == 1 {
            let (head, comment) = (Head::of_function(stage, function), doc_comments::of_function(stage, function));
            all.push(Completion::new(as_written(name), SymbolKind::Function, GLOBAL).described(head.label(), comment));
        }
    }
    for (index, count) in overloads.into_values().filter(|(_, count)| *count > 1) {
        *all[index].detail.get_or_insert_default() += &format!(" and {} more", count - 1);
    }
    all
}

/// In a directive, those that are only tested are of use too.
pub fn macros(around: &Surroundings, is_in_directive: bool) -> Vec<Completion> {
    let mut seen = HashSet::default();
    let mut all = Vec::new();
    for definition in around.view.indexed.macros().iter().rev() {
        let (name, place) = (definition.name.as_str(), &definition.place);
        let is_later = place.source.path == around.view.source().path && place.range.start > around.offset;
        let is_flag = definition.body.is_empty() && definition.parameters.is_none();
        if !is_later && (is_in_directive || !is_flag) && !is_internal(name, false) && seen.insert(name) {
            let detail = shortened(macro_line(definition), MAX_MACRO_BYTES);
            let rank = if place.range.is_empty() { BUILT_IN } else { GLOBAL };
            all.push(Completion::new(name, SymbolKind::Macro, rank).described(detail, doc_comments::of_macro(place)));
        }
    }
    if is_in_directive {
        let tested = around.stage().tested_macros().filter(|name| seen.insert(name));
        all.extend(tested.map(|name| Completion::new(name, SymbolKind::Macro, GLOBAL)));
    }
    all
}

fn built_ins(around: &Surroundings) -> Vec<Completion> {
    let (stage, scope) = (around.stage(), &around.scope);
    // Shadertoy's code is ported too, and has none of the old names.
    let is_old = stage.is_ported() && stage.host_names.is_empty();
    let old =
        OLD_FUNCTIONS.into_iter().filter_map(|name| Some((name, descriptions::built_in(&sampling_function(name)?)?)));
    let mut all = Vec::new();
    for (name, known) in descriptions::built_ins().chain(old.take(if is_old { OLD_FUNCTIONS.len() } else { 0 })) {
        let (kind, detail) = match scope.built_in_variable(name) {
            Some(_) if is_old && name == "gl_FragColor" => (SymbolKind::Variable, typed(&DataType::VEC4, name)),
            _ if known.is_deprecated() => continue,
            Some(symbol) => (SymbolKind::Variable, typed(&symbol.data_type, name)),
            None if scope.has_built_in_function(name) || OLD_FUNCTIONS.contains(&name) => {
                (SymbolKind::Function, format!("{name}{}", known.lists.replace(")(", ") or (")))
            }
            None => continue,
        };
        all.push(Completion::new(name, kind, BUILT_IN).described(detail, Some(known.meaning.into())));
    }
    all
}
