use super::*;
use crate::glsl::Stage;
use proptest::prelude::*;

fn code(text: &str) -> TokenStream {
    Stage::of_texts(&[("m", text)]).code().clone()
}

fn bracketed(expression: &Expression, code: &TokenStream) -> String {
    let (mut text, mut at) = (String::new(), expression.tokens.start);
    for part in &expression.parts {
        text += &(code.joined(at..part.tokens.start) + &bracketed(part, code));
        at = part.tokens.end;
    }
    text += &code.joined(at..expression.tokens.end);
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
        let code = code(text);
        assert_eq!(bracketed(&parse_expression(&code, 0..code.tokens.len()).unwrap(), &code), expected);
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for source in ["(".repeat(9999), "{".repeat(9999), "-".repeat(9999), format!("a{}", ".x".repeat(9999))] {
        let parsing = std::thread::Builder::new()
            .stack_size(32 << 20)
            .spawn(move || parse_unit(&code(&format!("void f() {{ {source}"))).errors);
        assert!(parsing.unwrap().join().unwrap()[0].message.contains("nests deeper"));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_tokens_end_in_a_tree_that_covers_them_or_in_an_error(source in "((float|struct|if|else|for|in|a|1|[\\[\\](){}.,;=+?:]|a = 1;|float a;) ){0,14}") {
        let code = code(&format!("void f() {{ {source} }}"));
        let unit = parse_unit(&code);
        for body in unit.functions().filter_map(|function| function.body.as_ref()) {
            body.walk(&mut |statement| {
                assert!(statement.children().iter().all(|child| statement.tokens.start <= child.tokens.start && child.tokens.end <= statement.tokens.end));
            });
        }
        prop_assert!(unit.errors.iter().all(|error| error.tokens.end <= code.tokens.len()));
    }
}

#[test]
fn the_rarer_forms_of_glsl_are_no_errors() {
    let source = "precision highp float; invariant gl_Position, b; layout(local_size_x = 2 * 4, shared) in;
        subroutine vec4 Shade(vec3); subroutine(Shade) vec4 red(vec3 n) { return vec4(1); }
        subroutine uniform Shade shades[2]; layout(std430) buffer; readonly buffer B { float v[]; } b[2];;
        struct { int a, b[2]; } s = {1, {2, 3,},}; float[2] pair(void); float sample;
        void main() { float f(float); while (bool go = f(1.e-3lf) > 0x1Fu) {} for (; bool b = true;) ; int;
            switch (1) { case 1 + 1: default: break; } do shades[0](vec3[](n)[0]); while (v.length() > sample); }";
    assert_eq!(parse_unit(&code(source)).errors, []);
}

/// The errors are marked `«…»` in the code, and their messages follow in order.
#[track_caller]
fn assert_errors(marked: &str, messages: &[&str]) -> Unit {
    let unmarked = |text: &str| text.replace(['«', '»'], "");
    let count = |end: usize| crate::glsl::preprocess::scanner::tokens(&unmarked(&marked[..end])).count();
    let places =
        marked.match_indices('«').zip(marked.match_indices('»')).map(|((start, _), (end, _))| count(start)..count(end));
    let unit = parse_unit(&code(&unmarked(marked)));
    let found: Vec<_> = unit.errors.iter().map(|error| (error.tokens.clone(), error.message.as_str())).collect();
    assert_eq!(found, places.zip(messages.iter().copied()).collect::<Vec<_>>(), "{marked:.400}");
    unit
}

#[track_caller]
fn assert_error_in_function(statements: &str, message: &str) {
    assert_errors(&format!("void f() {{\n    {statements}\n    g();\n}}\nvoid h() {{}}"), &[message]);
}

#[test]
fn missing_and_extra_punctuation_is_shown_where_it_belongs() {
    for (source, message) in [
        ("float a = 1.0«»", "`;` is missing"),
        ("a = b«»\n    ++i;", "`;` is missing"),
        ("for (int i = 0«» i < 3; i++) {}", "`;` is missing"),
        ("a = 1.0«,»\n    float b;", "this `,` should be a `;`"),
        ("a = mix(sin(x«», b, c);", "`)` is missing"),
        ("if (a > f(b)«» {}", "`)` is missing"),
        ("a = vec2(f(x«»,\n        g(y));", "`)` is missing"),
        ("a = sin«» x);", "`(` is missing"),
        ("a = b[1«»;", "`]` is missing"),
        ("float a«»] = float[](1.0);", "`[` is missing"),
        ("a = f(b)«)»;", "this `)` is extra, or its `(` is missing"),
        ("a = mix(a«» b, c);", "`,` is missing"),
        ("a = vec3(a«» b);", "a `,` or an operator is missing before `b`"),
        ("a = sin(2.0«» b);", "an operator is missing before `b`"),
        ("a = f(b«,»);", "this `,` is extra"),
        ("a = b +«»;", "a value is missing after `+`"),
        ("float a«» 1.0;", "`=` is missing"),
        ("a = b ? c«» d;", "`:` is missing"),
        ("if (a)«;» {} else {}", "this `;` is extra"),
        ("a = («(»b + ;", "this `(` is never closed"),
        ("«else» {}", "this `else` follows no `if`"),
        ("float «in» = 1.0;", "`in` is a keyword, so it cannot be a name"),
        ("a = «2x»;", "`2x` is not a number"),
        ("a = b«@»;", "`@` has no meaning in GLSL"),
        ("«float» g() { return 1.0; }", "a function cannot be defined inside another"),
    ] {
        assert_error_in_function(source, message);
    }
}

#[test]
fn habits_from_other_languages_get_a_hint() {
    for (source, message) in [
        ("a = «(float)» i;", "GLSL has no casts: write `float(…)`"),
        ("if (a «and» b) {}", "GLSL writes `and` as `&&`"),
        ("if (a «or» b or c) {}", "GLSL writes `or` as `||`"),
        ("if («not» a) {}", "GLSL writes `not` as `!`"),
        ("if (a) {} «elif» (b) {} else {}", "GLSL writes `elif` as `else if`"),
        ("if «a > b» {} else {}", "what follows `if` must be in parentheses"),
        ("a = b«**»2;", "GLSL has no `**`: write `pow(a, b)`"),
        ("«/» the light's colour", "a comment begins with `//`"),
        ("«static» const float a = 1.0;", "GLSL has no `static`: leave it out"),
        ("«retrun» 1.0;", "`retrun` is no keyword; did you mean `return`?"),
        ("float a = «0,15» + b;", "a decimal point is a `.`: write `0.15`"),
        ("«forint» i = 0; i < 3; i++) {}", "`(` is missing after `for`"),
    ] {
        assert_error_in_function(source, message);
    }
    assert_errors("void main«» {\n  vec2 p = f(1);\n  g();\n}", &["`()` is missing"]);
    assert_errors("float f«» {\n  return 1.0;\n}", &["`()` is missing"]);
    assert_errors("«version» 330 core\nout vec4 c;", &["`#` is missing before `version`"]);
    assert_errors("float a;\n«define» PI 3.14\nvoid f() {}", &["`#` is missing before `define`"]);
    assert_errors("void f(vec3«&» p) {}", &["GLSL has no references or pointers: put `inout` before the type"]);
}

#[test]
fn indentation_places_a_missing_or_an_extra_brace() {
    let unit = assert_errors("void f() {\n  if (a) {\n    b();«»\n  c();\n}\nvoid g() {}", &["`}` is missing"]);
    assert_eq!(unit.errors[0].notes, [(Some(9..10), "to close this `{`".into())]);
    assert_eq!(unit.functions().map(|function| function.has_errors).collect::<Vec<_>>(), [true, false]);
    for (source, message) in [
        ("void f() {\n  a();«»\nfloat x;\nvoid g() {}", "`}` is missing"),
        ("void f() {\n  if (a) {\n    b();«»\n  else {\n    c();\n  }\n}", "`}` is missing"),
        ("void f() {\n  if (a)«»\n    b();\n    c();\n  }\n  d();\n}", "`{` is missing"),
        ("float f()«»\n  float a;\n  return a;\n}", "`{` is missing"),
        ("void f() {\n  if (a) {\n    b();\n  }«}»\n  c();\n}", "this `}` is extra"),
        ("void f() {«{»\n  a();\n}", "this `{` is extra"),
        ("struct S {\n  float a;\n}«»\nfloat f() {}", "`;` is missing"),
        ("float f()«;»\n{\n  return 1.0;\n}", "this `;` is extra"),
        ("float a;\n«a» = 1.0;\nvoid f() {}", "only declarations and functions can stand outside a function"),
    ] {
        assert_errors(source, &[message]);
    }
}

#[test]
fn independent_mistakes_are_all_found_and_declarations_stay() {
    let source = "void f() {\n  float a = 1.0«»\n  float b = 2.0«»\n  vec2 c = vec2(a, b«»;\n  if (a > b) {\n    a = b;«»\n  b = a;\n}\nint g = 1«»";
    let unit = assert_errors(
        source,
        &["`;` is missing", "`;` is missing", "`)` is missing", "`}` is missing", "`;` is missing"],
    );
    let body = unit.functions().next().and_then(|function| function.body.as_ref()).unwrap();
    let values: Vec<_> = body.children()[..3].iter().map(|statement| statement.expressions()[0].kind).collect();
    assert_eq!(values, [ExpressionKind::Literal, ExpressionKind::Literal, ExpressionKind::Error]);
    assert_eq!((body.declared().len(), unit.globals().count()), (3, 1));
}

#[test]
fn a_bracket_is_placed_in_a_huge_array_and_in_a_huge_function() {
    let (elements, blocks) = ("vec3(1, 2, 3),\n".repeat(3000), "  if (a) {\n    b();\n  }\n".repeat(3000));
    assert_errors(&format!("vec3 a[] = vec3[](\n{elements}vec3(1, 2, 3«»,\n{elements}vec3(1));"), &["`)` is missing"]);
    assert_errors(&format!("void f() {{\n  if (a) {{\n    b();«»\n  c();\n{blocks}}}"), &["`}` is missing"]);
}

#[test]
fn errors_past_the_limit_are_counted_as_one() {
    let errors = |count: usize| parse_unit(&code(&"int a\n".repeat(count))).errors;
    assert!(errors(50).iter().all(|error| error.message == "`;` is missing"));
    assert_eq!(errors(9999).len(), 51);
    assert!(errors(51)[50].message.contains("more than 50 syntax errors"));
}
