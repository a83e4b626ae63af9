//! Bonzomatic.

use super::loose_json::{self, Json};
use super::tables::key;
use super::translation::own_shader;
use super::uniforms::{Uniform, all_uniforms};
use super::{Input, Translation, extension, media};
use crate::files;
use crate::glsl::Stage;
use crate::project::{
    BlendTable, BlendValue, Dimension, Factor, Names, PassTable, Spectrum, TargetTable, TextureSource, TextureTable,
    Wrap,
};

/// In the order of a linear spectrum's rows.
const SPECTRA: [&str; 3] = ["texFFT", "texFFTSmoothed", "texFFTIntegrated"];
const PREVIOUS_FRAME: &str = "texPreviousFrame";
/// What shows where a pixel is discarded.
const BACKGROUND: [f64; 4] = [0.08, 0.18, 0.18, 1.0];

pub fn detect(stage: &Stage) -> bool {
    stage.uniforms().any(|declaration| matches!(&*declaration.name, "fGlobalTime" | "v2Resolution"))
}

/// The `config.json` beside the shader, if there is one.
fn config(input: &mut Input, out: &mut Translation) -> Json {
    let Ok(file) = input.reader.find(&[out.beside("config.json")]) else { return loose_json::NULL.clone() };
    loose_json::parse(&file, 0..file.text.len()).unwrap_or_else(|error| {
        out.notes.push(error.span.warning(format!("Bonzomatic's settings are not used: {}", error.cause)));
        loose_json::NULL.clone()
    })
}

pub fn translate(stage: &Stage, input: &mut Input, out: &mut Translation) {
    let uniforms = all_uniforms(stage);
    let declared = |name: &str| uniforms.iter().find(|uniform| uniform.name == name);
    // Its template declares every uniform, so a declaration alone says nothing.
    let used = |name: &str| if stage.uses_declared(name) { declared(name) } else { None };
    for (name, source) in [("fGlobalTime", "time"), ("v2Resolution", "resolution"), ("fFrameTime", "delta")] {
        if let Some(uniform) = declared(name) {
            out.set_uniform(uniform.spanned_name(), source);
        }
    }
    let config = config(input, out);
    for (row, name) in (0u32..).zip(SPECTRA) {
        if let Some(uniform) = used(name) {
            add_spectrum(uniform, row, &config["rendering"], input, out);
        }
    }
    if used("computeTex").is_some() || used("computeTexBack").is_some() {
        let [front, back] = ["compute", "computeBack"].map(|stem| [0, 1, 2].map(|index| format!("{stem}{index}")));
        for (array, names) in [("computeTex", &front), ("computeTexBack", &back)] {
            for (index, name) in names.iter().enumerate() {
                out.set_target(name.as_str(), TargetTable::of_format("r32ui"));
                if let Some(uniform) = declared(array) {
                    out.set_uniform(uniform.location.with(format!("{array}[{index}]")), name.as_str());
                }
            }
        }
        let fragment = own_shader!(out, "keep.frag");
        out.add_pass(PassTable::new("keep", fragment).with_target(Names(back.into())));
        out.add_pass(PassTable::clearing("clear", [0; 4]).with_target(Names(front.into())));
    }
    let samplers = uniforms.iter().filter(|uniform| {
        uniform.kind == "sampler2D" && uniform.name != PREVIOUS_FRAME && stage.uses_declared(uniform.name)
    });
    for (seed, sampler) in (0..).zip(samplers) {
        add_texture(sampler, seed, &config["textures"][sampler.name], input, out);
    }
    let mut pass = input.own_pass();
    if stage.globals().iter().any(|global| global.name == "out_texcoord") {
        pass.vertex = key(own_shader!(out, "bonzomatic.vert"));
    }
    let Some(previous_frame) = used(PREVIOUS_FRAME) else {
        if stage.mentions("discard") {
            pass.clear = key(BACKGROUND);
        }
        return out.add_pass(pass);
    };
    // It copies the frame without alpha, which therefore reads as 1, even before the first frame.
    let target = TargetTable { wrap: Some(Wrap::Repeat), ..TargetTable::of_format("rgba8") };
    out.set_target(previous_frame.spanned_name(), target);
    let start = PassTable::clearing("start", [0, 0, 0, 1]).with_target(PREVIOUS_FRAME);
    out.add_pass(PassTable { once: key(true), ..start });
    pass.clear = key(BACKGROUND);
    pass.blend = key(BlendValue::Table(BlendTable {
        src: Some(Factor::One),
        dst: Some(Factor::Zero),
        src_alpha: Some(Factor::Zero),
        dst_alpha: Some(Factor::One),
        ..BlendTable::default()
    }));
    out.add_pass(pass.with_target(PREVIOUS_FRAME));
    out.show(PREVIOUS_FRAME);
}

/// Adds a pass that copies one row of the sound's texture into the 1D target that `sampler` reads.
fn add_spectrum(sampler: &Uniform, row: u32, settings: &Json, input: &Input, out: &mut Translation) {
    let Uniform { name, ref location, .. } = *sampler;
    if name == SPECTRA[1] && settings["fftSmoothFactor"].as_f64().is_some_and(|factor| factor != 0.9) {
        out.warn(location, "this is smoothed by 0.9, and not by the `fftSmoothFactor` in `config.json`");
    }
    if !out.has_texture("sound") {
        let sound = out.sound(input, location);
        out.set_texture("sound", TextureTable { spectrum: Some(Spectrum::Linear), ..sound });
    }
    let target = TargetTable {
        kind: Some(Dimension::Line),
        size: key([1024]),
        wrap: Some(Wrap::Repeat),
        ..TargetTable::of_format("r32f")
    };
    out.set_target(sampler.spanned_name(), target);
    let gain = settings["fftAmplification"].as_f64().unwrap_or(1.0).abs();
    let fragment = own_shader!(out, "spectrum.frag");
    let mut pass = PassTable::new(name, fragment).with_target(name).with_define("ROW", row).with_define("GAIN", gain);
    if name == SPECTRA[2] {
        pass = pass.with_define("INTEGRATED", true);
    }
    out.add_pass(pass);
}

/// `configured` is the path that `config.json` has for the sampler.
fn add_texture(sampler: &Uniform, seed: u64, configured: &Json, input: &mut Input, out: &mut Translation) {
    let Uniform { name, ref location, .. } = *sampler;
    let stem = name.strip_prefix("tex").unwrap_or(name).to_lowercase();
    let names: Vec<_> =
        [&stem, name].iter().flat_map(|stem| ["png", "jpg"].map(|ending| format!("{stem}.{ending}"))).collect();
    let found = if let Some(path) = input.given_for(name) {
        Some(location.with(out.use_file(&path)))
    } else if let Some(written) = configured.as_str()
        && let Ok(path) = input.reader.blobs.locate(&out.beside("").join(files::typed_path(written)))
    {
        Some(configured.location.with(out.use_file(&path)))
    } else {
        out.stock(&names, input.reader).map(|path| location.with(path))
    };
    let is_linear = found.as_ref().is_some_and(|file| matches!(&*extension(file.as_str().as_ref()), "hdr" | "exr"));
    let texture = found.map(TextureTable::of_file).unwrap_or_else(|| {
        let (source, seed) = match &*stem {
            "noise" => (TextureSource::SmoothNoise, None),
            "tex1" | "tex2" | "tex3" | "tex4" | "tex5" => (TextureSource::Stone, key(seed)),
            "checker" => (TextureSource::Checker, None),
            _ => (TextureSource::TestCard, None),
        };
        TextureTable { seed, ..out.placeholder(location, &format!("`{name}`"), source, &media::cure(&names[0])) }
    });
    // It loads images top row first.
    let texture = TextureTable { wrap: Some(Wrap::Repeat), flip: true, srgb: !is_linear, ..texture };
    out.set_texture(sampler.spanned_name(), texture);
}
