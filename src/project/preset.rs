//! The projects that are built into the binary.

pub struct Preset {
    pub name: &'static str,
    /// A JPEG.
    pub thumbnail: &'static [u8],
    project: &'static str,
    /// Each with its path in a copy.
    others: &'static [(&'static str, &'static [u8])],
}

/// A name, then files of `shaders/`, then files of `projects/assets/`.
macro_rules! preset {
    ($name:literal, [$($shader:literal),*], [$($asset:literal),*]) => {
        Preset {
            name: $name,
            thumbnail: include_bytes!(concat!("../../projects/thumbnails/", $name, ".jpg")),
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
    preset!("shadertoy", ["shadertoy.frag"], []),
    preset!("raymarcher", ["raymarcher.frag"], []),
    preset!("life", ["life-step.frag", "life-show.frag", "random.glsl"], []),
    preset!(
        "reaction",
        ["reaction-seed.frag", "reaction-step.frag", "reaction-show.frag", "random.glsl", "palette.glsl"],
        []
    ),
    preset!("bloom", ["bloom-scene.frag", "bloom-blur.frag", "bloom-show.frag"], []),
    preset!("pathtracer", ["pathtracer.frag", "expose.frag", "random.glsl"], []),
    preset!("shadows", ["shadows.frag", "backdrop.frag"], []),
    preset!("deferred", ["deferred-surface.frag", "deferred-light.frag"], []),
    preset!("particles", ["particles.comp", "particles.vert", "particles.frag", "expose.frag", "random.glsl"], []),
    preset!("tessellation", ["land.tesc", "land.tese", "land.geom", "land.frag", "backdrop.frag"], []),
    preset!("normals", ["normals.geom", "normals.frag", "backdrop.frag"], []),
    preset!("audio", ["audio.frag"], ["loop.wav"]),
    preset!("grid", ["grid.frag"], []),
    preset!("grid-scene", ["grid.frag", "flat.frag"], []),
    preset!("grid-3d", ["floor.frag"], ["lighthouse.glb"]),
    preset!("lines", ["backdrop.frag"], []),
    preset!("sprites", ["backdrop.frag"], ["walker.png", "scenery.png"]),
    preset!("swarm", [], ["spark.png"]),
    preset!("terrain", ["backdrop.frag"], ["island.png", "ground.png", "water.png"]),
    preset!("model", ["backdrop.frag", "toon.frag"], ["lighthouse.glb"]),
    preset!("pbr", ["pbr.frag", "pbr-reflectance.frag", "pbr-sky.frag"], ["urn.glb"]),
    preset!("shapes", ["backdrop.frag", "ring.vert"], ["tiles.png"]),
    preset!("vertices", ["backdrop.frag", "petal.vert"], []),
    preset!("textures", ["filters.frag"], ["tiles.png"]),
];

impl Preset {
    /// The first sentence of its project.
    pub fn about(&self) -> &'static str {
        let line = self.project.lines().next().unwrap_or_default().trim_start_matches("# ");
        line.split_inclusive(". ").next().unwrap_or(line).trim_end()
    }

    /// The files of a copy that stands alone in one folder, the project first.
    pub fn files(&self) -> Vec<(&'static str, Vec<u8>)> {
        let project = (super::ProjectPaths::IN_FOLDER, self.project.replace("../shaders/", "").into_bytes());
        super::schema::add_to(
            std::iter::once(project).chain(self.others.iter().map(|&(name, bytes)| (name, bytes.into()))).collect(),
        )
    }
}
