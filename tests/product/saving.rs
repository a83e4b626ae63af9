//! Ctrl+S, saves and exports in the window, while other things are going on.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use shaderpad::gl::Headless;
use shaderpad::playground::{Options, Playground, Tuning};

use crate::folder::*;
use crate::harness::{Display, sleep_ms};
use crate::panel::{PROJECT, gain, tune, tuned};
use crate::running::{PICTURE, Running, SPOT};

const TOY: &str =
    "#iUniform float gain = 0.2 in { 0.0, 1.0 }\nvoid mainImage(out vec4 c, in vec2 p) { c = vec4(gain, 0, 0, 1); }\n";

#[test]
fn a_save_waits_for_a_program_that_is_writing_the_project() {
    for written_first in [0, PROJECT.len()] {
        let running = tuned("a.toml");
        let next = format!("{PROJECT}# the rest\n");
        let mut file = std::fs::File::create(running.folder.path("a.toml")).unwrap();
        file.write_all(&next.as_bytes()[..written_first]).unwrap();
        sleep_ms(700);
        running.key("ctrl+s");
        sleep_ms(700);
        file.write_all(&next.as_bytes()[written_first..]).unwrap();
        drop(file);
        running.prints("Saved in a.toml");
        assert_eq!(running.folder.read("a.toml"), next.replace("0.2", "1.0"));
    }
}

#[test]
fn a_hand_edit_wins_though_the_build_is_broken() {
    let sidecar = "import = 'toy.glsl'\n\n[uniforms]\n";
    for before in ["", "gain = 0.4\n"] {
        let folder = Folder::with(&[("toy.glsl", TOY), ("toy.glsl.toml", &format!("{sidecar}{before}"))]);
        let running = Running::open(folder, &["toy.glsl"]);
        running.drag_to_end("gain slider");
        running.shows([255, 0, 0]);
        running.folder.write("toy.glsl.toml", format!("{sidecar}gain = 0.9\n[texture.t]\nfile = 'late.png'\n"));
        running.prints("error");
        let stamp = || running.folder.path("toy.glsl.toml").metadata().unwrap().modified().unwrap();
        let edited = stamp();
        running.key("ctrl+s");
        running.prints("Nothing was saved");
        assert_eq!(stamp(), edited);
        running.folder.paint("late.png", (1, 1), |_, _| opaque(RED));
        running.shows([230, 0, 0]);
    }
}

#[test]
fn a_save_waits_for_a_broken_shader_whose_edit_then_wins() {
    let commented = shader("uniform float gain; // value = 0.2, range = [0, 1]", "gain, 0, 0");
    for code in [commented.as_str(), TOY].map(|code| code.replace("gain", "uGain")) {
        for (value, shown, is_saved) in [("0.9", 230, false), ("0.2", 255, true)] {
            let running = tune(Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag"]));
            let edited = code.replace("0.2", value).replace("uGain, 0, 0", "uGain, 1, 0");
            running.folder.write("a.frag", format!("{edited}broken"));
            running.prints("error");
            running.key("ctrl+s");
            running.prints("will be saved once");
            running.folder.write("a.frag", edited);
            running.shows([shown, 255, 0]);
            running.prints(if is_saved { "Saved in a.frag.toml" } else { "gave way" });
            assert_eq!(running.folder.path("a.frag.toml").exists(), is_saved);
        }
    }
}

#[test]
fn a_save_waits_for_a_project_that_an_editor_has_moved_aside() {
    let (folder, headless) =
        (Folder::with(&[("a.frag", &gain("0")), ("a.frag.toml", PROJECT)]), Headless::new().unwrap());
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.frag"))).unwrap();
    let project_paths = playground.options.project_paths.clone();
    for comes_back in [true, false] {
        let (build, mut tuning) = (playground.build().unwrap().0, Tuning::default());
        let control = &build.usable().unwrap().controls[0];
        tuning.set(control, &[0.5]);
        std::fs::remove_file(&project_paths.project).unwrap();
        assert!(tuning.save(&project_paths, &build.basis).unwrap().is_none() && !project_paths.project.exists());
        if comes_back {
            folder.write("a.frag.toml", PROJECT);
            while tuning.save(&project_paths, &build.basis).unwrap().is_none() {}
            assert_eq!(folder.read("a.frag.toml"), PROJECT.replace("0.2", "0.5"));
        }
    }
    // A build has now found that it is gone for good.
    let (build, mut tuning) = (playground.build().unwrap().0, Tuning::default());
    tuning.set(&build.usable().unwrap().controls[0], &[0.75]);
    assert!(tuning.save(&project_paths, &build.basis).unwrap().is_some());
    assert!(folder.read("a.frag.toml").contains("uGain = 0.75"));
}

#[test]
fn a_link_in_the_place_of_a_shaders_project_is_not_followed() {
    let (running, elsewhere) = (tuned("a.frag"), Folder::with(&[]));
    std::os::unix::fs::symlink(elsewhere.path("victim.toml"), running.folder.path("a.frag.toml")).unwrap();
    running.key("ctrl+s");
    running.prints("not saved yet");
    assert!(elsewhere.contents("").is_empty());
}

#[test]
fn each_run_with_no_terminal_keeps_its_own_unsaved_values() {
    let folder = Folder::with(&[("a.frag", &gain("0")), ("a.toml", PROJECT)]);
    let project = folder.path("a.toml");
    for device in ["/dev/full", "/dev/null"] {
        let running = Running::start(Display::new((1100, 700)), Folder::with(&[]), |command| {
            command.arg(&project).args(["--size", &format!("{}x{}", PICTURE.0, PICTURE.1)]);
            command.stderr(std::fs::File::options().write(true).open(device).unwrap());
        });
        running.shows([51, 0, 0]);
        let mut running = tune(running);
        running.process.signal("TERM");
        running.exit_status();
    }
    assert!(["a.toml.unsaved", "a.toml.2.unsaved"].iter().all(|name| folder.read(name).ends_with("uGain = 1.0\n")));
}

#[test]
fn an_edit_of_a_default_that_the_project_overrides_gets_a_note() {
    let declared = |value: &str| shader(&format!("uniform float uGain; // value = {value}"), "uGain, 0, 0");
    let initialised = |value: &str| shader(&format!("uniform float uGain = {value};"), "uGain, 0, 0");
    let imported = |value: &str| TOY.replace("gain", "uGain").replace("0.2", value);
    let importing = "import = 'a.frag'\n[uniforms]\nuGain = 0.2\n";
    let cases = [(&declared as &dyn Fn(&str) -> String, PROJECT), (&initialised, PROJECT), (&imported, importing)];
    for (code, project) in cases {
        let running = Running::open(Folder::with(&[("a.frag", &code("0.6")), ("a.toml", project)]), &["a.toml"]);
        running.shows([51, 0, 0]);
        running.folder.write("a.frag", code("0.6") + "// more\n");
        running.prints("reloaded");
        assert!(!running.stderr().contains("note"), "{}", running.stderr());
        running.folder.write("a.frag", code("0.8"));
        running.prints("a.toml:3:1: note: the new value of `uGain` has no effect, because the project overrides it");

        // One build finds new values in both files.
        running.folder.write("a.frag", code("0.9") + "broken");
        running.prints("error");
        running.folder.write("a.toml", project.replace("0.2", "0.4"));
        running.folder.write("a.frag", code("0.9"));
        running.shows([102, 0, 0]);
        running.until_that("a second note", || running.stderr().matches("has no effect").count() == 2);
    }
}

#[test]
fn a_file_that_is_always_being_written_delays_no_other_save() {
    let project = "buffer.log.file = 'log'\n[[pass]]\nfragment = 'a.frag'\nrepeat = 40\n";
    for stays_open in [true, false] {
        let folder = Folder::with(&[("a.toml", project), ("a.frag", &flat(RED)), ("log", "1234")]);
        let (running, stop) = (Running::open(folder, &["a.toml"]), AtomicBool::new(false));
        let path = running.folder.path("log");
        let open = || std::fs::File::options().append(true).open(&path).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let mut file = open();
                for _ in (0..8000).take_while(|_| !stop.load(Ordering::Relaxed)) {
                    file.write_all(b"5678").unwrap();
                    if !stays_open {
                        file = open();
                    }
                    sleep_ms(10);
                }
            });
            sleep_ms(300);
            running.folder.write("a.frag", flat(GREEN));
            running.shows(GREEN);
            running.folder.write("a.frag", shader("", "oops"));
            running.prints("oops");
            stop.store(true, Ordering::Relaxed);
        });
    }
}

#[test]
fn saves_show_after_the_working_folder_is_made_again() {
    let folder = Folder::with(&[("p/a.frag", &flat(RED))]);
    let inside = folder.path("p");
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| {
        command.current_dir(&inside).args(["a.frag", "--size", "400x400"]);
    });
    running.shows(RED);
    std::fs::remove_dir_all(&inside).unwrap();
    running.prints("no such file");
    running.folder.write("p/a.frag", flat(GREEN));
    running.shows(GREEN);
    std::fs::rename(&inside, running.folder.path("old")).unwrap();
    running.folder.write("p/a.frag", flat(BLUE));
    running.shows(BLUE);
}

#[test]
fn saves_of_another_shader_move_a_simulation_no_further() {
    let step = shader4("", "vec4(1)");
    // Green while the count is exactly that of the frames so far.
    let show = |blue: u32| {
        let is_right = "texelFetch(t, ivec2(gl_FragCoord.xy), 0).r == 20.0 * float(uFrame + 1)";
        shader("uniform sampler2D t; uniform int uFrame;", &format!("0, {is_right}, {blue}.0 / 255.0"))
    };
    let project = "target.t.format = 'r32f'\n[[pass]]\nfragment = 'step.frag'\ntarget = 't'\nblend = 'add'\nrepeat = 20\n\
                   [[pass]]\nfragment = 'show.frag'\n";
    let folder = Folder::with(&[("a.toml", project), ("step.frag", &step), ("show.frag", &show(0))]);
    let running = Running::open(folder, &["a.toml"]);
    for blue in (20..250).step_by(20) {
        running.folder.write("show.frag", show(blue));
        running.shows([0, 255, blue as u8]);
    }
}

#[test]
fn an_export_of_this_moment_has_what_was_painted() {
    let brush = "texelFetch(t, ivec2(gl_FragCoord.xy), 0).rgb + vec3(iMouse.z > 0.0 && distance(gl_FragCoord.xy, iMouse.xy) < 30.0, 0, 0)";
    let project = "target.t = {}\n[[pass]]\nfragment = 'seed.frag'\ntarget = 't'\nonce = true\n\
                   [[pass]]\nfragment = 'paint.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'\n";
    let folder = Folder::with(&[
        ("a.toml", project),
        ("seed.frag", &flat([0, 0, 102])),
        ("paint.frag", &shader("uniform sampler2D t; uniform vec4 iMouse;", brush)),
        ("show.frag", &shader("uniform sampler2D t; in vec2 vUv;", "texture(t, vUv).rgb")),
    ]);
    let running = Running::open(folder, &["a.toml"]);
    running.shows([0, 0, 102]);
    running.click(SPOT);
    running.shows([255, 0, 102]);
    // First while it plays, and then paused.
    for name in ["a-001.png", "a-002.png"] {
        running.key("ctrl+e sleep 0.5 key Return");
        running.prints(&format!("Saved {name}"));
        let picture = Picture::read(&running.folder.path(name));
        assert_eq!([picture.pixel(SPOT.0, PICTURE.1 - SPOT.1), picture.pixel(300, 50)], [[255, 0, 102], [0, 0, 102]]);
        running.key("space");
    }
}

#[test]
fn an_export_has_the_last_good_build_while_a_shader_is_broken() {
    let running = Running::open(Folder::with(&[("a.frag", &flat(GREEN))]), &["a.frag"]);
    running.shows(GREEN);
    running.folder.write("a.frag", flat(RED) + "broken");
    running.prints("error");
    running.key("ctrl+e sleep 0.5 key Return");
    running.prints("Saved a-001.png");
    Picture::read(&running.folder.path("a-001.png")).assert_is(|_, _| GREEN);
}
