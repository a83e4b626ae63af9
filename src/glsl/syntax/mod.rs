//! The shape of preprocessed code, as ranges of its tokens. Parsing never fails: it gives a tree and a list of errors.
//!
//! The grammar stops at the first mistake. Recovery then edits the symbols that it reads, and has it go on.

mod grammar;
mod recovery;
mod symbol;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

use crate::glsl::TokenStream;
use crate::glsl::problem::Problem;

pub use recovery::{parse_expression, parse_unit};

pub type Tokens = Range<usize>;

/// Whether a token is a name that is no keyword.
pub fn is_identifier(code: &TokenStream, token: usize) -> bool {
    symbol::Kind::of(code, token) == symbol::Kind::Name
}

#[derive(Debug, Default)]
pub struct Unit {
    pub items: Vec<Item>,
    /// One for each mistake, in the order written.
    pub errors: Vec<Problem>,
    /// The code that was skipped or repaired. Whatever else seems wrong there follows from a syntax error.
    pub damaged: Vec<Tokens>,
    /// Names that code which is not in the tree may have declared.
    pub unsure_names: HashSet<String>,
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
    /// Whether a syntax error is in it, so that some of its code may be missing from the tree.
    pub has_errors: bool,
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
    /// A lone semicolon or a prototype.
    Nothing,
    /// Code with a syntax error.
    Error,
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
    /// A loop's condition that declares a variable. Its parts are the name, which follows its type, and the value.
    Declaration,
    /// Code with a syntax error. It has no parts.
    Error,
}

impl Item {
    pub fn tokens(&self) -> &Tokens {
        match self {
            Self::Declaration(declaration) => &declaration.tokens,
            Self::Function(function) => &function.tokens,
        }
    }
}

impl Unit {
    /// The one that holds this token.
    pub fn item_at(&self, token: usize) -> Option<&Item> {
        let item = self.items.get(self.items.partition_point(|item| item.tokens().end <= token))?;
        item.tokens().contains(&token).then_some(item)
    }

    pub fn function_at(&self, token: usize) -> Option<&Function> {
        if let Item::Function(function) = self.item_at(token)? { Some(function) } else { None }
    }

    pub fn global_at(&self, token: usize) -> Option<&Declaration> {
        if let Item::Declaration(declaration) = self.item_at(token)? { Some(declaration) } else { None }
    }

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
    pub fn has(&self, code: &TokenStream, qualifiers: &[&str]) -> bool {
        self.qualifiers.clone().any(|token| qualifiers.contains(&code.text(token)))
    }

    /// Whether it defines an interface block, and not a struct.
    pub fn is_block(&self, code: &TokenStream) -> bool {
        self.members.is_some() && code.text(self.qualifiers.end) != "struct"
    }

    pub fn text<'a>(&self, code: &'a TokenStream) -> &'a str {
        self.name.map_or("", |name| code.text(name))
    }

    /// Each name within its `layout` qualifiers, and that name's value.
    pub fn layout(&self, code: &TokenStream) -> Vec<(usize, Option<Tokens>)> {
        let mut arguments = Vec::new();
        let (mut depth, mut name, mut is_layout) = (0, 0, false);
        for token in self.qualifiers.clone() {
            let text = code.text(token);
            if depth == 1 && is_layout && matches!(text, "," | ")") {
                arguments.push((name, (token > name + 2).then_some(name + 2..token)));
            }
            match (text, depth) {
                ("(", 0) | (",", 1) => name = token + 1,
                (_, 0) => is_layout = text == "layout",
                _ => {}
            }
            depth += i32::from(text == "(") - i32::from(text == ")");
        }
        arguments
    }
}

impl Statement {
    /// What stands between `case` and its colon.
    pub fn case_value(&self) -> Option<Tokens> {
        let has_value = matches!(self.kind, StatementKind::Label) && self.tokens.len() > 2;
        has_value.then(|| self.tokens.start + 1..self.tokens.end - 1)
    }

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

    /// Whether it assigns, or calls one of these functions.
    pub fn has_effects(&self, code: &TokenStream, is_impure: impl Fn(&str) -> bool) -> bool {
        let changes =
            |word: &str| matches!(word, "++" | "--") || crate::glsl::preprocess::scanner::ASSIGNMENTS.contains(&word);
        self.tokens.clone().any(|at| changes(code.text(at)) || code.text(at + 1) == "(" && is_impure(code.text(at)))
    }

    /// The name and the arguments, if this calls a function or a constructor.
    pub fn call<'a>(&self, code: &'a TokenStream) -> Option<(&'a str, &[Self])> {
        if self.kind != ExpressionKind::Call {
            return None;
        }
        let (callee, arguments) = self.parts.split_first()?;
        (callee.kind == ExpressionKind::Name).then(|| (code.text(callee.tokens.start), arguments))
    }
}
