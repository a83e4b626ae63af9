//! Each part of a model feeds its own maps, factors and attributes.

use glam::{Vec2, Vec3, vec2, vec3};
use serde_json::json;

use crate::folder::*;
use crate::model_kit::*;

const SAMPLERS: [&str; 5] =
    ["uTexture", "uNormalTexture", "uMetallicRoughnessTexture", "uOcclusionTexture", "uEmissiveTexture"];
const FACTORS: &str = "uniform vec4 uBaseColor; uniform vec3 uEmissive; uniform float uMetallic, uRoughness;";

fn sampled(folder: &Folder, project: &str, sampler: &str, uv: &str) -> View {
    let declarations = format!("uniform sampler2D {sampler}; in vec2 {uv};");
    View::shaded(folder, project, &declarations, &format!("texture({sampler}, {uv})"))
}

/// On the left, the node `Left` with the material `Full`, which has everything. On the right, under the node `Group`,
/// one with the material `Bare`, which has nothing.
fn two_parts() -> Folder {
    let (folder, mut file) = (folder(), Glb::default());
    let [base, normal, metal, occlusion, emissive] = [0, 1, 2, 3, 4].map(|nth| {
        folder.paint(&format!("{nth}.png"), (1, 1), |_, _| [51 * nth, 102, 153, 255]);
        texture(&mut file, &format!("{nth}.png"), json!({}))
    });
    let mut full = json!({
        "name": "Full",
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.25, "roughnessFactor": 0.75,
            "baseColorTexture": base, "metallicRoughnessTexture": metal,
        },
        "normalTexture": normal, "occlusionTexture": occlusion, "emissiveTexture": emissive,
        "emissiveFactor": [0.5, 0.6, 0.7], "alphaMode": "MASK", "alphaCutoff": 0.3,
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 5 } },
    });
    full["normalTexture"]["scale"] = 2.into();
    full["occlusionTexture"]["strength"] = 0.5.into();
    let mut primitive = rectangle(&mut file, [1.0, 1.0]);
    primitive["material"] = file.add("materials", full).into();
    show(&mut file, primitive.clone(), json!({ "name": "Left", "translation": [-1, 0, 0] }));
    primitive["material"] = file.add("materials", json!({ "name": "Bare" })).into();
    let mesh = file.add("meshes", json!({ "primitives": [primitive] }));
    let child = file.add("nodes", json!({ "mesh": mesh }));
    add_root(&mut file, json!({ "name": "Group", "translation": [1, 0, 0], "children": [child] }));
    folder.write("a.glb", file.bytes());
    folder
}

#[test]
fn each_part_feeds_its_own_maps_and_factors_or_the_defaults() {
    let (folder, project) = (two_parts(), project("a.glb", "", ""));
    for (nth, sampler) in SAMPLERS.into_iter().enumerate() {
        let view = sampled(&folder, &project, sampler, "vUv");
        assert_close(view.at(-1.0, 0.0), [0.2 * nth as f32, 0.4, 0.6, 1.0]);
        assert_eq!(view.at(1.0, 0.0), if nth == 1 { [0.5, 0.5, 1.0, 1.0] } else { [1.0; 4] });
    }
    let more = "uNormalScale, uOcclusionStrength, uEmissiveStrength, uAlphaCutoff";
    for (value, left, right) in [
        ("uBaseColor", [0.1, 0.2, 0.3, 0.4], [1.0; 4]),
        ("uEmissive, uMetallic", [0.5, 0.6, 0.7, 0.25], [0.0, 0.0, 0.0, 1.0]),
        ("uRoughness", [0.75; 4], [1.0; 4]),
        (more, [2.0, 0.5, 5.0, 0.3], [1.0, 1.0, 1.0, 0.0]),
    ] {
        let view =
            View::shaded(&folder, &project, &format!("{FACTORS} uniform float {more};"), &format!("vec4({value})"));
        assert_close(view.at(-1.0, 0.0), left);
        assert_close(view.at(1.0, 0.0), right);
    }
}

#[test]
fn factors_are_fed_inside_uniform_blocks() {
    let (folder, project) = (two_parts(), project("a.glb", "", ""));
    let blocks = "uniform A { float given; vec4 uBaseColor; }; uniform B { vec3 uEmissive; float uRoughness; } b;";
    let value = "vec4(given, uBaseColor.g, b.uEmissive.b, b.uRoughness)";
    let view = View::shaded(&folder, &format!("uniforms.given = 9\n{project}"), blocks, value);
    assert_close(view.at(-1.0, 0.0), [9.0, 0.2, 0.7, 0.75]);
    assert_close(view.at(1.0, 0.0), [9.0, 1.0, 0.0, 1.0]);
    let view = View::shaded(&folder, &format!("uniforms.'b.uRoughness' = 3\n{project}"), blocks, value);
    assert_close(view.at(-1.0, 0.0), [0.0, 0.2, 0.7, 3.0]);
}

#[test]
fn a_macro_gives_an_engines_name_a_map_or_a_factor() {
    let project = project("a.glb", "", "defines = { _BumpMap = 'uNormalTexture', _Metallic = 'uMetallic' }");
    let declarations = "uniform sampler2D _BumpMap; uniform float _Metallic;";
    let view = View::shaded(&two_parts(), &project, declarations, "vec4(texture(_BumpMap, vec2(0)).rgb, _Metallic)");
    assert_close(view.at(-1.0, 0.0), [0.2, 0.4, 0.6, 0.25]);
}

#[test]
fn a_node_shows_its_mesh_once_for_each_of_its_instances() {
    let (folder, mut file) = (folder(), Glb::default());
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let attributes = json!({
        "TRANSLATION": file.floats(&[[-2.0, 0.0, 0.0], [1.0, 0.0, 0.0f32]]),
        "ROTATION": file.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, half, half]]),
        "SCALE": file.floats(&[[1.0, 1.0, 1.0], [3.0, 1.0, 1.0f32]]),
    });
    let extensions = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    let primitive = rectangle(&mut file, [0.5, 0.25]);
    show(&mut file, primitive, json!({ "translation": [0.5, 0, 0], "extensions": extensions }));
    file.document["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    folder.write("a.glb", file.bytes());
    let view = View::of(&folder, &project("a.glb", "", ""), 0.0);
    assert_eq!((view.extent(), view.at(0.5, 0.0)), ([-2.0, -1.5, 1.75, 1.5], [0.0; 4]));

    for (count, cause) in [(1, "lists of instances differ in length"), (1u64 << 40, "more than the limit")] {
        file.document["accessors"][0]["count"] = count.into();
        folder.write("a.glb", file.bytes());
        let said = folder.run(&["check", "a.glb"]).stderr;
        assert!(said.contains(cause) && !said.contains(" |"), "{said}");
    }
}

#[test]
fn a_value_that_the_user_gave_outranks_the_material() {
    let folder = two_parts();
    let declarations = "uniform float uMetallic = 0.0;\nuniform float uRoughness; // value = 0.125\n\
                        uniform vec3 uEmissive; uniform sampler2D uNormalTexture;";
    let given =
        format!("uniforms.uEmissive = [3, 3, 3]\ntexture.uNormalTexture.file = '4.png'\n{}", project("a.glb", "", ""));
    let value = "vec4(uMetallic, uRoughness, uEmissive.r, texture(uNormalTexture, vec2(0)).r)";
    assert_close(View::shaded(&folder, &given, declarations, value).at(-1.0, 0.0), [0.0, 0.125, 3.0, 0.8]);
}

#[test]
fn a_pass_draws_only_the_materials_or_nodes_that_it_names() {
    let folder = two_parts();
    let square = |x: i32| format!("v {x} -1 0\nv {} -1 0\nv {0} 1 0\nv {x} 1 0\nf -4 -3 -2 -1\n", x + 1);
    let [a, b, c] = [-2, -1, 0].map(square);
    folder.write("a.obj", format!("o First\nusemtl red\n{a}o Second\n{b}g Lid\nusemtl blue\n{c}"));
    for (file, keys, [left, right]) in [
        ("a.glb", "materials = 'Full'", [-2.0, 0.0]),
        ("a.glb", "nodes = ['Group']", [0.0, 2.0]),
        ("a.glb", "materials = ['Full', 'Bare']\nnodes = 'Left'", [-2.0, 0.0]),
        ("a.obj", "materials = 'red'", [-2.0, 0.0]),
        ("a.obj", "nodes = 'Second'", [-1.0, 1.0]),
        ("a.obj", "nodes = 'Lid'", [0.0, 1.0]),
    ] {
        assert_eq!(View::of(&folder, &project(file, "", keys), 0.0).extent(), [left, -1.0, right, 1.0], "{keys}");
    }
    let cause = "no model in this pass has a material named `Ful`; did you mean `Full`?";
    folder.assert_refused(&project("a.glb", "", "materials = 'Ful'"), "a.toml:14:13", cause);
}

#[test]
fn each_map_has_its_own_sampler_transform_and_uv_set() {
    let (folder, mut file) = (folder(), Glb::default());
    folder.paint("a.png", (4, 4), |x, y| [51 * x as u8, 51 * y as u8, 0, 255]);
    let mut mapped = |wrap: u32, set: u32, offset: f32| {
        let mut info = texture(&mut file, "a.png", json!({ "magFilter": 9728, "wrapS": wrap }));
        info["texCoord"] = set.into();
        info["extensions"] = json!({ "KHR_texture_transform": { "offset": [offset, 0] } });
        info
    };
    let material = json!({
        "pbrMetallicRoughness": { "baseColorTexture": mapped(10497, 0, 0.25), "metallicRoughnessTexture": mapped(10497, 0, 0.25) },
        "normalTexture": mapped(33071, 0, 0.75),
        "occlusionTexture": mapped(10497, 1, 0.0),
        "emissiveTexture": mapped(10497, 0, 0.75),
    });
    let mut primitive = rectangle(&mut file, [2.0, 2.0]);
    primitive["attributes"]["TEXCOORD_1"] = file.floats(&[[0.6, 0.9f32]; 4]).into();
    primitive["material"] = file.add("materials", material).into();
    show(&mut file, primitive, json!({}));
    folder.write("a.glb", file.bytes());
    // The point lies in column 1 and row 0 of an image that is not moved.
    for (sampler, uv, [column, row]) in [
        (0, "vUv", [2.0, 0.0]),
        (1, "vNormalUv", [3.0, 0.0]),
        (2, "vMetallicRoughnessUv", [2.0, 0.0]),
        (3, "vOcclusionUv", [2.0, 3.0]),
        (3, "vUv1", [2.0, 3.0]),
        (4, "vEmissiveUv", [0.0, 0.0]),
    ] {
        let view = sampled(&folder, &project("a.glb", "", ""), SAMPLERS[sampler], uv);
        assert_close(view.at(-0.5, 1.5), [0.2 * column, 0.2 * row, 0.0, 1.0]);
    }
}

#[test]
fn attributes_are_read_as_stored_by_their_own_names() {
    let (folder, mut file) = (folder(), Glb::default());
    let mut painted = rectangle(&mut file, [1.0, 1.0]);
    show(&mut file, painted.clone(), json!({ "translation": [1, 0, 0] }));
    let normalized = json!({ "type": "VEC4", "componentType": 5121, "normalized": true });
    painted["attributes"]["COLOR_0"] = file.accessor(&[[51u8, 102, 153, 204]; 4], normalized).into();
    painted["attributes"]["_ID"] = file.indices(&[700; 4]).into();
    show(&mut file, painted, json!({ "translation": [-1, 0, 0] }));
    folder.write("a.glb", file.bytes());
    let view = View::shaded(&folder, &project("a.glb", "", ""), "in vec4 vVertexColor;", "vVertexColor");
    assert_close(view.at(-1.0, 0.0), [0.2, 0.4, 0.6, 0.8]);
    assert_close(view.at(1.0, 0.0), [1.0; 4]);

    let corners: String = CORNERS.iter().map(|[x, y]| format!("{} {y} 0 0.375 51\n", x - 1.0)).collect();
    let header = "property float x\nproperty float y\nproperty float z\nproperty float quality\nproperty uchar red";
    let faces = "element face 1\nproperty list uchar int vertex_indices";
    folder.write(
        "a.ply",
        format!("ply\nformat ascii 1.0\nelement vertex 4\n{header}\n{faces}\nend_header\n{corners}4 0 1 2 3\n"),
    );
    folder.write("a.fbx", fbx("", "", &[]));
    for (file, inputs, value, x, expected) in [
        ("a.glb", "in vec4 COLOR_0; in uint _ID;", "COLOR_0.rga, _ID", -1.0, [0.2, 0.4, 0.8, 700.0]),
        (
            "a.glb",
            "in vec3 POSITION; in vec2 TEXCOORD_0;",
            "POSITION.xy, TEXCOORD_0",
            -1.0,
            [0.125, 0.125, 0.5625, 0.4375],
        ),
        (
            "a.ply",
            "in float quality, red; in vec4 aVertexColor;",
            "quality, red, aVertexColor.rg",
            -1.0,
            [0.375, 51.0, 0.2, 1.0],
        ),
        ("a.fbx", "in vec4 paint; in vec2 map_1;", "paint.rg, map_1", 0.0, [0.2, 0.4, 0.625, 0.625]),
    ] {
        let main = format!("v = vec4({value}); gl_Position = vec4(aPosition, 2);");
        folder.write("a.vert", format!("in vec3 aPosition; {inputs} out vec4 v; void main() {{ {main} }}"));
        let view = View::shaded(&folder, &project(file, "", "vertex = 'a.vert'"), "in vec4 v;", "v");
        assert_close(view.at(x, 0.0), expected);
    }
}

#[test]
fn obj_and_fbx_materials_feed_the_same_names() {
    let folder = folder();
    for (name, color) in [("n.png", [102, 153, 255]), ("r.png", [51; 3]), ("m.png", [204; 3]), ("e.png", [0, 51, 0])] {
        folder.paint(name, (2, 2), |_, _| opaque(color));
    }
    let maps = "map_Bump -bm 2 n.png\nmap_Pr r.png\nmap_Pm m.png\nmap_Ke e.png";
    folder.write(
        "a.mtl",
        format!("newmtl m\nKd 0.1 0.2 0.3\nKe 0.5 0.6 0.7\nPm 0.25\nPr 0.75\n{maps}\nnewmtl h\nbump r.png"),
    );
    let square = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4";
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl m\n{square}"));
    folder.write("height.obj", format!("mtllib a.mtl\nusemtl h\n{square}"));
    let objects = "Material: 3, \"Material::m\", \"\" {\nShadingModel: \"phong\"\nProperties70: {\n\
                   P: \"DiffuseColor\", \"Color\", \"\", \"A\",0.1,0.2,0.3\nP: \"EmissiveColor\", \"Color\", \"\", \"A\",0.5,0.6,0.7\n}\n}\n\
                   Texture: 4, \"Texture::n\", \"\" {\nRelativeFilename: \"C:\\art\\n.png\"\n}\n\
                   Texture: 5, \"Texture::e\", \"\" {\nRelativeFilename: \"e.png\"\n}";
    folder
        .write("a.fbx", fbx("", objects, &["\"OO\",3,2", "\"OP\",4,3,\"NormalMap\"", "\"OP\",5,3,\"EmissiveColor\""]));
    let at_centre = |file: &str, value: &str| {
        let declarations = format!("{FACTORS} uniform sampler2D {};", SAMPLERS.join(", "));
        View::shaded(&folder, &project(file, "", ""), &declarations, &format!("vec4({value})")).at(0.0, 0.0)
    };
    for file in ["a.obj", "a.fbx"] {
        assert_close(at_centre(file, "uBaseColor.rb, uEmissive.rb"), [0.1, 0.3, 0.5, 0.7]);
        let texels = "texture(uNormalTexture, vec2(0)).rg, texture(uEmissiveTexture, vec2(0)).rg";
        assert_close(at_centre(file, texels), [0.4, 0.6, 0.0, 0.2]);
    }
    let value = "uMetallic, uRoughness, texture(uMetallicRoughnessTexture, vec2(0)).gb";
    assert_close(at_centre("a.obj", value), [0.25, 0.75, 0.2, 0.8]);
    assert_close(at_centre("height.obj", "texture(uNormalTexture, vec2(0))"), [0.5, 0.5, 1.0, 1.0]);
}

#[test]
fn a_missing_map_is_a_warning_and_the_model_is_drawn() {
    let folder = two_parts();
    std::fs::remove_file(folder.path("1.png")).unwrap();
    folder.write("a.toml", project("a.glb", "", ""));
    let outcome = folder.run(&["check", "a.toml"]);
    assert!(
        outcome.status == 0 && outcome.stderr.contains("drawn without a texture: it needs `1.png`"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_map_is_decoded_only_when_a_shader_reads_it() {
    let folder = two_parts();
    folder.write("1.png", "damaged");
    folder.write("a.mtl", "newmtl m\nmap_Bump 1.png\nmap_Pr 1.png");
    folder.write("a.obj", "mtllib a.mtl\nusemtl m\nv -2 -1 0\nv 0 -1 0\nv 0 1 0\nv -2 1 0\nf 1 2 3 4");
    for (file, cause) in [("a.glb", "image 1"), ("a.obj", "`1.png`")] {
        // This fails if there is a warning.
        sampled(&folder, &project(file, "", ""), "uEmissiveTexture", "vUv");
        folder.write("a.frag", shader4("uniform sampler2D uNormalTexture;", "texture(uNormalTexture, vec2(0))"));
        let outcome = folder.run(&["check", "a.toml"]);
        let warning = format!("warning: drawn without a texture: {cause}");
        assert!(outcome.status == 0 && outcome.stderr.contains(&warning), "{}", outcome.stderr);
    }
}

#[test]
fn a_shader_for_materials_starts_with_their_defaults_on_a_shape() {
    let project = "mesh.m.kind = 'sphere'\nsize = [8, 8]\n[[pass]]\ndraw = ['m']\nfragment = 'a.frag'";
    let declarations = format!("{FACTORS} uniform sampler2D uOcclusionTexture;");
    for (green, expected) in [("texture(uOcclusionTexture, vec2(0)).r", [255, 255, 255]), ("1", [0, 255, 0])] {
        let folder = Folder::with(&[("a.frag", &shader(&declarations, &format!("uBaseColor.r, {green}, uRoughness")))]);
        assert_eq!(folder.draw(project, &[]).pixel(4, 4), expected);
    }
}

#[test]
fn an_attribute_of_the_file_does_not_take_an_input_that_is_meant_for_a_standard_one() {
    let (folder, mut file) = (folder(), Glb::default());
    let primitive = rectangle(&mut file, [1.0, 1.0]);
    show(&mut file, primitive, json!({ "rotation": [0, 1, 0, 0] }));
    folder.write("a.glb", file.bytes());
    let corners: String = CORNERS.iter().map(|[x, y]| format!("{x} {y} 0 0.25 0.75\n")).collect();
    let header = ["x", "y", "z", "s", "t"].map(|name| format!("property float {name}\n")).concat();
    let faces = "element face 1\nproperty list uchar int vertex_indices";
    let ply = format!("ply\nformat ascii 1.0\nelement vertex 4\n{header}{faces}\nend_header\n{corners}4 0 1 2 3\n");
    folder.write("a.ply", ply);
    for (file, position, inputs, value, expected) in [
        ("a.glb", "aPosition", "in vec3 NORMAL;", "NORMAL.z", [1.0; 4]),
        ("a.glb", "VERTEX", "in vec3 NORMAL;", "NORMAL.z", [-1.0; 4]),
        ("a.glb", "aPosition", "layout(location = 1) in vec3 NORMAL;", "NORMAL.z", [-1.0; 4]),
        ("a.glb", "aPosition", "layout(location = 2) in vec3 NORMAL;", "NORMAL.z", [1.0; 4]),
        ("a.ply", "aPosition", "layout(location = 2) in vec2 t;", "t, t", [0.25, 0.75, 0.25, 0.75]),
        ("a.ply", "aPosition", "layout(location = 2) in float t;", "t", [0.75; 4]),
    ] {
        let main = format!("v = vec4({value}); gl_Position = vec4({position}, 2);");
        let vertex = format!("#version 330\nin vec3 {position}; {inputs} out vec4 v; void main() {{ {main} }}");
        folder.write("a.vert", vertex);
        let view = View::shaded(&folder, &project(file, "", "vertex = 'a.vert'"), "in vec4 v;", "v");
        assert_close(view.at(0.0, 0.0), expected);
    }
}

/// Triangles, with the tangents that the reference algorithm gives their corners.
struct Corners {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    indices: Vec<u16>,
    tangents: Vec<[f32; 4]>,
}

impl bevy_mikktspace::Geometry for Corners {
    fn num_faces(&self) -> usize {
        self.indices.len() / 3
    }
    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }
    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.positions[usize::from(self.indices[3 * face + corner])].into()
    }
    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[usize::from(self.indices[3 * face + corner])].into()
    }
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs[usize::from(self.indices[3 * face + corner])];
        [uv.x, 1.0 - uv.y]
    }
    fn set_tangent(&mut self, tangent: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = tangent.unwrap().tangent_encoded();
    }
}

#[test]
fn missing_tangents_are_mikktspaces_also_where_the_texture_is_mirrored() {
    use shaderpad::mesh::{Indices, TANGENT, model};
    let points = || (0..49u8).map(|nth| vec2((nth % 7).into(), (nth / 7).into()) - 3.0);
    let cells = (0..42u16).filter(|nth| nth % 7 < 6);
    let mut corners = Corners {
        positions: points().map(|p| vec3(p.x + 0.3 * (3.0 * p.y).sin(), p.y, 0.1 * p.x * p.y)).collect(),
        normals: points().map(|p| vec3(-0.1 * p.y, -0.1 * p.x, 1.0).normalize()).collect(),
        uvs: points().map(|p| vec2(p.x.abs().powf(1.5) + 0.2 * p.y, 0.3 * p.y + 0.02 * p.x * p.x)).collect(),
        indices: cells.flat_map(|nth| [0, 1, 8, 0, 8, 7].map(|step| nth + step)).collect(),
        tangents: vec![[0.0; 4]; 216],
    };
    bevy_mikktspace::generate_tangents(&mut corners).unwrap();
    let (folder, mut file) = (folder(), Glb::default());
    let attributes = json!({
        "POSITION": file.floats(&corners.positions), "NORMAL": file.floats(&corners.normals), "TEXCOORD_0": file.floats(&corners.uvs),
    });
    let primitive = json!({ "attributes": attributes, "indices": file.indices(&corners.indices) });
    show(&mut file, primitive, json!({}));
    folder.write("a.glb", file.bytes());

    let options = model::Options { color: glam::Vec4::ONE, fit: true, flip_v: false, max_side: 1 };
    let mesh = model::load(&folder.path("a.glb"), options, &mut Default::default()).unwrap();
    let (Indices::List(indices), Some((buffer, tangent))) = (&mesh.indices, mesh.attribute(TANGENT)) else { panic!() };
    assert_eq!((indices.len(), mesh.buffers[0].rows), (216, 49 + 7));
    for (&index, expected) in indices.iter().zip(corners.tangents) {
        let row = mesh.row(buffer, index as usize, Default::default());
        assert_close(tangent.read(&row).map(|number| number as f32).collect::<Vec<_>>().try_into().unwrap(), expected);
    }
}

#[test]
fn the_default_stage_turns_and_mirrors_tangents_with_the_mesh() {
    let folder = two_parts();
    for (keys, expected) in [
        ("", [1.0, 0.0, 0.0, 1.0]),
        ("rotation = 90", [0.0, 1.0, 0.0, 1.0]),
        ("scale = [-2, 1]", [-1.0, 0.0, 0.0, -1.0]),
    ] {
        assert_close(
            View::shaded(&folder, &project("a.glb", keys, ""), "in vec4 vTangent;", "vTangent").at(0.5, 0.5),
            expected,
        );
    }
}
