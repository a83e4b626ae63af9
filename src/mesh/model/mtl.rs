//! The material libraries of OBJ files, with the usual extension for physically based materials.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine2, DVec3, Vec2, Vec3};

use super::Beside;
use super::file_material::{FileMaterial, MappedTexture, UvMapping};
use super::obj::{numbers, statements};
use crate::files;
use crate::mesh::Material;
use crate::project::{Filter, Sampling, Wrap};

/// One material's statements, by their keywords in lower case.
#[derive(Default)]
pub struct Entry {
    /// A single number fills all three components.
    values: HashMap<String, Vec3>,
    maps: HashMap<String, MapStatement>,
}

#[derive(Debug, PartialEq)]
struct MapStatement {
    /// Relative to the model.
    file: String,
    scale: Vec2,
    offset: Vec2,
    wrap: Wrap,
    /// A bump map's multiplier.
    strength: f32,
}

/// `folder` is the library's, relative to the model.
pub fn parse(library: &str, folder: &Path) -> HashMap<String, Entry> {
    let mut entries = HashMap::<String, Entry>::new();
    let mut name = "";
    for (_, keyword, rest) in statements(library).filter(|(_, _, rest)| !rest.is_empty()) {
        let keyword = keyword.to_lowercase();
        if keyword == "newmtl" {
            name = rest;
        } else if keyword.starts_with("map_") || matches!(&*keyword, "bump" | "norm") {
            entries.entry(name.into()).or_default().maps.insert(keyword, MapStatement::parse(rest, folder));
        } else if matches!(&*keyword, "kd" | "ke" | "pr" | "pm" | "d")
            && let Ok((rgb, count)) = numbers::<3>(rest, 1)
        {
            let value = DVec3::from(if count == 3 { rgb } else { [rgb[0]; 3] }).as_vec3();
            entries.entry(name.into()).or_default().values.insert(keyword, value);
        }
    }
    entries
}

impl MapStatement {
    /// Options, such as `-s 1 1 1` or `-clamp on`, come before the name.
    fn parse(text: &str, folder: &Path) -> Self {
        let mut map =
            Self { file: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, wrap: Wrap::Repeat, strength: 1.0 };
        let mut words = text.split(' ').peekable();
        while let Some(option) = words.next_if(|word| word.starts_with('-') || word.is_empty()) {
            let mut arguments = Vec::new();
            while let Some(word) = words.next_if(|word| word.parse::<f32>().is_ok() || word.is_empty()) {
                arguments.extend(word.parse::<f32>().ok());
            }
            let takes_word = matches!(option, "-imfchan" | "-type");
            let word = words.next_if(|word| takes_word || matches!(*word, "on" | "off"));
            let argument = |nth: usize, default: f32| arguments.get(nth).copied().unwrap_or(default);
            match option {
                "-s" => map.scale = Vec2::new(argument(0, 1.0), argument(1, 1.0)),
                "-o" => map.offset = Vec2::new(argument(0, 0.0), argument(1, 0.0)),
                "-bm" => map.strength = argument(0, 1.0),
                "-clamp" if word == Some("on") => map.wrap = Wrap::Clamp,
                _ => {}
            }
        }
        map.file = folder.join(files::typed_path(&words.collect::<Vec<_>>().join(" "))).to_string_lossy().into_owned();
        map
    }

    fn load(&self, beside: &mut Beside) -> Option<MappedTexture> {
        let image = beside.named_image(&self.file, &[], Sampling { filter: Filter::Mipmap, wrap: [self.wrap; 2] })?;
        let transform = Affine2::from_scale_angle_translation(self.scale, 0.0, self.offset);
        Some(MappedTexture { image, mapping: UvMapping { set: 0, transform } })
    }
}

impl Entry {
    pub fn load(&self, name: &str, beside: &mut Beside) -> FileMaterial {
        let bump = ["norm", "map_bump", "bump"].into_iter().find_map(|keyword| self.maps.get(keyword));
        let [base, roughness, metallic, occlusion, emissive] =
            ["map_kd", "map_pr", "map_pm", "map_ao", "map_ke"].map(|keyword| self.maps.get(keyword)?.load(beside));
        let normal = bump.and_then(|bump| bump.load(beside));
        let normal = if self.maps.contains_key("norm") { normal } else { normal.and_then(MappedTexture::unless_grey) };
        let base = beside.base_texture(base);

        let value = |keyword: &str| self.values.get(keyword).copied();
        let number = |keyword: &str| value(keyword).map_or(1.0, |value| value.x);
        let factors = Material {
            name: name.into(),
            base_color: value("kd").unwrap_or(Vec3::ONE).extend(number("d")),
            metallic: number("pm"),
            roughness: number("pr"),
            // Exporters leave out the colour where there is a map.
            emissive: value("ke").unwrap_or(if emissive.is_some() { Vec3::ONE } else { Vec3::ZERO }),
            normal_scale: bump.map_or(1.0, |bump| bump.strength),
            ..Material::default()
        };
        let tint = if base.is_none() { value("kd").map(|color| color.extend(1.0)) } else { None };
        let maps = [normal, beside.metallic_roughness(roughness, metallic), occlusion, emissive];
        let mut file_material = FileMaterial::new(factors, base, maps);
        file_material.tint = tint;
        file_material
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_as_exporters_write_them_are_understood() {
        let text = "newmtl a b\nKd 0.5\nKa\nmap_Bump\nmap_Kd -s 2  3 1 -imfchan l -o -0.5 -clamp on my tex.png";
        let entry = &parse(text, Path::new("lib"))["a b"];
        assert_eq!((entry.values["kd"], entry.maps.len()), (Vec3::splat(0.5), 1));
        let map = &entry.maps["map_kd"];
        assert_eq!(
            (Path::new(&map.file), map.scale, map.offset, map.wrap),
            (Path::new("lib/my tex.png"), Vec2::new(2.0, 3.0), Vec2::new(-0.5, 0.0), Wrap::Clamp)
        );
    }
}
