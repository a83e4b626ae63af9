//! Completion, hover, navigation and the rest, asked of the language server as an editor asks.

mod annotations;
mod completion;
mod navigation;
mod rename;
mod robustness;

use serde_json::Value;

use crate::folder::{Folder, PROGRAM};
use crate::harness::LanguageClient;

const LIBRARY: &str = "// Where a lamp is, and how bright.
struct Lamp {
    vec3 place; // In the world.
    float power;
};

// Fades with the square of the distance.
float falloff(Lamp lamp, vec3 point) {
    return lamp.power / dot(lamp.place - point, lamp.place - point);
}
float falloff(float range) { return 1.0 / range; }
";

const SCENE: &str = "#version 330 core
#include \"lib/lamp.glsl\"
#define TWICE(x) ((x) * gain * 2.0)
#define HALF 0.5
uniform float gain; // value = 0.25
uniform Lamp lamps[2];
uniform Fog { vec3 tint; float depth; } fog;
out vec4 color;

float shade(vec2 uv) {
    float total = 0.0;
    for (int i = 0; i < 2; i++) {
        float gain = falloff(lamps[i], vec3(uv, 1.0));
        total += gain;
    }
#if 0
    total += falloff(gain);
#endif
    return TWICE(total + HALF) + falloff(8.0);
}

void main() {
    /* 🌈 é */ vec2 uv = gl_FragCoord.xy / 16.0;
    color = vec4(mix(fog.tint, vec3(shade(uv)), HALF), gain);
}
float later() { return 1.0; }
";

const PROJECT: &str = "size = [8, 8]
[[pass]]
fragment = 'scene.frag'
[uniforms]
gain.value = 0.125
gain.range = [0, 1]
'lamps[0].power' = 0.75
\"lamps[0].place\" = [0, 0, 2]
'lamps[1].place' = [0, 0, 3]
[[test]]
uniforms = { 'scene:gain' = 1 }
";

/// With the first file open.
fn editing(files: &[(&str, &str)]) -> (Folder, LanguageClient) {
    let folder = Folder::with(files);
    let mut client = LanguageClient::start(PROGRAM, &folder.path(""));
    client.open(files[0].0);
    (folder, client)
}

fn scene() -> (Folder, LanguageClient) {
    editing(&[("scene.frag", SCENE), ("lib/lamp.glsl", LIBRARY), ("project.toml", PROJECT)])
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list"))
}

/// One string of each in a list.
fn each(list: &Value, key: &str) -> Vec<String> {
    items(list).iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

fn file_name(client: &LanguageClient, uri: &str) -> String {
    uri.strip_prefix(client.uri("").trim_end_matches('/')).unwrap()[1..].to_owned()
}
