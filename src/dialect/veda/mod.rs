//! VEDA: a shader whose first comment holds its settings, in JSON5.

mod vertices;

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};

use super::detection::is_isf_name;
use super::media::{self, with};
use super::translation::own_shader;
use super::uniforms::all_uniforms;
use super::{Input, Translation, WEBGL, shadertoy};
use crate::diagnostic::{Diagnostic, Span};
use crate::files;
use crate::glsl::{Stage, Version, port, words};
use crate::project::{Builtin, Formula, is_identifier};

const OWN_KEYS: &str = "pixelRatio frameskip vertexCount vertexMode fftSize fftSmoothingTimeConstant glslify audio midi \
    keyboard gamepad camera server osc soundLength";
/// ISF has these too.
const SHARED_KEYS: [&str; 2] = ["IMPORTED", "PASSES"];
const ISF_KEYS: [&str; 3] = ["INPUTS", "ISFVSN", "PERSISTENT_BUFFERS"];
/// The picture, at its own scale. The next frame reads it.
const BACKBUFFER: &str = "backbuffer";

pub struct Header {
    /// The inside of the comment.
    place: Range<usize>,
    settings: Result<Value, json5::Error>,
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
    let settings = json5::from_str::<Value>(inside);
    let keys: HashSet<_> = match &settings {
        Ok(settings) => settings.as_object()?.keys().map(String::as_str).collect(),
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
        && !uniforms.iter().any(|(_, name, _)| matches!(*name, "u_time" | "u_resolution"))
        && !shadertoy::speaks(&stage)
        && !stage.leaves_undeclared(is_isf_name);
    let start = before.len() + 2;
    is_veda.then(|| Header { place: start..start + inside.len(), settings, stage })
}

struct Builder<'a, 'b> {
    input: &'a mut Input<'b>,
    out: &'a mut Translation,
    settings: &'a Value,
    /// How many of the window's pixels one of the picture's takes, along a side.
    pixel_ratio: f64,
    /// The type and the name of each uniform that a pass declares and uses.
    uniforms: Vec<(String, String)>,
}

pub fn translate(header: Header, input: &mut Input, out: &mut Translation) -> Result<(), Diagnostic> {
    let settings = header
        .settings
        .map_err(|error| Span::new(input.file, header.place).error(format!("VEDA's header is not JSON5: {error}")))?;
    let pixel_ratio = settings["pixelRatio"].as_f64().filter(|ratio| *ratio > 0.0).unwrap_or(1.0);
    let mut builder = Builder { input, out, settings: &settings, pixel_ratio, uniforms: Vec::new() };
    let listed = settings["PASSES"].as_array().filter(|passes| !passes.is_empty());
    let listed = listed.map_or(&[Value::Null][..], Vec::as_slice);
    let mut passes = Vec::new();
    for (index, described) in listed.iter().enumerate() {
        passes.push(builder.pass(described, index, index + 1 == listed.len(), &header.stage)?);
    }
    for (name, described) in settings["IMPORTED"].as_object().into_iter().flatten() {
        builder.import(name, described)?;
    }
    builder.feed_the_rest();
    let needs_backbuffer = builder.uses(BACKBUFFER) || pixel_ratio != 1.0;
    if needs_backbuffer || passes.iter().any(|pass| !pass["uniforms"]["resolution"].is_null()) {
        out.set("target", BACKBUFFER, json!({ "format": "rgba8", "filter": "crisp", "scale": 1.0 / pixel_ratio }));
    }
    // Each pass with no target replaces the picture, and the last pass is drawn there even if it has one.
    let mut last = passes[passes.len() - 1].clone();
    for pass in passes.into_iter().filter(|pass| !pass["target"].is_null()) {
        out.add_pass(pass);
    }
    last["name"] = files::stem(&input.file.path).into();
    last["target"] = needs_backbuffer.then_some(BACKBUFFER).into();
    out.add_pass(last);
    if needs_backbuffer {
        out.show(BACKBUFFER);
    }
    Ok(())
}

impl Builder<'_, '_> {
    fn uses(&self, name: &str) -> bool {
        self.uniforms.iter().any(|(_, known)| known == name)
    }

    /// Returns the resource's name, which is another if a built-in source has the sampler's.
    fn add_resource(&mut self, section: &str, sampler: &str, described: Value) -> Result<String, Diagnostic> {
        if !is_identifier(sampler) {
            return Err(self.out.place(sampler).error(format!("`{sampler}` cannot be a name in GLSL")));
        }
        let resource = if Builtin::reserves(sampler) { format!("{sampler}_") } else { sampler.into() };
        if resource != sampler {
            self.out.set("uniforms", sampler, resource.as_str().into());
        }
        self.out.set(section, &resource, described);
        Ok(resource)
    }

    /// The opened file fills a pass that names none, and the stage that the last pass leaves open.
    fn pass(&mut self, described: &Value, index: usize, is_last: bool, own: &Stage) -> Result<Value, Diagnostic> {
        let mut pass = json!({ "uniforms": {}, "defines": { WEBGL: 1 } });
        let mut others = Vec::new();
        for (key, stage) in [("vs", "vertex"), ("fs", "fragment")] {
            let Some(name) = described[key].as_str() else { continue };
            let path = self.out.beside("").join(files::typed_path(name));
            let source = self.input.reader.find(&[path]);
            let source = source.map_err(|error| error.named_at(&self.out.place(name), name.as_ref()))?;
            pass[stage] = self.out.use_file(&source.path).into();
            others.push(self.input.stage(&source, Version::DEFAULT)?);
        }
        let mut stages: Vec<_> = others.iter().collect();
        let own_key = if own.has_tokens(&["gl_Position"]) { "vertex" } else { "fragment" };
        if (others.is_empty() || is_last) && pass[own_key].is_null() {
            pass[own_key] = self.input.name().into();
            stages.push(own);
        }
        let is_sized = !described["WIDTH"].is_null() || !described["HEIGHT"].is_null();
        for stage in &stages {
            for (kind, name, _) in all_uniforms(stage) {
                match name {
                    "PASSINDEX" => pass["uniforms"][name] = index.into(),
                    // It is the picture's in every pass.
                    "resolution" if is_sized => pass["uniforms"][name] = format!("{BACKBUFFER}.size").into(),
                    _ => {}
                }
                if stage.uses_declared(name) && !self.uses(name) {
                    self.uniforms.push((kind.into(), name.into()));
                }
            }
        }
        for crate::glsl::Directive { name, rest, span } in stages.iter().flat_map(|stage| stage.directives()) {
            if name == "pragma" && rest.starts_with("glslify") {
                return Err(span.error("glslify's modules are not resolved; use `#include`"));
            }
        }
        if !pass["vertex"].is_null() {
            pass = self.draw_vertices(pass, described)?;
        } else if !described["MODEL"].is_null() {
            self.out.warn("MODEL", "a pass's `MODEL` is drawn only with a vertex shader");
        }
        if let Some(name) = described["TARGET"].as_str().filter(|name| !name.is_empty()) {
            let [width, height] =
                [("WIDTH", "width"), ("HEIGHT", "height")].map(|(key, side)| self.side(&described[key], side));
            let format = if described["FLOAT"] == true { "rgba32f" } else { "rgba8" };
            let target = json!({ "format": format, "filter": "crisp", "width": width, "height": height });
            let target = self.add_resource("target", name, target)?;
            pass = with(pass, json!({ "name": target, "target": target }));
        }
        if !pass["vertex"].is_null() || stages.iter().any(|stage| stage.mentions("discard")) {
            pass["clear"] = json!([0, 0, 0, 0]);
        }
        Ok(pass)
    }

    /// A target's width or height as a project's formula. VEDA's is JavaScript.
    fn side(&mut self, given: &Value, side: &str) -> String {
        let scaled = |side: &str| format!("({side} / {})", self.pixel_ratio);
        let Some(written) = given.as_str().map(String::from).or(given.as_f64().map(|number| number.to_string())) else {
            return scaled(side);
        };
        let formula =
            written.replace("Math.", "").replace("$WIDTH", &scaled("width")).replace("$HEIGHT", &scaled("height"));
        if Formula::parse(&formula).is_ok() {
            return formula;
        }
        let usual = scaled(side);
        self.out.warn(&written, "this size cannot be worked out, so the picture's is used");
        usual
    }

    fn import(&mut self, name: &str, described: &Value) -> Result<(), Diagnostic> {
        let written = described["PATH"].as_str().unwrap_or_default();
        let beside = self.out.beside("").join(files::typed_path(written));
        let is_url = written.contains("://");
        let mut path = self.input.given_for(name);
        if path.is_none() && !is_url && self.input.has_media(&beside) {
            path = Some(beside);
        }
        if path.as_deref().is_some_and(media::is_sound) {
            self.out.warn(written, "this sound is read as a spectrum and a waveform, and not as VEDA's packed samples");
        }
        if described["SPEED"].as_f64().is_some_and(|speed| speed != 1.0) {
            self.out.warn("SPEED", "`SPEED` is not honoured, so this plays at its own speed");
        }
        let texture = match path {
            Some(path) => json!({ "file": self.out.use_file(&path) }),
            None => {
                let cure =
                    if is_url { "nothing is fetched, so save it and name the file" } else { "there is no such file" };
                self.out.stand_in(written, &format!("`{written}`"), json!({ "source": "test_card" }), cure)
            }
        };
        let resource = self.add_resource("texture", name, with(texture, json!({ "wrap": "clamp" })))?;
        let size = format!("{name}Size");
        if self.uses(&size) {
            self.out.set("uniforms", &size, format!("{resource}.size").into());
        }
        Ok(())
    }

    /// The live inputs, and black for the samplers that nothing feeds.
    fn feed_the_rest(&mut self) {
        for (kind, name) in self.uniforms.clone() {
            let is_on = |key: &str| self.settings[key] == true;
            match (&*kind, &*name) {
                (_, BACKBUFFER) => {}
                _ if self.out.has_picture(&name) || self.out.has("uniforms", &name) => {}
                ("sampler2D", _) if let Some(path) = self.input.given_for(&name) => {
                    let file = self.out.use_file(&path);
                    self.out.set("texture", &name, json!({ "file": file }));
                }
                ("sampler2D", "camera") if is_on("camera") => {
                    self.out.set("texture", &name, json!({ "source": "webcam", "optional": true }));
                }
                ("sampler2D", "key") if is_on("keyboard") => {
                    self.out.set("texture", "keyboard-rows", json!({ "source": "keyboard" }));
                    self.add_row(&name, 256, "keyboard-rows", json!({ "ROW": 0, "STRETCH": 1 }));
                }
                ("sampler2D", "spectrum" | "samples") if is_on("audio") => {
                    self.add_sound(&name);
                    // Our spectrum has the lower half of VEDA's bins.
                    let (row, stretch) = if name == "spectrum" { (0, 2) } else { (1, 1) };
                    self.add_row(&name, 1024, "sound-rows", json!({ "ROW": row, "STRETCH": stretch }));
                }
                ("sampler2D", _) => {
                    let cure = format!("name a file after the shader, as in {name}=photo.png");
                    let black = self.out.stand_in(&name, &format!("`{name}`"), json!({ "source": "black" }), &cure);
                    self.out.set("texture", &name, black);
                }
                ("float", "volume") if is_on("audio") => {
                    self.add_sound(&name);
                    self.out.set("uniforms", &name, "sound-rows.volume".into());
                }
                ("mat3", "uvTransform") => self.out.set("uniforms", &name, json!([[1, 0, 0], [0, 1, 0], [0, 0, 1]])),
                (_, "mouseButtons") => {
                    self.out.warn(&name, format!("nothing feeds `{name}`, so it is a control"));
                }
                _ => {}
            }
        }
    }

    /// `uniform` is the first that needs it.
    fn add_sound(&mut self, uniform: &str) {
        if !self.out.has("texture", "sound-rows") {
            let sound = self.out.sound(self.input, uniform);
            self.out.set("texture", "sound-rows", sound);
        }
    }

    fn add_row(&mut self, name: &str, width: u32, texture: &str, defines: Value) {
        self.out.set("target", name, json!({ "size": [width, 1], "format": "rgba8", "filter": "nearest" }));
        let fragment = own_shader!(self.out, "veda-row.frag");
        let uniforms = json!({ "uRows": texture });
        self.out.add_pass(
            json!({ "name": name, "fragment": fragment, "target": name, "uniforms": uniforms, "defines": defines }),
        );
    }
}
