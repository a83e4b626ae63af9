//! `[[test]]`: the pictures that `shaderpad test` compares.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glam::{UVec2, Vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::uniforms::{Numbers, UniformsTable};
use super::{Origin, Override, Spanned};
use crate::diagnostic::Diagnostic;

/// Three steps of 8 bits.
const TOLERANCE: f64 = 0.012;
/// Drivers may disagree about a few pixels on an edge.
const OUTLIERS: f64 = 0.001;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub time: f64,
    pub fps: f64,
    pub size: Option<UVec2>,
    pub mouse: Option<Vec2>,
    pub uniforms: Vec<Override>,
    /// How far a channel may be from the reference's, from 0 to 1.
    pub tolerance: f64,
    /// The share of the pixels that may be further.
    pub outliers: f64,
    pub reference: Option<PathBuf>,
}

impl Case {
    /// Where its reference is unless it names one. `opened` is the project's file.
    pub fn usual_reference(&self, opened: &Path) -> PathBuf {
        let name = opened.file_name().unwrap_or_default().to_string_lossy();
        crate::files::folder_of(opened).join("references").join(format!(
            "{}-{}.png",
            name.trim_end_matches(".toml"),
            self.name
        ))
    }
}

/// The one case of a project that lists none.
impl Default for Case {
    fn default() -> Self {
        Self {
            name: "1".into(),
            time: 0.0,
            fps: 60.0,
            size: None,
            mouse: None,
            uniforms: Vec::new(),
            tolerance: TOLERANCE,
            outliers: OUTLIERS,
            reference: None,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CaseTable {
    pub name: Option<Spanned<String>>,
    pub time: Option<Spanned<f64>>,
    pub fps: Option<Spanned<f64>>,
    pub size: Option<Spanned<Vec<i64>>>,
    pub mouse: Option<Spanned<Numbers>>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub uniforms: UniformsTable,
    /// How far a channel may be from the reference's, from 0 to 1.
    pub tolerance: Option<Spanned<f64>>,
    /// The share of the pixels that may be further.
    pub outliers: Option<Spanned<f64>>,
    pub reference: Option<Spanned<String>>,
}

pub(super) fn resolve(tables: &[Spanned<CaseTable>], origin: &Origin) -> Result<Vec<Case>, Diagnostic> {
    let (mut names, mut references) = (HashSet::new(), HashSet::new());
    let resolve = |(number, table): (usize, &Spanned<CaseTable>)| {
        let case = table.get_ref().resolve(number, origin)?;
        if case.reference.as_ref().is_some_and(|path| !references.insert(crate::files::tidy(path))) {
            return Err(origin.error(table, "another test has the same reference"));
        }
        // Some file systems do not tell letter cases apart.
        if names.insert(case.name.to_lowercase()) {
            Ok(case)
        } else {
            Err(origin.error(table, format!("another test is named `{}`", case.name)))
        }
    };
    (1..).zip(tables).map(resolve).collect()
}

impl CaseTable {
    fn resolve(&self, number: usize, origin: &Origin) -> Result<Case, Diagnostic> {
        let usual = Case::default();
        let fits_a_file =
            |name: &String| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c));
        let name = origin.convert(&self.name, "a name of letters, digits, spaces, `-` and `_`", |name| {
            Some(name.clone()).filter(fits_a_file)
        })?;
        origin.convert(&self.reference, "a .png file", |name| name.to_lowercase().ends_with(".png").then_some(()))?;
        Ok(Case {
            name: name.unwrap_or(number.to_string()),
            time: origin.within(&self.time, -1e9, 1e9)?.unwrap_or(usual.time),
            fps: origin.within(&self.fps, 0.001, 1e6)?.unwrap_or(usual.fps),
            size: origin.picture_size(&self.size)?,
            mouse: origin
                .numbers(&self.mouse, "a pixel, [x, y]", |numbers| Some(Vec2::from_array(numbers.try_into().ok()?)))?,
            uniforms: self
                .uniforms
                .iter()
                .map(|(name, setting)| Override::new(name.get_ref(), setting.clone().into(), Some(origin.span(name))))
                .collect(),
            tolerance: origin.within(&self.tolerance, 0.0, 1.0)?.unwrap_or(usual.tolerance),
            outliers: origin.within(&self.outliers, 0.0, 1.0)?.unwrap_or(usual.outliers),
            reference: self.reference.as_ref().map(|name| origin.path(name)).transpose()?,
        })
    }
}
