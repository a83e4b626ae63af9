//! Expands macros as C does.

pub mod expand;

use std::collections::HashMap;

use super::stage::{SourceLine, Version};
use super::tokens::{is_name, tokens};

/// The macros whose value depends on where they are used.
pub const POSITION_MACROS: [&str; 2] = ["__LINE__", "__FILE__"];

const MAX_DEPTH: usize = 128;
/// Tokens that all of a stage's conditions, or all of its code, may expand to.
const MAX_TOKENS: usize = 4_000_000;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("macros here nest deeper than {MAX_DEPTH} or expand to more than {MAX_TOKENS} tokens")]
pub struct TooLarge;

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub text: String,
    /// An index into its stage's lines. What a macro's body gives has the line of the call.
    pub line: usize,
    /// Whether a blank goes before it.
    pub spaced: bool,
    /// It named a macro within that macro's own body, so it never expands.
    frozen: bool,
}

impl Token {
    pub fn of(text: &str, line: usize) -> impl Iterator<Item = Self> {
        tokens(text).map(move |(at, token)| Self {
            text: token.into(),
            line,
            spaced: at == 0 || text[..at].ends_with(' '),
            frozen: false,
        })
    }
}

pub struct Macros<'a> {
    /// What follows each name in its `#define`.
    definitions: foldhash::HashMap<String, String>,
    driver_defines: &'a dyn Fn(&str) -> bool,
}

impl<'a> Macros<'a> {
    pub fn new(driver_defines: &'a dyn Fn(&str) -> bool) -> Self {
        Self { definitions: Default::default(), driver_defines }
    }

    /// Takes what follows `#define`.
    pub fn define(&mut self, text: &str) {
        if let Some((_, name)) = tokens(text).next() {
            self.definitions.insert(name.to_owned(), text[name.len()..].to_owned());
        }
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    /// Defines the macros that this version has, and removes those of other versions.
    pub fn set_version(&mut self, version: Version) {
        self.define(&format!("__VERSION__ {}", version.number));
        for (name, defined) in version.macros() {
            if defined { self.define(&format!("{name} 1")) } else { self.undefine(name) }
        }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.definition(name).is_some() || POSITION_MACROS.contains(&name)
    }

    fn definition(&self, name: &str) -> Option<&str> {
        self.definitions.get(name).map(String::as_str).or_else(|| (self.driver_defines)(name).then_some(" 1"))
    }

    /// The tokens of a directive's `text`, with macros and `defined` replaced. `spent` counts the work across calls.
    pub fn expand(&self, text: &str, here: &SourceLine, spent: &mut usize) -> Result<Vec<String>, TooLarge> {
        let lines = std::slice::from_ref(here);
        let mut expansion = Expansion { macros: self, lines, open: Vec::new(), spent, in_directive: true, line: 0 };
        Ok(expansion.run(Token::of(text, 0).collect(), 0)?.into_iter().map(|token| token.text).collect())
    }

    /// `code` comes from `lines`. A failure comes with the line that was reached.
    pub fn expand_code(
        &self,
        code: Vec<Token>,
        lines: &[SourceLine],
        spent: &mut usize,
    ) -> Result<Vec<Token>, (TooLarge, usize)> {
        let mut expansion = Expansion { macros: self, lines, open: Vec::new(), spent, in_directive: false, line: 0 };
        expansion.run(code, 0).map_err(|error| (error, expansion.line))
    }
}

enum Item {
    Token(Token),
    /// The end of a macro's body, after which its name may expand again.
    Close,
}

struct Expansion<'a> {
    macros: &'a Macros<'a>,
    lines: &'a [SourceLine],
    open: Vec<String>,
    spent: &'a mut usize,
    in_directive: bool,
    line: usize,
}

impl Expansion<'_> {
    fn run(&mut self, input: Vec<Token>, depth: usize) -> Result<Vec<Token>, TooLarge> {
        // Kept reversed, so that a macro's body is pushed back to be read again.
        let mut input: Vec<_> = input.into_iter().rev().map(Item::Token).collect();
        if depth > 0 {
            self.spend(input.len())?;
        }
        let mut output = Vec::new();
        while let Some(mut token) = self.next(&mut input) {
            self.line = token.line;
            if token.text == "defined" && self.in_directive {
                let mut name = self.next(&mut input);
                if name.as_ref().is_some_and(|name| name.text == "(") {
                    name = self.next(&mut input);
                    self.next(&mut input);
                }
                token.text = u8::from(name.is_some_and(|name| self.macros.is_defined(&name.text))).to_string();
                output.push(token);
            } else if let Some(body) = self.replacement(&token, &mut input, depth)? {
                // What follows must not run into the body's last token.
                if let Some(Item::Token(next)) = input.last_mut() {
                    next.spaced = true;
                }
                self.open.push(token.text);
                input.push(Item::Close);
                input.extend(body.into_iter().rev().map(Item::Token));
            } else {
                if let Some(value) = self.position(&token) {
                    token.text = value.to_string();
                }
                output.push(token);
            }
        }
        Ok(output)
    }

    /// The value of `__LINE__` or `__FILE__`, if the token is one of them.
    fn position(&self, token: &Token) -> Option<i64> {
        let here = self.lines.get(token.line).or(self.lines.last())?;
        match token.text.as_str() {
            "__LINE__" => Some(here.file_line() + here.line.numbering.shift),
            "__FILE__" => Some(here.line.numbering.file),
            _ => None,
        }
    }

    fn spend(&mut self, tokens: usize) -> Result<(), TooLarge> {
        *self.spent += tokens.max(1);
        if *self.spent > MAX_TOKENS { Err(TooLarge) } else { Ok(()) }
    }

    fn next(&mut self, input: &mut Vec<Item>) -> Option<Token> {
        loop {
            match input.pop()? {
                Item::Token(token) => {
                    return Some(Token { frozen: token.frozen || self.open.contains(&token.text), ..token });
                }
                Item::Close => drop(self.open.pop()),
            }
        }
    }

    /// What `name` stands for, taking its arguments from `input`.
    fn replacement(
        &mut self,
        name: &Token,
        input: &mut Vec<Item>,
        depth: usize,
    ) -> Result<Option<Vec<Token>>, TooLarge> {
        let usable = is_name(&name.text) && !name.frozen;
        let Some(definition) = usable.then(|| self.macros.definition(&name.text)).flatten() else { return Ok(None) };
        let (mut body, mut arguments) = (definition, HashMap::new());
        if let Some((parameters, rest)) = definition.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            let following = input.iter().rev().find(|item| matches!(item, Item::Token(_)));
            if !matches!(following, Some(Item::Token(token)) if token.text == "(") {
                return Ok(None);
            }
            arguments = parameters.split(',').map(str::trim).zip(self.arguments(input)).collect();
            body = rest;
        }
        if depth + self.open.len() >= MAX_DEPTH {
            return Err(TooLarge);
        }
        let body: Vec<_> = Token::of(body, name.line).collect();
        let is_paste = |index: usize| body.get(index).is_some_and(|token| token.text == "##");
        let mut output: Vec<Token> = Vec::new();
        for (index, token) in body.iter().enumerate().filter(|(index, _)| !is_paste(*index)) {
            let pasted_left = index > 0 && is_paste(index - 1);
            let mut piece = match arguments.get(token.text.as_str()) {
                Some(argument) if pasted_left || is_paste(index + 1) => argument.clone(),
                Some(argument) => self.run(argument.clone(), depth + 1)?,
                None => vec![token.clone()],
            };
            // Pasting can double a token's length at each step, so a very long one counts as several.
            self.spend(piece.iter().map(|token| token.text.len().div_ceil(32)).sum())?;
            if let Some(last) = output.last_mut().filter(|_| pasted_left && !piece.is_empty()) {
                last.text.push_str(&piece.remove(0).text);
                last.frozen = false;
            }
            output.extend(piece.into_iter().map(|token| Token { spaced: true, ..token }));
        }
        Ok(Some(output))
    }

    fn arguments(&mut self, input: &mut Vec<Item>) -> Vec<Vec<Token>> {
        self.next(input);
        let (mut arguments, mut current, mut nesting) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = self.next(input) {
            match (token.text.as_str(), nesting) {
                (")", 0) => break,
                (",", 0) => arguments.push(std::mem::take(&mut current)),
                (other, _) => {
                    nesting += i32::from(other == "(") - i32::from(other == ")");
                    current.push(token);
                }
            }
        }
        arguments.push(current);
        arguments
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(definitions: &[&str], text: &str) -> Result<String, TooLarge> {
        let mut macros = Macros::new(&|name| name == "GL_known");
        definitions.iter().for_each(|definition| macros.define(definition));
        let stage = crate::glsl::Stage::of_texts(&[("m", "x")]);
        Ok(macros.expand(text, &stage.lines[0], &mut 0)?.join(" "))
    }

    #[test]
    fn expansion_follows_c() {
        let definitions = ["A (B + 1)", "B 2", "MAX(a, b) a > b", "SELF SELF + 1", "CAT(a,b) a ## b", "CALL MAX"];
        for (text, expected) in [
            ("A", "( 2 + 1 )"),
            ("MAX((1, B), MAX(3, 4))", "( 1 , 2 ) > 3 > 4"),
            ("SELF SELF", "SELF + 1 SELF + 1"),
            ("CAT(M, AX)(1, 2) CAT(B, B)", "1 > 2 BB"),
            ("CALL(5, 6) MAX", "5 > 6 MAX"),
            ("defined A && defined(C) || GL_known", "1 && 0 || 1"),
        ] {
            assert_eq!(expand(&definitions, text).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn macros_nest_exactly_as_deep_as_the_limit() {
        let chain = |length: usize| {
            let links: Vec<_> = (0..length).map(|n| format!("M{n} M{}", n + 1)).collect();
            expand(&links.iter().map(String::as_str).collect::<Vec<_>>(), "M0")
        };
        assert_eq!([chain(128), chain(129)], [Ok("M128".into()), Err(TooLarge)]);
        let calls = |depth: usize| expand(&["F(x) x"], &format!("{}1{}", "F(".repeat(depth), ")".repeat(depth)));
        assert_eq!([calls(128), calls(129)], [Ok("1".into()), Err(TooLarge)]);
    }

    #[test]
    fn runaway_expansion_is_refused() {
        let doubling: Vec<_> = (0..60).map(|n| format!("M{n} M{0} M{0}", n + 1)).collect();
        assert_eq!(expand(&doubling.iter().map(String::as_str).collect::<Vec<_>>(), "M0"), Err(TooLarge));
        assert_eq!(expand(&["F(x) x"], &"F(".repeat(1000)), Err(TooLarge));
    }
}
