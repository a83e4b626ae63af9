//! Compute shaders, storage buffers, images and uniform blocks.

use crate::folder::*;

fn compute(declarations: &str, body: &str) -> String {
    format!("layout(local_size_x = 4) in;\n{declarations}\nvoid main() {{ uint i = gl_GlobalInvocationID.x; {body} }}")
}

#[test]
fn a_prefix_sum_sees_each_earlier_dispatch() {
    let blocks = "buffer A { uint a[]; }; buffer B { uint b[]; }; uniform int uIteration;";
    let step = "uint back = 1u << uIteration; if (uIteration % 2 == 0) b[i] = a[i] + (i >= back ? a[i - back] : 0u); \
                else a[i] = b[i] + (i >= back ? b[i - back] : 0u);";
    let folder = Folder::with(&[("a.comp", &compute(blocks, step))]);
    let numbers: Vec<u32> = (0..1024).map(|index| index * 7919 % 1000).collect();
    folder.write("numbers.bin", bytemuck::cast_slice(&numbers));
    let project = "[buffer.a]\nfile = 'numbers.bin'\n[buffer.spare]\nbytes = 4096\n[[pass]]\ncompute = 'a.comp'\ngroups = [256]\nrepeat = 10\nuniforms.B = 'spare'";
    let sums: Vec<u32> = (1..=1024).map(|end| numbers[..end].iter().sum()).collect();
    assert_eq!(folder.words::<u32>(project, "a", &[]), sums);
}

#[test]
fn a_buffer_is_state_only_if_it_is_read_first() {
    let folder = Folder::with(&[]);
    let project = "[buffer.data]\nbytes = 16\ntype = 'i32'\ndata = [5, -5]\n[[pass]]\ncompute = 'a.comp'\ngroups = 1";
    for (body, time, expected) in [
        ("data.v[i] += 1;", "9", [15, 5, 10, 10]),
        ("if (i == 3u) data.v[i] = uFrame;", "1e9", [5, -5, 0, 1_000_000_000]),
    ] {
        folder.write("a.comp", compute("buffer Block { int v[]; } data; uniform int uFrame;", body));
        assert_eq!(folder.words::<i32>(project, "data", &["--time", time, "--fps", "1"]), expected);
    }
}

#[test]
fn an_image_is_covered_by_default_and_can_be_sampled_as_it_was() {
    let declarations = "layout(r32f) uniform image2D next; uniform sampler2D t; uniform vec2 uResolution;";
    let shift = "ivec2 p = ivec2(gl_GlobalInvocationID); imageStore(next, p, i == 0u ? vec4(uResolution.x) : texelFetch(t, p - ivec2(1, 0), 0) + 1.0);";
    let folder = Folder::with(&[("a.comp", &compute(declarations, shift))]);
    let project = "uniforms.next = 't'\n[target.t]\nformat = 'r32f'\nsize = [6, 2]\n[[pass]]\ncompute = 'a.comp'";
    let reds: Vec<_> =
        folder.values(project, "t", &["--time", "2", "--fps", "1"]).iter().map(|pixel| pixel[0]).collect();
    assert_eq!(reds, [6.0, 7.0, 8.0, 3.0, 3.0, 3.0].repeat(2));
}

#[test]
fn a_buffer_feeds_vertices_instances_and_indirect_calls() {
    let blocks =
        "buffer corners { vec2 corner[]; }; buffer shifts { float shift[]; }; buffer command { uint word[]; };";
    let fill = "corner[i] = vec2(i % 2u, i / 2u) * vec2(0.25, 2) - 1.0; shift[i] = 0.5 * float(i); word[i] = uvec4(4, 3, 0, 0)[i];";
    let vertex =
        "in vec2 aPosition; in float aShift; void main() { gl_Position = vec4(aPosition + vec2(aShift, 0), 0, 1); }";
    let folder = Folder::with(&[("a.comp", &compute(blocks, fill)), ("a.vert", vertex), ("a.frag", &flat(RED))]);
    let project = |keys| {
        format!(
            "size = [8, 2]\nbuffer = {{ corners.bytes = 32, shifts.bytes = 16, command.bytes = 16, one = {{ type = 'u32', data = [1, 1, 1] }} }}\n\
         [[pass]]\ncompute = 'a.comp'\ngroups = 'one'\n[[pass]]\ndraw = ['m']\nvertex = 'a.vert'\nfragment = 'a.frag'\n\
         [mesh.m]\nkind = 'vertices'\ntopology = 'triangle_strip'\nlayout = [{{ name = 'aPosition', count = 2 }}]\nfrom = 'corners'\n\
         buffer = [{{ per = 'instance', layout = [{{ name = 'aShift' }}], from = 'shifts' }}]\n{keys}"
        )
    };
    for (keys, bars) in [("", 4), ("indirect = 'command'", 3)] {
        folder.draw(&project(keys), &[]).assert_is(|x, _| if x % 2 == 0 && x / 2 < bars { RED } else { [0; 3] });
    }
}

#[test]
fn a_fragment_shader_counts_each_pixel_once() {
    let code =
        "#version 430\nbuffer count { uint n; }; out vec4 color; void main() { atomicAdd(n, 1u); color = vec4(1); }";
    let project = "size = [300, 70]\nbuffer.count.bytes = 4\n[[pass]]\nfragment = 'a.frag'";
    assert_eq!(
        Folder::with(&[("a.frag", code)]).words::<u32>(project, "count", &["--time", "2", "--fps", "1"]),
        [3 * 300 * 70]
    );
}

#[test]
fn a_uniform_block_takes_values_or_a_buffer() {
    let block = "layout(std140) uniform Look {\n float gain; // value = 3\n float time; layout(row_major) mat2 turn; float steps[2]; } look;";
    let folder =
        Folder::with(&[("a.frag", &shader4(block, "vec4(look.gain, look.time, look.turn[1][0], look.steps[1])"))]);
    let project = "[target.t]\nformat = 'rgba32f'\nsize = [1, 1]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n";
    let values = format!("{project}uniforms = {{ 'look.turn' = [[1, 2], [5, 4]], 'look.steps' = [8, 9] }}");
    assert_eq!(folder.values(&values, "t", &["--time", "7"]), [[3.0, 7.0, 5.0, 9.0]]);
    let buffer = format!("{project}[buffer.look]\ndata = {:?}", (0..20).collect::<Vec<_>>());
    assert_eq!(folder.values(&buffer, "t", &[]), [[0.0, 1.0, 5.0, 16.0]]);
}

#[test]
fn a_mismatch_is_placed_and_comes_with_its_fix() {
    let folder = Folder::with(&[
        ("a.comp", &compute("buffer Things { vec4 things[4]; };", "things[i] = vec4(1);")),
        ("image.comp", &compute("layout(r32f) uniform image2D t;", "imageStore(t, ivec2(i), vec4(1));")),
    ]);
    let (pass, image) = ("[[pass]]\ncompute = 'a.comp'\n", "[[pass]]\ncompute = 'image.comp'\n");
    for (project, place, cause) in [
        (
            format!("{pass}groups = 1\n[buffer.Thing]\nbytes = 64"),
            "a.comp:2:8",
            "no buffer for `Things`; did you mean `Thing`?",
        ),
        (format!("{pass}groups = 1\n[buffer.things]\nbytes = 16"), "a.comp:2:8", "needs at least 64 bytes"),
        (
            format!("{pass}groups = [1, 99999999]\n[buffer.things]\nbytes = 64"),
            "a.toml:3:10",
            "raise the shader's `local_size`",
        ),
        (format!("{pass}[buffer.things]\nbytes = 64"), "a.toml:1:1", "add `groups"),
        (format!("{pass}clear = [0, 0, 0]"), "a.toml:3:9", "`clear` is for a pass that draws"),
        (format!("{image}[target.t]"), "image.comp:2:30", "write `layout(rgba8)`"),
        (format!("{image}[texture.t]\nsource = 'noise'"), "image.comp:2:30", "make it `[target.t]`"),
        (format!("{image}[buffer.t]\nbytes = 4"), "image.comp:2:30", "`t` is a buffer"),
    ] {
        folder.assert_refused(&project, place, cause);
    }
}

#[test]
fn an_older_driver_is_told_which_version_a_feature_needs() {
    let storage = "#version 430\nbuffer B { vec4 v; }; out vec4 color; void main() { color = v; }";
    let folder = Folder::with(&[("storage.frag", storage)]);
    for (file, version, expected) in [
        (preset("particles"), "4.1", "a compute shader needs OpenGL 4.3, and this driver has 4.1"),
        (preset("tessellation"), "3.3", "tessellation needs OpenGL 4.0, and this driver has 3.3"),
        ("storage.frag".into(), "3.3", "storage.frag:2:8: error: a storage buffer needs OpenGL 4.3"),
    ] {
        let outcome = folder.run_with(&["check", &file], &[("MESA_GL_VERSION_OVERRIDE", version)]);
        assert!(outcome.status == 1 && outcome.stderr.contains(expected), "{}", outcome.stderr);
    }
    let outcome = folder.run_with(
        &["render", &preset("deferred"), "--size", "32x32", "-o", "a.png"],
        &[("MESA_GL_VERSION_OVERRIDE", "3.3")],
    );
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
}
