//! A recursive descent that stops at the first mistake. It needs no table of types: two names in a row begin a
//! declaration.

mod declarations;
mod expressions;
mod statements;

use super::Tokens;
use super::symbol::{Kind, Symbol};

/// Of statements and brackets within one another. Each `else if` counts as one.
pub const MAX_DEPTH: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Expected(Kind),
    ExpectedValue,
    /// A function is defined inside another.
    NestedFunction,
    /// What stands outside all functions is no declaration.
    NoDeclaration,
    TooDeep,
}

/// Places here are indices of symbols.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub at: usize,
    pub cause: Cause,
    /// The start of a statement of the innermost block, from which a repair can be tried. `None` outside blocks.
    pub statement: Option<usize>,
}

pub type Parsed<T> = Result<T, Failure>;

pub struct Parser<'a> {
    /// They end with [`Kind::End`].
    symbols: &'a [Symbol],
    pub at: usize,
    depth: usize,
    /// The names of functions that are declared inside others, which the tree does not hold.
    pub local_prototypes: Vec<usize>,
}

impl<'a> Parser<'a> {
    pub fn new(symbols: &'a [Symbol], at: usize) -> Self {
        Self { symbols, at, depth: 0, local_prototypes: Vec::new() }
    }

    fn kind_at(&self, at: usize) -> Kind {
        self.symbols.get(at).map_or(Kind::End, |symbol| symbol.kind)
    }

    pub fn peek(&self) -> Kind {
        self.kind_at(self.at)
    }

    fn take(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        self.at += usize::from(found);
        found
    }

    fn fail<T>(&self, cause: Cause) -> Parsed<T> {
        Err(Failure { at: self.at, cause, statement: None })
    }

    /// Gives the index of its token.
    pub fn expect(&mut self, kind: Kind) -> Parsed<usize> {
        if self.take(kind) { Ok(self.symbols[self.at - 1].token()) } else { self.fail(Cause::Expected(kind)) }
    }

    /// Those of the symbols that have been read from `start` on.
    fn tokens_from(&self, start: usize) -> Tokens {
        let first = self.symbols[start].token();
        if self.at == start { first..first } else { first..self.symbols[self.at - 1].tokens().end }
    }

    fn deeper(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { self.fail(Cause::TooDeep) } else { Ok(()) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deeper()?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
