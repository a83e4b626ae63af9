//! What differs on Windows. `tests/wine/run` runs these against the Windows build, the ignored ones too.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::folder::*;
use crate::harness::{Display, Process, Save, sleep_ms, vec3, wait_for};
use crate::panel::{drag_gain, gain};
use crate::running::{PICTURE, Running, SPOT};

const PROJECT: &str = "[uniforms]\r\nuGain = 0.2\r\n\r\n[[pass]]\r\nfragment = 'a.frag'\r\n";
const AWKWARD: &str = "Zoë's shaders (日本語) & more";

/// Input can be lost while Wine is busy with a window's first frames, so a user would try again.
#[track_caller]
fn repeat_until(running: &Running, what: &str, act: impl Fn(), has_worked: impl Fn() -> bool) {
    running.until(what, || {
        act();
        wait_for(Duration::from_secs(3), Duration::from_millis(5), || has_worked().then_some(()))
    });
}

/// Opens with a gain of 0.2, and drags its slider to the end.
fn tuned() -> Running {
    let running = Running::open(Folder::with(&[("a.frag", &gain("0")), ("a.toml", PROJECT)]), &["a.toml"]);
    running.shows([51, 0, 0]);
    repeat_until(&running, "a tuned value", || drag_gain(&running), || running.display.pixel(SPOT) == [255, 0, 0]);
    running
}

/// A Linux path as a Windows user would type it.
fn on_drive(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

/// Another Windows program that has a file open. See `tests/wine/hold.c`.
struct Holder(Process);

impl Holder {
    /// Programs see each other's open files only if they have the same display, or none.
    fn start(display: Option<&Display>, folder: &Folder, name: &str, sharing: &str) -> Self {
        let program = Path::new(PROGRAM).with_file_name("hold");
        let mut command = display.map_or_else(|| Command::new(&program), |display| display.command(&program));
        command.args([name, sharing]).current_dir(folder.path("")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Process::spawn(&mut command);
        let said = BufReader::new(process.0.stdout.take().unwrap()).lines().next();
        assert_eq!(said.unwrap().unwrap(), "held");
        Self(process)
    }

    fn write(&mut self, text: &str) {
        self.0.0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn close(mut self) {
        assert!(self.0.0.wait().unwrap().success());
    }
}

#[test]
fn a_session_draws_reloads_saves_and_exports() {
    let running = tuned();
    Save::Rename.write(&running.folder.path("a.frag"), gain("0.4"));
    running.shows([255, 0, 102]);
    let press =
        |keys: &str, said: &str| repeat_until(&running, said, || running.key(keys), || running.stderr().contains(said));
    press("ctrl+s", "Saved in a.toml");
    assert_eq!(running.folder.read("a.toml"), PROJECT.replace("0.2", "1.0"));
    press("ctrl+e sleep 1 key Return", "Saved a-001.png");
    Picture::read(&running.folder.path("a-001.png")).assert_is(|_, _| [255, 0, 102]);
    assert!(!running.stderr().contains("error"), "{}", running.stderr());
}

/// A project in an awkward folder, which names its files with backslashes and in another letter case.
fn awkward_project() -> Folder {
    let name = |file: &str| format!("{AWKWARD}/{file}");
    Folder::with(&[
        (&name("é a.toml"), "[[pass]]\nfragment = 'Src\\ü b.frag'"),
        (&name("src/ü b.frag"), &shader("#include \"..\\lib\\色.glsl\"", "COLOR")),
        (&name("lib/色.glsl"), &format!("#define COLOR {}", vec3(RED))),
    ])
}

#[test]
fn awkward_paths_are_watched_in_every_way_of_saving() {
    let folder = awkward_project();
    let project = folder.path(&format!("{AWKWARD}/é a.toml"));
    let typed = if UNDER_WINE { on_drive(&project) } else { project.display().to_string() };
    let running = Running::open(folder, &[&typed]);
    running.shows(RED);
    for way in Save::ALL {
        for color in [GREEN, BLUE] {
            way.write(
                &running.folder.path(&format!("{AWKWARD}/lib/色.glsl")),
                format!("#define COLOR {}", vec3(color)),
            );
            running.shows(color);
        }
    }
    running.key("p");
    running.prints("é a-001.png");
    assert_eq!(Picture::read(&project.with_file_name("é a-001.png")).pixel(0, 0), BLUE);
    assert!(!running.stderr().contains("error"), "{}", running.stderr());
}

#[test]
#[ignore = "for the Windows build"]
fn every_spelling_of_a_path_is_read_and_written() {
    let folder = awkward_project();
    let whole = on_drive(&folder.path(AWKWARD));
    let spellings = [
        whole.clone(),
        whole.replace("Z:", "z:").replace('\\', "/"),
        whole.replace("Z:", ""),
        format!("\\\\?\\{whole}"),
        format!(".\\{AWKWARD}"),
        format!("Z:{AWKWARD}"),
    ];
    for (index, place) in spellings.iter().enumerate() {
        let (project, output) = (format!("{place}\\é a.toml"), format!("{place}\\ö {index}\\%d.png"));
        let outcome = folder.run(&["render", &project, "--size", "2x2", "--frames", "0..1", "-o", &output]);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{place}");
        assert_eq!(Picture::read(&folder.path(&format!("{AWKWARD}/ö {index}/0.png"))).pixel(0, 0), RED);
    }
    folder.write("b.toml", format!("[[pass]]\nfragment = '''{whole}\\src\\ü b.frag'''"));
    assert_eq!(folder.color(&["b.toml"]), RED);

    folder.write(&format!("{AWKWARD}/lib/色.glsl"), "\nfloat x = oops;\n#define COLOR vec3(x)");
    let said = folder.run(&["check", &format!("{whole}\\é a.toml")]).stderr;
    assert!(said.starts_with(&format!("{}/lib/色.glsl:2:11: error", folder.path(AWKWARD).display())), "{said}");
}

#[test]
#[ignore = "for the Windows build"]
fn an_export_over_a_file_that_is_playing_is_kept_under_another_name() {
    for (name, kept, more) in [("a.mp4", "a-001.mp4", " --frames 0..3"), ("a.png", "a-001.png", "")] {
        let folder = Folder::with(&[("a.frag", &flat(RED)), (&format!("out/{name}"), "earlier")]);
        let arguments = format!("render a.frag --size 16x16 -o out/{name}{more}");
        let player = Holder::start(None, &folder, &format!("out/{name}"), "rw");
        let outcome = folder.run(&arguments.split(' ').collect::<Vec<_>>());
        assert!(outcome.status == 1 && outcome.stderr.contains(&format!("saved as `{kept}`")), "{}", outcome.stderr);
        let held = folder.contents("out");
        assert_eq!((held.len(), &held[name][..]), (2, &b"earlier"[..]));

        player.close();
        folder.succeed(&arguments);
        assert!(folder.contents("out")[name] == held[kept]);
    }
}

#[test]
#[ignore = "for the Windows build"]
fn values_are_saved_into_an_open_project_or_stay_until_it_is_closed() {
    let running = tuned();
    let hold = |sharing| Holder::start(Some(&running.display), &running.folder, "a.toml", sharing);
    let strict = hold("r");
    running.key("ctrl+s");
    running.prints("another program has it open; close it there");
    assert_eq!(running.folder.read("a.toml"), PROJECT);
    strict.close();

    let _lenient = hold("rw");
    running.key("ctrl+s");
    running.prints("Saved in a.toml");
    assert_eq!(running.folder.read("a.toml"), PROJECT.replace("0.2", "1.0"));
    assert_eq!(running.folder.contents("").into_keys().collect::<Vec<_>>(), ["a.frag", "a.toml", "stderr"]);
}

#[test]
#[ignore = "for the Windows build"]
fn a_save_shows_once_the_editor_has_unlocked_the_file() {
    let running = Running::open(Folder::with(&[("a.frag", &flat(RED))]), &["a.frag"]);
    running.shows(RED);
    let save = |color, wait: &dyn Fn()| {
        let mut editor = Holder::start(Some(&running.display), &running.folder, "a.frag", "none");
        editor.write(&flat(color));
        wait();
        editor.close();
        running.shows(color);
    };
    save(GREEN, &|| sleep_ms(200));
    assert!(!running.stderr().contains("error"), "{}", running.stderr());
    save(BLUE, &|| running.prints("another program has it open"));
}

#[test]
#[ignore = "for the Windows build"]
fn an_editor_that_is_a_batch_file_gets_the_name_as_text() {
    let name = "a & (b) ^c.frag";
    let folder = Folder::with(&[
        (name, &shader("float x = oops;", "vec3(x)")),
        ("my apps/code.cmd", "@echo %1 %2> arguments\r\n"),
    ]);
    let editor = format!("\"{}\"", on_drive(&folder.path("my apps/code")));
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| {
        command.args([name, "--size", &format!("{}x{}", PICTURE.0, PICTURE.1)]).env("SHADERPAD_EDITOR", editor);
    });
    running.click_on("Message 1");
    let given =
        running.until("the editor", || Some(running.folder.read("arguments")).filter(|text| text.ends_with('\n')));
    assert_eq!(given.trim(), format!("--goto \"{}:2:11\"", on_drive(&running.folder.path(name))));
}

#[test]
#[ignore = "for the Windows build"]
fn doctor_gives_advice_for_windows() {
    let said = Folder::with(&[]).run_with(&["doctor"], &[("PATH", "/nowhere"), ("EDITOR", ""), ("VISUAL", "")]).stdout;
    for expected in ["GLSL", "notepad", "winget install Gyan.FFmpeg", "winget install KhronosGroup.VulkanSDK"] {
        assert!(said.contains(expected), "{said}");
    }
    assert!(!said.contains("apt "), "{said}");
}

#[test]
#[ignore = "for the Windows build"]
fn the_program_exports_what_asks_for_the_fast_gpu() {
    let program = Path::new(&std::env::var("SHADERPAD_WINE").unwrap()).join("programs/shaderpad.exe");
    let headers = Command::new("x86_64-w64-mingw32-objdump").arg("-p").arg(program).output().unwrap().stdout;
    let headers = String::from_utf8_lossy(&headers);
    let (_, names) = headers.split_once("[Ordinal/Name Pointer] Table").unwrap();
    let names = names.lines().skip(1).map_while(|line| line.split_whitespace().last());
    assert_eq!(names.collect::<Vec<_>>(), ["AmdPowerXpressRequestHighPerformance", "NvOptimusEnablement"]);
}
