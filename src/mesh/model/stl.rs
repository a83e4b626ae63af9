//! STL, as text or binary.

use std::io::Cursor;

use glam::Vec3;

use super::Beside;
use crate::files;
use crate::mesh::surface::Surface;

const HEADER: usize = 80;
const BINARY_FACE: usize = 50;

pub(super) fn read(bytes: &[u8], _: &mut Beside) -> Result<Vec<Surface>, String> {
    // Binary files often begin with "solid" too, so only the length tells the two apart.
    let count =
        bytes.get(HEADER..).and_then(|rest| rest.first_chunk()).map(|&count| u32::from_le_bytes(count) as usize);
    let is_binary = count.is_some_and(|count| bytes.len() == HEADER + 4 + count * BINARY_FACE);
    let text = if is_binary { None } else { files::decode(bytes).ok() };
    // The library takes one solid, with a name, and anything else for binary.
    let plain = match text {
        Some(text)
            if text.trim_start().to_lowercase().starts_with("solid") && text.to_lowercase().contains("endsolid") =>
        {
            let facets = text
                .lines()
                .map(str::to_lowercase)
                .filter(|line| !line.trim_start().trim_start_matches("end").starts_with("solid"));
            // Normals are made anew, and some exporters write them as `-1.#IND`.
            let facets = facets
                .map(|line| if line.trim_start().starts_with("facet") { "facet normal 0 0 0".into() } else { line });
            format!("solid all\n{}\nendsolid all\n", facets.collect::<Vec<_>>().join("\n")).into_bytes()
        }
        Some(_) => return Err("it is not a whole STL file, from `solid` to `endsolid`".into()),
        None => [&[0; HEADER], bytes.get(HEADER..).unwrap_or_default()].concat(),
    };
    let damaged = |error| format!("the STL data is damaged ({error})");
    let mut positions = Vec::new();
    for triangle in stl_io::create_stl_reader(&mut Cursor::new(plain)).map_err(damaged)? {
        positions.extend(triangle.map_err(damaged)?.vertices.map(|vertex| Vec3::from(vertex.0)));
    }
    Ok(vec![Surface { indices: (0..positions.len() as u32).collect(), positions, faceted: true, ..Surface::default() }])
}
