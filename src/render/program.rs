//! A pass's shaders, compiled: exactly as written, and on demand for a part of the picture or another scale.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::canvas::Mapping;

use crate::gl::{self, Compiled, Shader, Uniform};
use crate::glsl::{Stage, StageKind, TO_PART, TO_PICTURE};

type Texts = Vec<(StageKind, String)>;

/// The driver's work on this build, the one before, and the last good one, by the text that it was given.
#[derive(Default)]
pub struct Programs {
    current: HashMap<Texts, Arc<Program>>,
    previous: HashMap<Texts, Arc<Program>>,
    last_good: HashMap<Texts, Arc<Program>>,
    pub compile_count: usize,
}

impl Programs {
    pub fn compile(&mut self, gl: &gl::Context, stages: &[Stage]) -> Result<Arc<Program>, gl::Error> {
        let texts: Texts = stages.iter().map(|stage| (stage.kind, stage.text.clone())).collect();
        let program = match [&self.current, &self.previous, &self.last_good].iter().find_map(|known| known.get(&texts))
        {
            Some(known) => known.clone(),
            None => {
                self.compile_count += 1;
                Arc::new(Program::compile(gl, stages, &texts)?)
            }
        };
        self.current.insert(texts, program.clone());
        Ok(program)
    }

    /// Of the build that ended last.
    pub fn texts(&self) -> impl Iterator<Item = (StageKind, &str)> {
        let all: std::collections::BTreeSet<_> =
            self.previous.keys().flatten().map(|(kind, text)| (*kind, text.as_str())).collect();
        all.into_iter()
    }

    pub fn end_build(&mut self, good: bool) {
        self.previous = std::mem::take(&mut self.current);
        if good {
            self.last_good = self.previous.clone();
        }
    }
}

pub struct Program {
    pub compiled: Compiled,
    naming: Naming,
    /// One that maps only pixels, and one that moves vertices too. Each is `None` if the exact shader serves.
    mapped: [OnceLock<Result<Option<Mapped>, gl::Error>>; 2],
}

/// What the source says of names, and the driver does not.
struct Naming {
    /// The fragment stage's outputs in order, unless it places them itself.
    outputs: Vec<String>,
    /// Each block that has an instance, with that. The driver names members after the block, and users after the instance.
    instances: Vec<(String, String)>,
}

impl Naming {
    fn of(stages: &[Stage]) -> Self {
        let outputs: Vec<_> =
            stages.iter().filter(|stage| stage.kind == StageKind::Fragment).flat_map(Stage::outputs).collect();
        let unplaced = outputs.len() > 1 && !outputs.iter().any(|output| output.has("location") || output.is_array);
        let blocks = stages
            .iter()
            .flat_map(|stage| &stage.globals)
            .filter(|global| global.has_instance && global.has("uniform") && !global.has("struct"));
        Self {
            outputs: outputs.iter().filter(|_| unplaced).map(|output| output.name.clone()).collect(),
            instances: blocks.map(|block| (format!("{}.", block.name), format!("{}.", block.handles[0]))).collect(),
        }
    }

    fn compile(&self, gl: &gl::Context, texts: &Texts, inputs: &[gl::Input]) -> Result<Compiled, gl::Error> {
        let mut compiled = Shader::compile_like(gl, texts, inputs, &self.outputs)?;
        let uniforms =
            compiled.shader.as_mut().and_then(Arc::get_mut).into_iter().flat_map(|shader| &mut shader.uniforms);
        for uniform in uniforms {
            uniform.name = uniform.name.replace(crate::glsl::port::RENAMED, "");
            if let Some((block, instance)) =
                self.instances.iter().find(|(block, _)| uniform.block().is_some() && uniform.name.starts_with(block))
            {
                uniform.name.replace_range(..block.len(), instance);
            }
        }
        Ok(compiled)
    }
}

struct Mapped {
    shader: Arc<Shader>,
    /// Whether `gl_FragCoord` is counted from the top.
    from_top: bool,
    /// For each of its uniforms, the index of the same one in the exact shader.
    twins: Vec<Option<usize>>,
}

impl Program {
    fn compile(gl: &gl::Context, stages: &[Stage], texts: &Texts) -> Result<Self, gl::Error> {
        let naming = Naming::of(stages);
        Ok(Self { compiled: naming.compile(gl, texts, &[])?, naming, mapped: Default::default() })
    }

    /// The same program with this stage rewritten for the debugger.
    pub fn compile_twin(&self, gl: &gl::Context, texts: &Texts, rewritten: StageKind) -> Result<Compiled, gl::Error> {
        let outputs = if rewritten == StageKind::Fragment { Vec::new() } else { self.naming.outputs.clone() };
        Naming { outputs, instances: self.naming.instances.clone() }.compile(gl, texts, &[])
    }

    pub fn uniforms(&self) -> &[Uniform] {
        self.compiled.shader.as_ref().map_or(&[], |shader| &shader.uniforms)
    }

    pub fn block_named(&self, name: &str) -> Option<usize> {
        self.compiled.shader.as_ref()?.blocks.iter().position(|block| block.name == name)
    }

    /// Binds the shader that draws with this mapping. `value` gives each of the exact shader's uniforms its value.
    pub fn bind(
        &self,
        gl: &gl::Context,
        (stages, mapping): (&[Stage], Option<Mapping>),
        value: impl Fn(usize, &Uniform) -> [f64; 16],
    ) -> Result<Option<&Shader>, gl::Error> {
        let Some(exact) = &self.compiled.shader else { return Ok(None) };
        let compile = |moves: bool| {
            let made =
                self.mapped[usize::from(moves)].get_or_init(|| Mapped::compile(gl, stages, moves, exact, &self.naming));
            made.as_ref().map(Option::as_ref).map_err(Clone::clone)
        };
        let mapped = mapping.map(|mapping| compile(mapping.moves_vertices())).transpose()?.flatten();
        let Some((Mapped { shader, from_top, twins }, mapping)) = mapped.zip(mapping) else {
            exact.bind();
            exact.uniforms.iter().enumerate().for_each(|(index, uniform)| exact.set(index, &value(index, uniform)));
            return Ok(Some(exact));
        };
        shader.bind();
        for (index, (uniform, twin)) in shader.uniforms.iter().zip(twins).enumerate() {
            match *twin {
                Some(twin) => shader.set(index, &value(twin, uniform)),
                None if uniform.name == TO_PICTURE => shader.set(index, &mapping.to_picture(*from_top)),
                None if uniform.name == TO_PART => shader.set(index, &mapping.to_part()),
                None => {}
            }
        }
        Ok(Some(shader))
    }
}

fn mapped_texts(stages: &[Stage], moves_vertices: bool) -> Texts {
    let last = stages.iter().map(|stage| stage.kind).rfind(|&kind| moves_vertices && kind != StageKind::Fragment);
    stages.iter().map(|stage| (stage.kind, stage.mapped_text(Some(stage.kind) == last))).collect()
}

impl Mapped {
    fn compile(
        gl: &gl::Context,
        stages: &[Stage],
        moves_vertices: bool,
        exact: &Shader,
        naming: &Naming,
    ) -> Result<Option<Self>, gl::Error> {
        let texts = mapped_texts(stages, moves_vertices);
        if texts.iter().zip(stages).all(|((_, text), stage)| *text == stage.text) {
            return Ok(None);
        }
        let shader = naming.compile(gl, &texts, &exact.inputs)?.shader.ok_or_else(|| {
            gl::Error::Refused("compiling this shader for tiles, supersampling or a lower scale".into())
        })?;
        let indices: HashMap<_, _> =
            exact.uniforms.iter().enumerate().map(|(index, uniform)| (&uniform.name, index)).collect();
        Ok(Some(Self {
            twins: shader.uniforms.iter().map(|uniform| indices.get(&uniform.name).copied()).collect(),
            from_top: stages.iter().any(|stage| stage.mentions("origin_upper_left")),
            shader,
        }))
    }
}
