//! Expands `#include` as C does, following conditionals to know which ones count.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::lines::{self, Line, Numbering, OpenComment};
use super::macros::Macros;
use super::stage::{SourceLine, Version};
use super::{condition, tokens::tokens};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::{self, ReadError, Reader};

const MAX_DEPTH: usize = 200;
const MAX_EXPANDED_BYTES: usize = 16 << 20;
const MAX_EXPANDED_LINES: usize = 1_000_000;

/// Extensions that only ask for what this file does. Drivers refuse them.
const INCLUDE_EXTENSIONS: [&str; 3] =
    ["GL_GOOGLE_include_directive", "GL_GOOGLE_cpp_style_line_directive", "GL_ARB_shading_language_include"];

/// While this macro is defined, no file is included twice. That is glslViewer's rule.
pub const INCLUDE_ONCE: &str = "SHADERPAD_INCLUDE_ONCE";

/// What a shader's directives can depend on, besides its own text.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub folders: &'a [PathBuf],
    /// Each as it follows `#define`, with the place that gave it.
    pub defines: &'a [(String, Span)],
    pub has_extension: &'a dyn Fn(&str) -> bool,
}

pub(super) struct Expanded {
    pub version: Version,
    /// The line that gave the version, which is not among `lines`.
    pub version_line: Option<SourceLine>,
    pub lines: Vec<SourceLine>,
    pub sources: Vec<Arc<Source>>,
}

/// `version` holds unless a file gives its own.
pub(super) fn expand(
    root: &Arc<Source>,
    version: Version,
    environment: Environment,
    reader: &mut Reader,
) -> Result<Expanded, Diagnostic> {
    let mut expander = Expander {
        folders: environment.folders,
        reader,
        macros: Macros::new(environment.has_extension),
        parsed: HashMap::new(),
        once: HashSet::new(),
        chain: Vec::new(),
        bytes: 0,
        line_count: 0,
        macro_tokens: 0,
        output: Expanded { version, version_line: None, lines: Vec::new(), sources: Vec::new() },
    };
    expander.set_version(version);
    for (text, span) in environment.defines {
        expander.macros.define(text);
        let line = Line { text: format!("#define {text}"), start: span.range.start, ..Line::default() };
        expander.output.lines.push(SourceLine { source: span.source.clone(), line, active: true, rewritten: false });
    }
    let file = expander.parse(root)?;
    if let Err(message) = expander.count(&file) {
        let excess = root.text.match_indices('\n').nth(MAX_EXPANDED_LINES - 1).map_or(0, |(at, _)| at + 1);
        return Err(Span::new(root, excess..excess).error(message));
    }
    expander.file(&file)?;
    Ok(expander.output)
}

struct File {
    source: Arc<Source>,
    /// The same for every path that leads to it.
    identity: PathBuf,
    lines: Vec<Line>,
    /// With blank lines and comments.
    line_count: usize,
    /// The macro whose `#ifndef` encloses the whole file.
    guard: Option<String>,
}

struct Conditional {
    opened: SourceLine,
    active: bool,
    /// No later branch can be taken.
    settled: bool,
}

struct Expander<'a> {
    folders: &'a [PathBuf],
    reader: &'a mut Reader,
    macros: Macros<'a>,
    parsed: HashMap<PathBuf, Rc<File>>,
    once: HashSet<PathBuf>,
    /// The files now being included, each with the line that asked for it.
    chain: Vec<(Rc<File>, SourceLine)>,
    bytes: usize,
    line_count: usize,
    macro_tokens: usize,
    output: Expanded,
}

impl Expander<'_> {
    fn parse(&mut self, source: &Arc<Source>) -> Result<Rc<File>, Diagnostic> {
        if let Some(file) = self.parsed.get(&source.path) {
            return Ok(file.clone());
        }
        let lines = lines::split(&source.text)
            .map_err(|OpenComment(at)| Span::new(source, at..at + 2).error("this comment is never closed"))?;
        let identity = source.path.canonicalize().unwrap_or_else(|_| source.path.clone());
        let line_count = source.text.lines().count();
        let file = Rc::new(File { source: source.clone(), identity, guard: guard(&lines), lines, line_count });
        self.parsed.insert(source.path.clone(), file.clone());
        self.output.sources.push(source.clone());
        Ok(file)
    }

    /// Counts a file toward the limits, each time that it is included.
    fn count(&mut self, file: &File) -> Result<(), String> {
        if !file.source.is_added() {
            self.bytes += file.source.text.len();
            self.line_count += file.line_count;
        }
        if self.bytes > MAX_EXPANDED_BYTES || self.line_count > MAX_EXPANDED_LINES {
            let limit = format!("{} MiB or {MAX_EXPANDED_LINES} lines", MAX_EXPANDED_BYTES >> 20);
            return Err(format!("with its includes, the shader passes the limit of {limit}"));
        }
        Ok(())
    }

    fn file(&mut self, file: &File) -> Result<(), Diagnostic> {
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut numbering = Numbering::default();
        for line in &file.lines {
            let active = conditionals.last().is_none_or(|innermost| innermost.active);
            let mut here = SourceLine { source: file.source.clone(), line: line.clone(), active, rewritten: false };
            here.line.numbering = numbering;
            // The driver would deny having these, so a test for one asks about a macro that is always there.
            if matches!(line.directive(), Some(("if" | "ifdef" | "ifndef" | "elif", _))) {
                here.line.text =
                    INCLUDE_EXTENSIONS.iter().fold(here.line.text, |text, name| text.replace(name, "__VERSION__"));
            }
            let keep = match line.directive() {
                Some(("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif", _)) => {
                    self.conditional(&here, &mut conditionals)?;
                    true
                }
                Some(("include" | "version" | "line", _)) if !active => false,
                // The driver must not see it, since messages are placed by our own map of lines.
                Some(("line", rest)) => {
                    numbering = self.numbering(rest, &here)?;
                    false
                }
                Some(directive) if active => self.directive(directive, &here, file)?,
                _ => {
                    check_characters(&here)?;
                    true
                }
            };
            if keep {
                self.output.lines.push(here);
            }
        }
        match conditionals.pop() {
            Some(open) => Err(open.opened.span().error("this has no `#endif` in its file")),
            None => Ok(()),
        }
    }

    fn conditional(&mut self, here: &SourceLine, open: &mut Vec<Conditional>) -> Result<(), Diagnostic> {
        let (name, rest) = here.line.directive().unwrap_or_default();
        let mut conditional = if name.starts_with("if") {
            Conditional { opened: here.clone(), active: false, settled: !here.active }
        } else {
            open.pop().ok_or_else(|| here.span().error(format!("this `#{name}` has no `#if` in its file")))?
        };
        conditional.active = match name {
            "endif" => return Ok(()),
            _ if conditional.settled => false,
            "else" => true,
            "ifdef" | "ifndef" => self.macros.is_defined(first_token(rest)) == (name == "ifdef"),
            _ => self.is_true(rest, here)?,
        };
        conditional.settled |= conditional.active;
        open.push(conditional);
        Ok(())
    }

    fn is_true(&mut self, text: &str, here: &SourceLine) -> Result<bool, Diagnostic> {
        let tokens = self.expand_macros(text, here)?;
        match condition::evaluate(&tokens) {
            None if condition::is_too_deep(&tokens) => {
                Err(here.span().error(format!("this nests deeper than the limit of {}", condition::MAX_NESTING)))
            }
            value => Ok(value.is_some_and(|value| value != 0)),
        }
    }

    /// What holds after a `#line`. A file's name, which GLSL itself does not allow there, is passed over.
    fn numbering(&mut self, text: &str, here: &SourceLine) -> Result<Numbering, Diagnostic> {
        let mut tokens = self.expand_macros(text, here)?;
        tokens.retain(|token| !token.starts_with('"'));
        let earlier = here.line.numbering;
        let line_alone = condition::evaluate(&tokens).map(|line| (line, earlier.file));
        let with_file = || {
            let (line, file) = tokens.split_at(tokens.len().checked_sub(1)?);
            condition::evaluate(line).zip(condition::evaluate(file))
        };
        let Some((line, file)) = line_alone.or_else(with_file) else { return Ok(earlier) };
        // Before GLSL 3.30, the number is that of the directive itself. Since then, it is that of the next line.
        let version = self.output.version;
        let numbered = here.file_line() + i64::from(version.number >= 330 || version.is_es());
        Ok(Numbering { shift: i64::from(line as i32) - numbered, file })
    }

    fn expand_macros(&mut self, text: &str, here: &SourceLine) -> Result<Vec<String>, Diagnostic> {
        self.macros.expand(text, here, &mut self.macro_tokens).map_err(|error| here.span().error(error))
    }

    /// Carries out an active directive, and says whether the driver should see it too.
    fn directive(&mut self, (name, rest): (&str, &str), here: &SourceLine, file: &File) -> Result<bool, Diagnostic> {
        match name {
            "define" => self.macros.define(rest),
            "undef" => self.macros.undefine(first_token(rest)),
            "include" => return self.include(rest, here).map(|()| false),
            // The spelling of openFrameworks and glslViewer.
            "pragma" if first_token(rest) == "include" => {
                return self.include(rest["include".len()..].trim_start(), here).map(|()| false);
            }
            "pragma" if rest == "once" => {
                self.once.insert(file.identity.clone());
                return Ok(false);
            }
            "version" => {
                // An include's version counts only until the shader gives its own.
                if self.output.version_line.is_none() || self.chain.is_empty() {
                    let version = Version::parse(rest)
                        .ok_or_else(|| here.span().error("expected a version such as `#version 330 core`"))?;
                    self.set_version(version);
                    self.output.version_line = Some(here.clone());
                }
                return Ok(false);
            }
            "extension" => return Ok(!INCLUDE_EXTENSIONS.contains(&first_token(rest))),
            _ => {}
        }
        Ok(true)
    }

    fn set_version(&mut self, version: Version) {
        self.output.version = version;
        self.macros.set_version(version);
    }

    fn include(&mut self, argument: &str, here: &SourceLine) -> Result<(), Diagnostic> {
        let source = self.find(argument, here)?;
        let file = self.parse(&source)?;
        if self.once.contains(&file.identity) || file.guard.as_ref().is_some_and(|guard| self.macros.is_defined(guard))
        {
            return Ok(());
        }
        if self.macros.is_defined(INCLUDE_ONCE) {
            self.once.insert(file.identity.clone());
        }
        // A file may come round again and stop itself by a condition, so only depth proves a cycle.
        if self.chain.len() >= MAX_DEPTH {
            return Err(self.past_limit(here, format!("includes nest deeper than the limit of {MAX_DEPTH}")));
        }
        self.count(&file).map_err(|message| self.past_limit(here, message))?;
        self.chain.push((file.clone(), here.clone()));
        self.file(&file)?;
        self.chain.pop();
        Ok(())
    }

    fn find(&mut self, argument: &str, here: &SourceLine) -> Result<Arc<Source>, Diagnostic> {
        let argument = if argument.starts_with(['"', '\'', '<']) {
            argument.to_owned()
        } else {
            self.expand_macros(argument, here)?.concat()
        };
        let between = |open, close| Some(argument.strip_prefix(open)?.split_once(close)?.0);
        let name = between('"', '"').or(between('\'', '\'')).or(between('<', '>')).filter(|name| !name.is_empty());
        let name = files::typed_path(
            name.ok_or_else(|| here.span().error("expected `#include \"file\"` or `#include <file>`"))?,
        );
        let mut folders: Vec<&Path> = self.folders.iter().map(PathBuf::as_path).collect();
        let own_place = if argument.starts_with('<') { folders.len() } else { 0 };
        folders.insert(own_place, files::folder_of(&here.source.path));
        let candidates: Vec<_> = folders.iter().map(|folder| folder.join(&name)).collect();
        self.reader.find(&candidates).map_err(|error| {
            let span = here.span_of(here.line.text.find(['"', '\'', '<']).unwrap_or(0)..here.line.text.len());
            let mut diagnostic = error.named_at(&span, &name);
            if error == ReadError::Missing {
                let shown = |folder: &&Path| {
                    if folder.as_os_str().is_empty() { ".".into() } else { folder.display().to_string() }
                };
                diagnostic.message += &format!(" in {}", folders.iter().map(shown).collect::<Vec<_>>().join(", "));
            }
            diagnostic
        })
    }

    /// The error for the cycle that ran into a limit, or for the limit itself if there is no cycle.
    fn past_limit(&self, here: &SourceLine, message: String) -> Diagnostic {
        let mut seen = HashSet::from([&self.parsed[&self.output.sources[0].path].identity]);
        let Some(repeat) = self.chain.iter().position(|(file, _)| !seen.insert(&file.identity)) else {
            return here.span().error(message);
        };
        let steps = self.chain[..=repeat]
            .iter()
            .map(|(_, line)| format!("{}:{}", line.source.path.display(), line.span().line()));
        let (file, closing) = &self.chain[repeat];
        let chain = steps.chain([file.source.path.display().to_string()]).collect::<Vec<_>>().join(" -> ");
        closing.span().error(format!("include cycle: {chain}; remove one, or add `#pragma once`"))
    }
}

fn first_token(text: &str) -> &str {
    tokens(text).next().map_or("", |(_, token)| token)
}

fn guard(lines: &[Line]) -> Option<String> {
    let ("ifndef", name) = lines.first()?.directive()? else { return None };
    let mut depth = 0;
    for (index, line) in lines.iter().enumerate() {
        match line.directive().unwrap_or_default().0 {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "else" | "elif" if depth == 1 => return None,
            "endif" if depth == 1 => return (index + 1 == lines.len()).then(|| first_token(name).to_owned()),
            "endif" => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Drivers report a stray character as an unexpected end of file, far from its place.
fn check_characters(here: &SourceLine) -> Result<(), Diagnostic> {
    match here.line.text.char_indices().find(|(_, c)| here.active && !(' '..='~').contains(c)) {
        Some((at, c)) => Err(here
            .span_of(at..at + c.len_utf8())
            .error(format!("the character `{c}` (U+{:04X}) is allowed only in comments", u32::from(c)))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn expanded(files: &[(&str, &str)]) -> Result<Expanded, Diagnostic> {
        let mut reader = Reader::in_memory(files);
        let root = reader.read(Path::new(files[0].0)).unwrap();
        let environment =
            Environment { folders: &["search".into()], defines: &[], has_extension: &|name| name == "GL_ARB_here" };
        expand(&root, Version::DEFAULT, environment, &mut reader)
    }

    /// The active lines that are not directives.
    fn code(files: &[(&str, &str)]) -> String {
        let lines = expanded(files).unwrap().lines;
        let code = lines.iter().filter(|line| line.active && line.line.directive().is_none());
        code.map(|line| line.line.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    fn failure(files: &[(&str, &str)]) -> String {
        expanded(files).err().unwrap().to_string().lines().next().unwrap().to_owned()
    }

    #[test]
    fn quotes_look_beside_the_file_first_and_brackets_last() {
        let main = "#include \"x\"\n#include <x>\n# include \"lib\\y\"\n#define NAME <only>\n#include NAME";
        let files = [
            ("m", main),
            ("x", "near"),
            ("search/x", "far"),
            ("lib/y", "#include \"x\""),
            ("lib/x", "lib"),
            ("only", "own"),
        ];
        assert_eq!(code(&files), "near far lib own");
    }

    #[test]
    fn includes_in_comments_and_dead_branches_are_not_read() {
        let main = "// #include \"no\"\n/*\n#include \"no\"\n*/\n#if 0\n#if 1\n#include \"no\"\n#endif\n\
                    #elif defined GL_ARB_here && GL_GOOGLE_include_directive && __VERSION__ >= 330\n#include \"x\"\n#else\n#include \"no\"\n#endif";
        assert_eq!(code(&[("m", main), ("x", "yes")]), "yes");
    }

    #[test]
    fn a_file_repeats_unless_it_guards_itself() {
        let main = "#include \"once\"\n#include \"guard\"\n#include \"plain\"\n".repeat(2);
        let guard = "#ifndef G\n#define G\nguard\n#include \"guard\"\n#endif";
        let files =
            [("m", &*main), ("once", "#pragma once\nonce\n#include \"once\""), ("guard", guard), ("plain", "plain")];
        assert_eq!(code(&files), "once guard plain plain");
    }

    #[test]
    fn a_file_may_include_itself_if_that_ends() {
        assert_eq!(
            code(&[("m", "#ifndef AGAIN\n#define AGAIN\n#include \"m\"\nouter\n#else\ninner\n#endif")]),
            "inner outer"
        );
    }

    #[test]
    fn a_cycle_shows_its_chain() {
        assert_eq!(
            failure(&[("m", "#include \"a\""), ("a", "\n#include \"b\""), ("b", "\n\n#include \"a\"")]),
            "b:3:1: error: include cycle: m:1 -> a:2 -> b:3 -> a; remove one, or add `#pragma once`"
        );
    }

    #[test]
    fn the_shaders_own_version_wins() {
        let version = |main| expanded(&[("m", main), ("x", "#version 450")]).unwrap().version.number;
        assert_eq!(version("#version 410\n#include \"x\""), 410);
        assert_eq!(version("#include \"x\""), 450);
    }

    #[test]
    fn faults_are_placed() {
        assert_eq!(
            failure(&[("m", "\n#include \"gone\"")]),
            "m:2:10: error: cannot read `gone`: there is no such file in ., search"
        );
        assert_eq!(
            failure(&[("m", "#include \"x\"\n#endif"), ("x", "#if 1")]),
            "x:1:1: error: this has no `#endif` in its file"
        );
        assert_eq!(
            failure(&[("m", "a =   −1;")]),
            "m:1:7: error: the character `−` (U+2212) is allowed only in comments"
        );
    }

    #[test]
    fn includes_that_double_without_end_are_refused() {
        let files: Vec<_> = (0..60).map(|n| (n.to_string(), format!("#include \"{}\"\n", n + 1).repeat(2))).collect();
        let long = "x".repeat(1000);
        let files: Vec<_> =
            files.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain([("60", &*long)]).collect();
        assert!(failure(&files).contains("passes the limit of 16 MiB"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_directives_expand_or_fail_at_a_place(text in "((#if|#ifdef|#elif|#else|#endif|#define|#undef|#include|#version|#)( ?[AB(),1é<>\"]| defined|##){0,6}\n){0,8}") {
            match expanded(&[("m", &text), ("A", "a")]) {
                Ok(output) => prop_assert!(output.lines.iter().all(|line| !matches!(line.line.directive(), Some(("include", _))))),
                Err(error) => prop_assert!(error.place.is_some()),
            }
        }
    }
}
