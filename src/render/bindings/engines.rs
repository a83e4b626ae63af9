//! The names that three.js, Unity, Godot, raylib and LearnOpenGL give to uniforms and attributes.

use crate::glsl::{Scalar, Type};
use crate::mesh::{BITANGENT, COLOR, NORMAL, POSITION, TANGENT, UV};
use crate::project::{Builtin, Value, split_element};

/// Unity's compiler declares a matrix as an array of columns, with this before its name.
const UNITY_COLUMNS: &str = "hlslcc_mtx4x4";

/// Each source or expression, with its names as [`Builtin::spelling`] gives them, less the word `matrix`.
const MATRICES: [(&str, &str); 19] = [
    ("model", "model matmodel world worldtransform unityobjecttoworld object2world unitym"),
    ("view", "view matview camerainverse invcamera unityv"),
    ("projection", "projection proj matprojection glstateprojection unitycameraprojection unityp"),
    ("mvp", "mvp glstatemvp unitymvp"),
    ("model_view", "modelview mv glstatemodelview0 unitymv"),
    ("view_projection", "viewprojection viewproj unityvp"),
    ("inverse_model", "inversemodel invmodel modelinverse unityworldtoobject world2object unityim"),
    ("inverse_view", "inverseview invview viewinverse camera maincaminvview unityinvv unityiv"),
    (
        "inverse_projection",
        "inverseprojection invprojection projectioninverse unitycamerainvprojection unityinvp unityip",
    ),
    ("inverse_view_projection", "inverseviewprojection invviewprojection viewprojectioninverse unityinvvp unityivp"),
    ("inverse(model_view)", "inversemodelview invmodelview modelviewinverse"),
    ("normal_matrix", "normal modelviewnormal glstateinvtransmodelview0 unityitmv"),
    ("model_normal_matrix", "matnormal modelnormal worldnormal"),
    ("transpose(model_view)", "glstatetransposemodelview0 unitytmv"),
    // These two look along +Z, unlike Unity's view matrix.
    ("mat4(mat3(1, 0, 0, 0, 1, 0, 0, 0, -1)) * view", "unityworldtocamera"),
    ("inverse_view * mat4(mat3(1, 0, 0, 0, 1, 0, 0, 0, -1))", "unitycameratoworld"),
    // The names of three.js's post-processing shaders.
    ("projection", "cameraprojection"),
    ("inverse_projection", "camerainverseprojection cameraprojectioninverse"),
    ("inverse_view", "cameraworld"),
];

/// Each exact name, its number of floats, and its source or expression.
const VECTORS: [(&str, usize, &str); 9] = [
    ("_Time", 4, "[time / 20, time, time * 2, time * 3]"),
    ("_SinTime", 4, "sin(time / vec4(8, 4, 2, 1))"),
    ("_CosTime", 4, "cos(time / vec4(8, 4, 2, 1))"),
    ("unity_DeltaTime", 4, "[delta, 1 / delta, delta, 1 / delta]"),
    ("_ScreenParams", 4, "[resolution, 1 + 1 / resolution]"),
    ("_WorldSpaceCameraPos", 3, "eye"),
    ("CAMERA_POSITION_WORLD", 3, "eye"),
    ("VIEWPORT_SIZE", 2, "resolution"),
    ("viewport_size", 2, "resolution"),
];

/// A full-screen shader may well have a control of such a name, so these count only where a mesh is drawn.
const EYES: [&str; 2] = ["viewPos", "camPos"];

/// The samplers of a material's colour.
pub const MESH_TEXTURES: [&str; 5] = ["map", "_MainTex", "_BaseMap", "texture0", "texture_diffuse1"];

pub const SECOND_UV: &str = "aUv1";

/// The attributes that serve, best first, and the exact names of the inputs that ask for them.
const ATTRIBUTES: [(&[&str], &str); 7] = [
    (&[POSITION], "position aPos vertexPosition in_POSITION0 _glesVertex vertex_attrib vertex_angle_attrib VERTEX"),
    (&[NORMAL], "normal vertexNormal in_NORMAL0 _glesNormal normal_attrib NORMAL"),
    (&[UV], "uv aTexCoords aTexCoord aTexcoord texCoords vertexTexCoord in_TEXCOORD0 _glesMultiTexCoord0 uv_attrib UV"),
    (&[SECOND_UV, UV], "uv1 vertexTexCoord2 in_TEXCOORD1 _glesMultiTexCoord1 uv2_attrib UV2"),
    (&["COLOR_0", COLOR], "color vertexColor in_COLOR0 _glesColor color_attrib COLOR"),
    (&[TANGENT], "tangent vertexTangent in_TANGENT0 _glesTANGENT tangent_attrib TANGENT"),
    (&[BITANGENT], "bitangent BINORMAL"),
];

/// The attributes that an engine's name for a vertex input stands for, best first.
pub fn attributes(input: &str) -> &'static [&'static str] {
    let found = ATTRIBUTES.iter().find(|(_, names)| names.split(' ').any(|name| name == input));
    found.map_or(&[], |(attributes, _)| attributes)
}

/// The matrix's name and the column's index, if this is a column of one of Unity's matrices.
pub fn unity_column(name: &str, kind: Type) -> Option<(&str, usize)> {
    let (array, index) = split_element(name)?;
    let matrix = array.strip_prefix(UNITY_COLUMNS)?;
    (kind == Type::vector(Scalar::Float, 4)).then_some((matrix, index))
}

pub fn matrix(name: &str) -> Option<&'static str> {
    let word = Builtin::spelling(name).replace("matrix", "");
    MATRICES.iter().find(|(_, names)| names.split(' ').any(|known| known == word)).map(|(source, _)| *source)
}

pub fn vector(name: &str, kind: Type, draws_mesh: bool) -> Option<&'static str> {
    let eyes = if draws_mesh { &EYES[..] } else { &[] };
    let mut all = VECTORS.into_iter().chain(eyes.iter().map(|name| (*name, 3, "eye")));
    all.find(|&(known, rows, _)| known == name && kind == Type::vector(Scalar::Float, rows)).map(|(.., source)| source)
}

/// Whether a uniform gets a value because an engine uses its name. `kind` is `None` for a sampler.
pub fn is_engines_uniform(name: &str, kind: Option<Type>, draws_mesh: bool) -> bool {
    let Some(kind) = kind else { return draws_mesh && MESH_TEXTURES.contains(&name) };
    kind.is_matrix() && matrix(name).is_some()
        || name.starts_with(UNITY_COLUMNS)
        || vector(name, kind, draws_mesh).is_some()
        || initial_value(name, kind).is_some()
}

/// What the engine gives a material's uniform that nobody has set, where zero would hide the mesh or its texture.
pub fn initial_value(name: &str, kind: Type) -> Option<Value> {
    if kind != Type::vector(Scalar::Float, 4) {
        return None;
    }
    match name {
        "colDiffuse" => Some(vec![1.0; 4]),
        "unity_WorldTransformParams" => Some(vec![0.0, 0.0, 0.0, 1.0]),
        // A texture's tiling and offset.
        _ if name.starts_with('_') && name.ends_with("_ST") => Some(vec![1.0, 1.0, 0.0, 0.0]),
        _ => None,
    }
}
