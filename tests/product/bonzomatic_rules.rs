//! What Bonzomatic gives its shaders.

use crate::dialects::FIFTH;
use crate::folder::*;

fn entry(declarations: &str, value: &str) -> Folder {
    let code = format!(
        "#version 410 core\nuniform float fGlobalTime;\n{declarations}\nin vec2 out_texcoord;\nout vec4 color;\n\
        void main() {{ color = {value}; }}"
    );
    Folder::with(&[("a.glsl", &code)])
}

/// In mono, at 44,100 samples a second.
pub fn write_wav(folder: &Folder, name: &str, seconds: u32, sample: impl Fn(u32) -> f64) {
    let length = 2 * 44_100 * seconds;
    let format = [16, 1 << 16 | 1, 44_100, 88_200, 16 << 16 | 2].map(u32::to_le_bytes);
    let mut bytes =
        [b"RIFF", &(36 + length).to_le_bytes()[..], b"WAVEfmt ", format.as_flattened(), b"data", &length.to_le_bytes()]
            .concat();
    bytes.extend((0..length / 2).flat_map(|index| ((sample(index) * 32767.0).round() as i16).to_le_bytes()));
    folder.write(name, bytes);
}

/// A sine of amplitude 0.5 in the middle of a bin.
pub fn tone(bin: u32, index: u32) -> f64 {
    0.5 * (std::f64::consts::TAU * f64::from(bin) * f64::from(index) / 2048.0).sin()
}

/// Raw, smoothed and integrated. The sound is a second in bin 100, and then a second in bin 900.
fn spectra() -> Folder {
    let folder = entry(
        "uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated;\n#define AT(t) texelFetch(t, int(gl_FragCoord.x), 0).r",
        "vec4(AT(texFFT) / 2, AT(texFFTSmoothed) / 2, AT(texFFTIntegrated) / 255, 1)",
    );
    write_wav(&folder, "a.wav", 2, |index| tone(if index < 44_100 { 100 } else { 900 }, index));
    folder
}

#[test]
fn the_spectra_are_linear_and_raw_smoothed_and_integrated_apart() {
    let folder = spectra();
    let at =
        |time: &str, fps: &str| folder.render(&["a.glsl", "a.wav", "--size", "1024x1", "--time", time, "--fps", fps]);
    // A window takes 2.8 frames to fill, so a tone counts from about 0.9 frames after it starts. The smoothing that is
    // integrated lags by 1.5 more.
    let steady = at("1", "60");
    assert_near(steady.pixel(100, 0), [128, 128, 58]);
    assert_eq!([99, 101, 900].map(|bin| steady.pixel(bin, 0)[0]), [0; 3]);
    let (later, left) = (at("1.2", "60"), 0.9f64.powf(12.0 - 0.9));
    assert_near(later.pixel(100, 0), bytes([0.0, left / 2.0, 60.0 / 255.0]));
    assert_near(later.pixel(900, 0), bytes([0.5, (1.0 - left) / 2.0, 9.6 / 255.0]));
    assert_near(at("1.2", "20").pixel(100, 0), later.pixel(100, 0));
}

#[test]
fn a_sound_that_a_project_puts_in_keeps_the_linear_spectrum() {
    let folder = spectra();
    folder.write("a.glsl.toml", "import = 'a.glsl'\n[texture.sound]\nfile = 'a.wav'");
    folder.write("config.json", r#"{ "rendering": { "fftAmplification": 0.4, }, }"#);
    assert_near(folder.render(&["a.glsl", "--size", "1024x1", "--time", "1"]).pixel(100, 0), [51, 51, 23]);
}

#[test]
fn the_integrated_spectrum_wraps_at_1024() {
    let folder = entry("uniform sampler1D texFFTIntegrated;", "vec4(texelFetch(texFFTIntegrated, 0, 0).r / 1024)");
    // A constant 0.5 is 2 in bin 0, so ten seconds add 1,200, less the lag.
    write_wav(&folder, "a.wav", 1, |_| 0.5);
    assert_near(folder.color(&["a.glsl", "a.wav", "--time", "10"]), bytes([(1200.0 - 4.8 - 1024.0) / 1024.0; 3]));
}

#[test]
fn textures_are_srgb_and_top_row_first_wherever_they_are_found() {
    let folder = entry("uniform sampler2D texWall;", "texture(texWall, out_texcoord)");
    let check = |arguments: &[&str]| {
        let picture = folder.render(&[arguments, &["--size", "2x2"]].concat());
        picture.assert_is(|_, y| if y == 0 { [55; 3] } else { [255; 3] });
    };
    let paint = |name: &str| {
        folder.write(name, "");
        folder.paint(name, (2, 2), |_, y| opaque([if y == 0 { 128 } else { 255 }; 3]));
    };
    paint("textures/my wall.png");
    check(&["a.glsl", "texWall=textures/my wall.png"]);
    folder.write("config.json", r#"{ "textures": { "texWall": "textures\\my wall.png", }, }"#);
    check(&["a.glsl"]);
    folder.write("config.json", "{}");
    paint("media/wall.png");
    check(&["a.glsl"]);
    image::Rgb32FImage::from_pixel(1, 1, [0.5; 3].into()).save(folder.path("a.hdr")).unwrap();
    assert_near(folder.color(&["a.glsl", "texWall=a.hdr"]), [128; 3]);
}

#[test]
fn the_previous_frame_is_opaque_and_is_not_srgb() {
    let folder = entry(
        "uniform sampler2D texPreviousFrame;\n#define LAST texture(texPreviousFrame, out_texcoord)",
        "vec4(LAST.r + 20. / 255, LAST.a, 0, 0.25)",
    );
    assert_eq!(folder.color(&["a.glsl"]), [20, 255, 0]);
    assert_eq!(folder.color(&[&["a.glsl"], &FIFTH[..]].concat()), [100, 255, 0]);
}

#[test]
fn a_discarded_pixel_shows_its_background() {
    let folder = entry("vec4 none() { if (fGlobalTime < 9) discard; return vec4(1); }", "none()");
    assert_near(folder.color(&["a.glsl"]), bytes([0.08, 0.18, 0.18]));
}
