//! Times each feature through the window and the command line, beside its floor. `docs/speed.md` has the method.
//! Words on the command line choose the rows.

mod cases;
mod exports;
#[path = "../reload/floor.rs"]
mod floor;
#[path = "../../tests/harness/mod.rs"]
mod harness;
#[expect(dead_code, reason = "the reload benchmark uses the rest")]
#[path = "../reload/trial.rs"]
mod trial;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use shaderpad::gl::{Buffer, Context, Headless};
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::project::{Blend, DEFAULT_SIZE};
use shaderpad::render::{Renderer, Request};

use cases::{Case, Work};
use floor::{Bare, median, timed};
use harness::Save;
use trial::Trial;

const SHADERPAD: &str = env!("CARGO_BIN_EXE_shaderpad");
const PEER: &str = "glslViewer";
/// Makes this program the floor of a command: a context, one shader, one frame and one PNG.
const COLD: &str = "--cold";
const RUNS: usize = 7;

fn run(folder: &Path, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Duration {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null());
    timed(|| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    })
}

fn beside(time: f64, floor: f64) -> String {
    format!("{time:.0} ({:.1})", time / floor)
}

/// One upload of its meshes' vertices, and one frame after the first.
fn upload_and_draw(gl: &Context, file: &Path) -> Duration {
    let pipeline = Playground::new(gl, Options::of(file)).unwrap().build().unwrap().0.usable().unwrap();
    let (mut renderer, mut last) = (Renderer::new(gl, Duration::from_secs(9)).unwrap(), None);
    let meshes = pipeline.scene.meshes.iter().map(|placed| placed.mesh());
    let bytes: Vec<_> =
        meshes.flat_map(|mesh| (0..mesh.buffers.len()).map(|index| mesh.bytes(index, Default::default()))).collect();
    let upload = timed(|| bytes.iter().for_each(|bytes| drop(Buffer::new(gl, bytes).unwrap())));
    let request = Request::untuned(pipeline.clone(), Inputs::offline(DEFAULT_SIZE, 0.0, 60.0, None));
    upload + [(); 3].map(|()| timed(|| last = renderer.draw(request.clone(), last.take()).ok()))[2]
}

/// The cells for a save, a command, and the peer's save.
fn measure(gl: &Context, mut case: Case, with_peer: bool) -> [String; 3] {
    let (folder, mut bare) = (tempfile::tempdir().unwrap(), Bare::new(gl, DEFAULT_SIZE));
    bare.blend = case.blends.then_some(Blend::ALPHA);
    let (folder, copy) = (folder.path(), Bare::new(gl, DEFAULT_SIZE));
    let peer = (with_peer && case.peer_can).then(|| {
        let viewer = shlex::split(&format!("{PEER} {{}} -x 0 -y 0 -w 1280 -h 720 --noncurses")).unwrap();
        let mut trial = Trial::start(&viewer, &mut case.versions);
        median((0..RUNS).filter_map(|_| trial.reload(Save::InPlace)))
    });
    let mut trial = Trial::start(&[SHADERPAD.into(), "{}".into()], &mut case.versions);

    // A window has to copy the picture to the screen, and hand its pixels to the display.
    let show = copy.compile(include_str!("../../src/render/program/show.frag"));
    let shown = shaderpad::gl::Texture::picture(gl, DEFAULT_SIZE).unwrap();
    let [mut saves, mut commands, mut save_floors, mut command_floors] = [const { Vec::new() }; 4];
    // They take turns, since the machine's speed drifts.
    for _ in 0..RUNS {
        saves.push(trial.reload(Save::InPlace).expect("a save was missed"));
        trial.settle();
        let (files, color) = trial.versions.fresh();
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes).unwrap());
        let (opened, saved) = (&files[0].0, &files[files.len() - 1].1);
        commands.push(run(folder, SHADERPAD, &format!("render {opened} -o out.png")));
        let library = timed(|| (case.library)(gl, saved));
        let plain = |salt: u8| (case.plain)(&harness::vec3(color.map(|byte| byte ^ salt)));
        std::fs::write(folder.join("plain.frag"), plain(1)).unwrap();
        let cold = run(folder, std::env::current_exe().unwrap(), COLD);
        let (drawing, meshes) = match case.work {
            Work::Compile => (timed(|| bare.draw(&bare.compile(&plain(2)), 0.0)), Duration::ZERO),
            Work::Draw => {
                let shader = bare.compile(&plain(2));
                ([(); 2].map(|()| timed(|| bare.draw(&shader, 0.0)))[1], Duration::ZERO)
            }
            Work::Meshes => [upload_and_draw(gl, &folder.join(opened)); 2].into(),
        };
        shown.bind(0, Default::default());
        save_floors.push(library + drawing + timed(|| drop((copy.draw(&show, 0.0), copy.read()))));
        command_floors.push(library + cold + meshes);
    }
    [
        beside(median(saves), median(save_floors)),
        beside(median(commands), median(command_floors)),
        peer.map(|time| format!("{time:.0}")).unwrap_or_default(),
    ]
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let Headless { gl, .. } = &Headless::new().unwrap();
    if words == [COLD] {
        let bare = Bare::new(gl, DEFAULT_SIZE);
        bare.draw(&bare.compile(&std::fs::read_to_string("plain.frag").unwrap()), 0.0);
        return std::fs::write("floor.png", exports::encode("png", DEFAULT_SIZE, &bare.read())).unwrap();
    }
    let wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let with_peer = which::which(PEER).is_ok();
    println!(
        "| what is saved: usual, ten times | save | `render` | {PEER} | ten times: save | `render` | {PEER} |\n|{}",
        "---|".repeat(7)
    );
    for (name, make) in cases::all().into_iter().filter(|(name, _)| wanted(name)) {
        println!("| {name} | {} |", [1, 10].map(|times| measure(gl, make(times), with_peer).join(" | ")).join(" | "));
    }
    exports::measure(gl, with_peer, wanted);
}
