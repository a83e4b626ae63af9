//! Cube maps, volumes and arrays, as textures and as targets; and built-in noise.

use crate::folder::*;

/// Shows the six axes in the order of a cube map's faces, each nudged by `offset`.
fn along_axes(offset: &str) -> String {
    let way = "vec3(ivec3(gl_FragCoord.x) / 2 == ivec3(0) ? 1 : 0, int(gl_FragCoord.x) / 2 == 1, int(gl_FragCoord.x) / 2 == 2)";
    shader("uniform samplerCube t;", &format!("texture(t, {way} * (1 - int(gl_FragCoord.x) % 2 * 2) + {offset}).rgb"))
}

const SHOW: &str = "size = [6, 1]\n[[pass]]\nfragment = 'show.frag'\n";

#[test]
fn six_files_are_upright_faces() {
    let folder = Folder::with(&[("show.frag", &along_axes("vec3(0, 0.5, 0)"))]);
    (0..6).for_each(|face| {
        folder.paint(&format!("{face}.png"), (2, 2), |_, y| [40 * face, if y == 0 { 255 } else { 0 }, 0, 255])
    });
    for files in ["files = ['0.png', '1.png', '2.png', '3.png', '4.png', '5.png']", "file = '%d.png'"] {
        let picture = folder.draw(&format!("{SHOW}[texture.t]\nkind = 'cube'\nfilter = 'nearest'\n{files}"), &[]);
        assert_eq!([0, 1, 4, 5].map(|face| picture.pixel(face, 0)), [0, 1, 4, 5].map(|face| [40 * face, 255, 0]));
        assert_eq!([2, 3].map(|face| picture.pixel(face, 0)[0]), [80, 120]);
    }
    folder.paint("5.png", (4, 4), |_, _| [0; 4]);
    folder.assert_refused(
        &format!("{SHOW}[texture.t]\nkind = 'cube'\nfile = '%d.png'"),
        "a.toml:6:8",
        "5.png: one image is 4x4",
    );
}

#[test]
fn a_panorama_has_its_middle_ahead_and_its_top_above() {
    let folder = Folder::with(&[("show.frag", &along_axes("vec3(0)"))]);
    // Each of the four directions around has a quarter of the width.
    folder.paint("sky.png", (64, 32), |x, y| {
        [
            ((x + 8) / 16 % 4 * 60) as u8,
            if y < 8 {
                255
            } else if y < 24 {
                100
            } else {
                0
            },
            0,
            255,
        ]
    });
    let picture = folder.draw(&format!("{SHOW}[texture.t]\nkind = 'cube'\nfile = 'sky.png'"), &[]);
    assert_eq!([4, 1, 5, 0].map(|face| picture.pixel(face, 0)), [0, 60, 120, 180].map(|red| [red, 100, 0]));
    assert_eq!([2, 3].map(|face| picture.pixel(face, 0)[1]), [255, 0]);
}

#[test]
fn a_cube_target_is_read_by_the_direction_that_drew_it() {
    let folder = Folder::with(&[
        ("show.frag", &along_axes("vec3(0.25)")),
        ("a.frag", &shader("in vec3 vDirection;", "0.5 + 0.4 * normalize(vDirection)")),
    ]);
    let target = "size = [6, 1]\n[target.t]\nkind = 'cube'\nsize = 64\n";
    let project = format!("{target}[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n[[pass]]\nfragment = 'show.frag'");
    folder.draw(&project, &[]).assert_is(|face, _| {
        let way = glam::DVec3::AXES[face as usize / 2] * [1.0, -1.0][face as usize % 2] + 0.25;
        bytes((0.5 + 0.4 * way.normalize()).into())
    });

    // The camera stands within a ball, whose surface is coloured by its place.
    folder.write("a.frag", shader("in vec3 vPosition;", "0.5 + 0.4 * normalize(vPosition - vec3(5, 0, 0))"));
    let scene =
        "[camera.main]\neye = [5, 0, 0]\nlook_at = [9, 1, 2]\n[mesh.m]\nkind = 'sphere'\nposition = [5, 0, 0]\n";
    let expected = Picture::read(&folder.path("out.png"));
    let project = project.replace("target = 't'", "target = 't'\ndraw = ['m']\ncull = 'front'") + "\n" + scene;
    folder.draw(&project, &[]).assert_is(|x, y| expected.pixel(x, y));
}

#[test]
fn volumes_blend_their_layers_and_arrays_do_not() {
    let folder = Folder::with(&[("a.frag", &shader("uniform int uLayer;", "vec3(uLayer) * 100.0 / 255.0"))]);
    folder.paint("strip.png", (2, 6), |_, y| [(y / 2 * 100) as u8; 4]);
    for (kind, sampler, depth, grey) in [("volume", "3D", "2.0 / 3.0", 150), ("array", "2DArray", "1.4", 100)] {
        folder.write(
            "show.frag",
            shader(&format!("uniform sampler{sampler} t;"), &format!("texture(t, vec3(0.5, 0.5, {depth})).rgb")),
        );
        folder
            .draw(&format!("{SHOW}[texture.t]\nkind = '{kind}'\nfile = 'strip.png'"), &[])
            .assert_is(|_, _| [grey; 3]);
        let drawn = format!(
            "[[pass]]\nfragment = 'a.frag'\ntarget = 't'\ndepth = true\n[[pass]]\nfragment = 'show.frag'\n[target.t]\nkind = '{kind}'\nsize = [2, 2, 3]"
        );
        folder.draw(&drawn, &["--size", "2x2"]).assert_is(|_, _| [grey; 3]);
        folder.draw(&drawn, &["--target", "t"]).assert_from_top(|_, y| [(y / 2 * 100) as u8; 3]);
    }
}

#[test]
fn noise_is_even_and_seeded_and_the_smooth_kind_tiles() {
    let folder = Folder::with(&[("show.frag", &flat(RED))]);
    let noise = |keys| folder.values(&format!("{SHOW}[texture.t]\n{keys}"), "t", &[]);
    let mean = |values: &mut dyn Iterator<Item = f32>| {
        values.collect::<Vec<_>>().chunks(256).map(|row| row.iter().sum::<f32>() / 256.0).collect::<Vec<_>>()
    };
    let white = noise("source = 'noise'");
    assert!(white == noise("source = 'noise'\nseed = 0") && white != noise("source = 'noise'\nseed = 1"));
    // Two independent even numbers are a third apart on average.
    assert!(mean(&mut white.iter().map(|pixel| pixel[0])).iter().all(|mean| (mean - 0.5).abs() < 0.08));
    assert!(
        mean(&mut (0..65536).map(|at| (white[at][1] - white[(at + 1) % 65536][1]).abs()))
            .iter()
            .all(|step| (step - 0.333).abs() < 0.07)
    );
    let smooth = noise("source = 'smooth_noise'");
    assert!(smooth.chunks(256).all(|row| (0..256).all(|x| (row[x][0] - row[(x + 1) % 256][0]).abs() < 0.06)));
    assert!(smooth.iter().any(|pixel| pixel[0] > 0.65) && smooth.iter().any(|pixel| pixel[0] < 0.35));
    let mut ranks: Vec<_> =
        noise("source = 'bayer'").iter().map(|pixel| (pixel[0] * 255.0).round() as u32 / 4).collect();
    assert_eq!(ranks[..8], [0, 32, 8, 40, 2, 34, 10, 42]);
    ranks.sort();
    assert_eq!(ranks, (0..64).collect::<Vec<_>>());
}
