//! What a stage's live code does with a name. Comments, strings, skipped branches and unused macros count for nothing.

use std::collections::HashSet;

use super::Stage;
use crate::diagnostic::Span;
use crate::glsl::StageKind;
use crate::glsl::analysis::Global;
use crate::glsl::preprocess::scanner;
use crate::glsl::syntax::{Declaration, Function};

impl Stage {
    /// Whether its code has the name, or a macro of that name is defined or tested.
    pub fn mentions(&self, name: &str) -> bool {
        self.analysis.first_uses().contains_key(name)
            || self.given_macros.iter().any(|given| given == name)
            || self.preprocessed.macro_names.contains(name)
            || self.preprocessed.tested_macros.contains(name)
    }

    /// Each name in its code, once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.analysis.first_uses().keys().map(|name| &**name)
    }

    /// Whether a name that it declares stands anywhere else.
    pub fn uses_declared(&self, name: &str) -> bool {
        self.code().occurrences(name).nth(1).is_some()
    }

    /// Whether it is a fragment stage that plainly leaves its colour unset: no output is named, but by itself.
    pub fn writes_no_color(&self) -> bool {
        let code = self.code();
        if self.kind != StageKind::Fragment || code.mentions("gl_FragColor") || code.mentions("gl_FragData") {
            return false;
        }
        // As in `color;` or `color.rgb;`, which is what a line holds while it is typed again.
        let stands_alone = |token: usize| {
            let end = if code.text(token + 1) == "." { token + 3 } else { token + 1 };
            matches!(code.text(token.wrapping_sub(1)), ";" | "{" | "}") && code.text(end) == ";"
        };
        let is_main_image = |function: &&Function| code.text(function.name) == "mainImage";
        if let Some(Function { parameters, body: Some(body), .. }) =
            self.unit().functions().filter(is_main_image).last()
        {
            let Some(color) = parameters.first().and_then(|parameter| parameter.names.first()) else { return false };
            // Porting sets it to zero, in code that stands at the opening brace.
            let start = |token| code.span(token).map(|span| span.range.start);
            let is_use = |token: usize| body.tokens.contains(&token) && start(token) != start(body.tokens.start);
            return code.occurrences(code.text(color.name)).filter(|&token| is_use(token)).all(stands_alone);
        }
        let is_unset = |output: &Global| {
            let uses = code.occurrences(&output.name).filter(|&token| self.unit().function_at(token).is_some());
            let (added, own): (Vec<_>, Vec<_>) =
                uses.partition(|&token| code.span(token).is_some_and(|span| span.source.is_added()));
            if own.is_empty() { added.is_empty() } else { own.into_iter().all(stands_alone) }
        };
        self.globals().iter().filter(|global| global.has("out")).all(is_unset)
    }

    /// Where `name` first stands in the user's code, or else in ours.
    pub fn find(&self, name: &str) -> Option<Span> {
        let first = self.code().span(*self.analysis.first_uses().get(name)?)?;
        if !first.source.is_added() {
            return Some(first);
        }
        let mut spans = self.code().occurrences(name).filter_map(|token| self.code().span(token));
        Some(spans.find(|span| !span.source.is_added()).unwrap_or(first))
    }

    /// Whether these tokens follow one another.
    pub fn has_tokens(&self, wanted: &[&str]) -> bool {
        let code = self.code();
        let is_run = |start: usize| wanted.iter().zip(start..).all(|(text, token)| code.text(token) == *text);
        self.analysis.first_uses().contains_key(wanted[0]) && code.occurrences(wanted[0]).any(is_run)
    }

    /// Whether `name` is declared with `layout(location = …)`.
    pub fn gives_location(&self, name: &str) -> bool {
        self.globals().iter().any(|global| global.name == name && global.has("location"))
    }

    /// Its `out` variables.
    pub fn outputs(&self) -> impl Iterator<Item = &Global> {
        let is_own = |global: &Global| !global.name.is_empty() && !global.name.starts_with("gl_");
        self.globals().iter().filter(move |global| global.has("out") && is_own(global))
    }

    /// Whether `gl_FragCoord` has its origin there.
    pub fn counts_from_top(&self) -> bool {
        self.mentions("origin_upper_left")
    }

    /// Whether it calls our `printf` or `assert`.
    pub fn prints(&self) -> bool {
        !self.printing_functions().is_empty()
    }

    /// Whether it uses such a name without declaring it, and so leaves that to its host.
    pub fn leaves_undeclared(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        if !self.names().any(&is_wanted) {
            return false;
        }
        let (code, unit) = (self.code(), self.unit());
        let mut globals: HashSet<_> = unit.functions().map(|function| code.text(function.name)).collect();
        for global in unit.globals() {
            globals.extend(names(global).map(|token| code.text(token)));
            // The members of a block with no instance name are globals too.
            if global.names.is_empty() && global.kind.has(code, &["uniform", "buffer"]) {
                globals.extend(global.kind.members.iter().flatten().flat_map(names).map(|token| code.text(token)));
            }
        }
        let is_free = |&token: &usize| {
            let name = code.text(token);
            is_wanted(name) && !code.follows_dot(token) && !globals.contains(name)
        };
        let mut values = unit.globals().flat_map(|global| &global.names).filter_map(|name| name.value.as_ref());
        values.any(|value| value.tokens.clone().any(|token| is_free(&token)))
            || unit.functions().any(|function| {
                let own: HashSet<_> = locals(function).into_iter().map(|token| code.text(token)).collect();
                function.tokens.clone().filter(is_free).any(|token| !own.contains(code.text(token)))
            })
    }

    /// The names that its conditionals test, in skipped branches too.
    pub fn tested_macros(&self) -> impl Iterator<Item = &str> {
        self.preprocessed.tested_macros.iter().map(String::as_str)
    }

    /// Whether another reading of its files, with other macros, comes to the same code.
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.code().whole_text() == other.code().whole_text()
    }

    /// Whether a name stands in code that is live here, and skipped in another reading of its files.
    pub fn alone_mentions(&self, name: &str, other: &Self) -> bool {
        let places = |stage: &Self| -> HashSet<_> {
            let spans = stage.code().occurrences(name).filter_map(|token| stage.code().span(token));
            spans.map(|span| span.range.start).collect()
        };
        !places(self).is_subset(&places(other))
    }

    /// The lines of the branches that were not taken.
    pub fn skipped(&self) -> &[Span] {
        &self.preprocessed.skipped
    }

    /// Whether a skipped branch has this token.
    pub fn skips(&self, wanted: &str) -> bool {
        let mut skipped = self.preprocessed.skipped.iter().map(|line| &line.source.text[line.range.clone()]);
        skipped.any(|line| scanner::tokens(line).any(|token| token == wanted))
    }

    /// Whether a file that is included twice defines a function twice.
    pub fn repeats_a_function(&self) -> bool {
        let (code, mut seen) = (self.code(), HashSet::new());
        let mut defined = self.unit().functions().filter(|function| function.body.is_some());
        self.sources.len() > 1
            && defined.any(|function| {
                let place = code.span(function.name).map(|span| span.range.start);
                !seen.insert((place, &code.whole_text()[code.bytes(function.tokens.clone())]))
            })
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
