//! Times a live viewer by the pixels that reach the screen. `docs/speed.md` has the method.

mod analysis;
#[expect(dead_code, reason = "the features benchmark uses the rest")]
mod floor;
#[path = "../../tests/harness/mod.rs"]
mod harness;
mod real;
#[expect(dead_code, reason = "the features benchmark uses the rest")]
mod trial;

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use shaderpad::gl::Headless;

use floor::{Bare, median, timed};
use harness::Save;
use real::Viewer;
use trial::{Edit, Trial, Versions};

#[derive(Parser)]
struct Arguments {
    /// A fragment shader with @COLOR@ where a flat vec3 fills its left part [default: those in benches/shaders]
    #[arg(long)]
    shader: Vec<PathBuf>,
    /// In place of those, time each kind of edit on a folder of Shadertoy's shaders that have one pass and no inputs
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["shader", "save", "edit"])]
    real: Option<PathBuf>,
    /// Time only the analysis of a long shader, and of those of --real
    #[arg(long)]
    analysis: bool,
    /// The builds of shaderpad to time
    #[arg(long, default_values_t = [SHADERPAD.to_owned()])]
    program: Vec<String>,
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

fn name_of(command: &[String]) -> String {
    std::path::Path::new(&command[0]).file_name().unwrap().to_string_lossy().into_owned()
}

fn main() {
    let mut arguments = Arguments::parse();
    if arguments.shader.is_empty() {
        arguments.shader = ["still", "moving", "heavy"]
            .map(|name| format!("{}/benches/shaders/{name}.frag", env!("CARGO_MANIFEST_DIR")).into())
            .into();
    }
    let ours = arguments
        .program
        .iter()
        .map(|program| Viewer { command: vec![program.clone(), "{}".into()], is_shaderpad: true });
    let others = arguments.viewer.iter().map(|line| shlex::split(line).expect("--viewer has an open quote"));
    let viewers: Vec<_> = ours.chain(others.map(|command| Viewer { command, is_shaderpad: false })).collect();
    if let Some(folder) = &arguments.real
        && !arguments.analysis
    {
        return real::run(folder, &viewers, arguments.saves);
    }

    let headless = Headless::new().unwrap();
    if arguments.analysis {
        return analysis::run(&headless.gl, arguments.saves, arguments.real.as_deref());
    }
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
        let commands = viewers.iter().map(|viewer| &viewer.command);
        for (viewer, &save) in commands.flat_map(|viewer| arguments.save.iter().map(move |save| (viewer, save))) {
            let starts = (0..4).map(|_| Trial::start(viewer, &mut versions).first_picture).collect::<Vec<_>>();
            let mut trial = Trial::start(viewer, &mut versions);
            let idle = trial.cpu_share() * 100.0;
            let seen: Vec<_> = (0..arguments.saves).filter_map(|_| trial.reload(save)).collect();
            let name = format!("{}, {save:?}", name_of(viewer));
            let (worst, missed) = (worst(&seen), arguments.saves - seen.len());
            println!("  {name:<24}{:>10.1}{worst:>10.1}{missed:>8}{:>10.0}{idle:>9.0}%", median(seen), median(starts));
        }
        let answers = Trial::start(&viewers[0].command, &mut versions).panel_answers(8 * arguments.saves);
        println!("  {:<24}{:>10.1}{:>10.1}", "panel, during saves", median(answers.clone()), worst(&answers));
    }
    analysis::run(&headless.gl, arguments.saves, None);
}
