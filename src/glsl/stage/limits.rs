//! Refuses the shaders that would keep a driver for minutes, or crash it.

use std::collections::HashMap;

use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::inlining;
use crate::glsl::preprocess::condition;
use crate::glsl::syntax::{Declaration, Item, StatementKind, Tokens};
use crate::glsl::{Stage, TokenStream};

const MAX_STATEMENTS: f64 = 2e6;
const MAX_ELEMENTS: u64 = 1 << 20;

impl Stage {
    pub fn check_limits(&self) -> Result<(), Diagnostic> {
        let (code, unit) = (self.code(), self.unit());
        // What we cannot parse is for the driver to judge.
        if !unit.errors.is_empty() {
            return Ok(());
        }
        if inlining::statements(code, unit) > MAX_STATEMENTS {
            return Err(self.start().error(format!(
                "a driver copies each function into each of its calls, and here that makes more than the limit of {MAX_STATEMENTS} statements; use loops"
            )));
        }
        let mut sizes = Sizes { code, known: Default::default(), oversized: None };
        for item in &unit.items {
            match item {
                Item::Declaration(declaration) => _ = sizes.declare(declaration, GLOBAL),
                Item::Function(function) => {
                    let Some(body) = &function.body else { continue };
                    body.walk(&mut |statement| {
                        if let StatementKind::Declaration(declaration) = &statement.kind {
                            sizes.declare(declaration, LOCAL);
                        }
                    });
                    sizes.known[LOCAL] = HashMap::new();
                }
            }
        }
        let Some(name) = sizes.oversized else { return Ok(()) };
        let place = code.span(name).unwrap_or_else(|| self.start());
        Err(place.error(format!("an array may have at most {MAX_ELEMENTS} elements; a storage buffer can hold more")))
    }
}

const LOCAL: usize = 0;
const GLOBAL: usize = 1;

/// Works out how many elements variables have, as their declarations come.
struct Sizes<'a> {
    code: &'a TokenStream,
    /// For each scope: the value of each integer constant, and the elements of each struct's largest member.
    known: [HashMap<&'a str, u64>; 2],
    /// The name of the first variable that has too many.
    oversized: Option<usize>,
}

impl Sizes<'_> {
    fn known(&self, name: &str) -> Option<u64> {
        self.known.iter().find_map(|scope| scope.get(name)).copied()
    }

    fn value(&self, tokens: Tokens) -> Option<u64> {
        let word = |token| match self.code.text(token) {
            "int" | "uint" => Some("+".into()),
            name if crate::glsl::preprocess::scanner::is_name(name) => Some(self.known(name)?.to_string()),
            other => Some(other.into()),
        };
        condition::evaluate(&tokens.map(word).collect::<Option<Vec<String>>>()?)?.try_into().ok()
    }

    /// Returns the elements of its largest variable.
    fn declare(&mut self, Declaration { kind, names, .. }: &Declaration, scope: usize) -> u64 {
        let code = self.code;
        if kind.has(code, &["buffer", "uniform"]) && kind.members.is_some() {
            return 1;
        }
        if let Some(members) = &kind.members {
            // A struct may be meant for a buffer, so only its variables count.
            let earlier = self.oversized;
            let largest = members.iter().map(|member| self.declare(member, scope)).max().unwrap_or(1);
            self.oversized = earlier;
            self.known[scope].insert(kind.text(code), largest);
        }
        let (each, mut largest) = (self.known(kind.text(code)).unwrap_or(1), 1);
        for name in names {
            let lengths = kind.lengths.iter().chain(&name.lengths).filter_map(|length| self.value(length.clone()));
            let elements = lengths.fold(each, u64::saturating_mul);
            if elements > MAX_ELEMENTS {
                self.oversized.get_or_insert(name.name);
            }
            largest = largest.max(elements);
            if kind.has(code, &["const"])
                && matches!(kind.text(code), "int" | "uint")
                && let Some(value) = name.value.as_ref().and_then(|value| self.value(value.tokens.clone()))
            {
                self.known[scope].insert(code.text(name.name), value);
            }
        }
        largest
    }
}
