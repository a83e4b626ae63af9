//! Tests of the built program, through its commands and its window.
#![cfg(target_os = "linux")]

mod commands;
mod drawing;
mod folder;
#[path = "../harness/mod.rs"]
mod harness;
mod messages;
mod panel;
mod reading;
mod rebuilding;
mod reload;
mod running;
mod uniforms;
mod window;
