//! The one way in which code is rewritten: text is put before, after or in place of its tokens.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Stage;
use crate::diagnostic::Source;
use crate::files::Reader;
use crate::glsl::analysis::Analysis;
use crate::glsl::preprocess::{Directive, Environment, Preprocessed, TokenStream, Version};
use crate::glsl::syntax::Tokens;

#[derive(Clone, Default)]
struct Edit {
    before: String,
    instead: Option<String>,
    after: String,
}

/// Several pieces of text at one place keep the order in which they were given.
#[derive(Clone, Default)]
pub struct Edits(BTreeMap<usize, Edit>);

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn before(&mut self, token: usize, text: &str) {
        self.0.entry(token).or_default().before += text;
    }

    pub fn after(&mut self, token: usize, text: &str) {
        self.0.entry(token).or_default().after += text;
    }

    /// Around these tokens, and around what has been put at their ends so far.
    pub fn outside(&mut self, tokens: Tokens, opening: &str, closing: &str) {
        self.0.entry(tokens.start).or_default().before.insert_str(0, opening);
        self.after(tokens.end - 1, closing);
    }

    pub fn replace(&mut self, token: usize, text: &str) {
        self.0.entry(token).or_default().instead = Some(text.into());
    }

    /// Like [`Self::replace`], unless the token has been replaced or removed.
    pub fn rename(&mut self, token: usize, name: &str) {
        self.0.entry(token).or_default().instead.get_or_insert_with(|| name.into());
    }

    pub fn remove(&mut self, tokens: Tokens) {
        tokens.for_each(|token| self.replace(token, ""));
    }

    /// Replaces each use of a name. After its type, a built-in variable is being declared again, and is left.
    pub fn replace_uses(&mut self, code: &TokenStream, name: &str, text: &str) {
        let is_declared = |token: usize| matches!(code.text(token.wrapping_sub(1)), "int" | "vec4");
        code.occurrences(name).filter(|&token| !is_declared(token)).for_each(|token| self.replace(token, text));
    }

    /// These tokens with their edits, as one line.
    pub fn text_of(&self, code: &TokenStream, tokens: Tokens) -> String {
        let edited = |token: usize| match self.0.get(&token) {
            Some(Edit { before, instead, after }) => {
                format!("{before} {} {after} ", instead.as_deref().unwrap_or(code.text(token)))
            }
            None => format!("{} ", code.text(token)),
        };
        tokens.map(edited).collect()
    }

    /// What is put in stands, for messages, where the token does that it was put at.
    fn apply(&self, code: &TokenStream, edited: &mut TokenStream) -> Moves {
        let mut moves = vec![(0, edited.tokens.len())];
        let mut copied = 0;
        for (&token, Edit { before, instead, after }) in self.0.range(..code.tokens.len()) {
            edited.push_copies(code, copied..token);
            for text in [before, instead.as_deref().unwrap_or(code.text(token)), after] {
                edited.push_text(text, code.tokens[token]);
            }
            copied = token + 1;
            moves.push((copied, edited.tokens.len()));
        }
        edited.push_copies(code, copied..code.tokens.len());
        Moves(moves)
    }
}

/// The old and the new index at which each run of copied tokens starts.
struct Moves(Vec<(usize, usize)>);

impl Moves {
    fn follow(&self, tokens: &Tokens) -> Tokens {
        let [start, end] = [tokens.start, tokens.end].map(|token| {
            let (old, new) = self.0[self.0.partition_point(|&(old, _)| old <= token) - 1];
            new + (token - old)
        });
        start..end
    }
}

/// What a stage is to become.
pub struct Rewrite {
    pub version: Version,
    pub directives: Vec<Directive>,
    /// Code of ours to go before and after the stage's. It has macros of its own, and does not see the user's.
    pub header: String,
    pub footer: String,
    pub edits: Edits,
}

impl Rewrite {
    /// One that only makes these edits.
    pub fn of(stage: &Stage, edits: Edits) -> Self {
        let (version, directives) = (stage.version, stage.directives.clone());
        Self { version, directives, header: String::new(), footer: String::new(), edits }
    }
}

impl Stage {
    pub fn rewritten(&self, rewrite: Rewrite) -> Self {
        let (mut stage, moves) = self.edited(rewrite);
        if moves.is_some() {
            stage.omitted = stage.unreached_functions().into();
        }
        stage.text = stage.driver_text();
        stage
    }

    /// For a rewrite that calls no further function. The same ones stay omitted, so the result need not be parsed.
    pub(in crate::glsl) fn rewritten_with_same_calls(&self, rewrite: Rewrite) -> Self {
        let (mut stage, moves) = self.edited(rewrite);
        if let Some(moves) = moves {
            stage.omitted = self.omitted.iter().map(|function| moves.follow(function)).collect();
        }
        stage.text = stage.driver_text();
        stage
    }

    /// For edits that each put one word in place of another that the grammar treats alike. The two stages share
    /// one syntax tree.
    pub(in crate::glsl) fn renamed(&self, edits: Edits) -> Self {
        if edits.is_empty() {
            return self.clone();
        }
        let mut code = self.code().empty_like();
        edits.apply(self.code(), &mut code);
        let mut stage =
            Self { analysis: Arc::new(self.analysis.renamed(code)), checked: Arc::default(), ..self.clone() };
        stage.text = stage.driver_text();
        stage
    }

    /// Its text and its omitted functions are still the old ones. There are no moves if the code is the same.
    fn edited(&self, Rewrite { version, directives, header, footer, edits }: Rewrite) -> (Self, Option<Moves>) {
        let mut stage = Self { version, directives, checked: Arc::default(), ..self.clone() };
        let mut added = TokenStream::default();
        if !header.is_empty() || !footer.is_empty() {
            let source = Source::added_to(&self.sources[0], "added", &format!("{header}\n{footer}"));
            match Preprocessed::of(&source, version, Environment::EMPTY, &mut Reader::default()) {
                Ok(preprocessed) => {
                    added = preprocessed.code;
                    stage.directives.splice(..0, preprocessed.directives);
                }
                Err(error) => stage.mistakes.push(error),
            }
        }
        if edits.is_empty() && added.tokens.is_empty() {
            return (stage, None);
        }
        let is_in_header = |&token: &usize| added.span(token).is_some_and(|span| span.range.start < header.len());
        let header_end = (0..added.tokens.len()).take_while(is_in_header).count();
        let mut code = self.code().empty_like();
        code.append(&added, 0..header_end);
        let moves = edits.apply(self.code(), &mut code);
        code.append(&added, header_end..added.tokens.len());
        stage.analysis = Arc::new(Analysis::of(code));
        (stage, Some(moves))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edited_code_still_leads_to_the_users_lines() {
        let stage = Stage::of_texts(&[("m", "#define N 1\nint a=N;\n\nint b;")]);
        let mut edits = Edits::default();
        edits.replace(1, "c");
        edits.outside(3..4, "f(", ")");
        let header = "#extension GL_x : enable\n#define M 2\nint N;".into();
        let edited = stage.rewritten(Rewrite { header, footer: "int z = M;".into(), ..Rewrite::of(&stage, edits) });
        assert_eq!(
            edited.text,
            "#version 330 core\n#extension GL_x : enable\nint N;\nint c = f(1);\nint b;\nint z = 2;\n"
        );
        assert_eq!(
            [4, 5].map(|line| edited.place(line, Some(5), &[]).error("").location().unwrap()),
            ["m:2:5", "m:4:5"]
        );
    }
}
