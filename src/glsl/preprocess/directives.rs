//! Walks a stage's files line by line, and carries out their directives.

use std::sync::Arc;

use super::includes::{File, Includes};
use super::lexer::{self, Lexeme, Site};
use super::macros::{Macros, Numbering};
use super::scanner::TokenKind;
use super::{Directive, Environment, INCLUDE_ONCE, Part, Preprocessed, Tolerance, Version, condition};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::Reader;

/// Extensions that only ask for what this module does. Drivers refuse them.
const INCLUDE_EXTENSIONS: [&str; 3] =
    ["GL_GOOGLE_include_directive", "GL_GOOGLE_cpp_style_line_directive", "GL_ARB_shading_language_include"];

struct Conditional {
    opened: Span,
    is_active: bool,
    /// No later branch can be taken.
    is_settled: bool,
    has_else: bool,
}

pub struct Preprocessor<'a> {
    tolerance: Tolerance,
    environment: Environment<'a>,
    includes: Includes<'a>,
    macros: Macros,
    /// Code whose macros are yet to be expanded. A call may span lines and conditionals.
    pending: Vec<Lexeme>,
    /// The place of macros that no file defines.
    start: Site,
    output: Preprocessed,
}

impl<'a> Preprocessor<'a> {
    pub fn run(
        tolerance: Tolerance,
        root: &Arc<Source>,
        version: Version,
        environment: Environment<'a>,
        reader: &'a mut Reader,
    ) -> Result<Preprocessed, Diagnostic> {
        let (mut includes, mut macros) = (Includes::new(environment.folders, reader), Macros::default());
        macros.texts.forgiven = (tolerance != Tolerance::Strict).then(Vec::new);
        let file = includes.root(root, &mut macros.texts)?;
        let start = macros.texts.site_of(&Span::new(root, 0..0));
        let output = Preprocessed::empty(version);
        let mut own = Self { tolerance, environment, includes, macros, pending: Vec::new(), start, output };
        own.set_version(version);
        for (text, span) in environment.defines {
            let site = own.macros.texts.site_of(span);
            own.macros.define_at(text, site);
        }
        own.file(&file)?;
        let Self { mut macros, includes, output, .. } = own;
        // Other mistakes may follow from an error that would have ended the reading.
        let forgiven = macros.texts.forgiven.take().unwrap_or_default();
        let mistakes = std::mem::take(&mut macros.mistakes);
        let mistakes = if forgiven.is_empty() { mistakes } else { forgiven };
        Ok(Preprocessed { mistakes, macros: macros.into(), sources: includes.sources, ..output })
    }

    fn text(&self, lexeme: Option<&Lexeme>) -> &str {
        lexeme.map_or("", |lexeme| self.macros.texts.text(lexeme))
    }

    fn span(&self, lexemes: &[Lexeme]) -> Span {
        self.macros.texts.span_of(lexemes)
    }

    fn note_mistake(&mut self, lexemes: &[Lexeme], message: impl std::fmt::Display) {
        self.macros.mistakes.push(self.span(lexemes).error(message));
    }

    fn set_version(&mut self, version: Version) {
        self.output.version = version;
        self.macros.define_at(&format!("__VERSION__ {}", version.number), self.start);
        for (name, is_defined) in version.macros() {
            if is_defined {
                self.macros.define_at(&format!("{name} 1"), self.start)
            } else {
                self.macros.undefine(name)
            }
        }
    }

    /// Defines the driver's macros that a line names. There are hundreds of others, and they depend on the version.
    fn define_extensions(&mut self, line: &[Lexeme]) {
        if self.text(line.first()) == "#" && self.text(line.get(1)) == "extension" {
            return;
        }
        let version = self.output.version;
        for lexeme in line {
            let name = self.macros.texts.text(lexeme);
            let is_new = name.starts_with("GL_") && !self.output.extensions_asked.contains_key(name);
            if is_new && version.macros().iter().all(|(own, _)| *own != name) {
                let (name, is_there) = (name.to_owned(), (self.environment.has_extension)(version, name));
                if is_there || INCLUDE_EXTENSIONS.contains(&&*name) {
                    self.macros.define_at(&format!("{name} 1"), self.start);
                }
                self.output.extensions_asked.insert(name, is_there);
            }
        }
    }

    /// Call before anything that changes what macros mean.
    fn expand_pending(&mut self) -> Result<(), Diagnostic> {
        let mut expanded = self.macros.expand(&self.pending)?;
        self.pending.clear();
        // Drivers report a stray character as an unexpected end of file, far from its place.
        if let Some(stray) = expanded.iter().find(|lexeme| lexeme.kind == TokenKind::Invalid) {
            let (text, place) =
                (self.text(Some(stray)), self.macros.texts.span(stray.definition.unwrap_or(stray.site)));
            let code = text.chars().next().map_or(0, u32::from);
            let error = place.error(format!("the character `{text}` (U+{code:04X}) is allowed only in comments"));
            self.macros.texts.fail(error)?;
            expanded.retain(|lexeme| lexeme.kind != TokenKind::Invalid);
        }
        let expanded = self.macros.texts.join_split_tokens(expanded);
        self.output.code.push_lexemes(&expanded, &self.macros.texts);
        Ok(())
    }

    fn file(&mut self, file: &File) -> Result<(), Diagnostic> {
        let names_extensions = file.source.text.contains("GL_");
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut code_start = 0;
        for line in lexer::lines(&file.lexemes) {
            let is_active = conditionals.last().is_none_or(|innermost| innermost.is_active);
            if names_extensions {
                self.define_extensions(line);
            }
            let is_directive = self.text(line.first()) == "#";
            if is_directive {
                let span = self.span(line);
                let code = std::mem::replace(&mut code_start, span.range.end)..span.range.start;
                if is_active {
                    self.output.parts.push(Part::Code(Span::new(&file.source, code)));
                }
                if is_active && matches!(self.text(line.get(1)), "define" | "undef") {
                    self.output.parts.push(Part::Macro(span, self.text(line.get(2)).into()));
                }
            }
            if is_directive && matches!(self.text(line.get(1)), "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif") {
                self.conditional(line, is_active, &mut conditionals)?;
            } else if !is_active {
                self.output.skipped.push(self.span(line));
            } else if is_directive {
                self.directive(line, file)?;
            } else {
                self.pending.extend(line);
            }
        }
        self.output.parts.push(Part::Code(Span::new(&file.source, code_start..file.source.text.len())));
        if let Some(open) = conditionals.pop() {
            self.macros.texts.fail(open.opened.error("this has no `#endif` in its file"))?;
        }
        self.expand_pending()
    }

    fn conditional(&mut self, line: &[Lexeme], is_active: bool, open: &mut Vec<Conditional>) -> Result<(), Diagnostic> {
        let (name, condition, place) = (self.text(line.get(1)).to_owned(), &line[2..], self.span(line));
        let mut conditional = if name.starts_with("if") {
            Conditional { opened: place, is_active: false, is_settled: !is_active, has_else: false }
        } else if let Some(innermost) = open.pop() {
            innermost
        } else {
            return self.macros.texts.fail(place.error(format!("this `#{name}` has no `#if` in its file")));
        };
        if name == "endif" {
            return Ok(());
        }
        if conditional.has_else {
            self.note_mistake(line, format!("this `#{name}` follows an `#else`; is an `#endif` missing?"));
        }
        conditional.has_else |= name == "else";
        if name != "else" {
            let names = condition.iter().filter(|lexeme| lexeme.kind == TokenKind::Name);
            self.output.tested_macros.extend(names.map(|lexeme| self.macros.texts.text(lexeme).to_owned()));
        }
        conditional.is_active = match &*name {
            _ if conditional.is_settled => false,
            "else" => true,
            "ifdef" | "ifndef" => {
                self.expect_name(line);
                self.macros.is_defined(self.text(condition.first())) == (name == "ifdef")
            }
            _ => self.is_true(line)?,
        };
        conditional.is_settled |= conditional.is_active;
        open.push(conditional);
        Ok(())
    }

    /// Whether a name follows the directive's own.
    fn expect_name(&mut self, line: &[Lexeme]) -> bool {
        let has_name = line.get(2).is_some_and(|name| name.kind == TokenKind::Name);
        if !has_name {
            self.note_mistake(line, format!("`#{}` needs the name of a macro", self.text(line.get(1))));
        }
        has_name
    }

    fn expanded(&mut self, lexemes: &[Lexeme]) -> Result<Vec<String>, Diagnostic> {
        let mut expanded = self.macros.expand_condition(lexemes)?;
        // Pasting, or a pass's `defines`, may give the name of an extension that no line spells out.
        let asked = self.output.extensions_asked.len();
        self.define_extensions(&expanded);
        if self.output.extensions_asked.len() > asked {
            expanded = self.macros.expand_condition(lexemes)?;
        }
        Ok(expanded.iter().map(|lexeme| self.macros.texts.text(lexeme).to_owned()).collect())
    }

    fn is_true(&mut self, line: &[Lexeme]) -> Result<bool, Diagnostic> {
        let tokens = self.expanded(&line[2..])?;
        if let Some(value) = condition::evaluate(&tokens) {
            return Ok(value != 0);
        }
        if condition::is_too_deep(&tokens) {
            return Err(self
                .span(line)
                .error(format!("this nests deeper than the limit of {}", condition::MAX_NESTING)));
        }
        let float = tokens.iter().find(|token| token.len() > 1 && token.contains('.'));
        let message = match float {
            Some(float) => format!("the preprocessor compares only integers, and `{float}` is a float; use `if`"),
            None if tokens.is_empty() && line.len() > 2 => "this macro has no value; test it with `#ifdef`".into(),
            None => format!("this condition is not an integer expression: `{}`", tokens.join(" ")),
        };
        self.note_mistake(line, message);
        Ok(false)
    }

    /// Carries out an active directive that is not a conditional.
    fn directive(&mut self, line: &[Lexeme], file: &File) -> Result<(), Diagnostic> {
        let (name, first) = (self.text(line.get(1)).to_owned(), self.text(line.get(2)).to_owned());
        match (&*name, &*first) {
            ("", _) => {}
            ("define", _) if self.expect_name(line) => {
                self.expand_pending()?;
                if let Some(earlier) = self.macros.define(&line[2..]) {
                    let earlier = self.macros.texts.span(earlier);
                    self.output.redefinitions.push(self.span(&line[2..3]).error(format!(
                        "`{first}` has another definition at {}:{}; put `#undef {first}` before this one, or `#ifndef {first}` around it",
                        earlier.source.file().display(),
                        earlier.line()
                    )));
                }
                self.output.macro_names.insert(first);
            }
            ("undef", _) if self.expect_name(line) => {
                self.expand_pending()?;
                self.macros.undefine(&first);
            }
            ("define" | "undef", _) => {}
            ("include", _) => self.include(line, &line[2..])?,
            // The spelling of openFrameworks and glslViewer.
            ("pragma", "include") => self.include(line, &line[3..])?,
            ("pragma", "once") => self.includes.never_again(file),
            ("version", _) => self.version(line)?,
            // The driver must not see it, since messages are placed by our own map of lines.
            ("line", _) => self.renumber(line)?,
            ("extension", name) if INCLUDE_EXTENSIONS.contains(&name) => {}
            _ => self.output.directives.push(Directive::new(&self.macros.texts.joined(&line[1..]), self.span(line))),
        }
        Ok(())
    }

    fn version(&mut self, line: &[Lexeme]) -> Result<(), Diagnostic> {
        // An include's version counts only until the shader gives its own.
        if self.output.version_line.is_none() || self.includes.is_at_root() {
            let Some(version) = Version::parse(&self.macros.texts.joined(&line[2..])) else {
                let error = self.span(line).error("expected a version such as `#version 330 core`");
                return self.macros.texts.fail(error);
            };
            self.expand_pending()?;
            self.set_version(version);
            self.output.version_line = Some(self.span(line));
        }
        Ok(())
    }

    /// A file's name, which GLSL itself does not allow after `#line`, is passed over.
    fn renumber(&mut self, line: &[Lexeme]) -> Result<(), Diagnostic> {
        self.expand_pending()?;
        let mut tokens = self.expanded(&line[2..])?;
        tokens.retain(|token| !token.starts_with('"'));
        let line_alone = condition::evaluate(&tokens).map(|number| (number, self.macros.numbering.file));
        let with_file = || {
            let (number, file) = tokens.split_at(tokens.len().checked_sub(1)?);
            condition::evaluate(number).zip(condition::evaluate(file))
        };
        if let Some((number, file)) = line_alone.or_else(with_file) {
            // Before GLSL 3.30, the number is that of the directive itself. Since then, it is that of the next line.
            let version = self.output.version;
            let numbered = i64::from(line[0].site.line) + i64::from(version.number >= 330 || version.is_es());
            self.macros.numbering = Numbering { shift: i64::from(number as i32) - numbered, file };
        }
        Ok(())
    }

    fn include(&mut self, line: &[Lexeme], argument: &[Lexeme]) -> Result<(), Diagnostic> {
        if self.tolerance == Tolerance::Alone {
            return Ok(());
        }
        self.expand_pending()?;
        let (name, place) =
            (self.expanded(argument)?.concat(), self.span(if argument.is_empty() { line } else { argument }));
        let file = match self.includes.find(&name, &place, &mut self.macros.texts) {
            Ok(file) => file,
            Err(error) => return self.macros.texts.fail(error),
        };
        self.output.included.push((place, file.source.clone()));
        let is_guarded = file.guard.as_ref().is_some_and(|guard| self.macros.is_defined(guard));
        if is_guarded || self.includes.is_done_with(&file) {
            return Ok(());
        }
        if self.macros.is_defined(INCLUDE_ONCE) {
            self.includes.never_again(&file);
        }
        self.includes.enter(&file, self.span(line))?;
        let numbering = std::mem::take(&mut self.macros.numbering);
        self.file(&file)?;
        self.macros.numbering = numbering;
        self.includes.leave();
        Ok(())
    }
}
