//! Whether a stage reads or writes an image or a storage block. No version of OpenGL has a query for that.

use std::collections::HashSet;

use super::declarations::Global;
use crate::glsl::preprocess::TokenStream;
use crate::glsl::syntax::{Expression, ExpressionKind, Unit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub reads: bool,
    pub writes: bool,
}

impl Access {
    const NONE: Self = Self { reads: false, writes: false };
    const READ: Self = Self { reads: true, writes: false };
    const WRITE: Self = Self { reads: false, writes: true };
    const BOTH: Self = Self { reads: true, writes: true };
}

impl std::ops::BitOr for Access {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { reads: self.reads || other.reads, writes: self.writes || other.writes }
    }
}

struct Finder<'a> {
    code: &'a TokenStream,
    global: &'a Global,
    /// Each function that has an `out` or `inout` parameter, with that parameter's index.
    outputs: HashSet<(&'a str, usize)>,
}

/// Where the code leaves it in doubt, the answer is yes.
pub fn access(global: &Global, code: &TokenStream, unit: &Unit) -> Access {
    let mut finder = Finder { code, global, outputs: HashSet::new() };
    for function in unit.functions() {
        let parameters = function.parameters.iter().enumerate();
        let outputs = parameters.filter(|(_, parameter)| parameter.kind.has(code, &["out", "inout"]));
        finder.outputs.extend(outputs.map(|(index, _)| (code.text(function.name), index)));
    }
    let mut found = if unit.errors.is_empty() { Access::NONE } else { Access::BOTH };
    let mut add = |expression: &Expression| found = found | finder.within(expression, Access::READ);
    unit.globals().flat_map(|global| &global.names).filter_map(|name| name.value.as_ref()).for_each(&mut add);
    for body in unit.functions().filter_map(|function| function.body.as_ref()) {
        body.walk(&mut |statement| statement.expressions().into_iter().for_each(&mut add));
    }
    Access { reads: found.reads && !global.has("writeonly"), writes: found.writes && !global.has("readonly") }
}

impl Finder<'_> {
    /// `usage` is what is done with the expression as a whole.
    fn within(&self, expression: &Expression, usage: Access) -> Access {
        let Expression { tokens, parts, .. } = expression;
        let text = |token| self.code.text(token);
        let first_part = match expression.kind {
            ExpressionKind::Name => {
                let name = text(tokens.start);
                let is_global = match &self.global.handles[..] {
                    [] => self.global.name == name,
                    handles => handles.iter().any(|handle| handle == name),
                };
                return if is_global { usage } else { Access::NONE };
            }
            ExpressionKind::Call => return self.within_call(expression),
            ExpressionKind::Index | ExpressionKind::Field | ExpressionKind::Parentheses => usage,
            ExpressionKind::Assignment if text(parts[0].tokens.end) == "=" => Access::WRITE,
            ExpressionKind::Assignment | ExpressionKind::Postfix => Access::BOTH,
            ExpressionKind::Prefix if matches!(text(tokens.start), "++" | "--") => Access::BOTH,
            _ => Access::READ,
        };
        let usages = std::iter::once(first_part).chain(std::iter::repeat(Access::READ));
        parts.iter().zip(usages).fold(Access::NONE, |found, (part, usage)| found | self.within(part, usage))
    }

    fn within_call(&self, call: &Expression) -> Access {
        let name = call.call(self.code).map_or("", |(name, _)| name);
        // What `.length()` measures is neither read nor written.
        let mut found = self.within(&call.parts[0], Access::NONE);
        for (index, argument) in call.parts[1..].iter().enumerate() {
            found = found | self.within(argument, self.usage_of_argument(name, index));
        }
        found
    }

    fn usage_of_argument(&self, function: &str, index: usize) -> Access {
        match (function, index) {
            ("imageSize" | "imageSamples", 0) => Access::NONE,
            ("imageLoad", 0) => Access::READ,
            ("imageStore", 0) => Access::WRITE,
            _ if self.global.is_image() || self.outputs.contains(&(function, index)) => Access::BOTH,
            (_, 0) if function.starts_with("atomic") => Access::BOTH,
            ("modf" | "frexp", 1) | ("uaddCarry" | "usubBorrow" | "umulExtended" | "imulExtended", 2..) => {
                Access::WRITE
            }
            _ => Access::READ,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::glsl::Stage;
    use proptest::prelude::*;

    #[test]
    fn reads_are_told_from_writes() {
        let (block, image) = ("buffer B { vec4 v[]; };", "layout(r8) uniform image2D v;");
        for (declaration, code, reads, writes) in [
            (block, "v[f(i)].x = float(v.length());", false, true),
            (block, "c = mix(v[i], a.v, 1.0); b = v[0] == c;", true, false),
            (block, "v[i].xy *= 2.0;", true, true),
            (block, "++v[i];", true, true),
            (block, "(v[i]).x = 1.0;", false, true),
            (block, "a[int(v[0].x)] = 1.0;", true, false),
            (block, "atomicAdd(v[0], 1);", true, true),
            (block, "} void f(inout vec4 a) { f(v[0]);", true, true),
            (block, "\n#define V v[0]\n", false, false),
            (block, "\n#define V v[0]\nV = c;", false, true),
            (block, "\n#define BUMP(a) a += 1.0\nBUMP(\nv[0]);", true, true),
            (block, "} void f(out vec4 a) { a = abs(v[0]);", true, false),
            (block, "struct Q { float v; }; v[0].x = 1.0;", false, true),
            (image, "imageStore(v, imageSize(v), c);", false, true),
            (image, "imageLoad(v, p);", true, false),
            (image, "imageAtomicAdd(v, p, 1);", true, true),
        ] {
            let stage = Stage::of_texts(&[("m", &format!("{declaration} void main() {{ {code} }}"))]);
            let access = stage.access(&stage.globals()[0]);
            assert_eq!((access.reads, access.writes), (reads, writes), "{code}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_tokens_can_be_analysed(text in "((buffer|uniform|out|image2D|v|[\\[\\](){}.,;=+]) ){0,40}") {
            let stage = Stage::of_texts(&[("m", &text)]);
            prop_assert!(stage.uniforms().all(|uniform| text.contains(&text[uniform.span.range.clone()])));
            for global in stage.globals() {
                prop_assert!(!stage.access(global).writes || text.contains(&global.name));
            }
        }
    }
}
