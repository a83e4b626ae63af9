//! Cameras and the scene's page of the panel, through the window.

use crate::folder::*;
use crate::harness::{Color, Display, near};
use crate::running::{PICTURE, Running};

const PINK: Color = [255, 102, 179];
const HIGHLIGHT: Color = [240, 190, 80];

fn from_preset(name: &str) -> Running {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run(&["new", ".", "--from", name]).status, 0);
    Running::open(folder, &["project.toml"])
}

/// The left, top, right and bottom of what has this colour in the picture.
fn extent(display: &Display, color: Color) -> Option<[u32; 4]> {
    let points = display.find(color, 1).filter(|&(x, _)| x < PICTURE.0);
    points
        .map(|(x, y)| [x, y, x + 1, y + 1])
        .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

#[test]
fn the_square_fills_one_large_cell_at_any_size() {
    let folder = Folder::with(&[]);
    for (width, height) in [(640, 480), (402, 700)] {
        let inside = |at: u32, length: u32| (length / 2..length / 2 + 160).contains(&at);
        let picture = folder.render(&[&preset("grid-scene"), "--size", &format!("{width}x{height}")]);
        picture
            .assert_is(|x, y| if inside(x, width) && inside(y, height) { PINK } else { grid((width, height), x, y) });
    }
}

#[test]
fn the_grid_and_the_square_pan_and_zoom_together_and_are_saved() {
    let running = from_preset("grid-scene");
    let square_is = |expected: [u32; 4]| {
        running.until_that(&format!("the square at {expected:?}"), || extent(&running.display, PINK) == Some(expected))
    };
    square_is([200, 140, 360, 300]);
    running.drag((300, 400), (170, 450));
    square_is([70, 190, 230, 350]);
    running.shows_at((69, 100), [0, 255, 0]);

    // This is 1.15^4, about the square's corner.
    running.move_to((70, 349));
    running.turn_wheel(4);
    square_is([70, 71, 349, 350]);
    let row: Vec<_> = (346..354).map(|x| near(running.display.pixel((x, 400)), [128; 3])).collect();
    assert_eq!(row, [false, false, false, true, true, false, false, false]);

    running.key("ctrl+s");
    running.prints("Saved in");
    let saved = running.folder.render(&["project.toml", "--size", "400x600"]);
    assert!(
        near(saved.pixel(347, 500), PINK) && !near(saved.pixel(350, 500), PINK),
        "{}",
        running.folder.read("project.toml")
    );
    running.drag((300, 400), (290, 400));
    square_is([60, 71, 339, 350]);
    running.key("c");
    square_is([70, 71, 349, 350]);
}

#[test]
fn a_3d_camera_orbits_and_flies_and_closing_does_not_ask_about_it() {
    let project = "camera.main = { eye = [0, 0, 9], look_at = [0, 0, 0] }\nmesh.m.kind = 'cube'\n[[pass]]\ndraw = ['m']\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.toml", project), ("a.frag", &shader("in vec3 vNormal;", "0.5 + 0.5 * vNormal"))]);
    let mut running = Running::open(folder, &["a.toml"]);
    running.shows_at((200, 300), [128, 128, 255]);
    // Dragging right turns the scene to the right, which shows its left side.
    running.drag((50, 500), (312, 500));
    running.shows_at((200, 300), [0, 128, 128]);
    // However far the wheel turns, the camera stays outside.
    running.turn_wheel(60);
    assert_near(running.settled(), [0, 128, 128]);
    running.turn_wheel(-40);
    running.shows_at((5, 300), [0; 3]);
    running.display.xdotool("mousedown 3 keydown w");
    running.shows_at((5, 300), [0, 128, 128]);
    running.display.xdotool("keyup w mouseup 3");
    running.key("ctrl+q");
    assert_eq!(running.exit_status(), 0);
    assert!(running.stderr().contains("# in the camera \"main\""));
}

#[test]
fn another_cameras_matrices_are_sources() {
    let code = shader("uniform mat4 v, p; uniform vec3 e;", "0.5 + 0.5 * (p * v * vec4(1, 0, -2, 1)).xy, e.y / 10.0");
    let project = "size = [8, 8]\ncamera.sun = { kind = 'orthographic', eye = [0, 4, 0], look_at = [0, 0, 0], fov = 90 }\n\
                   uniforms = { v = 'sun.view', p = 'sun.projection', e = 'sun.eye' }\n[[pass]]\nfragment = 'a.frag'";
    assert_near(Folder::with(&[("a.frag", &code)]).draw(project, &[]).pixel(0, 0), bytes([0.625, 0.75, 0.4]));
}

#[test]
fn the_floor_has_right_depth_and_no_noise_at_the_horizon() {
    let folder = Folder::with(&[("red.frag", &flat(RED))]);
    let floor = format!("{}/shaders/floor.frag", env!("CARGO_MANIFEST_DIR"));
    let project = format!(
        "size = [200, 200]\ncamera.main = {{ eye = [0, 1, 6], look_at = [0, 1, 0], fov = 90 }}\nmesh.wall = {{ kind = 'quad', scale = [1, 2] }}\n\
         [[pass]]\ndraw = ['wall']\nfragment = 'red.frag'\n[[pass]]\nfragment = '{floor}'\ndepth = true\nblend = 'alpha'"
    );
    let picture = folder.draw(&project, &[]);
    // The wall meets the floor a sixth of the way down from the horizon. The Z axis runs through its middle.
    assert_eq!(picture.pixel(100, 86), RED);
    assert!(picture.pixel(100, 80)[2] > 150);
    assert!((0..70).all(|x| (98..200).all(|y| picture.pixel(x, y)[0] < 12)));
}

#[test]
fn a_click_picks_what_is_seen_and_the_panel_moves_and_saves_it() {
    let project = "camera.main = { kind = '2d', zoom = 50 }\n[[pass]]\ndraw = ['ahead', 'far']\nfragment = 'a.frag'\n\
                   [mesh.far]\nkind = 'quad'\nscale = 3\ncolor = [0, 0, 1]\n[mesh.ahead]\nkind = 'quad'\nposition = [0, 0, 50] # here\ncolor = [1, 0, 0]\n";
    let running = Running::open(
        Folder::with(&[("a.toml", project), ("a.frag", &shader("in vec4 vColor;", "vColor.rgb"))]),
        &["a.toml"],
    );
    running.shows_at((200, 300), [255, 0, 0]);
    running.click((230, 320));
    // The outline of the near quad's lower right triangle.
    running.until_that("the outline", || {
        extent(&running.display, HIGHLIGHT)
            .is_some_and(|found| found.iter().zip([150, 250, 250, 350]).all(|(a, b)| a.abs_diff(b) <= 2))
    });
    assert!(near(running.display.pixel((250, 300)), HIGHLIGHT) && !near(running.display.pixel((150, 300)), HIGHLIGHT));

    running.type_into("position[0]", "2");
    running.shows_at((330, 290), [255, 0, 0]);
    running.key("ctrl+s");
    running.prints("Saved in");
    assert_eq!(running.folder.read("a.toml"), project.replace("[0, 0, 50]", "[2.0, 0, 50]"));

    running.click_on("a");
    running.shows_at((200, 300), [0; 3]);
}

#[test]
fn a_click_goes_through_a_sprites_clear_parts() {
    let project = "texture.t = { file = 't.png', filter = 'nearest' }\n[[pass]]\ndraw = ['m']\n[mesh.m]\nkind = 'sprites'\n\
                   sprite = [{ texture = 't', dest = [100, 100, 200, 200], z = 1 }, { dest = [50, 150, 300, 50], tint = [0, 0, 1] }]";
    let folder = Folder::with(&[("a.toml", project)]);
    folder.paint("t.png", (2, 1), |x, _| [255, 0, 0, 255 * x as u8]);
    let running = Running::open(folder, &["a.toml"]);
    running.shows_at((250, 170), [255, 0, 0]);
    for (point, corner) in [((250, 170), (200, 100)), ((150, 170), (70, 150))] {
        running.click(point);
        running.shows_at(corner, HIGHLIGHT);
    }
}

#[test]
fn saving_a_moved_mesh_leaves_the_picture_as_it_is() {
    let project = "[[pass]]\ndraw = ['cube', 'overlay']\nfragment = 'a.frag'\n[mesh.cube]\nkind = 'cube'\ncolor = [0, 0, 1]\n\
                   [mesh.overlay]\nkind = 'vertices'\nlayout = [{ name = 'aPosition', count = 2 }]\ndata = [[-1, 1], [-1, 0.5], [0, 1]]\ncolor = [0, 1, 0]\n";
    let running = Running::open(
        Folder::with(&[("a.toml", project), ("a.frag", &shader("in vec4 vColor;", "vColor.rgb"))]),
        &["a.toml"],
    );
    running.shows_at((200, 300), [0, 0, 255]);
    running.click((200, 300));
    running.type_into("position[0]", "2");
    running.shows_at((150, 300), [0; 3]);
    running.key("ctrl+s");
    running.prints("reloaded");
    let saved = running.folder.render(&["a.toml", "--size", "400x600"]);
    assert_eq!([saved.pixel(150, 300), saved.pixel(380, 260), saved.pixel(5, 590)], [[0; 3], [0, 0, 255], [0, 255, 0]]);
}
