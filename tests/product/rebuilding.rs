//! What a save costs, counted in compiles.

use shaderpad::gl::Headless;
use shaderpad::playground::{Options, Playground};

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
