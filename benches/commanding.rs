//! Times `shaderpad ctl`, and the way from an edit in an editor to the picture. `docs/speed.md` has the method.

#[expect(dead_code, reason = "the features benchmark uses the rest")]
#[path = "reload/floor.rs"]
mod floor;
#[path = "../tests/harness/mod.rs"]
mod harness;

use std::process::Stdio;
use std::time::Duration;

use clap::Parser;
use shaderpad::gl::Headless;

use floor::{Bare, median, timed};
use harness::{Color, Display, LanguageClient, Point, Process, near, random, vec3, wait_for};

/// In the flat band of each shader.
const SPOT: Point = (200, 200);
const SHADERS: [(&str, &str); 3] = [
    ("still", include_str!("shaders/still.frag")),
    ("moving", include_str!("shaders/moving.frag")),
    ("heavy", include_str!("shaders/heavy.frag")),
];

#[derive(Parser)]
struct Arguments {
    /// The build of shaderpad to time
    #[arg(long, default_value = env!("CARGO_BIN_EXE_shaderpad"))]
    program: String,
    /// How many calls or edits each median is of
    #[arg(long, default_value_t = 15)]
    trials: usize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// It differs clearly from the one before.
fn fresh_color(trial: usize) -> Color {
    [60 + 100 * (trial % 2) as u64 + random(80), 60 + random(190), 60 + random(190)].map(|byte| byte as u8)
}

fn main() {
    let Arguments { program, trials, .. } = Arguments::parse();
    let headless = Headless::new().unwrap();
    let bare = Bare::new(&headless.gl, shaderpad::project::DEFAULT_SIZE);
    println!("| shader | one frame | `ctl get` | `ctl set` | `ctl set`, paused | unsaved edit | save |");
    println!("|---|---|---|---|---|---|---|");
    for (name, template) in SHADERS {
        let code = |color: Color| {
            let gained = template.replace("@COLOR@", &format!("uGain * {}", vec3(color)));
            gained.replace("out vec4", "uniform float uGain = 1.0;\nout vec4")
        };
        let compiled = bare.compile(&code([0; 3]));
        let frame = median((0..trials).map(|_| timed(|| bare.draw(&compiled, 1.0))));

        let (display, folder) = (Display::new((1600, 900)), tempfile::tempdir().unwrap());
        let file = folder.path().join("a.frag");
        std::fs::write(&file, code([255; 3])).unwrap();
        let _window = Process::spawn(display.command(&program).arg(&file).stderr(Stdio::null()));
        let wait_to_see = |color| {
            let is_shown = || near(display.pixel(SPOT), color).then_some(());
            wait_for(Duration::from_secs(30), Duration::from_micros(500), is_shown).expect("the picture never came");
        };
        wait_to_see([255; 3]);
        let call = |words: &[&str]| {
            timed(|| assert!(display.command(&program).arg("ctl").args(words).output().unwrap().status.success()))
        };
        let time_setting = || median((0..trials).map(|trial| call(&["set", ["uGain=1", "uGain=0.5"][trial % 2]])));
        let get = median((0..trials).map(|_| call(&["get", "uGain"])));
        let set = time_setting();
        call(&["pause"]);
        let paused = time_setting();
        call(&["set", "uGain=1"]);

        let mut editor = LanguageClient::of_command(display.command(&program).arg("lsp"), folder.path());
        editor.open("a.frag");
        let time_edits = |edit: &mut dyn FnMut(&str)| {
            median((0..trials).map(fresh_color).map(|color| {
                // The exact shader takes the preview's place meanwhile.
                harness::sleep_ms(3 * frame as u64 + 300);
                timed(|| {
                    edit(&code(color));
                    wait_to_see(color);
                })
            }))
        };
        let unsaved = time_edits(&mut |text| editor.change("a.frag", text));
        drop(editor);
        let saved = time_edits(&mut |text| std::fs::write(&file, text).unwrap());
        println!("| {name} | {frame:.1} | {get:.1} | {set:.1} | {paused:.1} | {unsaved:.1} | {saved:.1} |");
    }
}
