//! The qualifiers of global declarations, and how a stage uses its images and storage blocks.
//! OpenGL 3.3 has no query for the first, and no version has one for the second.
//! Both are read from lines whose macros have been expanded.

use super::stage::SourceLine;
use super::tokens::{is_name, tokens};

const STORAGES: [&str; 6] = ["in", "out", "uniform", "buffer", "attribute", "varying"];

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub reads: bool,
    pub writes: bool,
}

impl std::ops::BitOr for Access {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { reads: self.reads || other.reads, writes: self.writes || other.writes }
    }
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

fn code(lines: &[SourceLine]) -> impl Iterator<Item = &str> {
    let code = lines.iter().filter(|line| line.active && line.line.directive().is_none());
    code.flat_map(|line| tokens(&line.line.text)).map(|(_, token)| token)
}

fn nesting(token: &str) -> i32 {
    i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"))
}

pub(super) fn scan(lines: &[SourceLine]) -> Vec<Global> {
    let (mut found, mut statement, mut depth, mut in_function) = (Vec::new(), Vec::new(), 0, false);
    for token in code(lines) {
        in_function |= depth == 0 && token == "{" && statement.last().is_some_and(|&(last, _)| last == ")");
        depth += nesting(token);
        if depth == 0 && (token == ";" || in_function) {
            if !std::mem::take(&mut in_function) {
                declare(&statement, &mut found);
            }
            statement.clear();
        } else if !in_function {
            statement.push((token, depth));
        }
    }
    found
}

/// Each token comes with the depth of brackets after it.
fn declare(statement: &[(&str, i32)], found: &mut Vec<Global>) {
    if !statement.iter().any(|&(token, depth)| depth == 0 && STORAGES.contains(&token)) {
        return;
    }
    let words = |end: usize| {
        statement[..end].iter().map(|word| word.0).filter(|token| is_name(token)).map(Into::into).collect()
    };
    // A name is declared if a separator follows it and any brackets.
    let declared = |level: i32, start: usize| {
        let before_separator = move |&at: &usize| {
            let mut after = statement[at + 1..].iter().filter(|&&(token, depth)| depth == level && token != "]");
            after.next().is_none_or(|&(token, _)| matches!(token, "," | ";" | "="))
        };
        (start..statement.len())
            .filter(move |&at| statement[at].1 == level && is_name(statement[at].0))
            .filter(before_separator)
    };
    let binding = statement.windows(3).find(|three| three[0].0 == "binding").and_then(|three| three[2].0.parse().ok());
    let initialiser = statement.iter().position(|&word| word == ("=", 0)).unwrap_or(statement.len());
    if let Some(open) = statement[..initialiser].iter().position(|&(token, _)| token == "{").filter(|&open| open > 0) {
        let names = |level| declared(level, open).map(|at| statement[at].0.to_owned()).collect::<Vec<_>>();
        let has_instance = !names(0).is_empty();
        let handles = names(i32::from(!has_instance));
        return found.push(Global {
            name: statement[open - 1].0.into(),
            words: words(open - 1),
            handles,
            has_instance,
            is_array: false,
            binding,
        });
    }
    let names: Vec<_> = declared(0, 0).filter(|&at| at < initialiser).collect();
    match names.first() {
        Some(&first) if !STORAGES.contains(&statement[first].0) => found.extend(names.iter().map(|&at| Global {
            name: statement[at].0.into(),
            words: words(first),
            binding,
            is_array: statement.contains(&("[", 1)),
            ..Global::default()
        })),
        _ => found.push(Global { words: words(statement.len()), ..Global::default() }),
    }
}

/// Where the text leaves it in doubt, the answer is yes.
pub(super) fn access(global: &Global, lines: &[SourceLine]) -> Access {
    let all: Vec<_> = code(lines).collect();
    let handles = if global.handles.is_empty() { std::slice::from_ref(&global.name) } else { &global.handles };
    let is_handle = |token: &str| handles.iter().any(|handle| handle == token);
    let mut access = Access::default();
    let opening = |at: usize| all[..at].iter().rposition(|&token| token == "(").and_then(|open| open.checked_sub(1));
    let out_parameters =
        (1..all.len()).filter(|&at| all[at] == "inout" || matches!(all[at - 1..=at], ["(" | ",", "out"]));
    let changers: Vec<_> = out_parameters.filter_map(opening).map(|name| all[name]).collect();
    let (mut callees, mut declaring) = (Vec::new(), false);
    for (at, &token) in all.iter().enumerate() {
        let before = all[at.saturating_sub(1)];
        match token {
            "(" | "{" | "[" => callees.push(if token == "(" { before } else { "" }),
            ")" | "}" | "]" => drop(callees.pop()),
            "buffer" | "uniform" | ";" if callees.is_empty() => declaring = token != ";",
            _ if is_handle(token)
                && !declaring
                && before != "."
                && (!is_name(before) || matches!(before, "return" | "else" | "do")) =>
            {
                let callee = callees.last().copied().unwrap_or_default();
                access = access
                    | if global.is_image() {
                        image_use(callee)
                    } else {
                        block_use(&all, at, callee, changers.contains(&callee))
                    };
            }
            _ => {}
        }
    }
    Access { reads: access.reads && !global.has("writeonly"), writes: access.writes && !global.has("readonly") }
}

fn image_use(callee: &str) -> Access {
    Access {
        reads: !matches!(callee, "imageStore" | "imageSize"),
        writes: !matches!(callee, "imageLoad" | "imageSize"),
    }
}

fn block_use(all: &[&str], at: usize, callee: &str, has_out_parameters: bool) -> Access {
    let (mut end, mut depth) = (at + 1, 0);
    while let Some(&token) =
        all.get(end).filter(|&&token| depth > 0 || matches!(token, "[" | ".") || all[end - 1] == ".")
    {
        (end, depth) = (end + 1, depth + nesting(token));
    }
    let stepped = matches!(all[at - 1], "++" | "--");
    let changes_arguments = has_out_parameters
        || callee.starts_with("atomic")
        || callee.ends_with("Extended")
        || matches!(callee, "modf" | "frexp" | "uaddCarry" | "usubBorrow");
    match all[end..] {
        ["(", ..] => Access::default(),
        ["=", ..] => Access { reads: false, writes: true },
        [next, ..] if matches!(next, "++" | "--") || super::tokens::ASSIGNMENTS.contains(&next) => {
            Access { reads: true, writes: true }
        }
        // Past a bracket of its own, anything may follow.
        [")", ..] if !is_name(callee) => Access { reads: true, writes: true },
        _ => Access { reads: true, writes: stepped || changes_arguments && matches!(all[at - 1], "(" | ",") },
    }
}

#[cfg(test)]
mod tests {
    use crate::glsl::Stage;
    use proptest::prelude::*;

    #[test]
    fn declarations_are_told_from_parameters_and_locals() {
        let text = "layout(points) in; layout(location = 1) flat out uvec2 a, b[2];\n\
                    void f(out float p); void g(in float q) { float r; }\n\
                    layout(std430) readonly buffer B { float x, y[]; }; uniform U { float z; } u[2];";
        let globals = Stage::of_texts(&[("m", text)]).globals;
        let found: Vec<_> =
            globals.iter().map(|found| (&*found.name, found.type_name(), found.handles.join(" "))).collect();
        let expected =
            [("", "in", ""), ("a", "uvec2", ""), ("b", "uvec2", ""), ("B", "buffer", "x y"), ("U", "uniform", "u")];
        assert_eq!(found, expected.map(|(name, kind, handles)| (name, kind, handles.to_owned())));
        assert!(globals[0].has("points") && globals[2].has("location") && globals[3].has("readonly"));
    }

    #[test]
    fn reads_are_told_from_writes() {
        let (block, image) = ("buffer B { vec4 v[]; };", "layout(r8) uniform image2D v;");
        for (declaration, code, reads, writes) in [
            (block, "v[f(i)].x = float(v.length());", false, true),
            (block, "c = mix(v[i], a.v, 1.0); b = v[0] == c;", true, false),
            (block, "v[i].xy *= 2.0;", true, true),
            (block, "++v[i];", true, true),
            (block, "(v[i]).x = 1.0;", true, true),
            (block, "atomicAdd(v[0], 1);", true, true),
            (block, "} void f(inout vec4 a) { f(v[0]);", true, true),
            (block, "\n#define V v[0]\n", false, false),
            (block, "\n#define V v[0]\nV = c;", false, true),
            (block, "\n#define BUMP(a) a += 1.0\nBUMP(\nv[0]);", true, true),
            (block, "} void f(out vec4 a) { a = abs(v[0]);", true, false),
            (block, "struct Q { float v; }; v[0].x = 1.0;", false, true),
            (image, "imageStore(v, imageSize(v), c);", false, true),
            (image, "imageLoad(v, p);", true, false),
        ] {
            let stage = Stage::of_texts(&[("m", &format!("{declaration} void main() {{ {code} }}"))]);
            let access = stage.access(&stage.globals[0]);
            assert_eq!((access.reads, access.writes), (reads, writes), "{code}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_tokens_can_be_scanned(text in "((buffer|uniform|out|image2D|v|[\\[\\](){}.,;=+]) ){0,40}") {
            let stage = Stage::of_texts(&[("m", &text)]);
            for global in &stage.globals {
                prop_assert!(text.contains(&global.name));
                prop_assert!(!stage.access(global).writes || text.contains(&global.name));
            }
        }
    }
}
