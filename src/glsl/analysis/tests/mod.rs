//! Each shader in this folder has its expected messages below the lines that cause them.

mod builtins;

use std::path::{Path, PathBuf};

use proptest::prelude::*;

use super::{Checked, Options, check};
use crate::glsl::syntax::parse_unit;
use crate::glsl::{Stage, StageKind, TokenStream};

const MARK: &str = "//~";

const SHADERS: [(&str, StageKind, &str); 9] = [
    ("names", StageKind::Fragment, include_str!("names.frag")),
    ("types", StageKind::Fragment, include_str!("types.frag")),
    ("habits", StageKind::Fragment, include_str!("habits.frag")),
    ("es", StageKind::Fragment, include_str!("es.frag")),
    ("portability", StageKind::Fragment, include_str!("portability.frag")),
    ("stage", StageKind::Vertex, include_str!("stage.vert")),
    ("extension", StageKind::Compute, include_str!("extension.comp")),
    ("valid", StageKind::Fragment, include_str!("valid.frag")),
    ("valid", StageKind::Geometry, include_str!("valid.geom")),
];

fn checked(text: &str, kind: StageKind) -> (TokenStream, Checked) {
    let stage = Stage::of_texts(&[("m", text)]);
    let code = stage.code().clone();
    let extensions: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("#extension ")?.split(' ').next()).collect();
    let checked = check(
        &code,
        &parse_unit(&code),
        Options { version: stage.version, stage: kind, extensions: &extensions, host_names: &[] },
    );
    (code, checked)
}

fn messages(text: &str) -> Vec<String> {
    checked(text, StageKind::Fragment).1.problems.into_iter().map(|problem| problem.message).collect()
}

/// Each line of code, and the expectations below it.
fn lines(text: &str) -> Vec<(&str, Vec<&str>)> {
    let mut lines = Vec::<(_, Vec<_>)>::new();
    for line in text.lines() {
        match line.trim_start().strip_prefix(MARK) {
            Some(expected) => lines.last_mut().unwrap().1.push(expected.trim()),
            None => lines.push((line, Vec::new())),
        }
    }
    lines
}

fn glslang(option: &str, files: &[PathBuf]) -> String {
    let output = std::process::Command::new("glslangValidator").arg(option).args(files).output();
    String::from_utf8(output.expect("glslangValidator is installed").stdout).unwrap()
}

fn written(folder: &Path, name: &str, kind: StageKind, text: &str) -> PathBuf {
    let path = folder.join(format!("{name}.{}", kind.extension()));
    std::fs::write(&path, text).unwrap();
    path
}

fn with_large_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(crate::gl::STACK_BYTES).spawn(work).unwrap().join().unwrap();
}

#[test]
fn each_mistake_gives_its_one_message() {
    for (name, kind, text) in SHADERS {
        let lines = lines(text);
        let (code, checked) = checked(&lines.iter().map(|(source, _)| *source).collect::<Vec<_>>().join("\n"), kind);
        assert_eq!(parse_unit(&code).errors, [], "{name}");
        let mut found = vec![Vec::new(); lines.len()];
        for problem in checked.problems {
            let below = &mut found[code.span(problem.tokens.start).unwrap().line() - 1];
            let underlined = code.joined(problem.tokens).replace(' ', "");
            below.push(format!("{} at {underlined}: {}", problem.severity.word(), problem.message));
            below.extend(problem.notes.iter().map(|(_, note)| format!("note: {note}")));
        }
        for ((source, expected), found) in lines.iter().zip(&found) {
            assert_eq!(found, expected, "{name}: {source}");
        }
    }
}

#[test]
fn glslang_objects_to_each_marked_line_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    for (name, kind, text) in SHADERS {
        let lines = lines(text);
        let keeping = |mistake: Option<usize>| {
            let kept = lines.iter().enumerate().filter(|(nth, (_, below))| below.is_empty() || Some(*nth) == mistake);
            let source: String = kept.map(|(_, (source, _))| format!("{source}\n")).collect();
            glslang("-C", &[written(folder.path(), name, kind, &source)])
        };
        let log = keeping(None);
        assert!(!log.contains("ERROR"), "{name}: {log}");
        let marked = lines.iter().enumerate().filter(|(_, (_, below))| !below.is_empty());
        let objects = |log: String| log.contains("ERROR") || log.contains("WARNING");
        let accepted: Vec<_> = marked.filter(|(nth, _)| !objects(keeping(Some(*nth)))).collect();
        assert!(accepted.is_empty(), "{name}: {accepted:?}");
    }
}

#[test]
fn the_calls_of_a_whole_stage_are_checked() {
    let cycle = "void f(); void g() { f(); } void f() { g(); }";
    let recursion = "this makes `f` call itself, and GLSL has no recursion";
    assert_eq!(messages(&format!("{cycle} void main() {{ f(); }}")), [recursion]);
    assert_eq!(messages(&format!("{cycle} void main() {{}}")), [format!("{recursion}; not every driver accepts this")]);
    assert_eq!(messages("void f(int n); void main() { f(1); f(2); }"), ["`f(int)` is called, and has no body"]);
    assert_eq!(messages("void f(); void g() { f(); } void main() {}"), [""; 0]);
    assert_eq!(messages("void mian() {}"), ["this shader has no `main` function"]);
    assert_eq!(messages("int main() {}"), ["`main` must be declared as `void main()`"]);
}

#[test]
fn a_function_that_hides_a_built_in_one_gets_a_warning() {
    assert_eq!(
        messages("float max(float a, float b, float c) { return max(a, max(b, c)); } void main() {}"),
        ["this calls the built-in `max`, which your own `max` hides; not every driver accepts this"]
    );
}

#[test]
fn calls_lead_to_their_overloads_and_functions_say_whether_they_are_verified() {
    let text = "float f(float x);
        float f(int x) { return 1.0; }
        float f(float x) { return f(2); }
        float unsure() { return f(gl_DepthRange.near); }
        float wrong() { return f(1.0) + missing; }
        void main() { f(0.5); }";
    let (code, checked) = checked(text, StageKind::Fragment);
    let line = |token| code.span(token).unwrap().line();
    let calls: Vec<_> = checked.calls.iter().map(|call| (line(call.name), line(call.callee))).collect();
    assert_eq!(calls, [(3, 2), (4, 3), (4, 2), (5, 3), (6, 3)]);
    let verified = checked.functions.iter().filter(|function| function.is_verified);
    assert_eq!(verified.map(|function| line(function.name)).collect::<Vec<_>>(), [1, 2, 3, 6]);
}

#[test]
fn the_names_that_porting_adds_are_never_shown() {
    let text = "out vec4 shaderpad_color; float shaderpad_time, sample_renamed;
        void main() { shaderpad_color = sample_renamed; sampel; shaderpad_tim; }";
    let problems = checked(text, StageKind::Fragment).1.problems;
    assert_eq!(problems[0].message, "`gl_FragColor` is a `vec4`, and `sample` is a `float`");
    assert_eq!(problems[1].notes, [(None, "did you mean `sample`?".into())]);
    assert_eq!(problems[2].notes, []);
}

#[test]
fn a_syntax_error_causes_no_other_and_hides_none() {
    for broken in ["vec2 p = vec2(1, ;", "vec2 p = vec2(1) float q;", "vec2 p = (1 +* ]] vec2(1);"] {
        let text = format!("float p;\nvoid main() {{\n    {broken}\n    p.y = 1.0;\n    missing;\n}}");
        assert_eq!(messages(&text), ["`missing` is not declared"], "{broken}");
    }
}

#[test]
fn long_chains_and_deep_nesting_are_checked() {
    with_large_stack(|| {
        let chain = |link: &dyn Fn(usize) -> String| (1..20_000).map(link).collect::<String>();
        let structs = chain(&|n| format!("struct S{n} {{ S{} inner; }};\n", n - 1));
        let calls = chain(&|n| format!("void f{n}() {{ f{}(); }}\n", n - 1));
        let nested = format!("{}missing{}", "(1 | 2 + 3 * -".repeat(100), ")".repeat(100));
        let text =
            format!("struct S0 {{ int n; }};\n{structs}void f0() {{ {nested}; }}\n{calls}void main() {{ f19999(); }}");
        assert_eq!(messages(&text), ["`missing` is not declared"]);
        assert_eq!(messages(&format!("void main() {{ {} }}", chain(&|n| format!("name{n};\n")))).len(), 100);
    });
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_edit_of_a_shader_gets_problems_within_it(
        shader in 0..SHADERS.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0..3), 1..12),
    ) {
        let (_, kind, text) = SHADERS[shader];
        let code = checked(text, kind).0;
        let mut words: Vec<_> = (0..code.tokens.len()).map(|token| code.text(token)).collect();
        for (place, other, edit) in edits {
            let (place, other) = (place.index(words.len()), *other.get(&words));
            match edit {
                0 => words[place] = other,
                1 => words.insert(place, other),
                _ => words[place] = "",
            }
        }
        let (code, checked) = checked(&format!("{}\n{}", text.lines().next().unwrap(), words.join(" ")), kind);
        for problem in checked.problems {
            prop_assert!(problem.tokens.start <= problem.tokens.end && problem.tokens.end <= code.tokens.len());
            prop_assert!(!problem.message.contains("`?`"), "{}", problem.message);
        }
    }
}
