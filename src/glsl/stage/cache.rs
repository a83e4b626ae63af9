//! Lets all that one build asks of a source share one preprocessing and one analysis.
//!
//! A source is read first to tell its dialect, and then for each pass that uses it, with that pass's version and
//! macros. It is preprocessed again only if it names something in which the two readings differ.

use std::path::PathBuf;
use std::sync::Arc;

use super::Stage;
use crate::diagnostic::{Diagnostic, Source};
use crate::files::Reader;
use crate::glsl::StageKind;
use crate::glsl::analysis::Analysis;
use crate::glsl::preprocess::{Environment, INCLUDE_ONCE, Preprocessed, Tolerance, Version, words};

struct Reading {
    folders: Vec<PathBuf>,
    defines: Vec<String>,
    preprocessed: Arc<Preprocessed>,
    analysis: Arc<Analysis>,
}

/// It is valid for as long as the files stay as they are, so for one build.
#[derive(Default)]
pub struct StageCache {
    readings: Vec<Reading>,
    tolerance: Tolerance,
}

fn macro_name(define: &str) -> &str {
    words(define).next().unwrap_or_default()
}

impl Reading {
    fn mentions(&self, name: &str) -> bool {
        let sources = self.preprocessed.sources.iter().map(|source| &source.text);
        // A macro that is only removed makes no difference, and pasting could make any name.
        let removal = format!("#undef {name}");
        let uses = |text: &String| text.contains(name) && text.matches(name).count() > text.matches(&removal).count();
        self.preprocessed.macros.has_pasted() || sources.chain(&self.defines).any(uses)
    }

    fn serves(&self, source: &Arc<Source>, version: Version, environment: Environment) -> bool {
        let Preprocessed { sources, version_line, extensions_asked, .. } = &*self.preprocessed;
        if !Arc::ptr_eq(&sources[0], source) || self.folders != environment.folders {
            return false;
        }
        let defines: Vec<_> = environment.defines.iter().map(|(text, _)| text).collect();
        let added = defines.iter().copied().filter(|text| !self.defines.contains(text));
        let removed = self.defines.iter().filter(|text| !defines.contains(text));
        let matters = |name: &str| self.mentions(name) || name == INCLUDE_ONCE && sources.len() > 1;
        let version = if version_line.is_some() { self.preprocessed.version } else { version };
        let earlier = self.preprocessed.version;
        let differing = version.macros().into_iter().filter(|own| !earlier.macros().contains(own));
        let mut version_macros = differing.map(|(name, _)| name).chain(["__VERSION__", "__LINE__"]);
        extensions_asked.iter().all(|(name, answer)| (environment.has_extension)(version, name) == *answer)
            && !added.chain(removed).map(|text| macro_name(text)).any(matters)
            && (version == earlier || !version_macros.any(matters))
    }
}

impl StageCache {
    pub fn with_tolerance(tolerance: Tolerance) -> Self {
        Self { readings: Vec::new(), tolerance }
    }

    /// For the next build.
    pub fn clear(&mut self) {
        self.readings.clear();
    }

    /// `version` holds unless the source gives its own.
    pub fn prepare(
        &mut self,
        kind: StageKind,
        source: &Arc<Source>,
        version: Version,
        environment: Environment,
        reader: &mut Reader,
    ) -> Result<Stage, Diagnostic> {
        let stage = self.read(kind, source, version, environment, reader)?;
        // Most code names neither, and need not be parsed to tell.
        let stores = || {
            stage.names().any(|name| name == "buffer" || name.contains("image"))
                && stage.globals().iter().any(|global| global.is_image() || global.is_storage_block())
        };
        if version == Version::DEFAULT && !stage.names_its_version() && stores() {
            return self.read(kind, source, Version::usual(StageKind::Compute), environment, reader);
        }
        Ok(stage)
    }

    /// How many times a source has been preprocessed.
    pub fn readings(&self) -> usize {
        self.readings.len()
    }

    fn read(
        &mut self,
        kind: StageKind,
        source: &Arc<Source>,
        version: Version,
        environment: Environment,
        reader: &mut Reader,
    ) -> Result<Stage, Diagnostic> {
        let known = self.readings.iter().position(|reading| reading.serves(source, version, environment));
        if known.is_none() {
            let mut preprocessed = Preprocessed::with_tolerance(self.tolerance, source, version, environment, reader)?;
            self.readings.push(Reading {
                folders: environment.folders.to_vec(),
                defines: environment.defines.iter().map(|(text, _)| text.clone()).collect(),
                analysis: Arc::new(Analysis::of(std::mem::take(&mut preprocessed.code))),
                preprocessed: Arc::new(preprocessed),
            });
        }
        let Reading { defines, preprocessed, analysis, .. } = &self.readings[known.unwrap_or(self.readings.len() - 1)];
        let mut macros = preprocessed.macros.clone();
        for (text, _) in environment.defines.iter().filter(|(text, _)| !defines.contains(text)) {
            macros.define(text);
        }
        let mut stage = Stage {
            kind,
            version: if preprocessed.version_line.is_some() { preprocessed.version } else { version },
            text: String::new(),
            sources: preprocessed.sources.clone(),
            warning: None,
            is_translated: false,
            described_uniforms: Vec::new(),
            host_names: Vec::new(),
            macros,
            is_ported: false,
            is_lowered: false,
            guards_loops: false,
            directives: preprocessed.directives.clone(),
            given_macros: environment.defines.iter().map(|(text, _)| macro_name(text).into()).collect(),
            mistakes: preprocessed.mistakes.clone(),
            preprocessed: preprocessed.clone(),
            analysis: analysis.clone(),
            original: analysis.clone(),
            unported: None,
            checked: Arc::default(),
            omittable: Arc::default(),
            omitted: Arc::default(),
        };
        stage.text = stage.driver_text();
        Ok(stage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Span;

    #[test]
    fn a_source_is_read_again_only_if_it_could_come_out_otherwise() {
        for (code, readings, expected) in [
            ("int a = 1;", 1, "int a = 1;"),
            ("int a = N;", 2, "int a = 2;"),
            ("int a = __VERSION__;", 2, "int a = 300;"),
            ("#ifdef GL_ES\nint a;\n#endif", 2, "int a;"),
            ("#ifdef GL_ARB_here\nint a;\n#endif", 2, "int a;"),
            ("#ifdef GL_ARB_absent\nint a;\n#endif", 1, ""),
        ] {
            let (source, mut cache) = (Source::new("m", code), StageCache::default());
            let defines = [("N 2".to_owned(), Span::new(&source, 0..0))];
            let second =
                Environment { folders: &[], defines: &defines, has_extension: &|_, name| name == "GL_ARB_here" };
            let [_, stage] =
                [(Version::DEFAULT, Environment::EMPTY), (Version::WEBGL_2, second)].map(|(version, given)| {
                    cache.prepare(StageKind::Fragment, &source, version, given, &mut Reader::default()).unwrap()
                });
            assert_eq!((cache.readings(), stage.text), (readings, format!("#version 300 es\n{expected}\n")), "{code}");
        }
    }
}
