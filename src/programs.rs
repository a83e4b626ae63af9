//! Other programs that we run: how to start them, and how the user can install them.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

/// A command for a program that works out of sight.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new(program);
    // With no console of ours to share, it would open one.
    #[cfg(windows)]
    if !std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

/// A command for a program with a window of its own. Ctrl-C in our terminal does not reach it.
pub fn detached(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

/// The names under which each system's package manager has some programs.
pub struct Packages {
    pub apt: &'static str,
    pub winget: &'static str,
    pub brew: &'static str,
}

impl Packages {
    pub fn advice(&self) -> String {
        let command = if cfg!(windows) {
            format!("winget install {}", self.winget)
        } else if cfg!(target_vendor = "apple") {
            format!("brew install {}", self.brew)
        } else {
            format!("apt install {}", self.apt)
        };
        format!("install it, as with `{command}`")
    }
}
