//! Bonzomatic.

use serde_json::json;

use super::media::{self, with};
use super::translation::own_shader;
use super::{Input, Translation};
use crate::glsl::Stage;

const SPECTRA: [&str; 3] = ["texFFT", "texFFTSmoothed", "texFFTIntegrated"];

pub fn speaks(stage: &Stage) -> bool {
    stage.declarations.iter().any(|declaration| matches!(&*declaration.name, "fGlobalTime" | "v2Resolution"))
}

pub fn translate(stage: &Stage, input: &mut Input, out: &mut Translation) {
    let declared = |name: &str| stage.globals.iter().find(|global| global.name == name && global.has("uniform"));
    // Its template declares everything.
    let used = |name: &str| declared(name).is_some() && stage.words().filter(|word| *word == name).count() > 1;
    for (name, source) in [("fGlobalTime", "time"), ("v2Resolution", "resolution"), ("fFrameTime", "delta")] {
        out.set("uniforms", name, declared(name).map(|_| source).into());
    }
    for name in SPECTRA.into_iter().filter(|name| used(name)) {
        if !out.has("texture", "sound") {
            let sound = out.sound(input, name);
            out.set("texture", "sound", sound);
        }
        out.set("target", name, json!({ "kind": "1d", "size": 1024, "format": "r32f", "wrap": "repeat" }));
        let (fragment, defines) =
            (own_shader!(out, "spectrum.frag"), json!({ "INTEGRATED": (name == SPECTRA[2]).then_some(true) }));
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
    let pictures = stage.globals.iter().filter(|global| global.type_name() == "sampler2D" && used(&global.name));
    for (seed, name) in
        pictures.map(|global| global.name.as_str()).filter(|name| *name != "texPreviousFrame").enumerate()
    {
        let stem = name.strip_prefix("tex").unwrap_or(name).to_lowercase();
        let names: Vec<_> =
            [&stem, name].iter().flat_map(|stem| ["png", "jpg"].map(|ending| format!("{stem}.{ending}"))).collect();
        let source = match &*stem {
            "noise" => "smooth_noise",
            "tex1" | "tex2" | "tex3" | "tex4" | "tex5" => "stone",
            "checker" => "checker",
            _ => "test_card",
        };
        let found = input.given_for(name).map(|path| out.use_file(&path)).or_else(|| out.stock(&names, input.reader));
        let stand_in = json!({ "source": source, "seed": (source == "stone").then_some(seed) });
        let texture = found.map_or_else(
            || out.stand_in(name, &format!("`{name}`"), stand_in, &media::cure(&names[0])),
            |file| json!({ "file": file }),
        );
        // It loads images top row first.
        out.set("texture", name, with(texture, json!({ "wrap": "repeat", "flip": true })));
    }
    let vertex =
        stage.globals.iter().any(|global| global.name == "out_texcoord").then(|| own_shader!(out, "bonzomatic.vert"));
    let target = used("texPreviousFrame").then_some("texPreviousFrame");
    out.add_pass(json!({ "name": crate::files::stem(&input.file.path), "fragment": input.name(), "vertex": vertex, "target": target }));
    if let Some(target) = target {
        out.set("target", target, json!({ "wrap": "repeat", "format": "rgba8" }));
        out.show(target);
    }
}
