//! The commands' results, statuses and advice.

use serde_json::{Value, json};
use shaderpad::project::preset::PRESETS;

use crate::folder::*;

#[test]
fn new_writes_each_preset_whole_and_never_overwrites() {
    let folder = Folder::with(&[]);
    for name in PRESETS.iter().map(|preset| preset.name) {
        assert_eq!(folder.run(&["new", name, "--from", name]).status, 0);
        let original = folder.render(&[&preset(name), "--size", "96x64", "--time", "0.05"]);
        folder.render(&[name, "--size", "96x64", "--time", "0.05"]).assert_is(|x, y| original.pixel(x, y));
        assert_eq!(folder.run(&["check", name]).stderr, "");
    }
    assert_eq!(
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/projects"))
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().is_file())
            .count(),
        PRESETS.len()
    );

    folder.write("mine/grid.frag", "precious");
    assert_eq!(folder.run(&["new", "mine", "--from", "grid"]).status, 1);
    assert_eq!(
        (folder.read("mine/grid.frag").as_str(), folder.path("mine/project.toml").exists()),
        ("precious", false)
    );
}

#[test]
fn check_gives_a_line_of_json_for_each_file() {
    let folder = Folder::with(&[
        ("good.frag", &flat(RED)),
        ("bad.frag", &shader("#include \"lib/x.glsl\"", "vec3(0)")),
        ("lib/x.glsl", "\nfloat x =  oops;"),
    ]);
    let outcome = folder.run(&["check", "bad.frag", "good.frag", "gone.toml", "--json"]);
    let lines: Vec<Value> = outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((outcome.status, lines.len()), (1, 3));
    let first = &lines[0]["diagnostics"][0];
    assert_eq!(
        json!([lines[0]["ok"], first["severity"], first["file"], first["line"], first["column"]]),
        json!([false, "error", "lib/x.glsl", 2, 12])
    );
    assert_eq!(lines[1], json!({"file": "good.frag", "ok": true, "diagnostics": []}));
    assert_eq!(lines[2]["diagnostics"][0]["file"], "gone.toml");
}

#[test]
fn a_wrong_call_has_status_2_and_a_fault_status_1() {
    let folder = Folder::with(&[("a.frag", &flat(RED)), ("bad.frag", "nonsense"), ("kept.png", "earlier")]);
    for (arguments, status, text) in [
        ("render a.frag", 2, "--output"),
        ("render a.frag -o a.tif", 2, ".png"),
        ("render a.frag -o a.gif", 2, "a video needs `--frames"),
        ("render a.frag -o a.mp4 --duration 1 --resume", 2, "only numbered frames"),
        ("render a.frag -o a.jpg --depth 16", 2, "16 bits are for"),
        ("render a.frag -o a.png --size 0x4", 2, "from 1 to 65535"),
        ("render a.frag -o a.png --time nan", 2, "expected a number"),
        ("render a.frag -o a.png --set uNone=1", 2, "no shader declares a uniform named `uNone`"),
        ("new x --from nothing", 2, "grid"),
        ("render a.frag -o no/a.png", 1, "no/a.png: error: cannot write this: its folder does not exist"),
        ("render bad.frag -o kept.png", 1, "bad.frag:1:"),
        ("chekc", 1, "did you mean `shaderpad check`?"),
    ] {
        let outcome = folder.run(&arguments.split(' ').collect::<Vec<_>>());
        assert_eq!((outcome.status, outcome.stderr.contains(text)), (status, true), "{arguments}: {}", outcome.stderr);
    }
    assert_eq!(folder.read("kept.png"), "earlier");
}

#[test]
fn with_no_display_the_window_names_the_commands_that_need_none() {
    let folder = Folder::with(&[("a.frag", &flat(RED))]);
    for environment in [&[][..], &[("DISPLAY", "/no/such/socket:0")]] {
        let outcome = folder.run_with(&["a.frag"], environment);
        assert_eq!(
            (outcome.status, outcome.stderr.contains("shaderpad render a.frag")),
            (1, true),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn doctor_describes_the_driver_or_says_what_to_install() {
    let folder = Folder::with(&[("a.frag", &flat(RED))]);
    let healthy = folder.run(&["doctor"]);
    assert!(
        healthy.status == 0 && healthy.stdout.contains("GLSL") && healthy.stdout.contains("there is no display"),
        "{}",
        healthy.stdout
    );

    let no_driver = [("__EGL_VENDOR_LIBRARY_FILENAMES", "/no/such.json")];
    for outcome in [folder.run_with(&["doctor"], &no_driver), folder.run_with(&["check", "a.frag"], &no_driver)] {
        assert_eq!((outcome.status, (outcome.stdout + &outcome.stderr).contains("apt install libegl1")), (1, true));
    }
}

#[test]
fn frames_are_numbered_and_an_input_is_never_replaced() {
    let project = "size = [4, 4]\ntexture.t.file = 'in.png'\n[[pass]]\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.frag", &shader("uniform float uTime;", "vec3(uTime)")), ("a.toml", project)]);
    folder.paint("in.png", (1, 1), |_, _| opaque(RED));
    let outcome = folder.run(&["render", "a.toml", "--frames", "1..3", "--fps", "5", "-o", "f%03d.png", "--stats"]);
    assert_eq!(serde_json::from_str::<Value>(&outcome.stdout).unwrap()["frames"], 2);
    assert_eq!(["f001.png", "f002.png"].map(|name| Picture::read(&folder.path(name)).pixel(0, 0)[0]), [51, 102]);
    assert_eq!(folder.run(&["render", "a.toml", "--frames", "1..3", "-o", "f.png"]).status, 2);
    assert!(folder.run(&["render", "a.toml", "-o", "./in.png"]).stderr.contains("the project reads this file"));
}
