//! Refuses the shaders that would keep a driver for minutes, or crash it.

use super::flat::Flat;
use super::syntax::{self, StatementKind};
use super::{Stage, inlining};
use crate::diagnostic::Diagnostic;

const MAX_STATEMENTS: f64 = 2e6;
const MAX_ELEMENTS: u64 = 1 << 20;

impl Stage {
    pub fn check_limits(&self) -> Result<(), Diagnostic> {
        let (flat, _) = Flat::of(self, "")?;
        // What we cannot parse is for the driver to judge.
        let Ok(unit) = syntax::parse(&flat) else { return Ok(()) };
        if inlining::statements(&flat, &unit) > MAX_STATEMENTS {
            return Err(self.start().error(format!(
                "a driver copies each function into each of its calls, and here that makes more than the limit of {MAX_STATEMENTS} statements; use loops"
            )));
        }
        let mut declarations: Vec<_> = unit.globals().collect();
        for body in unit.functions().filter_map(|function| function.body.as_ref()) {
            body.walk(&mut |statement| {
                if let StatementKind::Declaration(declaration) = &statement.kind {
                    declarations.push(declaration)
                }
            });
        }
        for (kind, name) in
            declarations.iter().flat_map(|declaration| declaration.names.iter().map(|name| (&declaration.kind, name)))
        {
            let lengths = kind
                .lengths
                .iter()
                .chain(&name.lengths)
                .filter_map(|length| flat.joined(length.clone()).trim_end_matches('u').parse().ok());
            if lengths.fold(1, u64::saturating_mul) > MAX_ELEMENTS {
                let place = flat.span(name.name).unwrap_or_else(|| self.start());
                return Err(place.error(format!(
                    "an array may have at most {MAX_ELEMENTS} elements; a storage buffer can hold more"
                )));
            }
        }
        Ok(())
    }
}
