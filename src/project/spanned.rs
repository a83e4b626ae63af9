//! A project's value, with the place that it came from.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::diagnostic::Span;

/// Where a value came from. [`super::Origin`] turns it into a span.
#[derive(Clone, Debug)]
pub enum Location {
    /// Bytes of the project file.
    Own(Range<usize>),
    /// In another tool's file, or in a file that goes with it.
    Imported(Span),
    /// A dialect made the value up. Its errors are shown at the start of the imported file.
    Generated,
}

impl Location {
    pub fn with<T>(&self, value: T) -> Spanned<T> {
        Spanned::new(self.clone(), value)
    }
}

impl From<Range<usize>> for Location {
    fn from(range: Range<usize>) -> Self {
        Self::Own(range)
    }
}

/// Only the value is compared, hashed and serialised.
#[derive(Clone)]
pub struct Spanned<T> {
    location: Location,
    value: T,
}

/// A key of a table, which may be left out.
pub type Key<T> = Option<Spanned<T>>;

impl<T> Spanned<T> {
    pub fn new(location: impl Into<Location>, value: T) -> Self {
        Self { location: location.into(), value }
    }

    pub fn location(&self) -> Location {
        self.location.clone()
    }

    pub fn get_ref(&self) -> &T {
        &self.value
    }

    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value
    }

    pub fn into_inner(self) -> T {
        self.value
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Spanned<U> {
        Spanned { location: self.location, value: change(self.value) }
    }
}

impl Spanned<String> {
    pub fn as_str(&self) -> &str {
        &self.value
    }
}

/// A name that a dialect made up.
impl From<String> for Spanned<String> {
    fn from(name: String) -> Self {
        Self::new(Location::Generated, name)
    }
}

impl From<&str> for Spanned<String> {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl Borrow<str> for Spanned<String> {
    fn borrow(&self) -> &str {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Spanned<T> {}

impl<T: Ord> PartialOrd for Spanned<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> Ord for Spanned<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value.cmp(&other.value)
    }
}

impl<T: Hash> Hash for Spanned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl<T: fmt::Debug> fmt::Debug for Spanned<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: fmt::Display> fmt::Display for Spanned<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let read = toml::Spanned::<T>::deserialize(deserializer)?;
        Ok(Self::new(read.span(), read.into_inner()))
    }
}

impl<T: Serialize> Serialize for Spanned<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
