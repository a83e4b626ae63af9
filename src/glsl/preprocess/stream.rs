//! Code after preprocessing. Its text is what the driver gets, and each token leads back to the user's file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::lexer::{Lexeme, Site, Texts};
use super::scanner::{Scanner, TokenKind};
use crate::diagnostic::{Source, Span};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    /// Its bytes in the stream's text.
    start: u32,
    end: u32,
    /// Its line in that text, from 0.
    line: u32,
    /// Where the user sees it. For what a macro's body gives, that is the macro's call.
    site: Site,
    /// Where it stands in a macro's body, if it comes from one.
    definition: Option<Site>,
}

/// Each line of its text comes from one line of one file, so a driver that names only a line still names the right one.
/// Tokens are one space apart at most, since Mesa counts a run of blanks as one column.
#[derive(Clone, Default)]
pub struct TokenStream {
    pub tokens: Vec<Token>,
    text: String,
    sources: Vec<Arc<Source>>,
}

impl TokenStream {
    /// Empty past the end.
    pub fn text(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &self.text[token.start as usize..token.end as usize])
    }

    /// Whether a name is a field, a swizzle or a method.
    pub fn follows_dot(&self, token: usize) -> bool {
        token > 0 && self.text(token - 1) == "."
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.tokens.len()).map(|token| self.text(token))
    }

    /// Its identifiers and keywords in order, each after its index.
    pub fn names(&self) -> impl Iterator<Item = (usize, &str)> {
        let names = (0..self.tokens.len()).filter(|&token| self.tokens[token].kind == TokenKind::Name);
        names.map(|token| (token, self.text(token)))
    }

    pub fn whole_text(&self) -> &str {
        &self.text
    }

    /// The bytes of [`Self::whole_text`] that these tokens cover. There is at least one.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].start as usize..self.tokens[tokens.end - 1].end as usize
    }

    pub fn joined(&self, tokens: Range<usize>) -> String {
        tokens.map(|token| self.text(token)).collect::<Vec<_>>().join(" ")
    }

    /// The indices of the tokens that have this text.
    pub fn occurrences<'a>(&'a self, wanted: &'a str) -> impl Iterator<Item = usize> + 'a {
        let has_length = move |token: &Token| (token.end - token.start) as usize == wanted.len();
        (0..self.tokens.len()).filter(move |&token| has_length(&self.tokens[token]) && self.text(token) == wanted)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.text.contains(word) && self.occurrences(word).next().is_some()
    }

    /// The line of [`Self::whole_text`] that holds a token, from 0.
    pub fn line_of(&self, token: usize) -> usize {
        self.tokens[token].line as usize
    }

    pub fn tokens_on(&self, line: usize) -> Range<usize> {
        let first_on = |line: usize| self.tokens.partition_point(|token| (token.line as usize) < line);
        first_on(line)..first_on(line.saturating_add(1))
    }

    pub fn starts_line(&self, token: usize) -> bool {
        token == 0 || self.tokens.get(token).is_none_or(|found| found.line != self.tokens[token - 1].line)
    }

    /// The width of the blanks that begin the user's line of a token, with tab stops every four columns.
    pub fn indent(&self, token: usize) -> usize {
        let Some(found) = self.tokens.get(token) else { return 0 };
        let first = self.tokens[self.tokens_on(found.line as usize).start].site;
        let before = &self.sources[first.source as usize].text[..first.start as usize];
        let blanks = before[before.rfind('\n').map_or(0, |at| at + 1)..].chars().take_while(|c| c.is_whitespace());
        blanks.fold(0, |width, blank| if blank == '\t' { width / 4 * 4 + 4 } else { width + 1 })
    }

    /// The number of the user's line that holds a token, from 1.
    pub fn source_line(&self, token: usize) -> usize {
        self.tokens[token].site.line as usize
    }

    fn span_at(&self, site: Site) -> Span {
        Span::new(&self.sources[site.source as usize], site.bytes())
    }

    /// Of a token, or of the last if there are not so many. `None` only if there are none.
    pub fn span(&self, token: usize) -> Option<Span> {
        Some(self.span_at(self.tokens.get(token).or(self.tokens.last())?.site))
    }

    /// From the first of these tokens to the last that follows it in the same file.
    pub fn span_of(&self, tokens: Range<usize>) -> Option<Span> {
        let first = self.tokens.get(tokens.start).or(self.tokens.last())?.site;
        let sites = self.tokens.get(tokens).unwrap_or_default().iter().map(|token| token.site);
        let end = sites.filter(|site| site.source == first.source).map(|site| site.end).fold(first.end, u32::max);
        Some(self.span_at(Site { end, ..first }))
    }

    /// Where a token stands in the body of a macro, if it comes from one.
    pub fn definition(&self, token: usize) -> Option<Span> {
        Some(self.span_at(self.tokens.get(token)?.definition?))
    }

    /// The tokens that the user sees in this file, each with its bytes there.
    pub fn tokens_in<'a>(&'a self, file: &Path) -> impl Iterator<Item = (usize, Range<usize>)> + use<'a> {
        let is_file: Vec<_> = self.sources.iter().map(|source| source.path == file && !source.is_added()).collect();
        let own = self.tokens.iter().enumerate().filter(move |(_, token)| is_file[token.site.source as usize]);
        own.map(|(index, token)| (index, token.site.bytes()))
    }

    /// `is_attached` says that no space need go before it.
    fn push(&mut self, text: &str, token: Token, is_attached: bool) {
        let mut line = 0;
        if let Some(last) = self.tokens.last() {
            line = last.line;
            if (last.site.source, last.site.line) != (token.site.source, token.site.line) {
                self.text.push('\n');
                line += 1;
            } else if !is_attached && !matches!(text, ";" | "," | ")" | "]") && !self.text.ends_with(['(', '[']) {
                self.text.push(' ');
            }
        }
        let start = self.text.len() as u32;
        self.text += text;
        self.tokens.push(Token { start, end: self.text.len() as u32, line, ..token });
    }

    pub(super) fn push_lexemes(&mut self, lexemes: &[Lexeme], texts: &Texts) {
        self.sources.extend_from_slice(&texts.sources[self.sources.len()..]);
        self.tokens.reserve(lexemes.len());
        for (index, lexeme @ &Lexeme { kind, site, definition, .. }) in lexemes.iter().enumerate() {
            let token = Token { kind, start: 0, end: 0, line: 0, site, definition };
            self.push(texts.text(lexeme), token, index > 0 && lexemes[index - 1].touches(lexeme));
        }
    }

    /// One with no tokens, into which this one's can be copied.
    pub fn empty_like(&self) -> Self {
        // Edits add a little, which must not move all the rest.
        let with_room = |length: usize| length + length / 8;
        Self {
            tokens: Vec::with_capacity(with_room(self.tokens.len())),
            text: String::with_capacity(with_room(self.text.len())),
            sources: self.sources.clone(),
        }
    }

    /// This stream must have been made [like](Self::empty_like) `from`.
    pub fn push_copies(&mut self, from: &Self, tokens: Range<usize>) {
        for index in tokens.clone() {
            let is_attached = index > tokens.start && from.tokens[index - 1].end == from.tokens[index].start;
            self.push(from.text(index), from.tokens[index], is_attached);
        }
    }

    /// Adds the tokens of `text`, which are taken to stand where `anchor` does.
    pub fn push_text(&mut self, text: &str, anchor: Token) {
        let mut last_end = None;
        for (kind, bytes) in Scanner::new(text).filter(|(kind, _)| kind.is_code()) {
            let is_attached = last_end.replace(bytes.end) == Some(bytes.start);
            self.push(&text[bytes], Token { kind, ..anchor }, is_attached);
        }
    }

    /// Adds tokens of an unrelated stream.
    pub fn append(&mut self, other: &Self, tokens: Range<usize>) {
        let mut moved = other.clone();
        for token in &mut moved.tokens {
            for site in std::iter::once(&mut token.site).chain(&mut token.definition) {
                site.source += self.sources.len() as u32;
            }
        }
        self.sources.extend_from_slice(&other.sources);
        self.push_copies(&moved, tokens);
    }
}
