//! Finds uniform declarations, for what the driver does not tell: their order, places and comments.
//! They are read from lines whose macros have been expanded.

use super::lines;
use super::stage::SourceLine;
use super::tokens::{is_name, tokens};
use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub span: Span,
    /// An array's length, if it is written as a number.
    pub length: Option<usize>,
    /// The inside of the comment that ends the name's line, or else the declaration's last line.
    pub comment: Option<Span>,
}

pub(super) fn uniforms(lines: &[SourceLine]) -> Vec<Declaration> {
    let mut found: Vec<Declaration> = Vec::new();
    // The index in `found` at which the unfinished declaration began.
    let mut open = None;
    let (mut nesting, mut in_initialiser) = (0, false);
    // A block's members are declarations too. A struct's are not.
    let (mut is_struct, mut in_block, mut had_block) = (false, false, false);
    for here in lines.iter().filter(|line| line.active && line.line.directive().is_none()) {
        if open.is_none() && !here.line.text.contains("uniform") {
            continue;
        }
        let comment = here.line.comment.clone().map(|range| Span::new(&here.source, range));
        let origins = lines::origins(&here.source.text, here.line.start);
        let earlier_lines = found.len();
        let line: Vec<_> = tokens(&here.line.text).collect();
        let ahead = |index: usize| line.get(index).map(|&(_, token)| token);
        for (index, &(at, token)) in line.iter().enumerate() {
            let Some(first) = open else {
                open = (token == "uniform").then_some(found.len());
                // A comment belongs to the last declaration on its line.
                found[earlier_lines..].iter_mut().filter(|_| open.is_some()).for_each(|earlier| earlier.comment = None);
                (nesting, in_initialiser, is_struct, had_block) = (0, false, false, false);
                continue;
            };
            match token {
                "struct" => is_struct = true,
                "{" if nesting == 0 && !is_struct && !in_initialiser => (in_block, had_block) = (true, true),
                "}" if nesting == 0 => in_block = false,
                "(" | "[" | "{" => nesting += 1,
                ")" | "]" | "}" => nesting -= 1,
                _ if nesting != 0 => {}
                "=" | "," => in_initialiser = token == "=",
                ";" if in_block => {}
                _ if had_block && !in_block && is_name(token) => {
                    found[first..].iter_mut().for_each(|member| member.name.insert_str(0, &format!("{token}.")))
                }
                ";" => {
                    if let [only] = &mut found[first..] {
                        only.comment = only.comment.take().or_else(|| comment.clone());
                    }
                    open = None;
                }
                _ if is_name(token) && !in_initialiser && !is_type(&line[index + 1..]) => found.push(Declaration {
                    name: token.to_owned(),
                    span: if here.rewritten {
                        here.span_of(at..at + token.len())
                    } else {
                        Span::new(&here.source, origins[at]..origins[at + token.len() - 1] + 1)
                    },
                    length: ahead(index + 2)
                        .filter(|_| ahead(index + 1) == Some("[") && ahead(index + 3) == Some("]"))
                        .and_then(|n| n.parse().ok()),
                    comment: comment.clone(),
                }),
                _ => {}
            }
        }
    }
    found
}

/// Whether a name that these tokens follow is a type or a qualifier, not the thing declared.
fn is_type(following: &[(usize, &str)]) -> bool {
    let mut rest = following.iter().map(|&(_, token)| token);
    loop {
        match rest.next() {
            Some("[") => drop(rest.find(|&token| token == "]")),
            next => return !matches!(next, Some("," | ";" | "=")),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::glsl::Stage;

    #[test]
    fn names_lengths_and_comments_are_found_in_every_layout() {
        let text = "layout(location = 1) uniform highp float a; // one\n\
                    uniform vec2 b = vec2(K, 1), // two\n c[4]; /* three */\n\
                    uniform float[2] d = float[](1.0,\n 2.0); // four\n\
                    uniform Block { float inside; };\nuniform int f; uniform int g; // six\n\
                    // uniform float commented;\n#if 0\nuniform float skipped;\n#endif\n\
                    uniform struct S { int x; } e;\nfloat plain; // five\n";
        let found: Vec<_> = Stage::of_texts(&[("m", text)])
            .declarations
            .into_iter()
            .map(|found| (&text[found.span.range], found.length, found.comment.map(|span| text[span.range].trim())))
            .collect();
        let expected = [
            ("a", None, Some("one")),
            ("b", None, Some("two")),
            ("c", Some(4), Some("three")),
            ("d", None, Some("four")),
            ("inside", None, None),
            ("f", None, None),
            ("g", None, Some("six")),
            ("e", None, None),
        ];
        assert_eq!(found, expected);
    }
}
