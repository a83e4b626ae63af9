//! A GPU reset, as `GL_KHR_robustness` describes it. Drawing a shader that has the word `hang_the_gpu` causes one.
//!
//! It takes every context that exists, and any that is later made to share with one of those. A lost context is
//! released from its thread, so that its calls do nothing and return zeros.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{c_char, c_ulong};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::Pointer;

const MARK: &str = "hang_the_gpu";
const UNKNOWN_CONTEXT_RESET: u32 = 0x8255;
const CONTEXT_LOST: u32 = 0x0507;

static RESETS: AtomicU32 = AtomicU32::new(0);
/// For each context, how many resets came before its share group was made.
static BIRTHS: Mutex<BTreeMap<usize, u32>> = Mutex::new(BTreeMap::new());

/// What belongs to the context that is current on a thread.
#[derive(Default)]
struct Current {
    birth: Option<u32>,
    release: Option<Box<dyn FnOnce()>>,
    was_told: bool,
    /// Shaders and programs with the mark.
    marked: BTreeSet<u32>,
    program: u32,
    has_scissor: bool,
    is_scissor_empty: bool,
    is_hung: bool,
}

thread_local! {
    static CURRENT: RefCell<Current> = RefCell::default();
}

fn created(context: Pointer, shared: Pointer) -> Pointer {
    let mut births = BIRTHS.lock().unwrap();
    let birth = births.get(&shared.addr()).copied().filter(|_| !shared.is_null());
    births.insert(context.addr(), birth.unwrap_or(RESETS.load(Ordering::SeqCst)));
    context
}

fn made_current(context: Pointer, release: impl FnOnce() + 'static) {
    let birth = BIRTHS.lock().unwrap().get(&context.addr()).copied().filter(|_| !context.is_null());
    CURRENT.set(Current { birth, release: Some(Box::new(release)), ..Current::default() });
}

fn is_lost() -> bool {
    let is_lost =
        CURRENT.with_borrow(|current| current.birth.is_some_and(|birth| birth < RESETS.load(Ordering::SeqCst)));
    if is_lost && let Some(release) = CURRENT.with_borrow_mut(|current| current.release.take()) {
        release();
    }
    is_lost
}

fn set_mark(name: u32, is_marked: bool) {
    CURRENT
        .with_borrow_mut(|current| if is_marked { current.marked.insert(name) } else { current.marked.remove(&name) });
}

/// A driver tells of a reset only until it is over, which may be just once.
fn status() -> Option<u32> {
    let is_first = || !CURRENT.with_borrow_mut(|current| std::mem::replace(&mut current.was_told, true));
    is_lost().then(|| if is_first() { UNKNOWN_CONTEXT_RESET } else { 0 })
}

pub fn draw() {
    if !is_lost() {
        CURRENT.with_borrow_mut(|current| {
            let touches_pixels = !(current.has_scissor && current.is_scissor_empty);
            current.is_hung |= touches_pixels && current.marked.contains(&current.program);
        });
    }
}

/// A hang comes to light only when it is waited for.
pub fn wait() {
    if CURRENT.with_borrow_mut(|current| std::mem::take(&mut current.is_hung)) {
        RESETS.fetch_add(1, Ordering::SeqCst);
    }
    is_lost();
}

fn switch(feature: u32, on: bool) {
    const SCISSOR_TEST: u32 = 0x0C11;
    if feature == SCISSOR_TEST {
        CURRENT.with_borrow_mut(|current| current.has_scissor = on);
    }
}

wrappers! {
    fn eglCreateContext(display: Pointer, config: Pointer, shared: Pointer, attributes: Pointer) -> Pointer {
        created(eglCreateContext(display, config, shared, attributes), shared)
    }
    fn glXCreateContextAttribsARB(display: Pointer, config: Pointer, shared: Pointer, direct: i32, list: Pointer) -> Pointer {
        created(glXCreateContextAttribsARB(display, config, shared, direct, list), shared)
    }
    fn eglMakeCurrent(display: Pointer, draw: Pointer, read: Pointer, context: Pointer) -> u32 {
        made_current(context, move || _ = eglMakeCurrent(display, null_mut(), null_mut(), null_mut()));
        eglMakeCurrent(display, draw, read, context)
    }
    fn glXMakeContextCurrent(display: Pointer, draw: c_ulong, read: c_ulong, context: Pointer) -> i32 {
        made_current(context, move || _ = glXMakeContextCurrent(display, 0, 0, null_mut()));
        glXMakeContextCurrent(display, draw, read, context)
    }
    fn eglSwapBuffers(display: Pointer, surface: Pointer) -> u32 {
        if is_lost() { 1 } else { eglSwapBuffers(display, surface) }
    }
    fn glXSwapBuffers(display: Pointer, surface: c_ulong) {
        if !is_lost() {
            glXSwapBuffers(display, surface)
        }
    }

    fn glGetGraphicsResetStatusARB() -> u32 {
        status().unwrap_or_else(|| glGetGraphicsResetStatusARB())
    }
    fn glGetGraphicsResetStatus() -> u32 {
        status().unwrap_or_else(|| glGetGraphicsResetStatus())
    }
    fn glGetError() -> u32 {
        if is_lost() { CONTEXT_LOST } else { glGetError() }
    }

    fn glShaderSource(shader: u32, count: i32, strings: *const *const c_char, lengths: *const i32) {
        set_mark(shader, crate::source_text(count, strings, lengths).contains(MARK));
        glShaderSource(shader, count, strings, lengths)
    }
    fn glCreateProgram() -> u32 {
        is_lost();
        let program = glCreateProgram();
        set_mark(program, false);
        program
    }
    fn glAttachShader(program: u32, shader: u32) {
        if CURRENT.with_borrow(|current| current.marked.contains(&shader)) {
            set_mark(program, true);
        }
        glAttachShader(program, shader)
    }
    fn glUseProgram(program: u32) {
        CURRENT.with_borrow_mut(|current| current.program = program);
        glUseProgram(program)
    }
    fn glEnable(feature: u32) {
        switch(feature, true);
        glEnable(feature)
    }
    fn glDisable(feature: u32) {
        switch(feature, false);
        glDisable(feature)
    }
    fn glScissor(x: i32, y: i32, width: i32, height: i32) {
        CURRENT.with_borrow_mut(|current| current.is_scissor_empty = width == 0 || height == 0);
        glScissor(x, y, width, height)
    }
}
