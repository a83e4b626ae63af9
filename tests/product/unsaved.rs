//! A window that follows an editor: unsaved text, live values, and the code actions that need a window.

use serde_json::{Value, json};

use crate::folder::*;
use crate::harness::{Display, LanguageClient, near, vec3, wait_for};
use crate::panel::gain;
use crate::running::Running;

fn editor_at(display: &Display, folder: &Folder) -> LanguageClient {
    LanguageClient::of_command(display.command(PROGRAM).arg("lsp"), &folder.path(""))
}

/// A window on `opened`, and an editor that has `a.frag` open.
fn editing(files: &[(&str, &str)], opened: &[&str]) -> (Running, LanguageClient) {
    let running = Running::open(Folder::with(files), opened);
    let mut editor = editor_at(&running.display, &running.folder);
    editor.open("a.frag");
    (running, editor)
}

fn actions_at(editor: &mut LanguageClient, needle: &str) -> Vec<Value> {
    let place = editor.position("a.frag", needle);
    let more = json!({ "range": { "start": place, "end": place }, "context": { "diagnostics": [] } });
    editor.at_with("textDocument/codeAction", "a.frag", needle, more).as_array().cloned().unwrap_or_default()
}

fn hover_text(editor: &mut LanguageClient, needle: &str) -> String {
    editor.at("textDocument/hover", "a.frag", needle)["contents"]["value"].as_str().unwrap_or_default().into()
}

#[test]
fn unsaved_text_is_drawn_once_it_compiles_and_the_disk_comes_back() {
    let (running, mut editor) = editing(&[("a.frag", &flat(RED))], &["a.frag"]);
    editor.change("a.frag", &flat(GREEN));
    running.shows(GREEN);
    assert_eq!(running.ctl("status")["unsaved"], json!(["a.frag"]));
    assert_eq!(running.folder.render(&["a.frag", "--size", "2x2"]).pixel(0, 0), RED);

    let blue = flat(BLUE);
    for end in (0..blue.len() - 3).step_by(7) {
        editor.change("a.frag", &blue[..end]);
    }
    assert_eq!(running.settled(), GREEN);
    assert_eq!((running.error_in_log(), &running.ctl("status")["ok"]), (None, &json!(true)));
    assert!(!running.stderr().contains("error"));
    editor.change("a.frag", &blue);
    running.shows(BLUE);

    running.click_on("Draw unsaved");
    running.shows(RED);
    running.click_on("Draw unsaved");
    running.shows(BLUE);
    editor.close("a.frag");
    running.shows(RED);
    assert_eq!(running.ctl("status").get("unsaved"), None);
}

#[test]
fn a_save_counts_beside_broken_unsaved_text_and_a_saved_error_is_reported() {
    let code = |red: &str| shader("#include \"lib.glsl\"", &format!("{red}, GREEN, 0"));
    let (running, mut editor) = editing(&[("a.frag", &code("0")), ("lib.glsl", "#define GREEN 0")], &["a.frag"]);
    editor.change("a.frag", &code("1"));
    running.shows([255, 0, 0]);
    editor.change("a.frag", &code("1 +"));
    running.folder.write("lib.glsl", "#define GREEN 1");
    running.shows([255, 255, 0]);

    editor.open("lib.glsl");
    editor.change("a.frag", &code("0"));
    editor.change("lib.glsl", "#define GREEN 0.2");
    running.shows([0, 51, 0]);
    editor.change("a.frag", &code("1 +"));
    editor.save("a.frag");
    running.until("the log", || running.error_in_log());
}

#[test]
fn either_side_may_start_first_or_die() {
    let (display, folder) = (Display::new((1100, 700)), Folder::with(&[("a.frag", &flat(RED))]));
    let mut editor = editor_at(&display, &folder);
    editor.open_text("a.frag", &flat(GREEN));
    let start = |display, folder| {
        Running::open_on(display, folder, |command| _ = command.args(["a.frag", "--size", "400x600"]))
    };
    let mut first = start(display, folder);
    first.shows(GREEN);
    first.process.0.kill().unwrap();
    first.process.0.wait().unwrap();

    editor.change("a.frag", &flat(BLUE));
    let second = start(first.display, first.folder);
    second.shows(BLUE);
    editor.process.0.kill().unwrap();
    second.shows(RED);
}

#[test]
fn a_loop_that_runs_away_is_cut_short_until_it_is_saved() {
    let code = |bound: &str| {
        let count = format!(
            "uniform int uZero;\nfloat count() {{ int n = 0; while (n + uZero < {bound}) n++; return float(n); }}"
        );
        shader(&count, "count() / 10240.0, 0, 0")
    };
    let running = Running::open(Folder::with(&[("a.frag", &code("0"))]), &["a.frag", "--scale", "0.02"]);
    let mut editor = editor_at(&running.display, &running.folder);
    editor.open("a.frag");
    editor.change("a.frag", &code("2048"));
    running.shows([51, 0, 0]);
    editor.change("a.frag", &code("8192"));
    running.shows([102, 0, 0]);
    editor.save("a.frag");
    running.shows([204, 0, 0]);

    let counted = "uniform int uZero; const int STEPS = 6144;\n\
                   float count() { int n = 0; for (int i = 0; i < STEPS; i++) n += 1 + uZero; return float(n); }";
    editor.change("a.frag", &shader(counted, "count() / 10240.0, 1, 0"));
    running.shows([153, 255, 0]);
}

/// `code` makes a simulation that adds its argument to a counter in each frame, and shows the counter as red.
fn check_that_a_simulation_is_kept(project: &str, code: impl Fn(&str) -> String, show: &str) {
    let files = [("a.toml", project), ("a.frag", &code("1.0")), ("show.frag", show)];
    let (running, mut editor) = editing(&files, &["a.toml", "--paused", "--fps", "1"]);
    running.ctl("time 9");
    running.shows([10, 0, 0]);
    // The paused frame is drawn again, from the state before it.
    editor.change("a.frag", &code("20.0"));
    running.shows([29, 0, 0]);
    running.ctl("time 12");
    running.shows([89, 0, 0]);
    editor.change("a.frag", &code("20.0 +"));
    assert_eq!(running.settled(), [89, 0, 0]);
    editor.change("a.frag", &code("5.0"));
    running.shows([17, 0, 0]);
    running.ctl("time 14");
    running.shows([27, 0, 0]);
    editor.close("a.frag");
    running.shows([15, 0, 0]);

    editor.open("a.frag");
    editor.change("a.frag", &code("10.0"));
    running.shows([24, 0, 0]);
    running.ctl("time 16");
    editor.save("a.frag");
    running.until_that("the saved text", || running.ctl("status").get("unsaved").is_none());
    running.ctl("time 17");
    running.shows([54, 0, 0]);
}

#[test]
fn unsaved_text_runs_on_a_copy_of_a_target() {
    let project = "[target.t]\nformat = 'rgba32f'\nsize = [1, 1]\n\
                   [[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'\n";
    let held = "texelFetch(t, ivec2(0), 0).r";
    let code = |amount: &str| shader("uniform sampler2D t;", &format!("{held} + {amount}, 0, 0"));
    check_that_a_simulation_is_kept(project, code, &shader("uniform sampler2D t;", &format!("{held} / 255.0, 0, 0")));
}

#[test]
fn unsaved_text_runs_on_a_copy_of_a_buffer() {
    let project =
        "buffer.Count.bytes = 4\n[[pass]]\ncompute = 'a.frag'\ngroups = [1, 1, 1]\n[[pass]]\nfragment = 'show.frag'\n";
    let block = "#version 430\nlayout(std430) buffer Count { float count; };";
    let code = |amount: &str| format!("{block}\nlayout(local_size_x = 1) in;\nvoid main() {{ count += {amount}; }}\n");
    let show = format!("{block}\nout vec4 color;\nvoid main() {{ color = vec4(count / 255.0, 0, 0, 1); }}\n");
    check_that_a_simulation_is_kept(project, code, &show);
}

#[test]
fn tuned_values_outlive_unsaved_text_and_are_saved_only_if_they_fit_the_disk() {
    let (running, mut editor) = editing(&[("a.frag", &gain("0"))], &["a.frag"]);
    running.ctl("set uGain=0.4");
    editor.replace("a.frag", "range", "value = 1, range");
    running.shows([255, 0, 0]);
    editor.close("a.frag");
    running.shows([102, 0, 0]);

    editor.open("a.frag");
    editor.change("a.frag", &shader("uniform float uGain, uBlue;", "uGain, 1, uBlue"));
    running.shows([102, 255, 0]);
    assert_eq!(running.ctl("save")["saved"], 1);
    running.ctl("set uBlue=1");
    assert_eq!(running.try_ctl("save").0, 1);
    assert!(!running.folder.read("a.frag.toml").contains("uBlue"));
    editor.save("a.frag");
    running.until_that("the saved value", || running.folder.read("a.frag.toml").contains("uBlue = 1.0"));
}

#[test]
fn a_uniform_shows_its_live_value_and_can_be_given_it() {
    let (running, mut editor) = editing(&[("a.frag", &gain("0"))], &["a.frag"]);
    running.until_that("the hover", || hover_text(&mut editor, "uGain, 0").contains("In the window: `0.0`"));
    assert_eq!(actions_at(&mut editor, "uGain;"), Vec::<Value>::new());
    running.ctl("set uGain=0.25");
    running.until_that("the hover", || hover_text(&mut editor, "uGain;").contains("In the window: `0.25`"));
    let action = running.until("the action", || actions_at(&mut editor, "uGain;").pop());
    let edited = editor.edited("a.frag", &action["edit"]["changes"][editor.uri("a.frag")]);
    assert_eq!(edited, gain("0").replace("// range", "// value = 0.25, range"));

    let declarations = "struct Light { vec2 place; }; uniform Light uLight; uniform float uGain;\n\
                        float twice(float uGain) { return 2.0 * uGain; }";
    editor.change("a.frag", &shader(declarations, "uLight.place, twice(uGain)"));
    running.until_that("a member's value", || hover_text(&mut editor, "uLight.pl|ace").contains("`vec2(0.0, 0.0)`"));
    assert!(!hover_text(&mut editor, "2.0 * |uGain").contains("In the window"));
}

#[test]
fn a_code_action_opens_the_project_that_uses_a_file() {
    let project = "size = [64, 64]\n[[pass]]\nfragment = 'a.frag'\n";
    let (display, folder) = (Display::new((500, 300)), Folder::with(&[("a.frag", &flat(RED)), ("a.toml", project)]));
    let mut editor = editor_at(&display, &folder);
    editor.open("a.frag");
    let patience = std::time::Duration::from_secs(30);
    let period = std::time::Duration::from_millis(20);
    let opens_project = |action: &Value| action["title"] == "Open a.toml in a shaderpad window";
    let (action, _) =
        wait_for(patience, period, || actions_at(&mut editor, "main").pop().filter(opens_project)).unwrap();
    editor.request("workspace/executeCommand", action["command"].clone());
    // Wine leaves room for a title bar.
    wait_for(patience, period, || near(display.pixel((50, 50)), RED).then_some(())).unwrap();
    wait_for(patience, period, || actions_at(&mut editor, "main").is_empty().then_some(())).unwrap();
    assert!(
        display.command(PROGRAM).current_dir(folder.path("")).args(["ctl", "quit"]).output().unwrap().status.success()
    );
}

#[test]
fn the_selected_pixel_has_its_values_beside_the_lines() {
    let code = "#version 330 core\nout vec4 color;\nvoid main() {\n    float x = gl_FragCoord.x * 2.0;\n    float sum = 0.0;\n    \
                for (int i = 0; i < 3; i++)\n        sum += x;\n    { float sum = 9.0; x += sum; }\n    color = vec4(sum / 3.0, 0, 0, 1);\n}\n";
    let (running, mut editor) = editing(&[("a.frag", code)], &["a.frag"]);
    let hint_on = |editor: &mut LanguageClient, line: u32| {
        let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line, "character": 99 } });
        let hints = editor.at_with("textDocument/inlayHint", "a.frag", "main", json!({ "range": range }));
        hints
            .as_array()?
            .iter()
            .filter_map(|hint| hint["label"].as_str())
            .find(|label| label.contains(" = "))
            .map(String::from)
    };
    let wait_for_hint = |editor: &mut LanguageClient, line, expected: Option<&str>| {
        running.until_that(&format!("the hint {expected:?}"), || hint_on(editor, line).as_deref() == expected);
    };
    running.key("b");
    running.click((20, 120));
    editor.wait_for("workspace/inlayHint/refresh");
    wait_for_hint(&mut editor, 3, Some("x = 41.0"));
    wait_for_hint(&mut editor, 6, Some("sum = 123.0  ×3"));
    assert!(
        hover_text(&mut editor, "sum / 3")
            .contains("At pixel 20, 479, after line 7, the last of 3 runs: `sum = 123.0`")
    );

    assert!(hover_text(&mut editor, "x += |sum").contains("`sum = 9.0`"));

    running.click((100, 120));
    wait_for_hint(&mut editor, 3, Some("x = 201.0"));
    editor.replace("a.frag", "    float x = gl_FragCoord.x * 2.0", "\n    float x = gl_FragCoord.x * ");
    assert_eq!(hint_on(&mut editor, 3), None);
    editor.replace("a.frag", "* ;", "* 4.0;");
    wait_for_hint(&mut editor, 4, Some("x = 402.0"));
    running.key("b");
    wait_for_hint(&mut editor, 4, None);
}

#[test]
fn text_that_sets_no_colour_leaves_the_picture() {
    for (start, output) in [
        ("#version 330\nout vec4 color;\nvoid main() {", "color"),
        ("void main() {", "gl_FragColor"),
        ("void mainImage(out vec4 color, vec2 pixel) {", "color"),
    ] {
        let code = |color| format!("{start}\n    {output} = vec4({}, 1.0);\n}}\n", vec3(color));
        let (running, mut editor) = editing(&[("a.frag", &code(RED))], &["a.frag"]);
        editor.change("a.frag", &code(GREEN));
        running.shows(GREEN);
        for line in ["float x;".into(), format!("{output};"), format!("{output}.rgb;")] {
            editor.change("a.frag", &format!("{start}\n    {line}\n}}\n"));
            assert_eq!(running.settled(), GREEN, "{start} {line}");
        }
    }
}

#[test]
fn a_playing_simulation_misses_no_frame_while_its_code_is_typed() {
    let project = "[target.t]\nformat = 'rgba32f'\nsize = [1, 1]\n\
                   [[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'\n";
    let code = |amount: &str| shader("uniform sampler2D t;", &format!("texelFetch(t, ivec2(0), 0).r + {amount}, 0, 0"));
    let is_right = "texelFetch(t, ivec2(0), 0).r == float(uFrame + 1)";
    let show = shader("uniform sampler2D t; uniform int uFrame;", &format!("0, {is_right}, 1"));
    let (running, mut editor) =
        editing(&[("a.toml", project), ("a.frag", &code("1.0")), ("show.frag", &show)], &["a.toml"]);
    for (amount, color) in [("0.", [0, 0, 255]), ("0.5 * 2.0", [0, 255, 255]), ("1.0 / 0.", [0, 0, 255])] {
        editor.change("a.frag", &code(amount));
        running.shows(color);
        editor.change("a.frag", &code("0.5 *"));
    }
    editor.close("a.frag");
    running.shows([0, 255, 255]);
}

#[test]
fn text_that_the_file_has_held_does_not_hide_a_later_change_there() {
    let (display, folder) = (Display::new((1100, 700)), Folder::with(&[]));
    let with_comment = |color| format!("{}// café\n", flat(color));
    let in_latin_1 = |color| with_comment(color).chars().map(|letter| letter as u8).collect::<Vec<_>>();
    folder.write("a.frag", in_latin_1(RED));
    let mut editor = editor_at(&display, &folder);
    editor.open_text("a.frag", &with_comment(RED));
    editor.diagnostics("a.frag");
    // The editor reloads the file after one change, and misses the next.
    folder.write("a.frag", in_latin_1(GREEN));
    editor.change("a.frag", &with_comment(GREEN));
    editor.diagnostics("a.frag");
    folder.write("a.frag", in_latin_1(BLUE));
    let running = Running::open_on(display, folder, |command| _ = command.args(["a.frag", "--size", "400x600"]));
    running.until_that("the editor's link", || actions_at(&mut editor, "main").is_empty());
    assert_eq!((running.settled(), running.ctl("status").get("unsaved")), (BLUE, None));
}
