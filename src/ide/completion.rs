//! What can be typed at the cursor. The editor narrows the list down by what has been typed.

mod includes;
mod names;
mod uniforms;

use std::ops::Range;
use std::path::Path;

use super::cursor::{Cursor, Surroundings};
use super::declarations::typed;
use super::text::{self, Token};
use super::{IndexedShaderSet, SymbolKind, doc_comments};
use crate::glsl::analysis::{DataType, Numeric, SWIZZLE_SETS, as_written};
use crate::glsl::scanner::TokenKind;
use crate::glsl::{DIRECTIVES, KEYWORDS};

const VERSIONS: [&str; 6] = ["330 core", "410 core", "430 core", "450 core", "460 core", "300 es"];
const LAYOUTS: &str = "location binding std140 std430 local_size_x local_size_y local_size_z points lines lines_adjacency \
    triangles triangles_adjacency line_strip triangle_strip max_vertices invocations vertices quads isolines equal_spacing \
    fractional_even_spacing fractional_odd_spacing cw ccw point_mode origin_upper_left early_fragment_tests row_major \
    column_major rgba8 rgba16f rgba32f r32f r32i r32ui";
const PER_VERTEX: [(&str, &str); 3] =
    [("gl_Position", "vec4"), ("gl_PointSize", "float"), ("gl_ClipDistance", "float[]")];

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: SymbolKind,
    /// Its type or its signature.
    pub detail: Option<String>,
    /// Markdown.
    pub documentation: Option<String>,
    /// Lower ones are more likely to be wanted.
    pub rank: u8,
    /// What the label replaces, if that is not simply the name at the cursor.
    pub replaces: Option<Range<usize>>,
    /// A line that it needs, and the offset at which to put it.
    pub declaration: Option<(usize, String)>,
}

pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
}

impl Completion {
    fn new(label: impl Into<String>, kind: SymbolKind, rank: u8) -> Self {
        Self { label: label.into(), kind, detail: None, documentation: None, rank, replaces: None, declaration: None }
    }

    fn described(self, detail: String, documentation: Option<String>) -> Self {
        Self { detail: Some(detail), documentation, ..self }
    }
}

fn keywords<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<Completion> {
    words.into_iter().map(|word| Completion::new(word, SymbolKind::Keyword, 0)).collect()
}

/// `list` gives what a folder holds.
pub fn completions(
    shader_set: &IndexedShaderSet,
    cursor: &Cursor,
    list: &dyn Fn(&Path) -> Vec<FolderEntry>,
) -> Vec<Completion> {
    if let Some(paths) = includes::paths(shader_set, cursor, list) {
        return paths;
    }
    if let Some(comment) = cursor.comment {
        return uniforms::comment_keys(cursor, comment);
    }
    let last = cursor.before.last();
    let is_in_number = last.is_some_and(|last| last.kind == TokenKind::Number && last.end() == cursor.word.start);
    if is_in_number || cursor.source.text[cursor.word.clone()].starts_with(|first: char| first.is_ascii_digit()) {
        return Vec::new();
    }
    let texts: Vec<_> = cursor.before.iter().map(|token| token.text).collect();
    if cursor.is_in_directive {
        match texts[1..] {
            [] => return keywords(DIRECTIVES),
            ["version"] => return keywords(VERSIONS),
            ["version", ..] => return keywords(["core", "es"]),
            ["if" | "ifdef" | "ifndef" | "elif" | "undef" | "define", ..] => {}
            _ => return Vec::new(),
        }
    }
    let Some(around) = cursor.surroundings(shader_set) else { return Vec::new() };
    let open = text::open_parentheses(&cursor.before).first().copied();
    match &texts[..] {
        ["#", "define"] | ["#", "if" | "ifdef" | "ifndef" | "elif" | "undef", ..] => names::macros(&around, true),
        [.., "."] => members(&around, receiver(&cursor.before[..texts.len() - 1])),
        [.., "(" | ","] if open.is_some_and(|open| texts[..open].last() == Some(&"layout")) => {
            keywords(LAYOUTS.split(' '))
        }
        [.., "uniform", type_name] if around.scope.is_type(type_name) => {
            uniforms::names(shader_set, &around, type_name)
        }
        // A new name is being declared.
        [.., type_name] if around.scope.is_type(type_name) && is_on_its_line(cursor) => Vec::new(),
        [.., "struct"] => Vec::new(),
        _ => {
            let mut all = names::in_scope(&around, &cursor.source.text[cursor.word.clone()]);
            all.extend(uniforms::undeclared(shader_set, &around, cursor));
            all
        }
    }
}

fn is_on_its_line(cursor: &Cursor) -> bool {
    cursor.before.last().is_some_and(|last| !cursor.source.text[last.end()..cursor.word.start].contains('\n'))
}

/// The value that these tokens end in, such as `lights[0].color` or `normalize(p)`.
fn receiver<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let (mut start, mut depth) = (tokens.len(), 0);
    while let Some(token) = tokens[..start].last() {
        let next = tokens.get(start);
        let is_operand = token.is_name() && !KEYWORDS.split(' ').any(|keyword| keyword == token.text);
        let belongs = match next.map(|next| next.text) {
            _ if depth < 0 => true,
            None | Some(".") | Some("[") => is_operand || token.nesting() < 0,
            Some("(") => is_operand || token.text == "]",
            Some(_) => token.text == ".",
        };
        if !belongs {
            break;
        }
        depth += token.nesting();
        start -= 1;
    }
    &tokens[start..]
}

fn members(around: &Surroundings, receiver: &[Token]) -> Vec<Completion> {
    let field =
        |name: &str, detail: String, rank| Completion::new(name, SymbolKind::Field, rank).described(detail, None);
    if let [first, .., last] = receiver
        && matches!((first.text, last.text), ("gl_in" | "gl_out", "]"))
    {
        return PER_VERTEX.iter().map(|(name, type_name)| field(name, type_name.to_string(), 0)).collect();
    }
    match around.type_of(receiver) {
        Some(DataType::Struct(definition)) => {
            let fields = definition.fields.iter().map(|own| {
                let name = as_written(&own.name);
                let comment = around.stage().code().span(own.token).as_ref().and_then(doc_comments::of_variable);
                Completion::new(&name, SymbolKind::Field, 0).described(typed(&own.data_type, &name), comment)
            });
            fields.collect()
        }
        Some(DataType::Array(..)) => {
            vec![Completion::new("length", SymbolKind::Function, 0).described("int length()".into(), None)]
        }
        Some(DataType::Numeric(vector)) if !vector.is_matrix() && !vector.is_scalar() => {
            let mut all = Vec::new();
            for (rank, letters) in (0u8..).zip(SWIZZLE_SETS) {
                for axes in swizzles(vector.rows.into()) {
                    let name: String = axes.iter().map(|&axis| &letters[axis..=axis]).collect();
                    let part = Numeric::vector(vector.component, axes.len() as u8);
                    // There are too many to list in every set of letters.
                    if rank == 0 || axes.iter().zip(0..).all(|(&axis, nth)| axis == nth) || axes.len() == 1 {
                        all.push(field(&name, part.to_string(), rank));
                    }
                }
            }
            all
        }
        _ => Vec::new(),
    }
}

/// Each choice of different components, in each order.
fn swizzles(components: usize) -> Vec<Vec<usize>> {
    let mut all: Vec<Vec<usize>> = (0..components).map(|axis| vec![axis]).collect();
    let mut next = 0;
    while let Some(shorter) = all.get(next).cloned() {
        all.extend((0..components).filter(|axis| !shorter.contains(axis)).map(|axis| [&shorter[..], &[axis]].concat()));
        next += 1;
    }
    all
}
