//! Turns a pass's fragment shader into the code of a tab.
//!
//! Uniforms, varyings and the output become constants or plain globals of the same names. A `main` of ours sets them
//! and calls the author's, and at the end it becomes `mainImage`.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::channels::{self, Channel};
use super::passes::ToyPass;
use super::refusal;
use super::values::{self, Values};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::Reader;
use crate::glsl::analysis::{DataType, SWIZZLE_SETS, Scope, as_written};
use crate::glsl::port::COLOR;
use crate::glsl::syntax::{Declaration, Function};
use crate::glsl::{self, Edits, Environment, KeptMacros, Rewrite, Section, Stage, StageKind, TokenStream, Version};
use crate::share::BuiltProject;

/// What the site declares before a tab's code.
const INPUTS: &str = "uniform vec3 iResolution; uniform float iTime; uniform float iTimeDelta; uniform float iFrameRate; \
    uniform int iFrame; uniform float iChannelTime[4]; uniform vec3 iChannelResolution[4]; uniform vec4 iMouse; \
    uniform vec4 iDate; uniform float iSampleRate; uniform sampler2D iChannel0; uniform sampler2D iChannel1; \
    uniform sampler2D iChannel2; uniform sampler2D iChannel3;";
const SITE_MACRO: &str = "HW_PERFORMANCE";

/// A file, and the byte at which a function or a declaration starts.
pub type ItemPlace = (PathBuf, usize);

pub struct Tab {
    pub channels: Vec<Channel>,
    stage: Stage,
    /// The name of `mainImage`'s output.
    result: String,
}

fn is_input(name: &str) -> bool {
    name.starts_with('i') && name != "int" && glsl::words(INPUTS).any(|input| input == name)
}

/// The first of these names that the code does not use, else the last with a number.
fn free_name(stage: &Stage, names: &[&str]) -> String {
    let numbered = (2..).map(|number| format!("{}{number}", names[names.len() - 1]));
    names.iter().map(|name| name.to_string()).chain(numbered).find(|name| !stage.mentions(name)).unwrap_or_default()
}

fn main_of(stage: &Stage) -> Option<&Function> {
    stage.unit().functions().find(|function| stage.code().text(function.name) == "main" && function.body.is_some())
}

/// Whether all that `main` does is to call `mainImage` for this output.
fn only_calls_main_image(main: &Function, code: &TokenStream, output: &str) -> bool {
    let call = format!("{{ mainImage ( {output} , gl_FragCoord . xy ) ; }}");
    main.body.as_ref().is_some_and(|body| code.joined(body.tokens.clone()) == call)
}

fn place_of(span: &Span) -> ItemPlace {
    (span.source.path.clone(), span.range.start)
}

struct Rewriter<'a> {
    stage: &'a Stage,
    scope: Scope<'a>,
    values: Values<'a>,
    channels: &'a [Channel],
    edits: Edits,
    renames: HashMap<&'a str, String>,
    output: Option<&'a str>,
}

impl Tab {
    pub fn of(
        built: &BuiltProject,
        passes: &[ToyPass],
        pass: &ToyPass,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        if pass.fragment.is_translated {
            return Err(refusal(&pass.fragment.start(), "code in another language than GLSL"));
        }
        let channels = channels::of(built, passes, pass)?;
        let stage = pass.fragment.for_webgl();
        let (code, unit) = (stage.code(), stage.unit());
        let used = stage.without_unused(|_| false);
        let mut rewriter = Rewriter {
            stage: &stage,
            scope: Scope::new(code, unit),
            values: Values::new(built, pass),
            channels: &channels,
            edits: Edits::default(),
            renames: HashMap::new(),
            output: None,
        };
        for global in unit.globals() {
            rewriter.scope.declare(global);
            let is_used =
                global.names.is_empty() || global.names.iter().any(|own| used.has_tokens(&[code.text(own.name)]));
            rewriter.global(global, is_used)?;
        }
        let result = free_name(&stage, &["fragColor", "finalColor"]);
        // The site keeps the last frame's colour in a discarded pixel.
        let has_discard = pass.background.is_some() && code.mentions("discard");
        let discarded = has_discard.then(|| free_name(&stage, &["isDiscarded"]));
        let footer = rewriter.entry(pass, &result, discarded.as_deref());
        let Rewriter { mut edits, renames, values, .. } = rewriter;
        for (token, name) in code.names() {
            let is_swizzle = code.text(token.wrapping_sub(1)) == "."
                && SWIZZLE_SETS.iter().any(|set| name.chars().all(|letter| set.contains(letter)));
            if !is_swizzle && let Some(new) = renames.get(name) {
                edits.rename(token, new);
            }
        }
        for note in values.notes.into_iter().map(|note| pass.pass.place.note(note)) {
            if notes.iter().all(|known| known.message != note.message) {
                notes.push(note);
            }
        }
        let discarded = discarded.map_or(String::new(), |flag| format!("bool {flag} = false;"));
        let header = format!("{INPUTS} out vec4 {result}; {discarded}");
        Ok(Self { stage: stage.rewritten(Rewrite { header, footer, ..Rewrite::of(&stage, edits) }), channels, result })
    }

    /// Unused items are left out, unless they are `kept`.
    pub fn print(&self, kept: &HashSet<ItemPlace>) -> Result<Vec<Section>, Diagnostic> {
        let needed = self.stage.without_unused(|start| kept.contains(&place_of(start)));
        let stage = glsl::to_es(&[needed], &|_| None)?.remove(0);
        let (code, mut edits) = (stage.code(), Edits::default());
        for global in stage.unit().globals().filter(|global| global.kind.has(code, &["uniform", "out"])) {
            edits.remove(global.tokens.clone());
        }
        match main_of(&stage) {
            Some(main) if only_calls_main_image(main, code, &self.result) => edits.remove(main.tokens.clone()),
            Some(main) => {
                let own = free_name(&stage, &["drawImage"]);
                code.occurrences("mainImage").for_each(|token| edits.replace(token, &own));
                edits.replace(main.name + 1, "");
                edits.replace(main.name, &format!("mainImage(out vec4 {}, in vec2 fragCoord", self.result));
            }
            None => {}
        }
        let stage = stage.rewritten(Rewrite::of(&stage, edits));
        // Some macros cannot be kept, such as an `iTime` of the author's, or one with a directive among its arguments.
        for kept in [KeptMacros::All, KeptMacros::NotInCode] {
            let sections = stage.source_text(&[SITE_MACRO], kept);
            let printed: String = sections.iter().map(|section| &*section.text).collect();
            if read(&printed).is_some_and(|read| read.code().texts().eq(stage.code().texts())) {
                return Ok(sections);
            }
        }
        Ok(stage.source_text(&[SITE_MACRO], KeptMacros::None))
    }
}

/// As the site would read it.
fn read(text: &str) -> Option<Stage> {
    let source = Source::new("tab", text);
    let defines = [(format!("{SITE_MACRO} 1"), Span::new(&source, 0..0))];
    let environment = Environment { defines: &defines, ..Environment::EMPTY };
    let stage =
        Stage::prepare(StageKind::Fragment, &source, Version::WEBGL_2, environment, &mut Reader::default()).ok()?;
    stage.check_directives().is_ok().then_some(stage)
}

/// Whether `moved` has the same tokens as `original` and no more errors, so that only their order differs.
pub fn is_reordering(moved: &str, original: &str) -> bool {
    let summary = |text: &str| {
        let stage = read(&format!("{INPUTS}\n{text}"))?;
        let mut tokens: Vec<_> = stage.code().texts().map(str::to_owned).collect();
        tokens.sort();
        Some((tokens, stage.checked().problems.len() + stage.unit().errors.len()))
    };
    summary(moved).is_some_and(|moved| Some(moved) == summary(original))
}

/// What any of several tabs uses of the files that all of them include.
pub fn used_in_shared_files(tabs: &[Tab]) -> HashSet<ItemPlace> {
    let mut places = HashSet::new();
    if tabs.len() < 2 {
        return places;
    }
    for tab in tabs {
        let needed = tab.stage.without_unused(|_| false);
        let starts = needed.unit().items.iter().filter_map(|item| needed.code().span(item.tokens().start));
        let is_shared = |start: &Span| {
            tabs.iter().all(|tab| tab.stage.sources[1..].iter().any(|own| own.path == start.source.path))
        };
        places.extend(starts.filter(is_shared).map(|start| place_of(&start)));
    }
    places
}

impl<'a> Rewriter<'a> {
    fn global(&mut self, global: &Declaration, is_used: bool) -> Result<(), Diagnostic> {
        let (code, kind) = (self.stage.code(), &global.kind);
        let is_interface = kind.has(code, &["uniform", "in", "out"]);
        let place = |token: usize| code.span(token).unwrap_or(self.stage.start());
        let is_added = place(global.tokens.start).source.is_added();
        if is_interface && (global.names.is_empty() || kind.members.is_some()) {
            return Err(refusal(&place(global.tokens.start), "a block of uniforms or varyings"));
        }
        let mut declarations = String::new();
        for variable in &global.names {
            let name = code.text(variable.name);
            let data_type = self.scope.variable(name).map_or(DataType::Unknown, |symbol| symbol.data_type.clone());
            let refuse = |what: String| refusal(&place(variable.name), format!("`{}`: {what}", as_written(name)));
            if let Some(channel) = self.channels.iter().find(|channel| channel.sampler == as_written(name)) {
                self.renames.insert(name, format!("iChannel{}", channel.number));
                continue;
            } else if data_type == DataType::Opaque("sampler2D") && is_interface {
                // The driver has found that it changes nothing.
                self.renames.entry(name).or_insert_with(|| "iChannel0".into());
                continue;
            } else if is_input(name)
                && !self.values.is_looped(name)
                && (is_added || is_interface && self.values.is_native(name, &data_type))
            {
                self.edits.remove(global.tokens.clone());
                continue;
            }
            let own = match name {
                COLOR => free_name(self.stage, &["outColor"]),
                _ if is_input(name) => free_name(self.stage, &[&format!("my{}", &name[1..])]),
                _ => name.into(),
            };
            if kind.has(code, &["out"]) {
                if self.output.replace(name).is_some() || data_type != DataType::VEC4 {
                    return Err(refuse("its one output is a `vec4`".into()));
                }
                declarations += &format!("vec4 {own};");
            } else if is_used && kind.has(code, &["uniform"]) {
                self.values.varies = false;
                let value = self.values.uniform(&as_written(name), &data_type).map_err(refuse)?;
                let qualifier = if self.values.varies { "" } else { "const" };
                declarations += &format!("{qualifier} {data_type} {own} = {value};");
            } else if is_used && kind.has(code, &["in"]) {
                let value =
                    values::varying(name, kind.text(code)).ok_or_else(|| refuse("it has no such input".into()))?;
                declarations += &format!("{data_type} {own} = {value};");
            }
            if own != name {
                self.renames.insert(name, own);
            }
        }
        if is_interface {
            self.edits.remove(global.tokens.clone());
            self.edits.after(global.tokens.start, &declarations);
        }
        Ok(())
    }

    /// Our `main`, which leaves the pixel's colour in `result`.
    fn entry(&mut self, pass: &ToyPass, result: &str, discarded: Option<&str>) -> String {
        let (stage, code) = (self.stage, self.stage.code());
        let output = self.output.unwrap_or(result);
        let mut body = match main_of(stage) {
            Some(main) if only_calls_main_image(main, code, output) => {
                self.edits.remove(main.tokens.clone());
                format!("mainImage({result}, gl_FragCoord.xy);")
            }
            _ => {
                let own = free_name(stage, &["drawPixel"]);
                let body = format!("{own}(); {result} = {};", self.renames.get(output).map_or(output, String::as_str));
                self.renames.insert("main", own);
                body
            }
        };
        body += &pass.storing(result);
        if let Some(flag) = discarded {
            self.replace_discards(flag);
            body += &format!("if ({flag}) {result} = {};", pass.background_code());
        }
        format!("void main() {{ {body} }}")
    }

    /// Each sets `flag` and leaves its function, since it may be the only way out of a loop.
    fn replace_discards(&mut self, flag: &str) {
        let (code, unused) = (self.stage.code(), free_name(self.stage, &["unused"]));
        for function in self.stage.unit().functions() {
            let returned = code.joined(function.returns.qualifiers.end.max(function.tokens.start)..function.name);
            let leave =
                if returned == "void" { "return".into() } else { format!("{returned} {unused}; return {unused}") };
            for token in function.tokens.clone().filter(|&token| code.text(token) == "discard") {
                self.edits.replace(token, &format!("{{ {flag} = true; {leave}"));
                self.edits.after(token + 1, "}");
            }
        }
    }
}
