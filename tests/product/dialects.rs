//! Other tools' files, opened as they are.

use serde_json::{Value, json};

use crate::folder::*;
use crate::running::Running;

/// A pass of Shadertoy's JSON, whose inputs are `(channel, kind, id)`.
pub fn pass(kind: &str, id: u32, code: &str, inputs: &[(u32, &str, u32)]) -> Value {
    let input = |&(channel, kind, id)| json!({ "channel": channel, "ctype": kind, "id": id, "src": "/media/a/own.png", "sampler": { "filter": "nearest", "wrap": "clamp", "vflip": "true" } });
    json!({ "type": kind, "name": kind, "code": code, "inputs": inputs.iter().map(input).collect::<Vec<_>>(), "outputs": [{ "id": id }] })
}

pub fn shadertoy(name: &str, passes: &[Value]) -> Value {
    json!({ "info": { "id": format!("id{name}"), "name": name, "username": "Zoë" }, "renderpass": passes })
}

pub fn main_image(color: &str) -> String {
    format!("void mainImage(out vec4 c, vec2 p) {{\n c = vec4({color});\n}}\n")
}

/// Each frame adds 10 to red in one buffer, and the next buffer copies that to green.
pub fn counting() -> String {
    let passes = [
        pass(
            "image",
            37,
            &main_image("at(iChannel0).r, at(iChannel1).r, at(iChannel3).r, 1"),
            &[(0, "buffer", 257), (1, "buffer", 258), (2, "buffer", 257)],
        ),
        pass("common", 0, "#define at(channel) texelFetch(channel, ivec2(p), 0)\nconst float STEP = 10. / 255.;", &[]),
        pass("buffer", 257, &main_image("at(iChannel0) + STEP"), &[(0, "buffer", 257)]),
        pass("buffer", 258, &main_image("2. * at(iChannel2)"), &[(2, "buffer", 257)]),
    ];
    json!({ "Shader": shadertoy("count", &passes) }).to_string()
}

pub const ISF: &str = r#"/*{ "CREDIT": "Zoë", "INPUTS": [{ "NAME": "gain", "TYPE": "float", "DEFAULT": 0.04, "MAX": 1, }, { "NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0, 0.2, 1] }],
"PASSES": [{ "TARGET": "sum", "PERSISTENT": true, "FLOAT": true, "WIDTH": "floor($WIDTH / 2.0)" }, {}] }*/
void main() {
    if (PASSINDEX == 0) gl_FragColor = IMG_THIS_PIXEL(sum) + gain;
    else gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r, IMG_SIZE(sum).x / 255.0, tint.b, 1.0);
}"#;

pub const VIEWER: &str = "#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform sampler2D u_doubleBuffer0, u_tex0;\nuniform vec2 u_tex0Resolution;\nvarying vec2 v_texcoord;\n\
    void main() {\n#ifdef DOUBLE_BUFFER_0\ngl_FragColor = texture2D(u_doubleBuffer0, v_texcoord) + 0.04;\n#else\n\
    gl_FragColor = vec4(texture2D(u_doubleBuffer0, v_texcoord).r, texture2D(u_tex0, v_texcoord).g, u_tex0Resolution.x / 255.0, 1.0);\n#endif\n}";

pub const SPRJ: &str = r#"<project version="2"><pipeline><pass name="Flat" type="shader">
<shader type="vs" path="shaders\a.vert"/><shader type="ps" path="shaders\a.frag"/>
<items><item name="Quad" type="geometry"><type>ScreenQuadNDC</type></item></items>
<variables><variable type="float3" name="tint"><row><value>0.2</value><value>0.4</value><value>0.6</value></row></variable>
<variable type="float" name="clock" system="Time"/></variables></pass></pipeline></project>"#;

pub fn shadered() -> Folder {
    let vertex = "#version 330\nlayout(location = 0) in vec2 place;\nvoid main() { gl_Position = vec4(place, 0, 1); }";
    let fragment = shader("uniform vec3 tint; uniform float clock;", "tint * clock");
    Folder::with(&[("a.sprj", SPRJ), ("shaders/a.vert", vertex), ("shaders/a.frag", &fragment)])
}

/// The fifth frame.
pub const FIFTH: [&str; 4] = ["--time", "1", "--fps", "4"];

pub fn fifth(folder: &Folder, files: &[&str]) -> [u8; 3] {
    folder.color(&[files, &FIFTH].concat())
}

#[test]
fn shadertoy_code_gets_its_uniforms_bare_or_as_a_pass() {
    let code = main_image("iTime / 5., float(iFrame) / 255., iResolution.z * iMouse.x / iResolution.x, 1");
    let folder = Folder::with(&[("a.glsl", &code), ("p.toml", "[[pass]]\nfragment = 'a.glsl'")]);
    for file in ["a.glsl", "p.toml"] {
        assert_eq!(fifth(&folder, &[file, "--mouse", "3,1"]), [51, 4, 191]);
    }
}

#[test]
fn a_macro_can_be_the_entry_point() {
    let folder = Folder::with(&[("a.glsl", "#define mainImage(o, u) o = texelFetch(iChannel0, ivec2(u), 0)")]);
    folder.paint("photo.png", (4, 4), |_, _| opaque(GREEN));
    assert_eq!(folder.color(&["a.glsl", "photo.png"]), GREEN);
}

#[test]
fn what_the_driver_gets_is_zeroed_and_passes_a_strict_compiler() {
    let sources = [
        "struct S { vec2 a[2]; }; S global; void put(out float x) { x += .2; } float none() {}\n\
         void mainImage(out vec4 c, vec2 p) { float sample = 1., sum; put(sample); for (int i; i < 2; i++) sum += .2; c.rgb += vec3(sample, sum, .6 + global.a[1].x + none()); }",
        "precision highp float;\nuniform float time;\n#extension GL_OES_standard_derivatives : enable\n\
         float cross(vec2 a, vec2 b) { return a.x * b.y; } int max(int a, int b) { return 9; } float round(float x) { return x; }\n\
         void main() { float texture = cross(vec2(.2), vec2(1)), buffer = max(.4, 0.); gl_FragColor = vec4(texture, buffer, round(.6) * cross(vec3(1, 0, 0), vec3(0, 1, 0)).z, 1); }",
        "#version 410 core\nuniform float fGlobalTime;\nconst float T = fGlobalTime;\nout vec4 color;\nconst float union(vec2 p) { if (p.ry.y > 0) return 1; return 0; }\n\
         void main() { const float one = T * 1f; color = vec4(.2, .4, .6, 1) * one * union(vec2(1)); }",
    ];
    for source in sources {
        let folder = Folder::with(&[("a.glsl", source)]);
        assert_eq!(fifth(&folder, &["a.glsl"]), [51, 102, 153], "{source}");
        assert_eq!(folder.run(&["check", "a.glsl", "--dump", "dump"]).status, 0);
        for file in std::fs::read_dir(folder.path("dump")).unwrap() {
            let said = std::process::Command::new("glslangValidator").arg(file.unwrap().path()).output().unwrap();
            assert!(said.status.success(), "{}", String::from_utf8_lossy(&said.stdout));
        }
    }
}

#[test]
fn the_extensions_lines_give_channels_and_controls() {
    let code =
        "#iChannel0 \"file://b.glsl\"\n#iChannel1 \"file://photo.png\"\n#iUniform float gain = 0.2 in { 0.0, 1.0 }\n";
    let folder = Folder::with(&[
        ("a.glsl", &(code.to_owned() + &main_image("texture(iChannel0, p).r, texture(iChannel1, p).g, gain, 1"))),
        ("b.glsl", &("#iChannel0 \"self\"\n".to_owned() + &main_image("texture(iChannel0, p) + .04"))),
    ]);
    folder.paint("photo.png", (1, 1), |_, _| opaque(GREEN));
    assert_eq!(fifth(&folder, &["a.glsl"]), [51, GREEN[1], 51]);
    assert_eq!(fifth(&folder, &["a.glsl", "--set", "gain=1"])[2], 255);
}

#[test]
fn shadertoy_buffers_run_in_order_and_an_empty_channel_is_black() {
    let folder = Folder::with(&[("a.json", &counting())]);
    assert_eq!(fifth(&folder, &["a.json"]), [50, 100, 0]);
    assert_eq!(folder.run(&["check", "a.json"]).stderr, "");
}

#[test]
fn cube_a_is_drawn_by_direction_and_sound_by_time() {
    let cube = "void mainCubemap(out vec4 c, vec2 p, vec3 o, vec3 d) { c = vec4(abs(d), 1); }";
    let mut image = pass("image", 37, &main_image("texture(iChannel0, vec3(0, 3, -4))"), &[(0, "cubemap", 41)]);
    image["inputs"][0]["src"] = "/media/previz/cubemap00.png".into();
    let sound = pass("sound", 38, "vec2 mainSound(int index, float time) { return vec2(time - .5, .25); }", &[]);
    let folder =
        Folder::with(&[("a.json", &shadertoy("a", &[image, pass("cubemap", 41, cube, &[]), sound]).to_string())]);
    assert_near(folder.color(&["a.json"]), [0, 153, 204]);
    assert_eq!(folder.run(&["render", "a.json", "-o", "a.wav", "--frames", "0..60"]).status, 0);
    let wav = std::fs::read(folder.path("a.wav")).unwrap();
    let sample = |index: usize| f64::from(i16::from_le_bytes([wav[44 + 2 * index], wav[45 + 2 * index]])) / 32767.0;
    assert_eq!(wav.len(), 44 + 4 * 44100);
    assert!(
        (sample(2 * 33075) - 0.25).abs() < 1e-3 && (sample(0) + 0.5).abs() < 1e-3 && (sample(1) - 0.25).abs() < 1e-3
    );
}

#[test]
fn a_bulk_export_is_chosen_from_by_name_or_id() {
    let one = |name, color| shadertoy(name, &[pass("image", 37, &main_image(color), &[])]);
    let folder = Folder::with(&[("a.json", &json!([one("Red", "1, 0, 0, 1"), one("Blue", "0, 0, 1, 1")]).to_string())]);
    for choice in ["blue", "idBlue"] {
        assert_eq!(folder.color(&["a.json", "--shader", choice]), [0, 0, 255]);
    }
    assert!(folder.first_error(&["a.json", "--shader", "Blu"]).contains("did you mean `Blue`"));
}

#[test]
fn a_stock_picture_is_the_users_copy_or_a_placeholder_that_is_named() {
    let image =
        pass("image", 37, &format!("uniform sampler2D own;\n{}", main_image("texture(own, p)")), &[(0, "texture", 5)]);
    let folder = Folder::with(&[("a.json", &shadertoy("a", &[image]).to_string()), ("media/note", "")]);
    let outcome = folder.run(&["check", "a.json"]);
    assert!(
        outcome.status == 0
            && outcome.stderr.contains("is used as a placeholder for")
            && outcome.stderr.contains("own.png")
    );
    folder.paint("media/own.png", (1, 1), |_, _| opaque(BLUE));
    assert_eq!((folder.color(&["a.json"]), folder.run(&["check", "a.json"]).stderr), (BLUE, String::new()));
}

#[test]
fn errors_are_at_the_lines_of_the_users_file() {
    let json = serde_json::to_string_pretty(&shadertoy("a", &[pass("image", 37, &main_image("oops"), &[])])).unwrap();
    let code_line = json.lines().position(|line| line.contains("oops")).unwrap() + 1;
    let cases = [
        ("a.glsl", main_image("oops"), "a.glsl:2:11:".to_owned()),
        ("a.json", json.clone(), format!("a.json:{code_line}:")),
        ("a.fs", ISF.replace("+ gain", "+ oops"), "a.fs:4:62:".into()),
        ("a.frag", VIEWER.replace("+ 0.04", "+ oops"), "a.frag:9:57:".into()),
        ("a.hlsl", "\nfloat4 main() : SV_TARGET {\n return oops;\n}".into(), "a.hlsl:3:".into()),
    ];
    for (name, text, place) in cases {
        let error = Folder::with(&[(name, &text)]).first_error(&[name]);
        assert!(error.starts_with(&place) && error.contains("oops"), "{error}");
    }
}

#[test]
fn glsl_viewer_has_buffers_and_takes_files() {
    let folder = Folder::with(&[("a.frag", VIEWER)]);
    folder.paint("photo.png", (7, 1), |_, _| opaque(GREEN));
    assert_eq!(fifth(&folder, &["a.frag", "photo.png"]), [51, GREEN[1], 7]);
    folder.write("b.vert", "attribute vec4 a_position;\nuniform mat4 u_modelViewProjectionMatrix;\nvoid main() { gl_Position = u_modelViewProjectionMatrix * a_position; }");
    folder.write("b.frag", "uniform float u_time;\nvoid main() { gl_FragColor = vec4(1.0); }");
    folder.write("b.obj", "v -1 -1 0\nv 1 -1 0\nv -1 1 0\nf 1 2 3");
    let picture = folder.render(&["b.frag", "b.vert", "b.obj", "--size", "32x32"]);
    assert_eq!([picture.pixel(12, 12), picture.pixel(20, 20)], [[255; 3], [0; 3]]);
}

#[test]
fn glsl_viewer_floods_seeds_and_blends_over_black() {
    let code = "uniform sampler2D u_flood0;\nvoid main() {\n#ifdef FLOOD_0\ngl_FragColor = vec4(gl_FragCoord.xy / 4.0, 0, 1) * float(gl_FragCoord.xy == vec2(3.5, 1.5));\n\
        #else\ngl_FragColor = vec4(texture2D(u_flood0, gl_FragCoord.xy / 4.0).xy, 1, 0.8);\n#endif\n}";
    assert_near(Folder::with(&[("a.frag", code)]).color(&["a.frag"]), bytes([0.7, 0.3, 0.8]));
}

#[test]
fn isf_has_controls_passes_and_a_test_card() {
    let folder = Folder::with(&[("a.fs", ISF)]);
    assert_eq!(fifth(&folder, &["a.fs"]), [51, 2, 51]);
    assert_eq!(fifth(&folder, &["a.fs", "--set", "gain=0.08"])[0], 102);
    folder.write("b.fs", "/*{ \"INPUTS\": [{ \"NAME\": \"inputImage\", \"TYPE\": \"image\" }] }*/\nvarying vec2 moved;\nvoid main() { gl_FragColor = IMG_NORM_PIXEL(inputImage, moved); }");
    folder.write(
        "b.vs",
        "varying vec2 moved;\nvoid main() { vv_vertShaderInit(); moved = clamp(1.0 - vv_FragNormCoord, 0.0, 1.0); }",
    );
    folder.paint("photo.png", (4, 4), |x, y| opaque(if (x, y) == (3, 0) { RED } else { BLUE }));
    let turned = folder.render(&["b.fs", "photo.png", "--size", "4x4"]);
    turned.assert_is(|x, y| if (x, y) == (0, 0) { RED } else { BLUE });
    assert!(folder.run(&["check", "b.fs"]).stderr.contains("a test card is used as a placeholder for `inputImage`"));
}

#[test]
fn bonzomatic_has_the_last_frame_and_compute_textures() {
    let code = "#version 420 core\nuniform float fGlobalTime;\nuniform vec2 v2Resolution;\nuniform sampler2D texPreviousFrame;\n\
        layout(r32ui) uniform coherent uimage2D[3] computeTex;\nlayout(r32ui) uniform coherent uimage2D[3] computeTexBack;\nout vec4 color;\n\
        void main() { ivec2 p = ivec2(gl_FragCoord.xy); imageAtomicAdd(computeTex[1], p, uint(fGlobalTime * 100));\n\
        color = vec4(texelFetch(texPreviousFrame, p, 0).r * 255 + 10, imageLoad(computeTexBack[1], p).r, v2Resolution.x, 255) / 255; }";
    assert_eq!(fifth(&Folder::with(&[("a.glsl", code)]), &["a.glsl"]), [50, 75, 4]);
}

#[test]
fn the_sandbox_has_a_backbuffer_and_a_surface() {
    let code = "#ifdef GL_ES\nprecision mediump float;\nuniform vec2 mouse;\n#endif\nuniform sampler2D backbuffer;\nvarying vec2 surfacePosition;\n\
        void main() { gl_FragColor = vec4(texture2D(backbuffer, vec2(0)).r + 10. / 255., mouse.x, -surfacePosition.y, 1); }";
    assert_eq!(fifth(&Folder::with(&[("a.frag", code)]), &["a.frag", "--mouse", "1,1"]), [50, 64, 96]);
}

#[test]
fn shadered_has_variables_and_system_values() {
    assert_eq!(fifth(&shadered(), &["a.sprj"]), [51, 102, 153]);
}

#[test]
fn hlsl_stages_keep_the_names_of_constants_and_textures() {
    let vertex = "cbuffer Frame { float shade; };\nstruct Out { float4 place : SV_POSITION; float shade : COLOR; };\n\
        Out begin(float2 place : POSITION) { Out o; o.place = float4(place, 0, 1); o.shade = shade; return o; }";
    let fragment = "cbuffer Frame { float2 tint; };\nTexture2D photo; SamplerState first, second;\n\
        float4 main(float4 place : SV_POSITION, float shade : COLOR) : SV_TARGET { return float4(shade, tint.y, (photo.Sample(first, 0).b + photo.Sample(second, 0).b) / 2, 1); }";
    let folder = Folder::with(&[("v.hlsl", vertex), ("f.hlsl", fragment)]);
    folder.paint("photo.png", (1, 1), |_, _| opaque(BLUE));
    let project = "size = [2, 2]\n[uniforms]\nshade = 0.2\ntint = [0, 0.4]\n[texture.photo]\nfile = 'photo.png'\n\
        [[pass]]\nvertex = 'v.hlsl'\nfragment = 'f.hlsl'\nentry = { vertex = 'begin' }";
    assert_eq!(folder.draw(project, &[]).pixel(0, 0), [51, 102, BLUE[2]]);
    assert!(folder.run_with(&["check", "a.toml"], &[("PATH", "")]).stderr.contains("HLSL needs `glslang`"));
    assert!(folder.run(&["doctor"]).stdout.contains("spirv-cross"));
}

#[test]
fn saves_show_and_a_sidecar_adds_to_the_file() {
    let folder =
        Folder::with(&[("a.fs", ISF), ("a.fs.toml", "import = 'a.fs'\n[uniforms]\ngain = 0\ntint = [0, 0, 1, 1]")]);
    folder.write("a.fs", ISF.replace("IMG_SIZE(sum).x", "30.0"));
    let running = Running::open(folder, &["a.fs"]);
    running.shows([0, 30, 255]);
    running.folder.write("a.fs", ISF.replace("IMG_SIZE(sum).x", "90.0"));
    running.shows([0, 90, 255]);
}

#[test]
fn an_imported_value_is_reported_at_its_own_line_though_its_words_stand_earlier() {
    let sample = main_image("texture(iChannel0, p)");
    let json = format!(
        r#"{{ "info": {{ "name": "media/own.png" }},
        "renderpass": [{{ "type": "image", "code": {}, "inputs": [{{ "channel": 0, "ctype": "texture",
        "src": "/media/a/own.png" }}] }}] }}"#,
        json!(sample)
    );
    let isf = r#"/*{ "DESCRIPTION": "media/own.png, and gain", "INPUTS": [
        { "NAME": "gain", "TYPE": "fraction" }],
        "IMPORTED": { "photo": { "PATH": "media/own.png" } } }*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(photo); }"#;
    let veda = "/*{ glslify: false, // media/own.png\nIMPORTED: { photo: { PATH: 'media/own.png' } } }*/\n\
        uniform sampler2D photo; void main() { gl_FragColor = texture2D(photo, vec2(0)); }";
    let sprj = format!("\n<!-- shaders/gone.frag, sideways -->\n{SPRJ}");
    let state = "<items>\n<item type=\"renderstate\">\n<depthfunc>sideways</depthfunc></item>";
    let folder = shadered();
    folder.write("media/own.png", "not an image");
    folder.write("lib/channels.glsl", "// ../media/own.png\n\n#iChannel0 \"file://../media/own.png\"\n");
    for (name, text, start, cause) in [
        ("a.json", json, "a.json:3:16: error", "cannot read `media/own.png`"),
        ("a.fs", isf.into(), "a.fs:3:42: error", "cannot read `media/own.png`"),
        ("a.fs", isf.into(), "a.fs:2:35: warning", "the type `fraction`"),
        ("a.frag", veda.into(), "a.frag:2:28: error", "cannot read `media/own.png`"),
        ("a.frag", veda.replace("PATH:", "PATH"), "a.frag:2:27: error", "not JSON5"),
        ("a.sprj", sprj.replace("a.frag", "gone.frag"), "a.sprj:4:60: error", "cannot read `shaders/gone.frag`"),
        ("a.sprj", sprj.replace("<items>", state), "a.sprj:7:1: error", "unknown choice `sideways`"),
        (
            "a.glsl",
            format!("// media/own.png\n#iChannel0 \"file://media/own.png\"\n{sample}"),
            "a.glsl:2:",
            "cannot read",
        ),
        (
            "a.glsl",
            format!("// own.png\n#include \"lib/channels.glsl\"\n{sample}"),
            "lib/channels.glsl:3:",
            "cannot read",
        ),
    ] {
        folder.write(name, text);
        let said = folder.run(&["check", name]).stderr;
        assert!(said.lines().any(|line| line.starts_with(start) && line.contains(cause)), "not at {start}:\n{said}");
    }
}
