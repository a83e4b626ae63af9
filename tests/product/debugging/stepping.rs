//! The debug session, with no window and in the window.

use std::path::PathBuf;

use serde_json::{Value, json};
use shaderpad::debug::{
    self, Breakpoint, DebugSession, FaultStops, Start, State, StepKind, StopReason, Variable, VariableScope,
};
use shaderpad::export::OfflineRenderer;
use shaderpad::gl::Headless;
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{DebugQuery, DebugSubject};

use super::{DRIVERS, FAULTY, march};
use crate::folder::*;
use crate::running::Running;

struct Debugger {
    session: DebugSession,
    /// How many recordings it has made.
    draws: usize,
    offline: OfflineRenderer,
    playground: Playground,
    headless: Headless,
    folder: Folder,
}

fn pixel(x: u32) -> DebugSubject {
    DebugSubject::Pixel((x, 1).into())
}

fn at(line: usize) -> Breakpoint {
    Breakpoint { line, ..Breakpoint::default() }
}

fn by_name(variables: Vec<Variable>) -> Value {
    variables.into_iter().map(|variable| (variable.name, variable.value)).collect()
}

impl Debugger {
    fn open(folder: Folder, file: &str) -> Self {
        let headless = Headless::new().unwrap();
        let mut playground = Playground::new(&headless.gl, Options::of(&folder.path(file))).unwrap();
        let offline = Self::build(&headless, &mut playground);
        Self { session: DebugSession::default(), draws: 0, offline, playground, headless, folder }
    }

    fn of(code: &str) -> Self {
        Self::open(Folder::with(&[("a.frag", code)]), "a.frag")
    }

    fn build(headless: &Headless, playground: &mut Playground) -> OfflineRenderer {
        let (build, _) = playground.build().unwrap();
        let mut offline = OfflineRenderer::new(&headless.gl, playground, &build, OfflineRenderer::SLICE_TIME).unwrap();
        offline.set_inputs(Some((8, 8).into()), 60.0, None);
        offline
    }

    fn source(&self, name: &str) -> PathBuf {
        let pipeline = self.offline.pipeline();
        (0..pipeline.passes.len()).find_map(|pass| debug::source_named(pipeline, pass, name)).unwrap().path.clone()
    }

    fn set(&mut self, name: &str, breakpoints: Vec<Breakpoint>) {
        let source = self.source(name);
        self.session.set_breakpoints(&source, breakpoints);
    }

    /// Returns the stack, as in `roll:2 next:4 main:10`, or else the state.
    fn settle(&mut self) -> String {
        let ask = |query| {
            self.draws += 1;
            self.offline.capture(0.0, query)
        };
        self.session.settle(ask).unwrap();
        let frames = self.session.stack().into_iter().map(|frame| format!("{}:{}", frame.function, frame.spot.line));
        match self.session.state() {
            State::Stopped(_) => frames.collect::<Vec<_>>().join(" "),
            other => format!("{other:?}"),
        }
    }

    fn start_in(&mut self, pass: usize, subject: DebugSubject, start: Start) -> String {
        self.session.start(self.offline.pipeline(), pass, subject, start);
        self.settle()
    }

    fn start(&mut self, x: u32, start: Start) -> String {
        self.start_in(debug::usual_pass(self.offline.pipeline()), pixel(x), start)
    }

    fn go(&mut self, step_kind: StepKind) -> String {
        self.session.go(step_kind, true);
        self.settle()
    }

    fn back(&mut self, step_kind: StepKind) -> String {
        self.session.go(step_kind, false);
        self.settle()
    }

    fn scope(&mut self, frame: usize, scope: VariableScope) -> Value {
        self.session.variables(frame, scope);
        self.settle();
        by_name(self.session.variables(frame, scope).unwrap())
    }

    fn locals(&mut self) -> Value {
        by_name(self.session.variables(0, VariableScope::Locals).unwrap())
    }

    fn evaluate(&mut self, frame: usize, expression: &str) -> Result<Value, String> {
        self.session.evaluate(frame, expression);
        self.settle();
        self.session.evaluate(frame, expression).unwrap().map(|variable| variable.value)
    }

    fn printed(&mut self) -> Vec<String> {
        self.session.take_output().into_iter().map(|output| output.text).collect()
    }
}

#[test]
fn a_stop_is_before_its_line_and_steps_go_both_ways() {
    let mut debugger = Debugger::open(march(), "a.frag");
    assert_eq!((debugger.start(5, Start::Entry), debugger.locals()), ("main:8".into(), json!({})));
    let lines = [9, 10, 11, 9, 10, 11, 14, 15, 16, 17];
    assert_eq!(lines.map(|_| debugger.go(StepKind::Over)), lines.map(|line| format!("main:{line}")));
    let hit = json!({ "place": [5.0, 6.0], "ok": true, "marks": [4, -5] });
    assert_eq!(debugger.locals(), json!({ "x": 5.0, "sum": 3.0, "hit": hit, "turn": [[1.0, 2.0], [3.0, 4.0]] }));
    let hit = &debugger.session.variables(0, VariableScope::Locals).unwrap()[2];
    let marks = &hit.children()[2];
    assert_eq!([&*hit.type_name, &*marks.type_name, &*marks.children()[1].text()], ["Hit", "int[2]", "-5"]);
    assert_eq!(debugger.evaluate(0, "hit.marks[1]"), Ok(json!(-5)));
    let lines = debugger.session.lines(&debugger.source("a.frag"));
    assert_eq!((lines[&10].count, by_name(lines[&10].values.clone())), (2, json!({ "sum": 3.0, "x": 3.0 })));
    assert_eq!(debugger.go(StepKind::Over), "Ended");
    let lines = [17, 16, 15, 14, 11];
    assert_eq!(lines.map(|_| debugger.back(StepKind::Over)), lines.map(|line| format!("main:{line}")));
    assert_eq!((debugger.locals(), debugger.draws), (json!({ "sum": 3.0, "i": 1, "x": 3.0 }), 1));

    assert_eq!([debugger.back(StepKind::In), debugger.back(StepKind::Out)], ["next:5 main:10", "main:10"]);
    assert_eq!([debugger.go(StepKind::In), debugger.go(StepKind::In)], ["next:4 main:10", "roll:2 next:4 main:10"]);
    assert_eq!(debugger.scope(1, VariableScope::Locals), json!({ "total": 1.0 }));
    assert_eq!(debugger.scope(0, VariableScope::Globals)["seed"], 1.0);
    assert_eq!(debugger.scope(0, VariableScope::Uniforms), json!({ "uUnused": 7.0 }));
    assert_eq!(debugger.scope(0, VariableScope::Inputs)["gl_FragCoord"][0], 5.5);
    assert_eq!([debugger.go(StepKind::Out), debugger.go(StepKind::Out)], ["next:5 main:10", "main:11"]);
    assert_eq!(debugger.scope(0, VariableScope::Globals)["seed"], 2.0);
    assert_eq!(debugger.back(StepKind::Run), "main:8");
}

#[test]
fn an_expression_is_evaluated_at_the_stop_and_disturbs_nothing() {
    let mut debugger = Debugger::open(march(), "a.frag");
    debugger.set("a.frag", vec![Breakpoint { condition: "next(sum) > 2.0 && i > 0".into(), ..at(10) }]);
    assert_eq!((debugger.start(5, Start::Run), debugger.locals()["sum"].clone()), ("main:10".into(), json!(1.0)));
    for (expression, value) in [("next(sum) + roll()", 6.0), ("TWICE(x) + seed + uUnused", 18.0), ("dFdx(x)", 1.0)] {
        assert_eq!(debugger.evaluate(0, expression), Ok(json!(value)), "{expression}");
    }
    for (expression, words) in [("summ", "did you mean `sum`"), ("sum = 1.0", "would change"), ("x +", "evaluated")] {
        assert!(debugger.evaluate(0, expression).unwrap_err().contains(words), "{expression}");
    }
    debugger.go(StepKind::In);
    assert_eq!(debugger.evaluate(1, "ivec2(i, x)"), Ok(json!([1, 5])));
    debugger.go(StepKind::Out);
    assert_eq!(debugger.locals()["x"], 3.0);
}

/// Each level calls the one below twice, so `f0` has 128 copies. `f0` is on line 2, and `main` on lines 10 to 13.
fn call_tree() -> String {
    let level =
        |n| format!("float f{n}(float x) {{ float a = f{0}(2.0 * x); return a + f{0}(2.0 * x + 1.0); }}\n", n - 1);
    let levels: String = (1..=7).map(level).collect();
    format!(
        "out vec4 c;\nfloat f0(float x) {{ float y = sqrt(abs(x - 77.0) - 0.5); return y; }}\n{levels}\
         void main() {{\nfloat all = f7(floor(gl_FragCoord.x));\nc = vec4(all);\n}}"
    )
}

#[test]
fn any_copy_of_a_helper_is_reached_by_hit_count_condition_or_fault() {
    let mut debugger = Debugger::of(&call_tree());
    debugger.set("a.frag", vec![at(2)]);
    assert_eq!(debugger.start(0, Start::Run), "f0:2 f1:3 f2:4 f3:5 f4:6 f5:7 f6:8 f7:9 main:11");
    assert_eq!((debugger.locals(), debugger.draws), (json!({ "x": 0.0 }), 1));
    debugger.set("a.frag", vec![Breakpoint { hit_condition: "% 50".into(), ..at(2) }]);
    for x in [49.0, 99.0] {
        let draws = debugger.draws;
        debugger.go(StepKind::Run);
        assert_eq!((debugger.locals(), debugger.draws - draws), (json!({ "x": x }), 1));
    }
    debugger.set("a.frag", vec![Breakpoint { condition: "mod(x, 64.0) == 3.0".into(), ..at(2) }]);
    debugger.back(StepKind::Run);
    assert_eq!((debugger.locals()["x"].clone(), debugger.evaluate(3, "x")), (json!(67.0), Ok(json!(8.0))));

    let log = Breakpoint { condition: "x > 125.5".into(), log_message: "at {x}: {ivec2(x, 1)}".into(), ..at(2) };
    debugger.set("a.frag", vec![log]);
    assert_eq!(debugger.go(StepKind::Run), "Ended");
    assert_eq!(debugger.printed(), ["at 126.0: (126, 1)", "at 127.0: (127, 1)"]);

    debugger.set("a.frag", Vec::new());
    for stops in [
        FaultStops { not_finite: true, ..FaultStops::default() },
        FaultStops { undefined: true, ..FaultStops::default() },
    ] {
        debugger.session.set_fault_stops(stops);
        assert!(debugger.start(0, Start::Run).starts_with("f0:2"));
        assert_eq!((debugger.locals(), debugger.go(StepKind::Run)), (json!({ "x": 77.0 }), "Ended".into()));
    }
}

#[test]
fn a_step_into_a_call_takes_at_most_one_recording() {
    let mut debugger = Debugger::of(&call_tree());
    debugger.start(0, Start::Entry);
    let mut leaves = Vec::new();
    while leaves.len() < 5 {
        let draws = debugger.draws;
        if debugger.go(StepKind::In).starts_with("f0") {
            leaves.push(debugger.locals()["x"].clone());
        }
        assert!(debugger.draws <= draws + 1);
    }
    assert_eq!(leaves, [0.0, 1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_step_in_records_the_next_small_calls_too() {
    let (filler, calls) = ("t += 1.0;".repeat(30), "t = twice(t);\n".repeat(4));
    let code = format!(
        "out vec4 c;\nfloat twice(float x) {{ return 2.0 * x; }}\nvoid main() {{\nfloat t = 0.0; {filler}\n\
         for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++) {{\n{calls}}}\nc = vec4(t);\n}}"
    );
    let mut debugger = Debugger::of(&code);
    debugger.set("a.frag", vec![at(6)]);
    debugger.start(0, Start::Run);
    for (line, x) in [(6, 30.0), (7, 60.0), (8, 120.0), (9, 240.0)] {
        assert_eq!(debugger.go(StepKind::In), format!("twice:2 main:{line}"));
        assert_eq!((debugger.locals()["x"].clone(), debugger.draws), (json!(x), 2));
        debugger.go(StepKind::Out);
    }
}

#[test]
fn a_breakpoint_with_an_option_is_tried_in_each_iteration_of_its_line() {
    let code = "out vec4 c;\nvoid main() {\nfloat t = 0.0;\nfor (int i = 0; i < 5; i++) t += 2.0;\nc = vec4(t);\n}";
    let mut debugger = Debugger::of(code);
    for (breakpoint, locals) in [
        (at(4), json!({ "t": 0.0 })),
        (Breakpoint { condition: "t == 6.0".into(), ..at(4) }, json!({ "t": 6.0, "i": 3 })),
        (Breakpoint { hit_condition: "3".into(), ..at(4) }, json!({ "t": 4.0, "i": 2 })),
    ] {
        debugger.set("a.frag", vec![breakpoint]);
        assert_eq!((debugger.start(0, Start::Run), debugger.locals()), ("main:4".into(), locals));
        assert_eq!(debugger.go(StepKind::Run), "Ended");
    }
}

#[test]
fn a_nan_that_stays_inside_a_call_stops_the_run() {
    let filler = "c.y += 1.0;".repeat(30);
    let code = format!(
        "out vec4 c;\nfloat hide(float x) {{\nfloat root = sqrt(x);\nreturn root > 0.0 ? 1.0 : 2.0;\n}}\n\
         void main() {{\nc = vec4(0); {filler}\nc.x = hide(gl_FragCoord.x);\nc.z = hide(gl_FragCoord.x - 2.0);\n}}"
    );
    let mut debugger = Debugger::of(&code);
    debugger.session.set_fault_stops(FaultStops { not_finite: true, ..FaultStops::default() });
    assert_eq!(debugger.start(0, Start::Run), "hide:3 main:9");
    assert_eq!(*debugger.session.state(), State::Stopped(StopReason::Fault("this statement makes root = nan".into())));
    assert_eq!([debugger.go(StepKind::Run), debugger.start(4, Start::Run)], ["Ended", "Ended"]);
}

#[test]
fn doubles_have_values_and_what_has_none_says_why() {
    let code = "#version 400 core
uniform sampler2D photo;
out vec4 c;
float many[2000];
void nothing() {}
void main() {
    double third = double(gl_FragCoord.x) / 3.0lf;
    dmat2 turn = dmat2(third, 2, 3, -4);
    c = vec4(turn);
}";
    let mut debugger = Debugger::of(code);
    debugger.set("a.frag", vec![at(9)]);
    debugger.start(2, Start::Run);
    let third = debugger.locals()["third"].as_f64().unwrap();
    assert!((third - 2.5 / 3.0).abs() < 1e-12, "{third}");
    assert_eq!(debugger.locals()["turn"], json!([[third, 2.0], [3.0, -4.0]]));
    assert_eq!(debugger.evaluate(0, "turn[1] * 0.5lf"), Ok(json!([1.5, -2.0])));
    for (expression, words) in [
        ("photo", "read it with `texture`"),
        ("many", "as in `many[0]`"),
        ("nothing()", "returns no value"),
        ("nothing", "is a function"),
    ] {
        let cause = debugger.evaluate(0, expression).unwrap_err();
        assert!(cause.contains(words), "{cause}");
    }
}

#[test]
fn shadertoys_uniforms_have_values_though_the_code_uses_none() {
    let mut debugger = Debugger::of("void mainImage(out vec4 c, vec2 p) {\nc = p.xyxy;\n}");
    debugger.start(0, Start::Entry);
    assert_eq!(debugger.evaluate(0, "vec4(p / iResolution.xy, iTime, iFrame)"), Ok(json!([0.0625, 0.1875, 0.0, 0.0])));
}

#[test]
fn a_long_run_is_stepped_to_its_last_iteration() {
    let code = "uniform int turns = 30000;\nout vec4 c;\nvoid main() {\nfloat t = 0.0;\nfor (int i = 0; i < turns; i++)\nt += 2.0;\nc = vec4(t);\n}";
    let mut debugger = Debugger::of(code);
    debugger.set("a.frag", vec![at(7)]);
    assert_eq!([debugger.start(0, Start::Run), debugger.back(StepKind::Over)], ["main:7", "main:5"]);
    assert_eq!(debugger.locals(), json!({ "t": 60000.0, "i": 29999 }));
}

#[test]
fn every_kind_of_statement_keeps_the_variables_right() {
    let code = "out vec4 c;
void main() {
    int n = 0, unset, list[40];
    while (n++ < 1) continue;
    do {
        n += 10;
    } while (n++ < 20);
    if (n < 0) unset = 1;
    else { n *= 2; { int n; n = 7; } }
    switch (n++) {
        case 1: n = 0; break;
        default: list[3] = n;
    }
    for (;;) if (n > 0) break;
    if (n > 0) discard;
    c = vec4(n);
}";
    let mut debugger = Debugger::of(code);
    debugger.start(0, Start::Entry);
    for (line, n) in
        [(4, 0), (4, 1), (6, 2), (7, 12), (6, 13), (7, 23), (8, 24), (9, 24), (10, 48), (12, 49), (14, 49), (15, 49)]
    {
        assert_eq!(debugger.go(StepKind::Over), format!("main:{line}"));
        assert_eq!(debugger.locals(), json!({ "n": n, "unset": null, "list": null }), "line {line}");
    }
    assert_eq!(debugger.evaluate(0, "list").unwrap()[3], 49);
    assert_eq!(
        (debugger.go(StepKind::Over), debugger.printed()),
        ("Ended".into(), vec!["the fragment is discarded".into()])
    );
}

#[test]
fn faults_stop_a_run_and_printing_is_in_order() {
    let mut debugger = Debugger::of(FAULTY);
    debugger.session.set_fault_stops(FaultStops::ALL);
    for (x, line, fault) in
        [(6, 7, "the assert failed"), (2, 8, "sqrt of a negative number"), (4, 9, "an index out of range")]
    {
        assert_eq!(debugger.start(x, Start::Run), format!("main:{line}"));
        assert_eq!(*debugger.session.state(), State::Stopped(StopReason::Fault(fault.into())));
        assert_eq!(debugger.printed(), [format!("x, ({x}.00) (3, 4)%")]);
    }
    assert_eq!(debugger.start(0, Start::Run), "Ended");
    debugger.session.set_fault_stops(FaultStops::default());
    assert_eq!([2, 4, 0].map(|x| debugger.start(x, Start::Fault)), ["main:8", "main:9", "main:4"]);
    let source = debugger.source("a.frag");
    assert_eq!(debugger.start(4, Start::FaultAt { source, line: 9 }), "main:9");
}

#[test]
fn a_breakpoint_that_cannot_stop_says_why_and_others_follow_a_save() {
    let code = "out vec4 c;\nvoid unused() {\nc.x = 1.0;\n}\nvoid main() {\n\nfloat x = gl_FragCoord.x;\nif (x > 99.0)\nx = 0.0;\nc = vec4(x);\n}";
    let mut debugger = Debugger::of(code);
    let source = debugger.source("a.frag");
    debugger.set("a.frag", vec![at(9), at(10)]);
    assert_eq!(debugger.start(2, Start::Run), "main:10");
    assert_eq!(debugger.session.unreached_breakpoints(), [(source.clone(), 9)]);
    let check = |breakpoint| debugger.session.check_breakpoint(&source, &breakpoint);
    assert_eq!(check(at(6)), Ok(7));
    assert_eq!(check(at(3)), Err("line 3 never runs, as nothing calls `unused`".into()));
    assert_eq!(check(at(1)), Err("line 1 has no statement".into()));
    assert!(check(Breakpoint { condition: "c".into(), ..at(10) }).unwrap_err().contains("must be a `bool`"));

    debugger.folder.write("a.frag", code.replace("\n\n", "\n\nfloat y = 2.0;\n").replace(".x;\nif", ".x * y;\nif"));
    debugger.offline = Debugger::build(&debugger.headless, &mut debugger.playground);
    assert_eq!((debugger.start(2, Start::Resume), debugger.locals()["x"].clone()), ("main:11".into(), json!(5.0)));
    assert_eq!(debugger.start(2, Start::Run), "main:11");
    assert!(debugger.start(8, Start::Run).contains("draws nothing at pixel (8, 1)"));
    drop(debugger);
    assert!(Debugger::of("#define mainImage(c, p) c = p.xyxy").start(0, Start::Entry).contains("in a macro"));
}

#[test]
fn a_shadertoy_tab_is_stepped_by_its_own_lines() {
    let tab = |kind: &str, code: &str| json!({ "type": kind, "name": "", "code": code, "inputs": [], "outputs": [] });
    let common = "float twice(float x) {\n    float y;\n    y = 2. * x;\n    if (y > 0.) return y;\n}";
    let image = "void mainImage(out vec4 c, vec2 p)\n{\n    st_assert(p.x > 0.);\n    c.x = twice(p.x);\n}";
    let mut tabs = [tab("image", image), tab("common", common)];
    tabs[1]["name"] = "Common".into();
    let toy = json!({ "Shader": { "info": { "name": "a" }, "renderpass": tabs } }).to_string();
    let mut debugger = Debugger::open(Folder::with(&[("a.json", &toy)]), "a.json");
    assert_eq!(debugger.start(3, Start::Entry), "mainImage:3");
    assert_eq!(debugger.locals(), json!({ "c": [0.0, 0.0, 0.0, 0.0], "p": [3.5, 1.5] }));
    debugger.set("Common", vec![at(4)]);
    assert_eq!(
        (debugger.go(StepKind::Run), debugger.locals()["y"].clone()),
        ("twice:4 mainImage:4".into(), json!(7.0))
    );
    assert_eq!((debugger.go(StepKind::Over), debugger.locals()["c"][0].clone()), ("mainImage:5".into(), json!(7.0)));
}

#[test]
fn a_vertex_is_stepped() {
    let vertex =
        "in vec2 aPosition;\nvoid main() {\nint twice = 2 * gl_VertexID;\ngl_Position = vec4(aPosition, twice, 9);\n}";
    let project = "[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &flat(RED)), ("a.toml", project)]);
    let mut debugger = Debugger::open(folder, "a.toml");
    debugger.set("a.vert", vec![at(5)]);
    assert_eq!(debugger.start_in(0, DebugSubject::Vertex((2, 0).into()), Start::Run), "main:5");
    assert_eq!(debugger.scope(0, VariableScope::Globals)["gl_Position"][2], 4.0);
    assert!(debugger.start_in(0, DebugSubject::Vertex((99, 0).into()), Start::Run).contains("does not run vertex 99"));
}

#[test]
fn an_invocation_is_stepped() {
    let compute = "layout(local_size_x = 4) in;\nbuffer counts { uint n[]; };\nvoid main() {\nuint at = gl_GlobalInvocationID.x;\nn[at] += at;\n}";
    let project =
        "[buffer.counts]\nbytes = 32\n[[pass]]\ncompute = 'a.comp'\ngroups = [2, 1, 1]\n[[pass]]\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.comp", compute), ("a.frag", &flat(RED)), ("a.toml", project)]);
    let mut debugger = Debugger::open(folder, "a.toml");
    debugger.set("a.comp", vec![at(5)]);
    assert_eq!(debugger.start_in(0, DebugSubject::Invocation((6, 0, 0).into()), Start::Run), "main:5");
    assert_eq!(debugger.evaluate(0, "n[at]"), Ok(json!(0)));
    debugger.go(StepKind::Over);
    assert_eq!(debugger.evaluate(0, "n[at]"), Ok(json!(6)));
}

#[test]
fn the_lines_of_a_file_have_their_last_values() {
    let mut debugger = Debugger::open(march(), "a.frag");
    let source = debugger.source("lib.glsl");
    let goal = debug::line_values_goal(&source);
    let query = DebugQuery { subject: Some(pixel(5)), recorded: vec![goal.clone()], ..DebugQuery::default() };
    let lines = debug::line_values(debugger.offline.capture(0.0, query).unwrap().recording(&goal).unwrap(), &source);
    let lines: Vec<_> = lines.into_iter().map(|(line, did)| (line, did.count, by_name(did.values))).collect();
    assert_eq!(lines[1..], [(4, 2, json!({ "total": 3.0 })), (5, 2, json!({ "return": 3.0 }))]);
}

#[test]
fn stepping_needs_no_storage_buffers() {
    let tests = ["a_stop_is_before_its_line", "an_expression_is_evaluated", "a_vertex_is_stepped"];
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let output = again.args(tests).envs(DRIVERS[1].iter().copied()).output().unwrap();
    let report = printed(output.stdout);
    assert!(report.contains("3 passed; 0 failed"), "{report}");
}

#[test]
fn the_window_steps_watches_and_keeps_its_place_through_a_save() {
    let padding = "\n".repeat(80);
    let code = |factor: &str| {
        format!(
            "out vec4 c;\nuniform float zero;{padding}float root(float x) {{\nfloat y = {factor} * x;\nreturn sqrt(y);\n}}\n\
             void main() {{\nfloat r = root(zero - 1.0);\nc = vec4(r);\n}}"
        )
    };
    let running = Running::open_on(
        crate::harness::Display::new((1100, 700)),
        Folder::with(&[("a.frag", &code("2.0"))]),
        |command| _ = command.args(["a.frag", "--size", "640x640"]),
    );
    let shows = |label: &str| _ = running.point_in(label, (0.5, 0.5));
    shows("Debug");
    running.key("b");
    running.click_on("Faults");
    running.click_on("Go to the first");
    ["Line 84", "root, line 84", "y = -2.0"].into_iter().for_each(shows);
    running.type_into("Watch expression", "y/4.0");
    shows("y/4.0 = -0.5");
    running.type_into("Watch expression", "y/vec4(300,700,900,1100)");
    let height = |label: &str| running.point_in(label, (0.5, 0.95)).1 - running.point_in(label, (0.5, 0.05)).1;
    let long = "y/vec4(300,700,900,1100) = (-0.0066667, -0.0028571, -0.0022222, -0.0018182)";
    assert!(2 * height(long) > 3 * height("y = -2.0"), "a vector is cut short");
    running.folder.write("a.frag", format!("// One.\n{}", code("3.0")));
    ["root, line 85", "y = -3.0", "y/4.0 = -0.75"].into_iter().for_each(shows);
    running.click_on("Scene");
    running.click_on("Debug");
    shows("root, line 85");
    running.key("F8");
    shows("main, line 89");
    running.key("shift+F7");
    shows("root, line 85");
}
