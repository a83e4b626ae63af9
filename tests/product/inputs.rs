//! Textures that play, sound, keyframes, the keyboard, the webcam and OSC.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::folder::*;
use crate::harness::{Display, sleep_ms};
use crate::running::*;

fn playing(keys: &str) -> Folder {
    let show = shader("uniform sampler2D t; in vec2 vUv;", "texture(t, vUv).rgb");
    Folder::with(&[("a.frag", &show), ("a.toml", &format!("[texture.t]\n{keys}\n[[pass]]\nfragment = 'a.frag'"))])
}

fn ffmpeg(folder: &Folder, words: &str) {
    let mut command = Command::new("ffmpeg");
    assert!(
        command
            .current_dir(folder.path(""))
            .args(["-v", "error", "-y"])
            .args(words.split(' '))
            .status()
            .unwrap()
            .success()
    );
}

/// Forty frames whose lower half is 6 times their number, from 0.
fn paint_frames(folder: &Folder) {
    (0..40).for_each(|index| {
        folder.paint(&format!("f-{:03}.png", index + 1), (16, 16), |_, y| {
            opaque([if y < 8 { 255 } else { 6 * index }; 3])
        })
    });
}

#[test]
fn sequences_gifs_and_videos_follow_the_frame_however_it_is_reached() {
    let frames = playing("");
    paint_frames(&frames);
    ffmpeg(&frames, "-framerate 10 -i f-%03d.png -vf split[a][b];[a]palettegen[p];[b][p]paletteuse a.gif");
    ffmpeg(&frames, "-framerate 10 -i f-%03d.png -pix_fmt yuv420p -g 12 -bf 2 -qp 4 a.mp4");
    ffmpeg(&frames, "-i a.mp4 -c copy a.ts");
    ffmpeg(&frames, "-framerate 10 -i f-%03d.png -f lavfi -i sine=d=6 -c:v ffv1 a.mkv");
    for (name, keys) in [("f-%03d.png", "fps = 10"), ("a.gif", ""), ("a.mp4", ""), ("a.mkv", ""), ("a.ts", "")] {
        let folder = playing(&format!("file = '{}'\nfilter = 'nearest'\n{keys}", frames.path(name).display()));
        let number = |grey: u8| (u32::from(grey) + 3) / 6;
        assert_eq!(
            folder
                .run(&["render", "a.toml", "--size", "2x2", "--fps", "30", "--frames", "0..130", "-o", "%d.png"])
                .status,
            0
        );
        let seen: Vec<_> =
            (0..130).map(|frame| number(Picture::read(&folder.path(&format!("{frame}.png"))).pixel(0, 0)[0])).collect();
        assert_eq!(seen, (0..130).map(|frame| frame / 3 % 40).collect::<Vec<_>>(), "{name}");
        for (time, expected) in [("0.7", 7), ("2.59", 25), ("3.9", 39), ("6.3", 23)] {
            assert_eq!(number(folder.color(&["a.toml", "--time", time])[0]), expected, "{name} at {time}");
        }
    }
}

#[test]
fn a_video_that_cannot_be_had_says_why() {
    let folder = playing("file = 'a.mp4'");
    folder.write("a.mp4", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n");
    assert!(folder.first_error(&["a.toml"]).starts_with("a.toml:2:8: error: cannot read `a.mp4`: ffmpeg failed"));
    assert!(
        folder
            .run_with(&["check", "a.toml"], &[("PATH", "")])
            .stderr
            .contains("`ffprobe`, which was not found; install it")
    );
}

#[test]
fn a_tone_lands_in_its_bin_at_its_time_whatever_the_file() {
    let folder = playing("");
    // Bins are 44,100 / 2,048 Hz apart. The first second is in bin 100, and the next in bin 300.
    let tone = "-f lavfi -i aevalsrc=0.02*sin(2*PI*t*if(lt(t\\,1)\\,2153.32\\,6459.96)):d=2";
    for (name, rate) in
        [("a.wav", 44100), ("b.wav", 48000), ("a.mp3", 44100), ("a.ogg", 44100), ("a.flac", 96000), ("a.m4a", 44100)]
    {
        ffmpeg(&folder, &format!("{tone}:s={rate} -ac 2 {name}"));
        for (time, bin) in [("0.9", 100), ("1.9", 300), ("2.9", 100)] {
            let texture = folder.values(
                &format!("[texture.t]\nfile = '{name}'\n[[pass]]\nfragment = 'a.frag'"),
                "t",
                &["--time", time, "--size", "1x1"],
            );
            let (spectrum, waveform) = texture.split_at(512);
            assert_eq!(
                (0..512).max_by(|&a, &b| spectrum[a][0].total_cmp(&spectrum[b][0])),
                Some(bin),
                "{name} at {time}"
            );
            // Mono spread over two channels loses 3 dB, and a Blackman window's gain is 0.42.
            let amplitude = 0.02 / 2f32.sqrt();
            let level = (20.0 * (amplitude / 2.0 * 0.42).log10() + 100.0) / 70.0;
            assert!(
                (spectrum[bin][0] - level).abs() < 0.025 && spectrum[bin + 20][0] < 0.2,
                "{name}: {} for {level}",
                spectrum[bin][0]
            );
            let highest = waveform.iter().map(|pixel| pixel[0]).fold(0.0, f32::max);
            assert!((highest - (0.5 + amplitude / 2.0)).abs() < 0.005, "{name}: {highest}");
        }
    }
}

#[test]
fn keyframes_ease_hold_and_loop() {
    let folder = Folder::with(&[("a.frag", &shader("uniform vec3 u;", "u / 255.0"))]);
    for (keys, time, red) in [
        ("", "0", 40),
        ("", "1.5", 80),
        ("", "9", 200),
        (", ease = 'smooth'", "1.5", 65),
        (", ease = 'step'", "2.9", 40),
        (", loop = true", "5", 120),
    ] {
        let project = format!(
            "[uniforms]\nu = {{ keyframes = [[1, [40, 0, 7]], [3, [200, 0, 7]]]{keys} }}\n[[pass]]\nfragment = 'a.frag'"
        );
        folder.draw(&project, &["--time", time, "--size", "1x1"]).assert_is(|_, _| [red, 0, 7]);
    }
    assert_eq!(folder.color(&["a.toml", "--set", "u=1,2,3"]), [1, 2, 3]);
    folder.assert_refused(
        "uniforms.u.keyframes = [[0, 1]]\n[[pass]]\nfragment = 'a.frag'",
        "a.toml:1:10",
        "a time and 3 more",
    );
    folder.assert_refused("uniforms.u.keyframes = [[2, 1], [1, 1]]", "a.toml:1:24", "in order of time");
}

#[test]
fn the_keyboard_texture_has_held_pressed_and_toggled_rows() {
    let count = shader4(
        "uniform sampler2D keys, t;",
        "texelFetch(t, ivec2(0), 0) + texelFetch(keys, ivec2(32, 1), 0) * 40.0 / 255.0",
    );
    let show = shader(
        "uniform sampler2D keys, t;",
        "vec3(texelFetch(keys, ivec2(32, 0), 0).r, texelFetch(t, ivec2(0), 0).r, texelFetch(keys, ivec2(82, 2), 0).r)",
    );
    let project = "texture.keys.source = 'keyboard'\ntarget.t.size = [1, 1]\n[[pass]]\nfragment = 'count.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'";
    let running =
        Running::open(Folder::with(&[("a.toml", project), ("count.frag", &count), ("show.frag", &show)]), &["a.toml"]);
    running.move_to((200, 300));
    running.display.xdotool("keydown space sleep 1");
    running.shows([255, 40, 0]);
    running.display.xdotool("keyup space");
    running.key("r space");
    running.shows([0, 80, 255]);
    // As on a busy machine, Alt and the key arrive with no repaint between them.
    running.process.signal("STOP");
    running.key("alt+r");
    running.process.signal("CONT");
    running.shows([0, 0, 255]);
}

/// A stand-in for ffmpeg that leaves a mark, and gives green pictures.
fn with_fake_camera() -> (Folder, String) {
    let folder = playing("source = 'webcam'\nsize = [1, 1]");
    folder.write(
        "bin/ffmpeg",
        "#!/bin/sh\necho $$ \"$@\" >started\nwhile printf '\\024\\276\\050\\377'; do sleep 0.05; done\n",
    );
    std::fs::set_permissions(folder.path("bin/ffmpeg"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    (folder, path)
}

#[test]
fn commands_leave_the_camera_off_unless_it_is_allowed() {
    let (folder, path) = with_fake_camera();
    let run = |words: &str| folder.run_with(&words.split(' ').collect::<Vec<_>>(), &[("PATH", &path)]);
    assert_eq!(run("check a.toml").status, 0);
    assert!(run("render a.toml -o a.png --allow microphone").stderr.contains("add `--allow webcam`"));
    assert!(!folder.path("started").exists() && !folder.path("a.png").exists());
    assert_eq!(run("render a.toml -o a.png --size 2x2 --allow webcam").status, 0);
    Picture::read(&folder.path("a.png")).assert_is(|_, _| GREEN);
    assert!(folder.read("started").contains("-f v4l2 -i /dev/video0"));
}

#[test]
fn the_window_asks_before_the_camera_and_turns_it_off_when_it_is_edited_away() {
    let (folder, path) = with_fake_camera();
    let running = Running::open_on(Display::new((1100, 700)), folder, |command| {
        _ = command.args(["a.toml", "--size", "400x600"]).env("PATH", path)
    });
    running.point_in("Turn on", crate::running::MIDDLE);
    running.key("Return");
    sleep_ms(300);
    assert!(!running.folder.path("started").exists());
    running.click_on("Turn on");

    running.shows(GREEN);
    let process = format!("/proc/{}", running.folder.read("started").split(' ').next().unwrap());
    running.folder.write("a.toml", "texture.t.source = 'noise'\n[[pass]]\nfragment = 'a.frag'");
    running.until_that("the camera's end", || !std::path::Path::new(&process).exists());
}

#[test]
fn osc_sets_uniforms_and_the_clock_on_loopback_and_only_when_asked() {
    let open = |arguments: &[&str]| {
        let code = shader("uniform vec2 uPair; uniform float uTime;", "vec3(uPair, uTime) / 255.0");
        Running::open(Folder::with(&[("a.frag", &code)]), &[&["a.frag", "--paused"], arguments].concat())
    };
    let udp_sockets = |running: &Running| {
        let table = ["udp", "udp6"]
            .map(|name| std::fs::read_to_string(format!("/proc/net/{name}")).unwrap_or_default())
            .concat();
        let links = std::fs::read_dir(format!("/proc/{}/fd", running.process.0.id()))
            .unwrap()
            .flat_map(|entry| entry.unwrap().path().read_link());
        let inodes =
            links.filter_map(|link| Some(link.to_str()?.strip_prefix("socket:[")?.trim_end_matches(']').to_owned()));
        inodes.filter(|inode| table.split_whitespace().any(|word| word == inode)).count()
    };
    assert_eq!(udp_sockets(&open(&[])), 0);
    let running = open(&["--osc", "0"]);
    running.prints("loaded");
    let address = running.stderr().lines().next().unwrap().trim_start_matches("listening for OSC on ").to_owned();
    assert!(address.starts_with("127.0.0.1:") && udp_sockets(&running) == 1, "{address}");
    let send =
        |parts: &[&[u8]]| std::net::UdpSocket::bind("127.0.0.1:0").unwrap().send_to(&parts.concat(), &address).unwrap();
    send(&[b"nonsense"]);
    send(&[b"/uPair\0\0,fi\0", &200f32.to_be_bytes(), &30i32.to_be_bytes()]);
    send(&[b"/time\0\0\0,f\0\0", &20f32.to_be_bytes()]);
    running.shows(RED);
    send(&[b"/a/uPair\0\0\0\0,i\0\0", &90i32.to_be_bytes()]);
    running.shows([90, 30, 20]);
    send(&[b"/uPiar\0\0,i\0\0", &1i32.to_be_bytes()]);
    running.prints("did you mean `uPair`?");
}
