//! `shaderpad ctl`: controls the open window.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::arguments::number;
use super::{Status, output};
use crate::diagnostic::Diagnostic;
use crate::export::screenshot_format;
use crate::project::Override;
use crate::server::socket::{Call, FromWindow, Refusal, ToWindow, Window, find_window};

#[derive(Args)]
pub struct Ctl {
    /// With several windows, control the one that has this file open or uses it
    #[arg(long, value_name = "FILE", global = true)]
    file: Option<PathBuf>,
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Print the open file, the clock and the messages
    Status,
    /// Print the value of a control or a built-in uniform
    Get {
        /// Such as uGain, blur:uRadius or main.eye
        name: String,
    },
    /// Tune a control: uGain=0.5, uTint=1,0.5,0, or blur:uRadius=2
    Set {
        #[arg(value_name = "NAME=VALUE", value_parser = |text: &str| text.parse::<Override>().map(|_| text.to_owned()))]
        assignment: String,
    },
    /// Move the clock to this time
    Time {
        #[arg(allow_negative_numbers = true, value_parser = |text: &str| number(text, 0.0, 1e9))]
        seconds: f64,
    },
    /// Start the clock
    Play,
    /// Stop the clock
    Pause,
    /// Go back to time 0, and clear any simulation
    Restart,
    /// Show another project or shader in the window
    Open {
        #[arg(value_name = "FILE")]
        path: PathBuf,
    },
    /// Write the picture, at its full size, as .png or .jpg
    Screenshot {
        #[arg(value_parser = PathBufValueParser::new().try_map(|path| screenshot_format(&path).map(|_| path)))]
        out: PathBuf,
    },
    /// Save the tuned values into the project file
    Save,
    /// Close the window
    Quit,
}

/// The window has another working folder.
fn absolute(path: &Path) -> Result<PathBuf, Refusal> {
    let refuse = |cause: String| Refusal::WrongCall(format!("cannot use the path `{}`: {cause}", path.display()));
    let absolute = std::path::absolute(path).map_err(|error| refuse(error.to_string()))?;
    if absolute.to_str().is_none() {
        return Err(refuse("it is not valid Unicode".into()));
    }
    Ok(absolute)
}

fn command(window: &Window, verb: Verb) -> Result<Value, Refusal> {
    let quits = matches!(verb, Verb::Quit);
    let call = match verb {
        Verb::Status => Call::Status,
        Verb::Get { name } => Call::Get(name),
        Verb::Set { assignment } => Call::Set(assignment),
        Verb::Time { seconds } => Call::Seek(seconds),
        Verb::Play => Call::SetPlaying(true),
        Verb::Pause => Call::SetPlaying(false),
        Verb::Restart => Call::Restart,
        Verb::Open { path } => Call::Open(absolute(&path)?),
        Verb::Screenshot { out } => Call::Screenshot(absolute(&out)?),
        Verb::Save => Call::Save,
        Verb::Quit => Call::Quit,
    };
    window.sender.send(ToWindow::Call(0, call));
    for message in &window.messages {
        if let FromWindow::Reply(_, outcome) = message {
            return outcome;
        }
    }
    if quits {
        Ok(json!({ "quit": true }))
    } else {
        Err(Refusal::Failed("the window closed before it answered".into()))
    }
}

pub fn run(Ctl { file, verb }: Ctl) -> Status {
    let window = match find_window(file.as_deref()) {
        Ok(window) => window,
        Err(error) => {
            let message = error.to_string();
            let windows =
                error.windows().iter().map(|window| json!({ "file": window.file, "process": window.process }));
            output(json!({ "error": message.lines().next(), "windows": windows.collect::<Vec<_>>() }));
            Diagnostic::error(message).print();
            return Status::Fault;
        }
    };
    let (message, status) = match command(&window, verb) {
        Ok(result) => {
            output(result);
            return Status::Success;
        }
        Err(Refusal::WrongCall(message)) => (message, Status::WrongCall),
        Err(Refusal::Failed(message)) => (message, Status::Fault),
    };
    output(json!({ "error": message }));
    Diagnostic::error(message).print();
    status
}
