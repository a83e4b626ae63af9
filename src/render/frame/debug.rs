//! The debugger's query about a frame, and its result.

use std::sync::Arc;

use glam::{UVec2, UVec3};

use crate::diagnostic::Diagnostic;
use crate::glsl::instrument::{Goal, Instrumented};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DebugSubject {
    /// A pixel of what the pass draws into.
    Pixel(UVec2),
    /// A vertex and its instance.
    Vertex(UVec2),
    Invocation(UVec3),
}

/// A query is about a pass's last iteration, and its first face or layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugQuery {
    pub pass: usize,
    pub subject: Option<DebugSubject>,
    /// Whether to find what the other passes write at the subject's place.
    pub every_pass: bool,
    /// What to record for the subject.
    pub recorded: Vec<Goal>,
    /// What to compute for every pixel, as a debug image.
    pub image: Option<Goal>,
    /// Whether only the recordings matter. The picture is then left undrawn and no colour is found, so the driver
    /// need not finish compiling the plain shader.
    pub skips_picture: bool,
}

impl DebugQuery {
    pub(crate) fn concerns(&self, pass: usize) -> bool {
        pass == self.pass || self.every_pass && matches!(self.subject, Some(DebugSubject::Pixel(_)))
    }
}

pub struct DebugRecording {
    pub code: Arc<Instrumented>,
    pub records: Vec<[u32; 4]>,
    /// Whether there was no room for more.
    pub is_cut: bool,
}

/// An image of four words a pixel, bottom row first.
pub struct DebugImage {
    pub goal: Goal,
    pub size: UVec2,
    pub pixels: Vec<[u32; 4]>,
    /// For faults, `pixels` is page 0. These are the other pages that have any, each with its number.
    pub further_pages: Vec<(usize, Vec<[u32; 4]>)>,
    pub code: Option<Arc<Instrumented>>,
}

#[derive(Default)]
pub struct DebugResult {
    /// Whether the pass was run.
    pub captured: bool,
    /// Each pass that draws, with what it wrote, if anything.
    pub colors: Vec<(usize, Option<serde_json::Value>)>,
    pub recordings: Vec<(Goal, Arc<DebugRecording>)>,
    pub image: Option<DebugImage>,
    pub notes: Vec<Diagnostic>,
}

impl DebugResult {
    pub fn color(&self, pass: usize) -> Option<&serde_json::Value> {
        self.colors.iter().find(|(index, _)| *index == pass)?.1.as_ref()
    }

    pub fn recording(&self, goal: &Goal) -> Option<&Arc<DebugRecording>> {
        self.recordings.iter().find(|(known, _)| known == goal).map(|(_, recording)| recording)
    }
}
