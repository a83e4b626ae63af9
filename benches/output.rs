//! Compares the processor time of a frame with and without the output window, at the same size of picture.

#[path = "../tests/harness/mod.rs"]
mod harness;

use std::process::Stdio;

use clap::Parser;

use harness::{Display, Process, sleep_ms};

const SHADERS: [(&str, &str); 2] =
    [("moving", include_str!("shaders/moving.frag")), ("heavy", include_str!("shaders/heavy.frag"))];

#[derive(Parser)]
struct Arguments {
    /// The build of shaderpad to time
    #[arg(long, default_value = env!("CARGO_BIN_EXE_shaderpad"))]
    program: String,
    /// How long each measurement lasts
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Arguments { program, seconds, .. } = Arguments::parse();
    println!("| shader | one window | two windows | ratio |\n|---|---|---|---|");
    for (name, template) in SHADERS {
        let (display, folder) = (Display::new((2900, 800)), tempfile::tempdir().unwrap());
        let file = folder.path().join("a.frag");
        std::fs::write(&file, template.replace("@COLOR@", "vec3(1)")).unwrap();
        let window = Process::spawn(display.command(&program).arg(&file).stderr(Stdio::null()));
        display.xdotool("search --sync --onlyvisible --name shaderpad$ windowfocus --sync");
        let frame = || {
            let status = display.command(&program).args(["ctl", "status"]).output().unwrap().stdout;
            serde_json::from_slice::<serde_json::Value>(&status).unwrap()["frame"].as_f64().unwrap()
        };
        let milliseconds_a_frame = || {
            sleep_ms(2000);
            let (first, before) = (frame(), window.cpu_time());
            sleep_ms(1000 * seconds);
            (window.cpu_time() - before).as_secs_f64() * 1000.0 / (frame() - first)
        };
        let one = milliseconds_a_frame();
        display.xdotool("key o");
        display.xdotool("search --sync --onlyvisible --name shaderpad.output windowmove 1610 0");
        let two = milliseconds_a_frame();
        println!("| {name} | {one:.1} ms | {two:.1} ms | {:.2} |", two / one);
    }
}
