//! The names that are visible at one place in the code.

use std::sync::Arc;

use foldhash::HashMap;

use super::builtins;
use super::expressions::{Checker, Operand};
use super::language::Language;
use super::report::Report;
use super::signature::Signature;
use super::types::DataType;
use crate::glsl::TokenStream;
use crate::glsl::syntax::{
    Declaration, Declarator, Expression, Function, Item, Statement, StatementKind, Tokens, TypeName, Unit,
};

/// A variable or the name of a struct.
#[derive(Clone, Debug)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub data_type: DataType,
    pub storage: Storage,
    /// The one that declares it.
    pub token: Option<usize>,
    pub is_global: bool,
    /// The value of an integer constant.
    pub(super) integer: Option<i64>,
    /// The index of the outer symbol of the same name.
    pub(super) hides: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Mutable,
    /// `const`, with a value that the compiler knows.
    Constant,
    /// `const`, with a value that is known only when the shader runs.
    Immutable,
    Uniform,
    Input,
    /// In a `readonly` buffer.
    ReadOnly,
    /// The name of a struct.
    Type,
    /// It may be anything: its declaration has an error, or it is a subroutine.
    Unchecked,
}

/// One overload, with its prototypes.
#[derive(Clone, Debug)]
pub struct UserFunction<'a> {
    pub signature: Signature,
    /// Its definition, or a prototype until that is seen.
    pub syntax: &'a Function,
}

#[derive(Clone, Default)]
pub(super) struct Functions<'a> {
    pub all: Vec<UserFunction<'a>>,
    pub by_name: HashMap<&'a str, Vec<usize>>,
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub(super) code: &'a TokenStream,
    pub(super) unit: &'a Unit,
    pub(super) language: Language,
    /// In the order of their declarations.
    pub(super) symbols: Vec<Symbol<'a>>,
    /// The index of the innermost symbol of each name.
    visible: HashMap<&'a str, usize>,
    /// For each open block, how many symbols came before it.
    blocks: Vec<usize>,
    pub(super) functions: Arc<Functions<'a>>,
    /// The function whose body is being checked.
    pub(super) current: Option<&'a Function>,
}

impl<'a> Symbol<'a> {
    /// A global that the code does not declare itself.
    pub(super) fn external(name: &'a str, data_type: DataType, storage: Storage) -> Self {
        Self { name, data_type, storage, token: None, is_global: true, integer: None, hides: None }
    }

    pub fn is_const(&self) -> bool {
        matches!(self.storage, Storage::Constant | Storage::Immutable)
    }
}

/// What transforms ask. These methods accept code of any version, and report nothing.
impl<'a> Scope<'a> {
    /// With all the unit's functions, and no variable yet.
    pub fn new(code: &'a TokenStream, unit: &'a Unit) -> Self {
        let mut scope = Self::empty(code, unit, Language::permissive());
        // Signatures need the structs and the constants before them.
        for item in &unit.items {
            match item {
                Item::Declaration(global) => scope.declare(global),
                Item::Function(function) => drop(scope.declare_function(function, &mut Report::default())),
            }
        }
        scope.forget_after(0);
        scope
    }

    /// For a variable that the code uses, and something else declares.
    pub fn assume(&mut self, name: &'a str, data_type: DataType) {
        self.push(Symbol::external(name, data_type, Storage::Mutable));
    }

    /// The same, for code that begins with the same tokens.
    pub fn over(self, code: &'a TokenStream) -> Self {
        Self { code, ..self }
    }

    pub fn enter_block(&mut self) {
        self.blocks.push(self.symbols.len());
    }

    pub fn leave_block(&mut self) {
        if let Some(start) = self.blocks.pop() {
            self.forget_after(start);
        }
    }

    pub fn declare(&mut self, declaration: &Declaration) {
        self.check_declaration(declaration, &mut Report::default());
    }

    pub fn declare_parameters(&mut self, function: &Function) {
        self.check_parameters(function, &mut Report::default());
    }

    /// The type that a declaration begins with. If that defines a struct, the scope learns it.
    pub fn define(&mut self, type_name: &TypeName) -> DataType {
        self.check_type(type_name, &mut Report::default())
    }

    /// `base` is what [`Self::define`] gave.
    pub fn declare_one(&mut self, type_name: &TypeName, base: &DataType, declarator: &Declarator) {
        self.check_declarator(type_name, base, declarator, &mut Report::default());
    }

    /// `base` with a declarator's array lengths.
    pub fn with_lengths(&self, base: &DataType, lengths: &[Tokens]) -> DataType {
        self.checker(&mut Report::default()).array_of(base.clone(), lengths)
    }

    /// The type that is named, which must not be defined there.
    pub fn resolve_type(&self, type_name: &TypeName) -> DataType {
        self.checker(&mut Report::default()).named_type(type_name)
    }

    /// One of the code's own, or a built-in one whose type is known.
    pub fn variable(&self, name: &str) -> Option<&Symbol<'a>> {
        match self.symbol(name) {
            Some(symbol) => (symbol.storage != Storage::Type).then_some(symbol),
            None => {
                builtins::variables(name).iter().map(|(symbol, _)| symbol).find(|symbol| !symbol.data_type.is_unknown())
            }
        }
    }

    /// The code's own, outermost first. Some may be hidden by later ones.
    pub fn variables(&self) -> impl DoubleEndedIterator<Item = &Symbol<'a>> {
        self.symbols.iter().filter(|symbol| symbol.storage != Storage::Type)
    }

    /// The parameters and local variables, outermost first.
    pub fn locals(&self) -> impl Iterator<Item = &Symbol<'a>> {
        let first = self.blocks.first().copied().unwrap_or(self.symbols.len());
        self.symbols[first..].iter().filter(|symbol| symbol.storage != Storage::Type)
    }

    /// Whether it names a struct or a built-in type.
    pub fn is_type(&self, name: &str) -> bool {
        self.type_named(name).is_some()
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.functions.by_name.contains_key(name)
    }

    /// The user's function that these arguments call, unless they call a built-in one of the same name.
    pub fn function(&self, name: &str, arguments: &[Expression]) -> Option<&'a Function> {
        if !self.has_function(name) {
            return None;
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.value_of(argument)).collect();
        let index = self.resolve(name, &arguments)?.function?;
        Some(self.functions.all[index].syntax)
    }

    /// `None` where it cannot tell.
    pub fn type_of(&self, expression: &Expression) -> Option<DataType> {
        Some(self.value_of(expression).data_type).filter(|found| !found.is_unknown())
    }

    /// False only if it is sure not to be a constant expression.
    pub fn may_be_constant(&self, expression: &Expression) -> bool {
        self.value_of(expression).is_constant
    }

    /// The value of an integer expression of literals and constants.
    pub fn constant(&self, tokens: Tokens) -> Option<i64> {
        self.value_of(&self.expression_at(tokens)?).integer
    }

    /// Visits each statement of a function with what is known before it. A loop's knows its own variables.
    pub fn walk(&mut self, function: &'a Function, visit: &mut impl FnMut(&'a Statement, &Self)) {
        self.enter_block();
        self.declare_parameters(function);
        if let Some(body) = &function.body {
            self.walk_statement(body, visit);
        }
        self.leave_block();
    }

    fn walk_statement(&mut self, statement: &'a Statement, visit: &mut impl FnMut(&'a Statement, &Self)) {
        if let StatementKind::Declaration(declaration) = &statement.kind {
            visit(statement, self);
            return self.declare(declaration);
        }
        self.enter_block();
        if let StatementKind::For { start, body, .. } = &statement.kind {
            self.walk_statement(start, visit);
            visit(statement, self);
            self.walk_statement(body, visit);
        } else {
            visit(statement, self);
            statement.children().into_iter().for_each(|child| self.walk_statement(child, visit));
        }
        self.leave_block();
    }

    fn value_of(&self, expression: &Expression) -> Operand {
        self.checker(&mut Report::default()).expression(expression)
    }
}

impl<'a> Scope<'a> {
    pub(super) fn empty(code: &'a TokenStream, unit: &'a Unit, language: Language) -> Self {
        Self {
            code,
            unit,
            language,
            symbols: Default::default(),
            visible: Default::default(),
            blocks: Default::default(),
            functions: Default::default(),
            current: None,
        }
    }

    pub(super) fn checker<'s>(&'s self, report: &'s mut Report) -> Checker<'s, 'a> {
        Checker { scope: self, code: self.code, language: &self.language, report }
    }

    /// The tree keeps array lengths and `case` labels as tokens.
    pub(super) fn expression_at(&self, tokens: Tokens) -> Option<Expression> {
        crate::glsl::syntax::parse_expression(self.code, tokens).ok()
    }

    pub(super) fn symbol(&self, name: &str) -> Option<&Symbol<'a>> {
        self.visible.get(name).map(|&index| &self.symbols[index])
    }

    /// The symbol of this name in the innermost block, or in the one that is `outwards` blocks around it.
    pub(super) fn symbol_in_block(&self, name: &str, outwards: usize) -> Option<&Symbol<'a>> {
        let start = self.blocks.iter().rev().nth(outwards).copied().unwrap_or(0);
        self.visible.get(name).filter(|&&index| index >= start).map(|&index| &self.symbols[index])
    }

    pub(super) fn type_named(&self, name: &str) -> Option<DataType> {
        match self.symbol(name) {
            Some(symbol) if symbol.storage == Storage::Type => Some(symbol.data_type.clone()),
            _ => DataType::named(name),
        }
    }

    /// The indices of the user's functions of this name.
    pub(super) fn overloads(&self, name: &str) -> &[usize] {
        self.functions.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_global(&self) -> bool {
        self.blocks.is_empty()
    }

    pub(super) fn add(&mut self, token: usize, data_type: DataType, storage: Storage, integer: Option<i64>) {
        let (name, is_global) = (self.code.text(token), self.is_global());
        self.push(Symbol { name, data_type, storage, token: Some(token), is_global, integer, hides: None });
    }

    fn push(&mut self, mut symbol: Symbol<'a>) {
        symbol.hides = self.visible.insert(symbol.name, self.symbols.len());
        self.symbols.push(symbol);
    }

    fn forget_after(&mut self, count: usize) {
        for symbol in self.symbols.drain(count..).rev() {
            match symbol.hides {
                Some(outer) => self.visible.insert(symbol.name, outer),
                None => self.visible.remove(symbol.name),
            };
        }
    }
}
