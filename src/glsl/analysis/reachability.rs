//! Which functions some code calls.

use std::collections::{HashMap, HashSet};

use crate::glsl::preprocess::TokenStream;
use crate::glsl::syntax::{Function, Tokens, Unit};

/// The names of the functions that `main` or these tokens call, directly or not. A call reaches every overload.
/// It goes by the tokens alone, so that a rewritten stage need not be checked again.
pub fn reached_from<'a>(roots: Vec<Tokens>, code: &'a TokenStream, unit: &Unit) -> HashSet<&'a str> {
    reached_overloads(roots, code, unit, &HashMap::new()).into_iter().map(|name| code.text(name)).collect()
}

/// The same, as the token of each function's name. A call whose first token is in `callees` reaches only that overload.
pub fn reached_overloads(
    roots: Vec<Tokens>,
    code: &TokenStream,
    unit: &Unit,
    callees: &HashMap<usize, &Function>,
) -> HashSet<usize> {
    let mut overloads = HashMap::<_, Vec<_>>::new();
    for function in unit.functions() {
        overloads.entry(code.text(function.name)).or_default().push(function);
    }
    let mut called = overloads.remove("main").unwrap_or_default();
    let mut pending = roots;
    let mut reached = HashSet::new();
    loop {
        for function in called.drain(..) {
            if reached.insert(function.name) {
                pending.push(function.name + 1..function.tokens.end);
            }
        }
        let Some(tokens) = pending.pop() else { return reached };
        for token in tokens.filter(|&token| code.text(token + 1) == "(") {
            match callees.get(&token) {
                Some(&callee) => called.push(callee),
                None => called.extend(overloads.remove(code.text(token)).unwrap_or_default()),
            }
        }
    }
}
