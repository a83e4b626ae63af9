//! HLSL and Vulkan's GLSL, through the user's glslang and spirv-cross.

mod clashes;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::{extension, regex};
use crate::diagnostic::{Diagnostic, Source};
use crate::files::Reader;
use crate::glsl::{self, Environment, Stage, StageCache, StageKind, StageRequest, Version};
use crate::programs::{self, Packages};
use clashes::Translated;

const VARYINGS: usize = 16;
/// Translations that are kept, so that a save of one stage runs the programs for that one alone.
const MOST_KEPT: usize = 64;

pub fn is_hlsl(path: &Path) -> bool {
    matches!(&*extension(path), "hlsl" | "fx")
}

pub fn is_vulkan(path: &Path) -> bool {
    extension(path) == "vk"
}

/// glslang, then spirv-cross.
pub fn programs() -> Result<[PathBuf; 2], String> {
    let packages =
        Packages { apt: "glslang-tools spirv-cross", winget: "KhronosGroup.VulkanSDK", brew: "glslang spirv-cross" };
    let lack = |name| format!("HLSL needs `{name}`, which was not found; {}", packages.advice());
    let glslang = which::which("glslang").or_else(|_| which::which("glslangValidator")).map_err(|_| lack("glslang"))?;
    Ok([glslang, which::which("spirv-cross").map_err(|_| lack("spirv-cross"))?])
}

/// The text of the stage, and each program's arguments.
type Job = (String, [Vec<String>; 2]);

#[derive(Default)]
pub struct Compiler(HashMap<Job, String>);

impl Compiler {
    pub fn compile(
        &mut self,
        request: StageRequest,
        stages: &mut StageCache,
        reader: &mut Reader,
    ) -> Result<Stage, Diagnostic> {
        // We preprocess the code, so we define what glslang would.
        let given = super::host_defines(&request.pass.stages[&request.kind], &["VULKAN 100"]);
        let defines = [&given, request.environment.defines].concat();
        let mut read = |kind: StageKind| {
            let environment = Environment { defines: &defines, ..request.environment };
            let stage = stages.prepare(kind, &request.pass.stages[&kind], request.version, environment, reader)?;
            stage.check_directives().map(|()| stage).map_err(|mut errors| errors.remove(0))
        };
        let stage = &read(request.kind)?;
        let mut codes = vec![self.translate(stage, request)?];
        for (&kind, source) in &request.pass.stages {
            if kind != request.kind && (is_hlsl(&source.path) || is_vulkan(&source.path)) {
                codes.push(self.translate(&read(kind)?, StageRequest { kind, ..request })?);
            }
        }
        codes.sort_by_key(|translated| translated.kind);
        clashes::reconcile(&mut codes, |block| has_buffer(block, request));
        let code = codes.into_iter().find(|own| own.kind == request.kind).map(|own| own.code).unwrap_or_default();
        let source = Source::added_to(&stage.sources[0], "translated", &code);
        let mut translated = Stage::prepare(
            request.kind,
            &source,
            Version::DEFAULT,
            Environment { defines: &[], ..request.environment },
            reader,
        )?;
        // Comments that describe controls are in the user's text.
        translated.sources = stage.sources.clone();
        translated.is_translated = true;
        translated.described_uniforms = stage.uniforms().cloned().collect();
        Ok(translated)
    }

    fn translate(&mut self, stage: &Stage, request: StageRequest) -> Result<Translated, Diagnostic> {
        let job = job(stage, request);
        let code = match self.0.get(&job) {
            Some(known) => known.clone(),
            None => tidy(&run(&job, stage)?, &stage.names().collect()),
        };
        if self.0.len() == MOST_KEPT {
            self.0.clear();
        }
        Ok(Translated::new(stage, loosen_constants(self.0.entry(job).or_insert(code), request)))
    }
}

fn job(stage: &Stage, StageRequest { pass, kind, .. }: StageRequest) -> Job {
    let words = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
    let short = kind.extension();
    let mut glslang = words(&format!("-V --auto-map-bindings --auto-map-locations -S {short} -o out.spv"));
    let mut text = stage.text.clone();
    if is_hlsl(&stage.sources[0].path) {
        glslang.extend(words(&format!("-D -e {}", pass.entries.get(kind.name()).map_or("main", String::as_str))));
        text.replace_range(..text.find('\n').unwrap_or(0), "");
    }
    let stores = stage.names().any(|word| word.starts_with("RW") || word.ends_with("StructuredBuffer"))
        || stage.version.number >= 430
            && stage.globals().iter().any(|global| global.is_storage_block() || global.is_image());
    let version = if stores { 430 } else { Version::usual(kind).number };
    let mut cross = words(&format!(
        "out.spv --version {version} --no-es --no-420pack-extension --combined-samplers-inherit-bindings"
    ));
    // OpenGL 3.3 joins stages by name. With no vertex stage of the user's, the first input is the default one's uv.
    let earlier = pass.stages.keys().rfind(|other| **other < kind);
    for location in 0..VARYINGS {
        let input = earlier
            .map(|earlier| format!("{}{location}", earlier.name()))
            .or((location == 0 && kind == StageKind::Fragment).then(|| "vUv".into()));
        let output = (kind < StageKind::Fragment).then(|| format!("{}{location}", kind.name()));
        for (way, name) in [("in", input), ("out", output)] {
            cross.extend(
                name.iter().flat_map(|name| words(&format!("--rename-interface-variable {way} {location} {name}"))),
            );
        }
    }
    // glslang puts a file's name where a driver puts the number of a source.
    glslang.push("0".into());
    (text, [glslang, cross])
}

fn run((text, arguments): &Job, stage: &Stage) -> Result<String, Diagnostic> {
    let fault = |cause: &dyn std::fmt::Display| stage.start().error(cause);
    let folder = tempfile::tempdir().map_err(|error| fault(&error))?;
    std::fs::write(folder.path().join("0"), text).map_err(|error| fault(&error))?;
    let mut said = String::new();
    for (program, arguments) in programs().map_err(|lack| fault(&lack))?.iter().zip(arguments) {
        let output =
            programs::command(program).args(arguments).current_dir(folder.path()).stdin(Stdio::null()).output();
        let output = output.map_err(|error| fault(&format!("cannot start {}: {error}", program.display())))?;
        said = String::from_utf8_lossy(&output.stdout).into_owned();
        if said.contains("Entry point not found") {
            return Err(fault(
                &"the entry point is not in this file; name the right function with the pass's `entry` key",
            ));
        }
        if !output.status.success() {
            let log = format!("{}\n{}", said.trim_start_matches("0\n"), String::from_utf8_lossy(&output.stderr));
            let first = glsl::compile_diagnostics(&log, stage, true).into_iter().find(Diagnostic::is_error);
            return Err(first.unwrap_or_else(|| fault(&log)));
        }
    }
    Ok(said)
}

/// Gives back the names that the user wrote: a constant's without its block's, and a texture's without its sampler's.
fn tidy(code: &str, words: &HashSet<&str>) -> String {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"\n\} (_\d+);|\b_\d+\.",
            r"\bSPIRV_Cross_Combined(\w+)",
            r"layout\(location = \d+\) ((?:\w+ )+(?:vertex|geometry|tess_control|tess_eval|vUv)\d*\b)",
        ]
        .map(regex)
    });
    let [instance, combined, varying] = &*PATTERNS;
    let instances: Vec<_> =
        instance.captures_iter(code).filter_map(|found| Some(format!("{}.", found.get(1)?.as_str()))).collect();
    let bare = |found: &Captures| match found.get(1) {
        Some(_) => "\n};".to_owned(),
        None if instances.iter().any(|name| *name == found[0]) => String::new(),
        None => found[0].to_owned(),
    };
    let texture = |found: &Captures| {
        let joined = found[1].trim_end_matches("SPIRV_Cross_DummySampler");
        let splits = (1..=joined.len()).rev().map(|at| joined.split_at(at));
        let mut known = splits.filter(|(texture, sampler)| {
            words.contains(texture) && (words.contains(sampler) || sampler.is_empty() && joined != &found[1])
        });
        known.next().map_or(&found[0], |(texture, _)| texture).to_owned()
    };
    let code = instance.replace_all(code, bare);
    let code = combined.replace_all(&code, texture);
    // A texture that is read through two samplers is now declared twice.
    let mut samplers = HashSet::new();
    let lines =
        code.lines().filter(|line| !(line.starts_with("uniform ") && line.ends_with(';')) || samplers.insert(*line));
    varying.replace_all(&lines.collect::<Vec<_>>().join("\n"), "$1").into_owned()
}

fn has_buffer(block: &str, StageRequest { project, pass, .. }: StageRequest) -> bool {
    project.buffers.contains_key(block)
        || [&pass.uniforms, &project.uniforms].iter().any(|table| table.0.contains_key(block))
}

/// Stages may have different constant buffers of one name, which OpenGL refuses. So those that no buffer feeds become
/// plain uniforms.
fn loosen_constants(code: &str, request: StageRequest) -> String {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^layout\(.*\) uniform (\w+)\n\{\n([^}]*)\};"));
    let loosen = |found: &Captures| {
        if has_buffer(&found[1], request) {
            return found[0].to_owned();
        }
        found[2]
            .lines()
            .map(|member| format!("uniform {}\n", member.rsplit(')').next().unwrap_or(member).trim()))
            .collect()
    };
    BLOCK.replace_all(code, loosen).into_owned()
}
