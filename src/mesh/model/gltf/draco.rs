//! Primitives that are compressed with Draco.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};
use serde_json::Value;

use super::accessor;
use super::document::{Document, integer};
use crate::mesh::surface::MAX_VERTICES;
use crate::mesh::values::Values;
use crate::project::Component;

pub struct Decoded<'a> {
    mesh: draco_core::Mesh,
    /// Draco's id for each attribute.
    ids: &'a Value,
}

impl<'a> Decoded<'a> {
    /// `None` if the primitive is not compressed.
    pub fn of(primitive: &'a Value, document: &Document) -> Result<Option<Self>, String> {
        let extension = &primitive["extensions"]["KHR_draco_mesh_compression"];
        if !extension.is_object() {
            return Ok(None);
        }
        let (compressed, _) = document.view(&extension["bufferView"])?;
        // The counts that the file declares have passed our limits. Encoders may split vertices beyond them.
        let declared = accessor::count(document, &primitive["attributes"]["POSITION"]);
        let corners = accessor::count(document, &primitive["indices"]);
        let points = (2 * declared.max(corners) + 1024).min(MAX_VERTICES) as u64;
        let limits = DecodeLimits::default().with_max_points(points).with_max_faces(2 * points);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(compressed).with_limits(limits), &mut mesh)
            .map_err(|error| format!("its Draco data is damaged ({error})"))?;
        Ok(Some(Self { mesh, ids: &extension["attributes"] }))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// `None` if this attribute is stored as usual. `normalized` is what its accessor says.
    pub fn attribute(&self, name: &str, normalized: bool) -> Option<Result<Values, String>> {
        let id = integer(&self.ids[name])?;
        Some(self.values(id, normalized).ok_or_else(|| format!("its Draco data is damaged (it lacks `{name}`)")))
    }

    fn values(&self, id: usize, normalized: bool) -> Option<Values> {
        let attribute = self.mesh.attribute_by_unique_id(id.try_into().ok()?)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 => Component::I32,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return None,
        };
        let count = Some(usize::from(attribute.num_components())).filter(|count| (1..=16).contains(count))?;
        let stride = usize::try_from(attribute.byte_stride()).ok()?;
        let element = accessor::Element { component, normalized, count };
        let starts = (0..self.mesh.num_points() as u32).map(|point| attribute.mapped_index(PointIndex(point)).0);
        element.read(attribute.buffer().data(), starts.map(|value| (value as usize).saturating_mul(stride)))
    }
}
