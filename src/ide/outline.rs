//! What a file declares outside its functions.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::declarations::{Head, code_text};
use super::text::{has_letters, line_end};
use super::{IndexedShaderSet, SymbolKind, is_users};
use crate::diagnostic::{Source, Span};
use crate::glsl::analysis::as_written;
use crate::glsl::scanner::is_name;
use crate::glsl::syntax::{Declaration, Item, Tokens};
use crate::glsl::{Stage, words};

const MAX_FOUND: usize = 2000;

#[derive(Debug)]
pub struct OutlineSymbol {
    pub name: String,
    pub kind: SymbolKind,
    /// Its type or its signature.
    pub detail: String,
    /// Of all of its declaration. They hold those of its name.
    pub bytes: Range<usize>,
    pub name_bytes: Range<usize>,
    pub fields: Vec<OutlineSymbol>,
}

/// In the order of the text, with all that any stage sees.
pub fn outline(shader_set: &IndexedShaderSet, path: &Path) -> Vec<OutlineSymbol> {
    let mut all: Vec<_> =
        shader_set.views(path).flat_map(|view| Outliner { stage: view.stage(), path: view.path() }.symbols()).collect();
    all.sort_by_key(|symbol| symbol.name_bytes.start);
    all.dedup_by(|a, b| a.name_bytes == b.name_bytes && a.name == b.name);
    all
}

/// Those whose names have the letters of `query` in order, in any case. Each file is read by itself.
pub fn search_symbols(sources: impl Iterator<Item = Arc<Source>>, query: &str) -> Vec<(Arc<Source>, OutlineSymbol)> {
    let matches = |name: &str| has_letters(name, query);
    let in_file = |source: Arc<Source>| {
        let stage = Stage::alone(&source);
        let mut symbols =
            stage.map(|stage| Outliner { stage: &stage, path: &source.path }.symbols()).unwrap_or_default();
        let fields: Vec<_> = symbols.iter_mut().flat_map(|symbol| std::mem::take(&mut symbol.fields)).collect();
        symbols
            .into_iter()
            .chain(fields)
            .filter(|symbol| matches(&symbol.name))
            .map(move |symbol| (source.clone(), symbol))
    };
    sources.filter(|source| words(&source.text).any(matches)).flat_map(in_file).take(MAX_FOUND).collect()
}

struct Outliner<'a> {
    stage: &'a Stage,
    path: &'a Path,
}

impl Outliner<'_> {
    fn symbols(&self) -> Vec<OutlineSymbol> {
        let mut all = Vec::new();
        for item in &self.stage.unit().items {
            match item {
                Item::Function(function) if function.body.is_some() => {
                    let label = Head::of_function(self.stage, function).label();
                    all.extend(self.symbol(function.name, &function.tokens, SymbolKind::Function, label));
                }
                Item::Function(_) => {}
                Item::Declaration(declaration) => all.extend(self.declared(declaration, SymbolKind::Variable)),
            }
        }
        for definition in self.stage.macro_definitions() {
            let Span { source, range } = &definition.place;
            if self.is_here(&definition.place) && source.text[range.clone()] == definition.name {
                let name = definition.name;
                let detail = definition.body;
                let bytes = range.start..line_end(&source.text, range.end);
                let kind = SymbolKind::Macro;
                all.push(OutlineSymbol { name, kind, detail, bytes, name_bytes: range.clone(), fields: Vec::new() });
            }
        }
        all
    }

    fn is_here(&self, span: &Span) -> bool {
        span.source.path == self.path && is_users(&span.source)
    }

    /// The struct or the block that it defines, and then its variables.
    fn declared(
        &self,
        Declaration { tokens, kind: type_name, names }: &Declaration,
        kind: SymbolKind,
    ) -> Vec<OutlineSymbol> {
        let code = self.stage.code();
        let mut all = Vec::new();
        if let (Some(name), Some(members)) = (type_name.name, &type_name.members) {
            let detail = code_text(self.stage, tokens.start..name);
            all.extend(self.symbol(name, tokens, SymbolKind::Struct, detail).map(|symbol| {
                let fields = members.iter().flat_map(|member| self.declared(member, SymbolKind::Field));
                OutlineSymbol { fields: fields.collect(), ..symbol }
            }));
        }
        let kind = if type_name.has(code, &["const"]) { SymbolKind::Constant } else { kind };
        let detail =
            code_text(self.stage, tokens.start..type_name.name.map_or(type_name.qualifiers.end, |name| name + 1));
        all.extend(names.iter().filter_map(|declarator| self.symbol(declarator.name, tokens, kind, detail.clone())));
        all
    }

    fn symbol(&self, name: usize, tokens: &Tokens, kind: SymbolKind, detail: String) -> Option<OutlineSymbol> {
        let code = self.stage.code();
        let name_bytes = code.span(name).filter(|span| self.is_here(span))?.range;
        let mut bytes = name_bytes.clone();
        for end in [tokens.start, tokens.end.saturating_sub(1)] {
            if let Some(span) = code.span(end).filter(|span| self.is_here(span)) {
                bytes = bytes.start.min(span.range.start)..bytes.end.max(span.range.end);
            }
        }
        let text = code.text(name);
        is_name(text).then(|| OutlineSymbol {
            name: as_written(text),
            kind,
            detail,
            bytes,
            name_bytes,
            fields: Vec::new(),
        })
    }
}
