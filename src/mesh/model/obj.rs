//! Wavefront OBJ, with its objects, groups and materials.
//!
//! Read here because `tobj` fills polylines, panics on a one-number colour, refuses trailing comments and names no line.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};

use super::{Beside, mtl, triangulate};
use crate::files;
use crate::mesh::pose::Node;
use crate::mesh::surface::{MAX_VERTICES, Surface, too_many_vertices};
use crate::project::Topology;

/// Each line's number, its first word, and the rest without a comment.
pub(super) fn statements(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    (1..).zip(text.lines()).map(|(number, line)| {
        let line = line.split(" #").next().unwrap_or_default().trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        (number, keyword, rest.trim_start())
    })
}

fn text(bytes: &[u8]) -> Result<String, String> {
    Ok(files::decode(bytes).map_err(|error| error.to_string())?.replace("\\\n", " "))
}

/// From `least` to `N` numbers, padded with zeros, and how many there were.
pub(super) fn numbers<const N: usize>(text: &str, least: usize) -> Result<([f64; N], usize), String> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for (number, word) in numbers.iter_mut().zip(text.split_whitespace()) {
        *number = word.parse().map_err(|_| format!("`{word}` is not a number"))?;
        count += 1;
    }
    if count < least { Err(format!("it needs {least} numbers")) } else { Ok((numbers, count)) }
}

#[derive(Default)]
struct Lists {
    /// Positions are kept from here, since an f32 cannot tell survey coordinates apart.
    origin: Option<DVec3>,
    positions: Vec<Vec3>,
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Objects, and the groups in them.
    nodes: Vec<Node>,
}

/// Indices of a position, a uv and a normal.
type Corner = (u32, Option<u32>, Option<u32>);

/// What is drawn with one material and one topology.
struct Group<'a> {
    material: &'a str,
    topology: Topology,
    corners: Vec<Corner>,
    /// Ranges of `corners`, each with its node.
    nodes: Vec<(Range<u32>, usize)>,
}

impl Lists {
    fn corner(&self, word: &str) -> Result<Corner, String> {
        let mut fields = word.split('/');
        let mut index = |count: usize| {
            let Some(field) = fields.next().filter(|field| !field.is_empty()) else { return Ok(None) };
            let index = field.parse::<i64>().map(|index| if index < 0 { count as i64 + index } else { index - 1 });
            index
                .ok()
                .filter(|index| (0..count as i64).contains(index))
                .map(|index| Some(index as u32))
                .ok_or_else(|| format!("the index {field} is out of range: there are {count} so far"))
        };
        let position = index(self.positions.len())?;
        let uv = index(self.uvs.len());
        let normal = index(self.normals.len());
        // Exporters write indices into lists that they leave out.
        let unless_absent = |index: Result<_, _>, absent: bool| if absent { Ok(None) } else { index };
        Ok((
            position.ok_or("a corner has no position")?,
            unless_absent(uv, self.uvs.is_empty())?,
            unless_absent(normal, self.normals.is_empty())?,
        ))
    }

    fn add(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        match keyword {
            "v" => {
                let ([x, y, z, r, g, b], count) = numbers(rest, 3)?;
                let position = DVec3::new(x, y, z);
                self.origin = self.origin.or(Some(position).filter(|position| position.is_finite()));
                self.positions.push((position - self.origin.unwrap_or_default()).as_vec3());
                self.colors.push(if count == 6 { DVec3::new(r, g, b).as_vec3() } else { Vec3::NAN });
            }
            "vt" => self.uvs.push(numbers::<2>(rest, 1)?.0.map(|number| number as f32).into()),
            "vn" => self.normals.push(DVec3::from(numbers::<3>(rest, 3)?.0).as_vec3()),
            _ => {}
        }
        Ok(())
    }

    fn surface(&self, group: &Group, full_color: f32) -> Surface {
        let mut surface = Surface { topology: group.topology, nodes: group.nodes.clone(), ..Surface::default() };
        let all_have_normals = group.corners.iter().all(|corner| corner.2.is_some());
        let mut known = HashMap::with_hasher(foldhash::fast::RandomState::default());
        for &corner @ (position, uv, normal) in &group.corners {
            let index = *known.entry(corner).or_insert_with(|| {
                let color = self.colors[position as usize] / full_color;
                surface.positions.push(self.positions[position as usize]);
                surface.colors.push(if color.is_nan() { Vec3::ONE } else { color }.extend(1.0));
                surface.uvs.push(uv.map_or(Vec2::ZERO, |uv| self.uvs[uv as usize]));
                if all_have_normals && let Some(normal) = normal {
                    surface.normals.push(self.normals[normal as usize]);
                }
                surface.positions.len() as u32 - 1
            });
            surface.indices.push(index);
        }
        surface.store_colors();
        surface
    }
}

/// The lists, the groups and the `mtllib` lines.
fn parse(text: &str) -> Result<(Lists, Vec<Group<'_>>, Vec<&str>), String> {
    let (mut lists, mut groups, mut libraries) = (Lists::default(), Vec::<Group>::new(), Vec::new());
    let (mut material, mut group_of) = ("", HashMap::new());
    let mut object = None;
    for (number, keyword, rest) in statements(text) {
        let at_line = |cause| format!("line {number}: {cause}");
        match keyword {
            "mtllib" => libraries.push(rest),
            "usemtl" => material = rest,
            "o" => {
                object = Some(lists.nodes.len());
                lists.nodes.push(Node { name: rest.into(), ..Node::default() });
            }
            "g" => lists.nodes.push(Node { name: rest.into(), parent: object, ..Node::default() }),
            "f" | "l" | "p" => {
                let corners = rest
                    .split_whitespace()
                    .map(|word| lists.corner(word))
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(at_line)?;
                let count = corners.len() as u32;
                let (topology, order): (_, Vec<_>) = match (keyword, count) {
                    ("p", _) | (_, ..2) => (Topology::Points, (0..count).collect()),
                    ("l", _) | (_, 2) => (Topology::Lines, (1..count).flat_map(|end| [end - 1, end]).collect()),
                    _ => {
                        let (points, mut order): (Vec<_>, _) =
                            (corners.iter().map(|corner| lists.positions[corner.0 as usize]).collect(), Vec::new());
                        triangulate(&(0..count).collect::<Vec<_>>(), &points, &mut order);
                        (Topology::Triangles, order)
                    }
                };
                let group = *group_of.entry((material, topology as u8)).or_insert_with(|| {
                    groups.push(Group { material, topology, corners: Vec::new(), nodes: Vec::new() });
                    groups.len() - 1
                });
                let group = &mut groups[group];
                let start = group.corners.len() as u32;
                group.corners.extend(order.iter().map(|&nth| corners[nth as usize]));
                let end = group.corners.len() as u32;
                match (group.nodes.last_mut(), lists.nodes.len().checked_sub(1)) {
                    (Some((range, last)), Some(node)) if *last == node => range.end = end,
                    (_, node) => group.nodes.extend(node.map(|node| (start..end, node))),
                }
            }
            _ => lists.add(keyword, rest).map_err(at_line)?,
        }
        if lists.positions.len() > MAX_VERTICES {
            return Err(too_many_vertices());
        }
    }
    // A scan may have no faces.
    if groups.is_empty() {
        groups.push(Group {
            material,
            topology: Topology::Points,
            corners: (0..lists.positions.len() as u32).map(|index| (index, None, None)).collect(),
            nodes: Vec::new(),
        });
    }
    Ok((lists, groups, libraries))
}

pub(super) fn read(bytes: &[u8], beside: &mut Beside) -> Result<Vec<Surface>, String> {
    let source = text(bytes)?;
    let (lists, groups, libraries) = parse(&source)?;
    beside.origin = lists.origin.unwrap_or_default().as_vec3();
    let mut materials = HashMap::new();
    // A line holds one name with spaces in it, or several names.
    for name in libraries.iter().flat_map(|line| line.split_inclusive(".mtl ")).map(str::trim) {
        match beside.read(name).and_then(|bytes| text(&bytes)) {
            Ok(library) => {
                let found = mtl::parse(&library, files::folder_of(&files::typed_path(name)));
                if !groups.iter().any(|group| found.contains_key(group.material)) {
                    beside.blobs.mark_unneeded();
                }
                materials.extend(found);
            }
            // Models often travel without their materials, and are still worth seeing.
            Err(cause) => beside.warnings.push(format!("drawn without materials: {cause}")),
        }
    }
    let full_color = if lists.colors.iter().any(|color| color.max_element() > 2.0) { 255.0 } else { 1.0 };
    let mut file_materials = HashMap::new();
    let surface = |group: &Group| {
        let file_material = file_materials.entry(group.material.to_owned()).or_insert_with(|| {
            materials.get(group.material).unwrap_or(&mtl::Entry::default()).load(group.material, beside)
        });
        let mut surface = lists.surface(group, full_color);
        let uvs = std::mem::take(&mut surface.uvs);
        file_material.apply(&mut surface, |set| if set == 0 { uvs.clone() } else { Vec::new() });
        surface
    };
    let surfaces = groups.iter().map(surface).collect();
    beside.skeleton.nodes = lists.nodes;
    Ok(surfaces)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn files_as_exporters_write_them_are_understood() {
        let text = "v 500000.25 5400000 0 255 0 0 255 # far\nv 500000.5\t5400000.125 0\nv 500000.25 5400001 0\nvt .5\nf 1/1/1 -2/1/1 -1/1/1 # tri";
        let (lists, groups, _) = parse(text).unwrap();
        let surface = lists.surface(&groups[0], 255.0);
        assert_eq!(surface.positions, [Vec3::ZERO, Vec3::new(0.25, 0.125, 0.0), Vec3::Y]);
        assert_eq!(
            (surface.colors[0].truncate(), surface.colors[1].truncate(), surface.uvs[2]),
            (Vec3::X, Vec3::ONE, Vec2::new(0.5, 0.0))
        );
        assert_eq!(
            parse("v 0 0 0\n\nf 1 1 2").err().unwrap(),
            "line 3: the index 2 is out of range: there are 1 so far"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_statements_give_sound_surfaces_or_a_line(rest in "((v|vt|vn|f|l|p|usemtl)( -?[1-3](/[1-2]?){0,2}){0,5}\n){0,5}") {
            match parse(&format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\n{rest}")) {
                Ok((lists, groups, _)) => prop_assert!(groups.iter().all(|group| lists.surface(group, 1.0).check().is_ok())),
                Err(message) => prop_assert!(message.starts_with("line ")),
            }
        }
    }
}
