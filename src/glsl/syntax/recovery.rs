//! Runs the grammar, and carries on after each mistake.
//!
//! Each mistake gets one repair, which edits the symbols and makes one error. The repairs are tried from the most
//! exact to the least, and the grammar itself judges each: a good one lets it read on.

mod braces;
mod clause;
mod habits;
mod indentation;
mod likelihood;
mod punctuation;
mod skip;
mod wording;

use std::cell::Cell;
use std::ops::Range;

use super::grammar::{Cause, Failure, Parser};
use super::symbol::{Kind, Symbol};
use super::{Expression, Item, Tokens, Unit};
use crate::glsl::TokenStream;
use crate::glsl::problem::Problem;

/// After so many, the rest is not read.
pub const MAX_ERRORS: usize = 50;
/// Symbols that all trials together may read. Once they are spent, code with a mistake is skipped.
const TRIAL_BUDGET: usize = 30_000_000;
/// How far past a mistake's clause a trial reads.
const LOOKAHEAD: usize = 24;
/// The reach of a trial that meets no mistake.
const CLEAR: usize = usize::MAX;
/// Of a name that has run into the next word.
const MAX_NAME: usize = 64;
/// Stands for any binary operator.
const OPERATOR: Kind = Kind::Binary(0);

pub fn parse_unit(code: &TokenStream) -> Unit {
    let mut symbols = Symbol::all(code, 0..code.tokens.len());
    let mut unit = Unit::default();
    // The symbols of each of the unit's items.
    let mut extents = Vec::<Range<usize>>::new();
    let budget = Cell::new(TRIAL_BUDGET);
    let (mut at, mut repairs) = (0, 0);
    while symbols[at].kind != Kind::End {
        let mut parser = Parser::new(&symbols, at);
        let failure = match parser.item() {
            Ok(item) => {
                extents.extend(item.is_some().then_some(at..parser.at));
                unit.items.extend(item);
                unit.unsure_names.extend(parser.local_prototypes.iter().map(|&name| code.text(name).to_owned()));
                at = parser.at;
                continue;
            }
            Err(failure) => failure,
        };
        let previous_item = extents.last().filter(|extent| extent.end == at).map(|extent| extent.start);
        let site = Site::new(code, &symbols, failure, at, previous_item, &budget);
        repairs += 1;
        let repair = if repairs > MAX_ERRORS { skip::rest(&site) } else { site.repair() };
        at = at.min(repair.edit.replaced.start);
        while let Some(extent) = extents.pop_if(|extent| extent.end >= repair.edit.replaced.start) {
            unit.items.pop();
            at = extent.start;
        }
        repair.apply(&mut symbols, &mut unit);
    }
    unit.errors.sort_by_key(|error| error.tokens.start);
    for item in &mut unit.items {
        if let Item::Function(function) = item {
            let Range { start, end } = function.tokens;
            function.has_errors = unit.damaged.iter().any(|tokens| tokens.start <= end && start <= tokens.end);
        }
    }
    unit
}

/// The expression that these tokens are.
pub fn parse_expression(code: &TokenStream, tokens: Tokens) -> Result<Expression, Problem> {
    let symbols = Symbol::all(code, tokens);
    let mut parser = Parser::new(&symbols, 0);
    let parsed = parser.expression().and_then(|expression| parser.expect(Kind::End).map(|_| expression));
    parsed.map_err(|failure| wording::failure(&Site::new(code, &symbols, failure, 0, None, &Cell::new(0))))
}

/// Other symbols in the place of some.
#[derive(Clone, Debug, PartialEq)]
struct Edit {
    replaced: Range<usize>,
    with: Vec<Kind>,
}

impl Edit {
    fn new(replaced: Range<usize>, with: &[Kind]) -> Self {
        Self { replaced, with: with.to_vec() }
    }

    fn insert(at: usize, kind: Kind) -> Self {
        Self::new(at..at, &[kind])
    }

    fn delete(at: usize) -> Self {
        Self::new(at..at + 1, &[])
    }

    /// The first [`Kind::Error`] among them, or else the first, has the tokens of all that is replaced.
    fn new_symbols(&self, symbols: &[Symbol]) -> Vec<Symbol> {
        let tokens = tokens_of(symbols, self.replaced.clone());
        let holder = self.with.iter().position(|&kind| kind == Kind::Error).unwrap_or(0);
        let symbol = |(index, &kind): (usize, &Kind)| match index.cmp(&holder) {
            std::cmp::Ordering::Less => Symbol::new(kind, tokens.start..tokens.start),
            std::cmp::Ordering::Equal => Symbol::new(kind, tokens.clone()),
            std::cmp::Ordering::Greater => Symbol::new(kind, tokens.end..tokens.end),
        };
        self.with.iter().enumerate().map(symbol).collect()
    }

    /// A copy of these symbols, which hold the replaced ones, with the edit made.
    fn applied(&self, symbols: &[Symbol], within: Range<usize>) -> Vec<Symbol> {
        let (before, after) = (&symbols[within.start..self.replaced.start], &symbols[self.replaced.end..within.end]);
        [before, &self.new_symbols(symbols), after].concat()
    }
}

/// For no symbols, the gap after the one before.
fn tokens_of(symbols: &[Symbol], range: Range<usize>) -> Tokens {
    let end = range.end.checked_sub(1).map_or(symbols[0].token(), |last| symbols[last].tokens().end);
    if range.is_empty() { end..end } else { symbols[range.start].token()..end }
}

struct Repair {
    edit: Edit,
    problem: Problem,
    /// The symbols whose meaning the repair has had to guess.
    guessed: Range<usize>,
    unsure_names: Vec<String>,
}

impl Repair {
    fn apply(self, symbols: &mut Vec<Symbol>, unit: &mut Unit) {
        unit.damaged.push(tokens_of(symbols, self.edit.replaced.clone()));
        if !self.guessed.is_empty() {
            unit.damaged.push(tokens_of(symbols, self.guessed.clone()));
        }
        symbols[self.guessed].iter_mut().for_each(|symbol| symbol.is_unsure = true);
        symbols.splice(self.edit.replaced.clone(), self.edit.new_symbols(symbols));
        unit.unsure_names.extend(self.unsure_names);
        if !unit.errors.iter().any(|error| error.tokens == self.problem.tokens) {
            unit.errors.push(self.problem);
        }
    }
}

/// Where the grammar has stopped. Places are indices of symbols.
struct Site<'a> {
    code: &'a TokenStream,
    symbols: &'a [Symbol],
    failure: Failure,
    /// The start of the item that failed.
    item: usize,
    /// The start of a statement or an item, from which trials read.
    restart: usize,
    /// The simple statement, or the head of a statement or a function, in which it stopped.
    clause: Range<usize>,
    budget: &'a Cell<usize>,
}

impl<'a> Site<'a> {
    fn new(
        code: &'a TokenStream,
        symbols: &'a [Symbol],
        failure: Failure,
        item: usize,
        previous_item: Option<usize>,
        budget: &'a Cell<usize>,
    ) -> Self {
        let restart = match (failure.statement, previous_item) {
            (Some(statement), _) => statement,
            (None, Some(previous)) if failure.at == item => previous,
            (None, _) => item,
        };
        let mut site = Self { code, symbols, failure, item, restart, clause: 0..0, budget };
        site.clause = site.find_clause();
        site
    }

    fn repair(&self) -> Repair {
        if self.failure.cause == Cause::TooDeep {
            return skip::item(self, wording::failure(self));
        }
        habits::repair(self).or_else(|| braces::repair(self)).or_else(|| punctuation::repair(self)).unwrap_or_else(
            || match self.failure.cause {
                // More statements are likely to follow.
                Cause::NoDeclaration => skip::item(self, wording::failure(self)),
                _ => skip::repair(self, wording::failure(self)),
            },
        )
    }

    /// [`Kind::End`] outside the code, on either side.
    fn kind(&self, at: usize) -> Kind {
        self.symbols.get(at).map_or(Kind::End, |symbol| symbol.kind)
    }

    fn kind_before(&self, at: usize) -> Kind {
        self.kind(at.wrapping_sub(1))
    }

    fn text(&self, at: usize) -> &'a str {
        match self.symbols.get(at) {
            Some(symbol) if symbol.tokens().len() == 1 => self.code.text(symbol.token()),
            _ => self.kind(at).text(),
        }
    }

    fn tokens(&self, range: Range<usize>) -> Tokens {
        tokens_of(self.symbols, range)
    }

    fn end(&self) -> usize {
        self.symbols.len() - 1
    }

    fn starts_line(&self, at: usize) -> bool {
        self.symbols.get(at).is_none_or(|&symbol| symbol.starts_line(self.code))
    }

    fn indent(&self, at: usize) -> usize {
        self.code.indent(self.symbols[at].token())
    }

    fn is_in_function(&self) -> bool {
        self.failure.statement.is_some()
    }

    /// Whether the budget had so much left.
    fn spend(&self, symbols: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(symbols));
        self.budget.get() > 0
    }

    /// Keeps the edits nearest to the failure or a suspect, as many as can be costed in a pass of `length` each.
    fn keep_affordable(&self, edits: &mut Vec<(usize, Edit)>, suspects: &[usize], length: usize) {
        let places = || suspects.iter().chain([&self.failure.at]);
        edits.sort_by_key(|(_, edit)| places().map(|place| place.abs_diff(edit.replaced.start)).min());
        edits.truncate(self.budget.get() / 4 / length.max(1));
        self.spend(edits.len() * length);
    }

    /// Where the grammar stops once the edit is made, or [`CLEAR`] if it gets well past the clause.
    fn reach(&self, edit: &Edit) -> usize {
        let end = (self.clause.end.max(edit.replaced.end) + LOOKAHEAD).min(self.end());
        let reach = self.reach_within(edit, self.restart.min(edit.replaced.start)..end, self.is_in_function());
        // Near the cut, the grammar misses what it looks ahead to.
        if reach >= end - 2.min(end) && end < self.end() { CLEAR } else { reach }
    }

    /// Reads these symbols alone, as the rest of a block or as items.
    fn reach_within(&self, edit: &Edit, within: Range<usize>, as_statements: bool) -> usize {
        self.spend(within.len());
        let mut trial = edit.applied(self.symbols, within.clone());
        trial.push(self.symbols[self.end()]);
        let mut parser = Parser::new(&trial, 0);
        let outcome = if as_statements { parser.statements().map(drop) } else { parser.items() };
        let Err(failure) = outcome else { return CLEAR };
        let at = within.start + failure.at;
        if at < edit.replaced.start + edit.with.len() {
            return at.min(edit.replaced.start);
        }
        at + edit.replaced.len() - edit.with.len()
    }

    /// A repair that has to guess at these symbols, so that any name among them may have been declared there.
    fn guess(&self, edit: Edit, problem: Problem, guessed: Range<usize>) -> Repair {
        let is_call = |at: usize| self.is_in_function() && self.kind(at + 1) == Kind::OpenParen;
        let names = guessed.clone().filter(|&at| self.kind(at) == Kind::Name && self.kind_before(at) != Kind::Dot);
        let declared = names.filter(|&at| !is_call(at) || self.kind_before(at).is_word());
        let mut unsure_names: Vec<_> = declared.map(|at| self.text(at).to_owned()).collect();
        // With a `(` or a `[` lost, the name that is declared runs into what follows it.
        let count = |kinds: [Kind; 2]| guessed.clone().filter(|&at| kinds.contains(&self.kind(at))).count();
        if count([Kind::OpenParen, Kind::OpenBracket]) < count([Kind::CloseParen, Kind::CloseBracket])
            && let Some(name) =
                guessed.clone().find(|&at| self.kind(at) == Kind::Name && self.kind_before(at).is_word())
        {
            let word = self.text(name);
            unsure_names.extend((1..word.len().min(MAX_NAME)).map(|length| word[..length].to_owned()));
        }
        Repair { edit, problem, guessed, unsure_names }
    }
}
