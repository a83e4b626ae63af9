//! The language server, the debug adapter and the local socket: protocol only.

pub mod dap;
pub mod framing;
pub mod lsp;
pub mod socket;
