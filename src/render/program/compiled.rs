//! A pass's shaders, compiled: exactly as written, and on demand for a part of the picture or another scale.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::mapping::Mapping;
use super::preview::{self, Literals, PreviewPolicy, Similar, Tunable};
use crate::gl::{self, Compiled, Shader, Uniform};
use crate::glsl::{Constant, NUMBERS, Stage, StageKind, TO_PART, TO_PICTURE};
use crate::project::Value;

pub type Texts = Vec<(StageKind, String)>;

pub struct Program {
    pub compiled: Compiled,
    pub stages: Arc<[Stage]>,
    naming: Naming,
    /// Whether each call must tell it where in the mesh it begins.
    pub takes_offsets: bool,
    /// For a preview shader, the values of the uniforms that we have added.
    own_values: Option<HashMap<String, Value>>,
    literals: OnceLock<Literals>,
    tunable: Option<Arc<Tunable>>,
    /// Whether each variant has been precompiled.
    precompiled: [AtomicBool; 3],
    is_warmed_up: AtomicBool,
    /// Compiled on demand: a shader that maps only pixels, and one that moves vertices too. Each is `None` if the exact
    /// shader serves.
    mapped: [OnceLock<Result<Option<Mapped>, gl::Error>>; 2],
}

/// What the source says of names, and the driver does not.
struct Naming {
    /// The fragment stage's outputs in order, unless it places them itself.
    outputs: Vec<String>,
    /// Each block's name with its instance's name. The driver names members after the block, and users after the
    /// instance.
    instances: Vec<(String, String)>,
}

impl Naming {
    fn of(stages: &[Stage]) -> Self {
        let outputs: Vec<_> =
            stages.iter().filter(|stage| stage.kind == StageKind::Fragment).flat_map(Stage::outputs).collect();
        let unplaced = outputs.len() > 1 && !outputs.iter().any(|output| output.has("location") || output.is_array);
        let blocks = stages
            .iter()
            .flat_map(|stage| stage.globals())
            .filter(|global| global.has_instance && global.has("uniform"));
        Self {
            outputs: if unplaced { outputs.iter().map(|output| output.name.clone()).collect() } else { Vec::new() },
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
    exact_indices: Vec<Option<usize>>,
}

impl Program {
    /// `earlier` is what the pass was drawn with so far.
    pub fn compile(
        gl: &gl::Context,
        stages: &Arc<[Stage]>,
        texts: &Texts,
        earlier: Option<&Self>,
        policy: PreviewPolicy,
    ) -> Result<Self, gl::Error> {
        let naming = Naming::of(stages);
        let literals = OnceLock::new();
        let own_literals = || literals.get_or_init(|| Literals::of(stages));
        let similar = earlier.filter(|earlier| earlier.literals().has_shape_of(own_literals()));
        let mut tunable = similar.and_then(|similar| similar.tunable.clone());
        let similar = similar.map(|similar| Similar {
            literals: own_literals(),
            earlier: similar.literals(),
            compiled: &similar.compiled,
        });
        let compile = |texts: &Texts| Ok(naming.compile(gl, texts, &[])?.shader);
        let preview = preview::choose(gl, stages, similar, &mut tunable, policy, compile)?;
        let (compiled, own_values) = preview.unzip();
        let compiled = compiled.map_or_else(|| naming.compile(gl, texts, &[]), Ok)?;

        let takes_offsets = stages.iter().flat_map(|stage| stage.globals()).any(|global| is_offset(&global.name));
        Ok(Self {
            compiled,
            stages: stages.clone(),
            naming,
            takes_offsets,
            own_values,
            literals,
            tunable,
            precompiled: Default::default(),
            is_warmed_up: Default::default(),
            mapped: Default::default(),
        })
    }

    pub fn literals(&self) -> &Literals {
        self.literals.get_or_init(|| Literals::of(&self.stages))
    }

    pub fn is_preview(&self) -> bool {
        self.own_values.is_some()
    }

    /// The value of a uniform that we have added.
    pub fn own_value(&self, name: &str) -> Option<Value> {
        if is_offset(name) {
            return Some(vec![0.0]);
        }
        // A control takes the place of this.
        if Constant::index_of_uniform(name).is_some() {
            return Some(Vec::new());
        }
        match self.own_values.as_ref()? {
            _ if name == TO_PICTURE => Some(vec![1.0, 1.0, 0.0, 0.0]),
            values => name.starts_with(NUMBERS).then(|| values.get(name).cloned().unwrap_or_default()),
        }
    }

    pub fn lacks_tunable(&self) -> bool {
        self.tunable.is_none()
    }

    /// True only the first time that it is called for a variant.
    pub fn claim_precompile(&self, variant: ProgramVariant) -> bool {
        !self.precompiled[variant as usize].swap(true, Ordering::Relaxed)
    }

    /// True only the first time that it is called.
    pub fn claim_warm_up(&self) -> bool {
        !self.is_warmed_up.swap(true, Ordering::Relaxed)
    }

    /// Compiles another shader with the same output locations.
    pub fn compile_alike(&self, gl: &gl::Context, texts: &Texts) -> Result<Option<Arc<Shader>>, gl::Error> {
        Ok(self.naming.compile(gl, texts, &[])?.shader)
    }

    /// The same program with this stage rewritten for the debugger.
    pub fn compile_instrumented(
        &self,
        gl: &gl::Context,
        texts: &Texts,
        rewritten: StageKind,
    ) -> Result<Compiled, gl::Error> {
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
        mapping: Option<Mapping>,
        value: impl Fn(usize, &Uniform) -> [f64; 16],
    ) -> Result<Option<&Shader>, gl::Error> {
        let Some(exact) = &self.compiled.shader else { return Ok(None) };
        let compile = |moves: bool| {
            let made = self.mapped[usize::from(moves)]
                .get_or_init(|| Mapped::compile(gl, &self.stages, moves, exact, &self.naming));
            made.as_ref().map(Option::as_ref).map_err(Clone::clone)
        };
        // A preview shader maps its own pixels.
        let mapped = mapping
            .filter(|mapping| !self.is_preview() || mapping.moves_vertices())
            .map(|mapping| compile(mapping.moves_vertices()))
            .transpose()?
            .flatten();
        let Some((Mapped { shader, from_top, exact_indices }, mapping)) = mapped.zip(mapping) else {
            exact.bind();
            for (index, uniform) in exact.uniforms.iter().enumerate() {
                match mapping {
                    Some(mapping) if uniform.name == TO_PICTURE => exact.set(index, &mapping.to_picture(false)),
                    _ => exact.set(index, &value(index, uniform)),
                }
            }
            return Ok(Some(exact));
        };
        shader.bind();
        for (index, (uniform, exact_index)) in shader.uniforms.iter().zip(exact_indices).enumerate() {
            match *exact_index {
                _ if uniform.name == TO_PICTURE => shader.set(index, &mapping.to_picture(*from_top)),
                Some(exact_index) => shader.set(index, &value(exact_index, uniform)),
                None if uniform.name == TO_PART => shader.set(index, &mapping.to_part()),
                None => {}
            }
        }
        Ok(Some(shader))
    }
}

fn is_offset(name: &str) -> bool {
    name == Stage::FIRST_PRIMITIVE || name == Stage::FIRST_INSTANCE
}

pub fn exact_texts(stages: &[Stage]) -> Texts {
    stages.iter().map(|stage| (stage.kind, stage.text.clone())).collect()
}

pub fn mapped_texts(stages: &[Stage], moves_vertices: bool) -> Texts {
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
        if texts == exact_texts(stages) {
            return Ok(None);
        }
        let shader = naming.compile(gl, &texts, &exact.inputs)?.shader.ok_or_else(|| {
            gl::Error::Refused("compiling this shader for tiles, supersampling or a lower scale".into())
        })?;
        let indices: HashMap<_, _> =
            exact.uniforms.iter().enumerate().map(|(index, uniform)| (&uniform.name, index)).collect();
        Ok(Some(Self {
            exact_indices: shader.uniforms.iter().map(|uniform| indices.get(&uniform.name).copied()).collect(),
            from_top: stages.iter().any(Stage::counts_from_top),
            shader,
        }))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ProgramVariant {
    /// The shader as written, to replace a preview shader.
    Exact,
    /// For a lower scale.
    Mapped,
    /// For the next save that changes only numbers.
    Tunable,
}
