//! What a VEDA pass with a vertex shader draws: numbered vertices, or a model's.

use glam::{Vec3, Vec4};

use super::Translator;
use crate::diagnostic::Diagnostic;
use crate::dialect::loose_json::Json;
use crate::dialect::tables::{float_layout, key};
use crate::dialect::translation::own_shader;
use crate::files;
use crate::mesh::{Bounds, Indices, Mesh, Moment, NORMAL, POSITION, UV, model};
use crate::project::{
    BlendTable, BlendValue, Factor, MAX_SIDE, MeshKind, MeshTable, NamedBlend, PassTable, Spanned, Topology,
};

const MAX_VERTICES: u32 = 1 << 22;
/// Each attribute's name and its count of floats. Vertices with no model have the first two.
const ATTRIBUTES: [(&str, usize); 5] = [("vertexId", 1), ("position", 3), ("normal", 3), ("uv", 2), ("objectId", 1)];

impl Translator<'_, '_> {
    pub(super) fn draw_vertices(&mut self, pass: &mut PassTable, described: &Json) -> Result<(), Diagnostic> {
        let written_count = &self.settings["vertexCount"];
        let count = written_count.as_f64().unwrap_or(3000.0);
        if !(1.0..=MAX_VERTICES.into()).contains(&count) {
            let cause = format!("`vertexCount` must be from 1 to {MAX_VERTICES}");
            return Err(self.out.error(&written_count.location, cause));
        }
        if let Some(uniform) = self.used("vertexCount") {
            self.out.set_uniform(uniform, count);
        }
        let model = described["MODEL"]["PATH"].spanned_string();
        let mesh = match &model {
            Some(path) => {
                let rows = self.model_rows(path)?;
                let name = path.location().with(format!("model-{}", self.out.blobs.len()));
                self.add_mesh(&name, &ATTRIBUTES, rows.into_iter());
                name
            }
            None => {
                let name = Spanned::from("vertices");
                if !self.out.project.mesh.contains_key(&name) {
                    let rows = (0..count as u32).flat_map(|id| [id as f32, 0.0, 0.0, 0.0]);
                    self.add_mesh(&name, &ATTRIBUTES[..2], rows);
                }
                name
            }
        };
        if pass.fragment.is_none() {
            pass.fragment = key(own_shader!(self.out, "veda.frag"));
        }
        let factors =
            |src, dst| BlendValue::Table(BlendTable { src: Some(src), dst: Some(dst), ..BlendTable::default() });
        pass.blend = key(match described["BLEND"].as_str().unwrap_or_default() {
            "NO" => BlendValue::Named(NamedBlend::None),
            "ADD" => factors(Factor::SrcAlpha, Factor::One),
            "SUB" => factors(Factor::Zero, Factor::OneMinusSrcColor),
            "MUL" => factors(Factor::Zero, Factor::SrcColor),
            _ => BlendValue::Named(NamedBlend::Alpha),
        });
        pass.draw = key([mesh]);
        pass.depth = key(model.is_some());
        Ok(())
    }

    fn add_mesh(&mut self, name: &Spanned<String>, attributes: &[(&str, usize)], rows: impl Iterator<Item = f32>) {
        let mode = &self.settings["vertexMode"];
        let topology = match mode.as_str().unwrap_or_default() {
            "POINTS" => Topology::Points,
            "LINES" => Topology::Lines,
            "LINE_STRIP" => Topology::LineStrip,
            "LINE_LOOP" => Topology::LineLoop,
            "TRI_STRIP" => Topology::TriangleStrip,
            "TRI_FAN" => Topology::TriangleFan,
            _ => Topology::Triangles,
        };
        let file = self.out.add_bytes(&format!("{name}.bin"), rows.flat_map(f32::to_le_bytes).collect());
        let mesh = MeshTable {
            kind: name.location().key(MeshKind::Vertices),
            topology: mode.location.key(topology),
            layout: float_layout(attributes),
            file: name.location().key(file),
            ..MeshTable::default()
        };
        self.out.project.mesh.insert(name.clone(), mesh);
    }

    /// With no indices, centred, and scaled so that its box fits in a sphere of radius 1.
    fn model_rows(&mut self, written: &Spanned<String>) -> Result<Vec<f32>, Diagnostic> {
        let path = self.out.beside("").join(files::typed_path(written.as_str()));
        let place = self.out.span(&written.location());
        let options = model::Options { color: Vec4::ONE, fit: false, flip_v: false, max_side: MAX_SIDE };
        let mesh = model::load(&path, options, &mut self.input.reader.blobs)
            .map_err(|cause| place.error(format!("cannot read `{written}`: {cause}")))?;
        if mesh.parts.iter().map(|part| part.range.len()).sum::<usize>() > MAX_VERTICES as usize {
            return Err(place.error(format!("this model has more vertices than the limit of {MAX_VERTICES}")));
        }
        let bounds = mesh.bounds.unwrap_or(Bounds::UNIT);
        let radius = (bounds.max.distance(bounds.min) / 2.0).max(f32::MIN_POSITIVE);
        let [positions, normals, uvs] = [POSITION, NORMAL, UV].map(|name| attribute_values(&mesh, name));
        let mut rows = Vec::new();
        let objects = mesh.parts.iter().enumerate();
        let elements = objects.flat_map(|(object, part)| part.range.clone().map(move |element| (object, element)));
        for (id, (object, element)) in elements.enumerate() {
            let vertex = if let Indices::List(list) = &mesh.indices { list[element as usize] } else { element };
            let [position, normal, uv] =
                [&positions, &normals, &uvs].map(|values| values.get(vertex as usize).copied().unwrap_or_default());
            rows.push(id as f32);
            rows.extend(((position - bounds.center()) / radius).to_array());
            rows.extend([normal.x, normal.y, normal.z, uv.x, uv.y, object as f32]);
        }
        Ok(rows)
    }
}

/// Its first three components at each vertex.
fn attribute_values(mesh: &Mesh, name: &str) -> Vec<Vec3> {
    let Some((buffer, attribute)) = mesh.attributes().find(|(_, attribute)| attribute.name == name) else {
        return Vec::new();
    };
    let value = |row: &[u8]| {
        let mut components = attribute.read(row);
        Vec3::from_array(std::array::from_fn(|_| components.next().unwrap_or(0.0) as f32))
    };
    mesh.bytes(buffer, Moment::default()).chunks_exact(mesh.buffers[buffer].layout.stride).map(value).collect()
}
