//! `convert`, and `check` of many files.

use std::os::unix::fs::PermissionsExt;

use crate::dialects::{FIFTH, ISF, SPRJ, VIEWER, counting, shadered};
use crate::folder::*;

#[test]
fn a_converted_project_stands_alone_and_draws_the_same() {
    for files in [&["a.json"][..], &["a.fs"], &["a.frag", "photo.png"], &["a.sprj"], &["plain.frag"]] {
        let (folder, elsewhere) = (shadered(), Folder::with(&[]));
        for (name, text) in [("a.json", &*counting()), ("a.fs", ISF), ("a.frag", VIEWER), ("plain.frag", &flat(RED))] {
            folder.write(name, text);
        }
        folder.paint("photo.png", (7, 1), |_, _| opaque(GREEN));
        let original = folder.color(&[files, &FIFTH].concat());
        let outcome = folder.run(&[&["convert"], files, &["-o", elsewhere.path("new").to_str().unwrap()]].concat());
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        drop(folder);
        assert_eq!(elsewhere.color(&[&["new"][..], &FIFTH].concat()), original, "{files:?}");
        assert_eq!(elsewhere.read("new/project.toml").contains("Zoë"), matches!(files[0], "a.json" | "a.fs"));
    }
}

#[test]
fn names_in_a_file_steer_no_write_and_nothing_is_replaced() {
    let folder = shadered();
    folder.write("deep/er/a.sprj", SPRJ.replace("shaders\\", "..\\..\\shaders\\").replace("Flat", "../../../x"));
    folder.write(".git/HEAD", "");
    assert_eq!(folder.run(&["convert", "deep/er/a.sprj", "-o", "to/new"]).status, 0);
    assert_eq!(std::fs::read_dir(folder.path("to")).unwrap().count(), 1);
    assert_eq!(folder.read("to/new/shaders/a.frag"), folder.read("shaders/a.frag"));
    folder.write("to/new/shaders/a.frag", "mine");
    assert_ne!(folder.run(&["convert", "deep/er/a.sprj", "-o", "to/new"]).status, 0);
    assert_eq!(folder.read("to/new/shaders/a.frag"), "mine");
}

#[test]
fn check_outlives_a_file_that_crashes_or_hangs() {
    let script = "#!/bin/sh\nif grep -q hang 0; then sleep 9; else kill -KILL $PPID; fi";
    let folder = Folder::with(&[
        ("a.frag", &flat(RED)),
        ("crash.hlsl", "crash"),
        ("hang.hlsl", "hang"),
        ("bin/glslang", script),
    ]);
    std::fs::set_permissions(folder.path("bin/glslang"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    let arguments = ["check", "--jobs", "1", "--timeout", "5", "crash.hlsl", "a.frag", "hang.hlsl", "a.frag"];
    let outcome = folder.run_with(&arguments, &[("PATH", &path)]);
    assert_eq!(outcome.stdout, "crash.hlsl: failed\na.frag: ok\nhang.hlsl: failed\na.frag: ok\n");
    assert!(outcome.status == 1 && outcome.stderr.contains("crash") && outcome.stderr.contains("after 5 s"));
}
