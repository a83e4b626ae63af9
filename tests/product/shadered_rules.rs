//! What SHADERed does with its projects.

use crate::folder::*;
use crate::running::{Running, SPOT};

const QUAD: &str = r#"<items><item name="Quad" type="geometry"><type>ScreenQuadNDC</type><x>0.2</x></item></items>"#;
const VERTEX: &str =
    "#version 330\nlayout(location = 0) in vec2 place;\nvoid main() { gl_Position = vec4(place, 0, 1); }";

fn pass(name: &str, rest: &str) -> String {
    format!(
        r#"<pass name="{name}"><shader type="vs" path="a.vert"/><shader type="ps" path="{name}.frag"/>{rest}</pass>"#
    )
}

/// `rest` follows the passes.
fn project(passes: &str, rest: &str, files: &[(&str, &str)]) -> Folder {
    let xml = format!(r#"<project version="2"><pipeline>{passes}</pipeline>{rest}</project>"#);
    Folder::with(&[&[("a.sprj", &*xml), ("a.vert", VERTEX)], files].concat())
}

fn row(values: &str) -> String {
    format!("<row><value>{}</value></row>", values.replace(' ', "</value><value>"))
}

#[test]
fn functions_take_degrees_and_the_arguments_that_shadered_gives_them() {
    let snapshot = ["1 0 0 0.2", "0 1 0 0.4", "0 0 1 0.6", "0 0 0 1"].map(row).concat();
    let cameras = format!(r#"<cameras><camera name="kept">{snapshot}</camera></cameras>"#);
    let other = format!(r#"<variable type="float" name="w" function="ScalarSin">{}</variable>"#, row("30"));
    let cases = [
        ("float", "ScalarCos", "60", "vec3(v)", [0.5; 3]),
        ("float", "Pointer", "w", "vec3(v)", [0.5; 3]),
        ("float2", "VectorNormalize", "3 4 9 9", "v, 0", [0.6, 0.8, 0.0]),
        ("float3", "ObjectProperty", "Quad Position", "v", [0.2, 0.0, 0.0]),
        ("float4x4", "MatrixRotationZ", "30", "v[0].xyz", [0.866, 0.5, 0.0]),
        ("float4x4", "MatrixRotationAxis", "0 0 2 60", "v[0].xyz", [0.5, 0.866, 0.0]),
        ("float4x4", "CameraSnapshot", "kept", "v[3].xyz", [0.2, 0.4, 0.6]),
        ("float4x4", "MatrixLookAtLH", "0.2 0.4 0.6 0.2 0.4 0 0 1 0", "-v[3].xyz", [0.2, 0.4, 0.6]),
        ("float4x4", "MatrixLookToLH", "0.2 0.4 0.6 0 0 -5 0 1 0", "-v[3].xyz", [0.2, 0.4, 0.6]),
        ("float4x4", "MatrixOrthographicLH", "4 8 1 11", "v[0].x, v[1].y, -v[2].z", [0.5, 0.25, 0.2]),
        ("float4x4", "MatrixPerspectiveFovLH", "1.5708 2 1 3", "v[0].x, v[1].y, -v[2].z / 4", [0.5, 1.0, 0.5]),
        ("float2x2\" invert=\"true", "None", "2 0 0 4", "v[0].x, v[1].y, 0", [0.5, 0.25, 0.0]),
    ];
    for (kind, function, arguments, color, expected) in cases {
        let variable =
            format!(r#"<variable type="{kind}" name="v" function="{function}">{}</variable>"#, row(arguments));
        let glsl = match kind {
            "float" => "float".into(),
            "float2" | "float3" => kind.replace("float", "vec"),
            _ => format!("mat{}", &kind[5..6]),
        };
        let passes = pass("a", &format!("{QUAD}<variables>{other}{variable}</variables>"));
        let folder = project(&passes, &cameras, &[("a.frag", &shader(&format!("uniform {glsl} v;"), color))]);
        let color = folder.color(&["a.sprj"]);
        assert!(crate::harness::near(color, bytes(expected)), "{function}: {color:?}");
    }
}

/// The value of an attribute in the middle of an item, seen with no perspective.
fn attribute(item: &str, name: &str, place: &str) -> [u8; 3] {
    let vertex = format!(
        "#version 330\nlayout(location = 0) in vec3 p;\nlayout(location = 1) in vec3 a;\nout vec3 v;\n\
        void main() {{ v = a; gl_Position = vec4({place}, 0, 1); }}"
    );
    let layout = format!(r#"<inputlayout><item value="Position"/><item value="{name}"/></inputlayout>"#);
    let model = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4";
    let files = [("a.vert", &*vertex), ("a.frag", &shader("in vec3 v;", "0.5 + v / 4")), ("a.obj", model)];
    project(&pass("a", &format!("{layout}<items>{item}</items>")), "", &files).color(&["a.sprj"])
}

fn encoded(vector: [f64; 3]) -> [u8; 3] {
    bytes(vector.map(|component| 0.5 + component / 4.0))
}

#[test]
fn a_models_bitangent_follows_its_flipped_v() {
    let model = r#"<item name="M" type="model"><filepath>a.obj</filepath></item>"#;
    assert_near(attribute(model, "Tangent", "p.xy"), encoded([1.0, 0.0, 0.0]));
    assert_near(attribute(model, "Bitangent", "p.xy"), encoded([0.0, -1.0, 0.0]));
}

#[test]
fn the_back_of_a_cube_is_mirrored_and_its_tangent_is_turned_round() {
    let cube = r#"<item name="C" type="geometry"><type>Cube</type><width>2</width><height>2</height></item>"#;
    // The bottom left pixel of four lies an eighth of the way along each side.
    assert_near(attribute(cube, "Texcoord", "p.xy"), encoded([0.125, 0.125, 0.0]));
    assert_near(attribute(cube, "Texcoord", "-p.x, p.y"), encoded([0.875, 0.125, 0.0]));
    assert_near(attribute(cube, "Tangent", "-p.x, p.y"), encoded([-1.0, 0.0, 0.0]));
    assert_near(attribute(cube, "Bitangent", "p.xy"), encoded([0.0, 2.0, 0.0]));
}

#[test]
fn each_render_texture_has_its_own_clear_colour_and_an_empty_pass_does_nothing() {
    let texture = |name: &str, slot: u32, color: &str| {
        format!(r#"<object type="rendertexture" name="{name}" {color}><bind slot="{slot}" name="b"/></object>"#)
    };
    let objects = [texture("x", 0, "r=\"0.2\""), texture("y", 1, "r=\"0.4\""), texture("z", 2, "r=\"1\"")].concat();
    let passes = [
        pass("a", &format!(r#"<rendertexture name="x"/><rendertexture name="y"/>{QUAD}"#)),
        pass("a", r#"<rendertexture name="z"/>"#),
        pass("b", QUAD),
    ];
    let nothing = "#version 330\nout vec4 o[2];\nvoid main() { o[0] = o[1] = vec4(1); discard; }";
    let show = shader(
        "uniform sampler2D p;\nuniform sampler2D q;\nuniform sampler2D r;",
        "texture(p, vec2(0)).r, texture(q, vec2(0)).r, texture(r, vec2(0)).r",
    );
    let folder =
        project(&passes.concat(), &format!("<objects>{objects}</objects>"), &[("a.frag", nothing), ("b.frag", &show)]);
    assert_eq!(folder.color(&["a.sprj"]), [51, 102, 0]);
}

#[test]
fn a_target_with_no_alpha_is_opaque_and_ten_bits_are_kept() {
    let color = |format: &str| {
        let objects = format!(
            r#"<objects><object type="rendertexture" name="x" format="{format}"><bind slot="0" name="b"/></object></objects>"#
        );
        // The window has no alpha either, so this blend replaces.
        let state = r#"<items><item name="S" type="renderstate"><blend>true</blend><colorsrcfactor>Destination Alpha</colorsrcfactor>
            <colordstfactor>Zero</colordstfactor></item>"#;
        let passes =
            pass("a", &format!(r#"<rendertexture name="x"/>{QUAD}"#)) + &pass("b", &QUAD.replace("<items>", state));
        let show = shader("uniform sampler2D t;", "texture(t, vec2(0)).a, texture(t, vec2(0)).r * 200, 1");
        project(&passes, &objects, &[("a.frag", &shader4("", "vec4(0.001, 0, 0, 0)")), ("b.frag", &show)])
            .color(&["a.sprj"])
    };
    assert_eq!(color("RGBA"), [0, 0, 255]);
    assert_eq!(color("R8G8B8"), [255, 0, 255]);
    assert_near(color("R32G32B32_FLOAT"), [255, 51, 255]);
    assert_near(color("R10G10B10A2"), [0, 51, 255]);
}

#[test]
fn an_image_is_enlarged_by_the_nearest_pixel_and_repeats() {
    let compute = r#"<pass name="c" type="compute"><shader type="cs" path="c.glsl"/></pass>"#;
    let objects = r#"<objects><object type="image" name="i" width="2" height="1" format="R32G32B32A32_FLOAT">
        <bind slot="0" name="c" uav="1"/><bind slot="0" name="a" uav="0"/></object></objects>"#;
    let code = "#version 430\nlayout(local_size_x = 1) in;\nwriteonly uniform image2D o;\n\
        void main() { imageStore(o, ivec2(0), vec4(0.4)); }";
    let files = [("c.glsl", code), ("a.frag", &*shader("uniform sampler2D t;", "texture(t, vec2(1.45)).rgb"))];
    assert_eq!(project(&(compute.to_owned() + &pass("a", QUAD)), objects, &files).color(&["a.sprj"]), [102; 3]);
}

#[test]
fn a_texture_has_two_filters_and_two_wraps() {
    let color = |keys: &str, uv: &str| {
        let objects = format!(
            r#"<objects><object type="texture" path="t.png" {keys}><bind slot="0" name="a"/></object></objects>"#
        );
        let code = shader("uniform sampler2D t;", &format!("texture(t, {uv}).rgb"));
        let folder = project(&pass("a", QUAD), &objects, &[("a.frag", &code)]);
        folder.paint("t.png", (2, 2), |x, y| [200 * x as u8, 200 * (1 - y as u8), 0, 255]);
        folder.color(&["a.sprj"])
    };
    assert_eq!(color(r#"wrap_s="Repeat" wrap_t="ClampToEdge""#, "vec2(1.25)"), [0, 200, 0]);
    let (shrunk, enlarged) = ("0.375 + 8 * floor(gl_FragCoord.xy)", "vec2(0.375)");
    let mipmapped = r#"min_filter="Linear_MipmapLinear" mag_filter="Nearest""#;
    assert_near(color(mipmapped, shrunk), [100, 100, 0]);
    assert_eq!(color(mipmapped, enlarged), [0; 3]);
    let sharp = r#"min_filter="Nearest" mag_filter="Linear""#;
    assert_eq!(color(sharp, shrunk), [0; 3]);
    assert_near(color(sharp, enlarged), [50, 50, 0]);
}

#[test]
fn a_compute_pass_follows_the_time() {
    let compute = r#"<pass name="c" type="compute"><shader type="cs" path="c.glsl"/>
        <variables><variable type="float" name="roll" system="Time"/></variables></pass>"#;
    let objects = r#"<objects><object type="image" name="i" width="1" height="1" format="R32G32B32A32_FLOAT">
        <bind slot="0" name="c" uav="1"/><bind slot="0" name="a" uav="0"/></object></objects>"#;
    let code = "#version 430\nlayout(local_size_x = 1) in;\nuniform float roll;\nwriteonly uniform image2D o;\n\
        void main() { imageStore(o, ivec2(0), vec4(0.2 + 0.4 * roll)); }";
    let files = [("c.glsl", code), ("a.frag", &*shader("uniform sampler2D t;", "texture(t, vec2(0.5)).rgb"))];
    let folder = project(&(compute.to_owned() + &pass("a", QUAD)), objects, &files);
    assert_eq!(["0", "1"].map(|time| folder.color(&["a.sprj", "--time", time])[0]), [51, 153]);
}

#[test]
fn vulkan_stages_take_variables_by_instance_and_textures_by_binding() {
    let variable = format!(r#"<variables><variable type="float" name="ubo.red">{}</variable></variables>"#, row("0.2"));
    let code = "#version 450\nlayout(binding = 2) uniform Block { float red; } ubo;\n\
        layout(binding = 1) uniform sampler2D second;\nlayout(binding = 0) uniform sampler2D first;\nlayout(location = 0) out vec4 o;\n\
        void main() { o = vec4(ubo.red, texture(first, vec2(0)).r, texture(second, vec2(0)).r, 1); }";
    let objects = [0, 1]
        .map(|slot| format!(r#"<object type="texture" path="{slot}.png"><bind slot="{slot}" name="a"/></object>"#));
    let passes = pass("a", &format!("{QUAD}{variable}")).replace("a.frag", "a.vk");
    let folder = project(&passes, &format!("<objects>{}</objects>", objects.concat()), &[("a.vk", code)]);
    folder.paint("0.png", (1, 1), |_, _| [102; 4]);
    folder.paint("1.png", (1, 1), |_, _| [153; 4]);
    assert_eq!(folder.color(&["a.sprj"]), [51, 102, 153]);
}

#[test]
fn both_mouse_buttons_are_told_and_a_press_stays_positive_while_held() {
    let variables = r#"<variables><variable type="float4" name="m" system="Mouse"/>
        <variable type="float4" name="b" system="MouseButton"/></variables>"#;
    let code = shader("uniform vec4 m, b;", "m.z, m.w, b.w > 0 ? 1 : b.w < 0 ? 0.4 : 0.2");
    let running =
        Running::open(project(&pass("a", &format!("{QUAD}{variables}")), "", &[("a.frag", &code)]), &["a.sprj"]);
    running.shows([0, 0, 51]);
    running.move_to((SPOT.0 + 100, SPOT.1));
    for (action, color) in [
        ("mousedown 3", [0, 255, 51]),
        ("mouseup 3", [0, 0, 51]),
        ("mousedown 1", [255, 0, 255]),
        ("mousedown 3", [255, 255, 255]),
        ("mouseup 1 mouseup 3", [0, 0, 102]),
    ] {
        running.display.xdotool(action);
        running.shows(color);
    }
}
