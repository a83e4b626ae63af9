//! Each name in a stage's files, and what it means there.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::text::{self, Token};
use crate::diagnostic::{Source, Span};
use crate::files::identity;
use crate::glsl::analysis::{DataType, NameKind, Referent, Referents, Scope, as_written};
use crate::glsl::port::{RENAMED, sampling_function};
use crate::glsl::{MacroDefinition, Stage};

pub struct IndexedStage {
    pub stage: Stage,
    /// By the paths of its sources, which may lead through links.
    identities: HashMap<PathBuf, PathBuf>,
    macros: OnceLock<Vec<MacroDefinition>>,
    index: OnceLock<Index>,
}

pub struct Index {
    pub referents: Referents,
    /// The tokens that declare what is not local, by the name that the user wrote.
    declarations: HashMap<String, Vec<usize>>,
    /// For each of the stage's sources, in the order of its text.
    pub occurrences: Vec<Vec<Occurrence>>,
}

pub struct Occurrence {
    pub bytes: Range<usize>,
    pub meaning: Meaning,
    /// Its token in the stage's code, or the next one there.
    pub token: usize,
    /// False if its meaning is a guess, as in a skipped branch.
    pub is_live: bool,
    pub is_declaration: bool,
}

pub enum Meaning {
    Code(Referent),
    /// With the index of its definition, if the stage has one.
    Macro(Option<usize>),
    /// With its bytes in the macro's head.
    MacroParameter(Range<usize>),
}

impl Occurrence {
    pub fn referent(&self) -> Option<&Referent> {
        if let Meaning::Code(referent) = &self.meaning { Some(referent) } else { None }
    }
}

impl IndexedStage {
    pub fn new(stage: Stage) -> Self {
        let identities = stage.sources.iter().map(|source| (source.path.clone(), identity(&source.path))).collect();
        Self { stage, identities, macros: OnceLock::new(), index: OnceLock::new() }
    }

    /// The same in every stage that reads this file, by whichever path.
    pub fn identity_of<'a>(&'a self, source: &'a Source) -> &'a Path {
        self.identities.get(&source.path).unwrap_or(&source.path)
    }

    pub fn macros(&self) -> &[MacroDefinition] {
        self.macros.get_or_init(|| self.stage.macro_definitions())
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.stage, self.macros()))
    }

    /// Where a token's characters are: in a macro's body if it comes from one.
    pub fn written(&self, token: usize) -> Option<Span> {
        written(&self.stage, token)
    }
}

fn written(stage: &Stage, token: usize) -> Option<Span> {
    stage.code().definition(token).or_else(|| stage.code().span(token))
}

/// Whether a token is what the user wrote at its place. Porting and `##` put others there.
pub fn is_as_written(token: &str, span: &Span) -> bool {
    let text = &span.source.text[span.range.clone()];
    text == token || as_written(token) == text || sampling_function(text).is_some_and(|present| present == token)
}

impl Index {
    /// The tokens that declare something of this name outside functions, fields included.
    pub fn declarations(&self, name: &str) -> impl Iterator<Item = (usize, &Referent)> {
        let tokens = self.declarations.get(name).into_iter().flatten();
        tokens.filter_map(|&token| Some((token, self.referents.get(token)?)))
    }

    fn of(stage: &Stage, macros: &[MacroDefinition]) -> Self {
        let code = stage.code();
        let files: HashMap<_, _> = stage.sources.iter().map(Arc::as_ptr).zip(0usize..).collect();
        let file_of = |span: &Span| files.get(&Arc::as_ptr(&span.source)).copied();
        let mut index =
            Self { referents: stage.referents(), declarations: HashMap::default(), occurrences: Vec::new() };
        let mut occurrences: Vec<Vec<Occurrence>> = stage.sources.iter().map(|_| Vec::new()).collect();
        let mut starts = vec![Vec::new(); stage.sources.len()];
        let mut in_macros = HashSet::default();
        for token in 0..code.tokens.len() {
            if let Some(span) = code.span(token)
                && let Some(file) = file_of(&span)
            {
                starts[file].push((span.range.start, token));
            }
            let Some(referent) = index.referents.get(token) else { continue };
            let declares = referent.declaration == Some(token);
            if declares && !matches!(referent.kind, NameKind::Local | NameKind::Parameter) {
                index.declarations.entry(as_written(code.text(token))).or_default().push(token);
            }
            let Some(span) = written(stage, token).filter(|span| is_as_written(code.text(token), span)) else {
                continue;
            };
            let Some(file) = file_of(&span) else { continue };
            if code.definition(token).is_some() && !in_macros.insert((file, span.range.start, referent.declaration)) {
                continue;
            }
            let is_prototype = stage.unit().function_at(token).is_some_and(|function| function.name == token);
            let meaning = Meaning::Code(referent.clone());
            let is_declaration = declares || is_prototype;
            occurrences[file].push(Occurrence { bytes: span.range, meaning, token, is_live: true, is_declaration });
        }
        for (span, definition) in stage.macro_calls() {
            let name = &macros[definition].name;
            if let Some(file) = file_of(&span)
                && span.source.text[span.range.clone()] == *name
            {
                let meaning = Meaning::Macro(Some(definition));
                let call = Occurrence { bytes: span.range, meaning, token: 0, is_live: true, is_declaration: false };
                occurrences[file].push(call);
            }
        }

        let tokens: Vec<_> = stage.sources.iter().map(|source| text::code_tokens(&source.text)).collect();
        let mut macro_names: HashMap<&str, Vec<usize>> = HashMap::default();
        for (definition, known) in macros.iter().enumerate() {
            macro_names.entry(&known.name).or_default().push(definition);
        }
        for line in tokens.iter().flat_map(|file| file.windows(3)) {
            if line[0].directive == Some(line[0].start) && line[1].text == "define" {
                macro_names.entry(line[2].text).or_default();
            }
        }
        for (file, found) in occurrences.iter_mut().enumerate() {
            starts[file].sort_unstable();
            let mut guesser = Guesser {
                stage,
                index: &index,
                macros,
                macro_names: &macro_names,
                source: &stage.sources[file],
                starts: &starts[file],
                known: found.iter().map(|occurrence| occurrence.bytes.start).collect(),
                locals: None,
                found: Vec::new(),
            };
            for run in tokens[file].chunk_by(|a, b| a.directive == b.directive) {
                guesser.read(run);
            }
            found.append(&mut guesser.found);
            found.sort_by_key(|occurrence| occurrence.bytes.start);
        }
        index.occurrences = occurrences;
        index
    }
}

/// Finds the names of one file that are not in the stage's code: those in directives and in skipped branches.
struct Guesser<'a> {
    stage: &'a Stage,
    index: &'a Index,
    macros: &'a [MacroDefinition],
    /// The indices of each name's definitions. One that only a skipped branch defines has none.
    macro_names: &'a HashMap<&'a str, Vec<usize>>,
    source: &'a Arc<Source>,
    /// The offset and the index of each token of the stage's code that stands in this file.
    starts: &'a [(usize, usize)],
    /// The offsets of the names that need no guess.
    known: HashSet<usize>,
    /// All of a skipped branch has one position in the code.
    locals: Option<(usize, Scope<'a>)>,
    found: Vec<Occurrence>,
}

impl Guesser<'_> {
    /// `tokens` are one directive, or the code between two.
    fn read(&mut self, tokens: &[Token]) {
        let directive = tokens[0].directive.and(tokens.get(1)).map(|name| name.text);
        let parameters = if directive == Some("define") { parameters(tokens) } else { &[] };
        for (at, token) in tokens.iter().enumerate() {
            let is_directives_own = directive.is_some() && (at == 1 || token.text == "defined");
            if !token.is_name() || is_directives_own || self.known.contains(&token.start) {
                continue;
            }
            let defines = directive == Some("define") && at == 2;
            let next = self.starts.get(self.starts.partition_point(|(start, _)| *start < token.start));
            let position = next.map_or(self.stage.code().tokens.len(), |(_, position)| *position);
            let parameter = parameters.iter().find(|parameter| parameter.text == token.text && !defines);
            let is_in_code = next.is_some_and(|(start, _)| *start == token.start);
            let meaning = match (directive, parameter) {
                (_, Some(parameter)) => Some(Meaning::MacroParameter(parameter.bytes())),
                (Some("if" | "ifdef" | "ifndef" | "elif" | "undef"), _) => Some(self.macro_named(token)),
                (None | Some("define"), _) if self.macro_names.contains_key(token.text) => {
                    Some(self.macro_named(token))
                }
                // The checker has found nothing for it. A function may be declared too late.
                (None, _) if is_in_code && tokens.get(at + 1).is_none_or(|next| next.text != "(") => None,
                (None, _) => self.guess(&tokens[..at], token.text, Some(position)).map(Meaning::Code),
                (Some("define" | "iUniform"), _) => self.guess(&tokens[..at], token.text, None).map(Meaning::Code),
                _ => None,
            };
            let is_declaration = defines || parameter.is_some_and(|parameter| parameter.start == token.start);
            if let Some(meaning) = meaning {
                let bytes = token.bytes();
                self.found.push(Occurrence { bytes, meaning, token: position, is_live: false, is_declaration });
            }
        }
    }

    /// The last definition before it in this file, or else the first of all.
    fn macro_named(&self, token: &Token) -> Meaning {
        let definitions = self.macro_names.get(token.text).map_or(&[][..], Vec::as_slice);
        let is_before = |&&definition: &&usize| {
            let place = &self.macros[definition].place;
            Arc::ptr_eq(&place.source, self.source) && place.range.start <= token.start
        };
        Meaning::Macro(definitions.iter().rfind(is_before).or(definitions.first()).copied())
    }

    /// `position` is `None` in a macro's body, which may be used anywhere.
    fn guess(&mut self, before: &[Token], name: &str, position: Option<usize>) -> Option<Referent> {
        if let [.., whole, dot] = before
            && dot.text == "."
        {
            return self.member(whole, name);
        }
        let follows_type = before.last().is_some_and(|last| DataType::named(last.text).is_some());
        let local = position.and_then(|position| self.local(name, position, follows_type));
        let mut globals = self.index.declarations(name).filter(|(_, global)| global.kind != NameKind::Field);
        match local.or_else(|| globals.next().map(|(token, _)| token)) {
            Some(declaration) => {
                let referent = self.index.referents.get(declaration)?;
                Some(Referent::clone(referent).uncertain())
            }
            None => Referent::built_in(name),
        }
    }

    fn member(&self, whole: &Token, name: &str) -> Option<Referent> {
        let guessed = self.found.last().filter(|last| last.bytes.start == whole.start);
        if let Some(whole) = guessed.and_then(Occurrence::referent)
            && !whole.data_type.is_unknown()
        {
            return Referent::member(&whole.data_type, name);
        }
        let mut fields = self.index.declarations(name).filter(|(_, field)| field.kind == NameKind::Field);
        let may_be_swizzle = Referent::member(&DataType::VEC4, name).is_some();
        match (fields.next(), fields.next()) {
            (Some((_, only)), None) if !may_be_swizzle => Some(only.clone()),
            _ => None,
        }
    }

    /// The token that declares a variable of the function at `position`, or a field of the struct there.
    fn local(&mut self, name: &str, position: usize, follows_type: bool) -> Option<usize> {
        let (code, unit) = (self.stage.code(), self.stage.unit());
        let around = unit.item_at(position)?.tokens();
        if around.start == position {
            return None;
        }
        if self.locals.as_ref().is_none_or(|(at, _)| *at != position) {
            self.locals = Some((position, Scope::of_locals_at(code, unit, position)));
        }
        let (_, locals) = self.locals.as_ref()?;
        if let Some(symbol) = locals.own_symbol(name).or_else(|| locals.own_symbol(&format!("{name}{RENAMED}"))) {
            return symbol.token;
        }
        // A skipped branch may declare what the live one declares in another way.
        let declares = |&token: &usize| {
            code.text(token) == name
                && self.index.referents.get(token).is_some_and(|own| own.declaration == Some(token))
        };
        let is_global = self.index.declarations(name).any(|(_, known)| known.kind != NameKind::Field);
        if is_global && !follows_type { None } else { around.clone().take(MAX_SEARCH).find(declares) }
    }
}

/// Of the tokens of a function, for each name in its skipped branches.
const MAX_SEARCH: usize = 5000;

/// The names and commas in the head of a `#define`.
fn parameters<'t, 'a>(line: &'t [Token<'a>]) -> &'t [Token<'a>] {
    match line {
        [_, _, name, open, rest @ ..] if open.text == "(" && name.end() == open.start => {
            &rest[..rest.iter().position(|token| token.text == ")").unwrap_or(rest.len())]
        }
        _ => &[],
    }
}
