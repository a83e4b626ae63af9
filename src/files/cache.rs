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
    /// How many times a value had to be made.
    pub misses: usize,
}

impl<Recipe, Value> Default for Cache<Recipe, Value> {
    fn default() -> Self {
        Self { by_name: HashMap::new(), misses: 0 }
    }
}

impl<Recipe: PartialEq, Value: Clone> Cache<Recipe, Value> {
    /// A failure leaves the earlier value, for the save that undoes it.
    pub fn get<E>(
        &mut self,
        name: &str,
        recipe: Recipe,
        blobs: &mut Blobs,
        make: impl FnOnce(&mut Blobs) -> Result<Value, E>,
    ) -> Result<Value, E> {
        let current = |made: &&Made<_, _>| {
            made.recipe == recipe && made.files.iter().all(|(path, then)| blobs.fingerprint(path) == then)
        };
        if let Some(made) = self.by_name.get(name).filter(current) {
            return Ok(made.value.clone());
        }
        self.misses += 1;
        let first = blobs.asked.len();
        let value = make(blobs)?;
        self.by_name
            .insert(name.to_owned(), Made { recipe, files: blobs.asked[first..].to_vec(), value: value.clone() });
        Ok(value)
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.by_name.retain(|name, _| keep(name));
    }
}
