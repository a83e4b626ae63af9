//! Makes what a `[texture.NAME]` describes.

use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, uvec2};
use image::DynamicImage;

use super::animation::{self, Animation};
use super::kind::{self, MediaKind};
use super::texels::check_bytes;
use super::video::Video;
use super::{Clip, Sound, Texels, container, cube, pattern, read, sequence, spectrum};
use crate::diagnostic::Diagnostic;
use crate::files::{Blobs, Pinned};
use crate::project::{Content, Dimension, Filter, Origin, Texture};

const DEFAULT_FPS: f32 = 30.0;

/// What the driver allows.
#[derive(Clone, Copy)]
pub struct Limits {
    pub side: u32,
    pub layers: u32,
}

/// What a texture shows as time passes.
pub enum Media {
    Clip(Clip),
    Sound(Arc<Sound>),
}

/// A texture that changes starts as its first image, or a blank one.
pub fn load(
    texture: &Texture,
    origin: &Origin,
    blobs: &mut Blobs,
    limits: Limits,
) -> Result<(Texels, Option<Media>), Diagnostic> {
    let blank = |size: UVec2| Texels::of_texture(DynamicImage::new_rgba8(size.x, size.y), texture);
    let fault = |cause| origin.error(&texture.content, cause);
    let texels = match texture.content.get_ref() {
        Content::File { name, fps, layers } => {
            let loaded = from_file(&origin.path(name)?, *fps, *layers, texture, blobs, limits);
            return loaded.map_err(|cause| origin.unreadable(name, cause));
        }
        Content::Files(names) => {
            let mut stack = Stack::new(texture, names.len(), limits).map_err(fault)?;
            for name in names {
                let pushed = read(&origin.path(name)?, blobs, limits.side).and_then(|image| stack.push(image));
                pushed.map_err(|cause| origin.unreadable(name, cause))?;
            }
            stack.finish()
        }
        Content::Pattern { pattern, size, seed } => {
            check_bytes(size.as_u64vec3().element_product() * 4).map_err(fault)?;
            let mut bytes = pattern::bytes(*pattern, *size, texture.dimension, *seed);
            if texture.flip && size.z == 1 {
                bytes = bytes.chunks(4 * size.x as usize).rev().flatten().copied().collect();
            }
            Texels {
                size: size.truncate(),
                layers: size.z,
                dimension: texture.dimension,
                bytes,
                last_level: size.max_element().ilog2(),
                ..blank(UVec2::ONE)
            }
        }
        Content::Beat => return Ok((spectrum::blank(texture), Some(Media::Sound(Arc::new(super::beat()))))),
        Content::Keyboard => blank(uvec2(256, 3)),
        Content::Webcam { size, .. } if texture.optional => {
            check_bytes(size.as_u64vec3().element_product() * 4).map_err(fault)?;
            Texels {
                size: size.truncate(),
                bytes: pattern::bytes(crate::project::Pattern::TestCard, *size, Dimension::Flat, 0),
                ..blank(UVec2::ONE)
            }
        }
        Content::Webcam { size, .. } => blank(size.truncate()),
        Content::Microphone => spectrum::blank(texture),
    };
    Ok((texels, None))
}

fn from_file(
    path: &Path,
    fps: Option<f32>,
    layers: Option<u32>,
    texture: &Texture,
    blobs: &mut Blobs,
    limits: Limits,
) -> Result<(Texels, Option<Media>), String> {
    let flat = texture.dimension == Dimension::Flat;
    if let Some(files) = sequence::find(path, blobs).transpose()? {
        if files.is_empty() {
            return Err("no file has such a name".into());
        }
        if flat {
            let fps = fps.unwrap_or(DEFAULT_FPS).into();
            return playing(Clip::Sequence { files, fps, max_side: limits.side }, texture);
        }
        let mut stack = Stack::new(texture, files.len(), limits)?;
        for path in files.iter().map(Pinned::path) {
            let pushed = read(path, blobs, limits.side).and_then(|image| stack.push(image));
            pushed.map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        return Ok((stack.finish(), None));
    }
    let path = blobs.locate(path).map_err(|error| error.to_string())?;
    if fps.is_some() {
        return Err("`fps` is only for numbered files, such as `frame-%04d.png`".into());
    }
    if container::is_ktx_or_dds(&kind::head(&path)) {
        let bytes = blobs.read(&path).map_err(|error| error.to_string())?;
        // One image may still be a panorama, a cross or a strip.
        if flat || container::Layout::of(&bytes)?.dimension != Dimension::Flat {
            return Ok((from_container(&bytes, texture, limits)?, None));
        }
    }
    if flat {
        return flat_from_file(&path, texture, blobs, limits.side);
    }
    let bytes = blobs.read(&path).map_err(|error| error.to_string())?;
    if texture.dimension == Dimension::Volume && bytes.starts_with(b"BIN\n") {
        return Ok((volume(&bytes, texture)?, None));
    }
    let image = super::decode(&bytes, &path, limits.side)?;
    drop(bytes);
    let images = if texture.dimension == Dimension::Cube { cube::faces(image)? } else { strip(image, layers)? };
    Ok((Stack::of(images, texture, limits)?, None))
}

/// With no `kind`, the file tells it.
fn from_container(bytes: &[u8], texture: &Texture, limits: Limits) -> Result<Texels, String> {
    let (layout, levels) = container::decode(bytes, limits)?;
    if ![Dimension::Flat, layout.dimension].contains(&texture.dimension) {
        return Err(format!("it is {}, and `kind` asks for {}", layout.dimension.noun(), texture.dimension.noun()));
    }
    let mut texture = Texture { dimension: layout.dimension, ..texture.clone() };
    if layout.levels > 1 && !texture.has_filter {
        texture.sampling.filter = Filter::Mipmap;
    }
    let levels = levels.into_iter().map(|images| Stack::of(images, &texture, limits)).collect::<Result<Vec<_>, _>>()?;
    Ok(Texels::of_levels(levels.into_iter()))
}

fn playing(mut clip: Clip, texture: &Texture) -> Result<(Texels, Option<Media>), String> {
    let first = clip.image(0).map_err(|error| error.to_string())?;
    Ok((Texels::of_texture(first, texture), Some(Media::Clip(clip))))
}

/// An image, an animation, a video or a sound.
fn flat_from_file(
    path: &Path,
    texture: &Texture,
    blobs: &mut Blobs,
    max_side: u32,
) -> Result<(Texels, Option<Media>), String> {
    let open_video = |blobs: &mut Blobs| {
        let file = Pinned::locate(path, blobs).map_err(|error| error.to_string())?;
        Video::open(file, max_side).map(|video| video.map(|video| Clip::Video(Box::new(video))))
    };
    let head = kind::head(path);
    let kind = MediaKind::of(blobs.provided.get(path).unwrap_or(&head), path);
    if kind == MediaKind::Video
        && let Some(clip) = open_video(blobs)?
    {
        return playing(clip, texture);
    }
    let bytes = blobs.read(path).map_err(|error| error.to_string())?;
    if kind != MediaKind::Image {
        let blank = spectrum::blank(texture);
        return match Sound::decode(&bytes, path) {
            Ok(sound) => Ok((blank, Some(Media::Sound(Arc::new(sound))))),
            // A silent video may have a sound's extension, as `.ogg` is.
            Err(cause) if kind::is_container(&head, path) => {
                playing(open_video(blobs).ok().flatten().ok_or(cause)?, texture)
            }
            Err(cause) => Err(cause),
        };
    }
    let image = super::decode(&bytes, path, max_side)?;
    let clip = if animation::is_deep_apng(&bytes) {
        open_video(blobs)?
    } else {
        Animation::decode(&bytes)?.map(Clip::Animation)
    };
    match clip {
        Some(clip) => playing(clip, texture),
        None => Ok((Texels::of_texture(image, texture), None)),
    }
}

/// Shadertoy's format: a signature, three sizes, a count of channels, three more bytes, and then bytes of pixels.
fn volume(bytes: &[u8], texture: &Texture) -> Result<Texels, String> {
    let (header, data) = bytes.split_at_checked(20).ok_or("the volume is cut short")?;
    let size = glam::UVec3::from(bytemuck::pod_read_unaligned::<[u32; 3]>(&header[4..16]));
    let channels = usize::from(header[16]);
    let length = size.to_array().iter().try_fold(channels, |length, &side| length.checked_mul(side as usize));
    if !(1..=4).contains(&channels) || length != Some(data.len()) || data.is_empty() {
        return Err("the volume's length does not fit its header".into());
    }
    check_bytes((data.len() / channels) as u64 * 4)?;
    let pixel = |given: &[u8]| {
        std::array::from_fn::<_, 4, _>(|channel| given.get(channel).copied().unwrap_or([0, 0, 0, u8::MAX][channel]))
    };
    let bytes = data.chunks(channels).flat_map(pixel).collect();
    Ok(Texels {
        size: size.truncate(),
        layers: size.z,
        dimension: Dimension::Volume,
        bytes,
        sampling: texture.sampling,
        ..Texels::white()
    })
}

/// Layers that lie side by side, or one below another, along the image's longer side.
fn strip(image: DynamicImage, layers: Option<u32>) -> Result<Vec<DynamicImage>, String> {
    let size = uvec2(image.width(), image.height());
    let (axis, count) = (size.max_position(), layers.unwrap_or(size.max_element() / size.min_element()));
    if !size[axis].is_multiple_of(count) || layers.is_none() && !size[axis].is_multiple_of(size.min_element()) {
        return Err(format!("its {} pixels do not divide into {count} layers; give the right `layers`", size[axis]));
    }
    let step = UVec2::AXES[axis] * (size[axis] / count);
    let cell = size - step * (count - 1);
    Ok((0..count).map(|layer| image.crop_imm(step.x * layer, step.y * layer, cell.x, cell.y)).collect())
}

/// Gathers faces or layers.
struct Stack<'a> {
    texture: &'a Texture,
    count: usize,
    whole: Option<Texels>,
}

impl<'a> Stack<'a> {
    fn new(texture: &'a Texture, count: usize, limits: Limits) -> Result<Self, String> {
        match texture.dimension {
            Dimension::Cube if count != 6 => Err(format!("a cube map takes six files, not {count}")),
            _ if count > limits.layers as usize => {
                Err(format!("this driver allows {} layers, not {count}", limits.layers))
            }
            _ => Ok(Self { texture, count, whole: None }),
        }
    }

    fn of(images: Vec<DynamicImage>, texture: &'a Texture, limits: Limits) -> Result<Texels, String> {
        let mut stack = Self::new(texture, images.len(), limits)?;
        images.into_iter().try_for_each(|image| stack.push(image))?;
        Ok(stack.finish())
    }

    fn push(&mut self, image: DynamicImage) -> Result<(), String> {
        // A cube map's faces are the one thing that GL stores top row first.
        let is_cube = self.texture.dimension == Dimension::Cube;
        let layer = Texels::of_texture(if is_cube { image.flipv() } else { image }, self.texture);
        let UVec2 { x, y } = layer.size;
        check_bytes(layer.bytes.len() as u64 * self.count as u64)?;
        match &mut self.whole {
            _ if is_cube && x != y => return Err(format!("it is {x}x{y}, and a cube map's faces are square")),
            None => self.whole = Some(Texels { dimension: self.texture.dimension, ..layer }),
            Some(whole) => {
                whole.check_alike(&layer)?;
                whole.bytes.extend(layer.bytes);
                whole.layers += 1;
            }
        }
        Ok(())
    }

    fn finish(self) -> Texels {
        self.whole.unwrap_or_else(Texels::white)
    }
}
