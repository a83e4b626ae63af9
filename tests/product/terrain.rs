//! Terrain as it is drawn.

use crate::folder::*;

const SKY: [u8; 3] = [255, 0, 255];

fn project(camera: &str, keys: &str) -> String {
    format!(
        "size = [400, 300]\ncamera.main = {{ {camera} }}\n[[pass]]\ndraw = ['m']\nfragment = 'a.frag'\nclear = [1, 0, 1]\n[mesh.m]\nkind = 'terrain'\nheightmap = 'h.png'\n{keys}"
    )
}

/// Rolling ground with plateaus, so that large quads meet small ones.
fn hills() -> Folder {
    let folder = Folder::with(&[("a.frag", &shader("in vec4 vColor;", "vColor.r, 0.5, 0"))]);
    folder.paint("h.png", (300, 300), |x, y| {
        opaque([(9.0 + 4.0 * (x as f32 / 17.0).sin() + 4.0 * (y as f32 / 23.0).cos()) as u8; 3])
    });
    folder
}

#[test]
fn from_above_each_pixel_is_a_column_of_its_grey() {
    let folder =
        Folder::with(&[("a.frag", &shader("in vec3 vPosition; in vec4 vColor;", "vPosition.y / 255.0, vColor.ra"))]);
    let grey = |x: u32, y: u32| (50 * x + 20 * y) as u8;
    let plain = image::GrayImage::from_fn(4, 3, |x, y| [grey(x, y)].into());
    let deep = image::ImageBuffer::from_fn(4, 3, |x, y| image::Luma([257 * u16::from(grey(x, y))]));
    let colored = image::RgbImage::from_fn(4, 3, |x, y| [grey(x, y); 3].into());
    for image in [image::DynamicImage::from(plain), deep.into(), colored.into()] {
        image.save(folder.path("h.png")).unwrap();
        // 100 pixels to a column, looking straight down.
        let camera = "kind = 'orthographic', eye = [0, 300, 0.5], look_at = [0, 0, 0.5], fov = 90, zoom = 200";
        let picture = folder.draw(&project(camera, "sea_level = 40"), &[]);
        for (x, y) in (0..4).flat_map(|x| (0..3).map(move |y| (x, y))) {
            assert_near(
                picture.pixel(100 * x + 50, 250 - 100 * y),
                [grey(x, y).max(40), 255, if grey(x, y) < 40 { 128 } else { 255 }],
            );
        }
    }
    // Twelve tops. Of 17 pairs of neighbours, the three columns at 40 or less make two that are level.
    assert_eq!(folder.stats(&project("", "sea_level = 40\nmerge = false"))["meshes"][0]["triangles"], 2 * (12 + 15));
}

#[test]
fn merging_and_culling_save_work_and_leave_no_pinhole() {
    let folder = hills();
    let steep = [
        "eye = [31, 90, 47], look_at = [3, 0, 1]",
        "eye = [-60, 50, -41], look_at = [-23, 0, -10]",
        "kind = 'orthographic', eye = [-50, 90, 80], look_at = [0, 0, 0]",
    ];
    for camera in steep {
        let [(plain, all), (merged, some)] = [false, true].map(|on| {
            let stats = folder.stats(&project(camera, &format!("merge = {on}\nskip_unseen = {on}")));
            (
                Picture::read(&folder.path("out.png")),
                [&stats["meshes"], &stats["passes"]].map(|list| list[0]["triangles"].as_u64().unwrap()),
            )
        });
        assert!(all[1] == all[0] && 2 * some[0] < all[0] && 2 * some[1] < some[0], "{all:?} {some:?}");
        assert!(!merged.pixels().contains(&SKY), "{camera}");
        // Pixels right on an edge may fall to either face.
        let differing = plain.pixels().iter().zip(merged.pixels()).filter(|(a, b)| a != b).count();
        assert!(differing < plain.pixels().len() / 100, "{differing}");
    }
}

#[test]
fn culling_changes_no_pixel_from_any_side() {
    let folder = hills();
    for (camera, keys) in [
        ("eye = [300, 40, 10]", ""),
        ("eye = [5, 11, -9], look_at = [-50, 9, 30]", ""),
        ("eye = [-90, 30, 200]", "scale = [-1, 2, 1]\nrotation = [0, 40, 0]"),
        ("eye = [0, -80, 200]", ""),
    ] {
        let [all, some] =
            [false, true].map(|on| folder.draw(&project(camera, &format!("{keys}\nskip_unseen = {on}")), &[]));
        some.assert_is(|x, y| all.pixel(x, y));
    }
}

#[test]
fn a_texture_shows_near_by_and_its_mean_far_away() {
    let folder = Folder::with(&[]);
    folder.paint("h.png", (400, 400), |_, _| [0, 0, 0, 255]);
    folder.paint("t.png", (2, 1), |x, _| opaque(if x == 0 { [200, 0, 0] } else { [0, 0, 200] }));
    let from = |height: u32| {
        let mesh = "mesh.m = { kind = 'terrain', heightmap = 'h.png', sea_level = 1, sea_texture = 't', uniforms.uSeaColor = [1, 1, 1] }";
        let camera = format!("camera.main = {{ eye = [0, {height}, 0], look_at = [0, 0, 0], fov = 90 }}");
        folder.draw(&format!("size = [64, 64]\ntexture.t = {{ file = 't.png', filter = 'nearest' }}\n{mesh}\n{camera}\n[[pass]]\ndraw = ['m']"), &[])
    };
    from(2).assert_is(|x, _| if x % 32 < 16 { [200, 0, 0] } else { [0, 0, 200] });
    from(100).assert_is(|_, _| [100, 0, 100]);
}

#[test]
fn a_vertex_stage_of_ones_own_leaves_no_cracks() {
    // It bends the land, so the edge of a large quad would part from those of its small neighbours.
    let vertex = "uniform mat4 uMvp; in vec3 aPosition;\n\
                  void main() { gl_Position = uMvp * vec4(aPosition + vec3(0, 0, 3.0 * sin(aPosition.x / 5.0)), 1); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &flat(GREEN))]);
    folder.paint("map.png", (128, 128), |x, z| opaque([u8::from(z > 64 && x % 2 == 0); 3]));
    let project = "size = [200, 200]\ncamera.main = { eye = [0, 60, 1], look_at = [0, 0, 0] }\n\
                   mesh.m = { kind = 'terrain', heightmap = 'map.png' }\n[[pass]]\ndraw = ['m']\nvertex = 'a.vert'\nfragment = 'a.frag'";
    folder.draw(project, &[]).assert_is(|_, _| GREEN);
}
