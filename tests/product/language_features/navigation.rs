use serde_json::{Value, json};

use super::{LIBRARY, PROJECT, SCENE, each, editing, file_name, items, scene};
use crate::harness::LanguageClient;

/// As `file:line:text`, with lines from 1.
fn places(client: &LanguageClient, locations: &Value) -> Vec<String> {
    let place = |location: &Value| {
        let (name, range) = (file_name(client, location["uri"].as_str().unwrap()), &location["range"]);
        format!("{name}:{}:{}", range["start"]["line"].as_u64().unwrap() + 1, client.covered(&name, range))
    };
    items(locations).iter().map(place).collect()
}

fn found(client: &mut LanguageClient, method: &str, name: &str, needle: &str) -> String {
    let context = json!({ "context": { "includeDeclaration": true } });
    let locations = client.at_with(&format!("textDocument/{method}"), name, needle, context);
    places(client, &locations).join(" ")
}

#[track_caller]
fn assert_hover(client: &mut LanguageClient, name: &str, needle: &str, parts: &[&str]) -> String {
    let hover = client.at("textDocument/hover", name, needle);
    let text = hover["contents"]["value"].as_str().expect(needle);
    assert!(parts.iter().all(|part| text.contains(part)), "{needle}: {text}");
    text.into()
}

#[test]
fn a_hover_has_the_declaration_and_its_comment() {
    let (_folder, mut client) = scene();
    for (needle, parts) in [
        (
            "= |falloff",
            &["```glsl\nfloat falloff(Lamp lamp, vec3 point)\n```\n\nFades with", "falloff(float range)"][..],
        ),
        ("|lamps[i]", &["uniform Lamp lamps[2]"]),
        ("uniform |Lamp", &["struct Lamp {\n    vec3 place;\n    float power;\n}", "Where a lamp is"]),
        ("fog.|tint", &["vec3 tint"]),
        ("HALF), |gain", &["uniform float gain", "value = 0.25"]),
        ("gl_FragCoord.|xy", &["vec2 xy"]),
        ("|gl_FragCoord", &["in vec4 gl_FragCoord", "bottom left"]),
        ("|mix", &["```glsl\nvec3 mix(vec3 x, vec3 y, float amount)\n```", "Linear interpolation", "vec4 mix("]),
        ("return |TWICE", &["#define TWICE(x) ((x) * gain * 2.0)", "((total + 0.5) * gain * 2.0)"]),
    ] {
        assert_hover(&mut client, "scene.frag", needle, parts);
    }
    assert_eq!(client.at("textDocument/hover", "scene.frag", "|🌈"), Value::Null);
}

#[test]
fn a_header_in_lygias_form_describes_every_overload() {
    let library = "/*\ncontributors: [Someone]\ndescription: |\n    Adds a * b.\n    Never clamps.\n\
                   use: blendUp(<float|vec3> a)\noptions:\n    - UP_GAIN: a factor\nlicense: Terms\n*/\n\n\
                   #ifndef FNC_UP\n#define FNC_UP\nfloat helper() { return 1.0; }\n\
                   float blendUp(float a) { return a * helper(); }\nvec3 blendUp(vec3 a) { return a; }\n#endif\n";
    let code = "#include \"up.glsl\"\nvoid main() { gl_FragColor.rgb = blendUp(vec3(helper())); }\n";
    let (_folder, mut client) = editing(&[("a.frag", code), ("up.glsl", library)]);
    let parts =
        ["vec3 blendUp(vec3 a)", "Adds a \\* b.\nNever clamps.", "blendUp(<float|vec3> a)", "UP_GAIN: a factor"];
    assert!(!assert_hover(&mut client, "a.frag", "blendUp", &parts).contains("Terms"));
    assert!(!assert_hover(&mut client, "a.frag", "helper", &["float helper()"]).contains("Adds"));
}

#[test]
fn ported_code_is_shown_as_it_was_written() {
    let toy = "#iUniform float speed = 1.0\nfloat round(float x, float half) { return x * half; }\n\
               void mainImage(out vec4 c, vec2 p) { float t; c = vec4(round(iTime, speed) + t); }\n";
    let isf = "/*{ \"INPUTS\": [\n{ \"NAME\": \"photo\", \"TYPE\": \"image\" },\n{ \"NAME\": \"level\", \"TYPE\": \"float\" }] }*/\n\
               void main() { gl_FragColor = level * texture2D(photo, isf_FragNormCoord); }\n";
    let (_folder, mut client) = editing(&[("toy.glsl", toy), ("a.fs", isf)]);
    client.open("a.fs");
    assert_hover(&mut client, "toy.glsl", "(|round", &["float round(float x, float half)"]);
    assert_hover(&mut client, "toy.glsl", "iTime", &["uniform float iTime", "seconds"]);
    assert_hover(&mut client, "a.fs", "texture2D", &["vec4 texture2D(sampler2D sampler, vec2 coord)", "Samples"]);
    assert_hover(&mut client, "a.fs", "gl_FragColor", &["vec4 gl_FragColor", "colour"]);
    assert_eq!(found(&mut client, "definition", "toy.glsl", "* |half"), "toy.glsl:2:half");
    assert_eq!(found(&mut client, "definition", "toy.glsl", "iTime"), "");
    assert!(found(&mut client, "definition", "toy.glsl", ", |speed").starts_with("toy.glsl:1:"));
    assert!(found(&mut client, "definition", "a.fs", "= |level").starts_with("a.fs:3:"));
    assert_eq!(found(&mut client, "references", "toy.glsl", "+ |t)"), "toy.glsl:3:t toy.glsl:3:t");
}

#[test]
fn definitions_and_references_are_the_same_however_the_files_are_saved() {
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let saved = |text: &str| format!("{start}{}", text.replace('\n', line_end));
        let files = [("scene.frag", &*saved(SCENE)), ("lib/lamp.glsl", &*saved(LIBRARY)), ("project.toml", PROJECT)];
        let (_folder, mut client) = editing(&files);
        for (method, needle, expected) in [
            ("definition", "= |falloff", "lib/lamp.glsl:8:falloff"),
            ("definition", "+ |falloff(8", "lib/lamp.glsl:11:falloff"),
            ("definition", "+= |gain", "scene.frag:13:gain"),
            ("definition", "* |gain", "scene.frag:5:gain"),
            ("definition", "shade(|uv", "scene.frag:23:uv"),
            ("definition", "+ HALF|)", "scene.frag:4:HALF"),
            ("definition", "((|x)", "scene.frag:3:x"),
            ("definition", "lib/|lamp", "lib/lamp.glsl:1:"),
            ("references", "float |gain;", "scene.frag:3:gain scene.frag:5:gain scene.frag:17:gain scene.frag:24:gain"),
            ("references", "+= |gain", "scene.frag:13:gain scene.frag:14:gain"),
            ("references", "|HALF", "scene.frag:4:HALF scene.frag:19:HALF scene.frag:24:HALF"),
            ("references", "+ |falloff(8", "lib/lamp.glsl:11:falloff scene.frag:17:falloff scene.frag:19:falloff"),
        ] {
            assert_eq!(found(&mut client, method, "scene.frag", needle), expected, "{method} of {needle}");
        }
        let uses = json!({ "context": { "includeDeclaration": false } });
        let uses = client.at_with("textDocument/references", "scene.frag", "vec2 |uv =", uses);
        assert_eq!(places(&client, &uses), ["scene.frag:24:uv"]);
    }
}

#[test]
fn names_in_code_with_mistakes_are_found() {
    let code = "#version 330\nstruct S { float near; };\nfloat f(float x);\nuniform float x, location;\n\
                layout(location = 0) out vec4 c;\nvoid main() {\n    S s;\n    float x = x;\n    \
                c = ) f(x) + * s.near ] location;\n}\nfloat f(float y) { return y; }\n/* never closed";
    let (_folder, mut client) = editing(&[("a.frag", code)]);
    for (needle, expected) in [
        ("float |x, ", "a.frag:4:x a.frag:8:x"),
        ("f(|x) +", "a.frag:8:x a.frag:9:x"),
        ("s.|near", "a.frag:2:near a.frag:9:near"),
        (") |f(", "a.frag:3:f a.frag:9:f a.frag:11:f"),
        ("] |location", "a.frag:4:location a.frag:9:location"),
    ] {
        assert_eq!(found(&mut client, "references", "a.frag", needle), expected);
    }
    assert_eq!(found(&mut client, "definition", "a.frag", ") |f("), "a.frag:11:f");
}

#[test]
fn symbols_are_listed_for_a_file_and_for_the_workspace() {
    let (folder, mut client) = scene();
    let symbols = client.about("textDocument/documentSymbol", "scene.frag");
    assert_eq!(each(&symbols, "name").join(" "), "TWICE HALF gain lamps Fog fog color shade main later");
    assert_eq!(each(&symbols[4]["children"], "name"), ["tint", "depth"]);
    assert_eq!(client.covered("scene.frag", &symbols[9]["range"]), "float later() { return 1.0; }");
    assert_eq!(client.covered("scene.frag", &symbols[9]["selectionRange"]), "later");
    drop((client, folder));

    let (_folder, mut client) = editing(&[("a.frag", SCENE), ("unused/b.glsl", LIBRARY)]);
    let found = client.request("workspace/symbol", json!({ "query": "FLoff" }));
    let locations: Value = items(&found).iter().map(|symbol| symbol["location"].clone()).collect();
    assert_eq!(places(&client, &locations), ["unused/b.glsl:8:falloff", "unused/b.glsl:11:falloff"]);
}
