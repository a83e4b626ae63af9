//! The commands.

mod arguments;
mod check;
mod convert;
mod ctl;
mod debug;
mod doctor;
mod generate;
mod new;
mod offline;
mod render;
mod replay;
mod supervise;
mod test;
#[cfg(any(windows, test))]
mod wildcards;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::app;
use crate::diagnostic::Diagnostic;
use crate::playground::Build;
use crate::server::{dap, lsp};
use arguments::{Cli, Command};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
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
    crate::gl::avoid_llvmpipe_shortcut();
    let cli = Cli::parse();
    #[cfg(windows)]
    let cli = wildcards::expand_files(cli);
    let work = |command| match command {
        Command::New(arguments) => new::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Probe { follow, probing } => debug::run(&follow, Some(&probing)),
        Command::Trace(follow) => debug::run(&follow, None),
        Command::Ctl(arguments) => Ok(ctl::run(arguments)),
        Command::Completions { shell } => generate::completions(shell),
        Command::Man { dir } => generate::man(dir.as_deref()),
        Command::Schema => generate::schema(),
        Command::Lsp { driver: true, .. } => lsp::run_driver_process(),
        Command::Lsp { .. } => Ok(if lsp::run() { Status::Success } else { Status::Fault }),
        Command::Dap => {
            dap::serve();
            Ok(Status::Success)
        }
        Command::Doctor => Ok(doctor::run()),
    };
    let outcome = match cli.command {
        None => cli.window.settings().and_then(|settings| Err(app::run(settings))),
        Some(command) => {
            let thread = std::thread::Builder::new().stack_size(crate::gl::STACK_BYTES).spawn(move || work(command));
            thread
                .map_err(Diagnostic::error)
                .and_then(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        }
    };
    let status = outcome.unwrap_or_else(|error| {
        error.print();
        Status::Fault
    });
    ExitCode::from(status as u8)
}

fn wrong_call(cause: String) -> Result<Status, Diagnostic> {
    Diagnostic::error(cause).print();
    Ok(Status::WrongCall)
}

/// Writes a line of results. A reader that has seen enough, such as `head`, is no fault.
fn output(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}
