//! What the driver has to say about our calls.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};

use glow::HasContext;

use super::{Context, Error};

/// The most messages that are kept between two calls of `take_messages`.
const MOST_KEPT: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

thread_local! {
    /// A synchronous callback runs on the thread that made the call, and each thread has one context.
    static HEARD: RefCell<Vec<Message>> = const { RefCell::new(Vec::new()) };
}

pub(super) type Callback = unsafe extern "system" fn(u32, u32, u32, u32, i32, *const c_char, *const c_void);

unsafe extern "system" fn hear(
    source: u32,
    kind: u32,
    _: u32,
    severity: u32,
    _: i32,
    text: *const c_char,
    _: *const c_void,
) {
    // The compiler's messages come in its logs, with their places.
    if source == glow::DEBUG_SOURCE_SHADER_COMPILER || severity == glow::DEBUG_SEVERITY_NOTIFICATION {
        return;
    }
    // NVIDIA gives hints on speed, and notes on its own workings, about correct programs.
    if kind == glow::DEBUG_TYPE_PERFORMANCE || kind == glow::DEBUG_TYPE_OTHER && severity == glow::DEBUG_SEVERITY_LOW {
        return;
    }
    // SAFETY: the driver passes a string that ends in a null.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().trim().to_owned();
    let message = Message { text, is_error: kind == glow::DEBUG_TYPE_ERROR };
    let _ = HEARD.try_with(|heard| {
        let mut heard = heard.borrow_mut();
        if heard.len() < MOST_KEPT && !heard.contains(&message) {
            heard.push(message);
        }
    });
}

impl Context {
    /// Sets what holds for all of a context that draws users' passes.
    pub(super) fn prepare(&self) {
        // SAFETY: the callback is a static function with the signature that GL expects, and ignores the null pointer.
        unsafe {
            self.raw.enable(glow::PROGRAM_POINT_SIZE);
            self.raw.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            if let Some(set_callback) = self.extra.set_debug_callback {
                set_callback(hear, std::ptr::null());
                self.raw.enable(glow::DEBUG_OUTPUT);
                self.raw.enable(glow::DEBUG_OUTPUT_SYNCHRONOUS);
            }
        }
    }

    /// Those since the last call. A driver that gives none has its error's code told instead.
    pub fn take_messages(&self) -> Vec<Message> {
        let mut messages = HEARD.take();
        let told = messages.iter().any(|message| message.is_error);
        // Asking for the error also clears it, so that it is not reported twice.
        if (told || self.extra.set_debug_callback.is_none())
            && let Err(error) = self.check()
            && !told
        {
            let text = match error {
                Error::Refused(code) => code,
                other => other.to_string(),
            };
            messages.push(Message { text, is_error: true });
        }
        messages
    }
}
