//! What built-in names mean, and the variables that hosts give.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::glsl::analysis::DataType;
use crate::project::{Builtin, Project};

#[derive(Clone, Copy)]
pub struct BuiltIn {
    /// As in `(slope)(y, x)`. Empty for a variable.
    pub lists: &'static str,
    pub meaning: &'static str,
}

pub struct HostVariable {
    pub type_name: &'static str,
    pub name: &'static str,
    pub meaning: &'static str,
}

static BUILT_IN: LazyLock<HashMap<&'static str, BuiltIn>> = LazyLock::new(|| {
    let mut all = HashMap::default();
    let lines = include_str!("descriptions.txt").lines().filter(|line| !line.starts_with('#'));
    for (head, meaning) in lines.filter_map(|line| line.split_once(": ")) {
        let (names, lists) = head.split_at(head.find('(').unwrap_or(head.len()));
        all.extend(names.split(' ').map(|name| (name, BuiltIn { lists, meaning })));
    }
    all
});

const fn host(type_name: &'static str, name: &'static str, meaning: &'static str) -> HostVariable {
    HostVariable { type_name, name, meaning }
}

const CHANNEL: &str = "One of the pass's input textures.";
const DRAG: &str = "`xy` is the pointer's pixel while the button is held, and `abs(zw)` is where it was pressed. `z` is \
                    positive while it is held, and `w` in the frame of the press.";
const RESOLUTION: &str = "The size in pixels of what this pass draws into.";
const TIME: &str = "The time in seconds.";
const DELTA: &str = "The seconds since the last frame.";
const FRAME: &str = "The number of this frame, from 0.";
const DATE: &str = "The year, the month from 0, the day, and the seconds since midnight.";

/// Dialects declare these. Shadertoy's come first, and then ISF's.
const DIALECT_VARIABLES: [HostVariable; 24] = [
    host("vec3", "iResolution", RESOLUTION),
    host("float", "iTime", TIME),
    host("float", "iTimeDelta", DELTA),
    host("int", "iFrame", FRAME),
    host("float", "iFrameRate", "Frames in a second."),
    host("vec4", "iMouse", DRAG),
    host("vec4", "iDate", DATE),
    host("float", "iSampleRate", "Samples of sound in a second, 44,100."),
    host("float[4]", "iChannelTime", "The playback position of each channel, in seconds."),
    host("vec3[4]", "iChannelResolution", "The size of each channel in pixels."),
    host("sampler2D", "iChannel0", CHANNEL),
    host("sampler2D", "iChannel1", CHANNEL),
    host("sampler2D", "iChannel2", CHANNEL),
    host("sampler2D", "iChannel3", CHANNEL),
    host("float", "iGlobalTime", "An old name of `iTime`."),
    host("vec4", "iMouseButton", "`x` is 1 while the left button is held."),
    host("mat4", "iViewMatrix", "The camera's transform, from its own space to the world."),
    host("vec2", "RENDERSIZE", RESOLUTION),
    host("float", "TIME", TIME),
    host("float", "TIMEDELTA", DELTA),
    host("vec4", "DATE", "The year, the month from 1, the day, and the seconds since midnight."),
    host("int", "FRAMEINDEX", FRAME),
    host("vec2", "isf_FragNormCoord", "This pixel's position from the bottom left, from 0 to 1."),
    host("vec4", "gl_FragColor", "The colour of this pixel."),
];

/// A shader that declares one of these gets its value by its name.
static SUPPLIED_UNIFORMS: [HostVariable; 35] = [
    host("vec2", "uResolution", RESOLUTION),
    host("float", "uTime", TIME),
    host("float", "uDelta", DELTA),
    host("int", "uFrame", FRAME),
    host("vec4", "uDate", DATE),
    host("vec2", "uMouse", "The pixel under the pointer, from the bottom left."),
    host("vec2", "uMouseUv", "The pointer's position from the bottom left, from 0 to 1."),
    host("vec4", "uDrag", DRAG),
    host("mat4", "uModel", "The mesh's transform."),
    host("mat4", "uView", "The camera's view matrix."),
    host("mat4", "uProjection", "The camera's projection matrix."),
    host("mat4", "uMvp", "`projection * view * model`."),
    host("vec3", "uEye", "The camera's position."),
    host("int", "uIteration", "Which of the pass's repeats this is, from 0."),
    host("int", "uLayer", "The layer or the cube face that is being drawn."),
    host("sampler2D", "uTexture", "The mesh's texture."),
    host("sampler2D", "uNormalTexture", "The material's normals, in tangent space."),
    host("sampler2D", "uMetallicRoughnessTexture", "The material's roughness in green, and its metalness in blue."),
    host("sampler2D", "uOcclusionTexture", "The material's ambient occlusion, in red."),
    host("sampler2D", "uEmissiveTexture", "The colour that the material emits."),
    host("vec4", "uBaseColor", "The factor of the material's base colour."),
    host("float", "uMetallic", "The factor of the material's metalness."),
    host("float", "uRoughness", "The factor of the material's roughness."),
    host("vec3", "uEmissive", "The factor of the colour that the material emits."),
    host("float", "uEmissiveStrength", "How brightly the material emits."),
    host("float", "uNormalScale", "How strongly the material's normal map bends normals."),
    host("float", "uOcclusionStrength", "How much the material's occlusion darkens."),
    host("float", "uAlphaCutoff", "The alpha below which the material is cut away."),
    host("int", "uPointCount", "How many points the mesh has."),
    host("vec4", "uMeshColor", "The colour of the mesh's points."),
    host("sampler2D", "uSeaTexture", "The texture of the terrain's sea."),
    host("vec4", "uTextureMean", "The mean colour of the terrain's texture."),
    host("vec4", "uSeaTextureMean", "The mean colour of the sea's texture."),
    host("float", "uSeaLevel", "The height of the terrain's sea."),
    host("float", "uPeak", "The height of the terrain's highest column."),
];

impl BuiltIn {
    /// The names of so many parameters.
    pub fn parameters(&self, count: usize) -> Vec<&'static str> {
        let mut lists = self.lists.split_terminator(')').map(|list| list[1..].split(", ").collect::<Vec<_>>());
        lists.find(|names| names.len() >= count).unwrap_or_default()
    }

    pub fn is_deprecated(&self) -> bool {
        self.meaning.starts_with("Deprecated")
    }
}

impl HostVariable {
    pub fn data_type(&self) -> DataType {
        let element = DataType::named(self.type_name.trim_end_matches("[4]")).unwrap_or(DataType::Unknown);
        if self.type_name.ends_with(']') { DataType::array(element, Some(4)) } else { element }
    }

    /// Using such a name would make other code count as Shadertoy's.
    pub fn is_shadertoys(&self) -> bool {
        self.name.starts_with('i')
    }
}

pub fn built_in(name: &str) -> Option<BuiltIn> {
    BUILT_IN.get(name).copied()
}

pub fn built_ins() -> impl Iterator<Item = (&'static str, BuiltIn)> {
    BUILT_IN.iter().map(|(name, known)| (*name, *known))
}

pub fn host_variable(name: &str) -> Option<&'static HostVariable> {
    let all: &'static [HostVariable] = &DIALECT_VARIABLES;
    all.iter().find(|known| known.name == name)
}

/// Without a mesh, the names of its uniforms are free.
pub fn supplied_uniforms(project: Option<&Project>) -> impl Iterator<Item = &'static HostVariable> + use<> {
    let has_mesh = project.is_some_and(|project| !project.meshes.is_empty());
    let is_general = |name: &str| Builtin::matching(name).is_some() || matches!(name, "uIteration" | "uLayer");
    SUPPLIED_UNIFORMS.iter().filter(move |known| has_mesh || is_general(known.name))
}

/// What a uniform gets by its name, however that is spelt.
pub fn supplied_uniform(project: Option<&Project>, name: &str) -> Option<&'static str> {
    let source = Builtin::matching(name);
    let is_same =
        |known: &&HostVariable| known.name == name || source.is_some() && Builtin::matching(known.name) == source;
    supplied_uniforms(project).find(is_same).map(|known| known.meaning)
}
