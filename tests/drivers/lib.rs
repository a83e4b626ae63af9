//! Makes Mesa behave as another driver does. `tests/imitate` builds this library and preloads it.
//!
//! It wraps the functions that a program gets from EGL or GLX, so the program needs no knowledge of it.
//! `IMITATED_DRIVER` holds `macos`, `gpu` or both.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, Ordering};

type Pointer = *mut c_void;

/// Defines `wrap`, which takes a function's name and address, and gives the address to use in its place.
/// Each body calls the function that it wraps by that function's own name.
macro_rules! wrappers {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? $body:block)*) => {
        #[allow(non_snake_case, clippy::too_many_arguments)]
        pub fn wrap(name: &str, address: $crate::Pointer) -> $crate::Pointer {
            use std::sync::atomic::{AtomicPtr, Ordering};
            $(if name == stringify!($name) {
                type Function = unsafe extern "C" fn($($kind),*) $(-> $result)?;
                static REAL: AtomicPtr<std::ffi::c_void> = AtomicPtr::new(std::ptr::null_mut());
                unsafe extern "C" fn wrapper($($argument: $kind),*) $(-> $result)? {
                    // SAFETY: the address is of the function of this name, and the arguments are those of a call to it.
                    unsafe {
                        let $name = std::mem::transmute::<$crate::Pointer, Function>(REAL.load(Ordering::Relaxed));
                        $body
                    }
                }
                REAL.store(address, Ordering::Relaxed);
                return wrapper as $crate::Pointer;
            })*
            address
        }
    };
}

mod gpu;
mod macos;
mod reset;

unsafe extern "C" {
    fn dlvsym(library: Pointer, name: *const c_char, version: *const c_char) -> Pointer;
    fn setenv(name: *const c_char, value: *const c_char, overwrite: i32) -> i32;
}

fn imitates(driver: &str) -> bool {
    static CHOSEN: LazyLock<String> = LazyLock::new(|| std::env::var("IMITATED_DRIVER").unwrap_or_default());
    CHOSEN.split(',').any(|chosen| chosen == driver)
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    if imitates("macos") {
        // SAFETY: no other thread has been started.
        unsafe {
            setenv(c"MESA_GL_VERSION_OVERRIDE".as_ptr(), c"4.1FC".as_ptr(), 0);
            setenv(c"MESA_GLSL_VERSION_OVERRIDE".as_ptr(), c"410".as_ptr(), 0);
        }
    }
}

fn imitation(name: &CStr, mut address: Pointer) -> Pointer {
    let name = name.to_str().unwrap_or_default();
    if address.is_null() || imitates("macos") && macos::lacks(name) {
        return null_mut();
    }
    if imitates("macos") {
        address = macos::wrap(name, address);
    }
    if imitates("gpu") {
        address = reset::wrap(name, gpu::wrap(name, address));
    }
    wrap(name, address)
}

wrappers! {
    fn eglGetProcAddress(name: *const c_char) -> Pointer {
        imitation(CStr::from_ptr(name), eglGetProcAddress(name))
    }
    fn glXGetProcAddress(name: *const c_char) -> Pointer {
        imitation(CStr::from_ptr(name), glXGetProcAddress(name))
    }
}

/// A program that loads EGL or GLX as it runs finds their functions through this, and not through the linker.
///
/// # Safety
/// As for the C library's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dlsym(library: Pointer, name: *const c_char) -> Pointer {
    const NEXT: Pointer = usize::MAX as Pointer;
    // Allocators call this as they start, so it takes no lock and allocates nothing.
    static REAL: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
    // SAFETY: glibc has `dlsym` in this version from 2.34 on, and the caller gives a string that ends in a null.
    unsafe {
        if REAL.load(Ordering::Relaxed).is_null() {
            REAL.store(dlvsym(NEXT, c"dlsym".as_ptr(), c"GLIBC_2.34".as_ptr()), Ordering::Relaxed);
        }
        let real: unsafe extern "C" fn(Pointer, *const c_char) -> Pointer =
            std::mem::transmute(REAL.load(Ordering::Relaxed));
        let text = CStr::from_ptr(name);
        if text.to_bytes().starts_with(b"egl") || text.to_bytes().starts_with(b"glX") {
            imitation(text, real(library, name))
        } else {
            real(library, name)
        }
    }
}

/// The text that `glShaderSource` was given.
unsafe fn source_text(count: i32, strings: *const *const c_char, lengths: *const i32) -> String {
    // SAFETY: the arguments are as `glShaderSource` asks for them.
    let piece = |index: usize| unsafe {
        let start = *strings.add(index);
        if lengths.is_null() || *lengths.add(index) < 0 {
            CStr::from_ptr(start).to_bytes()
        } else {
            std::slice::from_raw_parts(start.cast(), *lengths.add(index) as usize)
        }
    };
    (0..count as usize).map(|index| String::from_utf8_lossy(piece(index))).collect()
}
