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
    use shaderpad::render::{Question, Subject};
    let code = "uniform sampler2D t;\nout vec4 c;\nvec4 plus(vec4 old) {\nfloat step = 10. / 255.;\nreturn old + step;\n}\nvoid main() {\nc = plus(texelFetch(t, ivec2(0), 0));\n}";
    let project = "[target.t]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'a.frag'";
    let folder = Folder::with(&[("p.toml", project), ("a.frag", code)]);
    let headless = Headless::new().unwrap();
    let (build, _) = Playground::new(&headless.gl, Options::of(&folder.path("p.toml"))).unwrap().build().unwrap();
    let mut renderer = Renderer::new(&headless.gl, std::time::Duration::from_secs(1)).unwrap();
    for number in 0..4 {
        let mut request =
            Request::untuned(build.pipeline.clone().unwrap(), Inputs::offline((4, 4).into(), number.into(), 1.0, None));
        let subject = Some(Subject::Pixel((number, 0).into()));
        request.look.question = Some(Question {
            pass: 0,
            subject,
            every_pass: true,
            recorded: vec![Goal::Trace],
            picture: Some(Goal::Heat),
        });
        let frame = renderer.draw(request, None).unwrap();
        assert_eq!((u32::from(renderer.read(&frame.picture)[0]), renderer.twins_compiled()), (20 + 10 * number, 2));

        let trace = Trace::new(frame.sights.answer.unwrap().recording(&Goal::Trace).unwrap().clone());
        let seek = |from, forwards, depth| trace.seek(from, forwards, depth, |_| true).unwrap();
        let inside = seek(seek(0, true, 2), true, 2);
        let stack: Vec<_> = trace.stack(inside).iter().map(|call| (call.function, call.spot.line)).collect();
        assert_eq!(stack, [("plus", 4), ("main", 8)]);
        let names =
            |step| trace.variables(step).into_iter().map(|step| trace.site(step).name.as_str()).collect::<Vec<_>>();
        assert_eq!(
            (names(inside), names(seek(inside, true, 1)), seek(inside, false, 1)),
            (vec!["old", "step"], vec!["c"], 0)
        );
    }
}

#[test]
fn a_save_preprocesses_a_shader_once_in_any_dialect() {
    use crate::harness::samples;
    let headless = shaderpad::gl::Headless::new().unwrap();
    for (dialect, files) in samples::DIALECTS {
        let folder = Folder::with(&[]);
        for (name, text) in files {
            folder.write(name, samples::fill(name, text, "vec3(1.0, 0.0, 0.0)", &samples::code(10)));
        }
        let options = shaderpad::playground::Options::of(&folder.path(files[0].0));
        let mut playground = shaderpad::playground::Playground::new(&headless.gl, options).unwrap();
        playground.build().unwrap().0.usable().unwrap();
        // Some dialects have a vertex stage too.
        let most = match dialect {
            "GLSL" | "Shadertoy" | "Shadertoy JSON" | "Bonzomatic" | "HLSL" | "glslViewer" => 1,
            _ => 2,
        };
        assert!(playground.readings() <= most, "{dialect}: {}", playground.readings());
    }
}
