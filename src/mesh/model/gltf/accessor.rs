//! Reads accessors: dense or sparse, of floats or quantised.

use serde_json::Value;

use super::document::{Document, integer};
use crate::mesh::surface::MAX_VERTICES;
use crate::mesh::values::Values;
use crate::project::Component;

/// As many as the indices of the largest model.
const MAX_NUMBERS: usize = 6 * MAX_VERTICES;

/// How one value is stored.
#[derive(Clone, Copy)]
pub struct Element {
    pub component: Component,
    pub normalized: bool,
    pub count: usize,
}

impl Element {
    fn of(accessor: &Value, count: usize) -> Option<Self> {
        let component = match integer(&accessor["componentType"])? {
            5120 => Component::I8,
            5121 => Component::U8,
            5122 => Component::I16,
            5123 => Component::U16,
            5125 => Component::U32,
            5126 => Component::F32,
            _ => return None,
        };
        Some(Self { component, normalized: accessor["normalized"] == true, count })
    }

    fn size(self) -> usize {
        self.count * self.component.bytes()
    }

    /// The values that begin at `starts`. `None` if one reaches past the bytes.
    pub fn read(self, bytes: &[u8], starts: impl ExactSizeIterator<Item = usize>) -> Option<Values> {
        let mut values = Values::new(self.component, self.normalized, self.count);
        values.words.reserve(starts.len() * self.count);
        let largest = if self.normalized { self.component.range().map(|range| *range.end()) } else { None };
        for start in starts {
            for stored in bytes.get(start..)?.get(..self.size())?.chunks_exact(self.component.bytes()) {
                let number = self.component.read(stored);
                values.push(largest.map_or(number, |largest| (number / largest).max(-1.0)));
            }
        }
        Some(values)
    }

    /// `rows` values from the `bufferView` and `byteOffset` of `place`.
    fn read_view(self, document: &Document, place: &Value, rows: usize) -> Result<Option<Values>, String> {
        let (bytes, stride) = document.view(&place["bufferView"])?;
        let stride = stride.unwrap_or(self.size());
        let offset = integer(&place["byteOffset"]).unwrap_or(0);
        let last = rows.saturating_sub(1).saturating_mul(stride).saturating_add(offset);
        if stride < self.size() || last > bytes.len() {
            return Ok(None);
        }
        Ok(self.read(bytes, (0..rows).map(|row| offset + row * stride)))
    }
}

/// How many values the accessor says it has. 0 if there is no such accessor.
pub fn count(document: &Document, reference: &Value) -> usize {
    document.get("accessors", reference).ok().and_then(|(_, accessor)| integer(&accessor["count"])).unwrap_or(0)
}

pub fn wrong_type(reference: &Value) -> String {
    format!("accessor {reference} has the wrong type, or reaches past its data")
}

pub fn read(document: &Document, reference: &Value) -> Result<Values, String> {
    let (_, accessor) = document.get("accessors", reference)?;
    let wrong = || wrong_type(reference);
    let components = match accessor["type"].as_str().unwrap_or_default() {
        "SCALAR" => 1,
        "VEC2" => 2,
        "VEC3" => 3,
        "VEC4" | "MAT2" => 4,
        "MAT3" => 9,
        "MAT4" => 16,
        _ => return Err(wrong()),
    };
    let element = Element::of(accessor, components).ok_or_else(wrong)?;
    let rows = integer(&accessor["count"]).ok_or_else(wrong)?;
    if rows * components > MAX_NUMBERS {
        return Err(format!("accessor {reference} has more than the limit of {MAX_NUMBERS} numbers"));
    }
    document.spend(4 * rows * components)?;
    let mut values = if accessor["bufferView"].is_null() {
        Values { words: vec![0; rows * components], ..Values::new(element.component, element.normalized, components) }
    } else {
        element.read_view(document, accessor, rows)?.ok_or_else(wrong)?
    };

    let sparse = &accessor["sparse"];
    if sparse.is_object() {
        let changes = integer(&sparse["count"]).filter(|&changes| changes <= rows).ok_or_else(wrong)?;
        let index = Element::of(&sparse["indices"], 1).ok_or_else(wrong)?;
        let places = index.read_view(document, &sparse["indices"], changes)?.ok_or_else(wrong)?;
        let changed = element.read_view(document, &sparse["values"], changes)?.ok_or_else(wrong)?;
        for (&place, words) in places.words.iter().zip(changed.words.chunks(components)) {
            values.words.chunks_mut(components).nth(place as usize).ok_or_else(wrong)?.copy_from_slice(words);
        }
    }
    Ok(values)
}

/// Like [`read`], for an accessor whose values must have this many components.
pub fn read_vectors(document: &Document, reference: &Value, components: usize) -> Result<Values, String> {
    Some(read(document, reference)?).filter(|values| values.count == components).ok_or_else(|| wrong_type(reference))
}
