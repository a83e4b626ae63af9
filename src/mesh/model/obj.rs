//! Wavefront OBJ, with the diffuse colours and textures of its materials.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{Beside, triangulate};
use crate::asset::{self, Picture};
use crate::files;
use crate::mesh::surface::Surface;
use crate::project::{Filter, Sampling, Topology, Wrap};

const OPTIONS: tobj::LoadOptions =
    tobj::LoadOptions { single_index: true, triangulate: false, ignore_points: false, ignore_lines: false };

fn text(bytes: &[u8]) -> Result<String, String> {
    Ok(files::decode(bytes).map_err(|error| error.to_string())?.replace("\\\n", " "))
}

pub fn read(bytes: &[u8], beside: &mut Beside) -> Result<Vec<Surface>, String> {
    let (source, line_numbers) = simplified(&text(bytes)?);
    let shared = RefCell::new(beside);
    let library = |name: &Path| {
        let (beside, name) = (&mut **shared.borrow_mut(), name.to_string_lossy());
        let read = beside.read(&name).and_then(|bytes| text(&bytes));
        let parsed = read.and_then(|text| {
            tobj::load_mtl_buf(&mut text.as_bytes()).map_err(|error| format!("`{name}` is damaged ({error})"))
        });
        // Models often travel without their materials, and are still worth seeing.
        let (mut materials, names) = parsed.unwrap_or_else(|cause| {
            beside.warnings.push(format!("drawn without materials: {cause}"));
            Default::default()
        });
        let folder = files::folder_of(&files::typed_path(&name)).to_owned();
        for texture in materials.iter_mut().filter_map(|material| material.diffuse_texture.as_mut()) {
            // Options such as `-s 1 1 1` come before the name.
            let name =
                if texture.starts_with('-') { texture.rsplit(' ').next().unwrap_or_default() } else { &texture[..] };
            *texture = folder.join(files::typed_path(name)).to_string_lossy().into_owned();
        }
        Ok((materials, names))
    };
    let mut rest = source.as_bytes();
    let (models, materials) = tobj::load_obj_buf(&mut rest, &OPTIONS, library).map_err(|error| {
        let line =
            line_numbers.get(source[..source.len() - rest.len()].lines().count().saturating_sub(1)).unwrap_or(&1);
        format!("the OBJ data is damaged at or before line {line} ({error})")
    })?;
    let (beside, materials) = (shared.into_inner(), materials.unwrap_or_default());

    let (mut surfaces, mut pictures) = (Vec::new(), HashMap::new());
    for tobj::Model { mesh, .. } in models {
        let material = mesh.material_id.and_then(|index| materials.get(index));
        let texture = material.and_then(|material| material.diffuse_texture.as_ref());
        let picture = texture.and_then(|name| pictures.entry(name).or_insert_with(|| picture(name, beside)).clone());
        let triples = |numbers: &[f32]| numbers.as_chunks().0.iter().copied().map(Vec3::from).collect::<Vec<_>>();
        // A list that only some vertices have is no use.
        let whole = |numbers: &[f32], each: usize| {
            if numbers.len() == mesh.positions.len() / 3 * each { numbers.to_vec() } else { Vec::new() }
        };
        let surface = Surface {
            positions: triples(&mesh.positions),
            normals: triples(&whole(&mesh.normals, 3)),
            uvs: whole(&mesh.texcoords, 2).as_chunks().0.iter().copied().map(Vec2::from).collect(),
            colors: triples(&whole(&mesh.vertex_color, 3)).iter().map(|color| color.extend(1.0)).collect(),
            tint: material
                .and_then(|material| material.diffuse)
                .filter(|_| picture.is_none())
                .map(|color| Vec3::from(color).extend(1.0)),
            picture,
            ..Surface::default()
        };
        let [mut points, mut lines, mut triangles] = [Vec::new(), Vec::new(), Vec::new()];
        let (mut corners, mut arities) = (&mesh.indices[..], mesh.face_arities.iter());
        while let Some(face) = corners.split_off(..arities.next().map_or(3, |&arity| arity.max(1) as usize)) {
            match face.len() {
                1 => points.extend(face),
                2 => lines.extend(face),
                _ => triangulate(face, &surface.positions, &mut triangles),
            }
        }
        let kinds = [(Topology::Triangles, triangles), (Topology::Lines, lines), (Topology::Points, points)];
        surfaces.extend(
            kinds.into_iter().filter(|(_, indices)| !indices.is_empty()).map(|(topology, indices)| Surface {
                topology,
                indices,
                ..surface.clone()
            }),
        );
    }
    if surfaces.is_empty() {
        surfaces.push(cloud(&source));
    }
    Ok(surfaces)
}

/// The same model in the forms that the library reads rightly, and the line of the file that each of its lines came from.
fn simplified(source: &str) -> (String, Vec<usize>) {
    let colored = |line: &str| line.starts_with("v ") && line.split_whitespace().count() >= 7;
    let any_colored = source.lines().any(colored);
    let (mut text, mut numbers) = (String::with_capacity(source.len()), Vec::new());
    for (number, line) in (1..).zip(source.lines().map(str::trim)) {
        let mut push = |words: &[&str]| {
            words.iter().for_each(|word| text.extend([word, " "]));
            text.push('\n');
            numbers.push(number);
        };
        let words = || line.split_whitespace().collect::<Vec<_>>();
        match line.split_whitespace().next() {
            // It would fill a line of several segments as a polygon, and skip points.
            Some("l") => words()[1..].windows(2).for_each(|ends| push(&["l", ends[0], ends[1]])),
            Some("p") => words()[1..].iter().for_each(|point| push(&["f", point])),
            Some("usemtl") if line == "usemtl" => push(&["usemtl", "(none)"]),
            Some("v") if any_colored && words().len() == 4 => push(&[line, "1 1 1"]),
            _ => push(&[line]),
        }
    }
    (text, numbers)
}

/// The library gives only vertices that a face uses. A scan may have no faces.
fn cloud(source: &str) -> Surface {
    let position = |line: &str| {
        let mut numbers = line.trim_start().strip_prefix("v ")?.split_whitespace().map(|word| word.parse().ok());
        Some(Vec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
    };
    let positions: Vec<_> = source.lines().filter_map(position).collect();
    Surface {
        indices: (0..positions.len() as u32).collect(),
        positions,
        topology: Topology::Points,
        ..Surface::default()
    }
}

fn picture(name: &str, beside: &mut Beside) -> Option<Arc<Picture>> {
    let decoded = beside.read(name).and_then(|bytes| {
        asset::decode(&bytes, Path::new(name), beside.max_side).map_err(|cause| format!("`{name}`: {cause}"))
    });
    let image = decoded.map_err(|cause| beside.warnings.push(format!("drawn without a texture: {cause}"))).ok()?;
    Some(Arc::new(Picture::new(image, Sampling { filter: Filter::Mipmap, wrap: [Wrap::Repeat; 2] }, false)))
}
