//! Users' own vertices, placement, and render state.

use crate::folder::*;
use crate::harness::Color;

const BLACK: Color = [0; 3];
const HEAD: &str = "size = [8, 8]\n[[pass]]\ndraw = ['m']\n";
const VERTICES: &str = "[mesh.m]\nkind = 'vertices'\n";
const POSITION: &str = "{ name = 'aPosition', count = 2 }";

fn vertex_shader(inputs: &str, position: &str, color: &str) -> String {
    format!(
        "#version 330\n{inputs}\nout vec4 vColor; out vec3 vNormal; out vec2 vUv;\nvoid main() {{ vNormal = vec3(0); vUv = vec2(0); vColor = vec4({color}, 1); gl_Position = vec4({position}, 0, 1); }}"
    )
}

#[test]
fn colours_are_interpolated_with_default_shaders() {
    let mesh = format!(
        "{VERTICES}layout = [{POSITION}, {{ name = 'aColor', type = 'u8', count = 4, normalized = true }}]\n\
                        data = [[-1, -1, 255, 0, 0, 255], [3, -1, 0, 255, 0, 255], [-1, 3, 0, 0, 255, 255]]"
    );
    Folder::with(&[]).draw(&format!("{HEAD}{mesh}"), &[]).assert_is(|x, y| {
        let [green, blue] = [x, y].map(|pixel| (f64::from(pixel) + 0.5) / 16.0);
        bytes([1.0 - green - blue, green, blue])
    });
}

#[test]
fn every_component_type_reaches_the_shader() {
    for (component, normalized, stored, input, expected) in [
        ("f16", false, "-1.5", "float", "-1.5"),
        ("i8", true, "-127", "float", "-1.0"),
        ("u8", false, "200", "float", "200.0"),
        ("i16", false, "-30000", "int", "-30000"),
        ("u16", true, "65535", "float", "1.0"),
        ("i32", false, "-2147483647", "int", "-2147483647"),
        ("u32", false, "4294967295", "uint", "4294967295u"),
    ] {
        let folder = Folder::with(&[(
            "a.vert",
            &vertex_shader(
                &format!("in vec2 aPosition; in {input} v;"),
                "aPosition",
                &format!("vec3(v == {expected})"),
            ),
        )]);
        let layout =
            format!("layout = [{{ name = 'v', type = '{component}', normalized = {normalized} }}, {POSITION}]");
        let project = format!(
            "{HEAD}vertex = 'a.vert'\n{VERTICES}{layout}\ndata = [[{stored}, -1, -1], [{stored}, 3, -1], [{stored}, -1, 3]]"
        );
        assert_eq!(folder.draw(&project, &[]).pixel(3, 3), [255; 3], "{component}");
    }
}

#[test]
fn files_indices_instances_and_locations_work_together() {
    let inputs = "layout(location = 0) in vec2 corner;\nlayout(location = 7) in vec3 tint; in mat2 place;";
    let folder = Folder::with(&[("a.vert", &vertex_shader(inputs, "place[0] + corner * place[1]", "tint"))]);
    folder.write("v.bin", bytemuck::cast_slice(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0f32]]));
    folder.write("i.bin", bytemuck::cast_slice(&[0, 1, 3, 2u16]));
    let project = format!(
        "{HEAD}vertex = 'a.vert'\n{VERTICES}layout = [{POSITION}]\nfile = 'v.bin'\nindex_file = 'i.bin'\nindex_type = 'u16'\ntopology = 'triangle_strip'\n\
         [[mesh.m.buffer]]\nper = 'instance'\nlayout = [{{ name = 'place', count = 4 }}, {{ name = 'c', count = 3, location = 7 }}]\n\
         data = [[-1, -1, 1, 1, 1, 0, 0], [0, 0, 0.5, 1, 0, 0, 1]]"
    );
    assert_eq!(folder.stats(&project)["passes"][0]["triangles"], 4);
    Picture::read(&folder.path("out.png")).assert_is(|x, y| match (x, y) {
        (..4, ..4) => [255, 0, 0],
        (4..6, 4..) => [0, 0, 255],
        _ => BLACK,
    });
}

#[test]
fn data_that_does_not_fit_is_an_error_at_its_place() {
    let folder = Folder::with(&[
        ("a.vert", &vertex_shader("in vec2 aPosition;\nin vec3 aColour;", "aPosition", "aColour")),
        ("five.bin", "12345"),
    ]);
    let mesh = format!("{VERTICES}layout = [{POSITION}, {{ name = 'aColor', type = 'u8' }}]\n");
    let rows = "data = [[0, 0, 0], [0, 0, 0], [0, 0, 0]]\n";
    for (rest, place, cause) in [
        ("data = [\n[0, 0, 0],\n[0, 0]]", "a.toml:9:1", "has 2 numbers, and the layout takes 3"),
        ("data = [\n[0, 0, 256]]", "a.toml:8:1", "256 does not fit `aColor`, of type u8"),
        ("data = [[0, 0, 0]]", "a.toml:7:8", "1 rows do not make whole triangles"),
        ("file = 'five.bin'", "a.toml:7:8", "do not divide into rows of 9 bytes"),
        (&format!("{rows}indices = [0, 1,\n3]"), "a.toml:9:1", "the index 3 is out of range"),
        (
            &format!("{rows}instances = 2\nbuffer = [{{ per = 'instance', layout = [{{ name = 'x' }}], data = [1] }}]"),
            "a.toml:8:13",
            "only 1 instances",
        ),
    ] {
        folder.assert_refused(&format!("{HEAD}{mesh}{rest}"), place, cause);
    }
    folder.assert_refused(
        &format!("{HEAD}vertex = 'a.vert'\n{mesh}{rows}"),
        "a.vert:3:9",
        "the mesh `m` has no `aColour`; it has `aPosition`, `aColor`",
    );
}

/// A pass with flat colours, under a camera that shows x and y in pixels from the centre.
fn flat_scene(pass: &str, meshes: &str) -> Picture {
    let folder = Folder::with(&[("a.frag", &shader("in vec4 vColor;", "vColor.rgb"))]);
    folder.draw(
        &format!("size = [16, 16]\ncamera.main.kind = '2d'\n[[pass]]\nfragment = 'a.frag'\n{pass}\n[mesh]\n{meshes}"),
        &[],
    )
}

#[test]
fn a_mesh_is_scaled_then_turned_about_x_y_z_then_moved() {
    // Turning about X takes the long Y axis to Z, and turning about Y then takes it to X.
    let picture = flat_scene(
        "draw = ['m']",
        "m = { kind = 'cube', scale = [1, 5, 2], rotation = [90, 90, 0], position = [1, 3, 0] }",
    );
    picture.assert_is(|x, y| if (4..14).contains(&x) && (9..13).contains(&y) { [255; 3] } else { BLACK });
}

#[test]
fn depth_cull_and_wireframe_do_as_they_say() {
    let meshes = "near = { kind = 'quad', scale = 4, position = [0, 0, 50], color = [1, 0, 0] }\nfar = { kind = 'quad', scale = 6, color = [0, 0, 1] }\n\
                  turned = { kind = 'quad', scale = 4, rotation = [0, 180, 0] }\nmirrored = { kind = 'quad', scale = [-4, 4] }\nnone = { kind = 'quad', scale = 4, instances = 0 }";
    for (pass, expected) in [
        ("draw = ['near', 'far']", [255, 0, 0]),
        ("draw = ['near', 'far']\ndepth = false", [0, 0, 255]),
        ("draw = ['near']\n[[pass]]\ndraw = []\nclear = [0, 1, 0]", [0, 255, 0]),
        ("draw = ['near']\n[[pass]]\ndraw = ['far']\nfragment = 'a.frag'\nclear = [0, 1, 0]", [0, 0, 255]),
        ("draw = ['turned']", [255; 3]),
        ("draw = ['turned']\ncull = 'back'", BLACK),
        ("draw = ['near']\ncull = 'front'", BLACK),
        ("draw = ['mirrored']\ncull = 'back'", [255; 3]),
        ("draw = ['none']", BLACK),
    ] {
        assert_eq!(flat_scene(pass, meshes).pixel(6, 9), expected, "{pass}");
    }
    let wire = flat_scene("draw = ['far']\nwireframe = true", meshes);
    assert_eq!([wire.pixel(5, 10), wire.pixel(8, 8)], [BLACK, [0, 0, 255]]);
}

#[test]
fn a_meshs_uniforms_beat_its_passs_and_points_need_no_attributes() {
    let vertex = "#version 330\nuniform float y; void main() { gl_PointSize = 1.0; gl_Position = vec4((vec2(gl_VertexID, y) + 0.5) / 4.0 - 1.0, 0, 1); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &flat(GREEN))]);
    let project = "size = [8, 8]\nmesh.a = { kind = 'points', count = 3, uniforms.y = 5 }\nmesh.b = { kind = 'points', count = 6 }\n\
                   [[pass]]\ndraw = ['a', 'b']\nvertex = 'a.vert'\nfragment = 'a.frag'\nuniforms.y = 1";
    folder.draw(project, &[]).assert_is(|x, y| if matches!((x, y), (..3, 5) | (..6, 1)) { GREEN } else { BLACK });
}

#[test]
fn every_kind_takes_a_fragment_stage_in_any_modern_version() {
    let folder = Folder::with(&[]);
    folder.paint("h.png", (2, 2), |x, _| [x as u8; 4]);
    let meshes =
        "[mesh]\na.kind = 'lines'\nb.kind = 'torus'\nc.kind = 'points'\nd = { kind = 'terrain', heightmap = 'h.png' }";
    for version in ["300 es", "330", "410 core"] {
        let inputs = "precision mediump float; uniform sampler2D uTexture; in vec3 vPosition, vNormal; in vec2 vUv; in vec4 vColor;";
        folder.write(
            "a.frag",
            shader(inputs, "vPosition + vNormal + vColor.rgb + texture(uTexture, vUv).rgb")
                .replace("330 core", version),
        );
        folder.write("a.toml", format!("[[pass]]\ndraw = ['a', 'b', 'c', 'd']\nfragment = 'a.frag'\n{meshes}"));
        assert_eq!(folder.run(&["check", "a.toml"]).stderr, "");
    }
}

#[test]
fn color_multiplies_a_meshs_own_and_a_location_has_one_owner() {
    let folder = Folder::with(&[(
        "a.vert",
        &vertex_shader("layout(location = 0) in vec2 p; in vec4 aColor;", "p", "aColor.rgb"),
    )]);
    let mesh = format!(
        "color = [0.5, 1, 0]\nlayout = [{{ name = 'w' }}, {POSITION}, {{ name = 'aColor', count = 3 }}]\ndata = [[9, -1, -1, 0.8, 0.2, 1], [9, 3, -1, 0.8, 0.2, 1], [9, -1, 3, 0.8, 0.2, 1]]"
    );
    folder.draw(&format!("{HEAD}vertex = 'a.vert'\n{VERTICES}{mesh}"), &[]).assert_is(|_, _| [102, 51, 0]);
}

#[test]
fn a_crowd_of_meshes_is_drawn_once_each() {
    let meshes: String = (0..50)
        .map(|index| format!("m{index} = {{ kind = 'quad', scale = 9, color = [{}, 0, 0] }}\n", 3.0 / 255.0))
        .collect();
    let names: Vec<_> = (0..50).map(|index| format!("m{index}")).collect();
    flat_scene(&format!("draw = {names:?}\nblend = 'add'"), &meshes).assert_is(|_, _| [150, 0, 0]);
}
