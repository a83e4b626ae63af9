//! Hints that choose a control, groups, the search box, and constants as controls.

use crate::folder::*;
use crate::running::{MIDDLE, Running};

fn open(declarations: &str, color: &str, at_first: [u8; 3]) -> Running {
    let running = Running::open(Folder::with(&[("a.frag", &shader(declarations, color))]), &["a.frag"]);
    running.shows(at_first);
    running
}

fn saved_numbers(running: &Running, name: &str) -> Vec<f64> {
    running.key("ctrl+s");
    running.prints("Saved in");
    let saved: toml::Table = running.folder.read("a.frag.toml").parse().unwrap();
    let value = &saved["uniforms"][name];
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().map(|number| number.as_float().unwrap()).collect()
}

#[test]
fn options_are_a_dropdown_in_comments_projects_and_isf() {
    let running = open("uniform int n; // options = ['off', 'a//b .50', 'full']", "float(n) * 0.4, 0, 1", [0, 0, 255]);
    running.click_on("n options");
    running.click_on("a//b .50");
    running.shows([102, 0, 255]);
    running.folder.write("a.frag.toml", "uniforms.n.options = { two = 2 }\n[[pass]]\nfragment = 'a.frag'");
    running.prints("reloaded");
    running.click_on("n options");
    running.click_on("two");
    running.shows([204, 0, 255]);

    let isf = r#"/*{"INPUTS": [{"NAME": "n", "TYPE": "long", "VALUES": [51, 153], "LABELS": ["dim", "bright"]}]}*/
        void main() { gl_FragColor = vec4(float(n) / 255.0, 0.0, 0.0, 1.0); }"#;
    let running = Running::open(Folder::with(&[("a.fs", isf)]), &["a.fs"]);
    running.shows([51, 0, 0]);
    running.click_on("n options");
    running.click_on("bright");
    running.shows([153, 0, 0]);
    running.folder.succeed("convert a.fs -o out");
    let written: String = running.folder.contents("out").into_values().map(printed).collect();
    assert!(written.contains("bright = 153"), "{written}");
}

#[test]
fn a_hint_that_does_not_suit_is_refused_and_prose_is_not_a_hint() {
    let code = shader("uniform float a; // direction = towards the sun\nuniform float b; // intensity = 2", "a, b, 1");
    let folder = Folder::with(&[("a.frag", &code)]);
    assert!(!folder.run(&["check", "a.frag"]).stderr.contains("warning"));
    for (hint, cause) in [
        ("direction = true", "`direction` needs a vec2 or a vec3"),
        ("intensity = true", "`intensity` needs a vec3 or a vec4"),
        ("options = []", "`options` is a list"),
    ] {
        folder.write("a.toml", format!("[uniforms]\na = {{ {hint} }}\n[[pass]]\nfragment = 'a.frag'"));
        let error = folder.first_error(&["a.toml"]);
        assert!(error.contains("a.toml:2") && error.contains(cause), "{error}");
    }
}

#[test]
fn the_middle_of_a_logarithmic_slider_is_the_geometric_mean() {
    let running = open("uniform float a; // log = true, range = [0.01, 100], value = 0.2", "a, 0, 0", [51, 0, 0]);
    running.click_on("a slider");
    let value = saved_numbers(&running, "a")[0];
    assert!((0.8..1.25).contains(&value), "{value}");
}

#[test]
fn a_click_or_a_drag_within_one_repaint_moves_a_slider() {
    let running = open("uniform float a; // range = [0, 1]", "a, 0, 1", [0, 0, 255]);
    let at_once = |from, to| {
        let [(x, y), (end, _)] = [from, to].map(|share| running.point_in("a slider", (share, 0.5)));
        // A stopped window gets all of these together.
        running.process.signal("STOP");
        running.display.xdotool(&format!("mousemove {x} {y} mousedown 1 mousemove {end} {y} mouseup 1"));
        running.process.signal("CONT");
    };
    at_once(0.995, 0.995);
    running.shows([255, 0, 255]);
    at_once(0.5, -0.1);
    running.shows([0, 0, 255]);
}

#[test]
fn a_direction_is_a_unit_vector_on_either_side() {
    let running = open("uniform vec3 d; // direction = true, value = [0, 0, 1]", "abs(d)", [0, 0, 255]);
    running.click_on("d behind");
    running.drag_in("d direction", MIDDLE, (0.7, 0.3));
    let d = glam::DVec3::from_slice(&saved_numbers(&running, "d"));
    assert!((d.length() - 1.0).abs() < 1e-4 && d.x > 0.3 && d.y > 0.3 && d.z < -0.6, "{d}");
}

#[test]
fn intensity_scales_a_colour_and_leaves_its_alpha() {
    let running = open("uniform vec4 c; // intensity = true, value = [1, 0.4, 0, 0.5]", "c.rgb / 5.0", [51, 20, 0]);
    running.type_into("c intensity", "5");
    assert_eq!(saved_numbers(&running, "c"), [5.0, 2.0, 0.0, 0.5]);
}

#[test]
fn groups_and_arrays_fold_and_the_search_finds_what_is_folded() {
    let declarations = "uniform float w[12];\nuniform float fog; // group = 'Look'\nuniform float gain;";
    let running = open(declarations, "w[11] + w[int(gl_FragCoord.x) % 12] * 1e-6, fog, 1.0 - gain", [0, 0, 255]);
    running.has_widgets(&["gain", "fog", "Unfold w"], &["w[0]"]);
    running.click_on("Fold Look");
    running.has_widgets(&["gain", "Unfold Look"], &["fog"]);
    running.type_into("Search", "look");
    running.has_widgets(&["fog"], &["gain", "Unfold w"]);
    running.type_into("Search", "11");
    running.type_into("w[11]", "1");
    running.shows([255, 0, 255]);
    running.click_on("Clear the search");
    running.click_on("Unfold w");
    running.has_widgets(&["Fold w", "w[0]"], &[]);
}

const TOY: &str = "// Caf\u{e9}\n#define LEVEL -.2 // low\n#define AA 1\n#define N 2\nconst vec3 base = vec3(0, .4f, 0);\n\
    const float twice = 2.0 * LEVEL;\nvoid mainImage(out vec4 color, vec2 at) {\n  float list[N]; list[1] = 0.0;\n#if AA\n\
    color = vec4(base + vec3(-LEVEL, list[1], -twice * float(AA)), 1);\n#endif\n}\n";

fn open_toy(name: &str, bytes: &[u8]) -> Running {
    let folder = Folder::with(&[]);
    folder.write(name, bytes);
    let running = Running::open(folder, &[name]);
    running.shows([51, 102, 102]);
    running.click_on("Unfold Constants");
    running.type_into("LEVEL", "-0.4");
    running.shows([102, 102, 204]);
    running
}

#[test]
fn a_constant_is_tuned_with_no_build_and_exported() {
    let running = open_toy("a.glsl", TOY.as_bytes());
    // These must stay constant.
    running.has_widgets(&["base[1]"], &["AA", "N"]);
    running.prints("reloaded");
    running.drag_to_end("LEVEL slider");
    running.shows([0, 102, 0]);
    running.type_into("base[2]", "1");
    running.shows([0, 102, 51]);
    running.click_on("Fold Constants");
    running.key("ctrl+s");
    running.key("ctrl+e");
    running.has_widgets(&["Cancel"], &[]);
    running.key("Return");
    running.prints("Saved ");
    let log = running.stderr();
    assert!(log.matches("reloaded").count() == 1 && !log.contains("warning"), "{log}");
    let exported = log.lines().find_map(|line| line.strip_prefix("Saved ")).unwrap();
    assert_near(Picture::read(&running.folder.path(exported)).pixel(1, 1), [0, 102, 51]);
    assert_eq!(running.folder.read("a.glsl"), TOY);
    assert!(!running.folder.path("a.glsl.toml").exists());
}

#[test]
fn writing_a_constant_changes_only_its_literal() {
    type Encode = fn(&str) -> Vec<u8>;
    let forms: [(&str, Encode); 3] = [
        ("latin.glsl", |text| text.replacen('\n', "\r\n", 3).chars().map(|letter| letter as u8).collect()),
        ("wide.glsl", |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
        ("toy.json", |text| {
            let pass = serde_json::json!({ "type": "image", "inputs": [], "code": text.replace('\n', "\r\n") });
            serde_json::json!({ "Shader": { "renderpass": [pass] } }).to_string().replace('\u{e9}', "\\u00e9").into()
        }),
    ];
    for (name, encode) in forms {
        let running = open_toy(name, &encode(TOY));
        let holds = |text: &str| assert_eq!(std::fs::read(running.folder.path(name)).unwrap(), encode(text), "{name}");
        running.click_on("Write LEVEL");
        running.prints("Wrote LEVEL");
        holds(&TOY.replace("-.2", "-0.4"));
        running.has_widgets(&["LEVEL"], &["Write LEVEL"]);
        running.type_into("base[1]", "1");
        running.click_on("Write base");
        running.prints("Wrote base");
        holds(&TOY.replace("-.2", "-0.4").replace(".4f", "1.0f"));
        running.shows([102, 255, 204]);
        assert!(!running.stderr().contains("gave way"));
    }
}

#[test]
fn a_constant_is_not_written_outside_the_project_or_into_a_changed_file() {
    let code = shader("#include \"../shared.glsl\"\n#define OWN 0.2", "SHARED, OWN, 0");
    let folder = Folder::with(&[("inner/a.frag", &code), ("shared.glsl", "#define SHARED 0.2\n")]);
    let running = Running::open(folder, &["inner/a.frag"]);
    running.click_on("Unfold Constants");
    running.type_into("SHARED", "1");
    running.type_into("OWN", "1");
    running.click_on("Write SHARED");
    running.prints("outside the project's folder");
    assert_eq!(running.folder.read("shared.glsl"), "#define SHARED 0.2\n");

    let broken = format!("oops {code}");
    running.folder.write("inner/a.frag", &broken);
    running.until("the error", || running.error_in_log());
    running.click_on("Write OWN");
    running.prints("the file differs");
    assert_eq!(running.folder.read("inner/a.frag"), broken);
}

#[test]
fn leaving_asks_about_tuned_constants() {
    let mut running = open_toy("a.glsl", TOY.as_bytes());
    running.type_into("base[1]", "1");
    running.key("ctrl+q");
    running.click_on("Save");
    assert_eq!(running.exit_status(), 0);
    assert_eq!(running.folder.read("a.glsl"), TOY.replace("-.2", "-0.4").replace(".4f", "1.0f"));
    assert!(!running.stderr().contains("not saved"), "{}", running.stderr());

    let mut running = open_toy("a.glsl", TOY.as_bytes());
    running.key("ctrl+q");
    running.click_on("Discard");
    assert_eq!(running.exit_status(), 0);
    assert!(running.stderr().contains("LEVEL = -0.4  # in \"a.glsl\""), "{}", running.stderr());
    assert_eq!(running.folder.read("a.glsl"), TOY);
}

#[test]
fn a_snapshot_holds_the_tuned_constants() {
    let (plain, deep) = ([51, 102, 102], [102, 102, 204]);
    let running = open_toy("a.glsl", TOY.as_bytes());
    running.click_on("Fold Constants");
    running.type_into("Snapshot name", "deep");
    running.click_on("Unfold Constants");
    running.type_into("base[1]", "1");
    running.shows([102, 255, 204]);
    running.click_on("Fold Constants");
    running.click_on("Recall deep");
    running.shows(deep);
    running.ctl("save");
    assert_near(running.folder.render(&["a.glsl", "--snapshot", "deep"]).pixel(1, 1), deep);
    assert_near(running.folder.render(&["a.glsl"]).pixel(1, 1), plain);
    let copied = running.folder.run(&["convert", "a.glsl", "--snapshot", "deep", "-o", "copy"]);
    assert!(copied.stderr.contains("does not have the tuned value of `LEVEL`"), "{}", copied.stderr);

    let saved = running.folder.read("a.glsl.toml");
    let running = Running::open(Folder::with(&[("a.glsl", TOY), ("a.glsl.toml", &saved)]), &["a.glsl"]);
    running.shows(plain);
    running.click_on("Recall deep");
    running.shows(deep);

    let files = [("a.glsl", TOY), ("a.glsl.toml", &saved)];
    let running = Running::open(Folder::with(&files), &["a.glsl", "--snapshot", "deep"]);
    running.has_widgets(&["Update deep"], &["Delete deep"]);
    running.click_on("Unfold Constants");
    running.click_on("Write LEVEL");
    running.prints("Wrote LEVEL");
    assert_eq!(running.folder.read("a.glsl"), TOY.replace("-.2", "-0.4"));
}

#[test]
fn a_folded_constant_outlives_undo_and_a_save_that_does_not_use_it() {
    let running = open_toy("a.glsl", TOY.as_bytes());
    running.click_on("Fold Constants");
    let is_compiled_in = || running.try_ctl("get LEVEL").0 != 0;
    running.key("ctrl+z");
    running.until_that("the constant compiled in", is_compiled_in);
    running.shows([51, 102, 102]);
    running.key("ctrl+shift+z");
    running.shows([102, 102, 204]);

    running.folder.write("a.glsl", "void mainImage(out vec4 color, vec2 at) { color = vec4(0, 1, 0, 1); }");
    running.shows([0, 255, 0]);
    running.comes_to_rest();
    running.folder.write("a.glsl", TOY);
    running.shows([102, 102, 204]);
}

#[test]
fn a_constant_that_cannot_be_written_on_leaving_does_not_hold_back_other_values() {
    let code = shader("#include \"../shared.glsl\"\nuniform float a;", "SHARED, a, 0");
    let folder = Folder::with(&[("inner/a.frag", &code), ("shared.glsl", "#define SHARED 0.2\n")]);
    let running = Running::open(folder, &["inner/a.frag"]);
    running.click_on("Unfold Constants");
    running.type_into("SHARED", "1");
    running.type_into("a", "0.4");
    running.key("ctrl+q");
    running.click_on("Save");
    running.prints("outside the project's folder");
    running.prints("Saved in");
    running.shows([255, 102, 0]);
    assert_eq!(running.folder.color(&["inner/a.frag"]), [51, 102, 0]);
}

#[test]
fn another_project_starts_with_no_search_and_its_constants_folded() {
    let code = shader("uniform float w[12];\n#define LEVEL 0.2", "w[int(gl_FragCoord.x) % 12], LEVEL, 0");
    let running = Running::open(Folder::with(&[("a.frag", &code), ("b.frag", &code)]), &["a.frag"]);
    running.click_on("Unfold Constants");
    running.type_into("Search", "level");
    running.has_widgets(&["LEVEL"], &["Unfold w"]);
    running.ctl("open b.frag");
    running.has_widgets(&["Unfold w", "Unfold Constants"], &["Clear the search"]);
}

#[test]
fn dragging_an_intensity_down_keeps_the_hue() {
    let running = open("uniform vec3 c; // intensity = true, value = [1, 0.4, 0]", "c / c.r", [255, 102, 0]);
    // The number falls by a 250th for each point, so this ends at zero.
    let (x, y) = running.point_in("c intensity", MIDDLE);
    running.drag((x, y), (x - 250, y));
    assert_near(running.settled(), [255, 102, 0]);
}
