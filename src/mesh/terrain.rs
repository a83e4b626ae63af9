//! A height map as columns: a top for each pixel, and a side where a neighbour is lower.
//!
//! One unit is one pixel and one step of grey. The map is centred on the origin, with its top edge towards -Z.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{IVec3, Vec4, ivec3};
use image::GrayImage;
use rayon::prelude::*;

use super::{
    Attribute, Bounds, Buffer, COLOR, Indices, Layout, Mesh, MeshClass, NORMAL, POSITION, Part, UV, color_bytes,
};
use crate::budget::Budget;
use crate::project::{Component, Rate, Terrain};

pub const MAX_SIDE: u32 = 8192;
const MAX_QUADS: usize = 60_000_000;
/// Pixels along a side of a chunk, which is skipped as a whole when it is out of view.
const CHUNK: usize = 64;
/// The alpha of `aColor` on the sea. On land it is 1.
const SEA_ALPHA: f32 = 0.5;

/// Each way that a face can look, with its light. The first is up.
const DIRECTIONS: [(IVec3, f32); 5] =
    [(IVec3::Y, 1.0), (IVec3::X, 0.82), (IVec3::NEG_X, 0.58), (IVec3::Z, 0.7), (IVec3::NEG_Z, 0.48)];

/// A rectangle between two opposite corners, in pixels and heights.
#[derive(Clone, Copy)]
struct Face {
    min: [u16; 3],
    max: [u16; 3],
    sea: bool,
}

struct Map<'a> {
    grey: &'a [u8],
    width: usize,
    depth: usize,
    sea_level: u8,
    merge: bool,
}

impl Map<'_> {
    fn height(&self, x: usize, z: usize) -> u8 {
        self.grey[z * self.width + x].max(self.sea_level)
    }

    /// The same for tops that may be joined.
    fn top(&self, x: usize, z: usize) -> (u8, bool) {
        (self.height(x, z), self.grey[z * self.width + x] < self.sea_level)
    }

    /// Grows each top along its row, then down the rows, as far as all is alike and not yet covered.
    fn tops(&self, xs: Range<usize>, zs: Range<usize>) -> Vec<Face> {
        let (mut faces, mut covered) = (Vec::new(), [0u64; CHUNK]);
        for (z, x) in zs.clone().flat_map(|z| xs.clone().map(move |x| (z, x))) {
            let free = |x: usize, z: usize| covered[z - zs.start] >> (x - xs.start) & 1 == 0;
            if !free(x, z) {
                continue;
            }
            let (height, sea) = self.top(x, z);
            let joins = |x, z| self.merge && free(x, z) && self.top(x, z) == (height, sea);
            let right = (x + 1..xs.end).find(|&x| !joins(x, z)).unwrap_or(xs.end);
            let front = (z + 1..zs.end).find(|&z| !(x..right).all(|x| joins(x, z))).unwrap_or(zs.end);
            covered[z - zs.start..front - zs.start]
                .iter_mut()
                .for_each(|row| *row |= u64::MAX >> (64 - (right - x)) << (x - xs.start));
            faces.push(Face {
                min: [x as u16, height.into(), z as u16],
                max: [right as u16, height.into(), front as u16],
                sea,
            });
        }
        faces
    }

    /// The walls that look along `normal`, joined where they stand in a row and are equally high.
    fn sides(&self, xs: Range<usize>, zs: Range<usize>, normal: IVec3) -> Vec<Face> {
        let (across, along) = if normal.x != 0 { (0, 2) } else { (2, 0) };
        let (rows, cells) = if normal.x != 0 { (xs, zs) } else { (zs, xs) };
        let height = |row, cell| if normal.x != 0 { self.height(row, cell) } else { self.height(cell, row) };
        let limit = if normal.x != 0 { self.width } else { self.depth };
        let mut faces = Vec::<Face>::new();
        for row in rows {
            let Some(next) = row.checked_add_signed(normal[across] as isize).filter(|&next| next < limit) else {
                continue;
            };
            for cell in cells.clone() {
                let (low, high) = (height(next, cell), height(row, cell));
                if low >= high {
                    continue;
                }
                let mut face = Face { min: [row.max(next) as u16; 3], max: [row.max(next) as u16; 3], sea: false };
                face.min[1] = low.into();
                face.max[1] = high.into();
                face.min[along] = cell as u16;
                face.max[along] = cell as u16 + 1;
                let continues = |last: &&mut Face| {
                    self.merge
                        && last.max[along] == face.min[along]
                        && (last.min[across], last.min[1], last.max[1]) == (face.min[across], face.min[1], face.max[1])
                };
                match faces.last_mut().filter(continues) {
                    Some(last) => last.max[along] += 1,
                    None => faces.push(face),
                }
            }
        }
        faces
    }
}

pub fn build(image: &GrayImage, terrain: &Terrain, color: Vec4) -> Result<Mesh, String> {
    let (width, depth) = (image.width() as usize, image.height() as usize);
    let map = Map { grey: image.as_raw(), width, depth, sea_level: terrain.sea_level, merge: terrain.merge };
    let spans = |length: usize| (0..length).step_by(CHUNK).map(move |start| start..(start + CHUNK).min(length));
    // By direction first, so that chunks which are drawn together lie together.
    let tasks: Vec<_> = DIRECTIONS
        .iter()
        .flat_map(|direction| spans(depth).flat_map(move |zs| spans(width).map(move |xs| (direction, xs, zs.clone()))))
        .collect();
    // The search stops once the limit is passed, since the faces alone can take gigabytes.
    let found = AtomicUsize::new(0);
    let find = |(&(normal, light), xs, zs)| {
        let faces = if normal == IVec3::Y { map.tops(xs, zs) } else { map.sides(xs, zs, normal) };
        let so_far = found.fetch_add(faces.len(), Ordering::Relaxed) + faces.len();
        (so_far <= MAX_QUADS).then_some((normal, light, faces))
    };
    let Some(mut groups) = tasks.into_par_iter().map(find).collect::<Option<Vec<(IVec3, f32, Vec<Face>)>>>() else {
        let advice = if terrain.merge { "" } else { "; `merge = true` makes fewer" };
        return Err(format!("it makes more than the limit of {MAX_QUADS} quads{advice}"));
    };
    groups.retain(|(.., faces)| !faces.is_empty());
    let quads = found.into_inner();

    let layouts = [
        vec![Attribute::new(POSITION, Component::I16, 4)],
        vec![Attribute::new(UV, Component::I16, 2)],
        vec![Attribute::new(COLOR, Component::U8, 4).normalized(), Attribute::new(NORMAL, Component::I8, 4)],
    ];
    let layouts = layouts.map(|attributes| Layout::new(Rate::Vertex, attributes));
    let bytes: usize = layouts.iter().map(|layout| 4 * quads * layout.stride).sum();
    // The driver gets a copy.
    Budget::default().spend(2 * bytes as u64)?;
    let mut buffers = layouts.map(|layout| (vec![0; 4 * quads * layout.stride], layout));
    let mut rest = buffers.each_mut().map(|(bytes, layout)| (&mut bytes[..], 4 * layout.stride));
    let (mut shares, mut start) = (Vec::new(), 0);
    for (.., faces) in &groups {
        shares.push((
            start,
            rest.each_mut().map(|(bytes, quad)| bytes.split_off_mut(..faces.len() * *quad).unwrap_or_default()),
        ));
        start += faces.len() as u32;
    }
    let offset = ivec3(width as i32 / 2, 0, depth as i32 / 2);
    let fill = |((normal, light, faces), (start, bytes)): (&(IVec3, f32, Vec<Face>), (u32, _))| {
        let tint = |alpha| color_bytes((color.truncate() * *light).extend(alpha));
        let bounds = write(faces, *normal, offset, [tint(1.0), tint(SEA_ALPHA)], bytes);
        Part {
            range: start..start + faces.len() as u32,
            bounds: Some(bounds),
            facing: Some(normal.as_vec3()),
            ..Part::default()
        }
    };
    let mut parts: Vec<_> = groups.par_iter().zip(shares).map(fill).collect();
    let bounds =
        Bounds::around(parts.iter().filter_map(|part| part.bounds).flat_map(|bounds| [bounds.min, bounds.max]));
    if !terrain.skip_unseen {
        parts = vec![Part { range: 0..quads as u32, ..Part::default() }];
    }
    Ok(Mesh {
        bounds,
        ..Mesh::new(
            MeshClass::Terrain,
            buffers.map(|(bytes, layout)| Buffer::new(layout, bytes)).into(),
            Indices::Quads,
            parts,
        )
    })
}

/// Writes faces of one direction into their share of each buffer. `colors` are for land and for sea.
fn write(
    faces: &[Face],
    normal: IVec3,
    offset: IVec3,
    colors: [[u8; 4]; 2],
    [positions, uvs, lights]: [&mut [u8]; 3],
) -> Bounds {
    // `shaders/terrain.vert` finds the same two axes.
    let v = if normal == IVec3::Y { IVec3::NEG_Z } else { IVec3::Y };
    let u = v.cross(normal);
    let light = colors.map(|color| [[color, normal.extend(0).to_array().map(|axis| axis as u8)]; 4]);
    let (mut least, mut most) = (IVec3::MAX, IVec3::MIN);
    let quads = positions
        .as_chunks_mut::<32>()
        .0
        .iter_mut()
        .zip(uvs.as_chunks_mut::<16>().0)
        .zip(lights.as_chunks_mut::<32>().0);
    for (face, ((position, uv), lit)) in faces.iter().zip(quads) {
        let [min, max] = [face.min, face.max].map(|corner| IVec3::from(corner.map(i32::from)) - offset);
        least = least.min(min);
        most = most.max(max);
        let corners = [-u - v, u - v, u + v, v - u].map(|side| IVec3::select(side.cmpgt(IVec3::ZERO), max, min));
        *position = bytemuck::cast(corners.map(|corner| [corner.x as i16, corner.y as i16, corner.z as i16, 1]));
        *uv = bytemuck::cast(corners.map(|corner| [corner.dot(u) as i16, corner.dot(v) as i16]));
        *lit = bytemuck::cast(light[usize::from(face.sea)]);
    }
    Bounds { min: least.as_vec3(), max: most.as_vec3() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Moment;
    use crate::project::Spanned;
    use proptest::prelude::*;

    /// Every unit square that the quads cover, as its least corner, its normal by winding, and whether it is sea.
    fn squares(mesh: &Mesh) -> Vec<([i32; 3], [i32; 3], bool)> {
        let (positions, lights) = (mesh.bytes(0, Moment::default()), mesh.bytes(2, Moment::default()));
        let mut squares = Vec::new();
        for (quad, light) in positions.chunks(32).zip(lights.chunks(32)) {
            let [a, b, c, _] = bytemuck::pod_read_unaligned::<[[i16; 4]; 4]>(quad)
                .map(|[x, y, z, _]| ivec3(x.into(), y.into(), z.into()));
            let (min, end) = (a.min(c), a.max(c).max(a.min(c) + 1));
            for (x, y, z) in
                (min.x..end.x).flat_map(|x| (min.y..end.y).flat_map(move |y| (min.z..end.z).map(move |z| (x, y, z))))
            {
                squares.push(([x, y, z], (b - a).cross(c - b).signum().to_array(), light[3] < 255));
            }
        }
        squares.sort();
        squares
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 40, ..crate::seeded() })]
        #[test]
        fn quads_cover_exactly_the_columns_surface(width in 1..140i32, depth in 1..70i32, blur in 1..90i32, sea_level in 0..3u8, seed in any::<u32>()) {
            let grey = |x: i32, z: i32| (((x / blur + 77 * (z / blur)) as u32 ^ seed).wrapping_mul(2_654_435_761) >> 30) as u8;
            let height = |x, z| i32::from(grey(x, z).max(sea_level));
            let (mut expected, mut quads) = (Vec::new(), 0);
            for (x, z) in (0..width).flat_map(|x| (0..depth).map(move |z| (x, z))) {
                let corner = |x, y, z| [x - width / 2, y, z - depth / 2];
                expected.push((corner(x, height(x, z), z), [0, 1, 0], grey(x, z) < sea_level));
                quads += 1;
                for (dx, dz) in [(1, 0), (0, 1)].into_iter().filter(|(dx, dz)| x + dx < width && z + dz < depth) {
                    let (here, there) = (height(x, z), height(x + dx, z + dz));
                    let sign = (here - there).signum();
                    expected.extend((here.min(there)..here.max(there)).map(|y| (corner(x + dx, y, z + dz), [sign * dx, 0, sign * dz], false)));
                    quads += usize::from(here != there);
                }
            }
            expected.sort();
            let image = GrayImage::from_fn(width as u32, depth as u32, |x, z| [grey(x as i32, z as i32)].into());
            let [plain, merged] = [false, true].map(|merge| build(&image, &Terrain { heightmap: Spanned::new(0..0, String::new()), sea_level, merge, skip_unseen: true }, Vec4::ONE).unwrap());
            prop_assert_eq!(plain.triangles(), 2 * quads);
            prop_assert!(merged.triangles() <= plain.triangles() && squares(&plain) == expected && squares(&merged) == expected);
        }
    }
}
