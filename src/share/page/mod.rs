//! Writes a project as one web page that draws it with WebGL 2.
//!
//! - All that can be decided now is written as data: the order of passes, bindings, state, meshes and GLSL ES.
//!   `player/types.d.ts` describes that data.
//! - The player only uploads the data, feeds the live inputs and makes the listed calls. A page holds only the modules
//!   of the player that it uses.
//! - What WebGL 2 cannot do is refused at its place. What a browser may lack is listed, so that the page can say so.
//! - Users' text reaches the page only as JSON strings and as an escaped title.

mod binary;
mod draws;
mod feeds;
mod images;
mod media;
mod meshes;
mod minify;
mod passes;
mod player;
mod rig;
mod schedule;
mod sounds;
mod state;
mod targets;
mod textures;
mod writer;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::UVec2;
use serde_json::{Value as Json, json};

use super::BuiltProject;
use crate::diagnostic::{Diagnostic, Span};
use crate::export::OfflineRenderer;
use crate::glsl::code_start;
use crate::project::DEFAULT_SIZE;
use crate::render::{Renderer, Request};
use writer::Writer;

/// The longer side of the still, which is shown until the first frame, and by a browser that cannot draw.
const STILL_SIDE: f32 = 384.0;
const STILL_QUALITY: u8 = 75;

fn refusal(place: &Span, what: impl std::fmt::Display) -> Diagnostic {
    place.error(format!("WebGL 2 cannot run this: it lacks {what}"))
}

pub fn page(built: &BuiltProject, notes: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let mut writer = Writer::new(built);
    let passes = writer.passes()?;
    let targets = writer.targets()?;
    writer.add_sounds()?;
    let (controls, cameras) = (writer.controls(), writer.cameras());
    let credit: Vec<_> = built.credit().filter(|line| !line.is_empty()).collect();
    let notices = notices(built);
    if !credit.is_empty() || !notices.is_empty() {
        writer.modules.insert("credit");
    }
    notes.append(&mut writer.notes);
    let size = fixed_size(built);
    if size.is_some() {
        writer.modules.insert("fixed_size");
    }
    let data = json!({
        "credit": credit,
        "notices": notices,
        "size": size,
        "moves": built.pipeline.moves() || !built.tracks.is_empty(),
        "duration": built.pipeline.duration,
        "keepsState": built.pipeline.keeps_state,
        "extensions": writer.extensions,
        "controls": controls,
        "cameras": cameras,
        "programs": writer.programs.list,
        "buffers": writer.buffers.list,
        "meshes": writer.meshes.list,
        "textures": writer.textures.list,
        "targets": targets,
        "passes": passes,
        "binary": STANDARD.encode(writer.binary.finish()),
        "differences": writer.binary.differences,
        "files": writer.files.list,
    });
    Ok(format!(
        include_str!("player/page.html"),
        title = built.title().replace('&', "&amp;").replace('<', "&lt;"),
        style = player::style(&writer.modules),
        still = STANDARD.encode(still(built)?),
        data = as_script_text(&data),
        script = player::script(&writer.modules),
    ))
}

/// Sprites are placed in pixels, so in a window of another size than the project's they would be cut off or adrift.
fn fixed_size(built: &BuiltProject) -> Option<UVec2> {
    built.project.size.filter(|_| built.pipeline.draws.iter().any(|draw| draw.gpu.mesh.sprites().is_some()))
}

/// With no `<`, nothing in it can end the element or open a comment.
fn as_script_text(data: &Json) -> String {
    data.to_string().replace('<', "\\u003c")
}

/// The opening comments that name an author or a licence. The page's shaders have no comments.
fn notices(built: &BuiltProject) -> Vec<String> {
    let comment = crate::regex(r"(?s)/\*.*?\*/|//[^\n]*");
    let is_notice = crate::regex(r"(?i)copyright|licen[cs]e|author|created by|contributors|©");
    let mut notices = Vec::new();
    for source in built.pipeline.all_sources() {
        let opening = &source.text[..code_start(&source.text).unwrap_or(source.text.len())];
        let comments = comment.find_iter(opening).map(|found| found.as_str().trim_matches(['/', '*']).trim());
        // ISF's header is a comment too.
        let text = comments.filter(|text| !text.starts_with('{')).collect::<Vec<_>>().join("\n");
        if is_notice.is_match(&text) && !notices.contains(&text) {
            notices.push(text);
        }
    }
    notices
}

/// The first frame, as a JPEG.
fn still(built: &BuiltProject) -> Result<Vec<u8>, Diagnostic> {
    let whole = built.project.size.unwrap_or(DEFAULT_SIZE).as_vec2();
    let size = (whole * (STILL_SIDE / whole.max_element()).min(1.0)).as_uvec2().max(UVec2::ONE);
    let request = Request::untuned(built.pipeline.clone(), built.inputs(size));
    let mut renderer = Renderer::new(built.gl, OfflineRenderer::SLICE_TIME)?;
    let frame =
        renderer.draw(Request { values: built.values.into(), tracks: built.tracks.clone(), ..request }, None)?;
    let pixels = renderer.read(&frame.picture);
    let from_top = pixels.chunks(4 * size.x as usize).rev().collect::<Vec<_>>().concat();
    let mut jpeg = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut jpeg, STILL_QUALITY);
    encoder.set_optimized_huffman_tables(true);
    encoder
        .encode(&from_top, size.x as u16, size.y as u16, jpeg_encoder::ColorType::Rgba)
        .map_err(Diagnostic::error)?;
    Ok(jpeg)
}
