//! The latest image from a camera, through ffmpeg.

use std::io::Read;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use glam::UVec2;
use image::RgbaImage;

use crate::asset::ffmpeg::{self, Running};

const START_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Latest {
    unseen: Option<RgbaImage>,
    ended: bool,
}

/// The camera is on for as long as this lives.
pub struct Webcam {
    running: Running,
    latest: Arc<(Mutex<Latest>, Condvar)>,
}

impl Webcam {
    /// Waits for the first image.
    pub fn start(device: u32, UVec2 { x: width, y: height }: UVec2) -> Result<Self, String> {
        let filters = format!("scale={width}:{height}:force_original_aspect_ratio=increase,crop={width}:{height}");
        let mut command = ffmpeg::command("ffmpeg")?;
        ffmpeg::add_raw_output(command.args(input(device)?), &filters, "rgba");
        let (running, mut output) = Running::start(&mut command)?;
        let latest = Arc::new((Mutex::new(Latest::default()), Condvar::new()));
        let shared = latest.clone();
        std::thread::spawn(move || {
            let mut ended = false;
            while !ended {
                let mut image = RgbaImage::new(width, height);
                ended = output.read_exact(&mut image).is_err();
                let mut latest = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                if ended {
                    latest.ended = true
                } else {
                    latest.unseen = Some(image)
                }
                shared.1.notify_all();
            }
        });
        let guard = latest.0.lock().unwrap_or_else(PoisonError::into_inner);
        let waited =
            latest.1.wait_timeout_while(guard, START_PATIENCE, |latest| latest.unseen.is_none() && !latest.ended);
        if waited.is_ok_and(|(_, wait)| wait.timed_out()) {
            return Err("the camera gave no picture".into());
        }
        Ok(Self { running, latest })
    }

    pub fn has_ended(&self) -> bool {
        self.latest.0.lock().unwrap_or_else(PoisonError::into_inner).ended
    }

    /// `None` if there is none since the last call.
    pub fn take(&mut self) -> Result<Option<RgbaImage>, String> {
        let mut latest = self.latest.0.lock().unwrap_or_else(PoisonError::into_inner);
        match latest.unseen.take() {
            None if latest.ended => Err(self.running.finish().err().unwrap_or("the camera has stopped".into())),
            image => Ok(image),
        }
    }
}

fn input(device: u32) -> Result<Vec<String>, String> {
    let (system, name): (&[&str], _) = if cfg!(target_vendor = "apple") {
        (&["avfoundation", "-framerate", "30"], format!("{device}:none"))
    } else if cfg!(windows) {
        // DirectShow knows its cameras only by name.
        let listing =
            ffmpeg::command("ffmpeg")?.args(["-v", "info", "-list_devices", "1", "-f", "dshow", "-i", "none"]).output();
        let listing = listing.map(|output| String::from_utf8_lossy(&output.stderr).into_owned()).unwrap_or_default();
        let name = directshow_cameras(&listing).nth(device as usize).ok_or(format!("there is no camera {device}"))?;
        (&["dshow"], format!("video={name}"))
    } else {
        (&["v4l2"], format!("/dev/video{device}"))
    };
    Ok([&["-f"], system, &["-i", &name]].concat().into_iter().map(Into::into).collect())
}

/// ffmpeg 4 lists the cameras first, under a heading. Later versions write `(video)` after each.
fn directshow_cameras(listing: &str) -> impl Iterator<Item = &str> {
    let has_headings = listing.contains("DirectShow video devices");
    let lines = listing.lines().take_while(|line| !line.contains("DirectShow audio devices"));
    let cameras =
        lines.filter(move |line| !line.contains("Alternative name") && (has_headings || line.contains("(video")));
    cameras.filter_map(|line| line.split('"').nth(1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn cameras_are_found_in_the_listings_of_old_and_new_versions() {
        let old = "[dshow] DirectShow video devices (some may be both)\n[dshow]  \"Front\"\n[dshow]     Alternative name \"@a\"\n\
                   [dshow]  \"Back\"\n[dshow] DirectShow audio devices\n[dshow]  \"Microphone\"\n";
        let new = "[dshow] \"Front\" (video)\n[dshow]   Alternative name \"@a\"\n[dshow] \"Microphone\" (audio)\n\
                   [dshow] \"Back\" (video, audio)\n";
        for listing in [old, new] {
            assert_eq!(super::directshow_cameras(listing).collect::<Vec<_>>(), ["Front", "Back"]);
        }
    }
}
