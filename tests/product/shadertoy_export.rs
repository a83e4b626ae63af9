//! `convert` to Shadertoy's code and JSON.

use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::folder::*;

/// What the site puts around a tab.
const SITE: &str = "#version 300 es\nprecision highp float;\nuniform vec3 iResolution; uniform float iTime, iTimeDelta;\n\
    uniform int iFrame; uniform vec4 iMouse, iDate; uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;\n\
    void mainImage(out vec4 c, in vec2 p);\nout vec4 siteColor;\nvoid main() { mainImage(siteColor, gl_FragCoord.xy); }\n";

#[track_caller]
fn assert_is_es(folder: &Folder, code: &str) {
    folder.write("site.frag", format!("{SITE}{code}"));
    let output = Command::new("glslangValidator").arg(folder.path("site.frag")).output().unwrap();
    assert!(output.status.success(), "{}\n{code}", String::from_utf8_lossy(&output.stdout));
}

/// Converts `input`, checks each tab with the reference compiler and the picture with `render`, and returns the file.
#[track_caller]
fn exported(folder: &Folder, input: &str, output: &str) -> String {
    let input: Vec<_> = input.split(' ').collect();
    let outcome = folder.run(&[&["convert", "-o", output], &input[..]].concat());
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let text = folder.read(output);
    match serde_json::from_str::<serde_json::Value>(&text) {
        Ok(json) => {
            let passes = json["renderpass"].as_array().unwrap().iter();
            let (common, own): (Vec<_>, Vec<_>) = passes.partition(|pass| pass["type"] == "common");
            let common = common.first().map_or("", |pass| pass["code"].as_str().unwrap());
            own.iter().for_each(|pass| assert_is_es(folder, &format!("{common}{}", pass["code"].as_str().unwrap())));
        }
        Err(_) => assert_is_es(folder, &text),
    }
    let moment = ["--size", "24x16", "--time", "0.25", "--mouse", "5,7"];
    let original = folder.render(&[&input[..], &moment].concat());
    assert!(original.pixels().iter().any(|&pixel| pixel != [0; 3]));
    folder.render(&[&[output], &moment[..]].concat()).assert_is(|x, y| original.pixel(x, y));
    text
}

const LIBRARY: &str = "/* Copyright Ada. MIT licence. */
#ifndef WAVES
#define WAVES
#define TAU 6.2831853
#define UNUSED_MACRO 1

// Never called.
float square(float x) {
    // A comment within.
    return x * x;
}

// A wave from 0 to 1.
float wave(float x) { return 0.5 + 0.5 * sin(TAU * x); }
vec2 wave(vec2 x) { return vec2(wave(x.x), wave(x.y)); }
#endif
";

#[test]
fn a_tab_keeps_the_authors_text_and_loses_what_is_unused() {
    let code = "#version 330 core
// Stripes.
#include \"waves.glsl\"
#include \"waves.glsl\"
#include \"nothing.glsl\"
#define COUNT 3  // across

uniform float uTime;
uniform vec3 uTint;  // value = [1, 0.5, 0.25]
in vec2 vUv;
out vec4 outColor;

void main() {
#ifdef DEBUG
    // Dead.
    outColor = vec4(1);
#else
    float  level = wave(COUNT * vUv.x + uTime * 2);  // aligned
    outColor = vec4(uTint * level, 1);
#endif
}
";
    let folder =
        Folder::with(&[("a.frag", code), ("waves.glsl", LIBRARY), ("nothing.glsl", "// Nothing.\nvoid f() {}")]);
    let expected = "// Stripes.

/* Copyright Ada. MIT licence. */
#define TAU 6.2831853

// A wave from 0 to 1.
float wave(float x) { return 0.5 + 0.5 * sin(TAU * x); }

#define COUNT 3  // across

float uTime;
const vec3 uTint = vec3(0.0, 0.5, 1.0);  // value = [1, 0.5, 0.25]
vec2 vUv;
vec4 outColor;

void drawPixel() {
    float  level = wave(float(COUNT) * vUv.x + uTime * 2.0);  // aligned
    outColor = vec4(uTint * level, 1);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    uTime = iTime;
    vUv = gl_FragCoord.xy / iResolution.xy;
    drawPixel();
    fragColor = outColor;
}
";
    assert_eq!(exported(&folder, "a.frag --set uTint=0,0.5,1", "toy.glsl"), expected);
}

#[test]
fn shadertoys_own_code_comes_out_as_it_went_in() {
    let code = "// Mine.\n#define T iTime\n\nvoid mainImage( out vec4 O, vec2 u )\n{\n\tfloat a;\n\ta += T;\n\t\
        O = vec4(u / iResolution.xy, a, 1);\n}\n";
    assert_eq!(exported(&Folder::with(&[("a.glsl", code)]), "a.glsl", "toy.glsl"), code);
}

#[test]
fn desktop_glsl_becomes_glsl_es() {
    for (version, declarations, color) in [
        ("330", "float f(float x) { return x > 0 ? 1 : x; }", "vec3(f(1), pow(2, -1), clamp(7 / 2 * 0.1, 0, 1))"),
        ("330", "float f() { float x = 1; x /= 4; int i = 1; return i * x + (i << 1) / 8.0; }", "vec3(f())"),
        (
            "400",
            "uint f(uint x) { return x * 3 + 1; }",
            "vec3(f(2) / 10.0 * fma(0.5, 0.5, 0.25), ivec2(1) * vec2(0.5))",
        ),
        (
            "330",
            "struct S { float x; }; S pick(bool b) { return b ? S(1) : S(0.5); }",
            "vec3(pick(gl_FragCoord.x > 9).x)",
        ),
        ("430", "const float a[] = { 0.25, 1 }; float sample_ = 0.5, a__b = 1;", "sample_.xxx * a[0] * a__b"),
        ("330", "uniform float uTime; float t = uTime * 2, list[] = float[](t, 1);", "vec3(list[0], list[1], t)"),
        ("330", "float step(float x) { return x; } float sample = 0.5;", "vec3(step(sample))"),
        (
            "330",
            "struct L { vec2 p; bool on; }; uniform L uL[2] = L[](L(vec2(0), false), L(vec2(0.5), true));",
            "vec3(uL[1].p, uL[1].on)",
        ),
        (
            "330",
            "float seed = 0.1; float next() { return seed += 0.2; } float a = next(); float b = next();",
            "vec3(b)",
        ),
        (
            "330",
            "struct S { float x; }; float n = 0.0; S next() { return S(n += 0.25); }",
            "vec3((gl_FragCoord.x > 9.0 ? next() : gl_FragCoord.y > 9.0 ? S(n = 0.75) : next()).x, n, 1)",
        ),
        ("400", "uniform float uTime; float late = fma(uTime, 2.0, 0.25);", "vec3(late)"),
        ("330", "uniform vec2 iResolution; uniform vec2 uMouse;", "vec3(uMouse / iResolution, 0)"),
        ("330", "#define SCALE(x) (x * 2)\n#define HALF 1 / 2.0", "vec3(SCALE(0.25), HALF, SCALE(1))"),
    ] {
        let code = shader(declarations, color).replace("330 core", version);
        exported(&Folder::with(&[("a.frag", &code)]), "a.frag", "toy.glsl");
    }
}

/// Ways to write a term of a sum, each with the code that it needs first. `@` stands for its number.
const TERMS: &[(&str, &str)] = &[
    ("#define HALF@ 1 / 2.0", "HALF@"),
    ("#define NEGATIVE@ -1", "-NEGATIVE@ * 0.5"),
    ("#define SQUARE@(x) ((x) * \\\n  (x))", "SQUARE@(1 /* ) */ // (\n) * 0.5"),
    ("#define LARGER@(a, b) max(a, b)\n#define ALIAS@ LARGER@", "ALIAS@ (0.25, 0.5)"),
    ("#define TWICE@(x) (x + x)", "TWICE@(\n#if 1\n0.25\n#endif\n)"),
    ("#define JOIN@(a, b) a ## b\nfloat part@ = 0.5;", "JOIN@(part, @)"),
    ("#define LINE@ __LINE__", "LINE@ / 99.0 + __VERSION__ / 999.0"),
    ("#undef iTime\n#define iTime (uTime * 2.0)", "iTime"),
    ("#undef fragCoord\n#define fragCoord gl_FragCoord.xy", "fragCoord.x / 24.0"),
    ("#undef NAME\n#define NAME made@\n#include \"template.glsl\"", "made@()"),
    ("// Continued \\\n   over a line.\n// Drawn /\\ \nfloat drawn@ = 0.5;", "drawn@"),
    ("float cut\\\nName@ = 0.5; /* Two\nlines. */ float unused@() { return 1.0; }", "cutName@"),
    ("#ifdef NEVER\nfloat branch@ = 1;\n#else\nfloat branch@ = 0.5;\n#endif", "branch@"),
];

/// The picture is the same, and no comment beside used code is lost.
fn assert_prints(terms: &[usize]) {
    let (mut declarations, mut sum) = ("uniform float uTime;\n#include \"waves.glsl\"\n".to_owned(), String::new());
    for (nth, &term) in terms.iter().enumerate() {
        let [first, value] = [TERMS[term].0, TERMS[term].1].map(|text| text.replace('@', &nth.to_string()));
        declarations += &format!("{first}\n// About {nth}.\nfloat term{nth}() {{ return {value}; }}\n");
        sum += &format!("term{nth}() + ");
    }
    let code = shader(&declarations, &format!("fract({sum}0.01), wave(uTime), 1"));
    let template = "float NAME() { return 0.25; }\n";
    let folder = Folder::with(&[("a.frag", &code), ("waves.glsl", LIBRARY), ("template.glsl", template)]);
    let text = exported(&folder, "a.frag", "toy.glsl");
    assert!(text.contains("Copyright Ada"), "{text}");
    assert!((0..terms.len()).all(|nth| text.contains(&format!("// About {nth}.\nfloat term{nth}() {{"))), "{text}");
}

proptest! {
    #![proptest_config(Config { cases: 12, max_shrink_iters: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
    #[test]
    fn any_mix_of_macros_keeps_the_picture_and_the_comments(terms in prop::collection::vec(0..TERMS.len(), 1..5)) {
        assert_prints(&terms);
    }
}

#[test]
fn all_kinds_of_macros_together_keep_the_picture_and_the_comments() {
    assert_prints(&(0..TERMS.len()).chain(0..TERMS.len()).collect::<Vec<_>>());
}

#[test]
fn only_a_macro_that_would_change_its_meaning_is_written_out() {
    let macros = "uniform float uTime;\n#define iTime uTime\n#define LATER (iTime + 0.25)\n#define GREEN 0.5";
    let text = exported(&Folder::with(&[("a.frag", &shader(macros, "LATER, GREEN, 1"))]), "a.frag", "toy.glsl");
    assert!(text.contains("(uTime + 0.25), GREEN, 1") && !text.contains("#define iTime"), "{text}");
}

#[test]
fn a_discard_still_ends_its_loop() {
    let find = "float isDiscarded = 0.5;\n\
        float find(float x) { while (x > 1.0) { if (x > 12.0) discard; else x -= 1.0; } return x; }";
    let code = shader(find, "find(gl_FragCoord.x), isDiscarded, 1");
    let text = exported(&Folder::with(&[("a.frag", &code)]), "a.frag", "toy.glsl");
    // A software driver ends any loop by itself, so the picture alone proves nothing.
    assert!(text.contains("{ isDiscarded2 = true; float unused; return unused; } else"), "{text}");
}

#[test]
fn other_dialects_are_written_with_their_hosts_rules() {
    let viewer = "#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform float u_time;\nvarying vec2 v_texcoord;\n\
        void main() { if (v_texcoord.y > 0.5) discard; gl_FragColor = vec4(v_texcoord, 2.0, u_time); }";
    let sandbox = "precision mediump float; uniform float time; uniform vec2 mouse; varying vec2 surfacePosition;\n\
        void main() { float a; gl_FragColor = vec4(surfacePosition + mouse, a + time, 1.0); }";
    let isf = "/*{ \"INPUTS\": [{ \"NAME\": \"level\", \"TYPE\": \"float\", \"DEFAULT\": 0.5 }] }*/\n\
        void main() { gl_FragColor = vec4(isf_FragNormCoord * level, TIME, 1.0); }";
    for code in [viewer, sandbox, isf] {
        let text = exported(&Folder::with(&[("a.frag", code)]), "a.frag", "toy.glsl");
        assert!(!text.contains("shaderpad"), "{text}");
    }
}

#[test]
fn keyframes_expressions_and_defines_become_code() {
    let code = shader("uniform float uA; uniform vec2 uB; uniform float uGain;", "vec3(uA, uB) * SCALE * uGain");
    let project = "[[pass]]\nfragment = 'a.frag'\ndefines = { SCALE = 0.9 }\n[uniforms]\nuGain = 0.8\n\
        uA = { keyframes = [[0, 0.1], [0.1, 0.9], [1, 0]], ease = 'smooth' }\nuB = ['(time - 1) ^ 2 * uGain', 'resolution.y / 20']";
    let text = exported(&Folder::with(&[("a.frag", &code), ("a.toml", project)]), "a.toml", "toy.glsl");
    assert!(text.starts_with("#define SCALE 0.9\n"), "{text}");
}

#[test]
fn splines_cuts_and_the_duration_become_code_and_a_moving_camera_is_refused() {
    let code = shader("uniform float uA, uTime;", "uA, uTime * 4.0, 1");
    let folder = Folder::with(&[("a.frag", &code)]);
    let many: Vec<_> = (0..400).map(|key| format!("[{}, 0.{}]", f64::from(key) / 256.0, key % 7)).collect();
    let many = format!("[{}]", many.join(", "));
    for (top, track) in [
        ("", &*many),
        ("", "[[0, 0.1], [0.1, 0.9], [0.6, 0.2], [1, 0.5]], ease = 'spline'"),
        ("", "[[0.08, 0.1], [0.12, 0.9], [0.2, 0.4]], ease = 'spline', loop = true"),
        ("", "[[0, 0.1], [0.1, 0.9], [0.1, 0.3], [1, 0.5]]"),
        ("", "[[0, 0.1], [0.1, 0.9], [0.2, 0.3]], ease = 'step'"),
        ("duration = 0.2", "[[0, 0.1], [0.3, 0.9]]"),
    ] {
        folder
            .write("a.toml", format!("{top}\nuniforms.uA = {{ keyframes = {track} }}\n[[pass]]\nfragment = 'a.frag'"));
        let _ = std::fs::remove_file(folder.path("toy.glsl"));
        exported(&folder, "a.toml", "toy.glsl");
    }
    folder.write("b.glsl", "void mainImage(out vec4 c, in vec2 p) { c = vec4(iTime * 3.0); }");
    folder.write("b.toml", "import = 'b.glsl'\nduration = 0.2");
    exported(&folder, "b.toml", "looped.glsl");

    folder.write("a.frag", shader("uniform vec3 uFrom;", "uFrom"));
    let project = "uniforms.uFrom = 'eye'\ncamera.main.eye.keyframes = [[0, [1, 0, 0]], [1, [0, 1, 1]]]\n[[pass]]\nfragment = 'a.frag'";
    folder.write("a.toml", project);
    let outcome = folder.run(&["convert", "a.toml", "-o", "moving.glsl"]);
    assert!(outcome.status != 0 && outcome.stderr.contains("the camera `main` moves"), "{}", outcome.stderr);
}

#[test]
fn a_projection_follows_the_pictures_shape() {
    let code =
        shader("uniform mat4 uProjection, uBack;", "uProjection[0][0] * 0.3, uProjection[1][1] * 0.3, uBack[0][0]");
    let project = "uniforms.uBack = 'inverse_projection'\ncamera.main.eye = [1, 2, 3]\n[[pass]]\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.frag", &code), ("a.toml", project)]);
    exported(&folder, "a.toml", "toy.glsl");
    let upright = folder.render(&["a.toml", "--size", "10x17"]);
    folder.render(&["toy.glsl", "--size", "10x17"]).assert_is(|x, y| upright.pixel(x, y));
    assert_ne!(upright.pixel(0, 0), folder.render(&["a.toml", "--size", "17x10"]).pixel(0, 0));
    folder.succeed("new marcher --from raymarcher");
    exported(&folder, "marcher", "marcher.glsl");
}

#[test]
fn passes_become_buffers_and_a_shared_file_becomes_common() {
    let samplers = "#include \"waves.glsl\"\nuniform sampler2D trail, uGrain; in vec2 vUv;";
    let folder = Folder::with(&[
        ("waves.glsl", LIBRARY),
        ("a.frag", &shader(samplers, "texture(trail, vUv + 0.1).rgb * 0.8 + 0.1 * wave(vUv.x)")),
        ("b.frag", &shader(samplers, "texture(trail, vUv).rgb * square(texture(uGrain, vUv).r)")),
        (
            "a.toml",
            "[target.trail]\nwrap = 'repeat'\n[texture.uGrain]\nsource = 'noise'\n\
             [[pass]]\nfragment = 'a.frag'\ntarget = 'trail'\n[[pass]]\nfragment = 'b.frag'",
        ),
    ]);
    let json: serde_json::Value = serde_json::from_str(&exported(&folder, "a.toml", "toy.json")).unwrap();
    let passes = json["renderpass"].as_array().unwrap();
    assert_eq!(passes.iter().map(|pass| &pass["name"]).collect::<Vec<_>>(), ["Image", "Buffer A", "Common"]);
    let has = |pass: usize, text: &str| passes[pass]["code"].as_str().unwrap().contains(text);
    assert!(has(2, "Copyright") && has(2, "float square") && has(2, "float wave") && !has(2, "vec2 wave"));
    assert!(!has(0, "float square") && !has(1, "float wave"));
    assert!(folder.run(&["convert", "a.toml", "-o", "toy.glsl"]).stderr.contains("write a .json file"));
}

#[test]
fn an_imported_shader_keeps_the_sites_images_unless_they_are_replaced() {
    let toy = r#"{"renderpass": [{"type": "image", "code": "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel1, p / 40.0); }",
        "inputs": [{"channel": 1, "id": 5, "ctype": "texture", "src": "/media/a/0123abcd99.jpg",
            "sampler": {"filter": "linear", "wrap": "repeat", "vflip": "true"}}]}]}"#;
    let project = "import = 'a.json'\n[texture.texture-0123abcd]\nfile = 'mine.png'";
    let folder = Folder::with(&[("a.json", toy), ("own.toml", project)]);
    let json: serde_json::Value = serde_json::from_str(&exported(&folder, "a.json", "toy.json")).unwrap();
    let input = &json["renderpass"][0]["inputs"][0];
    assert!(input["id"] == 5 && input["src"] == "/media/a/0123abcd99.jpg" && input["channel"] == 1, "{input}");

    folder.paint("mine.png", (1, 1), |_, _| opaque(RED));
    let outcome = folder.run(&["convert", "own.toml", "-o", "other.json"]);
    assert!(outcome.stderr.contains("takes no uploads"), "{}", outcome.stderr);
}

#[test]
fn what_shadertoy_lacks_is_refused_by_name_and_nothing_is_written() {
    let pass = "[[pass]]\nfragment = 'a.frag'\n";
    let reads = shader("uniform sampler2D t;", "texture(t, vec2(0)).rgb");
    let fills = format!("[[pass]]\nname = 'fill'\nfragment = 'b.frag'\ntarget = 't'\n{pass}");
    for (code, project, cause) in [
        (
            reads.clone(),
            format!("{pass}[texture.t]\nfile = 't.png'"),
            "a.frag:2:19: error: Shadertoy cannot express the sampler `t`",
        ),
        (reads.clone(), format!("{fills}[target.t]\nscale = 0.5"), "`t`: its size is not the picture's"),
        (flat(RED), format!("{pass}draw = ['m']\n[mesh.m]\nkind = 'cube'"), "it draws a mesh"),
        (flat(RED), format!("{pass}blend = 'add'"), "it blends"),
        (flat(RED), format!("{pass}repeat = 2"), "runs once in every frame"),
        (
            shader("", "vec3(bitCount(7))").replace("330", "400"),
            pass.into(),
            "a.frag:4:36: error: WebGL 2 cannot run this: it lacks `bitCount`",
        ),
    ] {
        let folder = Folder::with(&[("a.frag", &code), ("b.frag", &flat(RED)), ("a.toml", &project)]);
        folder.paint("t.png", (1, 1), |_, _| opaque(RED));
        let outcome = folder.run(&["convert", "a.toml", "-o", "toy.json"]);
        assert!(outcome.status == 1 && outcome.stderr.contains(cause), "{}", outcome.stderr);
        assert!(!folder.path("toy.json").exists());
    }
}

#[test]
fn no_input_is_replaced_and_no_outside_file_is_given_away() {
    let code = shader("#include \"../secret.glsl\"\n#include \"own.glsl\"", "vec3(SECRET)");
    let folder =
        Folder::with(&[("in/a.frag", &code), ("in/own.glsl", "// Mine."), ("secret.glsl", "#define SECRET 0.5")]);
    assert!(folder.run(&["convert", "in/a.frag", "-o", "toy.glsl"]).stderr.contains("--trust"));
    assert!(!folder.path("toy.glsl").exists());
    let outcome = folder.run(&["convert", "in/a.frag", "--trust", ".", "-o", "in/../in/own.glsl"]);
    assert!(outcome.stderr.contains("is made of this file"), "{}", outcome.stderr);
    assert_eq!(folder.read("in/own.glsl"), "// Mine.");

    folder.write("in/b.frag", shader("#ifdef MINE\n#include \"own.glsl\"\n#endif", "1, 1, 1"));
    assert!(folder.run(&["convert", "in/b.frag", "-o", "in/own.glsl"]).stderr.contains("is made of this file"));
    assert_eq!(folder.read("in/own.glsl"), "// Mine.");
}
