//! What is being typed, and what is known there.
//!
//! The statement at the cursor is read from the text itself. So an analysis of an older text still serves, as long as
//! no declaration before the cursor has changed.

use std::ops::Range;
use std::sync::Arc;

use super::text::{self, Token};
use super::{FileView, IndexedShaderSet, descriptions};
use crate::diagnostic::Source;
use crate::glsl::analysis::{DataType, Scope};
use crate::glsl::port::{COLOR, RENAMED, sampling_function};
use crate::glsl::scanner::{self, TokenKind, is_name};
use crate::glsl::{Stage, syntax};

/// A longer change is taken to alter a declaration, since reading it would cost as much as a new analysis.
const MAX_COMPARED_BYTES: usize = 4096;

pub struct Cursor<'a> {
    pub(super) source: &'a Arc<Source>,
    /// The part of a name that stands before the cursor. It may be empty.
    pub(super) word: Range<usize>,
    /// The tokens of the statement or the directive before that.
    pub(super) before: Vec<Token<'a>>,
    pub(super) is_in_directive: bool,
    /// The start of the comment that holds it.
    pub(super) comment: Option<usize>,
    /// The end of the last statement, brace or directive.
    statement_start: usize,
}

/// What is known at a cursor.
pub(super) struct Surroundings<'a> {
    pub view: FileView<'a>,
    pub scope: Scope<'a>,
    /// The index of the token that the cursor stands before.
    pub position: usize,
    /// The cursor's offset in the text that was analysed.
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Arc<Source>, offset: usize) -> Self {
        let start = source.text[..offset].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
        let (mut statement, mut directive) = (Vec::new(), Vec::new());
        let (mut comment, mut statement_start) = (None, 0);
        for token in text::scan(&source.text[..start]) {
            match token.kind {
                TokenKind::OpenComment => comment = Some(token.start),
                TokenKind::Comment if token.end() == start && token.text.starts_with("//") => {
                    comment = Some(token.start)
                }
                TokenKind::Comment => statement_start = token.end(),
                TokenKind::LineEnd if directive.is_empty() => {}
                TokenKind::LineEnd => {
                    directive.clear();
                    statement_start = token.end();
                }
                _ if token.directive.is_some() => directive.push(token),
                _ if matches!(token.text, ";" | "{" | "}") => {
                    statement.clear();
                    statement_start = token.end();
                }
                _ => statement.push(token),
            }
        }
        let is_in_directive = !directive.is_empty();
        let before = if is_in_directive { directive } else { statement };
        Self { source, word: start..offset, before, is_in_directive, comment, statement_start }
    }

    pub fn is_in_include(&self) -> bool {
        self.is_in_directive && self.before.iter().take(3).any(|token| token.text == "include")
    }

    /// Whether this shader set knows all that is in scope here, though it may have been made of an older text.
    pub fn is_served_by(&self, shader_set: &IndexedShaderSet) -> bool {
        shader_set.views(&self.source.path).next().is_some_and(|view| self.offset_in(&view.source().text).is_some())
    }

    /// Where the cursor is in an older text. `None` if the change may have altered what is declared before it.
    fn offset_in(&self, old: &str) -> Option<usize> {
        let (new, cursor) = (self.source.text.as_str(), self.word.start);
        if old == new {
            return Some(cursor);
        }
        let same_start = text::shared_start(old, new);
        if same_start >= cursor {
            return Some(cursor);
        }
        let same_start = new.floor_char_boundary(same_start);
        if same_start >= self.statement_start && !has_outer_comma(&self.before) {
            return Some(same_start);
        }
        let same_end = text::shared_end(old, new, same_start);
        let start = text::line_start(new, same_start);
        let end = text::line_end(new, new.ceil_char_boundary(new.len() - same_end));
        if end > cursor || end - start > MAX_COMPARED_BYTES || new[..start].trim_end().ends_with([',', '\\']) {
            return None;
        }
        let old_end = old.len() - (new.len() - end);
        let is_same = what_declares(old.get(start..old_end)?)? == what_declares(&new[start..end])?;
        is_same.then(|| old_end + (cursor - end))
    }

    pub(super) fn surroundings<'p>(&self, shader_set: &'p IndexedShaderSet) -> Option<Surroundings<'p>> {
        let is_live = |view: &FileView| {
            let mut skipped = view.stage().skipped().iter().filter(|line| Arc::ptr_eq(&line.source, view.source()));
            !skipped.any(|line| (line.range.start..=line.range.end).contains(&self.word.start))
        };
        let views = || shader_set.views(&self.source.path);
        let view = views().find(is_live).or_else(|| views().next())?;
        let stage = view.stage();
        let offset = self.offset_in(&view.source().text).unwrap_or(self.word.start);
        let (mut position, mut is_last) = (stage.code().tokens.len(), true);
        for (token, bytes) in stage.code().tokens_in(view.path()) {
            position = token + 1;
            if bytes.end > offset {
                position = token;
                is_last = false;
                break;
            }
        }
        let mut scope = stage.scope_at(position);
        // Includes may follow the file's last token.
        if is_last && !scope.is_in_function() && stage.sources.len() > 1 {
            position = stage.code().tokens.len();
            scope = stage.scope_at(position);
        }
        for name in &stage.host_names {
            if let (None, Some(host)) = (scope.own_symbol(name), descriptions::host_variable(name)) {
                scope.assume(name, host.data_type());
            }
        }
        Some(Surroundings { view, scope, position, offset })
    }
}

/// Whether a comma stands outside all brackets, as one between declarators does.
fn has_outer_comma(tokens: &[Token]) -> bool {
    let mut depth = 0;
    tokens.iter().any(|token| {
        depth += token.nesting();
        depth <= 0 && token.text == ","
    })
}

/// The tokens of these lines but their numbers, or none if they hold no more than expressions. `None` if they may
/// change how other lines are read.
fn what_declares(lines: &str) -> Option<Vec<&str>> {
    if ["#", "/*", "*/", "\\"].iter().any(|mark| lines.contains(mark)) {
        return None;
    }
    let tokens = text::code_tokens(lines);
    let declares = |pair: &[Token]| {
        pair[1].is_name() && (pair[0].is_name() && !matches!(pair[0].text, "return" | "else") || pair[0].text == "]")
    };
    if !lines.contains(['{', '}']) && !has_outer_comma(&tokens) && !tokens.windows(2).any(declares) {
        return Some(Vec::new());
    }
    Some(tokens.iter().filter(|token| token.kind != TokenKind::Number).map(|token| token.text).collect())
}

impl<'a> Surroundings<'a> {
    pub fn stage(&self) -> &'a Stage {
        self.view.stage()
    }

    /// What porting has made of a name.
    pub fn ported(&self, name: &str) -> String {
        let renamed = format!("{name}{RENAMED}");
        if !self.stage().is_ported() {
            name.into()
        } else if self.scope.own_symbol(&renamed).is_some() || self.scope.has_function(&renamed) {
            renamed
        } else if name == "gl_FragColor" {
            COLOR.into()
        } else {
            sampling_function(name).unwrap_or_else(|| name.into())
        }
    }

    /// Of an expression that need not be in the code that was analysed.
    pub fn type_of(&self, tokens: &[Token]) -> Option<DataType> {
        let code = self.stage().code();
        let expanded = self.stage().expand(&text::joined(tokens)).ok()?;
        let ported = |token: &str| if is_name(token) { self.ported(token) } else { token.into() };
        let ported: Vec<String> = scanner::tokens(&expanded).map(ported).collect();
        let mut alone = code.empty_like();
        alone.push_text(&ported.join(" "), *code.tokens.first()?);
        if alone.tokens.is_empty() {
            return None;
        }
        let expression = syntax::parse_expression(&alone, 0..alone.tokens.len()).ok()?;
        let mut scope = self.scope.clone().over(&alone);
        scope.assume(COLOR, DataType::VEC4);
        scope.type_of(&expression)
    }
}
