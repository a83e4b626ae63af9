//! `shaderpad dap`, driven as an editor drives it.

mod editor;

use serde_json::{Value, json};

use crate::folder::*;
use crate::running::Running;
use editor::Editor;

const MAIN: &str = "#version 330 core
#include \"lib/shapes.glsl\"
uniform float uGain;
out vec4 color;
struct Hit { vec2 place; mat2 turn; int marks[2]; };
void main() {
    float x = floor(gl_FragCoord.x);
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
        sum += twice(x + float(i));
    }

    Hit hit = Hit(vec2(x, sum), mat2(1, 2, 3, 4), int[](5, -6));
    printf(\"sum is %.1f\", sum);
    if (x > 13.0) {
        sum = 0.0;
    }
    color = vec4(sum * uGain, hit.place.x, calls, 1);
}
";
const LIBRARY: &str = "float calls = 0.0;
float twice(float a) {
    calls += 1.0;
    float b = 2.0 * a;
    return b;
}
";

fn project() -> Folder {
    Folder::with(&[("a.frag", MAIN), ("lib/shapes.glsl", LIBRARY)])
}

/// With `x` at 3, so the loop adds 6, 8, 10 and 12.
fn arguments() -> Value {
    json!({ "program": "a.frag", "pixel": [3, 4], "size": [16, 16], "set": { "uGain": [0.5] } })
}

fn with(mut arguments: Value, key: &str, value: Value) -> Value {
    arguments[key] = value;
    arguments
}

#[test]
fn stepping_goes_in_over_out_and_backwards() {
    let folder = project();
    let mut editor = Editor::launch(&folder, with(arguments(), "stopOnEntry", json!(true)));
    assert_eq!(editor.begin(), "entry a.frag:7");
    assert_eq!(editor.go("next"), "step a.frag:8");
    assert_eq!(editor.value("x"), 3.0);
    editor.go("next");
    assert_eq!(editor.go("next"), "step a.frag:10");
    assert_eq!(editor.go("stepIn"), "step shapes.glsl:3");
    let frames = editor.frames();
    assert_eq!(
        (&frames[0]["name"], &frames[1]["name"], &frames[1]["line"]),
        (&json!("twice"), &json!("main"), &json!(10))
    );
    assert!(frames[0]["source"]["path"].as_str().unwrap().replace('\\', "/").ends_with("/lib/shapes.glsl"));
    assert_eq!(editor.go("next"), "step shapes.glsl:4");
    assert_eq!(editor.go("next"), "step shapes.glsl:5");
    assert_eq!(editor.value("b"), 6.0);
    assert_eq!(editor.go("stepBack"), "step shapes.glsl:4");
    assert!(editor.go("stepOut").starts_with("step a.frag:"));
    assert_eq!(editor.go("reverseContinue"), "entry a.frag:7");
    assert_eq!(editor.go("continue"), "terminated");
    assert!(editor.console.contains("sum is 36.0\n"), "{}", editor.console);
    assert!(editor.console.contains("pixel (3, 4): (18.0, 3.0, 4.0, 1.0)\n"), "{}", editor.console);
    editor.disconnect();
}

#[test]
fn breakpoints_stop_before_their_lines_with_conditions_counts_and_logs() {
    let folder = project();
    let mut editor = Editor::launch(&folder, arguments());
    editor.set_breakpoints("lib/shapes.glsl", json!([{ "line": 4, "hitCondition": "2" }]));
    let set = editor.set_breakpoints(
        "a.frag",
        json!([{ "line": 10, "condition": "twice(sum) > 40.0" }, { "line": 12 }, { "line": 18, "logMessage": "half is {sum / 2.0}" }]),
    );
    assert_eq!((&set[1]["verified"], &set[1]["line"]), (&json!(true), &json!(13)));
    assert_eq!(editor.begin(), "breakpoint shapes.glsl:4");
    assert_eq!(editor.value("a"), 4.0);
    assert_eq!(editor.go("continue"), "breakpoint a.frag:10");
    assert_eq!([editor.value("i"), editor.value("sum")], [3.0, 24.0]);
    assert_eq!(editor.go("continue"), "breakpoint a.frag:13");
    assert_eq!(editor.go("reverseContinue"), "breakpoint a.frag:10");
    editor.set_breakpoints("a.frag", json!([{ "line": 18, "logMessage": "half is {sum / 2.0}" }]));
    assert_eq!(editor.go("continue"), "terminated");
    assert!(editor.console.contains("half is 18.0\n"), "{}", editor.console);
}

#[test]
fn scopes_and_expressions_give_values_that_expand() {
    let folder = project();
    let mut editor = Editor::launch(&folder, arguments());
    editor.set_breakpoints("a.frag", json!([{ "line": 14 }]));
    editor.set_breakpoints("lib/shapes.glsl", json!([{ "line": 5, "condition": "a == 5.0" }]));
    assert_eq!(editor.begin(), "breakpoint shapes.glsl:5");
    let caller = editor.frames()[1]["id"].clone();
    let answer =
        editor.request("evaluate", json!({ "expression": "sum + 0.5", "frameId": caller, "context": "watch" }));
    assert_eq!(answer["result"], "14.5");

    editor.go("continue");
    for (path, value, type_name) in [
        (&["Locals", "sum"][..], "36.0", "float"),
        (&["Locals", "hit", "place", "y"], "36.0", "float"),
        (&["Locals", "hit", "turn", "[1]"], "(3.0, 4.0)", "vec2"),
        (&["Locals", "hit", "marks", "[1]"], "-6", "int"),
        (&["Globals", "calls"], "4.0", "float"),
        (&["Inputs", "gl_FragCoord", "y"], "4.5", "float"),
        (&["Uniforms", "uGain"], "0.5", "float"),
    ] {
        let variable = editor.variable(path);
        assert_eq!((&variable["value"], &variable["type"]), (&json!(value), &json!(type_name)), "{path:?}");
        assert_eq!(editor.request("evaluate", json!({ "expression": variable["evaluateName"] }))["result"], value);
    }
    assert_eq!(editor.value("twice(length(vec2(x, 4))) + calls * 0.0"), 10.0);
    assert_eq!(editor.value("calls"), 4.0);
    assert!(editor.refusal("evaluate", json!({ "expression": "summ" })).contains("did you mean `sum`"));
    assert_eq!(editor.go("next"), "step a.frag:15");
}

#[test]
fn a_restart_takes_the_saved_file_and_keeps_the_breakpoints() {
    let folder = project();
    let mut editor = Editor::launch(&folder, arguments());
    editor.set_breakpoints("a.frag", json!([{ "line": 13 }]));
    editor.begin();
    let edited = MAIN.replace("float sum = 0.0;", "// One more line.\n    float sum = 100.0;");
    folder.write("a.frag", &edited);
    assert_eq!(editor.go("restart"), "breakpoint a.frag:14");
    assert_eq!(editor.value("sum"), 136.0);

    // An editor that moves the breakpoint itself must not have it moved twice.
    folder.write("a.frag", edited.replace("void main", "\n\nvoid main"));
    assert_eq!(editor.set_breakpoints("a.frag", json!([{ "line": 16 }]))[0]["line"], 16);
    editor.request("restart", json!({ "arguments": with(arguments(), "pixel", json!([0, 0])) }));
    assert_eq!(editor.stop(), "breakpoint a.frag:16");
    assert_eq!(editor.value("sum"), 112.0);

    folder.write("a.frag", MAIN.replace("floor(", "flor("));
    assert!(editor.refusal("restart", json!({})).contains("a.frag:7:"));
    assert_eq!(editor.value("sum"), 112.0);
}

#[test]
fn faults_are_exception_breakpoints() {
    let code =
        "out vec4 c;\nvoid main() {\nfloat x = gl_FragCoord.x, list[2] = float[](1., 2.);\nfloat kept = list[int(x)];
assert(x < 2.0);\nfloat none = (x - 2.5) * exp(x * 100.0);\nc = vec4(none);\n}";
    let folder = Folder::with(&[("a.frag", code)]);
    for (filter, line, words) in [("undefined", 4, "index"), ("assert", 5, "assert"), ("nan", 6, "none")] {
        let mut editor = Editor::launch(&folder, json!({ "program": "a.frag", "pixel": [2, 0], "size": [4, 4] }));
        editor.request("setExceptionBreakpoints", json!({ "filters": [filter] }));
        assert_eq!(editor.begin(), format!("exception a.frag:{line}"));
        let description = editor.request("exceptionInfo", json!({ "threadId": 1 }))["description"].to_string();
        assert!(description.contains(words), "{description}");
    }
}

#[test]
fn a_shadertoy_tab_is_a_source_of_its_own() {
    use crate::dialects::{main_image, pass, shadertoy};
    let passes = [
        pass("image", 37, &main_image("texelFetch(iChannel0, ivec2(p), 0)"), &[(0, "buffer", 257)]),
        pass("common", 0, "float grow(float a) {\n return a + 1.;\n}", &[]),
        pass("buffer", 257, &main_image("grow(texelFetch(iChannel0, ivec2(p), 0).r)"), &[(0, "buffer", 257)]),
    ];
    let folder = Folder::with(&[("a.json", &json!({ "Shader": shadertoy("count", &passes) }).to_string())]);
    let mut editor = Editor::launch(&folder, json!({ "program": "a.json", "size": [4, 4], "time": 1, "fps": 3 }));
    let sources = editor.request("loadedSources", json!({}))["sources"].as_array().unwrap().clone();
    let tab = |name: &str| sources.iter().find(|source| source["name"] == name).unwrap().clone();
    let text = editor.request("source", json!({ "sourceReference": tab("common")["sourceReference"] }));
    assert_eq!(text["content"], passes[1]["code"]);
    // The pass follows from the breakpoint.
    editor.request("setBreakpoints", json!({ "source": tab("buffer"), "breakpoints": [{ "line": 2 }] }));
    assert_eq!(editor.begin(), "breakpoint buffer:2");
    // An editor that has kept a breakpoint from an earlier session knows only the path.
    let source = json!({ "path": tab("common")["path"] });
    editor.request("setBreakpoints", json!({ "source": source, "breakpoints": [{ "line": 2 }] }));
    assert_eq!(editor.go("continue"), "breakpoint common:2");
    assert_eq!(editor.value("a"), 3.0);
}

#[test]
fn a_vertex_is_followed() {
    let vertex =
        "in vec2 aPosition;\nvoid main() {\nint twice = 2 * gl_VertexID;\ngl_Position = vec4(aPosition, 0, 1);\n}";
    let project = "size = [4, 4]\n[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &flat(RED)), ("a.toml", project)]);
    for (vertex, twice) in [(json!(2), 4.0), (Value::Null, 0.0)] {
        let mut editor = Editor::launch(&folder, json!({ "program": "a.toml", "vertex": vertex }));
        editor.set_breakpoints("a.vert", json!([{ "line": 4 }]));
        assert_eq!(editor.begin(), "breakpoint a.vert:4");
        assert_eq!(editor.value("twice"), twice);
    }
}

#[test]
fn an_include_can_be_run_through_the_shader_that_uses_it() {
    let folder = project();
    let arguments = json!({ "program": "lib/shapes.glsl", "findProject": true, "size": [4, 4] });
    let mut editor = Editor::launch(&folder, arguments);
    editor.set_breakpoints("lib/shapes.glsl", json!([{ "line": 3 }]));
    assert_eq!(editor.begin(), "breakpoint shapes.glsl:3");
    assert_eq!(editor.value("a"), 2.0);
}

#[test]
fn a_compute_invocation_is_followed() {
    let code = "layout(local_size_x = 4) in;\nbuffer counts { uint n[]; };\nvoid main() {\nuint at = gl_GlobalInvocationID.x;\nn[at] += at;\n}";
    let project =
        "[buffer.counts]\nbytes = 32\n[[pass]]\ncompute = 'a.comp'\ngroups = [2, 1, 1]\n[[pass]]\nfragment = 'b.frag'";
    let folder = Folder::with(&[("a.comp", code), ("b.frag", &flat(RED)), ("a.toml", project)]);
    let arguments = json!({ "program": "a.toml", "invocation": [6], "size": [4, 4], "time": 2, "fps": 1 });
    let mut editor = Editor::launch(&folder, arguments);
    editor.set_breakpoints("a.comp", json!([{ "line": 5 }]));
    assert_eq!(editor.begin(), "breakpoint a.comp:5");
    assert_eq!([editor.value("at"), editor.value("n[at]")], [6.0, 12.0]);
}

#[test]
fn a_line_that_never_runs_is_told_unless_another_pixel_may_be_chosen() {
    let folder = project();
    let mut editor = Editor::launch(&folder, arguments());
    editor.set_breakpoints("a.frag", json!([{ "line": 16 }]));
    assert_eq!(editor.begin(), "terminated");
    assert!(editor.console.contains("a.frag:16: this line never runs for pixel (3, 4)"), "{}", editor.console);

    assert_eq!(Editor::launch(&folder, with(arguments(), "alwaysStop", json!(true))).begin(), "entry a.frag:7");

    let mut editor = Editor::launch(&folder, with(arguments(), "pixel", Value::Null));
    editor.set_breakpoints("a.frag", json!([{ "line": 16 }]));
    assert_eq!(editor.begin(), "breakpoint a.frag:16");
    assert_eq!(editor.request("threads", Value::Null)["threads"][0]["name"], "pixel (14, 8)");

    // At `x` = 2, only the loop's first call meets the condition.
    let mut editor = Editor::launch(&folder, with(arguments(), "pixel", Value::Null));
    editor.set_breakpoints("lib/shapes.glsl", json!([{ "line": 5, "condition": "b < 5.0" }]));
    assert_eq!(editor.begin(), "breakpoint shapes.glsl:5");
    assert_eq!(editor.request("threads", Value::Null)["threads"][0]["name"], "pixel (2, 8)");
}

#[test]
fn a_bad_request_gets_its_cause_and_the_session_goes_on() {
    let folder = project();
    folder.write("bad.frag", shader("", "missing"));
    let mut editor = Editor::start(Editor::command(&folder), &folder);
    // Before the program is known, a breakpoint can only be kept.
    assert_eq!(editor.set_breakpoints("a.frag", json!([{ "line": 8 }]))[0]["reason"], "pending");
    for (command, arguments, words) in [
        ("launch", json!({}), "`program` is needed"),
        ("launch", json!({ "program": "none.frag" }), "none.frag"),
        ("launch", json!({ "program": "bad.frag" }), "bad.frag:4:"),
        ("launch", with(arguments(), "pixel", json!([16, 0])), "outside the image"),
        ("launch", with(arguments(), "pixel", json!([-1, 0])), "`pixel` must be"),
        ("launch", with(arguments(), "size", json!([0, 1])), "`size`"),
        ("launch", with(arguments(), "pass", json!("b")), "no pass named `b`"),
        ("launch", with(arguments(), "set", json!({ "uGian": 1 })), "did you mean `uGain`"),
        ("launch", with(arguments(), "vertex", json!(0)), "only one of"),
        ("attach", arguments(), "no shaderpad window is open"),
        ("next", json!({ "threadId": 1 }), "not stopped"),
        ("setBreakpoints", json!({ "source": 7 }), "the arguments of `setBreakpoints`"),
        ("disassemble", json!({}), "`disassemble`"),
    ] {
        let message = editor.refusal(command, arguments);
        assert!(message.contains(words), "{message}");
    }
    editor.send_raw("not JSON");
    editor.request("launch", with(arguments(), "pixels", json!([1, 1])));
    assert!(editor.console.contains("did you mean `pixel`"), "{}", editor.console);
    assert_eq!(editor.begin(), "breakpoint a.frag:8");
    assert!(editor.events.iter().any(|event| event["body"]["breakpoint"]["verified"] == true));
    let set =
        editor.set_breakpoints("a.frag", json!([{ "line": 0 }, { "line": 900 }, { "line": 10, "condition": "j > 1" }]));
    assert_eq!((&set[1]["verified"], &set[2]["verified"]), (&json!(false), &json!(false)), "{set}");
    assert!(editor.refusal("scopes", json!({ "frameId": 9 })).contains("no stack frame"));
    assert!(editor.refusal("variables", json!({ "variablesReference": 99 })).contains("no variable"));
    assert!(editor.refusal("source", json!({ "sourceReference": 99 })).contains("no source"));
    assert_eq!(editor.value("x"), 3.0);
}

#[test]
fn a_click_in_the_window_stops_in_the_editor_with_the_windows_feedback() {
    // Only the window knows that `uMark` was ever 7.
    let keeping = "uniform sampler2D kept;\nuniform float uMark;\nout vec4 c;\nvoid main() {\nc = max(texelFetch(kept, ivec2(0), 0), uMark);\n}";
    let showing = "uniform sampler2D kept;\nout vec4 c;\nvoid main() {\nfloat most = texelFetch(kept, ivec2(0), 0).r;\nc = vec4(most / 7.0, 0, 0, 1);\n}";
    let project = "[target.kept]\nformat = 'rgba32f'\nsize = [1, 1]\n[[pass]]\nfragment = 'keep.frag'\ntarget = 'kept'\n[[pass]]\nfragment = 'a.frag'";
    let folder = Folder::with(&[("keep.frag", keeping), ("a.frag", showing), ("a.toml", project)]);
    let mut running = Running::open(folder, &["a.toml"]);
    let command = || {
        let mut command = running.display.command(PROGRAM);
        command.current_dir(running.folder.path(""));
        command
    };
    for setting in ["uMark=7", "uMark=1"] {
        assert!(command().args(["ctl", "set", setting]).output().unwrap().status.success());
        running.shows([255, 0, 0]);
    }
    let mut editor = Editor::start(command(), &running.folder);
    editor.set_breakpoints("a.frag", json!([{ "line": 5 }]));
    editor.request("attach", json!({ "program": "a.frag" }));
    editor.request("configurationDone", Value::Null);
    running.click((30, 100));
    assert_eq!(editor.stop(), "breakpoint a.frag:5");
    assert_eq!(
        [editor.value("most"), editor.value("gl_FragCoord.x"), editor.value("gl_FragCoord.y")],
        [7.0, 30.5, 499.5]
    );

    running.folder.write("a.frag", showing.replace(".r;", ".r + 1.0;"));
    assert_eq!(editor.go("restart"), "breakpoint a.frag:5");
    assert_eq!(editor.value("most"), 8.0);
    // With no breakpoint, a click stops at the first statement.
    editor.set_breakpoints("a.frag", json!([]));
    editor.request("continue", json!({ "threadId": 1 }));
    running.click((50, 100));
    assert_eq!(editor.stop(), "entry a.frag:4");
    assert_eq!(editor.value("gl_FragCoord.x"), 50.5);

    assert!(command().args(["ctl", "quit"]).output().unwrap().status.success());
    assert_eq!(editor.stop(), "terminated");
    editor.disconnect();
    assert_eq!(running.exit_status(), 0);
}
