//! A pass's shaders, compiled: exactly as written, and on demand for a lower render scale.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::DVec2;

use crate::gl::{self, Compiled, Shader, Uniform};
use crate::glsl::{PIXEL_SCALE, Stage, StageKind};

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

    pub fn end_build(&mut self, good: bool) {
        self.previous = std::mem::take(&mut self.current);
        if good {
            self.last_good = self.previous.clone();
        }
    }
}

pub struct Program {
    pub compiled: Compiled,
    scaled_texts: Option<Texts>,
    scaled: OnceLock<Result<Scaled, gl::Error>>,
}

struct Scaled {
    shader: Arc<Shader>,
    /// For each of its uniforms, the index of the same one in the exact shader.
    twins: Vec<Option<usize>>,
}

impl Program {
    fn compile(gl: &gl::Context, stages: &[Stage], texts: &Texts) -> Result<Self, gl::Error> {
        let scaled: Texts = stages
            .iter()
            .map(|stage| (stage.kind, stage.scaled_text().unwrap_or_else(|| stage.text.clone())))
            .collect();
        Ok(Self {
            compiled: Shader::compile(gl, texts)?,
            scaled_texts: (scaled != *texts).then_some(scaled),
            scaled: OnceLock::new(),
        })
    }

    /// Binds the shader for drawn pixels of this size. `value` gives each of the exact shader's uniforms its value.
    pub fn bind(
        &self,
        gl: &gl::Context,
        pixel_scale: DVec2,
        value: impl Fn(usize, &Uniform) -> [f64; 16],
    ) -> Result<(), gl::Error> {
        let Some(exact) = &self.compiled.shader else { return Ok(()) };
        let Some(texts) = self.scaled_texts.as_ref().filter(|_| pixel_scale != DVec2::ONE) else {
            exact.bind();
            exact.uniforms.iter().enumerate().for_each(|(index, uniform)| exact.set(index, &value(index, uniform)));
            return Ok(());
        };
        let Scaled { shader, twins } =
            self.scaled.get_or_init(|| Scaled::compile(gl, texts, exact)).as_ref().map_err(Clone::clone)?;
        shader.bind();
        for (index, (uniform, twin)) in shader.uniforms.iter().zip(twins).enumerate() {
            match *twin {
                Some(twin) => shader.set(index, &value(twin, uniform)),
                None if uniform.name == PIXEL_SCALE => shader.set(index, &pixel_scale.to_array()),
                None => {}
            }
        }
        Ok(())
    }
}

impl Scaled {
    fn compile(gl: &gl::Context, texts: &Texts, exact: &Shader) -> Result<Self, gl::Error> {
        let shader = Shader::compile_like(gl, texts, &exact.inputs)?
            .shader
            .ok_or_else(|| gl::Error::Refused("compiling this shader for a lower scale; use 100%".into()))?;
        let indices: HashMap<_, _> =
            exact.uniforms.iter().enumerate().map(|(index, uniform)| (&uniform.name, index)).collect();
        Ok(Self { twins: shader.uniforms.iter().map(|uniform| indices.get(&uniform.name).copied()).collect(), shader })
    }
}
