//! Types, variables and functions.

use super::{Cause, Parsed, Parser};
use crate::glsl::syntax::symbol::Kind;
use crate::glsl::syntax::{Declaration, Declarator, Function, Item, Tokens, TypeName};

impl Parser<'_> {
    /// What stands outside all functions. `None` for a lone semicolon and for skipped code.
    pub fn item(&mut self) -> Parsed<Option<Item>> {
        if self.take(Kind::Semicolon) {
            return Ok(None);
        }
        if self.take(Kind::Error) {
            if self.peek() == Kind::OpenBrace {
                self.statement()?;
            }
            return Ok(None);
        }
        if !self.begins_declaration() && self.peek() != Kind::Type {
            return self.fail(Cause::NoDeclaration);
        }
        self.declaration_or_function(true).map(Some)
    }

    /// Reads all that is left, and keeps none of it.
    pub fn items(&mut self) -> Parsed<()> {
        while self.peek() != Kind::End {
            self.item()?;
        }
        Ok(())
    }

    pub(super) fn begins_declaration(&self) -> bool {
        match self.peek() {
            Kind::Qualifier | Kind::Layout | Kind::Struct | Kind::Void => true,
            Kind::Type => self.after_lengths(self.at + 1) != Kind::OpenParen,
            Kind::Name => self.after_lengths(self.at + 1) == Kind::Name,
            _ => false,
        }
    }

    /// What follows any square brackets at `at`.
    fn after_lengths(&self, mut at: usize) -> Kind {
        let mut depth = 0;
        loop {
            match self.kind_at(at) {
                Kind::OpenBracket => depth += 1,
                kind @ (Kind::Semicolon | Kind::End) => return kind,
                kind if depth == 0 => return kind,
                Kind::CloseBracket => depth -= 1,
                _ => {}
            }
            at += 1;
        }
    }

    pub(super) fn declaration_or_function(&mut self, is_global: bool) -> Parsed<Item> {
        let start = self.at;
        let returns = self.type_name()?;
        if self.peek() != Kind::Name || self.kind_at(self.at + 1) != Kind::OpenParen {
            return self.declarators(start, returns).map(Item::Declaration);
        }
        let name = self.expect(Kind::Name)?;
        let parameters = self.parameters()?;
        let mut body = None;
        if self.peek() == Kind::OpenBrace {
            if !is_global {
                self.at = start;
                return self.fail(Cause::NestedFunction);
            }
            body = Some(self.statement()?);
        } else if !self.take(Kind::Semicolon) {
            return self.fail(Cause::Expected(Kind::OpenBrace));
        }
        Ok(Item::Function(Function {
            tokens: self.tokens_from(start),
            returns,
            name,
            parameters,
            body,
            has_errors: false,
        }))
    }

    fn parameters(&mut self) -> Parsed<Vec<Declaration>> {
        self.expect(Kind::OpenParen)?;
        let mut parameters = Vec::new();
        if self.take(Kind::CloseParen) {
            return Ok(parameters);
        }
        loop {
            let start = self.at;
            let is_lone_void =
                parameters.is_empty() && self.peek() == Kind::Void && self.kind_at(start + 1) == Kind::CloseParen;
            let kind = self.type_name()?;
            if kind.name.is_none() {
                return self.fail(Cause::Expected(Kind::Type));
            }
            let mut names = Vec::new();
            if self.peek() == Kind::Name {
                names = vec![Declarator { name: self.expect(Kind::Name)?, lengths: self.lengths()?, value: None }];
            }
            if !is_lone_void {
                parameters.push(Declaration { tokens: self.tokens_from(start), kind, names });
            }
            if !self.take(Kind::Comma) {
                self.expect(Kind::CloseParen)?;
                return Ok(parameters);
            }
        }
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        let start = self.at;
        loop {
            if self.take(Kind::Layout) {
                self.layout_arguments()?;
            } else if !self.take(Kind::Qualifier) {
                break;
            }
        }
        let qualifiers = self.tokens_from(start);
        let is_struct = self.take(Kind::Struct);
        let may_have_members = is_struct || !qualifiers.is_empty() && self.peek() == Kind::Name;
        let mut name = None;
        if self.peek().is_word() {
            name = Some(self.expect(self.peek())?);
        } else if self.at == start || !is_struct && self.peek() != Kind::Semicolon {
            return self.fail(Cause::Expected(Kind::Type));
        }
        let mut members = None;
        if may_have_members && self.take(Kind::OpenBrace) {
            members = Some(self.nested(Self::members)?);
        } else if is_struct && self.peek() != Kind::Name {
            return self.fail(Cause::Expected(Kind::OpenBrace));
        }
        Ok(TypeName { qualifiers, name, members, lengths: self.lengths()? })
    }

    fn layout_arguments(&mut self) -> Parsed<()> {
        self.expect(Kind::OpenParen)?;
        loop {
            self.expect(Kind::Name)?;
            if self.take(Kind::Equals) {
                self.assignment()?;
            }
            if !self.take(Kind::Comma) {
                return self.expect(Kind::CloseParen).map(drop);
            }
        }
    }

    fn members(&mut self) -> Parsed<Vec<Declaration>> {
        let mut members = Vec::new();
        while !self.take(Kind::CloseBrace) {
            if !self.take(Kind::Error) {
                let start = self.at;
                let kind = self.type_name()?;
                members.push(self.declarators(start, kind)?);
            }
        }
        Ok(members)
    }

    fn lengths(&mut self) -> Parsed<Vec<Tokens>> {
        let mut lengths = Vec::new();
        while self.take(Kind::OpenBracket) {
            let start = self.at;
            if self.peek() != Kind::CloseBracket {
                self.assignment()?;
            }
            lengths.push(self.tokens_from(start));
            self.expect(Kind::CloseBracket)?;
        }
        Ok(lengths)
    }

    fn declarators(&mut self, start: usize, kind: TypeName) -> Parsed<Declaration> {
        let mut names = Vec::new();
        // `invariant a, b;` reads as a type and a list that begins with a comma.
        let mut has_more = self.take(Kind::Comma) || self.peek() != Kind::Semicolon;
        while has_more {
            let name = self.expect(Kind::Name)?;
            let lengths = self.lengths()?;
            let value = if self.take(Kind::Equals) { Some(self.whole(Self::initializer)?) } else { None };
            names.push(Declarator { name, lengths, value });
            has_more = self.take(Kind::Comma);
        }
        self.expect(Kind::Semicolon)?;
        Ok(Declaration { tokens: self.tokens_from(start), kind, names })
    }
}
