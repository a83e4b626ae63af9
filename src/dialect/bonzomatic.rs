//! Bonzomatic.

use serde_json::{Value, json};

use super::media::{self, with};
use super::translation::own_shader;
use super::{Input, Translation, extension, loose_json};
use crate::diagnostic::Span;
use crate::files;
use crate::glsl::Stage;

/// In the order of a linear spectrum's rows.
const SPECTRA: [&str; 3] = ["texFFT", "texFFTSmoothed", "texFFTIntegrated"];
const PREVIOUS_FRAME: &str = "texPreviousFrame";
/// What shows where a pixel is discarded.
const BACKGROUND: [f64; 4] = [0.08, 0.18, 0.18, 1.0];

pub fn speaks(stage: &Stage) -> bool {
    stage.uniforms().any(|declaration| matches!(&*declaration.name, "fGlobalTime" | "v2Resolution"))
}

/// The `config.json` beside the shader, if there is one.
fn config(input: &mut Input, out: &mut Translation) -> Value {
    let Ok(file) = input.reader.find(&[out.beside("config.json")]) else { return Value::Null };
    loose_json::parse(&file.text).unwrap_or_else(|error| {
        let place = Span::new(&file, error.at..error.at + 1);
        out.notes.push(place.warning(format!("Bonzomatic's settings are not used: {}", error.cause)));
        Value::Null
    })
}

pub fn translate(stage: &Stage, input: &mut Input, out: &mut Translation) {
    let declared = |name: &str| stage.globals().iter().find(|global| global.name == name && global.has("uniform"));
    // Its template declares everything.
    let used = |name: &str| declared(name).is_some() && stage.uses_declared(name);
    for (name, source) in [("fGlobalTime", "time"), ("v2Resolution", "resolution"), ("fFrameTime", "delta")] {
        out.set("uniforms", name, declared(name).map(|_| source).into());
    }
    let config = config(input, out);
    let gain = config["rendering"]["fftAmplification"].as_f64().unwrap_or(1.0).abs();
    if used(SPECTRA[1]) && config["rendering"]["fftSmoothFactor"].as_f64().is_some_and(|factor| factor != 0.9) {
        out.warn(SPECTRA[1], "this is smoothed by 0.9, and not by the `fftSmoothFactor` in `config.json`");
    }
    for (row, name) in SPECTRA.into_iter().enumerate().filter(|(_, name)| used(name)) {
        if !out.has("texture", "sound") {
            let sound = out.sound(input, name);
            out.set("texture", "sound", with(sound, json!({ "spectrum": "linear" })));
        }
        out.set("target", name, json!({ "kind": "1d", "size": 1024, "format": "r32f", "wrap": "repeat" }));
        let fragment = own_shader!(out, "spectrum.frag");
        let defines = json!({ "ROW": row, "GAIN": gain, "INTEGRATED": (name == SPECTRA[2]).then_some(true) });
        out.add_pass(json!({ "name": name, "fragment": fragment, "target": name, "defines": defines }));
    }
    if used("computeTex") || used("computeTexBack") {
        let [front, back] = ["compute", "computeBack"].map(|stem| [0, 1, 2].map(|index| format!("{stem}{index}")));
        for (array, names) in [("computeTex", &front), ("computeTexBack", &back)] {
            for (index, name) in names.iter().enumerate() {
                out.set("target", name, json!({ "format": "r32ui" }));
                out.set("uniforms", &format!("{array}[{index}]"), declared(array).map(|_| name.as_str()).into());
            }
        }
        let fragment = own_shader!(out, "keep.frag");
        out.add_pass(json!({ "name": "keep", "fragment": fragment, "target": back }));
        out.add_pass(json!({ "name": "clear", "draw": [], "target": front, "clear": [0, 0, 0, 0] }));
    }
    let pictures = stage.globals().iter().filter(|global| global.type_name() == "sampler2D" && used(&global.name));
    for (seed, name) in pictures.map(|global| global.name.as_str()).filter(|name| *name != PREVIOUS_FRAME).enumerate() {
        let stem = name.strip_prefix("tex").unwrap_or(name).to_lowercase();
        let names: Vec<_> =
            [&stem, name].iter().flat_map(|stem| ["png", "jpg"].map(|ending| format!("{stem}.{ending}"))).collect();
        let source = match &*stem {
            "noise" => "smooth_noise",
            "tex1" | "tex2" | "tex3" | "tex4" | "tex5" => "stone",
            "checker" => "checker",
            _ => "test_card",
        };
        let configured = config["textures"][name].as_str().map(|path| out.beside("").join(files::typed_path(path)));
        let own = input.given_for(name).or_else(|| input.reader.blobs.locate(&configured?).ok());
        let found = own.map(|path| out.use_file(&path)).or_else(|| out.stock(&names, input.reader));
        let is_linear = found.as_ref().is_some_and(|file| matches!(&*extension(file.as_ref()), "hdr" | "exr"));
        let stand_in = json!({ "source": source, "seed": (source == "stone").then_some(seed) });
        let texture = found.map_or_else(
            || out.stand_in(name, &format!("`{name}`"), stand_in, &media::cure(&names[0])),
            |file| json!({ "file": file }),
        );
        // It loads images top row first.
        out.set("texture", name, with(texture, json!({ "wrap": "repeat", "flip": true, "srgb": !is_linear })));
    }
    let vertex =
        stage.globals().iter().any(|global| global.name == "out_texcoord").then(|| own_shader!(out, "bonzomatic.vert"));
    let clear = stage.mentions("discard").then_some(BACKGROUND);
    let pass =
        json!({ "name": files::stem(&input.file.path), "fragment": input.name(), "vertex": vertex, "clear": clear });
    if !used(PREVIOUS_FRAME) {
        return out.add_pass(pass);
    }
    // It copies the frame without alpha, which therefore reads as 1, even before the first frame.
    out.set("target", PREVIOUS_FRAME, json!({ "wrap": "repeat", "format": "rgba8" }));
    out.add_pass(json!({ "name": "start", "draw": [], "target": PREVIOUS_FRAME, "clear": [0, 0, 0, 1], "once": true }));
    let keeps_alpha = json!({ "src": "one", "dst": "zero", "src_alpha": "zero", "dst_alpha": "one" });
    out.add_pass(with(pass, json!({ "target": PREVIOUS_FRAME, "clear": BACKGROUND, "blend": keeps_alpha })));
    out.show(PREVIOUS_FRAME);
}
