//! Reads a project file, or makes a project of a bare shader.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::{Blend, Entry, Pass, Project, Setting, Uniforms, checked_size, toml_error};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::{self, ReadError, Reader};

const MAX_PASSES: usize = 1000;

/// What was opened, and where its values are kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Home {
    pub project: PathBuf,
    /// A shader that was opened by itself. Its project need not exist yet.
    pub shader: Option<PathBuf>,
}

impl Home {
    /// The project file that a folder stands for.
    pub const IN_FOLDER: &str = "project.toml";

    pub fn of(path: &Path) -> Self {
        if path.is_dir() {
            Self { project: path.join(Self::IN_FOLDER), shader: None }
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            Self { project: path.to_owned(), shader: None }
        } else {
            Self { project: path.with_added_extension("toml"), shader: Some(path.to_owned()) }
        }
    }

    pub fn opened(&self) -> &Path {
        self.shader.as_ref().unwrap_or(&self.project)
    }

    pub fn read(&self, reader: &mut Reader) -> Result<Project, Diagnostic> {
        match (reader.read(&self.project), &self.shader) {
            (Ok(source), _) => ProjectFile::parse(&source)?.resolve(&source, reader),
            (Err(ReadError::Missing), Some(shader)) => {
                let fragment = reader.read(shader).map_err(|error| error.about(shader))?;
                let pass = Pass {
                    name: stem(shader),
                    fragment,
                    vertex: None,
                    uniforms: Uniforms::default(),
                    clear: None,
                    blend: Blend::None,
                };
                Ok(Project { passes: vec![pass], ..Project::default() })
            }
            (Err(error), _) => Err(error.about(&self.project)),
        }
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

type UniformsTable = BTreeMap<Spanned<String>, Setting>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProjectFile {
    size: Option<Spanned<Vec<i64>>>,
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    uniforms: UniformsTable,
    #[serde(default, deserialize_with = "pass_list")]
    pass: Vec<PassTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a pass")]
struct PassTable {
    name: Option<Spanned<String>>,
    fragment: Spanned<String>,
    vertex: Option<Spanned<String>>,
    #[serde(default)]
    uniforms: UniformsTable,
    clear: Option<Spanned<Vec<f32>>>,
    #[serde(default)]
    blend: Blend,
}

fn pass_list<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<PassTable>, D::Error> {
    struct List;
    impl<'de> serde::de::Visitor<'de> for List {
        type Value = Vec<PassTable>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("passes, each under `[[pass]]` with two brackets")
        }

        fn visit_seq<A: serde::de::SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(list))
        }
    }
    deserializer.deserialize_seq(List)
}

impl ProjectFile {
    pub(super) fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        toml_error::parse(&source.text).map_err(|error| Span::new(source, error.range).error(error.message))
    }

    /// Each pass's name: its own, else its shader's, numbered if that is taken.
    pub(super) fn pass_names(&self, source: &Arc<Source>) -> Result<Vec<String>, Diagnostic> {
        if let Some(extra) = self.pass.get(MAX_PASSES) {
            return Err(Span::new(source, extra.fragment.span())
                .error(format!("a project may have at most {MAX_PASSES} passes")));
        }
        let mut taken = HashSet::new();
        for name in self.pass.iter().filter_map(|pass| pass.name.as_ref()) {
            if !taken.insert(name.get_ref().clone()) {
                return Err(Span::new(source, name.span()).error(format!("another pass is named `{name}`")));
            }
        }
        let name = |pass: &PassTable| match &pass.name {
            Some(name) => name.get_ref().clone(),
            None => {
                let stem = stem(&files::typed_path(pass.fragment.get_ref()));
                let numbered = (2..).map(|number| format!("{stem}-{number}"));
                std::iter::once(stem.clone())
                    .chain(numbered)
                    .find(|name| taken.insert(name.clone()))
                    .unwrap_or_default()
            }
        };
        Ok(self.pass.iter().map(name).collect())
    }

    /// The `uniforms` of the pass at this index, or of the project.
    pub(super) fn uniforms(&self, pass: Option<usize>, source: &Arc<Source>) -> Uniforms {
        let table = pass.map_or(&self.uniforms, |index| &self.pass[index].uniforms);
        let entry = |(name, setting): (&Spanned<String>, &Setting)| {
            (name.get_ref().clone(), Entry { setting: setting.clone(), span: Some(Span::new(source, name.span())) })
        };
        Uniforms(table.iter().map(entry).collect())
    }

    fn resolve(&self, source: &Arc<Source>, reader: &mut Reader) -> Result<Project, Diagnostic> {
        if self.pass.is_empty() {
            return Err(Span::new(source, 0..0)
                .error("the project has no pass; add `[[pass]]` and `fragment = \"shader.frag\"`"));
        }
        let folder = files::folder_of(&source.path);
        let mut stage = |name: &Spanned<String>| {
            let (typed, span) = (files::typed_path(name.get_ref()), Span::new(source, name.span()));
            if name.get_ref().contains(char::is_control) {
                return Err(
                    span.error("a backslash here is read as an escape; write the path with `/`, or in single quotes")
                );
            }
            reader.find(&[folder.join(&typed)]).map_err(|error| error.named_at(&span, &typed))
        };
        let size = |size: &Spanned<Vec<i64>>| {
            let checked = match size.get_ref()[..] {
                [width, height] => checked_size(width, height),
                _ => Err("a size is [width, height]".into()),
            };
            checked.map_err(|message| Span::new(source, size.span()).error(message))
        };
        let color = |color: &Spanned<Vec<f32>>| match color.get_ref()[..] {
            [r, g, b] => Ok([r, g, b, 1.0]),
            [r, g, b, a] => Ok([r, g, b, a]),
            _ => Err(Span::new(source, color.span()).error("a colour is [r, g, b] or [r, g, b, a]")),
        };
        let mut passes = Vec::new();
        for (index, (table, name)) in self.pass.iter().zip(self.pass_names(source)?).enumerate() {
            passes.push(Pass {
                name,
                fragment: stage(&table.fragment)?,
                vertex: table.vertex.as_ref().map(&mut stage).transpose()?,
                uniforms: self.uniforms(Some(index), source),
                clear: table.clear.as_ref().map(color).transpose()?,
                blend: table.blend,
            });
        }
        Ok(Project {
            size: self.size.as_ref().map(size).transpose()?,
            include: self.include.iter().map(|name| folder.join(files::typed_path(name))).collect(),
            uniforms: self.uniforms(None, source),
            passes,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Project, Diagnostic> {
        Home::of(Path::new("p/a.toml")).read(&mut Reader::in_memory(&[("p/a.toml", text), ("p/s/x.frag", "code")]))
    }

    const PASS: &str = "[[pass]]\nfragment = 's\\x.frag'\n";

    #[test]
    fn passes_get_distinct_names_and_paths_follow_the_project() {
        let project = read(&format!("include = ['lib']\n{PASS}{PASS}{PASS}name = 'x-2'")).unwrap();
        assert_eq!(project.passes.iter().map(|pass| &pass.name).collect::<Vec<_>>(), ["x", "x-3", "x-2"]);
        assert_eq!(project.passes[0].fragment.text, "code");
        assert_eq!(project.include, [Path::new("p/lib")]);
    }

    #[test]
    fn faults_are_placed_and_explained() {
        for (text, location, ending) in [
            ("[[pass]]\nfragmnet = 'a'", "2:1", "unknown key `fragmnet`; did you mean `fragment`?"),
            ("[[pass]]\nname = 'a'", "1:1", "this needs a `fragment` key"),
            ("[pass]\nfragment = 'a'", "1:1", "each under `[[pass]]` with two brackets"),
            ("[[pass]]\nfragment = 'gone'", "2:12", "cannot read `gone`: there is no such file"),
            ("[[pass]]\nfragment = \"s\\grid.frag\"", "2:15", "write a path with `/`, or in single quotes"),
            ("[[pass]]\nfragment = \"s\\noise.frag\"", "2:12", "write the path with `/`, or in single quotes"),
            (&format!("{PASS}blend = 'alhpa'"), "3:9", "did you mean `alpha`?"),
            (&format!("{PASS}name = 'a'\n{PASS}name = 'a'"), "6:8", "another pass is named `a`"),
            (&format!("size = [0, 4]\n{PASS}"), "1:8", "from 1 to 16384"),
            (&format!("{PASS}[uniforms]\nu = {{ value = 1, rnage = [0, 1] }}"), "4:18", "did you mean `range`?"),
            (&format!("{PASS}[uniforms]\nu = {{ range = [2, 1] }}"), "4:15", "the lower first, as in [0, 1]"),
            (&format!("{PASS}[uniforms]\nuLight.color = [1, 1, 1]"), "4:16", "as in \"uLight.color\""),
            ("", "1:1", "`fragment = \"shader.frag\"`"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.message.ends_with(ending), "{error}");
            assert_eq!(error.location().unwrap(), format!("p/a.toml:{location}"), "{error}");
        }
    }
}
