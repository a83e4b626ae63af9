//! Draws frames with no window, and writes them as images, video or sound.

mod checkpoints;
mod compare;
mod format;
mod job;
mod offline;
mod pixels;
mod screenshot;
mod shot;
mod snapshot;
mod source;
mod still;
mod video;

pub use checkpoints::CheckpointFolder;
pub use compare::{Verdict, test};
pub use format::Format;
pub use job::{DEFAULT_QUALITY, Job, Moments};
pub use offline::{Event, OfflineRenderer};
pub use pixels::{Band, Depth, Layout, Rows};
pub use screenshot::{screenshot_format, write_screenshot};
pub use shot::{MAX_POSTER_SIDE, Shot};
pub use snapshot::WindowSnapshot;
pub use source::ExportSource;
pub use still::png;
