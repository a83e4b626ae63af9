//! Files as people really save them, and `#include` through the real driver.

use crate::folder::*;
use crate::harness::vec3;

#[test]
fn any_way_of_saving_gives_the_same_picture() {
    let code = shader("// café \\\n  more\n#include \"Lib 库\\Color.glsl\"", "COLOR");
    let include = format!("#define COLOR \\\n {} /* é */\n", vec3(GREEN));
    let project = "# é\n[[pass]]\nfragment = '我的 shaders\\a.frag'\n";
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
    type Way<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let ways: [Way; 7] = [
        &|text| text.into(),
        &|text| format!("\u{feff}{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.trim_end().replace('\n', "\r").into(),
        &|text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
        &|text| text.split('é').map(str::as_bytes).collect::<Vec<_>>().join(&0xe9),
    ];
    for way in ways {
        let folder = Folder::with(&[]);
        for (name, text) in
            [("项目.toml", project), ("我的 shaders/a.frag", &code), ("我的 shaders/lib 库/color.glsl", &include)]
        {
            folder.write(name, way(text));
        }
        assert_near(folder.color(&["项目.toml"]), GREEN);
    }
}

#[test]
fn no_break_spaces_are_spaces() {
    let code = shader("uniform vec3 c; // value = [0, 1, 0]", "c").replace(' ', "\u{a0}");
    assert_eq!(Folder::with(&[("a.frag", &code)]).color(&["a.frag"]), [0, 255, 0]);
}

#[test]
fn includes_work_as_in_c() {
    let head = "#extension GL_GOOGLE_include_directive : require\n#include <r.glsl>\n#include <r.glsl>\n#include \"g.glsl\"\n#include \"g.glsl\"\n\
                // #include \"none\"\n#if 0\n#include \"none\"\n#endif\n#include \"b.glsl\"";
    let folder = Folder::with(&[
        ("a.toml", "include = ['lib']\n[[pass]]\nfragment = 'a.frag'"),
        ("a.frag", &shader(head, "r(), g(), b()")),
        ("lib/r.glsl", "#version 450\n#pragma once\nfloat r() { return 0.2; }"),
        ("g.glsl", "#ifndef G\n#define G\n#include \"g.glsl\"\nfloat g() { return 0.4; }\n#endif"),
        ("more/b.glsl", "float b() { return 0.6; }"),
    ]);
    assert_near(folder.color(&["a.toml", "-I", "more"]), [51, 102, 153]);
    folder.write("more/b.glsl", "#include \"b.glsl\"");
    assert!(
        folder
            .first_error(&["a.toml", "-I", "more"])
            .contains("include cycle: a.frag:11 -> more/b.glsl:1 -> more/b.glsl")
    );
}

#[test]
fn a_pipe_is_refused_not_waited_for() {
    let folder = Folder::with(&[("a.frag", "#include \"pipe\"")]);
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    assert!(
        folder
            .first_error(&["a.frag"])
            .starts_with("a.frag:1:10: error: cannot read `pipe`: it is a folder, a device or a pipe")
    );
}
