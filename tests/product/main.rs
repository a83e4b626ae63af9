//! Tests of the built program, through its commands and its window.
#![cfg(target_os = "linux")]

mod cameras;
mod commands;
mod comparing;
mod compute;
mod converting;
mod debugging;
mod dialects;
mod drawing;
mod exporting;
mod feedback;
mod folder;
mod fuzzing;
#[path = "../harness/mod.rs"]
mod harness;
mod inputs;
mod inspecting;
mod layered;
mod limits;
mod manual;
mod meshes;
mod messages;
mod models;
mod panel;
mod reading;
mod rebuilding;
mod reload;
mod running;
mod sequences;
mod sprites;
mod stages;
mod standing_in;
mod targets;
mod terrain;
mod textures;
mod uniforms;
mod window;
