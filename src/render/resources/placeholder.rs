//! The checkerboard that the window gives a sampler with no texture.

use std::sync::{Arc, OnceLock};

use glam::uvec2;

use super::GpuTexture;
use crate::asset::Texels;
use crate::gl;
use crate::project::{Dimension, Filter, Sampling, Wrap};

const SIDE: u32 = 8;
const COLORS: [[u8; 4]; 2] = [[255, 0, 255, 255], [128, 128, 128, 255]];

/// One for each dimension, made when it is first needed.
pub struct Placeholders {
    gl: gl::Context,
    made: [OnceLock<Option<GpuTexture>>; 5],
}

impl Placeholders {
    pub fn new(gl: &gl::Context) -> Self {
        Self { gl: gl.clone(), made: Default::default() }
    }

    pub fn get(&self, dimension: Dimension) -> Option<GpuTexture> {
        let upload = || GpuTexture::upload(&self.gl, Arc::new(checkerboard(dimension))).ok();
        self.made[dimension as usize].get_or_init(upload).clone()
    }
}

fn checkerboard(dimension: Dimension) -> Texels {
    let (height, layers) = match dimension {
        Dimension::Line => (1, 1),
        Dimension::Flat | Dimension::Array => (SIDE, 1),
        Dimension::Cube => (SIDE, 6),
        Dimension::Volume => (SIDE, SIDE),
    };
    let color = |index: u32| COLORS[(index + index / SIDE + index / (SIDE * SIDE)) as usize % 2];
    Texels {
        size: uvec2(SIDE, height),
        dimension,
        layers,
        bytes: (0..SIDE * height * layers).flat_map(color).collect(),
        sampling: Sampling { filter: Filter::Nearest, wrap: [Wrap::Repeat; 2] },
        ..Texels::white()
    }
}
