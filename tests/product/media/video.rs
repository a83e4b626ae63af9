//! Video as a texture: its alpha, its timing, its colours and its shape.

use std::io::Read;
use std::process::{Command, Stdio};

use super::{assert_texel, ffmpeg, project, texels, viewer};
use crate::folder::*;
use crate::running::Running;

#[test]
fn alpha_survives_in_every_codec_that_has_it() {
    let folder = viewer();
    folder.paint("in.png", (32, 32), |_, _| [200, 100, 50, 64]);
    for encoding in [
        "-c:v libvpx -pix_fmt yuva420p -auto-alt-ref 0 -crf 4 -qmax 4 vp8.webm",
        "-c:v libvpx-vp9 -pix_fmt yuva420p -lossless 1 vp9.webm",
        "-c:v libvpx-vp9 -pix_fmt yuva420p -lossless 1 vp9.mkv",
        "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le prores.mov",
        "-c:v png png.mov",
        "-c:v qtrle qtrle.mov",
        "-c:v ffv1 ffv1.mkv",
    ] {
        ffmpeg(&folder, &format!("-i in.png {encoding}"));
        let name = encoding.rsplit(' ').next().unwrap();
        assert_texel(&texels(&folder, name, 0.0), (9, 9), [200.0, 100.0, 50.0, 64.0], 2.1, name);
    }
    folder.write("own.frag", shader4("", "vec4(200, 100, 50, 64) / 255.0"));
    for name in ["own.webm", "own.mov"] {
        folder.succeed(&format!("render own.frag --size 32x32 --frames 0..2 --transparent -o {name}"));
        assert_texel(&texels(&folder, name, 0.02), (9, 9), [200.0, 100.0, 50.0, 64.0], 2.1, name);
    }
}

/// The frames that are kept of forty, at 25 a second.
fn is_kept(number: u32) -> bool {
    !(5..17).contains(&number) && number % 7 != 1
}

/// The number of the frame that is shown in each of these, of a clip whose grey is 6 times that.
fn numbers_shown(folder: &Folder, project: &str, arguments: &str) -> Vec<u32> {
    folder.write("a.toml", project);
    let mut command = Command::new(PROGRAM);
    command.args(["render", "a.toml", "--size", "1x1", "-o", "-"]).args(arguments.split(' '));
    let output = command.current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{project}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout.chunks(4).map(|pixel| (u32::from(pixel[1]) + 3) / 6).collect()
}

fn numbered_greys() -> Folder {
    let folder = viewer();
    (0..40).for_each(|number| folder.paint(&format!("{number}.png"), (32, 32), |_, _| opaque([6 * number; 3])));
    folder
}

const H264: &str = "-c:v libx264 -pix_fmt yuv420p -g 8 -bf 2 -b_strategy 0 -sc_threshold 0 -qp 4";

#[track_caller]
fn assert_plays(folder: &Folder, name: &str, expected: impl Fn(u32) -> u32) {
    let all: Vec<_> = (0..90).map(|frame| expected(frame % 40)).collect();
    assert_eq!(numbers_shown(folder, &project(name), "--fps 25 --frames 0..90"), all, "{name}");
    // Each of these is 7 frames before the last, so each is a seek.
    let back: Vec<_> = (0..8).map(|step| expected(step * 33 % 40)).collect();
    let arguments = format!("--fps {} --frames 0..8", 25.0 / 33.0);
    assert_eq!(numbers_shown(folder, &project(name), &arguments), back, "{name}, backwards");
}

#[test]
fn dropped_frames_and_late_starts_keep_their_times() {
    let folder = numbered_greys();
    let list: String = (0..40).filter(|&number| is_kept(number)).map(|number| format!("eq(n\\,{number})+")).collect();
    // NUT keeps the gaps with no option, which would differ between versions of ffmpeg. Copies of it keep them too.
    ffmpeg(&folder, &format!("-framerate 25 -i %d.png -vf select={list}0 {H264} gaps.nut"));
    for (name, making) in [
        ("a.mkv", "-i gaps.nut -c copy"),
        ("a.ts", "-i gaps.nut -c copy -output_ts_offset 900"),
        ("a.flv", "-i gaps.nut -c copy"),
        ("late.mkv", "-i gaps.nut -c copy -output_ts_offset 7"),
        ("long-sound.mkv", "-i gaps.nut -f lavfi -i sine=d=3 -c:v copy -c:a flac"),
        ("a.webm", "-i gaps.nut -c:v libvpx-vp9 -lossless 1 -g 8"),
        ("a.mov", "-i a.webm -c copy -f mp4"),
        ("a.avi", "-i gaps.nut -c:v mjpeg -q:v 1"),
    ] {
        ffmpeg(&folder, &format!("{making} {name}"));
        assert_plays(&folder, name, |frame| (0..=frame).rfind(|&number| is_kept(number)).unwrap());
    }
}

#[test]
fn reordered_frames_play_and_seek_in_every_container() {
    let folder = numbered_greys();
    for (name, encoding) in [
        ("a.mp4", H264),
        ("open.mp4", &format!("{H264} -x264-params open-gop=1")),
        ("fragments.mp4", &format!("{H264} -movflags frag_keyframe+empty_moov")),
        ("h264.avi", H264),
        ("a.m2ts", H264),
        ("mpeg4.avi", "-c:v mpeg4 -bf 2 -g 8 -q:v 1"),
        ("a.mpg", "-c:v mpeg2video -bf 2 -g 8 -q:v 1"),
        ("a.wmv", "-c:v wmv2 -g 8 -q:v 1"),
        ("a.ogv", "-c:v libtheora -g 8 -q:v 10"),
    ] {
        ffmpeg(&folder, &format!("-framerate 25 -i %d.png {encoding} {name}"));
        assert_plays(&folder, name, |frame| frame);
    }
    // An edit list hides the frames from the key frame up to the cut.
    ffmpeg(&folder, "-ss 0.44 -i a.mp4 -c copy cut.mp4");
    assert_eq!(numbers_shown(&folder, &project("cut.mp4"), "--fps 25 --frames 0..3"), [11, 12, 13]);

    // Streams that were joined start their stamps again, and may differ in size.
    ffmpeg(&folder, &format!("-framerate 25 -i %d.png -frames:v 20 {H264} first.ts"));
    ffmpeg(&folder, &format!("-framerate 25 -start_number 20 -i %d.png -s 48x48 {H264} second.ts"));
    folder.write("joined.ts", ["first.ts", "second.ts"].map(|name| std::fs::read(folder.path(name)).unwrap()).concat());
    assert_plays(&folder, "joined.ts", |frame| frame);
}

/// A video of one colour, from samples that are worked out here. `tags` are ffmpeg's options.
fn flat_video(folder: &Folder, (width, height): (usize, usize), bits: u32, samples: [f64; 3], tags: &str) {
    let plane = |sample: f64| (sample.round() as u16).to_le_bytes()[..bits.div_ceil(8) as usize].repeat(width * height);
    folder.write("in.yuv", samples.map(plane).concat());
    let format = if bits == 8 { "yuv444p".into() } else { format!("yuv444p{bits}le") };
    ffmpeg(
        folder,
        &format!("-f rawvideo -pix_fmt {format} -s {width}x{height} {tags} -i in.yuv -c:v ffv1 {tags} a.mkv"),
    );
}

/// `color` runs to 255, and the weights are red's and blue's in luma.
fn ycbcr(color: [f64; 3], (red_weight, blue_weight): (f64, f64), bits: u32, is_full: bool) -> [f64; 3] {
    let [red, green, blue] = color.map(|channel| channel / 255.0);
    let luma = red_weight * red + (1.0 - red_weight - blue_weight) * green + blue_weight * blue;
    let (cb, cr) = ((blue - luma) / (2.0 - 2.0 * blue_weight), (red - luma) / (2.0 - 2.0 * red_weight));
    let (step, highest) = (f64::from(1 << (bits - 8)), f64::from((1 << bits) - 1));
    if is_full {
        [luma * highest, 128.0 * step + cb * highest, 128.0 * step + cr * highest]
    } else {
        [16.0 + 219.0 * luma, 128.0 + 224.0 * cb, 128.0 + 224.0 * cr].map(|level| level * step)
    }
}

const BT601: (f64, f64) = (0.299, 0.114);
const BT709: (f64, f64) = (0.2126, 0.0722);
const BT2020: (f64, f64) = (0.2627, 0.0593);

#[test]
fn colours_follow_the_tags_and_else_the_size() {
    let folder = viewer();
    let color = [40.0, 200.0, 60.0];
    for (size, bits, weights, tags) in [
        ((1280, 16), 8, BT709, ""),
        ((16, 1280), 8, BT709, ""),
        ((1280, 736), 8, BT709, ""),
        ((720, 576), 8, BT601, ""),
        ((1280, 16), 10, BT709, ""),
        ((16, 16), 10, BT601, ""),
        ((1280, 16), 8, BT601, "-colorspace smpte170m"),
        ((16, 16), 8, BT709, "-colorspace bt709"),
        ((16, 16), 8, BT709, "-colorspace bt709 -color_range pc"),
        ((16, 16), 10, BT709, "-colorspace bt709 -color_range pc"),
        ((16, 16), 8, BT2020, "-colorspace bt2020nc"),
        ((16, 16), 12, BT2020, "-colorspace bt2020nc"),
    ] {
        flat_video(&folder, size, bits, ycbcr(color, weights, bits, tags.ends_with("pc")), tags);
        let (slack, what) = (if bits == 8 { 1.1 } else { 0.4 }, format!("{size:?}, {bits} bits, {tags}"));
        assert_texel(&texels(&folder, "a.mkv", 0.0), (8, 8), [40.0, 200.0, 60.0, 255.0], slack, &what);
    }
}

#[test]
fn deep_video_keeps_its_depth_and_reaches_white() {
    let folder = viewer();
    for luma in [501.0, 502.0, 940.0] {
        flat_video(&folder, (16, 16), 10, [luma, 512.0, 512.0], "");
        assert_texel(
            &texels(&folder, "a.mkv", 0.0),
            (8, 8),
            [(luma as f32 - 64.0) / 876.0 * 255.0; 3],
            0.01,
            "10 bits",
        );
    }
    image::ImageBuffer::from_pixel(8, 8, image::Rgb([300u16, 32900, 65535])).save(folder.path("16.png")).unwrap();
    ffmpeg(&folder, "-i 16.png -c copy rgb.mov");
    let expected = [300.0, 32900.0, 65535.0].map(|value| value / 257.0);
    assert_texel(&texels(&folder, "rgb.mov", 0.0), (4, 4), expected, 0.02, "16-bit RGB");
}

#[test]
fn wide_gamut_and_hdr_are_brought_to_the_screen() {
    let folder = viewer();
    // BT.2087's matrix from BT.709 to BT.2020, on the light of a colour that is well below white.
    let color = [60.0, 180.0, 90.0f32];
    let rows = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]];
    let light: [f64; 3] = rows.map(|row| (0..3).map(|at| row[at] * (f64::from(color[at]) / 255.0).powf(2.4)).sum());
    let pq = |light: f64| {
        let power = (light * 203.0 / 10_000.0).powf(0.159_301_76);
        ((0.835_937_5 + 18.851_562_5 * power) / (1.0 + 18.6875 * power)).powf(78.843_75)
    };
    let luminance = (0.2627 * light[0] + 0.678 * light[1] + 0.0593 * light[2]) * 0.203;
    let hlg = |light: f64| {
        let scene = light * 0.203 * luminance.powf(-0.2 / 1.2);
        if scene <= 1.0 / 12.0 {
            (3.0 * scene).sqrt()
        } else {
            0.178_832_77 * (12.0 * scene - 0.284_668_92).ln() + 0.559_910_73
        }
    };
    let gamma = light.map(|light| light.powf(1.0 / 2.4));
    for (transfer, encoded) in [("bt2020-10", gamma), ("smpte2084", light.map(pq)), ("arib-std-b67", light.map(hlg))] {
        let tags = format!("-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}");
        flat_video(&folder, (16, 16), 12, ycbcr(encoded.map(|value| 255.0 * value), BT2020, 12, false), &tags);
        assert_texel(&texels(&folder, "a.mkv", 0.0), (8, 8), color, 1.5, transfer);
    }
}

#[test]
fn rotation_mirroring_and_pixel_aspect_are_applied() {
    let folder = viewer();
    folder.paint("in.png", (32, 16), |x, y| opaque(if x < 16 && y < 8 { RED } else { BLUE }));
    ffmpeg(&folder, "-i in.png -c:v png plain.mov");
    ffmpeg(&folder, "-i in.png -vf setsar=2 -c:v png wide.mov");
    ffmpeg(&folder, "-i in.png -vf setsar=1/2 -c:v ffv1 tall.mkv");
    // The matrix follows 40 bytes of the track's header. Its corner is (a, b; c, d), and x' = ax + cy.
    let turned = |name: &str, corner: [i32; 4]| {
        let mut bytes = std::fs::read(folder.path(name)).unwrap();
        let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
        for (index, value) in [0, 1, 3, 4].into_iter().zip(corner) {
            bytes[matrix + 4 * index..][..4].copy_from_slice(&(value << 16).to_be_bytes());
        }
        folder.write("turned.mov", bytes);
        texels(&folder, "turned.mov", 0.0)
    };
    for (image, size, red_corner) in [
        (turned("plain.mov", [0, 1, -1, 0]), (16, 32), (15, 0)),
        (turned("plain.mov", [0, -1, 1, 0]), (16, 32), (0, 31)),
        (turned("plain.mov", [-1, 0, 0, -1]), (32, 16), (31, 15)),
        (turned("plain.mov", [-1, 0, 0, 1]), (32, 16), (31, 0)),
        (turned("wide.mov", [0, 1, -1, 0]), (16, 64), (15, 0)),
        (texels(&folder, "wide.mov", 0.0), (64, 16), (0, 0)),
        (texels(&folder, "tall.mkv", 0.0), (32, 32), (0, 0)),
    ] {
        assert_eq!(image.dimensions(), size);
        assert_texel(&image, red_corner, RED.map(f32::from), 2.1, &format!("{size:?}"));
    }
}

#[test]
fn an_export_never_mixes_two_versions_of_a_file_that_plays() {
    let folder = viewer();
    for (name, color) in [("red", RED), ("green", GREEN)] {
        folder.paint(&format!("{name}.png"), (8, 8), |_, _| opaque(color));
        ffmpeg(&folder, &format!("-loop 1 -i {name}.png -frames:v 5 -c:v png {name}.mov"));
    }
    let copy = |from: &str, to: &str| folder.write(to, std::fs::read(folder.path(from)).unwrap());
    for (file, changed, new, is_renamed) in [
        ("in.mov", "in.mov", "green.mov", true),
        ("in.mov", "in.mov", "green.mov", false),
        ("in.mov", "in.mov", "red.mov", true),
        ("in%d.png", "in2.png", "green.png", false),
    ] {
        copy("red.mov", "in.mov");
        copy("red.png", "in1.png");
        copy("red.png", "in2.png");
        folder.write("a.toml", project(file));
        let mut command = Command::new(PROGRAM);
        command
            .args("render a.toml --size 512x512 --fps 25 --frames 0..30 -o -".split(' '))
            .current_dir(folder.path(""));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The export waits for its first frames to be read.
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 4]).unwrap();
        copy(new, if is_renamed { "next" } else { changed });
        if is_renamed {
            std::fs::rename(folder.path("next"), folder.path(changed)).unwrap();
        }
        let output = child.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.stdout.chunks_exact(4).all(|pixel| pixel == opaque(RED)), "{file}");
        assert_eq!(output.status.success(), new == "red.mov", "{file}: {said}");
        assert!(output.status.success() || said.contains(&format!("`{changed}` changed")), "{said}");
    }

    copy("red.mov", "in.mov");
    folder.write("a.toml", project("in.mov"));
    let running = Running::open(folder, &["a.toml"]);
    running.shows(RED);
    std::fs::rename(running.folder.path("green.mov"), running.folder.path("in.mov")).unwrap();
    running.shows(GREEN);
    assert!(!running.stderr().contains("error"), "{}", running.stderr());
}
