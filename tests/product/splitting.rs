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

#[test]
fn the_render_scale_does_not_change_what_a_pass_stores() {
    let code = "#version 430\nbuffer count { uint n; }; out vec4 c; void main() { atomicAdd(n, 1u); c = vec4(1); }";
    let folder = Folder::with(&[("a.frag", code), ("a.toml", "buffer.count.bytes = 4\n[[pass]]\nfragment = 'a.frag'")]);
    let headless = Headless::new().unwrap();
    let (build, _) = Playground::new(&headless.gl, Options::of(&folder.path("a.toml"))).unwrap().build().unwrap();
    let (pipeline, inputs) = (build.usable().unwrap(), Inputs::offline(glam::uvec2(10, 10), 0.0, 60.0, None));
    let request = Request { scale: 0.5, ..Request::untuned(pipeline.clone(), inputs) };
    Renderer::new(&headless.gl, Duration::ZERO).unwrap().draw(request, None).unwrap();
    let buffer = &pipeline.buffer(pipeline.resource_named("count").unwrap()).unwrap().buffer;
    assert_eq!(buffer.read(0..4), 100u32.to_ne_bytes());
}

/// What a pass leaves in a target of one row: the red and the green of each pixel.
fn row(folder: &Folder, width: u32, tables: &str, pass: &str) -> Vec<[u32; 2]> {
    let project = format!(
        "target.t = {{ format = 'rgba32f', size = [{width}, 1] }}\n{tables}\n\
         [[pass]]\ndraw = ['m']\ntarget = 't'\ndepth = false\ncull = 'none'\nfragment = 'a.frag'\n{pass}"
    );
    folder.values(&project, "t", &[]).iter().map(|pixel| [pixel[0] as u32, pixel[1] as u32]).collect()
}

const KEEPS_LARGEST: &str = "blend = { op = 'max' }";

#[test]
fn primitives_are_counted_through_the_whole_mesh_in_every_stage() {
    // Each triangle covers the one pixel, in whichever order its three corners come.
    let vertex = "#version 410\nvoid main() { float a = 2.0943951 * float(gl_VertexID % 3); gl_Position = vec4(cos(a), sin(a), 0, 1); }";
    let emit = "for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; gl_PrimitiveID = gl_PrimitiveIDIn; EmitVertex(); }";
    let geometry = format!(
        "#version 410\nlayout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\nvoid main() {{ {emit} }}"
    );
    let fragment = shader4("#define ID gl_PrimitiveID", "vec4(ID, 0, 0, 0)");
    let folder = Folder::with(&[("a.vert", vertex), ("a.geom", &geometry), ("a.frag", &fragment)]);
    let triangles = 70_000;
    folder.write("rows.bin", vec![0; 3 * triangles as usize]);
    let mesh = "mesh.m = { kind = 'vertices', layout = [{ name = 'a', type = 'u8' }], file = 'rows.bin'";
    for (keys, stages) in [("", ""), ("", "geometry = 'a.geom'"), (", instances = 2", "")] {
        let found =
            row(&folder, 1, &format!("{mesh}{keys} }}"), &format!("vertex = 'a.vert'\n{KEEPS_LARGEST}\n{stages}"));
        assert_eq!(found, [[triangles - 1, 0]], "{keys} {stages}");
    }

    let points = "void main() { gl_Position = vec4(gl_VertexID == 200000 ? 0 : 9, 0, 0, 1); gl_PointSize = 1.0; }";
    folder.write("points.vert", points);
    assert_eq!(
        row(&folder, 1, "mesh.m = { kind = 'points', count = 200005 }", "vertex = 'points.vert'"),
        [[200_000, 0]]
    );

    // A control stage's patch, and an evaluation stage's, in a mesh of 17,000 quads.
    let control = "#version 410\nlayout(vertices = 1) out; patch out int given;\n\
                   void main() { given = gl_PrimitiveID; for (int i = 0; i < 3; i++) gl_TessLevelOuter[i] = 1.0; gl_TessLevelInner[0] = 1.0; }";
    let evaluation = "#version 410\nlayout(triangles) in; patch in int given; flat out vec2 ids;\n\
                      void main() { ids = vec2(given, gl_PrimitiveID); gl_Position = vec4(4.0 * gl_TessCoord.xy - 1.0, 0, 1); }";
    folder.write("a.tesc", control);
    folder.write("a.tese", evaluation);
    folder.write("a.frag", shader4("flat in vec2 ids;", "vec4(ids, 0, 0)").replace("330", "410"));
    let stages = format!("tess_control = 'a.tesc'\ntess_eval = 'a.tese'\n{KEEPS_LARGEST}");
    assert_eq!(row(&folder, 1, "mesh.m = { kind = 'lines', columns = 16997, rows = 1 }", &stages), [[33_999; 2]]);
    assert_eq!(row(&folder, 1, "mesh.m = { kind = 'quad', segments = 40 }", &stages), [[3199; 2]]);

    // A fragment stage straight after tessellation gets the patch's number too.
    folder.write("a.frag", shader4("flat in vec2 ids;", "vec4(gl_PrimitiveID, ids.y, 0, 0)").replace("330", "410"));
    assert_eq!(row(&folder, 1, "mesh.m = { kind = 'quad', segments = 40 }", &stages), [[3199; 2]]);
}

#[test]
fn terrain_chunks_and_model_parts_go_on_counting() {
    // Green is the quad's number by its vertices, which red must agree with.
    let vertex = "in vec3 aPosition; flat out int quad;\n\
                  void main() { quad = gl_VertexID / 4; gl_Position = vec4(aPosition.x / 96.0, aPosition.z / 64.0 - 0.995, 0, 1); }";
    let fragment = shader4("flat in int quad;", "vec4(gl_PrimitiveID / 2, quad, 0, 0)");
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &fragment)]);
    folder.paint("map.png", (192, 128), |_, _| [0, 0, 0, 255]);
    let terrain = "mesh.m = { kind = 'terrain', heightmap = 'map.png', merge = false }";
    let found = row(&folder, 192, terrain, "vertex = 'a.vert'");
    // The last row of the lower three chunks.
    let expected: Vec<_> = (0..192).map(|x| [(3 + x / 64) * 4096 + 63 * 64 + x % 64; 2]).collect();
    assert_eq!(found, expected);

    let faces = |x: i32| format!("v {x} -2 0\nv {} -2 0\nv {x}.5 2 0\nf -3 -2 -1\n", x + 1);
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{}usemtl b\n{}usemtl c\n{}", faces(0), faces(1), faces(2)));
    folder.write("a.mtl", "newmtl a\nmap_Kd map.png\nnewmtl b\nKd 1 0 0\nnewmtl c\nmap_Kd map.png\n");
    folder.write(
        "a.vert",
        "in vec3 aPosition; void main() { gl_Position = vec4(aPosition.x / 1.5 - 1.0, aPosition.y, 0, 1); }",
    );
    folder.write("a.frag", shader4("", "vec4(gl_PrimitiveID, 1, 0, 0)"));
    let model = "mesh.m = { kind = 'model', file = 'a.obj', fit = false }";
    assert_eq!(row(&folder, 3, model, "vertex = 'a.vert'"), [[0, 1], [1, 1], [2, 1]]);
}

#[test]
fn each_instance_of_many_sprites_lies_over_the_one_before() {
    // Only the last quad of instance 0 and the first of instance 1 are seen.
    let vertex = "in vec2 aUv; flat out int instance;\nvoid main() { instance = gl_InstanceID;\n\
                  gl_Position = vec4(gl_VertexID / 4 == 16999 * (1 - gl_InstanceID) ? aUv * vec2(4, 3) - 1.0 : vec2(9), 0, 1); }";
    let fragment = shader4("flat in int instance;", "vec4(instance, gl_PrimitiveID / 2, 0, 1)");
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &fragment)]);
    let sprites = |instances| {
        format!(
            "mesh.m = {{ kind = 'sprites', instances = {instances}, sprite = [{{ dest = [0, 0, 1, 1], scatter.count = 17000 }}] }}"
        )
    };
    assert_eq!(
        [1, 2].map(|instances| row(&folder, 1, &sprites(instances), "vertex = 'a.vert'")[0]),
        [[0, 16_999], [1, 0]]
    );
}

#[test]
fn tiles_and_samples_see_the_same_primitives() {
    let vertex = "in vec3 aPosition; void main() { gl_Position = vec4(aPosition.xy, 0, 1); }";
    let fragment = shader("", "float(gl_PrimitiveID / 16384) / 8.0, 0, 0");
    let project = "size = [4, 32]\nmesh.m = { kind = 'quad', segments = 256 }\n[[pass]]\ndraw = ['m']\nvertex = 'a.vert'\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.vert", vertex), ("a.frag", &fragment)]);
    for options in [&[][..], &["--tile", "16"], &["--supersample", "2"]] {
        folder.draw(project, options).assert_is(|_, y| bytes([f64::from(y / 4) / 8.0, 0.0, 0.0]));
    }
}
