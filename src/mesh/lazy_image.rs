//! An image that is decoded only if a shader reads it. Most shaders read few of a model's maps.

use std::sync::{Arc, LazyLock};

use crate::asset::Texels;

/// `None` if the image turns out not to be what it was taken for.
pub type Decoded = Result<Option<Arc<Texels>>, String>;
type Decode = Box<dyn FnOnce() -> Decoded + Send>;

#[derive(Clone)]
pub struct LazyImage(Arc<LazyLock<Decoded, Decode>>);

impl LazyImage {
    pub fn new(decode: impl FnOnce() -> Decoded + Send + 'static) -> Self {
        let decode: Decode = Box::new(decode);
        Self(Arc::new(LazyLock::new(decode)))
    }

    pub fn get(&self) -> Decoded {
        LazyLock::force(&self.0).clone()
    }

    /// The same for its clones, and for no other image.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}
