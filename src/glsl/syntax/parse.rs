//! A recursive descent over flat tokens. It needs no table of types: two names in a row begin a declaration.

use super::{
    Declaration, Declarator, Expression, ExpressionKind, Function, Item, Statement, StatementKind, Tokens, TypeName,
    Unit,
};
use crate::glsl::flat::Flat;
use crate::glsl::tokens::{ASSIGNMENTS, RANKS, is_name};

/// Of statements and brackets within one another. Each `else if` counts as one.
const MAX_DEPTH: usize = 600;

const QUALIFIERS: [&str; 27] = [
    "const",
    "in",
    "out",
    "inout",
    "uniform",
    "buffer",
    "shared",
    "attribute",
    "varying",
    "centroid",
    "sample",
    "patch",
    "flat",
    "smooth",
    "noperspective",
    "invariant",
    "precise",
    "coherent",
    "volatile",
    "restrict",
    "readonly",
    "writeonly",
    "highp",
    "mediump",
    "lowp",
    "layout",
    "precision",
];

#[derive(Clone, Debug, PartialEq)]
pub struct ParseError {
    pub token: usize,
    pub cause: String,
}

type Parsed<T> = Result<T, ParseError>;

pub fn parse(flat: &Flat) -> Parsed<Unit> {
    let (mut parser, mut unit) = (Parser { flat, at: 0, depth: 0 }, Unit::default());
    while parser.at < flat.tokens.len() {
        if !parser.take(";") {
            unit.items.push(parser.item()?);
        }
    }
    Ok(unit)
}

/// All the tokens from `start` on.
pub fn parse_expression(flat: &Flat, start: usize) -> Parsed<Expression> {
    let mut parser = Parser { flat, at: start, depth: 0 };
    let expression = parser.expression()?;
    parser.expect("").map(|()| expression)
}

/// The expression that begins at `start`, whatever follows it.
pub fn parse_expression_at(flat: &Flat, start: usize) -> Parsed<Expression> {
    Parser { flat, at: start, depth: 0 }.expression()
}

struct Parser<'a> {
    flat: &'a Flat,
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a str {
        self.flat.text(self.at + ahead)
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.at += usize::from(found);
        found
    }

    fn unexpected<T>(&self) -> Parsed<T> {
        let cause = if self.peek(0).is_empty() {
            "it ends too soon".into()
        } else {
            format!("`{}` was not expected", self.peek(0))
        };
        Err(ParseError { token: self.at, cause })
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) { Ok(()) } else { self.unexpected() }
    }

    fn name(&mut self) -> Option<usize> {
        is_name(self.peek(0)).then(|| {
            self.at += 1;
            self.at - 1
        })
    }

    fn deeper(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(ParseError { token: self.at, cause: format!("it nests deeper than {MAX_DEPTH}") })
        } else {
            Ok(())
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.deeper()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    /// The place after the bracket that closes the one at `open`.
    fn past_brackets(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |at: &usize| {
            depth += i32::from(matches!(self.flat.text(*at), "(" | "["))
                - i32::from(matches!(self.flat.text(*at), ")" | "]"));
            depth == 0
        };
        (open..self.flat.tokens.len()).find(closes).map_or(self.flat.tokens.len(), |close| close + 1)
    }

    /// A shader of an older version may use a later one's qualifier as a name.
    fn is_qualifier(&self) -> bool {
        QUALIFIERS.contains(&self.peek(0))
            && (is_name(self.peek(1)) || self.peek(0) == "layout" || matches!(self.peek(0), "in" | "out" | "uniform"))
    }

    fn lengths(&mut self) -> Vec<Tokens> {
        let mut lengths = Vec::new();
        while self.peek(0) == "[" {
            let end = self.past_brackets(self.at);
            lengths.push(self.at + 1..end - 1);
            self.at = end;
        }
        lengths
    }

    fn type_name(&mut self) -> Parsed<TypeName> {
        let start = self.at;
        while self.is_qualifier() {
            self.at = if self.peek(1) == "(" { self.past_brackets(self.at + 1) } else { self.at + 1 };
        }
        let qualifiers = start..self.at;
        self.take("struct");
        let (name, mut members) = (self.name(), None);
        if self.take("{") {
            let members = members.insert(Vec::new());
            while !self.take("}") {
                let (start, kind) = (self.at, self.nested(Self::type_name)?);
                members.push(self.declarators(start, kind)?);
            }
        }
        Ok(TypeName { qualifiers, name, members, lengths: self.lengths() })
    }

    fn declarators(&mut self, start: usize, kind: TypeName) -> Parsed<Declaration> {
        let mut names = Vec::new();
        self.take(",");
        while let Some(name) = self.name() {
            let lengths = self.lengths();
            names.push(Declarator { name, lengths, value: self.take("=").then(|| self.assignment()).transpose()? });
            if !self.take(",") {
                break;
            }
        }
        self.expect(";")?;
        Ok(Declaration { tokens: start..self.at, kind, names })
    }

    fn item(&mut self) -> Parsed<Item> {
        let (start, returns) = (self.at, self.type_name()?);
        if self.peek(1) != "(" || !is_name(self.peek(0)) {
            return self.declarators(start, returns).map(Item::Declaration);
        }
        let (name, mut parameters) = (self.at, Vec::new());
        self.at += 2;
        while !self.take(")") {
            let (start, kind) = (self.at, self.type_name()?);
            let names =
                self.name().map(|name| Declarator { name, lengths: self.lengths(), value: None }).into_iter().collect();
            let tokens = start..self.at;
            parameters.extend((kind.text(self.flat) != "void").then_some(Declaration { tokens, kind, names }));
            if self.peek(0) != ")" {
                self.expect(",")?;
            }
        }
        let body = if self.peek(0) == "{" { Some(self.statement()?) } else { self.expect(";").map(|()| None)? };
        Ok(Item::Function(Function { tokens: start..self.at, returns, name, parameters, body }))
    }

    fn begins_declaration(&self) -> bool {
        let mut after = self.at + 1;
        while self.flat.text(after) == "[" {
            after = self.past_brackets(after);
        }
        self.is_qualifier() || self.peek(0) == "struct" || is_name(self.peek(0)) && is_name(self.flat.text(after))
    }

    fn condition(&mut self) -> Parsed<Expression> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")").map(|()| condition)
    }

    /// An expression that may be left out, and the token that ends it.
    fn optional(&mut self, end: &str) -> Parsed<Option<Expression>> {
        let expression = (self.peek(0) != end).then(|| self.expression()).transpose()?;
        self.expect(end).map(|()| expression)
    }

    fn inner(&mut self) -> Parsed<Box<Statement>> {
        self.statement().map(Box::new)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let start = self.at;
        let kind = self.nested(Self::statement_kind)?;
        Ok(Statement { tokens: start..self.at, kind })
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        let word = self.peek(0);
        self.at += 1;
        Ok(match word {
            ";" => StatementKind::Nothing,
            "{" => {
                let mut all = Vec::new();
                while !self.take("}") {
                    all.push(self.statement()?);
                }
                StatementKind::Block(all)
            }
            "if" => StatementKind::If(
                self.condition()?,
                self.inner()?,
                self.take("else").then(|| self.inner()).transpose()?,
            ),
            "for" => {
                self.expect("(")?;
                StatementKind::For {
                    start: self.inner()?,
                    condition: self.optional(";")?,
                    step: self.optional(")")?,
                    body: self.inner()?,
                }
            }
            "while" => StatementKind::While(self.condition()?, self.inner()?),
            "switch" => StatementKind::Switch(self.condition()?, self.inner()?),
            "do" => {
                let body = self.inner()?;
                self.expect("while")?;
                let condition = self.condition()?;
                self.expect(";").map(|()| StatementKind::Do(body, condition))?
            }
            "case" | "default" => self.optional(":").map(|_| StatementKind::Label)?,
            "return" => StatementKind::Return(self.optional(";")?),
            "break" | "continue" | "discard" => self.expect(";").map(|()| StatementKind::Jump)?,
            _ => {
                self.at -= 1;
                match self.begins_declaration().then(|| self.item()).transpose()? {
                    Some(Item::Declaration(declaration)) => StatementKind::Declaration(declaration),
                    Some(Item::Function(_)) => StatementKind::Nothing,
                    None => self.optional(";")?.map_or(StatementKind::Nothing, StatementKind::Expression),
                }
            }
        })
    }

    fn made(&self, start: usize, kind: ExpressionKind, parts: Vec<Expression>) -> Expression {
        Expression { tokens: start..self.at, kind, parts }
    }

    /// `first`, and what follows it behind these operators.
    fn chain(
        &mut self,
        first: Expression,
        operators: &[&str],
        mut operand: impl FnMut(&mut Self) -> Parsed<Expression>,
    ) -> Parsed<Expression> {
        let (start, mut parts) = (first.tokens.start, vec![first]);
        while operators.contains(&self.peek(0)) {
            self.at += 1;
            parts.push(operand(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { self.made(start, ExpressionKind::Chain, parts) })
    }

    fn expression(&mut self) -> Parsed<Expression> {
        let first = self.assignment()?;
        self.chain(first, &[","], Self::assignment)
    }

    fn assignment(&mut self) -> Parsed<Expression> {
        self.nested(|parser| {
            let (start, first) = (parser.at, parser.binary(0)?);
            if parser.take("?") {
                let chosen = parser.expression()?;
                parser.expect(":")?;
                let parts = vec![first, chosen, parser.assignment()?];
                Ok(parser.made(start, ExpressionKind::Choice, parts))
            } else if ASSIGNMENTS.contains(&parser.peek(0)) {
                parser.at += 1;
                let parts = vec![first, parser.assignment()?];
                Ok(parser.made(start, ExpressionKind::Assignment, parts))
            } else {
                Ok(first)
            }
        })
    }

    /// With operators of this rank and tighter ones.
    fn binary(&mut self, least: usize) -> Parsed<Expression> {
        let mut so_far = self.unary()?;
        while let Some(rank) = RANKS.iter().position(|rank| rank.contains(&self.peek(0))).filter(|&rank| rank >= least)
        {
            so_far = self.chain(so_far, RANKS[rank], |parser| parser.binary(rank + 1))?;
        }
        Ok(so_far)
    }

    /// Adds to `parts`, up to and with `close`.
    fn list(&mut self, mut parts: Vec<Expression>, close: &str) -> Parsed<Vec<Expression>> {
        self.take("void");
        while !self.take(close) {
            parts.push(self.assignment()?);
            if self.peek(0) != close {
                self.expect(",")?;
            }
        }
        Ok(parts)
    }

    fn unary(&mut self) -> Parsed<Expression> {
        let (start, first) = (self.at, self.peek(0));
        self.at += 1;
        let (kind, parts) = match first {
            "++" | "--" | "+" | "-" | "!" | "~" => (ExpressionKind::Prefix, vec![self.nested(Self::unary)?]),
            "(" => (ExpressionKind::Parentheses, vec![self.optional(")")?.map_or_else(|| self.unexpected(), Ok)?]),
            "{" => (ExpressionKind::List, self.list(Vec::new(), "}")?),
            "true" | "false" => (ExpressionKind::Literal, Vec::new()),
            _ if is_name(first) => (ExpressionKind::Name, Vec::new()),
            _ if first.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) || first.starts_with('"') => {
                (ExpressionKind::Literal, Vec::new())
            }
            _ => {
                self.at -= 1;
                return self.unexpected();
            }
        };
        let (mut so_far, depth) = (self.made(start, kind, parts), self.depth);
        while matches!(self.peek(0), "(" | "[" | "." | "++" | "--") {
            self.deeper()?;
            self.at += 1;
            let (kind, parts) = match self.flat.text(self.at - 1) {
                "(" => (ExpressionKind::Call, self.list(vec![so_far], ")")?),
                "[" => (ExpressionKind::Index, std::iter::once(so_far).chain(self.optional("]")?).collect()),
                "." => (ExpressionKind::Field, self.name().map_or_else(|| self.unexpected(), |_| Ok(vec![so_far]))?),
                _ => (ExpressionKind::Postfix, vec![so_far]),
            };
            so_far = self.made(start, kind, parts);
        }
        self.depth = depth;
        Ok(so_far)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glsl::Stage;
    use proptest::prelude::*;

    fn flat(text: &str) -> Flat {
        Flat::of(&Stage::of_texts(&[("m", text)]), "").unwrap().0
    }

    fn bracketed(expression: &Expression, flat: &Flat) -> String {
        let (mut text, mut at) = (String::new(), expression.tokens.start);
        for part in &expression.parts {
            text += &(flat.joined(at..part.tokens.start) + &bracketed(part, flat));
            at = part.tokens.end;
        }
        text += &flat.joined(at..expression.tokens.end);
        if expression.parts.is_empty() { text } else { format!("<{text}>") }
    }

    #[test]
    fn operators_bind_as_the_specification_ranks_them() {
        for (text, expected) in [
            ("a - b + c * -d.x++ >> 1e-3", "<<a-b+<c*<-<<d. x>++>>>>>>1e-3>"),
            ("a = b ? c, d : e += .5, f", "<<a=<b?<c,d>:<e+=.5>>>,f>"),
            ("float[](a, b)[i].length()", "<<<<<float[ ]>(a,b)>[i]>. length>( )>"),
            ("a || b && c ^^ !d", "<a||<<b&&c>^^<!d>>>"),
        ] {
            let flat = flat(text);
            assert_eq!(bracketed(&parse_expression(&flat, 0).unwrap(), &flat), expected);
        }
    }

    #[test]
    fn nesting_past_the_limit_is_refused() {
        for code in ["(".repeat(9999), "{".repeat(9999), "-".repeat(9999), format!("a{}", ".x".repeat(9999))] {
            let parsing = std::thread::Builder::new()
                .stack_size(32 << 20)
                .spawn(move || parse(&flat(&format!("void f() {{ {code}"))).err());
            assert!(parsing.unwrap().join().unwrap().unwrap().cause.contains("nests deeper"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_tokens_end_in_a_tree_that_covers_them_or_in_an_error(code in "((float|struct|if|else|for|in|a|1|[\\[\\](){}.,;=+?:]|a = 1;|float a;) ){0,14}") {
            let flat = flat(&format!("void f() {{ {code} }}"));
            match parse(&flat) {
                Ok(unit) => unit.functions().filter_map(|function| function.body.as_ref()).for_each(|body| body.walk(&mut |statement| {
                    assert!(statement.children().iter().all(|child| statement.tokens.start < child.tokens.start && child.tokens.end <= statement.tokens.end));
                })),
                Err(error) => prop_assert!(error.token <= flat.tokens.len()),
            }
        }
    }
}
