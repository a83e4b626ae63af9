//! Ends the process without the driver's exit handlers, and cleans up when something else ends it.

/// Ends the process without the driver's exit handlers, which hang or crash while another thread
/// is still inside a compile or a draw.
pub fn exit_now(status: u8) -> ! {
    // On Windows, even `_exit` lets each library run its own handler.
    // SAFETY: the handle of the current process is always valid.
    #[cfg(windows)]
    unsafe {
        use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
        TerminateProcess(GetCurrentProcess(), status.into());
    }
    // SAFETY: it takes no pointer, and no code of ours runs after it.
    unsafe { libc::_exit(status.into()) }
}

/// Removes the files that are not finished. No file can be begun after it.
pub fn clean_up() {
    #[cfg(windows)]
    encoders::end();
    crate::files::abandon_unfinished();
}

/// Runs `hook` if a C library ends the process, as Xlib does when the display goes away.
pub fn on_foreign_exit(hook: extern "C" fn()) {
    // SAFETY: the hook is a safe function that exists for as long as the process.
    unsafe { libc::atexit(hook) };
}

/// Makes a write past `ulimit -f` fail as one to a full disk does, rather than end the process.
pub fn survive_file_size_limit() {
    // SAFETY: ignoring a signal installs no handler.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN)
    };
}

/// Runs `hook` when the console is closed. Windows ends the process as soon as a handler returns, so one that only
/// wakes a thread, as that of Ctrl-C does, is too late. Call this after that one is set.
#[cfg(windows)]
pub fn on_console_close(hook: fn()) {
    use std::sync::OnceLock;
    use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

    static HOOK: OnceLock<fn()> = OnceLock::new();
    extern "system" fn handle(event: u32) -> windows_sys::core::BOOL {
        if let Some(hook) = HOOK.get()
            && event == CTRL_CLOSE_EVENT
        {
            hook();
        }
        false.into()
    }
    if HOOK.set(hook).is_ok() {
        // SAFETY: the handler is a static function, which may run on any thread.
        unsafe { SetConsoleCtrlHandler(Some(handle), true.into()) };
    }
}

/// Whether the console will close with this process, as it does when Explorer has started it.
#[cfg(windows)]
pub fn is_alone_in_console() -> bool {
    let mut processes = [0; 2];
    // SAFETY: the count is that of the array.
    unsafe { windows_sys::Win32::System::Console::GetConsoleProcessList(processes.as_mut_ptr(), 2) == 1 }
}

/// The processes that write our temporary files. Windows cannot delete those while they run.
#[cfg(windows)]
pub mod encoders {
    use std::os::windows::io::AsRawHandle;
    use std::ptr::null;
    use std::sync::{LazyLock, Mutex, PoisonError};

    use windows_sys::Win32::Foundation::HANDLE;
    use windows_sys::Win32::System::JobObjects::{AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject};

    use crate::asset::ffmpeg::Running;

    /// Never closed. If it could not be made it is null, which the calls below refuse.
    static JOB: LazyLock<Mutex<usize>> = LazyLock::new(|| {
        // SAFETY: both the attributes and the name may be null.
        Mutex::new(unsafe { CreateJobObjectW(null(), null()) } as usize)
    });

    /// The lock is held while `start` runs, so that no process is missed by an end that comes meanwhile.
    pub fn start(start: impl FnOnce() -> Result<Running, String>) -> Result<Running, String> {
        let job = JOB.lock().unwrap_or_else(PoisonError::into_inner);
        let running = start()?;
        // SAFETY: both handles are open.
        unsafe { AssignProcessToJobObject(*job as HANDLE, running.process().as_raw_handle()) };
        Ok(running)
    }

    /// Ends them, and whatever they have started. None can be started after it.
    pub(super) fn end() {
        let job = JOB.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(*job as HANDLE, 1) };
        std::mem::forget(job);
    }
}
