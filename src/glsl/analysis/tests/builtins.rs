//! Compares the table of built-in functions and variables with glslang's.

use std::collections::BTreeSet;

use super::{glslang, written};
use crate::glsl::StageKind::{self, *};
use crate::glsl::Version;
use crate::glsl::analysis::builtins::{self, Availability};
use crate::glsl::analysis::language::{Language, Options};
use crate::glsl::analysis::signature::Signature;
use crate::glsl::analysis::types::DataType;

/// `None` for a type that GLSL has only with an extension.
fn data_type(description: &str) -> Option<DataType> {
    let words: Vec<_> = description.split_whitespace().collect();
    let last = words.iter().rposition(|word| DataType::named(word).is_some())?;
    let prefix = match words[last] {
        "float" => "",
        other => &other[..1],
    };
    let size = |noun| words.iter().position(|word| *word == noun).map(|at| words[at - 1]);
    let element = match (size("vector"), size("matrix")) {
        (Some(size), _) => DataType::named(&format!("{prefix}vec{}", &size[..1])),
        (_, Some(size)) => DataType::named(&format!("{prefix}mat{}", size.to_lowercase())),
        _ => DataType::named(words[last]),
    }?;
    Some(match size("array") {
        Some(length) => DataType::array(element, length.trim_end_matches("-element").parse().ok()),
        None => element,
    })
}

fn shown(name: &str, signature: &Signature) -> String {
    format!("{} {}", signature.returns, signature.show(name))
}

/// A line of the dump, in the form of [`shown`].
fn function(line: &str) -> Option<String> {
    let (name, rest) = line.split_once(": ")?;
    let (returns, rest) = rest.split_once(&format!(" {name}("))?;
    let parameter = |text: &str| {
        let direction = ["out ", "inout "].into_iter().find(|word| text.contains(&format!(" {word}")));
        Some(format!("{}{}", direction.unwrap_or_default(), data_type(text)?))
    };
    let parameters = rest.split(')').next()?.split(',').filter(|text| !text.trim().is_empty()).map(parameter);
    Some(format!("{} {name}({})", data_type(returns)?, parameters.collect::<Option<Vec<_>>>()?.join(", ")))
}

struct Comparison {
    language: Language,
    dump: String,
}

impl Comparison {
    fn new(version: &str, stage: StageKind) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = written(folder.path(), "empty", stage, &format!("#version {version}\nvoid main() {{}}"));
        let options = Options { version: Version::parse(version).unwrap(), stage, extensions: &[], host_names: &[] };
        Self { language: Language::new(options), dump: glslang("--dump-builtin-symbols", &[file]) }
    }

    fn has(&self, availability: Availability) -> bool {
        self.language.has(availability.since) && availability.is_in_stage_of(&self.language)
    }

    /// Those that need no extension.
    fn core_lines(&self) -> impl Iterator<Item = &str> {
        self.dump.lines().filter(|line| !line.contains("<GL_"))
    }

    fn ours(&self) -> BTreeSet<String> {
        let all =
            builtins::function_names().flat_map(|name| builtins::overloads(name).iter().map(move |one| (name, one)));
        all.filter(|(_, overload)| self.has(overload.availability))
            .map(|(name, overload)| shown(name, &overload.signature))
            .collect()
    }
}

fn name_of(shown: &str) -> &str {
    shown.split([' ', '(']).nth(1).unwrap()
}

/// The type of its first parameter.
fn first_of(shown: &str) -> &str {
    shown.split(['(', ',', ')']).nth(1).unwrap()
}

const VERSIONS: [&str; 10] =
    ["130", "150", "330 core", "400 core", "420 core", "430 core", "460 core", "300 es", "310 es", "320 es"];

#[test]
fn glslang_has_each_of_our_overloads() {
    let others = [Compute, Geometry, TessControl, Vertex].map(|stage| ("460 compatibility", stage));
    for (version, stage) in VERSIONS.map(|version| (version, Fragment)).into_iter().chain(others) {
        let comparison = Comparison::new(version, stage);
        let theirs: BTreeSet<_> = comparison.dump.lines().filter_map(function).collect();
        let sized = theirs.iter().filter(|shown| name_of(shown).ends_with("Size"));
        let opaque_types: BTreeSet<_> = sized.map(|shown| first_of(shown)).collect();
        let is_compared = |shown: &&String| {
            let (name, first) = (name_of(shown), first_of(shown));
            let is_opaque = first.contains("sampler") || first.contains("image");
            // The table leaves out which profiles have deprecated functions, and which stages take a bias.
            !name.starts_with("shadow") && (!is_opaque || stage == Fragment && opaque_types.contains(first))
        };
        let ours = comparison.ours();
        let extra: Vec<_> = ours.difference(&theirs).filter(is_compared).collect();
        assert!(ours.len() > 500 && extra.is_empty(), "{version}, {stage:?}: {extra:?}");
    }
}

#[test]
fn we_have_each_overload_that_glslang_has_with_no_extension() {
    for version in VERSIONS {
        let comparison = Comparison::new(version, Fragment);
        let theirs: BTreeSet<_> = comparison.core_lines().filter_map(function).collect();
        let is_latest = version == "460 core";
        // glslang leaves these overloads of extensions unmarked.
        let is_from_extension = |shown: &str| {
            let name = name_of(shown);
            let has_doubles = ["double", "dvec", "dmat"].iter().any(|word| shown.contains(word));
            let is_derivative = ["dFd", "fwidth", "interpolate"].iter().any(|start| name.starts_with(start));
            let is_early = ["image", "textureGather", "textureQueryLod", "textureSamples", "mix", "memoryBarrier"];
            name.to_lowercase().contains("atomic")
                || has_doubles && (is_derivative || !is_latest)
                || !is_latest && is_early.iter().any(|start| name.starts_with(start))
                || name.starts_with("textureGather") && !shown.contains("Shadow") && shown.ends_with("int, float)")
                || shown.contains("textureGrad(samplerCubeArrayShadow")
                || shown.contains("memoryBarrier(int")
        };
        let ours = comparison.ours();
        let is_compared = |shown: &&String| builtins::is_built_in_function(name_of(shown)) && !is_from_extension(shown);
        let missing: Vec<_> = theirs.difference(&ours).filter(is_compared).collect();
        assert!(theirs.len() > 500 && missing.is_empty(), "{version}: {missing:?}");
    }
}

#[test]
fn variables_have_the_types_and_versions_that_glslang_gives_them() {
    let others = [Compute, Geometry, TessControl, TessEval, Vertex].map(|stage| ("460 core", stage));
    for (version, stage) in VERSIONS.map(|version| (version, Fragment)).into_iter().chain(others) {
        let comparison = Comparison::new(version, stage);
        let mut compared = 0;
        for (name, description) in comparison.core_lines().filter_map(|line| line.split_once(": ")) {
            let forms = builtins::variables(name);
            if !forms.is_empty() {
                let ours = forms.iter().find(|(_, availability)| comparison.has(*availability));
                let theirs = data_type(description).unwrap_or(DataType::Unknown);
                assert!(
                    ours.is_some_and(|(ours, _)| ours.data_type.agrees_with(&theirs)),
                    "{version}, {stage:?}: {name}"
                );
                compared += 1;
            }
        }
        assert!(compared >= 3, "{version}, {stage:?}");
    }
}
