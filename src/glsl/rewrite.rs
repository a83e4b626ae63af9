//! Joins a stage's lines into text for the driver: as written, or for drawing at another scale.

use super::stage::{SourceLine, Version};
use super::tokens::tokens;

/// A `vec2` uniform of ours: how many of the picture's pixels one drawn pixel covers.
pub const PIXEL_SCALE: &str = "shaderpad_pixelScale";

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
pub(super) fn scaled(version: Version, lines: &[SourceLine]) -> Option<String> {
    lines.iter().find(|line| line.line.text.contains(FRAG_COORD))?;
    let precision = if version.is_es() { "highp " } else { "" };
    let declaration =
        format!("#ifndef SHADERPAD_SCALED\n#define SHADERPAD_SCALED\nuniform {precision}vec2 {PIXEL_SCALE};\n#endif\n");
    let mut text = format!("{version}\n");
    let (mut undeclared, mut after_directive, mut depth) = (true, true, 0);
    for SourceLine { line, .. } in super::printing::stripped(lines).iter() {
        match line.directive() {
            Some(("if" | "ifdef" | "ifndef", _)) => depth += 1,
            Some(("endif", _)) => depth -= 1,
            // The uniform must follow every `#extension` and precede all code, whichever branch that is in.
            None if undeclared && after_directive => {
                text += &declaration;
                undeclared = depth > 0;
            }
            _ => {}
        }
        after_directive = line.directive().is_some();
        push_line(&mut text, &scale_reads(&line.text));
    }
    Some(text)
}

fn scale_reads(line: &str) -> String {
    let (mut scaled, mut done) = (String::new(), 0);
    // After a type, it is being declared again with a layout.
    for (at, _) in tokens(line).filter(|&(at, token)| token == FRAG_COORD && !line[..at].ends_with("vec4 ")) {
        scaled += &format!("{}({FRAG_COORD} * vec4({PIXEL_SCALE}, 1.0, 1.0))", &line[done..at]);
        done = at + FRAG_COORD.len();
    }
    scaled + &line[done..]
}
