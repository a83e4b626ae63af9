//! Our messages and the real driver's, at users' places.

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
        ("float f() { return  1.0  + ; }", "1:27"),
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

/// Each message of `check --json`, as `line:column severity: text`, with its notes after a bar.
fn report(files: &[(&str, &str)]) -> Vec<String> {
    let stdout = Folder::with(files).run(&["check", "--json", files[0].0]).stdout;
    let result: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    let one = |message: &serde_json::Value| {
        let text = |key: &str| message[key].as_str().unwrap().to_owned();
        format!("{}:{} {}: {}", message["line"], message["column"], text("severity"), text("message"))
    };
    let with_notes = |message: &serde_json::Value| {
        let notes = message["notes"].as_array().unwrap();
        std::iter::once(message).chain(notes).map(one).collect::<Vec<_>>().join(" | ")
    };
    result["diagnostics"].as_array().unwrap().iter().map(with_notes).collect()
}

#[track_caller]
fn assert_report_starts(files: &[(&str, &str)], starts: &[&str]) {
    let found = report(files);
    let is_same = found.len() == starts.len() && found.iter().zip(starts).all(|(text, start)| text.starts_with(start));
    assert!(is_same, "{found:#?}");
}

#[test]
fn three_mistakes_give_three_errors() {
    let code = "#version 330 core
out vec4 result;
float disc(vec3 p) { return length(p); }
void main() {
    vec2 at = gl_FragCoord.xy;
    float d = disc(at);
    vec3 tint = mix(vec3(0), vec3(1), at);
    tnit = vec3(d);
    result = vec4(tint, 1.0);
}";
    assert_report_starts(&[("a.frag", code)], &["6:20 error: `disc` takes a `vec3`", "7:39 error: ", "8:5 error: "]);
}

#[test]
fn syntax_errors_and_others_are_told_together() {
    let code = "#version 330 core
out vec4 result;
void main() {
    float a = 1.0
    vec3 b = vec3(sin(a, a, a);
    if (a > 0.0) {
        b.x = missing;
    result = vec4(b, a);
}";
    let expected = [
        "4:18 error: `;` is missing",
        "5:24 error: `)` is missing | 5:22 note: to close this `(`",
        "7:15 error: ",
        "7:23 error: `}` is missing | 6:18 note: to close this `{`",
    ];
    assert_report_starts(&[("a.frag", code)], &expected);
}

#[test]
fn a_mistake_in_a_macro_is_told_once_with_both_places() {
    for (body, error, note) in
        [("x * gian", "4:20 error: ", "3:18 note:"), ("(x * 2.0", "4:21 error: `)`", "3:14 note: its other bracket is")]
    {
        let declarations =
            format!("\n#define M(x) {body}\nfloat f() {{ return M(1.0); }}\nfloat g() {{ return M(2.0); }}");
        let found = report(&[("a.frag", &shader(&declarations, "vec3(f() + g())"))]);
        let has_note = found[0].contains(&format!("| {note} in this macro"));
        assert!(found.len() == 1 && found[0].starts_with(error) && has_note, "{found:#?}");
    }
}

#[test]
fn the_drivers_error_stays_if_it_is_about_something_else() {
    let code = shader("layout(location = -1) out vec4 other;\nfloat f() { return oops; }", "vec3(f())");
    assert_report_starts(&[("a.frag", &code)], &["2:", "3:20 error: "]);
}

#[test]
fn a_broken_include_of_two_passes_is_told_once() {
    let files = [
        ("a.toml", "[[pass]]\nfragment = 'a.frag'\n[[pass]]\nfragment = 'b.frag'"),
        ("a.frag", &shader("float gain;\n#include \"lib.glsl\"", "vec3(f())")),
        ("b.frag", &shader("#include \"lib.glsl\"", "vec3(f())")),
        ("lib.glsl", "float f() { return gian; }"),
    ];
    assert_report_starts(&files, &["1:20 error: "]);
}

#[test]
fn ported_code_is_told_of_in_its_own_names() {
    for statement in ["vec2 sample = 1.0 sample;", "float sample = vec2(0);", "gl_FragColor = vec2(0);"] {
        let code = format!("uniform float u_time;\nvoid main() {{\n{statement}\ngl_FragColor = vec4(u_time); }}");
        let found = report(&[("a.frag", &code)]).join("\n");
        assert!(found.starts_with("3:") && !found.contains("_renamed") && !found.contains("shaderpad_"), "{found}");
    }
}

#[test]
fn notes_stand_under_their_message_in_the_terminal() {
    let stderr = Folder::with(&[("a.frag", &shader("float x = sin(1.0;", "vec3(x)"))]).run(&["check", "a.frag"]).stderr;
    assert!(
        stderr.starts_with("a.frag:2:18: error: `)` is missing\n") && stderr.contains("to close this `(`"),
        "{stderr}"
    );
}

#[test]
fn a_misspelt_input_of_shadertoy_gets_a_suggestion() {
    for (typed, meant) in
        [("iResolutoin", "iResolution"), ("iTiem", "iTime"), ("itime", "iTime"), ("ichannel1", "iChannel1")]
    {
        let found = report(&[("a.frag", &format!("void mainImage(out vec4 o, vec2 u) {{\no = vec4({typed}); }}"))]);
        assert!(found.len() == 1 && found[0].ends_with(&format!("did you mean `{meant}`?")), "{found:#?}");
    }
}

#[test]
fn a_wrong_body_is_blamed_once_whatever_it_does_to_each_call() {
    let uses = ["float a = M * 2.0;", "float b = sin(M) + 1.0;", "vec2 c = vec2(M, 1);"];
    for (body, message) in [("3.14;", "macro's `;` is extra"), ("= 3.14", "macro's `=` is extra")] {
        for first in 0..uses.len() {
            let code = format!("#define M {body}\nvoid f() {{\n{}\n}}", uses[first..].join("\n"));
            let found = report(&[("a.frag", &shader(&code, "vec3(1)"))]);
            assert!(found.len() == 1 && found[0].contains(message) && found[0].contains("| 2:"), "{found:#?}");
        }
    }
    // With the operator before it, the `=` would make valid code of another meaning.
    for statement in ["a = M;", "a * M;"] {
        let code = shader(&format!("#define M = 3.14\nvoid f(float a) {{\n{statement}\n}}"), "vec3(1)");
        assert_report_starts(&[("a.frag", &code)], &["4:5 error: this macro's `=` is extra"]);
    }
    let code = "#define S(x) ((x)*(x)\nvoid f() {\nfloat a = S(2.0);\nfloat b = sin(S(a)) + 1.0;\n}";
    assert_report_starts(&[("a.frag", &shader(code, "vec3(1)"))], &["4:12 error: `)` is missing | 2:14"]);
}

#[test]
fn a_sound_macro_hides_no_error() {
    let code = "#define M 3.14\nvoid f() {\nfloat a = M\nfloat b = sin(M;\n}";
    assert_report_starts(&[("a.frag", &shader(code, "vec3(1)"))], &["4:12 error: `;` is", "5:16 error: `)` is"]);
}

#[test]
fn a_wrong_head_is_not_told_again_at_each_call() {
    let callers = "float g(vec3 p) { return scene(p) + scene(-p); }\nfloat h(vec3 p) { return scene(p); }";
    for (head, error) in
        [("Scene(vec3 p)", "2:7 error: this declares `Scene`"), ("scene(vec2 p)", "3:32 error: `scene` takes a `vec2`")]
    {
        let code = shader(&format!("float {head} {{ return p.x; }}\n{callers}"), "vec3(1)");
        assert_report_starts(&[("a.frag", &code)], &[error]);
    }
}

#[test]
fn common_slips_are_named() {
    for (declarations, start, end) in [
        ("#define radius 1.0\nfloat radius = 1.0;", "3:7 error: `radius` is a macro", "2:16 note: in this macro"),
        ("#define radius 1.0\nvoid f(float radius) {}", "3:14 error: `radius` is a macro", "in this macro"),
        ("float f() { float smooth = 0.5; return smooth; }", "2:19 error: `smooth` is a keyword", "name"),
        ("float f() { 1.0; }", "2:7 error: `f` must return", "has no `return`"),
        ("void f() { for (;;) brake; }", "2:21 error: ", "did you mean `break`?"),
    ] {
        let found = report(&[("a.frag", &shader(declarations, "vec3(1)"))]);
        assert!(found.len() == 1 && found[0].starts_with(start) && found[0].ends_with(end), "{found:#?}");
    }
    for (right, wrong, error) in [
        ("main", "Main", "4:6 error: this shader has no `main`"),
        ("main()", "main", "4:10 error: `()` is missing"),
        ("#version", "version", "1:1 error: `#` is missing"),
    ] {
        assert_report_starts(&[("a.frag", &flat(RED).replace(right, wrong))], &[error]);
    }
    assert_report_starts(&[("a.frag", &shader("float sample, buffer;", "vec3(1)"))], &[]);
}

#[test]
fn mistakes_in_directives_and_calls_of_macros_are_told_together() {
    let code = "#defin A 1.0\n#define S(x) x\nfloat a = S(1.0, 2.0);\n#inclde \"x\"\nfloat b = S(1.0, 2.0);";
    let expected = [
        "2:1 error: there is no directive",
        "4:11 error: the macro",
        "5:1 error: there is no",
        "6:11 error: the macro",
    ];
    assert_report_starts(&[("a.frag", &shader(code, "vec3(1)"))], &expected);
}

#[test]
fn a_wrong_macro_hides_only_the_errors_that_may_follow_from_it() {
    let code = "#defin A 1.0\n#define S(x, y) x + y\nfloat a = A;\nfloat b = S(1.0);\nfloat c = vec2(a);";
    let expected = ["2:1 error: there is no directive", "5:11 error: the macro", "6:11 error: "];
    assert_report_starts(&[("a.frag", &shader(code, "vec3(b)"))], &expected);
    for (wrong, error) in
        [("#if 1.0\nfloat a;\n#endif", "2:1 error: "), ("#define S(x) x\nfloat a = S(1.0;", "3:11 error: ")]
    {
        assert_report_starts(&[("a.frag", &shader(wrong, "vec3(a)"))], &[error]);
    }
}
