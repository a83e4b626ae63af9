//! Finds the texture, target or buffer for each sampler, image and block, and checks that it fits.

use super::feeds::{BindingScope, Feed, LinkedDraw, Provider, TextureBinding};
use super::uniforms::UniformResolver;
use crate::diagnostic::{Diagnostic, suggestion};
use crate::gl::Block;
use crate::glsl::{Access, Global, Opaque, Scalar, Usage};
use crate::input::Playback;
use crate::mesh::MeshClass;
use crate::project::{Dimension, Entry, Filter, Format, Sampler, Sampling, Setting, Storage, Wrap};
use crate::render::program::root;

impl BindingScope<'_> {
    /// A texture, a target or a buffer.
    pub fn resource(&self, name: &str) -> Option<Provider> {
        let texture = self.textures.get(name).map(|texture| Provider::Texture(texture.clone()));
        texture.or_else(|| self.graph_resources.named.get(name).map(|&index| Provider::Graph(index)))
    }

    /// The texture or target whose size this names, as `photo.size` does.
    pub fn measured(&self, name: &str) -> Option<Provider> {
        self.resource(name.strip_suffix(".size")?).filter(|provider| self.layout_of(provider).is_some())
    }

    /// The playback property that this names, as `film.time` does. It is 0 for what does not play.
    pub fn playback(&self, name: &str) -> Option<Feed> {
        let (resource, fact) = name.rsplit_once('.')?;
        let fact = Playback::named(fact)?;
        Some(match self.resource(resource)? {
            Provider::Texture(texture) if texture.changes_ever() => Feed::Playback(texture, fact),
            _ => Feed::Constant(vec![0.0]),
        })
    }

    pub fn texture_names(&self) -> impl Iterator<Item = &str> {
        self.textures.keys().chain(self.project.targets.keys()).map(String::as_str)
    }

    /// Its dimension, format and sample count. `None` for a buffer.
    fn layout_of(&self, provider: &Provider) -> Option<(Dimension, Format, u32)> {
        match provider {
            Provider::Texture(texture) => Some((texture.image.dimension, texture.image.format.stored(), 1)),
            Provider::Graph(resource) => self.graph_resources.all[*resource]
                .target()
                .map(|target| (target.dimension, target.format, target.samples)),
        }
    }
}

impl LinkedDraw<'_> {
    fn declarations(&self, name: &str) -> impl Iterator<Item = (&crate::glsl::Stage, &Global)> {
        let all = self.stages.iter().flat_map(|stage| stage.globals().iter().map(move |global| (stage, global)));
        all.filter(move |(_, global)| global.name == name)
    }

    /// What its stages may do to this image or storage block. One that is not found may be used in any way.
    pub fn access(&self, name: &str) -> Access {
        let each = self.declarations(name).map(|(stage, global)| stage.access(global));
        each.reduce(|a, b| a | b).unwrap_or(Access { reads: true, writes: true })
    }
}

impl UniformResolver<'_> {
    /// An error at the project's entry for `name` if there is one, else at its declaration.
    fn blame(&self, name: &str, entry: Option<&Entry>, message: String) -> Diagnostic {
        match entry {
            Some(entry) => entry.error(message),
            None => self.place(name).error(message),
        }
    }

    /// `entry` is what the project says of this sampler or image, if anything.
    pub fn texture(&self, name: &str, kind: Opaque, entry: Option<&Entry>) -> Result<TextureBinding, Diagnostic> {
        let fault = |message| self.blame(name, entry, message);
        let mut feed = TextureBinding {
            from: Provider::Texture(self.scope.white.clone()),
            by_part: false,
            map: None,
            sampler: Sampler::default(),
            usage: kind.usage,
            access: if kind.usage == Usage::Image {
                self.linked.access(root(name))
            } else {
                Access { reads: true, writes: false }
            },
            unit: 0,
        };
        let resource = match entry.map(|entry| &entry.setting) {
            Some(Setting::Name(resource)) => Some(resource.as_str()),
            Some(_) => return Err(fault(format!("`{name}` is a {kind}, and needs the name of a texture or a target"))),
            None => self.matching(name, &mut feed).map_err(fault)?,
        };
        if let Some(resource) = resource {
            let not_a_texture = || {
                self.scope
                    .named(resource)
                    .err()
                    .unwrap_or(format!("`{name}` has type {kind}, but `{resource}` needs a number"))
            };
            feed.from = self.scope.resource(resource).ok_or_else(not_a_texture).map_err(fault)?;
        }
        let label = resource.unwrap_or("the mesh's texture");
        let format = self.check_fit(name, kind, label, &feed).map_err(fault)?;
        let samplers = &self.linked.pass.samplers;
        if let Some(sampler) = [name, root(name), label].into_iter().find_map(|key| samplers.get(key)) {
            let given = *sampler.get_ref();
            // Every format suits `nearest`, so this checks only what the sampler changes.
            let filter = given.over(Sampling { filter: Filter::Nearest, ..Sampling::default() }).filter;
            filter.suits(format).map_err(|cause| self.scope.project.origin.error(sampler, cause))?;
            feed.sampler = Sampler { wrap: given.wrap.or(feed.sampler.wrap), ..given };
        }
        Ok(feed)
    }

    /// The name that the mesh gives for this sampler.
    pub fn mesh_texture(&self, sampler: &str) -> Option<&str> {
        let (_, mesh) = self.linked.mesh?;
        if sampler == "uSeaTexture" { &mesh.sea_texture } else { &mesh.texture }.as_deref()
    }

    /// The resource for a sampler that nothing names one for. `None` for the mesh's own texture, or white.
    fn matching<'a>(&'a self, name: &'a str, feed: &mut TextureBinding) -> Result<Option<&'a str>, String> {
        let mesh = &self.linked.gpu.mesh;
        let own_name = self.scope.resource(name).map(|_| name);
        if name == "uTexture"
            || self.reads_mesh_texture(name)
            || name == "uSeaTexture" && mesh.kind == MeshClass::Terrain
        {
            let chosen = self.mesh_texture(name);
            let sprites = mesh.sprite_of(0).is_some();
            feed.sampler.wrap =
                if sprites { Some(Wrap::Clamp) } else { (mesh.kind == MeshClass::Terrain).then_some(Wrap::Repeat) };
            feed.by_part = sprites || chosen.is_none();
            return Ok(chosen.or(own_name));
        }
        if own_name.is_none()
            && let Some(map) = self.material_map(name)
        {
            feed.map = Some(map);
            return Ok(None);
        }
        own_name.map(Some).ok_or_else(|| {
            let known: Vec<_> = self.scope.texture_names().collect();
            let key = toml_edit::Key::new(name);
            let advice = match known[..] {
                [] => format!("; add `[texture.{key}]` with a `file`, or `[target.{key}]`, to a project"),
                [first, ..] => {
                    let near = crate::diagnostic::nearest(name, known.iter().copied());
                    let naming = format!("; name one in `uniforms`, as in `{key} = \"{first}\"`");
                    near.map_or(naming, |_| suggestion(name, &known))
                }
            };
            format!("there is no texture for `{name}`{advice}")
        })
    }

    fn check_fit(&self, name: &str, kind: Opaque, label: &str, feed: &TextureBinding) -> Result<Format, String> {
        let Some((dimension, format, samples)) = self.scope.layout_of(&feed.from) else {
            return Err(format!(
                "`{name}` has type {kind}, but `{label}` is a buffer, which feeds a `buffer` or `uniform` block"
            ));
        };
        let usage = if kind.usage == Usage::Shadow && !format.is_depth() { Usage::Sampler } else { kind.usage };
        let fitting = Opaque { usage, scalar: Scalar::of(format), dimension };
        if fitting != kind {
            return Err(format!(
                "`{name}` has type {kind}, but `{label}` is {} of {format}; declare it as `{fitting}`",
                dimension.noun()
            ));
        }
        let words = self
            .linked
            .declarations(root(name))
            .flat_map(|(_, global)| global.words())
            .filter(|word| word.starts_with('r'));
        let declared = words.filter_map(|word| Format::named(word).ok()).find(|declared| *declared != format);
        Err(match declared {
            _ if kind.usage != Usage::Image => return Ok(format),
            _ if format.is_depth() || format.storage == Storage::Srgb8 || samples > 1 => {
                format!(
                    "`{label}` cannot be an image, as it has depth, sRGB or several samples; read it with a sampler"
                )
            }
            _ if feed.access.writes && feed.from.texture().is_some() => {
                format!("`{label}` is a texture, which cannot be written; make it `[target.{label}]`")
            }
            Some(declared) => format!(
                "`{name}` is declared as {declared}, but `{label}` is {format}; write `layout({})`, or change its `format`",
                format.gl_name()
            ),
            None => return Ok(format),
        })
    }

    /// The buffer for a block: the one that the project names, else the one of the block's or its instance's name.
    /// A uniform block needs none, as its members can be given values.
    pub fn buffer(&self, block: &Block) -> Result<Option<usize>, Diagnostic> {
        let name = block.name.as_str();
        let buffers = &self.scope.project.buffers;
        let declared = self.linked.declarations(root(name)).map(|(_, global)| global).next();
        let handle = declared.filter(|global| global.has_instance || block.storage && global.handles.len() == 1);
        let names: Vec<_> = std::iter::once(name).chain(handle.map(|global| global.handles[0].as_str())).collect();
        let entry = self.ranked_entries().find_map(|(entries, _)| names.iter().find_map(|name| entries.0.get(*name)));
        let entry = entry.filter(|entry| block.storage || matches!(entry.setting, Setting::Name(_)));
        let fault = |message| self.blame(name, entry, message);
        let known: Vec<_> = buffers.keys().map(String::as_str).collect();
        let advice = |typed| {
            if known.is_empty() {
                format!("; add `[buffer.{typed}]` with `bytes` to a project")
            } else {
                suggestion(typed, &known)
            }
        };
        let in_any_case = || known.iter().find(|known| known.eq_ignore_ascii_case(name));
        let resource = match entry.map(|entry| &entry.setting) {
            Some(Setting::Name(resource)) if buffers.contains_key(resource) => resource,
            Some(Setting::Name(resource)) => {
                return Err(fault(format!("there is no buffer named `{resource}`{}", advice(resource))));
            }
            Some(_) => return Err(fault(format!("`{name}` is a storage block, and needs the name of a buffer"))),
            None => match names.iter().find(|name| known.contains(name)).or_else(in_any_case) {
                Some(resource) => *resource,
                None if block.storage => return Err(fault(format!("there is no buffer for `{name}`{}", advice(name)))),
                None => return Ok(None),
            },
        };

        match self.scope.buffers[resource].length {
            length if length < block.least_bytes => Err(fault(format!(
                "`{name}` needs at least {} bytes, but `{resource}` has {length}; raise its `bytes`",
                block.least_bytes
            ))),
            length if block.storage && length > self.scope.storage_bytes => Err(fault(format!(
                "`{resource}` has {length} bytes, and this driver's limit for a storage block is {}; split it",
                self.scope.storage_bytes
            ))),
            _ => Ok(Some(self.scope.graph_resources.named[resource])),
        }
    }
}
