//! The projects that are built into the binary.

pub struct Preset {
    pub name: &'static str,
    project: &'static str,
    /// Each with its path in a copy.
    others: &'static [(&'static str, &'static [u8])],
}

/// A name, then files of `shaders/`, then files of `projects/assets/`.
macro_rules! preset {
    ($name:literal, [$($shader:literal),*], [$($asset:literal),*]) => {
        Preset {
            name: $name,
            project: include_str!(concat!("../../projects/", $name, ".toml")),
            others: &[
                $(($shader, include_bytes!(concat!("../../shaders/", $shader))),)*
                $((concat!("assets/", $asset), include_bytes!(concat!("../../projects/assets/", $asset))),)*
            ],
        }
    };
}

pub static PRESETS: &[Preset] = &[
    preset!("ripples", ["ripples.frag", "palette.glsl"], []),
    preset!("grid", ["grid.frag"], []),
    preset!("grid-scene", ["grid.frag", "flat.frag"], []),
    preset!("grid-3d", ["floor.frag"], ["lighthouse.glb"]),
    preset!("lines", ["backdrop.frag"], []),
    preset!("sprites", ["backdrop.frag"], ["walker.png", "scenery.png"]),
    preset!("swarm", [], ["spark.png"]),
    preset!("terrain", ["backdrop.frag"], ["island.png", "ground.png", "water.png"]),
    preset!("model", ["backdrop.frag", "toon.frag"], ["lighthouse.glb"]),
    preset!("shapes", ["backdrop.frag", "ring.vert"], ["tiles.png"]),
    preset!("vertices", ["backdrop.frag", "petal.vert"], []),
    preset!("textures", ["filters.frag"], ["tiles.png"]),
];

impl Preset {
    /// The files of a copy that stands alone in one folder, the project first.
    pub fn files(&self) -> Vec<(&'static str, Vec<u8>)> {
        let project = (super::Home::IN_FOLDER, self.project.replace("../shaders/", "").into_bytes());
        std::iter::once(project).chain(self.others.iter().map(|&(name, bytes)| (name, bytes.into()))).collect()
    }
}
