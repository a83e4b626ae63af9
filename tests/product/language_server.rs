//! `shaderpad lsp`: diagnostics, their fixes, and finding out how a file is used.

mod neovim;
mod robustness;

use serde_json::{Value, json};

use crate::folder::*;
use crate::harness::{LanguageClient, samples};

/// No error of ours, but every driver refuses it.
const DRIVER_ERROR: &str = "layout(nonsense) uniform float uOdd;";

fn start(files: &[(&str, &str)]) -> (Folder, LanguageClient) {
    let folder = Folder::with(files);
    let client = LanguageClient::start(PROGRAM, &folder.path(""));
    (folder, client)
}

/// The marked text and the message of each error and warning.
fn faults(client: &LanguageClient, name: &str, diagnostics: &[Value]) -> Vec<(String, String)> {
    let serious = diagnostics.iter().filter(|diagnostic| diagnostic["severity"].as_u64().unwrap() <= 2);
    let parts = |fault: &Value| (client.covered(name, &fault["range"]), fault["message"].as_str().unwrap().into());
    serious.map(parts).collect()
}

/// The marked texts of the next diagnostics.
#[track_caller]
fn marks(client: &mut LanguageClient, name: &str) -> Vec<String> {
    let diagnostics = client.diagnostics(name);
    faults(client, name, &diagnostics).into_iter().map(|(marked, _)| marked).collect()
}

#[track_caller]
fn wait_for_marks(client: &mut LanguageClient, name: &str, expected: &[&str]) {
    while marks(client, name) != expected {}
}

/// Neither we nor then the driver find a fault.
#[track_caller]
fn assert_clean(client: &mut LanguageClient, name: &str) {
    for judge in ["shaderpad", "the driver"] {
        let diagnostics = client.diagnostics(name);
        assert_eq!(faults(client, name, &diagnostics), [], "{name}, by {judge}");
    }
}

#[test]
fn our_errors_come_first_and_the_drivers_follow() {
    let (_folder, mut client) = start(&[("a.frag", &shader("uniform float uGain;", "vec3(uGain)"))]);
    client.open("a.frag");
    assert_clean(&mut client, "a.frag");
    client.replace("a.frag", "vec3(uGain)", "vec3(uGian)");
    assert_eq!([marks(&mut client, "a.frag"), marks(&mut client, "a.frag")], [["uGian"]; 2]);
    client.change("a.frag", &shader(DRIVER_ERROR, "vec3(uOdd)"));
    assert!(client.diagnostics("a.frag").is_empty());
    let from_driver = client.diagnostics("a.frag");
    assert_eq!((&from_driver[0]["severity"], &from_driver[0]["range"]["start"]["line"]), (&json!(1), &json!(1)));
    client.close("a.frag");
    assert!(client.diagnostics("a.frag").is_empty());
}

#[test]
fn positions_count_utf16_whatever_the_line_ends() {
    let text =
        format!("\u{feff}{}", shader("/* 😀é世 */ float f() { return one; }", "vec3(f())").replace('\n', "\r\n"));
    let (_folder, mut client) = start(&[("é b.frag", &text)]);
    client.open("é b.frag");
    let published = client.wait_for("textDocument/publishDiagnostics");
    assert_eq!(published["version"], 1);
    assert_eq!(published["diagnostics"][0]["range"]["start"], json!({ "line": 1, "character": 30 }));
    client.replace("é b.frag", "one", "/* 😀\r\n😀 */ two");
    assert_eq!(marks(&mut client, "é b.frag"), ["two"]);
    client.replace("é b.frag", "two", "2.0");
    assert_clean(&mut client, "é b.frag");
}

#[test]
fn each_dialect_is_known_with_no_set_up() {
    for (dialect, files) in samples::DIALECTS {
        let folder = Folder::with(&[]);
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, samples::fill(name, text, "vec3(0.75)", &samples::code(5))));
        let (mut client, (name, _)) = (LanguageClient::start(PROGRAM, &folder.path("")), files[files.len() - 1]);
        client.open(name);
        assert_clean(&mut client, name);
        if dialect != "HLSL" && !name.ends_with("json") {
            client.replace(name, "vec3(0.75)", "vec3(unknown)");
            assert_eq!(marks(&mut client, name), ["unknown"], "{dialect}");
        }
    }
}

const PROJECT: &str = "include = ['../lib']\n[[pass]]\nvertex = '../shaders/place.glsl'\nfragment = '../shaders/a.frag'\ndefines = { LEVEL = 2 }\n";

fn layered_project() -> (Folder, LanguageClient) {
    start(&[
        ("projects/a.toml", PROJECT),
        (
            "shaders/place.glsl",
            "in vec2 aPosition;\nvec2 f() { return aPosition * float(gl_VertexID + LEVEL); }\nvoid main() { gl_Position = vec4(f(), 0, 1); }",
        ),
        ("shaders/a.frag", &shader("uniform float uGain;\n#include <outer.glsl>", "vec3(glow())")),
        ("lib/outer.glsl", "#include \"deep/glow.glsl\"\n"),
        (
            "lib/deep/glow.glsl",
            "float glow() {\n#if LEVEL > 1\n  return uGain;\n#else\n  float a = 0.0;\n  // b\n  return a;\n#endif\n}\n",
        ),
    ])
}

#[test]
fn an_include_is_analysed_as_its_project_sees_it() {
    let ((_folder, mut client), name) = (layered_project(), "lib/deep/glow.glsl");
    client.open(name);
    for _ in 0..2 {
        let [inactive] = &client.diagnostics(name)[..] else { panic!("expected only the inactive branch") };
        assert_eq!(client.covered(name, &inactive["range"]), "float a = 0.0;\n  // b\n  return a;");
        assert_eq!((&inactive["severity"], &inactive["tags"]), (&json!(4), &json!([1])));
    }
    // Unsaved text of the files that use it counts.
    client.open("shaders/a.frag");
    client.replace("shaders/a.frag", "uGain", "uPower");
    wait_for_marks(&mut client, name, &["uGain"]);
    client.open("projects/a.toml");
    client.replace("projects/a.toml", "LEVEL = 2", "LEVEL = 1");
    wait_for_marks(&mut client, name, &[]);
}

#[test]
fn an_error_in_a_closed_include_is_shown_there_and_at_the_way_to_it() {
    let (folder, mut client) = layered_project();
    client.open("shaders/a.frag");
    assert_clean(&mut client, "shaders/a.frag");
    folder.write("lib/deep/glow.glsl", "float glow() { return gone; }");
    wait_for_marks(&mut client, "lib/deep/glow.glsl", &["gone"]);
    wait_for_marks(&mut client, "shaders/a.frag", &["outer.glsl"]);
    folder.write("lib/deep/glow.glsl", "float glow() { return uGain; }");
    wait_for_marks(&mut client, "lib/deep/glow.glsl", &[]);
}

#[test]
fn a_branch_is_dimmed_only_if_no_pass_takes_it() {
    let project = "[[pass]]\nfragment = 'a.frag'\ndefines.MODE = 1\n[[pass]]\nfragment = 'a.frag'\ndefines.MODE = 2\n";
    let branches = "#if MODE == 1\nfloat a = 1.0;\n#elif MODE == 2\nfloat a = gone;\n#else\nfloat a = 3.0;\n#endif";
    let (_folder, mut client) = start(&[("p.toml", project), ("a.frag", &shader(branches, "vec3(a)"))]);
    client.open("a.frag");
    let diagnostics = client.diagnostics("a.frag");
    let marked: Vec<_> = diagnostics.iter().map(|diagnostic| client.covered("a.frag", &diagnostic["range"])).collect();
    assert_eq!(marked, ["gone", "float a = 3.0;"]);
}

#[test]
fn a_sidecar_counts_from_when_it_is_written() {
    let code = "void mainImage(out vec4 c, vec2 p) { c = vec4(STEPS); }";
    let (folder, mut client) = start(&[("toy.glsl", code), ("other/toy.glsl", "void main() {}")]);
    client.open("toy.glsl");
    assert_eq!(marks(&mut client, "toy.glsl"), ["STEPS"]);
    folder.write("toy.glsl.toml", "import = 'toy.glsl'\n[[pass]]\nname = 'toy'\ndefines.STEPS = 4\n");
    wait_for_marks(&mut client, "toy.glsl", &[]);
}

#[test]
fn a_project_is_found_outside_the_open_folder() {
    let (folder, _) = layered_project();
    let mut client = LanguageClient::start(PROGRAM, &folder.path("shaders"));
    client.open("place.glsl");
    assert_clean(&mut client, "place.glsl");
}

#[test]
fn a_file_that_nothing_uses_gets_a_guess() {
    let files = [
        (
            "a.vert",
            "in vec3 position; out vec3 vOwn;\nvoid main() { vOwn = position; gl_Position = vec4(gl_VertexID); }",
        ),
        ("a.frag", "in vec3 vOwn; out vec4 color;\nvoid main() { color = vOwn.xyzz; }"),
        ("grow.glsl", "layout(points) in; layout(points, max_vertices = 1) out;\nvoid main() { EmitVertex(); }"),
        ("library.glsl", "float twice(float x) { return 2.0 * x; }"),
        ("common.glsl", "float pulse() { return sin(iTime); }"),
        ("untitled:Untitled-1", "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime); }"),
    ];
    let (_folder, mut client) = start(&files[..5]);
    for (name, text) in files {
        client.open_text(name, text);
        assert_clean(&mut client, name);
    }
    client.open_text("b.frag", "void mian() {}");
    assert_eq!(marks(&mut client, "b.frag"), ["mian"]);
}

#[test]
fn a_project_file_has_diagnostics_and_links() {
    let project = "[[pass]]\nfragment = 'a.frag'\n[texture.uPhoto]\nfile = \"art\\\\photo.png\"\n";
    let code = shader("uniform sampler2D uPhoto;", "texture(uPhoto, vec2(0)).rgb");
    let (folder, mut client) = start(&[("p.toml", project), ("a.frag", &code), ("Cargo.toml", "[package]\n")]);
    client.open("Cargo.toml");
    assert!(client.diagnostics("Cargo.toml").is_empty());
    client.open("p.toml");
    wait_for_marks(&mut client, "p.toml", &["\"art\\\\photo.png\""]);
    folder.write("art/other", "");
    folder.paint("art/photo.png", (2, 2), |_, _| [0; 4]);
    wait_for_marks(&mut client, "p.toml", &[]);
    let links = client.about("textDocument/documentLink", "p.toml");
    let link = |link: &Value| (client.covered("p.toml", &link["range"]), link["target"].as_str().unwrap().to_owned());
    let expected =
        [("a.frag".to_owned(), client.uri("a.frag")), ("art\\\\photo.png".to_owned(), client.uri("art/photo.png"))];
    assert_eq!(links.as_array().unwrap().iter().map(link).collect::<Vec<_>>(), expected);
}

#[test]
fn a_slip_in_the_project_file_leaves_the_rest_of_it_in_force() {
    let (_folder, mut client) = layered_project();
    client.open("projects/a.toml");
    client.replace("projects/a.toml", "[[pass]]", "[[pass]]\nblend = 'al");
    assert_eq!(marks(&mut client, "projects/a.toml").len(), 1);
    client.open("shaders/place.glsl");
    client.replace("shaders/place.glsl", "LEVEL)", "LEVEL + gone)");
    assert_eq!(marks(&mut client, "shaders/place.glsl"), ["gone"]);
}

#[test]
fn a_slip_in_an_isf_header_is_the_only_error() {
    let code =
        "/*{ \"INPUTS\": [{ \"NAME\": \"gain\", \"TYPE\": \"float\" }] }*/\nvoid main() { gl_FragColor = vec4(gain); }";
    let (_folder, mut client) = start(&[("a.fs", &code.replace("}]", "}] ] :"))]);
    client.open("a.fs");
    for _ in 0..2 {
        let [error] = &client.diagnostics("a.fs")[..] else { panic!("expected one error") };
        assert_eq!(error["range"]["start"]["line"], 0);
    }
}

#[test]
fn the_driver_is_asked_though_an_image_is_missing() {
    let project = "texture.uPhoto.file = 'gone.png'\n[[pass]]\nfragment = 'a.frag'\n";
    let (_folder, mut client) = start(&[("p.toml", project), ("a.frag", &shader(DRIVER_ERROR, "vec3(uOdd)"))]);
    client.open("a.frag");
    assert!(client.diagnostics("a.frag").is_empty());
    assert_eq!(client.diagnostics("a.frag")[0]["range"]["start"]["line"], 1);
    assert_eq!(marks(&mut client, "p.toml"), ["'gone.png'"]);
}

#[test]
fn quick_fixes_make_the_suggested_edits() {
    let right = "#version 330 core\n#define GAIN (uGain * 2.0)\nuniform float uGain;\nout vec4 color;\nvoid main() {\n    /* 😀 */ float a = mix(uGain, 1.0, 0.5);\n    color = vec4(a * GAIN);\n}\n";
    let project = "[[pass]]\nfragment = 'a.frag'\nblend = 'alpha'\n";
    let (_folder, mut client) = start(&[("a.frag", right), ("a.toml", project)]);
    client.open("a.frag");
    client.open("a.toml");
    let declared = right.replace("0.5)", "iTime)").replace("core\n", "core\nuniform float iTime;\n");
    for (name, good, bad, expected) in [
        ("a.frag", "(uGain,", "(uGian,", right),
        ("a.frag", "(uGain *", "(uGian *", right),
        ("a.frag", "mix", "lerp", right),
        ("a.frag", "0.5);", "0.5)", right),
        ("a.frag", "0.5);", "0.5));", right),
        ("a.frag", "#define", "#defien", right),
        ("a.frag", "0.5)", "iTime)", &declared),
        ("a.toml", "alpha", "alhpa", project),
        ("a.toml", "fragment", "fragmnet", project),
    ] {
        let original = client.text(name).to_owned();
        client.replace(name, good, bad);
        let diagnostics = client.diagnostics(name);
        let context = json!({ "diagnostics": diagnostics, "only": ["quickfix"] });
        let params = json!({ "textDocument": { "uri": client.uri(name) }, "range": diagnostics[0]["range"], "context": context });
        let actions = client.request("textDocument/codeAction", params);
        let edits = &actions[0]["edit"]["changes"][client.uri(name)];
        assert!(edits.is_array(), "{bad}: {context}");
        assert_eq!(client.edited(name, edits), expected, "{bad}");
        client.change(name, &original);
    }
}
