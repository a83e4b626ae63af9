//! What the ISF hosts and GLSL Sandbox do, and stages that give one name two meanings.

use crate::dialects::FIFTH;
use crate::folder::*;
use crate::running::{Running, SPOT};

fn isf(header: &str, body: &str) -> Folder {
    Folder::with(&[("a.fs", &format!("/*{header}*/\nvoid main() {{ {body} }}\n"))])
}

fn input(keys: &str) -> String {
    format!(r#"{{ "INPUTS": [{{ "NAME": "k", {keys} }}] }}"#)
}

#[test]
fn a_header_may_be_loose_json() {
    let numbers = [".4", "+0.4", "00.4", "4.e-1", "\"0.4\""];
    let others = [
        "{ INPUTS: [{ NAME: 'k', TYPE: 'float', DEFAULT: 0.4, MIN: -.5, MAX: 1., },], }",
        "*\r\n{ // why \"not\"\r\n\"DESCRIPTION\": \"two\r\nlines,\t] C:\\dir http://a\",\u{a0}\r\n\
         \"INPUTS\": [7, { \"NAME\": \"k\", \"TYPE\": \"float\", \"DEFAULT\": 0.4 }] }\r\n*",
    ];
    let headers = numbers.map(|number| input(&format!(r#""TYPE": "float", "DEFAULT": {number}"#)));
    for header in headers.iter().map(String::as_str).chain(others) {
        assert_eq!(isf(header, "gl_FragColor = vec4(k);").color(&["a.fs"]), [102; 3], "{header}");
    }
    assert_eq!(isf("{}", "gl_FragColor = vec4(RENDERSIZE.x / 10.0);").color(&["a.fs"]), [102; 3]);
    let error = isf("{\n \"INPUTS\": [1 2] }", "").first_error(&["a.fs"]);
    assert_eq!(error, "a.fs:2:15: error: the ISF header is not JSON: expected `,` or `]`");
}

#[test]
fn an_input_with_no_default_starts_where_a_host_would_start_it() {
    for (keys, value, expected) in [
        (r#""TYPE": "float", "MAX": 1"#, "k", 0),
        (r#""TYPE": "float", "MIN": 0.2, "MAX": 0.6"#, "k", 102),
        (r#""TYPE": "point2D", "MIN": [0.2, 0.2], "MAX": [1, 1]"#, "k.x", 0),
        (r#""TYPE": "color""#, "k.a", 0),
        (r#""TYPE": "long", "VALUES": [1, 0]"#, "k", 0),
        (r#""TYPE": "bool", "DEFAULT": "YES""#, "k", 255),
        (r#""TYPE": "event", "DEFAULT": true"#, "k", 0),
    ] {
        let folder = isf(&input(keys), &format!("gl_FragColor = vec4(float({value}));"));
        assert_eq!(folder.color(&["a.fs"]), [expected; 3], "{keys}");
    }
}

#[test]
fn january_is_1_and_no_time_has_passed_before_the_first_frame() {
    let folder = isf(r#"{ "INPUTS": [] }"#, "gl_FragColor = vec4(DATE.y / 255.0, DATE.z / 255.0, TIMEDELTA, 1.0);");
    assert_eq!(folder.color(&["a.fs"]), [1, 1, 0]);
    assert_eq!(folder.color(&[&["a.fs"], &FIFTH[..]].concat()), [1, 1, 64]);
}

#[test]
fn only_a_persistent_buffer_outlasts_its_frame_and_a_discarded_pixel_is_cleared() {
    let red = |flag: &str, first: &str| {
        let header = format!(r#"{{ "PASSES": [{{ "TARGET": "sum", "PERSISTENT": {flag} }}, {{}}] }}"#);
        let body = format!("{first} gl_FragColor = IMG_THIS_PIXEL(sum) + (PASSINDEX == 0 ? 10.0 / 255.0 : 0.0);");
        isf(&header, &body).color(&[&["a.fs"], &FIFTH[..]].concat())[0]
    };
    assert_eq!([red("true", ""), red("\"Yes\"", ""), red("false", "")], [50, 50, 10]);
    assert_eq!(red("1", "if (PASSINDEX == 0 && FRAMEINDEX == 2) discard;"), 20);
}

/// Red and green are the size of a buffer, and blue is the width that its pass saw.
fn sized() -> Folder {
    let header = r#"{ "INPUTS": [{ "NAME": "width", "TYPE": "float", "DEFAULT": 10, "MIN": 1, "MAX": 200 },
        { "NAME": "level", "TYPE": "long", "DEFAULT": 1 }],
        "PASSES": [{ "TARGET": "b", "WIDTH": "$width", "HEIGHT": "floor($HEIGHT / pow(2, level) / 10)" }, {}] }"#;
    let first = "vec4(RENDERSIZE.x / 255.0)";
    isf(
        header,
        &format!("gl_FragColor = PASSINDEX == 0 ? {first} : vec4(IMG_SIZE(b) / 255.0, IMG_THIS_PIXEL(b).r, 1);"),
    )
}

#[test]
fn a_size_follows_its_inputs_though_no_code_uses_them() {
    let folder = sized();
    let color = |arguments: &[&str]| folder.render(&[arguments, &["--size", "4x400"]].concat()).pixel(0, 0);
    assert_eq!(color(&["a.fs"]), [10, 20, 10]);
    assert_eq!(color(&["a.fs", "--set", "width=33.5", "--set", "level=3"]), [33, 5, 33]);
    folder.write("a.fs.toml", "import = 'a.fs'\nuniforms.width = 70");
    folder.succeed("convert a.fs -o out");
    assert_eq!(color(&["out/project.toml", "--set", "level=0"]), [70, 40, 70]);
}

#[test]
fn a_size_follows_a_slider() {
    let folder = isf(
        r#"{ "INPUTS": [{ "NAME": "k", "TYPE": "float", "DEFAULT": 10, "MIN": 1, "MAX": 200 }],
        "PASSES": [{ "TARGET": "b", "WIDTH": "$k", "HEIGHT": 30 }, {}] }"#,
        "gl_FragColor = vec4(IMG_SIZE(b) / 255.0, 0, 1);",
    );
    let running = Running::open(folder, &["a.fs"]);
    running.shows([10, 30, 0]);
    running.drag_to_end("k slider");
    running.shows([200, 30, 0]);
}

#[test]
fn a_projects_size_may_use_a_uniform_of_its_own() {
    let folder = Folder::with(&[("a.frag", &shader("uniform vec2 uPair;", "uPair, 0"))]);
    let project = |name: &str| {
        format!(
            "uniforms.n = 3\n[target.t]\nwidth = '2 * ${name}'\nheight = '1'\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n\
            [[pass]]\nname = 'b'\nfragment = 'a.frag'"
        )
    };
    assert_eq!(folder.values(&project("n"), "t", &[]).len(), 6);
    assert_eq!(folder.values(&project("n"), "t", &["--set", "n=4"]).len(), 8);
    folder.assert_refused(&project("m"), "a.toml:2:", "`m`, which is in no shader");
    folder.assert_refused(&project("uPair"), "a.toml:2:", "not a single number");
}

#[test]
fn an_event_is_true_for_one_frame_a_click_and_is_never_saved() {
    let folder = isf(
        r#"{ "INPUTS": [{ "NAME": "k", "TYPE": "event" }], "PASSES": [{ "TARGET": "sum", "PERSISTENT": true }] }"#,
        "gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r + (k ? 40.0 / 255.0 : 0.0), 0, 1, 1);",
    );
    let running = Running::open(folder, &["a.fs"]);
    running.shows([0, 0, 255]);
    for count in 1..=2 {
        running.click_on("Trigger k");
        running.shows([40 * count, 0, 255]);
    }
    // A click during a pause counts once too.
    running.move_to(SPOT);
    running.key("space");
    running.click_on("Trigger k");
    running.shows([120, 0, 255]);
    assert_eq!(running.settled(), [120, 0, 255]);
    running.move_to(SPOT);
    running.key("space ctrl+s");
    assert_eq!(running.settled(), [120, 0, 255]);
    assert!(!running.folder.path("a.fs.toml").exists());
}

#[test]
fn a_narrow_audio_image_holds_means() {
    let folder = isf(&input(r#""TYPE": "audio", "MAX": 1"#), "gl_FragColor = IMG_NORM_PIXEL(k, vec2(0.5), 0.0);");
    // A quarter of the samples are 0.8, and the rest are 0.
    crate::bonzomatic_rules::write_wav(&folder, "a.wav", 1, |index| if index % 8 < 2 { 0.8 } else { 0.0 });
    assert_near(folder.color(&["a.fs", "a.wav", "--time", "0.5"]), bytes([0.6; 3]));
}

#[test]
fn a_vertex_shader_may_end_in_vert_and_the_code_may_name_its_version() {
    let folder = Folder::with(&[
        (
            "a.fs",
            "/*{ \"INPUTS\": [] }*/\n#version 330\nin float v;\nvoid main() { gl_FragColor = vec4(v, 3 & 1, 0, 1); }",
        ),
        ("a.vert", "varying float v;\nvoid main() { isf_vertShaderInit(); v = 0.4; }"),
    ]);
    assert_eq!(folder.color(&["a.fs"]), [102, 255, 0]);
}

#[test]
fn the_sandboxs_mouse_starts_in_the_middle_and_a_discarded_pixel_is_cleared() {
    let code = "uniform vec2 mouse;\nuniform float time;\nuniform sampler2D backbuffer;\nvoid main() {\n\
        if (time == 0.5) discard;\ngl_FragColor = vec4(mouse, texture2D(backbuffer, vec2(0)).b + 10. / 255., 1); }";
    let folder = Folder::with(&[("a.frag", code)]);
    assert_near(folder.color(&["a.frag"]), [128, 128, 10]);
    assert_eq!(folder.color(&[&["a.frag", "--mouse", "0,0"], &FIFTH[..]].concat()), [0, 0, 20]);
}

/// The vertex stage passes `shade` on as red, and the fragment stage adds `rest` as green and blue.
fn vulkan(vertex: &str, shade: &str, fragment: &str, rest: &str, keys: &str) -> [u8; 3] {
    let vertex = format!(
        "#version 450\n{vertex}\nlayout(location = 0) in vec2 p;\nlayout(location = 0) out float red;\n\
        void main() {{ gl_Position = vec4(p, 0, 1); red = {shade}; }}"
    );
    let fragment = format!(
        "#version 450\n{fragment}\nlayout(location = 0) in float red;\nlayout(location = 0) out vec4 o;\n\
        void main() {{ o = vec4(red, {rest}, 1); }}"
    );
    let project = format!("size = [2, 2]\n{keys}\n[[pass]]\nvertex = 'v.vk'\nfragment = 'f.vk'");
    Folder::with(&[("v.vk", &vertex), ("f.vk", &fragment)]).draw(&project, &[]).pixel(0, 0)
}

#[test]
fn vulkan_stages_may_give_one_name_two_meanings() {
    let block = |set, rest: &str| format!("layout(set = {set}, binding = {set}) {rest};");
    let check = |[vertex, fragment]: [String; 2], [shade, rest]: [&str; 2], keys: &str| {
        assert_eq!(vulkan(&vertex, shade, &fragment, rest, keys), [51, 102, 153], "{vertex}");
    };
    check(
        [block(0, "uniform UBO { float shade; float both; } a"), block(1, "uniform UBO { vec2 tint; float both; } b")],
        ["a.shade * a.both", "b.tint * b.both"],
        "[uniforms]\n'a.shade' = 0.1\n'a.both' = 2\n'b.tint' = [0.1, 0.15]\n'b.both' = 4",
    );
    check(
        [block(0, "uniform UBO { float shade; } ubo"), block(1, "uniform UBO { vec2 tint; } ubo")],
        ["ubo.shade", "ubo.tint"],
        "[uniforms]\n'ubo.shade' = 0.2\n'ubo.tint' = [0.4, 0.6]",
    );
    let alike =
        |sets: [u32; 2]| [block(sets[0], "uniform UBO { vec3 v; } a"), block(sets[1], "uniform UBO { vec3 v; } b")];
    check(alike([0, 1]), ["a.v.r", "b.v.gb"], "[uniforms]\n'a.v' = [0.2, 0, 0]\n'b.v' = [0, 0.4, 0.6]");
    check(alike([1, 1]), ["a.v.r", "b.v.gb"], "[uniforms]\n'a.v' = [0.2, 0.4, 0.6]");
    check(
        [block(0, "uniform UBO { float x; } a"), block(1, "uniform UBO { vec2 x; } a")],
        ["a.x", "a.x"],
        "[uniforms]\n'a.x' = 0.2\n'a_fragment.x' = [0.4, 0.6]",
    );
    check(
        [block(0, "uniform A { float x; }"), block(1, "uniform B { vec2 x; }")],
        ["x", "x.x, x.y"],
        "[uniforms]\nx = 0.2\nx_fragment = [0.4, 0.6]",
    );
    check(
        ["float x", "vec2 y"].map(|member| format!("layout(push_constant) uniform Push {{ {member}; }} push;")),
        ["push.x", "push.y"],
        "[uniforms]\n'push.x' = 0.2\n'push_fragment.y' = [0.4, 0.6]",
    );
    check(
        [block(0, "readonly buffer Data { float x; } a"), block(1, "readonly buffer Data { vec2 y; } b")],
        ["a.x", "b.y"],
        "[buffer]\nData.data = [0.2]\nb.data = [0.4, 0.6]",
    );
    check(
        [block(0, "readonly buffer Data { vec4 x; } a"), block(1, "readonly buffer Data { vec4 x; } b")],
        ["a.x.r", "b.x.gb"],
        "buffer.Data.data = [0.2, 0.4, 0.6, 0]",
    );
}

#[test]
fn hlsl_stages_may_give_one_name_two_meanings() {
    let vertex = "struct Light { float power; };\ncbuffer Frame { Light light; float color; };\n\
        float4 main(float2 p : POSITION, out float red : COLOR) : SV_POSITION { red = light.power * color; return float4(p, 0, 1); }";
    let fragment = "struct Light { float2 color; };\ncbuffer Frame { Light light; float2 color; };\n\
        float4 main(float red : COLOR) : SV_TARGET { return float4(red, light.color * color, 1); }";
    let project = "size = [2, 2]\n[uniforms]\n'light.power' = 0.1\ncolor = 2\n'light_fragment.color' = [0.2, 0.2]\n\
        color_fragment = [2, 3]\n[[pass]]\nvertex = 'v.hlsl'\nfragment = 'f.hlsl'";
    assert_eq!(
        Folder::with(&[("v.hlsl", vertex), ("f.hlsl", fragment)]).draw(project, &[]).pixel(0, 0),
        [51, 102, 153]
    );
}
