//! VEDA: a shader whose first comment holds its settings, in JSON5.

mod vertices;

use std::collections::HashSet;

use super::detection::is_isf_name;
use super::loose_json::{self, Json};
use super::tables::key;
use super::translation::own_shader;
use super::uniforms::all_uniforms;
use super::{Input, Translation, WEBGL, media, shadertoy};
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::glsl::{Directive, Stage, StageKind, Version, port, words};
use crate::project::{
    Filter, Formula, Key, Location, PassTable, Spanned, TargetTable, TextureSource, TextureTable, Wrap,
};

const OWN_KEYS: &str = "pixelRatio frameskip vertexCount vertexMode fftSize fftSmoothingTimeConstant glslify audio midi \
    keyboard gamepad camera server osc soundLength";
/// ISF has these too.
const SHARED_KEYS: [&str; 2] = ["IMPORTED", "PASSES"];
const ISF_KEYS: [&str; 3] = ["INPUTS", "ISFVSN", "PERSISTENT_BUFFERS"];
/// The picture, at its own scale. The next frame reads it.
const BACKBUFFER: &str = "backbuffer";

pub struct Header {
    settings: Result<Json, loose_json::Error>,
    stage: Stage,
}

/// Unlike ISF's code, VEDA's declares its own uniforms.
pub fn detect(input: &mut Input) -> Option<Header> {
    let text = &input.file.text;
    let (before, rest) = text.split_once("/*")?;
    let (inside, _) = rest.split_once("*/")?;
    if !inside.trim_start().starts_with('{') || before.rsplit('\n').next()?.contains("//") {
        return None;
    }
    let start = before.len() + 2;
    let settings = loose_json::parse_json5(input.file, start..start + inside.len());
    let keys: HashSet<_> = match &settings {
        Ok(settings) => settings.members().into_iter().map(|(key, _)| key.as_str()).collect(),
        // A header with a slip in it still has colons after its keys, which commented code has not.
        Err(_) => inside
            .split_inclusive(':')
            .filter(|part| part.ends_with(':'))
            .filter_map(|part| words(part).last())
            .collect(),
    };
    let has_own_key = OWN_KEYS.split(' ').any(|key| keys.contains(key));
    if ISF_KEYS.iter().any(|key| keys.contains(key))
        || !has_own_key && !SHARED_KEYS.iter().any(|key| keys.contains(key))
    {
        return None;
    }
    let stage = input.stage(input.file, Version::DEFAULT).ok()?;
    let uniforms = all_uniforms(&stage);
    let is_veda = (port::is_old(&stage) || stage.version.is_es())
        && (has_own_key && settings.is_ok() || !uniforms.is_empty())
        && !uniforms.iter().any(|uniform| matches!(uniform.name, "u_time" | "u_resolution"))
        && !shadertoy::detect(&stage)
        && !stage.leaves_undeclared(is_isf_name);
    is_veda.then(|| Header { settings, stage })
}

struct Translator<'a, 'b> {
    input: &'a mut Input<'b>,
    out: &'a mut Translation,
    settings: &'a Json,
    /// How many of the window's pixels one of the picture's takes, along a side.
    pixel_ratio: f64,
    /// The type and the name of each uniform that a pass declares and uses.
    uniforms: Vec<(String, Spanned<String>)>,
}

pub fn translate(header: Header, input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let settings =
        header.settings.map_err(|error| error.span.error(format!("VEDA's header is not JSON5: {}", error.cause)))?;
    let pixel_ratio = settings["pixelRatio"].as_f64().filter(|ratio| *ratio > 0.0).unwrap_or(1.0);
    let mut translator = Translator { input, out, settings: &settings, pixel_ratio, uniforms: Vec::new() };
    let listed = settings["PASSES"].items_or_null();
    let mut passes = Vec::new();
    for (index, described) in listed.iter().enumerate() {
        passes.push(translator.pass(described, index, index + 1 == listed.len(), &header.stage)?);
    }
    for (name, described) in settings["IMPORTED"].members() {
        translator.import(name, described)?;
    }
    translator.feed_the_rest();
    let needs_backbuffer = translator.used(BACKBUFFER).is_some() || pixel_ratio != 1.0;
    if needs_backbuffer || passes.iter().any(|pass| pass.uniforms.contains_key("resolution")) {
        let scale = settings["pixelRatio"].location.key((1.0 / pixel_ratio) as f32);
        out.set_target(
            BACKBUFFER,
            TargetTable { filter: key(Filter::Crisp), scale, ..TargetTable::of_format("rgba8") },
        );
    }
    // Each pass with no target replaces the picture, and the last pass is drawn there even if it has one.
    let mut last = passes[passes.len() - 1].clone();
    for pass in passes.into_iter().filter(|pass| pass.target.is_some()) {
        out.add_pass(pass);
    }
    last.name = listed[listed.len() - 1].location.key(files::stem(&input.file.path));
    if needs_backbuffer {
        out.add_pass(last.with_target(BACKBUFFER));
        out.show(BACKBUFFER);
    } else {
        out.add_pass(PassTable { target: None, ..last });
    }
    Ok(())
}

impl Translator<'_, '_> {
    /// The name in a uniform's declaration, if some pass uses it.
    fn used(&self, name: &str) -> Option<Spanned<String>> {
        self.uniforms.iter().map(|(_, known)| known).find(|known| known.as_str() == name).cloned()
    }

    /// The opened file, `own`, is the shader of a pass that names none. It also fills the stage that the last pass leaves open.
    fn pass(&mut self, described: &Json, index: usize, is_last: bool, own: &Stage) -> Result<PassTable, Diagnostic> {
        let mut pass = PassTable::default().with_define(WEBGL, 1);
        let mut others = Vec::new();
        for (written, kind) in [(&described["vs"], StageKind::Vertex), (&described["fs"], StageKind::Fragment)] {
            let Some(name) = written.as_str() else { continue };
            let path = self.out.beside("").join(files::typed_path(name));
            let source = self.input.reader.find(&[path]);
            let source = source.map_err(|error| error.named_at(&self.out.span(&written.location), name.as_ref()))?;
            *pass.stage_mut(kind) = written.location.key(self.out.use_file(&source.path));
            others.push(self.input.stage(&source, Version::DEFAULT)?);
        }
        let mut stages: Vec<_> = others.iter().collect();
        let own_kind = if own.has_tokens(&["gl_Position"]) { StageKind::Vertex } else { StageKind::Fragment };
        if (others.is_empty() || is_last) && pass.stage_mut(own_kind).is_none() {
            *pass.stage_mut(own_kind) = key(self.input.name());
            stages.push(own);
        }
        let is_sized = !described["WIDTH"].is_null() || !described["HEIGHT"].is_null();
        for stage in &stages {
            for uniform in all_uniforms(stage) {
                if uniform.name == "PASSINDEX" {
                    pass.uniforms.insert(uniform.spanned_name(), (index as f64).into());
                } else if uniform.name == "resolution" && is_sized {
                    // VEDA gives every pass the picture's size, and not its target's.
                    pass.uniforms.insert(uniform.spanned_name(), format!("{BACKBUFFER}.size").into());
                }
                if stage.uses_declared(uniform.name) && self.used(uniform.name).is_none() {
                    self.uniforms.push((uniform.kind.into(), uniform.spanned_name()));
                }
            }
        }
        for Directive { name, rest, span } in stages.iter().flat_map(|stage| stage.directives()) {
            if name == "pragma" && rest.starts_with("glslify") {
                return Err(span.error("glslify's modules are not resolved; use `#include`"));
            }
        }
        if pass.vertex.is_some() {
            self.draw_vertices(&mut pass, described)?;
        } else if !described["MODEL"].is_null() {
            self.out.warn(&described["MODEL"].location, "a pass's `MODEL` is drawn only with a vertex shader");
        }
        if let Some(name) = described["TARGET"].spanned_string().filter(|name| !name.as_str().is_empty()) {
            self.out.check_identifier(&name)?;
            let target = TargetTable {
                filter: key(Filter::Crisp),
                width: self.side(&described["WIDTH"], "width"),
                height: self.side(&described["HEIGHT"], "height"),
                ..TargetTable::of_format(if described["FLOAT"].is_true() { "rgba32f" } else { "rgba8" })
            };
            let resource = self.out.resource_for(&name);
            self.out.set_target(resource.clone(), target);
            pass.target = resource.location().key(resource.as_str());
            pass.name = Some(resource);
        }
        if pass.vertex.is_some() || stages.iter().any(|stage| stage.mentions("discard")) {
            pass.clear = key([0; 4]);
        }
        Ok(pass)
    }

    /// A target's width or height as a project's formula. VEDA's is JavaScript.
    fn side(&mut self, given: &Json, side: &str) -> Key<String> {
        let scaled = |side: &str| format!("({side} / {})", self.pixel_ratio);
        let usual = self.settings["pixelRatio"].location.key(scaled(side));
        let Some(written) = given.string_or_number() else { return usual };
        let formula =
            written.replace("Math.", "").replace("$WIDTH", &scaled("width")).replace("$HEIGHT", &scaled("height"));
        if Formula::parse(&formula).is_ok() {
            return given.location.key(formula);
        }
        self.out.warn(&given.location, "this size cannot be worked out, so the picture's is used");
        usual
    }

    fn import(&mut self, name: &Spanned<String>, described: &Json) -> Result<(), Diagnostic> {
        self.out.check_identifier(name)?;
        let written = described["PATH"].as_str().unwrap_or_default();
        let location = &described.get("PATH").unwrap_or(described).location;
        let beside = self.out.beside("").join(files::typed_path(written));
        let is_url = written.contains("://");
        let mut path = self.input.given_for(name.as_str());
        if path.is_none() && !is_url && self.input.has_media(&beside) {
            path = Some(beside);
        }
        if path.as_deref().is_some_and(media::is_sound) {
            self.out
                .warn(location, "this sound is read as a spectrum and a waveform, and not as VEDA's packed samples");
        }
        if described["SPEED"].as_f64().is_some_and(|speed| speed != 1.0) {
            self.out.warn(&described["SPEED"].location, "`SPEED` is not honoured, so this plays at its own speed");
        }
        let texture = match path {
            Some(path) => self.out.file_texture(location, &path),
            None => {
                let cure =
                    if is_url { "nothing is fetched, so save it and name the file" } else { "there is no such file" };
                self.out.placeholder(location, &format!("`{written}`"), TextureSource::TestCard, cure)
            }
        };
        let resource = self.out.resource_for(name);
        if let Some(size) = self.used(&format!("{name}Size")) {
            self.out.set_uniform(size, format!("{resource}.size"));
        }
        self.out.set_texture(resource, TextureTable { wrap: Some(Wrap::Clamp), ..texture });
        Ok(())
    }

    /// Adds the live inputs, and black for the samplers that nothing feeds.
    fn feed_the_rest(&mut self) {
        let settings = self.settings;
        for (kind, uniform) in self.uniforms.clone() {
            let name = uniform.as_str();
            let location = uniform.location();
            match (&*kind, name) {
                (_, BACKBUFFER) => {}
                _ if self.out.has_picture(name) || self.out.project.uniforms.contains_key(name) => {}
                ("sampler2D", _) if let Some(path) = self.input.given_for(name) => {
                    let texture = self.out.file_texture(&location, &path);
                    self.out.set_texture(uniform.clone(), texture);
                }
                ("sampler2D", "camera") if settings["camera"].is_true() => {
                    let webcam = TextureTable::of_source(&location, TextureSource::Webcam);
                    self.out.set_texture(uniform.clone(), TextureTable { optional: true, ..webcam });
                }
                ("sampler2D", "key") if settings["keyboard"].is_true() => {
                    self.out.set_texture("keyboard-rows", TextureTable::of_source(&location, TextureSource::Keyboard));
                    self.add_row(&uniform, "keyboard-rows", Row { index: 0, width: 256, stretch: 1 });
                }
                ("sampler2D", "spectrum") if settings["audio"].is_true() => {
                    self.add_sound(&location);
                    // Our spectrum has the lower half of VEDA's bins.
                    self.add_row(&uniform, "sound-rows", Row { index: 0, width: 1024, stretch: 2 });
                }
                ("sampler2D", "samples") if settings["audio"].is_true() => {
                    self.add_sound(&location);
                    self.add_row(&uniform, "sound-rows", Row { index: 1, width: 1024, stretch: 1 });
                }
                ("sampler2D", _) => {
                    let cure = format!("name a file after the shader, as in {name}=photo.png");
                    let black = self.out.placeholder(&location, &format!("`{name}`"), TextureSource::Black, &cure);
                    self.out.set_texture(uniform.clone(), black);
                }
                ("float", "volume") if settings["audio"].is_true() => {
                    self.add_sound(&location);
                    self.out.set_uniform(uniform.clone(), "sound-rows.volume");
                }
                ("mat3", "uvTransform") => self.out.set_uniform(uniform.clone(), glam::Mat3::IDENTITY.to_cols_array()),
                (_, "mouseButtons") => self.out.warn(&location, format!("nothing feeds `{name}`, so it is a control")),
                _ => {}
            }
        }
    }

    /// `location` is that of the first uniform that needs it.
    fn add_sound(&mut self, location: &Location) {
        if !self.out.has_texture("sound-rows") {
            let sound = self.out.sound(self.input, location);
            self.out.set_texture("sound-rows", sound);
        }
    }

    /// Adds a pass that copies one row of a texture into the target that `sampler` reads.
    fn add_row(&mut self, sampler: &Spanned<String>, texture: &str, row: Row) {
        let size = key([row.width, 1]);
        let target = TargetTable { size, filter: key(Filter::Nearest), ..TargetTable::of_format("rgba8") };
        self.out.set_target(sampler.clone(), target);
        let fragment = own_shader!(self.out, "veda-row.frag");
        let pass =
            PassTable::new(sampler.clone(), fragment).with_target(sampler.as_str()).with_uniform("uRows", texture);
        self.out.add_pass(pass.with_define("ROW", row.index).with_define("STRETCH", row.stretch));
    }
}

struct Row {
    index: u32,
    /// Of the copy, in pixels.
    width: u32,
    /// How many times wider than the row the copy's range is.
    stretch: u32,
}
