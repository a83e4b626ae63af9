//! How vertex data lies in a buffer. The same description feeds the driver and reads the data back.

use std::ops::RangeInclusive;

use half::f16;

use super::MaterialMap;
use crate::project::{Component, Rate};

/// The attributes that default shaders know, at locations 0 to 4.
pub const STANDARD: [&str; 5] = [POSITION, NORMAL, UV, COLOR, TANGENT];
pub const POSITION: &str = "aPosition";
pub const NORMAL: &str = "aNormal";
pub const UV: &str = "aUv";
pub const COLOR: &str = "aColor";
pub const TANGENT: &str = "aTangent";
pub const BITANGENT: &str = "aBitangent";
pub const UV1: &str = "aUv1";
pub const VERTEX_COLOR: &str = "aVertexColor";

/// Whether a mesh that lacks this attribute gives `aUv` for it.
pub(super) fn follows_uv(name: &str) -> bool {
    name == UV1 || MaterialMap::ALL.iter().any(|map| map.uv() == name)
}

/// What a shader gets for an attribute that a mesh, or a part of it, lacks.
pub fn absent_value(name: &str) -> [f32; 4] {
    if matches!(name, COLOR | VERTEX_COLOR | "COLOR_0") { [1.0; 4] } else { [0.0, 0.0, 0.0, 1.0] }
}

impl Component {
    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::F16 | Self::I16 | Self::U16 => 2,
            Self::F32 | Self::I32 | Self::U32 => 4,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What an integer type can hold. `None` for floats.
    pub fn range(self) -> Option<RangeInclusive<f64>> {
        let values = (8.0 * self.bytes() as f64).exp2();
        match self {
            Self::F32 | Self::F16 => None,
            Self::U8 | Self::U16 | Self::U32 => Some(0.0..=values - 1.0),
            Self::I8 | Self::I16 | Self::I32 => Some(-values / 2.0..=values / 2.0 - 1.0),
        }
    }

    /// Appends `number`, unless it does not fit.
    pub fn write(self, number: f64, bytes: &mut Vec<u8>) -> Option<()> {
        match self.range() {
            Some(range) if range.contains(&number) && number.fract() == 0.0 => {
                bytes.extend(&(number as i64).to_le_bytes()[..self.bytes()])
            }
            Some(_) => return None,
            None if self == Self::F32 => bytes.extend((number as f32).to_le_bytes()),
            None => bytes.extend(
                Some(f16::from_f64(number)).filter(|half| half.is_finite() || number.is_infinite())?.to_le_bytes(),
            ),
        }
        Some(())
    }

    #[inline]
    pub fn read(self, bytes: &[u8]) -> f64 {
        let two = || [bytes[0], bytes[1]];
        let four = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        match self {
            Self::F32 => f32::from_le_bytes(four()).into(),
            Self::F16 => f16::from_le_bytes(two()).into(),
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes(two()).into(),
            Self::U16 => u16::from_le_bytes(two()).into(),
            Self::I32 => i32::from_le_bytes(four()).into(),
            Self::U32 => u32::from_le_bytes(four()).into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub component: Component,
    pub count: usize,
    /// Whether an integer stands for its share of the type's largest value.
    pub normalized: bool,
    /// The location by which a shader may ask for it, under any name.
    pub location: Option<u32>,
    /// Bytes from the start of a row. [`Layout::new`] sets it.
    pub offset: usize,
}

impl Attribute {
    pub fn new(name: &str, component: Component, count: usize) -> Self {
        let location = (0..).zip(STANDARD).find(|(_, standard)| *standard == name).map(|(location, _)| location);
        Self { name: name.to_owned(), component, count, normalized: false, location, offset: 0 }
    }

    pub fn normalized(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// Its components in this row, as a shader gets them.
    pub fn read(&self, row: &[u8]) -> impl Iterator<Item = f64> {
        let largest = self.normalized.then(|| self.component.range()).flatten().map(|range| *range.end());
        (0..self.count).map(move |index| {
            let stored = self.component.read(&row[self.offset + index * self.component.bytes()..]);
            largest.map_or(stored, |largest| (stored / largest).max(-1.0))
        })
    }
}

/// Attributes in the order given, with no gaps.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub attributes: Vec<Attribute>,
    pub stride: usize,
    pub rate: Rate,
}

impl Layout {
    pub fn new(rate: Rate, attributes: impl IntoIterator<Item = Attribute>) -> Self {
        let mut stride = 0;
        let place = |attribute: Attribute| {
            let offset = stride;
            stride += attribute.count * attribute.component.bytes();
            Attribute { offset, ..attribute }
        };
        Self { attributes: attributes.into_iter().map(place).collect(), stride, rate }
    }

    /// Appends a row of stored numbers, or says why it does not fit.
    pub fn write(&self, numbers: &[f64], bytes: &mut Vec<u8>) -> Result<(), String> {
        let needed: usize = self.attributes.iter().map(|attribute| attribute.count).sum();
        if numbers.len() != needed {
            let shares: Vec<_> = self
                .attributes
                .iter()
                .map(|attribute| format!("{} for `{}`", attribute.count, attribute.name))
                .collect();
            return Err(format!(
                "this row has {} numbers, and the layout takes {needed}: {}",
                numbers.len(),
                shares.join(", ")
            ));
        }
        let owners = self.attributes.iter().flat_map(|attribute| std::iter::repeat_n(attribute, attribute.count));
        for (Attribute { name, component, .. }, &number) in owners.zip(numbers) {
            component.write(number, bytes).ok_or_else(|| {
                let holds = component
                    .range()
                    .map(|range| format!(", which holds integers from {} to {}", range.start(), range.end()));
                format!("{number} does not fit `{name}`, of type {}{}", component.name(), holds.unwrap_or_default())
            })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Component::*;
    use proptest::prelude::*;

    #[test]
    fn offsets_and_normalised_values_follow_the_specification() {
        let layout = Layout::new(
            Rate::Vertex,
            [
                Attribute::new("a", I8, 3).normalized(),
                Attribute::new("b", F16, 1),
                Attribute::new("c", U16, 1).normalized(),
            ],
        );
        assert_eq!(
            (layout.attributes.iter().map(|attribute| attribute.offset).collect::<Vec<_>>(), layout.stride),
            (vec![0, 3, 5], 7)
        );
        let row = [0x80, 0x81, 0x7f, 0x00, 0xc0, 0xff, 0xff];
        assert_eq!(
            layout.attributes.iter().flat_map(|attribute| attribute.read(&row)).collect::<Vec<_>>(),
            [-1.0, -1.0, 1.0, -2.0, 1.0]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_row_is_read_back_as_written_or_refused(columns in prop::collection::vec((prop::sample::select(vec![F32, F16, I8, U8, I16, U16, I32, U32]), prop::collection::vec(-200..300i32, 1..5)), 1..4)) {
            let layout = Layout::new(Rate::Vertex, columns.iter().map(|(component, numbers)| Attribute::new("a", *component, numbers.len())));
            let numbers: Vec<f64> = columns.iter().flat_map(|(_, numbers)| numbers).map(|&number| number.into()).collect();
            let fits = columns.iter().all(|(component, numbers)| numbers.iter().all(|&number| match component {
                I8 => i8::try_from(number).is_ok(),
                U8 => u8::try_from(number).is_ok(),
                U16 | U32 => number >= 0,
                _ => true,
            }));
            let mut row = Vec::new();
            prop_assert_eq!(layout.write(&numbers, &mut row).is_ok(), fits);
            if fits {
                prop_assert_eq!(row.len(), layout.stride);
                prop_assert_eq!(layout.attributes.iter().flat_map(|attribute| attribute.read(&row)).collect::<Vec<_>>(), numbers);
            }
        }
    }
}
