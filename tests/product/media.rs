//! Video, animations, sound and images as ordinary tools write them.

mod gif;
mod images;
mod sound;
mod video;

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::folder::*;

/// A folder whose `a.frag` shows the texture `t`.
fn viewer() -> Folder {
    Folder::with(&[("a.frag", &shader("uniform sampler2D t; in vec2 vUv;", "texture(t, vUv).rgb"))])
}

fn project(file: &str) -> String {
    format!("[[pass]]\nfragment = 'a.frag'\n[texture.t]\nfile = '{file}'\nfilter = 'nearest'\n")
}

/// Makes an input. Some builds of ffmpeg lack encoders, so `tests/ffmpeg` names the usual one for this.
#[track_caller]
fn ffmpeg(folder: &Folder, words: &str) {
    let mut command = Command::new(std::env::var_os("SHADERPAD_INPUT_FFMPEG").unwrap_or("ffmpeg".into()));
    command.current_dir(folder.path("")).args(["-v", "error", "-y"]).args(words.split_whitespace());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
}

/// The texture's size, and its exact values with the top row first.
#[track_caller]
fn texels(folder: &Folder, file: &str, time: f64) -> image::Rgba32FImage {
    folder.write("a.toml", project(file));
    folder.succeed(&format!("render a.toml --size 1x1 --time {time} --target t -o out.exr"));
    image::open(folder.path("out.exr")).unwrap().into_rgba32f()
}

/// `expected` and `slack` are in levels of 255.
#[track_caller]
fn assert_texel<const N: usize>(
    image: &image::Rgba32FImage,
    (x, y): (u32, u32),
    expected: [f32; N],
    slack: f32,
    what: &str,
) {
    let found = image.get_pixel(x, y).0.map(|value| 255.0 * value);
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= slack);
    assert!(is_near, "{what} at {x},{y}: {found:?}, not {expected:?}");
}

/// Puts a script before ffmpeg on the PATH that is returned.
fn wrap_ffmpeg(folder: &Folder, script: &str) -> String {
    let real = which::which("ffmpeg").unwrap();
    folder.write("bin/ffmpeg", format!("#!/bin/sh\n{script}\nexec '{}' \"$@\"\n", real.display()));
    std::fs::set_permissions(folder.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap())
}

#[test]
fn no_call_needs_an_option_that_old_or_new_ffmpeg_lacks() {
    for option in ["-vsync", "-fps_mode"] {
        let folder = viewer();
        folder.paint("red.png", (16, 16), |_, _| opaque(RED));
        ffmpeg(&folder, "-i red.png -c:v png in.mov");
        ffmpeg(&folder, "-f lavfi -i sine=d=0.2 in.opus");
        folder.write("a.toml", project("in.mov") + "[texture.s]\nfile = 'in.opus'");
        folder.write("camera.toml", "texture.t = { source = 'webcam', size = [4, 4] }\n[[pass]]\nfragment = 'a.frag'");
        // The camera's three arguments are exchanged for a picture that repeats.
        let script = format!(
            "case \"$*\" in *{option}*) echo \"Unrecognized option '{option}'\" >&2; exit 8;; esac\n\
             [ \"$4\" = v4l2 ] && shift 6 && set -- -v error -re -loop 1 -i red.png \"$@\""
        );
        let path = wrap_ffmpeg(&folder, &script);
        for arguments in [
            "a.toml -o out.mp4 --frames 0..3",
            "a.toml -o out.webm --frames 0..3",
            "a.toml -o out.mov --frames 0..3",
            "a.toml -o out.gif --frames 0..3",
            "a.toml -o video.png",
            "camera.toml -o camera.png --allow webcam",
        ] {
            let words: Vec<_> = ["render", "--size", "16x16"].into_iter().chain(arguments.split(' ')).collect();
            let outcome = folder.run_with(&words, &[("PATH", &path)]);
            assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{arguments} without {option}");
        }
        for name in ["video.png", "camera.png"] {
            Picture::read(&folder.path(name)).assert_is(|_, _| RED);
        }
    }
}
