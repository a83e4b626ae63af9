//! One draw of a pass: its program, its uniforms and its draw calls.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex_lite::{Captures, Regex};
use serde_json::{Value as Json, json};

use super::refusal;
use super::writer::{Writer, constant};
use crate::diagnostic::Diagnostic;
use crate::gl::{Shader, Uniform};
use crate::glsl::port::RENAMED;
use crate::glsl::{Scalar, Stage, Type, webgl_name, webgl_program};
use crate::mesh::{Indices, MeshClass, Part};
use crate::project::{Cull, Topology};
use crate::render::{Draw, Feed, Work};

/// The WebGL function that sets a uniform of this type.
fn setter(Type { scalar, columns, rows }: Type) -> String {
    match scalar {
        _ if columns > 1 && columns == rows => format!("uniformMatrix{rows}fv"),
        _ if columns > 1 => format!("uniformMatrix{columns}x{rows}fv"),
        Scalar::Float => format!("uniform{rows}fv"),
        Scalar::Uint => format!("uniform{rows}uiv"),
        Scalar::Int | Scalar::Bool => format!("uniform{rows}iv"),
    }
}

fn code(stage: &Stage) -> String {
    let lines = stage.text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

impl Writer<'_> {
    /// The name of a uniform, a block or an input in the page's GLSL. It may have members and elements.
    fn name_in_page(&self, draw: &Draw, name: &str) -> String {
        static WORD: LazyLock<Regex> = LazyLock::new(|| crate::regex(r"\w+"));
        let program = Arc::as_ptr(&draw.program).addr();
        let own_name = |word: &Captures| {
            let renamed = format!("{}{RENAMED}", &word[0]);
            let word = if self.renamed.contains(&(program, renamed.clone())) { &*renamed } else { &word[0] };
            webgl_name(word).unwrap_or_else(|| word.to_owned())
        };
        WORD.replace_all(name, own_name).into_owned()
    }

    fn uniform(&self, draw: &Draw, uniform: &Uniform, feed: Json) -> Json {
        let name = self.name_in_page(draw, &uniform.linked_name);
        json!({ "name": name, "setter": setter(uniform.kind), "count": uniform.kind.components(), "feed": feed })
    }

    pub fn draw(&mut self, draw: &Draw) -> Result<Json, Diagnostic> {
        let place = &self.pipeline.passes[draw.pass].place;
        let shader = draw.program.compiled.shader.as_deref().ok_or_else(|| place.error("it has not been compiled"))?;
        let program = self.program(draw, shader)?;
        if !draw.work.is_direct() {
            return Err(refusal(place, "indirect draws"));
        }
        let mut uniforms = Vec::new();
        let mut members = Vec::new();
        for (uniform, feed) in shader.uniforms.iter().zip(&draw.feeds) {
            let list = match uniform.block() {
                // Each call sets these.
                _ if matches!(feed, Feed::Material(..)) => continue,
                None => &mut uniforms,
                Some(block) if draw.blocks[block].is_none() => &mut members,
                Some(_) => continue,
            };
            let feed = self.feed(draw, feed, uniform.kind)?;
            list.push(self.uniform(draw, uniform, feed));
        }
        let state = self.state(draw)?;
        let mut written = json!({
            "program": program,
            "uniforms": uniforms,
            "inputs": self.inputs(draw, shader),
            "before": state.before,
            "after": state.after,
            "calls": self.calls(draw, shader)?,
        });
        if !shader.blocks.is_empty() {
            written["members"] = members.into();
            written["blocks"] = self.blocks(draw, shader);
        }
        if draw.placed.is_some() || draw.camera.is_some() || draw.state.wireframe {
            written["camera"] = json!(draw.camera);
            written["intoCube"] = json!(self.pipeline.passes[draw.pass].into_cube);
            written["inPixels"] = json!(draw.gpu.mesh.kind == MeshClass::Pixels);
        }
        if let Some(placed) = draw.placed {
            written["placement"] = self.placement(draw, placed);
        }
        if draw.state.wireframe {
            written["wireframe"] = self.wireframe(draw, program);
        }
        Ok(written)
    }

    fn program(&mut self, draw: &Draw, shader: &Shader) -> Result<usize, Diagnostic> {
        let key = Arc::as_ptr(&draw.program).addr();
        if let Some(known) = self.programs.index(&key) {
            return Ok(known);
        }
        let stages = webgl_program(&draw.stages, &|name| shader.output_location(name))?;
        // A browser may keep a sampler or a block that our driver has dropped.
        for global in stages.iter().flat_map(Stage::globals).filter(|global| global.has("uniform")) {
            if !global.handles.is_empty() {
                self.modules.insert("blocks");
            }
        }
        if stages.iter().flat_map(Stage::names).any(|name| name.trim_start_matches(['i', 'u']).starts_with("sampler")) {
            self.modules.insert("samplers");
        }
        let is_new = |name: &&str| name.ends_with(RENAMED) && !draw.stages.iter().any(|stage| stage.mentions(name));
        let renamed: HashSet<_> = stages.iter().flat_map(Stage::names).filter(is_new).collect();
        self.renamed.extend(renamed.into_iter().map(|name| (key, name.to_owned())));
        let locations = shader.inputs.iter().map(|input| json!([input.location, self.name_in_page(draw, &input.name)]));
        let locations: Json = locations.collect();
        let stages: Vec<_> = stages.iter().map(code).collect();
        Ok(self.programs.add(key, json!({ "stages": stages, "locations": locations })))
    }

    /// The bytes of each block that a buffer feeds. No shader of a page can change them.
    fn blocks(&mut self, draw: &Draw, shader: &Shader) -> Json {
        let (pipeline, mut blocks) = (self.pipeline, Vec::new());
        for (block, resource) in shader.blocks.iter().zip(&draw.blocks) {
            if let Some(own) = resource.and_then(|resource| pipeline.gpu_buffer(&pipeline.graph_resources[resource])) {
                let bytes = self.bytes(&own.buffer.read(0..block.least_bytes));
                blocks.push(json!({ "name": self.name_in_page(draw, &block.name), "bytes": bytes }));
            }
        }
        blocks.into()
    }

    /// Lines have no sides, so the player finds the triangles that are culled. It cannot do that for each instance.
    fn wireframe(&mut self, draw: &Draw, program: usize) -> Json {
        self.modules.insert("wireframe");
        let instances =
            draw.placed.map_or(1, |placed| self.pipeline.scene.meshes[placed].instances(self.built.values_at(0.0)));
        let is_culled = draw.state.cull != Cull::None;
        let uses_polygon_mode = is_culled && instances > 1;
        if uses_polygon_mode {
            self.extensions.insert("WEBGL_polygon_mode");
            let place = &self.pipeline.passes[draw.pass].place;
            self.note(place.note("few phones can cull the wireframes of instances; `cull = \"none\"` works on all"));
        } else if is_culled {
            self.programs.list[program]["capturesPosition"] = json!(true);
        }
        json!({ "cull": draw.state.cull, "usesPolygonMode": uses_polygon_mode })
    }

    /// Neighbouring parts that are drawn alike share a call.
    fn calls(&mut self, draw: &Draw, shader: &Shader) -> Result<Vec<Json>, Diagnostic> {
        let mesh = &draw.gpu.mesh;
        let elements_each = if matches!(mesh.indices, Indices::Quads) { 6 } else { 1 };
        let mut calls = Vec::<(Range<u32>, Json)>::new();
        for (index, part) in mesh.parts.iter().enumerate() {
            let ranges = match &draw.work {
                Work::Parts(selection) => &selection[index][..],
                _ => std::slice::from_ref(&part.range),
            };
            if ranges.is_empty() {
                continue;
            }
            let settings = self.call_settings(draw, shader, index, part)?;
            let is_list = matches!(part.topology, Topology::Triangles | Topology::Lines | Topology::Points);
            for range in ranges {
                match calls.last_mut() {
                    Some((last, known)) if is_list && last.end == range.start && *known == settings => {
                        last.end = range.end
                    }
                    _ => calls.push((range.clone(), settings.clone())),
                }
            }
        }
        let placed = |(range, mut call): (Range<u32>, Json)| {
            call["first"] = json!(elements_each * range.start);
            call["count"] = json!(elements_each * (range.end - range.start));
            call
        };
        Ok(calls.into_iter().map(placed).collect())
    }

    /// All of a part's call but its range.
    fn call_settings(&mut self, draw: &Draw, shader: &Shader, index: usize, part: &Part) -> Result<Json, Diagnostic> {
        let mode = constant(part.topology);
        if mode.ends_with("ADJACENCY") {
            return Err(refusal(&self.pipeline.passes[draw.pass].place, "primitives with adjacency"));
        }
        let mut settings = json!({ "mode": mode });
        if !draw.texture_bindings.is_empty() {
            let bindings = draw.texture_bindings.iter().map(|binding| self.texture_binding(draw, binding, index));
            settings["textures"] = bindings.collect::<Result<_, _>>()?;
        }
        if let Some(material) = &part.material {
            for (key, is_in_block) in [("uniforms", false), ("members", true)] {
                let all = shader.uniforms.iter().zip(&draw.feeds);
                let own = all.filter(|(uniform, _)| uniform.block().is_some() == is_in_block);
                let factors = own.filter_map(|(uniform, feed)| {
                    let Feed::Material(factor, _) = feed else { return None };
                    Some(self.uniform(draw, uniform, json!(["constant", material.factor(*factor)])))
                });
                settings[key] = factors.collect();
            }
        }
        if let Some(centre) = part.blended_at {
            settings["blended"] = json!({ "part": index, "centre": centre });
        }
        Ok(settings)
    }
}
