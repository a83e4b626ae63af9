//! A file of Shadertoy's code, with the VS Code extension's lines if it has them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::{CHANNELS, MACROS, keyboard};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::dialect::media::{self, Role, with};
use crate::dialect::translation::own_shader;
use crate::dialect::{Input, Translation, extension};
use crate::files;
use crate::glsl::Directive;
use crate::glsl::analysis::{DataType, Scope};
use crate::glsl::port::Port;
use crate::glsl::syntax::Expression;
use crate::glsl::{Stage, Version};
use crate::project::Dimension;

const MAX_FILES: usize = 64;
/// A channel whose file ends so is another pass.
const CODE_EXTENSIONS: [&str; 9] = ["glsl", "frag", "fs", "fsh", "glslf", "fragment", "shader", "toy", "txt"];
/// The extension's names, and a project's.
const FILTERS: [(&str, &str); 6] = [
    ("Nearest", "nearest"),
    ("Linear", "linear"),
    ("NearestMipMapNearest", "nearest_mipmap_nearest"),
    ("NearestMipMapLinear", "nearest_mipmap_linear"),
    ("LinearMipMapNearest", "linear_mipmap_nearest"),
    ("LinearMipMapLinear", "linear_mipmap_linear"),
];
const WRAPS: [(&str, &str); 3] = [("Clamp", "clamp"), ("Repeat", "repeat"), ("Mirror", "mirror")];
const FACE_NAMES: [[&str; 6]; 4] = [
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
];

struct Builder<'a, 'b> {
    input: &'a mut Input<'b>,
    out: &'a mut Translation,
    /// The target of each file that has been met.
    targets: HashMap<PathBuf, String>,
    /// The targets whose code has `discard`, and whose discarded pixels keep their values.
    kept: Vec<String>,
}

/// What the lines say of one channel.
#[derive(Default)]
struct Channel {
    source: Option<(String, Span)>,
    min_filter: Option<&'static str>,
    mag_filter: Option<&'static str>,
    wrap: Option<&'static str>,
    is_cube: bool,
}

impl Channel {
    /// Takes a line such as `#iChannel0::WrapMode "Clamp"`.
    fn set(&mut self, setting: &str, value: &str) -> Result<(), String> {
        let choose = |choices: &[(&str, &'static str)]| {
            let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
            found.map(|(_, choice)| *choice).ok_or_else(|| {
                let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
                format!("`{value}` is not a `{setting}`; expected one of `{}`", names.join("`, `"))
            })
        };
        match setting {
            "MinFilter" => self.min_filter = Some(choose(&FILTERS)?),
            "MagFilter" => self.mag_filter = Some(choose(&FILTERS[..2])?),
            "WrapMode" => self.wrap = Some(choose(&WRAPS)?),
            "Type" => self.is_cube = choose(&[("Texture2D", "2d"), ("CubeMap", "cube")])? == "cube",
            _ => return Err(format!("`{setting}` is not a setting of a channel")),
        }
        Ok(())
    }
}

pub fn translate(input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let (file, mut builder) = (input.file, Builder { input, out, targets: HashMap::new(), kept: Vec::new() });
    let (pass, stage) = builder.pass(file)?;
    let target = &builder.targets[&file.path];
    for kept in &builder.kept {
        if builder.out.has("target", kept) {
            builder.out.project["target"][kept]["keep"] = true.into();
        }
    }
    if !stage.mentions("mainImage") && stage.mentions("mainSound") {
        super::add_sound(out, pass);
        out.add_pass(json!({ "name": "screen", "draw": [] }));
    } else if !stage.mentions("mainImage") && stage.mentions("mainCubemap") {
        let target = target.clone();
        out.set("target", &target, super::cube_target());
        out.add_pass(with(pass, json!({ "target": target })));
        let fragment = own_shader!(out, "panorama.frag");
        out.add_pass(json!({ "name": "show", "fragment": fragment, "uniforms": { "uShown": target } }));
    } else if builder.out.has("target", target) {
        let target = target.clone();
        out.add_pass(with(pass, json!({ "target": target })));
        out.show(&target);
    } else {
        out.add_pass(pass);
    }
    Ok(())
}

impl Builder<'_, '_> {
    /// Adds the passes that this file reads, and returns its own.
    fn pass(&mut self, file: &Arc<Source>) -> Result<(Value, Stage), Diagnostic> {
        let (stem, is_main) = (files::stem(&file.path), self.targets.is_empty());
        self.targets.insert(file.path.clone(), format!("{stem}-{}", self.targets.len()));
        let stage = self.input.stage_with(file, Version::WEBGL_2, &MACROS)?;
        let (port, call) = (super::port(&stage), stage.expand("mainImage(color, pixel)")?);
        let mentions = |name: &str| port.stage.has_tokens(&[name]) || call.contains(name);
        if mentions("discard") {
            self.kept.push(self.targets[&file.path].clone());
        }
        let mut pass =
            json!({ "name": stem, "fragment": self.out.use_file(&file.path), "uniforms": {}, "samplers": {} });
        let mut channels: Vec<_> = (0..CHANNELS).map(|_| Channel::default()).collect();
        for Directive { name, rest, span } in stage.directives() {
            let place = || span.clone();
            let (before, quoted) = split_quoted(rest);
            let named =
                || files::folder_of(&place().source.path).join(files::typed_path(quoted.trim_start_matches("file://")));
            match &**name {
                "iChannel" => {
                    let channel = rest.chars().next().and_then(|digit| channels.get_mut(digit.to_digit(10)? as usize));
                    let channel = channel
                        .ok_or_else(|| place().error("expected a form such as `#iChannel0 \"file://photo.png\"`"))?;
                    let setting = before[1..].trim_matches([':', ' ']);
                    if setting.is_empty() {
                        channel.source = Some((quoted.into(), place()));
                    } else if let Err(cause) = channel.set(setting, quoted) {
                        self.out.notes.push(place().warning(cause));
                    }
                }
                "iKeyboard" => keyboard::bind(port.stage.code(), &mut pass, self.out),
                "iVertex" if quoted.trim_start_matches("file://") == "default" => pass["vertex"] = Value::Null,
                "iVertex" => pass["vertex"] = self.out.use_file(&named()).into(),
                "iFirstPersonControls" => {
                    self.out.set("camera", "main", json!({ "eye": [0, 0, 0], "look_at": [0, 0, -3] }))
                }
                "pragma" if rest.starts_with("glslify") => {
                    return Err(place().error("glslify's modules are not resolved; use `#include`"));
                }
                _ => {}
            }
        }
        let names: Vec<_> = (0..CHANNELS).map(|index| format!("iChannel{index}")).collect();
        let mut files: Vec<_> = names.iter().map(|name| self.input.given_for(name).filter(|_| is_main)).collect();
        if is_main {
            // Files go to the channels that are sampled, then to those of which the code may only ask a size or a time.
            let mut free: Vec<_> =
                (0..CHANNELS).filter(|&index| files[index].is_none() && channels[index].source.is_none()).collect();
            free.sort_by_key(|&index| !mentions(&names[index]));
            if !["iChannelResolution", "iChannelTime", "shaderpad_loaded"].into_iter().any(mentions) {
                free.retain(|&index| mentions(&names[index]));
            }
            for (index, path) in free.into_iter().zip(self.input.given(&[Role::Picture, Role::Sound])) {
                files[index] = Some(path);
            }
        }
        for ((name, channel), given) in names.into_iter().zip(channels).zip(files) {
            if channel.source.is_none() && given.is_none() && !mentions(&name) {
                continue;
            }
            let dimension = if channel.is_cube { Dimension::Cube } else { dimension_in_use(&port, &name) };
            let resource = self.resource(
                &if is_main { name.clone() } else { format!("{stem}-{name}") },
                &channel,
                given,
                dimension,
                file,
            )?;
            // The project refuses a sampler that the stage does not have.
            if mentions(&name) {
                let Channel { min_filter, mag_filter, wrap, .. } = channel;
                pass["samplers"][&name] = json!({ "min_filter": min_filter, "mag_filter": mag_filter, "wrap": wrap });
            }
            pass["uniforms"][&name] = (resource != name).then_some(resource).into();
        }
        drop(port);
        Ok((pass, stage))
    }

    /// Returns the name of what feeds a channel. A texture takes `name`.
    fn resource(
        &mut self,
        name: &str,
        channel: &Channel,
        given: Option<PathBuf>,
        dimension: Dimension,
        file: &Source,
    ) -> Result<String, Diagnostic> {
        let (written, place) = channel.source.clone().unwrap_or_else(|| (String::new(), self.out.place(name)));
        let typed = written
            .split_once("://")
            .filter(|(scheme, _)| !scheme.starts_with("http"))
            .map_or(&*written, |(_, path)| path);
        // The site's sound is red, and the extension's is grey.
        let red_only = given.as_deref().is_some_and(media::is_sound).then_some(true);
        let is_local = given.is_some() || !typed.contains("://");
        let path = given.unwrap_or_else(|| files::folder_of(&place.source.path).join(files::typed_path(typed)));
        if typed == "self" || CODE_EXTENSIONS.contains(&&*extension(&path)) {
            let found = if typed == "self" { Ok(None) } else { self.input.reader.find(&[path]).map(Some) };
            let found = found.map_err(|error| error.named_at(&place, typed.as_ref()))?;
            let known = self.targets.get(found.as_ref().map_or(&file.path, |found| &found.path)).cloned();
            if let Some(found) = found.as_ref().filter(|_| known.is_none()) {
                if self.targets.len() > MAX_FILES {
                    return Err(place.error(format!("the passes are more than the limit of {MAX_FILES} files")));
                }
                let (pass, _) = self.pass(found)?;
                self.out.add_pass(with(pass, json!({ "target": self.targets[&found.path] })));
            }
            let target = self.targets[found.as_ref().map_or(&file.path, |found| &found.path)].clone();
            self.out.set("target", &target, json!({ "format": "rgba32f", "wrap": "repeat" }));
            return Ok(target);
        }
        let kind = match dimension {
            Dimension::Cube => Some("cube"),
            Dimension::Volume => Some("volume"),
            _ => None,
        };
        let mut exists = |path: &Path| extension(path) != "dds" && self.input.has_media(path);
        let faces =
            FACE_NAMES.iter().map(|names| names.map(|face| PathBuf::from(path.to_string_lossy().replace("{}", face))));
        let texture =
            match faces.filter(|_| typed.contains("{}")).find(|faces| exists(&faces[0])) {
                Some(faces) => json!({ "files": faces.map(|face| self.out.use_file(&face)) }),
                None if is_local && exists(&path) => json!({ "file": self.out.use_file(&path) }),
                None => {
                    let (what, cure) = match () {
                        () if written.starts_with("http") => {
                            (format!("`{written}`"), "nothing is fetched, so save it and name the file")
                        }
                        () if extension(&path) == "dds" => {
                            (format!("`{written}`"), "DDS files are not read, so save it as EXR")
                        }
                        () if !written.is_empty() => (format!("`{written}`"), "there is no such file"),
                        () => (
                            format!("`{name}`"),
                            "name a file after the shader, or add a line such as `#iChannel0 \"file://photo.png\"`",
                        ),
                    };
                    let is_sound = media::is_sound(&path);
                    let source = kind.map_or(if is_sound { "beat" } else { "stone" }, |kind| {
                        if kind == "cube" { "sky" } else { "noise" }
                    });
                    let (texture, last) =
                        (self.out.stand_in("", &what, json!({ "source": source }), cure), self.out.notes.pop());
                    self.out.notes.extend(last.map(|note| note.at(&place)));
                    texture
                }
            };
        self.out.set("texture", name, with(texture, json!({ "kind": kind, "wrap": "repeat", "red_only": red_only })));
        Ok(name.into())
    }
}

/// What stands before a string in either kind of quotes, and the string.
fn split_quoted(text: &str) -> (&str, &str) {
    let Some(open) = text.find(['"', '\'']) else { return (text, "") };
    let inside = &text[open + 1..];
    (&text[..open], inside.split(&text[open..=open]).next().unwrap_or(inside))
}

/// Nothing but its use tells a cube map or a volume from a picture.
fn dimension_in_use(port: &Port, channel: &str) -> Dimension {
    let (unit, flat) = (port.stage.unit(), port.stage.code());
    let channels: Vec<_> = (0..CHANNELS).map(|index| format!("iChannel{index}")).collect();
    let (mut scope, mut found) = (Scope::new(flat, unit), None);
    let uniforms = [("iResolution", "vec3"), ("iMouse", "vec4"), ("iTime", "float"), ("iGlobalTime", "float")];
    for (name, type_name) in uniforms {
        scope.assume(name, DataType::named(type_name).unwrap_or(DataType::Unknown));
    }
    channels.iter().for_each(|name| scope.assume(name, DataType::Opaque("sampler2D")));
    unit.globals().for_each(|global| scope.declare(global));
    let judge = |call: &Expression, scope: &Scope| {
        let (name, arguments) = call.call(flat)?;
        let nth = arguments.iter().position(|argument| flat.joined(argument.tokens.clone()) == channel)?;
        if let Some(function) = unit
            .functions()
            .find(|function| flat.text(function.name) == name && function.parameters.len() == arguments.len())
        {
            let taken = function.parameters[nth].kind.text(flat);
            return [Dimension::Cube, Dimension::Volume]
                .into_iter()
                .find(|dimension| taken.ends_with(dimension.suffix()));
        }
        let place =
            arguments.get(1).filter(|_| matches!(name, "texture" | "textureLod" | "textureGrad" | "texelFetch"))?;
        // The site's volumes are 32 pixels a side.
        let is_volume = name == "texelFetch"
            || place.tokens.clone().any(|token| flat.text(token).trim_end_matches(['.', '0']) == "32");
        let rows = scope.type_of(place).as_ref().and_then(DataType::value)?.rows;
        (rows == 3).then_some(if is_volume { Dimension::Volume } else { Dimension::Cube })
    };
    for function in unit.functions() {
        scope.walk(function, &mut |statement, scope| {
            for expression in statement.expressions() {
                expression.walk(&mut |part| found = found.or_else(|| judge(part, scope)));
            }
        });
    }
    found.unwrap_or_default()
}
