//! `[target.NAME]` and `[buffer.NAME]`: what passes write.

use std::sync::{Arc, LazyLock};

use exmex::{Express, FlatEx};
use glam::{UVec2, UVec3};
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::uniforms::Numbers;
use super::{Dimension, Filter, Format, MAX_SIDE, Origin, Sampling, Spanned, Wrap};
use crate::diagnostic::{Diagnostic, Span};

pub const MAX_BUFFER_BYTES: u32 = 1 << 30;
const DEFAULT_CUBE_SIDE: u32 = 512;

#[derive(Clone, Debug)]
pub struct Target {
    pub place: Span,
    pub format: Format,
    pub dimension: Dimension,
    pub extent: Extent,
    pub samples: u32,
    pub sampling: Sampling,
    /// Whether it is state though nothing reads it first.
    pub keep: bool,
    /// Whether each frame starts it as zeros, even if a pass reads it first.
    pub transient: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    /// Width, height and layers.
    Fixed(UVec3),
    /// A share of the picture's size.
    Scaled(f32),
    Formulas(Arc<[Formula; 2]>),
}

/// A length, worked out from the picture's `width` and `height`, and from uniforms, as in `$uDivisor`.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula(FlatEx<f64>);

impl Formula {
    const MAX_LENGTH: usize = 300;
    const MAX_VARIABLES: usize = 16;

    pub fn parse(text: &str) -> Result<Self, String> {
        static UNIFORM: LazyLock<Regex> = LazyLock::new(|| crate::regex(r"\$\w+"));
        let advice = "expected a formula of `width`, `height` and uniforms, such as \"max(width / $uDivisor, 1)\"";
        if text.len() > Self::MAX_LENGTH {
            return Err(format!("a formula may have at most {} characters", Self::MAX_LENGTH));
        }
        // Between braces, anything is a variable's name.
        let parsed: FlatEx<f64> = exmex::parse(&UNIFORM.replace_all(text, "{$0}")).map_err(|_| advice)?;
        let names = parsed.var_names();
        if names.len() > Self::MAX_VARIABLES {
            return Err(format!("a formula may have {} variables", Self::MAX_VARIABLES));
        }
        let is_known = |name: &String| name == "width" || name == "height" || name.starts_with('$');
        if names.iter().all(is_known) { Ok(Self(parsed)) } else { Err(advice.into()) }
    }

    pub fn text(&self) -> String {
        self.0.unparse().replace(['{', '}'], "")
    }

    pub fn uniforms(&self) -> impl Iterator<Item = &str> {
        self.0.var_names().iter().filter_map(|name| name.strip_prefix('$'))
    }

    fn length(&self, picture: UVec2, uniform: &impl Fn(&str) -> f64) -> u32 {
        let (names, mut values) = (self.0.var_names(), [0.0; Self::MAX_VARIABLES]);
        for (value, name) in values.iter_mut().zip(names) {
            *value = name.strip_prefix('$').map_or(picture[usize::from(name == "height")].into(), uniform);
        }
        (self.0.eval(&values[..names.len()]).unwrap_or(1.0) as u32).max(1)
    }
}

impl Extent {
    /// The names of those that it depends on.
    pub fn uniforms(&self) -> impl Iterator<Item = &str> {
        let formulas = if let Self::Formulas(formulas) = self { &formulas[..] } else { &[] };
        formulas.iter().flat_map(Formula::uniforms)
    }

    /// `uniform` gives the value of each of [`Self::uniforms`].
    pub fn size(&self, picture: UVec2, uniform: impl Fn(&str) -> f64) -> UVec3 {
        match *self {
            Self::Formulas(ref formulas) => {
                UVec2::from(formulas.each_ref().map(|formula| formula.length(picture, &uniform))).extend(1)
            }
            Self::Fixed(size) => size,
            Self::Scaled(scale) => (picture.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE).extend(1),
        }
    }
}

impl std::fmt::Display for Extent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Fixed(UVec3 { x, y, z: 1 }) => write!(f, "{x}x{y}"),
            Self::Fixed(UVec3 { x, y, z }) => write!(f, "{x}x{y}x{z}"),
            Self::Formulas(ref formulas) => {
                let [width, height] = formulas.each_ref().map(Formula::text);
                write!(f, "{width} by {height}")
            }
            Self::Scaled(1.0) => f.write_str("the picture's size"),
            Self::Scaled(scale) => write!(f, "{scale} times the picture's size"),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a target")]
pub struct TargetTable {
    /// Such as `rgba8`, `rgba16f`, `rgba32f`, `r32ui` or `depth`.
    pub format: Option<Spanned<String>>,
    pub kind: Option<Dimension>,
    /// In pixels. Left out, the picture's size.
    pub size: Option<Spanned<Numbers>>,
    /// A formula of the picture's `width` and `height`, and of uniforms, as in `$uDivisor`.
    pub width: Option<Spanned<String>>,
    pub height: Option<Spanned<String>>,
    /// A share of the picture's size.
    pub scale: Option<Spanned<f32>>,
    pub samples: Option<Spanned<u32>>,
    pub filter: Option<Spanned<Filter>>,
    pub wrap: Option<Wrap>,
    /// Whether it is state though nothing reads it first.
    pub keep: Option<bool>,
    /// Whether each frame starts it as zeros, even if a pass reads it first.
    pub transient: Option<bool>,
}

impl Origin {
    /// A `size`, and the kind that it stands for if none is given.
    pub(super) fn extent(
        &self,
        size: &Option<Spanned<Numbers>>,
        kind: Option<Dimension>,
    ) -> Result<Option<(Dimension, UVec3)>, Diagnostic> {
        let form = match kind {
            None | Some(Dimension::Flat) => "[width, height]",
            Some(Dimension::Cube) => "the side of a face",
            Some(Dimension::Line) => "a length",
            Some(Dimension::Volume | Dimension::Array) => "[width, height, layers]",
        };
        self.numbers(size, &format!("{form}, in integers from 1 to {MAX_SIDE}"), |numbers| {
            let whole = |&number: &f32| (number == (number as u32).clamp(1, MAX_SIDE) as f32).then_some(number as u32);
            match (kind, &numbers.iter().map(whole).collect::<Option<Vec<_>>>()?[..]) {
                (None | Some(Dimension::Flat), &[x, y]) => Some((Dimension::Flat, UVec3::new(x, y, 1))),
                (Some(Dimension::Line), &[x]) => Some((Dimension::Line, UVec3::new(x, 1, 1))),
                (Some(Dimension::Cube), sides @ (&[x] | &[x, _])) if sides.iter().all(|&side| side == x) => {
                    Some((Dimension::Cube, UVec3::new(x, x, 6)))
                }
                (None | Some(Dimension::Volume | Dimension::Array), &[x, y, z]) => {
                    Some((kind.unwrap_or(Dimension::Volume), UVec3::new(x, y, z)))
                }
                _ => None,
            }
        })
    }

    pub(super) fn samples(&self, samples: &Option<Spanned<u32>>) -> Result<u32, Diagnostic> {
        let usual = |&count: &u32| (count.is_power_of_two() && count <= 32).then_some(count);
        Ok(self.convert(samples, "1, 2, 4, 8, 16 or 32", usual)?.unwrap_or(1))
    }
}

impl TargetTable {
    pub(super) fn resolve(&self, name: &Spanned<String>, origin: &Origin) -> Result<Target, Diagnostic> {
        let named = |name: &Spanned<String>| Format::named(name.get_ref()).map_err(|cause| origin.error(name, cause));
        let format = self.format.as_ref().map_or(Ok(Format::RGBA8), named)?;
        let scale = origin.within(&self.scale, 0.0001, 16.0)?;
        let formula = |key: &Option<Spanned<String>>, usual: &str| match key {
            Some(text) => Formula::parse(text.get_ref()).map_err(|cause| origin.error(text, cause)),
            None => Formula::parse(usual).map_err(|cause| origin.error(name, cause)),
        };
        let given = self.width.is_some() || self.height.is_some();
        let formulas = if given {
            Some(Arc::new([formula(&self.width, "width")?, formula(&self.height, "height")?]))
        } else {
            None
        };
        let (dimension, extent) = match (origin.extent(&self.size, self.kind)?, self.kind, scale) {
            (None, None | Some(Dimension::Flat), None) if let Some(formulas) = formulas.clone() => {
                (Dimension::Flat, Extent::Formulas(formulas))
            }
            _ if formulas.is_some() => {
                return Err(origin.error(name, "`width` and `height` go with no `size`, `scale` or `kind`"));
            }
            (Some((dimension, size)), _, None) => (dimension, Extent::Fixed(size)),
            (Some(_), _, Some(_)) => return Err(origin.error(name, "give either `size` or `scale`")),
            (None, None | Some(Dimension::Flat), _) => (Dimension::Flat, Extent::Scaled(scale.unwrap_or(1.0))),
            (None, Some(Dimension::Cube), None) => {
                (Dimension::Cube, Extent::Fixed(UVec2::splat(DEFAULT_CUBE_SIDE).extend(6)))
            }
            (None, Some(kind), _) => return Err(origin.error(name, format!("{} needs a `size`", kind.noun()))),
        };
        let samples = origin.samples(&self.samples)?;
        if samples > 1
            && dimension != Dimension::Flat
            && let Some(key) = &self.samples
        {
            return Err(origin.error(key, format!("{} cannot have several samples", dimension.noun())));
        }
        if format.is_depth() && dimension == Dimension::Volume {
            return Err(origin.error(name, "a volume cannot hold depth; use `kind = \"array\"`"));
        }
        if let Some(filter) = &self.filter {
            filter.get_ref().suits(format).map_err(|cause| origin.error(filter, cause))?;
        }
        let usual = if format.is_integer() { Filter::Nearest } else { Filter::Linear };
        let filter = self.filter.as_ref().map_or(usual, |filter| *filter.get_ref());
        let sampling = Sampling { filter, wrap: [self.wrap.unwrap_or_default(); 2] };
        // `keep` wins, so that a project can add it to an imported target.
        let keep = self.keep == Some(true);
        let transient = self.transient == Some(true) && !keep;
        Ok(Target { place: origin.span(name), format, dimension, extent, samples, sampling, keep, transient })
    }
}

/// What it holds at the start: a file or numbers, then zeros up to `bytes`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table with `bytes`, `file` or `data`")]
pub struct Buffer {
    pub bytes: Option<Spanned<u32>>,
    pub file: Option<Spanned<String>>,
    pub data: Option<Spanned<Numbers>>,
    /// Of the numbers in `data`.
    #[serde(default, rename = "type", skip_serializing_if = "super::is_default")]
    pub component: super::Component,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub keep: bool,
}

impl Buffer {
    pub(super) fn checked(&self, name: &Spanned<String>, origin: &Origin) -> Result<Spanned<Self>, Diagnostic> {
        origin.within(&self.bytes, 1, MAX_BUFFER_BYTES)?;
        match (&self.bytes, &self.file, &self.data) {
            (None, None, None) => Err(origin.error(name, "a buffer needs `bytes`, `file` or `data`")),
            (_, Some(file), Some(_)) => Err(origin.error(file, "give either `file` or `data`")),
            _ => Ok(Spanned::new(name.location(), self.clone())),
        }
    }
}
