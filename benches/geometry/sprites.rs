//! Sprites beside the same quads drawn with bare GL calls.

use std::path::Path;

use shaderpad::gl::{Buffer, Connection, Context, Elements, Framebuffer, Shader, Texture, VertexArray};
use shaderpad::glsl::StageKind;
use shaderpad::mesh::{Mesh, Moment, quads};
use shaderpad::project::{Blend, DEFAULT_SIZE, State, Topology};

use crate::{Scene, race};

const VERTEX: &str = "#version 330 core\nin vec2 aPosition, aUv; in vec4 aColor; out vec2 uv; out vec4 tint;\n\
    void main() { uv = aUv; tint = aColor; gl_Position = vec4(aPosition / vec2(640, -360) + vec2(-1, 1), 0, 1); }";
const FRAGMENT: &str = "#version 330 core\nuniform sampler2D sheet; in vec2 uv; in vec4 tint; out vec4 color;\n\
    void main() { color = texture(sheet, uv) * tint; }";

/// Draws a mesh's quads with nothing else around them, so many to a call.
fn bare(gl: &Context, mesh: &Mesh, quads_a_call: u32) -> impl FnMut() + use<> {
    let shader = Shader::compile(gl, &[(StageKind::Vertex, VERTEX.into()), (StageKind::Fragment, FRAGMENT.into())])
        .unwrap()
        .shader
        .unwrap();
    let moment = Moment { time: 0.0, size: DEFAULT_SIZE };
    let buffers: Vec<_> =
        (0..mesh.buffers.len()).map(|index| Buffer::new(gl, &mesh.bytes(index, moment)).unwrap()).collect();
    let indices = Buffer::new(gl, bytemuck::cast_slice(&quads::indices())).unwrap();
    let connect = |(index, attribute): (usize, _)| {
        let layout = &mesh.buffers[index].layout;
        let input = shader.inputs.iter().find(|input| input.name == layout.attributes[0].name).unwrap();
        Connection { buffer: &buffers[index], layout, attribute, input }
    };
    let array = VertexArray::new(gl, &mesh.attributes().map(connect).collect::<Vec<_>>(), Some(&indices)).unwrap();
    let (picture, range, gl) = (mesh.parts[0].texels.clone().unwrap(), mesh.parts[0].range.clone(), gl.clone());
    let (sheet, target, framebuffer) = (
        Texture::upload(&gl, &picture).unwrap(),
        Texture::picture(&gl, DEFAULT_SIZE).unwrap(),
        Framebuffer::new(&gl).unwrap(),
    );
    move || {
        let _kept = (&buffers, &indices);
        framebuffer.draw_into(&target, None);
        gl.set_scissor(None);
        gl.clear([0.0, 0.0, 0.0, 1.0]);
        gl.set_state(&State::PLAIN, false);
        gl.set_blending(Some(Blend::ALPHA));
        shader.bind();
        sheet.bind(0, picture.sampling);
        array.bind(&[]);
        for batch in quads::batches(range.clone(), quads_a_call) {
            array.draw(
                Topology::Triangles,
                Elements::Batch { count: 6 * batch.len() as u32, base: 4 * batch.start },
                1,
            );
        }
        gl.finish().unwrap();
    }
}

pub fn run(gl: &Context, folder: &Path) {
    std::fs::write(folder.join("spark.png"), include_bytes!("../../projects/assets/spark.png")).unwrap();
    println!("\nsprites of 4 px, ms a frame");
    println!(
        "{:>10}{:>13}{:>12}{:>10}{:>10}{:>14}{:>15}",
        "count", "a call each", "bare batch", "still", "moving", "still / bare", "moving / bare"
    );
    for count in [1_000, 10_000, 100_000, 1_000_000] {
        let project = |speed| {
            format!(
                "[texture.spark]\nfile = 'spark.png'\n[[pass]]\ndraw = ['m']\n[mesh.m]\nkind = 'sprites'\n\
                 sprite = [{{ texture = 'spark', dest = [0, 0, 4, 4], scatter = {{ count = {count}, speed = {speed} }} }}]"
            )
        };
        let [mut still, mut moving] = [0, 50].map(|speed| Scene::new(gl, folder, &project(speed)));
        let [mut each, mut batch] =
            [1, quads::BATCH].map(|length| bare(gl, still.pipeline.scene.meshes[0].mesh(), length));
        let [each, batch, still, moving] = race([&mut each, &mut batch, &mut || still.draw(), &mut || moving.draw()]);
        println!(
            "{count:>10}{each:>13.2}{batch:>12.2}{still:>10.2}{moving:>10.2}{:>14.2}{:>15.2}",
            still / batch,
            moving / batch
        );
    }
}
