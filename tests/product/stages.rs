//! Geometry and tessellation stages, defines, and what the driver says.

use crate::folder::*;

const POINTS: &str = "size = [8, 8]\n[mesh.m]\nkind = 'vertices'\ntopology = 'points'\nlayout = [{ name = 'aPosition', count = 2 }]\n\
                      data = [[-1, -1], [0.5, 0]]\n[[pass]]\ndraw = ['m']\nfragment = 'a.frag'\n";
const SQUARES: &str = "layout(points) in; layout(triangle_strip, max_vertices = 4) out;\n\
    void main() { for (int i = 0; i < 4; i++) { gl_Position = gl_in[0].gl_Position + vec4(i % 2, i / 2, 0, 0) / 2.0; EmitVertex(); } }";
const CONTROL: &str = "layout(vertices = 1) out; void main() { gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;\n\
    for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = gl_TessLevelInner[i / 2] = 3.0; }";
const EVALUATE: &str =
    "layout(quads) in; void main() { gl_Position = gl_in[0].gl_Position + vec4(gl_TessCoord.xy, 0, 0) / 2.0; }";

fn folder() -> Folder {
    Folder::with(&[("a.frag", &flat(RED)), ("a.geom", SQUARES), ("a.tesc", CONTROL), ("a.tese", EVALUATE)])
}

#[test]
fn points_become_squares_in_a_geometry_or_a_tessellation_stage() {
    for keys in ["geometry = 'a.geom'", "tess_control = 'a.tesc'\ntess_eval = 'a.tese'", "tess_eval = 'a.tese'"] {
        let squares = |x: u32, y: u32| if matches!((x / 2, y / 2), (0, 0) | (3, 2)) { RED } else { [0; 3] };
        folder().draw(&format!("{POINTS}{keys}"), &[]).assert_is(squares);
    }
}

#[test]
fn a_stage_that_takes_other_primitives_is_told_so() {
    let project = "[[pass]]\nfragment = 'a.frag'\ngeometry = 'a.geom'";
    folder().assert_refused(project, "a.geom:1:8", "write `layout(triangles) in;`");
    folder().assert_refused(&format!("{POINTS}tess_control = 'a.tesc'"), "a.toml:10:16", "needs a `tess_eval` stage");
}

#[test]
fn the_drivers_message_comes_once_and_names_the_pass() {
    let folder = folder();
    folder.write("a.toml", format!("{POINTS}name = 'odd'\nrepeat = 3\ntess_eval = 'a.tese'\ngeometry = 'a.geom'"));
    let outcome = folder.run(&["render", "a.toml", "-o", "a.png"]);
    assert_eq!((outcome.status, outcome.stderr.matches("error: ").count()), (1, 1), "{}", outcome.stderr);
    assert!(
        outcome.stderr.starts_with("a.toml:7:1: error: in the pass `odd`, the driver says: GL_INVALID_OPERATION"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn defines_reach_conditionals_and_stay_on_their_own_line() {
    let code = shader("#if WIDE\n#include \"lib.glsl\"\n#endif", "TINT * float(COUNT / 2) * SHARE * half_()");
    let folder = Folder::with(&[("a.frag", &code), ("lib.glsl", "float half_() { return 0.5; }")]);
    let project = |tint| {
        format!(
            "size = [1, 1]\n[[pass]]\nfragment = 'a.frag'\n[pass.defines]\nWIDE = true\nCOUNT = 5\nSHARE = 1.0\nTINT = {tint}"
        )
    };
    folder.draw(&project("'vec3(1, 0.5, 0)'"), &[]).assert_is(|_, _| [255, 128, 0]);
    for tint in ["\"1\\n#undef WIDE\"", "'1 /*'", "'1 \\'"] {
        folder.assert_refused(&project(tint), "a.toml:8:1", "one line of GLSL");
    }
    folder.assert_refused(&project("'oops'"), "a.frag:6:", "oops");
}
