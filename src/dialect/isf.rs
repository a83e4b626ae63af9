//! The Interactive Shader Format, versions 1 and 2.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

use super::media::{Role, with};
use super::translation::own_shader;
use super::{Input, Translation, loose_json, regex};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files;
use crate::glsl::words;
use crate::project::{Builtin, Formula, is_identifier};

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

fn parse(file: &Arc<Source>, header: &Range<usize>) -> Result<Value, Diagnostic> {
    let json = file.text[header.start + 2..header.end - 2].trim_start_matches('*');
    loose_json::parse(json).map_err(|error| {
        let at = header.end - 2 - json.len() + error.at;
        Span::new(file, at..at + 1).error(format!("the ISF header is not JSON: {}", error.cause))
    })
}

/// Hosts take a number as a bool or a string too.
fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(list) => list.iter().flat_map(numbers).collect(),
        Value::Bool(flag) => vec![f64::from(*flag)],
        Value::String(text) => match &*text.trim().to_lowercase() {
            "true" | "yes" => vec![1.0],
            "false" | "no" => vec![0.0],
            number => number.parse().into_iter().filter(|number: &f64| number.is_finite()).collect(),
        },
        _ => value.as_f64().into_iter().collect(),
    }
}

/// In either letter case.
fn is_set(table: &Value, key: &str) -> bool {
    [key, &key.to_lowercase()].iter().any(|key| numbers(&table[key]).first().is_some_and(|&number| number > 0.0))
}

/// A list of tables or of names, or a table of tables, as names with their tables.
fn named(value: &Value) -> Vec<(&str, &Value)> {
    let listed = value
        .as_array()
        .into_iter()
        .flatten()
        .map(|entry| (entry["NAME"].as_str().or(entry.as_str()).unwrap_or_default(), entry));
    listed.chain(value.as_object().into_iter().flatten().map(|(name, entry)| (name.as_str(), entry))).collect()
}

struct Builder<'a, 'b> {
    input: &'a mut Input<'b>,
    out: &'a mut Translation,
    /// What both stages begin with.
    declarations: String,
}

pub fn translate(header: Range<usize>, input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let (file, described) = (input.file, parse(input.file, &header)?);
    out.credit.extend(["DESCRIPTION", "CREDIT"].iter().filter_map(|key| described[key].as_str()).map(Into::into));
    let before = &file.text[..header.start];
    if before.lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//"))
        && !before.contains("/*")
    {
        let blanks: String =
            before.chars().map(|c| if c == '\n' { "\n".into() } else { " ".repeat(c.len_utf8()) }).collect();
        out.credit.extend(before.lines().map(Into::into));
        out.texts.push(Source::new(&file.path, blanks + &file.text[header.start..]));
    }
    let mut builder =
        Builder { input, out, declarations: include_str!("../../shaders/dialects/isf.glsl").to_owned() + "\n" };
    for (name, source) in [("RENDERSIZE", "resolution"), ("TIMEDELTA", "frame_interval"), ("DATE", "calendar_date")] {
        builder.out.set("uniforms", name, source.into());
    }
    let mut pictures = builder.input.given(&[Role::Picture]).into_iter();
    for (name, entry) in named(&described["INPUTS"]) {
        if name.is_empty() {
            builder.out.warn("INPUTS", "an input with no `NAME` is left out");
            continue;
        }
        builder.check(name)?;
        match entry["TYPE"].as_str().unwrap_or_default() {
            "image" => {
                let given = builder
                    .input
                    .given_for(name)
                    .or_else(|| pictures.next())
                    .map(|path| json!({ "file": builder.out.use_file(&path) }));
                let card = json!({ "source": "test_card", "size": [1280, 720] });
                let texture = given.unwrap_or_else(|| {
                    builder.out.stand_in(name, &format!("`{name}`"), card, "name an image or a video after the shader")
                });
                builder.picture("texture", name, "2D", with(texture, json!({ "wrap": "clamp" })));
            }
            kind @ ("audio" | "audioFFT") => builder.audio(name, entry, kind == "audio"),
            "cube" => {
                let sky = builder.out.stand_in(
                    name,
                    &format!("`{name}`"),
                    json!({ "source": "sky", "kind": "cube" }),
                    "a project that imports this can give it a texture",
                );
                builder.picture("texture", name, "Cube", sky);
            }
            kind => builder.control(name, kind, entry),
        }
    }
    for (name, entry) in named(&described["IMPORTED"]) {
        builder.check(name)?;
        builder.imported(name, &entry["PATH"]);
    }
    builder.passes(&described)
}

impl Builder<'_, '_> {
    /// Names are written into code.
    fn check(&self, name: &str) -> Result<(), Diagnostic> {
        is_identifier(name)
            .then_some(())
            .ok_or_else(|| self.out.place(name).error(format!("`{name}` cannot be a name in GLSL")))
    }

    /// Returns the resource's name, which is another if a source has this one.
    fn picture(&mut self, section: &str, name: &str, shape: &str, described: Value) -> String {
        let resource = if Builtin::reserves(name) { format!("{name}_") } else { name.into() };
        self.declarations += &format!("uniform sampler{shape} {name};\n");
        for (ending, value) in [
            ("imgRect", "vec4(0.0, 0.0, IMG_SIZE(#))"),
            ("imgSize", "IMG_SIZE(#)"),
            ("flip", "false"),
            ("normTexCoord", "isf_FragNormCoord"),
            ("texCoord", "(isf_FragNormCoord * RENDERSIZE / IMG_SIZE(#))"),
        ] {
            if self.input.file.text.contains(&format!("_{name}_{ending}")) {
                self.declarations += &format!("#define _{name}_{ending} {}\n", value.replace('#', name));
            }
        }
        self.out.set("uniforms", name, (resource != name).then(|| resource.clone()).into());
        self.out.set(section, &resource, described);
        resource
    }

    fn audio(&mut self, name: &str, entry: &Value, waveform: bool) {
        if !self.out.has("texture", "sound") {
            let sound = self.out.sound(self.input, name);
            self.out.set("texture", "sound", sound);
        }
        let width = numbers(&entry["MAX"]).first().map_or(512, |&most| (most as u32).clamp(1, 4096));
        let target = self.picture("target", name, "2D", json!({ "size": [width, 1] }));
        let fragment = own_shader!(self.out, "audio-row.frag");
        let (uniforms, defines) = (json!({ "sound": "sound" }), json!({ "ROW": u32::from(waveform) }));
        self.out.add_pass(
            json!({ "name": name, "fragment": fragment, "target": target, "uniforms": uniforms, "defines": defines }),
        );
    }

    fn control(&mut self, name: &str, kind: &str, entry: &Value) {
        let (glsl, count) = match kind {
            "float" => ("float", 1),
            "bool" | "event" => ("bool", 1),
            "long" => ("int", 1),
            "point2D" => ("vec2", 2),
            "color" => ("vec4", 4),
            _ => return self.out.warn(name, format!("`{name}` has the type `{kind}`, which ISF does not have")),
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
        let value =
            (0..count).map(|index| given.get(index).copied().unwrap_or(usual(index))).map(|number| match glsl {
                "bool" => json!(number != 0.0),
                "int" => json!(number as i32),
                _ => json!(number),
            });
        let value: Value = if count == 1 { value.into_iter().next().into() } else { value.collect() };
        let range = (low < high && (high - low).is_finite() && glsl != "bool").then_some([low, high]);
        let [color, momentary] = ["color", "event"].map(|other| (kind == other).then_some(true));
        self.out.set(
            "uniforms",
            name,
            json!({ "value": value, "range": range, "color": color, "momentary": momentary }),
        );
    }

    fn imported(&mut self, name: &str, path: &Value) {
        let paths: Vec<_> = path
            .as_array()
            .map_or(std::slice::from_ref(path), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
            .collect();
        let is_cube = paths.len() == 6;
        let missing =
            paths.iter().find(|path| !self.input.has_media(&self.out.beside("").join(files::typed_path(path))));
        let texture = match (missing.or(paths.is_empty().then_some(&name)), is_cube) {
            (Some(path), _) => self.out.stand_in(
                path,
                &format!("`{path}`"),
                json!({ "source": if is_cube { "sky" } else { "stone" } }),
                "it should lie beside the shader",
            ),
            (None, true) => json!({ "files": paths }),
            (None, false) => json!({ "file": paths[0] }),
        };
        self.picture(
            "texture",
            name,
            if is_cube { "Cube" } else { "2D" },
            with(texture, json!({ "kind": is_cube.then_some("cube") })),
        );
    }

    /// In a project's terms.
    fn formula(&mut self, value: &Value) -> Option<String> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| regex(r"\$?\b([A-Za-z_]\w*)"));
        let written = value.as_str().map(String::from).or(value.as_f64().map(|number| number.to_string()))?;
        let is_number = |name: &str| {
            let value = &self.out.project["uniforms"][name]["value"];
            value.is_number() || value.is_boolean()
        };
        // The dollar signs may be left out.
        let formula = NAME.replace_all(&written, |found: &Captures| match &found[1] {
            side @ ("WIDTH" | "HEIGHT") => side.to_lowercase(),
            name if is_number(name) => format!("${name}"),
            "pow" => "^".into(),
            other => other.into(),
        });
        if Formula::parse(&formula).is_err() {
            self.out.warn(&written, "this size cannot be worked out, so the picture's is used");
            return None;
        }
        Some(formula.into_owned())
    }

    fn passes(&mut self, described: &Value) -> Result<(), Diagnostic> {
        let passes = described["PASSES"]
            .as_array()
            .filter(|passes| !passes.is_empty())
            .map_or(&[Value::Null][..], Vec::as_slice);
        let kept = named(&described["PERSISTENT_BUFFERS"]);
        let targeted =
            passes.iter().filter_map(|pass| Some((pass["TARGET"].as_str().filter(|name| !name.is_empty())?, pass)));
        let persistent: HashSet<_> =
            targeted.clone().filter(|(_, pass)| is_set(pass, "PERSISTENT")).map(|(name, _)| name).collect();
        let mut targets = HashMap::new();
        for (name, pass) in targeted.chain(kept.iter().copied()) {
            self.check(name)?;
            let old = kept.iter().find(|(kept, _)| *kept == name).map(|(_, entry)| *entry);
            let [width, height] =
                ["WIDTH", "HEIGHT"].map(|key| self.formula(pass.get(key).or(old.and_then(|old| old.get(key)))?));
            let format =
                if is_set(pass, "FLOAT") || old.is_some_and(|old| is_set(old, "FLOAT")) { "rgba32f" } else { "rgba8" };
            let persists = old.is_some() || persistent.contains(name);
            let [keep, transient] = [persists, !persists].map(|flag| flag.then_some(true));
            if !targets.contains_key(name) {
                targets.insert(
                    name,
                    self.picture(
                        "target",
                        name,
                        "2D",
                        json!({ "format": format, "width": width, "height": height, "keep": keep, "transient": transient }),
                    ),
                );
            }
        }
        let (own, stem) = (self.input.name(), files::stem(&self.input.file.path));
        let shared = self.out.add_code("inputs.glsl", &self.declarations);
        let begin = format!("#version 120\n#include \"{shared}\"\n");
        let vertex_file = self
            .input
            .reader
            .find(&["vs", "vert"].map(|extension| self.input.file.path.with_extension(extension)))
            .ok()
            .filter(|found| found.path != self.input.file.path);
        let draw = vertex_file.is_some().then(|| self.out.canvas());
        // Hosts draw each pass into a cleared buffer, which shows wherever no pixel is written.
        let leaves_gaps = vertex_file.is_some() || words(&self.input.file.text).any(|word| word == "discard");
        let included = |name: &str| {
            if name.contains(['"', '\n']) {
                Err(self.out.place("").error("this file's name has a quotation mark or a line break; rename it"))
            } else {
                Ok(format!("#include \"{name}\"\n"))
            }
        };
        let vertex_main = vertex_file
            .map_or(Ok("\nvoid main() {\n    isf_vertShaderInit();\n}\n".into()), |found| {
                included(&found.path.file_name().unwrap_or_default().to_string_lossy())
            })?;
        let fragment_main = included(&own)?;
        let vertex = self.out.add_code(
            "isf.vert",
            &[&begin, include_str!("../../shaders/dialects/isf-vertex.glsl"), &vertex_main].concat(),
        );
        let mut last = None;
        for (index, pass) in passes.iter().enumerate() {
            last = pass["TARGET"].as_str().and_then(|name| targets.get(name));
            let name = last.unwrap_or(&stem);
            // A constant lets the compiler drop the other passes' code, and the targets that only they read.
            let fragment = self.out.add_code(&format!("pass-{index}.frag"), &format!("{begin}{fragment_main}"));
            let clear = (leaves_gaps && last.is_some()).then_some([0; 4]);
            self.out.add_pass(json!({ "name": name, "draw": draw, "vertex": vertex, "fragment": fragment, "target": last, "clear": clear, "defines": { "PASSINDEX": index } }));
        }
        last.inspect(|target| self.out.show(target));
        Ok(())
    }
}
