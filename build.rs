//! Tells the linker what the Windows program needs.

use std::path::PathBuf;
use std::{env, fs};

/// They are defined in `src/gl/windows.rs`.
const EXPORTS: [&str; 2] = ["NvOptimusEnablement", "AmdPowerXpressRequestHighPerformance"];
/// The main thread gets this much on Linux and macOS, and an eighth of it on Windows.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return;
    }
    if env::var("CARGO_CFG_TARGET_ENV").as_deref() == Ok("msvc") {
        for name in EXPORTS {
            println!("cargo::rustc-link-arg-bins=/EXPORT:{name},DATA");
        }
        println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}");
    } else {
        let list = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("exports.def");
        let lines = EXPORTS.map(|name| format!("{name} DATA\n")).concat();
        fs::write(&list, format!("EXPORTS\n{lines}")).expect("cannot write into OUT_DIR");
        println!("cargo::rustc-link-arg-bins={}", list.display());
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}");
    }
}
