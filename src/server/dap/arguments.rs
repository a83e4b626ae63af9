//! The arguments of `launch` and `attach`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use glam::{UVec2, UVec3, Vec2};
use serde_json::Value;

use crate::diagnostic::nearest;
use crate::playground::Options;
use crate::project::checked_size;
use crate::render::DebugSubject;
use crate::workspace::Workspace;

const KEYS: [&str; 17] = [
    "program",
    "findProject",
    "cwd",
    "pixel",
    "vertex",
    "invocation",
    "size",
    "time",
    "fps",
    "mouse",
    "pass",
    "set",
    "defines",
    "include",
    "shader",
    "stopOnEntry",
    "alwaysStop",
];
/// Editors add these, and more that begin with `_`.
const EDITORS_KEYS: [&str; 4] = ["type", "name", "request", "noDebug"];
const MAX_SIDE: u32 = 16_384;

#[derive(Clone)]
pub struct Arguments {
    pub program: PathBuf,
    pub options: Options,
    pub subject: Option<DebugSubject>,
    pub size: Option<UVec2>,
    pub time: f64,
    pub fps: f64,
    pub mouse: Option<Vec2>,
    pub pass: Option<String>,
    pub stop_on_entry: bool,
    /// Whether a run that nothing stops is begun again, to stop at its first statement.
    pub always_stop: bool,
    /// Whether to run to the end, past all breakpoints.
    pub no_debug: bool,
}

/// A warning for each key that is nearly one of ours.
pub fn misspellings(arguments: &Value) -> Vec<String> {
    let keys = arguments.as_object().into_iter().flat_map(|object| object.keys());
    keys.filter(|key| !KEYS.contains(&key.as_str()) && !EDITORS_KEYS.contains(&key.as_str()))
        .filter_map(|key| Some(format!("`{key}` is ignored; did you mean `{}`?", nearest(key, KEYS)?)))
        .collect()
}

/// A number, a list of them, or text such as `3,4` or `16x9`, which is all that Helix can ask its user for.
fn numbers_in(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Array(items) => Some(items.iter().map(numbers_in).collect::<Option<Vec<_>>>()?.concat()),
        Value::String(text) => text.split([',', 'x']).map(|part| part.trim().parse().ok()).collect(),
        other => Some(vec![other.as_f64()?]),
    }
}

struct Given<'a>(&'a Value);

impl Given<'_> {
    /// `None` if it is left out or empty. `read` gives `None` for a value that is not of the `form`.
    fn get<T>(&self, key: &str, form: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<Option<T>, String> {
        match &self.0[key] {
            Value::Null => Ok(None),
            value if value == "" => Ok(None),
            value => read(value).map(Some).ok_or_else(|| format!("`{key}` must be {form}, not {value}")),
        }
    }

    fn text(&self, key: &str) -> Result<Option<String>, String> {
        self.get(key, "a string", |value| value.as_str().map(Into::into))
    }

    fn flag(&self, key: &str) -> Result<bool, String> {
        let flag = self.get(key, "true or false", |value| value.as_bool().or_else(|| value.as_str()?.parse().ok()))?;
        Ok(flag.unwrap_or(false))
    }

    fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, String> {
        let form = format!("a number from {} to {}", range.start(), range.end());
        self.get(key, &form, |value| match numbers_in(value)?[..] {
            [number] if range.contains(&number) => Some(number),
            _ => None,
        })
    }

    /// Those that are left out are 0.
    fn indices(&self, key: &str, form: &str, counts: RangeInclusive<usize>) -> Result<Option<UVec3>, String> {
        self.get(key, form, |value| {
            let numbers = numbers_in(value)?;
            let is_index = |number: &f64| number.fract() == 0.0 && (0.0..=f64::from(i32::MAX)).contains(number);
            let index = |at: usize| numbers.get(at).map_or(0, |&number| number as u32);
            (counts.contains(&numbers.len()) && numbers.iter().all(is_index))
                .then(|| UVec3::new(index(0), index(1), index(2)))
        })
    }

    fn subject(&self) -> Result<Option<DebugSubject>, String> {
        let pixel = self.indices("pixel", "[x, y], counted from [0, 0] at the bottom left of the image", 2..=2)?;
        let vertex = self.indices("vertex", "an index, or [index, instance]", 1..=2)?;
        let invocation = self.indices("invocation", "[x], [x, y] or [x, y, z], counted from 0", 1..=3)?;
        match (pixel, vertex, invocation) {
            (None, None, None) => Ok(None),
            (Some(pixel), None, None) => Ok(Some(DebugSubject::Pixel(pixel.truncate()))),
            (None, Some(vertex), None) => Ok(Some(DebugSubject::Vertex(vertex.truncate()))),
            (None, None, Some(id)) => Ok(Some(DebugSubject::Invocation(id))),
            _ => Err("give only one of `pixel`, `vertex` and `invocation`".into()),
        }
    }

    /// An object whose entries are read as the command line reads `NAME=VALUE`.
    fn settings<T: FromStr<Err: Display>>(&self, key: &str, example: &str) -> Result<Vec<T>, String> {
        let entries = self.get(key, &format!("an object such as {example}"), |value| value.as_object().cloned())?;
        let parse = |(name, value): (String, Value)| {
            let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
            format!("{name}={text}").parse().map_err(|cause| format!("`{key}`, `{name}`: {cause}"))
        };
        entries.into_iter().flatten().map(parse).collect()
    }
}

impl Arguments {
    pub fn parse(arguments: &Value) -> Result<Self, String> {
        let given = Given(arguments);
        let folder = PathBuf::from(given.text("cwd")?.unwrap_or_default());
        // Editors need absolute paths in the answers.
        let absolute = |path: &str| {
            std::path::absolute(folder.join(Path::new(path))).map_err(|error| format!("`{path}` is no path: {error}"))
        };
        let program = absolute(&given.text("program")?.ok_or("`program` is needed: a shader, or a project")?)?;
        let include = given
            .get("include", "a list of folders", |value| serde_json::from_value::<Vec<String>>(value.clone()).ok())?;
        let mut options = Options::of(&program);
        if given.flag("findProject")? {
            let mut workspace = Workspace::default();
            workspace.folders_mut().push(absolute(".")?);
            workspace.look_at_disk();
            if let Some(user) = workspace.shader_set(&program) {
                options = Options::of(&user.root);
            }
        }
        options.project_paths.choice = given.text("shader")?;
        options.include = include.iter().flatten().map(|path| absolute(path)).collect::<Result<_, _>>()?;
        options.overrides = given.settings("set", r#"{"uGain": [0.5]}"#)?;
        options.defines = given.settings("defines", r#"{"STEPS": 8}"#)?;
        let size = given.indices("size", "[width, height]", 2..=2)?;
        let size = size.map(|size| checked_size(size.x.into(), size.y.into(), MAX_SIDE)).transpose();
        Ok(Self {
            program,
            options,
            subject: given.subject()?,
            size: size.map_err(|cause| format!("`size`: {cause}"))?,
            time: given.number("time", -1e9..=1e9)?.unwrap_or(0.0),
            fps: given.number("fps", 0.001..=1e6)?.unwrap_or(60.0),
            mouse: given.get("mouse", "[x, y]", |value| match numbers_in(value)?[..] {
                [x, y] => Some(Vec2::new(x as f32, y as f32)),
                _ => None,
            })?,
            pass: given.text("pass")?,
            stop_on_entry: given.flag("stopOnEntry")?,
            always_stop: given.flag("alwaysStop")? && !given.flag("noDebug")?,
            no_debug: given.flag("noDebug")?,
        })
    }
}
