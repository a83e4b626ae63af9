//! `render --replay` and `render --checkpoints`.

use crate::folder::*;
use crate::rewinding::{Player, SUMS, summing};
use crate::running::Running;

/// The project's folder with `a.recording` in it, and the sums of each frame.
fn performed(frames: i64) -> (Player, Vec<[f32; 4]>) {
    let mut player = Player::new(SUMS, &summing());
    let played = player.perform(frames);
    save(&player);
    (player, played)
}

fn save(player: &Player) {
    let project = player.playground.text_checksum();
    player.folder.write("a.recording", player.recorder.with_performance(|recording| recording.to_text(project, None)));
}

fn first_pixel(folder: &Folder, name: &str) -> [f32; 4] {
    image::open(folder.path(name)).unwrap().into_rgba32f().get_pixel(0, 0).0
}

#[track_caller]
fn assert_fails(folder: &Folder, arguments: &str, place: &str, cause: &str) {
    let outcome = folder.run(&arguments.split(' ').collect::<Vec<_>>());
    let line = outcome.stderr.lines().next().unwrap_or_default();
    assert!(outcome.status == 1 && line.contains(place) && line.contains(cause), "{}", outcome.stderr);
}

#[test]
fn a_replay_has_the_recordings_length_and_pace_at_any_size_and_rate() {
    let (Player { folder, .. }, played) = &performed(21);
    folder.succeed("render a.toml --replay a.recording --target t --fps 4 -o same/%d.exr");
    folder.succeed("render a.toml --replay a.recording --target t --fps 12 --size 8x3 -o large/%d.exr");
    assert_eq!((folder.contents("same").len(), folder.contents("large").len()), (21, 61));
    for (frame, &sums) in played.iter().enumerate() {
        assert_eq!(first_pixel(folder, &format!("same/{frame}.exr")), sums);
    }
    for number in 0..61 {
        let [gain, moved, held, time] = played[(number + 1) / 3];
        assert_eq!(first_pixel(folder, &format!("large/{number}.exr")), [gain, 2.0 * moved, held, time]);
    }
    let [_, moved, held, time] = played[12];
    let set = folder.values(SUMS, "t", &["--replay", "a.recording", "--time", "3", "--set", "uGain=10"]);
    assert_eq!(set, [[130.0, moved, held, time]; 4]);
}

#[test]
fn a_replay_of_a_whole_loop_does_not_end_on_the_next_loops_first_frame() {
    let mut player = Player::new(&format!("duration = 2\n{SUMS}"), &summing());
    let played = player.perform(8);
    save(&player);
    player.folder.succeed("render a.toml --replay a.recording --target t --fps 1 -o slow/%d.exr");
    assert_eq!(player.folder.contents("slow").len(), 2);
    assert_eq!(first_pixel(&player.folder, "slow/1.exr"), played[4]);
}

#[test]
fn a_value_that_was_held_over_its_keyframes_is_replayed() {
    let project = SUMS.replace("uGain = 1", "uGain = { keyframes = [[0, 1], [9, 1]] }");
    let mut player = Player::new(&project, &summing());
    let sums = [1.0, 2.0, 3.0, 13.0, 23.0, 33.0];
    for (frame, sum) in (0..).zip(sums) {
        player.holds_values = frame >= 3;
        player.gain = if player.holds_values { 10.0 } else { 1.0 };
        assert_eq!(player.draw(frame, false)[0][0], sum);
    }
    player.holds_values = false;
    player.gain = 1.0;
    for frame in [1, 4, 2, 5] {
        assert_eq!(player.draw(frame, true)[0][0], sums[frame as usize], "frame {frame}");
    }
    save(&player);
    assert_eq!(player.folder.values(&project, "t", &["--replay", "a.recording", "--time", "1"])[0][0], 23.0);
}

/// Plays on for some frames, and saves the recording. Returns the command line that replays its last frame.
fn save_from_window(running: &Running, file: &str, recording: &str) -> String {
    let first = running.ctl("status")["frame"].as_i64().unwrap();
    running.ctl("play");
    running.until_that("a few frames", || running.ctl("status")["frame"].as_i64() > Some(first + 2));
    let time = running.ctl("pause")["time"].clone();
    running.key("ctrl+e");
    running.click_on("Save recording");
    running.prints(&format!("Saved {recording}"));
    format!("render {file} --replay {recording} --size 2x2 --time {time} -o out.png")
}

fn replayed_color(folder: &Folder, command: &str) -> [u8; 3] {
    folder.succeed(command);
    Picture::read(&folder.path("out.png")).pixel(0, 0)
}

#[test]
fn a_recording_outlives_saving_its_values_and_waits_for_its_keys() {
    let code = shader("uniform float uGain, uTime;", "uGain, step(1e6, uTime), 0");
    let running = Running::open(Folder::with(&[("a.frag", &code)]), &["a.frag"]);
    running.shows([0, 0, 0]);
    running.ctl("set uGain=0.4");
    let command = save_from_window(&running, "a.frag", "a-001.recording");
    assert_eq!(replayed_color(&running.folder, &command), [102, 0, 0]);
    running.ctl("save");
    assert_eq!(replayed_color(&running.folder, &command), [102, 0, 0]);

    running.prints("reloaded");
    running.ctl("set uGain=0.8");
    running.click_on("Key uGain");
    let command = save_from_window(&running, "a.frag", "a-002.recording");
    assert_fails(&running.folder, &command, "a-002.recording", "another version");
    running.ctl("save");
    assert_eq!(replayed_color(&running.folder, &command), [204, 0, 0]);
}

#[test]
fn constants_of_one_name_in_two_files_are_recorded_apart_and_replayed() {
    let project = "[target.t]\n[[pass]]\nfragment = 'step.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'\n";
    let last = "texelFetch(t, ivec2(0), 0).r";
    let step = shader("#define LEVEL 0.2\nuniform sampler2D t;", &format!("max({last}, LEVEL), 0, 0"));
    let show = shader("#define LEVEL 0.6\n#define BLUE 0.0\nuniform sampler2D t;", &format!("{last}, LEVEL, BLUE"));
    let folder = Folder::with(&[("a.toml", project), ("step.frag", &step), ("show.frag", &show)]);
    let running = Running::open(folder, &["a.toml"]);
    running.shows([51, 153, 0]);
    running.click_on("Unfold Constants");
    running.type_into("BLUE", "1");
    running.shows([51, 153, 255]);
    let command = save_from_window(&running, "a.toml", "a-001.recording");
    assert_eq!(replayed_color(&running.folder, &command), [51, 153, 255]);
}

#[test]
fn a_project_with_no_state_replays_on_an_even_clock() {
    let code = summing().replace("texelFetch(t, ivec2(gl_FragCoord.xy), 0) + ", "");
    let mut player = Player::new(SUMS, &code);
    for frame in 0..8 {
        player.gain = frame as f64 + 0.5;
        player.draw(frame, false);
    }
    player.gain = 50.0;
    assert_eq!(player.draw(2, true)[0][0], 50.0);
    save(&player);
    let replayed = player.folder.values(SUMS, "t", &["--replay", "a.recording", "--time", "1.3125"]);
    assert_eq!(replayed[0], [5.5, 0.0, 0.0, 1.3125]);
}

#[test]
fn a_recording_that_is_damaged_or_of_another_version_is_refused() {
    let (Player { folder, .. }, played) = &performed(12);
    let (good, command) = (folder.read("a.recording"), "render a.toml --replay b.recording --time 2 -o out.png");
    let without_line_5: String =
        good.split_inclusive('\n').enumerate().filter(|(index, _)| *index != 4).map(|(_, line)| line).collect();
    for (text, place, cause) in [
        (String::new(), "b.recording", "not a shaderpad recording"),
        ("\0\0\0 ftypisom".into(), "b.recording", "not a shaderpad recording"),
        (good.lines().next().unwrap().into(), "b.recording:1", "does not end with its checksum"),
        (good[..good.len() / 2].into(), "b.recording:", "does not end with its checksum"),
        (without_line_5, "b.recording:", "do not match its checksum"),
        (good.replace("\"time\":0.5,", "\"time\":0.6,"), "b.recording:", "do not match its checksum"),
        (good.replace("\"frame\":3,", "\"frame\":1,"), "b.recording:5", "frame 1 is out of order"),
        (good.replace("\"frame\":3,", "\"frame\":x,"), "b.recording:5", "damaged"),
        (good.replace("recording\":1", "recording\":2"), "b.recording", "needs a newer shaderpad"),
    ] {
        folder.write("b.recording", text);
        assert_fails(folder, command, place, cause);
    }
    folder.write("b.recording", format!("\u{feff}{}\r\n", good.replace('\n', " \r\n")));
    assert_eq!(folder.values(SUMS, "t", &["--replay", "b.recording", "--time", "2"])[0], played[8]);
    folder.write("a.frag", summing() + "// edited");
    assert_fails(folder, command, "b.recording", "another version of the project");
    assert_eq!(folder.values(SUMS, "t", &["--replay", "b.recording", "--force-replay", "--time", "2"])[0], played[8]);
}

/// State in several formats and shapes, one part of it seeded, and a target that is baked from frame 0.
fn varied() -> Folder {
    let project = "size = [5, 3]\n[target.a]\nformat = 'r8'\n[target.b]\nformat = 'rg16f'\nsize = [3, 3]\n\
                   [target.c]\nkind = 'cube'\nsize = 2\n[target.baked]\n\
                   [[pass]]\nfragment = 'seed.frag'\ntarget = 'b'\nonce = true\n\
                   [[pass]]\nfragment = 'step.frag'\nname = 'a'\ntarget = 'a'\nuniforms.t = 'a'\n\
                   [[pass]]\nfragment = 'step.frag'\nname = 'b'\ntarget = 'b'\nuniforms.t = 'b'\n\
                   [[pass]]\nfragment = 'step.frag'\nname = 'bake'\ntarget = 'baked'\nuniforms.t = 'a'\nonce = true\n\
                   [[pass]]\nfragment = 'cube.frag'\ntarget = 'c'\nblend = 'add'\n[[pass]]\nfragment = 'show.frag'\n";
    let step = "fract(texelFetch(t, ivec2(gl_FragCoord.xy), 0) + 0.01 * gl_FragCoord.xyxy + 0.03 * gl_FragCoord.y)";
    let show = "vec3(texture(a, vUv).r, texture(b, vUv).g, texture(baked, vUv).r + texture(c, vec3(vUv - 0.5, 0.1)).r)";
    Folder::with(&[
        ("a.toml", project),
        ("seed.frag", &shader4("", "vec4(0.3)")),
        ("step.frag", &shader4("uniform sampler2D t;", step)),
        ("cube.frag", &shader4("uniform int uLayer;", "vec4(float(uLayer + 1) / 255.0)")),
        ("show.frag", &shader("uniform sampler2D a, b, baked; uniform samplerCube c; in vec2 vUv;", show)),
    ])
}

#[test]
fn ranges_that_start_from_checkpoints_give_the_files_of_one_run() {
    let folder = varied();
    for (nth, quality) in ["", "--supersample 2 --motion-blur 2"].iter().enumerate() {
        folder.succeed(&format!("render a.toml {quality} --frames 0..14 -o whole{nth}/%d.png"));
        for range in ["9..14", "0..4", "4..9"] {
            let checkpoints = format!("--checkpoints kept{nth} --checkpoint-every 4");
            folder.succeed(&format!("render a.toml {quality} --frames {range} {checkpoints} -o parts{nth}/%d.png"));
        }
        assert!(folder.contents(&format!("whole{nth}")) == folder.contents(&format!("parts{nth}")), "{quality}");
    }
    let kept = folder.contents("kept0");
    assert!(kept.keys().eq(["000004.checkpoint", "000008.checkpoint", "000012.checkpoint"]));
    assert!(kept == folder.contents("kept1"));
}

#[test]
fn a_job_takes_its_state_from_the_checkpoint_and_checks_it() {
    let (Player { folder, .. }, played) = &performed(12);
    let command =
        "render a.toml --replay a.recording --target t --time 2.5 --checkpoints kept --checkpoint-every 8 -o a.exr";
    folder.succeed(command);
    assert_eq!(first_pixel(folder, "a.exr"), played[10]);
    let (name, good) = ("kept/000008.checkpoint", folder.contents("kept").remove("000008.checkpoint").unwrap());

    let mut changed = good[..good.len() - 4].to_vec();
    let first = changed.len() - 4 * 16;
    changed[first..first + 4].copy_from_slice(&(played[7][0] + 1000.0).to_le_bytes());
    folder.write(name, [&changed[..], &crc32fast::hash(&changed).to_le_bytes()].concat());
    folder.succeed(command);
    assert_eq!(first_pixel(folder, "a.exr")[0], played[10][0] + 1000.0);

    for (bytes, cause) in [
        ([&changed[..], &good[changed.len()..]].concat(), "does not match its checksum"),
        (good[..good.len() - 1].to_vec(), "its length is wrong"),
        (good[..20].to_vec(), "its header cannot be read"),
        (Vec::new(), "its header cannot be read"),
        (b"{\"shaderpad_checkpoint\":2}\n".to_vec(), "needs a newer shaderpad"),
    ] {
        folder.write(name, bytes);
        assert_fails(folder, command, name, cause);
    }
    folder.write(name, &good);
    for (more, cause) in [("--size 2x2", "`--size 4x1`"), ("--fps 30", "`--fps 60`"), ("--set uGain=2", "`--set`")] {
        assert_fails(folder, &format!("{command} {more}"), name, cause);
    }
    folder.write("a.frag", summing() + "// edited");
    assert_fails(folder, &format!("{command} --force-replay"), name, "another version of the project");
}

#[test]
fn a_loop_that_ends_halfway_through_a_frame_repeats_no_frame_of_a_simulation() {
    let folder = Folder::with(&[("a.toml", &format!("duration = 0.5\n{SUMS}")), ("a.frag", &summing())]);
    folder.succeed("render a.toml --size 1x1 --target t --fps 25 --frames 13..25 -o %d.exr");
    for number in 13..25 {
        assert_eq!(first_pixel(&folder, &format!("{number}.exr"))[0], number as f32 - 11.0);
    }
}

#[test]
fn the_export_dialog_follows_the_duration_and_the_recording_until_a_time_is_typed() {
    let project = |duration| format!("duration = {duration}\n{SUMS}");
    let folder = Folder::with(&[("a.toml", &project(1)), ("a.frag", &summing())]);
    let running = Running::open(folder, &["a.toml", "--paused", "--fps", "1"]);
    let frames_exported = |name: &str, choose: &dyn Fn()| {
        running.key("ctrl+e");
        choose();
        running.key("Return");
        running.prints(&format!("Saved {name}"));
        running.folder.contents(name).len()
    };
    assert_eq!(frames_exported("a-001", &|| running.click_on("Frames")), 1);
    running.folder.write("a.toml", project(6));
    running.prints("reloaded");
    let is_open = || running.has_widgets(&["Frames"], &[]);
    assert_eq!(frames_exported("a-002", &is_open), 6);
    running.ctl("time 1");
    assert_eq!(frames_exported("a-003", &|| running.click_on("As played")), 2);
    running.ctl("time 3");
    assert_eq!(frames_exported("a-004", &is_open), 4);
    assert_eq!(frames_exported("a-005", &|| running.type_into("End", "3")), 3);
    assert_eq!(frames_exported("a-006", &is_open), 3);
}

#[test]
fn buffers_are_in_a_checkpoint() {
    let code =
        "#version 430\nlayout(local_size_x = 1) in;\nbuffer Count { uint count; };\nvoid main() { count += 3u; }";
    let folder = Folder::with(&[("a.comp", code)]);
    let project = "[buffer.Count]\nbytes = 4\n[[pass]]\ncompute = 'a.comp'\ngroups = [1, 1, 1]\n";
    for _ in 0..2 {
        assert_eq!(folder.words::<u32>(project, "Count", &["--time", "2", "--checkpoints", "kept"]), [363]);
    }
    assert!(folder.path("kept/000100.checkpoint").exists());
}

/// The files were saved by the window and by `render`. Never edit them; see [`crate::released`].
#[test]
fn the_first_format_of_recordings_and_checkpoints_is_read() {
    let folder = Folder::with(&[]);
    let stored = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.4.0/played");
    for name in ["a.toml", "a.frag", "a.recording", "kept/000012.checkpoint"] {
        folder.write(name, std::fs::read(stored.join(name)).unwrap());
    }
    for more in ["", "--checkpoints kept"] {
        folder.succeed(&format!("render a.toml --replay a.recording --time 2.4 --target t -o a.exr {more}"));
        // Of its 19 frames, the last 15 have a gain of 3, and 14 have W held. The pointer moves 200 pixels of 800.
        assert_eq!(first_pixel(&folder, "a.exr"), [49.0, 0.25, 14.0, 19.0]);
    }
}

/// The window saved it before the project, with `uGain` held at 0.8 over its keys from frame 2, and `uBlue` at 0.6.
#[test]
fn a_released_recording_has_held_values_and_fits_the_project_that_was_saved_after_it() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/0.4.0/held");
    let (project, recording) = (format!("{stored}/a.toml"), format!("{stored}/a.recording"));
    let color = |time| Folder::with(&[]).color(&[&project, "--replay", &recording, "--time", time]);
    assert_eq!([color("1"), color("2")], [[51, 0, 0], [204, 0, 153]]);
}
