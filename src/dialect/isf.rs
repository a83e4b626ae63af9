//! The Interactive Shader Format, versions 1 and 2.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex_lite::{Captures, Regex};

use super::loose_json::{self, Json, JsonValue};
use super::media::Role;
use super::tables::key;
use super::translation::own_shader;
use super::{Input, Translation, regex};
use crate::diagnostic::{Diagnostic, Source};
use crate::files;
use crate::glsl::words;
use crate::project::{
    Dimension, Formula, Hints, Key, OptionList, PassTable, Spanned, TargetTable, TextureSource, TextureTable,
    UniformValue, Wrap,
};

const KEYS: [&str; 8] =
    ["INPUTS", "ISFVSN", "PASSES", "CATEGORIES", "CREDIT", "DESCRIPTION", "IMPORTED", "PERSISTENT_BUFFERS"];

/// What only an ISF host declares.
const NAMES: [&str; 4] = ["RENDERSIZE", "isf_FragNormCoord", "vv_FragNormCoord", "PASSINDEX"];

/// The comment that holds its JSON.
pub fn header(file: &Source) -> Option<Range<usize>> {
    let holds_table = |at: usize| file.text[at + 2..].trim_start_matches('*').trim_start().starts_with('{');
    let (start, _) = file.text.match_indices("/*").find(|&(at, _)| holds_table(at))?;
    let end = start + 2 + file.text[start + 2..].find("*/")? + 2;
    let has_key = words(&file.text[start..end]).any(|word| KEYS.contains(&word));
    // Every key is optional.
    let is_isf = has_key || words(&file.text[end..]).any(|word| NAMES.contains(&word));
    (is_isf && !file.text[..start].contains("main(")).then_some(start..end)
}

fn parse(file: &Arc<Source>, header: &Range<usize>) -> Result<Json, Diagnostic> {
    let end = header.end - 2;
    let json = file.text[header.start + 2..end].trim_start_matches('*');
    loose_json::parse(file, end - json.len()..end)
        .map_err(|error| error.span.error(format!("the ISF header is not JSON: {}", error.cause)))
}

/// Hosts take a number as a bool or a string too.
fn numbers(json: &Json) -> Vec<f64> {
    match &json.value {
        JsonValue::Array(list) => list.iter().flat_map(numbers).collect(),
        JsonValue::Bool(flag) => vec![f64::from(*flag)],
        JsonValue::String(text) => match &*text.trim().to_lowercase() {
            "true" | "yes" => vec![1.0],
            "false" | "no" => vec![0.0],
            number => number.parse().into_iter().filter(|number: &f64| number.is_finite()).collect(),
        },
        _ => json.as_f64().into_iter().collect(),
    }
}

/// Whether a flag is on. Its key may be in either letter case.
fn is_set(table: &Json, key: &str) -> bool {
    [key, &key.to_lowercase()].iter().any(|key| numbers(&table[*key]).first().is_some_and(|&number| number > 0.0))
}

/// A list of tables or of names, or a table of tables, as names with their tables.
fn named(json: &Json) -> Vec<(Spanned<String>, &Json)> {
    let listed = json.items().iter().map(|entry| {
        let name = entry["NAME"].spanned_string().or_else(|| entry.spanned_string());
        (name.unwrap_or_else(|| entry.location.with(String::new())), entry)
    });
    listed.chain(json.members().into_iter().map(|(name, entry)| (name.clone(), entry))).collect()
}

struct Translator<'a, 'b> {
    input: &'a mut Input<'b>,
    out: &'a mut Translation,
    /// What both stages begin with.
    declarations: String,
}

pub fn translate(header: Range<usize>, input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let file = input.file;
    let described = parse(file, &header)?;
    out.credit.extend(["DESCRIPTION", "CREDIT"].iter().filter_map(|key| described[*key].as_str()).map(Into::into));
    let before = &file.text[..header.start];
    if before.lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//"))
        && !before.contains("/*")
    {
        let blanks: String =
            before.chars().map(|c| if c == '\n' { "\n".into() } else { " ".repeat(c.len_utf8()) }).collect();
        out.credit.extend(before.lines().map(Into::into));
        out.texts.push(Source::new(&file.path, blanks + &file.text[header.start..]));
    }
    let mut translator = Translator { input, out, declarations: include_str!("shaders/isf.glsl").to_owned() + "\n" };
    for (name, source) in [("RENDERSIZE", "resolution"), ("TIMEDELTA", "frame_interval"), ("DATE", "calendar_date")] {
        translator.out.set_uniform(name, source);
    }
    let mut images = translator.input.given(&[Role::Image]).into_iter();
    for (name, entry) in named(&described["INPUTS"]) {
        let location = name.location();
        if name.as_str().is_empty() {
            translator.out.warn(&location, "an input with no `NAME` is left out");
            continue;
        }
        translator.out.check_identifier(&name)?;
        match entry["TYPE"].as_str().unwrap_or_default() {
            "image" => {
                let texture = match translator.input.given_for(name.as_str()).or_else(|| images.next()) {
                    Some(path) => translator.out.file_texture(&location, &path),
                    None => {
                        let cure = "name an image or a video after the shader";
                        let card =
                            translator.out.placeholder(&location, &format!("`{name}`"), TextureSource::TestCard, cure);
                        TextureTable { size: key([1280, 720]), ..card }
                    }
                };
                translator.add_texture(&name, Dimension::Flat, TextureTable { wrap: Some(Wrap::Clamp), ..texture });
            }
            kind @ ("audio" | "audioFFT") => translator.audio(&name, entry, kind == "audio"),
            "cube" => {
                let cure = "a project that imports this can give it a texture";
                let sky = translator.out.placeholder(&location, &format!("`{name}`"), TextureSource::Sky, cure);
                translator.add_texture(&name, Dimension::Cube, sky);
            }
            kind => translator.control(name, kind, entry),
        }
    }
    for (name, entry) in named(&described["IMPORTED"]) {
        translator.out.check_identifier(&name)?;
        translator.imported(&name, &entry["PATH"]);
    }
    translator.passes(&described)
}

impl Translator<'_, '_> {
    fn add_texture(&mut self, name: &Spanned<String>, dimension: Dimension, mut texture: TextureTable) {
        if dimension != Dimension::Flat {
            texture.kind = key(dimension);
        }
        let resource = self.declare_sampler(name, dimension);
        self.out.set_texture(resource, texture);
    }

    /// Returns the target's name.
    fn add_target(&mut self, name: &Spanned<String>, target: TargetTable) -> Spanned<String> {
        let resource = self.declare_sampler(name, Dimension::Flat);
        self.out.set_target(resource.clone(), target);
        resource
    }

    /// Returns the name for the resource that it reads.
    fn declare_sampler(&mut self, name: &Spanned<String>, dimension: Dimension) -> Spanned<String> {
        self.declarations += &format!("uniform sampler{} {name};\n", dimension.suffix());
        for (ending, value) in [
            ("imgRect", "vec4(0.0, 0.0, IMG_SIZE(#))"),
            ("imgSize", "IMG_SIZE(#)"),
            ("flip", "false"),
            ("normTexCoord", "isf_FragNormCoord"),
            ("texCoord", "(isf_FragNormCoord * RENDERSIZE / IMG_SIZE(#))"),
        ] {
            if self.input.file.text.contains(&format!("_{name}_{ending}")) {
                self.declarations += &format!("#define _{name}_{ending} {}\n", value.replace('#', name.as_str()));
            }
        }
        self.out.resource_for(name)
    }

    fn audio(&mut self, name: &Spanned<String>, entry: &Json, waveform: bool) {
        if !self.out.has_texture("sound") {
            let sound = self.out.sound(self.input, &name.location());
            self.out.set_texture("sound", sound);
        }
        let width = numbers(&entry["MAX"]).first().map_or(512, |&most| (most as u32).clamp(1, 4096));
        let target = self.add_target(name, TargetTable { size: key([width, 1]), ..TargetTable::default() });
        let fragment = own_shader!(self.out, "audio-row.frag");
        let pass = PassTable::new(name.clone(), fragment).with_target(target.as_str());
        self.out.add_pass(pass.with_uniform("sound", "sound").with_define("ROW", u32::from(waveform)));
    }

    fn control(&mut self, name: Spanned<String>, kind: &str, entry: &Json) {
        let (glsl, count) = match kind {
            "float" => ("float", 1),
            "bool" | "event" => ("bool", 1),
            "long" => ("int", 1),
            "point2D" => ("vec2", 2),
            "color" => ("vec4", 4),
            _ => {
                let written = entry.get("TYPE").unwrap_or(entry);
                let message = format!("`{name}` has the type `{kind}`, which ISF does not have");
                return self.out.warn(&written.location, message);
            }
        };
        self.declarations += &format!("uniform {glsl} {name};\n");
        let [mut least, mut most, choices] = ["MIN", "MAX", "VALUES"].map(|key| numbers(&entry[key]));
        if kind == "float" && least.is_empty() != most.is_empty() {
            least.resize(1, 0.0);
            most.resize(1, 1.0);
        }
        let ends = [&least[..], &most, &choices].concat();
        let [low, high] = [f64::min, f64::max].map(|pick| ends.iter().copied().reduce(pick).unwrap_or(0.0));
        let given = if kind == "event" { Vec::new() } else { numbers(&entry["DEFAULT"]) };
        // One host starts at 0 and another within the range, so 0 is taken wherever it is allowed.
        let usual = |index| match kind {
            "color" => f64::from(index == 3 && !given.is_empty()),
            "long" if !choices.is_empty() && !choices.contains(&0.0) => choices[0],
            "long" => 0f64.clamp(low, high),
            "float" if !(low..=high).contains(&0.0) => low.midpoint(high),
            _ => 0.0,
        };
        let component = |index: usize| {
            let number = given.get(index).copied().unwrap_or(usual(index));
            match glsl {
                "bool" => f64::from(number != 0.0),
                "int" => f64::from(number as i32),
                _ => number,
            }
        };
        let label = |(index, &value): (usize, &f64)| {
            let given = entry["LABELS"].items().get(index).and_then(Json::string_or_number);
            (given.unwrap_or_else(|| value.to_string()), value.trunc())
        };
        let hints = Hints {
            options: if kind == "long" { OptionList::new(choices.iter().enumerate().map(label)) } else { None },
            value: Some((0..count).map(component).collect()),
            range: (low < high && (high - low).is_finite() && glsl != "bool").then_some([low, high]),
            color: (kind == "color").then_some(true),
            momentary: (kind == "event").then_some(true),
            ..Hints::default()
        };
        self.out.set_uniform(name, hints);
    }

    fn imported(&mut self, name: &Spanned<String>, written: &Json) {
        let mut paths: Vec<_> = written.items().iter().chain([written]).filter_map(Json::spanned_string).collect();
        let is_cube = paths.len() == 6;
        let folder = self.out.beside("");
        let missing = paths.iter().find(|path| !self.input.has_media(&folder.join(files::typed_path(path.as_str()))));
        let texture = match missing.or(paths.is_empty().then_some(name)) {
            Some(path) => {
                let source = if is_cube { TextureSource::Sky } else { TextureSource::Stone };
                self.out.placeholder(&path.location(), &format!("`{path}`"), source, "it should lie beside the shader")
            }
            None if is_cube => TextureTable::of_files(&written.location, paths),
            None => TextureTable::of_file(paths.swap_remove(0)),
        };
        self.add_texture(name, if is_cube { Dimension::Cube } else { Dimension::Flat }, texture);
    }

    /// A target's width or height as a project's formula.
    fn formula(&mut self, json: &Json) -> Key<String> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| regex(r"\$?\b([A-Za-z_]\w*)"));
        let written = json.string_or_number()?;
        let is_number =
            |name: &str| matches!(self.out.project.uniforms.get(name).and_then(UniformValue::numbers), Some([_]));
        // The dollar signs may be left out.
        let formula = NAME.replace_all(&written, |found: &Captures| match &found[1] {
            side @ ("WIDTH" | "HEIGHT") => side.to_lowercase(),
            name if is_number(name) => format!("${name}"),
            "pow" => "^".into(),
            other => other.into(),
        });
        if Formula::parse(&formula).is_err() {
            self.out.warn(&json.location, "this size cannot be worked out, so the picture's is used");
            return None;
        }
        json.location.key(formula.into_owned())
    }

    /// Adds the targets that the passes draw into, and those that version 1 lists as persistent. Returns their names
    /// in the project, by their names in the file.
    fn targets(&mut self, described: &Json) -> Result<HashMap<String, Spanned<String>>, Diagnostic> {
        let listed = named(&described["PERSISTENT_BUFFERS"]);
        let drawn_into: Vec<_> = described["PASSES"]
            .items()
            .iter()
            .filter_map(|pass| Some((pass["TARGET"].spanned_string()?, pass)))
            .filter(|(name, _)| !name.as_str().is_empty())
            .collect();
        let persistent: HashSet<_> =
            drawn_into.iter().filter(|(_, pass)| is_set(pass, "PERSISTENT")).map(|(name, _)| name).collect();
        let mut targets = HashMap::new();
        for (name, pass) in drawn_into.iter().chain(&listed) {
            self.out.check_identifier(name)?;
            let listing = listed.iter().find(|(other, _)| other == name).map(|(_, entry)| *entry);
            let [width, height] = ["WIDTH", "HEIGHT"]
                .map(|side| self.formula(pass.get(side).or(listing.and_then(|listing| listing.get(side)))?));
            let is_float = is_set(pass, "FLOAT") || listing.is_some_and(|listing| is_set(listing, "FLOAT"));
            let persists = listing.is_some() || persistent.contains(name);
            let target = TargetTable {
                width,
                height,
                keep: persists.then_some(true),
                transient: (!persists).then_some(true),
                ..TargetTable::of_format(if is_float { "rgba32f" } else { "rgba8" })
            };
            targets.entry(name.to_string()).or_insert_with(|| self.add_target(name, target));
        }
        Ok(targets)
    }

    fn passes(&mut self, described: &Json) -> Result<(), Diagnostic> {
        let targets = self.targets(described)?;
        let stem = files::stem(&self.input.file.path);
        let shared = self.out.add_code("inputs.glsl", &self.declarations);
        let begin = format!("#version 120\n#include \"{shared}\"\n");
        let vertex_file = self
            .input
            .reader
            .find(&["vs", "vert"].map(|extension| self.input.file.path.with_extension(extension)))
            .ok()
            .filter(|found| found.path != self.input.file.path);
        let draw = if vertex_file.is_some() { self.out.canvas() } else { None };
        // Hosts draw each pass into a cleared buffer, which shows wherever no pixel is written.
        let leaves_gaps = vertex_file.is_some() || words(&self.input.file.text).any(|word| word == "discard");
        let vertex_main = match vertex_file {
            Some(found) => self.out.include_line(&found.path.file_name().unwrap_or_default().to_string_lossy())?,
            None => "\nvoid main() {\n    isf_vertShaderInit();\n}\n".into(),
        };
        let fragment_main = self.out.include_line(&self.input.name())?;
        let vertex =
            self.out.add_code("isf.vert", &[&begin, include_str!("shaders/isf-vertex.glsl"), &vertex_main].concat());
        let mut target = None;
        for (index, entry) in (0u32..).zip(described["PASSES"].items_or_null()) {
            target = entry["TARGET"].as_str().and_then(|name| targets.get(name)).map(Spanned::as_str);
            // A constant lets the compiler drop the other passes' code, and the targets that only they read.
            let fragment = self.out.add_code(&format!("pass-{index}.frag"), &format!("{begin}{fragment_main}"));
            let name = entry.location.with(target.unwrap_or(&stem).to_owned());
            let mut pass = PassTable::new(name, fragment).with_define("PASSINDEX", index);
            pass.draw = draw.clone();
            pass.vertex = key(vertex.as_str());
            if let Some(target) = target {
                pass.target = entry["TARGET"].location.key(target);
                if leaves_gaps {
                    pass.clear = key([0; 4]);
                }
            }
            self.out.add_pass(pass);
        }
        if let Some(target) = target {
            self.out.show(target);
        }
        Ok(())
    }
}
