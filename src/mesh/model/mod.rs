//! Loads model files, centred and scaled to reach from -1 to 1.

mod fbx;
mod gltf;
mod gltf_document;
mod obj;
mod ply;
mod stl;

use std::path::Path;

use glam::{Vec3, Vec4};
use image::DynamicImage;

use super::surface::{self, Surface};
use super::{Bounds, Mesh};
use crate::asset;
use crate::files::{self, Blobs};

/// For all of a model's images together, when decoded.
const MAX_IMAGE_BYTES: u64 = 2 << 30;

pub struct Options {
    pub color: Vec4,
    pub fit: bool,
    pub flip_v: bool,
    pub max_side: u32,
}

/// What a format's reader may use besides the file's bytes.
struct Beside<'a> {
    folder: &'a Path,
    blobs: &'a mut Blobs,
    max_side: u32,
    image_bytes: u64,
    warnings: Vec<String>,
    /// What it took from every position, since an f32 cannot tell survey coordinates apart.
    origin: Vec3,
}

impl Beside<'_> {
    fn decode_image(&mut self, bytes: &[u8], name: &str) -> Result<DynamicImage, String> {
        let too_large = || format!("the model's images take more than the limit of {} MiB", MAX_IMAGE_BYTES >> 20);
        if self.image_bytes > MAX_IMAGE_BYTES {
            return Err(too_large());
        }
        let image = asset::decode_as_stored(bytes, Path::new(name), self.max_side)?;
        self.image_bytes += image.as_bytes().len() as u64 / u64::from(image.color().channel_count()) * 4;
        if self.image_bytes > MAX_IMAGE_BYTES { Err(too_large()) } else { Ok(image) }
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        self.blobs
            .read(&self.folder.join(files::typed_path(name)))
            .map_err(|error| format!("it needs `{name}`, and {error}"))
    }
}

pub fn load(path: &Path, Options { color, fit, flip_v, max_side }: Options, blobs: &mut Blobs) -> Result<Mesh, String> {
    let read = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "gltf" | "glb" => gltf::read,
        "fbx" => fbx::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        _ => return Err("a model's name must end in .gltf, .glb, .obj, .stl, .ply or .fbx".into()),
    };
    let bytes = blobs.read(path).map_err(|error| error.to_string())?;
    let mut beside = Beside {
        folder: files::folder_of(path),
        blobs,
        max_side,
        image_bytes: 0,
        warnings: Vec::new(),
        origin: Vec3::ZERO,
    };
    let mut surfaces: Vec<Surface> = read(&bytes, &mut beside)?;
    surfaces.retain(|surface| !surface.indices.is_empty());
    surfaces.iter().try_for_each(Surface::check)?;

    let bounds = Bounds::around(surfaces.iter().flat_map(|surface| surface.positions.iter().copied()))
        .ok_or("it holds nothing to draw")?;
    let reach = Some((bounds.max - bounds.center()).max_element()).filter(|&reach| reach > 0.0).unwrap_or(1.0);
    if flip_v {
        surfaces.iter_mut().flat_map(|surface| &mut surface.uvs).for_each(|uv| uv.y = 1.0 - uv.y);
    }
    let has_uvs = surfaces.iter().any(|surface| !surface.uvs.is_empty());
    let (centre, reach) = if fit { (bounds.center(), reach) } else { (-beside.origin, 1.0) };
    surfaces
        .iter_mut()
        .flat_map(|surface| &mut surface.positions)
        .for_each(|position| *position = (*position - centre) / reach);
    Ok(Mesh { warnings: beside.warnings, has_uvs, ..surface::join(surfaces, color, false)? })
}

/// Appends a polygon's triangles, which keep its winding. It may be concave.
fn triangulate(polygon: &[u32], positions: &[Vec3], triangles: &mut Vec<u32>) {
    let corners = || polygon.iter().map(|&index| positions.get(index as usize).copied().unwrap_or_default());
    let fan = || (2..polygon.len()).flat_map(|last| [0, last - 1, last]);
    if polygon.len() <= 3 {
        return triangles.extend(fan().map(|corner| polygon[corner]));
    }
    let points: Vec<_> = corners().collect();
    let area = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
    let normal: Vec3 = (2..points.len()).map(|last| area([0, last - 1, last])).sum();
    if !normal.is_finite() || (2..points.len()).all(|last| area([0, last - 1, last]).dot(normal) >= 0.0) {
        return triangles.extend(fan().map(|corner| polygon[corner]));
    }
    let (u, v) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
    let flat: Vec<f64> = points.iter().flat_map(|point| [point.dot(u).into(), point.dot(v).into()]).collect();
    for &[a, b, c] in earcutr::earcut(&flat, &[], 2).unwrap_or_else(|_| fan().collect()).as_chunks().0 {
        triangles.extend(
            if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }.map(|corner| polygon[corner]),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_star_shaped_polygon_keeps_its_area_and_winding(radii in prop::collection::vec(0.1..5.0f32, 4..12)) {
            let step = std::f32::consts::TAU / radii.len() as f32;
            let points: Vec<_> = radii.iter().enumerate().map(|(index, radius)| (*radius * glam::Vec2::from_angle(step * index as f32)).extend(1.0)).collect();
            let expected: f32 = (0..radii.len()).map(|index| radii[index] * radii[(index + 1) % radii.len()] * step.sin()).sum();
            let mut triangles = Vec::new();
            triangulate(&(0..points.len() as u32).collect::<Vec<_>>(), &points, &mut triangles);
            let areas: Vec<_> = triangles.as_chunks().0.iter().map(|face: &[u32; 3]| face.map(|index| points[index as usize])).map(|[a, b, c]| (b - a).cross(c - a).z).collect();
            prop_assert!(areas.iter().all(|&area| area > -1e-4) && (areas.iter().sum::<f32>() - expected).abs() < 1e-3);
        }
    }
}
