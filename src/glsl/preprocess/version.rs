//! The versions of GLSL.

use std::fmt;

use crate::project::StageKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Version {
    pub number: u32,
    profile: &'static str,
}

impl Version {
    /// For a shader that names none.
    pub const DEFAULT: Self = Self { number: 330, profile: "core" };
    /// What such a shader is to a desktop driver, to WebGL 1, and to WebGL 2.
    pub const OLDEST: Self = Self { number: 110, profile: "" };
    pub const WEBGL_1: Self = Self { number: 100, profile: "" };
    pub const WEBGL_2: Self = Self { number: 300, profile: "es" };

    /// For a stage of this kind that names none, in a pass whose other stages name none.
    pub fn usual(kind: StageKind) -> Self {
        let number = match kind {
            StageKind::Compute => 430,
            StageKind::TessControl | StageKind::TessEval => 410,
            _ => Self::DEFAULT.number,
        };
        Self::core(number)
    }

    /// For a stage that names none, in a pass whose first stage has the version `first`.
    pub fn following(kind: StageKind, first: Option<Self>) -> Self {
        let usual = Self::usual(kind);
        first.filter(|first| usual == Self::DEFAULT || first.number >= usual.number || first.is_es()).unwrap_or(usual)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (number, profile) = text.split_once(' ').unwrap_or((text, ""));
        let profile = ["", "core", "compatibility", "es"].into_iter().find(|known| *known == profile)?;
        Some(Self { number: number.parse().ok()?, profile })
    }

    pub fn core(number: u32) -> Self {
        Self { number, ..Self::DEFAULT }
    }

    /// Whether a specification has it.
    pub fn exists(self) -> bool {
        match self.number {
            100 | 110 | 120 | 130 | 140 => self.profile.is_empty(),
            300 | 310 | 320 => self.profile == "es",
            150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460 => self.profile != "es",
            _ => false,
        }
    }

    pub fn is_compatibility(self) -> bool {
        self.profile == "compatibility"
    }

    pub fn is_es(self) -> bool {
        self.number == 100 || self.profile == "es"
    }

    /// The macros that depend on the version, and whether this one defines them.
    pub fn macros(self) -> [(&'static str, bool); 4] {
        let compatibility = self.is_compatibility();
        [
            ("GL_ES", self.is_es()),
            ("GL_FRAGMENT_PRECISION_HIGH", self.is_es() || self.number >= 130),
            ("GL_core_profile", self.number >= 150 && !self.is_es() && !compatibility),
            ("GL_compatibility_profile", compatibility),
        ]
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("#version {} {}", self.number, self.profile).trim_end())
    }
}
