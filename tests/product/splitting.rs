//! A shader cannot tell how its draw was cut into calls, slices, tiles or samples.

use std::time::Duration;

use shaderpad::gl::{Headless, Rect};
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{Renderer, Request};

use crate::folder::*;

/// The screen's first red value, when a project is drawn in the smallest slices after a warm-up.
fn first_red_in_slices(folder: &Folder) -> u8 {
    let headless = Headless::new().unwrap();
    let (build, _) = Playground::new(&headless.gl, Options::of(&folder.path("a.toml"))).unwrap().build().unwrap();
    let (pipeline, mut renderer) = (build.usable().unwrap(), Renderer::new(&headless.gl, Duration::ZERO).unwrap());
    renderer.warm_up(&pipeline).unwrap();
    let inputs = Inputs::offline(glam::uvec2(600, 200), 0.0, 60.0, None);
    let frame = renderer.draw(Request::untuned(pipeline, inputs), None).unwrap();
    let mut pixel = [0u8; 4];
    renderer.read_into(&frame.picture, Rect { size: glam::UVec2::ONE, ..Rect::default() }, &mut pixel, 1);
    pixel[0]
}

#[test]
fn a_vertex_stage_stores_once_however_its_storage_is_declared() {
    let block = ("buffer.count.bytes = 4", "buffer count { uint n; };", "n");
    let image = (
        "target.count = { format = 'r32ui', size = [1, 1] }",
        "uniform usampler2D count;",
        "texelFetch(count, ivec2(0), 0).r",
    );
    for ((resource, reader, total), declaration, statement) in [
        (block, "#define BUF layout(std430) buffer\nBUF count { uint n; };", "atomicAdd(n, 1u);"),
        (block, "#define B(name, member) buffer name { uint member; }\nB(count,\nn);", "atomicAdd(n, 1u);"),
        (block, "#define J(a, b) a##b\nJ(buf, fer) count { uint total; };", "atomicAdd(J(to, tal), 1u);"),
        (block, "buffer count { uint n; };\n#define BUMP(x) atomicAdd(x, 1u)", "BUMP(n);"),
        (image, "#define IMAGE layout(r32ui) uniform uimage2D\nIMAGE count;", "imageAtomicAdd(count, ivec2(0), 1u);"),
    ] {
        let vertex = format!(
            "{declaration}\nin vec2 aPosition; void main() {{ {statement} gl_Position = vec4(aPosition, 0, 1); }}"
        );
        let project =
            format!("{resource}\n[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'\n[[pass]]\nfragment = 'show.frag'");
        let folder = Folder::with(&[
            ("a.toml", &project),
            ("a.vert", &vertex),
            ("a.frag", &flat(RED)),
            ("show.frag", &shader(reader, &format!("float({total}) / 255.0, 0, 0")).replace("330", "430")),
        ]);
        assert_eq!(first_red_in_slices(&folder), 3, "{declaration}");
        assert_eq!(folder.color(&["a.toml", "--supersample", "2"])[0], 3, "{declaration}");
    }
}
