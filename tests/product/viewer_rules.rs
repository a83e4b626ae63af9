//! The rules of glslViewer, glslCanvas, glsl-canvas and VEDA.

use crate::dialects::fifth;
use crate::folder::*;
use crate::shadertoy_rules::{paint_frames, write_sound};

fn old(declarations: &str, color: &str) -> String {
    format!("{declarations}\nvoid main() {{ gl_FragColor = vec4({color}); }}\n")
}

#[test]
fn glsl_viewer_includes_each_file_once_and_plain_glsl_repeats_it() {
    let includes = "uniform vec2 u_resolution;\n#include \"lib/a.glsl\"\n#pragma include \"lib/b.glsl\"\n#include 'lib/shared.glsl'";
    let folder = Folder::with(&[
        ("old.frag", &old(includes, "a(), b(), 0, 1")),
        ("new.frag", &shader(includes, "a(), b(), 0")),
        ("lib/a.glsl", "#include \"shared.glsl\"\nfloat a() { return fifth(); }"),
        ("lib/b.glsl", "#include \"../lib/shared.glsl\"\nfloat b() { return 2.0 * fifth(); }"),
        ("lib/shared.glsl", "float fifth() { return 0.2; }"),
        ("plain.frag", &shader("uniform float u_time;", "0.0\n#include \"term\"\n#include \"term\"\n, u_time, 0")),
        ("term", "+ 0.2"),
    ]);
    assert_eq!([folder.color(&["old.frag"]), folder.color(&["new.frag"])], [[51, 102, 0]; 2]);
    assert_eq!(folder.color(&["plain.frag"]), [102, 0, 0]);
    folder.succeed("convert old.frag -o converted");
    assert_eq!(folder.color(&["converted/project.toml"]), [51, 102, 0]);
    folder.write("lib/shared.glsl", "#include \"a.glsl\"\nfloat fifth() { return 0.2; }");
    assert_eq!(folder.color(&["old.frag"]), [51, 102, 0]);
}

#[test]
fn glsl_viewer_defines_its_macros_and_finds_buffers_in_includes() {
    let code = "#if defined(GLSLVIEWER) && defined(PLATFORM_LINUX)\nuniform sampler2D u_buffer0;\n#endif\nuniform float u_time;\n\
        #include \"passes.glsl\"";
    let passes = "#if 0\n#ifdef POSTPROCESSING\n#endif\n#endif\n#ifdef BUFFER_0\nuniform vec3 u_lightColor;\n\
        void main() { gl_FragColor = vec4(u_lightColor * 0.8, 0.5); }\n\
        #else\nvoid main() { gl_FragColor = texture2D(u_buffer0, vec2(0)); }\n#endif";
    let code = if UNDER_WINE { code.replace("PLATFORM_LINUX", "PLATFORM_WIN") } else { code.into() };
    assert_near(Folder::with(&[("a.frag", &code), ("passes.glsl", passes)]).color(&["a.frag"]), [102; 3]);
}

#[test]
fn a_stream_tells_its_time_and_its_frames() {
    let uniforms = "uniform sampler2D u_tex0;\nuniform float u_tex0Time, u_tex0Duration, u_tex0Fps, u_tex0CurrentFrame, u_tex0TotalFrames;";
    let color = "u_tex0Time / u_tex0Duration, (u_tex0Fps + u_tex0TotalFrames) / 255., \
        texture2D(u_tex0, vec2(0)).r + u_tex0CurrentFrame / 255., 1";
    let folder = Folder::with(&[("a.frag", &old(uniforms, color))]);
    paint_frames(&folder);
    assert_eq!(folder.color(&["a.frag", "frame-%d.png", "--time", "1.12"]), [153, 36, 33]);
}

#[test]
fn glsl_viewer_clears_a_discarded_pixel_and_a_browser_keeps_it() {
    let code = "uniform float u_time;\nuniform sampler2D NAME;\nvoid main() {\n#ifdef SWITCH\nif (u_time > 0.4) discard;\n\
        gl_FragColor = texture2D(NAME, vec2(0)) + 0.2;\n#else\ngl_FragColor = vec4(texture2D(NAME, vec2(0)).rgb, 1);\n#endif\n}";
    let viewer = code.replace("NAME", "u_doubleBuffer0").replace("SWITCH", "DOUBLE_BUFFER_0");
    let browser = code.replace("NAME", "u_buffer0").replace("SWITCH", "BUFFER_0");
    let folder = Folder::with(&[("a.frag", &viewer), ("b.frag", &browser)]);
    assert_eq!([fifth(&folder, &["a.frag"]), fifth(&folder, &["b.frag"])], [[0; 3], [102; 3]]);
}

#[test]
fn glsl_canvas_keeps_both_stages_in_one_file() {
    let webgl_1 = "uniform mat4 u_projectionMatrix, u_modelViewMatrix;\nvarying vec4 v_color;\n#if defined(VERTEX)\n\
        attribute vec4 a_position, a_normal, a_color;\nvoid main() { v_color = a_color * a_normal.zxzw;\n\
        gl_Position = u_projectionMatrix * u_modelViewMatrix * vec4(a_position.xy * 0.5, 0, 1); }\n\
        #else\nvoid main() { gl_FragColor = v_color; }\n#endif";
    let webgl_2 = "#version 300 es\nprecision mediump float;\n#ifdef VERTEX\nin vec4 a_position;\n\
        void main() { gl_Position = vec4(a_position.xy * 0.5, 0, 1); }\n\
        #else\nout vec4 color;\nvoid main() { color = vec4(1, 0, 1, 1); }\n#endif";
    for code in [webgl_1, webgl_2] {
        let folder = Folder::with(&[("a.glsl", code)]);
        folder.succeed("convert a.glsl -o converted");
        for file in ["a.glsl", "converted/project.toml"] {
            let picture = folder.render(&[file, "--size", "16x8"]);
            picture.assert_is(|x, y| if (4..12).contains(&x) && (2..6).contains(&y) { [255, 0, 255] } else { [0; 3] });
        }
    }
}

#[test]
fn a_browser_clamps_a_texture_unless_its_comment_says_otherwise() {
    for (comment, expected) in [("a.png", 255), ("a.png?repeat=true", 77), ("a.png?repeat=true&filtering=nearest", 0)] {
        let declarations = format!("uniform sampler2D u_photo; // {comment}\nvarying vec4 v_normal;");
        let folder = Folder::with(&[("a.frag", &old(&declarations, "texture2D(u_photo, vec2(1.4)) * v_normal.z"))]);
        folder.paint("a.png", (2, 1), |x, _| opaque([255 * x as u8; 3]));
        assert_near(folder.color(&["a.frag"]), [expected; 3]);
    }
}

#[test]
fn veda_imports_files_and_takes_json5() {
    let header = "/*{ // a note\n IMPORTED: { photo: { PATH: './a.png' } }, }*/\nuniform sampler2D photo;\nuniform vec2 photoSize;";
    let folder = Folder::with(&[("a.frag", &old(header, "texture2D(photo, vec2(0)).g, photoSize / 255., 1"))]);
    folder.paint("a.png", (7, 3), |_, _| opaque(GREEN));
    assert_eq!(folder.color(&["a.frag"]), [GREEN[1], 7, 3]);
    folder.write("a.frag", folder.read("a.frag").replace("PATH:", "PATH"));
    assert!(folder.first_error(&["a.frag"]).contains("VEDA's header is not JSON5"));
}

#[test]
fn veda_has_passes_a_backbuffer_and_a_pixel_ratio() {
    let code = r#"/*{ "pixelRatio": 2, "PASSES": [{ "TARGET": "small", "FLOAT": true, "WIDTH": "$WIDTH / 2" },
        { "fs": "other.frag", "TARGET": "copy" }, {}] }*/
        uniform int PASSINDEX, FRAMEINDEX; uniform vec2 resolution; uniform sampler2D copy, backbuffer;
        void main() {
            if (PASSINDEX == 0) gl_FragColor = vec4(resolution.x * 100.0);
            else gl_FragColor = vec4(texture2D(copy, vec2(0)).r, texture2D(backbuffer, vec2(0)).g + 10. / 255., float(FRAMEINDEX) / 255., 1);
        }"#;
    let other = old("uniform sampler2D small;", "texture2D(small, vec2(0)) / 255.");
    assert_eq!(fifth(&Folder::with(&[("a.frag", code), ("other.frag", &other)]), &["a.frag"]), [200, 50, 4]);
}

#[test]
fn veda_draws_a_vertex_shaders_points() {
    let code = "/*{ vertexCount: 4, vertexMode: 'POINTS' }*/\nattribute float vertexId;\nuniform float vertexCount;\nvarying vec4 v_color;\n\
        void main() { gl_Position = vec4(vec2(vertexId + 0.5) / vertexCount * 2. - 1., 0, 1); gl_PointSize = 1.; v_color = vec4(1, 1, 1, 0.4); }";
    let picture = Folder::with(&[("a.vert", code)]).render(&["a.vert", "--size", "4x4"]);
    picture.assert_is(|x, y| if x == y { [102; 3] } else { [0; 3] });
}

#[test]
fn veda_has_sound_and_keys() {
    let header = "/*{ audio: true, keyboard: true }*/\nuniform sampler2D samples, key;";
    let folder =
        Folder::with(&[("a.frag", &old(header, "texture2D(samples, vec2(0.5)).gb, texture2D(key, vec2(0.5)).r, 1"))]);
    assert_near(folder.color(&["a.frag"]), [128, 128, 0]);
    folder.write("b.frag", old("/*{ audio: true }*/\nuniform float volume;", "volume"));
    write_sound(&folder, "a.wav");
    assert_near(fifth(&folder, &["b.frag", "a.wav"]), [128; 3]);
}

#[test]
fn veda_fits_a_model_into_a_sphere() {
    let code = "/*{ PASSES: [{ MODEL: { PATH: 'a.obj' } }] }*/\nattribute vec3 position, normal;\nvarying vec4 v_color;\n\
        uniform float time;\nvoid main() { gl_Position = vec4(position, 1); v_color = vec4(normal, 1); }";
    // Its diagonal is 10, so it reaches 0.8 across and 0.6 up.
    let folder = Folder::with(&[("a.vert", code), ("a.obj", "v 0 0 0\nv 8 0 0\nv 8 6 0\nv 0 6 0\nf 1 2 3 4")]);
    let picture = folder.render(&["a.vert", "--size", "10x10"]);
    picture.assert_is(|x, y| if (1..9).contains(&x) && (2..8).contains(&y) { [0, 0, 255] } else { [0; 3] });
}

#[test]
fn numbered_images_play_in_every_dialect() {
    let toy = crate::dialects::main_image("texture(iChannel0, p)");
    let sampling = |start: &str| old(start, "texture2D(u_film, vec2(0))");
    for pattern in ["frame-%d.png", "frame-*.png"] {
        let sources = [
            format!("#iChannel0 \"file://{pattern}\"\n{toy}"),
            sampling(&format!("uniform sampler2D u_film; // {pattern}")),
            sampling(&format!("/*{{ IMPORTED: {{ u_film: {{ PATH: '{pattern}' }} }} }}*/\nuniform sampler2D u_film;")),
        ];
        for source in sources {
            let folder = Folder::with(&[("a.frag", &source)]);
            paint_frames(&folder);
            assert_eq!(folder.color(&["a.frag", "--time", "0.11"]), [30, 0, 0], "{source}");
        }
    }
}
