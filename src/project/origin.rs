//! Where a project's values stand, and the checks that point there.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{UVec2, Vec4};

use super::{Imported, Location, MAX_SIDE, Spanned, checked_size, uniforms};
use crate::diagnostic::{Diagnostic, Source, Span, suggestion};
use crate::files;

/// The files that a project's [`Spanned`] values come from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub(super) own: Arc<Source>,
    pub(super) imported: Option<Arc<Imported>>,
}

impl Origin {
    pub fn of(own: Arc<Source>) -> Self {
        Self { own, imported: None }
    }

    pub fn over(self, imported: Imported) -> Self {
        Self { imported: Some(Arc::new(imported)), ..self }
    }

    /// The project file or the sidecar. It is empty if there is none yet.
    pub fn own(&self) -> &Arc<Source> {
        &self.own
    }

    pub fn imported(&self) -> Option<&Arc<Imported>> {
        self.imported.as_ref()
    }

    pub fn start(&self) -> Span {
        Span::new(self.imported.as_ref().map_or(&self.own, |imported| &imported.file), 0..0)
    }

    pub fn span<T>(&self, value: &Spanned<T>) -> Span {
        match value.location() {
            Location::Own(range) => Span::new(&self.own, range),
            Location::Imported(span) => span,
            Location::Generated => self.start(),
        }
    }

    pub fn error<T>(&self, value: &Spanned<T>, message: impl Display) -> Diagnostic {
        self.span(value).error(message)
    }

    /// Where a path that the project gives leads.
    pub fn path(&self, typed: &Spanned<String>) -> Result<PathBuf, Diagnostic> {
        if typed.get_ref().contains(char::is_control) {
            return Err(self
                .error(typed, "a backslash here is read as an escape; write the path with `/`, or in single quotes"));
        }
        let file = match (typed.location(), &self.imported) {
            (Location::Own(_), _) | (_, None) => &self.own,
            (_, Some(imported)) => &imported.file,
        };
        Ok(files::folder_of(&file.path).join(files::typed_path(typed.get_ref())))
    }

    /// The error for a file that the project names and that cannot be used.
    pub fn unreadable(&self, typed: &Spanned<String>, cause: impl Display) -> Diagnostic {
        self.error(typed, format!("cannot read `{typed}`: {cause}"))
    }

    /// Turns a value that may be absent into what `convert` makes of it, or into an error that says what was `expected`.
    pub(super) fn convert<T, U>(
        &self,
        value: &Option<Spanned<T>>,
        expected: &str,
        convert: impl FnOnce(&T) -> Option<U>,
    ) -> Result<Option<U>, Diagnostic> {
        value
            .as_ref()
            .map(|value| convert(value.get_ref()).ok_or_else(|| self.error(value, format!("expected {expected}"))))
            .transpose()
    }

    pub(super) fn within<T: Copy + Display + PartialOrd>(
        &self,
        value: &Option<Spanned<T>>,
        low: T,
        high: T,
    ) -> Result<Option<T>, Diagnostic> {
        self.convert(value, &format!("a number from {low} to {high}"), |&number| {
            (low <= number && number <= high).then_some(number)
        })
    }

    /// Like [`Self::convert`], for a number or a list of them, which must all be finite.
    pub(super) fn numbers<U>(
        &self,
        value: &Option<Spanned<uniforms::Numbers>>,
        expected: &str,
        convert: impl FnOnce(&[f32]) -> Option<U>,
    ) -> Result<Option<U>, Diagnostic> {
        self.convert(value, expected, |numbers| {
            let numbers: Vec<_> = numbers.0.iter().map(|&number| number as f32).collect();
            if numbers.iter().all(|number| number.is_finite()) { convert(&numbers) } else { None }
        })
    }

    pub(super) fn picture_size(&self, size: &Option<Spanned<Vec<i64>>>) -> Result<Option<UVec2>, Diagnostic> {
        let checked = |size: &Spanned<Vec<i64>>| match size.get_ref()[..] {
            [width, height] => checked_size(width, height, MAX_SIDE).map_err(|message| self.error(size, message)),
            _ => Err(self.error(size, "a size is [width, height]")),
        };
        size.as_ref().map(checked).transpose()
    }

    pub(super) fn color(&self, value: &Option<Spanned<uniforms::Numbers>>) -> Result<Option<Vec4>, Diagnostic> {
        self.numbers(value, "a colour, [r, g, b] or [r, g, b, a]", |numbers| match *numbers {
            [r, g, b] => Some(Vec4::new(r, g, b, 1.0)),
            [r, g, b, a] => Some(Vec4::new(r, g, b, a)),
            _ => None,
        })
    }

    /// Checks that `name` is one of the project's things of this `kind`.
    pub(super) fn known<T>(
        &self,
        name: &Spanned<String>,
        kind: &str,
        known: &BTreeMap<Spanned<String>, T>,
    ) -> Result<String, Diagnostic> {
        if known.contains_key(name) {
            return Ok(name.get_ref().clone());
        }
        let names: Vec<_> = known.keys().map(|known| known.get_ref().as_str()).collect();
        let advice = if names.is_empty() {
            format!("; describe it under `[{kind}.NAME]`")
        } else {
            suggestion(name.get_ref(), &names)
        };
        Err(self.error(name, format!("there is no {kind} named `{name}`{advice}")))
    }
}
