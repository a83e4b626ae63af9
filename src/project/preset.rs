//! The projects that are built into the binary.

pub struct Preset {
    pub name: &'static str,
    project: &'static str,
    /// Names under `shaders/`, with their text.
    shaders: &'static [(&'static str, &'static str)],
}

macro_rules! preset {
    ($name:literal, [$($shader:literal),*]) => {
        Preset {
            name: $name,
            project: include_str!(concat!("../../projects/", $name, ".toml")),
            shaders: &[$(($shader, include_str!(concat!("../../shaders/", $shader)))),*],
        }
    };
}

pub const PRESETS: &[Preset] = &[preset!("ripples", ["ripples.frag", "palette.glsl"]), preset!("grid", ["grid.frag"])];

impl Preset {
    /// The files of a copy that stands alone in one folder, the project first.
    pub fn files(&self) -> Vec<(&'static str, Vec<u8>)> {
        let project = (super::Home::IN_FOLDER, self.project.replace("../shaders/", "").into_bytes());
        std::iter::once(project).chain(self.shaders.iter().map(|&(name, text)| (name, text.into()))).collect()
    }
}
