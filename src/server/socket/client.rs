//! The socket's client side, for `ctl` and the editor servers: finds windows, and connects to them.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use super::channel::{self, Sender};
use super::{Address, FromWindow, ToWindow, WindowInfo};
use crate::files;
use crate::project::ProjectPaths;

/// A window greets from a thread that does nothing else, so one that takes this long is suspended.
const GREETING_TIME: Duration = Duration::from_secs(2);

pub struct Window {
    /// As it was at the time of connecting.
    pub info: WindowInfo,
    pub sender: Sender<ToWindow>,
    /// It disconnects when the window closes or crashes.
    pub messages: Receiver<FromWindow>,
}

#[derive(Debug, thiserror::Error)]
pub enum NoWindow {
    #[error("no shaderpad window is open")]
    NoneOpen,
    #[error("the window of process {0} does not answer; it may be suspended")]
    Suspended(u32),
    #[error("no window has `{}` open{}", .0.display(), listed(.1))]
    NotOpen(PathBuf, Vec<WindowInfo>),
    #[error("several windows are open; choose one with `--file`{}", listed(.0))]
    Several(Vec<WindowInfo>),
    #[error("several windows use `{}`{}", .0.display(), listed(.1))]
    Ambiguous(PathBuf, Vec<WindowInfo>),
    #[error("cannot look for windows: {0}")]
    Unreachable(#[from] io::Error),
}

impl NoWindow {
    /// Those that its message lists.
    pub fn windows(&self) -> &[WindowInfo] {
        match self {
            Self::NotOpen(_, windows) | Self::Several(windows) | Self::Ambiguous(_, windows) => windows,
            _ => &[],
        }
    }
}

fn listed(windows: &[WindowInfo]) -> String {
    let line = |window: &WindowInfo| {
        let file = window.file.as_ref().map_or("the gallery".into(), |file| file.display().to_string());
        format!("\n  {file} (process {})", window.process)
    };
    windows.iter().map(line).collect()
}

/// Blocks until the window has greeted, which a suspended one never does. `None` if no window is there.
pub fn connect(address: &Address) -> Option<Window> {
    let (sender, mut incoming) = channel::open(address.connect().ok()?);
    let FromWindow::Info(info) = incoming.next()? else { return None };
    let (forward, messages) = crossbeam_channel::unbounded();
    std::thread::spawn(move || incoming.try_for_each(|message| forward.send(message).ok()));
    Some(Window { info, sender, messages })
}

/// The windows that answer, and the addresses of those that do not.
fn connect_to_all() -> io::Result<(Vec<Window>, Vec<Address>)> {
    let mut silent = Address::all()?;
    let (report, outcomes) = crossbeam_channel::unbounded();
    for address in silent.clone() {
        let report = report.clone();
        std::thread::spawn(move || drop(report.send((connect(&address), address))));
    }
    drop(report);
    let deadline = Instant::now() + GREETING_TIME;
    let mut windows = Vec::new();
    while let Ok((window, address)) = outcomes.recv_deadline(deadline) {
        silent.retain(|other| *other != address);
        windows.extend(window);
    }
    windows.sort_by_key(|window: &Window| (window.info.file.clone(), window.info.process));
    Ok((windows, silent))
}

/// The one window that has `file` open, or else the one that reads it. With no `file`, the only window.
pub fn find_window(file: Option<&Path>) -> Result<Window, NoWindow> {
    let (mut windows, silent) = connect_to_all()?;
    let infos = |windows: &[Window]| windows.iter().map(|window| window.info.clone()).collect::<Vec<_>>();
    if windows.is_empty() {
        return Err(silent.iter().find_map(Address::process).map_or(NoWindow::NoneOpen, NoWindow::Suspended));
    }
    let Some(file) = file else {
        return if windows.len() == 1 { Ok(windows.remove(0)) } else { Err(NoWindow::Several(infos(&windows))) };
    };
    let all = infos(&windows);
    let real = files::resolve(ProjectPaths::of(file).opened()).unwrap_or_default();
    let has_it_open = |window: &Window| window.info.file.as_ref() == Some(&real);
    if windows.iter().any(has_it_open) {
        windows.retain(has_it_open);
    } else {
        windows.retain(|window| window.info.reads(&real));
    }
    match windows.len() {
        0 => Err(NoWindow::NotOpen(file.into(), all)),
        1 => Ok(windows.remove(0)),
        _ => Err(NoWindow::Ambiguous(file.into(), infos(&windows))),
    }
}
