//! The lines of printed code, and which comments go when code is removed.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Place, Section};
use crate::diagnostic::Source;

pub struct Line {
    source: Arc<Source>,
    pub text: String,
    pub has_code: bool,
    /// Of the macro that it defines or undefines.
    pub macro_name: Option<String>,
    /// Where that directive ends. A comment may follow it.
    pub ends_at: Option<Place>,
    /// Whether it defined a macro that is written out at its calls. Its file's licence notice must then stay.
    pub is_written_out: bool,
    has_lost_code: bool,
    /// Whether it is a conditional, an `#include` or the like. A comment above it is about the code that follows.
    is_other_directive: bool,
    /// The blanks before the code that was removed last, until something follows that.
    lost_gap: Option<String>,
}

impl Line {
    pub fn new(source: &Arc<Source>) -> Self {
        Self {
            source: source.clone(),
            text: String::new(),
            has_code: false,
            macro_name: None,
            ends_at: None,
            is_written_out: false,
            has_lost_code: false,
            is_other_directive: false,
            lost_gap: None,
        }
    }

    pub fn directive(source: &Arc<Source>, text: &str, name: &str) -> Self {
        Self { text: text.into(), has_code: true, macro_name: Some(name.into()), ..Self::new(source) }
    }

    pub fn other_directive(source: &Arc<Source>) -> Self {
        Self { has_lost_code: true, is_other_directive: true, ..Self::new(source) }
    }

    pub fn remove(&mut self) {
        *self = Self { has_lost_code: true, ..Self::new(&self.source) };
    }

    /// Empty `code` has been removed.
    pub fn push_code(&mut self, gap: &str, code: &str) {
        if code.is_empty() {
            self.has_lost_code = true;
            self.lost_gap.get_or_insert_with(|| gap.into());
            return;
        }
        match self.lost_gap.take() {
            Some(_) if self.has_code && code.starts_with([';', ',', ')']) => {}
            Some(lost) if !lost.is_empty() || !self.has_code => self.text += &lost,
            _ => self.text += gap,
        }
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let would_merge = [("+", "+"), ("-", "-"), ("/", "/"), ("/", "*")]
            .iter()
            .any(|&(left, right)| self.text.ends_with(left) && code.starts_with(right));
        if would_merge || self.text.ends_with(is_word) && code.starts_with(is_word) {
            self.text.push(' ');
        }
        self.text += code;
        self.has_code = true;
    }

    pub fn push_comment(&mut self, gap: &str, comment: &str) {
        self.text += gap;
        self.text += comment.trim_end();
        // It must not swallow the line that now follows it.
        if self.text.ends_with('\\') {
            self.text += " //";
        }
    }

    fn is_removed(&self) -> bool {
        self.has_lost_code && !self.has_code
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty() && !self.has_lost_code
    }

    fn is_comment(&self) -> bool {
        !self.has_code && !self.has_lost_code && !self.text.is_empty()
    }

    fn is_notice(&self) -> bool {
        let text = self.text.to_lowercase();
        ["licen", "copyright", "(c)", "©", "spdx"].iter().any(|word| text.contains(word))
    }
}

/// Comments go with the code that they stand above or within, but for licence notices and a file's opening.
pub fn sections(lines: Vec<Line>) -> Vec<Section> {
    let used = lines.iter().filter(|line| line.has_code || line.is_written_out);
    let used: HashSet<_> = used.map(|line| Arc::as_ptr(&line.source)).collect();
    let lines: Vec<_> = lines.into_iter().filter(|line| used.contains(&Arc::as_ptr(&line.source))).collect();
    let runs: Vec<_> =
        lines.chunk_by(|a, b| a.is_comment() && b.is_comment() && Arc::ptr_eq(&a.source, &b.source)).collect();
    let mut sections = Vec::<Section>::new();
    let mut opened = HashSet::new();
    let (mut follows_removed, mut has_gap) = (false, false);
    for (index, run) in runs.iter().enumerate() {
        let first = &run[0];
        let is_opening = !first.is_blank() && opened.insert(Arc::as_ptr(&first.source));
        let mut later = runs[index + 1..].iter().map(|run| &run[0]);
        let next = if follows_removed {
            later.find(|line| line.has_code || line.has_lost_code && !line.is_other_directive)
        } else {
            later.next()
        };
        let is_orphan = first.is_comment() && next.is_some_and(|next| next.is_removed() && !next.is_other_directive);
        if first.is_removed() || is_orphan && !is_opening && !run.iter().any(Line::is_notice) {
            follows_removed |= !first.is_other_directive;
            has_gap = true;
            continue;
        }
        let last =
            sections.last_mut().filter(|last| last.source.as_ref().is_some_and(|own| Arc::ptr_eq(own, &first.source)));
        let text: String = run.iter().map(|line| format!("{}\n", line.text.trim_end())).collect();
        match last {
            Some(last) if first.is_blank() && has_gap && last.text.ends_with("\n\n") => {}
            Some(last) => last.text += &text,
            None if first.is_blank() => {}
            None => sections.push(Section { source: Some(first.source.clone()), text }),
        }
        follows_removed &= !first.has_code;
        has_gap &= first.is_blank();
    }
    for section in &mut sections {
        section.text = format!("{}\n", section.text.trim_end());
    }
    sections
}
