//! The local socket through which scripts and editors reach a window.
//!
//! - Each window listens at an address of its own, which only the same user can find or connect to. There is no
//!   shared process, so anything may start first, restart or crash.
//! - Sending never blocks, and a peer that does not read costs a bounded amount of memory.

mod address;
mod channel;
mod client;
mod listener;
mod messages;
mod pixel_values;

pub use address::{Address, withdraw};
pub use channel::Sender;
pub use client::{NoWindow, Window, connect, find_window};
pub use listener::{Listener, Peer, PeerEvent, PeerId};
pub use messages::{Call, FromWindow, Refusal, ToWindow, WindowInfo};
pub use pixel_values::{FileValues, LineOfValues, PixelValues};
