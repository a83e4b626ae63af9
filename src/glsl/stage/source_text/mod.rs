//! Prints a rewritten stage as its author wrote it, with the comments, the layout and the macros.
//!
//! The files are walked in the order in which they were read. A token, or a whole call of a macro, is copied if the
//! rewrites have left it alone, and is else printed from the stage's code.

mod added;
mod lines;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::Stage;
use crate::diagnostic::{Source, Span};
use crate::glsl::preprocess::scanner::{Scanner, TokenKind};
use crate::glsl::preprocess::{Part, TokenStream, words};
use lines::Line;

/// A stretch of one file, or of code that we have added.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub source: Option<Arc<Source>>,
    pub text: String,
}

/// A source's address, and a byte of it.
type Place = (usize, usize);

fn place(source: &Arc<Source>, byte: usize) -> Place {
    (Arc::as_ptr(source).addr(), byte)
}

/// The tokens of a stream by the places where the user sees them.
struct Sites<'a> {
    code: &'a TokenStream,
    tokens: BTreeMap<Place, Vec<usize>>,
}

impl<'a> Sites<'a> {
    fn of(code: &'a TokenStream) -> Self {
        let mut tokens = BTreeMap::<_, Vec<_>>::new();
        for (token, span) in (0..code.tokens.len()).filter_map(|token| Some((token, code.span(token)?))) {
            tokens.entry(place(&span.source, span.range.start)).or_default().push(token);
        }
        Self { code, tokens }
    }

    /// From the first token that stands in these bytes to the last.
    fn within(&self, source: &Arc<Source>, bytes: &Range<usize>) -> Range<usize> {
        let found =
            || self.tokens.range(place(source, bytes.start)..place(source, bytes.end)).flat_map(|(_, tokens)| tokens);
        found().min().zip(found().max()).map_or(0..0, |(&first, &last)| first..last + 1)
    }

    fn texts(&self, tokens: Range<usize>) -> Vec<&'a str> {
        tokens.map(|token| self.code.text(token)).collect()
    }
}

struct Printer<'a> {
    original: Sites<'a>,
    edited: Sites<'a>,
    /// The names of macros that are called with arguments.
    calls: HashSet<Place>,
}

impl Stage {
    /// Its code with no macros or comments, for people to read.
    pub fn laid_out(&self) -> String {
        added::print(self.code(), 0..self.code().tokens.len())
    }

    /// Inactive branches, unused macros and all other directives are left out. The macros of the `host` are not defined.
    pub fn source_text(&self, host: &[&str]) -> Vec<Section> {
        let definitions = self.macros.definitions();
        let calls = self.macros.calls().filter(|(_, definition)| definitions[*definition].parameters.is_some());
        let printer = Printer {
            original: Sites::of(&self.original.code),
            edited: Sites::of(self.code()),
            calls: calls.map(|(name, _)| place(&name.source, name.range.start)).collect(),
        };
        let mut lines = Vec::new();
        let mut defined = HashSet::new();
        for part in &self.preprocessed.parts {
            match part {
                Part::Code(span) => printer.code(span, &mut lines),
                Part::Macro(span, name) => {
                    defined.insert(name.as_str());
                    let mut line = Line::directive(&span.source, &span.source.text[span.range.clone()], name);
                    line.ends_at = Some(place(&span.source, span.range.end));
                    lines.push(line);
                }
            }
        }
        let is_builtin = |name: &str| name.starts_with("GL_") || name.starts_with("__") || host.contains(&name);
        let read: HashSet<_> = self.preprocessed.parts.iter().map(|part| Arc::as_ptr(&part.span().source)).collect();
        let is_given = |name: &str, place: &Span| {
            !is_builtin(name)
                && (!defined.contains(name) || place.range.is_empty() || !read.contains(&Arc::as_ptr(&place.source)))
        };
        let given = definitions.iter().filter(|known| is_given(&known.name, &known.place)).map(|known| {
            let parameters =
                known.parameters.as_ref().map(|names| format!("({})", names.join(", "))).unwrap_or_default();
            let text = format!("#define {}{parameters} {}", known.name, known.body);
            Line::directive(&self.sources[0], text.trim_end(), &known.name)
        });
        lines.splice(..0, given.collect::<Vec<_>>());
        remove_unused_macros(&mut lines);

        let code = self.code();
        let is_added = |token: &usize| code.span(*token).is_some_and(|span| !read.contains(&Arc::as_ptr(&span.source)));
        let header = 0..(0..code.tokens.len()).take_while(is_added).count();
        let footer =
            code.tokens.len() - (header.end..code.tokens.len()).rev().take_while(is_added).count()..code.tokens.len();
        let [header, footer] =
            [header, footer].map(|tokens| Section { source: None, text: added::print(code, tokens) });
        let mut sections = [vec![header], lines::sections(lines), vec![footer]].concat();
        sections.retain(|section| !section.text.is_empty());
        sections
    }
}

fn remove_unused_macros(lines: &mut [Line]) {
    let mut directives = HashMap::<_, Vec<_>>::new();
    let mut pending = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        match &line.macro_name {
            Some(name) => directives.entry(name.clone()).or_default().push(index),
            None if line.has_code => pending.push(index),
            None => {}
        }
    }
    while let Some(index) = pending.pop() {
        let text = &lines[index].text;
        let code = Scanner::new(text).filter(|(kind, _)| kind.is_code()).flat_map(|(_, bytes)| words(&text[bytes]));
        pending.extend(code.filter_map(|word| directives.remove(word)).flatten());
    }
    for index in directives.into_values().flatten() {
        lines[index].remove();
    }
}

impl Printer<'_> {
    /// After a directive, it begins with the rest of that line.
    fn code(&self, Span { source, range }: &Span, lines: &mut Vec<Line>) {
        let text = &source.text[..range.end];
        let mut line = match lines.pop_if(|last| last.ends_at == Some(place(source, range.start))) {
            Some(definition) => definition,
            None if range.start > 0 => Line::other_directive(source),
            None => Line::new(source),
        };
        let mut scanner = Scanner::starting_at(text, range.start);
        let mut end = range.start;
        while let Some((kind, mut bytes)) = scanner.next() {
            let gap = &text[end..bytes.start];
            if self.calls.contains(&place(source, bytes.start)) {
                bytes.end = end_of_arguments(&mut scanner, text);
            }
            end = bytes.end;
            match kind {
                TokenKind::LineEnd => lines.push(std::mem::replace(&mut line, Line::new(source))),
                kind if kind.is_code() => line.push_code(gap, &self.piece(source, bytes)),
                _ => line.push_comment(gap, &text[bytes]),
            }
        }
        if !line.is_blank() {
            lines.push(line);
        }
    }

    /// What a token or a call has become. It is empty if it has been removed.
    fn piece(&self, source: &Arc<Source>, bytes: Range<usize>) -> String {
        let (code, tokens) = (self.edited.code, self.edited.within(source, &bytes));
        if tokens.is_empty() {
            return String::new();
        }
        let (now, before) =
            (self.edited.texts(tokens.clone()), self.original.texts(self.original.within(source, &bytes)));
        let whole = code.bytes(tokens.clone());
        let printed = |bytes: Range<usize>| code.whole_text()[bytes].replace('\n', " ");
        match now.windows(before.len().max(1)).position(|run| run == before) {
            Some(offset) => {
                let same = code.bytes(tokens.start + offset..tokens.start + offset + before.len());
                printed(whole.start..same.start) + &source.text[bytes] + &printed(same.end..whole.end)
            }
            None => printed(whole),
        }
    }
}

/// Moves past the parentheses that come next.
fn end_of_arguments(scanner: &mut Scanner, text: &str) -> usize {
    let mut depth = 0;
    for (_, bytes) in scanner.filter(|(kind, _)| kind.is_code()) {
        depth += i32::from(&text[bytes.clone()] == "(") - i32::from(&text[bytes.clone()] == ")");
        if depth <= 0 {
            return bytes.end;
        }
    }
    text.len()
}
