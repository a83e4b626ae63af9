//! What OpenGL needs of Windows: the fast GPU, and a window for every context.

use std::io;
use std::num::NonZeroIsize;
use std::ptr::{null, null_mut};
use std::sync::mpsc;
use std::thread::JoinHandle;

use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, DispatchMessageW, GetMessageW, MSG, PostMessageW,
    RegisterClassW, WM_APP, WNDCLASSW, WS_CLIPCHILDREN, WS_CLIPSIBLINGS, WS_EX_TOOLWINDOW, WS_POPUP,
};
use winit::raw_window_handle::{RawWindowHandle, Win32WindowHandle};

// A laptop with two GPUs draws with the slow one, unless the program exports these. `build.rs` does that.
#[used]
#[unsafe(export_name = "NvOptimusEnablement")]
static PREFER_NVIDIA: u32 = 1;
#[used]
#[unsafe(export_name = "AmdPowerXpressRequestHighPerformance")]
static PREFER_AMD: u32 = 1;

/// The message that ends a hidden window's thread.
const END: u32 = WM_APP;

/// It has a thread of its own, since a window that does not answer stalls other programs' broadcasts.
pub struct HiddenWindow {
    handle: Win32WindowHandle,
    thread: Option<JoinHandle<()>>,
}

impl HiddenWindow {
    pub fn new() -> io::Result<Self> {
        let (sender, made) = mpsc::channel();
        let thread = std::thread::Builder::new().name("hidden window".into()).spawn(move || {
            let created = create();
            let window = created.as_ref().ok().map(|handle| handle.hwnd.get() as HWND);
            let _ = sender.send(created);
            if let Some(window) = window {
                answer_messages(window);
            }
        })?;
        Ok(Self { handle: made.recv().map_err(io::Error::other)??, thread: Some(thread) })
    }

    pub fn handle(&self) -> RawWindowHandle {
        self.handle.into()
    }
}

impl Drop for HiddenWindow {
    fn drop(&mut self) {
        // SAFETY: the window exists until its thread gets this message.
        let is_posted = unsafe { PostMessageW(self.handle.hwnd.get() as HWND, END, 0, 0) } != 0;
        // Otherwise the process could end while that thread is inside the driver.
        if is_posted && let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn create() -> io::Result<Win32WindowHandle> {
    let name = windows_sys::w!("shaderpad offscreen");
    // SAFETY: the name is static and ends in a zero, and the other pointers may be null.
    unsafe {
        let module = GetModuleHandleW(null());
        // It fails harmlessly when an earlier window has registered the class.
        RegisterClassW(&WNDCLASSW {
            style: CS_OWNDC,
            lpfnWndProc: Some(DefWindowProcW),
            hInstance: module,
            lpszClassName: name,
            ..Default::default()
        });
        let style = WS_POPUP | WS_CLIPSIBLINGS | WS_CLIPCHILDREN;
        let window =
            CreateWindowExW(WS_EX_TOOLWINDOW, name, name, style, 0, 0, 1, 1, null_mut(), null_mut(), module, null());
        let mut handle =
            Win32WindowHandle::new(NonZeroIsize::new(window as isize).ok_or_else(io::Error::last_os_error)?);
        handle.hinstance = NonZeroIsize::new(module as isize);
        Ok(handle)
    }
}

fn answer_messages(window: HWND) {
    let mut message = MSG::default();
    // SAFETY: this thread made the window, and nothing else destroys it.
    unsafe {
        while GetMessageW(&mut message, null_mut(), 0, 0) > 0 && message.message != END {
            DispatchMessageW(&message);
        }
        DestroyWindow(window);
    }
}
