//! Reflects uniform blocks and storage blocks.

use glow::HasContext;

use super::uniform::value_type;
use super::{Context, Feature};
use crate::glsl::{Scalar, Type};

/// Its index among a shader's blocks of the same kind is its binding, whatever the source says.
#[derive(Clone, Debug)]
pub struct Block {
    pub name: String,
    pub storage: bool,
    pub binding: u32,
    /// With one element of an array that has no length.
    pub least_bytes: usize,
    /// Only for a storage block. A uniform block's members are among the shader's uniforms.
    pub columns: Vec<Column>,
}

/// Where a value lies in a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub kind: Type,
    pub offset: usize,
    pub matrix_stride: usize,
    pub row_major: bool,
}

/// A member of a storage block, in each element of the array that holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub first: Cell,
    pub stride: usize,
    /// `None` for as many as the buffer holds.
    pub rows: Option<usize>,
}

impl Cell {
    fn offsets(self) -> impl Iterator<Item = usize> {
        let (across, down) = if self.row_major { (4, self.matrix_stride) } else { (self.matrix_stride, 4) };
        (0..self.kind.components())
            .map(move |at| self.offset + at / self.kind.rows * across + at % self.kind.rows * down)
    }

    pub fn end(self) -> usize {
        self.offsets().max().unwrap_or(0) + 4
    }

    pub(super) fn write(self, value: &[f64], block: &mut [u8]) {
        for (offset, &number) in self.offsets().zip(value) {
            block[offset..offset + 4].copy_from_slice(&match self.kind.scalar {
                Scalar::Float => (number as f32).to_ne_bytes(),
                Scalar::Uint => (number as u32).to_ne_bytes(),
                Scalar::Int | Scalar::Bool => (number as i32).to_ne_bytes(),
            });
        }
    }

    pub fn read(self, block: &[u8]) -> Vec<f64> {
        let word = |offset: usize| bytemuck::pod_read_unaligned(&block[offset..offset + 4]);
        self.offsets().map(|offset| self.kind.scalar.of_bits(word(offset))).collect()
    }
}

/// The uniform blocks come first, in the driver's order.
pub(super) fn reflect(gl: &Context, program: glow::Program) -> Vec<Block> {
    let raw = &gl.raw;
    let uniform_block = |index| unsafe {
        raw.uniform_block_binding(program, index, index);
        let least_bytes =
            raw.get_active_uniform_block_parameter_i32(program, index, glow::UNIFORM_BLOCK_DATA_SIZE) as usize;
        let name = raw.get_active_uniform_block_name(program, index);
        Block { name, storage: false, binding: index, least_bytes, columns: Vec::new() }
    };
    let count = unsafe { raw.get_program_parameter_i32(program, glow::ACTIVE_UNIFORM_BLOCKS) } as u32;
    let mut blocks: Vec<_> = (0..count).map(uniform_block).collect();
    let mut storage: Vec<_> = (0..)
        .zip(names(gl, program, glow::SHADER_STORAGE_BLOCK))
        .map(|(index, name)| unsafe {
            raw.shader_storage_block_binding(program, index, index);
            let [least_bytes] = describe(gl, program, glow::SHADER_STORAGE_BLOCK, index, [glow::BUFFER_DATA_SIZE]);
            Block { name, storage: true, binding: index, least_bytes, columns: Vec::new() }
        })
        .collect();
    for (index, name) in (0..).zip(names(gl, program, glow::BUFFER_VARIABLE)) {
        use glow::*;
        let asked = [
            BLOCK_INDEX,
            TYPE,
            OFFSET,
            MATRIX_STRIDE,
            IS_ROW_MAJOR,
            ARRAY_SIZE,
            ARRAY_STRIDE,
            TOP_LEVEL_ARRAY_SIZE,
            TOP_LEVEL_ARRAY_STRIDE,
        ];
        let facts = describe(gl, program, BUFFER_VARIABLE, index, asked);
        let [block, gl_type, offset, matrix_stride, row_major, length, stride, top_length, top_stride] = facts;
        let Some((block, kind)) = storage.get_mut(block).zip(value_type(gl_type as u32)) else { continue };
        let first = Cell { kind, offset, matrix_stride, row_major: row_major != 0 };
        let name = name.strip_prefix(&format!("{}.", block.name)).unwrap_or(&name);
        let rows = |length| (length > 0).then_some(length);
        // An array within an element of another is spread over columns.
        match name.strip_suffix("[0]") {
            Some(array) if array.contains('[') => block.columns.extend((0..length.min(16)).map(|element| Column {
                name: format!("{}[{element}]", array.replacen("[0]", "[]", 1)),
                first: Cell { offset: offset + element * stride, ..first },
                stride: top_stride,
                rows: rows(top_length),
            })),
            Some(array) => block.columns.push(Column { name: format!("{array}[]"), first, stride, rows: rows(length) }),
            None => block.columns.push(Column {
                name: name.replacen("[0]", "[]", 1),
                first,
                stride: top_stride,
                rows: rows(top_length),
            }),
        }
    }
    for index in 1..storage.len() {
        // Only the first of an array of blocks has its members listed.
        let array = |block: &Block| block.name.split_once('[').map(|(array, _)| array.to_owned());
        if storage[index].columns.is_empty()
            && array(&storage[index]).is_some()
            && array(&storage[index]) == array(&storage[index - 1])
        {
            storage[index].columns = storage[index - 1].columns.clone();
        }
    }
    for block in &mut storage {
        block.columns.sort_by_key(|column| column.first.offset);
        // The driver's own size is rounded up to a vec4.
        let ends =
            block.columns.iter().map(|column| column.first.end() + (column.rows.unwrap_or(1) - 1) * column.stride);
        block.least_bytes = ends.max().unwrap_or(block.least_bytes);
    }
    blocks.append(&mut storage);
    blocks
}

fn describe<const N: usize>(
    gl: &Context,
    program: glow::Program,
    interface: u32,
    index: u32,
    asked: [u32; N],
) -> [usize; N] {
    let mut facts = [0; N];
    if let Some(describe) = gl.extra.describe_resource {
        // SAFETY: `asked` and `facts` each hold the `N` numbers that the call is told of, and the length may be null.
        unsafe {
            describe(
                program.0.get(),
                interface,
                index,
                N as i32,
                asked.as_ptr(),
                N as i32,
                std::ptr::null_mut(),
                facts.as_mut_ptr(),
            )
        };
    }
    facts.map(|fact| fact as usize)
}

fn names(gl: &Context, program: glow::Program, interface: u32) -> Vec<String> {
    if !gl.has(Feature::STORAGE) {
        return Vec::new();
    }
    let queries = gl.extra.count_resources.zip(gl.extra.name_resource);
    let Some((count_resources, name_resource)) = queries else { return Vec::new() };
    let mut count = 0;
    // SAFETY: this query writes one number.
    unsafe { count_resources(program.0.get(), interface, glow::ACTIVE_RESOURCES, &mut count) };
    let name = |index| {
        let mut bytes = [0; 1024];
        let mut length = 0;
        // SAFETY: the call is told the size of `bytes`, and writes one number to `length`.
        unsafe {
            name_resource(program.0.get(), interface, index, bytes.len() as i32, &mut length, bytes.as_mut_ptr())
        };
        String::from_utf8_lossy(&bytes[..length as usize]).into_owned()
    };
    (0..count as u32).map(name).collect()
}
