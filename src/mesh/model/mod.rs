//! Loads model files, posed, centred and scaled to reach from -1 to 1.

mod fbx;
mod file_material;
mod gltf;
mod mtl;
mod obj;
mod placement;
mod ply;
mod stl;
mod textures;

use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::pose::Skeleton;
use super::surface::Surface;
use super::{Material, Mesh};
use crate::diagnostic::suggestion;
use crate::files::{self, Blobs};
use crate::project::AnimationChoice;

pub use textures::without_texture;

#[derive(Clone, Copy)]
pub struct Options {
    pub color: Vec4,
    pub fit: bool,
    pub flip_v: bool,
    pub max_side: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Posing<'a> {
    pub animation: Option<&'a AnimationChoice>,
    /// Whether an FBX file's nodes, skins and blend shapes apply.
    pub node_transforms: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unreadable(String),
    /// The file is valid, but lacks the animation that was asked for.
    #[error("{0}")]
    NoAnimation(String),
}

impl From<String> for Error {
    fn from(cause: String) -> Self {
        Self::Unreadable(cause)
    }
}

/// What a format's reader may use besides the file's bytes, and what it gives besides surfaces.
struct Beside<'a> {
    folder: &'a Path,
    blobs: &'a mut Blobs,
    posing: Posing<'a>,
    images: textures::Images,
    warnings: Vec<String>,
    /// The offset that the reader subtracted from every position, since an f32 is too coarse for survey coordinates.
    origin: Vec3,
    skeleton: Skeleton,
    /// The names of all animations in the file.
    animations: Vec<String>,
}

impl Beside<'_> {
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        self.blobs
            .read(&self.folder.join(files::typed_path(name)))
            .map_err(|error| format!("it needs `{name}`, and {error}"))
    }

    /// The index of the animation to play, once `animations` is filled.
    fn chosen_animation(&self) -> Option<usize> {
        match self.posing.animation? {
            AnimationChoice::Number(number) => Some(*number as usize).filter(|&index| index < self.animations.len()),
            AnimationChoice::Name(name) => self.animations.iter().position(|own| own == name),
        }
    }
}

/// In its rest pose.
pub fn load(path: &Path, options: Options, blobs: &mut Blobs) -> Result<Mesh, String> {
    load_posed(path, options, Posing::default(), blobs).map_err(|error| error.to_string())
}

pub fn load_posed(path: &Path, options: Options, posing: Posing, blobs: &mut Blobs) -> Result<Mesh, Error> {
    let read = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "gltf" | "glb" => gltf::read,
        "fbx" => fbx::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        _ => return Err(Error::Unreadable("a model's name must end in .gltf, .glb, .obj, .stl, .ply or .fbx".into())),
    };
    let bytes = blobs.read(path).map_err(|error| error.to_string())?;
    let mut beside = Beside {
        folder: files::folder_of(path),
        blobs,
        posing,
        images: textures::Images::new(options.max_side),
        warnings: Vec::new(),
        origin: Vec3::ZERO,
        skeleton: Skeleton::default(),
        animations: Vec::new(),
    };
    let mut surfaces: Vec<Surface> = read(&bytes, &mut beside)?;
    drop(bytes);
    if let Some(choice) = posing.animation
        && beside.chosen_animation().is_none()
    {
        return Err(Error::NoAnimation(no_animation(choice, &beside.animations)));
    }
    surfaces.iter().try_for_each(Surface::check)?;

    let plain = Arc::new(Material::default());
    surfaces.par_iter_mut().for_each(|surface| {
        if options.flip_v {
            let uvs = surface.more_uvs.iter_mut().flat_map(|(_, uvs)| uvs).chain(&mut surface.uvs);
            uvs.for_each(|uv| uv.y = 1.0 - uv.y);
        }
        surface.material.get_or_insert_with(|| plain.clone());
        surface.complete();
    });
    surfaces.retain(|surface| !surface.indices.is_empty());
    let has_uvs = surfaces.iter().any(|surface| !surface.uvs.is_empty());
    let mesh = placement::place(surfaces, beside.skeleton, beside.origin, options)?;
    Ok(Mesh { warnings: beside.warnings, has_uvs, ..mesh })
}

fn no_animation(choice: &AnimationChoice, all: &[String]) -> String {
    let names: Vec<_> = all.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
    let has = if all.is_empty() { "it has none".into() } else { format!("it has {}, numbered from 0", all.len()) };
    match choice {
        AnimationChoice::Name(name) if !names.is_empty() => {
            format!("the model has no animation named `{name}`{}", suggestion(name, &names))
        }
        AnimationChoice::Name(name) => format!("the model has no animation named `{name}`; {has}"),
        AnimationChoice::Number(number) => format!("the model has no animation {number}; {has}"),
    }
}

/// A name from a file, as a shader can spell it.
fn attribute_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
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
