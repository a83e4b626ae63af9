//! What windows and their peers say to each other. Every path is absolute.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PixelValues;
use super::channel::Message;

#[derive(Debug, Deserialize, Serialize)]
pub enum ToWindow {
    /// It gets one [`FromWindow::Reply`] with the same number.
    Call(u64, Call),
    /// A request of the Debug Adapter Protocol. After the first one, a click on the picture debugs that pixel in the
    /// editor.
    Debug(Value),
    /// An editor's text of a file. With none, the file has been saved or closed.
    Unsaved { path: PathBuf, text: Option<String> },
    /// The files for which the peer wants [`FromWindow::PixelValues`].
    Watch(Vec<PathBuf>),
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Call {
    Status,
    Get(String),
    /// The reply has a `LiveValue` for each of these uniforms, or null.
    Describe(Vec<String>),
    /// `NAME=VALUE`, as `--set` takes it.
    Set(String),
    Seek(f64),
    Restart,
    SetPlaying(bool),
    Open(PathBuf),
    Screenshot(PathBuf),
    Save,
    /// It gets a reply only if it is refused.
    Quit,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum FromWindow {
    /// Sent first, and again whenever it changes.
    Info(WindowInfo),
    Reply(u64, Result<Value, Refusal>),
    /// A response or an event of the Debug Adapter Protocol.
    Debug(Value),
    /// `None` once no pixel is selected.
    PixelValues(Option<PixelValues>),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Refusal {
    /// The call has a wrong name or value.
    WrongCall(String),
    Failed(String),
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct WindowInfo {
    pub process: u32,
    /// The file that was opened. `None` while there is only the gallery.
    pub file: Option<PathBuf>,
    /// The project file, and the shaders and includes of the last good build.
    pub sources: Vec<PathBuf>,
}

impl WindowInfo {
    pub fn reads(&self, path: &Path) -> bool {
        self.file.iter().chain(&self.sources).any(|own| own == path)
    }
}

impl Message for ToWindow {
    fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Unsaved { path, .. }, Self::Unsaved { path: other, .. }) => path == other,
            (Self::Watch(_), Self::Watch(_)) => true,
            _ => false,
        }
    }
}

impl Message for FromWindow {
    fn replaces(&self, earlier: &Self) -> bool {
        matches!((self, earlier), (Self::Info(_), Self::Info(_)) | (Self::PixelValues(_), Self::PixelValues(_)))
    }
}
