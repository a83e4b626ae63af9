//! Building and drawing islands that are seen whole.

use std::path::Path;

use glam::Vec4;
use shaderpad::gl::Context;
use shaderpad::mesh::terrain;
use shaderpad::project::{Spanned, Terrain};

use crate::island::island;
use crate::{Scene, race};

const SEA_LEVEL: u8 = 40;

pub fn run(gl: &Context, folder: &Path) {
    println!("\nterrain: plain, and then with merging and culling");
    println!(
        "{:>8}{:>12}{:>10}{:>10}{:>12}{:>12}{:>10}{:>10}{:>16}",
        "side", "quads", "build ms", "draw ms", "quads", "drawn", "build ms", "draw ms", "plain / merged"
    );
    let islands = [256, 512, 1024, 2048, 4096].map(|side| (side.to_string(), island(side, 12)));
    let preset = image::load_from_memory(include_bytes!("../../projects/assets/island.png")).unwrap().into_luma8();
    for (name, image) in islands.into_iter().chain([("preset".into(), preset)]) {
        image.save(folder.join("island.png")).unwrap();
        let project = |on| {
            format!(
                "[[pass]]\ndraw = ['m']\n[mesh.m]\nkind = 'terrain'\nheightmap = 'island.png'\nsea_level = {SEA_LEVEL}\nmerge = {on}\nskip_unseen = {on}"
            )
        };
        let [mut plain, mut merged] = [false, true].map(|on| Scene::new(gl, folder, &project(on)));
        let build = |on| {
            let terrain = Terrain {
                heightmap: Spanned::new(0..0, String::new()),
                sea_level: SEA_LEVEL,
                merge: on,
                skip_unseen: on,
            };
            std::hint::black_box(terrain::build(&image, &terrain, Vec4::ONE).unwrap());
        };
        let [plain_build, plain_draw, build, draw] =
            race([&mut || build(false), &mut || plain.draw(), &mut || build(true), &mut || merged.draw()]);
        let [plain_quads, quads] = [&plain, &merged].map(|scene| scene.pipeline.scene.meshes[0].mesh().triangles() / 2);
        let drawn = merged.last.as_ref().unwrap().counts[0].triangles / 2;
        println!(
            "{name:>8}{plain_quads:>12}{plain_build:>10.1}{plain_draw:>10.1}{quads:>12}{drawn:>12}{build:>10.1}{draw:>10.1}{:>16.2}",
            plain_draw / draw
        );
    }
}
