//! Connects buffers to a shader's inputs, and draws from them.

use std::ops::Range;

use glow::HasContext;

use super::object::Object;
use super::{Buffer, Context, Error, Input};
use crate::glsl::Scalar;
use crate::mesh::{Attribute, Layout};
use crate::project::{Component, Rate, Topology};

/// An attribute of a buffer, feeding an input.
pub struct Connection<'a> {
    pub buffer: &'a Buffer,
    pub layout: &'a Layout,
    pub attribute: &'a Attribute,
    pub input: &'a Input,
}

/// What one call draws.
pub enum Elements<'a> {
    /// As much as the command at the start of this buffer says.
    Indirect {
        command: &'a Buffer,
        indexed: bool,
    },
    Vertices(Range<u32>),
    /// Of 32 bits.
    Indices(Range<u32>),
    /// The first `count` 16 bit indices, each with `base` added.
    Batch {
        count: u32,
        base: u32,
    },
}

pub struct VertexArray(Object<glow::VertexArray>);

impl VertexArray {
    pub fn new(gl: &Context, connections: &[Connection], indices: Option<&Buffer>) -> Result<Self, Error> {
        let array = Object::new(gl, unsafe { gl.raw.create_vertex_array() }, glow::Context::delete_vertex_array)?;
        unsafe {
            gl.raw.bind_vertex_array(Some(array.name));
            gl.raw.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, indices.map(|buffer| buffer.0.name));
        }
        for Connection { buffer, layout, attribute, input } in connections {
            // A matrix takes a location for each column.
            let count = attribute.count / input.kind.columns;
            let stride = layout.stride as i32;
            let kind = component(attribute.component);
            for (location, column) in (input.location..).zip(0..input.kind.columns) {
                let offset = (attribute.offset + column * count * attribute.component.bytes()) as i32;
                // SAFETY: a buffer is bound, so `offset` is an offset into it and no pointer.
                unsafe {
                    gl.raw.bind_buffer(glow::ARRAY_BUFFER, Some(buffer.0.name));
                    gl.raw.enable_vertex_attrib_array(location);
                    gl.raw.vertex_attrib_divisor(location, u32::from(layout.rate == Rate::Instance));
                    if input.kind.scalar == Scalar::Float {
                        gl.raw.vertex_attrib_pointer_f32(
                            location,
                            count as i32,
                            kind,
                            attribute.normalized,
                            stride,
                            offset,
                        );
                    } else {
                        gl.raw.vertex_attrib_pointer_i32(location, count as i32, kind, stride, offset);
                    }
                }
            }
        }
        gl.check().map(|()| Self(array))
    }

    /// Uses it for later draws. `constants` are for locations that no buffer feeds.
    pub fn bind(&self, constants: &[(u32, [f32; 4])]) {
        unsafe {
            self.0.raw().bind_vertex_array(Some(self.0.name));
            constants.iter().for_each(|(location, value)| self.0.raw().vertex_attrib_4_f32_slice(*location, value));
        }
    }

    /// It must be bound.
    pub fn draw(&self, topology: Topology, elements: Elements, instances: u32) {
        let mode = match topology {
            Topology::Triangles => glow::TRIANGLES,
            Topology::TriangleStrip => glow::TRIANGLE_STRIP,
            Topology::TriangleFan => glow::TRIANGLE_FAN,
            Topology::Lines => glow::LINES,
            Topology::LineStrip => glow::LINE_STRIP,
            Topology::LineLoop => glow::LINE_LOOP,
            Topology::Points => glow::POINTS,
            Topology::LinesAdjacency => glow::LINES_ADJACENCY,
            Topology::LineStripAdjacency => glow::LINE_STRIP_ADJACENCY,
            Topology::TrianglesAdjacency => glow::TRIANGLES_ADJACENCY,
            Topology::TriangleStripAdjacency => glow::TRIANGLE_STRIP_ADJACENCY,
            Topology::Patches => glow::PATCHES,
        };
        let raw = self.0.raw();
        let instances = instances as i32;
        // SAFETY: each offset is into a bound buffer, since a core context reads no arrays of ours. GL does not check
        // ranges, so callers must keep vertices, indices and instances within the mesh's buffers.
        unsafe {
            match elements {
                Elements::Indirect { command, indexed } => {
                    raw.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(command.0.name));
                    if indexed {
                        raw.draw_elements_indirect_offset(mode, glow::UNSIGNED_INT, 0)
                    } else {
                        raw.draw_arrays_indirect_offset(mode, 0)
                    }
                }
                Elements::Vertices(run) => {
                    raw.draw_arrays_instanced(mode, run.start as i32, run.len() as i32, instances)
                }
                Elements::Indices(run) => raw.draw_elements_instanced(
                    mode,
                    run.len() as i32,
                    glow::UNSIGNED_INT,
                    4 * run.start as i32,
                    instances,
                ),
                Elements::Batch { count, base } => raw.draw_elements_instanced_base_vertex(
                    mode,
                    count as i32,
                    glow::UNSIGNED_SHORT,
                    0,
                    instances,
                    base as i32,
                ),
            }
        }
    }
}

fn component(component: Component) -> u32 {
    match component {
        Component::F32 => glow::FLOAT,
        Component::F16 => glow::HALF_FLOAT,
        Component::I8 => glow::BYTE,
        Component::U8 => glow::UNSIGNED_BYTE,
        Component::I16 => glow::SHORT,
        Component::U16 => glow::UNSIGNED_SHORT,
        Component::I32 => glow::INT,
        Component::U32 => glow::UNSIGNED_INT,
    }
}
