//! Matches a vertex shader's inputs with a mesh's attributes.

use super::engines;
use crate::diagnostic::{Diagnostic, nearest};
use crate::gl::{self, Connection, Input, VertexArray};
use crate::glsl::{Scalar, Stage};
use crate::mesh::{Attribute, Mesh, POSITION, STANDARD, VERTEX_COLOR, absent_value};
use crate::render::program::defaults;
use crate::render::resources::GpuMesh;

pub struct Attributes {
    pub array: VertexArray,
    /// The location of each input that the mesh feeds, with the index of the buffer and the attribute.
    pub connected: Vec<(u32, usize, Attribute)>,
    /// For inputs of a default shader that the mesh lacks.
    pub constants: Vec<(u32, [f32; 4])>,
}

impl Attributes {
    /// `owner` names the mesh in messages. `error` locates an error that has no place in a user's shader.
    pub fn connect(
        gl: &gl::Context,
        (gpu, locations): (&GpuMesh, Option<&[String]>),
        owner: &str,
        stage: &Stage,
        inputs: &[Input],
        error: impl Fn(String) -> Diagnostic,
    ) -> Result<Self, Diagnostic> {
        let mesh = &gpu.mesh;
        let default = defaults::is_default(stage);
        let mut connections = Vec::new();
        let mut connected = Vec::new();
        let mut constants = Vec::new();
        for input in inputs {
            let name = &input.name;
            let fault = |message: String| match stage.find(name) {
                Some(span) if !default => span.error(message),
                _ => error(message),
            };
            let found = match locations {
                Some(listed) if !default => listed.get(input.location as usize).and_then(|name| mesh.attribute(name)),
                _ if default && name == POSITION => mesh.attribute(name).or_else(|| at_location(mesh, 0)),
                _ if default => mesh.attribute(name),
                _ => choose(mesh, stage, input).map(|(found, _)| found),
            };
            match found {
                Some((index, attribute)) => {
                    if let Some(cause) = type_mismatch(attribute, input) {
                        return Err(fault(format!(
                            "`{name}` has type {}, and `{}` of {owner} is {} x {}: {cause}",
                            input.kind,
                            attribute.name,
                            attribute.count,
                            attribute.component.name()
                        )));
                    }
                    connected.push((input.location, index, attribute.clone()));
                    connections.push(Connection {
                        buffer: &gpu.buffers[index],
                        layout: &mesh.buffers[index].layout,
                        attribute,
                        input,
                    });
                }
                None if default && name != POSITION || !default && locations.is_some() || name == VERTEX_COLOR => {
                    constants.push((input.location, absent_value(name)))
                }
                None => {
                    let names: Vec<_> = mesh.attributes().map(|(_, attribute)| attribute.name.as_str()).collect();
                    let has = if names.is_empty() {
                        "no attributes, only `gl_VertexID`".into()
                    } else {
                        format!("`{}`", names.join("`, `"))
                    };
                    let near = nearest(name, names).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                    return Err(fault(format!("{owner} has no `{name}`; it has {has}{near}")));
                }
            }
        }
        let array =
            VertexArray::new(gl, &connections, gpu.indices.as_deref()).map_err(|cause| error(cause.to_string()))?;
        Ok(Self { array, connected, constants })
    }

    pub fn bind(&self) {
        self.array.bind(&self.constants);
    }
}

/// An attribute, after the index of its buffer.
type Found<'a> = (usize, &'a Attribute);

fn at_location(mesh: &Mesh, location: u32) -> Option<Found<'_>> {
    mesh.attributes().find(|(_, attribute)| attribute.location == Some(location))
}

/// The attribute for an input of the user's stage, and whether only its location chose it.
pub(super) fn choose<'a>(mesh: &'a Mesh, stage: &Stage, input: &Input) -> Option<(Found<'a>, bool)> {
    let name = &input.name;
    let placed = if stage.gives_location(name) { at_location(mesh, input.location) } else { None };
    if let Some(found) = mesh.attribute(name)
        && !(mesh.is_model() && is_only_namesake(found.1, stage, input, placed.is_some()))
    {
        return Some((found, false));
    }
    // Engines put the standard attributes in orders of their own, but a layout of the user's means what it says.
    let is_standard = |(_, attribute): Found| STANDARD.get(input.location as usize) == Some(&attribute.name.as_str());
    if placed.is_none_or(is_standard)
        && let Some(found) = engines::attributes(name).iter().find_map(|name| mesh.attribute(name))
    {
        return Some((found, false));
    }
    if let Some(found) = placed {
        return Some((found, true));
    }
    // glslViewer's names.
    let meant = name.strip_prefix("a_")?.replace("texcoord", "uv");
    let standard = STANDARD.iter().find(|standard| standard[1..].eq_ignore_ascii_case(&meant))?;
    Some((mesh.attribute(standard)?, false))
}

/// Whether the input means a standard attribute, though a model's file has this one of its name. `is_placed` says that
/// the input has a standard attribute's location.
fn is_only_namesake(stored: &Attribute, stage: &Stage, input: &Input, is_placed: bool) -> bool {
    /// Also HLSL's semantics, and so the names of many inputs.
    const GLTF_NAMES: [(&str, u32); 4] = [("POSITION", 0), ("NORMAL", 1), ("TEXCOORD_0", 2), ("TANGENT", 4)];
    let name = input.name.as_str();
    let is_godots = matches!(name, "NORMAL" | "TANGENT") && stage.mentions("VERTEX");
    // A PLY file's properties have names such as `t` and `v`.
    let is_too_small = stored.count == 1 && input.kind.components() > 1;
    is_godots || is_placed && (is_too_small || GLTF_NAMES.contains(&(name, input.location)))
}

fn type_mismatch(attribute: &Attribute, input: &Input) -> Option<&'static str> {
    if input.kind.scalar != Scalar::Float && (attribute.normalized || attribute.component.range().is_none()) {
        Some("an integer input needs integers that are not normalized")
    } else if (input.kind.is_matrix() || attribute.count > 4) && attribute.count != input.kind.components() {
        Some("a matrix needs a number for each of its components")
    } else {
        None
    }
}
