//! Shadertoy's JSON: the API's replies, the site's exports, and lists of either.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::NOTHING;
use crate::diagnostic::{Diagnostic, Source, Span, suggestion};
use crate::dialect::media::{self, with};
use crate::dialect::{Input, Translation};
use crate::glsl::{Version, code_start, words};

/// Each of the site's stock pictures that is not a photograph: how its names begin, its stand-in, and that one's side.
const STOCK: [(&[&str], &str, u32); 7] = [
    (&["0a405623", "tex10"], "noise", 64),
    (&["3083c722", "tex11"], "shifted_noise", 64),
    (&["0c7bf5fe", "tex12"], "noise", 256),
    (&["f735bee5", "tex16"], "shifted_noise", 256),
    (&["cb49c003"], "noise", 1024),
    (&["85a6d686", "tex15"], "bayer", 8),
    (&["08b42b43", "tex21"], "font", 1024),
];

#[derive(Deserialize)]
struct Shader<'a> {
    #[serde(default)]
    info: Value,
    #[serde(borrow, default)]
    renderpass: Vec<Pass<'a>>,
    /// The API wraps one, and an export of all a user's shaders wraps a list.
    #[serde(borrow, rename = "Shader")]
    wrapped: Option<Box<Shader<'a>>>,
    #[serde(borrow, default)]
    shaders: Vec<Shader<'a>>,
    #[serde(rename = "Error")]
    error: Option<String>,
}

#[derive(Deserialize)]
struct Pass<'a> {
    #[serde(borrow)]
    code: &'a RawValue,
    #[serde(default)]
    name: String,
    #[serde(default, rename = "type")]
    kind: String,
    #[serde(default)]
    inputs: Vec<Value>,
    #[serde(default)]
    outputs: Vec<Value>,
}

/// The byte of `text` that an error is about.
pub fn offset(text: &str, error: &serde_json::Error) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    (line_start + error.column().saturating_sub(1)).min(text.len())
}

/// Without its place.
pub fn cause(error: &serde_json::Error) -> String {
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

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| if value.is_null() { String::new() } else { value.to_string() }, Into::into)
}

fn choose<'a>(input: &Input<'a>, out: &mut Translation) -> Result<Shader<'a>, Diagnostic> {
    let (file, start): (&'a Arc<Source>, _) = (input.file, out.place(""));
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
        if let Some(error) = outer.error.as_ref().filter(|_| !is_list) {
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
    let names: Vec<_> = all.iter().map(|shader| text(&shader.info["name"])).collect();
    let index = match input.choice {
        _ if all.is_empty() => return Err(start.error("this JSON holds no Shadertoy shader: there is no `renderpass`")),
        Some(choice) => {
            let by_name = || names.iter().position(|name| name.to_lowercase() == choice.to_lowercase());
            let advice = || suggestion(choice, &names.iter().map(String::as_str).collect::<Vec<_>>());
            let found = all.iter().position(|shader| text(&shader.info["id"]) == choice).or_else(by_name);
            found.ok_or_else(|| start.error(format!("no shader here has the name or the id `{choice}`{}", advice())))?
        }
        None if all.len() > 1 => {
            let some = names.iter().take(20).cloned().collect::<Vec<_>>().join("`, `");
            out.note(
                "",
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
    let [name, author, id] = ["name", "username", "id"].map(|key| text(&shader.info[key]));
    out.credit.extend([format!("\"{name}\" by {author}"), format!("https://www.shadertoy.com/view/{id}")]);
    out.credit.push("Unless its code says otherwise, Shadertoy's default licence holds: CC BY-NC-SA 3.0.".into());
    let of_kind = |kind: &'static str| {
        shader.renderpass.iter().filter(move |pass| pass.kind == kind || pass.kind.is_empty() && kind == "image")
    };
    if let Some(odd) = shader
        .renderpass
        .iter()
        .find(|pass| !["", "common", "buffer", "cubemap", "sound", "image"].contains(&&*pass.kind))
    {
        out.warn(&odd.kind, format!("a pass of the type `{}` is not drawn", odd.kind));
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
        let mut described = json!({ "name": name, "fragment": out.add_code(&format!("{name}.frag"), &whole), "uniforms": {}, "samplers": {} });
        for channel in &pass.inputs {
            let sampler = format!("iChannel{}", channel["channel"].as_u64().unwrap_or(0));
            described["uniforms"][&sampler] = resource(channel, &buffers, input, out).into();
            let setting = |key: &str, known: &[&str]| {
                channel["sampler"][key].as_str().filter(|choice| known.contains(choice)).map(String::from)
            };
            let filter = match channel["sampler"]["filter"].as_str() {
                Some("none") => Some("nearest".into()),
                _ => setting("filter", &["nearest", "linear", "mipmap"]),
            };
            described["samplers"][&sampler] =
                json!({ "filter": filter, "wrap": setting("wrap", &["clamp", "repeat"]) });
        }
        let codes = || of_kind("common").chain([*pass]).map(|pass| pass.code.get());
        let mentions = |word: &str| codes().any(|code| code.contains(word));
        for index in 0..4 {
            // What stands in for a video is still, but code may keep time by it.
            let resource = described["uniforms"][format!("iChannel{index}")].as_str().unwrap_or_default();
            if out.project["texture"][resource]["source"] == "test_card"
                && (mentions("iChannelTime") || mentions(&format!("iCh{index}.time")))
            {
                described["uniforms"][format!("iChannelTime[{index}]")] = "time".into();
            }
        }
        let channels = (0..4)
            .filter(|index| mentions(&format!("iChannel{index}")) || mentions(&format!("iCh{index}")))
            .map(|index| format!("iChannel{index}"));
        let own =
            codes().flat_map(|code| code.split("uniform sampler2D ").skip(1)).filter_map(|rest| words(rest).next());
        // On the site, a channel with nothing in it is black, and a sampler of the code's own reads channel 0.
        let is_flat = |channel: &Value| {
            channel["channel"] == 0
                && !["ctype", "type"].iter().any(|key| channel[key] == "cubemap" || channel[key] == "volume")
        };
        for sampler in channels.chain(own.map(String::from)) {
            let uniforms = &mut described["uniforms"];
            if uniforms.get(&sampler).is_some() {
                continue;
            }
            if !sampler.starts_with("iChannel") && pass.inputs.iter().any(is_flat) {
                uniforms[&sampler] = uniforms["iChannel0"].clone();
            } else {
                uniforms[&sampler] = NOTHING.into();
                out.set("texture", NOTHING, json!({ "source": "black" }));
            }
        }
        // The site clears nothing, so a discarded pixel keeps its value.
        let discards = mentions("discard") && has_discard(&described, input, out);
        match &*pass.kind {
            "sound" => super::add_sound(out, described),
            "buffer" | "cubemap" => {
                let target = if pass.kind == "buffer" { json!({ "format": "rgba32f" }) } else { super::cube_target() };
                out.set("target", name, with(target, json!({ "keep": discards.then_some(true) })));
                out.add_pass(with(described, json!({ "target": name })));
            }
            _ if discards => {
                out.set("target", name, json!({ "format": "rgba8", "keep": true }));
                out.add_pass(with(described, json!({ "target": name })));
                out.show(name);
            }
            _ => out.add_pass(described),
        }
    }
    Ok(())
}

/// Whether a pass's live code has the statement.
fn has_discard(pass: &Value, input: &mut Input, out: &Translation) -> bool {
    out.provide(input.reader);
    let Ok(source) = input.reader.read(&out.beside(pass["fragment"].as_str().unwrap_or_default())) else {
        return false;
    };
    input.stage_with(&source, Version::WEBGL_2, &super::MACROS).is_ok_and(|stage| stage.has_tokens(&["discard"]))
}

fn letter(nth: usize) -> String {
    if nth < 26 { char::from(b'a' + nth as u8).into() } else { nth.to_string() }
}

/// Returns the name by which it is included.
fn add_code(pass: &Pass, name: &str, out: &mut Translation) -> Result<String, Diagnostic> {
    let start = pass.code.get().as_ptr().addr() - out.file.text.as_ptr().addr();
    let code: String = serde_json::from_str(pass.code.get()).map_err(|error| {
        Span::new(&out.file, start..start + 1).error(format!("the code is not text: {}", cause(&error)))
    })?;
    let (name, label) = (
        out.free_name(name),
        [&pass.name, &pass.kind].into_iter().find(|label| !label.is_empty()).map_or("Image", String::as_str),
    );
    out.texts.push(Source::within(
        &out.file,
        start + 1,
        label,
        out.beside(&name),
        code.replace("\r\n", "\n").replace('\r', "\n"),
    ));
    Ok(name)
}

/// Describes what an input reads, and returns its name.
fn resource(channel: &Value, buffers: &[(&Pass, String)], input: &mut Input, out: &mut Translation) -> String {
    let either = |api: &str, site: &str| text(channel.get(api).unwrap_or(&channel[site]));
    let (kind, path, id) = (either("ctype", "type"), either("src", "filepath"), text(&channel["id"]));
    let file_name = path.rsplit('/').next().unwrap_or_default();
    let (stem, ending) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    let is_on = |key: &str| text(&channel["sampler"][key]) == "true";
    let (name, mut texture) = match &*kind {
        "buffer" => {
            let drawn = buffers.iter().find(|(pass, _)| pass.outputs.iter().any(|output| text(&output["id"]) == id));
            let nth = stem.strip_prefix("buffer").and_then(|digits| digits.parse::<usize>().ok());
            let by_place = || buffers.get(nth?).filter(|(pass, _)| pass.outputs.is_empty());
            return drawn.or_else(by_place).map(|(_, name)| name.clone()).unwrap_or_else(|| {
                out.set("target", "empty", json!({ "format": "rgba8" }));
                "empty".into()
            });
        }
        "cubemap" if path.contains("previz") => {
            if !out.has("target", "cube-a") {
                out.set("target", "cube-a", super::cube_target());
            }
            return "cube-a".into();
        }
        "keyboard" => ("keyboard".into(), Some(json!({ "source": "keyboard", "red_only": true }))),
        "webcam" => ("webcam".into(), Some(json!({ "source": "webcam", "optional": true, "flip": !is_on("vflip") }))),
        "mic" if input.given(&[media::Role::Sound]).is_empty() => (
            "microphone".into(),
            Some(json!({ "source": "microphone", "optional": true, "placeholder": true, "red_only": true })),
        ),
        _ => {
            let variant =
                [(is_on("vflip") || !matches!(&*kind, "texture" | "video"), "-flipped"), (!is_on("srgb"), "-srgb")]
                    .map(|(usual, mark)| if usual { "" } else { mark });
            let short: String = stem.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
            (format!("{}-{short}{}", kind.replace(|c: char| !c.is_ascii_alphabetic(), ""), variant.concat()), None)
        }
    };
    if texture.is_none() && !out.has_picture(&name) {
        let mut copy = |name: String| out.stock(&[name], input.reader);
        let found = match &*kind {
            "cubemap" => {
                let face = |face| {
                    if face == 0 {
                        file_name.into()
                    } else {
                        format!("{}_{face}.{ending}", stem.trim_end_matches("_0"))
                    }
                };
                (0..6).map(face).map(&mut copy).collect::<Option<Vec<_>>>().map(|files| json!({ "files": files }))
            }
            "musicstream" | "mic" => None,
            _ => copy(file_name.into()).map(|file| json!({ "file": file })),
        };
        let described = found.unwrap_or_else(|| match &*kind {
            "music" | "musicstream" | "mic" => out.sound(input, &path),
            _ => out.stand_in(
                file_name,
                &format!("Shadertoy's {kind} `{}`", name.split('-').nth(1).unwrap_or_default()),
                stand_in(&kind, stem),
                &media::cure(file_name),
            ),
        });
        let shape = [("cubemap", "cube"), ("volume", "volume")]
            .into_iter()
            .find(|(known, _)| *known == kind)
            .map(|(_, shape)| shape);
        let is_sound = matches!(&*kind, "music" | "musicstream" | "mic");
        let is_picture = matches!(&*kind, "texture" | "video");
        let flip = if is_picture { !is_on("vflip") } else { kind == "cubemap" && is_on("vflip") };
        texture = Some(with(
            described,
            json!({ "kind": shape, "red_only": is_sound.then_some(true), "flip": flip.then_some(true), "srgb": (is_on("srgb") && (is_picture || kind == "cubemap")).then_some(true) }),
        ));
    }
    texture.into_iter().for_each(|texture| out.set("texture", &name, texture));
    name
}

fn stand_in(kind: &str, stem: &str) -> Value {
    let seed: u32 = stem.bytes().map(u32::from).sum();
    match (kind, STOCK.iter().find(|(starts, ..)| starts.iter().any(|start| stem.starts_with(start)))) {
        ("texture", Some(&(_, source, side))) => json!({ "source": source, "size": [side, side] }),
        ("cubemap", _) => json!({ "source": "sky", "seed": seed }),
        ("volume", _) => json!({ "source": "noise" }),
        ("video", _) => json!({ "source": "test_card", "size": [640, 360] }),
        _ => json!({ "source": "stone", "seed": seed }),
    }
}
