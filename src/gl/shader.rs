//! Compiles and links stages into a program, keeping every log.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, PoisonError};

use glam::UVec3;
use glow::HasContext;

use super::block_values::BlockValues;
use super::object::Object;
use super::uniform::{self, Uniform, UniformStorage};

use super::{Block, Buffer, Context, Error, block};
use crate::glsl::{StageKind, Type, Version};

#[derive(Clone)]
pub struct Log {
    pub text: String,
    pub failed: bool,
}

/// What the driver made of some stages.
#[derive(Clone)]
pub struct Compiled {
    /// One for each stage, in the order given.
    pub stage_logs: Vec<Log>,
    /// `None` if a stage failed.
    pub link_log: Option<Log>,
    pub shader: Option<Arc<Shader>>,
}

pub struct Shader {
    program: Object<glow::Program>,
    pub uniforms: Vec<Uniform>,
    pub blocks: Vec<Block>,
    block_values: Arc<BlockValues>,
    pub inputs: Vec<Input>,
    /// Active uniforms and inputs of types that cannot be fed.
    pub unsupported: Vec<String>,
}

/// An input of the vertex stage.
pub struct Input {
    pub name: String,
    pub kind: Type,
    pub location: u32,
}

impl Shader {
    pub fn compile(gl: &Context, stages: &[(StageKind, String)]) -> Result<Compiled, Error> {
        Self::compile_like(gl, stages, &[], &[])
    }

    /// Gives its inputs the same locations as these, so that it can draw from the same vertex array.
    /// `outputs` get locations in their order, which linkers need not keep.
    pub fn compile_like(
        gl: &Context,
        stages: &[(StageKind, String)],
        inputs: &[Input],
        outputs: &[String],
    ) -> Result<Compiled, Error> {
        let stages = stages.iter().map(|(kind, text)| compile_stage(gl, *kind, text)).collect::<Result<Vec<_>, _>>()?;
        let failed = |stage: &Object<glow::Shader>| unsafe { !gl.raw.get_shader_compile_status(stage.name) };
        let (program, link_log) =
            if stages.iter().any(failed) { None } else { Some(link(gl, &stages, inputs, outputs)?) }.unzip();
        // Read after linking, which is when Mesa compiles a text that it has seen before.
        let log =
            |stage: &Object<_>| Log { failed: failed(stage), text: unsafe { gl.raw.get_shader_info_log(stage.name) } };
        let is_linked = link_log.as_ref().is_some_and(|log| !log.failed);
        let linked = if is_linked { program } else { None };
        Ok(Compiled {
            stage_logs: stages.iter().map(log).collect(),
            link_log,
            shader: linked.map(Self::reflect).transpose()?.map(Arc::new),
        })
    }

    fn reflect(program: Object<glow::Program>) -> Result<Self, Error> {
        let raw = program.raw();
        let name = program.name;
        let (uniforms, mut unsupported) = uniform::reflect(raw, name);
        let mut inputs = Vec::new();
        for active in (0..unsafe { raw.get_active_attributes(name) })
            .filter_map(|index| unsafe { raw.get_active_attribute(name, index) })
        {
            // Built-in inputs have no location.
            let Some(location) = (unsafe { raw.get_attrib_location(name, &active.name) }) else { continue };
            match uniform::value_type(active.atype) {
                Some(kind) if active.size == 1 => inputs.push(Input { name: active.name, kind, location }),
                _ => unsupported.push(active.name),
            }
        }
        inputs.sort_by_key(|input| input.location);
        let blocks = block::reflect(&program.gl, name);
        let block_values = Arc::new(BlockValues::new(&program.gl, &blocks, &uniforms)?);
        Ok(Self { program, uniforms, blocks, block_values, inputs, unsupported })
    }

    pub fn output_location(&self, name: &str) -> Option<usize> {
        unsafe { self.program.raw().get_frag_data_location(self.program.name, name) }.try_into().ok()
    }

    /// Only for a compute shader.
    pub fn group_size(&self) -> UVec3 {
        let mut size = [1; 3];
        if let Some(get) = self.program.gl.extra.get_program {
            // SAFETY: this query writes three numbers, and `size` holds three.
            unsafe { get(self.program.name.0.get(), glow::COMPUTE_WORK_GROUP_SIZE, size.as_mut_ptr()) };
        }
        glam::IVec3::from(size).as_uvec3()
    }

    /// Uses this shader for later draws.
    pub fn bind(&self) {
        unsafe { self.program.raw().use_program(Some(self.program.name)) };
        *self.program.gl.bound_blocks() = Arc::downgrade(&self.block_values);
    }

    /// Sets the uniform at `index` in [`Self::uniforms`]. The shader must be bound.
    pub fn set(&self, index: usize, value: &[f64]) {
        match &self.uniforms[index].storage {
            UniformStorage::Location(location) => self.uniforms[index].set(self.program.raw(), location, value),
            UniformStorage::Block(block, cell) => self.block_values.write(*block, *cell, value),
        }
    }

    /// Feeds the block at `index` in [`Self::blocks`] from `buffer`, else from what its members were set to.
    pub fn feed_block(&self, index: usize, buffer: Option<&Buffer>) {
        if let Some(buffer) = buffer.or_else(|| self.block_values.upload(index)) {
            buffer.bind_to(&self.blocks[index]);
        }
    }
}

impl Context {
    /// Whether the driver compiles shaders of this version. No extension tells that of all versions.
    pub fn accepts(&self, version: Version) -> bool {
        self.compiles(version.to_string())
    }

    /// Whether shaders of this version have the extension's macro. The context's list of extensions does not tell that.
    pub fn defines_extension(&self, version: Version, name: &str) -> bool {
        if self.accepts(version) {
            return self.compiles(format!("{version}\n#ifndef {name}\n#error\n#endif"));
        }
        // The shader will be rewritten in desktop GLSL.
        !version.is_es() && self.has_extension(name)
    }

    /// Whether an empty shader with these first lines compiles.
    fn compiles(&self, directives: String) -> bool {
        let mut known = self.driver.accepted.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(directives).or_insert_with_key(|directives| {
            // Mesa passes a text that its disk cache knows without reading it.
            let text = format!("{directives}\nvoid main() {{}} // {}\n", RandomState::new().hash_one(0));
            let stage = compile_stage(self, StageKind::Vertex, &text);
            stage.is_ok_and(|stage| unsafe { self.raw.get_shader_compile_status(stage.name) })
        })
    }
}

fn compile_stage(gl: &Context, kind: StageKind, text: &str) -> Result<Object<glow::Shader>, Error> {
    let kind = match kind {
        StageKind::Vertex => glow::VERTEX_SHADER,
        StageKind::TessControl => glow::TESS_CONTROL_SHADER,
        StageKind::TessEval => glow::TESS_EVALUATION_SHADER,
        StageKind::Geometry => glow::GEOMETRY_SHADER,
        StageKind::Fragment => glow::FRAGMENT_SHADER,
        StageKind::Compute => glow::COMPUTE_SHADER,
    };
    unsafe {
        let stage = Object::new(gl, gl.raw.create_shader(kind), glow::Context::delete_shader)?;
        gl.raw.shader_source(stage.name, text);
        gl.raw.compile_shader(stage.name);
        Ok(stage)
    }
}

fn link(
    gl: &Context,
    stages: &[Object<glow::Shader>],
    inputs: &[Input],
    outputs: &[String],
) -> Result<(Object<glow::Program>, Log), Error> {
    unsafe {
        let program = Object::new(gl, gl.raw.create_program(), glow::Context::delete_program)?;
        for (location, name) in inputs.iter().map(|input| (input.location, input.name.as_str())) {
            gl.raw.bind_attrib_location(program.name, location, name);
        }
        (0..).zip(outputs).for_each(|(location, name)| gl.raw.bind_frag_data_location(program.name, location, name));
        // A program from Mesa's disk cache has no warnings. A binding that was never seen avoids that
        // cache, and still lets the driver reuse its machine code, which is where the time goes.
        if gl.is_mesa() {
            gl.raw.bind_attrib_location(program.name, 0, &format!("shaderpad_{}", RandomState::new().hash_one(0)));
        }
        stages.iter().for_each(|stage| gl.raw.attach_shader(program.name, stage.name));
        gl.raw.link_program(program.name);
        let log = Log {
            failed: !gl.raw.get_program_link_status(program.name),
            text: gl.raw.get_program_info_log(program.name),
        };
        stages.iter().for_each(|stage| gl.raw.detach_shader(program.name, stage.name));
        Ok((program, log))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gl::Headless;
    use std::num::NonZeroU32;

    #[test]
    fn no_object_outlives_a_build_however_it_ends() {
        let Headless { gl, .. } = &Headless::new().unwrap();
        let live = || {
            let names = (1..100).filter_map(NonZeroU32::new);
            names
                .filter(|&name| unsafe {
                    gl.raw.is_program(glow::NativeProgram(name)) || gl.raw.is_shader(glow::NativeShader(name))
                })
                .count()
        };
        for (fragment, links) in
            [("broken", false), ("void f(); void main() { f(); }", false), ("void main() {}", true)]
        {
            let stages =
                [(StageKind::Vertex, "void main() { gl_Position = vec4(0); }"), (StageKind::Fragment, fragment)];
            let compiled =
                Shader::compile(gl, &stages.map(|(kind, code)| (kind, format!("#version 330\n{code}\n")))).unwrap();
            assert_eq!((compiled.shader.is_some(), live()), (links, usize::from(links)));
            drop(compiled);
            assert_eq!(live(), 0);
        }
    }
}
