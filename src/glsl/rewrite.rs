//! Joins a stage's lines into the driver's text, with `gl_FragCoord` kept in the picture's own pixels.

use std::ops::Range;

use super::stage::{SourceLine, Version};
use super::tokens::tokens;
use super::types::StageKind;

/// A `vec2` uniform of ours: how many of the picture's pixels one drawn pixel covers.
pub const PIXEL_SCALE: &str = "shaderpad_pixelScale";

const FRAG_COORD: &str = "gl_FragCoord";

/// The part of a source line that one line of the driver's text stands for.
pub(super) struct Origin {
    pub line: usize,
    pub bytes: Range<usize>,
}

pub(super) fn assemble(kind: StageKind, version: Version, lines: &[SourceLine]) -> (String, Vec<Origin>) {
    let (mut text, mut origins) = (format!("{version}\n"), Vec::new());
    let scaled = format!("({FRAG_COORD} * vec4({PIXEL_SCALE}, 1.0, 1.0))");
    let rewriting = kind == StageKind::Fragment && lines.iter().any(|line| line.line.text.contains(FRAG_COORD));
    let (mut undeclared, mut after_directive, mut depth) = (rewriting, true, 0);
    for (index, SourceLine { line, .. }) in lines.iter().enumerate() {
        let mut push = |piece: &str, bytes: Range<usize>| {
            // Only skipped code and messages can still hold other characters, and drivers choke even there.
            text.extend(piece.chars().map(|c| if (' '..='~').contains(&c) { c } else { '?' }).chain(['\n']));
            origins.push(Origin { line: index, bytes });
        };
        let directive = line.directive();
        match directive {
            Some(("if" | "ifdef" | "ifndef", _)) => depth += 1,
            Some(("endif", _)) => depth -= 1,
            // The uniform must follow every `#extension` and precede all code, whichever branch that is in.
            None if undeclared && after_directive => {
                declaration(version).iter().for_each(|piece| push(piece, 0..0));
                undeclared = depth > 0;
            }
            _ => {}
        }
        after_directive = directive.is_some();

        let (mut pieces, mut done) = (Vec::new(), 0);
        for at in frag_coords(&line.text).filter(|_| rewriting) {
            pieces.extend([(&line.text[done..at], done..at), (scaled.as_str(), at..at + FRAG_COORD.len())]);
            done = at + FRAG_COORD.len();
        }
        pieces.push((&line.text[done..], done..line.text.len()));
        if directive.is_some() {
            push(&pieces.iter().map(|(piece, _)| *piece).collect::<String>(), 0..line.text.len());
        } else {
            // Each replacement gets its own line, so that the columns after it stay true.
            for (piece, bytes) in pieces.into_iter().filter(|(piece, _)| !piece.is_empty()) {
                push(piece.trim_start(), bytes.start + usize::from(piece.starts_with(' '))..bytes.end);
            }
        }
    }
    (text, origins)
}

fn declaration(version: Version) -> [String; 4] {
    let precision = if version.is_es() { "highp " } else { "" };
    [
        "#ifndef SHADERPAD_PIXEL_SCALE".into(),
        "#define SHADERPAD_PIXEL_SCALE".into(),
        format!("uniform {precision}vec2 {PIXEL_SCALE};"),
        "#endif".into(),
    ]
}

/// Where `text` reads `gl_FragCoord`, as opposed to declaring it again with a layout.
fn frag_coords(text: &str) -> impl Iterator<Item = usize> {
    let searched = if text.contains(FRAG_COORD) { text } else { "" };
    tokens(searched).filter(|&(at, token)| token == FRAG_COORD && !text[..at].ends_with("vec4 ")).map(|(at, _)| at)
}
