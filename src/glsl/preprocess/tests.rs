use super::*;
use proptest::prelude::*;
use std::path::Path;

fn expanded(files: &[(&str, &str)]) -> Result<Preprocessed, Diagnostic> {
    let mut reader = Reader::in_memory(files);
    let root = reader.read(Path::new(files[0].0)).unwrap();
    let environment =
        Environment { folders: &["search".into()], defines: &[], has_extension: &|_, name| name == "GL_ARB_here" };
    Preprocessed::of(&root, Version::DEFAULT, environment, &mut reader)
}

fn code(files: &[(&str, &str)]) -> String {
    expanded(files).unwrap().code.whole_text().replace('\n', " ")
}

fn failure(files: &[(&str, &str)]) -> String {
    expanded(files).err().unwrap().to_string().lines().next().unwrap().to_owned()
}

#[test]
fn quotes_look_beside_the_file_first_and_brackets_last() {
    let main = "#include \"x\"\n#include <x>\n# include \"lib\\y\"\n#define NAME <only>\n#include NAME";
    let files = [
        ("m", main),
        ("x", "near"),
        ("search/x", "far"),
        ("lib/y", "#include \"x\""),
        ("lib/x", "lib"),
        ("only", "own"),
    ];
    assert_eq!(code(&files), "near far lib own");
}

#[test]
fn includes_in_comments_and_dead_branches_are_not_read() {
    let main = "// #include \"no\"\n/*\n#include \"no\"\n*/\n#if 0\n#if 1\n#include \"no\"\n#endif\n\
                #elif defined GL_ARB_here && GL_GOOGLE_include_directive && __VERSION__ >= 330\n#include \"x\"\n#else\n#include \"no\"\n#endif";
    assert_eq!(code(&[("m", main), ("x", "yes")]), "yes");
}

#[test]
fn a_file_repeats_unless_it_guards_itself() {
    let main = "#include \"once\"\n#include \"guard\"\n#include \"plain\"\n".repeat(2);
    let guard = "#ifndef G\n#define G\nguard\n#include \"guard\"\n#endif";
    let files =
        [("m", &*main), ("once", "#pragma once\nonce\n#include \"once\""), ("guard", guard), ("plain", "plain")];
    assert_eq!(code(&files), "once guard plain plain");
}

#[test]
fn a_file_may_include_itself_if_that_ends() {
    assert_eq!(
        code(&[("m", "#ifndef AGAIN\n#define AGAIN\n#include \"m\"\nouter\n#else\ninner\n#endif")]),
        "inner outer"
    );
}

#[test]
fn a_cycle_shows_its_chain() {
    assert_eq!(
        failure(&[("m", "#include \"a\""), ("a", "\n#include \"b\""), ("b", "\n\n#include \"a\"")]),
        "b:3:1: error: include cycle: m:1 -> a:2 -> b:3 -> a; remove one, or add `#pragma once`"
    );
}

#[test]
fn the_shaders_own_version_wins() {
    let version = |main| expanded(&[("m", main), ("x", "#version 450")]).unwrap().version.number;
    assert_eq!(version("#version 410\n#include \"x\""), 410);
    assert_eq!(version("#include \"x\""), 450);
}

#[test]
fn faults_are_placed() {
    assert_eq!(
        failure(&[("m", "\n#include \"gone\"")]),
        "m:2:10: error: cannot read `gone`: there is no such file in ., search"
    );
    assert_eq!(
        failure(&[("m", "#include \"x\"\n#endif"), ("x", "#if 1")]),
        "x:1:1: error: this has no `#endif` in its file"
    );
    assert_eq!(failure(&[("m", "a =   −1;")]), "m:1:7: error: the character `−` (U+2212) is allowed only in comments");
}

#[test]
fn includes_that_double_without_end_are_refused() {
    let files: Vec<_> = (0..60).map(|n| (n.to_string(), format!("#include \"{}\"\n", n + 1).repeat(2))).collect();
    let long = "x".repeat(1000);
    let files: Vec<_> =
        files.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain([("60", &*long)]).collect();
    assert!(failure(&files).contains("passes the limit of 16 MiB"));
}

#[test]
fn a_token_from_a_macro_knows_its_call_and_its_definition() {
    let text = "#define TWICE(x) (2.0 * x)\nfloat a = TWICE(\n  b);";
    let code = expanded(&[("m", text)]).unwrap().code;
    assert_eq!(code.whole_text(), "float a = (2.0 *\nb\n)\n;");
    let places = |wanted| {
        let token = code.occurrences(wanted).next().unwrap();
        [code.span(token), code.definition(token)].map(|span| span.map(|span| (span.line(), &text[span.range])))
    };
    assert_eq!(places("2.0"), [Some((2, "TWICE")), Some((1, "2.0"))]);
    assert_eq!(places("b"), [Some((3, "b")), None]);
}

#[test]
fn each_mistake_in_a_directive_is_told_once_at_its_line() {
    for (text, expected) in [
        ("#define F(a, b) a\nF(1)", "m:2:1: error: the macro `F` takes 2 arguments, not 1"),
        ("#define F(a) a\nx F(1;\ny;", "m:2:3: error: this call of the macro `F` has no closing `)`"),
        ("#define F(a b) a", "m:1:9: error: a macro's parameters are names"),
        ("#define A 0.5\n#if A > 1\n#endif", "m:2:1: error: the preprocessor compares only integers, and `0.5`"),
        ("#define A\n#if A\n#endif", "m:2:1: error: this macro has no value"),
        ("#ifdef\n#endif", "m:1:1: error: `#ifdef` needs the name of a macro"),
        ("#if 0\n#else\n#else\n#endif", "m:3:1: error: this `#else` follows an `#else`"),
        ("#define A 1\n#define A  1\n#define A 2", "m:3:9: error: `A` has another definition at m:2"),
    ] {
        let output = expanded(&[("m", text)]).unwrap();
        let told: Vec<_> = output.mistakes.iter().chain(&output.redefinitions).map(ToString::to_string).collect();
        assert!(told.len() == 1 && told[0].starts_with(expected), "{told:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn any_directives_expand_or_fail_at_a_place(text in "((#if|#ifdef|#elif|#else|#endif|#define|#undef|#include|#version|#)( ?[AB(),1é<>\"]| defined|##){0,6}\n){0,8}") {
        match expanded(&[("m", &text), ("A", "a")]) {
            Ok(output) => prop_assert!(output.directives.iter().all(|directive| directive.name != "include" || directive.rest.starts_with(['1', 'é']))),
            Err(error) => prop_assert!(error.place.is_some()),
        }
    }
}
