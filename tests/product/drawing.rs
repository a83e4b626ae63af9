//! Pictures, against values worked out here.

use std::time::Duration;

use shaderpad::gl::Headless;
use shaderpad::input::Inputs;
use shaderpad::playground::{Options, Playground};
use shaderpad::render::{Renderer, Request};

use crate::folder::*;

#[test]
fn the_grid_is_exact_at_any_size() {
    let folder = Folder::with(&[]);
    let default = folder.render(&[&preset("grid")]);
    assert_eq!(default.size, (1280, 720));
    default.assert_is(|x, y| grid((1280, 720), x, y));
    for size in [(333, 421), (640, 333), (1, 1), (4001, 6)] {
        folder
            .render(&[&preset("grid"), "--size", &format!("{}x{}", size.0, size.1)])
            .assert_is(|x, y| grid(size, x, y));
    }
}

#[test]
fn the_picture_is_upright_linear_and_opaque() {
    let code = "#version 330\nin vec2 vUv; out vec4 c; void main() { c = vec4(vUv, 0.5 * dFdy(gl_FragCoord.y), 0.0); }";
    let folder = Folder::with(&[("a.frag", code), ("a.toml", "size = [20, 10]\n[[pass]]\nfragment = 'a.frag'")]);
    let picture = folder.render(&["a.toml"]);
    assert_eq!(picture.size, (20, 10));
    picture.assert_is(|x, y| bytes([(f64::from(x) + 0.5) / 20.0, (f64::from(y) + 0.5) / 10.0, 0.5]));
}

#[test]
fn passes_blend_in_order_and_touch_each_pixel_once() {
    let code = "#version 330\nuniform vec4 u; out vec4 c; void main() { c = u; }";
    let folder = Folder::with(&[("a.frag", code)]);
    let (under, over, alpha) = ([0.2, 0.4, 0.6], [0.4, 0.2, 0.1], 0.25);
    type Formula<'a> = &'a dyn Fn(f64, f64) -> f64;
    let formulas: [(&str, Formula); 5] = [
        ("none", &|_, over| over),
        ("alpha", &|under, over| over * alpha + under * (1.0 - alpha)),
        ("premultiplied", &|under, over| over + under * (1.0 - alpha)),
        ("add", &|under, over| over + under),
        ("multiply", &|under, over| over * under),
    ];
    for (blend, formula) in formulas {
        let first =
            "[[pass]]\nfragment = 'a.frag'\nclear = [0.1, 0.2, 0.2]\nblend = 'add'\nuniforms.u = [0.1, 0.2, 0.4, 1]";
        folder.write(
            "a.toml",
            format!("{first}\n[[pass]]\nfragment = 'a.frag'\nblend = '{blend}'\nuniforms.u = [{over:?}, {alpha}]"),
        );
        let expected = bytes([0, 1, 2].map(|index| formula(under[index], over[index])));
        folder.render(&["a.toml", "--size", "601x203"]).assert_is(|_, _| expected);
    }
}

#[test]
fn a_vertex_stage_of_ones_own_gets_the_triangle_over_black() {
    let vertex = "#version 330\nin vec2 aPosition; in vec2 aUv; out float v; void main() { v = aUv.x; gl_Position = vec4(aPosition + vec2(1, 0), 0, 1); }";
    let folder = Folder::with(&[
        ("a.vert", vertex),
        ("a.frag", &shader("in float v;", "v, 1, 0")),
        ("a.toml", "[[pass]]\nvertex = 'a.vert'\nfragment = 'a.frag'"),
    ]);
    let expected = |x: u32, _| if x < 4 { [0; 3] } else { bytes([(f64::from(x) - 3.5) / 8.0, 1.0, 0.0]) };
    folder.render(&["a.toml", "--size", "8x8"]).assert_is(expected);
}

#[test]
fn frag_coord_counts_the_pictures_pixels_in_every_version_and_at_any_scale() {
    let headless = Headless::new().unwrap();
    let mut renderer = Renderer::new(&headless.gl, Duration::from_secs(1)).unwrap();
    let modern = "out vec4 c; void main() { c = vec4(gl_FragCoord.xy / 8.0, 0, 1); }";
    let old = "#ifdef GL_ES\nprecision mediump float;\n#endif\nvoid main() { gl_FragColor = vec4(gl_FragCoord.xy / 8.0, 0, 1); }";
    for code in [
        modern.to_owned(),
        format!("#version 300 es\nprecision highp float;\n{modern}"),
        format!("#version 100\n{old}"),
        format!("#version 120\n{old}"),
        format!("#version 330\n#if 0\nfloat skipped;\n#endif\n#extension GL_ARB_gpu_shader5 : enable\n{modern}"),
        format!("#version 330\nin vec4 gl_FragCoord;\n{modern}"),
        "#version 330\n#define P gl_FragCoord.xy\nvec2 p = P; out vec4 c; void main() { c = vec4(p / 8.0, 0, 1); }"
            .to_owned(),
    ] {
        let folder = Folder::with(&[("a.frag", &code)]);
        let pipeline = Playground::new(&headless.gl, Options::of(&folder.path("a.frag")))
            .unwrap()
            .build()
            .unwrap()
            .0
            .pipeline
            .expect(&code);
        for (scale, centre) in [(1.0, 0.5), (0.25, 2.0)] {
            let inputs = Inputs::offline(glam::uvec2(8, 8), 0.0, 60.0, None);
            let frame = renderer.draw(Request { scale, ..Request::untuned(pipeline.clone(), inputs) }, None).unwrap();
            assert_near(
                *renderer.read(&frame.picture).first_chunk().unwrap(),
                bytes([centre / 8.0, centre / 8.0, 0.0]),
            );
        }
    }
}

/// The first frame is drawn in slices and later ones whole, which takes another way through a software driver.
#[test]
fn a_shader_of_nothing_but_uniforms_fills_every_tile_of_every_frame() {
    let code = shader("uniform mat2 m = mat2(0, 0, 0.6, 0);", "m[1][0], m[0][1], 1");
    let folder = Folder::with(&[("a.frag", &code)]);
    folder.succeed("render a.frag --size 400x400 --frames 0..4 -o %d.png");
    (0..4).for_each(|frame| Picture::read(&folder.path(&format!("{frame}.png"))).assert_is(|_, _| [153, 0, 255]));
}

#[test]
fn a_later_branch_may_ask_the_driver_for_an_extension() {
    let code = shader("#if 0\n#elif GL_ARB_texture_rectangle\n#include \"c.glsl\"\n#endif", "C");
    let folder = Folder::with(&[("a.frag", &code), ("c.glsl", "#define C vec3(0, 0.4, 1)")]);
    folder.render(&["a.frag", "--size", "2x2"]).assert_is(|_, _| [0, 102, 255]);
}
