//! The scope at a cursor. A position is the index of the token that the cursor stands before.

use super::builtins::{self, Availability};
use super::language::{Language, Options};
use super::report::Report;
use super::scope::{Scope, Storage, Symbol, UserFunction};
use super::signature::Signature;
use super::types::DataType;
use crate::glsl::TokenStream;
use crate::glsl::syntax::{Function, Item, Statement, StatementKind, Tokens, Unit, is_identifier};

impl<'a> Scope<'a> {
    /// With all that is declared before `position`.
    pub fn at(code: &'a TokenStream, unit: &'a Unit, options: Options, position: usize) -> Self {
        let mut scope = Self::empty(code, unit, Language::new(options));
        let (mut report, mut parsed, mut last_function) = (Report::default(), 0, None);
        for item in unit.items.iter().take_while(|item| item.tokens().start < position) {
            parsed = item.tokens().end;
            match item {
                Item::Declaration(declaration) => scope.check_declaration(declaration, &mut report),
                Item::Function(function) => {
                    scope.declare_function(function, &mut report);
                    scope.enter_function(function, position);
                    last_function = Some(function);
                }
            }
        }
        // A repair may have dropped a loop's head, or ended the function too soon.
        let count =
            |function: &Function, brace: &str| (function.name..position).filter(|&at| code.text(at) == brace).count();
        let open =
            last_function.filter(|function| !unit.errors.is_empty() && count(function, "{") > count(function, "}"));
        match open {
            Some(function) if function.has_errors || scope.current.is_none() => {
                scope.current = Some(function);
                scope.declare_by_braces(function.name..position);
            }
            _ => scope.declare_by_braces(parsed..position),
        }
        scope
    }

    /// Declares the variables among these tokens that the tree lacks, and whose blocks are still open at the end.
    fn declare_by_braces(&mut self, tokens: Tokens) {
        let code = self.code;
        // For each open block, whether it is that of a `for`, which ends with its body.
        let mut open = Vec::new();
        // The depth of parentheses, and the type that a comma at some depth continues.
        let (mut depth, mut listed) = (0, None::<(i32, DataType)>);
        if !tokens.is_empty() {
            self.enter_block();
        }
        for token in tokens {
            let (text, before) = (code.text(token), code.text(token.wrapping_sub(1)));
            match text {
                "(" | "[" => depth += 1,
                ")" | "]" => depth -= 1,
                "{" | "for" => {
                    open.push(text == "for");
                    self.enter_block();
                    depth = 0;
                }
                "}" | ";" => {
                    listed = None;
                    let closes = text == "}";
                    if closes && let Some(brace) = open.iter().rposition(|is_loop| !is_loop) {
                        open.drain(brace..).for_each(|_| self.leave_block());
                    }
                    while (closes || depth <= 0) && open.pop_if(|is_loop| *is_loop).is_some() {
                        self.leave_block();
                    }
                }
                _ if is_identifier(code, token) && code.text(token + 1) != "(" && !self.is_type(text) => {
                    match self.type_named(before) {
                        Some(data_type) => listed = Some((depth, data_type)),
                        None if before == "," => {}
                        None => continue,
                    }
                    let is_known = self
                        .symbol(text)
                        .is_some_and(|known| known.token == Some(token) && !known.data_type.is_unknown());
                    if let Some((_, data_type)) = listed.as_ref().filter(|(at, _)| *at == depth && !is_known) {
                        self.add(token, data_type.clone(), Storage::Mutable, None);
                    }
                }
                _ => {}
            }
        }
    }

    /// With the parameters and the local variables alone, which takes no time for the rest of the code.
    pub fn of_locals_at(code: &'a TokenStream, unit: &'a Unit, position: usize) -> Self {
        let mut scope = Self::empty(code, unit, Language::permissive());
        if let Some(function) = unit.function_at(position) {
            scope.enter_function(function, position);
        }
        scope
    }

    fn enter_function(&mut self, function: &'a Function, position: usize) {
        let Some(body) = function.body.as_ref().filter(|body| holds(self.code, body, position)) else { return };
        self.current = Some(function);
        self.enter_block();
        self.declare_parameters(function);
        let mut around = Some(body);
        while let Some(statement) = around.take() {
            self.enter_block();
            for child in statement.children().into_iter().take_while(|child| child.tokens.start < position) {
                match &child.kind {
                    StatementKind::Declaration(declaration) => self.declare(declaration),
                    StatementKind::Error => child.tokens.clone().for_each(|token| self.declare_loosely(token)),
                    _ if holds(self.code, child, position) => around = Some(child),
                    _ => {}
                }
            }
        }
    }

    /// For code that has no tree: a name after a type is taken to be a variable of that type.
    pub(super) fn declare_loosely(&mut self, token: usize) {
        if let Some(data_type) = self.type_named(self.code.text(token.wrapping_sub(1)))
            && is_identifier(self.code, token)
            && self.code.text(token + 1) != "("
        {
            self.add(token, data_type, Storage::Mutable, None);
        }
    }

    pub fn is_in_function(&self) -> bool {
        self.current.is_some()
    }

    /// The code's variables and structs that nothing hides, innermost first.
    pub fn visible_symbols(&self) -> impl Iterator<Item = &Symbol<'a>> {
        self.symbols
            .iter()
            .rev()
            .filter(|symbol| self.symbol(symbol.name).is_some_and(|seen| std::ptr::eq(seen, *symbol)))
    }

    /// The code's variable or struct of this name.
    pub fn own_symbol(&self, name: &str) -> Option<&Symbol<'a>> {
        self.symbol(name)
    }

    /// One for each overload, in the order of the code.
    pub fn own_functions(&self) -> impl Iterator<Item = (&'a Function, &Signature)> {
        self.functions.all.iter().map(|UserFunction { syntax, signature }| (*syntax, signature))
    }

    /// Those that this version and this stage have.
    pub fn built_in_overloads(&self, name: &str) -> Vec<&'static Signature> {
        let available = builtins::overloads(name).iter().filter(|overload| self.has(overload.availability));
        available.map(|overload| &overload.signature).collect()
    }

    /// Whether this version and this stage have it.
    pub fn has_built_in_function(&self, name: &str) -> bool {
        builtins::availabilities(name).any(|availability| self.has(availability))
    }

    /// If this version and this stage have it.
    pub fn built_in_variable(&self, name: &str) -> Option<&'static Symbol<'static>> {
        builtins::variables(name).iter().find(|(_, availability)| self.has(*availability)).map(|(symbol, _)| symbol)
    }

    fn has(&self, availability: Availability) -> bool {
        self.language.has(availability.since) && self.language.stage.is_none_or(|stage| availability.is_in(stage))
    }
}

fn holds(code: &TokenStream, statement: &Statement, position: usize) -> bool {
    let tokens = &statement.tokens;
    tokens.start < position && (position < tokens.end || position == tokens.end && is_unfinished(code, statement))
}

/// Whether its last semicolon or brace is one that the parser has had to imagine.
fn is_unfinished(code: &TokenStream, statement: &Statement) -> bool {
    let last = code.text(statement.tokens.end.wrapping_sub(1));
    match (&statement.kind, statement.children().last()) {
        (StatementKind::Block(_), child) => {
            last != "}" || child.is_some_and(|child| child.tokens.end == statement.tokens.end)
        }
        (StatementKind::Do(..), _) | (_, None) => last != ";",
        (_, Some(child)) => is_unfinished(code, child),
    }
}
