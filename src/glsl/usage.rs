//! What a stage's live code does with a name. Comments, strings, skipped branches and unused macros count for nothing.

use std::collections::HashSet;

use super::flat::Flat;
use super::port::is_value_type;
use super::stage::{SourceLine, Stage};
use super::syntax::{self, Declaration, Function};
use super::tokens::tokens;

impl Stage {
    fn active_lines(&self) -> impl Iterator<Item = &SourceLine> {
        self.lines.iter().filter(|here| here.active)
    }

    /// Whether these tokens follow one another, as written or once macros are expanded.
    pub fn has_tokens(&self, wanted: &[&str]) -> bool {
        let name = wanted[0];
        if !self.mentions(name) {
            return false;
        }
        let code = self.active_lines().filter(|here| here.line.directive().is_none());
        let code: Vec<_> = code.flat_map(|here| tokens(&here.line.text)).map(|(_, token)| token).collect();
        if code.windows(wanted.len()).any(|run| run == wanted) {
            return true;
        }
        let Ok((flat, _)) = Flat::of(self, "") else { return false };
        let is_run = |start: usize| wanted.iter().enumerate().all(|(at, token)| flat.text(start + at) == *token);
        (0..flat.tokens.len()).any(is_run)
    }

    /// Whether it uses such a name without declaring it, and so leaves that to its host.
    pub fn leaves_undeclared(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        if !self.vocabulary().iter().any(|word| is_wanted(word)) {
            return false;
        }
        let Ok((flat, _)) = Flat::of(self, "") else { return false };
        let used = |&token: &usize| is_wanted(flat.text(token)) && flat.text(token.wrapping_sub(1)) != ".";
        let Ok(unit) = syntax::parse(&flat) else {
            // In code with a syntax error, a name is taken to be declared if a type stands before it anywhere.
            let uses = || (0..flat.tokens.len()).filter(used);
            let typed = uses().filter(|token| is_value_type(flat.text(token.wrapping_sub(1))));
            let mut declared: HashSet<_> = typed.map(|token| flat.text(token)).collect();
            declared.extend(self.globals.iter().map(|global| global.name.as_str()));
            return uses().any(|token| !declared.contains(flat.text(token)));
        };
        let mut globals: HashSet<_> = unit.functions().map(|function| flat.text(function.name)).collect();
        for global in unit.globals() {
            globals.extend(names(global).map(|token| flat.text(token)));
            // The members of a block with no instance name are globals too.
            if global.names.is_empty() && global.kind.has(&flat, &["uniform", "buffer"]) {
                globals.extend(global.kind.members.iter().flatten().flat_map(names).map(|token| flat.text(token)));
            }
        }
        let is_free = |&token: &usize| used(&token) && !globals.contains(flat.text(token));
        let mut values = unit.globals().flat_map(|global| &global.names).filter_map(|name| name.value.as_ref());
        values.any(|value| value.tokens.clone().any(|token| is_free(&token)))
            || unit.functions().any(|function| {
                let own: HashSet<_> = locals(function).into_iter().map(|token| flat.text(token)).collect();
                function.tokens.clone().filter(is_free).any(|token| !own.contains(flat.text(token)))
            })
    }

    /// The names that its conditionals test, in skipped branches too.
    pub fn tested_macros(&self) -> impl Iterator<Item = &str> {
        let directives = self.lines.iter().filter_map(|here| here.line.directive());
        directives
            .filter(|(name, _)| matches!(*name, "if" | "ifdef" | "ifndef" | "elif"))
            .flat_map(|(_, condition)| super::words(condition))
    }

    /// Whether another reading of its files, with other macros, has the same live lines.
    pub fn takes_same_branches(&self, other: &Self) -> bool {
        fn written(stage: &Stage) -> impl Iterator<Item = usize> {
            // The macros that are given from outside stand at 0.
            stage.active_lines().map(|here| here.line.start).filter(|&start| start > 0)
        }
        written(self).eq(written(other))
    }

    /// Whether a name stands in a line that is live here, and skipped in another reading of its files.
    pub fn alone_mentions(&self, name: &str, other: &Self) -> bool {
        let places = |stage: &Self| -> HashSet<_> {
            let lines = stage.active_lines().filter(|here| tokens(&here.line.text).any(|(_, token)| token == name));
            lines.map(|here| here.line.start).collect()
        };
        !places(self).is_subset(&places(other))
    }

    /// Whether a skipped branch has this token.
    pub fn skips(&self, wanted: &str) -> bool {
        let mut skipped = self.lines.iter().filter(|here| !here.active);
        skipped.any(|here| tokens(&here.line.text).any(|(_, token)| token == wanted))
    }

    /// Whether a file that is included twice defines a function twice.
    pub fn repeats_a_function(&self) -> bool {
        let mut seen = HashSet::new();
        let mut code = self.active_lines().filter(|here| here.line.directive().is_none());
        if self.sources.len() == 1 || code.all(|here| seen.insert((&here.line.text, here.line.start))) {
            return false;
        }
        let Ok((flat, _)) = Flat::of(self, "") else { return false };
        let Ok(unit) = syntax::parse(&flat) else { return false };
        let mut seen = HashSet::new();
        let mut defined = unit.functions().filter(|function| function.body.is_some());
        defined.any(|function| !seen.insert(flat.joined(function.tokens.clone())))
    }
}

fn names(declaration: &Declaration) -> impl Iterator<Item = usize> {
    declaration.names.iter().map(|declarator| declarator.name)
}

/// Its parameters and its variables.
fn locals(function: &Function) -> Vec<usize> {
    let mut found: Vec<_> = function.parameters.iter().flat_map(names).collect();
    if let Some(body) = &function.body {
        body.walk(&mut |statement| found.extend(statement.declared()));
    }
    found
}
