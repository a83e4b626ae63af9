//! `shaderpad doctor`.

use super::{Status, output};
use crate::app::{self, Editor};
use crate::gl::Headless;

pub fn run() -> Status {
    let devices = Headless::devices();
    let driver = Headless::new();
    let mut facts = vec![("shaderpad", env!("CARGO_PKG_VERSION").to_owned())];
    match &driver {
        Ok(Headless { gl, .. }) => {
            facts.extend(gl.description());
            if !devices.is_empty() {
                facts.push(("Devices", devices.join("\n")));
            }
            if gl.is_software() {
                facts.push(("Speed", "the CPU does the drawing; if there is a GPU, install its driver".into()));
            }
        }
        Err(error) => facts.push(("OpenGL", error.to_string())),
    }
    // Elsewhere a window needs nothing that can be missing.
    if cfg!(target_os = "linux") {
        facts.push((
            "Window",
            app::connect().map_or_else(
                |cause| format!("{cause}\n`render` and `check` work without one."),
                |_| "a display is there".into(),
            ),
        ));
    }
    facts.push(("Editor", Editor::find().map_or_else(|cause| cause, |editor| editor.name())));
    let ffmpeg = crate::asset::ffmpeg::command("ffmpeg")
        .and_then(|found| crate::asset::ffmpeg::command("ffprobe").map(|_| found));
    facts.push(("Video", ffmpeg.map_or_else(|lack| lack, |found| found.get_program().display().to_string())));
    facts.push((
        "HLSL",
        crate::dialect::hlsl_programs()
            .map_or_else(|lack| lack, |found| found.map(|path| path.display().to_string()).join(", ")),
    ));
    facts.push(("Sound", crate::input::devices::describe_sound()));
    facts.push(("MIDI", crate::input::devices::check_midi().err().unwrap_or("built in".into())));
    for (label, fact) in facts {
        output(format_args!("{label:<20}{}", fact.replace('\n', &format!("\n{:20}", ""))));
    }
    if driver.is_ok() { Status::Success } else { Status::Fault }
}
