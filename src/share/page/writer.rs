//! Gathers a page's data while its passes are written.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::{Value as Json, json};

use crate::diagnostic::Diagnostic;
use crate::render::Pipeline;
use crate::share::BuiltProject;

pub struct Writer<'a> {
    pub built: &'a BuiltProject<'a>,
    pub pipeline: &'a Pipeline,
    /// The modules of the player that the page needs.
    pub parts: BTreeSet<&'static str>,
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
            parts: BTreeSet::from(["panel"]),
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
        self.parts.insert("binary");
        let start = self.binary.bytes.len().next_multiple_of(4);
        self.binary.bytes.resize(start, 0);
        self.binary.bytes.extend_from_slice(bytes);
        json!([start, bytes.len()])
    }

    /// Like [`Self::bytes`], for rows that resemble the one before. Their differences deflate to about half the size.
    pub fn rows(&mut self, bytes: &[u8], stride: usize) -> Json {
        let written = self.bytes(bytes);
        let start = self.binary.bytes.len() - bytes.len();
        for (byte, earlier) in self.binary.bytes[start + stride.min(bytes.len())..].iter_mut().zip(bytes) {
            *byte = byte.wrapping_sub(*earlier);
        }
        self.binary.differences.push([start, bytes.len(), stride]);
        written
    }

    /// Adds a file that has a compression of its own. Returns its index.
    pub fn file(&mut self, bytes: &[u8]) -> usize {
        self.parts.insert("binary");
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

/// All vertices, texels and samples that no browser could decode from their files.
#[derive(Default)]
pub struct Binary {
    bytes: Vec<u8>,
    /// The start, the length and the stride of each run that is stored as differences.
    pub differences: Vec<[usize; 3]>,
}

impl Binary {
    pub fn deflated(&self) -> Vec<u8> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&self.bytes).and_then(|()| encoder.finish()).expect("a vector takes any bytes")
    }
}

/// The name of a WebGL constant, for a value whose name in a project is the same in lower case.
pub fn constant(value: impl serde::Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_uppercase()
}
