//! The commands.

mod arguments;
mod check;
mod doctor;
mod new;
mod render;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::app;
use crate::playground::Build;
use arguments::{Cli, Command};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    Fault = 1,
    WrongCall = 2,
}

impl Status {
    fn of(build: &Build) -> Self {
        // Only a fault in `--set` has no file.
        let errors = build.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        errors
            .map(|error| if error.file.is_some() { Self::Fault } else { Self::WrongCall })
            .max()
            .unwrap_or(Self::Success)
    }
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        Some(Command::New(arguments)) => new::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Doctor) => Ok(doctor::run()),
        None => cli.window.settings().and_then(|settings| Err(app::run(settings))),
    };
    let status = outcome.unwrap_or_else(|error| {
        error.print();
        Status::Fault
    });
    ExitCode::from(status as u8)
}

/// Writes a line of results. A reader that has seen enough, such as `head`, is no fault.
fn output(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}
