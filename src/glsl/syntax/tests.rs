use super::*;
use crate::glsl::Stage;
use proptest::prelude::*;

fn flat(text: &str) -> Flat {
    Flat::of(&Stage::of_texts(&[("m", text)]), "").unwrap().0
}

fn bracketed(expression: &Expression, flat: &Flat) -> String {
    let (mut text, mut at) = (String::new(), expression.tokens.start);
    for part in &expression.parts {
        text += &(flat.joined(at..part.tokens.start) + &bracketed(part, flat));
        at = part.tokens.end;
    }
    text += &flat.joined(at..expression.tokens.end);
    if expression.parts.is_empty() { text } else { format!("<{text}>") }
}

#[test]
fn operators_bind_as_the_specification_ranks_them() {
    for (text, expected) in [
        ("a - b + c * -d.x++ >> 1e-3", "<<a-b+<c*<-<<d. x>++>>>>>>1e-3>"),
        ("a = b ? c, d : e += .5, f", "<<a=<b?<c,d>:<e+=.5>>>,f>"),
        ("float[](a, b)[i].length()", "<<<<<float[ ]>(a,b)>[i]>. length>( )>"),
        ("a || b && c ^^ !d", "<a||<<b&&c>^^<!d>>>"),
    ] {
        let flat = flat(text);
        assert_eq!(bracketed(&parse_expression(&flat, 0..flat.tokens.len()).unwrap(), &flat), expected);
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for code in ["(".repeat(9999), "{".repeat(9999), "-".repeat(9999), format!("a{}", ".x".repeat(9999))] {
        let parsing = std::thread::Builder::new()
            .stack_size(32 << 20)
            .spawn(move || parse_unit(&flat(&format!("void f() {{ {code}"))).errors);
        assert!(parsing.unwrap().join().unwrap()[0].message.contains("nests deeper"));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_tokens_end_in_a_tree_that_covers_them_or_in_an_error(code in "((float|struct|if|else|for|in|a|1|[\\[\\](){}.,;=+?:]|a = 1;|float a;) ){0,14}") {
        let flat = flat(&format!("void f() {{ {code} }}"));
        let unit = parse_unit(&flat);
        for body in unit.functions().filter_map(|function| function.body.as_ref()) {
            body.walk(&mut |statement| {
                assert!(statement.children().iter().all(|child| statement.tokens.start <= child.tokens.start && child.tokens.end <= statement.tokens.end));
            });
        }
        prop_assert!(unit.errors.iter().all(|error| error.tokens.end <= flat.tokens.len()));
    }
}

#[test]
fn the_rarer_forms_of_glsl_are_no_errors() {
    let code = "precision highp float; invariant gl_Position, b; layout(local_size_x = 2 * 4, shared) in;
        subroutine vec4 Shade(vec3); subroutine(Shade) vec4 red(vec3 n) { return vec4(1); }
        subroutine uniform Shade shades[2]; layout(std430) buffer; readonly buffer B { float v[]; } b[2];;
        struct { int a, b[2]; } s = {1, {2, 3,},}; float[2] pair(void); float sample;
        void main() { float f(float); while (bool go = f(1.e-3lf) > 0x1Fu) {} for (; bool b = true;) ; int;
            switch (1) { case 1 + 1: default: break; } do shades[0](vec3[](n)[0]); while (v.length() > sample); }";
    assert_eq!(parse_unit(&flat(code)).errors, []);
}
