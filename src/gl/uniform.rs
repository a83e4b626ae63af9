//! Reflects a program's uniforms, and sets them by type.

use glow::HasContext;

use super::Cell;
use crate::glsl::Scalar::{Bool, Float, Int, Uint};
use crate::glsl::{Opaque, Type, Usage};
use crate::project::Dimension;

/// A uniform that holds one value. An array gives one for each element, a struct one for each member.
#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: String,
    /// What the driver calls it, which stays when `name` becomes the one that the user wrote.
    pub linked_name: String,
    pub kind: Type,
    /// For a sampler or an image, whose value is a unit.
    pub opaque: Option<Opaque>,
    /// Its initialiser's value, else zeros.
    pub initial: Vec<f64>,
    pub(super) storage: UniformStorage,
}

#[derive(Clone, Debug)]
pub(super) enum UniformStorage {
    Location(glow::UniformLocation),
    Block(usize, Cell),
}

fn opaque_type(gl_type: u32) -> Option<Opaque> {
    use glow::*;
    let dimensions = [Dimension::Flat, Dimension::Cube, Dimension::Volume, Dimension::Array, Dimension::Line];
    let table = [
        (Usage::Sampler, Float, [SAMPLER_2D, SAMPLER_CUBE, SAMPLER_3D, SAMPLER_2D_ARRAY, SAMPLER_1D]),
        (Usage::Sampler, Int, [INT_SAMPLER_2D, INT_SAMPLER_CUBE, INT_SAMPLER_3D, INT_SAMPLER_2D_ARRAY, INT_SAMPLER_1D]),
        (
            Usage::Sampler,
            Uint,
            [
                UNSIGNED_INT_SAMPLER_2D,
                UNSIGNED_INT_SAMPLER_CUBE,
                UNSIGNED_INT_SAMPLER_3D,
                UNSIGNED_INT_SAMPLER_2D_ARRAY,
                UNSIGNED_INT_SAMPLER_1D,
            ],
        ),
        (
            Usage::Shadow,
            Float,
            [SAMPLER_2D_SHADOW, SAMPLER_CUBE_SHADOW, NONE, SAMPLER_2D_ARRAY_SHADOW, SAMPLER_1D_SHADOW],
        ),
        (Usage::Image, Float, [IMAGE_2D, IMAGE_CUBE, IMAGE_3D, IMAGE_2D_ARRAY, IMAGE_1D]),
        (Usage::Image, Int, [INT_IMAGE_2D, INT_IMAGE_CUBE, INT_IMAGE_3D, INT_IMAGE_2D_ARRAY, INT_IMAGE_1D]),
        (
            Usage::Image,
            Uint,
            [
                UNSIGNED_INT_IMAGE_2D,
                UNSIGNED_INT_IMAGE_CUBE,
                UNSIGNED_INT_IMAGE_3D,
                UNSIGNED_INT_IMAGE_2D_ARRAY,
                UNSIGNED_INT_IMAGE_1D,
            ],
        ),
    ];
    table.into_iter().find_map(|(usage, scalar, types)| {
        Some(Opaque { usage, scalar, dimension: dimensions[types.iter().position(|&known| known == gl_type)?] })
    })
}

pub(super) fn value_type(gl_type: u32) -> Option<Type> {
    let vectors = [
        (Float, [glow::FLOAT, glow::FLOAT_VEC2, glow::FLOAT_VEC3, glow::FLOAT_VEC4]),
        (Int, [glow::INT, glow::INT_VEC2, glow::INT_VEC3, glow::INT_VEC4]),
        (Uint, [glow::UNSIGNED_INT, glow::UNSIGNED_INT_VEC2, glow::UNSIGNED_INT_VEC3, glow::UNSIGNED_INT_VEC4]),
        (Bool, [glow::BOOL, glow::BOOL_VEC2, glow::BOOL_VEC3, glow::BOOL_VEC4]),
    ];
    let matrices = [
        (2, [glow::FLOAT_MAT2, glow::FLOAT_MAT2x3, glow::FLOAT_MAT2x4]),
        (3, [glow::FLOAT_MAT3x2, glow::FLOAT_MAT3, glow::FLOAT_MAT3x4]),
        (4, [glow::FLOAT_MAT4x2, glow::FLOAT_MAT4x3, glow::FLOAT_MAT4]),
    ];
    let place = |types: &[u32]| types.iter().position(|&known| known == gl_type);
    let vector = vectors.iter().find_map(|(scalar, types)| Some(Type::vector(*scalar, place(types)? + 1)));
    vector.or_else(|| matrices.iter().find_map(|(columns, types)| Some(Type::matrix(*columns, place(types)? + 2))))
}

/// The active uniforms that can be fed, and the names of the others.
pub(super) fn reflect(gl: &glow::Context, program: glow::Program) -> (Vec<Uniform>, Vec<String>) {
    let mut values = Vec::new();
    let mut others = Vec::new();
    let all = (0..unsafe { gl.get_active_uniforms(program) })
        .filter_map(|index| Some((index, unsafe { gl.get_active_uniform(program, index) }?)));
    for (index, active) in all.filter(|(_, active)| !active.name.starts_with("gl_")) {
        let opaque = opaque_type(active.utype);
        let Some(kind) = value_type(if opaque.is_some() { glow::INT } else { active.utype }) else {
            others.push(active.name);
            continue;
        };
        let names: Vec<_> = match active.name.strip_suffix("[0]").or((active.size > 1).then_some(&active.name)) {
            Some(array) => (0..active.size).map(|index| format!("{array}[{index}]")).collect(),
            None => vec![active.name],
        };
        let fact = |name| unsafe { gl.get_active_uniforms_parameter(program, &[index], name)[0] };
        let block = usize::try_from(fact(glow::UNIFORM_BLOCK_INDEX)).ok();
        values.extend(names.into_iter().enumerate().filter_map(|(element, name)| {
            let (initial, storage) = if let Some(block) = block {
                let [offset, stride, matrix_stride, row_major] = [
                    glow::UNIFORM_OFFSET,
                    glow::UNIFORM_ARRAY_STRIDE,
                    glow::UNIFORM_MATRIX_STRIDE,
                    glow::UNIFORM_IS_ROW_MAJOR,
                ]
                .map(|name| fact(name) as usize);
                (
                    vec![0.0; kind.components()],
                    UniformStorage::Block(
                        block,
                        Cell { kind, offset: offset + element * stride, matrix_stride, row_major: row_major != 0 },
                    ),
                )
            } else {
                let location = unsafe { gl.get_uniform_location(program, &name) }?;
                (current_value(gl, program, &location, kind), UniformStorage::Location(location))
            };
            Some(Uniform { linked_name: name.clone(), name, kind, opaque, initial, storage })
        }));
    }
    (values, others)
}

fn current_value(gl: &glow::Context, program: glow::Program, location: &glow::UniformLocation, kind: Type) -> Vec<f64> {
    let mut floats = [0.0; 16];
    let mut ints = [0; 16];
    let mut uints = [0; 16];
    // SAFETY: the driver writes one value of the uniform's type, and the largest, a mat4, has 16 numbers.
    let all = unsafe {
        match kind.scalar {
            Float => {
                gl.get_uniform_f32(program, location, &mut floats);
                floats.map(f64::from)
            }
            Int | Bool => {
                gl.get_uniform_i32(program, location, &mut ints);
                ints.map(f64::from)
            }
            Uint => {
                gl.get_uniform_u32(program, location, &mut uints);
                uints.map(f64::from)
            }
        }
    };
    all[..kind.components()].to_vec()
}

impl Uniform {
    /// A uniform that a shader declares and the driver has dropped. It cannot be set.
    pub fn inactive(name: &str, kind: Type) -> Self {
        let storage = UniformStorage::Location(glow::NativeUniformLocation(u32::MAX));
        let initial = vec![0.0; kind.components()];
        Self { name: name.into(), linked_name: name.into(), kind, opaque: None, initial, storage }
    }

    /// The index of the block that it is a member of.
    pub fn block(&self) -> Option<usize> {
        if let UniformStorage::Block(block, _) = self.storage { Some(block) } else { None }
    }

    /// Its program must be in use. Missing components are zeros.
    pub(super) fn set(&self, gl: &glow::Context, location: &glow::UniformLocation, value: &[f64]) {
        let padded: [f64; 16] = std::array::from_fn(|index| value.get(index).copied().unwrap_or(0.0));
        let at = Some(location);
        let count = self.kind.components();
        let floats = padded.map(|x| x as f32);
        let ints = padded.map(|x| x as i32);
        let uints = padded.map(|x| x as u32);
        let floats = &floats[..count];
        let ints = &ints[..count];
        let uints = &uints[..count];
        unsafe {
            match (self.kind.scalar, self.kind.columns, self.kind.rows) {
                (Int | Bool, _, 1) => gl.uniform_1_i32_slice(at, ints),
                (Int | Bool, _, 2) => gl.uniform_2_i32_slice(at, ints),
                (Int | Bool, _, 3) => gl.uniform_3_i32_slice(at, ints),
                (Int | Bool, ..) => gl.uniform_4_i32_slice(at, ints),
                (Uint, _, 1) => gl.uniform_1_u32_slice(at, uints),
                (Uint, _, 2) => gl.uniform_2_u32_slice(at, uints),
                (Uint, _, 3) => gl.uniform_3_u32_slice(at, uints),
                (Uint, ..) => gl.uniform_4_u32_slice(at, uints),
                (Float, 1, 1) => gl.uniform_1_f32_slice(at, floats),
                (Float, 1, 2) => gl.uniform_2_f32_slice(at, floats),
                (Float, 1, 3) => gl.uniform_3_f32_slice(at, floats),
                (Float, 1, _) => gl.uniform_4_f32_slice(at, floats),
                (Float, 2, 2) => gl.uniform_matrix_2_f32_slice(at, false, floats),
                (Float, 2, 3) => gl.uniform_matrix_2x3_f32_slice(at, false, floats),
                (Float, 2, _) => gl.uniform_matrix_2x4_f32_slice(at, false, floats),
                (Float, 3, 2) => gl.uniform_matrix_3x2_f32_slice(at, false, floats),
                (Float, 3, 3) => gl.uniform_matrix_3_f32_slice(at, false, floats),
                (Float, 3, _) => gl.uniform_matrix_3x4_f32_slice(at, false, floats),
                (Float, _, 2) => gl.uniform_matrix_4x2_f32_slice(at, false, floats),
                (Float, _, 3) => gl.uniform_matrix_4x3_f32_slice(at, false, floats),
                (Float, ..) => gl.uniform_matrix_4_f32_slice(at, false, floats),
            }
        }
    }
}
