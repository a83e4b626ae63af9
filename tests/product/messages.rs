//! The real driver's messages, at users' places.

use crate::folder::*;

#[test]
fn errors_point_at_the_users_line_and_column() {
    for (include, place) in [
        ("float f() {\n\t\treturn   /* é */  1.0  +  oops;\n}", "2:29"),
        ("#line 10 7\nfloat f() { return oops; }", "2:20"),
        ("float f() { return gl_FragCoord.x  +  oops; }", "1:39"),
        ("#define LONG (1.0 + 2.0 + 3.0)\nfloat f() { return LONG + oops + 1.0; }", "2:27"),
        ("float f() { return 1.0 + \\\n   oops; }", "2:4"),
        ("\n#error stop", "2:"),
        ("#define M(a, b) (a + b)\nfloat g = M(1.0,\n\n2.0\n);\nfloat h;\nfloat f() { return oops; }", "7:20"),
        ("#define M(a, b) (a + b)\nfloat f() { return M(1.0,\n  oops); }", "3:3"),
        ("float f() { return  1.0  + ; }", "1:28"),
        ("float f() {\n    printf(\"x; %f\", 1.0;\n    return 1.0;\n}", "2:"),
        ("float oops();\nfloat f() { return oops(); }", "1:7"),
        ("\nin float vUv;\nfloat f() { return vUv; }", "2:10"),
        ("uniform sampler2D oops;\nfloat f() { return texture(oops, vec2(0)).r; }", "1:19"),
    ] {
        for version in ["330 core", "150"] {
            let code = shader("#include \"../lib/f.glsl\"", "vec3(f())").replace("330 core", version);
            let error =
                Folder::with(&[("src/a.frag", &code), ("lib/f.glsl", include)]).run(&["check", "src/a.frag"]).stderr;
            assert!(error.starts_with(&format!("lib/f.glsl:{place}")), "{include}: {error}");
        }
    }
}

#[test]
fn a_message_shows_its_source_line() {
    let folder = Folder::with(&[("a.frag", &shader("float x = oops;", "vec3(x)")), ("a.toml", "sise = [1, 1]")]);
    assert!(folder.run(&["check", "a.frag"]).stderr.contains("2 | float x = oops;\n  |           ^^^^\n"));
    assert!(folder.run(&["check", "a.toml"]).stderr.contains("1 | sise = [1, 1]\n  | ^^^^\n"));
}

#[test]
fn an_unsupported_version_is_blamed_on_the_users_file_alone() {
    let outcome = Folder::with(&[("a.frag", "\n#version 999\nvoid main() {}")]).run(&["check", "a.frag"]);
    assert!(outcome.stderr.starts_with("a.frag:2:1: error") && !outcome.stderr.contains(".vert"), "{}", outcome.stderr);
}

#[test]
fn warnings_are_kept_even_when_the_driver_has_cached_the_shader() {
    let folder = Folder::with(&[("a.frag", &shader("#extension GL_NO_such_thing : warn", "vec3(1)"))]);
    let cache = folder.path("cache");
    for _ in 0..2 {
        let outcome = folder.run_with(&["check", "a.frag"], &[("XDG_CACHE_HOME", cache.to_str().unwrap())]);
        assert!(
            outcome.status == 0 && outcome.stderr.starts_with("a.frag:2:") && outcome.stderr.contains(": warning: "),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_copied_project_that_draws_another_shader_is_refused() {
    let folder =
        Folder::with(&[("a.frag", &flat(RED)), ("b.frag", "broken"), ("b.frag.toml", "[[pass]]\nfragment = 'a.frag'")]);
    assert!(folder.first_error(&["b.frag"]).ends_with("the project of `b.frag`, but no pass draws that"));
}

#[test]
fn no_message_of_a_long_log_is_lost() {
    let lines: String =
        (0..80).map(|index| format!("float f{index}() {{ float x = missing{index}; return 1.0; }}\n")).collect();
    let stderr = Folder::with(&[("a.frag", &shader(&lines, "vec3(1)"))]).run(&["check", "a.frag"]).stderr;
    assert!((0..80).all(|index| stderr.contains(&format!("a.frag:{}:", index + 2))));
}

#[test]
fn a_lookalike_character_in_a_project_is_named() {
    for (text, code) in [
        ("size =\u{a0}[1, 1]", "U+00A0"),
        ("size\u{a0}= [1, 1]", "U+00A0"),
        ("[[pass]]\nfragment = “a.frag”", "U+201C"),
        ("uniforms.u = −1", "U+2212"),
    ] {
        let error = Folder::with(&[("a.toml", text)]).first_error(&["a.toml"]);
        assert!(error.contains(code), "{text}: {error}");
    }
}
