//! Asks all that may speak of a uniform, in order of rank.

use std::collections::HashMap;

use glam::Vec4;

use super::bind::{Linked, PictureFeed, Sources, root};
use super::control::Control;
use super::resources::GpuPicture;
use super::sources;
use crate::diagnostic::{Diagnostic, Span, suggestion};
use crate::gl::Uniform;
use crate::glsl::{Declaration, Scalar, Type};
use crate::mesh::Kind;
use crate::project::{Builtin, Entry, Hints, Setting, Shape, Slot, Table, Uniforms, Value, Wrap, split_element};

pub enum Resolved {
    /// With the camera, if one is named.
    Source(Builtin, Option<usize>),
    Picture(PictureFeed),
    Constant(Value),
    Control(Control),
}

pub struct Layers<'a> {
    sources: &'a Sources<'a>,
    linked: &'a Linked<'a>,
    set_for_pass: Uniforms,
    set_for_all: Uniforms,
    comments: Uniforms,
    /// Variables whose comments have a slip in them.
    slipped: Vec<&'a str>,
    /// Each declaration, with its place in the order.
    declarations: HashMap<&'a str, (usize, &'a Declaration)>,
}

impl Sources<'_> {
    /// What a string in the project stands for.
    pub fn named(&self, name: &str) -> Result<Resolved, String> {
        let of_camera = || {
            let (camera, source) = name.rsplit_once('.')?;
            let source = Builtin::named(source)
                .filter(|source| matches!(source, Builtin::View | Builtin::Projection | Builtin::Eye))?;
            Some(Resolved::Source(source, Some(self.scene.camera_named(camera)?)))
        };
        let texture = || {
            self.textures
                .get(name)
                .map(|picture| Resolved::Picture(PictureFeed { picture: picture.clone(), by_part: false, wrap: None }))
        };
        Builtin::named(name)
            .map(|source| Resolved::Source(source, None))
            .or_else(texture)
            .or_else(of_camera)
            .ok_or_else(|| {
                let cameras: Vec<_> = self
                    .scene
                    .cameras
                    .iter()
                    .flat_map(|rig| ["view", "projection", "eye"].map(|source| format!("{}.{source}", rig.name)))
                    .collect();
                let known: Vec<_> =
                    self.textures.keys().chain(&cameras).map(String::as_str).chain(Builtin::names()).collect();
                let advice = if name.parse::<f64>().is_ok() {
                    "; write a number without quotes".into()
                } else {
                    suggestion(name, &known)
                };
                format!("there is no source or texture named `{name}`{advice}")
            })
    }
}

impl<'a> Layers<'a> {
    pub fn new(sources: &'a Sources<'a>, linked: &'a Linked<'a>, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let set_for = |table: Table| {
            let sets = sources.overrides.iter().filter(|set| set.slot.table == table);
            Uniforms(
                sets.map(|set| (set.slot.name.clone(), Entry { setting: set.setting.clone(), span: None })).collect(),
            )
        };
        let (mut comments, mut slipped, mut declarations) = (Uniforms::default(), Vec::new(), HashMap::new());
        for (order, declaration) in linked.stages.iter().flat_map(|stage| &stage.declarations).enumerate() {
            declarations.entry(declaration.name.as_str()).or_insert((order, declaration));
            match declaration.comment.as_ref().map_or(Ok(None), Hints::from_comment) {
                Ok(None) => {}
                Ok(Some(hints)) => {
                    let entry = Entry { setting: Setting::Control(hints), span: Some(declaration.span.clone()) };
                    diagnostics.extend(
                        super::unused::wrong_shape(&declaration.name, std::slice::from_ref(linked))
                            .map(|message| entry.error(message)),
                    );
                    comments.0.insert(declaration.name.clone(), entry);
                }
                Err(warning) => {
                    diagnostics.push(warning);
                    slipped.push(declaration.name.as_str());
                }
            }
        }
        let (set_for_pass, set_for_all) =
            (set_for(Table::PassUniforms(linked.pass.name.clone())), set_for(Table::Uniforms));
        Self { sources, linked, set_for_pass, set_for_all, comments, slipped, declarations }
    }

    pub fn order(&self, name: &str) -> usize {
        self.declarations.get(root(name)).map_or(usize::MAX, |found| found.0)
    }

    pub fn place(&self, name: &str) -> Span {
        self.linked
            .stages
            .iter()
            .find_map(|stage| stage.find(root(name)))
            .unwrap_or_else(|| self.sources.project.origin.start())
    }

    /// The command line and the project, each with the table in which a value from it is saved.
    fn own(&self) -> impl Iterator<Item = (&Uniforms, Option<Table>)> {
        let Linked { pass, mesh, .. } = self.linked;
        let of_pass = || Some(Table::PassUniforms(pass.name.clone()));
        let of_mesh = mesh.map(|(name, mesh)| (&mesh.uniforms, Some(Table::MeshUniforms(name.into()))));
        [(&self.set_for_pass, of_pass()), (&self.set_for_all, None)]
            .into_iter()
            .chain(of_mesh)
            .chain([(&pass.uniforms, of_pass()), (&self.sources.project.uniforms, None)])
    }

    pub fn resolve(&self, uniform: &Uniform) -> Result<Resolved, Diagnostic> {
        let Uniform { name, kind, .. } = uniform;
        match self.own().find_map(|(layer, _)| layer.about(name).next()) {
            Some((entry @ Entry { setting: Setting::Name(source), .. }, _)) => {
                self.named(source, uniform).map_err(|message| entry.error(message))
            }
            Some((entry, _)) if uniform.sampler => {
                Err(entry.error(format!("`{name}` is a sampler2D, and needs the name of a texture")))
            }
            None if uniform.sampler => self.matching_picture(name).map(Resolved::Picture),
            Some(_) => self.control(uniform),
            None => match Builtin::matching(name).filter(|&source| sources::misfit(source, *kind).is_none()) {
                Some(source) => Ok(Resolved::Source(source, None)),
                None => self.fact(name).map_or_else(|| self.control(uniform), |value| Ok(Resolved::Constant(value))),
            },
        }
    }

    fn named(&self, source: &str, Uniform { name, kind, sampler, .. }: &Uniform) -> Result<Resolved, String> {
        let resolved = self.sources.named(source)?;
        let wanted = match resolved {
            Resolved::Source(builtin, _) => sources::misfit(builtin, *kind).or(sampler.then_some("a number")),
            _ => (!sampler).then_some("a sampler2D"),
        };
        let kind = if *sampler { "sampler2D".into() } else { kind.to_string() };
        wanted.map_or(Ok(resolved), |wanted| Err(format!("`{name}` has type {kind}, but `{source}` needs {wanted}")))
    }

    /// The project's texture that the mesh names for this sampler.
    fn mesh_texture(&self, sampler: &str) -> Option<&GpuPicture> {
        let (_, mesh) = self.linked.mesh?;
        self.sources.textures.get(if sampler == "uSeaTexture" { &mesh.sea_texture } else { &mesh.texture }.as_ref()?)
    }

    fn matching_picture(&self, name: &str) -> Result<PictureFeed, Diagnostic> {
        let (kind, of_own_name) = (self.linked.gpu.mesh.kind, self.sources.textures.get(name));
        if name == "uTexture" || name == "uSeaTexture" && kind == Kind::Terrain {
            let chosen = self.mesh_texture(name);
            let sprites = self.linked.gpu.mesh.sprite_of(0).is_some();
            let wrap = if sprites { Some(Wrap::Clamp) } else { (kind == Kind::Terrain).then_some(Wrap::Repeat) };
            return Ok(PictureFeed {
                picture: chosen.or(of_own_name).unwrap_or(self.sources.white).clone(),
                by_part: sprites || chosen.is_none(),
                wrap,
            });
        }
        of_own_name.map(|picture| PictureFeed { picture: picture.clone(), by_part: false, wrap: None }).ok_or_else(
            || {
                let known: Vec<_> = self.sources.textures.keys().map(String::as_str).collect();
                let advice = if known.is_empty() {
                    format!("; add `[texture.{name}]` with a `file` to a project")
                } else {
                    suggestion(name, &known)
                };
                self.place(name).error(format!("there is no texture for `{name}`{advice}"))
            },
        )
    }

    /// What a mesh tells its shaders about itself.
    fn fact(&self, name: &str) -> Option<Value> {
        let (_, mesh) = self.linked.mesh?;
        let color = |color: Vec4| color.as_dvec4().to_array().to_vec();
        Some(match (name, mesh.shape.get_ref()) {
            ("uPointCount", Shape::Points(count)) => vec![(*count).into()],
            ("uMeshColor", Shape::Points(_)) => color(mesh.color.unwrap_or(Vec4::ONE)),
            ("uSeaLevel", Shape::Terrain(terrain)) => vec![terrain.sea_level.into()],
            ("uPeak", Shape::Terrain(_)) => vec![self.linked.gpu.mesh.bounds?.max.y.into()],
            ("uTextureMean" | "uSeaTextureMean", Shape::Terrain(_)) => color(
                self.mesh_texture(name.trim_end_matches("Mean")).map_or(Vec4::ONE, |texture| texture.picture.mean()),
            ),
            _ => return None,
        })
    }

    fn control(&self, uniform: &Uniform) -> Result<Resolved, Diagnostic> {
        let Uniform { name, kind, .. } = uniform;
        let (mut merged, mut home) = (Hints::default(), None);
        for (layer, table) in self.own().chain([(&self.comments, None)]) {
            for (entry, element) in layer.about(name) {
                let Setting::Control(hints) = &entry.setting else { continue };
                if let Some(value) = hints.value.as_ref().filter(|_| merged.value.is_none()) {
                    merged.value = self.fit(value, uniform, element).map_err(|message| entry.error(message))?;
                }
                home = home.or(table.clone().filter(|_| hints.value.is_some()));
                merged.range = merged.range.or(hints.range);
                merged.color = merged.color.or(hints.color);
            }
        }
        let named_as_color =
            ["color", "colour", "tint", "albedo"].iter().any(|word| name.to_lowercase().contains(word));
        let can_be_color = [3, 4].map(|rows| Type::vector(Scalar::Float, rows)).contains(kind);
        Ok(Resolved::Control(Control {
            slot: Slot { table: home.unwrap_or(Table::Uniforms), name: name.clone() },
            kind: *kind,
            base: merged
                .value
                .as_ref()
                .unwrap_or(&uniform.initial)
                .iter()
                .map(|&number| Control::nearest(*kind, number))
                .collect(),
            range: merged.range,
            color: can_be_color && merged.color.unwrap_or(named_as_color),
            written: None,
            derived: merged.value.is_none() && self.slipped.contains(&root(name)),
            passes: Vec::new(),
        }))
    }

    /// The uniform's part of `value`, which is for its whole array if `element` is given. A list may stop short.
    fn fit(
        &self,
        value: &[f64],
        Uniform { name, kind, .. }: &Uniform,
        element: Option<usize>,
    ) -> Result<Option<Value>, String> {
        let (count, given) = (kind.components(), value.len());
        let numbers = if count == 1 { "1 number".into() } else { format!("{count} numbers") };
        let array = split_element(name).map_or("", |(array, _)| array);
        // The driver's own count leaves out unused elements at the end.
        let length = self.declarations.get(array).and_then(|(_, declaration)| declaration.length);
        match (element, length) {
            (None, _) if given != count => {
                return Err(format!("`{name}` has type {kind}, which takes {numbers}, not {given}"));
            }
            (Some(_), _) if given % count != 0 => {
                return Err(format!(
                    "`{array}` is an array of {kind}, which takes {numbers} for each element, not {given} in all"
                ));
            }
            (Some(_), Some(length)) if given / count > length => {
                return Err(format!("`{array}` has {length} elements, not {}", given / count));
            }
            _ => {}
        }
        let Some(part) = value.chunks(count).nth(element.unwrap_or(0)) else { return Ok(None) };
        match part.iter().find(|&&number| kind.scalar != Scalar::Float && Control::nearest(*kind, number) != number) {
            Some(number) => Err(format!("`{name}` has type {kind}, which cannot hold {number}")),
            None => Ok(Some(part.to_vec())),
        }
    }
}
