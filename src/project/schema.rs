//! The JSON Schema of project files. It is derived from the tables that read them, whose comments editors show.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::pass::Names;
use super::state::{BlendTable, NamedBlend};
use super::uniforms::Numbers;
use super::{Animated, BlendValue, Hints, Keyframes, OptionList, Track, UniformValue};

const FILE: &str = "shaderpad.schema.json";

pub fn text() -> String {
    // The last draft that all TOML editors know.
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<super::read::ProjectFile>();
    schema.insert("title".into(), "A shaderpad project".into());
    format!("{:#}\n", schema.as_value())
}

/// Adds the schema to a new project's files, and points the first of them, the project, at it.
pub fn add_to<N: From<&'static str>>(mut files: Vec<(N, Vec<u8>)>) -> Vec<(N, Vec<u8>)> {
    let project = &mut files[0].1;
    let old_line = if project.starts_with(b"#:schema") {
        project.split_inclusive(|&byte| byte == b'\n').next().map_or(0, <[u8]>::len)
    } else {
        0
    };
    project.splice(..old_line, format!("#:schema ./{FILE}\n").bytes());
    files.push((FILE.into(), text().into_bytes()));
    files
}

/// For a type that reads itself, and has any of several forms.
macro_rules! any_of {
    ($kind:ident: $($form:ty),+) => {
        impl JsonSchema for $kind {
            fn schema_name() -> Cow<'static, str> {
                stringify!($kind).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                json_schema!({ "anyOf": [$(generator.subschema_for::<$form>()),+] })
            }
        }
    };
}

any_of!(Numbers: f64, bool, Vec<Numbers>);
any_of!(OptionList: Vec<String>, Vec<f64>, std::collections::BTreeMap<String, f64>);
any_of!(Names: String, Vec<String>);
any_of!(UniformValue: Numbers, String, Hints, Vec<UniformValue>);
any_of!(Keyframes: Vec<Vec<Numbers>>);
any_of!(Animated: Numbers, Track);
any_of!(BlendValue: NamedBlend, BlendTable);
