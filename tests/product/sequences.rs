//! Sequences and video: their exactness, and what is left when they are cut short.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::folder::*;
use crate::harness::{Process, wait_for};

/// Red counts frames through a target, green is the time, and blue tells the top from the bottom.
fn counter() -> Folder {
    let color = "texelFetch(t, ivec2(0), 0).r + 0.04, uTime, float(gl_FragCoord.y > 0.5 * uResolution.y)";
    Folder::with(&[
        ("step.frag", &shader("uniform sampler2D t; uniform float uTime; uniform vec2 uResolution;", color)),
        ("show.frag", &shader("uniform sampler2D t; in vec2 vUv;", "texture(t, vUv).rgb")),
        (
            "a.toml",
            "size = [33, 33]\ntarget.t.format = 'rgba32f'\n[[pass]]\nfragment = 'step.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'",
        ),
    ])
}

fn counted(frame: usize, top: bool) -> [u8; 3] {
    bytes([0.04 * (frame + 1) as f64, frame as f64 / 10.0, f64::from(top)])
}

fn tool(folder: &Folder, line: &str) -> Vec<u8> {
    let words = shlex::split(line).unwrap();
    let output =
        Command::new(&words[0]).args(&words[1..]).current_dir(folder.path("")).output().expect("tests/run installs it");
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn start(folder: &Folder, arguments: &str) -> Process {
    let errors = std::fs::File::create(folder.path("stderr")).unwrap();
    Process::spawn(Command::new(PROGRAM).args(arguments.split(' ')).current_dir(folder.path("")).stderr(errors))
}

#[track_caller]
fn until(mut holds: impl FnMut() -> bool) {
    wait_for(Duration::from_secs(60), Duration::from_millis(2), || holds().then_some(())).expect("it never happened");
}

#[test]
fn each_kind_of_video_plays_the_windows_colours_at_an_odd_size() {
    let folder = counter();
    for (name, codec, side, slack) in
        [("a.mp4", "h264", 34, 4), ("a.webm", "vp9", 34, 4), ("-a b.mov", "prores", 34, 2), ("a.gif", "gif", 33, 1)]
    {
        let outcome = folder.run(&["render", "a.toml", "--frames", "3..8", "--fps", "10", &format!("--output={name}")]);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
        let report: Value =
            serde_json::from_slice(&tool(&folder, &format!("ffprobe -show_streams -of json './{name}'"))).unwrap();
        let stream = &report["streams"][0];
        assert_eq!([&stream["codec_name"], &stream["r_frame_rate"]], [codec, "10/1"]);
        assert!(codec == "gif" || [&stream["color_space"], &stream["color_primaries"]] == ["bt709"; 2], "{stream}");
        let decoded = tool(
            &folder,
            &format!("ffmpeg -i './{name}' -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -"),
        );
        let frames: Vec<_> = decoded.as_chunks::<3>().0.chunks(side * side).collect();
        assert_eq!(frames.len(), 5, "{name}");
        for (frame, pixels) in (3..).zip(frames) {
            for (found, expected) in
                [(pixels[side - 1], counted(frame, true)), (pixels[side * side - 1], counted(frame, false))]
            {
                assert!(
                    (0..3).all(|at| found[at].abs_diff(expected[at]) <= slack),
                    "{name}: {found:?}, not {expected:?}"
                );
            }
        }
    }
}

#[test]
fn transparent_video_keeps_its_alpha() {
    let folder = Folder::with(&[("a.frag", &shader4("", "vec4(1, 0, 0, float(gl_FragCoord.x > 16.0))"))]);
    for (name, decoder) in [("a.mov", "prores"), ("a.webm", "libvpx-vp9"), ("a.gif", "gif")] {
        folder.succeed(&format!("render a.frag --size 32x16 --duration 0.1 --fps 20 --transparent -o {name}"));
        let decoded = tool(&folder, &format!("ffmpeg -c:v {decoder} -i {name} -r 20 -f rawvideo -pix_fmt rgba -"));
        assert!(decoded.len() == 2 * 32 * 16 * 4 && decoded[3] < 3 && decoded[31 * 4 + 3] > 252, "{name}");
    }
}

#[test]
fn raw_frames_are_rgba_from_the_top() {
    let folder = counter();
    let raw = tool(&folder, &format!("{PROGRAM} render a.toml --size 1x2 --frames 4..6 --fps 10 -o -"));
    assert_eq!(
        raw,
        [counted(4, true), counted(4, false), counted(5, true), counted(5, false)].map(opaque).as_flattened()
    );
}

#[test]
fn a_video_has_the_sound_of_its_own_seconds() {
    let code = "vec2 mainSound(int samp, float time) { return vec2(floor(time) / 4.0, -0.5); }\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(1); }";
    let toy = serde_json::json!({ "Shader": { "info": {}, "renderpass": [
        { "type": "image", "inputs": [], "outputs": [], "code": code.lines().nth(1) },
        { "type": "sound", "inputs": [], "outputs": [], "code": code.lines().next() },
    ] } });
    let folder = Folder::with(&[("toy.json", &toy.to_string())]);
    let samples =
        |name| bytemuck::pod_collect_to_vec::<_, [i16; 2]>(&tool(&folder, &format!("ffmpeg -i {name} -f s16le -")));
    for name in ["a.mov", "a.wav"] {
        folder.succeed(&format!("render toy.json --size 16x16 --frames 15..25 --fps 10 -o {name}"));
        let heard = samples(name);
        let level = |at: usize| heard[at].map(|side| (f64::from(side) / 32.768).round());
        assert_eq!((heard.len(), level(22_049), level(22_050)), (44_100, [250.0, -500.0], [500.0, -500.0]));
    }
    for (more, streams) in [("-o a.mp4", 2), ("-o a.webm", 2), ("-o a.mp4 --mute", 1)] {
        folder.succeed(&format!("render {} --size 16x16 --frames 0..5 {more}", preset("audio")));
        let listed =
            tool(&folder, &format!("ffprobe -show_entries stream=index -of csv {}", more.split(' ').nth(1).unwrap()));
        assert_eq!(String::from_utf8_lossy(&listed).matches("stream").count(), streams);
    }
}

#[test]
fn any_split_of_a_range_gives_the_same_files() {
    let folder = counter();
    tool(&folder, "ffmpeg -f lavfi -i testsrc=size=32x32:rate=7:duration=2 -pix_fmt yuv420p in.mp4");
    let declared = "uniform sampler2D clip, t; uniform vec4 iDate, iMouse; uniform float uKey; in vec2 vUv;";
    folder.write(
        "live.frag",
        shader(declared, "fract(texture(clip, vUv).rgb + texture(t, vUv).gbr + iDate.w + uKey + iMouse.xzw / 9.0)"),
    );
    let inputs = "texture.clip.file = 'in.mp4'\nuniforms.uKey.keyframes = [[0, 0], [1, 0.7]]\n";
    folder.write("live.toml", inputs.to_owned() + &folder.read("a.toml").replace("step.frag", "live.frag"));
    for (index, file) in [
        "live.toml --mouse 3,4".into(),
        "a.toml --motion-blur 2 --supersample 2".into(),
        preset("audio"),
        preset("pathtracer"),
    ]
    .iter()
    .enumerate()
    {
        let draw = |to: &str, frames: &str| {
            folder.succeed(&format!("render {file} --size 48x32 --fps 11 --frames {frames} -o {to}{index}/%02d.png"))
        };
        draw("whole", "0..9");
        ["6..9", "0..1", "1..6"].into_iter().for_each(|frames| draw("split", frames));
        let whole = folder.contents(&format!("whole{index}"));
        assert!(whole.len() == 9 && whole == folder.contents(&format!("split{index}")), "{file}");
        assert_ne!(whole["07.png"], whole["08.png"], "{file}");
    }
}

#[test]
fn the_parallel_recipe_outlives_a_killed_worker() {
    let folder = counter();
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/farms.md")).unwrap();
    let recipes: Vec<_> = manual.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let recipe = |word| {
        recipes
            .iter()
            .find(|recipe| recipe.contains(word))
            .unwrap()
            .replace("demo", "a.toml")
            .replace("1920x1080", "160x90")
    };
    // The first worker is killed as soon as it has written a frame.
    let wrapper = format!(
        "#!/bin/bash\nmkdir killed 2>/dev/null || exec {PROGRAM} \"$@\"\n[[ $* =~ ([0-9]+)\\.\\. ]]\nfirst=$(printf frames/%05d.png \"${{BASH_REMATCH[1]}}\")\n\
         {PROGRAM} \"$@\" &\nuntil [ -e \"$first\" ]; do :; done\nkill -9 $!\nwait $!"
    );
    folder.write("bin/shaderpad", wrapper);
    std::fs::set_permissions(folder.path("bin/shaderpad"), PermissionsExt::from_mode(0o755)).unwrap();
    let shell = |script: String| {
        let mut command = Command::new("bash");
        command.args(["-ec", &format!("PATH=$PWD/bin:$PATH; export HOME=$PWD\n{script}")]).current_dir(folder.path(""));
        command.stdin(Stdio::null()).stderr(Stdio::null()).status().unwrap().success()
    };
    assert!(!shell(recipe("parallel")));
    let finished = folder.path("frames/00599.png").metadata().unwrap().modified().unwrap();
    folder.write("frames/00300.png", &std::fs::read(folder.path("frames/00300.png")).unwrap()[..90]);
    assert!(folder.contents("frames").len() < 600 && shell(recipe("parallel")));
    assert_eq!(folder.path("frames/00599.png").metadata().unwrap().modified().unwrap(), finished);
    folder.succeed("render a.toml --size 160x90 --frames 0..600 -o single/%05d.png");
    assert!(folder.contents("frames") == folder.contents("single"));

    std::fs::remove_file(folder.path("frames/00250.png")).unwrap();
    assert!(shell(format!("SLURM_ARRAY_TASK_ID=2\n{}", recipe("SBATCH"))) && shell(recipe("ffmpeg")));
    assert_eq!(tool(&folder, "ffprobe -show_entries stream=nb_frames -of csv=p=0 film.mp4"), b"600\n");

    folder.write("a.toml", crate::rewinding::SUMS);
    folder.write("a.frag", crate::rewinding::summing());
    assert!(shell(recipe("checkpoints")) && folder.path("checkpoints/000500.checkpoint").exists());
}

#[test]
fn an_interrupted_export_leaves_the_earlier_result_and_nothing_else() {
    let folder = counter();
    for (name, more) in [("a.mp4", "--frames 0..9999999"), ("a.png", "--time 99999")] {
        folder.write(&format!("out/{name}"), "earlier");
        let before = folder.contents("out");
        let mut process = start(&folder, &format!("render a.toml {more} -o out/{name}"));
        until(|| std::fs::read_dir(folder.path("out")).unwrap().count() > before.len());
        process.signal("INT");
        assert_eq!(process.0.wait().unwrap().code(), Some(130));
        assert!(folder.read("stderr").contains("interrupted") && folder.contents("out") == before);
    }
}

#[test]
fn a_full_disk_or_a_failing_ffmpeg_is_told_and_harms_nothing() {
    let noise = "vec3(fract(sin(dot(gl_FragCoord.xy, vec2(12.9, 78.2)) + uTime) * 43758.5))";
    let folder = Folder::with(&[
        ("a.frag", &shader("uniform float uTime;", noise)),
        ("bin/ffmpeg", "#!/bin/sh\necho out of luck >&2\nexit 3"),
    ]);
    std::fs::set_permissions(folder.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    for (setup, name, cause) in [
        ("ulimit -f 8", "a.png", "a.png: error: cannot write this: File too large"),
        ("ulimit -f 8", "a.jpg", "File too large"),
        ("ulimit -f 8", "a.exr", "File too large"),
        ("ulimit -f 8", "a.mp4 --frames 0..3", "ffmpeg failed"),
        ("PATH=$PWD/bin", "a.mp4 --frames 0..99", "ffmpeg failed: out of luck"),
        ("PATH=/nowhere", "a.gif --frames 0..9 --fps 9", "apt install ffmpeg"),
    ] {
        folder.write(&format!("out/{}", name.split(' ').next().unwrap()), "earlier");
        let before = folder.contents("out");
        let script = format!(
            "{setup}; MESA_SHADER_CACHE_DISABLE=true exec {PROGRAM} render a.frag --size 512x512 -o out/{name}"
        );
        let output = Command::new("bash").args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains(cause) && folder.contents("out") == before,
            "{name}: {said}"
        );
    }
}

#[test]
fn a_timeout_ends_a_shader_that_takes_too_long() {
    let slow =
        "float slow() { float x = gl_FragCoord.x; for (int i = 0; i < 60000; i++) x = sin(x + tan(x)); return x; }";
    let folder = Folder::with(&[("a.frag", &shader(slow, "vec3(slow())"))]);
    let outcome = folder.run(&[
        "render",
        "a.frag",
        "--size",
        "4000x4000",
        "--timeout",
        "0.5",
        "-o",
        "out/%d.png",
        "--frames",
        "0..2",
    ]);
    assert!(outcome.status == 1 && outcome.stderr.starts_with("a.frag: error: timed out"), "{}", outcome.stderr);
    assert!(!folder.path("out").exists() || folder.contents("out").is_empty());
}

#[test]
fn progress_is_shown_on_a_terminal_only() {
    let folder = counter();
    let line = format!("{PROGRAM} render a.toml --frames 0..9999999 -o a.mp4");
    let mut command = Command::new("script");
    command
        .args(["-qfec", &line, "screen"])
        .env("TERM", "xterm")
        .current_dir(folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::null());
    let _terminal = Process::spawn(&mut command);
    let _piped = start(&folder, "render a.toml --frames 0..9999999 -o piped/%d.png");
    until(|| folder.read("screen").matches(" left").count() > 20 && folder.path("piped/999.png").exists());
    assert_eq!(folder.read("stderr"), "");
}

#[test]
fn a_device_is_chosen_by_number_or_name_and_no_frame_replaces_an_input() {
    let folder = counter();
    let listed = folder.run(&["doctor"]).stdout;
    let name = listed.split("0: ").nth(1).unwrap().split(' ').next().unwrap().to_uppercase();
    ["0", &name].into_iter().for_each(|device| folder.succeed(&format!("render a.toml -o a.png --device {device}")));
    let outcome = folder.run(&["render", "a.toml", "-o", "a.png", "--device", "99"]);
    assert!(
        outcome.status == 1 && outcome.stderr.contains("there is no device `99`; these are here: 0: "),
        "{}",
        outcome.stderr
    );

    folder.paint("f7.png", (1, 1), |_, _| opaque(RED));
    folder.write("b.toml", "texture.in.file = 'f7.png'\n".to_owned() + &folder.read("a.toml"));
    assert!(
        folder
            .run(&["render", "b.toml", "--frames", "0..9", "-o", "f%d.png"])
            .stderr
            .contains("the project reads this file")
    );
    assert!(!folder.path("f0.png").exists());
}
