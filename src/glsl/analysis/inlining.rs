//! Drivers copy a function into each of its calls, so a short shader can be a huge one to them.

use foldhash::HashMap;

use crate::glsl::TokenStream;
use crate::glsl::syntax::Unit;

/// For each function, the most copied first: its name, its copies, their statements, and whether it prints.
fn costs<'a>(code: &'a TokenStream, unit: &Unit) -> Vec<(&'a str, f64, f64, bool)> {
    let bodies: Vec<_> = unit
        .functions()
        .filter_map(|function| Some((code.text(function.name), function.body.as_ref()?.tokens.clone())))
        .collect();
    let mut overloads = HashMap::<_, f64>::default();
    bodies.iter().for_each(|(name, _)| *overloads.entry(*name).or_default() += 1.0);
    // Callers mostly follow what they call. Each overload is taken to get an even share of the calls.
    let mut calls = HashMap::from_iter([("main", 1.0)]);
    let mut costs = Vec::new();
    for (name, tokens) in bodies.iter().rev() {
        let copies = calls.get(name).copied().unwrap_or(0.0) / overloads[name];
        let (mut statements, mut prints) = (0.0, false);
        for at in tokens.clone() {
            match code.text(at) {
                ";" => statements += 1.0,
                "(" => *calls.entry(code.text(at - 1)).or_default() += copies,
                "printf" | "assert" => prints = true,
                _ => {}
            }
        }
        costs.push((*name, copies, copies * statements, prints));
    }
    costs.reverse();
    costs.sort_by(|a, b| b.1.total_cmp(&a.1));
    costs
}

/// Once all functions are copied.
pub(in crate::glsl) fn statements(code: &TokenStream, unit: &Unit) -> f64 {
    costs(code, unit).iter().map(|cost| cost.2).sum()
}

/// The functions that a trace leaves unrecorded, so that at most so many statements are left.
pub(in crate::glsl) fn stepped_over(code: &TokenStream, unit: &Unit, most: u64) -> Vec<String> {
    let costs = costs(code, unit);
    let (mut left, mut names) = (costs.iter().map(|cost| cost.2).sum::<f64>(), Vec::new());
    for (name, _, cost, _) in costs.into_iter().filter(|&(_, copies, _, prints)| copies > 1.0 && !prints) {
        if left > most as f64 && !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
        left -= cost;
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glsl::Stage;

    #[test]
    fn the_most_copied_helpers_go_first() {
        let source =
            "float a() { float x = 1.0; return x; }\nfloat b() { return a() + a() + a(); }\nvoid main() { b(); b(); }";
        let stage = Stage::of_texts(&[("f", source)]);
        let over = |most| stepped_over(stage.code(), stage.unit(), most);
        // Six copies of two statements, two of one, and main's two.
        assert_eq!([over(16), over(15), over(4), over(0)], [vec![], vec!["a"], vec!["a"], vec!["a", "b"]]);
    }
}
