//! Vulkan and Direct3D let each stage give a name its own meaning, and OpenGL does not. This reconciles the stages of a
//! pass, as spirv-cross wrote them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::glsl::{Stage, StageKind, words};
use crate::regex;

pub struct Translated {
    pub kind: StageKind,
    pub code: String,
    /// The set and the binding of each block in the source.
    descriptors: HashMap<String, [u32; 2]>,
}

impl Translated {
    pub fn new(source: &Stage, code: String) -> Self {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [r"\(([^)]*)\)[\w\s]*\b(?:uniform|buffer)\s+(\w+)\s*\{", r"\bset\s*=\s*(\d+)", r"\bbinding\s*=\s*(\d+)"]
                .map(regex)
        });
        let [block, set, binding] = &*PATTERNS;
        let descriptor = |found: Captures| {
            let number = |key: &Regex| key.captures(&found[1]).and_then(|value| value[1].parse().ok()).unwrap_or(0);
            (found[2].to_owned(), [set, binding].map(number))
        };
        Self { kind: source.kind, code, descriptors: block.captures_iter(&source.text).map(descriptor).collect() }
    }

    /// Appends the stage's name to `name`. Members keep their names.
    fn rename(&mut self, name: &str) {
        let items = items(&self.code);
        let replace = |found: &Captures| {
            let at = found.get(0).map_or(0, |whole| whole.start());
            let is_declared_member = found[2].is_empty() && items.iter().any(|item| item.body.contains(&at));
            if is_declared_member || !found[1].is_empty() {
                found[0].to_owned()
            } else {
                format!("{name}_{}{}", self.kind.name(), &found[2])
            }
        };
        self.code = regex(&format!(r"(\.?)\b{name}\b( ?)")).replace_all(&self.code, replace).into_owned();
    }
}

/// A struct, a block or a plain uniform.
struct Item {
    name: String,
    /// Its keyword, type and array size.
    kind: String,
    /// The lines between its braces.
    members: Vec<String>,
    body: Range<usize>,
    instance: Option<String>,
}

fn items(code: &str) -> Vec<Item> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?m)^(?:layout\([^)\n]*\) )?(?:\w+ )*?((?:struct|uniform|buffer) (?:\w+ )*)(\w+)",
            r"(?:\n\{\n([^}]*)\}(?: (\w+))?)?([^;]*);"
        ))
    });
    let item = |found: Captures| Item {
        name: found[2].into(),
        kind: [&found[1], &found[5]].concat(),
        members: found.get(3).iter().flat_map(|body| body.as_str().lines()).map(Into::into).collect(),
        body: found.get(3).map_or(0..0, |body| body.range()),
        instance: found.get(4).map(|instance| instance.as_str().into()),
    };
    ITEM.captures_iter(code).map(item).collect()
}

/// Whether a name such as `ubo.color` would have two types.
fn members_clash(first: &Item, second: &Item) -> bool {
    let name = |member: &String| words(member).last().map(str::to_owned);
    first.instance == second.instance
        && first.members.iter().any(|a| second.members.iter().any(|b| name(a) == name(b) && a != b))
}

/// Where two stages mean different things by a name, the later one's gets its stage appended, as in `color_fragment`.
pub fn reconcile(stages: &mut [Translated], has_buffer: impl Fn(&str) -> bool) {
    // Each stage was numbered by itself, and everything is bound by name.
    static BINDING: LazyLock<Regex> = LazyLock::new(|| regex(r"layout\(binding = \d+\) |\bbinding = \d+, "));
    let mut known = HashMap::<String, (Item, Option<[u32; 2]>)>::new();
    for stage in stages {
        stage.code = BINDING.replace_all(&stage.code, "").into_owned();
        let mut own = items(&stage.code);
        for index in 0..own.len() {
            let Some(item) = own.get(index) else { break };
            let Some((first, descriptor)) = known.get(&item.name) else { continue };
            // Blocks that are alike are two only if the user can tell them apart: by binding and by instance.
            let is_same_block = *descriptor == stage.descriptors.get(&item.name).copied()
                || first.instance == item.instance
                || has_buffer(&item.name);
            if first.kind == item.kind && first.members == item.members && is_same_block {
                continue;
            }
            stage.rename(&item.name);
            if let Some(instance) = &item.instance
                && members_clash(first, item)
            {
                stage.rename(instance);
            }
            // Renaming a struct changes the declarations that use it, so those may then clash too. They come after it.
            own = items(&stage.code);
        }
        for item in own {
            let descriptor = stage.descriptors.get(&item.name).copied();
            known.entry(item.name.clone()).or_insert((item, descriptor));
        }
    }
}
