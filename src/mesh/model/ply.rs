//! PLY, as text or binary: faces, or else a cloud of points.

use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::parser::{ParseError, Parser};
use ply_rs_bw::ply::{Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType, ScalarType};

use super::{Beside, attribute_name, triangulate};
use crate::mesh::surface::{MAX_ATTRIBUTES, MAX_VERTICES, Surface, too_many_attributes, too_many_vertices};
use crate::mesh::values::Values;
use crate::project::{Component, Topology};

/// A vertex or a face.
struct Element {
    position: DVec3,
    normal: Vec3,
    uv: Vec2,
    color: [f32; 4],
    corners: Vec<u32>,
    /// Each property that is not a list, in order.
    scalars: Vec<f64>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self {
            position: DVec3::ZERO,
            normal: Vec3::ZERO,
            uv: Vec2::ZERO,
            color: [1.0; 4],
            corners: Vec::new(),
            scalars: Vec::new(),
        }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let scalar = match property {
            Property::Double(number) => Some(number),
            Property::Int(number) => Some(number.into()),
            Property::UInt(number) => Some(number.into()),
            _ => property.to_f32_lossy().map(f64::from),
        };
        self.scalars.extend(scalar);
        let precise = scalar.unwrap_or(0.0);
        let number = precise as f32;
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
            _ => {}
        }
        PropertyAccessResult::Set
    }
}

/// Without the numbers such as `.5` and `1.` that the library refuses.
fn plain(line: &str) -> String {
    let word = |word: &str| match word.parse::<f64>() {
        Ok(number) if word.ends_with('.') || word.trim_start_matches(['-', '+']).starts_with('.') => number.to_string(),
        _ => word.to_owned(),
    };
    line.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

fn damaged(error: ParseError) -> String {
    // Its last line is a dump of the parser's state.
    let text = error.to_string();
    let words: Vec<_> = text.split("Error: ParseError").take(1).flat_map(str::split_whitespace).collect();
    format!("the PLY data is damaged ({})", words.join(" "))
}

/// Whether a line with no keyword at its start was a declaration. Passing over one would misread all the data.
fn is_mangled(words: &[&str]) -> bool {
    const TYPES: [&str; 8] = ["char", "short", "int", "float", "double", "uchar", "ushort", "uint"];
    let is_type = |word: &str| TYPES.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_like = |word: &str, keyword: &str| {
        word.to_lowercase().contains(keyword) || strsim::damerau_levenshtein(&word.to_lowercase(), keyword) <= 2
    };
    match *words {
        [.., "list", count, item, _] if is_type(count) && is_type(item) => true,
        [kind, _] | [_, kind, _] | [_, _, kind, _] if is_type(kind) => true,
        [.., "vertex" | "face" | "edge", count] if count.parse::<u64>().is_ok() => true,
        [first, _, count] if count.parse::<u64>().is_ok() => is_like(first, "element"),
        [first, _] => is_like(first, "property") || first.starts_with("element"),
        _ => false,
    }
}

/// The header, and the bytes after it.
fn split_header(bytes: &[u8]) -> Result<(Header, &[u8]), String> {
    let (mut text, mut length) = (String::new(), 0);
    for (index, line) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
        length += line.len();
        let line = String::from_utf8_lossy(line);
        let words: Vec<_> = line.split_whitespace().collect();
        match words.first().copied().unwrap_or_default() {
            "ply" | "format" | "element" | "property" => text += &(plain(&line) + "\n"),
            "end_header" => {
                text += "end_header\n";
                let header = Parser::<Element>::new().read_ply_header(&mut text.as_bytes()).map_err(damaged)?;
                return Ok((header, &bytes[length..]));
            }
            _ if text.is_empty() && !words.is_empty() => break,
            word if word != "comment" && word != "obj_info" && is_mangled(&words) => {
                return Err(format!("line {} of its header is damaged: `{}`", index + 1, line.trim().escape_debug()));
            }
            // Some exporters write remarks without the word `comment`. This keeps the lines' numbers.
            _ if !text.is_empty() => text += "comment\n",
            _ => {}
        }
    }
    Err("it has no PLY header".into())
}

fn check_counts(header: &Header, body: &[u8]) -> Result<(), String> {
    let vertices = header.elements.get("vertex").ok_or("its header declares no vertices")?;
    if let Some(axis) = ["x", "y"].into_iter().find(|axis| !vertices.properties.contains_key(*axis)) {
        return Err(format!("its header gives the vertices no `{axis}`"));
    }
    if vertices.properties.len() > MAX_ATTRIBUTES {
        return Err(too_many_attributes());
    }
    if vertices.count > MAX_VERTICES {
        return Err(too_many_vertices());
    }
    // An element with no properties takes no bytes, so reading would never find it missing.
    match header.elements.values().find(|element| element.count > body.len()) {
        Some(element) => Err(cut_short(&element.name)),
        None => Ok(()),
    }
}

/// An empty list for each property of the vertices that is not a list itself.
fn stored_lists(header: &Header) -> Vec<(String, Values)> {
    let properties = header.elements.get("vertex").into_iter().flat_map(|vertex| vertex.properties.values());
    let lists = properties.filter_map(|property| {
        let component = match property.data_type {
            PropertyType::Scalar(ScalarType::Float | ScalarType::Double) => Component::F32,
            PropertyType::Scalar(ScalarType::Char | ScalarType::Short | ScalarType::Int) => Component::I32,
            PropertyType::Scalar(_) => Component::U32,
            _ => return None,
        };
        Some((attribute_name(&property.name), Values::new(component, false, 1)))
    });
    lists.collect()
}

fn cut_short(element: &str) -> String {
    format!("the PLY data is damaged (it ends before the last `{element}` that its header counts)")
}

pub(super) fn read(bytes: &[u8], beside: &mut Beside) -> Result<Vec<Surface>, String> {
    let is_binary = bytes[..bytes.len().min(4096)].windows(13).any(|window| window == b"format binary");
    let text = if is_binary { None } else { crate::files::decode(bytes).ok() };
    let (header, mut body) = split_header(text.as_ref().map_or(bytes, |text| text.as_bytes()))?;
    check_counts(&header, body)?;
    let mut lines = body.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());

    // Elements are taken one at a time, since a list of them all would be several times the mesh's size.
    let (parser, mut surface, mut origin) = (Parser::<Element>::new(), Surface::default(), None);
    surface.stored = stored_lists(&header);
    let (mut corners, mut corner_counts) = (Vec::new(), Vec::new());
    for declared in header.elements.values().filter(|declared| !declared.properties.is_empty()) {
        for _ in 0..declared.count {
            let element = match header.encoding {
                Encoding::Ascii => {
                    let line = lines.next().ok_or_else(|| cut_short(&declared.name))?;
                    parser.read_ascii_element(&plain(&String::from_utf8_lossy(line)), declared)
                }
                Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut body, declared),
                Encoding::BinaryLittleEndian => parser.read_little_endian_element(&mut body, declared),
            };
            let element = element.map_err(damaged)?;
            if declared.name == "vertex" {
                if element.position.is_finite() {
                    origin.get_or_insert(element.position);
                }
                surface.positions.push((element.position - origin.unwrap_or_default()).as_vec3());
                surface.normals.push(element.normal);
                surface.uvs.push(element.uv);
                surface.stored.iter_mut().zip(element.scalars).for_each(|((_, list), number)| list.push(number));
                surface.colors.push(Vec4::from(element.color));
            } else if declared.name == "face" && element.corners.len() >= 3 {
                corner_counts.push(element.corners.len() as u32);
                corners.extend(element.corners);
                if corners.len() > 6 * MAX_VERTICES {
                    return Err(too_many_vertices());
                }
            }
        }
    }
    beside.origin = origin.unwrap_or_default().as_vec3();

    let mut rest = &corners[..];
    for count in corner_counts {
        let polygon = rest.split_off(..count as usize).unwrap_or_default();
        triangulate(polygon, &surface.positions, &mut surface.indices);
    }
    if surface.indices.is_empty() {
        surface.indices = (0..surface.positions.len() as u32).collect();
        surface.topology = Topology::Points;
    }
    surface.store_colors();
    Ok(vec![surface])
}
