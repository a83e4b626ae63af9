//! Which functions some code calls. It goes by name, so a call reaches every overload.

use std::collections::{HashMap, HashSet};

use crate::glsl::preprocess::TokenStream;
use crate::glsl::syntax::{Tokens, Unit};

/// The names of the functions that `main` or these tokens call, directly or not.
pub fn reached_from<'a>(roots: Vec<Tokens>, code: &'a TokenStream, unit: &Unit) -> HashSet<&'a str> {
    let mut bodies = HashMap::<_, Vec<_>>::new();
    for function in unit.functions() {
        bodies.entry(code.text(function.name)).or_default().push(function.tokens.clone());
    }
    let mut pending = roots;
    pending.extend(bodies.remove("main").unwrap_or_default());
    let mut reached = HashSet::from(["main"]);
    while let Some(tokens) = pending.pop() {
        for name in tokens.filter(|&token| code.text(token + 1) == "(").map(|token| code.text(token)) {
            if let Some(overloads) = bodies.remove(name) {
                reached.insert(name);
                pending.extend(overloads);
            }
        }
    }
    reached
}
