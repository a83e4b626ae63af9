//! Makes contexts, the same way for a window, its workers, and no window at all.

use glutin::config::{ColorBufferType, Config, ConfigTemplateBuilder, GlConfig};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::{DisplayFeatures, GetGlDisplay, GlDisplay};
use winit::raw_window_handle::RawWindowHandle;

use super::Error;

pub fn no_context(error: impl ToString) -> Error {
    Error::NoContext(error.to_string())
}

/// Every depth buffer is a texture, so a surface needs colour alone.
pub fn template() -> ConfigTemplateBuilder {
    ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0)
}

/// Eight bits a channel, and nothing else that costs time or lets the desktop show through.
pub fn plainest(configs: impl Iterator<Item = Config>) -> Option<Config> {
    let eight_bits = Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    configs.min_by_key(|config| {
        let unusual = (!config.hardware_accelerated(), config.color_buffer_type() != eight_bits);
        (unusual, config.num_samples(), config.alpha_size(), config.depth_size(), config.stencil_size())
    })
}

pub fn context(
    config: &Config,
    window: Option<RawWindowHandle>,
    shared: Option<&PossiblyCurrentContext>,
) -> Result<NotCurrentContext, Error> {
    let display = config.display();
    let create = |(major, minor), robustness| {
        let mut attributes = ContextAttributesBuilder::new()
            .with_profile(GlProfile::Core)
            .with_context_api(ContextApi::OpenGl(Some(Version::new(major, minor))))
            .with_robustness(robustness)
            // A driver may send its messages only to a debug context.
            .with_debug(true);
        if let Some(shared) = shared {
            attributes = attributes.with_sharing(shared);
        }
        // SAFETY: callers keep `window` alive for as long as the context.
        unsafe { display.create_context(config, &attributes.build(window)) }
    };
    // Only a robust context is told of a GPU reset.
    let robust = display.supported_features().contains(DisplayFeatures::CONTEXT_ROBUSTNESS);
    let attempt = |version| {
        let told_of_resets = robust.then(|| create(version, Robustness::RobustLoseContextOnReset).ok());
        told_of_resets.flatten().map_or_else(|| create(version, Robustness::NotRobust), Ok)
    };
    // Mesa and Apple answer any request with the highest version that they have. Others give what is asked.
    let newer = [(4, 6), (4, 5), (4, 3), (4, 1)].into_iter().find_map(|version| attempt(version).ok());
    Ok(newer.map_or_else(|| attempt((3, 3)), Ok)?)
}

/// Turns off llvmpipe's shortcut for simple shaders, which gives wrong colours in whole tiles.
/// Call it before any thread is started, since it changes the environment.
pub fn avoid_llvmpipe_shortcut() {
    let others = std::env::var("LP_PERF").unwrap_or_default();
    // SAFETY: the program calls this before it starts a thread, so nothing reads the environment meanwhile.
    unsafe { std::env::set_var("LP_PERF", format!("no_rast_linear,{others}")) };
}

impl super::Context {
    /// Whether that shortcut is still on, as it is in a program that uses the library. llvmpipe takes it only when
    /// it draws into one 8-bit colour buffer with no depth buffer.
    pub fn has_llvmpipe_shortcut(&self) -> bool {
        self.renderer().contains("llvmpipe")
            && !std::env::var("LP_PERF").is_ok_and(|flags| flags.contains("no_rast_linear"))
    }
}
