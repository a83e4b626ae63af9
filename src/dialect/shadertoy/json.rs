//! Shadertoy's JSON: the API's replies, the site's exports, and lists of either.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::NOTHING;
use crate::diagnostic::{Diagnostic, Source, Span, suggestion};
use crate::dialect::loose_json::{self, Json};
use crate::dialect::tables::key;
use crate::dialect::{Input, Translation, media};
use crate::glsl::{Version, code_start, words};
use crate::project::{
    Dimension, Filter, Location, PassTable, Sampler, Spanned, TargetTable, TextureSource, TextureTable, UniformValue,
    Wrap,
};

/// The site's stock pictures that are not photographs: how each one's names begin, its placeholder, and that one's side.
const STOCK: [(&[&str], TextureSource, u32); 7] = [
    (&["0a405623", "tex10"], TextureSource::Noise, 64),
    (&["3083c722", "tex11"], TextureSource::ShiftedNoise, 64),
    (&["0c7bf5fe", "tex12"], TextureSource::Noise, 256),
    (&["f735bee5", "tex16"], TextureSource::ShiftedNoise, 256),
    (&["cb49c003"], TextureSource::Noise, 1024),
    (&["85a6d686", "tex15"], TextureSource::Bayer, 8),
    (&["08b42b43", "tex21"], TextureSource::Font, 1024),
];

#[derive(Deserialize)]
struct Shader<'a> {
    #[serde(borrow)]
    info: Option<&'a RawValue>,
    #[serde(borrow, default)]
    renderpass: Vec<RawPass<'a>>,
    /// The API wraps one, and an export of all a user's shaders wraps a list.
    #[serde(borrow, rename = "Shader")]
    wrapped: Option<Box<Shader<'a>>>,
    #[serde(borrow, default)]
    shaders: Vec<Shader<'a>>,
    #[serde(rename = "Error")]
    error: Option<String>,
}

/// Raw values are slices of the file, which tells where they stand.
#[derive(Deserialize)]
struct RawPass<'a> {
    #[serde(borrow)]
    code: &'a RawValue,
    #[serde(default)]
    name: String,
    #[serde(borrow, rename = "type")]
    kind: Option<&'a RawValue>,
    #[serde(borrow, default)]
    inputs: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    outputs: Vec<&'a RawValue>,
}

/// A pass of the chosen shader.
struct Pass<'a> {
    code: &'a RawValue,
    name: &'a str,
    kind: String,
    /// Of its `type`.
    location: Location,
    inputs: Vec<Json>,
    outputs: Vec<Json>,
}

impl<'a> Pass<'a> {
    fn read(raw: &'a RawPass, file: &Arc<Source>) -> Self {
        let kind = read(raw.kind, file);
        Self {
            code: raw.code,
            name: &raw.name,
            kind: text(&kind),
            location: kind.location,
            inputs: raw.inputs.iter().map(|&input| read(Some(input), file)).collect(),
            outputs: raw.outputs.iter().map(|&output| read(Some(output), file)).collect(),
        }
    }
}

fn start_of(raw: &RawValue, file: &Source) -> usize {
    raw.get().as_ptr().addr() - file.text.as_ptr().addr()
}

fn read(raw: Option<&RawValue>, file: &Arc<Source>) -> Json {
    let parse = |raw: &RawValue| {
        let start = start_of(raw, file);
        loose_json::parse(file, start..start + raw.get().len()).ok()
    };
    raw.and_then(parse).unwrap_or_else(|| loose_json::NULL.clone())
}

/// The byte of `text` that an error is about.
fn offset(text: &str, error: &serde_json::Error) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    (line_start + error.column().saturating_sub(1)).min(text.len())
}

/// An error's message, without its line and column.
fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().into()
}

const NO_COMMENTS: &str = "this is Shadertoy's JSON, and JSON cannot have comments; remove this one";

/// The error for an export that would otherwise be taken for GLSL.
pub fn after_comment(file: &Arc<Source>) -> Option<Diagnostic> {
    if !file.text.contains("\"renderpass\"") || !file.text[code_start(&file.text)?..].starts_with(['{', '[']) {
        return None;
    }
    let start = file.text.len() - file.text.trim_start().len();
    Some(Span::new(file, start..start + 1).error(NO_COMMENTS))
}

/// The site writes ids as numbers or strings, and flags as bools or strings.
fn text(json: &Json) -> String {
    if json.is_true() { "true".into() } else { json.string_or_number().unwrap_or_default() }
}

fn choose<'a>(input: &Input<'a>, out: &mut Translation) -> Result<Shader<'a>, Diagnostic> {
    let file: &'a Arc<Source> = input.file;
    let start = Span::new(file, 0..0);
    let is_list = file.text.trim_start().starts_with('[');
    let parsed = if is_list {
        serde_json::from_str(&file.text)
    } else {
        serde_json::from_str(&file.text).map(|one: Shader| vec![one])
    };
    let parsed = parsed.map_err(|error| {
        let at = offset(&file.text, &error);
        let place = Span::new(file, at..at + 1);
        match file.text.as_bytes()[at..] {
            [b'/', b'/' | b'*', ..] => place.error(NO_COMMENTS),
            _ => place.error(format!("this is not Shadertoy's JSON: {}", cause(&error))),
        }
    })?;
    let mut all = Vec::new();
    for mut outer in parsed {
        if !is_list && let Some(error) = &outer.error {
            return Err(start.error(format!("this is an error from Shadertoy, not a shader: {error}")));
        }
        all.extend(
            std::mem::take(&mut outer.shaders)
                .into_iter()
                .chain(outer.wrapped.take().map(|inner| *inner))
                .chain([outer]),
        );
    }
    all.retain(|shader| !shader.renderpass.is_empty());
    let infos: Vec<_> = all.iter().map(|shader| read(shader.info, file)).collect();
    let names: Vec<_> = infos.iter().map(|info| text(&info["name"])).collect();
    let index = match input.choice {
        _ if all.is_empty() => return Err(start.error("this JSON holds no Shadertoy shader: there is no `renderpass`")),
        Some(choice) => {
            let by_name = || names.iter().position(|name| name.to_lowercase() == choice.to_lowercase());
            let advice = || suggestion(choice, &names.iter().map(String::as_str).collect::<Vec<_>>());
            let found = infos.iter().position(|info| text(&info["id"]) == choice).or_else(by_name);
            found.ok_or_else(|| start.error(format!("no shader here has the name or the id `{choice}`{}", advice())))?
        }
        None if all.len() > 1 => {
            let some = names.iter().take(20).cloned().collect::<Vec<_>>().join("`, `");
            out.note(
                &Location::Generated,
                format!(
                    "this is the first of {} shaders; `--shader NAME` or an id chooses another: `{some}`",
                    all.len()
                ),
            );
            0
        }
        None => 0,
    };
    Ok(all.swap_remove(index))
}

pub fn translate(input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let shader = choose(input, out)?;
    let info = read(shader.info, input.file);
    let [name, author, id] = ["name", "username", "id"].map(|key| text(&info[key]));
    out.credit.extend([format!("\"{name}\" by {author}"), format!("https://www.shadertoy.com/view/{id}")]);
    out.credit.push("Unless its code says otherwise, Shadertoy's default licence holds: CC BY-NC-SA 3.0.".into());
    let passes: Vec<_> = shader.renderpass.iter().map(|raw| Pass::read(raw, input.file)).collect();
    let of_kind = |kind: &'static str| {
        passes.iter().filter(move |pass| pass.kind == kind || pass.kind.is_empty() && kind == "image")
    };
    if let Some(odd) =
        passes.iter().find(|pass| !["", "common", "buffer", "cubemap", "sound", "image"].contains(&&*pass.kind))
    {
        out.warn(&odd.location, format!("a pass of the type `{}` is not drawn", odd.kind));
    }
    let buffers: Vec<_> =
        of_kind("buffer").enumerate().map(|(nth, pass)| (pass, format!("buffer-{}", letter(nth)))).collect();
    let mut drawn = buffers.clone();
    drawn.extend(of_kind("cubemap").take(1).map(|pass| (pass, "cube-a".into())));
    drawn.extend(of_kind("sound").take(1).map(|pass| (pass, "sound".into())));
    drawn.extend(of_kind("image").take(1).map(|pass| (pass, "image".into())));
    let common = of_kind("common").next().map(|pass| add_code(pass, "common.glsl", out)).transpose()?;
    for (pass, name) in &drawn {
        let code = add_code(pass, &format!("{name}.code"), out)?;
        let includes: String = common.iter().chain([&code]).map(|name| format!("#include \"{name}\"\n")).collect();
        // The first line marks it as Shadertoy's, whatever its macros hide. Only the VS Code extension has the macro.
        let whole = format!("#StrictCompatibility\n#undef SHADER_TOY\n{includes}");
        let fragment = out.add_code(&format!("{name}.frag"), &whole);
        let name = pass.location.with(name.clone());
        let mut table = PassTable::new(name.clone(), fragment.as_str());
        for channel in &pass.inputs {
            let sampler =
                channel.location.with(format!("iChannel{}", channel["channel"].as_f64().unwrap_or(0.0) as u64));
            table.uniforms.insert(sampler.clone(), resource(channel, &buffers, input, out).into());
            table.samplers.insert(sampler, sampling(&channel["sampler"]));
        }
        let codes: Vec<_> = of_kind("common").chain([*pass]).map(|pass| pass.code.get()).collect();
        bind_the_rest(pass, &codes, &mut table, out);
        // The site clears nothing, so a discarded pixel keeps its value.
        let discards = codes.iter().any(|code| code.contains("discard")) && has_discard(&fragment, input, out);
        let keep = discards.then_some(true);
        match &*pass.kind {
            "sound" => super::add_sound(out, table),
            "buffer" | "cubemap" => {
                let target =
                    if pass.kind == "buffer" { TargetTable::of_format("rgba32f") } else { super::cube_target() };
                out.add_pass(table.with_target(name.as_str()));
                out.set_target(name, TargetTable { keep, ..target });
            }
            _ if discards => {
                out.add_pass(table.with_target(name.as_str()));
                out.show(name.as_str());
                out.set_target(name, TargetTable { keep, ..TargetTable::of_format("rgba8") });
            }
            _ => out.add_pass(table),
        }
    }
    Ok(())
}

fn sampling(settings: &Json) -> Sampler {
    let filter = match settings["filter"].as_str() {
        Some("none" | "nearest") => Some(Filter::Nearest),
        Some("linear") => Some(Filter::Linear),
        Some("mipmap") => Some(Filter::Mipmap),
        _ => None,
    };
    let wrap = match settings["wrap"].as_str() {
        Some("clamp") => Some(Wrap::Clamp),
        Some("repeat") => Some(Wrap::Repeat),
        _ => None,
    };
    Sampler { filter, wrap, ..Sampler::default() }
}

/// Feeds what `codes`, the pass's own and the common one, use beyond the pass's inputs.
fn bind_the_rest(pass: &Pass, codes: &[&str], table: &mut PassTable, out: &mut Translation) {
    let mentions = |word: &str| codes.iter().any(|code| code.contains(word));
    for index in 0..4 {
        // A video's placeholder is still, but code may keep time by it.
        let resource = table.uniforms.get(&*format!("iChannel{index}")).and_then(UniformValue::name);
        if resource.is_some_and(|name| out.is_test_card(name))
            && (mentions("iChannelTime") || mentions(&format!("iCh{index}.time")))
        {
            table.uniforms.insert(format!("iChannelTime[{index}]").into(), "time".into());
        }
    }
    let channels = (0..4)
        .filter(|index| mentions(&format!("iChannel{index}")) || mentions(&format!("iCh{index}")))
        .map(|index| format!("iChannel{index}"));
    let own =
        codes.iter().flat_map(|code| code.split("uniform sampler2D ").skip(1)).filter_map(|rest| words(rest).next());
    let is_flat_first_channel = |channel: &Json| {
        channel["channel"].as_f64() == Some(0.0)
            && !["ctype", "type"].iter().any(|key| matches!(channel[*key].as_str(), Some("cubemap" | "volume")))
    };
    // On the site, a channel with nothing in it is black, and a sampler of the code's own reads channel 0.
    for sampler in channels.chain(own.map(String::from)) {
        if table.uniforms.contains_key(&*sampler) {
            continue;
        }
        let reads_first = !sampler.starts_with("iChannel") && pass.inputs.iter().any(is_flat_first_channel);
        let value = match table.uniforms.get("iChannel0") {
            Some(first) if reads_first => first.clone(),
            _ => {
                out.set_texture(NOTHING, TextureTable::of_source(&Location::Generated, TextureSource::Black));
                NOTHING.into()
            }
        };
        table.uniforms.insert(sampler.into(), value);
    }
}

/// Whether a pass's live code has the statement.
fn has_discard(fragment: &str, input: &mut Input, out: &Translation) -> bool {
    out.provide(input.reader);
    let Ok(source) = input.reader.read(&out.beside(fragment)) else { return false };
    input.stage_with(&source, Version::WEBGL_2, &super::MACROS).is_ok_and(|stage| stage.has_tokens(&["discard"]))
}

fn letter(nth: usize) -> String {
    if nth < 26 { char::from(b'a' + nth as u8).into() } else { nth.to_string() }
}

/// Returns the name by which it is included.
fn add_code(pass: &Pass, name: &str, out: &mut Translation) -> Result<String, Diagnostic> {
    let start = start_of(pass.code, &out.file);
    let code: String = serde_json::from_str(pass.code.get()).map_err(|error| {
        Span::new(&out.file, start..start + 1).error(format!("the code is not text: {}", cause(&error)))
    })?;
    let name = out.free_name(name);
    let label = [pass.name, &pass.kind].into_iter().find(|label| !label.is_empty()).unwrap_or("Image");
    out.texts.push(Source::within(
        &out.file,
        start + 1,
        label,
        out.beside(&name),
        code.replace("\r\n", "\n").replace('\r', "\n"),
    ));
    Ok(name)
}

/// One of a pass's inputs.
struct Channel<'a> {
    kind: String,
    /// The last step of its path on the site.
    file_name: &'a str,
    stem: &'a str,
    extension: &'a str,
    /// Of its path.
    location: &'a Location,
    vflip: bool,
    srgb: bool,
}

/// Describes what an input reads, and returns its name.
fn resource(json: &Json, buffers: &[(&Pass, String)], input: &mut Input, out: &mut Translation) -> String {
    // The API and the site's exports use different keys.
    let either = |api: &str, site: &str| json.get(api).or(json.get(site));
    let source = either("src", "filepath").unwrap_or(json);
    let path = source.as_str().unwrap_or_default();
    let file_name = path.rsplit('/').next().unwrap_or_default();
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    let channel = Channel {
        kind: either("ctype", "type").map(text).unwrap_or_default(),
        file_name,
        stem,
        extension,
        location: &source.location,
        vflip: text(&json["sampler"]["vflip"]) == "true",
        srgb: text(&json["sampler"]["srgb"]) == "true",
    };
    let device = |source| TextureTable::of_source(channel.location, source);
    let (name, texture) = match &*channel.kind {
        "buffer" => {
            let id = text(&json["id"]);
            let drawn = buffers.iter().find(|(pass, _)| pass.outputs.iter().any(|output| text(&output["id"]) == id));
            let nth = stem.strip_prefix("buffer").and_then(|digits| digits.parse::<usize>().ok());
            let by_place = || buffers.get(nth?).filter(|(pass, _)| pass.outputs.is_empty());
            return drawn.or_else(by_place).map(|(_, name)| name.clone()).unwrap_or_else(|| {
                out.set_target("empty", TargetTable::of_format("rgba8"));
                "empty".into()
            });
        }
        "cubemap" if path.contains("previz") => {
            if !out.has_target("cube-a") {
                out.set_target("cube-a", super::cube_target());
            }
            return "cube-a".into();
        }
        "keyboard" => ("keyboard".into(), TextureTable { red_only: true, ..device(TextureSource::Keyboard) }),
        "webcam" => {
            ("webcam".into(), TextureTable { optional: true, flip: !channel.vflip, ..device(TextureSource::Webcam) })
        }
        "mic" if input.given(&[media::Role::Sound]).is_empty() => {
            let microphone = device(TextureSource::Microphone);
            ("microphone".into(), TextureTable { optional: true, placeholder: true, red_only: true, ..microphone })
        }
        _ => {
            let name = channel.texture_name();
            if out.has_picture(&name) {
                return name;
            }
            if let Some(kind) = ["texture", "video"].into_iter().find(|&kind| channel.kind == kind) {
                out.site_images.insert(name.clone(), (kind, text(&json["id"]), path.into()));
            }
            let texture = channel.media(&name, input, out);
            (name, texture)
        }
    };
    out.set_texture(channel.location.with(name.clone()), texture);
    name
}

impl Channel<'_> {
    fn is_picture(&self) -> bool {
        matches!(&*self.kind, "texture" | "video")
    }

    /// Inputs that load the same file in the same way share a texture.
    fn texture_name(&self) -> String {
        let kind = self.kind.replace(|c: char| !c.is_ascii_alphabetic(), "");
        let short: String = self.stem.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
        let flipped = if self.is_picture() && !self.vflip { "-flipped" } else { "" };
        let srgb = if self.srgb { "-srgb" } else { "" };
        format!("{kind}-{short}{flipped}{srgb}")
    }

    /// The user's copy of the site's file, or else a placeholder.
    fn media(&self, name: &str, input: &mut Input, out: &mut Translation) -> TextureTable {
        let is_sound = matches!(&*self.kind, "music" | "musicstream" | "mic");
        let is_cube = self.kind == "cubemap";
        let texture = match self.local_copy(input, out) {
            Some(copy) => copy,
            None if is_sound => out.sound(input, self.location),
            None => self.placeholder(name, out),
        };
        let kind = match &*self.kind {
            "cubemap" => key(Dimension::Cube),
            "volume" => key(Dimension::Volume),
            _ => None,
        };
        let flip = if self.is_picture() { !self.vflip } else { is_cube && self.vflip };
        TextureTable { kind, red_only: is_sound, flip, srgb: self.srgb && (self.is_picture() || is_cube), ..texture }
    }

    fn local_copy(&self, input: &mut Input, out: &mut Translation) -> Option<TextureTable> {
        let mut find = |name: String| -> Option<Spanned<String>> {
            out.stock(&[name], input.reader).map(|path| self.location.with(path))
        };
        match &*self.kind {
            "cubemap" => {
                let others =
                    (1..6).map(|face| format!("{}_{face}.{}", self.stem.trim_end_matches("_0"), self.extension));
                let faces =
                    std::iter::once(self.file_name.to_owned()).chain(others).map(find).collect::<Option<_>>()?;
                Some(TextureTable::of_files(self.location, faces))
            }
            "musicstream" | "mic" => None,
            _ => find(self.file_name.into()).map(TextureTable::of_file),
        }
    }

    fn placeholder(&self, name: &str, out: &mut Translation) -> TextureTable {
        let seed = key(self.stem.bytes().map(u64::from).sum::<u64>());
        let stock = STOCK.iter().find(|(starts, ..)| starts.iter().any(|start| self.stem.starts_with(start)));
        let (source, size, seed) = match (&*self.kind, stock) {
            ("texture", Some(&(_, source, side))) => (source, key([side, side]), None),
            ("cubemap", _) => (TextureSource::Sky, None, seed),
            ("volume", _) => (TextureSource::Noise, None, None),
            ("video", _) => (TextureSource::TestCard, key([640, 360]), None),
            _ => (TextureSource::Stone, None, seed),
        };
        let what = format!("Shadertoy's {} `{}`", self.kind, name.split('-').nth(1).unwrap_or_default());
        TextureTable { size, seed, ..out.placeholder(self.location, &what, source, &media::cure(self.file_name)) }
    }
}
