//! What a stage's version and extensions allow.

use super::types::{Component, DataType};
use crate::glsl::{StageKind, Version};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub version: Version,
    pub stage: StageKind,
    /// The names in the stage's `#extension` lines.
    pub extensions: &'a [&'a str],
    /// Variables that the dialect declares if the code names them.
    pub host_names: &'a [&'static str],
}

/// The first versions that have a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Since {
    pub desktop: Option<u32>,
    pub es: Option<u32>,
}

impl Since {
    pub(super) const DOUBLES: Self = Self::desktop(400);
    pub(super) const INT_TO_UINT: Self = Self::desktop(400);
    pub(super) const SAMPLER_INDEXING: Self = Self { desktop: Some(400), es: Some(320) };
    /// Lists in braces, swizzles of scalars, conversion of a returned value, and `const` for any local value.
    pub(super) const RELAXED_RULES: Self = Self::desktop(420);
    pub(super) const VECTOR_LENGTH: Self = Self { desktop: Some(420), es: Some(310) };
    pub(super) const ARRAYS_OF_ARRAYS: Self = Self { desktop: Some(430), es: Some(310) };

    const fn desktop(number: u32) -> Self {
        Self { desktop: Some(number), es: None }
    }
}

/// Extensions that add nothing beyond some versions of desktop GLSL. Each counts as all that is new in those versions.
const KNOWN_EXTENSIONS: [(&str, &[u32]); 17] = [
    ("GL_ARB_compute_shader", &[400, 420, 430]),
    ("GL_ARB_derivative_control", &[450]),
    ("GL_ARB_explicit_attrib_location", &[]),
    ("GL_ARB_explicit_uniform_location", &[]),
    ("GL_ARB_gpu_shader5", &[330, 400]),
    ("GL_ARB_gpu_shader_fp64", &[400]),
    ("GL_ARB_separate_shader_objects", &[]),
    ("GL_ARB_shader_bit_encoding", &[330]),
    ("GL_ARB_shader_image_load_store", &[400, 420]),
    ("GL_ARB_shader_storage_buffer_object", &[430]),
    ("GL_ARB_shading_language_420pack", &[420]),
    ("GL_ARB_shading_language_include", &[]),
    ("GL_ARB_shading_language_packing", &[400, 420]),
    ("GL_ARB_texture_gather", &[400]),
    ("GL_ARB_texture_rectangle", &[140]),
    ("GL_GOOGLE_include_directive", &[]),
    ("GL_OES_standard_derivatives", &[]),
];

#[derive(Clone)]
pub(super) struct Language {
    number: u32,
    pub is_es: bool,
    /// `None` allows what any stage has.
    pub stage: Option<StageKind>,
    /// Later versions whose features extensions bring.
    borrowed: Vec<u32>,
    /// Such an extension may add any name, overload or conversion.
    pub has_unknown_extension: bool,
    pub host_names: Vec<&'static str>,
}

/// How a value of one type can stand for another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Conversion {
    Exact,
    /// Overloads with lower costs are preferred.
    Implicit(u32),
    /// From `int` to `uint` in a version that lacks it. Some drivers do it anyway.
    Unportable,
    Impossible,
}

impl Language {
    pub fn new(options: Options) -> Self {
        let (number, is_es) = (options.version.number, options.version.is_es());
        let mut language = Self { number, is_es, stage: Some(options.stage), ..Self::permissive() };
        language.host_names = options.host_names.to_vec();
        for extension in options.extensions {
            match KNOWN_EXTENSIONS.iter().find(|(name, _)| name == extension) {
                Some((_, versions)) => language.borrowed.extend(*versions),
                None => language.has_unknown_extension = true,
            }
        }
        language
    }

    /// For finding types in code of any version and stage.
    pub fn permissive() -> Self {
        Self {
            number: 460,
            is_es: false,
            stage: None,
            borrowed: Vec::new(),
            has_unknown_extension: false,
            host_names: Vec::new(),
        }
    }

    pub fn has(&self, since: Since) -> bool {
        let first = if self.is_es { since.es } else { since.desktop };
        self.has_unknown_extension || first.is_some_and(|first| self.number >= first || self.borrowed.contains(&first))
    }

    /// By its version alone, whatever its extensions bring.
    pub fn is_at_least(&self, since: Since) -> bool {
        let first = if self.is_es { since.es } else { since.desktop };
        first.is_some_and(|first| self.number >= first)
    }

    /// The end of a sentence about a feature that it lacks.
    pub fn needs(&self, since: Since) -> String {
        match (self.is_es, since.desktop, since.es) {
            (true, _, Some(number)) => format!("needs `#version {number} es`"),
            (true, _, None) => "is not available in GLSL ES".into(),
            (false, Some(number), _) => format!("needs `#version {number}`"),
            (false, None, _) => "is only in GLSL ES".into(),
        }
    }

    pub fn component_conversion(&self, from: Component, to: Component) -> Conversion {
        use Component::*;
        match (from, to) {
            _ if from == to => Conversion::Exact,
            _ if self.is_es && !self.has_unknown_extension => Conversion::Impossible,
            (Int, Uint) if !self.has(Since::INT_TO_UINT) => Conversion::Unportable,
            (Float, Double) => Conversion::Implicit(1),
            (Int, Uint) | (Int | Uint, Float) => Conversion::Implicit(2),
            (Int | Uint, Double) => Conversion::Implicit(3),
            _ => Conversion::Impossible,
        }
    }

    pub fn conversion(&self, from: &DataType, to: &DataType) -> Conversion {
        match (from, to) {
            (DataType::Numeric(from), DataType::Numeric(to)) if from.has_shape_of(*to) => {
                self.component_conversion(from.component, to.component)
            }
            _ if from.agrees_with(to) => Conversion::Exact,
            _ => Conversion::Impossible,
        }
    }
}
