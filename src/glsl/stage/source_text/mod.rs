//! Prints a rewritten stage as its author wrote it, with the comments, the layout and the macros.
//!
//! The files are walked in the order in which they were read. A token, or a whole call of a macro, is copied if the
//! rewrites have left it alone, and is else printed from the stage's code.

mod added;
mod lines;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::Stage;
use crate::diagnostic::{Source, Span};
use crate::glsl::preprocess::scanner::{Scanner, TokenKind, tokens};
use crate::glsl::preprocess::{MacroDefinition, Part, TokenStream, words};
use lines::Line;

/// A stretch of one file, or of code that we have added.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub source: Option<Arc<Source>>,
    pub text: String,
}

/// Which macros printed code keeps. A kept one can change the code's meaning, so the result must be checked.
#[derive(Clone, Copy, PartialEq)]
pub enum KeptMacros {
    All,
    /// Those whose names the rewritten code does not use for something else.
    NotInCode,
    /// The result then always has the stage's tokens.
    None,
}

/// A source's address, and a byte of it.
type Place = (usize, usize);

fn place(source: &Arc<Source>, byte: usize) -> Place {
    (Arc::as_ptr(source).addr(), byte)
}

/// Hands out the tokens of a stream in order, as the walk over the files reaches their places.
struct Cursor<'a> {
    code: &'a TokenStream,
    next: usize,
}

impl<'a> Cursor<'a> {
    /// It starts after the code that we have put before the files that were `read`.
    fn new(code: &'a TokenStream, read: &HashSet<*const Source>) -> Self {
        let is_added = |token: &usize| code.span(*token).is_some_and(|span| !read.contains(&Arc::as_ptr(&span.source)));
        Self { code, next: (0..code.tokens.len()).take_while(is_added).count() }
    }

    /// The next tokens that stand in these bytes.
    fn peek(&self, source: &Arc<Source>, bytes: &Range<usize>) -> Range<usize> {
        let is_within = |span: Span| Arc::ptr_eq(&span.source, source) && bytes.contains(&span.range.start);
        let rest = self.next..self.code.tokens.len();
        self.next..self.next + rest.take_while(|&token| self.code.span(token).is_some_and(is_within)).count()
    }

    fn take(&mut self, source: &Arc<Source>, bytes: &Range<usize>) -> Range<usize> {
        let tokens = self.peek(source, bytes);
        self.next = tokens.end;
        tokens
    }

    fn texts(&self, tokens: Range<usize>) -> Vec<&'a str> {
        tokens.map(|token| self.code.text(token)).collect()
    }
}

struct Printer<'a> {
    original: Cursor<'a>,
    edited: Cursor<'a>,
    /// The names of the macros whose calls are written out.
    expanded: HashSet<&'a str>,
    /// Whether any code is copied from the files.
    copies: bool,
}

/// Each compiler gives these macros its own values.
fn is_predefined(name: &str) -> bool {
    name.starts_with("GL_") || name.starts_with("__")
}

/// The macros that are predefined or not kept, and those that use them.
fn expanded_macros<'a>(definitions: &'a [MacroDefinition], is_kept: &dyn Fn(&str) -> bool) -> HashSet<&'a str> {
    let mut users = HashMap::<_, Vec<_>>::new();
    for definition in definitions {
        words(&definition.body).for_each(|word| users.entry(word).or_default().push(definition.name.as_str()));
    }
    let names = definitions.iter().map(|definition| definition.name.as_str());
    let mut pending: Vec<_> = names.filter(|name| is_predefined(name) || !is_kept(name)).collect();
    pending.extend(["__LINE__", "__FILE__", "__VERSION__"]);
    let mut expanded = HashSet::new();
    while let Some(name) = pending.pop() {
        expanded.insert(name);
        pending.extend(users.remove(name).unwrap_or_default());
    }
    expanded
}

impl Stage {
    /// Inactive branches, unused macros and all other directives are left out. The macros of the `host` are not
    /// defined. A macro that is not kept is written out at each call.
    pub fn source_text(&self, host: &[&str], kept: KeptMacros) -> Vec<Section> {
        let names: HashSet<_> = self.code().names().map(|(_, name)| name).collect();
        let is_kept = |name: &str| match kept {
            KeptMacros::All => true,
            KeptMacros::NotInCode => !names.contains(name),
            KeptMacros::None => false,
        };
        let definitions = self.macros.definitions();
        let read: HashSet<_> = self.preprocessed.parts.iter().map(|part| Arc::as_ptr(&part.span().source)).collect();
        let mut printer = Printer {
            original: Cursor::new(&self.original.code, &read),
            edited: Cursor::new(self.code(), &read),
            expanded: expanded_macros(&definitions, &is_kept),
            copies: kept != KeptMacros::None,
        };
        let header = 0..printer.edited.next;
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
        let is_given = |name: &str, place: &Span| {
            !printer.expanded.contains(name)
                && !host.contains(&name)
                && (!defined.contains(name) || place.range.is_empty() || !read.contains(&Arc::as_ptr(&place.source)))
        };
        let given = definitions.iter().filter(|known| is_given(&known.name, &known.place)).map(|known| {
            let parameters =
                known.parameters.as_ref().map(|names| format!("({})", names.join(", "))).unwrap_or_default();
            let text = format!("#define {}{parameters} {}", known.name, known.body);
            Line::directive(&self.sources[0], text.trim_end(), &known.name)
        });
        lines.splice(..0, given.collect::<Vec<_>>());
        for line in &mut lines {
            if line.macro_name.as_deref().is_some_and(|name| printer.expanded.contains(name)) {
                line.remove();
                line.is_written_out = true;
            }
        }
        remove_unused_macros(&mut lines);

        let code = self.code();
        let footer = printer.edited.next..code.tokens.len();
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
    fn code(&mut self, Span { source, range }: &Span, lines: &mut Vec<Line>) {
        let text = &source.text[..range.end];
        let mut line = match lines.pop_if(|last| last.ends_at == Some(place(source, range.start))) {
            Some(definition) => definition,
            None if range.start > 0 => Line::other_directive(source),
            None => Line::new(source),
        };
        let mut end = range.start;
        while let Some((kind, mut bytes)) = Scanner::starting_at(text, end).next() {
            let gap = &text[end..bytes.start];
            if kind == TokenKind::LineEnd {
                lines.push(std::mem::replace(&mut line, Line::new(source)));
            } else if kind.is_code() {
                if kind == TokenKind::Name {
                    bytes.end = self.end_of_call(source, text, &bytes);
                }
                line.push_code(gap, &self.piece(source, bytes.clone()));
            } else {
                bytes.end = end_of_comment(text, &bytes);
                line.push_comment(gap, &text[bytes.clone()]);
            }
            end = bytes.end;
        }
        if !line.is_blank() {
            lines.push(line);
        }
    }

    /// The end of a name, with the arguments that follow if macros have taken their parentheses.
    fn end_of_call(&self, source: &Arc<Source>, text: &str, name: &Range<usize>) -> usize {
        let mut end = name.end;
        loop {
            let mut rest = Scanner::starting_at(text, end).filter(|(kind, _)| kind.is_code()).map(|(_, bytes)| bytes);
            let Some(opening) = rest.next().filter(|next| &text[next.clone()] == "(") else { return end };
            let after = Cursor { next: self.original.peek(source, &(name.start..end)).end, ..self.original };
            if !after.peek(source, &opening).is_empty() {
                return end;
            }
            let mut depth = 1;
            let closing = rest.find(|bytes| {
                depth += i32::from(&text[bytes.clone()] == "(") - i32::from(&text[bytes.clone()] == ")");
                depth == 0
            });
            end = closing.map_or(text.len(), |closing| closing.end);
        }
    }

    /// What a token or a call has become. It is empty if it has been removed.
    fn piece(&mut self, source: &Arc<Source>, bytes: Range<usize>) -> String {
        let written = &source.text[bytes.clone()];
        let is_expanded = !self.copies || tokens(written).any(|word| self.expanded.contains(word));
        let before = self.original.take(source, &bytes);
        // A call with a directive among its arguments gives tokens whose places the walk has passed.
        let reach = if self.copies { bytes } else { 0..bytes.end };
        let (code, tokens) = (self.edited.code, self.edited.take(source, &reach));
        if tokens.is_empty() {
            return String::new();
        }
        let (now, before) = (self.edited.texts(tokens.clone()), self.original.texts(before));
        let whole = code.bytes(tokens.clone());
        let printed = |bytes: Range<usize>| code.whole_text()[bytes].replace('\n', " ");
        match now.windows(before.len().max(1)).position(|run| run == before) {
            Some(offset) if !is_expanded => {
                let same = code.bytes(tokens.start + offset..tokens.start + offset + before.len());
                printed(whole.start..same.start) + written + &printed(same.end..whole.end)
            }
            _ => printed(whole),
        }
    }
}

/// A `//` comment that ends in a backslash goes on in the next line.
fn end_of_comment(text: &str, comment: &Range<usize>) -> usize {
    let mut end = comment.end;
    while text[comment.start..].starts_with("//") && text[..end].ends_with('\\') && end < text.len() {
        end = text[end + 1..].find('\n').map_or(text.len(), |length| end + 1 + length);
    }
    end
}
