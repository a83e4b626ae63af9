//! Shaders of every version on a driver as strict as Apple's, which `tests/imitate` makes of Mesa.

use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::folder::*;
use crate::harness::Display;
use crate::running::Running;

/// The variables that `tests/imitate` gives a command.
pub fn imitating(driver: &str) -> Vec<(&str, &str)> {
    static LIBRARY: LazyLock<String> = LazyLock::new(|| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/imitate");
        let output = Command::new(script).args(["gpu", "printenv", "LD_PRELOAD"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    });
    vec![("LD_PRELOAD", &LIBRARY), ("IMITATED_DRIVER", driver)]
}

impl Folder {
    fn on_macos(&self, arguments: &str) -> Outcome {
        self.run_with(&arguments.split(' ').collect::<Vec<_>>(), &imitating("macos"))
    }

    #[track_caller]
    fn assert_green_on(&self, driver: &[(&str, &str)], file: &str) {
        let outcome = self.run_with(&["render", file, "--size", "4x4", "-o", "out.png"], driver);
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{}", self.read("a.frag"));
        assert_eq!(Picture::read(&self.path("out.png")).pixel(1, 1), [0, 255, 0], "{}", self.read("a.frag"));
    }
}

/// A shader that is green if `holds`, with `declarations` on line 2.
fn asserting(version: &str, declarations: &str, holds: &str) -> Folder {
    let main = format!("void main() {{ bool holds = {holds}; color = vec4(!holds, holds, 0, 1); }}");
    Folder::with(&[("a.frag", &format!("#version {version}\n{declarations}\nout highp vec4 color;\n{main}\n"))])
}

#[test]
fn the_imitation_has_nothing_that_macos_lacks() {
    let folder = asserting("330", "#extension GL_ARB_texture_query_levels : require", "true");
    let doctor = folder.on_macos("doctor").stdout;
    assert!(doctor.contains("4.1 (Core Profile)") && doctor.contains("an image, a compute shader, a storage buffer"));
    assert!(folder.on_macos("check a.frag").stderr.starts_with("a.frag:2:"));
}

#[test]
fn every_preset_that_needs_no_compute_shader_matches_its_references_with_no_warning() {
    let folder = Folder::with(&[]);
    let presets = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/projects")).unwrap().flatten();
    for path in presets.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "toml")) {
        let outcome = folder.run_with(&["test", path.to_str().unwrap()], &imitating("macos"));
        if std::fs::read_to_string(&path).unwrap().contains("\ncompute = ") {
            assert!(outcome.stderr.contains("a compute shader needs OpenGL 4.3, and this driver has 4.1"), "{path:?}");
        } else {
            assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{path:?}");
            assert!(outcome.stdout.contains(": ok"), "{}", outcome.stdout);
        }
    }
}

#[test]
fn a_shader_opens_whatever_its_version() {
    let versions = "130,140,150,330 compatibility,300 es,310 es,320 es,400,410,420,430 core,440,450,460";
    let overridden = [
        ("MESA_GL_VERSION_OVERRIDE", "4.1FC"),
        ("MESA_GLSL_VERSION_OVERRIDE", "410"),
        (
            "MESA_EXTENSION_OVERRIDE",
            "-GL_ARB_ES3_compatibility -GL_ARB_ES3_1_compatibility -GL_ARB_ES3_2_compatibility",
        ),
    ];
    let oldest = [("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLSL_VERSION_OVERRIDE", "330")];
    for version in versions.split(',') {
        // Its conditionals still see the version that it names.
        let declarations = format!(
            "precision highp float;\n#if __VERSION__ == {} && defined(GL_ES) == {}\nconst float two = 2.0;\n#endif",
            &version[..3],
            u8::from(version.ends_with("es"))
        );
        let folder = asserting(version, &declarations, "floor(gl_FragCoord.x) * two == 2.0");
        for driver in [&imitating("macos")[..], &overridden, &oldest, &[]] {
            folder.assert_green_on(driver, "a.frag");
        }
    }
    for version in [100, 110, 120, 130] {
        let text = format!("#version {version}\nvoid main() {{ gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }}");
        Folder::with(&[("a.frag", &text)]).assert_green_on(&imitating("macos"), "a.frag");
    }
    assert!(asserting("435", "", "true").on_macos("check a.frag").stderr.starts_with("a.frag:1:"));
}

#[test]
fn later_syntax_means_what_it_does_on_a_driver_that_has_it() {
    for (version, declarations, holds) in [
        (
            "430",
            "layout(binding = 3) uniform sampler2D unused; layout(location = 7) uniform float u = 2.0;
             layout(std140, binding = 1) uniform Block { float member; };",
            "u == 2.0 && member == 0.0",
        ),
        (
            "420",
            "struct S { vec2 v; float a[2]; mat2 m; };
             const S all[] = { { {1, 2}, {3, 4,}, {{5, 6}, {7, 8}} }, S(vec2(9), float[](0, 0), mat2(1)), };
             float f() { ivec2 a = {1, 2}, b[2] = {a, {a.y, 7}}; return b[1].y; }",
            "all.length() == 2 && all[0].a[1] == 4.0 && all[0].m[1] == vec2(7, 8) && all[1].v.y == 9.0 && f() == 7.0",
        ),
        (
            "420",
            "const mat3x2 m = mat3x2(1); float sized[m.length() + m[0].length()]; const float s = 3.0;
             float f() { float own = 1.0; own.x += s.r; return own; }",
            "sized.length() == 5 && s.xxx == vec3(3) && (s + 1.0).rr.y.xx == vec2(4) && f() == 4.0 && s.xx.length() == 2",
        ),
        (
            "420",
            "float twice(in const float a) { const float b = 2.0 * a, c = b; return c; }
             float f() { const float a = twice(2.0); const float b = a + floor(gl_FragCoord.x); return b; }",
            "f() == 5.0",
        ),
        (
            "450",
            "layout(early_fragment_tests) in;",
            "dFdxFine(gl_FragCoord.x) == 1.0 && fwidthCoarse(gl_FragCoord.y) == 1.0
             && mix(ivec2(1, 2), ivec2(3, 4), bvec2(true, false)) == ivec2(3, 2) && mix(1u, 2u, true) == 2u",
        ),
        (
            "420",
            "float f() { return 1; } uvec2 u(int i) { return i.xx; } double d() { return 0.5.x; }",
            "f() == 1.0 && u(2) == uvec2(2) && d() == 0.5",
        ),
        (
            "430",
            "int n = 0; vec3 f() { n++; return vec3(1); } vec2 v[2];",
            "f().length() == 3 && n == 1 && v[n--].length() == 2 && n == 0",
        ),
        (
            "430",
            "float f() { return 0.5; } uniform int u = 3;
             float g() { const int N = 2, M = int(f() * 4.0), K = M, L = 1; float r[N + L]; r[2] = K; return r[2]; }
             float h() { const int A = u, B = 2; float r[B]; r[1] = A; return r[1]; }",
            "g() == 2.0 && h() == 3.0",
        ),
        (
            "450",
            "const vec3 K = vec3(1); const int N = mix(2, 3, true); float a[N];
             bool f(int i) { switch (i) { case K.length(): return true; } return false; }",
            "a.length() == 3 && f(3) && !f(2) && mix(4, 5, gl_FragCoord.x < 0.0) == 4",
        ),
        ("430", "struct { float a; vec2 b; } s = {1, {2, 3}}, t[1] = {{4, {5, 6}}};", "s.b.y == 3.0 && t[0].a == 4.0"),
        (
            "430",
            "dmat2 m = {{1, 0}, {0, 2}}; double d = 0.5lf;",
            "m[1][1] == 2.0 && d.xxx == dvec3(0.5) && m[0].length() == 2",
        ),
        ("330", "#extension GL_ARB_shader_texture_lod : require\n#extension GL_ARB_texture_rectangle : enable", "true"),
        ("420", "layout(depth_greater) out float gl_FragDepth;", "true"),
        ("460", "; float f() { for (;;) return 1.0; };", "f() == 1.0"),
        ("310 es", "precision mediump float; precision highp sampler3D;", "bitCount(7) == 3 && findMSB(8) == 3"),
        ("300 es", "precision highp float; float fma(float a) { return a; }", "fma(2.0) == 2.0"),
        (
            "330",
            "#extension GL_ARB_shading_language_420pack : require\n#extension GL_ARB_explicit_uniform_location : enable
             layout(location = 2) uniform vec2 u = {1, 2};",
            "u.y == 2.0",
        ),
    ] {
        let folder = asserting(version, declarations, holds);
        folder.assert_green_on(&imitating("macos"), "a.frag");
        folder.assert_green_on(&[], "a.frag");
    }
}

#[test]
fn stages_are_joined_as_later_versions_join_them() {
    let vertex = "#version 450
        const int FIRST = 1;
        layout(location = FIRST + 1) out int number;
        out layout(location = 0) layout(location = 3) invariant vec2 pair;
        layout(location = 4) out Block { layout(location = 5) float member; };
        void main() { member = 0.0; number = 7; pair = vec2(2); gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
    let inputs = "in flat layout(location = 2) int renamed; layout(location = 3) in noperspective vec2 pair;
        layout(location = 4) in Block { layout(location = 5) float member; };";
    let folder = asserting("450", inputs, "renamed == 7 && member == 0.0 && abs(pair.x - 2.0) < 0.001");
    folder.write("a.vert", vertex);
    folder.write("a.toml", "[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'");
    folder.assert_green_on(&imitating("macos"), "a.toml");
}

#[test]
fn half_floats_are_packed_to_the_nearest_and_unpacked_exactly() {
    // Each pixel takes one half float, and a float that lies beyond it by none to three quarters of a step.
    let shader = "#version 300 es
        precision highp float; precision highp int; out vec4 color;
        void main() {
            uint index = uint(gl_FragCoord.y) * 256u + uint(gl_FragCoord.x);
            vec2 pair = unpackHalf2x16(index | (index + 1u) << 16);
            uint packed = packHalf2x16(vec2(pair.x + (pair.y - pair.x) * float(index / 2u % 4u) * 0.25, pair.x * 4.0));
            color = vec4(pair.x, packed & 0xffffu, packed >> 16, 1);
        }";
    let project = "[target.t]\nsize = [256, 256]\nformat = 'rgba32f'\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'
                   [[pass]]\nfragment = 'b.frag'";
    let folder = Folder::with(&[("a.frag", shader), ("b.frag", &flat(RED)), ("a.toml", project)]);
    let outcome = folder.on_macos("render a.toml --size 4x4 --target t -o out.exr");
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    let image = image::open(folder.path("out.exr")).unwrap().flipv().into_rgba32f();
    for (bits, pixel) in (0..=u16::MAX).zip(image.pixels()) {
        let [value, next] = [bits, bits.wrapping_add(1)].map(|bits| half::f16::from_bits(bits).to_f32());
        assert!(pixel[0] == value || pixel[0].is_nan() && value.is_nan(), "{bits:#x}");
        if next.is_finite() && value.is_finite() && value != 0.0 {
            let between = value + (next - value) * f32::from(bits / 2 % 4) * 0.25;
            let expected = [between, value * 4.0].map(|float| f32::from(half::f16::from_f32(float).to_bits()));
            assert_eq!([pixel[1], pixel[2]], expected, "{bits:#x}");
        }
    }
}

#[test]
fn normalised_numbers_are_packed_as_the_specification_says() {
    let holds = "packUnorm2x16(vec2(0.2, 2)) == 0xffff3333u && packSnorm2x16(vec2(-1, 0.25)) == 0x20008001u
        && packUnorm4x8(vec4(0, 0.2, 1, -1)) == 0x00ff3300u && packSnorm4x8(vec4(-1, 1, 0.25, -0.25)) == 0xe0207f81u
        && distance(unpackUnorm2x16(0xffff3333u), vec2(0.2, 1)) < 1e-6
        && distance(unpackSnorm2x16(0x8000c000u), vec2(-16384.0 / 32767.0, -1)) < 1e-6
        && distance(unpackUnorm4x8(0x00ff3300u), vec4(0, 0.2, 1, 0)) < 1e-6
        && distance(unpackSnorm4x8(0xe0207f80u), vec4(-127, 127, 32, -32) / 127.0) < 1e-6 && one == 0x3c003c00u";
    let declarations = "#extension GL_ARB_shading_language_packing : enable\nconst uint one = packHalf2x16(vec2(1));";
    for version in ["330", "420"] {
        asserting(version, declarations, holds).assert_green_on(&imitating("macos"), "a.frag");
    }
    // What other drivers refuse must not open here, or it would break once it is shared.
    let unasked = asserting("330", "", "packHalf2x16(vec2(0)) == 0u").on_macos("check a.frag").stderr;
    assert!(unasked.contains("`packHalf2x16` needs `#version 420`"), "{unasked}");
    let toy = "void mainImage(out vec4 c, vec2 p) { c = vec4(0, unpackHalf2x16(packHalf2x16(p)).x - 0.5, 0, 1); }";
    Folder::with(&[("a.frag", toy)]).assert_green_on(&imitating("macos"), "a.frag");
}

#[test]
fn a_bonzomatic_entry_opens_unless_it_uses_its_images() {
    let entry = |green: &str| {
        format!(
            "#version 420 core
            uniform float fGlobalTime; uniform vec2 v2Resolution;
            layout(r32ui) uniform coherent uimage2D[3] computeTex;
            layout(r32ui) uniform coherent uimage2D[3] computeTexBack;
            layout(location = 0) out vec4 out_color;
            float read(ivec2 p) {{ return float(imageLoad(computeTexBack[0], p).x); }}
            float blur() {{ imageAtomicAdd(computeTex[0], ivec2(0), 1); return read(ivec2(0)); }}
            void main() {{ out_color = vec4(0, {green}, 0, 1); }}"
        )
    };
    let folder = Folder::with(&[("a.frag", &entry("1")), ("b.frag", &entry("blur()"))]);
    folder.assert_green_on(&imitating("macos"), "a.frag");
    let refusal = folder.on_macos("check b.frag").stderr;
    assert!(refusal.starts_with("b.frag:4:") && refusal.contains("an image needs OpenGL 4.2"), "{refusal}");
}

#[test]
fn what_is_unused_is_dropped_though_something_else_has_its_name() {
    let storage = "layout(r32ui) uniform uimage2D img; buffer B { float t; };";
    for (declarations, holds) in [
        (
            "void add(uimage2D i); vec2 add(vec2 a, vec2 b); void add(ivec2 p) { imageAtomicAdd(img, p, 1u); }
             vec2 twice(vec2 a) { return add(a, a); } vec2 add(vec2 a, vec2 b) { return a + b; }",
            "twice(vec2(1)).x == 2.0",
        ),
        ("float f() { float img = 1.0, sum = img + img; return sum * img; }", "f() == 2.0"),
        ("struct S { float t; }; float f(float t) { return S(t).t; }", "f(2.0) == 2.0"),
        ("const int textureSamples = 4;", "textureSamples == 4"),
    ] {
        asserting("430", &format!("{storage} {declarations}"), holds).assert_green_on(&imitating("macos"), "a.frag");
    }
    let used = format!("{storage} float f(int i) {{ return 1.0; }} float f() {{ {{ float t = 1.0; }} return t; }}");
    assert!(asserting("430", &used, "f() > 0.0").on_macos("check a.frag").stderr.contains("a storage buffer needs"));
}

#[test]
fn what_needs_a_later_version_is_named() {
    for (declarations, holds, cause) in [
        ("buffer B { float v; };", "v > 0.0", "a storage buffer needs OpenGL 4.3"),
        ("layout(binding = 0) uniform atomic_uint n;", "atomicCounter(n) > 0u", "an atomic counter needs OpenGL 4.2"),
        ("float grid[2][2];", "grid[0][0] > 0.0", "an array of arrays needs OpenGL 4.3"),
        ("int f(sampler2D s) { return textureQueryLevels(s); } uniform sampler2D s;", "f(s) > 0", "textureQueryLevels"),
        ("int f() { return gl_Layer; }", "f() == 0", "gl_Layer needs OpenGL 4.3"),
        ("int f() { return gl_MaxImageUnits; }", "f() > 0", "gl_MaxImageUnits needs OpenGL 4.2"),
        ("layout(location = 0, component = 1) in float v;", "true", "`layout(component)` needs OpenGL 4.4"),
    ] {
        let said = asserting("450", declarations, holds).on_macos("check a.frag").stderr;
        let first = said.lines().next().unwrap_or_default();
        assert!(first.starts_with("a.frag:2:") && first.contains(cause) && first.ends_with("driver has 4.1"), "{said}");
    }
    let unused = "buffer B { float v; }; layout(rgba8) uniform image2D picture; float f() { return v; }";
    asserting("450", unused, "true").assert_green_on(&imitating("macos"), "a.frag");
}

#[test]
fn a_mistake_in_a_rewritten_shader_is_the_only_error_and_is_at_its_place() {
    let declarations = "layout(binding = 0) uniform sampler2D s; vec2 v = {1, 2}; layout(r8) uniform image2D unused;";
    for (holds, place) in [("oops", "a.frag:4:28: error"), ("1 +", "a.frag:4:")] {
        let said = asserting("450", declarations, holds).on_macos("check a.frag").stderr;
        assert!(said.starts_with(place) && !said.contains("a.frag:2:"), "{said}");
    }
}

#[test]
fn the_debugger_follows_a_rewritten_shader() {
    let text = "#version 450\n#define TWICE(x) (2.0 * (x))\nout vec4 color;\nvoid main() {
        vec2 pair = {floor(gl_FragCoord.x), 0.5};
        uint bits = packHalf2x16(pair);
        color = vec4(unpackHalf2x16(bits), pair.x.xx);\n}";
    let folder = Folder::with(&[("a.frag", text)]);
    let ask = |arguments: &str| -> Value {
        let outcome = folder.on_macos(&format!("{arguments} --pixel 2,1 --size 8x8 --json"));
        serde_json::from_str(&outcome.stdout).expect(&outcome.stderr)
    };
    let trace = ask("trace a.frag");
    let steps: Vec<_> = trace["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| json!([step["line"], step["name"], step["value"]]))
        .collect();
    let color = json!([2.0, 0.5, 2.0, 2.0]);
    assert_eq!(
        steps[..3],
        [json!([5, "pair", [2.0, 0.5]]), json!([6, "bits", 0x3800_4000]), json!([7, "color", color])]
    );
    assert_eq!(ask("probe a.frag --at a.frag:6 --expr TWICE(pair.x)")["values"], json!([4.0]));
    let probe = |expression: &str| ask(&format!("probe a.frag --at a.frag:5 --expr {expression}"))["values"].clone();
    assert_eq!(probe("pair.y.xxx*pair.length()"), json!([[1.0, 1.0, 1.0]]));
    // The first shader has the packing functions already, and the second has not.
    assert_eq!(probe("packHalf2x16(pair)"), json!([0x3800_4000]));
    folder.write("a.frag", text.replace("unpackHalf2x16", "vec2").replace("packHalf2x16", "uint"));
    assert_eq!(probe("packHalf2x16(pair)"), json!([0x3800_4000]));
}

#[test]
fn a_vertex_is_followed_with_no_storage_buffer() {
    let vertex = "uniform int far = 100;\nvoid main() {\nint sum = 10 * gl_VertexID;\nfor (int i = 1; i < 6; i++)
        sum += i;\ngl_Position = vec4(sum * far, 0, 0, 1);\n}";
    let geometry = "layout(triangles) in; layout(points, max_vertices = 1) out; void main() {}";
    let project = "[[pass]]\nvertex = 'a.vert'\ngeometry = 'a.geom'\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.vert", vertex), ("a.geom", geometry), ("a.frag", &flat(RED)), ("a.toml", project)]);
    for first in [0, 10, 20] {
        let outcome = folder.on_macos(&format!("trace a.toml --vertex {} --size 8x8 --json", first / 10));
        let trace: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        let sums = trace["steps"].as_array().unwrap().iter().filter(|step| step["name"] == "sum");
        let sums: Vec<_> = sums.map(|step| step["value"].as_i64().unwrap()).collect();
        assert_eq!(sums, [0, 1, 3, 6, 10, 15].map(|added| first + added));
    }
}

#[test]
fn the_window_opens_and_reloads_with_the_debugger_open() {
    let text = |color| flat(color).replace("330 core", "430");
    let folder = Folder::with(&[("a.frag", &text(RED))]);
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| {
        command.args(["a.frag", "--size", "400x600"]).envs(imitating("macos"));
    });
    running.shows(RED);
    running.key("b");
    running.shows_at(running.point_in("Picture", (0.07, 0.5)), [48, 100, 176]);
    running.folder.write("a.frag", text(GREEN));
    running.shows(GREEN);
    assert!(!running.stderr().contains("warning"), "{}", running.stderr());
}
