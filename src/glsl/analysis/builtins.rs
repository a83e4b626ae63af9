//! GLSL's built-in functions and variables, read from `builtins.txt`.

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use super::language::{Language, Since};
use super::scope::{Storage, Symbol};
use super::signature::{Direction, Parameter, Signature};
use super::types::DataType;
use crate::glsl::StageKind;

/// Limits, and the state of the fixed pipeline. They are many, and their uses are left to the driver.
const UNCHECKED_FAMILIES: [&str; 14] = [
    "gl_Max",
    "gl_Min",
    "gl_ModelView",
    "gl_Projection",
    "gl_Texture",
    "gl_Normal",
    "gl_MultiTexCoord",
    "gl_Front",
    "gl_Back",
    "gl_Light",
    "gl_Fog",
    "gl_EyePlane",
    "gl_ObjectPlane",
    "gl_PerVertex",
];

#[derive(Clone, Copy, Debug)]
pub struct Availability {
    pub since: Since,
    /// As file endings with spaces between them. Empty for all.
    stages: &'static str,
}

impl Availability {
    fn parse(line: &'static str) -> Self {
        let mut words = line.splitn(3, ' ');
        let mut version = || words.next().and_then(|word| word.parse().ok());
        let since = Since { desktop: version(), es: version() };
        Self { since, stages: words.next().unwrap_or_default() }
    }

    pub fn is_in(self, stage: StageKind) -> bool {
        self.stages.is_empty() || self.stages.contains(stage.extension())
    }

    pub(super) fn is_in_stage_of(self, language: &Language) -> bool {
        language.has_unknown_extension || language.stage.is_none_or(|stage| self.is_in(stage))
    }
}

pub struct Overload {
    pub signature: Signature,
    pub availability: Availability,
}

#[derive(Default)]
struct Function {
    lines: Vec<(&'static str, Availability)>,
    /// A shader calls few of the thousands of overloads, so each name is expanded when it is first asked for.
    overloads: OnceLock<Vec<Overload>>,
}

#[derive(Default)]
struct Table {
    functions: HashMap<&'static str, Function>,
    variables: HashMap<&'static str, Vec<(Symbol<'static>, Availability)>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let mut availability = Availability::parse("");
    for line in include_str!("builtins.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(rest) = line.strip_prefix("@ ") {
            availability = Availability::parse(rest);
        } else if let Some((head, _)) = line.split_once('(') {
            for name in head.split(' ').skip(1) {
                table.functions.entry(name).or_default().lines.push((line, availability));
            }
        } else {
            let words: Vec<_> = line.split(' ').collect();
            let storage = match words[0] {
                "in" => Storage::Input,
                "const" => Storage::Constant,
                _ => Storage::Mutable,
            };
            for name in &words[2..] {
                let symbol = Symbol::external(name, concrete_type(words[1]), storage);
                table.variables.entry(name).or_default().push((symbol, availability));
            }
        }
    }
    table
});

pub fn is_built_in_function(name: &str) -> bool {
    TABLE.functions.contains_key(name)
}

pub fn function_names() -> impl Iterator<Item = &'static str> {
    TABLE.functions.keys().copied()
}

pub fn variable_names() -> impl Iterator<Item = &'static str> {
    TABLE.variables.keys().copied()
}

/// Of a function's overloads, without the cost of expanding them.
pub(super) fn availabilities(name: &str) -> impl Iterator<Item = Availability> {
    TABLE.functions.get(name).into_iter().flat_map(|function| &function.lines).map(|(_, availability)| *availability)
}

/// In all versions and stages. Empty if no function has this name.
pub fn overloads(name: &str) -> &'static [Overload] {
    let Some(function) = TABLE.functions.get(name) else { return &[] };
    function.overloads.get_or_init(|| {
        let mut overloads = Vec::<Overload>::new();
        for &(line, availability) in &function.lines {
            for signature in expand(line) {
                // `min(genF, float)` and `min(genF, genF)` are the same for a scalar.
                if !overloads.iter().any(|known| known.signature == signature) {
                    overloads.push(Overload { signature, availability });
                }
            }
        }
        overloads
    })
}

/// A variable may be an input of one stage and an output of another.
pub fn variables(name: &str) -> &'static [(Symbol<'static>, Availability)] {
    TABLE.variables.get(name).map_or(&[], Vec::as_slice)
}

pub(super) fn is_unchecked_variable(name: &str) -> bool {
    UNCHECKED_FAMILIES.iter().any(|start| name.starts_with(start))
}

fn concrete_type(word: &str) -> DataType {
    match word.split_once('[') {
        Some((element, length)) => DataType::array(concrete_type(element), length.trim_end_matches(']').parse().ok()),
        None => DataType::named(word).unwrap_or(DataType::Unknown),
    }
}

/// One choice for each thing that the generic types of a line leave open.
#[derive(Clone, Copy)]
struct Instance {
    size: usize,
    rows: usize,
    prefix: &'static str,
    shape: &'static str,
}

fn expand(line: &'static str) -> Vec<Signature> {
    let (head, rest) = line.split_once('(').unwrap_or_default();
    let (parameters, shapes) = rest.split_once(')').unwrap_or_default();
    let result = head.split(' ').next().unwrap_or_default();
    let parameters: Vec<_> = parameters.split(", ").filter(|word| !word.is_empty()).collect();
    let mentions = |part: &str| result.contains(part) || parameters.iter().any(|word| word.contains(part));

    let sizes = if shapes.is_empty() { 1..=4 } else { 1..=1 };
    let rows = if mentions("CxR") { 2..=4 } else { 1..=1 };
    let is_prefixed = ["gvec", "gsampler", "gimage"].into_iter().any(mentions);
    let prefixes: &[&str] = if is_prefixed { &["", "i", "u"] } else { &[""] };
    let mut signatures = Vec::new();
    for shape in shapes.trim_start().split(' ') {
        for &prefix in prefixes {
            for (size, rows) in sizes.clone().flat_map(|size| rows.clone().map(move |rows| (size, rows))) {
                let Some(signature) = (Instance { size, rows, prefix, shape }).signature(result, &parameters) else {
                    continue;
                };
                if mentions("?") {
                    let mut shorter = signature.clone();
                    shorter.parameters.pop();
                    signatures.push(shorter);
                }
                signatures.push(signature);
            }
        }
    }
    signatures
}

impl Instance {
    /// `None` if it would need a type that does not exist, such as `vec1`.
    fn signature(self, result: &str, parameters: &[&str]) -> Option<Signature> {
        let parameter = |text: &&str| {
            let (direction, word) = match text.split_once(' ') {
                Some(("out", word)) => (Direction::Out, word),
                Some((_, word)) => (Direction::InOut, word),
                None => (Direction::In, *text),
            };
            Some(Parameter { direction, data_type: self.data_type(word.trim_end_matches('?'))? })
        };
        let parameters = parameters.iter().map(parameter).collect::<Option<_>>()?;
        Some(Signature { returns: self.data_type(result)?, parameters })
    }

    fn data_type(self, word: &str) -> Option<DataType> {
        let Self { size, rows, prefix, shape } = self;
        let is_cube = shape.starts_with("Cube");
        let axes = match shape.as_bytes().first() {
            Some(b'3' | b'C') => 3,
            Some(b'2') => 2,
            _ => 1,
        };
        let layers = usize::from(shape.ends_with("Array"));
        let name = match word {
            "genF" => vector_name("", size),
            "genD" | "genI" | "genU" | "genB" => vector_name(&word[3..].to_lowercase(), size),
            "vec" | "dvec" | "ivec" | "uvec" | "bvec" => format!("{word}{size}"),
            "gvec" => format!("{prefix}vec{size}"),
            "gvec4" => vector_name(prefix, 4),
            "gscalar" if prefix.is_empty() => return None,
            "gscalar" => vector_name(prefix, 1),
            "image" => format!("image{shape}"),
            "gsampler" | "gimage" => format!("{prefix}{}{shape}", &word[1..]),
            "shadow" => format!("sampler{shape}Shadow"),
            "coord" => vector_name("", axes + layers),
            "coord+1" => vector_name("", axes + layers + 1),
            // The faces and the layers of a cube image share one coordinate.
            "icoord" => vector_name("i", (axes + layers).min(3)),
            "size" => vector_name("i", axes + layers - usize::from(is_cube)),
            "offset" => vector_name("i", axes),
            "slope" => vector_name("", axes),
            _ => word.replace(['N', 'C'], &size.to_string()).replace('R', &rows.to_string()),
        };
        Some(concrete_type(&name)).filter(|found| !found.is_unknown())
    }
}

fn vector_name(prefix: &str, size: usize) -> String {
    match (prefix, size) {
        ("", 1) => "float".into(),
        ("d", 1) => "double".into(),
        ("i", 1) => "int".into(),
        ("u", 1) => "uint".into(),
        ("b", 1) => "bool".into(),
        _ => format!("{prefix}vec{size}"),
    }
}
