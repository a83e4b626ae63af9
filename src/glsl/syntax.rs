//! The shape of flat code, as ranges of its tokens. It serves rewriting; the driver alone says what is valid.

mod parse;

use std::ops::Range;

use super::flat::Flat;

pub use parse::{ParseError, parse, parse_expression, parse_expression_at};

pub type Tokens = Range<usize>;

#[derive(Debug, Default)]
pub struct Unit {
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub enum Item {
    Declaration(Declaration),
    Function(Function),
}

#[derive(Debug)]
pub struct Function {
    pub tokens: Tokens,
    pub returns: TypeName,
    pub name: usize,
    /// Each has one name, or none.
    pub parameters: Vec<Declaration>,
    /// `None` for a prototype.
    pub body: Option<Statement>,
}

#[derive(Debug, Default)]
pub struct TypeName {
    pub qualifiers: Tokens,
    /// `None` for a struct that has no name, and for qualifiers alone.
    pub name: Option<usize>,
    /// Of a struct or a block that is defined here.
    pub members: Option<Vec<Declaration>>,
    /// What is within each pair of square brackets.
    pub lengths: Vec<Tokens>,
}

#[derive(Debug)]
pub struct Declaration {
    /// With its semicolon, if it has one.
    pub tokens: Tokens,
    pub kind: TypeName,
    pub names: Vec<Declarator>,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: usize,
    pub lengths: Vec<Tokens>,
    pub value: Option<Expression>,
}

#[derive(Debug)]
pub struct Statement {
    pub tokens: Tokens,
    pub kind: StatementKind,
}

#[derive(Debug)]
pub enum StatementKind {
    Block(Vec<Statement>),
    Declaration(Declaration),
    Expression(Expression),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    For {
        start: Box<Statement>,
        condition: Option<Expression>,
        step: Option<Expression>,
        body: Box<Statement>,
    },
    While(Expression, Box<Statement>),
    Do(Box<Statement>, Expression),
    Switch(Expression, Box<Statement>),
    Label,
    Return(Option<Expression>),
    /// `break`, `continue` or `discard`.
    Jump,
    /// A lone semicolon, a prototype or a precision.
    Nothing,
}

#[derive(Debug)]
pub struct Expression {
    pub tokens: Tokens,
    pub kind: ExpressionKind,
    pub parts: Vec<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExpressionKind {
    Name,
    Literal,
    /// The first part is what is called: a name, a type with its brackets, or a method.
    Call,
    Index,
    /// Its name is the last token.
    Field,
    Prefix,
    Postfix,
    /// Operators of one rank from left to right. Each is the token before a later part.
    Chain,
    Assignment,
    Choice,
    Parentheses,
    /// An initialiser in braces.
    List,
}

impl Unit {
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.items.iter().filter_map(|item| if let Item::Function(function) = item { Some(function) } else { None })
    }

    pub fn globals(&self) -> impl Iterator<Item = &Declaration> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Declaration(declaration) = item { Some(declaration) } else { None })
    }
}

impl TypeName {
    pub fn has(&self, flat: &Flat, qualifiers: &[&str]) -> bool {
        self.qualifiers.clone().any(|token| qualifiers.contains(&flat.text(token)))
    }

    pub fn text<'a>(&self, flat: &'a Flat) -> &'a str {
        self.name.map_or("", |name| flat.text(name))
    }
}

impl Statement {
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            StatementKind::Block(all) => all.iter().collect(),
            StatementKind::If(_, then, otherwise) => std::iter::once(&**then).chain(otherwise.as_deref()).collect(),
            StatementKind::For { start, body, .. } => vec![start, body],
            StatementKind::While(_, body) | StatementKind::Do(body, _) | StatementKind::Switch(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Its own, not its children's.
    pub fn expressions(&self) -> Vec<&Expression> {
        use StatementKind::*;
        match &self.kind {
            Declaration(declaration) => declaration.names.iter().filter_map(|name| name.value.as_ref()).collect(),
            Expression(own) | If(own, ..) | While(own, _) | Do(_, own) | Switch(own, _) | Return(Some(own)) => {
                vec![own]
            }
            For { condition, step, .. } => condition.iter().chain(step).collect(),
            _ => Vec::new(),
        }
    }

    /// Itself and all within it, in the order written.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// The names that it declares directly, if it is a block or a declaration.
    pub fn declared(&self) -> Vec<usize> {
        let own = |statement: &Self| match &statement.kind {
            StatementKind::Declaration(declaration) => declaration.names.iter().map(|name| name.name).collect(),
            _ => Vec::new(),
        };
        if let StatementKind::Block(all) = &self.kind { all.iter().flat_map(own).collect() } else { own(self) }
    }
}

impl Expression {
    /// Itself and all within it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.parts.iter().for_each(|part| part.walk(visit));
    }

    /// The name and the arguments, if this calls a function or a constructor.
    pub fn call<'a>(&self, flat: &'a Flat) -> Option<(&'a str, &[Self])> {
        let (callee, arguments) = self.parts.split_first().filter(|_| self.kind == ExpressionKind::Call)?;
        (callee.kind == ExpressionKind::Name).then(|| (flat.text(callee.tokens.start), arguments))
    }
}
