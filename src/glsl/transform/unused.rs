//! Removes the functions and the global declarations that `main` does not need.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::Span;
use crate::glsl::syntax::Item;
use crate::glsl::{Edits, Rewrite, Stage, TokenStream};

impl Stage {
    /// An item also stays if `is_kept` accepts the place where it starts.
    pub fn without_unused(&self, is_kept: impl Fn(&Span) -> bool) -> Self {
        let (needed, mut edits) = (self.needed_items(is_kept), Edits::default());
        for (index, item) in self.unit().items.iter().enumerate() {
            if !needed.contains(&index) {
                edits.remove(item.tokens().clone());
            }
        }
        self.rewritten(Rewrite::of(self, edits))
    }

    fn needed_items(&self, is_kept: impl Fn(&Span) -> bool) -> HashSet<usize> {
        let (code, items) = (self.code(), &self.unit().items);
        let item_at = |token: usize| items.partition_point(|item| item.tokens().end <= token);
        // A call reaches only the overloads that it may mean. A name reaches all else that has it.
        let mut callees = HashMap::<_, Vec<_>>::new();
        for call in &self.checked().calls {
            callees.entry(call.name).or_default().push(item_at(call.callee));
        }
        let mut declared = HashMap::<_, Vec<_>>::new();
        let mut pending = Vec::new();
        let functions: HashSet<_> = self.unit().functions().map(|function| code.text(function.name)).collect();
        for (index, item) in items.iter().enumerate() {
            let names = declared_names(item, code);
            let is_root =
                names.is_empty() || names == ["main"] || is_output(item, code) || has_effects(item, code, &functions);
            if is_root || code.span(item.tokens().start).is_some_and(|start| is_kept(&start)) {
                pending.push(index);
            }
            if !matches!(item, Item::Function(function) if function.body.is_some()) {
                names.into_iter().for_each(|name| declared.entry(name).or_default().push(index));
            }
        }
        let mut needed = HashSet::new();
        while let Some(index) = pending.pop() {
            if needed.insert(index) {
                for token in items[index].tokens().clone() {
                    pending.extend(callees.remove(&token).unwrap_or_default());
                    pending.extend(declared.remove(code.text(token)).unwrap_or_default());
                }
            }
        }
        needed
    }
}

/// The next stage, or the pass's targets, may count on it.
fn is_output(item: &Item, code: &TokenStream) -> bool {
    matches!(item, Item::Declaration(declaration) if declaration.kind.has(code, &["out"]))
}

/// Working out a global's first value may change another global.
fn has_effects(item: &Item, code: &TokenStream, functions: &HashSet<&str>) -> bool {
    let Item::Declaration(declaration) = item else { return false };
    let mut values = declaration.names.iter().filter_map(|variable| variable.value.as_ref());
    values.any(|value| value.has_effects(code, |name| functions.contains(name)))
}

fn declared_names<'a>(item: &Item, code: &'a TokenStream) -> Vec<&'a str> {
    let declaration = match item {
        Item::Function(function) => return vec![code.text(function.name)],
        Item::Declaration(declaration) => declaration,
    };
    let kind = &declaration.kind;
    let mut tokens: Vec<_> = declaration.names.iter().map(|variable| variable.name).collect();
    if let Some(members) = &kind.members {
        // The members of a block with no instance are globals.
        if tokens.is_empty() && kind.has(code, &["uniform", "buffer", "in", "out"]) {
            tokens.extend(members.iter().flat_map(|member| &member.names).map(|member| member.name));
        }
        tokens.extend(kind.name);
    }
    tokens.into_iter().map(|token| code.text(token)).collect()
}
