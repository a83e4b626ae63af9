//! Sprites as quads. They are moved and animated here, so that any vertex shader gets plain corners.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, UVec4, Vec2, Vec4, Vec4Swizzles, uvec4, vec2};
use rayon::prelude::*;

use super::atlas::{self, Cell, Family};
use super::{
    Attribute, Buffer, COLOR, Changing, Indices, Materials, Mesh, MeshClass, Moment, POSITION, Part, UV, color_bytes,
};
use crate::asset::{Format, Texels, random};
use crate::diagnostic::Diagnostic;
use crate::project::{Component, Filter, Spanned, Sprite};

const POSITIONS: usize = 0;
/// Fewer are not worth handing to another thread.
const SPRITES_A_TASK: usize = 8192;
/// Screen pixels by which a cell's edge is drawn in where it has no border, to be safe from rounding.
const INSET: f32 = 1.0 / 64.0;

/// The least and the most for the last mipmap of an atlas. The least leaves room to zoom out.
const ATLAS_LEVELS: std::ops::RangeInclusive<u32> = 4..=10;
/// Each further mipmap doubles the borders. An atlas gets all that fit in this many pixels.
const SMALL_ATLAS: usize = 1 << 22;
const MAX_FRAMES: usize = 8_000_000;

pub struct Sprites {
    /// As the file has them.
    pub looks: Vec<Look>,
    /// One for each quad.
    pub copies: Vec<Copy>,
    moving: bool,
    follows_size: bool,
}

pub struct Look {
    pub sprite: Sprite,
    size: Vec2,
    /// For each frame, its corners in uv: left, bottom, right, top.
    pub frames: Vec<Vec4>,
    texels: Option<Arc<Texels>>,
}

pub struct Copy {
    pub look: u32,
    /// The centre in pixels or, if scattered, as a share of the area.
    pub place: Vec2,
    pub half: Vec2,
    pub velocity: Vec2,
    pub rotation: f32,
    pub spin: f32,
    /// How far through its animation it starts.
    pub phase: f32,
}

pub fn build(sprites: &[Spanned<Sprite>], color: Vec4, materials: &Materials) -> Result<Mesh, Diagnostic> {
    let mut frames = 0;
    for sprite in sprites {
        frames += sprite.get_ref().frames as usize;
        if frames > MAX_FRAMES {
            let cause = format!("with this, the mesh's sprites pass the limit of {MAX_FRAMES} frames");
            return Err(materials.origin.error(sprite, cause));
        }
    }
    let mut order: Vec<_> = (0..sprites.len()).collect();
    // Adding zero makes -0 and 0 the same depth.
    order.sort_by(|&a, &b| (sprites[a].get_ref().z + 0.0).total_cmp(&(sprites[b].get_ref().z + 0.0)));
    let looks = looks(sprites, &order, materials)?;

    let (mut copies, mut tints, mut parts) = (Vec::new(), Vec::new(), Vec::<Part>::new());
    for index in order {
        let (look, start) = (&looks[index], copies.len() as u32);
        for (copy, tint) in look.copies(index as u32) {
            copies.push(copy);
            tints.push(tint * color);
        }
        let end = copies.len() as u32;
        match parts
            .last_mut()
            .filter(|last| last.texels.as_ref().map(Arc::as_ptr) == look.texels.as_ref().map(Arc::as_ptr))
        {
            Some(last) => last.range.end = end,
            None => parts.push(Part { range: start..end, texels: look.texels.clone(), ..Part::default() }),
        }
    }

    let pair = |name| Buffer::changing([Attribute::new(name, Component::F32, 2)], 4 * copies.len());
    let colors = if tints.iter().all(|tint| tint.saturate() == *tint) {
        Buffer::of(
            [Attribute::new(COLOR, Component::U8, 4).normalized()],
            &tints.iter().map(|&tint| [color_bytes(tint); 4]).collect::<Vec<_>>(),
        )
    } else {
        Buffer::of([Attribute::new(COLOR, Component::F32, 4)], &tints.iter().map(|&tint| [tint; 4]).collect::<Vec<_>>())
    };
    let buffers = vec![pair(POSITION), pair(UV), colors];
    let moving = copies.iter().any(|copy| copy.velocity != Vec2::ZERO || copy.spin != 0.0);
    let follows_size = looks.iter().any(|Look { sprite, .. }| {
        sprite.area.is_none() && (sprite.scatter.is_some() || sprite.velocity != Vec2::ZERO)
    });
    Ok(Mesh {
        changing: Some(Changing::Sprites(Sprites { looks, copies, moving, follows_size })),
        ..Mesh::new(MeshClass::Pixels, buffers, Indices::Quads, parts)
    })
}

/// Finds each sprite's frames, in its own sheet or in an atlas. `order` is the order of drawing.
fn looks(sprites: &[Spanned<Sprite>], order: &[usize], materials: &Materials) -> Result<Vec<Look>, Diagnostic> {
    let sheet = |sprite: &Sprite| Some(&materials.sheets.get(sprite.texture.as_ref()?)?.0);
    let sources = sprites.iter().map(|sprite| {
        frame_pixels(sprite.get_ref(), sheet(sprite.get_ref()))
            .map_err(|message| materials.origin.error(sprite, message))
    });
    let sources = sources.collect::<Result<Vec<_>, _>>()?;
    let look = |(sprite, frames): (&Spanned<Sprite>, &Vec<UVec4>)| {
        let sprite = sprite.get_ref().clone();
        let (size, texels) = (sprite.size.unwrap_or(frames[0].zw().as_vec2()), sheet(&sprite).cloned());
        Look { size, frames: Vec::new(), texels, sprite }
    };
    let mut looks: Vec<_> = sprites.iter().zip(&sources).map(look).collect();
    let uv = |pixels: Vec4, texels: &Texels| {
        Vec4::from((pixels.xy(), pixels.xy() + pixels.zw()))
            / Vec4::from((texels.size.as_vec2(), texels.size.as_vec2()))
    };

    // One sheet needs no atlas if its filter cannot reach a neighbouring cell. Then uv is the sheet's own.
    let is_whole =
        |look: &Look, frames: &[UVec4]| look.texels.as_ref().is_none_or(|sheet| frames[0].zw() == sheet.size);
    let nearest = |look: &Look| look.texels.as_ref().is_some_and(|sheet| sheet.sampling.filter == Filter::Nearest);
    if looks.iter().zip(&sources).all(|(look, frames)| {
        look.sprite.texture == looks[0].sprite.texture && (is_whole(look, frames) || nearest(look))
    }) {
        for (look, frames) in looks.iter_mut().zip(&sources) {
            let inset = if is_whole(look, frames) {
                Vec2::ZERO
            } else {
                (INSET * frames[0].zw().as_vec2() / look.size).min(Vec2::splat(0.25))
            };
            let inside = |pixels: &UVec4| {
                look.texels.as_ref().map_or(Vec4::new(0.0, 0.0, 1.0, 1.0), |sheet| {
                    uv(pixels.as_vec4() + Vec4::from((inset, -2.0 * inset)), sheet)
                })
            };
            look.frames = frames.iter().map(inside).collect();
        }
        return Ok(looks);
    }

    // A sprite's frames lie side by side, each with its border. One without a sheet joins the page before it.
    let families = families(&looks, &sources);
    let family_of = |sheet: &Arc<Texels>| families[&sheet.sampling.filter];
    let Some(mut family) = order.iter().find_map(|&index| looks[index].texels.as_ref()).map(family_of) else {
        return Ok(looks);
    };
    let (mut cells, mut known, mut cells_of) = (Vec::new(), HashMap::new(), vec![Vec::new(); looks.len()]);
    for &index in order {
        let sheet = sheet(sprites[index].get_ref());
        family = sheet.map_or(family, family_of);
        for &pixels in &sources[index] {
            let pixels = if sheet.is_some() { pixels } else { uvec4(0, 0, 1, 1) };
            cells_of[index].push(*known.entry((family, sheet.map(Arc::as_ptr), pixels)).or_insert_with(|| {
                cells.push(Cell { family, sheet: sheet.map(Arc::as_ref), pixels });
                cells.len() - 1
            }));
        }
    }
    let placed =
        atlas::pack(&cells, materials.max_side).map_err(|message| materials.origin.error(&sprites[0], message))?;
    for ((look, frames), sprite) in looks.iter_mut().zip(cells_of).zip(sprites) {
        let page = &placed[frames[0]].page;
        if frames.iter().any(|&cell| !Arc::ptr_eq(&placed[cell].page, page)) {
            return Err(materials.origin.error(
                sprite,
                "this sprite's frames do not fit in one texture with the others; give it a mesh of its own",
            ));
        }
        look.frames = frames
            .iter()
            .map(|&cell| uv(UVec4::from((placed[cell].corner, cells[cell].pixels.zw())).as_vec4(), page))
            .collect();
        look.texels = Some(page.clone());
    }
    Ok(looks)
}

/// The kind of page for each filter that the sprites use.
fn families(looks: &[Look], sources: &[Vec<UVec4>]) -> HashMap<Filter, Family> {
    let (mut families, mut cells) = (HashMap::new(), HashSet::new());
    for (look, frames, sheet) in
        looks.iter().zip(sources).filter_map(|(look, frames)| Some((look, frames, look.texels.as_ref()?)))
    {
        let filter = sheet.sampling.filter;
        let family = families.entry(filter).or_insert(Family { filter, format: sheet.format, last_level: 0 });
        family.format = if family.format == sheet.format { sheet.format } else { Format::F32 };
        if filter == Filter::Mipmap {
            let source = frames[0].zw().as_vec2();
            let scales = look.sprite.scatter.as_ref().and_then(|scatter| scatter.scale).unwrap_or([1.0; 2]);
            let smallest = look.size * scales[0].min(scales[1]);
            let shrunk = (source / smallest).min(source).max_element().log2().ceil() as u32;
            family.last_level = family.last_level.max(shrunk.clamp(*ATLAS_LEVELS.start(), *ATLAS_LEVELS.end()));
            cells.extend(frames.iter().map(|&pixels| (Arc::as_ptr(sheet), pixels)));
        }
    }
    // A camera or a shader may shrink the sprites further.
    if let Some(family) = families.get_mut(&Filter::Mipmap) {
        let sizes = || cells.iter().map(|(_, pixels)| pixels.zw());
        let area =
            |level| sizes().map(|size| atlas::padded(size, level).as_usizevec2().element_product()).sum::<usize>();
        let one_pixel = sizes().map(|size| size.max_element().next_power_of_two().ilog2()).max().unwrap_or(0);
        while family.last_level < one_pixel.min(*ATLAS_LEVELS.end()) && area(family.last_level + 1) <= SMALL_ATLAS {
            family.last_level += 1;
        }
    }
    families
}

/// Each frame's rectangle in the sheet, from its bottom left.
fn frame_pixels(sprite: &Sprite, sheet: Option<&Arc<Texels>>) -> Result<Vec<UVec4>, String> {
    let Some(size) = sheet.map(|sheet| sheet.size) else {
        let size = sprite.source.or(sprite.size.map(|_| UVec4::ONE));
        return size
            .map(|source| vec![source])
            .ok_or("a sprite with no texture needs `dest = [x, y, width, height]`".into());
    };
    let source = sprite.source.unwrap_or(uvec4(0, 0, (size.x / sprite.frames).max(1), size.y));
    let right = u64::from(source.x) + u64::from(source.z) * u64::from(sprite.frames);
    let bottom = u64::from(source.y) + u64::from(source.w);
    if right > size.x.into() || bottom > size.y.into() {
        let frames = if sprite.frames > 1 { format!(", with its {} frames,", sprite.frames) } else { String::new() };
        return Err(format!(
            "this sprite's `source`{frames} reaches to {right},{bottom}, and its texture is {}x{}",
            size.x, size.y
        ));
    }
    Ok((0..sprite.frames)
        .map(|frame| uvec4(source.x + frame * source.z, size.y - bottom as u32, source.z, source.w))
        .collect())
}

impl Look {
    /// Each with its tint.
    fn copies(&self, look: u32) -> impl Iterator<Item = (Copy, Vec4)> {
        let Sprite { corner, rotation, velocity, spin, tint, ref scatter, .. } = self.sprite;
        let mut state = scatter.as_ref().map_or(0, |scatter| scatter.seed);
        (0..self.sprite.copies()).map(move |_| {
            let half = self.size / 2.0;
            let Some(scatter) = scatter else {
                return (Copy { look, place: corner + half, half, velocity, rotation, spin, phase: 0.0 }, tint);
            };
            let [x, y, scale, heading, speed, turn, whirl, phase, shade] = std::array::from_fn(|_| random(&mut state));
            let [least, most] = scatter.scale.unwrap_or([1.0; 2]);
            let copy = Copy {
                look,
                place: vec2(x, y),
                half: half * (least + (most - least) * scale),
                velocity: velocity + Vec2::from_angle(heading * std::f32::consts::TAU) * scatter.speed * speed,
                rotation: rotation + scatter.rotation * (2.0 * turn - 1.0),
                spin: spin + scatter.spin * (2.0 * whirl - 1.0),
                phase,
            };
            (copy, scatter.tint.map_or(tint, |other| tint.lerp(other.into(), shade)))
        })
    }
}

impl Sprites {
    pub fn written_index(&self, quad: usize) -> Option<usize> {
        self.copies.get(quad).map(|copy| copy.look as usize)
    }

    pub fn relevant(&self, buffer: usize, Moment { time, size }: Moment) -> Moment {
        let (timed, sized) = if buffer == POSITIONS {
            (self.moving, self.follows_size)
        } else {
            (self.looks.iter().any(|look| look.frames.len() > 1), false)
        };
        Moment { time: if timed { time } else { 0.0 }, size: size * u32::from(sized) }
    }

    pub fn bytes(&self, buffer: usize, quads: Range<usize>, moment: Moment) -> Vec<u8> {
        const QUAD: usize = size_of::<[Vec2; 4]>();
        let mut bytes = vec![0; quads.len() * QUAD];
        bytes.par_chunks_mut(QUAD).zip(&self.copies[quads]).with_min_len(SPRITES_A_TASK).for_each(|(bytes, copy)| {
            let look = &self.looks[copy.look as usize];
            let quad =
                if buffer == POSITIONS { copy.corners(&look.sprite, moment) } else { copy.uvs(look, moment.time) };
            bytes.copy_from_slice(bytemuck::bytes_of(&quad));
        });
        bytes
    }
}

impl Copy {
    fn corners(&self, sprite: &Sprite, Moment { time, size }: Moment) -> [Vec2; 4] {
        let area = sprite.area.unwrap_or(Vec4::from((Vec2::ZERO, size.as_vec2())));
        let mut centre = if sprite.scatter.is_some() { area.xy() + self.place * area.zw() } else { self.place };
        if self.velocity != Vec2::ZERO {
            // The sprite leaves the area completely before it comes in at the other side.
            let start = (area.xy() - self.half).as_dvec2();
            let length = (area.zw() + 2.0 * self.half).as_dvec2().max(DVec2::ONE);
            let travelled = centre.as_dvec2() + self.velocity.as_dvec2() * time - start;
            // A cast truncates, and is much quicker than `floor` where the processor has no instruction for that.
            let laps = (travelled / length).as_i64vec2().as_dvec2() - DVec2::from(travelled.cmplt(DVec2::ZERO));
            centre =
                Vec2::select(self.velocity.cmpne(Vec2::ZERO), (start + travelled - laps * length).as_vec2(), centre);
        }
        let degrees = f64::from(self.rotation) + f64::from(self.spin) * time;
        let turn = if degrees == 0.0 { Vec2::X } else { DVec2::from_angle(degrees.to_radians()).as_vec2() };
        [vec2(-1.0, 1.0), vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)]
            .map(|side| centre + turn.rotate(side * self.half))
    }

    fn uvs(&self, Look { sprite, frames, .. }: &Look, time: f64) -> [Vec2; 4] {
        // The nudge keeps frame n / fps from rounding down into the frame before.
        let step = (time * f64::from(sprite.fps) + f64::from(self.phase) * frames.len() as f64 + 1e-6).floor() as i64;
        let [left, bottom, right, top] = frames[step.rem_euclid(frames.len() as i64) as usize].to_array();
        let (left, right) = if sprite.flip[0] { (right, left) } else { (left, right) };
        let (bottom, top) = if sprite.flip[1] { (top, bottom) } else { (bottom, top) };
        [vec2(left, bottom), vec2(right, bottom), vec2(right, top), vec2(left, top)]
    }
}
