//! Keyframes of cameras and meshes, splines, a project's duration, and snapshots, with no window.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shaderpad::input::Clock;
use shaderpad::project::{Ease, Piece, Track};

use crate::folder::*;

const PASS: &str = "[[pass]]\nfragment = 'a.frag'\n";

fn track(text: &str) -> Track {
    toml::from_str(text).unwrap()
}

/// Just before a time, and just after it.
fn velocities(track: &Track, time: f64) -> [f64; 2] {
    [-1e-6, 1e-6].map(|step| (track.at(time + step)[0] - track.at(time)[0]) / step)
}

#[test]
fn a_spline_passes_through_its_keys_without_stopping_and_closes_a_loop() {
    let open = track("keyframes = [[0, 0], [1, 2], [4, 3], [5, 7]]\nease = 'spline'");
    assert_eq!([-1.0, 0.0, 1.0, 4.0, 5.0, 9.0].map(|time| open.at(time)[0]), [0.0, 0.0, 2.0, 3.0, 7.0, 7.0]);
    let closed = track("keyframes = [[0, 0], [1, 4], [2, -2], [4, 0]]\nease = 'spline'\nloop = true");
    let late = track("keyframes = [[1, 4], [2, -2], [4, 0]]\nease = 'spline'\nloop = true");
    // Each is the slope from the key before to the key after.
    for (track, time, slope) in [(&open, 1.0, 0.75), (&open, 4.0, 1.25), (&closed, 4.0, 2.0), (&late, 8.0, 2.0)] {
        let found = velocities(track, time);
        assert!(found.iter().all(|velocity| (velocity - slope).abs() < 1e-3), "{found:?} at {time}");
    }
    let turning = track("keyframes = [[0, 0], [1, 90], [4, 360]]\nease = 'spline'\nloop = true");
    assert!((turning.at(6.5)[0] - 225.0).abs() < 1e-9);
    let cut = track("keyframes = [[0, 0], [1, 1], [1, 5], [2, 4]]\nease = 'spline'");
    assert_eq!([0.5, 1.0, 1.5].map(|time| cut.at(time)[0]), [0.5, 5.0, 4.5]);
}

#[test]
fn each_key_of_a_camera_or_a_mesh_draws_as_its_value_at_that_time_does() {
    let folder = Folder::with(&[]);
    let camera = ["eye = [1, 2, 5]", "look_at = [0, 0, 0]", "zoom = 1", "fov = 45", "near = 1", "far = 20"];
    for (kind, table, key, from, to, halfway) in [
        ("perspective", "camera.main", "eye", "[4, 0, 4]", "[-2, 4, 4]", "[1, 2, 4]"),
        ("perspective", "camera.main", "look_at", "[0, 0]", "[2, 0]", "[1, 0]"),
        ("perspective", "camera.main", "fov", "20", "100", "60"),
        ("perspective", "camera.main", "near", "1", "9", "5"),
        ("perspective", "camera.main", "far", "1.5", "8.5", "5"),
        ("orthographic", "camera.main", "zoom", "1", "2", "1.5"),
        ("perspective", "mesh.box", "position", "[0, 0]", "[2, 1]", "[1, 0.5]"),
        ("perspective", "mesh.box", "rotation", "0", "60", "30"),
        ("perspective", "mesh.box", "scale", "0.5", "2", "1.25"),
        ("perspective", "mesh.box", "instances", "0", "2", "1"),
    ] {
        let draw = |value: &str, time: &str| {
            let others = camera.iter().filter(|line| !line.starts_with(key));
            let others: String = others.map(|line| format!("camera.main.{line}\n")).collect();
            let project = format!(
                "{others}camera.main.kind = '{kind}'\nmesh.box.kind = 'cube'\n{table}.{key} = {value}\n[[pass]]\ndraw = ['box']"
            );
            folder.draw(&project, &["--size", "32x32", "--time", time]).pixels().to_vec()
        };
        let keyed = format!("{{ keyframes = [[0, {from}], [2, {to}]] }}");
        let moved = draw(&keyed, "1");
        assert!(moved == draw(halfway, "0") && moved != draw(&keyed, "0"), "{key}");
    }
    let wrong = format!("camera.main.fov = {{ keyframes = [[0, 40], [1, 200]] }}\n{PASS}");
    folder.write("a.frag", flat(RED));
    folder.assert_refused(&wrong, "a.toml:1:19", "from 0.1 to 179, in each keyframe");
    for (keys, cause) in [("[[0, 1], [3, 1], [2, 1]]", "2 comes after 3"), ("[[0, 1], [4, [1, 2, 3]]]", "3 at time 4")]
    {
        folder.assert_refused(&format!("mesh.box.scale.keyframes = {keys}\n{PASS}"), "a.toml:1:28", cause);
    }
    folder.assert_refused(&format!("camera.main.fov = 'time'\n{PASS}"), "a.toml:1:19", "keyframes = ");
}

#[test]
fn a_duration_loops_the_clock_and_is_the_default_length() {
    let folder = Folder::with(&[("a.frag", &shader("uniform float uTime;", "uTime / 2.55, 0, 0"))]);
    folder.write("a.toml", format!("duration = 0.3\n{PASS}"));
    assert_eq!(["0.2", "0.5", "0.9"].map(|time| folder.color(&["a.toml", "--time", time])[0]), [20, 20, 0]);
    folder.succeed("render a.toml --size 2x2 --fps 10 -o lap/%d.png");
    folder.succeed("render a.toml --size 2x2 --fps 10 --duration 0.5 -o more/%d.png");
    assert_eq!((folder.contents("lap").len(), folder.contents("more").len()), (3, 5));
    assert_eq!(Picture::read(&folder.path("more/4.png")).pixel(0, 0), [10, 0, 0]);
    folder.succeed("render a.toml --size 2x2 --fps 10 -o lap.gif");
    let gif = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(std::fs::read(folder.path("lap.gif")).unwrap()));
    assert_eq!(image::AnimationDecoder::into_frames(gif.unwrap()).count(), 3);
    folder.assert_refused(&format!("duration = 0\n{PASS}"), "a.toml:1:12", "a number from 0.001");
}

#[test]
fn sound_loops_with_the_duration() {
    let folder = Folder::with(&[("a.frag", &flat(RED))]);
    crate::bonzomatic_rules::write_wav(&folder, "a.wav", 1, |index| f64::from(index) / 44_100.0);
    folder.write("a.toml", format!("duration = 0.5\ntexture.song.file = 'a.wav'\n{PASS}"));
    folder.succeed("render a.toml -o lap.wav");
    folder.succeed("render a.toml --duration 1 -o two.wav");
    let [lap, two] = ["lap.wav", "two.wav"].map(|name| std::fs::read(folder.path(name)).unwrap().split_off(44));
    assert!(lap.len() == 4 * 22_050 && two == lap.repeat(2));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
    #[test]
    fn any_track_is_saved_as_it_is_and_equals_its_pieces(
        keys in prop::collection::vec((0..3u8, -9.0..9.0f64), 1..7),
        ease in prop::sample::select(Ease::ALL.to_vec()),
        looped: bool,
        share in 0.0..0.99f64,
    ) {
        let (mut rows, mut time) = (Vec::new(), 0.0);
        for (gap, value) in keys {
            time += f64::from(gap) * 0.7;
            rows.push([time, value]);
        }
        let made = Track { ease, looped, ..track(&format!("keyframes = {rows:?}")) };
        let saved: toml::Value = made.to_toml().to_string().parse().unwrap();
        prop_assert_eq!(&saved.try_into::<Track>().unwrap(), &made);
        for Piece { start, end, cubic } in made.pieces() {
            let expected: f64 = cubic.iter().zip(0..).map(|(factor, power)| factor[0] * share.powi(power)).sum();
            prop_assert!((made.at(start + share * (end - start))[0] - expected).abs() < 1e-9);
        }
    }
}

#[test]
fn each_lap_of_the_live_clock_begins_with_frame_0() {
    let (start, mut clock) = (Instant::now(), Clock::new(3.5, 4.0));
    clock.set_duration(Some(4.0));
    clock.tick(start);
    clock.tick(start + Duration::from_millis(750));
    assert_eq!((clock.time(), clock.frame()), (0.25, 0));
    clock.seek(7.75);
    assert_eq!((clock.time(), clock.frame()), (3.75, 15));
    clock.step(1);
    assert_eq!((clock.time(), clock.frame()), (0.0, 0));
}

#[test]
fn commands_start_from_a_snapshot_and_set_goes_over_it() {
    let folder = Folder::with(&[(
        "a.frag",
        &shader("uniform float uA, uB; uniform vec3 uFrom;", "vec3(uA, uB, uFrom.x) / 255.0"),
    )]);
    let project = format!(
        "uniforms = {{ uA = 1, uB = 2, uFrom = 'eye' }}\ncamera.main.eye = [3, 0, 1]\n{PASS}\
         [snapshot.dusk]\nuA = 10\nuB.keyframes = [[0, 0], [2, 40]]\n'main.eye' = [30, 0, 1]\n[snapshot.odd]\nuA = [1, 2]\n"
    );
    folder.write("a.toml", &project);
    assert_eq!(folder.color(&["a.toml"]), [1, 2, 3]);
    assert_eq!(folder.color(&["a.toml", "--snapshot", "dusk", "--time", "1"]), [10, 20, 30]);
    assert_eq!(folder.color(&["a.toml", "--snapshot", "dusk", "--set", "uB=7"]), [10, 7, 30]);
    folder.succeed("convert a.toml --snapshot dusk -o copy");
    assert_eq!(folder.color(&["copy", "--time", "1"]), [10, 20, 30]);
    assert!(folder.first_error(&["a.toml", "--snapshot", "dask"]).contains("did you mean `dusk`?"));
    assert!(folder.first_error(&["a.toml", "--snapshot", "odd"]).contains("a.toml:10:1"));
}
