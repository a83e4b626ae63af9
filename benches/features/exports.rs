//! Each export, beside drawing alone plus its encoder alone.

use std::path::Path;
use std::time::Duration;

use glam::{UVec2, uvec2};
use rayon::prelude::*;
use shaderpad::gl::Context;

use crate::floor::{Bare, median, timed};
use crate::harness::Display;
use crate::{PEER, SHADERPAD, beside, run};

const SHADER: &str = "#version 330 core
uniform vec2 u_resolution;
uniform float u_time;
out vec4 outColor;
void main() {
    vec2 p = gl_FragCoord.xy / u_resolution - 0.5;
    outColor = vec4(0.5 + 0.5 * cos(u_time + 20.0 * length(p) + 9.0 * p.xyx + vec3(0.0, 2.0, 4.0)), 1.0);
}
";
const TO_YUV: &str = "-vf scale=out_color_matrix=bt709";

/// With the settings that shaderpad uses.
pub fn encode(format: &str, size: UVec2, rgba: &[u8]) -> Vec<u8> {
    let (mut file, mut rgb) = (Vec::new(), vec![[0; 3]; rgba.len() / 4]);
    rgb.iter_mut().zip(rgba.as_chunks().0).for_each(|(to, &[r, g, b, _])| *to = [r, g, b]);
    match format {
        "png" => {
            let mut encoder = png::Encoder::new(&mut file, size.x, size.y);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_compression(png::Compression::Fast);
            encoder.write_header().unwrap().write_image_data(rgb.as_flattened()).unwrap();
        }
        "jpg" => {
            let mut encoder = jpeg_encoder::Encoder::new(&mut file, 90);
            encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::R_4_4_4);
            encoder.encode(rgb.as_flattened(), size.x as u16, size.y as u16, jpeg_encoder::ColorType::Rgb).unwrap();
        }
        _ => unreachable!(),
    }
    file
}

/// An EXR's floor needs the real floats, so it writes again what shaderpad wrote.
fn rewrite_exr(folder: &Path, frames: usize) -> Duration {
    use exr::prelude::*;
    let path = |frame: usize| folder.join(format!("out/{frame}.exr"));
    let images: Vec<_> = (0..frames).map(|frame| read_first_flat_layer_from_file(path(frame)).unwrap()).collect();
    timed(|| images.par_iter().enumerate().for_each(|(frame, image)| image.write().to_file(path(frame)).unwrap()))
}

fn bytes_in(folder: &Path) -> f64 {
    let pictures = folder
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|ending| ending == "png"));
    pictures.map(|entry| entry.metadata().unwrap().len() as f64).sum()
}

fn peer(folder: &Path, size: UVec2) -> String {
    let (display, own) = (Display::new((64, 64)), tempfile::tempdir().unwrap());
    let mut command = display.command(PEER);
    let arguments = format!("-w {} -h {} --headless --noncurses -E sequence,0,1,60", size.x, size.y);
    command.arg(folder.join("a.frag")).args(arguments.split(' ')).current_dir(&own);
    let time = median([timed(|| drop(command.output().unwrap()))]);
    format!("{time:.0}, with {:.1} times the bytes", bytes_in(own.path()) / bytes_in(&folder.join("out")))
}

pub fn measure(gl: &Context, with_peer: bool, wanted: impl Fn(&str) -> bool) {
    println!("\n| export | 608x342 | {PEER} | 1920x1080 | {PEER} |\n|{}", "---|".repeat(5));
    for (name, output, frames, ffmpeg) in [
        ("60 PNG frames", "out/%d.png", 60, String::new()),
        ("60 JPEG frames", "out/%d.jpg", 60, String::new()),
        ("6 EXR frames", "out/%d.exr", 6, String::new()),
        ("60 raw frames", "-", 60, String::new()),
        ("60 frames of MP4", "a.mp4", 60, format!("{TO_YUV} -pix_fmt yuv420p -c:v libx264 -preset veryfast -crf 18")),
        (
            "20 frames of WebM",
            "a.webm",
            20,
            format!("{TO_YUV} -pix_fmt yuv420p -c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -cpu-used 5"),
        ),
        ("20 frames of ProRes", "a.mov", 20, format!("{TO_YUV} -pix_fmt yuv422p10le -c:v prores_ks -profile:v hq")),
        (
            "20 frames of GIF",
            "a.gif",
            20,
            "-lavfi split[a][b];[a]palettegen[p];[b][p]paletteuse=diff_mode=rectangle".into(),
        ),
    ] {
        let cells = |size: UVec2| {
            let (folder, bare, format) =
                (tempfile::tempdir().unwrap(), Bare::new(gl, size), output.rsplit('.').next().unwrap());
            let (folder, side) = (folder.path(), format!("{}x{}", size.x, size.y));
            std::fs::write(folder.join("a.frag"), SHADER).unwrap();
            let once = |_| {
                let time =
                    run(folder, SHADERPAD, &format!("render a.frag --size {side} --frames 0..{frames} -o {output}"));
                let start = run(folder, SHADERPAD, "doctor");
                let (shader, mut all) = (bare.compile(SHADER), Vec::new());
                let draw = |frame: usize| (bare.draw(&shader, frame as f64 / 60.0), bare.read()).1;
                let drawing = timed(|| (0..frames).for_each(|frame| drop(draw(frame))));
                all.extend((0..frames).map(draw));
                let write = |(frame, rgba): (usize, &Vec<u8>)| {
                    std::fs::write(folder.join(frame.to_string()), encode(format, size, rgba)).unwrap()
                };
                let encoding = match format {
                    "-" => Duration::ZERO,
                    "png" | "jpg" => timed(|| all.par_iter().enumerate().for_each(write)),
                    "exr" => rewrite_exr(folder, frames),
                    _ => {
                        std::fs::write(folder.join("raw"), all.concat()).unwrap();
                        run(
                            folder,
                            "ffmpeg",
                            &format!(
                                "-y -f rawvideo -pix_fmt rgb0 -s {side} -framerate 50 -i raw {ffmpeg} floor.{format}"
                            ),
                        )
                    }
                };
                (time, start + drawing + encoding)
            };
            let (times, floors): (Vec<_>, Vec<_>) = (0..5).map(once).unzip();
            let peer = (with_peer && format == "png").then(|| peer(folder, size));
            format!("{} | {}", beside(median(times), median(floors)), peer.unwrap_or_default())
        };
        if wanted(name) {
            println!("| {name} | {} |", [uvec2(608, 342), uvec2(1920, 1080)].map(cells).join(" | "));
        }
    }
}
