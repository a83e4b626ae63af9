//! What each name in the code refers to. The checker's own walk records it, and only when an editor asks.

use foldhash::HashMap;

use super::builtins;
use super::language::{Language, Options};
use super::report::Report;
use super::scope::{Scope, Storage, Symbol};
use super::signature::Signature;
use super::statements;
use super::types::{DataType, Numeric};
use crate::glsl::TokenStream;
use crate::glsl::syntax::{Function, Item, Unit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NameKind {
    Local,
    Parameter,
    /// Also a member of a block that has no instance name.
    Global,
    Field,
    Struct,
    /// The name of an interface block.
    Block,
    Function,
    BuiltInFunction,
    BuiltInVariable,
    Swizzle,
}

#[derive(Clone, Debug)]
pub struct Referent {
    pub kind: NameKind,
    /// The token that declares it. For a function, that is in its definition if it has one.
    pub declaration: Option<usize>,
    /// For a function, that of its result.
    pub data_type: DataType,
    pub storage: Storage,
    /// The overload of a built-in function that fits best.
    pub signature: Option<&'static Signature>,
    /// False if another overload of the function may be meant.
    pub is_certain: bool,
    /// An index into the scope's functions. Its definition may come after the call.
    function: Option<usize>,
}

impl Referent {
    fn new(kind: NameKind, declaration: Option<usize>, data_type: DataType) -> Self {
        let storage = Storage::Mutable;
        Self { kind, declaration, data_type, storage, signature: None, is_certain: true, function: None }
    }

    /// For a guess, which knows nothing of overloads.
    pub fn uncertain(self) -> Self {
        Self { is_certain: false, ..self }
    }

    /// The built-in function or variable of this name.
    pub fn built_in(name: &str) -> Option<Self> {
        if builtins::is_built_in_function(name) {
            return Some(Self { is_certain: false, ..Self::new(NameKind::BuiltInFunction, None, DataType::Unknown) });
        }
        let (symbol, _) = builtins::variables(name).first()?;
        Some(Self { storage: symbol.storage, ..Self::new(NameKind::BuiltInVariable, None, symbol.data_type.clone()) })
    }

    /// The field or the swizzle of this name in a value of this type.
    pub fn member(whole: &DataType, name: &str) -> Option<Self> {
        match whole {
            DataType::Struct(definition) => {
                let field = definition.field(name)?;
                Some(Self::new(NameKind::Field, Some(field.token), field.data_type.clone()))
            }
            DataType::Numeric(of) if name.len() <= 4 && name.chars().all(|letter| "xyzwrgbastpq".contains(letter)) => {
                Some(Self::new(NameKind::Swizzle, None, Numeric::vector(of.component, name.len() as u8).into()))
            }
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Referents {
    by_token: HashMap<usize, Referent>,
    /// The names before this token have been resolved or guessed.
    reached: usize,
}

/// A name in code with a syntax error gets what is visible there by that name.
pub fn referents(code: &TokenStream, unit: &Unit, options: Options) -> Referents {
    let mut scope = Scope::empty(code, unit, Language::new(options));
    let mut report = Report::default();
    report.referents = Some(Referents::default());
    for item in &unit.items {
        scope.guess_in_own_block(item.tokens().start, &mut report);
        match item {
            Item::Declaration(declaration) => scope.check_declaration(declaration, &mut report),
            Item::Function(function) => {
                let index = scope.declare_function(function, &mut report);
                if let Some(referents) = &mut report.referents {
                    referents.note_function(function, index, &scope.functions.all[index].signature);
                }
                let returns = scope.resolve_type(&function.returns);
                statements::check(&mut scope, function, returns, &mut report);
            }
        }
        scope.guess_in_own_block(item.tokens().end, &mut report);
    }
    scope.guess_in_own_block(code.tokens.len(), &mut report);
    let mut referents = report.referents.unwrap_or_default();
    for referent in referents.by_token.values_mut() {
        if let Some(index) = referent.function {
            referent.declaration = Some(scope.functions.all[index].syntax.name);
        }
    }
    referents
}

impl Referents {
    pub fn get(&self, token: usize) -> Option<&Referent> {
        self.by_token.get(&token)
    }

    fn note_symbol(&mut self, token: usize, symbol: &Symbol) {
        let declared = symbol.token.and_then(|declaration| self.get(declaration));
        let kind = match declared {
            // A function whose head has an error is known to the scope as a variable.
            Some(function) if function.kind == NameKind::Function => {
                let function = function.clone();
                self.by_token.insert(token, function);
                return;
            }
            Some(parameter) if parameter.kind == NameKind::Parameter => NameKind::Parameter,
            _ if symbol.storage == Storage::Type => NameKind::Struct,
            _ if symbol.name.starts_with("gl_") => NameKind::BuiltInVariable,
            _ if symbol.is_global => NameKind::Global,
            _ => NameKind::Local,
        };
        let referent = Referent::new(kind, symbol.token, symbol.data_type.clone());
        self.by_token.insert(token, Referent { storage: symbol.storage, ..referent });
    }

    pub(super) fn note_member(&mut self, token: usize, name: &str, whole: &DataType) {
        self.by_token.extend(Referent::member(whole, name).map(|member| (token, member)));
    }

    /// For the fields of a struct or a block, and the name of a block.
    pub(super) fn note_definition(&mut self, defined: &DataType, block: Option<usize>) {
        if let DataType::Struct(definition) = defined {
            definition.fields.iter().for_each(|field| self.note_member(field.token, &field.name, defined));
        }
        self.by_token.extend(block.map(|token| (token, Referent::new(NameKind::Block, block, defined.clone()))));
    }

    /// `function` is `None` for a built-in one.
    pub(super) fn note_call(
        &mut self,
        token: usize,
        name: &str,
        signature: &Signature,
        function: Option<usize>,
        is_certain: bool,
    ) {
        let kind = if function.is_some() { NameKind::Function } else { NameKind::BuiltInFunction };
        let mut built_in = builtins::overloads(name).iter().map(|overload| &overload.signature);
        let referent = Referent {
            signature: built_in.find(|known| std::ptr::eq(*known, signature)),
            is_certain,
            function,
            ..Referent::new(kind, None, signature.returns.clone())
        };
        self.by_token.insert(token, referent);
    }

    fn note_function(&mut self, function: &Function, index: usize, signature: &Signature) {
        self.note_call(function.name, "", signature, Some(index), true);
        for (parameter, data_type) in function.parameters.iter().zip(signature.types()) {
            for token in parameter.names.iter().map(|declarator| declarator.name) {
                self.by_token.insert(token, Referent::new(NameKind::Parameter, Some(token), data_type.clone()));
            }
        }
    }
}

impl Report {
    pub fn note_symbol(&mut self, token: usize, symbol: Option<&Symbol>) {
        if let (Some(referents), Some(symbol)) = (&mut self.referents, symbol) {
            referents.note_symbol(token, symbol);
        }
    }
}

impl Scope<'_> {
    fn guess_in_own_block(&mut self, end: usize, report: &mut Report) {
        self.enter_block();
        self.guess_referents(end, report);
        self.leave_block();
    }

    /// Looks up the names before `end` that the checker has not resolved.
    pub(super) fn guess_referents(&mut self, end: usize, report: &mut Report) {
        let Some(referents) = &mut report.referents else { return };
        let code = self.code;
        let mut in_layout = false;
        for token in referents.reached..end {
            let (name, before) = (code.text(token), code.text(token.wrapping_sub(1)));
            in_layout = name == "layout" || in_layout && name != ")";
            let is_layout_name = in_layout && matches!(before, "(" | ",");
            if is_layout_name || referents.get(token).is_some() || !crate::glsl::syntax::is_identifier(code, token) {
                continue;
            }
            if before == "." {
                let whole = whole_before(code, token - 1).and_then(|whole| referents.get(whole));
                let whole = whole.map_or(DataType::Unknown, |whole| whole.data_type.base().clone());
                referents.note_member(token, name, &whole);
                continue;
            }
            self.declare_loosely(token);
            let is_call = code.text(token + 1) == "(";
            match (self.symbol(name), self.overloads(name)) {
                (Some(symbol), overloads) if !is_call || overloads.is_empty() => referents.note_symbol(token, symbol),
                (_, overloads @ [first, ..]) => {
                    let is_certain = overloads.len() == 1 && !builtins::is_built_in_function(name);
                    referents.note_call(token, name, &self.functions.all[*first].signature, Some(*first), is_certain);
                }
                _ => referents.by_token.extend(Referent::built_in(name).map(|referent| (token, referent))),
            }
        }
        referents.reached = referents.reached.max(end);
    }
}

/// The name that the value before this dot ends in, behind its index or its arguments.
fn whole_before(code: &TokenStream, dot: usize) -> Option<usize> {
    const REACH: usize = 64;
    let mut depth = 0;
    (dot.saturating_sub(REACH)..dot).rev().find(|&token| {
        let was_inside = depth > 0;
        depth += i32::from(matches!(code.text(token), "]" | ")")) - i32::from(matches!(code.text(token), "[" | "("));
        depth <= 0 && !was_inside
    })
}
