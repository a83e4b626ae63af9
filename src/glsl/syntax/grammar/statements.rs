//! What stands inside functions.

use super::{Failure, Parsed, Parser};
use crate::glsl::syntax::symbol::Kind;
use crate::glsl::syntax::{Expression, ExpressionKind, Item, Statement, StatementKind};

impl Parser<'_> {
    /// The rest of a block, with its closing brace.
    pub fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut all = Vec::new();
        let mut previous = self.at;
        while !self.take(Kind::CloseBrace) {
            let start = self.at;
            match self.statement() {
                Ok(statement) => all.push(statement),
                Err(failure) => {
                    // If nothing can begin here, the statement before may have ended too soon.
                    let statement = if failure.at == start { previous } else { start };
                    return Err(Failure { statement: failure.statement.or(Some(statement)), ..failure });
                }
            }
            previous = start;
        }
        Ok(all)
    }

    pub(super) fn statement(&mut self) -> Parsed<Statement> {
        let start = self.at;
        let kind = self.nested(Self::statement_kind)?;
        Ok(Statement { tokens: self.tokens_from(start), kind })
    }

    fn body(&mut self) -> Parsed<Box<Statement>> {
        self.statement().map(Box::new)
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        let first = self.peek();
        self.at += 1;
        match first {
            Kind::Error => Ok(StatementKind::Error),
            Kind::OpenBrace => self.statements().map(StatementKind::Block),
            Kind::If => self.if_statement(),
            Kind::For => self.for_statement(),
            Kind::While => Ok(StatementKind::While(self.in_parentheses(Self::condition)?, self.body()?)),
            Kind::Switch => Ok(StatementKind::Switch(self.in_parentheses(Self::expression)?, self.body()?)),
            Kind::Do => self.do_statement(),
            Kind::Case => {
                self.expression()?;
                self.expect(Kind::Colon).map(|_| StatementKind::Label)
            }
            Kind::Default => self.expect(Kind::Colon).map(|_| StatementKind::Label),
            Kind::Return => self.optional(Self::expression, Kind::Semicolon).map(StatementKind::Return),
            Kind::Jump => self.expect(Kind::Semicolon).map(|_| StatementKind::Jump),
            _ => {
                self.at -= 1;
                self.simple_statement()
            }
        }
    }

    fn simple_statement(&mut self) -> Parsed<StatementKind> {
        if !self.begins_declaration() {
            let expression = self.optional(Self::expression, Kind::Semicolon)?;
            return Ok(expression.map_or(StatementKind::Nothing, StatementKind::Expression));
        }
        Ok(match self.declaration_or_function(false)? {
            Item::Declaration(declaration) => StatementKind::Declaration(declaration),
            Item::Function(prototype) => {
                self.local_prototypes.push(prototype.name);
                StatementKind::Nothing
            }
        })
    }

    fn if_statement(&mut self) -> Parsed<StatementKind> {
        let condition = self.in_parentheses(Self::expression)?;
        let then = self.body()?;
        let otherwise = if self.take(Kind::Else) { Some(self.body()?) } else { None };
        Ok(StatementKind::If(condition, then, otherwise))
    }

    fn for_statement(&mut self) -> Parsed<StatementKind> {
        self.expect(Kind::OpenParen)?;
        let first = self.at;
        let kind = self.simple_statement()?;
        Ok(StatementKind::For {
            start: Box::new(Statement { tokens: self.tokens_from(first), kind }),
            condition: self.optional(Self::condition, Kind::Semicolon)?,
            step: self.optional(Self::expression, Kind::CloseParen)?,
            body: self.body()?,
        })
    }

    fn do_statement(&mut self) -> Parsed<StatementKind> {
        let body = self.body()?;
        self.expect(Kind::While)?;
        let condition = self.in_parentheses(Self::expression)?;
        self.expect(Kind::Semicolon)?;
        Ok(StatementKind::Do(body, condition))
    }

    /// A loop's, which may declare a variable.
    fn condition(&mut self) -> Parsed<Expression> {
        if !self.begins_declaration() {
            return self.expression();
        }
        let start = self.at;
        self.type_name()?;
        self.expect(Kind::Name)?;
        let name = self.made(self.at - 1, ExpressionKind::Name, Vec::new());
        self.expect(Kind::Equals)?;
        let value = self.initializer()?;
        Ok(self.made(start, ExpressionKind::Declaration, vec![name, value]))
    }

    fn in_parentheses(&mut self, parse: fn(&mut Self) -> Parsed<Expression>) -> Parsed<Expression> {
        self.expect(Kind::OpenParen)?;
        let expression = self.whole(parse)?;
        self.expect(Kind::CloseParen)?;
        Ok(expression)
    }

    /// An expression that may be left out, and the symbol that ends it.
    fn optional(&mut self, parse: fn(&mut Self) -> Parsed<Expression>, end: Kind) -> Parsed<Option<Expression>> {
        let expression = if self.peek() == end { None } else { Some(self.whole(parse)?) };
        self.expect(end)?;
        Ok(expression)
    }
}
