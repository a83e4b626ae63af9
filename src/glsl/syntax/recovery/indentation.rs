//! Measures how badly the blocks of a function agree with its indentation.

use std::ops::Range;

use super::{Edit, Site};
use crate::glsl::syntax::symbol::Kind;

/// In a huge function, repairs are tried only near so many of the first lines that are indented wrongly.
const MAX_SUSPECTS: usize = 8;

/// A symbol whose indentation says something about the blocks.
#[derive(Clone, Copy)]
pub struct Mark {
    at: usize,
    kind: Kind,
    /// What stands before it.
    before: Kind,
    starts_line: bool,
    /// Lines are counted from the start of the region.
    line: usize,
    indent: usize,
    /// The indent of the line that began its statement, or the last `if`, `else` or loop in that.
    head_indent: usize,
}

/// The braces, and each symbol that starts a line or that an inserted brace may stand before.
pub fn marks(site: &Site, region: Range<usize>) -> Vec<Mark> {
    let mut marks = Vec::new();
    let (mut line, mut indent, mut head_indent, mut parentheses) = (0, 0, 0, 0usize);
    for at in region.start..=region.end {
        let (kind, before, starts_line) = (site.kind(at), site.kind_before(at), site.starts_line(at));
        if starts_line || at == region.start {
            line += 1;
            indent = if kind == Kind::End { 0 } else { site.indent(at) };
        }
        let is_brace = matches!(kind, Kind::OpenBrace | Kind::CloseBrace);
        if is_brace {
            parentheses = 0;
        }
        let follows_statement =
            at == region.start || matches!(before, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace);
        let follows_head =
            matches!(before, Kind::CloseParen | Kind::Else | Kind::Do | Kind::Name | Kind::Colon | Kind::Equals);
        if is_brace
            || parentheses == 0
                && (follows_statement || follows_head && (starts_line || kind.is_word() || site.begins_statement(at)))
        {
            let before = if at == region.start { Kind::Semicolon } else { before };
            marks.push(Mark { at, kind, before, starts_line, line, indent, head_indent });
        }
        if parentheses == 0 && (follows_statement || kind.is_control() || matches!(kind, Kind::Else | Kind::Do)) {
            head_indent = indent;
        }
        match kind {
            Kind::OpenParen => parentheses += 1,
            Kind::CloseParen => parentheses = parentheses.saturating_sub(1),
            _ => {}
        }
    }
    marks
}

/// A block that is open.
struct Block {
    /// The indent of its head, and that of the line of its `{`. Either suits its `}`.
    indents: [usize; 2],
    /// The line of its `{`.
    line: usize,
    /// That of the last statement that started a line in it.
    last_indent: Option<usize>,
}

/// Adds up how badly the blocks agree with the indentation.
#[derive(Default)]
struct Layout {
    blocks: Vec<Block>,
    /// That of the last line that started outside all blocks.
    global_indent: Option<usize>,
    cost: usize,
}

pub fn suspects(marks: &[Mark]) -> Vec<usize> {
    let mut layout = Layout::default();
    let disagrees = |mark: &&Mark| {
        let before = layout.cost;
        layout.read(**mark);
        layout.cost > before
    };
    marks.iter().filter(disagrees).take(MAX_SUSPECTS).map(|mark| mark.at).collect()
}

pub fn disagreement(site: &Site, marks: &[Mark], edit: &Edit) -> usize {
    let mut layout = Layout::default();
    let mut is_pending = true;
    let mut before_deleted = None;
    for (index, &mark) in marks.iter().enumerate() {
        let mut mark = mark;
        if let Some(deleted) = before_deleted.take() {
            let Mark { before, starts_line, .. } = deleted;
            mark.before = before;
            mark.starts_line |= starts_line;
        }
        if is_pending && mark.at >= edit.replaced.start {
            is_pending = false;
            let Some(&brace) = edit.with.first() else {
                before_deleted = Some(mark);
                continue;
            };
            let previous = marks[index.saturating_sub(1)];
            layout.inserted(brace, mark, previous, site.starts_line(edit.replaced.start));
            if mark.at == edit.replaced.start {
                mark.before = brace;
            }
        }
        layout.read(mark);
    }
    layout.cost
}

impl Layout {
    /// A brace just before `next`.
    fn inserted(&mut self, brace: Kind, next: Mark, previous: Mark, ends_line: bool) {
        if brace == Kind::OpenBrace {
            let line = if ends_line { next.line - 1 } else { next.line };
            let head_indent =
                if is_bare(next.before) && ends_line { next.indent.saturating_sub(1) } else { next.head_indent };
            self.cost += if is_bare(next.before) { 2 } else { 0 };
            self.blocks.push(Block { indents: [head_indent; 2], line, last_indent: None });
        } else if let Some(block) = self.blocks.pop() {
            // It may have stood on a line of its own, or before an `else`.
            let fits = ends_line || block.line == next.line || next.kind == Kind::Else;
            self.cost +=
                usize::from(!fits) + usize::from(previous.kind == Kind::OpenBrace && next.before == Kind::OpenBrace);
        }
    }

    fn read(&mut self, mark: Mark) {
        if mark.kind == Kind::CloseBrace {
            self.cost += match self.blocks.pop() {
                Some(block) if mark.starts_line => 2 * usize::from(!block.indents.contains(&mark.indent)),
                Some(block) => usize::from(block.line != mark.line),
                None => 0,
            };
            return;
        }
        if mark.starts_line && is_bare(mark.before) && !matches!(mark.kind, Kind::Case | Kind::Default) {
            self.statement(mark.indent);
        }
        if mark.kind == Kind::OpenBrace {
            let head_indent = if is_bare(mark.before) { mark.indent } else { mark.head_indent };
            self.cost += if is_bare(mark.before) { 2 } else { 0 };
            self.blocks.push(Block { indents: [head_indent, mark.indent], line: mark.line, last_indent: None });
        }
    }

    fn statement(&mut self, indent: usize) {
        let last_indent = match self.blocks.last_mut() {
            Some(block) => {
                // A block that is not indented at all pays only once.
                self.cost += match block.last_indent {
                    _ if indent > block.indents[0] => 0,
                    None => 1,
                    Some(last) => 2 * usize::from(last != indent),
                };
                &mut block.last_indent
            }
            None => {
                self.cost += usize::from(indent > 0);
                &mut self.global_indent
            }
        };
        self.cost += match last_indent.replace(indent) {
            Some(last) if indent > last => 2,
            Some(last) if indent < last => 1,
            _ => 0,
        };
    }
}

/// Whether what follows this belongs to no `if`, loop or function's head.
fn is_bare(before: Kind) -> bool {
    matches!(before, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace)
}
