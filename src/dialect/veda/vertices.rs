//! What a VEDA pass with a vertex shader draws: numbered vertices, or a model's.

use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::Builder;
use crate::diagnostic::Diagnostic;
use crate::dialect::media::with;
use crate::dialect::translation::own_shader;
use crate::files;
use crate::mesh::{Bounds, Indices, Mesh, Moment, NORMAL, POSITION, UV, model};
use crate::project::MAX_SIDE;

const MAX_VERTICES: u32 = 1 << 22;
/// Each attribute's name and its count of floats. Vertices with no model have the first two.
const ATTRIBUTES: [(&str, usize); 5] = [("vertexId", 1), ("position", 3), ("normal", 3), ("uv", 2), ("objectId", 1)];

impl Builder<'_, '_> {
    pub(super) fn draw_vertices(&mut self, mut pass: Value, described: &Value) -> Result<Value, Diagnostic> {
        let count = self.settings["vertexCount"].as_f64().unwrap_or(3000.0);
        if !(1.0..=MAX_VERTICES.into()).contains(&count) {
            return Err(self.out.place("vertexCount").error(format!("`vertexCount` must be from 1 to {MAX_VERTICES}")));
        }
        if self.uses("vertexCount") {
            self.out.set("uniforms", "vertexCount", count.into());
        }
        let model = described["MODEL"]["PATH"].as_str();
        let mesh = match model {
            Some(path) => {
                let rows = self.model_rows(path)?;
                let name = format!("model-{}", self.out.blobs.len());
                self.add_mesh(&name, &ATTRIBUTES, rows.into_iter());
                name
            }
            None => {
                if !self.out.has("mesh", "vertices") {
                    let rows = (0..count as u32).flat_map(|id| [id as f32, 0.0, 0.0, 0.0]);
                    self.add_mesh("vertices", &ATTRIBUTES[..2], rows);
                }
                "vertices".into()
            }
        };
        if pass["fragment"].is_null() {
            pass["fragment"] = own_shader!(self.out, "veda.frag").into();
        }
        let blend = match described["BLEND"].as_str().unwrap_or_default() {
            "NO" => json!("none"),
            "ADD" => json!({ "src": "src_alpha", "dst": "one" }),
            "SUB" => json!({ "src": "zero", "dst": "one_minus_src_color" }),
            "MUL" => json!({ "src": "zero", "dst": "src_color" }),
            _ => json!("alpha"),
        };
        Ok(with(pass, json!({ "draw": [mesh], "blend": blend, "depth": model.is_some() })))
    }

    fn add_mesh(&mut self, name: &str, attributes: &[(&str, usize)], rows: impl Iterator<Item = f32>) {
        let topology = match self.settings["vertexMode"].as_str().unwrap_or_default() {
            "POINTS" => "points",
            "LINES" => "lines",
            "LINE_STRIP" => "line_strip",
            "LINE_LOOP" => "line_loop",
            "TRI_STRIP" => "triangle_strip",
            "TRI_FAN" => "triangle_fan",
            _ => "triangles",
        };
        let file = self.out.add_bytes(&format!("{name}.bin"), rows.flat_map(f32::to_le_bytes).collect());
        let layout: Vec<_> = attributes.iter().map(|(name, count)| json!({ "name": name, "count": count })).collect();
        self.out.set("mesh", name, json!({ "kind": "vertices", "topology": topology, "layout": layout, "file": file }));
    }

    /// With no indices, centred, and scaled so that its box fits in a sphere of radius 1.
    fn model_rows(&mut self, written: &str) -> Result<Vec<f32>, Diagnostic> {
        let (path, place) = (self.out.beside("").join(files::typed_path(written)), self.out.place(written));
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
