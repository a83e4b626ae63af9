//! `shaderpad completions`, `man` and `schema`: files for other programs.

use std::io::Write;
use std::path::Path;

use clap::CommandFactory;

use super::Status;
use super::arguments::Cli;
use crate::diagnostic::Diagnostic;
use crate::files::cannot_write;

fn print(bytes: &[u8]) -> Result<Status, Diagnostic> {
    match std::io::stdout().write_all(bytes) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(cannot_write("-".as_ref(), error)),
        _ => Ok(Status::Success),
    }
}

pub fn completions(shell: clap_complete::Shell) -> Result<Status, Diagnostic> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    print(&script)
}

pub fn man(folder: Option<&Path>) -> Result<Status, Diagnostic> {
    let Some(folder) = folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page).map_err(Diagnostic::error)?;
        return print(&page);
    };
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
    written.map(|()| Status::Success).map_err(|error| cannot_write(folder, error))
}

pub fn schema() -> Result<Status, Diagnostic> {
    print(crate::project::schema::text().as_bytes())
}
