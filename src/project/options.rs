//! The choices of a uniform's dropdown.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Numbers;

/// Each is a label and a value. There is at least one, and they are in the order of their values.
#[derive(Clone, Debug, PartialEq)]
pub struct OptionList(pub Vec<(String, f64)>);

impl OptionList {
    /// `None` if there are none, or a value is not finite. A label that was used already gets its value added.
    pub fn new(options: impl IntoIterator<Item = (String, f64)>) -> Option<Self> {
        let mut labels = std::collections::HashSet::new();
        let unique = |(label, value): (String, f64)| {
            (if labels.insert(label.clone()) { label } else { format!("{label} ({value})") }, value)
        };
        let mut options: Vec<_> = options.into_iter().map(unique).collect();
        options.sort_by(|a, b| a.1.total_cmp(&b.1));
        (!options.is_empty() && options.iter().all(|(_, value)| value.is_finite())).then_some(Self(options))
    }

    /// From the least value to the largest, if they differ.
    pub fn range(&self) -> Option<[f64; 2]> {
        let low = self.0.first()?.1;
        let high = self.0.last()?.1;
        (low < high && (high - low).is_finite()).then_some([low, high])
    }
}

impl<'de> Deserialize<'de> for OptionList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Labels(Vec<String>),
            Values(Vec<f64>),
            Both(BTreeMap<String, f64>),
        }
        let options = match Written::deserialize(deserializer) {
            Ok(Written::Labels(labels)) => Self::new(labels.into_iter().zip((0u32..).map(f64::from))),
            Ok(Written::Values(values)) => Self::new(values.into_iter().map(|value| (value.to_string(), value))),
            Ok(Written::Both(both)) => Self::new(both),
            Err(_) => None,
        };
        let advice =
            "`options` is a list such as [\"flat\", \"lit\"] or [1, 2, 4], or a table such as { low = 4, high = 64 }";
        options.ok_or_else(|| D::Error::custom(advice))
    }
}

impl Serialize for OptionList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.iter().enumerate().all(|(index, (_, value))| index as f64 == *value) {
            serializer.collect_seq(self.0.iter().map(|(label, _)| label))
        } else {
            serializer.collect_map(self.0.iter().map(|(label, value)| (label, Numbers(vec![*value]))))
        }
    }
}
