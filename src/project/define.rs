//! A macro that a pass's `defines`, `-D` or the panel gives.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::{Pass, Project, is_identifier};
use crate::diagnostic::{Source, Span};

const COMMAND_LINE: &str = "(command line)";

#[derive(Clone, Debug, PartialEq)]
pub struct Define {
    pub name: String,
    /// As a project file holds it.
    pub value: toml::Value,
    /// As the shader gets it. It is one line with no comment, so it cannot reach beyond its `#define`.
    pub text: String,
}

impl Define {
    pub fn new(name: &str, value: toml::Value) -> Result<Self, &'static str> {
        if !is_identifier(name) {
            return Err("a macro's name is made of letters, digits and underscores");
        }
        let one_line = |text: &str| {
            text.chars().all(|c| (' '..='~').contains(&c) && c != '\\') && !text.contains("/*") && !text.contains("//")
        };
        let text = match &value {
            toml::Value::Boolean(flag) => u8::from(*flag).to_string(),
            toml::Value::Integer(whole) => whole.to_string(),
            toml::Value::Float(number) if number.is_finite() => format!("{number:?}"),
            toml::Value::String(text) if one_line(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
            _ => return Err("expected a number, a bool, or one line of GLSL with no comment or backslash"),
        };
        Ok(Self { name: name.into(), value, text })
    }

    /// As it is saved: a number if that gives the same text, else a string.
    pub fn to_toml(&self) -> toml_edit::Value {
        match (self.text.parse::<i64>(), self.text.parse::<f64>()) {
            (Ok(whole), _) if whole.to_string() == self.text => whole.into(),
            (_, Ok(number)) if number.is_finite() && format!("{number:?}") == self.text => number.into(),
            _ => self.text.as_str().into(),
        }
    }

    /// Whether the macro that has this place comes from `-D`.
    pub fn is_from_command_line(span: &Span) -> bool {
        span.source.path.as_os_str() == COMMAND_LINE
    }

    /// Its place in messages. `origin` stands for the name of a file.
    pub(super) fn span(&self, origin: &str) -> Span {
        Span::new(&Source::new(origin, self.to_string()), 0..self.name.len())
    }
}

impl std::fmt::Display for Define {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.name, self.text)
    }
}

/// `NAME=VALUE`, or `NAME` for the value 1.
impl FromStr for Define {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').unwrap_or((text, "true"));
        Self::new(name.trim(), value.trim().parse::<bool>().map_or(value.into(), toml::Value::from))
    }
}

impl Pass {
    /// Each macro's name, its value and its place.
    pub fn macros(&self) -> impl Iterator<Item = (&str, &str, &Span)> {
        self.defines.iter().map(|(text, span)| {
            let (name, value) = text.split_once(' ').unwrap_or((text, ""));
            (name, value, span)
        })
    }

    /// The pass must not have it yet.
    pub(super) fn add_define(&mut self, define: &Define, span: Span) {
        self.defines.push((format!("{} {}", define.name, define.text).trim_end().into(), span));
        if define.value.as_bool() == Some(false) {
            self.false_defines.push(define.name.clone());
        }
    }

    pub(super) fn remove_define(&mut self, name: &str) {
        self.defines.retain(|(text, _)| text.split(' ').next() != Some(name));
        self.false_defines.retain(|known| known != name);
    }
}

impl Project {
    /// A hash of the macros of all passes.
    pub fn variant(&self) -> u64 {
        let macros = |pass: &Pass| pass.defines.iter().map(|(text, _)| text.clone()).collect::<BTreeSet<_>>();
        crate::files::hash(self.passes.iter().map(macros).collect::<Vec<_>>())
    }

    /// Defines the macros of `-D` in every pass, over the project's own.
    pub(super) fn define_everywhere<'a>(&mut self, defines: impl Iterator<Item = &'a Define>) {
        for define in defines {
            let span = define.span(COMMAND_LINE);
            for pass in &mut self.passes {
                pass.remove_define(&define.name);
                pass.add_define(define, span.clone());
            }
        }
    }
}
