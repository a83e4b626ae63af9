//! Times a live viewer by the pixels that reach the screen. `docs/speed.md` has the method.

#[expect(dead_code, reason = "the features benchmark uses the rest")]
mod floor;
#[path = "../../tests/harness/mod.rs"]
mod harness;
#[expect(dead_code, reason = "the features benchmark uses the rest")]
mod trial;

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use shaderpad::gl::Headless;

use floor::{Bare, median, timed};
use harness::Save;
use trial::{Edit, Trial, Versions};

#[derive(Parser)]
struct Arguments {
    /// A fragment shader with @COLOR@ where a flat vec3 fills its left part [default: those in benches/shaders]
    #[arg(long)]
    shader: Vec<PathBuf>,
    /// Another viewer's command line, with {} for the shader, to time beside shaderpad
    #[arg(long)]
    viewer: Vec<String>,
    #[arg(long, default_value_t = 15)]
    saves: usize,
    /// How the file is written
    #[arg(long, value_enum, default_values_t = [Save::InPlace])]
    save: Vec<Save>,
    /// What a save changes
    #[arg(long, value_enum, default_value = "code")]
    edit: Edit,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

const SHADERPAD: &str = env!("CARGO_BIN_EXE_shaderpad");

fn worst(times: &[Duration]) -> f64 {
    times.iter().max().map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
}

fn main() {
    let mut arguments = Arguments::parse();
    if arguments.shader.is_empty() {
        arguments.shader = ["still", "moving", "heavy"]
            .map(|name| format!("{}/benches/shaders/{name}.frag", env!("CARGO_MANIFEST_DIR")).into())
            .into();
    }
    let ours = vec![SHADERPAD.to_owned(), "{}".into()];
    let others = arguments.viewer.iter().map(|line| shlex::split(line).expect("--viewer has an open quote"));
    let viewers: Vec<_> = std::iter::once(ours.clone()).chain(others).collect();

    let headless = Headless::new().unwrap();
    let bare = Bare::new(&headless.gl, shaderpad::project::DEFAULT_SIZE);
    for shader in &arguments.shader {
        let (template, edit) = (std::fs::read_to_string(shader).expect("cannot read the shader"), arguments.edit);
        let mut versions = Versions::new(move |count, color| {
            vec![("shader.frag".into(), template.replace("@COLOR@", &edit.color(count, color)).into())]
        });
        let floors = (0..arguments.saves).map(|_| String::from_utf8(versions.fresh_save().0).unwrap());
        let floor = median(floors.map(|text| timed(|| bare.draw(&bare.compile(&text), 1.0))));
        println!("\n{}", shader.file_name().unwrap().display());
        println!(
            "  {:<24}{:>10}{:>10}{:>8}{:>10}{:>10}",
            "", "median ms", "worst ms", "missed", "first ms", "idle CPU"
        );
        println!("  {:<24}{:>10.1}", "the driver's floor", floor);
        let compiled = bare.compile(&String::from_utf8(versions.fresh_save().0).unwrap());
        let frame = median((0..arguments.saves).map(|_| timed(|| bare.draw(&compiled, 1.0))));
        println!("  {:<24}{frame:>10.1}", "one frame");
        for (viewer, &save) in viewers.iter().flat_map(|viewer| arguments.save.iter().map(move |save| (viewer, save))) {
            let starts = (0..4).map(|_| Trial::start(viewer, &mut versions).first_picture).collect::<Vec<_>>();
            let mut trial = Trial::start(viewer, &mut versions);
            let idle = trial.cpu_share() * 100.0;
            let seen: Vec<_> = (0..arguments.saves).filter_map(|_| trial.reload(save)).collect();
            let name = format!("{}, {save:?}", std::path::Path::new(&viewer[0]).file_name().unwrap().display());
            let (worst, missed) = (worst(&seen), arguments.saves - seen.len());
            println!("  {name:<24}{:>10.1}{worst:>10.1}{missed:>8}{:>10.0}{idle:>9.0}%", median(seen), median(starts));
        }
        let answers = Trial::start(&ours, &mut versions).panel_answers(8 * arguments.saves);
        println!("  {:<24}{:>10.1}{:>10.1}", "panel, during saves", median(answers.clone()), worst(&answers));
    }
}
