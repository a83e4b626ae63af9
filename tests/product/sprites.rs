//! Sprites and line grids, against pictures worked out here.

use crate::folder::*;
use crate::harness::Color;

const BLACK: Color = [0; 3];

fn texel(x: u32, y: u32) -> Color {
    [20 + 30 * x as u8, 40 + 50 * y as u8, 99]
}

fn project(size: (u32, u32), filter: &str, sprites: &str) -> String {
    let textures: String = ["a", "b", "c"]
        .map(|name| format!("texture.{name} = {{ file = '{name}.png', filter = '{filter}' }}\n"))
        .concat();
    format!(
        "size = [{}, {}]\n{textures}[[pass]]\ndraw = ['m']\n[mesh.m]\nkind = 'sprites'\nsprite = [{sprites}]\n",
        size.0, size.1
    )
}

/// `a` is 8x4 with every pixel different, `b` is a 2x2 board of cells, and `c` is half-clear blue.
fn sheets() -> Folder {
    let folder = Folder::with(&[]);
    folder.paint("a.png", (8, 4), |x, y| opaque(texel(x, y)));
    folder.paint("b.png", (12, 12), |x, y| opaque(if (x / 6 + y / 6) % 2 == 0 { GREEN } else { RED }));
    folder.paint("c.png", (1, 1), |_, _| [0, 0, 250, 102]);
    folder
}

#[test]
fn source_dest_rotation_and_flips_land_on_the_right_pixels() {
    let folder = sheets();
    type Mapping = fn(u32, u32) -> (u32, u32);
    let cases: [(&str, Mapping); 6] = [
        ("", |x, y| (x, y)),
        (", flip_x = true", |x, y| (2 - x, y)),
        (", flip_y = true", |x, y| (x, 2 - y)),
        (", rotation = 90", |x, y| (y, 2 - x)),
        (", rotation = 180", |x, y| (2 - x, 2 - y)),
        (", rotation = 90, flip_x = true", |x, y| (2 - y, 2 - x)),
    ];
    // The second sprite, off the picture, makes an atlas of it.
    for ((keys, from), other) in
        cases.into_iter().flat_map(|case| ["", "{ texture = 'b', dest = [-50, 0] }"].map(|other| (case, other)))
    {
        let picture = folder.draw(
            &project(
                (20, 16),
                "nearest",
                &format!("{{ texture = 'a', source = [4, 1, 3, 3], dest = [5, 2, 12, 12]{keys} }}, {other}"),
            ),
            &[],
        );
        picture.assert_from_top(|x, y| match (x, y) {
            (5..17, 2..14) => Some(from((x - 5) / 4, (y - 2) / 4)).map(|(x, y)| texel(4 + x, 1 + y)).unwrap(),
            _ => BLACK,
        });
    }
}

#[test]
fn higher_z_is_in_front_equal_z_keeps_its_order_and_alpha_blends() {
    let sprites = "{ texture = 'c', dest = [0, 0, 2, 1], z = 1 }, { dest = [1, 0, 3, 1], tint = [1, 0, 0] }, \
                   { texture = 'b', source = [0, 0, 1, 1], dest = [3, 0], tint = [0.5, 1, 0, 1], z = -0.0 }";
    let expected = [[0, 0, 100], [153, 0, 100], [255, 0, 0], [10, 190, 0]];
    sheets().draw(&project((4, 1), "linear", sprites), &[]).assert_is(|x, _| expected[x as usize]);
}

#[test]
fn a_neighbouring_cell_never_bleeds_in() {
    let folder = sheets();
    for filter in ["nearest", "linear", "mipmap"] {
        let sprite = |index: usize| {
            let (side, place) = ([1.5, 2.5, 7.0, 31.3][index % 4], index as f32 * 10.5);
            format!(
                "{{ texture = 'b', source = [6, 6, 6, 6], dest = [{place}, {}, {side}, {side}], rotation = {} }},",
                place % 31.0,
                index / 4 * 23
            )
        };
        let picture = folder.draw(&project((500, 70), filter, &(0..48).map(sprite).collect::<String>()), &[]);
        assert!(picture.pixels().contains(&GREEN));
        picture.assert_is(|x, y| if picture.pixel(x, y) == BLACK { BLACK } else { GREEN });
    }
}

#[test]
fn an_atlas_changes_no_pixel_and_saves_the_calls() {
    let folder = sheets();
    let sprite = |index: usize| {
        format!(
            "{{ texture = '{}', dest = [{}, 3.25, 19, 13], rotation = {} }}",
            ["a", "b", "c"][index % 3],
            2.5 * index as f32,
            7 * index
        )
    };
    let together = project((90, 24), "linear", &(0..30).map(sprite).collect::<Vec<_>>().join(","));
    assert_eq!(folder.stats(&together)["passes"][0]["draw_calls"], 1);
    let batched = Picture::read(&folder.path("out.png"));
    let alone: String = (0..30)
        .map(|index| {
            format!("[[pass]]\ndraw = ['m{index}']\n[mesh.m{index}]\nkind = 'sprites'\nsprite = [{}]\n", sprite(index))
        })
        .collect();
    let separate = folder.draw(&(project((90, 24), "linear", "") + &alone), &[]);
    // Each picture's filtering rounds in its own way.
    assert!(
        separate.pixels().iter().flatten().zip(batched.pixels().iter().flatten()).all(|(a, b)| a.abs_diff(*b) <= 3)
    );
}

#[test]
fn every_quad_is_drawn_on_either_side_of_a_batch() {
    let folder = sheets();
    let color = |index: u32| [1 + (index % 200) as u8, (index / 200) as u8, 255];
    for (count, calls) in [(16_383, 1), (16_384, 1), (16_385, 2)] {
        let sprite = |index: u32| {
            format!(
                "{{dest=[{},{},1,1],tint={:?}}},",
                index % 200,
                index / 200,
                color(index).map(|byte| f32::from(byte) / 255.0)
            )
        };
        let stats = folder.stats(&project((200, 83), "linear", &(0..count).map(sprite).collect::<String>()));
        assert_eq!(
            [&stats["passes"][0]["draw_calls"], &stats["passes"][0]["triangles"], &stats["meshes"][0]["triangles"]],
            [calls, 2 * count, 2 * count]
        );
        Picture::read(&folder.path("out.png"))
            .assert_from_top(|x, y| Some(y * 200 + x).filter(|&index| index < count).map_or(BLACK, color));
    }
}

#[test]
fn frames_step_right_and_moving_sprites_wrap() {
    let folder = sheets();
    let text = project(
        (10, 1),
        "linear",
        "{ texture = 'a', source = [2, 3, 1, 1], dest = [4, 0], frames = 4, fps = 2, velocity = [-2, 0] }",
    );
    for (time, place, frame) in [("0", 4, 0), ("0.5", 3, 1), ("1.5", 1, 3), ("2", 0, 0), ("3.5", 8, 3), ("-0.5", 5, 3)]
    {
        folder.draw(&text, &["--time", time]).assert_is(|x, _| if x == place { texel(2 + frame, 3) } else { BLACK });
    }
}

#[test]
fn a_seed_scatters_the_same_way_every_time() {
    let folder = sheets();
    let scattered = |seed, count| {
        folder.draw(
            &project(
                (100, 100),
                "linear",
                &format!("{{ dest = [0, 0, 1, 1], scatter = {{ count = {count}, seed = {seed} }} }}"),
            ),
            &[],
        )
    };
    // SplitMix64 from 0 begins 0xe220a839…, 0x6e789e6a…, which is 0.883 and 0.432.
    scattered(0, 1).assert_from_top(|x, y| if (x, y) == (88, 43) { [255; 3] } else { BLACK });
    assert_ne!(scattered(1, 50).pixels(), scattered(2, 50).pixels());
    let stats = folder.stats(&project((9, 9), "linear", "{ texture = 'c', scatter.count = 100000 }"));
    assert_eq!(stats["passes"][0]["draw_calls"], 7);
}

#[test]
fn a_source_beyond_its_sheet_is_an_error_at_its_sprite() {
    sheets().assert_refused(
        &project((9, 9), "linear", "\n{ texture = 'a', source = [2, 0, 4, 4], frames = 2 }"),
        "a.toml:10:1",
        "reaches to 10,4, and its texture is 8x4",
    );
}

#[test]
fn lines_keep_their_width_at_any_size() {
    let text =
        "[[pass]]\ndraw = ['m']\n[mesh.m]\nkind = 'lines'\ncolumns = 4\nrows = 2\nwidth = 2\ncolor = [0.2, 0.4, 1]";
    let folder = Folder::with(&[]);
    for (width, height) in [(40, 20), (404, 62)] {
        let on_line = |at: u32, length: u32, cells: u32| at < 2 || at >= length - 2 || (at + 1) % (length / cells) < 2;
        let picture = folder.draw(text, &["--size", &format!("{width}x{height}")]);
        picture.assert_is(|x, y| if on_line(x, width, 4) || on_line(y, height, 2) { [51, 102, 255] } else { BLACK });
    }
    assert_eq!(folder.stats(text)["meshes"][0]["triangles"], 2 * (5 + 3));
}

#[test]
fn sheets_of_any_depth_share_a_call_and_keep_their_small_mipmaps() {
    let folder = sheets();
    image::ImageBuffer::from_pixel(2, 2, image::Rgb([0u16, 32_896, 65_535])).save(folder.path("c.png")).unwrap();
    folder.paint("b.png", (128, 128), |x, _| opaque([if x % 64 < 32 { 0 } else { 200 }; 3]));
    let sprites = "{ texture = 'b', dest = [0, 0, 2, 2] }, { texture = 'c', dest = [2, 0] }, { texture = 'b', dest = [4, 0, 2, 2] }";
    assert_eq!(folder.stats(&project((6, 2), "mipmap", sprites))["passes"][0]["draw_calls"], 1);
    Picture::read(&folder.path("out.png")).assert_is(|x, _| if x / 2 == 1 { [0, 128, 255] } else { [100; 3] });
}
