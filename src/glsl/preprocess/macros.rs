//! Defines and expands macros as C does.

use std::sync::Arc;

use super::lexer::{Lexeme, Site, Texts};
use super::scanner::TokenKind;
use crate::diagnostic::{Diagnostic, Span};

const MAX_DEPTH: usize = 128;
/// Tokens that a stage's macros may expand to.
const MAX_TOKENS: usize = 4_000_000;

struct Macro {
    name: Lexeme,
    /// `None` if it takes no parentheses.
    parameters: Option<Vec<Lexeme>>,
    body: Vec<Lexeme>,
    /// How many definitions came before it.
    index: usize,
}

/// A `#define`, or a macro that the host gives.
#[derive(Clone, Debug)]
pub struct MacroDefinition {
    pub name: String,
    /// Of its name. For one that no file defines, the place that gave it.
    pub place: Span,
    /// `None` if it takes no parentheses.
    pub parameters: Option<Vec<String>>,
    pub body: String,
}

/// What the last `#line` in a file asked for. Only `__LINE__` and `__FILE__` follow it.
#[derive(Clone, Copy, Default)]
pub struct Numbering {
    /// Added to a line's real number.
    pub shift: i64,
    pub file: i64,
}

#[derive(Clone, Default)]
pub struct Macros {
    pub texts: Texts,
    definitions: foldhash::HashMap<Box<str>, Arc<Macro>>,
    /// Also those that have been replaced or removed.
    history: Vec<Arc<Macro>>,
    /// The names that were expanded outside macros' bodies, each with its index in `history`.
    pub calls: Vec<(Site, usize)>,
    pub numbering: Numbering,
    /// How many tokens have been expanded.
    spent: usize,
    /// Mistakes in calls and definitions, after which expanding went on.
    pub mistakes: Vec<Diagnostic>,
    pub has_pasted: bool,
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Macros {
    /// Takes what follows `#define`, which begins with a name. Returns where the macro was defined otherwise, if it was.
    pub fn define(&mut self, lexemes: &[Lexeme]) -> Option<Site> {
        let (&name, mut body) = lexemes.split_first()?;
        let mut parameters = None;
        if body.first().is_some_and(|next| name.touches(next) && self.texts.text(next) == "(") {
            let close = body.iter().position(|lexeme| self.texts.text(lexeme) == ")");
            let list = &body[1..close.unwrap_or(body.len())];
            let is_in_place = |(index, lexeme): (usize, &Lexeme)| {
                if index % 2 == 0 { lexeme.kind == TokenKind::Name } else { self.texts.text(lexeme) == "," }
            };
            if close.is_none() || !list.iter().enumerate().all(is_in_place) {
                let message = "a macro's parameters are names in parentheses, as in `#define SQUARE(x) ((x) * (x))`";
                self.mistakes.push(self.texts.span(name.site).error(message));
            }
            parameters = Some(list.iter().filter(|lexeme| lexeme.kind == TokenKind::Name).copied().collect());
            body = close.map_or(&[], |close| &body[close + 1..]);
        }
        let new = Arc::new(Macro { name, parameters, body: body.to_vec(), index: self.history.len() });
        self.history.push(new.clone());
        let earlier = self.definitions.insert(self.texts.text(&name).into(), new.clone())?;
        let spelled = |definition: &Macro| -> Vec<&str> {
            definition
                .parameters
                .iter()
                .flatten()
                .chain(&definition.body)
                .map(|lexeme| self.texts.text(lexeme))
                .collect()
        };
        (spelled(&earlier) != spelled(&new)).then_some(earlier.name.site)
    }

    /// For a macro that no file defines. `text` is what would follow `#define`.
    pub fn define_at(&mut self, text: &str, site: Site) {
        let lexemes = self.texts.lex_at(text, site);
        self.define(&lexemes);
    }

    pub fn definitions(&self) -> Vec<MacroDefinition> {
        let text = |lexeme: &Lexeme| self.texts.text(lexeme).to_owned();
        let described = |known: &Arc<Macro>| MacroDefinition {
            name: text(&known.name),
            place: self.texts.span(known.name.site),
            parameters: known.parameters.as_ref().map(|names| names.iter().map(text).collect()),
            body: self.texts.joined(&known.body),
        };
        self.history.iter().map(described).collect()
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name) || matches!(name, "__LINE__" | "__FILE__")
    }

    pub fn expand(&mut self, code: &[Lexeme]) -> Result<Vec<Lexeme>, Diagnostic> {
        Expansion { macros: self, open: Vec::new(), in_condition: false }.run(code, 0)
    }

    /// Like [`Self::expand`], and `defined` is an operator.
    pub fn expand_condition(&mut self, condition: &[Lexeme]) -> Result<Vec<Lexeme>, Diagnostic> {
        Expansion { macros: self, open: Vec::new(), in_condition: true }.run(condition, 0)
    }
}

enum Item {
    Lexeme(Lexeme),
    /// The end of a macro's body, after which its name may expand again.
    Close,
}

/// What is still to be read.
struct Input<'a> {
    /// Macros' bodies, in reverse. They come before `rest`.
    pushed: Vec<Item>,
    rest: &'a [Lexeme],
}

impl Input<'_> {
    fn peek(&self) -> Option<&Lexeme> {
        self.ahead().next()
    }

    fn ahead(&self) -> impl Iterator<Item = &Lexeme> {
        let pushed = self.pushed.iter().rev().filter_map(|item| match item {
            Item::Lexeme(lexeme) => Some(lexeme),
            Item::Close => None,
        });
        pushed.chain(self.rest)
    }
}

struct Expansion<'a> {
    macros: &'a mut Macros,
    /// The macros whose bodies are being read.
    open: Vec<Arc<Macro>>,
    in_condition: bool,
}

impl Expansion<'_> {
    fn text(&self, lexeme: &Lexeme) -> &str {
        self.macros.texts.text(lexeme)
    }

    fn run(&mut self, code: &[Lexeme], depth: usize) -> Result<Vec<Lexeme>, Diagnostic> {
        let (mut input, mut output) = (Input { pushed: Vec::new(), rest: code }, Vec::with_capacity(code.len()));
        while let Some(lexeme) = self.next(&mut input) {
            if lexeme.kind != TokenKind::Name || lexeme.frozen {
                output.push(lexeme);
            } else if let Some(body) = self.replacement(&lexeme, &mut input, depth)? {
                input.pushed.push(Item::Close);
                input.pushed.extend(body.into_iter().rev().map(Item::Lexeme));
            } else if let Some(value) = self.built_in_value(&lexeme, &mut input) {
                self.spend(1, &lexeme)?;
                output.extend(self.macros.texts.lex_at(&value.to_string(), lexeme.site));
            } else {
                output.push(lexeme);
            }
        }
        Ok(output)
    }

    fn built_in_value(&mut self, lexeme: &Lexeme, input: &mut Input) -> Option<i64> {
        match self.text(lexeme) {
            "__LINE__" => Some(i64::from(lexeme.site.line) + self.macros.numbering.shift),
            "__FILE__" => Some(self.macros.numbering.file),
            "defined" if self.in_condition => {
                let mut name = self.next(input)?;
                if self.text(&name) == "(" {
                    name = self.next(input)?;
                    self.next(input);
                }
                Some(self.macros.is_defined(self.text(&name)).into())
            }
            _ => None,
        }
    }

    fn too_large(&self, name: &Lexeme) -> Diagnostic {
        let message = format!("macros here nest deeper than {MAX_DEPTH} or expand to more than {MAX_TOKENS} tokens");
        self.macros.texts.span(name.site).error(message)
    }

    fn spend(&mut self, tokens: usize, name: &Lexeme) -> Result<(), Diagnostic> {
        self.macros.spent += tokens.max(1);
        if self.macros.spent > MAX_TOKENS { Err(self.too_large(name)) } else { Ok(()) }
    }

    fn next(&mut self, input: &mut Input) -> Option<Lexeme> {
        let mut lexeme = loop {
            match input.pushed.pop() {
                Some(Item::Lexeme(lexeme)) => break lexeme,
                Some(Item::Close) => drop(self.open.pop()),
                None => break *input.rest.split_off_first()?,
            }
        };
        if !self.open.is_empty()
            && let Some(named) = self.macros.definitions.get(self.text(&lexeme))
        {
            lexeme.frozen |= self.open.iter().any(|open| Arc::ptr_eq(open, named));
        }
        Some(lexeme)
    }

    /// What `name` stands for, taking its arguments from `input`. That macro is then open.
    fn replacement(
        &mut self,
        name: &Lexeme,
        input: &mut Input,
        depth: usize,
    ) -> Result<Option<Vec<Lexeme>>, Diagnostic> {
        let Some(definition) = self.macros.definitions.get(self.text(name)).cloned() else { return Ok(None) };
        let (parameters, mut arguments) = (definition.parameters.as_deref().unwrap_or_default(), Vec::new());
        if definition.parameters.is_some() {
            if input.peek().is_none_or(|next| self.text(next) != "(") {
                return Ok(None);
            }
            // A call that is being typed would swallow the rest of the file.
            if self.macros.texts.forgiven.is_some() && !self.is_closed(input) {
                self.spend(input.rest.len(), name)?;
                let message = format!("this call of the macro `{}` has no closing `)`", self.text(name));
                self.macros.mistakes.push(self.macros.texts.span(name.site).error(message));
                return Ok(None);
            }
            arguments = self.arguments(name, parameters.len(), input);
            self.spend(arguments.iter().map(Vec::len).sum(), name)?;
        }
        if depth + self.open.len() >= MAX_DEPTH {
            return Err(self.too_large(name));
        }
        let body = &definition.body;
        let mut expanded = vec![None; arguments.len()];
        let mut output = Vec::<Lexeme>::with_capacity(body.len());
        // Whether the last piece was an empty argument, which leaves nothing to paste to.
        let mut follows_nothing = false;
        for (index, lexeme) in body.iter().enumerate() {
            let is_paste = |index: usize| body.get(index).is_some_and(|lexeme| self.text(lexeme) == "##");
            if is_paste(index) {
                continue;
            }
            let (pasted_left, pasted_right) = (index > 0 && is_paste(index - 1), is_paste(index + 1));
            let own = [Lexeme { site: name.site, definition: Some(lexeme.site), ..*lexeme }];
            let mut piece = match parameters.iter().position(|parameter| self.text(parameter) == self.text(lexeme)) {
                Some(nth) if pasted_left || pasted_right => &arguments[nth][..],
                Some(nth) => match &mut expanded[nth] {
                    Some(known) => known,
                    unknown => unknown.insert(self.run(&arguments[nth], depth + 1)?),
                },
                None => &own[..],
            };
            // Pasting can double a token's length at each step, so a very long one counts as several.
            self.spend(piece.iter().map(|lexeme| self.text(lexeme).len().div_ceil(32)).sum(), name)?;
            let is_empty = piece.is_empty();
            if pasted_left
                && !follows_nothing
                && let Some(right) = piece.split_off_first()
                && let Some(left) = output.pop()
            {
                self.macros.has_pasted = true;
                let pasted = [self.text(&left), self.text(right)].concat();
                output.extend(self.macros.texts.lex_at(&pasted, name.site));
            }
            follows_nothing = is_empty && (follows_nothing || !pasted_left);
            output.extend(piece);
        }
        if name.definition.is_none() {
            self.macros.calls.push((name.site, definition.index));
        }
        self.open.push(definition);
        Ok(Some(output))
    }

    /// Whether the parenthesis that comes next has a partner.
    fn is_closed(&self, input: &Input) -> bool {
        let mut nesting = 0;
        input.ahead().any(|lexeme| {
            nesting += i32::from(self.text(lexeme) == "(") - i32::from(self.text(lexeme) == ")");
            nesting == 0
        })
    }

    /// Always gives `wanted` arguments. If the call has another number, that is noted as a mistake.
    fn arguments(&mut self, name: &Lexeme, wanted: usize, input: &mut Input) -> Vec<Vec<Lexeme>> {
        self.next(input);
        let (mut arguments, mut current, mut nesting, mut is_closed) = (Vec::new(), Vec::new(), 0, false);
        while let Some(lexeme) = self.next(input) {
            match (self.text(&lexeme), nesting) {
                (")", 0) => {
                    is_closed = true;
                    break;
                }
                (",", 0) => arguments.push(std::mem::take(&mut current)),
                (other, _) => {
                    nesting += i32::from(other == "(") - i32::from(other == ")");
                    current.push(lexeme);
                }
            }
        }
        if wanted > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if !is_closed || arguments.len() != wanted {
            let (called, given) = (self.text(name), arguments.len());
            let message = if is_closed {
                format!("the macro `{called}` takes {}, not {given}", count(wanted, "argument"))
            } else {
                format!("this call of the macro `{called}` has no closing `)`")
            };
            self.macros.mistakes.push(self.macros.texts.span(name.site).error(message));
        }
        arguments.resize(wanted, Vec::new());
        arguments
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::{Source, Span};

    /// `None` if it is too large.
    fn expand(definitions: &[impl AsRef<str>], text: &str) -> Option<String> {
        let mut macros = Macros::default();
        let site = macros.texts.site_of(&Span::new(&Source::new("m", "x"), 0..1));
        definitions.iter().for_each(|definition| macros.define_at(definition.as_ref(), site));
        let code = macros.texts.lex_at(text, site);
        let expanded = macros.expand_condition(&code).ok()?;
        Some(expanded.iter().map(|lexeme| macros.texts.text(lexeme)).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn expansion_follows_c() {
        let definitions =
            ["A (B + 1)", "B 2", "MAX(a, b) a > b", "SELF SELF + 1", "CAT(a,b) x a ## b", "CALL MAX", "NONE() 7"];
        for (text, expected) in [
            ("A", "( 2 + 1 )"),
            ("MAX((1, B), MAX(3, 4))", "( 1 , 2 ) > 3 > 4"),
            ("SELF SELF", "SELF + 1 SELF + 1"),
            ("CAT(M, AX)(1, 2) CAT(B, B) CAT(, y) CAT(y, )", "x 1 > 2 x BB x y x y"),
            ("CALL(5, 6) MAX NONE()", "5 > 6 MAX 7"),
            ("defined A && defined(C)", "1 && 0"),
        ] {
            assert_eq!(expand(&definitions, text).as_deref(), Some(expected));
        }
    }

    #[test]
    fn macros_nest_exactly_as_deep_as_the_limit() {
        let chain = |length: usize| expand(&(0..length).map(|n| format!("M{n} M{}", n + 1)).collect::<Vec<_>>(), "M0");
        assert_eq!([chain(128), chain(129)], [Some("M128".into()), None]);
        let calls = |depth: usize| expand(&["F(x) x"], &format!("{}1{}", "F(".repeat(depth), ")".repeat(depth)));
        assert_eq!([calls(128), calls(129)], [Some("1".into()), None]);
    }

    #[test]
    fn runaway_expansion_is_refused() {
        let doubling: Vec<_> = (0..60).map(|n| format!("M{n} M{0} M{0}", n + 1)).collect();
        assert_eq!(expand(&doubling, "M0"), None);
        assert_eq!(expand(&["F(x) x"], &"F(".repeat(1000)), None);
    }
}
