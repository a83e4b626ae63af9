//! Uniform values that replace the project's: those of `--set`, of a picture test, and of the panel.

use std::str::FromStr;

use super::{Entry, Setting, Slot, Table, Value};
use crate::diagnostic::Span;

/// One `--set [PASS:]NAME=VALUE`, or a uniform of a picture test.
#[derive(Clone, Debug)]
pub struct Override {
    pub slot: Slot,
    pub setting: Setting,
    /// `None` for one from the command line.
    pub span: Option<Span>,
    /// Whether it was chosen in the panel. It then ranks as it will once it is saved in its slot.
    pub is_chosen: bool,
}

impl Override {
    /// `name` may begin with a pass's and a colon.
    pub fn new(name: &str, setting: Setting, span: Option<Span>) -> Self {
        let (table, name) = name
            .rsplit_once(':')
            .map_or((Table::Uniforms, name), |(pass, name)| (Table::PassUniforms(pass.to_owned()), name));
        Self { slot: Slot { table, name: name.trim().to_owned() }, setting, span, is_chosen: false }
    }

    pub fn entry(&self) -> Entry {
        Entry { setting: self.setting.clone(), span: self.span.clone() }
    }
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in uGain=0.5 or uTint=1,0.5,0")?;
        Ok(Self::new(name, value.parse()?, None))
    }
}

/// As it is typed on the command line or in the panel: numbers, or else a source or an expression.
impl FromStr for Setting {
    type Err = String;

    fn from_str(value: &str) -> Result<Self, String> {
        let number = |item: &str| match item.trim_matches(['[', ']', ' ']) {
            "true" => Ok(1.0),
            "false" => Ok(0.0),
            item => item
                .parse()
                .ok()
                .filter(|number: &f64| !number.is_nan())
                .ok_or(format!("`{item}` is not a number or a bool")),
        };
        let is_name = |word: &str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let is_expression = value.contains(['(', '*', '/', '+', '-', '^', '%'])
            || value.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_name);
        match value.split(',').map(number).collect::<Result<Value, _>>() {
            Ok(value) => Ok(value.into()),
            // A list may be written as in a project, with quotation marks.
            Err(_) if is_expression => Ok(Self::Name(value.trim().replace('"', ""))),
            Err(message) => Err(message),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overrides_take_passes_lists_bools_and_sources() {
        let parsed = |text: &str| text.parse::<Override>().map(|set| (set.slot.table, set.slot.name, set.setting));
        assert_eq!(
            parsed("blur:uR=.5, -2,true"),
            Ok((Table::PassUniforms("blur".into()), "uR".into(), vec![0.5, -2.0, 1.0].into()))
        );
        assert_eq!(parsed("uT=time"), Ok((Table::Uniforms, "uT".into(), Setting::Name("time".into()))));
        assert!(parsed("uT").is_err() && parsed("uT=1,,2").is_err());
    }
}
