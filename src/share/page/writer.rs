//! Gathers a page's data while its passes are written.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};

use super::binary::Binary;
use crate::diagnostic::Diagnostic;
use crate::render::Pipeline;
use crate::share::BuiltProject;

pub struct Writer<'a> {
    pub built: &'a BuiltProject<'a>,
    pub pipeline: &'a Pipeline,
    /// The modules of the player that the page needs.
    pub modules: BTreeSet<&'static str>,
    /// Those of WebGL that it cannot do without.
    pub extensions: BTreeSet<&'static str>,
    pub notes: Vec<Diagnostic>,
    /// Each of these three is known by the address of what it was made of.
    pub programs: Table<usize>,
    pub meshes: Table<usize>,
    pub textures: Table<usize>,
    /// By the mesh's address, the attribute's name, and the type that the shader needs.
    pub buffers: Table<(usize, String, &'static str)>,
    /// By a hash of their bytes.
    pub files: Table<u64>,
    pub binary: Binary,
    /// The new names of what GLSL ES has a keyword or a function for, each after its program's address.
    pub renamed: BTreeSet<(usize, String)>,
    /// The targets that are sampled with mipmaps.
    pub mipmapped: BTreeSet<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(built: &'a BuiltProject<'a>) -> Self {
        Self {
            built,
            pipeline: built.pipeline,
            modules: BTreeSet::from(["panel"]),
            extensions: BTreeSet::new(),
            notes: Vec::new(),
            programs: Table::default(),
            meshes: Table::default(),
            textures: Table::default(),
            buffers: Table::default(),
            files: Table::default(),
            binary: Binary::default(),
            renamed: BTreeSet::new(),
            mipmapped: BTreeSet::new(),
        }
    }

    pub fn note(&mut self, note: Diagnostic) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds bytes that the page inflates. Returns their start and their length.
    pub fn bytes(&mut self, bytes: &[u8]) -> Json {
        self.modules.insert("binary");
        json!([self.binary.add(bytes, None), bytes.len()])
    }

    /// Like [`Self::bytes`], for rows that resemble the one before. Their differences deflate to about half the size.
    pub fn rows(&mut self, bytes: &[u8], stride: usize) -> Json {
        self.modules.insert("binary");
        json!([self.binary.add(bytes, Some(stride)), bytes.len()])
    }

    /// Adds a file that has a compression of its own. Returns its index.
    pub fn file(&mut self, bytes: &[u8]) -> usize {
        self.modules.insert("binary");
        let key = crate::graph::hash(bytes);
        self.files.index(&key).unwrap_or_else(|| self.files.add(key, STANDARD.encode(bytes).into()))
    }
}

/// A list in which each thing is written once.
pub struct Table<K> {
    pub list: Vec<Json>,
    indices: HashMap<K, usize>,
}

impl<K> Default for Table<K> {
    fn default() -> Self {
        Self { list: Vec::new(), indices: HashMap::new() }
    }
}

impl<K: Eq + Hash> Table<K> {
    pub fn index(&self, key: &K) -> Option<usize> {
        self.indices.get(key).copied()
    }

    pub fn add(&mut self, key: K, value: Json) -> usize {
        self.indices.insert(key, self.list.len());
        self.list.push(value);
        self.list.len() - 1
    }
}

/// The name of a WebGL constant, for a value whose name in a project is the same in lower case.
pub fn constant(value: impl serde::Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_uppercase()
}
