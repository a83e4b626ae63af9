//! Animated and numbered images, EXR's channels, and cube maps in one image.

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use glam::{Vec3, vec3};

use super::{assert_texel, ffmpeg, project, texels, viewer};
use crate::folder::*;
use crate::running::Running;

const COLORS: [[u8; 3]; 3] = [RED, GREEN, BLUE];

fn paint_numbered(folder: &Folder, name: impl Fn(usize) -> String) {
    COLORS.iter().enumerate().for_each(|(index, &color)| folder.paint(&name(index), (8, 8), |_, _| opaque(color)));
}

#[test]
fn animations_play_by_their_delays_and_loop() {
    let folder = viewer();
    paint_numbered(&folder, |index| format!("{index}.png"));
    for encoding in [
        "-c:v libwebp_anim -lossless 1 -pix_fmt bgra a.webp",
        "-f apng a.png",
        "-f apng -pix_fmt rgb48be deep.png",
        "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse a.gif",
    ] {
        ffmpeg(&folder, &format!("-framerate 2 -i %d.png {encoding}"));
        let name = encoding.rsplit(' ').next().unwrap();
        for (time, color) in [(0.0, RED), (0.7, GREEN), (1.0, BLUE), (2.2, GREEN)] {
            assert_texel(&texels(&folder, name, time), (4, 4), color.map(f32::from), 1.1, &format!("{name}, {time} s"));
        }
    }
    // A square moves over a clear background, and must leave no trail.
    for index in 0..3 {
        folder.paint(&format!("{index}.png"), (24, 8), |x, _| if x / 8 == index { opaque(RED) } else { [0; 4] });
    }
    for encoding in ["-c:v libwebp_anim -lossless 1 -pix_fmt bgra a.webp", "-f apng a.png"] {
        ffmpeg(&folder, &format!("-framerate 2 -i %d.png {encoding}"));
        let image = texels(&folder, encoding.rsplit(' ').next().unwrap(), 1.2);
        assert_eq!([4, 12, 20].map(|x| image.get_pixel(x, 4)[3]), [0.0, 0.0, 1.0], "{encoding}");
    }
}

#[test]
fn animated_avif_and_ivf_play_as_video_whatever_their_names() {
    let folder = viewer();
    paint_numbered(&folder, |index| format!("{index}.png"));
    for (format, name) in [("avif", "a.avif"), ("avif", "avif.bin"), ("ivf", "a.ivf"), ("ivf", "ivf.bin")] {
        let encoding = "-s 32x32 -c:v libaom-av1 -cpu-used 8 -crf 0 -pix_fmt yuv420p";
        ffmpeg(&folder, &format!("-framerate 2 -i %d.png {encoding} -f {format} {name}"));
        for (time, color) in [(0.0, RED), (1.0, BLUE), (2.2, GREEN)] {
            assert_texel(&texels(&folder, name, time), (4, 4), color.map(f32::from), 3.1, &format!("{name}, {time} s"));
        }
    }
}

#[test]
fn an_animation_that_is_cut_short_plays_its_whole_frames_until_the_rest_is_written() {
    for (encoding, missing) in [("-vf split[a][b];[a]palettegen[p];[b][p]paletteuse -f gif", 8), ("-f apng", 30)] {
        let folder = viewer();
        paint_numbered(&folder, |index| format!("{index}.png"));
        ffmpeg(&folder, &format!("-framerate 2 -i %d.png {encoding} whole"));
        let whole = std::fs::read(folder.path("whole")).unwrap();
        folder.write("cut", &whole[..whole.len() - missing]);
        for (time, color) in [(0.7, GREEN), (1.2, RED)] {
            assert_texel(&texels(&folder, "cut", time), (4, 4), color.map(f32::from), 1.1, encoding);
        }
        let running = Running::open(folder, &["a.toml"]);
        running.shows(GREEN);
        running.folder.write("cut", whole);
        running.shows(BLUE);
    }
}

#[test]
fn numbered_images_play_from_any_number_in_every_dialect() {
    let folder = viewer();
    paint_numbered(&folder, |index| format!("Shot.{:04}.png", 1001 + index));
    paint_numbered(&folder, |index| format!("f{}.png", 9 + index));
    let toy = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, vec2(0.5)); }";
    let canvas = "void main() { gl_FragColor = texture2D(u_tex0, vec2(0.5)); }";
    let isf = "void main() { gl_FragColor = IMG_NORM_PIXEL(t, vec2(0.5)); }";
    for pattern in ["shot.%04d.png", "f%d.png", "f*.png", "Shot.????.png"] {
        folder.write("a.toml", project(pattern));
        folder.write("toy.glsl", toy);
        folder.write("named.glsl", format!("#iChannel0 \"file://{pattern}\"\n{toy}"));
        folder.write("viewer.frag", format!("uniform sampler2D u_tex0;\n{canvas}"));
        // In a comment, `?` starts glsl-canvas's options.
        folder
            .write("comment.frag", format!("uniform sampler2D u_tex0; // {}\n{canvas}", pattern.replace("????", "*")));
        folder.write("input.fs", format!("/*{{\"INPUTS\":[{{\"NAME\":\"t\",\"TYPE\":\"image\"}}]}}*/\n{isf}"));
        folder.write("imported.fs", format!("/*{{\"IMPORTED\":{{\"t\":{{\"PATH\":\"{pattern}\"}}}}}}*/\n{isf}"));
        for files in [
            &["a.toml"][..],
            &["toy.glsl", pattern],
            &["named.glsl"],
            &["comment.frag"],
            &["viewer.frag", pattern],
            &["input.fs", pattern],
            &["imported.fs"],
        ] {
            assert_eq!(folder.color(&[files, &["--time", "0.14"]].concat()), GREEN, "{files:?} with {pattern}");
        }
    }
    folder.assert_refused(&project("none%d.png"), "a.toml:4:8", "no file has such a name");
}

#[test]
fn the_limit_on_numbered_images_is_the_stated_one() {
    let folder = viewer();
    folder.paint("1.png", (1, 1), |_, _| opaque(RED));
    // Only the first is decoded here.
    (2..=100_000).for_each(|number| drop(std::fs::File::create(folder.path(&format!("{number}.png"))).unwrap()));
    folder.write("a.toml", project("%d.png"));
    folder.succeed("check a.toml");
    folder.write("100001.png", "");
    folder.assert_refused(&project("%d.png"), "a.toml:4:8", "limit of 100000");
}

#[test]
fn the_limit_on_pixels_counts_all_four_channels() {
    let folder = viewer();
    // Three floats for each pixel are within the limit, and four are not.
    folder.write("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 10000 +X 16000\n");
    folder.assert_refused(&project("a.hdr"), "a.toml:4:8", "limit of 2048 MiB");
}

#[test]
fn exr_channels_of_any_names_make_a_picture() {
    let folder = viewer();
    // Luminance, and the differences of red and blue from it, of the colour (0.8, 0.4, 0.2).
    let luminance = 0.2126 * 0.8 + 0.7152 * 0.4 + 0.0722 * 0.2;
    let chroma = [("Y", luminance), ("RY", 0.8 / luminance - 1.0), ("BY", 0.2 / luminance - 1.0)];
    let layers =
        [("View.AO.R", 1.0), ("View.AO.G", 1.0), ("View.Combined.R", 0.8), ("View.Combined.G", 0.4), ("Z", 9.0)];
    for (channels, expected) in [
        (&[("Y", 0.4)][..], [0.4, 0.4, 0.4, 1.0]),
        (&[("Y", 0.4), ("A", 0.2)], [0.4, 0.4, 0.4, 0.2]),
        (&[("Y", 0.4), ("Z", 9.0)], [0.4, 0.4, 0.4, 1.0]),
        (&[("Z", 7.0)], [7.0, 7.0, 7.0, 1.0]),
        (&[("A", 0.6)], [0.6, 0.6, 0.6, 1.0]),
        (&[("R", 0.8), ("G", 0.4)], [0.8, 0.4, 0.0, 1.0]),
        (&[("G", 0.4), ("B", 0.2)], [0.0, 0.4, 0.2, 1.0]),
        (&[("r", 0.8), ("g", 0.4), ("b", 0.2), ("a", 0.6), ("Z", 9.0)], [0.8, 0.4, 0.2, 0.6]),
        (&[("N.X", -1.0), ("N.Y", 0.4), ("N.Z", 0.2)], [-1.0, 0.4, 0.2, 1.0]),
        (&layers, [0.8, 0.4, 0.0, 1.0]),
        (&chroma, [0.8, 0.4, 0.2, 1.0]),
    ] {
        // Only the top row has the values.
        let channel =
            |&(name, value): &(&str, f32)| AnyChannel::new(name, FlatSamples::F32(vec![value, value, 0.0, 0.0]));
        let list = AnyChannels::sort(channels.iter().map(channel).collect());
        Image::from_channels((2, 2), list).write().to_file(folder.path("a.exr")).unwrap();
        let expected = expected.map(|value: f32| 255.0 * value);
        assert_texel(&texels(&folder, "a.exr", 0.0), (1, 0), expected, 0.01, &format!("{channels:?}"));
    }
}

#[test]
fn crosses_strips_and_grids_give_each_direction_its_colour() {
    let ways = "const vec3 WAYS[6] = vec3[](vec3(1, .5, -.25), vec3(-1, .5, -.25), vec3(.5, 1, -.25), vec3(.5, -1, -.25), \
                vec3(.5, -.25, 1), vec3(.5, -.25, -1));";
    let code = shader(&format!("uniform samplerCube t; {ways}"), "texture(t, WAYS[int(gl_FragCoord.x)]).rgb");
    let folder = Folder::with(&[("a.frag", &code)]);
    // Where each cell lies on the cube: its middle, and the ways of its right and its top.
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let cell = |letter| match letter {
        b'R' => [x, -z, y],
        b'L' => [-x, z, y],
        b'U' => [y, x, -z],
        b'D' => [-y, x, z],
        b'F' => [z, x, y],
        b'B' => [-z, -x, y],
        b'b' => [-z, x, -y],
        _ => [Vec3::ZERO; 3],
    };
    let color = |way: Vec3| (way * 100.0 + 128.0).round().to_array().map(|channel| channel as u8);
    for layout in [".U../LFRB/.D..", ".U./LFR/.D./.b.", "RLUDFB", "R/L/U/D/F/B", "RLU/DFB", "RL/UD/FB"] {
        let rows: Vec<_> = layout.split('/').map(str::as_bytes).collect();
        folder.paint("a.png", (16 * rows[0].len() as u32, 16 * rows.len() as u32), |x, y| {
            let [middle, right, up] = cell(rows[y as usize / 16][x as usize / 16]);
            let along = |pixel: u32| ((pixel % 16) as f32 + 0.5) / 8.0 - 1.0;
            opaque(color(middle + along(x) * right - along(y) * up))
        });
        let picture = folder.draw(&project("a.png").replace("filter = 'nearest'", "kind = 'cube'"), &["--size", "6x1"]);
        picture.assert_is(|face, _| {
            let sign = if face % 2 == 0 { 1.0 } else { -1.0 };
            color([vec3(sign, 0.5, -0.25), vec3(0.5, sign, -0.25), vec3(0.5, -0.25, sign)][face as usize / 2])
        });
    }
    folder.paint("a.png", (16, 16), |_, _| [0; 4]);
    folder.assert_refused(&(project("a.png") + "kind = 'cube'"), "a.toml:4:8", "a cross (4:3 or 3:4)");
}
