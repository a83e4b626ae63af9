//! Stills: formats, tiles, supersampling, transparency and motion blur.

use crate::folder::*;
use crate::running::Running;

const PLACE: &str = "uniform vec2 uResolution; in vec2 vUv;";

fn written(folder: &Folder, name: &str, arguments: &str) -> image::DynamicImage {
    folder.succeed(&format!("render -o {name} {arguments}"));
    image::open(folder.path(name)).unwrap()
}

#[test]
fn each_format_of_stills_holds_what_was_written() {
    let value = "gl_FragCoord.y < 8.0 ? vec4(2.5, -1, 0.3001, 0.5) : vec4(0, 1, 0, 0)";
    let folder = Folder::with(&[("a.frag", &shader4("", value))]);
    let draw = |name, more: &str| written(&folder, name, &format!("a.frag --size 9x17 {more}"));
    assert_eq!(draw("a.png", "").as_rgb8().unwrap()[(3, 16)].0, [255, 0, 77]);
    assert_eq!(draw("a.png", "--depth 16").as_rgb16().unwrap()[(3, 16)].0, [65535, 0, 19667]);
    let exact = draw("a.exr", "").into_rgba32f();
    assert_eq!([exact[(8, 9)].0, exact[(8, 8)].0], [[2.5, -1.0, 0.3001, 1.0], [0.0, 1.0, 0.0, 1.0]]);
    let lossy = draw("A.JPG", "--quality 100").into_rgb8();
    for (found, expected) in [(lossy[(8, 16)].0, [255, 0, 77]), (lossy[(0, 0)].0, [0, 255, 0])] {
        assert!((0..3).all(|at| found[at].abs_diff(expected[at]) <= 3), "{found:?}");
    }
}

#[test]
fn a_transparent_picture_has_plain_colours_whether_they_were_blended_or_not() {
    let code = shader4("", "gl_FragCoord.x < 1.0 ? vec4(0) : vec4(1, 0.4, 0, 0.6)");
    let folder = Folder::with(&[("a.frag", &code), ("b.toml", "[[pass]]\nfragment = 'a.frag'\nblend = 'alpha'")]);
    for file in ["a.frag", "b.toml"] {
        let picture = written(&folder, "a.png", &format!("{file} --size 2x1 --transparent"));
        assert_eq!(picture.as_rgba8().unwrap().as_raw(), &[0, 0, 0, 0, 255, 102, 0, 153]);
    }
    folder.write("faint.frag", shader4("", "vec4(0.2, 0.4, 0.8, 0.012)"));
    assert_eq!(written(&folder, "a.png", "faint.frag --size 1x1 --transparent").into_bytes(), [51, 102, 204, 3]);
    // An EXR holds colours times their alpha.
    assert_eq!(
        written(&folder, "a.exr", "a.frag --size 2x1 --transparent").into_rgba32f()[(1, 0)].0,
        [0.6, 0.4 * 0.6, 0.0, 0.6]
    );
    assert_eq!(folder.run(&["render", "a.frag", "-o", "a.jpg", "--transparent"]).status, 2);
}

#[test]
fn a_picture_past_the_drivers_limit_has_the_coordinates_of_the_whole() {
    let color = "mod(floor(gl_FragCoord.x), 251.0) / 255.0, mod(floor(vUv.y * uResolution.y), 256.0) / 255.0, vUv.x";
    let folder = Folder::with(&[("a.frag", &shader(PLACE, color))]);
    for (width, height) in [(40_001, 3), (2, 40_001)] {
        let picture = folder.render(&["a.frag", "--size", &format!("{width}x{height}")]);
        assert_eq!(picture.size, (width, height));
        picture.assert_is(|x, y| [(x % 251) as u8, y as u8, bytes([(f64::from(x) + 0.5) / f64::from(width); 3])[0]]);
    }
    let refusal = folder.run(&["render", &preset("bloom"), "--size", "40001x3", "-o", "b.png"]).stderr;
    assert!(refusal.contains("bloom.toml:") && refusal.contains("takes its size from the picture's"), "{refusal}");
    assert!(!folder.path("b.png").exists());
}

#[test]
fn tiles_leave_no_seams_in_meshes_points_derivatives_or_state() {
    let folder =
        Folder::with(&[("a.frag", &shader(PLACE, "vec3(fwidth(sin(0.01 * dot(gl_FragCoord.xy, gl_FragCoord.xy))))"))]);
    let mut files = ["grid-3d", "sprites", "normals", "shadows", "life", "vertices"].map(preset).to_vec();
    folder.write("points.toml", "mesh.p = { kind = 'points', count = 900 }\n[[pass]]\ndraw = ['p']");
    files.extend(["a.frag".into(), "points.toml".into()]);
    for file in &files {
        let draw = |more: &[&str]| folder.render(&[&[file, "--size", "320x304", "--time", "0.05"], more].concat());
        let (whole, tiled) = (draw(&[]), draw(&["--tile", "101"]));
        let differing =
            whole.pixels().iter().zip(tiled.pixels()).filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > 3));
        // One seam would be 300. A vertex may be snapped the other way.
        assert!(differing.clone().count() < 30, "{file}: {}", differing.count());
    }
    for name in ["a.exr", "a.jpg"] {
        assert!(
            written(&folder, name, "a.frag --size 70x50") == written(&folder, name, "a.frag --size 70x50 --tile 16")
        );
    }
}

#[test]
fn supersampling_gives_each_pixel_its_coverage_once() {
    let folder = Folder::with(&[
        ("a.frag", &shader(PLACE, "gl_FragCoord.x < 2.25, vUv.y * uResolution.y < 1.75, 0")),
        ("show.frag", &shader("uniform sampler2D t; in vec2 vUv;", "texture(t, vUv).rgb")),
        ("b.toml", "[target.t]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'"),
    ]);
    for file in ["a.frag", "b.toml"] {
        let picture = folder.render(&[file, "--size", "4x3", "--supersample", "4"]);
        picture.assert_is(|x, y| bytes([[1.0, 1.0, 0.25, 0.0][x as usize], [1.0, 0.75, 0.0][y as usize], 0.0]));
    }
}

#[test]
fn supersampling_keeps_the_edges_of_a_large_target_and_counts_one_frame() {
    let folder = Folder::with(&[
        ("a.frag", &shader("#define gl_FragCoord vec4(1)", "gl_FragCoord.xyz")),
        ("show.frag", &shader("uniform sampler2D t; in vec2 vUv;", "texture(t, vUv).rgb")),
        (
            "a.toml",
            "target.t.scale = 2\ntarget.tall = { kind = 'volume', size = [1, 300, 300] }\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'",
        ),
    ]);
    let outcome = folder.run(&["render", "a.toml", "--size", "4x4", "--supersample", "3", "--stats", "-o", "a.png"]);
    assert!(outcome.stdout.starts_with("{\"frames\":1,"), "{}", outcome.stderr);
    Picture::read(&folder.path("a.png")).assert_is(|_, _| [255; 3]);
    assert!(folder.run(&["render", "a.toml", "--target", "tall", "-o", "a.jpg"]).stderr.contains("at most 65500"));
}

#[test]
fn motion_blur_is_the_mean_of_the_open_shutter_and_leaves_the_state_alone() {
    let folder = Folder::with(&[
        ("add.frag", &shader("uniform sampler2D t; uniform float uTime;", "texelFetch(t, ivec2(0), 0).rgb + uTime")),
        ("a.frag", &shader("uniform sampler2D t; uniform float uTime;", "uTime, texelFetch(t, ivec2(0), 0).r, 0")),
        (
            "a.toml",
            "target.t.format = 'rgba32f'\n[[pass]]\nfragment = 'a.frag'\n[[pass]]\nfragment = 'add.frag'\ntarget = 't'",
        ),
    ]);
    folder.succeed("render a.toml --size 1x1 --frames 2..5 --fps 1 --motion-blur 4 --shutter 1 -o %d.exr");
    for (frame, sum_before) in [(2, 1.0), (3, 3.0), (4, 6.0)] {
        let [time, state, ..] = image::open(folder.path(&format!("{frame}.exr"))).unwrap().into_rgba32f()[(0, 0)].0;
        assert_eq!([time, state], [frame as f32 + 0.375, sum_before]);
    }
}

#[test]
fn the_library_sets_a_uniform_and_gives_pixels() {
    let folder = Folder::with(&[("a.frag", &shader("uniform float uGain, uTime;", "uGain, uTime, gl_FragCoord.y"))]);
    let [mut sketch, mut other] = [0, 1].map(|_| shaderpad::Sketch::open(folder.path("a.frag")).unwrap());
    sketch.set("uGain", &[3.0]).unwrap();
    assert!(sketch.set("uGian", &[1.0]).unwrap_err().to_string().contains("did you mean `uGain`"));
    assert!(sketch.set("uGain", &[1.0, 2.0]).is_err() && sketch.pixels([0, 1], 0.0).is_err());
    assert_eq!(sketch.values([1, 2], 2.0).unwrap(), [[3.0, 2.0, 1.5, 1.0], [3.0, 2.0, 0.5, 1.0]]);
    assert_eq!(other.pixels([1, 2], 0.2).unwrap()[0], [0, 51, 255, 255]);
    assert!(shaderpad::Sketch::open(folder.path("gone.toml")).is_err());
}

#[test]
fn the_window_exports_what_is_tuned_and_goes_on_reloading() {
    let project = "uniforms.uTint = [0.2, 0.4, 0.6]\n[[pass]]\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.frag", &shader("uniform vec3 uTint;", "uTint")), ("a.toml", project)]);
    let running = Running::open(folder, &["a.toml", "--set", "uTint=0.4,0.2,0"]);
    running.shows([102, 51, 0]);
    running.key("ctrl+e sleep 0.5 key Return");
    running.prints("Saved a-001.png");
    let picture = Picture::read(&running.folder.path("a-001.png"));
    assert_eq!((picture.size, picture.pixel(5, 5)), (crate::running::PICTURE, [102, 51, 0]));
    running.folder.write("a.frag", flat(GREEN));
    running.shows(GREEN);
}
