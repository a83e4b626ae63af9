//! Colours that are written as numbers: `vec3(1.0, 0.5, 0.0)`, `vec3(255, 128, 0) / 255.0`, and a uniform's `value`.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::text::{self, Token};
use crate::glsl::scanner::TokenKind;

const COLOR_WORDS: [&str; 6] = ["col", "tint", "albedo", "rgb", "diffuse", "ambient"];
const GEOMETRY_WORDS: &str = "p q n ro rd ta up pos position dir direction normal nor axis offset origin center centre eye \
    camera cam target size scale velocity vel forward right";

/// The bytes of each colour, with its red, green, blue and alpha from 0 to 1.
pub fn colors(text: &str) -> Vec<(Range<usize>, [f32; 4])> {
    let tokens: Vec<_> = text::scan(text).filter(|token| token.kind != TokenKind::LineEnd).collect();
    let mut found = Vec::new();
    // The name that the statement declares or assigns to.
    let (mut subject, mut is_uniform) = ("", false);
    for (at, token) in tokens.iter().enumerate() {
        let is_after_end =
            at == 0 || matches!(tokens[at - 1].text, ";" | "{" | "}") || token.directive != tokens[at - 1].directive;
        if token.kind == TokenKind::Comment && is_uniform {
            found.extend(in_comment(token, subject));
        }
        if is_after_end || token.kind == TokenKind::Comment && !is_uniform {
            subject = "";
            is_uniform = false;
        }
        is_uniform |= token.text == "uniform";
        let next = tokens.get(at + 1).map_or("", |next| next.text);
        let is_macro = at > 0 && tokens[at - 1].text == "define";
        if token.is_name() && (is_macro || matches!(next, "=" | "+=" | "*=") || is_uniform && next == ";") {
            subject = token.text;
        }
        if matches!(token.text, "vec3" | "vec4") && next == "(" {
            found.extend(constructor(text, &tokens, at, subject));
        }
    }
    found
}

fn is_named_as_color(name: &str) -> bool {
    let name = name.to_lowercase();
    COLOR_WORDS.iter().any(|word| name.contains(word))
}

/// By its last word, as in `lightDir` and `BOX_SIZE`.
fn is_named_as_geometry(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit()).rsplit('_').next().unwrap_or_default();
    let last = if name.contains(char::is_lowercase) { name.rfind(char::is_uppercase).unwrap_or(0) } else { 0 };
    GEOMETRY_WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(&name[last..]))
}

fn number(text: &str) -> Option<f32> {
    text.trim().trim_end_matches(['f', 'F']).parse().ok()
}

/// 255 if the text after a constructor divides it by that, and otherwise 1.
fn scale(after: &str) -> f32 {
    let divisor = after.trim_start_matches(' ').strip_prefix('/').map(|rest| rest.trim_start_matches(' '));
    let digits = divisor.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit() && c != '.').next());
    if digits.and_then(number) == Some(255.0) { 255.0 } else { 1.0 }
}

fn color_of(numbers: &[f32]) -> Option<[f32; 4]> {
    let color = match *numbers {
        [red, green, blue] => [red, green, blue, 1.0],
        [red, green, blue, alpha] => [red, green, blue, alpha],
        _ => return None,
    };
    color.iter().all(|channel| (0.0..=1.0).contains(channel)).then_some(color)
}

fn constructor(text: &str, tokens: &[Token], at: usize, subject: &str) -> Option<(Range<usize>, [f32; 4])> {
    let count = if tokens[at].text == "vec3" { 3 } else { 4 };
    let near = &tokens[at..tokens.len().min(at + 2 + 2 * count)];
    let (arguments, close) = text::arguments(near, 1)?;
    let end = near[close].end();
    let scale = scale(&text[end..]);
    let literal = |argument: &&[Token]| match argument {
        [only] if only.kind == TokenKind::Number => Some(number(only.text)? / scale),
        _ => None,
    };
    let mut numbers = arguments.iter().map(literal).collect::<Option<Vec<_>>>()?;
    let is_color = is_named_as_color(subject);
    // A lone number is as often a vector of zeros or ones.
    if numbers.len() == 1 && is_color {
        numbers = vec![numbers[0]; count];
    }
    let is_direction = at >= 2 && matches!(tokens[at - 2].text, "normalize" | "cross");
    if numbers.len() != count || !is_color && (is_named_as_geometry(subject) || is_direction) {
        return None;
    }
    Some((tokens[at].start..end, color_of(&numbers)?))
}

fn in_comment(comment: &Token, uniform: &str) -> Option<(Range<usize>, [f32; 4])> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| crate::regex(r"\bvalue\s*=\s*(\[([^\[\]]*)\])"));
    static FLAG: LazyLock<Regex> = LazyLock::new(|| crate::regex(r"\bcolor\s*=\s*(true|false)"));
    let value = VALUE.captures(comment.text)?;
    let is_color = FLAG.captures(comment.text).map_or(is_named_as_color(uniform), |flag| &flag[1] == "true");
    let color = color_of(&value[2].split(',').map(number).collect::<Option<Vec<_>>>()?)?;
    let list = value.get(1)?;
    is_color.then(|| (comment.start + list.start()..comment.start + list.end(), color))
}

/// What to put in place of the colour at `bytes`. It keeps the form, and so the type, of what is there.
pub fn color_text(text: &str, bytes: Range<usize>, color: [f32; 4]) -> String {
    let (old, scale) = (&text[bytes.clone()], scale(&text[bytes.end..]));
    let is_list = old.starts_with('[');
    let count = if old.starts_with("vec4") || is_list && old.matches(',').count() == 3 { 4 } else { 3 };
    let written = |channel: &f32| {
        let digits = if scale == 1.0 { format!("{channel:.3}") } else { format!("{:.0}.0", channel * scale) };
        let digits = digits.trim_end_matches('0');
        if digits.ends_with('.') { format!("{digits}0") } else { digits.into() }
    };
    let numbers = color[..count].iter().map(written).collect::<Vec<_>>().join(", ");
    if is_list { format!("[{numbers}]") } else { format!("vec{count}({numbers})") }
}
