//! Tests of the built program, through its commands and its window.
#![cfg(target_os = "linux")]

mod cameras;
mod commands;
mod drawing;
mod folder;
#[path = "../harness/mod.rs"]
mod harness;
mod meshes;
mod messages;
mod models;
mod panel;
mod reading;
mod rebuilding;
mod reload;
mod running;
mod sprites;
mod terrain;
mod textures;
mod uniforms;
mod window;
