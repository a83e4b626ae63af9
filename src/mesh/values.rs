//! A list of numbers or vectors from a model file, widened to 32 bits.

use crate::project::Component;

#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    /// `F32`, `I32` or `U32`.
    pub component: Component,
    /// The components of one value.
    pub count: usize,
    pub words: Vec<u32>,
}

impl Values {
    /// For numbers of the type `stored`. Integers stay integers, unless they are normalised.
    pub fn new(stored: Component, normalized: bool, count: usize) -> Self {
        let component = match stored {
            Component::I8 | Component::I16 | Component::I32 if !normalized => Component::I32,
            Component::U8 | Component::U16 | Component::U32 if !normalized => Component::U32,
            _ => Component::F32,
        };
        Self { component, count, words: Vec::new() }
    }

    /// `T` is made of `f32`s.
    pub fn of_floats<T: bytemuck::NoUninit>(values: &[T]) -> Self {
        Self { component: Component::F32, count: size_of::<T>() / 4, words: bytemuck::cast_slice(values).to_vec() }
    }

    pub fn rows(&self) -> usize {
        self.words.len() / self.count
    }

    pub fn push(&mut self, number: f64) {
        self.words.push(match self.component {
            Component::I32 => (number as i32).cast_unsigned(),
            Component::U32 => number as u32,
            _ => (number as f32).to_bits(),
        });
    }

    /// Counted through the components of all values.
    pub fn number(&self, index: usize) -> f64 {
        let word = self.words[index];
        match self.component {
            Component::I32 => word.cast_signed().into(),
            Component::U32 => word.into(),
            _ => f32::from_bits(word).into(),
        }
    }

    pub fn floats(&self) -> Vec<f32> {
        (0..self.words.len()).map(|index| self.number(index) as f32).collect()
    }

    /// The first `N` components of each value. Those that it lacks are 1, as for a colour's alpha.
    pub fn vectors<const N: usize, T: From<[f32; N]>>(&self) -> Vec<T> {
        let component = |row, axis| if axis < self.count { self.number(row * self.count + axis) as f32 } else { 1.0 };
        (0..self.rows()).map(|row| T::from(std::array::from_fn(|axis| component(row, axis)))).collect()
    }

    /// Appends `other`, which has no more components, in this list's type.
    pub fn append(&mut self, other: &Self, absent: [f32; 4]) {
        if (self.component, self.count) == (other.component, other.count) {
            return self.words.extend(&other.words);
        }
        for row in 0..other.rows() {
            (0..other.count).for_each(|axis| self.push(other.number(row * other.count + axis)));
            (other.count..self.count).for_each(|axis| self.push(absent[axis.min(3)].into()));
        }
    }

    pub fn append_absent(&mut self, rows: usize, absent: [f32; 4]) {
        let count = self.count;
        (0..rows * count).for_each(|index| self.push(absent[(index % count).min(3)].into()));
    }
}

/// Makes the `nth` value a copy of value `sources[nth]`. A value is `count` items. An empty list stays empty.
pub fn gather<T: Copy>(items: &mut Vec<T>, count: usize, sources: &[u32]) {
    if !items.is_empty() {
        let mut gathered = Vec::with_capacity(sources.len() * count);
        sources.iter().for_each(|&source| gathered.extend_from_slice(&items[source as usize * count..][..count]));
        *items = gathered;
    }
}
