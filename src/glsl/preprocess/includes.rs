//! Finds and reads the files of `#include` lines, within the limits.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::lexer::{self, Lexeme, Texts};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::{self, ReadError, Reader};

const MAX_DEPTH: usize = 200;
const MAX_EXPANDED_BYTES: usize = 16 << 20;
const MAX_EXPANDED_LINES: usize = 1_000_000;

pub struct File {
    pub source: Arc<Source>,
    /// The same for every path that leads to it.
    identity: PathBuf,
    pub lexemes: Vec<Lexeme>,
    /// With blank lines and comments.
    line_count: usize,
    /// The macro whose `#ifndef` encloses the whole file.
    pub guard: Option<String>,
}

pub struct Includes<'a> {
    folders: &'a [PathBuf],
    reader: &'a mut Reader,
    /// Each file once, in the order in which they were first read.
    pub sources: Vec<Arc<Source>>,
    lexed: HashMap<PathBuf, Rc<File>>,
    once: HashSet<PathBuf>,
    /// The files now being included, each with the line that asked for it.
    chain: Vec<(Rc<File>, Span)>,
    bytes: usize,
    lines: usize,
}

/// The folders in which an `#include` of the file `from` looks. Its own comes first, or last for `<name>`.
pub fn search_order<'a>(from: &'a Path, folders: &'a [PathBuf], has_angle_brackets: bool) -> Vec<&'a Path> {
    let mut order: Vec<_> = folders.iter().map(PathBuf::as_path).collect();
    order.insert(if has_angle_brackets { order.len() } else { 0 }, files::folder_of(from));
    order
}

impl<'a> Includes<'a> {
    pub fn new(folders: &'a [PathBuf], reader: &'a mut Reader) -> Self {
        Self {
            folders,
            reader,
            sources: Default::default(),
            lexed: Default::default(),
            once: Default::default(),
            chain: Default::default(),
            bytes: 0,
            lines: 0,
        }
    }

    pub fn root(&mut self, root: &Arc<Source>, texts: &mut Texts) -> Result<Rc<File>, Diagnostic> {
        let file = self.lex(root, texts)?;
        if let Err(message) = self.count(&file) {
            let excess = root.text.match_indices('\n').nth(MAX_EXPANDED_LINES - 1).map_or(0, |(at, _)| at + 1);
            return Err(Span::new(root, excess..excess).error(message));
        }
        Ok(file)
    }

    fn lex(&mut self, source: &Arc<Source>, texts: &mut Texts) -> Result<Rc<File>, Diagnostic> {
        if let Some(file) = self.lexed.get(&source.path) {
            return Ok(file.clone());
        }
        let lexemes = texts.lex(source)?;
        let file = Rc::new(File {
            source: source.clone(),
            identity: source.path.canonicalize().unwrap_or_else(|_| source.path.clone()),
            guard: guard(&lexemes, texts),
            lexemes,
            line_count: source.text.lines().count(),
        });
        self.lexed.insert(source.path.clone(), file.clone());
        self.sources.push(source.clone());
        Ok(file)
    }

    /// Counts a file toward the limits, each time that it is included.
    fn count(&mut self, file: &File) -> Result<(), String> {
        if !file.source.is_added() {
            self.bytes += file.source.text.len();
            self.lines += file.line_count;
        }
        if self.bytes > MAX_EXPANDED_BYTES || self.lines > MAX_EXPANDED_LINES {
            let limit = format!("{} MiB or {MAX_EXPANDED_LINES} lines", MAX_EXPANDED_BYTES >> 20);
            return Err(format!("with its includes, the shader passes the limit of {limit}"));
        }
        Ok(())
    }

    /// `argument` is a name in quotes or angle brackets, which stands at `place`.
    pub fn find(&mut self, argument: &str, place: &Span, texts: &mut Texts) -> Result<Rc<File>, Diagnostic> {
        let between = |open, close| Some(argument.strip_prefix(open)?.split_once(close)?.0);
        let name = between('"', '"').or(between('\'', '\'')).or(between('<', '>')).filter(|name| !name.is_empty());
        let name =
            files::typed_path(name.ok_or_else(|| place.error("expected `#include \"file\"` or `#include <file>`"))?);
        let folders = search_order(&place.source.path, self.folders, argument.starts_with('<'));
        let candidates: Vec<_> = folders.iter().map(|folder| folder.join(&name)).collect();
        let source = self.reader.find(&candidates).map_err(|error| {
            let mut diagnostic = error.named_at(place, &name);
            if error == ReadError::Missing {
                let shown = |folder: &&Path| {
                    if folder.as_os_str().is_empty() { ".".into() } else { folder.display().to_string() }
                };
                diagnostic.message += &format!(" in {}", folders.iter().map(shown).collect::<Vec<_>>().join(", "));
            }
            diagnostic
        })?;
        self.lex(&source, texts)
    }

    pub fn never_again(&mut self, file: &File) {
        self.once.insert(file.identity.clone());
    }

    pub fn is_done_with(&self, file: &File) -> bool {
        self.once.contains(&file.identity)
    }

    pub fn is_at_root(&self) -> bool {
        self.chain.is_empty()
    }

    /// `line` is the one that includes it.
    pub fn enter(&mut self, file: &Rc<File>, line: Span) -> Result<(), Diagnostic> {
        // A file may come round again and stop itself by a condition, so only depth proves a cycle.
        if self.chain.len() >= MAX_DEPTH {
            return Err(self.past_limit(&line, format!("includes nest deeper than the limit of {MAX_DEPTH}")));
        }
        self.count(file).map_err(|message| self.past_limit(&line, message))?;
        self.chain.push((file.clone(), line));
        Ok(())
    }

    pub fn leave(&mut self) {
        self.chain.pop();
    }

    /// The error for the cycle that ran into a limit, or for the limit itself if there is no cycle.
    fn past_limit(&self, line: &Span, message: String) -> Diagnostic {
        let mut seen = HashSet::from([&self.lexed[&self.sources[0].path].identity]);
        let Some(repeat) = self.chain.iter().position(|(file, _)| !seen.insert(&file.identity)) else {
            return line.error(message);
        };
        let steps =
            self.chain[..=repeat].iter().map(|(_, line)| format!("{}:{}", line.source.path.display(), line.line()));
        let (file, closing) = &self.chain[repeat];
        let chain = steps.chain([file.source.path.display().to_string()]).collect::<Vec<_>>().join(" -> ");
        closing.error(format!("include cycle: {chain}; remove one, or add `#pragma once`"))
    }
}

fn guard(lexemes: &[Lexeme], texts: &Texts) -> Option<String> {
    let directive = |line: &[Lexeme]| match line {
        [hash, name, ..] if texts.text(hash) == "#" => texts.text(name),
        _ => "",
    };
    let mut lines = lexer::lines(lexemes);
    let name = lines.next().filter(|first| directive(first) == "ifndef")?.get(2)?;
    let mut depth = 1;
    while depth > 0 {
        match directive(lines.next()?) {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "else" | "elif" if depth == 1 => return None,
            "endif" => depth -= 1,
            _ => {}
        }
    }
    lines.next().is_none().then(|| texts.text(name).to_owned())
}
