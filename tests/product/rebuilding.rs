//! What a save costs, counted in compiles.

use shaderpad::gl::Headless;
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{Renderer, Request};

use crate::folder::*;

#[test]
fn only_new_code_is_compiled() {
    let project = "[[pass]]\nfragment = 'a.frag'\n[[pass]]\nfragment = 'b.frag'\n[[pass]]\nfragment = 'a.frag'\n";
    let folder = Folder::with(&[("p.toml", project), ("a.frag", &flat(RED)), ("b.frag", &flat(GREEN))]);
    let headless = Headless::new().unwrap();
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("p.toml"))).unwrap();
    let mut after_saving = |name: &str, text: &str| {
        folder.write(name, text);
        let (build, changed) = playground.build().unwrap();
        (build.pipeline.is_some(), changed, playground.work_done().0)
    };
    assert_eq!(after_saving("p.toml", project), (true, true, 2));
    assert_eq!(after_saving("a.frag", &flat(RED)), (true, false, 2));
    assert_eq!(after_saving("a.frag", &format!("// a note\n{}", flat(RED))), (true, true, 2));
    assert_eq!(after_saving("p.toml", &format!("{project}blend = 'add'")), (true, true, 2));
    assert_eq!(after_saving("b.frag", &flat(BLUE)), (true, true, 3));
    assert_eq!(after_saving("b.frag", "broken"), (false, true, 4));
    assert_eq!(after_saving("b.frag", &flat(BLUE)), (true, true, 4));
}

#[test]
fn a_save_rebuilds_and_uploads_only_what_it_feeds() {
    let project = "[texture.t]\nfile = 't.png'\n[mesh.land]\nkind = 'terrain'\nheightmap = 'h.png'\ntexture = 't'\n[mesh.grid]\nkind = 'lines'\n\
                   [mesh.s]\nkind = 'sprites'\nsprite = [{ texture = 't' }]\n[[pass]]\ndraw = ['land', 'grid', 's']\nfragment = 'a.frag'\n";
    let folder = Folder::with(&[("p.toml", project), ("a.frag", &flat(RED))]);
    let paint = |name, grey| folder.paint(name, (4, 4), |_, _| [grey; 4]);
    ["t.png", "h.png"].into_iter().for_each(|name| paint(name, 1));
    let headless = Headless::new().unwrap();
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("p.toml"))).unwrap();
    let mut rebuild = || (playground.build().unwrap().0.pipeline.unwrap(), playground.work_done().1);
    assert_eq!(rebuild().1, 4);
    folder.write("a.frag", flat(BLUE));
    folder.write("p.toml", format!("# moved down\n{}", project.replace("'lines'", "'lines'\nposition = [1, 1]")));
    assert_eq!(rebuild().1, 4);
    paint("h.png", 2);
    assert_eq!(rebuild().1, 5);
    paint("t.png", 2);
    let (pipeline, made) = rebuild();
    assert_eq!(made, 7);

    let mut renderer = Renderer::new(&headless.gl, std::time::Duration::from_secs(1)).unwrap();
    let mut uploads = |(width, time)| {
        renderer
            .draw(Request::untuned(pipeline.clone(), Inputs::offline(glam::uvec2(width, 9), time, 60.0, None)), None)
            .unwrap()
            .uploads
    };
    assert_eq!([(20, 0.0), (20, 1.0), (30, 1.0), (30, 2.0)].map(&mut uploads), [1, 0, 1, 0]);
}

#[test]
fn the_debugger_compiles_once_and_leaves_every_frame_as_it_was() {
    use shaderpad::debug::Trace;
    use shaderpad::glsl::instrument::Goal;
    use shaderpad::render::{DebugQuery, DebugSubject};
    let code = "uniform sampler2D t;\nout vec4 c;\nvec4 plus(vec4 old) {\nfloat step = 10. / 255.;\nreturn old + step;\n}\nvoid main() {\nc = plus(texelFetch(t, ivec2(0), 0));\n}";
    let project = "[target.t]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'a.frag'";
    let folder = Folder::with(&[("p.toml", project), ("a.frag", code)]);
    let headless = Headless::new().unwrap();
    let (build, _) = Playground::new(&headless.gl, Options::of(&folder.path("p.toml"))).unwrap().build().unwrap();
    let mut renderer = Renderer::new(&headless.gl, std::time::Duration::from_secs(1)).unwrap();
    for number in 0..4 {
        let mut request =
            Request::untuned(build.pipeline.clone().unwrap(), Inputs::offline((4, 4).into(), number.into(), 1.0, None));
        let subject = Some(DebugSubject::Pixel((number, 0).into()));
        request.readback.debug_query = Some(DebugQuery {
            pass: 0,
            subject,
            every_pass: true,
            recorded: vec![Goal::Trace],
            image: Some(Goal::Heat),
            ..DebugQuery::default()
        });
        let frame = renderer.draw(request, None).unwrap();
        assert_eq!(
            (u32::from(renderer.read(&frame.picture)[0]), renderer.instrumented_compile_count()),
            (20 + 10 * number, 2)
        );

        let trace = Trace::new(frame.readback.debug_result.unwrap().recording(&Goal::Trace).unwrap().clone());
        assert_eq!(trace.functions(), [("plus", 1, 4), ("main", 1, 3)]);
    }
}

#[test]
fn a_save_preprocesses_and_parses_a_shader_once_in_any_dialect() {
    use crate::harness::samples;
    use shaderpad::glsl::Stage;
    use shaderpad::glsl::analysis::Analysis;
    let headless = shaderpad::gl::Headless::new().unwrap();
    // It is long enough for unused functions to be left out, and for other stages not to count.
    let code = samples::code(1500);
    let (source, environment) = (shaderpad::diagnostic::Source::new("a", &*code), shaderpad::glsl::Environment::EMPTY);
    let (kind, version) = (shaderpad::glsl::StageKind::Fragment, shaderpad::glsl::Version::DEFAULT);
    let tokens =
        Stage::prepare(kind, &source, version, environment, &mut Default::default()).unwrap().code().tokens.len();
    for (dialect, files) in samples::DIALECTS {
        let folder = Folder::with(&[]);
        for (name, text) in files {
            folder.write(name, samples::fill(name, text, "vec3(1.0, 0.0, 0.0)", &code));
        }
        let options = shaderpad::playground::Options::of(&folder.path(files[0].0));
        let mut playground = shaderpad::playground::Playground::new(&headless.gl, options).unwrap();
        let parsed_before = Analysis::parsed_tokens();
        let pipeline = playground.build().unwrap().0.usable().unwrap();
        // A lower scale rewrites the code again.
        let request =
            Request { scale: 0.5, ..Request::untuned(pipeline, Inputs::offline((8, 8).into(), 0.0, 1.0, None)) };
        Renderer::new(&headless.gl, std::time::Duration::from_secs(1)).unwrap().draw(request, None).unwrap();
        // Ported code is another text, which is parsed once too.
        let texts = if matches!(dialect, "GLSL" | "SHADERed") { 1 } else { 2 };
        let parses = (Analysis::parsed_tokens() - parsed_before) / tokens;
        assert!(parses <= texts, "{dialect}: {parses}");
        // Some dialects have a vertex stage too.
        let most = match dialect {
            "GLSL" | "Shadertoy" | "Shadertoy JSON" | "Bonzomatic" | "HLSL" => 1,
            _ => 2,
        };
        assert!(playground.readings() <= most, "{dialect}: {}", playground.readings());
    }
}

#[test]
fn a_file_of_several_shaders_is_preprocessed_once_for_each() {
    let code = "uniform sampler2D u_buffer0, u_buffer1, u_scene;\nvoid main() {\n#if defined(BUFFER_0)\ngl_FragColor = vec4(1);
#elif defined(BUFFER_1)\ngl_FragColor = texture2D(u_buffer0, vec2(0));
#elif defined(POSTPROCESSING)\ngl_FragColor = texture2D(u_scene, vec2(0));
#else\ngl_FragColor = texture2D(u_buffer1, vec2(0));\n#endif\n}";
    let (folder, headless) = (Folder::with(&[("a.frag", code)]), Headless::new().unwrap());
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.frag"))).unwrap();
    let pipeline = playground.build().unwrap().0.usable().unwrap();
    assert_eq!((pipeline.passes.len(), playground.readings()), (4, 4));
}

/// A chain of 500 functions, in which `f7(x)` is `x + 7`.
fn library() -> String {
    let link = |n: usize| format!("float f{n}(float x) {{\n  x = max(x, -1.0);\n  return f{}(x) + 1.0;\n}}\n", n - 1);
    "float f0(float x) { return x; }\n".to_owned() + &(1..500).map(link).collect::<String>()
}

#[test]
fn unused_functions_of_a_library_stay_away_from_the_driver() {
    let main = shader("#include \"lib.glsl\"", "vec3(f3(0.0) / 5.0, gl_FragCoord.x / 4.0, 0)");
    let folder = Folder::with(&[("a.frag", &main), ("lib.glsl", &library())]);
    folder.succeed("check a.frag --dump dump");
    let dumped = folder.path("dump").read_dir().unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()));
    let dumped: String = dumped.map(Result::unwrap).collect();
    assert_eq!([dumped.contains("float f3("), dumped.contains("float f4(")], [true, false]);

    // Supersampling rewrites the stage, and so does the debugger, which can still call what was left out.
    folder.succeed("render a.frag --size 4x4 --supersample 2 -o a.png");
    assert_eq!(image::open(folder.path("a.png")).unwrap().into_rgb8()[(1, 0)].0, [153, 96, 0]);
    let line = format!("a.frag:{}", main.lines().position(|line| line.contains("f3(")).unwrap() + 1);
    let probed = folder.run(&["probe", "a.frag", "--pixel", "0,0", "--at", &line, "--expr", "f9(0.5)", "--json"]);
    assert!(probed.stdout.contains("\"values\":[9.5]"), "{}{}", probed.stdout, probed.stderr);
}

#[test]
fn mistakes_in_unused_functions_are_still_reported() {
    let main = shader("#include \"lib.glsl\"", "vec3(f3(0.0))");
    let folder = Folder::with(&[("a.frag", &main)]);
    let line = library().lines().count() + 1;
    for mistake in [
        "float g() { return nothing; }",
        "float g() { return vec2(1); }",
        "float g() { return 1.0 }",
        "float g() { return f400(1.0, 2.0); }",
        "float f400(float x) { return x; }",
        "void g() { break; }",
        "void g() { const float a = 1.0; a = 2.0; }",
        "void g() { float a[2]; a[2] = 1.0; }",
        "void g(out sampler2D s) {}",
        "void g(inout sampler2D s);",
        "struct S { sampler2D s; }; void g(out S s) {}",
        "void g(float a[]) {}",
        "void g(void a) {}",
        "void g(float a, void) {}",
        "flat float g() { return 1.0; }",
        "void g() { int i = 5000000000; }",
        "float h(float); float g() { return h(1.0); }",
    ] {
        folder.write("lib.glsl", format!("{}{mistake}\n", library()));
        let stderr = folder.run(&["check", "a.frag"]).stderr;
        let errors: Vec<_> = stderr.lines().filter(|line| line.contains(": error: ")).collect();
        assert!(errors.len() == 1 && errors[0].starts_with(&format!("lib.glsl:{line}:")), "{mistake}: {stderr}");
    }
}

#[test]
fn a_missing_precision_in_unused_functions_is_still_reported() {
    for (precision, function) in [("precision highp float;", "void g(sampler3D s) {}"), ("", "")] {
        let main = "out highp vec4 c;\nvoid main() { c = vec4(1); }";
        let code = format!("#version 300 es\n{precision}\n{function}{}{main}", library());
        let error = Folder::with(&[("a.frag", &code)]).first_error(&["a.frag"]);
        assert!(error.starts_with("a.frag:3:") && error.contains("precision"), "{error}");
    }
}
