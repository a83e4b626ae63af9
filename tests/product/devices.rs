//! Playing and recording, through a real PulseAudio server whose only device is a null sink.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::bonzomatic_rules::{tone, write_wav};
use crate::folder::*;
use crate::harness::{Display, Process, wait_for};
use crate::running::{Running, SPOT};

/// A home of its own, with the server's socket where a desktop has it.
struct Desktop(Folder);

impl Desktop {
    fn new() -> Self {
        Self(Folder::with(&[("pulse/keep", "")]))
    }

    fn enter<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for name in ["PULSE_SERVER", "PULSE_RUNTIME_PATH", "PULSE_COOKIE", "XDG_CONFIG_HOME"] {
            command.env_remove(name);
        }
        command.env("HOME", self.0.path("")).env("XDG_RUNTIME_DIR", self.0.path(""))
    }

    fn command(&self, words: &str) -> Command {
        let mut words = words.split(' ');
        let mut command = Command::new(words.next().unwrap());
        self.enter(&mut command).args(words).current_dir(self.0.path("")).stderr(Stdio::null());
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env_remove("DISPLAY");
        command.env("PULSE_SERVER", self.0.path("pulse/native"));
        command
    }

    fn start_server(&self) -> Process {
        let mut command =
            self.command("pulseaudio -n --exit-idle-time=-1 --use-pid-file=no --realtime=no --high-priority=no");
        // Its rate is not ours, so the server must convert.
        command.args(["-L", "module-null-sink rate=48000 norewinds=1", "-L", "module-native-protocol-unix"]);
        let server = Process::spawn(&mut command);
        let answers = || self.command("pactl info").output().unwrap().status.success().then_some(());
        wait_for(Duration::from_secs(30), Duration::from_millis(20), answers).expect("pulseaudio did not start");
        server
    }

    /// Writes what the speaker plays into `heard`.
    fn listen(&self) -> Process {
        let mut command = self.command("parec --device=null.monitor --format=float32le --rate=44100 --latency-msec=20");
        Process::spawn(command.stdout(File::create(self.0.path("heard")).unwrap()))
    }

    /// The amplitude of a bin's frequency on the left and on the right, in the latest 2,048 samples.
    fn amplitudes(&self, bin: u32) -> Option<[f64; 2]> {
        let bytes = std::fs::read(self.0.path("heard")).unwrap();
        let frames = bytes.as_chunks::<8>().0.last_chunk::<2048>()?;
        Some([0, 1].map(|side| {
            let turned = frames.iter().zip(0..).map(|(frame, index)| {
                let sample = f32::from_le_bytes(frame.as_chunks().0[side]);
                glam::DVec2::from_angle(std::f64::consts::TAU * f64::from(bin * index) / 2048.0) * f64::from(sample)
            });
            turned.sum::<glam::DVec2>().length() / 1024.0
        }))
    }

    #[track_caller]
    fn hears(&self, running: &Running, bin: u32, expected: [f64; 2]) {
        let is_near = |found: [f64; 2]| (0..2).all(|side| (found[side] - expected[side]).abs() < 0.01);
        running.until_that(&format!("{expected:?} in bin {bin}"), || self.amplitudes(bin).is_some_and(is_near));
    }

    fn streams(&self, kind: &str) -> usize {
        let listed = self.command(&format!("pactl list {kind}")).output().unwrap().stdout;
        String::from_utf8_lossy(&listed).matches("application.name = \"shaderpad").count()
    }

    fn open(&self, folder: Folder, arguments: &[&str]) -> Running {
        Running::open_on(Display::new((1100, 700)), folder, |command| {
            self.enter(command).args(arguments).args(["--size", "400x600"]);
        })
    }
}

/// Green, with a sound file as a texture.
fn song() -> Folder {
    let folder = Folder::with(&[
        ("a.frag", &flat(GREEN)),
        ("a.toml", "texture.t.file = 'a.wav'\n[[pass]]\nfragment = 'a.frag'"),
    ]);
    write_wav(&folder, "a.wav", 30, |index| tone(100, index));
    folder
}

#[test]
fn a_sound_file_plays_until_it_is_muted_paused_or_edited_away() {
    let desktop = Desktop::new();
    let _processes = [desktop.start_server(), desktop.listen()];
    let running = desktop.open(song(), &["a.toml"]);
    desktop.hears(&running, 100, [0.5; 2]);
    running.move_to(SPOT);
    for (key, amplitude) in [("m", 0.0), ("m", 0.5), ("space", 0.0), ("space", 0.5)] {
        running.key(key);
        desktop.hears(&running, 100, [amplitude; 2]);
    }
    assert_eq!(desktop.streams("sink-inputs"), 1);
    running.folder.write("a.toml", "[[pass]]\nfragment = 'a.frag'");
    running.until_that("the stream's end", || desktop.streams("sink-inputs") == 0);
    assert!(!running.stderr().contains("cannot play"), "{}", running.stderr());
}

#[test]
fn a_sound_shader_plays_in_stereo_and_follows_a_save() {
    let export = |sides: &str| {
        let sound = format!(
            "vec2 mainSound(int i, float t) {{ return vec2({sides}) * sin(6.2831853 * float(i % 32) / 32.); }}"
        );
        let pass =
            |kind: &str, code: &str| serde_json::json!({ "type": kind, "name": kind, "code": code, "inputs": [] });
        let passes = [pass("image", "void mainImage(out vec4 c, vec2 p) { c = vec4(1); }"), pass("sound", &sound)];
        serde_json::json!({ "renderpass": passes }).to_string()
    };
    let desktop = Desktop::new();
    let _processes = [desktop.start_server(), desktop.listen()];
    let running = desktop.open(Folder::with(&[("a.json", &export(".6, .2"))]), &["a.json"]);
    desktop.hears(&running, 64, [0.6, 0.2]);
    running.folder.write("a.json", export(".1, .4"));
    desktop.hears(&running, 64, [0.1, 0.4]);
}

/// Red is the height of bin 100, and green that of bin 200.
fn microphone() -> Folder {
    let code =
        shader("uniform sampler2D t;", "texelFetch(t, ivec2(100, 0), 0).r * .8, texelFetch(t, ivec2(200, 0), 0).r, 1");
    let project = "[texture.t]\nsource = 'microphone'\nspectrum = 'linear'\n[[pass]]\nfragment = 'a.frag'";
    Folder::with(&[("a.frag", &code), ("a.toml", project)])
}

#[test]
fn the_microphone_is_recorded_only_once_it_is_allowed() {
    let desktop = Desktop::new();
    let _server = desktop.start_server();
    write_wav(&desktop.0, "a.wav", 120, |index| tone(100, index));
    let _player = Process::spawn(&mut desktop.command("paplay --latency-msec=200 a.wav"));
    let asking = desktop.open(microphone(), &["a.toml"]);
    asking.prints("loaded");
    assert_eq!(desktop.streams("source-outputs"), 0);
    drop(asking);
    let running = desktop.open(microphone(), &["a.toml", "--allow", "microphone"]);
    running.shows([204, 0, 255]);
    assert_eq!(desktop.streams("source-outputs"), 1);
    running.folder.write("a.toml", "texture.t.source = 'noise'\n[[pass]]\nfragment = 'a.frag'");
    running.until_that("the recording's end", || desktop.streams("source-outputs") == 0);
}

#[test]
fn shadertoys_microphone_is_the_given_sound_or_a_beat_until_it_is_allowed() {
    let export = |kind: &str| {
        let code = "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0); }";
        let inputs = [serde_json::json!({ "channel": 0, "ctype": kind, "id": 1, "src": "/a.mp3" })];
        serde_json::json!({ "renderpass": [{ "type": "image", "code": code, "inputs": inputs }] }).to_string()
    };
    let folder = Folder::with(&[("mic.json", &export("mic")), ("music.json", &export("music"))]);
    write_wav(&folder, "a.wav", 1, |index| tone(100, index));
    let draw = |files: &[&str]| folder.render(&[files, &["--size", "512x2", "--time", "0.5"]].concat());
    assert_eq!(draw(&["mic.json"]).pixels(), draw(&["music.json"]).pixels());
    let given = draw(&["mic.json", "a.wav"]);
    assert_eq!([given.pixel(100, 0)[0], given.pixel(300, 0)[0]], [255, 0]);
}

/// With the feature, ALSA would be tried next.
#[cfg(not(feature = "devices"))]
mod without_alsa {
    use super::*;

    #[test]
    fn with_no_server_the_window_goes_on_and_a_save_tries_again() {
        let desktop = Desktop::new();
        let running = desktop.open(song(), &["a.toml"]);
        running.prints("note: cannot play sound: there is no sound server at");
        running.shows(GREEN);
        let (server, _listener) = (desktop.start_server(), desktop.listen());
        running.folder.write("a.frag", flat(BLUE));
        desktop.hears(&running, 100, [0.5; 2]);
        drop(server);
        running.prints("note: cannot play sound: the sound server has");
        running.folder.write("a.frag", flat(RED));
        running.shows(RED);
    }

    #[test]
    fn a_save_tries_a_microphone_again_that_did_not_start_or_has_gone() {
        let desktop = Desktop::new();
        let running = desktop.open(microphone(), &["a.toml", "--allow", "microphone"]);
        running.prints("cannot use the microphone: there is no sound server at");
        let records_after_a_save = || {
            running.folder.write("a.frag", running.folder.read("a.frag") + "\n");
            running.until_that("a recording", || desktop.streams("source-outputs") == 1);
        };
        let server = desktop.start_server();
        records_after_a_save();
        drop(server);
        running.prints("cannot use the microphone: the sound server has");
        let _server = desktop.start_server();
        records_after_a_save();
    }

    #[test]
    fn a_server_that_hangs_does_not_hold_up_the_window() {
        let desktop = Desktop::new();
        let _silent = std::os::unix::net::UnixListener::bind(desktop.0.path("pulse/native")).unwrap();
        let running = desktop.open(song(), &["a.toml"]);
        running.shows(GREEN);
        running.prints("note: cannot play sound: the sound server does not answer");
    }

    #[test]
    fn commands_say_what_is_missing() {
        let folder = microphone();
        let socket = folder.path("none").display().to_string();
        let run = |words: &str| folder.run_with(&words.split(' ').collect::<Vec<_>>(), &[("PULSE_SERVER", &socket)]);
        let lack = format!("there is no sound server at {socket}");
        assert_eq!(run("check a.toml").status, 0);
        let rendered = run("render a.toml -o a.png --allow microphone");
        assert!(rendered.status != 0 && rendered.stderr.contains(&lack), "{}", rendered.stderr);
        assert!(run("doctor").stdout.contains(&lack));
        folder.write("a.toml", "midi.u = 7\n[[pass]]\nfragment = 'a.frag'");
        folder.write("a.frag", shader("uniform float u;", "vec3(u)"));
        let said = run("check a.toml").stderr;
        assert!(
            said.starts_with("a.toml:1:6: warning: MIDI needs ALSA") && said.contains("--features devices"),
            "{said}"
        );
    }
}
