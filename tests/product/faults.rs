//! The list of a picture's faults, and probes of what the picture does not use.

use serde_json::{Value, json};

use crate::folder::*;
use crate::harness::Display;
use crate::running::Running;

const MAGENTA: [u8; 3] = [255, 0, 255];
const AMBER: [u8; 3] = [240, 190, 60];

/// In tenths of the width: line 4 is undefined but harmless in the first 8, the line after `filler` makes the second
/// NaN, and the next has a bad index in the third.
fn shader_with_faults(filler: &str, width: u32) -> String {
    format!(
        "out vec4 c;\nvoid main() {{\nfloat x = floor(gl_FragCoord.x * 10.0 / {width}.0), list[2] = float[](0., 0.);
float unused = pow(x - 7.5, 2.0), sum = 0.0;\n{filler}
float root = sqrt(x == 1.0 ? -x : 0.0);
float kept = list[x == 2.0 ? 2 : 0];
c = vec4(root, 0, 0, 1);\n}}"
    )
}

#[test]
fn faults_are_listed_by_line_with_those_that_reach_the_output_first() {
    // The second has more checks than one picture has bits for.
    for filler in [String::new(), "sum += 1.0 / (x + 1.0); ".repeat(200)] {
        let folder = Folder::with(&[("a.frag", &shader_with_faults(&filler, 10))]);
        let outcome = folder.run(&["render", "a.frag", "--faults", "--size", "10x3", "-o", "a.png"]);
        let listed: Vec<_> = outcome.stderr.lines().filter_map(|line| Some(line.split_once("a.frag:")?.1)).collect();
        let expected = [
            "6: sqrt of a negative number, in 3 pixels; 3 of them end as NaN or infinity",
            "4: pow of a negative number, in 24 pixels; 0 of them end as NaN or infinity",
            "7: an index out of range, in 3 pixels; 0 of them end as NaN or infinity",
        ];
        assert_eq!(listed, expected, "{}", outcome.stderr);
    }
}

#[test]
fn a_muted_fault_is_not_marked_and_the_first_is_brought_into_view() {
    let code = shader_with_faults(&"\n".repeat(80), 640);
    let running = Running::open_on(Display::new((1100, 700)), Folder::with(&[("a.frag", &code)]), |command| {
        command.args(["a.frag", "--size", "640x640"]);
    });
    running.shows_at((5, 5), [0; 3]);
    running.key("b");
    running.click_on("Faults");
    running.shows_at((30, 300), AMBER);
    running.click_on("Mute a.frag:4");
    running.shows_at((30, 300), [20; 3]);
    running.shows_at((90, 300), MAGENTA);
    running.shows_at((160, 300), AMBER);
    running.click_on("Go to the first");
    // Only the lines that are in view are widgets.
    running.shows_at(running.point_in("Line 86", (0.01, 0.5)), [36, 62, 104]);
}

#[test]
fn a_probe_reads_what_the_picture_does_not_use() {
    let code = "uniform sampler2D used, photo, earlier;
uniform float weights[3], preset = 2.5;
struct Lamp { vec2 place; int count; };
uniform Lamp lamps[2];
layout(std140) uniform table { vec4 row; };
out vec4 c;
void main() {
c = texture(used, vec2(0.5)) * weights[0];
}";
    let project = "[texture.used]\nfile = 'used.png'\n[texture.photo]\nfile = 'photo.png'
[target.earlier]\nformat = 'rgba32f'\n[buffer.table]\nfile = 'table.bin'
[uniforms]\nweights = [1, 2, 3]\n'lamps[1].place' = [4, 5]
[[pass]]\nfragment = 'b.frag'\ntarget = 'earlier'\n[[pass]]\nfragment = 'a.frag'";
    let folder = Folder::with(&[("a.frag", code), ("b.frag", &shader4("", "vec4(9)")), ("a.toml", project)]);
    folder.paint("used.png", (1, 1), |_, _| [255, 0, 0, 255]);
    folder.paint("photo.png", (1, 1), |_, _| [0, 255, 0, 255]);
    folder.write("table.bin", [6.0f32, 7.0, 8.0, 9.0].map(f32::to_le_bytes).concat());
    for (expression, expected) in [
        ("vec3(texture(photo, vec2(0.5)).rg, texture(earlier, vec2(0.5)).r)", json!([0.0, 1.0, 9.0])),
        ("weights", json!([1.0, 2.0, 3.0])),
        ("vec4(lamps[1].place, preset, row.y)", json!([4.0, 5.0, 2.5, 7.0])),
    ] {
        let at = ["--pixel", "0,0", "--size", "2x2", "--at", "a.frag:8", "--json"];
        let outcome = folder.run(&[&["probe", "a.toml", "--expr", expression][..], &at].concat());
        let answer: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        assert_eq!((&answer["values"][0], &answer["color"]), (&expected, &json!([1.0, 0.0, 0.0, 1.0])));
        assert_eq!(outcome.stderr, "");
    }
}
