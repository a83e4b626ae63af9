//! Declares what three.js's `ShaderMaterial` declares for its shaders.

use crate::glsl::{Edits, Rewrite, Stage, StageKind};
use crate::project::Pass;

/// Each name, and its declaration.
type Declarations = &'static [(&'static str, &'static str)];

const FOR_BOTH: Declarations = &[
    ("viewMatrix", "uniform mat4 viewMatrix;"),
    ("cameraPosition", "uniform vec3 cameraPosition;"),
    ("isOrthographic", "uniform bool isOrthographic;"),
];

const FOR_VERTEX: Declarations = &[
    ("modelMatrix", "uniform mat4 modelMatrix;"),
    ("modelViewMatrix", "uniform mat4 modelViewMatrix;"),
    ("projectionMatrix", "uniform mat4 projectionMatrix;"),
    ("normalMatrix", "uniform mat3 normalMatrix;"),
    ("position", "in vec3 position;"),
    ("normal", "in vec3 normal;"),
    ("uv", "in vec2 uv;"),
    ("uv1", "in vec2 uv1;"),
    ("tangent", "in vec4 tangent;"),
    ("color", "in vec3 color;"),
];

macro_rules! to_srgb {
    ($name:literal) => {
        (
            $name,
            concat!(
                "vec4 ",
                $name,
                "(vec4 c) { vec3 curve = 1.055 * pow(max(c.rgb, 0.0), vec3(1.0 / 2.4)) - 0.055; ",
                "return vec4(mix(12.92 * c.rgb, curve, step(0.0031308, c.rgb)), c.a); }"
            ),
        )
    };
}

const FOR_FRAGMENT: Declarations = &[
    ("luminance", "float luminance(vec3 c) { return dot(c, vec3(0.2126, 0.7152, 0.0722)); }"),
    to_srgb!("linearToOutputTexel"),
    to_srgb!("sRGBTransferOETF"),
];

/// Such a pair has no `#version`, and its vertex stage reads `position` without declaring it. Any other stage is
/// returned as it is.
pub fn declare(stage: Stage, pass: &Pass) -> Stage {
    let lacks = |name: &str| stage.leaves_undeclared(|used| used == name);
    let offered = match stage.kind {
        _ if stage.names_its_version() => return stage,
        StageKind::Vertex if lacks("position") => FOR_VERTEX,
        StageKind::Fragment if pass.has(StageKind::Vertex) && pass.draw.is_some() => FOR_FRAGMENT,
        _ => return stage,
    };
    let missing = FOR_BOTH.iter().chain(offered).filter(|(name, _)| lacks(name));
    let header: String = missing.map(|(_, declaration)| format!("{declaration}\n")).collect();
    if header.is_empty() {
        return stage;
    }
    stage.rewritten(Rewrite { header, ..Rewrite::of(&stage, Edits::default()) })
}
