//! Tells editors what each line computes for the selected pixel.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Viewer;
use crate::debug;
use crate::files::identity;
use crate::server::socket::{FileValues, FromWindow, LineOfValues, Peer, PeerId, PixelValues};

/// While the picture moves, the numbers change no faster than they can be read.
const SENDING_PERIOD: Duration = Duration::from_millis(250);

struct Editor {
    peer: Peer,
    /// The identities of the files that it shows.
    files: Vec<PathBuf>,
    sent: Option<PixelValues>,
}

#[derive(Default)]
pub struct Watchers {
    editors: Vec<Editor>,
    /// The request whose frame was last looked at, and when that was.
    sent: Option<(u64, Instant)>,
}

impl Viewer {
    pub(super) fn watch_files(&mut self, peer: Peer, files: &[PathBuf]) {
        let files = files.iter().map(|path| identity(path)).collect();
        match self.watchers.editors.iter_mut().find(|editor| editor.peer.id == peer.id) {
            Some(editor) => editor.files = files,
            None => self.watchers.editors.push(Editor { peer, files, sent: None }),
        }
        self.watchers.sent = None;
        self.find_watched_sources();
    }

    pub(super) fn stop_watching(&mut self, peer: PeerId) {
        self.watchers.editors.retain(|editor| editor.peer.id != peer);
        self.find_watched_sources();
    }

    /// Call after a build too.
    pub(super) fn find_watched_sources(&mut self) {
        self.session.watched_sources.clear();
        let (Some(pipeline), editors @ [_, ..]) = (&self.session.pipeline, &self.watchers.editors[..]) else { return };
        for pass in 0..pipeline.passes.len() {
            for source in pipeline.sources(pass).into_iter().filter(|source| source.label().is_none()) {
                let file = identity(&source.path);
                if editors.iter().any(|editor| editor.files.contains(&file)) {
                    self.session.watched_sources.push((pass, source.path.clone()));
                }
            }
        }
    }

    /// Returns when to be called again, if not at the next frame.
    pub(super) fn send_pixel_values(&mut self, now: Instant) -> Option<Instant> {
        let number = self.frames.shown_number;
        match self.watchers.sent {
            _ if self.watchers.editors.is_empty() => return None,
            Some((sent, _)) if sent == number => return None,
            Some((_, at)) if self.session.is_animating() && now < at + SENDING_PERIOD => {
                return Some(at + SENDING_PERIOD);
            }
            _ => self.watchers.sent = Some((number, now)),
        }
        let all = self.pixel_values();
        for editor in &mut self.watchers.editors {
            let mut own = all.clone();
            own.iter_mut().for_each(|own| own.files.retain(|file| editor.files.contains(&file.path)));
            own.take_if(|own| own.files.is_empty());
            if own != editor.sent {
                editor.peer.send(FromWindow::PixelValues(own.clone()));
                editor.sent = own;
            }
        }
        None
    }

    fn pixel_values(&self) -> Option<PixelValues> {
        let frame = self.frames.shown.as_ref()?;
        let query = frame.request.readback.debug_query.as_ref()?;
        let result = frame.readback.debug_result.as_ref()?;
        let mut files = Vec::new();
        for source in frame.request.pipeline.sources(query.pass) {
            let Some(recording) = result.recording(&debug::line_values_goal(&source.path)) else { continue };
            let lines = debug::line_values(recording, &source.path).into_iter().map(|(line, values)| LineOfValues {
                line,
                count: values.count,
                values: values.values.into_iter().map(|variable| (variable.name, variable.value)).collect(),
            });
            files.push(FileValues {
                path: identity(&source.path),
                text_hash: FileValues::hash_of(&source.text),
                lines: lines.filter(|line| !line.values.is_empty()).collect(),
            });
        }
        Some(PixelValues { pixel: self.session.debugging.selected_pixel?.to_array(), files })
    }
}
