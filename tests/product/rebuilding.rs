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
