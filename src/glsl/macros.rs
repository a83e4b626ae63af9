//! Macros, followed only so far as `#if` and `#include` need. The driver expands the code itself.

use std::collections::HashMap;

use super::tokens::{is_name, tokens};

const MAX_DEPTH: usize = 128;
/// Tokens that all of a stage's conditions may expand to.
const MAX_TOKENS: usize = 4_000_000;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("macros here nest deeper than {MAX_DEPTH} or expand to more than {MAX_TOKENS} tokens")]
pub struct TooLarge;

pub struct Macros<'a> {
    /// What follows each name in its `#define`.
    definitions: HashMap<String, String>,
    driver_defines: &'a dyn Fn(&str) -> bool,
}

impl<'a> Macros<'a> {
    pub fn new(driver_defines: &'a dyn Fn(&str) -> bool) -> Self {
        Self { definitions: HashMap::new(), driver_defines }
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

    pub fn is_defined(&self, name: &str) -> bool {
        self.definition(name).is_some()
    }

    fn definition(&self, name: &str) -> Option<&str> {
        self.definitions.get(name).map(String::as_str).or_else(|| (self.driver_defines)(name).then_some(" 1"))
    }

    /// The tokens of `text`, with macros and `defined` replaced. `spent` counts the work across calls.
    pub fn expand(&self, text: &str, spent: &mut usize) -> Result<Vec<String>, TooLarge> {
        let input = tokens(text).map(|(_, token)| Item::Token(token.to_owned())).collect();
        Expansion { macros: self, open: Vec::new(), spent }.run(input, 0)
    }
}

#[derive(Clone)]
enum Item {
    Token(String),
    /// The end of a macro's body, after which its name may expand again.
    Close,
}

struct Expansion<'a> {
    macros: &'a Macros<'a>,
    open: Vec<String>,
    spent: &'a mut usize,
}

impl Expansion<'_> {
    fn run(&mut self, mut input: Vec<Item>, depth: usize) -> Result<Vec<String>, TooLarge> {
        // Kept reversed, so that a macro's body is pushed back to be read again.
        input.reverse();
        self.spend(input.len(), depth)?;
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut input) {
            if token == "defined" {
                let mut name = self.next(&mut input);
                if name.as_deref() == Some("(") {
                    name = self.next(&mut input);
                    self.next(&mut input);
                }
                output.push(u8::from(name.is_some_and(|name| self.macros.is_defined(&name))).to_string());
            } else if let Some(body) = self.replacement(&token, &mut input, depth)? {
                self.open.push(token);
                input.push(Item::Close);
                input.extend(body.into_iter().rev().map(Item::Token));
            } else {
                output.push(token);
            }
        }
        Ok(output)
    }

    fn spend(&mut self, tokens: usize, depth: usize) -> Result<(), TooLarge> {
        *self.spent += tokens + 1;
        if *self.spent > MAX_TOKENS || depth + self.open.len() > MAX_DEPTH { Err(TooLarge) } else { Ok(()) }
    }

    fn next(&mut self, input: &mut Vec<Item>) -> Option<String> {
        loop {
            match input.pop()? {
                Item::Token(token) => return Some(token),
                Item::Close => drop(self.open.pop()),
            }
        }
    }

    /// What `name` stands for, taking its arguments from `input`.
    fn replacement(
        &mut self,
        name: &str,
        input: &mut Vec<Item>,
        depth: usize,
    ) -> Result<Option<Vec<String>>, TooLarge> {
        let usable = is_name(name) && !self.open.iter().any(|open| open == name);
        let Some(definition) = self.macros.definition(name).filter(|_| usable) else { return Ok(None) };
        let (mut body, mut arguments) = (definition, HashMap::new());
        if let Some((parameters, rest)) = definition.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            let following = input.iter().rev().find(|item| matches!(item, Item::Token(_)));
            if !matches!(following, Some(Item::Token(token)) if token == "(") {
                return Ok(None);
            }
            arguments = parameters.split(',').map(str::trim).zip(self.arguments(input)).collect();
            body = rest;
        }
        let body: Vec<_> = tokens(body).map(|(_, token)| token).collect();
        let mut output: Vec<String> = Vec::new();
        for (index, &token) in body.iter().enumerate().filter(|(_, token)| **token != "##") {
            let pasted_left = index > 0 && body[index - 1] == "##";
            let pasted = pasted_left || body.get(index + 1) == Some(&"##");
            let mut piece = match arguments.get(token) {
                Some(argument) if pasted => argument.clone(),
                Some(argument) => self.run(argument.iter().cloned().map(Item::Token).collect(), depth + 1)?,
                None => vec![token.to_owned()],
            };
            self.spend(piece.iter().map(|token| token.len().div_ceil(8)).sum(), depth)?;
            if let Some(last) = output.last_mut().filter(|_| pasted_left && !piece.is_empty()) {
                last.push_str(&piece.remove(0));
            }
            output.extend(piece);
        }
        Ok(Some(output))
    }

    fn arguments(&mut self, input: &mut Vec<Item>) -> Vec<Vec<String>> {
        self.next(input);
        let (mut arguments, mut current, mut nesting) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = self.next(input) {
            match (token.as_str(), nesting) {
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
        Ok(macros.expand(text, &mut 0)?.join(" "))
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
    fn runaway_expansion_is_refused() {
        let doubling: Vec<_> = (0..60).map(|n| format!("M{n} M{0} M{0}", n + 1)).collect();
        assert_eq!(expand(&doubling.iter().map(String::as_str).collect::<Vec<_>>(), "M0"), Err(TooLarge));
        assert_eq!(expand(&["F(x) x"], &"F(".repeat(1000)), Err(TooLarge));
    }
}
