//! Four seconds of music that join up into a loop.

use std::f32::consts::TAU;

use super::{Sound, random};

const RATE: u32 = 22_050;
const SECONDS: f32 = 4.0;
const STEP: f32 = 0.125;

fn sample(time: f32, noise: f32) -> f32 {
    let pitch = |semitones: i32| 220.0 * (semitones as f32 / 12.0).exp2();
    let fading = |age: f32, length: f32| (age / 0.004).min(1.0) * (1.0 - age / length).max(0.0).powi(2);
    let tone = |hertz: f32, age: f32, overtones| {
        (1..=overtones).map(|nth: i32| (TAU * hertz * nth as f32 * age).sin() / (nth as f32).powf(1.6)).sum::<f32>()
    };
    let chord = |time: f32| [[0, 3, 7], [-4, 0, 3], [3, 7, 10], [-2, 2, 5]][time.rem_euclid(SECONDS) as usize % 4];
    let note = |steps_ago: i32| {
        let step = (time / STEP) as i32 - steps_ago;
        let (age, place) = (time - step as f32 * STEP, [0, 2, 4, 3, 5, 3, 4, 1][step.rem_euclid(8) as usize]);
        tone(pitch(chord(step as f32 * STEP)[place % 3] + 12 * (place / 3) as i32), age, 5) * fading(age, 3.0 * STEP)
    };
    let (beat, off_beat) = (time % 0.5, (time + 0.25) % 0.5);
    let kick = (TAU * (48.0 * beat + 3.0 * (1.0 - (-40.0 * beat).exp()))).sin() * fading(beat, 0.25);
    let bass = tone(pitch(chord(time)[0] - 12), time % 0.25, 3) * fading(time % 0.25, 0.25);
    0.25 * kick + 0.12 * bass + 0.07 * (0..3).map(note).sum::<f32>() + 0.1 * noise * fading(off_beat, 0.08)
}

pub fn beat() -> Sound {
    let mut seed = 1;
    Sound::of(
        RATE,
        (0..SECONDS as u32 * RATE).map(|index| [sample(index as f32 / RATE as f32, 2.0 * random(&mut seed) - 1.0); 2]),
    )
}
