//! Binary FBX 7: its meshes as they are stored, which is how SHADERed draws them.

use fbxcel::tree::any::AnyTree;
use fbxcel::tree::v7400::NodeHandle;
use glam::{Vec2, Vec3};

use super::{Beside, triangulate};
use crate::mesh::surface::{MAX_VERTICES, Surface, too_many_vertices};

pub fn read(bytes: &[u8], beside: &mut Beside) -> Result<Vec<Surface>, String> {
    let tree = AnyTree::from_seekable_reader(std::io::Cursor::new(bytes));
    let Ok(AnyTree::V7400(_, tree, _)) = tree else {
        return Err("it is damaged, or is not binary FBX 7; export it as that, or as glTF".into());
    };
    let objects = tree.root().children_by_name("Objects");
    let meshes = objects.flat_map(|objects| objects.children_by_name("Geometry"));
    let meshes: Vec<_> = meshes.filter(|mesh| mesh.first_child_by_name("PolygonVertexIndex").is_some()).collect();
    if meshes.len() > 1 {
        beside.warnings.push("FBX nodes do not move their meshes; export it as glTF for that".into());
    }
    meshes.into_iter().map(surface).collect()
}

fn first<'a>(node: NodeHandle<'a>, name: &str) -> Option<&'a fbxcel::low::v7400::AttributeValue> {
    node.first_child_by_name(name)?.attributes().first()
}

/// A negative number is the last corner of its polygon.
fn vertex(corner: i32) -> usize {
    corner.max(!corner) as usize
}

fn row<const N: usize>(numbers: &[f64], index: usize) -> Option<[f32; N]> {
    numbers.as_chunks::<N>().0.get(index).map(|row| row.map(|number| number as f32))
}

/// A value for each corner. Empty if the layer is missing or does not fit.
fn layer<const N: usize, T: From<[f32; N]>>(mesh: NodeHandle, corners: &[i32], names: [&str; 3]) -> Option<Vec<T>> {
    let layer = mesh.first_child_by_name(names[0])?;
    let numbers = first(layer, names[1])?.get_arr_f64()?;
    let is_direct = first(layer, "ReferenceInformationType")?.get_string()? == "Direct";
    let indices = if is_direct { None } else { first(layer, names[2]).and_then(|indices| indices.get_arr_i32()) };
    let by_corner = match first(layer, "MappingInformationType")?.get_string()? {
        "ByPolygonVertex" => true,
        "ByVertex" | "ByVertice" => false,
        _ => return None,
    };
    let value = |(nth, &corner)| {
        let index = if by_corner { nth } else { vertex(corner) };
        row(numbers, indices.map_or(Some(index), |indices| usize::try_from(*indices.get(index)?).ok())?).map(T::from)
    };
    corners.iter().enumerate().map(value).collect()
}

fn surface(mesh: NodeHandle) -> Result<Surface, String> {
    let numbers = first(mesh, "Vertices").and_then(|numbers| numbers.get_arr_f64()).unwrap_or_default();
    let corners = first(mesh, "PolygonVertexIndex").and_then(|corners| corners.get_arr_i32()).unwrap_or_default();
    if corners.len() > MAX_VERTICES {
        return Err(too_many_vertices());
    }
    let positions: Option<Vec<_>> =
        corners.iter().map(|&corner| row(numbers, vertex(corner)).map(Vec3::from)).collect();
    let positions = positions.ok_or("a polygon names a vertex that is not there")?;
    let (mut indices, mut start) = (Vec::new(), 0);
    for polygon in corners.split_inclusive(|&corner| corner < 0) {
        let end = start + polygon.len() as u32;
        triangulate(&(start..end).collect::<Vec<_>>(), &positions, &mut indices);
        start = end;
    }
    let normals =
        layer::<3, Vec3>(mesh, corners, ["LayerElementNormal", "Normals", "NormalsIndex"]).unwrap_or_default();
    let uvs = layer::<2, Vec2>(mesh, corners, ["LayerElementUV", "UV", "UVIndex"]).unwrap_or_default();
    Ok(Surface { positions, indices, normals, uvs, ..Surface::default() })
}
