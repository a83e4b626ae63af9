//! Reads a project file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::camera::CameraTable;
use super::mesh::MeshTable;
use super::pass::PassTable;
use super::target::TargetTable;
use super::texture::TextureTable;
use super::uniforms::UniformsTable;
use super::{Buffer, Builtin, Mesh, Origin, Project, Shape, Spanned, Table, Uniforms, checked_size};
use crate::diagnostic::Diagnostic;
use crate::files::Reader;

pub const MAX_PASSES: usize = 1000;
const MAX_RESOURCES: usize = 10_000;
const MAX_SHAPE_VERTICES: u32 = 10_000_000;

/// What was opened, and where its values are kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProjectPaths {
    pub project: PathBuf,
    /// A shader that was opened by itself. Its project need not exist yet.
    pub shader: Option<PathBuf>,
    /// The files that were named after it: pictures, a model, a vertex shader.
    pub others: Vec<PathBuf>,
    /// Which shader, of a file that holds several.
    pub choice: Option<String>,
}

impl ProjectPaths {
    /// The project file that a folder stands for.
    pub const IN_FOLDER: &str = "project.toml";

    pub fn of(path: &Path) -> Self {
        if path.is_dir() {
            Self { project: path.join(Self::IN_FOLDER), ..Self::default() }
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            Self { project: path.to_owned(), ..Self::default() }
        } else {
            Self { project: path.with_added_extension("toml"), shader: Some(path.to_owned()), ..Self::default() }
        }
    }

    pub fn opened(&self) -> &Path {
        self.shader.as_ref().unwrap_or(&self.project)
    }

    /// Reads a project file that imports nothing.
    pub fn read_own(&self, origin: Origin, reader: &mut Reader) -> Result<Project, Diagnostic> {
        let project = Project::read(origin, reader)?;
        let draws = |shader: &PathBuf| {
            project
                .passes
                .iter()
                .flat_map(|pass| pass.stages.values())
                .any(|stage| stage.path.canonicalize().ok() == shader.canonicalize().ok())
        };
        let fault = match &self.shader {
            Some(shader) if !draws(shader) => {
                format!("this is the project of `{}`, but no pass draws that", shader.display())
            }
            _ if !self.others.is_empty() || self.choice.is_some() => {
                "this project says what is drawn, so it takes no other files and no `--shader`; \
                 to use them, begin it with `import`"
                    .into()
            }
            _ => return Ok(project),
        };
        Err(project.origin.start().error(fault))
    }
}

impl Project {
    /// What a project file asks for, found without reading any other file.
    pub fn size_in(source: &crate::diagnostic::Source) -> Option<glam::UVec2> {
        #[derive(Deserialize)]
        struct Sized {
            size: [i64; 2],
        }
        let Sized { size: [width, height] } = toml::from_str(&source.text).ok()?;
        checked_size(width, height, super::MAX_SIDE).ok()
    }

    pub fn read(origin: Origin, reader: &mut Reader) -> Result<Self, Diagnostic> {
        origin.tables()?.resolve(origin, reader)
    }
}

// Dialects fill in the same tables. A doc comment here would show in the schema.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectFile {
    /// The picture's width and height.
    pub size: Option<Spanned<Vec<i64>>>,
    /// In seconds. The clock loops here, and a video is this long unless another length is given.
    pub duration: Option<Spanned<f64>>,
    /// Multisampling of the screen.
    pub samples: Option<Spanned<u32>>,
    /// The target whose pixels are samples to be heard.
    pub sound: Option<Spanned<String>>,
    // `Import` reads these two first. They are listed here for their errors and for the schema.
    /// Another tool's file that this project builds on, and the files that go with it.
    pub import: Option<super::pass::Names>,
    /// Which shader of a Shadertoy export.
    pub shader: Option<String>,
    /// More folders to search for includes.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub include: Vec<Spanned<String>>,
    /// For every pass: a value, a control, or the name of a source or a resource.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub uniforms: UniformsTable,
    /// Passes run in the order written.
    #[serde(default, deserialize_with = "pass_list", skip_serializing_if = "super::is_default")]
    pub pass: Vec<Spanned<PassTable>>,
    /// Images, video, sound and patterns, by the names of their samplers.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub texture: BTreeMap<Spanned<String>, TextureTable>,
    /// Pictures that passes draw into and read.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub target: BTreeMap<Spanned<String>, TargetTable>,
    /// Storage buffers, by the names of their blocks.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub buffer: BTreeMap<Spanned<String>, Buffer>,
    /// The controller that tunes each component of a uniform.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub midi: UniformsTable,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub mesh: BTreeMap<Spanned<String>, MeshTable>,
    /// The mouse moves the one named `main`.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub camera: BTreeMap<Spanned<String>, CameraTable>,
    /// Named sets of values, for the panel and for `--snapshot`.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub snapshot: BTreeMap<Spanned<String>, super::Snapshot>,
    /// The pictures that `shaderpad test` compares.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub test: Vec<Spanned<super::case::CaseTable>>,
}

fn pass_list<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Spanned<PassTable>>, D::Error> {
    struct List;
    impl<'de> serde::de::Visitor<'de> for List {
        type Value = Vec<Spanned<PassTable>>;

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
    /// Each pass's name: its own, else its default, numbered if that is taken.
    pub fn pass_names(&self, origin: &Origin) -> Result<Vec<String>, Diagnostic> {
        if let Some(extra) = self.pass.get(MAX_PASSES) {
            return Err(origin.error(extra, format!("a project may have at most {MAX_PASSES} passes")));
        }
        let mut taken = HashSet::new();
        for name in self.pass.iter().filter_map(|pass| pass.get_ref().name.as_ref()) {
            if !taken.insert(name.get_ref().clone()) {
                return Err(origin.error(name, format!("another pass is named `{name}`")));
            }
        }
        let name = |pass: &Spanned<PassTable>| {
            let stem = pass
                .get_ref()
                .default_name()
                .ok_or_else(|| origin.error(pass, "a pass needs a `fragment` or `compute` key, or meshes to `draw`"))?;
            let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
            let own = pass.get_ref().name.as_ref().map(|name| name.get_ref().clone());
            Ok(own.or_else(|| candidates.find(|name| taken.insert(name.clone()))).unwrap_or_default())
        };
        self.pass.iter().map(name).collect()
    }

    /// What `table` holds now. `None` if its owner is gone.
    pub fn written(&self, table: &Table, pass_names: &[String], origin: &Origin) -> Option<Uniforms> {
        Some(match table {
            Table::Uniforms => Uniforms::of_table(&self.uniforms, origin),
            Table::Constants(_) => return None,
            Table::Midi => Uniforms::of_table(&self.midi, origin),
            Table::Snapshots => Uniforms::default(),
            Table::Defines(name) => pass_names.contains(name).then(Uniforms::default)?,
            Table::PassUniforms(name) => Uniforms::of_table(
                &self.pass[pass_names.iter().position(|known| known == name)?].get_ref().uniforms,
                origin,
            ),
            Table::MeshUniforms(name) => Uniforms::of_table(&self.mesh.get(name.as_str())?.uniforms, origin),
            Table::Mesh(name) => self.mesh.get(name.as_str())?.written(),
            Table::Camera(name) => self.camera.get(name.as_str()).map(CameraTable::written).unwrap_or_default(),
        })
    }

    fn meshes(&self, passes: &[super::Pass], origin: &Origin) -> Result<BTreeMap<String, Mesh>, Diagnostic> {
        let moving = passes.iter().filter(|pass| pass.stages.keys().any(|&kind| kind != super::StageKind::Fragment));
        let moved: HashSet<_> = moving.flat_map(|pass| pass.draw.iter().flatten()).collect();
        let mut meshes =
            resolve_each(&self.mesh, |name, mesh| mesh.resolve(name, self, moved.contains(name.get_ref()), origin))?;
        for (name, mesh) in &mut meshes {
            let drawing = passes.iter().filter(|pass| pass.draw.as_ref().is_some_and(|drawn| drawn.contains(name)));
            mesh.add_bitangents_for(
                drawing.filter_map(|pass| pass.stages.get(&super::StageKind::Vertex)).map(Arc::as_ref),
            );
        }
        let mut vertices = 0;
        for mesh in meshes.values() {
            let Shape::Primitive(primitive, segments, _) = *mesh.shape.get_ref() else { continue };
            vertices += primitive.vertices(segments);
            if vertices > MAX_SHAPE_VERTICES {
                return Err(origin.error(
                    &mesh.shape,
                    format!("a project's shapes may have at most {MAX_SHAPE_VERTICES} vertices in all, and this makes {vertices}; lower `segments`"),
                ));
            }
        }
        Ok(meshes)
    }

    pub fn resolve(&self, origin: Origin, reader: &mut Reader) -> Result<Project, Diagnostic> {
        if self.pass.is_empty() {
            return Err(origin
                .start()
                .error("the project has no pass; add `[[pass]]` and `fragment = \"shader.frag\"`"));
        }
        let mut taken = HashSet::new();
        for name in self.texture.keys().chain(self.target.keys()).chain(self.buffer.keys()) {
            if taken.len() == MAX_RESOURCES {
                return Err(origin
                    .error(name, format!("a project may have at most {MAX_RESOURCES} textures, targets and buffers")));
            }
            let owner = if Builtin::reserves(name.get_ref()) {
                "a built-in source"
            } else if !taken.insert(name) {
                "another texture, target or buffer"
            } else {
                continue;
            };
            return Err(origin.error(name, format!("`{name}` is the name of {owner}; choose another")));
        }
        let targets = resolve_each(&self.target, |name, target| target.resolve(name, &origin))?;
        let passes = self
            .pass
            .iter()
            .zip(self.pass_names(&origin)?)
            .map(|(table, name)| table.get_ref().resolve((name, origin.span(table)), self, &origin, reader));
        let passes = passes.collect::<Result<Vec<_>, _>>()?;
        Ok(Project {
            size: origin.picture_size(&self.size)?,
            duration: origin.within(&self.duration, 0.001, 1e6)?,
            lifts_constants: false,
            snapshots: resolve_each(&self.snapshot, |_, snapshot| Ok(snapshot.clone()))?,
            cases: super::case::resolve(&self.test, &origin)?,
            include: self.include.iter().map(|name| origin.path(name)).collect::<Result<_, _>>()?,
            uniforms: Uniforms::of_table(&self.uniforms, &origin),
            samples: origin.samples(&self.samples)?,
            sound: self.sound.as_ref().map(|name| origin.known(name, "target", &self.target)).transpose()?,
            textures: resolve_each(&self.texture, |name, texture| texture.resolve(name, &origin))?,
            targets,
            buffers: resolve_each(&self.buffer, |name, buffer| buffer.checked(name, &origin))?,
            midi: Uniforms::of_table(&self.midi, &origin),
            meshes: self.meshes(&passes, &origin)?,
            passes,
            cameras: resolve_each(&self.camera, |_, camera| camera.resolve(&origin))?,
            origin,
        })
    }
}

fn resolve_each<T, U>(
    tables: &BTreeMap<Spanned<String>, T>,
    resolve: impl Fn(&Spanned<String>, &T) -> Result<U, Diagnostic>,
) -> Result<BTreeMap<String, U>, Diagnostic> {
    tables.iter().map(|(name, table)| Ok((name.get_ref().clone(), resolve(name, table)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Project, Diagnostic> {
        Project::read(
            Origin::of(crate::diagnostic::Source::new("p/a.toml", text)),
            &mut Reader::in_memory(&[("p/s/x.frag", "code")]),
        )
    }

    const PASS: &str = "[[pass]]\nfragment = 's\\x.frag'\n";

    #[test]
    fn passes_get_distinct_names_and_paths_follow_the_project() {
        let project = read(&format!("include = ['lib']\n{PASS}{PASS}{PASS}name = 'x-2'")).unwrap();
        assert_eq!(project.passes.iter().map(|pass| &pass.name).collect::<Vec<_>>(), ["x", "x-3", "x-2"]);
        assert_eq!(project.passes[0].stages[&crate::project::StageKind::Fragment].text, "code");
        assert_eq!(project.include, [Path::new("p/lib")]);
    }

    #[test]
    fn faults_are_placed_and_explained() {
        for (text, location, ending) in [
            ("[[pass]]\nfragmnet = 'a'", "2:1", "unknown key `fragmnet`; did you mean `fragment`?"),
            ("[[pass]]\nname = 'a'", "1:1", "needs a `fragment` or `compute` key, or meshes to `draw`"),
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
            (
                "[[pass]]\ndraw = ['bal']\n[mesh.ball]\nkind = 'sphere'",
                "2:9",
                "there is no mesh named `bal`; did you mean `ball`?",
            ),
            (&format!("{PASS}[mesh.m]\nkind = 'cube'\nrows = 2"), "5:8", "`rows` is only for meshes of kind `lines`"),
            (&format!("{PASS}[mesh.m]\nkind = 'model'"), "4:8", "a model needs a `file` key"),
            (
                &format!("{PASS}[mesh.m]\nkind = 'sprites'\n[[mesh.m.sprite]]\ntexture = 't'"),
                "6:11",
                "describe it under `[texture.NAME]`",
            ),
            (
                &format!("{PASS}[mesh.m]\nkind = 'sprites'\n[[mesh.m.sprite]]\nscatter.count = 9000000"),
                "5:1",
                "limit of 8000000 sprites",
            ),
            (&format!("{PASS}[camera.c]\neye = [1, 1]\nlook_at = [1, 1, 0]"), "4:7", "at another place than `look_at`"),
            (&format!("{PASS}[texture.time]\nfile = 'a'"), "3:10", "choose another"),
            ("", "1:1", "`fragment = \"shader.frag\"`"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.message.ends_with(ending), "{error}");
            assert_eq!(error.location().unwrap(), format!("p/a.toml:{location}"), "{error}");
        }
    }
}
