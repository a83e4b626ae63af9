//! A GPU: its name, a delay at each wait, and NVIDIA's debug messages.
//!
//! | variable | meaning |
//! |---|---|
//! | `IMITATED_LATENCY_MS` | What each wait costs. It is 10 by default. |
//! | `IMITATED_LOAD` | While this file exists, each draw takes 5 ms more. |
//! | `IMITATED_LOG` | This file gets a line for each wait: the thread's name, and its draws since its last wait. |
//! | `IMITATED_STALL` | While this file exists, a compile of code that names `stall_the_compiler` does not end. Each adds a line to it. |

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::io::Write;
use std::time::Duration;

use crate::Pointer;

const VENDOR: u32 = 0x1F00;
const RENDERER: u32 = 0x1F01;
const SOURCE_API: u32 = 0x8246;
const PERFORMANCE: u32 = 0x8250;
const OTHER: u32 = 0x8251;
const MEDIUM: u32 = 0x9147;
const LOW: u32 = 0x9148;
const NOTIFICATION: u32 = 0x826B;

/// What it says of correct programs: each message's type, number, severity and text.
const CHATTER: [(u32, u32, u32, &CStr); 5] = [
    (PERFORMANCE, 131_218, MEDIUM, c"Program/shader state performance warning: Vertex shader in program 3 is being recompiled based on GL state."),
    (PERFORMANCE, 131_154, MEDIUM, c"Pixel-path performance warning: Pixel transfer is synchronized with 3D rendering."),
    (OTHER, 131_169, LOW, c"Framebuffer detailed info: The driver allocated storage for renderbuffer 1."),
    (OTHER, 131_204, LOW, c"Texture state usage warning: The texture object (0) bound to texture image unit 0 does not have a defined base level and cannot be used for texture mapping."),
    (OTHER, 131_185, NOTIFICATION, c"Buffer detailed info: Buffer object 1 will use VIDEO memory as the source for buffer object operations."),
];

type Callback = unsafe extern "C" fn(u32, u32, u32, u32, i32, *const c_char, Pointer);

thread_local! {
    static LISTENER: Cell<Option<(Callback, Pointer)>> = const { Cell::new(None) };
    /// Since the last wait.
    static DRAWS: Cell<u32> = const { Cell::new(0) };
}

fn draw() {
    DRAWS.set(DRAWS.get() + 1);
    crate::reset::draw();
    let Some((callback, data)) = LISTENER.get() else { return };
    for (kind, number, severity, text) in CHATTER {
        // SAFETY: the program gave this function for such calls.
        unsafe { callback(SOURCE_API, kind, number, severity, text.count_bytes() as i32, text.as_ptr(), data) };
    }
}

fn wait() {
    let draws = DRAWS.take();
    let latency = std::env::var("IMITATED_LATENCY_MS").map_or(10, |text| text.parse().unwrap());
    let is_loaded = std::env::var_os("IMITATED_LOAD").is_some_and(|path| std::path::Path::new(&path).exists());
    std::thread::sleep(Duration::from_millis(latency + if is_loaded { 5 * u64::from(draws) } else { 0 }));
    if let Some(path) = std::env::var_os("IMITATED_LOG") {
        let line = format!("{} {draws}\n", std::fs::read_to_string("/proc/thread-self/comm").unwrap().trim());
        std::fs::File::options().create(true).append(true).open(path).unwrap().write_all(line.as_bytes()).unwrap();
    }
    crate::reset::wait();
}

fn stall() {
    let Some(path) = std::env::var_os("IMITATED_STALL") else { return };
    let Ok(mut file) = std::fs::File::options().append(true).open(&path) else { return };
    file.write_all(b"stalled\n").unwrap();
    while std::path::Path::new(&path).exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
}

wrappers! {
    fn glGetString(name: u32) -> *const c_char {
        match (name, glGetString(name)) {
            (_, real) if real.is_null() => real,
            (VENDOR, _) => c"NVIDIA Corporation".as_ptr(),
            (RENDERER, _) => c"NVIDIA GeForce (imitated)".as_ptr(),
            (_, real) => real,
        }
    }
    fn glDebugMessageCallback(callback: Option<Callback>, data: Pointer) {
        LISTENER.set(callback.map(|callback| (callback, data)));
        glDebugMessageCallback(callback, data)
    }

    fn glShaderSource(shader: u32, count: i32, strings: *const *const c_char, lengths: *const i32) {
        if crate::source_text(count, strings, lengths).contains("stall_the_compiler") {
            stall();
        }
        glShaderSource(shader, count, strings, lengths)
    }

    fn glFinish() {
        glFinish();
        wait()
    }
    fn glClientWaitSync(fence: Pointer, flags: u32, timeout: u64) -> u32 {
        let outcome = glClientWaitSync(fence, flags, timeout);
        wait();
        outcome
    }
    fn glReadPixels(x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32, pixels: Pointer) {
        wait();
        glReadPixels(x, y, width, height, format, kind, pixels)
    }
    fn glGetBufferSubData(target: u32, offset: isize, length: isize, bytes: Pointer) {
        wait();
        glGetBufferSubData(target, offset, length, bytes)
    }

    fn glDrawArrays(mode: u32, first: i32, count: i32) {
        draw();
        glDrawArrays(mode, first, count)
    }
    fn glDrawArraysInstanced(mode: u32, first: i32, count: i32, instances: i32) {
        draw();
        glDrawArraysInstanced(mode, first, count, instances)
    }
    fn glDrawElementsInstanced(mode: u32, count: i32, kind: u32, indices: Pointer, instances: i32) {
        draw();
        glDrawElementsInstanced(mode, count, kind, indices, instances)
    }
    fn glDrawElementsInstancedBaseVertex(mode: u32, count: i32, kind: u32, at: Pointer, instances: i32, base: i32) {
        draw();
        glDrawElementsInstancedBaseVertex(mode, count, kind, at, instances, base)
    }
    fn glDispatchCompute(x: u32, y: u32, z: u32) {
        draw();
        glDispatchCompute(x, y, z)
    }
}
