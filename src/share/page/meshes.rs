//! A page's meshes. Each attribute that a shader reads gets a buffer of its own, which suits WebGL's rules about
//! alignment, and deflates better.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::writer::Writer;
use crate::gl::{Input, Shader};
use crate::glsl::Scalar;
use crate::mesh::{Attribute, BITANGENT, Indices, Mesh, MeshClass, Moment, NORMAL, POSITION, Sprites, TANGENT, UV};
use crate::project::{Component, Rate, Shape};
use crate::render::Draw;

fn type_name(component: Component) -> &'static str {
    match component {
        Component::F32 => "FLOAT",
        Component::F16 => "HALF_FLOAT",
        Component::I8 => "BYTE",
        Component::U8 => "UNSIGNED_BYTE",
        Component::I16 => "SHORT",
        Component::U16 => "UNSIGNED_SHORT",
        Component::I32 => "INT",
        Component::U32 => "UNSIGNED_INT",
    }
}

/// Whether the player works this attribute out, as the time or the picture's size changes.
fn is_computed(mesh: &Mesh, name: &str) -> bool {
    if mesh.rig().is_some() {
        [POSITION, NORMAL, TANGENT, BITANGENT].contains(&name)
    } else {
        mesh.kind == MeshClass::Pixels && [POSITION, UV].contains(&name)
    }
}

impl Writer<'_> {
    pub fn placement(&mut self, draw: &Draw, placed: usize) -> Json {
        let own = &self.pipeline.scene.meshes[placed];
        let [position, rotation, scale, instances] = own.controls.map(|control| json!(["control", control]));
        json!({
            "mesh": self.mesh(draw, placed),
            "position": position,
            "rotation": rotation,
            "scale": scale,
            "instances": instances,
            "maxInstances": own.max_instances(),
        })
    }

    fn mesh(&mut self, draw: &Draw, placed: usize) -> usize {
        let (key, mesh) = (Arc::as_ptr(&draw.gpu).addr(), &draw.gpu.mesh);
        if let Some(known) = self.meshes.index(&key) {
            return known;
        }
        self.modules.insert("meshes");
        let vertices = mesh.row_count(Rate::Vertex).unwrap_or(0);
        let mut written = json!({ "computed": {} });
        match &mesh.indices {
            Indices::None => {}
            Indices::Quads => written["quads"] = json!(vertices / 4),
            Indices::List(list) => written["indices"] = self.rows(bytemuck::cast_slice(list), size_of::<u32>()),
        }
        if let Shape::Lines(lines) = self.built.project.meshes[&self.pipeline.scene.meshes[placed].name].shape.get_ref()
        {
            self.modules.insert("lines");
            written["lines"] = json!({ "columns": lines.columns, "rows": lines.rows, "width": lines.width });
        }
        if let Some(sprites) = mesh.sprites() {
            written["sprites"] = self.sprites(sprites);
        }
        if let Some(rig) = mesh.rig() {
            written["rig"] = self.rig(rig);
        }
        written["moves"] = json!(mesh.moves());
        self.meshes.add(key, written)
    }

    fn sprites(&mut self, sprites: &Sprites) -> Json {
        self.modules.insert("sprites");
        let looks = sprites.looks.iter().map(|look| {
            let sprite = &look.sprite;
            json!({
                "frames": self.bytes(bytemuck::cast_slice(&look.frames)),
                "fps": sprite.fps,
                "flip": sprite.flip,
                "area": sprite.area,
                "isScattered": sprite.scatter.is_some(),
            })
        });
        let looks: Json = looks.collect();
        let rows = sprites.copies.iter().map(|copy| {
            let ([x, y], [width, height], [across, down]) =
                (copy.place.to_array(), copy.half.to_array(), copy.velocity.to_array());
            [copy.look as f32, x, y, width, height, across, down, copy.rotation, copy.spin, copy.phase]
        });
        json!({ "looks": looks, "copies": self.bytes(bytemuck::cast_slice(&rows.collect::<Vec<_>>())) })
    }

    /// For each input of the vertex stage: its buffer, if it has one, and the calls that connect it.
    pub fn inputs(&mut self, draw: &Draw, shader: &Shader) -> Vec<Json> {
        let mut inputs = Vec::new();
        for input in &shader.inputs {
            let connected = draw.attributes.connected.iter().find(|(location, ..)| *location == input.location);
            let constant = draw.attributes.constants.iter().find(|(location, _)| *location == input.location);
            if let Some((_, buffer, attribute)) = connected {
                inputs.push(self.connection(draw, input, *buffer, attribute));
            } else if let Some((location, value)) = constant {
                let setter = match input.kind.scalar {
                    Scalar::Int => "vertexAttribI4iv",
                    Scalar::Uint => "vertexAttribI4uiv",
                    Scalar::Float | Scalar::Bool => "vertexAttrib4fv",
                };
                inputs.push(json!({ "calls": [[setter, location, value]] }));
            }
        }
        inputs
    }

    fn connection(&mut self, draw: &Draw, input: &Input, buffer: usize, attribute: &Attribute) -> Json {
        // WebGL gives an integer input only integers that are signed as it is.
        let component = match input.kind.scalar {
            Scalar::Int => Component::I32,
            Scalar::Uint => Component::U32,
            Scalar::Float | Scalar::Bool => attribute.component,
        };
        let (count, kind) = (attribute.count / input.kind.columns, type_name(component));
        let stride = attribute.count * component.bytes();
        let mut calls = Vec::new();
        for column in 0..input.kind.columns {
            let (location, offset) = (input.location as usize + column, column * count * component.bytes());
            calls.push(json!(["enableVertexAttribArray", location]));
            calls.push(if input.kind.scalar == Scalar::Float {
                json!(["vertexAttribPointer", location, count, kind, attribute.normalized, stride, offset])
            } else {
                json!(["vertexAttribIPointer", location, count, kind, stride, offset])
            });
            if draw.gpu.mesh.buffers[buffer].layout.rate == Rate::Instance {
                calls.push(json!(["vertexAttribDivisor", location, 1]));
            }
        }
        json!({ "buffer": self.attribute(draw, buffer, attribute, component), "calls": calls })
    }

    /// The index of the page's buffer that holds it.
    fn attribute(&mut self, draw: &Draw, buffer: usize, attribute: &Attribute, component: Component) -> usize {
        let key = (Arc::as_ptr(&draw.gpu).addr(), attribute.name.clone(), type_name(component));
        if let Some(known) = self.buffers.index(&key) {
            return known;
        }
        let mesh = &draw.gpu.mesh;
        if let Some(placed) = draw.placed
            && is_computed(mesh, &attribute.name)
        {
            let (owner, index) = (self.mesh(draw, placed), self.buffers.add(key, json!({})));
            self.meshes.list[owner]["computed"][&attribute.name] = json!(index);
            return index;
        }
        let own = &mesh.buffers[buffer];
        let bytes = match own.from {
            Some(_) => draw.gpu.buffers[buffer].read(0..own.rows * own.layout.stride).into(),
            None => mesh.bytes(buffer, Moment::default()),
        };
        let rows = bytes.chunks_exact(own.layout.stride);
        if draw.placed.is_none() {
            let numbers: Vec<_> = rows.flat_map(|row| attribute.read(row).collect::<Vec<_>>()).collect();
            return self.buffers.add(key, json!({ "numbers": numbers }));
        }
        let width = attribute.count * component.bytes();
        let packed: Cow<[u8]> = if component != attribute.component {
            rows.flat_map(|row| attribute.read(row)).flat_map(|number| (number as i64 as u32).to_le_bytes()).collect()
        } else if width == own.layout.stride {
            Cow::Borrowed(&bytes)
        } else {
            let mut packed = Vec::with_capacity(rows.len() * width);
            rows.for_each(|row| packed.extend_from_slice(&row[attribute.offset..][..width]));
            packed.into()
        };
        let rows_alike = if matches!(mesh.indices, Indices::Quads) { 4 } else { 1 };
        let bytes = self.rows(&packed, rows_alike * width);
        self.buffers.add(key, json!({ "bytes": bytes }))
    }
}
