//! Skins, morph targets and node animations.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Mat4, Quat, Vec3, vec3};
use serde_json::{Value, json};
use shaderpad::mesh::{Moment, NORMAL, POSITION, Ray, model};
use shaderpad::project::AnimationChoice;

use crate::folder::*;
use crate::model_kit::*;

const QUARTER_TURN: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

fn animate<T: bytemuck::NoUninit>(
    file: &mut Glb,
    name: &str,
    (node, path): (usize, &str),
    times: &[f32],
    values: &[T],
) {
    let sampler = json!({ "input": file.floats(times), "output": file.floats(values), "interpolation": name });
    let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
    file.add("animations", json!({ "name": name, "samplers": [sampler], "channels": [channel] }));
}

fn skinned(file: &mut Glb, size: [f32; 2], joints: [[u8; 4]; 4], weights: [[f32; 4]; 4]) -> Value {
    let mut primitive = rectangle(file, size);
    primitive["attributes"]["JOINTS_0"] =
        file.accessor(&joints, json!({ "type": "VEC4", "componentType": 5121 })).into();
    primitive["attributes"]["WEIGHTS_0"] = file.floats(&weights).into();
    primitive
}

/// A square whose right edge follows joint 1 by three quarters. That joint moves right by 1 in a second, of two.
pub fn stretching() -> Glb {
    let mut file = Glb::default();
    let [left, right] = [[1.0, 0.0, 0.0, 0.0], [0.25, 0.75, 0.0, 0.0]];
    let primitive = skinned(&mut file, [0.5, 0.5], [[0, 1, 0, 0]; 4], [left, right, right, left]);
    let tip = file.add("nodes", json!({ "translation": [0, 3, 0] }));
    let root = add_root(&mut file, json!({ "translation": [0, 2, 0], "children": [tip] }));
    let unbinds = file.floats(&[2.0, 5.0].map(|height| Mat4::from_translation(-height * Vec3::Y)));
    file.add("skins", json!({ "joints": [root, tip], "inverseBindMatrices": unbinds }));
    show(&mut file, primitive, json!({ "skin": 0, "translation": [9, 9, 9] }));
    animate(&mut file, "LINEAR", (tip, "translation"), &[0.0, 2.0], &[vec3(0.0, 3.0, 0.0), vec3(2.0, 3.0, 0.0)]);
    file
}

#[test]
fn a_skin_stands_in_the_rest_pose_of_its_joints() {
    let (folder, mut file) = (folder(), Glb::default());
    let primitive = skinned(&mut file, [1.0, 0.25], [[0; 4]; 4], [[1.0, 0.0, 0.0, 0.0]; 4]);
    let joint = add_root(&mut file, json!({ "rotation": QUARTER_TURN }));
    file.add("skins", json!({ "joints": [joint] }));
    show(&mut file, primitive, json!({ "skin": 0 }));
    folder.write("a.glb", file.bytes());
    let view = View::shaded(&folder, &project("a.glb", "", ""), "in vec4 vTangent;", "vTangent");
    assert_eq!(view.extent(), [-0.25, -1.0, 0.25, 1.0]);
    assert_close(view.at(0.0, 0.0), [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn a_users_vertex_stage_gets_the_pose_on_opengl_3_3_too() {
    let folder = folder();
    folder.write("a.glb", stretching().bytes());
    folder.write("a.vert", "in vec3 aPosition; void main() { gl_Position = vec4(aPosition, 2); }");
    let animated = project("a.glb", "animation = 0", "vertex = 'a.vert'");
    assert_eq!(View::of(&folder, &project("a.glb", "", ""), 1.0).extent(), [-0.5, -0.5, 0.5, 0.5]);
    assert_eq!(View::of(&folder, &animated, 1.0).extent(), [-0.5, -0.5, 1.25, 0.5]);
    let old = [("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLSL_VERSION_OVERRIDE", "330")];
    let outcome = folder.run_with(&["render", "a.toml", "--time", "3", "--target", "out", "-o", "old.exr"], &old);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let pixels = image::open(folder.path("old.exr")).unwrap().flipv().into_rgba32f();
    assert_eq!(View(pixels.pixels().map(|pixel| pixel.0).collect()).extent(), [-0.5, -0.5, 1.25, 0.5]);
}

#[test]
fn all_three_interpolations_follow_the_clock_and_loop() {
    let (folder, mut file) = (folder(), Glb::default());
    let primitive = rectangle(&mut file, [9.0, 9.0]);
    let node = show(&mut file, primitive, json!({}));
    let moves = (node, "translation");
    animate(&mut file, "STEP", moves, &[0.0, 0.1, 0.8], &[Vec3::ZERO, Vec3::Z, 2.0 * Vec3::Z]);
    animate(&mut file, "LINEAR", moves, &[1.0, 3.0], &[Vec3::Z, 2.0 * Vec3::Z]);
    // From 0 with a slope of 3, to 2 with a slope of -1. The other two tangents are unused.
    animate(&mut file, "CUBICSPLINE", moves, &[0.0, 2.0], &[9.0, 0.0, 3.0, -1.0, 2.0, 9.0].map(|z| z * Vec3::Z));
    let turns = [Quat::IDENTITY, -Quat::from_rotation_x(1.2)];
    animate(&mut file, "LINEAR", (node, "rotation"), &[0.0, 1.0], &turns);
    folder.write("a.glb", file.bytes());
    folder.write("a.frag", shader4("in vec3 vPosition, vNormal;", "vec4(vNormal, vPosition.z)"));
    let at = |choice: &str, time| {
        View::of(&folder, &project("a.glb", &format!("animation = {choice}"), ""), time).at(0.0, 0.0)
    };
    for (choice, time, z) in [
        ("'STEP'", 0.09, 0.0),
        ("'STEP'", 0.1, 1.0),
        ("'STEP'", 0.8, 0.0),
        ("'STEP'", 8.1, 1.0),
        ("'LINEAR'", 0.5, 1.0),
        ("1", 4.5, 1.25),
        ("'CUBICSPLINE'", 0.5, 1.25),
    ] {
        assert_close(at(choice, time), [0.0, 0.0, 1.0, z]);
    }
    // The short way round, at an even pace.
    assert_close(at("3", 0.25), [0.0, -0.3f32.sin(), 0.3f32.cos(), 0.125 * 0.3f32.tan()]);
}

#[test]
fn morph_targets_have_their_default_weights_or_animated_ones() {
    let (folder, mut file) = (folder(), Glb::default());
    let mut primitive = rectangle(&mut file, [0.5, 0.5]);
    // The second is sparse, and lifts the top edge.
    let indices = json!({ "bufferView": file.view(&[2, 3]), "componentType": 5121 });
    let sparse = json!({ "count": 2, "indices": indices, "values": { "bufferView": file.view(bytemuck::cast_slice(&[Vec3::Y; 2])) } });
    let lift = file.add("accessors", json!({ "type": "VEC3", "componentType": 5126, "count": 4, "sparse": sparse }));
    let slide = file.floats(&[Vec3::X; 4]);
    primitive["targets"] = json!([{ "POSITION": slide, "NORMAL": slide }, { "POSITION": lift }]);
    let node = show(&mut file, primitive, json!({}));
    file.document["meshes"][0]["weights"] = json!([1, 0.25]);
    animate(&mut file, "LINEAR", (node, "weights"), &[0.0, 2.0], &[0.0, 0.0, -2.0, 1.0f32]);
    folder.write("a.glb", file.bytes());
    file.document["nodes"][0]["weights"] = json!([0, 1]);
    folder.write("node.glb", file.bytes());

    let view = View::shaded(&folder, &project("a.glb", "", ""), "in vec3 vNormal;", "vec4(vNormal, 1)");
    assert_eq!(view.extent(), [0.5, -0.5, 1.5, 0.75]);
    assert_close(view.at(1.0, 0.0), [FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 1.0]);
    assert_eq!(View::of(&folder, &project("node.glb", "", ""), 0.0).extent(), [-0.5, -0.5, 0.5, 1.5]);
    assert_eq!(View::of(&folder, &project("a.glb", "animation = 0", ""), 1.0).extent(), [-1.5, -0.5, -0.5, 1.0]);
}

#[test]
fn blended_parts_are_sorted_where_the_animation_puts_them() {
    let (folder, mut file) = (folder(), Glb::default());
    let mut primitive = rectangle(&mut file, [1.0, 1.0]);
    for color in [[1.0, 0.0, 0.0, 0.5], [0.0, 1.0, 0.0, 0.5]] {
        let material = json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": color } });
        primitive["material"] = file.add("materials", material).into();
        show(&mut file, primitive.clone(), json!({}));
    }
    animate(&mut file, "LINEAR", (0, "translation"), &[0.0, 2.0], &[-Vec3::Z, Vec3::Z]);
    folder.write("a.glb", file.bytes());
    folder.write("a.frag", shader4("uniform vec4 uBaseColor;", "uBaseColor"));
    for (time, expected) in [(0.5, [0.25, 0.5]), (1.5, [0.5, 0.25])] {
        assert_eq!(View::of(&folder, &project("a.glb", "animation = 0", ""), time).at(0.0, 0.0)[..2], expected);
    }
}

#[test]
fn rays_the_vertex_table_and_flat_normals_follow_the_pose() {
    let (folder, mut file) = (folder(), stretching());
    file.document["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = Value::Null;
    animate(&mut file, "STEP", (0, "translation"), &[0.0], &[vec3(0.0, 3.0, 4.0 / 3.0)]);
    folder.write("a.glb", file.bytes());
    let load = |number| {
        let options = model::Options { color: glam::Vec4::ONE, fit: false, flip_v: false, max_side: 1 };
        let posing = model::Posing { animation: Some(&AnimationChoice::Number(number)), node_transforms: false };
        model::load_posed(&folder.path("a.glb"), options, posing, &mut Default::default()).unwrap()
    };
    let at = |time| Moment { time, ..Moment::default() };
    let cell = |mesh: &shaderpad::mesh::Mesh, name, row| {
        let (buffer, attribute) = mesh.attribute(name).unwrap();
        let numbers: Vec<_> = attribute.read(&mesh.row(buffer, row, at(1.0))).map(|number| number as f32).collect();
        Vec3::from_slice(&numbers).extend(0.0).to_array()
    };
    let mesh = load(0);
    assert!(mesh.moves());
    assert_close(cell(&mesh, POSITION, 1), [1.25, -0.5, 0.0, 0.0]);
    let ray = Ray::through(glam::dvec2(1.0, 0.0), glam::DMat4::IDENTITY);
    assert_eq!([0.0, 1.0].map(|time| mesh.cast(ray, at(time)).is_some()), [false, true]);
    for row in 0..6 {
        assert_close(cell(&load(1), NORMAL, row), [-FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 0.0]);
    }
}

#[test]
fn an_animated_model_is_fitted_by_its_rest_pose() {
    let folder = folder();
    folder.write("a.glb", stretching().bytes());
    let fitted = project("a.glb", "animation = 0", "").replace("fit = false", "");
    assert_eq!(View::of(&folder, &fitted, 0.5).extent(), [-1.0, -1.0, 1.75, 1.0]);
}

#[test]
fn a_wrong_animation_or_a_damaged_skin_is_an_error_at_its_place() {
    let folder = folder();
    folder.write("a.glb", stretching().bytes());
    for (choice, cause) in [
        ("'LINAER'", "no animation named `LINAER`; did you mean `LINEAR`?"),
        ("1", "no animation 1; it has 1, numbered from 0"),
        ("-1", "an animation's name, or its number"),
    ] {
        folder.assert_refused(&project("a.glb", &format!("animation = {choice}"), ""), "a.toml:8:13", cause);
    }
    for (pointer, value, cause) in [
        ("/skins/0/joints", json!([0]), "a vertex follows joint 1, and its skin has 1"),
        ("/skins/0/joints", json!([0, 1, 1]), "3 joints, and 2 inverse bind matrices"),
        ("/skins/0/joints/0", json!(9), "item 9 of `nodes`"),
        ("/animations/0/samplers/0/output", json!(0), "its times and its values differ in number"),
    ] {
        let mut file = stretching();
        *file.document.pointer_mut(pointer).unwrap() = value;
        folder.write("a.glb", file.bytes());
        folder.assert_refused(&project("a.glb", "animation = 0", ""), "a.toml:7:8", cause);
    }
}

/// Objects 10 to 13: an animation `Go` of two seconds, in which one component of a property rises from 0 to `end`.
fn fbx_animation(component: &str, end: f32) -> String {
    const TWO_SECONDS: u64 = 2 * 46_186_158_000;
    format!(
        "AnimationStack: 10, \"AnimStack::Go\", \"\" {{\nProperties70: {{\nP: \"LocalStart\", \"KTime\", \"Time\", \"\",0\n\
         P: \"LocalStop\", \"KTime\", \"Time\", \"\",{TWO_SECONDS}\n}}\n}}\nAnimationLayer: 11, \"AnimLayer::\", \"\" {{\n}}\n\
         AnimationCurveNode: 12, \"AnimCurveNode::\", \"\" {{\nProperties70: {{\nP: \"d|{component}\", \"Number\", \"\", \"A\",0\n}}\n}}\n\
         AnimationCurve: 13, \"AnimCurve::\", \"\" {{\nKeyVer: 4009\nKeyTime: *2 {{ a: 0,{TWO_SECONDS} }}\nKeyValueFloat: *2 {{ a: 0,{end} }}\n\
         KeyAttrFlags: *1 {{ a: 4 }}\nKeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}\nKeyAttrRefCount: *1 {{ a: 2 }}\n}}"
    )
}

#[test]
fn fbx_nodes_apply_only_with_the_key_or_an_animation_or_alone() {
    let folder = folder();
    let properties = "P: \"Lcl Scaling\", \"Lcl Scaling\", \"\", \"A\",1,3,1";
    let connections = ["\"OO\",11,10", "\"OO\",12,11", "\"OP\",13,12,\"d|X\"", "\"OP\",12,2,\"Lcl Translation\""];
    folder.write("a.fbx", fbx(properties, &fbx_animation("X", 2.0), &connections));
    for (keys, expected) in [
        ("", [-0.5, -0.5, 0.5, 0.5]),
        ("node_transforms = true", [-0.5, -1.5, 0.5, 1.5]),
        ("animation = 'Go'", [0.5, -1.5, 1.5, 1.5]),
    ] {
        assert_eq!(View::of(&folder, &project("a.fbx", keys, ""), 1.0).extent(), expected, "{keys}");
    }
    for (keys, color) in [("", [1.0; 4]), ("node_transforms = true", [0.2, 0.4, 0.6, 1.0])] {
        assert_close(
            View::shaded(&folder, &project("a.fbx", keys, ""), "in vec4 vColor;", "vColor").at(0.0, 0.0),
            color,
        );
    }
    let alone = folder.render(&["a.fbx", "--size", "64x64"]);
    let width = (0..64).filter(|&x| alone.pixel(x, 32) != [0; 3]).count();
    let height = (0..64).filter(|&y| alone.pixel(32, y) != [0; 3]).count();
    assert!(width > 4 && height > 2 * width, "{width}x{height}");
}

#[test]
fn fbx_skins_and_blend_shapes_play() {
    let folder = folder();
    let identity = "*16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }";
    let skin = format!(
        "Model: 3, \"Model::Bone\", \"LimbNode\" {{\n}}\nDeformer: 4, \"Deformer::\", \"Skin\" {{\n}}\n\
         Deformer: 5, \"SubDeformer::\", \"Cluster\" {{\nIndexes: *2 {{ a: 1,2 }}\nWeights: *2 {{ a: 1,1 }}\n\
         Transform: {identity}\nTransformLink: {identity}\n}}\n{}",
        fbx_animation("X", 2.0)
    );
    let played = ["\"OO\",11,10", "\"OO\",12,11"];
    let links = [
        "\"OO\",3,0",
        "\"OO\",4,1",
        "\"OO\",5,4",
        "\"OO\",3,5",
        "\"OP\",13,12,\"d|X\"",
        "\"OP\",12,3,\"Lcl Translation\"",
    ];
    folder.write("skin.fbx", fbx("", &skin, &[&played[..], &links].concat()));
    assert_eq!(View::of(&folder, &project("skin.fbx", "animation = 0", ""), 1.0).extent(), [-0.5, -0.5, 1.5, 0.5]);

    let shape = format!(
        "Geometry: 3, \"Geometry::Tall\", \"Shape\" {{\nIndexes: *2 {{ a: 2,3 }}\nVertices: *6 {{ a: 0,1,0,0,1,0 }}\n}}\n\
         Deformer: 4, \"Deformer::\", \"BlendShape\" {{\n}}\n\
         Deformer: 5, \"SubDeformer::Tall\", \"BlendShapeChannel\" {{\nDeformPercent: 25\nFullWeights: *1 {{ a: 100 }}\n}}\n{}",
        fbx_animation("DeformPercent", 100.0)
    );
    let links =
        ["\"OO\",4,1", "\"OO\",5,4", "\"OO\",3,5", "\"OP\",13,12,\"d|DeformPercent\"", "\"OP\",12,5,\"DeformPercent\""];
    folder.write("shape.fbx", fbx("", &shape, &[&played[..], &links].concat()));
    for (keys, top) in [("node_transforms = true", 0.75), ("animation = 0", 1.0)] {
        assert_eq!(View::of(&folder, &project("shape.fbx", keys, ""), 1.0).extent(), [-0.5, -0.5, 0.5, top], "{keys}");
    }
}
