//! Where uniforms get their values.

use crate::folder::*;

const PASS: &str = "[[pass]]\nfragment = 'a.frag'\n";

/// Draws with these declarations and project values, and checks each GLSL condition.
#[track_caller]
pub fn assert_holds(declarations: &str, values: &str, arguments: &[&str], conditions: &[&str]) {
    let chain: String = conditions
        .iter()
        .enumerate()
        .map(|(index, condition)| format!("gl_FragCoord.x < {}.0 ? ({condition}) : ", index + 1))
        .collect();
    let folder = Folder::with(&[
        ("a.frag", &shader(declarations, &format!("vec3({chain} false)"))),
        ("a.toml", &format!("[uniforms]\n{values}\n{PASS}")),
    ]);
    let picture = folder.render(&[&["a.toml", "--size", "64x32"], arguments].concat());
    for (x, condition) in (0..).zip(conditions) {
        assert_eq!(picture.pixel(x, 0), [255; 3], "{condition}");
    }
}

#[test]
fn every_scalar_vector_and_matrix_is_set() {
    let mut types = vec![
        ("bool".to_owned(), vec![1i64]),
        ("int".into(), vec![-2_147_483_647]),
        ("uint".into(), vec![4_294_967_295]),
        ("float".into(), vec![-3]),
    ];
    for rows in 2..=4 {
        types.push((format!("bvec{rows}"), (1..=rows).map(|n| n % 2).collect()));
        types.extend(["ivec", "uvec", "vec"].map(|name| (format!("{name}{rows}"), (1..=rows).collect())));
        types.extend((2..=4).map(|columns| (format!("mat{columns}x{rows}"), (1..=columns * rows).collect())));
    }
    let (mut declarations, mut values, mut conditions) = (String::new(), String::new(), Vec::new());
    for (name, numbers) in types {
        declarations += &format!("uniform {name} a_{name};\n");
        values += &format!("a_{name} = {numbers:?}\n");
        let literals: Vec<_> =
            numbers.iter().map(|number| format!("{number}{}", if name == "uint" { "u" } else { "" })).collect();
        conditions.push(format!("a_{name} == {name}({})", literals.join(",")));
    }
    assert_holds(&declarations, &values, &[], &conditions.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn arrays_and_members_are_set_whole_or_one_by_one() {
    assert_holds(
        "struct Light { vec3 color; float w[2]; }; uniform Light uLights[2]; uniform vec2 p[4]; uniform mat2 m; uniform int trimmed[3]; uniform bool on;",
        "p = [[1, 2], [3, 4], [5, 6]]\n'p[1]' = [7, 8]\n'uLights[1].color' = [1, 2, 3]\n'uLights[0].w' = [4, 5]\nm = [[1, 2], [3, 4]]\ntrimmed = [1, 2, 3]\non = true",
        &["--set", "p[2]=9,9", "--set", "uLights[1].w[1]=6"],
        &[
            "p[0] == vec2(1, 2)",
            "p[1] == vec2(7, 8)",
            "p[2] == vec2(9)",
            "p[3] == vec2(0)",
            "uLights[1].color.z == 3.0",
            "uLights[0].w[1] == 5.0",
            "uLights[1].w[1] == 6.0",
            "m[1] == vec2(3, 4)",
            "trimmed[0] == 1",
            "on",
        ],
    );
}

#[test]
fn the_first_that_speaks_gives_the_value() {
    let folder = Folder::with(&[]);
    let red = |declaration: &str, project: &str, pass: &str, arguments: &[&str]| {
        folder.write("a.frag", shader(declaration, "vec3(time / 255.0)"));
        folder.write("a.toml", format!("[uniforms]\n{project}\n{PASS}[pass.uniforms]\n{pass}"));
        folder.color(&[&["a.toml", "--time", "40"], arguments].concat())[0]
    };
    let full = "uniform float time = 60.0; // value = 50";
    assert_eq!(red(full, "time = 30", "time = 20", &["--set", "a:time=5", "--set", "time=10"]), 5);
    assert_eq!(red(full, "time = 30", "time = 20", &["--set", "time=10"]), 10);
    assert_eq!(red(full, "time = 30", "time = 20", &[]), 20);
    assert_eq!(red(full, "time = { value = 30 }", "", &[]), 30);
    assert_eq!(red(full, "", "", &[]), 40);
    assert_eq!(red(full, "time = { range = [0, 99] }", "", &[]), 50);
    assert_eq!(red("uniform float time = 60.0;", "time = {}", "", &[]), 60);
    assert_eq!(red("uniform float time;", "time = {}", "", &[]), 0);
}

#[test]
fn sources_match_their_spellings_and_fit_their_types() {
    assert_holds(
        "uniform vec2 u_resolution, uMouse, mouse, size; uniform vec3 iResolution; uniform float iTime, uFrame, iTimeDelta, eye; \
         uniform int iFrame; uniform vec4 iMouse, iDate; uniform mat4 uModel; uniform mat3 view;",
        "size = 'resolution'",
        &["--time", "2.5", "--fps", "4", "--mouse", "16,24"],
        &[
            "u_resolution == vec2(64, 32) && size == vec2(64, 32) && iResolution == vec3(64, 32, 1)",
            "iTime == 2.5 && iTimeDelta == 0.25 && iFrame == 10 && uFrame == 10.0",
            "uMouse == vec2(16, 24) && mouse == vec2(0.25, 0.75) && iMouse == vec4(16, 24, 16, -24)",
            "iDate == vec4(2000, 0, 1, 2.5)",
            "uModel == mat4(1) && view == mat3(1) && eye == 0.0",
        ],
    );
}

#[test]
fn a_value_for_an_absent_uniform_is_no_error() {
    let declarations = "uniform float unused;\n// uniform float commented;";
    assert_holds(
        declarations,
        "unused = [1, 2]\ncommented = 1\nnever = 1",
        &["--set", "unused=1", "--set", "commented=1"],
        &["true"],
    );
}

#[test]
fn a_value_that_does_not_fit_is_an_error_at_its_line() {
    let declarations = "struct S { float x; }; uniform S s; uniform vec3 v; uniform uint n; uniform float w[2];";
    let folder = Folder::with(&[("a.frag", &shader(declarations, "v * float(n) * w[1] * s.x"))]);
    for (value, message) in [
        ("v = [1, 2]", "`v` has type vec3, which takes 3 numbers, not 2"),
        ("n = -1", "`n` has type uint, which cannot hold -1"),
        ("n = 0.5", "`n` has type uint, which cannot hold 0.5"),
        ("w = [1, 2, 3]", "`w` has 2 elements, not 3"),
        ("v = 'time'", "`v` has type vec3, but `time` needs a float"),
        (
            "v = 'resolutoin'",
            "there is no source, texture, target or buffer named `resolutoin`; did you mean `resolution`?",
        ),
    ] {
        folder.write("a.toml", format!("{PASS}[uniforms]\n{value}"));
        assert_eq!(folder.first_error(&["a.toml"]), format!("a.toml:4:1: error: {message}"));
    }
    for (set, message) in [
        ("b:v=1,1,1", "no pass named `b`"),
        ("w[2]=1", "has 2 elements"),
        ("s=1", "as in `s.x`"),
        ("s.y=1", "did you mean `s.x`?"),
        ("main=1", "no shader declares"),
        ("vec3=1", "no shader declares"),
        ("v.x=1", "name it as in `v`"),
        ("n[2]=1", "name it as in `n`"),
    ] {
        let error = folder.first_error(&["a.frag", "--set", set]);
        assert!(error.contains(message), "{error}");
    }
}
