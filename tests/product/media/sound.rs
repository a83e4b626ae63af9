//! Sound in every common codec and channel layout.

use super::{assert_texel, ffmpeg, texels, viewer};
use crate::folder::*;

/// Bins are 44,100 / 2,048 Hz apart, so this is in bin 46.
const TONE: &str = "0.02*sin(2*PI*990.53*t)";

#[track_caller]
fn assert_tone(folder: &Folder, name: &str, amplitude: f32) {
    let image = texels(folder, name, 0.7);
    let level = |bin: u32| image.get_pixel(bin, 1)[0];
    assert_eq!((0..512).max_by(|&a, &b| level(a).total_cmp(&level(b))), Some(46), "{name}");
    // A Blackman window's gain is 0.42, and the texture spans -100 to -30 dB.
    let expected = (20.0 * (amplitude / 2.0 * 0.42).log10() + 100.0) / 70.0;
    assert!((level(46) - expected).abs() < 0.02, "{name}: {}, not {expected}", level(46));
}

#[test]
fn common_codecs_are_heard() {
    let folder = viewer();
    for encoding in [
        "a.opus",
        "-c:a libopus opus.ogg",
        "-c:a libopus a.webm",
        "-c:a flac a.mka",
        "-c:a aac a.mp4",
        "a.aac",
        "a.ac3",
        "-b:a 128k a.wma",
        "a.caf",
        "a.mp2",
        "-c:a pcm_f32le float.wav",
        "-c:a pcm_s24le -rf64 always rf64.wav",
        "-c:a alac a.m4a",
    ] {
        ffmpeg(&folder, &format!("-f lavfi -i aevalsrc={TONE}:d=1:s=48000 {encoding}"));
        assert_tone(&folder, encoding.rsplit(' ').next().unwrap(), 0.02);
    }
}

#[test]
fn every_channel_is_heard() {
    let folder = viewer();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    // The texture has the mean of left and right.
    for (layout, count, channel, gain, names) in [
        ("stereo", 2, 1, 0.5, &["a.wav", "a.opus"][..]),
        ("quad", 4, 3, half / 2.0, &["a.wav", "a.ogg"]),
        ("5.1", 6, 2, half, &["a.wav", "a.flac", "a.ogg", "a.opus", "a.m4a", "a.ac3"]),
        ("5.1", 6, 4, half / 2.0, &["a.wav", "a.ogg", "a.m4a"]),
        ("7.1", 8, 7, half / 2.0, &["a.wav", "a.flac", "a.opus"]),
    ] {
        let channels: Vec<_> = (0..count).map(|index| if index == channel { TONE } else { "0" }).collect();
        for name in names {
            ffmpeg(&folder, &format!("-f lavfi -i aevalsrc={}:c={layout}:d=1:s=48000 {name}", channels.join("|")));
            assert_tone(&folder, name, 0.02 * gain);
        }
    }
}

#[test]
fn a_file_is_known_by_its_content() {
    let folder = viewer();
    for (format, name) in
        [("mp3", "mp3.wav"), ("wav", "wav.png"), ("opus", "opus.mp3"), ("flac", "flac"), ("ac3", "ac3.mp3")]
    {
        ffmpeg(&folder, &format!("-f lavfi -i aevalsrc={TONE}:d=1:s=48000 -f {format} {name}"));
        assert_tone(&folder, name, 0.02);
    }
    folder.paint("in.png", (32, 32), |_, _| opaque(RED));
    for making in [
        "-c:v png -f mov mov.gif",
        "-c:v ffv1 -f matroska mkv",
        "-c copy -f image2 png.mp4",
        "-q:v 10 -c:v libtheora a.ogg",
    ] {
        ffmpeg(&folder, &format!("-i in.png {making}"));
        let name = making.rsplit(' ').next().unwrap();
        assert_texel(&texels(&folder, name, 0.0), (8, 8), RED.map(f32::from), 3.0, name);
    }
}
