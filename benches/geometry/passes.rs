//! A chain of passes, and compute particles, beside the same work as bare GL calls.

use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, UVec2, UVec3, uvec2};
use shaderpad::gl::{Buffer, Connection, Context, Elements, Framebuffer, Shader, Texture, TextureSpec, VertexArray};
use shaderpad::glsl::StageKind;
use shaderpad::input::Camera;
use shaderpad::mesh::{Attribute, Layout};
use shaderpad::project::{
    self, Blend, Component, DEFAULT_SIZE, Filter, Format, Rate, Sampling, State, Storage, Topology,
};
use shaderpad::render::FullScreenShader;

use crate::{Scene, race};

const PASSES: usize = 20;
const HALF: Format = Format::rgba(Storage::F16);

/// Each pass has a shader of its own.
fn link(index: usize) -> String {
    let input = if index == 0 { "vec4(vUv, sin(uTime), 1)" } else { "texture(uSource, vUv)" };
    format!(
        "#version 330 core\nuniform sampler2D uSource; uniform float uTime; in vec2 vUv; out vec4 color;\n\
             void main() {{ color = {input} * 0.9 + 0.00{index}1; }}"
    )
}

fn target(gl: &Context, size: UVec2, format: Format) -> (Texture, Framebuffer) {
    let texture = Texture::new(gl, TextureSpec::flat(size, format)).unwrap();
    let framebuffer = Framebuffer::of(gl, [&texture].into_iter(), None).unwrap();
    (texture, framebuffer)
}

fn plain_state(gl: &Context) {
    gl.set_scissor(None);
    gl.set_blending(None);
    gl.set_state(&State::PLAIN, false);
}

fn chain(gl: &Context, folder: &Path, size: UVec2) -> [f64; 2] {
    let mut project = String::new();
    for index in 0..PASSES {
        std::fs::write(folder.join(format!("{index}.frag")), link(index)).unwrap();
        project += &format!("[[pass]]\nfragment = '{index}.frag'\nuniforms.uSource = 't{}'\n", index.saturating_sub(1));
        if index + 1 < PASSES {
            project += &format!("target = 't{index}'\n[target.t{index}]\nformat = 'rgba16f'\n");
        }
    }
    let mut ours = Scene { size, ..Scene::new(gl, folder, &project) };
    let shaders: Vec<_> = (0..PASSES).map(|index| FullScreenShader::with_shader(gl, &link(index)).unwrap()).collect();
    let targets: Vec<_> =
        (1..=PASSES).map(|nth| target(gl, size, if nth < PASSES { HALF } else { Format::RGBA8 })).collect();
    let mut bare = || {
        plain_state(gl);
        for (index, shader) in shaders.iter().enumerate() {
            targets[index].1.bind(size);
            shader.bind(&[("uTime", &[1.0])]);
            index.checked_sub(1).inspect(|&earlier| targets[earlier].0.bind(0, Sampling::default()));
            shader.draw();
        }
        gl.finish().unwrap();
    };
    race([&mut bare, &mut || ours.draw()])
}

fn program(gl: &Context, stages: &[(StageKind, &str)]) -> Arc<Shader> {
    let whole = |text: &str| {
        text.replace("#include \"random.glsl\"", &include_str!("../../shaders/random.glsl").replace("#pragma once", ""))
    };
    Shader::compile(gl, &stages.iter().map(|&(kind, text)| (kind, whole(text))).collect::<Vec<_>>())
        .unwrap()
        .shader
        .unwrap()
}

fn set(shader: &Shader, name: &str, value: &[f64]) {
    shader.set(shader.uniforms.iter().position(|uniform| uniform.name == name).unwrap(), value);
}

/// The preset.
fn particles(gl: &Context, folder: &Path) -> [f64; 2] {
    let shaders = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");
    let mut ours =
        Scene::new(gl, folder, &include_str!("../../projects/particles.toml").replace("../shaders", shaders));
    ours.draw();
    let seeded = ours.pipeline.buffer(ours.pipeline.resource_named("Particles").unwrap()).unwrap();
    let buffer = Buffer::storage(gl, &seeded.buffer.read(0..seeded.length), seeded.length).unwrap();
    let count = seeded.length as u32 / 16;

    let mover = program(gl, &[(StageKind::Compute, include_str!("../../shaders/particles.comp"))]);
    let (vertex, fragment) =
        (include_str!("../../shaders/particles.vert"), include_str!("../../shaders/particles.frag"));
    let points = program(gl, &[(StageKind::Vertex, vertex), (StageKind::Fragment, fragment)]);
    let expose = FullScreenShader::with_shader(gl, include_str!("../../shaders/expose.frag")).unwrap();
    let layout = Layout::new(
        Rate::Vertex,
        [("aPosition", 3), ("aSpeed", 1)].map(|(name, count)| Attribute::new(name, Component::F32, count)),
    );
    let connect = |input| {
        let input: &shaderpad::gl::Input = input;
        let attribute = layout.attributes.iter().find(|attribute| attribute.name == input.name).unwrap();
        Connection { buffer: &buffer, layout: &layout, attribute, input }
    };
    let array = VertexArray::new(gl, &points.inputs.iter().map(connect).collect::<Vec<_>>(), None).unwrap();
    let (light, picture) = (target(gl, DEFAULT_SIZE, HALF), target(gl, DEFAULT_SIZE, Format::RGBA8));
    let values: Vec<_> = ours.pipeline.controls.iter().map(|control| control.base.clone()).collect();
    let camera: Camera = ours.pipeline.main_camera().unwrap().camera(shaderpad::render::ValuesAt {
        values: &values,
        tracks: &ours.pipeline.tracks,
        time: 0.0,
    });
    let mvp: Mat4 = camera.projection(DEFAULT_SIZE) * camera.view();
    let add = project::Equation { dst: project::Factor::One, ..Blend::NONE.color };
    let mut bare = || {
        plain_state(gl);
        mover.bind();
        set(&mover, "uDamping", &[0.19]);
        set(&mover, "uStep", &[0.05]);
        mover.feed_block(0, Some(&buffer));
        gl.dispatch(UVec3::new(count / 256, 1, 1));
        gl.barrier();

        light.1.bind(DEFAULT_SIZE);
        gl.clear([0.0; 4]);
        gl.set_blending(Some(Blend { color: add, alpha: add }));
        points.bind();
        set(&points, "uMvp", &mvp.as_dmat4().to_cols_array());
        set(&points, "uResolution", &[1280.0, 720.0]);
        array.bind(&[]);
        array.draw(Topology::Points, Elements::Vertices(0..count), 1);

        picture.1.bind(DEFAULT_SIZE);
        gl.set_blending(None);
        expose.bind(&[("uExposure", &[1.0])]);
        light.0.bind(0, Sampling { filter: Filter::Nearest, ..Sampling::default() });
        expose.draw();
        gl.finish().unwrap();
    };
    race([&mut bare, &mut || ours.draw()])
}

pub fn run(gl: &Context, folder: &Path) {
    println!("\n{:<28}{:>10}{:>12}{:>8}", "ms a frame", "bare", "shaderpad", "ratio");
    let report =
        |name: &str, [bare, ours]: [f64; 2]| println!("{name:<28}{bare:>10.2}{ours:>12.2}{:>8.2}", ours / bare);
    for size in [uvec2(64, 64), uvec2(320, 180), DEFAULT_SIZE, uvec2(1920, 1080)] {
        report(&format!("{PASSES} passes at {}x{}", size.x, size.y), chain(gl, folder, size));
    }
    report("a million particles", particles(gl, folder));
}
