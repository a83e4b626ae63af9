//! Where a name is declared, and all the places that mean the same thing.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::index::{IndexedStage, Meaning, Occurrence};
use super::{FileView, IndexedShaderSet, is_users};
use crate::diagnostic::Span;
use crate::files::identity;
use crate::glsl::analysis::{NameKind, Referent};
use crate::glsl::{Stage, StageKind};
use crate::project::Pass;

/// Two names that are spelt alike mean the same thing if they have one of these in common. Numbers are indices.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    /// Declared at this offset of a user's file.
    Place(PathBuf, usize),
    /// Declared by GLSL, by a dialect or by shaderpad.
    Host,
    /// A project has one value for each uniform's name.
    Uniform {
        shader_set: usize,
    },
    Varying {
        shader_set: usize,
        pass: usize,
    },
    /// Stages that share a struct or a block must spell it alike.
    Member {
        shader_set: usize,
        owner: String,
    },
    /// A macro may be defined several times.
    Macro {
        shader_set: usize,
        stage: usize,
    },
}

/// How a variable or a block is tied to something outside its stage by its name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Linkage {
    Uniform,
    VertexInput,
    VaryingInput,
    VaryingOutput,
}

pub(super) struct Mention<'a> {
    pub shader_set: &'a IndexedShaderSet,
    pub view: FileView<'a>,
    pub occurrence: &'a Occurrence,
    pub identities: Vec<Identity>,
}

impl Mention<'_> {
    pub fn span(&self) -> Span {
        Span::new(self.view.source(), self.occurrence.bytes.clone())
    }

    fn place(&self) -> Identity {
        Identity::Place(self.view.identity().into(), self.occurrence.bytes.start)
    }
}

/// Of the name or the `#include` at this offset.
pub fn definitions(shader_set: &IndexedShaderSet, path: &Path, offset: usize) -> Vec<Span> {
    let mut found = Vec::new();
    for view in shader_set.views(path) {
        let is_here =
            |place: &Span| place.source.path == view.path() && (place.range.start..=place.range.end).contains(&offset);
        let included = view.stage().includes().iter().filter(|(place, _)| is_here(place));
        found.extend(included.map(|(_, file)| Span::new(file, 0..0)));
    }
    let is_live = shader_set.name_at(path, offset).is_some_and(|(_, occurrence)| occurrence.is_live);
    for view in shader_set.views(path) {
        let occurrences = view.occurrences_at(offset).iter().filter(|occurrence| occurrence.is_live == is_live);
        found.extend(occurrences.filter_map(|occurrence| definition(shader_set, view, occurrence)));
    }
    found.retain(|span| is_users(&span.source));
    without_repeats(found, |span| span)
}

fn definition(shader_set: &IndexedShaderSet, view: FileView, occurrence: &Occurrence) -> Option<Span> {
    let referent = match &occurrence.meaning {
        Meaning::Code(referent) => referent,
        Meaning::Macro(definition) => {
            return Some(view.indexed.macros()[(*definition)?].place.clone()).filter(|place| !place.range.is_empty());
        }
        Meaning::MacroParameter(bytes) => return Some(Span::new(view.source(), bytes.clone())),
    };
    let declared = view.indexed.written(referent.declaration?)?;
    if is_users(&declared.source) {
        return Some(declared);
    }
    // A dialect has declared it for a directive or a header.
    let name = view.text(&occurrence.bytes);
    let directive = view.stage().described_uniforms.iter().find(|uniform| uniform.name == name);
    let entry = || shader_set.project.as_ref()?.uniforms.0.get(name)?.span.clone();
    directive.map(|uniform| uniform.span.clone()).or_else(entry).filter(|span| !span.range.is_empty())
}

/// Each place once, in the order of the files, with whether it is a declaration.
pub fn references(shader_sets: &[&IndexedShaderSet], path: &Path, offset: usize) -> Vec<(Span, bool)> {
    let Some((all, first)) = namesakes(shader_sets, path, offset) else { return Vec::new() };
    let wanted: HashSet<_> = first.iter().flat_map(|&index| &all[index].identities).collect();
    let same = all.iter().filter(|mention| mention.identities.iter().any(|identity| wanted.contains(identity)));
    let own = same.filter(|mention| is_users(mention.view.source()));
    without_repeats(own.map(|mention| (mention.span(), mention.occurrence.is_declaration)).collect(), |(span, _)| span)
}

/// In the order of the files. Two paths may lead to one file.
pub(super) fn without_repeats<T>(mut all: Vec<T>, span: impl Fn(&T) -> &Span) -> Vec<T> {
    let paths: HashSet<_> = all.iter().map(|item| &span(item).source.path).collect();
    let identities: HashMap<_, _> = paths.into_iter().map(|path| (path.clone(), identity(path))).collect();
    let place = |item: &T| (&identities[&span(item).source.path], span(item).range.start);
    all.sort_by_key(place);
    all.dedup_by_key(|item| place(item));
    all
}

/// All that must keep one spelling with the name at this offset. A name in a macro or in a shared file may mean several
/// things, and each of those has other places.
pub(super) fn tied_to<'a>(shader_sets: &[&'a IndexedShaderSet], path: &Path, offset: usize) -> Vec<Mention<'a>> {
    let Some((all, mut pending)) = namesakes(shader_sets, path, offset) else { return Vec::new() };
    let ties = |mention: &Mention| mention.identities.iter().cloned().chain([mention.place()]).collect::<Vec<_>>();
    let mut by_identity: HashMap<Identity, Vec<usize>> = HashMap::default();
    for (index, mention) in all.iter().enumerate() {
        ties(mention).into_iter().for_each(|identity| by_identity.entry(identity).or_default().push(index));
    }
    let mut is_tied = vec![false; all.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_tied[index], true) {
            pending.extend(ties(&all[index]).iter().filter_map(|identity| by_identity.remove(identity)).flatten());
        }
    }
    all.into_iter().zip(is_tied).filter(|(_, is_tied)| *is_tied).map(|(mention, _)| mention).collect()
}

/// All names that are spelt as the one at this offset, and the indices of those that stand there.
fn namesakes<'a>(
    shader_sets: &[&'a IndexedShaderSet],
    path: &Path,
    offset: usize,
) -> Option<(Vec<Mention<'a>>, Vec<usize>)> {
    let (view, occurrence) = shader_sets.iter().find_map(|shader_set| shader_set.name_at(path, offset))?;
    let name = view.text(&occurrence.bytes);
    let mut all = Vec::new();
    for (shader_set_index, &shader_set) in shader_sets.iter().enumerate() {
        for (stage_index, indexed) in shader_set.stages.iter().enumerate() {
            let identifier = Identifier { shader_set, indexed, shader_set_index, stage_index, name };
            let files = indexed.stage.sources.iter().enumerate().filter(|(_, source)| source.text.contains(name));
            for view in files.map(|(file, _)| FileView { indexed, file }) {
                for occurrence in view.occurrences().iter().filter(|other| view.text(&other.bytes) == name) {
                    all.push(Mention {
                        shader_set,
                        view,
                        occurrence,
                        identities: identifier.identities(view, occurrence),
                    });
                }
            }
        }
    }
    let here = Identity::Place(view.identity().into(), occurrence.bytes.start);
    let first = (0..all.len()).filter(|&index| all[index].place() == here).collect();
    Some((all, first))
}

struct Identifier<'a> {
    shader_set: &'a IndexedShaderSet,
    indexed: &'a IndexedStage,
    shader_set_index: usize,
    stage_index: usize,
    name: &'a str,
}

impl Identifier<'_> {
    fn identities(&self, view: FileView, occurrence: &Occurrence) -> Vec<Identity> {
        match &occurrence.meaning {
            Meaning::Code(referent) => self.of_code(referent),
            Meaning::MacroParameter(bytes) => vec![self.place(Some(Span::new(view.source(), bytes.clone())))],
            Meaning::Macro(_) => {
                let definitions = self.indexed.macros().iter().filter(|known| known.name == self.name);
                let own = Identity::Macro { shader_set: self.shader_set_index, stage: self.stage_index };
                definitions.map(|known| self.place(Some(known.place.clone()))).chain([own]).collect()
            }
        }
    }

    fn of_code(&self, referent: &Referent) -> Vec<Identity> {
        let (stage, shader_set) = (&self.indexed.stage, self.shader_set_index);
        let Some(declaration) = referent.declaration else { return vec![Identity::Host] };
        if referent.kind == NameKind::Global && stage.described_uniforms.iter().any(|known| known.name == self.name) {
            return vec![Identity::Uniform { shader_set }];
        }
        let mut found = vec![self.place(self.indexed.written(declaration))];
        if referent.kind == NameKind::Function && !referent.is_certain {
            let overloads = self.indexed.index().declarations(self.name);
            let overloads = overloads.filter(|(_, other)| other.kind == NameKind::Function);
            found.extend(overloads.map(|(token, _)| self.place(self.indexed.written(token))));
        }
        match linkage(stage, referent) {
            Some(Linkage::Uniform) => found.push(Identity::Uniform { shader_set }),
            Some(Linkage::VaryingInput | Linkage::VaryingOutput) => {
                found.extend(passes_of(self.shader_set, stage).map(|(pass, _)| Identity::Varying { shader_set, pass }));
            }
            Some(Linkage::VertexInput) | None => {}
        }
        if matches!(referent.kind, NameKind::Field | NameKind::Struct)
            && let Some(holder) = stage.unit().global_at(declaration)
        {
            let owner = holder.kind.text(stage.code());
            if stage.globals().iter().any(|global| global.name == owner || global.type_name() == owner) {
                found.push(Identity::Member { shader_set, owner: owner.into() });
            }
        }
        found
    }

    /// The place of a macro that a dialect defines is empty.
    fn place(&self, span: Option<Span>) -> Identity {
        match span {
            Some(span) if is_users(&span.source) && !span.range.is_empty() => {
                Identity::Place(self.indexed.identity_of(&span.source).into(), span.range.start)
            }
            _ => Identity::Host,
        }
    }
}

pub(super) fn linkage(stage: &Stage, referent: &Referent) -> Option<Linkage> {
    if !matches!(referent.kind, NameKind::Global | NameKind::Block) {
        return None;
    }
    let token = referent.declaration?;
    let holder = stage.unit().global_at(token)?;
    let has = |qualifiers: &[&str]| holder.kind.has(stage.code(), qualifiers);
    let is_instance = holder.kind.members.is_some() && holder.names.iter().any(|declarator| declarator.name == token);
    if has(&["uniform", "buffer"]) {
        Some(Linkage::Uniform)
    } else if is_instance {
        None
    } else if has(&["in"]) {
        Some(if stage.kind == StageKind::Vertex { Linkage::VertexInput } else { Linkage::VaryingInput })
    } else {
        (has(&["out"]) && stage.kind != StageKind::Fragment).then_some(Linkage::VaryingOutput)
    }
}

/// The passes that use this stage, each after its index.
pub(super) fn passes_of<'a>(
    shader_set: &'a IndexedShaderSet,
    stage: &'a Stage,
) -> impl Iterator<Item = (usize, &'a Pass)> {
    let passes = shader_set.project.iter().flat_map(|project| project.passes.iter().enumerate());
    passes.filter(|(_, pass)| pass.stages.get(&stage.kind).is_some_and(|file| file.path == stage.sources[0].path))
}
