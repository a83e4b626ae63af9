//! The state that belongs to no object.

use glam::{IVec2, UVec2, UVec3};
use glow::HasContext;

use super::Context;
use crate::project::{Blend, Comparison, Cull, Format, State};

/// Pixels from the bottom left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: IVec2,
    pub size: UVec2,
}

/// Each in the order of its enum.
const FACTORS: [u32; 11] = {
    use glow::*;
    [
        ZERO,
        ONE,
        SRC_COLOR,
        ONE_MINUS_SRC_COLOR,
        DST_COLOR,
        ONE_MINUS_DST_COLOR,
        SRC_ALPHA,
        ONE_MINUS_SRC_ALPHA,
        DST_ALPHA,
        ONE_MINUS_DST_ALPHA,
        SRC_ALPHA_SATURATE,
    ]
};
const OPERATIONS: [u32; 5] = [glow::FUNC_ADD, glow::FUNC_SUBTRACT, glow::FUNC_REVERSE_SUBTRACT, glow::MIN, glow::MAX];
const STENCIL_ACTIONS: [u32; 8] =
    [glow::KEEP, glow::ZERO, glow::REPLACE, glow::INCR, glow::DECR, glow::INCR_WRAP, glow::DECR_WRAP, glow::INVERT];

fn function(comparison: Comparison) -> u32 {
    glow::NEVER + comparison as u32
}

impl Context {
    fn switch(&self, feature: u32, on: bool) {
        unsafe { if on { self.raw.enable(feature) } else { self.raw.disable(feature) } }
    }

    /// Sets all of `state` but its blending. A `mirrored` mesh has its winding turned around.
    pub fn set_state(&self, state: &State, mirrored: bool) {
        self.switch(glow::DEPTH_TEST, state.depth);
        self.switch(glow::DEPTH_CLAMP, state.depth_clamp);
        self.switch(glow::STENCIL_TEST, state.stencil.is_some());
        self.switch(glow::CULL_FACE, state.cull != Cull::None);
        let raw = &self.raw;
        let color = state.color_write;
        unsafe {
            raw.depth_func(function(state.depth_func));
            raw.depth_mask(state.depth_write);
            raw.color_mask(color, color, color, color);
            raw.cull_face(if state.cull == Cull::Front { glow::FRONT } else { glow::BACK });
            raw.front_face(if mirrored { glow::CW } else { glow::CCW });
            raw.polygon_mode(glow::FRONT_AND_BACK, if state.wireframe { glow::LINE } else { glow::FILL });
            for (stencil, face) in state.stencil.iter().flatten().zip([glow::FRONT, glow::BACK]) {
                let [fail, depth_fail, pass] =
                    [stencil.fail, stencil.depth_fail, stencil.pass].map(|action| STENCIL_ACTIONS[action as usize]);
                raw.stencil_func_separate(
                    face,
                    function(stencil.func),
                    stencil.reference.into(),
                    stencil.read_mask.into(),
                );
                raw.stencil_op_separate(face, fail, depth_fail, pass);
                raw.stencil_mask_separate(face, stencil.write_mask.into());
            }
        }
    }

    /// Call before a clear, which would otherwise obey the write masks of the last draw.
    pub(super) fn unmask(&self) {
        unsafe {
            self.raw.color_mask(true, true, true, true);
            self.raw.depth_mask(true);
            self.raw.stencil_mask(u32::MAX);
        }
    }

    /// Draws as with no blending, through the logic operation that copies. Mesa's software driver then compiles a
    /// shader once, where it would also compile a version for tiles that are covered whole.
    pub fn set_copying(&self) {
        self.switch(glow::BLEND, false);
        self.switch(glow::COLOR_LOGIC_OP, true);
    }

    pub fn set_blending(&self, blend: Option<Blend>) {
        self.switch(glow::COLOR_LOGIC_OP, false);
        self.switch(glow::BLEND, blend.is_some());
        let Some(Blend { color, alpha }) = blend else { return };
        let [a, b, c, d] = [color.src, color.dst, alpha.src, alpha.dst].map(|factor| FACTORS[factor as usize]);
        unsafe {
            self.raw.blend_func_separate(a, b, c, d);
            self.raw.blend_equation_separate(OPERATIONS[color.op as usize], OPERATIONS[alpha.op as usize]);
        }
    }

    pub fn set_scissor(&self, rect: Option<Rect>) {
        self.switch(glow::SCISSOR_TEST, rect.is_some());
        if let Some(Rect { min, size }) = rect {
            unsafe { self.raw.scissor(min.x, min.y, size.x as i32, size.y as i32) };
        }
    }

    /// Sets an `int` uniform of the shader that is bound, if that has one of this name.
    pub fn set_bound_int(&self, name: &str, value: u32) {
        unsafe {
            let program = self.raw.get_parameter_program(glow::CURRENT_PROGRAM);
            if let Some(location) = program.and_then(|program| self.raw.get_uniform_location(program, name)) {
                self.raw.uniform_1_i32(Some(&location), value as i32);
            }
        }
    }

    /// Like [`Self::set_bound_int`], for a `float`, a `vec3` or a `vec4`. It may be a member of a uniform block.
    pub fn set_bound_floats(&self, name: &std::ffi::CStr, value: &[f32]) {
        let program = unsafe { self.raw.get_parameter_program(glow::CURRENT_PROGRAM) };
        let Some((program, locate)) = program.zip(self.extra.uniform_location) else { return };
        // SAFETY: `name` ends in a zero, and outlives the call.
        let Ok(location) = u32::try_from(unsafe { locate(program.0.get(), name.as_ptr()) }) else {
            if let Some(blocks) = self.bound_blocks().upgrade() {
                let padded: [f64; 4] = std::array::from_fn(|axis| value.get(axis).map_or(0.0, |&own| own.into()));
                blocks.set_member(name.to_bytes(), &padded[..value.len()]);
            }
            return;
        };
        let location = glow::NativeUniformLocation(location);
        unsafe {
            match value.len() {
                1 => self.raw.uniform_1_f32_slice(Some(&location), value),
                3 => self.raw.uniform_3_f32_slice(Some(&location), value),
                _ => self.raw.uniform_4_f32_slice(Some(&location), value),
            }
        }
    }

    pub fn set_patch(&self, vertices: u32) {
        unsafe { self.raw.patch_parameter_i32(glow::PATCH_VERTICES, vertices as i32) };
    }

    /// Mesa complains while one is bound that has lost its textures.
    pub fn unbind_framebuffers(&self) {
        unsafe { self.raw.bind_framebuffer(glow::FRAMEBUFFER, None) };
    }

    /// Sends later draws to this part of the window.
    pub fn draw_into_window(&self, place: Rect) {
        self.set_scissor(Some(place));
        unsafe {
            self.raw.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
            self.raw.viewport(place.min.x, place.min.y, place.size.x as i32, place.size.y as i32);
        }
    }

    /// Fills the scissor rectangle, or all, of an 8 bit picture.
    pub fn clear(&self, color: [f32; 4]) {
        self.clear_output(0, Format::RGBA8, color);
    }

    /// Fills the bound framebuffer's output of this index, which has this format. Depth and stencil are reset instead.
    pub fn clear_output(&self, index: u32, format: Format, color: [f32; 4]) {
        self.unmask();
        // SAFETY: a colour clear reads four numbers, and each array has four.
        unsafe {
            match format {
                _ if format.is_depth() => self.raw.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, 1.0, 0),
                _ if format.is_signed() => {
                    self.raw.clear_buffer_i32_slice(glow::COLOR, index, &color.map(|x| x as i32))
                }
                _ if format.is_integer() => {
                    self.raw.clear_buffer_u32_slice(glow::COLOR, index, &color.map(|x| x as u32))
                }
                _ => self.raw.clear_buffer_f32_slice(glow::COLOR, index, &color),
            }
        }
    }

    /// Fills the first output, which holds unsigned integers.
    pub fn clear_bits(&self, bits: u32) {
        self.unmask();
        // SAFETY: a colour clear reads four numbers.
        unsafe { self.raw.clear_buffer_u32_slice(glow::COLOR, 0, &[bits; 4]) };
    }

    /// Runs the bound compute shader.
    pub fn dispatch(&self, groups: UVec3) {
        unsafe { self.raw.dispatch_compute(groups.x, groups.y, groups.z) };
    }

    /// Makes what shaders stored in buffers and images visible to every later use.
    pub fn barrier(&self) {
        unsafe { self.raw.memory_barrier(glow::ALL_BARRIER_BITS) };
    }
}
