//! What a stage declares for the outside world. Drivers tell neither the order, the places, the comments nor, in
//! OpenGL 3.3, the qualifiers.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnostic::Span;
use crate::glsl::preprocess::scanner::trailing_comment;
use crate::glsl::preprocess::{TokenStream, condition, is_name};
use crate::glsl::syntax::{Declaration, Declarator, Tokens, Unit};
use crate::project::Hints;

const STORAGES: [&str; 6] = ["in", "out", "uniform", "buffer", "attribute", "varying"];

/// An input, an output, a uniform or a block.
#[derive(Clone, Debug, Default)]
pub struct Global {
    /// Of a variable or a block. Empty for a layout alone, as in `layout(points) in;`.
    pub name: String,
    /// The names before it: its qualifiers, those within its layout, and last its type.
    words: Vec<String>,
    /// For a block: its instance's name, else its members'.
    pub handles: Vec<String>,
    pub has_instance: bool,
    pub is_array: bool,
    pub binding: Option<usize>,
}

impl Global {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|known| known == word)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    pub fn type_name(&self) -> &str {
        self.words.last().map_or("", String::as_str)
    }

    pub fn is_image(&self) -> bool {
        self.has("uniform") && ["image", "iimage", "uimage"].iter().any(|start| self.type_name().starts_with(start))
    }

    pub fn is_storage_block(&self) -> bool {
        self.has("buffer") && !self.handles.is_empty()
    }
}

/// A uniform, or a member of a uniform block.
#[derive(Clone, Debug)]
pub struct UniformDeclaration {
    /// A member's has that of its block's instance before it.
    pub name: String,
    pub span: Span,
    /// An array's length, if it is written with numbers alone.
    pub length: Option<usize>,
    /// The inside of the comment that ends the name's line, or else the declaration's last line.
    pub comment: Option<Span>,
    /// What a dialect's directive says of its control, in place of a comment.
    pub hints: Option<Hints>,
}

/// The value of an expression of literals.
fn integer(code: &TokenStream, tokens: Tokens) -> Option<usize> {
    let texts: Vec<_> = tokens.map(|token| code.text(token).to_owned()).collect();
    if texts.iter().any(|text| is_name(text)) { None } else { condition::evaluate(&texts)?.try_into().ok() }
}

/// The members, if it declares a block rather than a struct.
fn block_members<'a>(code: &TokenStream, declaration: &'a Declaration) -> Option<&'a [Declaration]> {
    if declaration.kind.is_block(code) { declaration.kind.members.as_deref() } else { None }
}

pub fn globals(code: &TokenStream, unit: &Unit) -> Vec<Global> {
    let mut found = Vec::new();
    for declaration in unit.globals().filter(|global| global.kind.has(code, &STORAGES)) {
        let Declaration { kind, names, .. } = declaration;
        let name = |declarator: &Declarator| code.text(declarator.name).to_owned();
        let qualifiers = kind.qualifiers.clone().map(|token| code.text(token)).filter(|word| is_name(word));
        let binding = kind.layout(code).into_iter().rfind(|(name, _)| code.text(*name) == "binding");
        let mut global = Global {
            words: qualifiers.map(Into::into).collect(),
            binding: binding.and_then(|(_, value)| integer(code, value?)),
            ..Global::default()
        };
        if let Some(members) = block_members(code, declaration) {
            global.name = kind.text(code).into();
            global.has_instance = !names.is_empty();
            global.handles = if global.has_instance {
                names.iter().map(name).collect()
            } else {
                members.iter().flat_map(|member| &member.names).map(name).collect()
            };
            found.push(global);
        } else if names.is_empty() {
            found.push(global);
        } else {
            global.words.push(kind.text(code).into());
            for declarator in names {
                let is_array = !kind.lengths.is_empty() || !declarator.lengths.is_empty();
                found.push(Global { name: name(declarator), is_array, ..global.clone() });
            }
        }
    }
    found
}

/// In the order written.
pub fn uniforms(code: &TokenStream, unit: &Unit) -> Vec<UniformDeclaration> {
    // A minified shader has all its uniforms on one long line, which should be read once.
    let mut comments = HashMap::new();
    let mut comment_after = |token: usize| {
        let span = code.span(token)?;
        let line = (Arc::as_ptr(&span.source), code.source_line(token));
        let inside = comments.entry(line).or_insert_with(|| trailing_comment(&span.source.text, span.range.start));
        Some(Span::new(&span.source, inside.clone()?))
    };
    let mut found = Vec::new();
    let mut declarations = unit.globals().filter(|global| global.kind.has(code, &["uniform"])).peekable();
    while let Some(declaration) = declarations.next() {
        let members = block_members(code, declaration);
        let instance = if members.is_some() { declaration.names.first() } else { None };
        let prefix = instance.map(|instance| format!("{}.", code.text(instance.name))).unwrap_or_default();
        // A comment belongs to the last declaration on its line.
        let next_line = declarations.peek().map(|next| code.line_of(next.tokens.start));
        for Declaration { kind, names, tokens } in members.unwrap_or(std::slice::from_ref(declaration)) {
            for Declarator { name, lengths, .. } in names {
                let places = [*name, tokens.end - 1].into_iter().take(if names.len() == 1 { 2 } else { 1 });
                let length = lengths.first().or(kind.lengths.first());
                found.extend(code.span(*name).map(|span| UniformDeclaration {
                    name: format!("{prefix}{}", code.text(*name)),
                    span,
                    hints: None,
                    length: length.and_then(|length| integer(code, length.clone())),
                    comment:
                        places.filter(|&token| Some(code.line_of(token)) != next_line).find_map(&mut comment_after),
                }));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::glsl::Stage;

    #[test]
    fn declarations_are_told_from_parameters_and_locals() {
        let text = "layout(points) in; layout(location = 1) flat out uvec2 a, b[2];\n\
                    void f(out float p); void g(in float q) { float r; }\n\
                    layout(std430, binding = 1 + 2) readonly buffer B { float x, y[]; }; uniform U { float z; } u[2];";
        let stage = Stage::of_texts(&[("m", text)]);
        let globals = stage.globals();
        let found: Vec<_> =
            globals.iter().map(|found| (&*found.name, found.type_name(), found.handles.join(" "))).collect();
        let expected =
            [("", "in", ""), ("a", "uvec2", ""), ("b", "uvec2", ""), ("B", "buffer", "x y"), ("U", "uniform", "u")];
        assert_eq!(found, expected.map(|(name, kind, handles)| (name, kind, handles.to_owned())));
        assert!(globals[0].has("points") && globals[2].has("location") && globals[3].has("readonly"));
        assert_eq!((globals[1].is_array, globals[2].is_array, globals[3].binding), (false, true, Some(3)));
    }

    #[test]
    fn names_lengths_and_comments_are_found_in_every_layout() {
        let text = "layout(location = 1) uniform highp float a; // one\n\
                    uniform vec2 b = vec2(K, 1), // two\n c[4]; /* three */\n\
                    uniform float[2] d = float[](1.0,\n 2.0); // four\n\
                    uniform Block { float inside; };\nuniform int f; uniform int g; // six\n\
                    // uniform float commented;\n#if 0\nuniform float skipped;\n#endif\n\
                    uniform struct S { int x; } e;\nfloat plain; // five\n\
                    #define KNOB(name) uniform float name;\nKNOB(h) // seven\n";
        let stage = Stage::of_texts(&[("m", text)]);
        let comment = |span: &crate::diagnostic::Span| text[span.range.clone()].trim();
        let found: Vec<_> = stage
            .uniforms()
            .map(|found| (&text[found.span.range.clone()], found.length, found.comment.as_ref().map(comment)))
            .collect();
        let expected = [
            ("a", None, Some("one")),
            ("b", None, Some("two")),
            ("c", Some(4), Some("three")),
            ("d", Some(2), Some("four")),
            ("inside", None, None),
            ("f", None, None),
            ("g", None, Some("six")),
            ("e", None, None),
            ("h", None, Some("seven")),
        ];
        assert_eq!(found, expected);
    }
}
