use serde_json::json;

use super::{LIBRARY, PROJECT, SCENE, editing, file_name, scene};
use crate::folder::Folder;
use crate::harness::LanguageClient;

/// The new text of each file that changes, or the reason for a refusal.
fn renamed(client: &mut LanguageClient, name: &str, needle: &str, new: &str) -> Result<Vec<(String, String)>, String> {
    let params = json!({ "textDocument": { "uri": client.uri(name) }, "position": client.position(name, needle), "newName": new });
    let answer = client.try_request("textDocument/rename", params).map_err(|error| error["message"].to_string())?;
    let files = answer["changes"].as_object().unwrap().iter().map(|(uri, edits)| (file_name(client, uri), edits));
    Ok(files.map(|(name, edits)| (name.clone(), client.edited(&name, edits))).collect())
}

#[track_caller]
fn assert_renamed(client: &mut LanguageClient, name: &str, needle: &str, new: &str, expected: &[(&str, String)]) {
    let expected: Vec<_> = expected.iter().map(|(name, text)| (name.to_string(), text.clone())).collect();
    assert_eq!(renamed(client, name, needle, new), Ok(expected));
}

fn picture(folder: &Folder) -> Vec<u8> {
    assert_eq!(folder.run(&["render", "project.toml", "-o", "out.png"]).status, 0);
    image::open(folder.path("out.png")).unwrap().into_bytes()
}

#[test]
fn a_rename_follows_scopes_macros_skipped_branches_and_the_project_file() {
    let (folder, mut client) = scene();
    let inner = SCENE.replace("float gain =", "float part =").replace("+= gain", "+= part");
    assert_renamed(&mut client, "scene.frag", "+= |gain", "part", &[("scene.frag", inner.clone())]);
    let outer = inner.replace("gain", "level").replace("part", "gain");
    let uniform = [("project.toml", PROJECT.replace("gain", "level")), ("scene.frag", outer)];
    assert_renamed(&mut client, "scene.frag", "* |gain", "level", &uniform);
    assert_renamed(&mut client, "scene.frag", "+ |HALF", "MID", &[("scene.frag", SCENE.replace("HALF", "MID"))]);
    // The skipped call may be of either overload.
    let both =
        [("lib/lamp.glsl", LIBRARY.replace("falloff", "fade")), ("scene.frag", SCENE.replace("falloff", "fade"))];
    assert_renamed(&mut client, "scene.frag", "= |falloff", "fade", &both);
    client.open("lib/lamp.glsl");
    let field = [("lib/lamp.glsl", LIBRARY.replace("place", "at")), ("project.toml", PROJECT.replace("place", "at"))];
    assert_renamed(&mut client, "lib/lamp.glsl", "vec3 |place", "at", &field);

    let before = picture(&folder);
    uniform.iter().for_each(|(name, text)| folder.write(name, text));
    assert_eq!(picture(&folder), before);
}

#[test]
fn a_library_is_renamed_in_all_its_users_and_their_sidecars() {
    let user = "#include \"lib.glsl\"\nout vec4 c;\nvoid main() { c = vec4(knob); }\n";
    let stranger = user.replace("#include \"lib.glsl\"", "uniform float knob;");
    let (library, sidecar) = ("uniform float knob;\n", "import = 'b.frag'\n[uniforms]\nknob = 0.5 # knob\n");
    let files =
        [("a.frag", user), ("b.frag", user), ("b.frag.toml", sidecar), ("c.frag", &stranger), ("lib.glsl", library)];
    let (_folder, mut client) = editing(&files);
    let expected = [("a.frag", user), ("b.frag", user), ("b.frag.toml", sidecar), ("lib.glsl", library)];
    assert_renamed(
        &mut client,
        "a.frag",
        "knob",
        "dial",
        &expected.map(|(name, text)| (name, text.replacen("knob", "dial", 1))),
    );
}

#[test]
fn a_library_that_no_shader_uses_is_renamed_too() {
    let base = "struct Ray { vec3 to; };\nfloat reach(float scale, Ray ray) { return scale; }\n";
    let more = "#include \"base.glsl\"\nfloat twice(Ray ray) { return reach(2.0, ray); }\n";
    let (_folder, mut client) = editing(&[("base.glsl", base), ("more.glsl", more)]);
    let expected = [("base.glsl", base.replace("reach", "span")), ("more.glsl", more.replace("reach", "span"))];
    assert_renamed(&mut client, "base.glsl", "reach", "span", &expected);
    assert!(renamed(&mut client, "base.glsl", "scale", "Ray").unwrap_err().contains("already"));
}

#[test]
fn expressions_follow_a_uniform_and_engines_names_are_kept() {
    let code = "#version 330\nuniform float speed, phase, uRoughness;\nuniform vec2 pair;\nuniform mat4 viewProj;\nout vec4 c;\n\
                void main() { c = viewProj * vec4(speed + uRoughness, phase, pair); }\n";
    let project = "[[pass]]\nfragment = 'a.frag'\n[uniforms]\nspeed = 2\nphase = { source = 'time*speed' }\npair = ['speed', 1]\n";
    let (_folder, mut client) = editing(&[("a.frag", code), ("project.toml", project)]);
    let expected = [("a.frag", code.replace("speed", "pace")), ("project.toml", project.replace("speed", "pace"))];
    assert_renamed(&mut client, "a.frag", "speed", "pace", &expected);
    assert!(renamed(&mut client, "a.frag", "speed", "aspect").unwrap_err().contains("expressions"));
    assert!(renamed(&mut client, "a.frag", "viewProj", "m").unwrap_err().contains("by this name"));
    assert!(renamed(&mut client, "a.frag", "uRoughness", "rough").is_ok());
}

#[test]
fn what_ties_stages_and_passes_together_keeps_doing_so() {
    let vertex = "#version 330\nin vec3 aPosition;\nout vec2 spot;\nuniform float zoom;\n\
                  void main() { spot = aPosition.xy * zoom; gl_Position = vec4(aPosition, 1); }\n";
    let fragment = "#version 330\nin vec2 spot;\nuniform float zoom;\nout vec4 c;\nvoid main() { c = vec4(spot, zoom * STEPS, 1); }\n";
    let show =
        "#version 330\nin vec2 vUv;\nuniform sampler2D trail;\nout vec4 c;\nvoid main() { c = texture(trail, vUv); }\n";
    let project = "size = [8, 8]\n[uniforms]\nzoom = 0.5\n[midi]\nzoom = 7\n[target.trail]\nwidth = 'width * $zoom'\n\
                   [[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'\ntarget = 'trail'\ndefines = { STEPS = 0.5 }\n\
                   [[pass]]\nfragment = 'show.frag'\n";
    let files = [("a.frag", fragment), ("a.vert", vertex), ("project.toml", project), ("show.frag", show)];
    let (folder, mut client) = editing(&files);
    for (old, new) in [("spot", "place"), ("zoom", "factor"), ("STEPS", "COUNT")] {
        let changed = files.iter().filter(|(_, text)| text.contains(old));
        let expected: Vec<_> = changed.map(|(name, text)| (*name, text.replace(old, new))).collect();
        assert_renamed(&mut client, "a.frag", old, new, &expected);
    }
    client.open("a.vert");
    client.open("show.frag");
    assert!(renamed(&mut client, "a.vert", "aPosition", "p").unwrap_err().contains("a mesh feeds it"));
    assert!(renamed(&mut client, "show.frag", "vUv", "uv").unwrap_err().contains("default vertex shader"));

    let before = picture(&folder);
    renamed(&mut client, "show.frag", "trail", "last")
        .unwrap()
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    assert!(folder.read("show.frag").contains("texture(last,"));
    assert_eq!(picture(&folder), before);
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let (_folder, mut client) = scene();
    for (needle, new, cause) in [
        ("float |total", "2x", "is not a name"),
        ("float |total", "é", "is not a name"),
        ("float |total", "vec3", "reserved"),
        ("float |total", "sample", "reserved"),
        ("float |total", "sin", "built-in"),
        ("float |total", "uv", "already"),
        ("float |total", "i", "already"),
        ("float |total", "lamps", "already"),
        ("float |total", "HALF", "already"),
        ("float |gain;", "total", "already"),
        ("float |gain;", "x", "already"),
        ("float |gain;", "later", "already"),
        ("vec3 |tint", "depth", "already"),
        ("|HALF", "power", "already"),
        ("|mix", "blend", "GLSL"),
        ("|gl_FragCoord", "place", "GLSL"),
        ("|main", "start", "host"),
        ("|return", "back", "no declared name"),
    ] {
        let refusal = renamed(&mut client, "scene.frag", needle, new).expect_err(new);
        assert!(refusal.contains(cause), "{needle} to {new}: {refusal}");
    }
    assert!(renamed(&mut client, "scene.frag", "vec2 |uv =", "total").is_ok());
    let range = client.at("textDocument/prepareRename", "scene.frag", "vec2 u|v =");
    assert_eq!(client.covered("scene.frag", &range), "uv");
}

#[test]
fn names_that_a_host_or_a_pasting_macro_relies_on_are_kept() {
    let toy = "#define BOTH(n) n + n##B\nfloat a, aB, list[2];\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(BOTH(a) + iTime + list[0]); }\n";
    let plain = "#version 330\nuniform float uTime, knob;\nout vec4 c;\nvoid main() { c = vec4(uTime + knob); }\n";
    let isf = "/*{ \"INPUTS\": [{ \"NAME\": \"level\", \"TYPE\": \"float\" }] }*/\nvoid main() { gl_FragColor = vec4(level); }\n";
    let live = "#version 420 core\nuniform float fGlobalTime;\nuniform vec2 v2Resolution;\nlayout(r32ui) uniform uimage2D[3] computeTex;\n\
                out vec4 c;\nvoid main() { c = vec4(imageLoad(computeTex[0], ivec2(v2Resolution))) * fGlobalTime; }\n";
    let (_folder, mut client) = editing(&[("toy.glsl", toy), ("plain.frag", plain), ("a.fs", isf)]);
    client.open("plain.frag");
    client.open("a.fs");
    client.open_text("live.glsl", live);
    for (name, needle, new, cause) in [
        ("toy.glsl", "float |a,", "b", "##"),
        ("toy.glsl", "aB", "b", "##"),
        ("toy.glsl", "iTime", "b", "host"),
        ("toy.glsl", "mainImage", "b", "host"),
        ("toy.glsl", "list", "iMouse", "already"),
        ("plain.frag", "uTime", "clock", "by this name"),
        ("plain.frag", "knob", "uDelta", "another value"),
        ("a.fs", "(|level", "b", "host"),
        ("live.glsl", "computeTex", "b", "host"),
    ] {
        let refusal = renamed(&mut client, name, needle, new).expect_err(needle);
        assert!(refusal.contains(cause), "{needle}: {refusal}");
    }
    assert_renamed(&mut client, "toy.glsl", "list", "pair", &[("toy.glsl", toy.replace("list", "pair"))]);
    assert_renamed(&mut client, "plain.frag", "uTime", "u_time", &[("plain.frag", plain.replace("uTime", "u_time"))]);
}

#[test]
fn a_file_is_the_same_through_a_link() {
    let library = "float wave() { return iTime; }\n#if 0\nfloat old;\n#endif\n";
    let user =
        |path: &str| format!("#include \"{path}\"\nvoid mainImage(out vec4 c, vec2 p) {{ c = vec4(wave()); }}\n");
    let (first, second) = (user("linked/lib.glsl"), user("b/lib.glsl"));
    let folder = Folder::with(&[("a.glsl", &first), ("b.glsl", &second), ("real/lib.glsl", library), ("b/empty", "")]);
    std::os::unix::fs::symlink("real", folder.path("linked")).unwrap();
    std::os::unix::fs::symlink("../real/lib.glsl", folder.path("b/lib.glsl")).unwrap();
    let mut client = LanguageClient::start(crate::folder::PROGRAM, &folder.path(""));
    let [library_after, first, second] = [library, &first, &second].map(|text| text.replace("wave", "swell"));

    client.open("a.glsl");
    let mut texts: Vec<_> = renamed(&mut client, "a.glsl", "wave", "swell").unwrap();
    texts.sort_by(|a, b| a.1.cmp(&b.1));
    assert!(texts.iter().map(|(_, text)| text).eq([&second, &first, &library_after]), "{texts:?}");

    client.open("real/lib.glsl");
    assert_eq!(client.diagnostics("real/lib.glsl")[0]["message"], "inactive code");
    assert!(client.at("textDocument/hover", "real/lib.glsl", "iTime").to_string().contains("float iTime"));
    assert_eq!(client.about("textDocument/documentSymbol", "real/lib.glsl")[0]["name"], "wave");
    let expected = [("a.glsl", first), ("b.glsl", second), ("real/lib.glsl", library_after)];
    assert_renamed(&mut client, "real/lib.glsl", "wave", "swell", &expected);
}

#[test]
fn users_are_found_through_includes_of_any_ending() {
    let files = [
        ("lib.glsl", "float wave() { return PACE; }\n"),
        ("common.h", "#define PACE 2.0\n#include \"more/inner.txt\"\n"),
        ("more/inner.txt", "#include \"../lib.glsl\"\nfloat twice() { return 2.0 * wave(); }\n"),
        ("toy.glsl", "#include \"common.h\"\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(wave()); }\n"),
    ];
    let (_folder, mut client) = editing(&files);
    assert!(client.diagnostics("lib.glsl").is_empty());
    let expected = [files[0], files[2], files[3]].map(|(name, text)| (name, text.replace("wave", "swell")));
    assert_renamed(&mut client, "lib.glsl", "wave", "swell", &expected);
}

#[test]
fn a_rename_waits_for_a_wrong_line_of_the_project_that_has_the_name() {
    let (_folder, mut client) = scene();
    client.open("project.toml");
    client.replace("project.toml", "gain.range", "gain.rnage");
    assert!(renamed(&mut client, "scene.frag", "* |gain", "level").unwrap_err().contains("has an error"));
    assert!(renamed(&mut client, "scene.frag", "float |total", "sum").is_ok());
}
