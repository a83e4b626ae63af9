//! Frames drawn with no window's help, and written as pictures, video or sound.

mod compare;
mod format;
mod job;
mod pixels;
mod shot;
mod still;
mod studio;
mod subject;
mod video;

pub use compare::{Verdict, test};
pub use format::Format;
pub use job::{DEFAULT_QUALITY, Job, Moments};
pub use pixels::{Band, Depth, Layout, Rows};
pub use shot::{MAX_POSTER_SIDE, Shot};
pub use still::png;
pub use studio::{Event, Studio};
pub use subject::Subject;
