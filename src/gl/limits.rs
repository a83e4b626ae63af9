//! What the driver has, and how much of it.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use glam::UVec3;
use glow::HasContext;

use super::{Context, Error, TextureSpec};
use crate::project::Dimension;

/// More than any real project needs, and less than would exhaust the memory of a software driver's machine.
const MAX_TEXTURE_BYTES: u64 = 4 << 30;

/// Something that OpenGL 3.3 lacks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    pub name: &'static str,
    pub version: (u32, u32),
    pub extension: &'static str,
}

impl Feature {
    pub const TESSELLATION: Self =
        Self { name: "tessellation", version: (4, 0), extension: "GL_ARB_tessellation_shader" };
    pub const INDIRECT: Self = Self { name: "an indirect draw", version: (4, 0), extension: "GL_ARB_draw_indirect" };
    pub const IMAGES: Self = Self { name: "an image", version: (4, 2), extension: "GL_ARB_shader_image_load_store" };
    pub const COMPUTE: Self = Self { name: "a compute shader", version: (4, 3), extension: "GL_ARB_compute_shader" };
    pub const STORAGE: Self =
        Self { name: "a storage buffer", version: (4, 3), extension: "GL_ARB_shader_storage_buffer_object" };
    pub const ALL: [Self; 5] = [Self::TESSELLATION, Self::INDIRECT, Self::IMAGES, Self::COMPUTE, Self::STORAGE];
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Limit {
    Side = glow::MAX_TEXTURE_SIZE,
    CubeSide = glow::MAX_CUBE_MAP_TEXTURE_SIZE,
    VolumeSide = glow::MAX_3D_TEXTURE_SIZE,
    Layers = glow::MAX_ARRAY_TEXTURE_LAYERS,
    ColorSamples = glow::MAX_COLOR_TEXTURE_SAMPLES,
    DepthSamples = glow::MAX_DEPTH_TEXTURE_SAMPLES,
    IntegerSamples = glow::MAX_INTEGER_SAMPLES,
    TextureUnits = glow::MAX_TEXTURE_IMAGE_UNITS,
    UniformComponents = glow::MAX_FRAGMENT_UNIFORM_COMPONENTS,
    /// Only with [`Feature::STORAGE`].
    StorageBytes = glow::MAX_SHADER_STORAGE_BLOCK_SIZE,
}

/// What contexts that share objects have in common. It is asked once, since a lost context answers nothing.
pub(super) struct Driver {
    renderer: String,
    glsl_version: u32,
    /// What the compiler has said of each `#version` line so far.
    pub accepted: Mutex<HashMap<String, bool>>,
    /// A reset takes all contexts that share objects, and a driver may tell of it only once.
    pub is_lost: AtomicBool,
}

impl Driver {
    pub fn of(raw: &glow::Context) -> Self {
        let [renderer, language] =
            [glow::RENDERER, glow::SHADING_LANGUAGE_VERSION].map(|name| unsafe { raw.get_parameter_string(name) });
        let by_opengl = 100 * raw.version().major + 10 * raw.version().minor;
        // The string begins with a number such as `4.10`.
        let stated = language.get(..4).and_then(|number| number.replace('.', "").parse().ok());
        let glsl_version = stated.unwrap_or(by_opengl).min(by_opengl);
        Self { renderer, glsl_version, accepted: Mutex::default(), is_lost: AtomicBool::new(false) }
    }
}

impl Context {
    fn text(&self, parameter: u32) -> String {
        unsafe { self.raw.get_parameter_string(parameter) }
    }

    pub fn renderer(&self) -> String {
        self.driver.renderer.clone()
    }

    pub fn limit(&self, limit: Limit) -> u32 {
        // SAFETY: each `Limit` is a parameter with a single value.
        unsafe { self.raw.get_parameter_i32(limit as u32) as u32 }
    }

    /// Only with [`Feature::COMPUTE`].
    pub fn max_groups(&self) -> UVec3 {
        let along =
            |axis| unsafe { self.raw.get_parameter_indexed_i32(glow::MAX_COMPUTE_WORK_GROUP_COUNT, axis) as u32 };
        [0, 1, 2].map(along).into()
    }

    /// The driver and its limits, as labelled facts.
    pub fn description(&self) -> Vec<(&'static str, String)> {
        let lacking: Vec<_> =
            Feature::ALL.iter().filter(|feature| !self.has(**feature)).map(|feature| feature.name).collect();
        let mut facts = vec![
            ("Renderer", self.renderer()),
            ("Vendor", self.text(glow::VENDOR)),
            ("OpenGL", self.text(glow::VERSION)),
            ("GLSL", self.text(glow::SHADING_LANGUAGE_VERSION)),
            ("Largest picture", format!("{0}x{0}", self.limit(Limit::Side))),
            ("Uniform components", self.limit(Limit::UniformComponents).to_string()),
            ("Texture units", self.limit(Limit::TextureUnits).to_string()),
            ("Samples", self.limit(Limit::ColorSamples).to_string()),
        ];
        if self.has(Feature::COMPUTE) {
            facts.push(("Compute groups", self.max_groups().to_string()));
        }
        if !lacking.is_empty() {
            facts.push(("Cannot use", lacking.join(", ")));
        }
        facts
    }

    pub fn version(&self) -> (u32, u32) {
        (self.raw.version().major, self.raw.version().minor)
    }

    /// The highest version of desktop GLSL that the driver compiles.
    pub fn glsl_version(&self) -> u32 {
        self.driver.glsl_version
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.raw.supported_extensions().contains(name)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.version() >= feature.version || self.has_extension(feature.extension)
    }

    /// The error says what the driver lacks. An extension is not enough if the shader's `#version` is too new for it.
    pub fn require(&self, feature: Feature, glsl_version: u32) -> Result<(), String> {
        let needed = feature.version;
        let (major, minor) = self.version();
        let usable = self.version() >= needed || self.has(feature) && glsl_version <= 100 * major + 10 * minor;
        let lack =
            || format!("{} needs OpenGL {}.{}, and this driver has {major}.{minor}", feature.name, needed.0, needed.1);
        if usable { Ok(()) } else { Err(lack()) }
    }

    pub fn check_texture(&self, spec: &TextureSpec) -> Result<(), Error> {
        let (side, layers) = match spec.dimension {
            Dimension::Flat | Dimension::Line => (Limit::Side, Limit::Layers),
            Dimension::Cube => (Limit::CubeSide, Limit::Layers),
            Dimension::Volume => (Limit::VolumeSide, Limit::VolumeSide),
            Dimension::Array => (Limit::Side, Limit::Layers),
        };
        let samples = match spec.format {
            format if format.is_depth() => Limit::DepthSamples,
            format if format.is_integer() => Limit::IntegerSamples,
            _ => Limit::ColorSamples,
        };
        let [side, layers, samples] = [side, layers, samples].map(|limit| self.limit(limit));
        let UVec3 { x, y, z } = spec.size;
        Err(Error::TooLarge(match () {
            () if x.max(y) > side => {
                format!("a picture of {x}x{y} is larger than this driver's limit of {side} pixels a side")
            }
            () if z > layers => format!("{z} layers are more than this driver's limit of {layers}"),
            () if spec.samples > samples.max(1) => {
                format!("this driver allows `{}` at most {samples} samples, not {}", spec.format, spec.samples)
            }
            () if spec.bytes() > MAX_TEXTURE_BYTES => {
                format!(
                    "{} MiB of pixels are more than the limit of {} MiB",
                    spec.bytes() >> 20,
                    MAX_TEXTURE_BYTES >> 20
                )
            }
            () => return Ok(()),
        }))
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        let renderer = self.renderer().to_lowercase();
        ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"].iter().any(|name| renderer.contains(name))
    }

    pub(super) fn is_mesa(&self) -> bool {
        self.raw.version().vendor_info.contains("Mesa")
    }
}
