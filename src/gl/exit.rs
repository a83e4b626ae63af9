//! Ends the process around the driver and the window system.

/// Ends the process without the driver's exit handlers, which hang or crash while another thread
/// is still inside a compile or a draw.
pub fn exit_now(status: u8) -> ! {
    unsafe { libc::_exit(status.into()) }
}

/// Runs `hook` if a C library ends the process, as Xlib does when the display goes away.
pub fn on_foreign_exit(hook: extern "C" fn()) {
    unsafe { libc::atexit(hook) };
}

/// Makes a write past `ulimit -f` fail as one to a full disk does, rather than end the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN)
    };
}
