//! Pictures, against values worked out here.

use std::time::Duration;

use shaderpad::gl::Headless;
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{Renderer, Request};

use crate::folder::*;

#[test]
fn the_grid_is_exact_at_any_size() {
    let folder = Folder::with(&[]);
    let default = folder.render(&[&preset("grid")]);
    assert_eq!(default.size, (1280, 720));
    default.assert_is(|x, y| grid((1280, 720), x, y));
    for size in [(333, 421), (640, 333), (1, 1), (4001, 6)] {
        folder
            .render(&[&preset("grid"), "--size", &format!("{}x{}", size.0, size.1)])
            .assert_is(|x, y| grid(size, x, y));
    }
}

#[test]
fn the_picture_is_upright_linear_and_opaque() {
    let code = "#version 330\nin vec2 vUv; out vec4 c; void main() { c = vec4(vUv, 0.5 * dFdy(gl_FragCoord.y), 0.0); }";
    let folder = Folder::with(&[("a.frag", code), ("a.toml", "size = [20, 10]\n[[pass]]\nfragment = 'a.frag'")]);
    let picture = folder.render(&["a.toml"]);
    assert_eq!(picture.size, (20, 10));
    picture.assert_is(|x, y| bytes([(f64::from(x) + 0.5) / 20.0, (f64::from(y) + 0.5) / 10.0, 0.5]));
}

#[test]
fn passes_blend_in_order_and_touch_each_pixel_once() {
    let code = "#version 330\nuniform vec4 u; out vec4 c; void main() { c = u; }";
    let folder = Folder::with(&[("a.frag", code)]);
    let (under, over, alpha) = ([0.2, 0.4, 0.6], [0.4, 0.2, 0.1], 0.25);
    type Formula<'a> = &'a dyn Fn(f64, f64) -> f64;
    let formulas: [(&str, Formula); 5] = [
        ("none", &|_, over| over),
        ("alpha", &|under, over| over * alpha + under * (1.0 - alpha)),
        ("premultiplied", &|under, over| over + under * (1.0 - alpha)),
        ("add", &|under, over| over + under),
        ("multiply", &|under, over| over * under),
    ];
    for (blend, formula) in formulas {
        let first =
            "[[pass]]\nfragment = 'a.frag'\nclear = [0.1, 0.2, 0.2]\nblend = 'add'\nuniforms.u = [0.1, 0.2, 0.4, 1]";
        folder.write(
            "a.toml",
            format!("{first}\n[[pass]]\nfragment = 'a.frag'\nblend = '{blend}'\nuniforms.u = [{over:?}, {alpha}]"),
        );
        let expected = bytes([0, 1, 2].map(|index| formula(under[index], over[index])));
        folder.render(&["a.toml", "--size", "601x203"]).assert_is(|_, _| expected);
    }
}

#[test]
fn a_vertex_stage_of_ones_own_gets_the_triangle_over_black() {
    let vertex = "#version 330\nin vec2 aPosition; in vec2 aUv; out float v; void main() { v = aUv.x; gl_Position = vec4(aPosition + vec2(1, 0), 0, 1); }";
    let folder = Folder::with(&[
        ("a.vert", vertex),
        ("a.frag", &shader("in float v;", "v, 1, 0")),
        ("a.toml", "[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'"),
    ]);
    let expected = |x: u32, _| if x < 4 { [0; 3] } else { bytes([(f64::from(x) - 3.5) / 8.0, 1.0, 0.0]) };
    folder.render(&["a.toml", "--size", "8x8"]).assert_is(expected);
}

#[test]
fn frag_coord_counts_the_pictures_pixels_in_every_version_and_at_any_scale() {
    let headless = Headless::new().unwrap();
    let mut renderer = Renderer::new(&headless.gl, Duration::from_secs(1)).unwrap();
    let modern = "out vec4 c; void main() { c = vec4(gl_FragCoord.xy / 8.0, 0, 1); }";
    let old = "#ifdef GL_ES\nprecision mediump float;\n#endif\nvoid main() { gl_FragColor = vec4(gl_FragCoord.xy / 8.0, 0, 1); }";
    for code in [
        modern.to_owned(),
        format!("#version 300 es\nprecision highp float;\n{modern}"),
        format!("#version 100\n{old}"),
        format!("#version 120\n{old}"),
        format!("#version 330\n#if 0\nfloat skipped;\n#endif\n#extension GL_ARB_gpu_shader5 : enable\n{modern}"),
        format!("#version 330\nin vec4 gl_FragCoord;\n{modern}"),
        "#version 330\n#define P gl_FragCoord.xy\nvec2 p = P; out vec4 c; void main() { c = vec4(p / 8.0, 0, 1); }"
            .to_owned(),
    ] {
        let folder = Folder::with(&[("a.frag", &code)]);
        let pipeline = Playground::new(&headless.gl, Options::of(&folder.path("a.frag")))
            .unwrap()
            .build()
            .unwrap()
            .0
            .pipeline
            .expect(&code);
        for (scale, centre) in [(1.0, 0.5), (0.25, 2.0)] {
            let inputs = Inputs::offline(glam::uvec2(8, 8), 0.0, 60.0, None);
            let frame = renderer.draw(Request { scale, ..Request::untuned(pipeline.clone(), inputs) }, None).unwrap();
            assert_near(
                *renderer.read(&frame.picture).first_chunk().unwrap(),
                bytes([centre / 8.0, centre / 8.0, 0.0]),
            );
        }
    }
}

/// The first frame is drawn in slices and later ones whole, which takes another way through a software driver.
#[test]
fn a_shader_of_nothing_but_uniforms_fills_every_tile_of_every_frame() {
    let code = shader("uniform mat2 m = mat2(0, 0, 0.6, 0);", "m[1][0], m[0][1], 1");
    let folder = Folder::with(&[("a.frag", &code)]);
    folder.succeed("render a.frag --size 400x400 --frames 0..4 -o %d.png");
    (0..4).for_each(|frame| Picture::read(&folder.path(&format!("{frame}.png"))).assert_is(|_, _| [153, 0, 255]));
}

#[test]
fn a_later_branch_may_ask_the_driver_for_an_extension() {
    let code = shader("#if 0\n#elif GL_ARB_texture_rectangle\n#include \"c.glsl\"\n#endif", "C");
    let folder = Folder::with(&[("a.frag", &code), ("c.glsl", "#define C vec3(0, 0.4, 1)")]);
    folder.render(&["a.frag", "--size", "2x2"]).assert_is(|_, _| [0, 102, 255]);
}

/// Green if the condition holds.
fn verdict(condition: &str) -> String {
    format!("({condition}) ? vec3(0, 1, 0) : vec3(1, 0, 0)")
}

#[test]
fn line_and_file_macros_count_the_users_lines() {
    let library = "// a comment\n\n#define HERE __LINE__\nconst int included = __LINE__;\n#line 70 5\nconst int moved = __LINE__ + __FILE__;";
    let body = "/* two\nlines */\n#include \"lib.glsl\"\n\nconst int plain = __LINE__, called = HERE;\n\
                #if __LINE__ == 7 && defined(__FILE__) && __FILE__ == 0\nconst bool branch = true;\n#endif\n\
                #define JOIN(a, b) a##b\n#define NAMED(a, b) JOIN(a, b)\nconst int NAMED(on, __LINE__) = 1;\n\
                #line 200\n\nconst int renumbered = __LINE__;\n";
    let color = verdict(
        "included == 4 && moved == 75 + SKIP && plain == 6 && called == 6 && branch && on12 == 1 && renumbered == 201 + SKIP && __VERSION__ == NUMBER",
    );
    let modern = format!("out vec4 c; void main() {{ c = vec4({color}, 1); }}");
    let old = format!("void main() {{ gl_FragColor = vec4({color}, 1); }}");
    let toy = format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4({color}, 1); }}");
    for (first, main, skip, number) in [
        ("#version 330", &modern, "0", "330"),
        ("#version 300 es", &format!("precision highp float; {modern}"), "0", "300"),
        ("#version 120", &old, "1", "120"),
        ("", &toy, "0", "300"),
    ] {
        let code = format!("{first}\n{body}{}", main.replace("SKIP", skip).replace("NUMBER", number));
        let folder = Folder::with(&[("a.frag", &code), ("lib.glsl", library)]);
        assert_eq!(folder.color(&["a.frag"]), [0, 255, 0], "{first}");
        assert_eq!(folder.color(&["a.frag", "--supersample", "2"]), [0, 255, 0], "{first}");
    }
    let code = format!(
        "\n\nvoid mainImage(out vec4 c, vec2 p) {{ c = vec4({}, 1); }}",
        verdict("__LINE__ == 3 && shared_line == 2")
    );
    let tab = |kind: &str, code: &str| serde_json::json!({ "type": kind, "name": kind, "code": code, "inputs": [], "outputs": [] });
    let export = serde_json::json!({ "renderpass": [tab("common", "\nconst int shared_line = __LINE__;"), tab("image", &code)] });
    assert_eq!(Folder::with(&[("a.json", &export.to_string())]).color(&["a.json"]), [0, 255, 0]);

    let faulty = Folder::with(&[("a.frag", &shader("#line 50\nint a = __LINE__;\nint b = missing;", "0, 0, 0"))]);
    assert!(faulty.first_error(&["a.frag"]).starts_with("a.frag:4:9:"));
}

#[test]
fn uniforms_and_outputs_are_read_after_macros() {
    let code = "#version 330\n#define KNOB(name) uniform float name\n#define OUT out vec4\n\
                KNOB(gain); // value = 0.25\nOUT zebra; OUT apple;\nvoid main() { apple = vec4(2); zebra = vec4(gain); }";
    let project = "size = [1, 1]\ntarget.a.format = 'rgba32f'\ntarget.b.format = 'rgba32f'\n[[pass]]\nfragment = 'a.frag'\ntarget = ['a', 'b']";
    let folder = Folder::with(&[("a.frag", code)]);
    assert_eq!(["a", "b"].map(|target| folder.values(project, target, &[])[0][0]), [0.25, 2.0]);
}

#[test]
fn a_double_byte_character_does_not_continue_a_comment() {
    let folder = Folder::with(&[]);
    // In Shift-JIS, GBK and Big5. The last two bytes before the second one's backslash happen to be valid UTF-8.
    for comment in [&b"\x95\x5c"[..], b"\x83\xc3\x95\x5c", b"\xd5\x5c", b"\xa4\xa4\xb3\x5c"] {
        for end in ["\n", "\r\n"] {
            let code = format!("{end}out vec4 c;{end}void main() {{ c = vec4(0, 1, 0, 1); }}");
            folder.write("a.frag", [b"#version 330\n// ", comment, code.as_bytes()].concat());
            assert_eq!(folder.color(&["a.frag"]), [0, 255, 0]);
        }
    }
    folder.write("a.frag", shader("// 表\\\nthis is still the comment", "0, 1, 0"));
    assert_eq!(folder.color(&["a.frag"]), [0, 255, 0]);
}

/// The library cannot turn off the software driver's shortcut through the environment, as the program does.
#[test]
fn the_library_fills_every_tile_of_the_screen_and_of_a_target() {
    let code = shader("uniform mat2 m = mat2(0, 0, 0.6, 0);", "m[1][0], m[0][1], 1");
    let show = shader("uniform sampler2D t; uniform float uTime;", "texelFetch(t, ivec2(gl_FragCoord.xy), 0).rgb");
    let project = "[target.t]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'";
    let folder = Folder::with(&[("a.frag", &code), ("show.frag", &show), ("a.toml", project)]);
    for file in ["a.frag", "a.toml"] {
        let mut sketch = shaderpad::Sketch::open(folder.path(file)).unwrap();
        for side in 400..404 {
            let pixels = sketch.pixels([side, 400], 0.0).unwrap();
            assert_eq!(pixels.iter().find(|pixel| **pixel != [153, 0, 255, 255]), None, "{file} at {side}");
        }
    }
}

#[test]
fn the_pointer_is_not_rounded_to_a_targets_pixels() {
    let folder = Folder::with(&[(
        "a.frag",
        &shader4("uniform vec4 iMouse; uniform vec2 uMouseUv;", "vec4(iMouse.xy, uMouseUv)"),
    )]);
    for side in [1.0f32, 7.0, 640.0, 1000.0] {
        let project = format!(
            "target.t = {{ format = 'rgba32f', size = [{side}, 2] }}\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'"
        );
        let found = folder.values(&project, "t", &["--size", "640x640", "--mouse", "200,440"])[0];
        assert_eq!(found, [0.3125 * side, 1.375, 0.3125, 0.6875]);
    }
}
