//! How a dialect is told, and the precision of ES code.

use crate::dialects::{fifth, main_image, pass, shadertoy};
use crate::folder::*;

/// Plain GLSL ignores this alpha. Taken for glslViewer's, it is half as bright.
fn translucent(declarations: &str, statements: &str) -> String {
    format!(
        "#version 330 core\nuniform float u_time;\n{declarations}\nout vec4 color;\n\
         void main() {{ {statements}\ncolor = vec4(0.8, 0.4, u_time, 0.5); }}\n"
    )
}

fn color_of(code: &str) -> [u8; 3] {
    Folder::with(&[("a.frag", code)]).color(&["a.frag"])
}

#[test]
fn comments_and_dead_code_choose_no_dialect() {
    let clues = [
        "uniform sampler2D u_tex;",
        "varying vec2 v_texcoord; uniform float time;",
        "in vec4 v_color;",
        "uniform float fGlobalTime; uniform vec2 v2Resolution;",
        "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime); }",
        "void old() { gl_FragColor = texture2D(a, b); }",
    ];
    let wrappers = ["/* @ */", "/*\n@\n*/", "// @", "#if 0\n@\n#endif", "#ifdef NEVER\n@\n#endif", "#define UNUSED @"];
    for wrapper in wrappers {
        let declarations = clues.map(|clue| wrapper.replace('@', clue)).join("\n#undef UNUSED\n");
        assert_eq!(color_of(&translucent(&declarations, "")), [204, 102, 0], "{wrapper}");
    }
}

#[test]
fn a_comment_that_looks_like_a_header_is_only_a_comment_in_complete_code() {
    for header in [r#"/*{ "DESCRIPTION": "a note", "INPUTS": [] }*/"#, r#"/*{ "pixelRatio": 2 }*/"#] {
        assert_eq!(color_of(&format!("{header}\n{}", translucent("", ""))), [204, 102, 0]);
        assert_eq!(color_of(&format!("{header}\n{}", main_image("0, iResolution.x / 255., 0, 1"))), [0, 4, 0]);
    }
}

#[test]
fn a_block_of_code_in_a_comment_is_no_header() {
    let code = "uniform vec2 u_resolution;\n#define RENDERSIZE u_resolution\n/* { PASSES = 2; } */\n\
        void main() { gl_FragColor = vec4(0, RENDERSIZE.x / 255., 0, 1); }";
    assert_eq!(color_of(code), [0, 4, 0]);
    let code = code.replace("u_resolution", "resolution");
    assert_eq!(color_of(&code), [0, 4, 0]);
}

#[test]
fn locals_members_and_strings_choose_no_dialect() {
    let cases = [
        ("", "vec4 v_color = vec4(1), v_position = v_color;"),
        ("float f(in vec2 v_texcoord) { return v_texcoord.x; }\nstruct S { vec3 v_normal; };", ""),
        ("vec4 texture2D(sampler2D s, vec2 p) { return texture(s, p); }", "float textureCube = 1.0;"),
        ("", "printf(\"gl_FragColor varying v_color mainImage\");"),
    ];
    for (declarations, statements) in cases {
        assert_eq!(color_of(&translucent(declarations, statements)), [204, 102, 0], "{declarations}{statements}");
    }
}

#[test]
fn live_clues_still_choose_theirs() {
    for declarations in ["uniform sampler2D u_tex;", "in vec4 v_color;", "#if 1\nin vec2 v_texcoord;\n#endif"] {
        assert_near(color_of(&translucent(declarations, "")), [102, 51, 0]);
    }
}

#[test]
fn what_is_not_live_hides_no_dialect() {
    let sandbox = "/* uniform float u_time; */\n#if 0\nuniform vec2 u_mouse;\n#endif\nuniform sampler2D backbuffer;\n\
        void main() { gl_FragColor = texture2D(backbuffer, vec2(0)) + vec4(10.0 / 255.0); }";
    let only_for_webgl = "#ifdef GL_ES\nuniform float time;\n#endif\nvoid main() { gl_FragColor = vec4(time / 5.0); }";
    let toy = format!("#define UNUSED void main() {{}}\n{}", main_image("iTime / 5."));
    let parameter = "float f(float iTime) { return iTime / 5.; }\nvoid main() { gl_FragColor = vec4(f(iTime)); }";
    for code in [sandbox, only_for_webgl, &toy, parameter] {
        assert_near(fifth(&Folder::with(&[("a.frag", code)]), &["a.frag"]), [51; 3]);
    }
}

#[test]
fn a_comment_in_shadertoys_json_is_named_as_the_cause() {
    let json = shadertoy("a", &[pass("image", 37, &main_image("1"), &[])]).to_string();
    let cases = [
        (format!("// saved today\n{json}"), 1),
        (format!("\n/* a\nb */ [{json}]"), 2),
        (format!("{json}\n// the end"), 2),
        (json.replacen('{', "{\n\n/* mine */", 1), 3),
    ];
    for (text, line) in cases {
        let error = Folder::with(&[("a.json", &text)]).first_error(&["a.json"]);
        assert!(error.starts_with(&format!("a.json:{line}:")) && error.contains("cannot have comments"), "{error}");
    }
}

/// 16 bits cannot tell 4097 from 4096, and cannot hold 70,000.
#[test]
fn es_code_gets_32_bits() {
    let fragment = |start: &str, kind: &str| {
        format!(
            "#version 300 es\n{start}\nuniform {kind} big;\nout vec4 color;\n\
             void main() {{ {kind} sum = big + {kind}(1); color = vec4(0, fract(float(sum) / 2.0) * 2.0, big * big > {kind}(70000), 1); }}"
        )
    };
    let old = "precision mediump float; uniform lowp float big;\n\
        void main() { float sum = big + 1.0; gl_FragColor = vec4(0, fract(float(sum) / 2.0) * 2.0, big * big > 70000.0, 1); }";
    let sources = [
        fragment("precision mediump float;", "float"),
        fragment("precision lowp float;", "float"),
        fragment("precision highp float;", "int"),
        fragment("#define LEVEL mediump\nprecision LEVEL float;", "float"),
        fragment("#include \"level.glsl\"", "float"),
        format!("#version 100\n{old}"),
        old.into(),
    ];
    for source in sources {
        let folder = Folder::with(&[("a.frag", &source), ("level.glsl", "precision mediump float;")]);
        assert_eq!(folder.color(&["a.frag", "--set", "big=4096"]), [0, 255, 255], "{source}");
    }
}

#[test]
fn es_vertex_stages_and_samplers_get_32_bits() {
    let vertex = "#version 300 es\nprecision mediump float;\nuniform float big;\nin vec2 aPosition;\nout float odd;\n\
        void main() { odd = fract((big + 1.0) / 2.0) * 2.0; gl_Position = vec4(aPosition, 0, 1); }";
    let fragment = "#version 300 es\nprecision highp float;\nuniform sampler2D data;\nin float odd;\nout vec4 color;\n\
        void main() { color = vec4(odd, fract(texture(data, vec2(0)).r / 2.0) * 2.0, 0, 1); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment), ("data.frag", &shader("", "vec3(4097)"))]);
    let project = "size = [2, 2]\n[uniforms]\nbig = 4096\n[target.data]\nformat = 'rgba32f'\n\
        [[pass]]\nfragment = 'data.frag'\ntarget = 'data'\n[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'";
    assert_eq!(folder.draw(project, &[]).pixel(0, 0), [255, 255, 0]);
}
