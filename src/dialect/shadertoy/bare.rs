//! A file of Shadertoy's code, with the VS Code extension's lines if it has them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CHANNELS, MACROS, keyboard};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::dialect::media::{self, Role};
use crate::dialect::tables::key;
use crate::dialect::translation::own_shader;
use crate::dialect::{Input, Translation, extension};
use crate::files;
use crate::glsl::Directive;
use crate::glsl::analysis::{DataType, Scope};
use crate::glsl::port::Port;
use crate::glsl::syntax::Expression;
use crate::glsl::{Stage, Version};
use crate::project::{
    CameraTable, Dimension, Location, MagFilter, MinFilter, PassTable, Sampler, Spanned, TargetTable, TextureSource,
    TextureTable, Wrap,
};

const MAX_FILES: usize = 64;
/// A channel whose file has one of these is another pass.
const CODE_EXTENSIONS: [&str; 9] = ["glsl", "frag", "fs", "fsh", "glslf", "fragment", "shader", "toy", "txt"];
const MIN_FILTERS: [(&str, MinFilter); 6] = [
    ("Nearest", MinFilter::Nearest),
    ("Linear", MinFilter::Linear),
    ("NearestMipMapNearest", MinFilter::NearestMipmapNearest),
    ("NearestMipMapLinear", MinFilter::NearestMipmapLinear),
    ("LinearMipMapNearest", MinFilter::LinearMipmapNearest),
    ("LinearMipMapLinear", MinFilter::LinearMipmapLinear),
];
const MAG_FILTERS: [(&str, MagFilter); 2] = [("Nearest", MagFilter::Nearest), ("Linear", MagFilter::Linear)];
const WRAPS: [(&str, Wrap); 3] = [("Clamp", Wrap::Clamp), ("Repeat", Wrap::Repeat), ("Mirror", Wrap::Mirror)];
const FACE_NAMES: [[&str; 6]; 4] = [
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
];

struct Translator<'a, 'b> {
    input: &'a mut Input<'b>,
    out: &'a mut Translation,
    /// The target of each file that has been met.
    targets: HashMap<PathBuf, String>,
    /// The targets whose code has `discard`, and whose discarded pixels keep their values.
    kept: Vec<String>,
}

/// What the directives say of one channel.
#[derive(Default)]
struct Channel {
    /// What it reads, as written, and the directive that says so.
    source: Option<(String, Span)>,
    sampler: Sampler,
    is_cube: bool,
}

impl Channel {
    /// Takes a line such as `#iChannel0::WrapMode "Clamp"`.
    fn set(&mut self, setting: &str, value: &str) -> Result<(), String> {
        match setting {
            "MinFilter" => self.sampler.min_filter = Some(choose(setting, value, &MIN_FILTERS)?),
            "MagFilter" => self.sampler.mag_filter = Some(choose(setting, value, &MAG_FILTERS)?),
            "WrapMode" => self.sampler.wrap = Some(choose(setting, value, &WRAPS)?),
            "Type" => self.is_cube = choose(setting, value, &[("Texture2D", false), ("CubeMap", true)])?,
            _ => return Err(format!("`{setting}` is not a setting of a channel")),
        }
        Ok(())
    }
}

fn choose<T: Copy>(setting: &str, value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("`{value}` is not a `{setting}`; expected one of `{}`", names.join("`, `"))
    })
}

pub fn translate(input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let file = input.file;
    let mut translator = Translator { input, out, targets: HashMap::new(), kept: Vec::new() };
    let (pass, stage) = translator.pass(file)?;
    let Translator { targets, kept, .. } = translator;
    let target = targets[&file.path].as_str();
    for name in &kept {
        out.keep_target(name);
    }
    if !stage.mentions("mainImage") && stage.mentions("mainSound") {
        super::add_sound(out, pass);
        out.add_pass(PassTable { name: key("screen"), draw: key(Vec::new()), ..PassTable::default() });
    } else if !stage.mentions("mainImage") && stage.mentions("mainCubemap") {
        out.set_target(target, super::cube_target());
        out.add_pass(pass.with_target(target));
        let fragment = own_shader!(out, "panorama.frag");
        out.add_pass(PassTable::new("show", fragment).with_uniform("uShown", target));
    } else if out.has_target(target) {
        out.add_pass(pass.with_target(target));
        out.show(target);
    } else {
        out.add_pass(pass);
    }
    Ok(())
}

impl Translator<'_, '_> {
    /// Adds the passes that this file reads, and returns its own.
    fn pass(&mut self, file: &Arc<Source>) -> Result<(PassTable, Stage), Diagnostic> {
        let stem = files::stem(&file.path);
        let is_main = self.targets.is_empty();
        self.targets.insert(file.path.clone(), format!("{stem}-{}", self.targets.len()));
        let stage = self.input.stage_with(file, Version::WEBGL_2, &MACROS)?;
        let port = super::port(&stage);
        let call = stage.expand("mainImage(color, pixel)")?;
        let mentions = |name: &str| port.stage.has_tokens(&[name]) || call.contains(name);
        if mentions("discard") {
            self.kept.push(self.targets[&file.path].clone());
        }
        let start = Location::Imported(Span::new(file, 0..0));
        let mut pass = PassTable::new(start.with(stem.clone()), self.out.use_file(&file.path));
        let mut channels: Vec<_> = (0..CHANNELS).map(|_| Channel::default()).collect();
        for Directive { name, rest, span } in stage.directives() {
            let location = Location::Imported(span.clone());
            let (before, quoted) = split_quoted(rest);
            let written = quoted.trim_start_matches("file://");
            match &**name {
                "iChannel" => {
                    let channel = rest.chars().next().and_then(|digit| channels.get_mut(digit.to_digit(10)? as usize));
                    let channel = channel
                        .ok_or_else(|| span.error("expected a form such as `#iChannel0 \"file://photo.png\"`"))?;
                    let setting = before[1..].trim_matches([':', ' ']);
                    if setting.is_empty() {
                        channel.source = Some((quoted.into(), span.clone()));
                    } else if let Err(cause) = channel.set(setting, quoted) {
                        self.out.warn(&location, cause);
                    }
                }
                "iKeyboard" => keyboard::bind(port.stage.code(), &location, &mut pass, self.out),
                "iVertex" if written == "default" => pass.vertex = None,
                "iVertex" => {
                    let path = files::folder_of(&span.source.path).join(files::typed_path(written));
                    pass.vertex = location.key(self.out.use_file(&path));
                }
                "iFirstPersonControls" => {
                    let camera =
                        CameraTable { eye: key([0, 0, 0]), look_at: key([0, 0, -3]), ..CameraTable::default() };
                    self.out.project.camera.insert("main".into(), camera);
                }
                "pragma" if rest.starts_with("glslify") => {
                    return Err(span.error("glslify's modules are not resolved; use `#include`"));
                }
                _ => {}
            }
        }
        let names: Vec<_> = (0..CHANNELS).map(|index| format!("iChannel{index}")).collect();
        let mut files: Vec<_> =
            names.iter().map(|name| if is_main { self.input.given_for(name) } else { None }).collect();
        if is_main {
            // Files go to the channels that are sampled, then to those of which the code may only ask a size or a time.
            let mut free: Vec<_> =
                (0..CHANNELS).filter(|&index| files[index].is_none() && channels[index].source.is_none()).collect();
            free.sort_by_key(|&index| !mentions(&names[index]));
            if !["iChannelResolution", "iChannelTime", "shaderpad_loaded"].into_iter().any(mentions) {
                free.retain(|&index| mentions(&names[index]));
            }
            for (index, path) in free.into_iter().zip(self.input.given(&[Role::Image, Role::Sound])) {
                files[index] = Some(path);
            }
        }
        for ((name, channel), given) in names.into_iter().zip(channels).zip(files) {
            if channel.source.is_none() && given.is_none() && !mentions(&name) {
                continue;
            }
            let dimension = if channel.is_cube { Dimension::Cube } else { dimension_in_use(&port, &name) };
            // A channel with no directive is asked for where the code first uses it.
            let asked_at = channel.source.as_ref().map(|(_, span)| span.clone()).or_else(|| stage.find(&name));
            let sampler = asked_at.map_or(Location::Generated, Location::Imported).with(name.clone());
            let texture = sampler.clone().map(|name| if is_main { name } else { format!("{stem}-{name}") });
            let resource = self.resource(texture, &channel, given, dimension, file)?;
            // The project refuses a sampler that the stage does not have.
            if mentions(&name) && channel.sampler != Sampler::default() {
                pass.samplers.insert(sampler.clone(), channel.sampler);
            }
            if resource != name {
                pass.uniforms.insert(sampler, resource.into());
            }
        }
        drop(port);
        Ok((pass, stage))
    }

    /// Returns the name of what feeds a channel of `file`. A texture takes `name`.
    fn resource(
        &mut self,
        name: Spanned<String>,
        channel: &Channel,
        given: Option<PathBuf>,
        dimension: Dimension,
        file: &Arc<Source>,
    ) -> Result<String, Diagnostic> {
        let location = name.location();
        let (written, written_in) = match &channel.source {
            Some((written, span)) => (written.as_str(), &span.source),
            None => ("", self.input.file),
        };
        let typed = match written.split_once("://") {
            Some((scheme, path)) if !scheme.starts_with("http") => path,
            _ => written,
        };
        // The site's sound is red, and the extension's is grey.
        let red_only = given.as_deref().is_some_and(media::is_sound);
        let is_local = given.is_some() || !typed.contains("://");
        let path = given.unwrap_or_else(|| files::folder_of(&written_in.path).join(files::typed_path(typed)));
        if typed == "self" {
            return self.target_of(file, &location);
        }
        if CODE_EXTENSIONS.contains(&&*extension(&path)) {
            let found = self.input.reader.find(&[path]);
            let found = found.map_err(|error| error.named_at(&self.out.span(&location), typed.as_ref()))?;
            return self.target_of(&found, &location);
        }
        let faces = if typed.contains("{}") { self.cube_faces(&path) } else { None };
        let texture = if let Some(faces) = faces {
            let files = faces.iter().map(|face| location.with(self.out.use_file(face))).collect();
            TextureTable::of_files(&location, files)
        } else if is_local && self.input.has_media(&path) {
            self.out.file_texture(&location, &path)
        } else {
            let cure = if written.starts_with("http") {
                "nothing is fetched, so save it and name the file"
            } else if !written.is_empty() {
                "there is no such file"
            } else {
                "name a file after the shader, or add a line such as `#iChannel0 \"file://photo.png\"`"
            };
            let source = match dimension {
                Dimension::Cube => TextureSource::Sky,
                Dimension::Volume => TextureSource::Noise,
                _ if media::is_sound(&path) => TextureSource::Beat,
                _ => TextureSource::Stone,
            };
            let what = format!("`{}`", if written.is_empty() { name.as_str() } else { written });
            self.out.placeholder(&location, &what, source, cure)
        };
        let kind = if dimension == Dimension::Flat { None } else { location.key(dimension) };
        self.out.set_texture(name.clone(), TextureTable { kind, wrap: Some(Wrap::Repeat), red_only, ..texture });
        Ok(name.into_inner())
    }

    /// Returns the name of the target that a file of code draws into. Its pass is added when it is first met.
    fn target_of(&mut self, file: &Arc<Source>, asked_at: &Location) -> Result<String, Diagnostic> {
        if !self.targets.contains_key(&file.path) {
            if self.targets.len() > MAX_FILES {
                return Err(self
                    .out
                    .error(asked_at, format!("the passes are more than the limit of {MAX_FILES} files")));
            }
            let (pass, _) = self.pass(file)?;
            self.out.add_pass(pass.with_target(self.targets[&file.path].as_str()));
        }
        let name = self.targets[&file.path].clone();
        let target = TargetTable { wrap: Some(Wrap::Repeat), ..TargetTable::of_format("rgba32f") };
        self.out.set_target(asked_at.with(name.clone()), target);
        Ok(name)
    }

    /// The files of a cube map, whose path has `{}` in place of a face's name.
    fn cube_faces(&mut self, pattern: &Path) -> Option<[PathBuf; 6]> {
        let path = |face: &str| PathBuf::from(pattern.to_string_lossy().replace("{}", face));
        FACE_NAMES.iter().map(|names| names.map(path)).find(|faces| self.input.has_media(&faces[0]))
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
    let unit = port.stage.unit();
    let flat = port.stage.code();
    let channels: Vec<_> = (0..CHANNELS).map(|index| format!("iChannel{index}")).collect();
    let mut scope = Scope::new(flat, unit);
    let mut found = None;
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
        if !matches!(name, "texture" | "textureLod" | "textureGrad" | "texelFetch") {
            return None;
        }
        let place = arguments.get(1)?;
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
