//! Shaders that were written for a game engine.

use crate::folder::*;
use crate::running::Running;

const SCENE: &str = "size = [24, 24]\ncamera.main.eye = [2, 3, 6]\n[[pass]]\ndraw = ['m']\nvertex = 'a.vert'\nfragment = 'a.frag'\n\
                     [mesh.m]\nkind = 'sphere'\nrotation = [20, 40, 10]\nscale = [1, 2, 0.5]\nposition = [0.5, 0, 0]\n";
const OURS: &str = "uniform mat4 uModel, uView, uProjection; in vec3 aPosition; out vec3 shade;";

fn scene(declarations: &str, body: &str) -> Folder {
    let vertex = format!("#version 330 core\n{declarations}\nvoid main() {{ {body} }}\n");
    Folder::with(&[("a.vert", &vertex), ("a.frag", &shader("in vec3 shade;", "shade")), ("a.toml", SCENE)])
}

/// The sphere is green where the condition holds. `M`, `V` and `P` are the usual three matrices.
#[track_caller]
fn assert_holds(declarations: &str, condition: &str, entries: &str) {
    let helpers = "#define M uModel\n#define V uView\n#define P uProjection\n\
                   bool same(mat4 a, mat4 b) { vec4 v = vec4(1, 2, 3, 4); return distance(a * v, b * v) < 0.002 * length(b * v); }\n\
                   bool same(mat3 a, mat4 b) { return same(mat4(a), mat4(mat3(b))); }";
    let body =
        format!("gl_Position = P * V * M * vec4(aPosition, 1); shade = {condition} ? vec3(0, 1, 0) : vec3(1, 0, 0);");
    let folder = scene(&format!("{OURS}\n{helpers}\n{declarations}"), &body);
    let picture = folder.draw(&format!("{SCENE}[uniforms]\n{entries}"), &["--time", "2"]);
    assert_eq!(picture.pixel(12, 12), [0, 255, 0], "{condition}");
}

#[test]
fn matrices_bind_by_the_engines_names() {
    let mut declarations = String::new();
    let mut conditions = Vec::new();
    for (names, value) in [
        ("matModel unity_ObjectToWorld MODEL_MATRIX world_transform", "M"),
        ("matView unity_MatrixV VIEW_MATRIX camera_inverse_matrix", "V"),
        ("matProjection glstate_matrix_projection UNITY_MATRIX_P", "P"),
        ("modelViewMatrix MODELVIEW_MATRIX UNITY_MATRIX_MV", "V * M"),
        ("unity_MatrixVP uViewProjection", "P * V"),
        ("UNITY_MATRIX_MVP", "P * V * M"),
        ("unity_WorldToObject", "inverse(M)"),
        ("INV_VIEW_MATRIX unity_MatrixInvV camera_matrix", "inverse(V)"),
        ("INV_PROJECTION_MATRIX unity_CameraInvProjection projectionMatrixInverse", "inverse(P)"),
        ("normalMatrix MODELVIEW_NORMAL_MATRIX UNITY_MATRIX_IT_MV", "transpose(inverse(V * M))"),
        ("matNormal MODEL_NORMAL_MATRIX", "transpose(inverse(M))"),
    ] {
        for name in names.split(' ') {
            declarations += &format!("uniform mat4 {name};");
            conditions.push(format!("same({name}, {value})"));
        }
    }
    assert_holds(&declarations, &conditions.join(" && "), "");
    assert_holds("uniform mat3 normalMatrix; uniform mat4 model;", "same(normalMatrix, transpose(inverse(model)))", "");
    assert_holds(
        "layout(std140) uniform Scene { mat4 inv_view_matrix; vec2 viewport_size; } scene_data;\n\
         layout(std140) uniform PerDraw { vec4 hlslcc_mtx4x4unity_WorldToObject[4]; vec4 _Time; };\n\
         uniform vec4 hlslcc_mtx4x4_Own[4], _MainTex_ST; uniform vec3 viewPos;\n#define COLUMNS(a) mat4(a[0], a[1], a[2], a[3])",
        "same(scene_data.inv_view_matrix, inverse(V)) && scene_data.viewport_size == vec2(24) && viewPos == vec3(2, 3, 6) \
         && same(COLUMNS(hlslcc_mtx4x4unity_WorldToObject), inverse(M)) && same(COLUMNS(hlslcc_mtx4x4_Own), V) \
         && _Time == vec4(0.1, 2, 4, 6) && _MainTex_ST == vec4(1, 1, 0, 0)",
        "hlslcc_mtx4x4_Own = 'view'",
    );
}

#[test]
fn an_engines_name_never_overrides_what_the_user_gave() {
    assert_holds(
        "uniform mat4 modelViewMatrix = mat4(2), matModel = mat4(0), matView;\nuniform vec3 viewPos; // value = [1, 2, 3]\n\
         uniform vec3 camPos; // range = [0, 1]\nuniform vec4 colDiffuse = vec4(0);",
        "modelViewMatrix == mat4(2) && matModel == mat4(0) && matView == mat4(3) && viewPos == vec3(1, 2, 3) \
         && camPos == vec3(0) && colDiffuse == vec4(0)",
        "matView = [[3, 0, 0, 0], [0, 3, 0, 0], [0, 0, 3, 0], [0, 0, 0, 3]]",
    );
}

/// Shows the uv and the normal, which the vertex stage declares by these names at locations 1 and 2.
fn shown(position: &str, uv: &str, normal: &str) -> Folder {
    let declarations = format!(
        "uniform mat4 mvp; out vec3 shade;\nlayout(location = 0) in vec3 {position};\n\
         layout(location = 1) in vec2 {uv};\nlayout(location = 2) in vec3 {normal};"
    );
    scene(&declarations, &format!("gl_Position = mvp * vec4({position}, 1); shade = vec3({uv}, {normal}.z);"))
}

#[test]
fn attributes_bind_by_the_engines_names_at_any_location() {
    let expected = shown("aPosition", "aUv", "aNormal").render(&["a.toml"]);
    for (position, uv, normal) in [
        ("position", "uv", "normal"),
        ("in_POSITION0", "in_TEXCOORD0", "in_NORMAL0"),
        ("vertex_attrib", "uv_attrib", "normal_attrib"),
        ("vertexPosition", "vertexTexCoord", "vertexNormal"),
        ("aPos", "aTexCoords", "aNormal"),
    ] {
        let folder = shown(position, uv, normal);
        folder.succeed("render a.toml -o out.png");
        assert_eq!(Picture::read(&folder.path("out.png")).pixels(), expected.pixels(), "{uv}");
    }
}

#[test]
fn a_shape_has_bitangents_for_a_shader_that_declares_them() {
    let inputs = "in vec3 aNormal; layout(location = 3) in vec3 aTangent; layout(location = 4) in vec3 aBitangent;";
    assert_holds(inputs, "distance(aBitangent, cross(aNormal, aTangent)) < 1e-4", "");
}

/// The line that the first warning says to add, after these words.
#[track_caller]
fn advice(folder: &Folder, place: &str, before: &str) -> String {
    let outcome = folder.run(&["check", "a.toml"]);
    assert!(outcome.status == 0 && outcome.stderr.starts_with(&format!("{place}: warning")), "{}", outcome.stderr);
    outcome.stderr.split_once(&format!("{before} `")).expect(&outcome.stderr).1.split('`').next().unwrap().into()
}

#[test]
fn the_line_that_a_warning_gives_mends_the_picture() {
    let expected = shown("aPosition", "aUv", "aNormal").render(&["a.toml"]);
    for (uv, normal) in [("inTexCoord", "inNormal"), ("b", "c")] {
        let folder = shown("a", uv, normal);
        let line = advice(&folder, "a.vert:4:30", "add");
        assert_eq!(folder.draw(&format!("{SCENE}{line}"), &[]).pixels(), expected.pixels(), "{line}");
        folder.succeed("check a.toml");
    }

    let folder = shown("aPosition", "aUv", "aNormal");
    folder.write("a.vert", folder.read("a.vert").replace("mvp", "g_WorldViewProj"));
    let line = advice(&folder, "a.vert:2:14", "add");
    assert_eq!(folder.draw(&format!("{SCENE}[uniforms]\n{line}"), &[]).pixels(), expected.pixels(), "{line}");
    folder.succeed("check a.toml");
}

#[test]
fn a_key_that_feeds_nothing_is_warned_of() {
    let block = "layout(std140) uniform Frame { vec4 g_Time; } frame;";
    let folder = Folder::with(&[("a.frag", &shader(block, "frame.g_Time.xyz"))]);
    let project = |entry: &str| format!("[[pass]]\nfragment = 'a.frag'\n[uniforms]\n{entry}");
    folder.write("a.toml", project("'frame.g_Time.y' = 'time'"));
    folder.write("a.toml", project(&advice(&folder, "a.toml:4:1", "write")));
    assert_eq!(folder.color(&["a.toml", "--time", "0.2"]), [0, 51, 0]);
    for key in ["g_Time", "'Frame.g_Time'"] {
        folder.write("a.toml", project(&format!("{key} = [1, 2, 3, 4]")));
        assert!(advice(&folder, "a.toml:4:1", "write").starts_with("\"frame.g_Time\" = "));
    }
    folder.write("b.frag", shader("uniform float w[2], gain;", "vec3(w[0] * gain)"));
    for (entries, cause) in [
        ("uNowhere = 1", "no shader declares it"),
        ("'w[2]' = 1", "`w` has no such element"),
        ("[[pass]]\nfragment = 'a.frag'\nuniforms.gain = 1", "only other passes declare it"),
    ] {
        folder.write("a.toml", project(&format!("'w[1]' = 1\n{entries}\n[[pass]]\nfragment = 'b.frag'")));
        let messages = folder.run(&["check", "a.toml"]).stderr;
        assert!(messages.matches("warning").count() == 1 && messages.contains(cause), "{messages}");
    }
}

#[test]
fn only_the_window_gives_a_sampler_a_placeholder() {
    let samplers = "uniform sampler2D flat_map; uniform samplerCube cube; uniform sampler3D volume; uniform sampler2DArray layers;";
    let color = "texture(flat_map, vec2(0.01)).rgb * texture(volume, vec3(0.01)).r * texture(layers, vec3(0.01)).r * texture(cube, vec3(1)).a";
    let project = "[[pass]]\nfragment = 'a.frag'\n[texture.photo]\nfile = 'photo.png'\n";
    let folder = Folder::with(&[("a.frag", &shader(samplers, color)), ("a.toml", project)]);
    folder.paint("photo.png", (2, 2), |_, _| opaque(GREEN));
    assert!(folder.first_error(&["a.toml"]).contains("error: there is no texture for `flat_map`"));
    let running = Running::open(folder, &["a.toml"]);
    running.shows([255, 0, 255]);
    running.prints("warning: there is no texture for `flat_map`");
    running.click_on("Source of flat_map");
    running.click_on("Use photo");
    running.shows(GREEN);
}

#[test]
fn a_three_js_material_needs_no_declarations() {
    let expected = shown("aPosition", "aUv", "aNormal").render(&["a.toml"]);
    let vertex = "varying vec3 shade;\nvoid main() {\n    shade = vec3(uv, normal.z);\n    \
                  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);\n}";
    let fragment = "varying vec3 shade;\nvoid main() { gl_FragColor = vec4(shade * (cameraPosition.x - 1.0), 1.0); }";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", fragment)]);
    folder.draw(SCENE, &[]).assert_is(|x, y| expected.pixel(x, y));
    folder.write(
        "a.frag",
        "void main() { gl_FragColor = linearToOutputTexel(vec4(0.5, 0.002, luminance(vec3(0, 1, 0)), 1)); }",
    );
    assert_near(folder.render(&["a.toml"]).pixel(12, 12), [188, 7, 220]);
    folder.write("a.vert", format!("#version 330 core\n{vertex}"));
    assert!(folder.first_error(&["a.toml"]).starts_with("a.vert:4:18: error"));
}
