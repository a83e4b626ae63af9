//! Formats, sizes, depth, samples, and the state that fragments meet.

use crate::folder::*;

const SHOW: &str = "[[pass]]\nfragment = 'show.frag'\n";

fn showing(expression: &str) -> String {
    shader("uniform sampler2D t; in vec2 vUv;", expression)
}

#[test]
fn each_format_keeps_what_it_can_hold() {
    let folder = Folder::with(&[]);
    for (format, kind, written, expected) in [
        ("rgba32f", "vec4", "2.0, -1.0, 1e-20, 0.1", [2.0, -1.0, 1e-20, 0.1]),
        ("rgba16f", "vec4", "2.0, -1.0, 0.25, 1000.0", [2.0, -1.0, 0.25, 1000.0]),
        ("rg32f", "vec2", "3.0, -4.0", [3.0, -4.0, 0.0, 1.0]),
        ("rgba8", "vec4", "2.0, -1.0, 1.0, 0.0", [1.0, 0.0, 1.0, 0.0]),
        ("r32ui", "uint", "16000001u", [16000001.0, 0.0, 0.0, 1.0]),
        ("rgba16i", "ivec4", "-300, 2, 0, 32767", [-300.0, 2.0, 0.0, 32767.0]),
    ] {
        folder.write("a.frag", format!("out {kind} value; void main() {{ value = {kind}({written}); }}"));
        let project =
            format!("[target.t]\nformat = '{format}'\nsize = [3, 1]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'");
        assert_eq!(folder.values(&project, "t", &[]), [expected; 3], "{format}");
    }
}

#[test]
fn a_nan_in_a_float_target_can_be_replaced() {
    let folder = Folder::with(&[("a.frag", &shader4("uniform float u;", "vec4(u / u)"))]);
    let pass = "[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n";
    let project = format!("[target.t]\nformat = 'rgba32f'\nsize = [1, 1]\n{pass}");
    assert!(folder.values(&project, "t", &[])[0][0].is_nan());
    assert_eq!(folder.values(&format!("{project}{pass}uniforms.u = 2"), "t", &[]), [[1.0; 4]]);
}

#[test]
fn a_pass_has_the_resolution_and_the_mouse_of_its_target() {
    let folder =
        Folder::with(&[("a.frag", &shader4("uniform vec2 uResolution, uMouse;", "vec4(uResolution, uMouse)"))]);
    for (size, expected) in [
        ("", [40.0, 20.0, 30.0, 10.0]),
        ("scale = 0.5", [20.0, 10.0, 15.0, 5.0]),
        ("size = [4, 4]", [4.0, 4.0, 3.0, 2.0]),
    ] {
        let project = format!(
            "size = [40, 20]\n[target.t]\nformat = 'rgba32f'\n{size}\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'"
        );
        assert_eq!(
            folder.values(&project, "t", &["--mouse", "30,10"]),
            vec![expected; (expected[0] * expected[1]) as usize]
        );
    }
}

#[test]
fn one_pass_fills_several_targets_and_depth_can_be_sampled() {
    let code = "out vec4 first; out ivec2 second;\nvoid main() { second = ivec2(7, -8); first = vec4(0.25); gl_FragDepth = 0.75; }";
    let show = "uniform sampler2D t, z; uniform isampler2D b; uniform sampler2DShadow s;";
    let sum = "vec3(texture(t, vec2(0)).r * texture(b, vec2(0)).r / 7.0, texture(z, vec2(0)).r, texture(s, vec3(0, 0, 0.7)) - texture(s, vec3(0, 0, 0.8)))";
    let folder = Folder::with(&[("a.frag", code), ("show.frag", &shader(show, sum))]);
    let project = format!(
        "size = [4, 4]\nuniforms.s = 'z'\n[target.t]\n[target.b]\nformat = 'rg8i'\n[target.z]\nformat = 'depth'\n\
         [[pass]]\nfragment = 'a.frag'\ntarget = ['t', 'z', 'b']\ndepth = true\n{SHOW}"
    );
    folder.draw(&project, &[]).assert_is(|_, _| [64, 191, 255]);
}

#[test]
fn passes_into_one_target_share_a_depth_buffer() {
    let code = "uniform vec2 u; out vec4 color; void main() { color = vec4(u.x); gl_FragDepth = u.y; }";
    let folder = Folder::with(&[("a.frag", code)]);
    let pass = |target, u, keys| {
        format!("[[pass]]\nfragment = 'a.frag'\ntarget = '{target}'\ndepth = true\nuniforms.u = {u}\n{keys}\n")
    };
    let last = |first_keys, target, keys| {
        let targets = "size = [1, 1]\n[target.t]\nformat = 'r32f'\n[target.other]\n";
        let project = [targets.into(), pass(target, "[1, 0.3]", first_keys), pass("t", "[2, 0.6]", keys)].concat();
        folder.values(&project, "t", &[])[0][0]
    };
    assert_eq!([last("", "t", ""), last("", "other", ""), last("depth_write = false", "t", "")], [1.0, 2.0, 2.0]);
    assert_eq!([last("", "t", "depth_func = 'greater'"), last("", "t", "clear = [0, 0, 0]")], [2.0, 2.0]);
}

#[test]
fn mipmaps_follow_each_drawing_and_each_pass_samples_its_own_way() {
    let stripes = shader("uniform float uTime;", "vec3(mod(floor(gl_FragCoord.x), 2.0) * uTime)");
    let folder =
        Folder::with(&[("a.frag", &stripes), ("show.frag", &showing("textureLod(t, vec2(1.0625, 0.5), 3.0).rgb"))]);
    let project = |keys| {
        format!("size = [4, 4]\n[target.t]\nsize = [8, 8]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\n{SHOW}{keys}")
    };
    for (keys, grey) in [("", 255), ("samplers.t.wrap = 'repeat'", 0), ("samplers.t.filter = 'mipmap'", 128)] {
        folder.write("a.toml", project(keys));
        assert_eq!(folder.run(&["render", "a.toml", "--frames", "0..2", "--fps", "1", "-o", "%d.png"]).status, 0);
        Picture::read(&folder.path("1.png")).assert_is(|_, _| [grey; 3]);
    }
}

#[test]
fn several_samples_give_an_edge_its_share() {
    let mesh = "[mesh.m]\nkind = 'vertices'\nlayout = [{ name = 'aPosition', count = 2 }]\ndata = [[-9, 0], [0, -9], [0, 9]]\n";
    let folder = Folder::with(&[("show.frag", &showing("texture(t, vUv).rgb"))]);
    let half_covered = |x, _| [[255; 3], [128; 3], [0; 3]][x as usize];
    let into_target = format!(
        "size = [3, 2]\n{mesh}[target.t]\nsamples = 4\n[[pass]]\ndraw = ['m']\ntarget = 't'\ndepth = true\n{SHOW}"
    );
    folder.draw(&into_target, &[]).assert_is(half_covered);
    folder.draw(&format!("size = [3, 2]\nsamples = 4\n{mesh}[[pass]]\ndraw = ['m']"), &[]).assert_is(half_covered);
}

#[test]
fn a_stencil_masks_later_passes() {
    let left = "out vec4 color; void main() { if (gl_FragCoord.x > 2.0) discard; color = vec4(1); }";
    let folder = Folder::with(&[("left.frag", left), ("red.frag", &flat(RED))]);
    let project = "size = [4, 1]\n[[pass]]\nfragment = 'left.frag'\ncolor_write = false\nstencil = { pass = 'replace', reference = 5 }\n\
                   [[pass]]\nfragment = 'red.frag'\nstencil = { func = 'not_equal', reference = 5 }";
    folder.draw(project, &[]).assert_is(|x, _| if x < 2 { [0; 3] } else { RED });
}

#[test]
fn blend_factors_and_operations_are_the_users() {
    let folder = Folder::with(&[("a.frag", &shader4("", "vec4(1, 2, 8, 0.5)"))]);
    for (blend, expected) in [
        ("{ src = 'src_alpha', dst = 'one', op = 'reverse_subtract' }", [3.5, 3.0, 0.0, 1.75]),
        ("{ op = 'max', op_alpha = 'min' }", [4.0, 4.0, 8.0, 0.5]),
        ("{ src = 'dst_color', dst = 'zero', src_alpha = 'zero', dst_alpha = 'one' }", [4.0, 8.0, 32.0, 2.0]),
    ] {
        let project = format!(
            "[target.t]\nformat = 'rgba16f'\nsize = [1, 1]\n[[pass]]\nfragment = 'a.frag'\ntarget = 't'\nclear = [4, 4, 4, 2]\nblend = {blend}"
        );
        assert_eq!(folder.values(&project, "t", &[]), [expected], "{blend}");
    }
}

#[test]
fn a_mismatch_is_placed_and_comes_with_its_fix() {
    let folder = Folder::with(&[("a.frag", &flat(RED)), ("show.frag", &showing("texture(t, vUv).rgb"))]);
    let into = |target| format!("[[pass]]\nfragment = 'a.frag'\ntarget = {target}\n");
    for (project, place, cause) in [
        (into("'stat'") + "[target.state]", "a.toml:3:10", "did you mean `state`?"),
        (into("'t'") + "[texture.t]\nsource = 'noise'", "a.toml:3:10", "make it `[target.t]`"),
        (into("['a', 'b']") + "[target.a]\n[target.b]\nscale = 0.5", "a.toml:3:10", "the same `size` or `scale`"),
        (into("['a', 'b']") + "[target.a]\n[target.b]", "a.toml:1:1", "add `layout(location = 1) out vec4 NAME;`"),
        (into("'t'") + "[target.t]\nformat = 'r8ui'", "a.frag:3:10", "declare it as `uvec4`"),
        (into("'t'") + "[target.t]\nformat = 'rgba32'", "a.toml:5:10", "did you mean `rgba32"),
        (into("'t'") + "[target.t]\nsamples = 32", "a.toml:4:9", "samples, not 32"),
        (into("'t'") + "[target.t]\nsize = [2000, 2000, 2000]", "a.toml:4:9", "more than the limit of 4096 MiB"),
        (into("'t'") + "[target.t]\n[buffer.t]\nbytes = 4", "a.toml:5:9", "another texture, target or buffer"),
        (format!("{SHOW}[target.t]\nkind = 'cube'"), "show.frag:2:19", "declare it as `samplerCube`"),
        (format!("{SHOW}[target.t]\nformat = 'r32i'"), "show.frag:2:19", "declare it as `isampler2D`"),
        (format!("{SHOW}[target.state]"), "show.frag:2:19", "as in `t = \"state\"`"),
        (
            format!("{SHOW}samplers.nothing.wrap = 'repeat'\n[target.t]"),
            "a.toml:3:10",
            "no sampler, texture or target named `nothing`",
        ),
        (format!("{SHOW}once = true"), "a.toml:3:8", "needs a `target`"),
    ] {
        folder.assert_refused(&project, place, cause);
    }
}
