//! A selected pixel, with what another process needs to draw the same frame.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::split_name;
use crate::playground::Options;
use crate::project::{Define, Override, ProjectPaths, Setting, Value};
use crate::render::{Control, Pipeline};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Selection {
    /// In the picture, from the bottom left.
    pub pixel: [u32; 2],
    pub pass: Option<String>,
    pub size: [u32; 2],
    pub time: f64,
    pub frame: i64,
    pub fps: f64,
    pub mouse: Option<[f32; 2]>,
    pub command_line: CommandLine,
    /// By the name of each tuned control's slot.
    pub tuned: BTreeMap<String, Value>,
}

impl Selection {
    pub fn options(&self) -> Options {
        let CommandLine { file, others, choice, include, overrides, defines, macros } = self.command_line.clone();
        let mut options = Options::of(&file);
        options.project_paths = ProjectPaths { others, choice, ..options.project_paths };
        options.include = include;
        options.overrides = overrides.iter().filter_map(|text| text.parse().ok()).collect();
        options.defines = defines.iter().filter_map(|text| text.parse().ok()).collect();
        let chosen = |(key, text): (_, Option<String>)| (key, text.and_then(|text| text.parse().ok()));
        options.choices.macros = macros.into_iter().map(chosen).collect();
        options.placeholders = true;
        options
    }

    /// One for each of the pipeline's controls.
    pub fn values(&self, pipeline: &Pipeline) -> Vec<Value> {
        let value = |control: &Control| match self.tuned.get(&control.slot.to_string()) {
            Some(tuned) if tuned.len() == control.base.len() => tuned.clone(),
            _ => control.base.clone(),
        };
        pipeline.controls.iter().map(value).collect()
    }
}

/// A window's [`Options`], with absolute paths.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct CommandLine {
    file: PathBuf,
    others: Vec<PathBuf>,
    choice: Option<String>,
    include: Vec<PathBuf>,
    /// As `--set` takes them.
    overrides: Vec<String>,
    /// As `-D` takes them.
    defines: Vec<String>,
    /// Those that were chosen in the panel, by the names of a pass and a macro.
    macros: Vec<((String, String), Option<String>)>,
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

impl CommandLine {
    pub fn of(options: &Options) -> Self {
        let other = |given: &PathBuf| match split_name(given) {
            (Some(sampler), path) => format!("{sampler}={}", absolute(&path).display()).into(),
            (None, path) => absolute(&path),
        };
        let written = |set: &Override| match &set.setting {
            Setting::Name(source) => format!("{}={source}", set.slot),
            Setting::Control(hints) => {
                let numbers: Vec<_> = hints.value.iter().flatten().map(f64::to_string).collect();
                format!("{}={}", set.slot, numbers.join(","))
            }
        };
        let macros = options.choices.macros.iter();
        let defines = options.defines.iter().filter(|define| !options.choices.saved_names.contains(&define.name));
        Self {
            file: absolute(options.project_paths.opened()),
            others: options.project_paths.others.iter().map(other).collect(),
            choice: options.project_paths.choice.clone(),
            include: options.include.iter().map(|folder| absolute(folder)).collect(),
            overrides: options.choices.over(&options.overrides).iter().map(written).collect(),
            defines: defines.map(Define::to_string).collect(),
            macros: macros.map(|(key, define)| (key.clone(), define.as_ref().map(Define::to_string))).collect(),
        }
    }
}
