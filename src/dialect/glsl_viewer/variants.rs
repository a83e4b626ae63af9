//! One file holds several shaders, each chosen by a macro. This reads it as each of them.

use std::sync::Arc;

use crate::diagnostic::Source;
use crate::dialect::tables::{Defines, defines};
use crate::dialect::{Input, WEBGL};
use crate::glsl::{INCLUDE_ONCE, Stage, Version, port};

const SWITCHES: [&str; 6] = ["POSTPROCESSING", "BACKGROUND", "FLOOR", "PYRAMID_ALGORITHM", "FLOOD_ALGORITHM", "VERTEX"];
const NUMBERED_SWITCHES: [&str; 5] = ["BUFFER", "DOUBLE_BUFFER", "PYRAMID", "FLOOD", "SCENE_BUFFER"];
/// Each is one more reading of the file, and one more pass.
const MAX_SWITCHES: usize = 128;
const TEXCOORD_MACRO: &str = "MODEL_VERTEX_TEXCOORD v_texcoord";
/// What some pass of a model may be given.
const MODEL_MACROS: [&str; 6] = [
    "MODEL_VERTEX_COLOR v_color",
    "MODEL_VERTEX_NORMAL v_normal",
    "MODEL_VERTEX_TANGENT v_tangent",
    "MODEL_PRIMITIVE_TRIANGLES 1",
    "LIGHT_SHADOWMAP u_lightShadowMap",
    "LIGHT_SHADOWMAP_SIZE 2048.0",
];

/// The macros that glslViewer gives every pass.
pub fn viewer_macros(has_cube_map: bool) -> Defines {
    let platform = match std::env::consts::OS {
        "windows" => "PLATFORM_WIN",
        "macos" => "PLATFORM_OSX",
        _ => "PLATFORM_LINUX",
    };
    let mut macros = defines([("GLSLVIEWER", 352.into()), (platform, 1.into()), (INCLUDE_ONCE, 1.into())]);
    if has_cube_map {
        macros.insert("SCENE_CUBEMAP".into(), "u_cubeMap".into());
    }
    macros
}

#[derive(Default)]
pub struct Variants {
    /// The file with no switch, then with each.
    pub stages: Vec<Stage>,
    /// The macros that choose live code.
    pub switches: Vec<String>,
    /// Whether the code under some `BUFFER_n` uses `u_buffern`, which glslViewer does not allow.
    pub has_buffer_that_reads_itself: bool,
}

impl Variants {
    /// `first` is the file as it was read with no macros. A variant that cannot be read is left out, and its
    /// error is reported when its pass is built.
    pub fn read(input: &mut Input, file: &Arc<Source>, first: &Stage, host_macros: &Defines, has_model: bool) -> Self {
        let written: Vec<_> =
            host_macros.iter().map(|(name, value)| format!("{name} {}", value.to_string().trim_matches('"'))).collect();
        let mut macros: Vec<_> = written.iter().map(String::as_str).collect();
        macros.push(TEXCOORD_MACRO);
        if has_model {
            macros.extend(MODEL_MACROS);
        }
        let oldest = if host_macros.contains_key(WEBGL) { Version::WEBGL_1 } else { Version::OLDEST };
        let version = if !first.names_its_version() && port::is_old(first) { oldest } else { first.version };
        let mut variants = Self::default();
        let is_given = |name: &str| macros.iter().any(|given| given.split(' ').next() == Some(name));
        if !first.tested_macros().any(|name| {
            is_given(name) || is_switch(name) || matches!(name, "__VERSION__" | "GL_ES") && first.skips("uniform")
        }) {
            return variants;
        }
        let Ok(main) = input.stage_with(file, version, &macros) else { return variants };
        // A buffer's pass does not get this macro. Without it, that pass can share the reading.
        if !has_model && !main.sources.iter().any(|source| source.text.contains("MODEL_VERTEX_TEXCOORD")) {
            macros.retain(|text| *text != TEXCOORD_MACRO);
        }
        let mut tested: Vec<_> = main.tested_macros().filter(|name| is_switch(name)).collect();
        tested.sort_unstable();
        tested.dedup();
        for switch in tested.into_iter().take(MAX_SWITCHES) {
            match input.stage_with(file, version, &[&macros[..], &[&format!("{switch} 1")]].concat()) {
                Ok(stage) if stage.has_same_code(&main) => continue,
                Ok(stage) => {
                    if let Some(number) = switch.strip_prefix("BUFFER_") {
                        let sampler = format!("u_buffer{number}");
                        variants.has_buffer_that_reads_itself |= stage.alone_mentions(&sampler, &main);
                    }
                    variants.stages.push(stage);
                }
                Err(_) => {}
            }
            variants.switches.push(switch.into());
        }
        variants.stages.insert(0, main);
        variants
    }

    /// `first` serves for a file that no macro of the host changes.
    pub fn all<'a>(&'a self, first: &'a Stage) -> &'a [Stage] {
        if self.stages.is_empty() { std::slice::from_ref(first) } else { &self.stages }
    }
}

/// Whether it tests a macro that only glslViewer defines.
pub fn asks_for_viewer(stage: &Stage) -> bool {
    stage.tested_macros().any(|name| is_switch(name) && name != "VERTEX" && !name.starts_with("BUFFER_"))
}

fn is_switch(name: &str) -> bool {
    let is_numbered = |(stem, number): (&str, &str)| NUMBERED_SWITCHES.contains(&stem) && number.parse::<u8>().is_ok();
    SWITCHES.contains(&name) || name.rsplit_once('_').is_some_and(is_numbered)
}
