//! Keeps what was made from large files until their content, or the recipe, changes.

use std::collections::HashMap;
use std::path::PathBuf;

use super::blobs::{Blobs, Fingerprint};

struct Made<Recipe, Value> {
    recipe: Recipe,
    files: Vec<(PathBuf, Fingerprint)>,
    value: Value,
}

pub struct Cache<Recipe, Value> {
    by_name: HashMap<String, Made<Recipe, Value>>,
    /// What the last good build used, where a later one that failed made something else.
    displaced: HashMap<String, Made<Recipe, Value>>,
    /// How many times a value had to be made.
    pub misses: usize,
}

impl<Recipe, Value> Default for Cache<Recipe, Value> {
    fn default() -> Self {
        Self { by_name: HashMap::new(), displaced: HashMap::new(), misses: 0 }
    }
}

impl<Recipe: PartialEq, Value: Clone> Cache<Recipe, Value> {
    /// A failure keeps the earlier value, since the next save may need it again.
    pub fn get<E>(
        &mut self,
        name: &str,
        recipe: Recipe,
        blobs: &mut Blobs,
        make: impl FnOnce(&mut Blobs) -> Result<Value, E>,
    ) -> Result<Value, E> {
        let mut current = |made: &Made<_, _>| {
            made.recipe == recipe && made.files.iter().all(|(path, then)| blobs.fingerprint(path) == then)
        };
        if self.displaced.get(name).is_some_and(&mut current) {
            self.by_name.extend(self.displaced.remove_entry(name));
        }
        if let Some(made) = self.by_name.get(name).filter(|made| current(made)) {
            return Ok(made.value.clone());
        }
        self.misses += 1;
        let first = blobs.asked.len();
        let value = make(blobs)?;
        let made = Made { recipe, files: blobs.asked[first..].to_vec(), value: value.clone() };
        if let Some(earlier) = self.by_name.insert(name.to_owned(), made) {
            self.displaced.entry(name.to_owned()).or_insert(earlier);
        }
        Ok(value)
    }

    /// A build that is not `good` drops nothing, or a typing mistake would lose a buffer's content.
    pub fn settle(&mut self, good: bool, keep: impl Fn(&str) -> bool) {
        if good {
            self.displaced.clear();
            self.by_name.retain(|name, _| keep(name));
        }
    }
}
