//! glTF 2 and GLB: the default scene in its rest pose, with base colours and their textures.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use base64::Engine;
use glam::{Affine2, Mat3, Mat4, Vec2, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions};
use gltf::material::AlphaMode;
use gltf::mesh::{Mode, Semantic};
use gltf::texture::WrappingMode;

use super::Beside;
use crate::asset::Texels;
use crate::mesh::surface::{MAX_VERTICES, Surface, too_many_vertices};
use crate::project::{Filter, MagFilter, MinFilter, Sampling, Topology, Wrap};

struct Loader<'a, 'b> {
    beside: &'a mut Beside<'b>,
    /// One that cannot be read matters only if it is used. It may hold nothing but animations.
    buffers: Vec<Result<Vec<u8>, String>>,
    /// By texture, and by the least alpha that counts as solid if it is not blended.
    images: HashMap<(usize, Option<u8>), Arc<Texels>>,
}

pub fn read(bytes: &[u8], beside: &mut Beside) -> Result<Vec<Surface>, String> {
    let (document, mut blob) = super::gltf_document::parse(bytes, &mut beside.warnings)?;
    let mut loader = Loader { beside, buffers: Vec::new(), images: HashMap::new() };
    for buffer in document.buffers() {
        let bytes = match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().ok_or("its binary part is missing".into()),
            gltf::buffer::Source::Uri(uri) => loader.fetch(uri),
        };
        loader.buffers.push(bytes);
    }

    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut pending: Vec<_> = scene.iter().flat_map(gltf::Scene::nodes).map(|node| (node, Mat4::IDENTITY)).collect();
    let mut placed = Vec::new();
    if scene.is_none() {
        placed.extend(document.meshes().map(|mesh| (mesh, Mat4::IDENTITY)));
    }
    let mut visited = HashSet::new();
    while let Some((node, parent)) = pending.pop() {
        if !visited.insert(node.index()) {
            return Err(format!("node {} is its own ancestor, or has two parents", node.index()));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        // A skinned mesh is placed by its joints, not by its node.
        placed.extend(node.mesh().map(|mesh| (mesh, if node.skin().is_some() { Mat4::IDENTITY } else { transform })));
        pending.extend(node.children().map(|child| (child, transform)));
    }
    let (mut surfaces, mut values) = (Vec::new(), 0);
    for (mesh, transform) in placed.into_iter().rev() {
        for primitive in mesh.primitives() {
            let surface = loader.surface(&primitive, transform)?;
            values += surface.positions.len().max(surface.indices.len() / 6);
            if values > MAX_VERTICES {
                return Err(too_many_vertices());
            }
            surfaces.push(surface);
        }
    }
    Ok(surfaces)
}

/// glTF's factors are linear, and default shaders write colours to the screen as they are.
fn encoded(linear: [f32; 4]) -> Vec4 {
    let encode =
        |channel: f32| if channel <= 0.003_130_8 { 12.92 * channel } else { 1.055 * channel.powf(1.0 / 2.4) - 0.055 };
    Vec4::from(linear).truncate().map(encode).extend(linear[3])
}

impl Loader<'_, '_> {
    fn fetch(&mut self, uri: &str) -> Result<Vec<u8>, String> {
        match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((_, data)) => base64::engine::general_purpose::STANDARD_NO_PAD
                .decode(data.trim_end_matches('='))
                .map_err(|error| format!("data inside it is damaged ({error})")),
            None => self.beside.read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
        }
    }

    fn view(&self, view: &gltf::buffer::View) -> Result<&[u8], String> {
        let buffer = self.buffers[view.buffer().index()].as_ref()?;
        let bytes = buffer.get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        bytes.ok_or_else(|| format!("buffer view {} reaches past its buffer", view.index()))
    }

    /// The library's reader panics on an accessor of the wrong type or size.
    fn check(&self, accessor: &gltf::Accessor, shapes: &[Dimensions], types: &[DataType]) -> Result<(), String> {
        let fits = |view: &gltf::buffer::View, offset: usize, count: usize, size: usize| {
            let stride = view.stride().unwrap_or(size);
            let end =
                count.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(size)?.checked_add(offset));
            stride >= size && end.zip(self.view(view).ok()).is_some_and(|(end, bytes)| end <= bytes.len())
        };
        if let Some(view) = accessor.view() {
            self.buffers[view.buffer().index()].as_ref()?;
        }
        let sound = shapes.contains(&accessor.dimensions())
            && types.contains(&accessor.data_type())
            && (1..=6 * MAX_VERTICES).contains(&accessor.count())
            && accessor.view().is_none_or(|view| fits(&view, accessor.offset(), accessor.count(), accessor.size()))
            && accessor.sparse().is_none_or(|sparse| {
                let (indices, values) = (sparse.indices(), sparse.values());
                fits(&indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
                    && fits(&values.view(), values.offset(), sparse.count(), accessor.size())
            });
        if sound {
            Ok(())
        } else {
            Err(format!("accessor {} has the wrong type, or reaches past its data", accessor.index()))
        }
    }

    fn surface(&mut self, primitive: &gltf::Primitive, transform: Mat4) -> Result<Surface, String> {
        use {DataType::*, Dimensions as D};
        let material = primitive.material();
        let (translucent, base) = (material.alpha_mode() == AlphaMode::Blend, material.pbr_metallic_roughness());
        let texture = base.base_color_texture();
        let moved = texture.as_ref().and_then(|info| info.texture_transform());
        let set = moved
            .as_ref()
            .and_then(|moved| moved.tex_coord())
            .or(texture.as_ref().map(|info| info.tex_coord()))
            .unwrap_or(0);
        for (semantic, accessor) in primitive.attributes() {
            match semantic {
                Semantic::Positions | Semantic::Normals => self.check(&accessor, &[D::Vec3], &[F32])?,
                Semantic::Tangents => self.check(&accessor, &[D::Vec4], &[F32])?,
                Semantic::TexCoords(own) if own == set => self.check(&accessor, &[D::Vec2], &[F32, U8, U16])?,
                Semantic::Colors(_) => self.check(&accessor, &[D::Vec3, D::Vec4], &[F32, U8, U16])?,
                _ => {}
            }
        }
        primitive.indices().map_or(Ok(()), |accessor| self.check(&accessor, &[D::Scalar], &[U8, U16, U32]))?;

        let cutoff =
            if material.alpha_mode() == AlphaMode::Mask { material.alpha_cutoff().unwrap_or(0.5) } else { 0.0 };
        let alpha = base.base_color_factor()[3];
        let solid_from = (!translucent).then(|| (255.0 * cutoff / alpha).ceil() as u8);
        let texels = texture.as_ref().map(|info| self.texels(&info.texture(), solid_from)).transpose()?;
        let to_uv = moved.map_or(Affine2::IDENTITY, |moved| {
            Affine2::from_scale_angle_translation(moved.scale().into(), -moved.rotation(), moved.offset().into())
        });
        // glTF counts v from the top.
        let to_uv = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y) * to_uv;

        let reader = primitive.reader(|buffer| self.buffers.get(buffer.index())?.as_deref().ok());
        let (linear, mirrored) = (Mat3::from_mat4(transform), transform.determinant() < 0.0);
        let (for_normals, handedness) = (linear.inverse().transpose(), if mirrored { -1.0 } else { 1.0 });
        let positions: Vec<_> = reader
            .read_positions()
            .into_iter()
            .flatten()
            .map(|position| transform.transform_point3(position.into()))
            .collect();
        let elements = reader
            .read_indices()
            .map_or_else(|| (0..positions.len() as u32).collect(), |indices| indices.into_u32().collect());
        let (topology, mut indices) = as_list(primitive.mode(), elements);
        if mirrored && topology == Topology::Triangles {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|face| face.swap(1, 2));
        }
        let opaque = |color: Vec4| if translucent { color } else { color.with_w(f32::from(color.w >= cutoff)) };
        Ok(Surface {
            positions,
            normals: reader
                .read_normals()
                .into_iter()
                .flatten()
                .map(|normal| (for_normals * Vec3::from(normal)).normalize_or_zero())
                .collect(),
            uvs: reader
                .read_tex_coords(set)
                .into_iter()
                .flat_map(|uvs| uvs.into_f32())
                .map(|uv| to_uv.transform_point2(uv.into()))
                .collect(),
            colors: reader
                .read_colors(0)
                .into_iter()
                .flat_map(|colors| colors.into_rgba_f32())
                .map(encoded)
                .map(opaque)
                .collect(),
            tangents: reader
                .read_tangents()
                .into_iter()
                .flatten()
                .map(|[x, y, z, w]| (linear * Vec3::new(x, y, z)).normalize_or_zero().extend(w * handedness))
                .collect(),
            indices,
            topology,
            tint: Some(opaque(encoded(base.base_color_factor()))),
            texels,
            translucent,
            faceted: true,
        })
    }

    fn texels(&mut self, texture: &gltf::Texture, solid_from: Option<u8>) -> Result<Arc<Texels>, String> {
        if let Some(known) = self.images.get(&(texture.index(), solid_from)) {
            return Ok(known.clone());
        }
        let source = texture.source().ok_or_else(|| format!("texture {} has no image", texture.index()))?;
        let bytes = match source.source() {
            gltf::image::Source::View { view, .. } => self.view(&view)?.to_vec(),
            gltf::image::Source::Uri { uri, .. } => self.fetch(uri)?,
        };
        let mut image =
            self.beside.decode_image(&bytes, "").map_err(|cause| format!("image {}: {cause}", source.index()))?;
        if let Some(solid_from) = solid_from
            && image.color().has_alpha()
        {
            let mut pixels = image.into_rgba8();
            pixels.pixels_mut().for_each(|pixel| pixel[3] = if pixel[3] >= solid_from { u8::MAX } else { 0 });
            image = pixels.into();
        }
        let sampler = texture.sampler();
        let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::Repeat => Wrap::Repeat,
        });
        let filter = filter_of(&sampler);
        let texels = Arc::new(Texels::new(image, Sampling { filter, wrap }, false));
        Ok(self.images.entry((texture.index(), solid_from)).or_insert(texels).clone())
    }
}

/// Strips and fans become lists, so that normals can be made for them.
fn as_list(mode: Mode, elements: Vec<u32>) -> (Topology, Vec<u32>) {
    let triangles = |corners: fn(usize) -> [usize; 3]| {
        (0..elements.len().saturating_sub(2)).flat_map(corners).map(|at| elements[at]).collect()
    };
    match mode {
        Mode::TriangleStrip => (Topology::Triangles, triangles(|nth| [nth, nth + 1 + nth % 2, nth + 2 - nth % 2])),
        Mode::TriangleFan => (Topology::Triangles, triangles(|nth| [0, nth + 1, nth + 2])),
        Mode::Triangles => (Topology::Triangles, elements),
        Mode::Points => (Topology::Points, elements),
        Mode::Lines => (Topology::Lines, elements),
        Mode::LineStrip => (Topology::LineStrip, elements),
        Mode::LineLoop => (Topology::LineLoop, elements),
    }
}

/// A file that names only a `nearest` magnification filter means sharp pixels throughout.
fn filter_of(sampler: &gltf::texture::Sampler) -> Filter {
    use gltf::texture::{MagFilter as Mag, MinFilter as Min};
    let is_sharp = sampler.mag_filter() == Some(Mag::Nearest);
    let min = match sampler.min_filter() {
        None if is_sharp => MinFilter::Nearest,
        Some(Min::Nearest) => MinFilter::Nearest,
        Some(Min::Linear) => MinFilter::Linear,
        Some(Min::NearestMipmapNearest) => MinFilter::NearestMipmapNearest,
        Some(Min::NearestMipmapLinear) => MinFilter::NearestMipmapLinear,
        Some(Min::LinearMipmapNearest) => MinFilter::LinearMipmapNearest,
        Some(Min::LinearMipmapLinear) | None => MinFilter::LinearMipmapLinear,
    };
    Filter::Separate(min, if is_sharp { MagFilter::Nearest } else { MagFilter::Linear })
}
