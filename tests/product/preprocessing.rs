//! Macros mean what they would mean to the driver, though it never sees them.

use crate::folder::*;

fn red_of(version: &str, directives: &str, statements: &str) -> u8 {
    let main = format!("void main() {{ float x = 0.2;\n{statements}\nc = vec4(x, 0, 0, 1); }}");
    let code = format!("#version {version}\n{directives}\nprecision highp float;\nout vec4 c;\n{main}");
    Folder::with(&[("a.frag", &code)]).draw("[[pass]]\nfragment = 'a.frag'", &["--size", "1x1"]).pixel(0, 0)[0]
}

#[test]
fn a_macro_may_be_part_of_a_number_or_of_an_assignment() {
    for (directives, statements, red) in [
        ("#define N 5", "x = 2 / N.;", 102),
        ("#define N 5", "x = 2 / N.0;", 102),
        ("#define F(n) n.", "x = 3 / F(5);", 153),
        ("#define F(n) .n", "x = F(8);", 204),
        ("#define OP +", "x OP= 0.2;", 102),
        ("#define APPLY(o) x o= 3.0", "APPLY(*);", 153),
        ("#define NEGATIVE -x", "x = 0.2 -NEGATIVE;", 102),
    ] {
        assert_eq!(red_of("330 core", directives, statements), red, "{directives}");
    }
}

#[test]
fn an_extensions_macro_is_defined_only_where_the_version_has_it() {
    let tested = |version, name| red_of(version, "", &format!("#ifdef {name}\nx = 1.0;\n#endif"));
    assert_eq!(tested("330 core", "GL_ARB_explicit_attrib_location"), 255);
    assert_eq!(tested("300 es", "GL_ARB_explicit_attrib_location"), 51);
    assert_eq!(
        red_of("330 core", "#define HAS(e) GL_ARB_##e", "#if HAS(explicit_attrib_location)\nx = 1.0;\n#endif"),
        255
    );
    // It is an extension of the API, and adds nothing to GLSL.
    assert_eq!(tested("330 core", "GL_ARB_texture_float"), 51);
}

#[test]
fn a_macro_that_begins_with_an_equals_sign_stays_a_mistake() {
    for statement in ["x = PI;", "x + PI;", "SET;", "ADD;"] {
        let macros = "#define PI = 3.14\n#define SET x = PI\n#define ADD x + PI";
        let code = format!("{macros}\nout vec4 c;\nvoid main() {{ float x = 0.0; {statement} c = vec4(x); }}");
        assert_eq!(Folder::with(&[("a.frag", &code)]).run(&["check", "a.frag"]).status, 1, "{statement}");
    }
}
