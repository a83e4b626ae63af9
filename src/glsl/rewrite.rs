//! Joins a stage's lines into text for the driver: as written, or for drawing a part of the picture or at another scale.

mod offsets;
mod picking;

use super::StageKind;
use super::flat::{Edits, Flat, added_lines};
use super::lines::Line;
use super::stage::{SourceLine, Stage, Version};
use super::tokens::tokens;

/// A `vec4` uniform of ours: the scale and the offset that take a drawn pixel to the picture's own.
pub const TO_PICTURE: &str = "shaderpad_toPicture";
/// Another: the scale and the offset that take the whole picture's clip space to that of the part which is drawn.
pub const TO_PART: &str = "shaderpad_toPart";

const FRAG_COORD: &str = "gl_FragCoord";

/// The version, then `lines`, numbered from 2.
pub(super) fn plain(version: Version, lines: &[SourceLine]) -> String {
    let (mut text, lines) = (format!("{version}\n"), super::printing::stripped(lines));
    let takes_arguments = |line: &SourceLine| matches!(line.line.directive(), Some(("define", rest)) if rest.split(' ').next().is_some_and(|name| name.contains('(')));
    let (has_macros, mut open) = (lines.iter().any(takes_arguments), 0);
    for (index, line) in lines.iter().enumerate() {
        push_line(&mut text, &line.line.text);
        let was_open = open;
        open = line.parentheses_after(open);
        // Mesa loses count of the lines inside a macro's call. Before 330, `#line` numbers its own line.
        if has_macros && was_open > 0 && open == 0 {
            text += &format!("#line {}\n", index + 2 + usize::from(version.number >= 330 || version.is_es()));
        }
    }
    text
}

fn push_line(text: &mut String, line: &str) {
    // Only skipped code and messages can still hold other characters, and drivers choke even there.
    text.extend(line.chars().map(|c| if (' '..='~').contains(&c) { c } else { '?' }).chain(['\n']));
}

/// The text with `gl_FragCoord` counted in the picture's own pixels. `None` if it is never read.
pub(super) fn mapping_pixels(version: Version, lines: &[SourceLine]) -> Option<String> {
    lines.iter().find(|line| line.line.text.contains(FRAG_COORD))?;
    let mapped = format!("({FRAG_COORD} * vec4({TO_PICTURE}.xy, 1.0, 1.0) + vec4({TO_PICTURE}.zw, 0.0, 0.0))");
    Some(replacing(version, lines, &uniform(version, TO_PICTURE), FRAG_COORD, &mapped))
}

/// The text of the last stage that places vertices, with each one moved by [`TO_PART`].
pub(super) fn moving_vertices(version: Version, kind: StageKind, lines: &[SourceLine]) -> String {
    let declaration = uniform(version, TO_PART);
    let shift = format!("gl_Position.xy = gl_Position.xy * {TO_PART}.xy + {TO_PART}.zw * gl_Position.w;");
    if kind == StageKind::Geometry {
        replacing(version, lines, &(declaration + " void shaderpad_emit();"), "EmitVertex", "shaderpad_emit")
            + &format!("void shaderpad_emit() {{ vec4 own = gl_Position; {shift} EmitVertex(); gl_Position = own; }}\n")
    } else {
        replacing(version, lines, &declaration, "main", "shaderpad_own")
            + &format!("void main() {{ shaderpad_own(); {shift} }}\n")
    }
}

fn uniform(version: Version, name: &str) -> String {
    format!("uniform {}vec4 {name};", if version.is_es() { "highp " } else { "" })
}

/// The text with `declaration` before its code, and `new` for each use of the name `old`.
fn replacing(version: Version, lines: &[SourceLine], declaration: &str, old: &str, new: &str) -> String {
    let mut text = format!("{version}\n");
    let defines_it = |line: &Line| matches!(line.directive(), Some(("define", rest)) if tokens(rest).next().is_some_and(|(_, name)| name == old));
    // Then only that macro's own text can mean the real thing.
    let is_macro = lines.iter().any(|line| line.active && defines_it(&line.line));
    let (mut undeclared, mut after_directive, mut depth) = (true, true, 0);
    for SourceLine { line, .. } in super::printing::stripped(lines).iter() {
        match line.directive() {
            Some(("if" | "ifdef" | "ifndef", _)) => depth += 1,
            Some(("endif", _)) => depth -= 1,
            // It must follow every `#extension` and precede all code, whichever branch that is in.
            None if undeclared && after_directive => {
                text += &format!("#ifndef SHADERPAD_MAPPED\n#define SHADERPAD_MAPPED\n{declaration}\n#endif\n");
                undeclared = depth > 0;
            }
            _ => {}
        }
        after_directive = line.directive().is_some();
        let is_real = !is_macro || defines_it(line);
        let (line, mut changed, mut done) = (&line.text, String::new(), 0);
        // After a type, it is being declared again with a layout. After a directive, it is a macro's name.
        let is_use = |at: usize| {
            !["vec4 ", "define ", "def ", "defined ", "defined("].iter().any(|word| line[..at].ends_with(word))
        };
        for (at, _) in tokens(line).filter(|&(at, token)| is_real && token == old && is_use(at)) {
            changed.extend([&line[done..at], new]);
            done = at + old.len();
        }
        push_line(&mut text, &(changed + &line[done..]));
    }
    text
}

/// The stage with `edits`, between two pieces of our own code.
fn edited(stage: &Stage, flat: &Flat, edits: &Edits, version: Version, [header, footer]: [&str; 2]) -> Stage {
    let mut lines: Vec<_> = flat.directives.iter().map(|&index| flat.lines[index].clone()).collect();
    lines.extend(added_lines(header, stage));
    lines.extend(flat.edited_lines(edits));
    lines.extend(added_lines(footer, stage));
    stage.rewritten_as(version, lines)
}
