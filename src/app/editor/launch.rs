//! Commands that start an editor apart from our own terminal. `words` are a program and its arguments.

use std::ffi::OsString;
use std::io;
use std::process::Command;

#[cfg(not(target_vendor = "apple"))]
fn command(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// For an editor with a window of its own.
pub fn detached(words: &[OsString]) -> Command {
    let mut command = crate::programs::detached(&words[0]);
    command.args(&words[1..]);
    command
}

#[cfg(all(unix, not(target_vendor = "apple")))]
pub fn in_terminal(words: &[OsString]) -> io::Result<Command> {
    /// Each with the argument that precedes a command.
    const TERMINALS: [(&str, &str); 6] = [
        ("x-terminal-emulator", "-e"),
        ("gnome-terminal", "--"),
        ("konsole", "-e"),
        ("alacritty", "-e"),
        ("kitty", "--"),
        ("xterm", "-e"),
    ];
    let preferred = std::env::var("TERMINAL").unwrap_or_default();
    let mut terminals = [(preferred.as_str(), "-e")].into_iter().chain(TERMINALS);
    Ok(match terminals.find(|(name, _)| which::which(name).is_ok()) {
        Some((name, argument)) => detached(&[&[name.into(), argument.into()], words].concat()),
        // With no terminal of its own to be had, the editor takes over ours.
        None => command(words),
    })
}

#[cfg(windows)]
pub fn in_terminal(words: &[OsString]) -> io::Result<Command> {
    let mut command = command(words);
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NEW_CONSOLE,
    );
    Ok(command)
}

/// The user's terminal opens a `.command` file. Unlike AppleScript, that needs no permission.
#[cfg(target_vendor = "apple")]
pub fn in_terminal(words: &[OsString]) -> io::Result<Command> {
    Ok(detached(&["/usr/bin/open".into(), write_script(words)?.into()]))
}

/// Writes a script that deletes itself and runs `words`.
#[cfg(any(target_vendor = "apple", all(test, unix)))]
fn write_script(words: &[OsString]) -> io::Result<std::path::PathBuf> {
    use std::io::Write;
    use std::os::unix::{ffi::OsStrExt, fs::PermissionsExt};

    let line = shlex::bytes::try_join(words.iter().map(|word| word.as_bytes())).map_err(io::Error::other)?;
    let permissions = std::fs::Permissions::from_mode(0o700);
    let mut script = tempfile::Builder::new().suffix(".command").permissions(permissions).tempfile()?;
    script.write_all(&[b"#!/bin/sh\nrm -- \"$0\"\nexec ", &line[..], b"\n"].concat())?;
    Ok(script.keep()?.1)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_script_passes_each_word_as_it_is_and_deletes_itself() {
        let words = ["printf", "%s|", "+call cursor(7,12)", "/a b/$(x)`y`'é\"\n\\.frag"];
        let script = write_script(&words.map(OsString::from)).unwrap();
        let output = Command::new("sh").arg(&script).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{}|{}|", words[2], words[3]));
        assert!(!script.exists());
    }
}
