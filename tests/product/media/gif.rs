//! An export lasts as long as was asked, whatever its format can play.

use image::AnimationDecoder;

use crate::folder::*;

/// Each frame's red, and its delay in milliseconds.
fn frames(folder: &Folder) -> Vec<(u8, u32)> {
    let file = std::io::Cursor::new(std::fs::read(folder.path("a.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(file).unwrap().into_frames().map(Result::unwrap);
    frames.map(|frame| (frame.buffer()[(0, 0)][0], frame.delay().numer_denom_ms().0)).collect()
}

#[test]
fn a_gif_lasts_as_long_as_was_asked_and_plays_at_true_speed() {
    let folder = Folder::with(&[("a.frag", &shader("uniform float uTime;", "vec3(uTime * 100.0 / 255.0, 0, 0)"))]);
    for (arguments, count, milliseconds) in [
        ("--duration 2", 100, 2000),
        ("--frames 0..25", 25, 500),
        ("--duration 2 --fps 60", 100, 2000),
        ("--frames 0..120 --fps 120", 50, 1000),
        ("--duration 1 --fps 30", 30, 1000),
        ("--duration 1 --fps 24", 24, 1000),
        ("--duration 2 --fps 1", 2, 2000),
        ("--frames 0..1 --fps 4", 1, 250),
        ("--frames 0..1 --fps 500", 1, 20),
    ] {
        folder.succeed(&format!("render a.frag --size 8x8 -o a.gif {arguments}"));
        let (frames, mut start) = (frames(&folder), 0);
        for &(hundredths, delay) in &frames {
            assert!(delay >= 20 && u32::from(hundredths).abs_diff(start / 10) <= 2, "{arguments}: {frames:?}");
            start += delay;
        }
        assert_eq!((frames.len(), start), (count, milliseconds), "{arguments}");
    }
}
