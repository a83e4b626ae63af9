//! `probe`, `trace`, and the debugger's pictures.

mod stepping;

use serde_json::{Value, json};

use crate::folder::*;
use crate::running::Running;

/// With storage buffers, and without.
const DRIVERS: [&[(&str, &str)]; 2] =
    [&[], &[("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_shader_storage_buffer_object")]];

const MARCH: &str = "#version 330 core
#include \"lib.glsl\"
#define TWICE(x) (2.0 * (x))
uniform float uUnused; // value = 7
out vec4 color;
struct Hit { vec2 place; bool ok; int marks[2]; };
void main() {
    float x = floor(gl_FragCoord.x), sum = 0.0;
    for (int i = 0; i < 3; i++) {
        float x = next(sum);
        if (x > 2.5) break;
    }

    Hit hit = Hit(vec2(x, TWICE(sum)), true, int[](4, -5));
    mat2 turn = mat2(1, 2, 3, 4);
    color = vec4(hit.place, -2.0, turn[1].x * dFdx(x));
}
";
const LIBRARY: &str = "float seed = 0.0;\nfloat roll() { return seed += 1.0; }\nfloat next(inout float total) {\n    total += roll();\n    return total;\n}\n";

fn march() -> Folder {
    Folder::with(&[("a.frag", MARCH), ("lib.glsl", LIBRARY)])
}

impl Folder {
    #[track_caller]
    fn ask_on(&self, driver: &[(&str, &str)], arguments: &[&str]) -> Value {
        let outcome = self.run_with(&[arguments, &["--size", "8x8", "--json"]].concat(), driver);
        serde_json::from_str(&outcome.stdout).expect(&outcome.stderr)
    }

    #[track_caller]
    fn ask(&self, arguments: &[&str]) -> Value {
        self.ask_on(&[], arguments)
    }
}

/// Each as its line, its name and its value.
fn steps(answer: &Value) -> Vec<String> {
    answer["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| format!("{} {} {}", step["line"], step["name"].as_str().unwrap(), step["value"]))
        .collect()
}

#[test]
fn a_pixel_is_exact_and_unclamped_in_every_pass() {
    let folder = Folder::with(&[
        ("a.frag", &shader4("uniform float zero;", "vec4(0.1, -2.0, zero / zero, -1.0 / zero)")),
        ("b.frag", &shader4("", "gl_FragCoord * 100.0")),
        (
            "a.toml",
            "[target.t]\nscale = 0.5\n[[pass]]\nfragment = 'b.frag'\ntarget = 't'\n[[pass]]\nfragment = 'a.frag'",
        ),
    ]);
    let answer = folder.ask(&["probe", "a.toml", "--pixel", "3,4"]);
    assert_eq!((&answer["pixel"], &answer["color"]), (&json!([3, 4]), &json!([0.1, -2.0, "nan", "-inf"])));
    assert_eq!(answer["passes"][0], json!({ "name": "b", "color": [150.0, 250.0, 50.0, 100.0] }));
    assert_eq!(folder.ask(&["probe", "a.toml", "--pixel", "3,0", "--pass", "b"])["color"][0], 350.0);
    assert_eq!(folder.run(&["probe", "a.toml", "--pixel", "4,0", "--pass", "b", "--size", "8x8"]).status, 2);
}

#[test]
fn a_probe_gives_any_type_each_time_its_line_ran() {
    let cases = [
        ("a.frag:10", "x", json!([1.0, 3.0])),
        ("a.frag:11", "ivec2(i, TWICE(x))", json!([[0, 2], [1, 6]])),
        ("a.frag:9", "x + uUnused", json!([12.0, 12.0])),
        ("lib.glsl:4", "total + roll()", json!([3.0, 6.0])),
        ("a.frag:14", "hit", json!([{ "place": [5.0, 6.0], "ok": true, "marks": [4, -5] }])),
        ("a.frag:15", "turn", json!([[[1.0, 2.0], [3.0, 4.0]]])),
    ];
    let folder = march();
    for (driver, (at, expression, values)) in
        DRIVERS.iter().flat_map(|driver| cases.iter().map(move |case| (driver, case)))
    {
        let answer = folder.ask_on(driver, &["probe", "a.frag", "--pixel", "5,1", "--at", at, "--expr", expression]);
        assert_eq!((&answer["values"], &answer["color"]), (values, &json!([5.0, 6.0, -2.0, 3.0])), "{expression}");
    }
}

#[test]
fn a_probe_that_cannot_work_names_the_nearest_that_can() {
    let cases = [
        ("a.frag:13", "x", "line 11 and line 14"),
        ("a.frag:8", "summ", "did you mean `sum`"),
        ("a.frag:14", "i", "not in scope"),
        ("a.frag:8", "x++", "would change"),
        ("lib.gls:4", "x", "`lib.glsl`"),
    ];
    for (at, expression, words) in cases {
        let outcome = march().run(&["probe", "a.frag", "--pixel", "0,0", "--at", at, "--expr", expression]);
        assert!(outcome.status != 0 && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
}

#[test]
fn a_trace_has_every_assignment_in_order() {
    let expected = [
        "8 x 5.0",
        "8 sum 0.0",
        "9 i 0",
        "2 seed 1.0",
        "4 total 1.0",
        "10 sum 1.0",
        "10 x 1.0",
        "9 i 1",
        "2 seed 2.0",
        "4 total 3.0",
        "10 sum 3.0",
        "10 x 3.0",
        r#"14 hit {"place":[5.0,6.0],"ok":true,"marks":[4,-5]}"#,
        "15 turn [[1.0,2.0],[3.0,4.0]]",
        "16 color [5.0,6.0,-2.0,3.0]",
    ];
    for (driver, more) in DRIVERS.into_iter().flat_map(|driver| [(driver, &[][..]), (driver, &["--calls"])]) {
        let answer = march().ask_on(driver, &[&["trace", "a.frag", "--pixel", "5,1"], more].concat());
        assert_eq!(answer["functions"][1]["calls"] == 2, !more.is_empty());
        assert_eq!(steps(&answer), expected);
        assert_eq!((&answer["steps"][3]["file"], &answer["traced_color"]), (&json!("lib.glsl"), &answer["color"]));
    }
}

#[test]
fn side_effects_happen_once_and_discard_ends_the_run() {
    let code = "void mainImage(out vec4 c, vec2 p) {\nint n = 0, list[40];\nwhile (n++ < 1 && (list[n] = 7) > 0) c.x = float(n);\nfor (;;) if (p.x < 2.) discard; else break;\nc.y = 1.;\n}";
    let folder = Folder::with(&[("a.glsl", code)]);
    let answer = folder.ask(&["trace", "a.glsl", "--pixel", "1,0"]);
    assert_eq!(steps(&answer)[1..], ["2 n 0", "3 n 1", "3 list[n] 7", "3 c [1.0,0.0,0.0,0.0]", "3 n 2"]);
    assert_eq!((&answer["color"], &answer["discarded"][0]["line"]), (&Value::Null, &json!(4)));
}

#[test]
fn the_mipmap_level_and_the_front_fragment_are_the_pictures() {
    let sampled = "#version 300 es\nprecision highp float;\nuniform sampler2D t;\nout vec4 c;\nvoid main() {\nc = texture(t, gl_FragCoord.xy / 2.0 + 0.1);\n}";
    let folder =
        Folder::with(&[("a.frag", sampled), ("b.frag", "in vec4 vColor;\nout vec4 c;\nvoid main() {\nc = vColor;\n}")]);
    folder.paint("t.png", (2, 2), |x, _| [if x == 0 { 0 } else { 102 }, 0, 0, 255]);
    folder.write(
        "a.toml",
        "[texture.t]\nfile = 't.png'\nfilter = 'mipmap'\nwrap = 'repeat'\n[[pass]]\nfragment = 'a.frag'",
    );
    folder.write("a.frag", sampled.replace("/ 2.0", "* 2.0"));
    assert!(
        (folder.ask(&["trace", "a.toml", "--pixel", "2,2"])["steps"][0]["value"][0].as_f64().unwrap() - 0.2).abs()
            < 0.005
    );
    let mesh = |name, z, red| format!("[mesh.{name}]\nkind = 'cube'\nposition = [0, 0, {z}]\ncolor = [{red}, 0, 0]\n");
    folder.write(
        "b.toml",
        mesh("far", -1, 0.25)
            + &mesh("near", 0, 0.5)
            + "[[pass]]\nfragment = 'b.frag'\ncull = 'none'\ndraw = ['far', 'near', 'far']",
    );
    let answer =
        folder.ask(&["probe", "b.toml", "--pixel", "4,4", "--at", "b.frag:4", "--expr", "gl_FrontFacing ? c.r : 0.0"]);
    assert_eq!(answer["values"], json!([0.5]));
}

#[test]
fn a_vertex_and_an_invocation_are_followed_and_state_is_untouched() {
    let folder = Folder::with(&[
        (
            "a.comp",
            "layout(local_size_x = 4) in;\nbuffer counts { uint n[]; };\nvoid main() {\nuint at = gl_GlobalInvocationID.x;\nn[at] += at;\n}",
        ),
        (
            "a.vert",
            "in vec2 aPosition;\nvoid main() {\nint twice = 2 * gl_VertexID;\ngl_Position = vec4(aPosition, 0, 1);\n}",
        ),
        ("b.frag", "buffer counts { uint n[]; };\nout vec4 c;\nvoid main() {\nc = vec4(n[6]);\n}"),
        (
            "a.toml",
            "[buffer.counts]\nbytes = 32\n[[pass]]\ncompute = 'a.comp'\ngroups = [2, 1, 1]\n[[pass]]\nvertex = 'a.vert'\nfragment = 'b.frag'",
        ),
    ]);
    let third = ["--time", "2", "--fps", "1"];
    let answer = folder.ask(&[&["trace", "a.toml", "--pass", "a", "--invocation", "6"][..], &third].concat());
    assert_eq!(steps(&answer), ["4 at 6", "5 n[at] 18"]);
    assert_eq!(steps(&folder.ask(&["trace", "a.toml", "--vertex", "2"]))[0], "3 twice 4");
    assert_eq!(folder.ask(&[&["probe", "a.toml", "--pixel", "0,0"][..], &third].concat())["color"][0], 18.0);
}

const FAULTY: &str = "#version 330 core
out vec4 c;
void main() {
    float x = floor(gl_FragCoord.x), list[2] = float[](1., 2.);
    printf(\"x, (%.2f) %d%%\\n\", x,
        ivec2(3, 4));
    assert(x != 6.0);
    float root = sqrt(x == 2.0 ? -1.0 : 1.0);
    float kept = list[int(x) == 4 ? 2 : 0];
    c = vec4(root, 0, 0, 1);
}";

#[test]
fn faults_are_found_at_their_lines_and_printing_costs_nothing() {
    let folder = Folder::with(&[("a.frag", FAULTY)]);
    let faults = |answer: &Value| {
        answer["faults"]
            .as_array()
            .unwrap()
            .iter()
            .map(|fault| format!("{} {}", fault["line"], fault["message"].as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    let first = folder.ask(&["probe", "a.frag"]);
    assert_eq!((&first["pixel"], &first["printed"][0]["text"]), (&json!([6, 0]), &json!("x, (6.00) (3, 4)%")));
    assert_eq!(faults(&first), ["7 the assert failed"]);
    assert_eq!(
        faults(&folder.ask(&["trace", "a.frag", "--pixel", "2,0"])),
        ["8 sqrt of a negative number", "8 the first value that is not finite: root = nan"]
    );
    assert_eq!(faults(&folder.ask(&["trace", "a.frag", "--pixel", "4,0"])), ["9 an index out of range"]);
    let picture = folder.render(&["a.frag", "--faults", "--size", "8x1"]);
    assert_eq!([2, 4, 6].map(|x| picture.pixel(x, 0)), [[255, 0, 255], [240, 190, 60], [255, 60, 50]]);
    folder.run(&["check", "a.frag", "--dump", "dump"]);
    let compiled = folder.read("dump/a-1.frag");
    assert!(compiled.contains("root") && !compiled.contains("assert") && !compiled.contains("ivec2"), "{compiled}");
}

#[test]
fn pictures_show_a_probe_and_the_work() {
    let code = "out vec4 c;\nvoid main() {\nfor (int i = 0; i < int(gl_FragCoord.x); i++)\nc.x = float(10 * i);\n}";
    let folder = Folder::with(&[("a.frag", code)]);
    let picture = folder.render(&["a.frag", "--at", "a.frag:4", "--expr", "c.x", "--size", "7x1"]);
    assert_eq!([0, 1, 2, 6].map(|x| picture.pixel(x, 0)), [[70, 90, 120], [0; 3], [51; 3], [255; 3]]);
    assert_eq!(folder.run(&["render", "a.frag", "--heat", "--size", "3x1", "-o", "a.exr"]).status, 0);
    let heat: Vec<_> =
        image::open(folder.path("a.exr")).unwrap().into_rgba32f().pixels().map(|pixel| pixel.0[0]).collect();
    // An iteration of the loop is a condition and two assignments.
    assert_eq!([heat[1] - heat[0], heat[2] - heat[1]], [3.0; 2]);
}

#[test]
fn a_long_run_is_whole_and_a_longer_one_says_that_it_was_cut() {
    let looping = |body: &str| {
        format!(
            "uniform int turns = 50000;\nout vec4 c;\nvoid main() {{ mat4 m = mat4(1); float t = 0.0;\nfor (int i = 0; i < turns; i++) {{ {body} }}\nc = m[0] + t; }}"
        )
    };
    let folder = Folder::with(&[("a.frag", &looping("t += 1.0;")), ("b.frag", &looping(&"m += 1.0;".repeat(8)))]);
    let answer = folder.ask(&["trace", "a.frag", "--pixel", "0,0"]);
    assert_eq!(
        (answer["steps"].as_array().unwrap().len(), &answer["cut"], &answer["color"][1]),
        (100_004, &Value::Null, &json!(50000.0))
    );
    assert_eq!(
        folder.ask(&[
            "probe",
            "b.frag",
            "--pixel",
            "0,0",
            "--at",
            "b.frag:4",
            "--expr",
            "mat4[](m, m, m, m, m, m, m, m)"
        ])["cut"],
        true
    );
}

#[test]
fn a_shadertoy_buffer_is_traced_by_its_own_lines() {
    let folder = Folder::with(&[("a.json", &crate::dialects::counting())]);
    let answer = folder.ask(&[
        "probe",
        "a.json",
        "--pixel",
        "0,0",
        "--time",
        "1",
        "--fps",
        "4",
        "--pass",
        "buffer-a",
        "--at",
        "a.json:2",
        "--expr",
        "round(at(iChannel0).r / STEP)",
    ]);
    assert_eq!(answer["values"], json!([4.0]));
}

#[test]
fn the_window_probes_a_name_through_edits_and_compares_with_a_frozen_picture() {
    let code = |before: &str, scale: &str, color| {
        format!(
            "{before}out vec4 c; void main() {{\nfloat across_the_whole_picture = {scale} * floor(gl_FragCoord.x / 16.0);\nc = vec4({}, 1);\n}}",
            crate::harness::vec3(color)
        )
    };
    let running = Running::open_on(
        crate::harness::Display::new((1100, 700)),
        Folder::with(&[("a.frag", &code("", "1.0", RED))]),
        |command| _ = command.args(["a.frag", "--size", "640x640"]),
    );
    running.shows_at((5, 5), RED);
    running.key("b");
    running.shows_at(running.point_in("Picture", (0.07, 0.5)), [48, 100, 176]);
    running.click_on("Freeze");
    running.folder.write("a.frag", code("", "1.0", GREEN));
    running.shows_at((600, 5), GREEN);
    running.shows_at((5, 5), RED);
    running.click_on("Probe a line");
    running.shows_at((400, 560), [12, 13, 16]);
    // On the variable's name.
    running.click_in("Line 2", (0.38, 0.5));
    running.click_on("Probe");
    running.shows_at((5, 5), [0; 3]);
    running.folder.write("a.frag", code("// One.\n// Two.\n", "-1.0", GREEN));
    running.shows_at((5, 5), [255; 3]);
}
