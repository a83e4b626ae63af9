//! The sources `bass`, `middle`, `treble` and `beat`.

use std::f32::consts::TAU;

use shaderpad::asset::{Band, FileRhythm, LiveRhythm, Rhythm, Sound};

use crate::folder::*;

const RATE: u32 = 44_100;
const PROJECT: &str = "
    size = [1, 1]
    texture.song.file = 'song.wav'
    target.out.format = 'rgba32f'
    uniforms = { uBass = 'song.bass', uOthers = ['song.middle', 'song.treble', 'song.beat'] }
    pass = [{ fragment = 'a.frag', target = 'out' }, { fragment = 'show.frag' }]";

fn sound(seconds: u32, sample: impl Fn(f32) -> f32) -> Sound {
    Sound::of(RATE, (0..seconds * RATE).map(|index| [sample(index as f32 / RATE as f32); 2]))
}

/// A second each of 80 Hz, 1 kHz and 8 kHz, each quieter than the last, then one of silence.
fn three_tones(time: f32) -> f32 {
    let (hertz, amplitude) = [(80.0, 1.0), (1000.0, 0.4), (8000.0, 0.1), (0.0, 0.0)][time as usize];
    amplitude * (TAU * hertz * time.fract()).sin() * (time.fract().min(1.0 - time.fract()) * 100.0).min(1.0)
}

/// A kick at 0.25 s and every half second after, over a steady chord.
fn drums(time: f32) -> f32 {
    let age = (time + 0.25) % 0.5;
    let kick = (TAU * 60.0 * age).sin() * (-20.0 * age).exp();
    0.5 * kick + 0.1 * (TAU * 440.0 * time).sin() + 0.1 * (TAU * 660.0 * time).sin()
}

#[test]
fn each_band_spans_its_whole_range_however_quiet_the_file() {
    let code = shader4("uniform float uBass; uniform vec3 uOthers;", "vec4(uBass, uOthers)");
    let folder = Folder::with(&[("a.frag", &code), ("show.frag", &flat(RED))]);
    for gain in [0.8, 0.02] {
        let song = sound(4, |time| gain * three_tones(time));
        Sound::write_wav(&[&song], 0.0..4.0, None, &mut std::fs::File::create(folder.path("song.wav")).unwrap())
            .unwrap();
        // The sound loops, so 5.6 s is in its second tone.
        for (time, expected) in
            [("0.6", [1, 0, 0, 0]), ("5.6", [0, 1, 0, 0]), ("2.6", [0, 0, 1, 0]), ("3.6", [0, 0, 0, 0])]
        {
            let found = folder.values(PROJECT, "out", &["--time", time])[0];
            let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected as f32).abs() < 0.03);
            assert!(is_near, "{found:?} at {time} s, with a gain of {gain}");
        }
    }
}

#[test]
fn a_beat_peaks_at_each_kick_and_is_gone_before_the_next() {
    // It is longer than the number of moments that its range is found from.
    let mut rhythm = FileRhythm::new(sound(10, drums).into());
    for kick in (1..20).map(|nth| 0.25 + 0.5 * f64::from(nth)) {
        let mut peak = |of: fn(&Rhythm) -> f32| {
            (-1..4).map(|frame| of(&rhythm.at(kick + f64::from(frame) / 60.0))).fold(0.0, f32::max)
        };
        assert!(peak(|now| now.beat()) > 0.99 && peak(|now| now.level(Band::Bass)) > 0.95, "at {kick} s");
        let before = rhythm.at(kick - 0.08);
        assert!(before.beat() == 0.0 && before.level(Band::Bass) < 0.05, "before {kick} s");
    }
}

#[test]
fn playing_and_seeking_give_the_same_values() {
    let song = std::sync::Arc::new(sound(2, drums));
    let (mut played, mut sought) = (FileRhythm::new(song.clone()), FileRhythm::new(song));
    let values = |rhythm: &mut FileRhythm, frame: i32| {
        let now = rhythm.at(f64::from(frame) / 47.0);
        [now.level(Band::Bass), now.level(Band::Middle), now.beat()]
    };
    let forwards: Vec<_> = (0..97).map(|frame| values(&mut played, frame)).collect();
    for frame in (0..97).map(|nth| nth * 40 % 97) {
        assert_eq!(values(&mut sought, frame), forwards[frame as usize]);
    }
}

#[test]
fn a_microphone_finds_its_range_as_it_listens() {
    let heard: Vec<_> = (0..3 * RATE).map(|index| 0.05 * drums(index as f32 / RATE as f32)).collect();
    let mut rhythm = LiveRhythm::default();
    let frames: Vec<_> = (15..90).map(|frame| rhythm.after(&heard[..frame * 1470], frame as u64)).collect();
    // The last second, at 30 frames a second, has two kicks.
    let beats: Vec<_> = frames[45..].iter().map(|now| now.beat()).collect();
    assert_eq!(beats.windows(2).filter(|pair| pair[0] == 0.0 && pair[1] > 0.8).count(), 2, "{beats:?}");
    let bass = || frames[45..].iter().map(|now| now.level(Band::Bass));
    assert!(bass().any(|level| level > 0.9) && bass().any(|level| level < 0.05));
}
