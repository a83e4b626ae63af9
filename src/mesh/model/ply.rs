//! PLY, as text or binary: faces, or else a cloud of points.

use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use super::{Beside, triangulate};
use crate::mesh::surface::{MAX_VERTICES, Surface, too_many_vertices};
use crate::project::Topology;

/// A vertex or a face.
struct Element {
    position: DVec3,
    normal: Vec3,
    uv: Vec2,
    color: [f32; 4],
    corners: Vec<u32>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { position: DVec3::ZERO, normal: Vec3::ZERO, uv: Vec2::ZERO, color: [1.0; 4], corners: Vec::new() }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = property.to_f32_lossy().unwrap_or(0.0);
        let precise = if let Property::Double(precise) = property { precise } else { number.into() };
        let shade = match property {
            Property::Float(_) | Property::Double(_) => number,
            Property::UShort(_) => number / 65535.0,
            _ => number / 255.0,
        };
        match name.trim_start_matches("diffuse_").trim_start_matches("texture_") {
            "x" => self.position.x = precise,
            "y" => self.position.y = precise,
            "z" => self.position.z = precise,
            "nx" => self.normal.x = number,
            "ny" => self.normal.y = number,
            "nz" => self.normal.z = number,
            "s" | "u" => self.uv.x = number,
            "t" | "v" => self.uv.y = number,
            "red" => self.color[0] = shade,
            "green" => self.color[1] = shade,
            "blue" => self.color[2] = shade,
            // A negative index is reported later, as out of range.
            "vertex_indices" | "vertex_index" => self.corners = property.to_u32_list().unwrap_or(vec![u32::MAX; 3]),
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

/// Without the blank lines, and the numbers such as `.5` and `1.`, that the library refuses.
fn plain(text: &str) -> String {
    let word = |word: &str| match word.parse::<f64>() {
        Ok(number) if word.ends_with('.') || word.trim_start_matches(['-', '+']).starts_with('.') => number.to_string(),
        _ => word.to_owned(),
    };
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| line.split_whitespace().map(word).collect::<Vec<_>>().join(" ") + "\n").collect()
}

pub fn read(bytes: &[u8], beside: &mut Beside) -> Result<Vec<Surface>, String> {
    let text = crate::files::decode(bytes).ok().filter(|text| text.contains("format ascii")).map(|text| plain(&text));
    let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
    // Some exporters write remarks in the header without the word `comment`.
    let end = bytes.windows(10).position(|window| window == b"end_header").ok_or("it has no PLY header")?;
    let known = |line: &&[u8]| {
        ["ply", "format", "element", "property"].iter().any(|word| line.trim_ascii_start().starts_with(word.as_bytes()))
    };
    let mut header: Vec<_> = bytes[..end]
        .split_inclusive(|&byte| byte == b'\n')
        .map(|line| if known(&line) { line } else { b"comment\n" })
        .collect();
    header.push(&bytes[end..]);
    let bytes = &header.concat()[..];
    let parser = Parser::<Element>::new();
    // Its last line is a dump of the parser's state.
    let damaged = |error: ply_rs_bw::parser::ParseError| {
        let text = error.to_string();
        let words: Vec<_> = text.split("Error: ParseError").take(1).flat_map(str::split_whitespace).collect();
        format!("the PLY data is damaged ({})", words.join(" "))
    };
    // An element with no properties takes no bytes, so its count alone must be checked.
    let header = parser.read_ply_header(&mut &*bytes).map_err(damaged)?;
    if header
        .elements
        .values()
        .any(|element| element.count > if element.properties.is_empty() { bytes.len() } else { 2 * MAX_VERTICES })
    {
        return Err(too_many_vertices());
    }
    let ply = parser.read_ply(&mut &*bytes).map_err(damaged)?;
    let elements = |name: &str| ply.payload.get(name).map_or(&[][..], Vec::as_slice);
    let vertices = elements("vertex").iter();

    let origin =
        vertices.clone().map(|vertex| vertex.position).find(|position| position.is_finite()).unwrap_or_default();
    beside.origin = origin.as_vec3();
    let mut surface = Surface {
        positions: vertices.clone().map(|vertex| (vertex.position - origin).as_vec3()).collect(),
        normals: vertices.clone().map(|vertex| vertex.normal).collect(),
        uvs: vertices.clone().map(|vertex| vertex.uv).collect(),
        colors: vertices.map(|vertex| Vec4::from(vertex.color)).collect(),
        ..Surface::default()
    };
    elements("face").iter().for_each(|face| triangulate(&face.corners, &surface.positions, &mut surface.indices));
    if surface.indices.is_empty() {
        (surface.indices, surface.topology) = ((0..surface.positions.len() as u32).collect(), Topology::Points);
    }
    Ok(vec![surface])
}
