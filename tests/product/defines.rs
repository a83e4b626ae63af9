//! Macros from the command line and the panel.

use shaderpad::gl::Headless;
use shaderpad::playground::{Options, Playground};

use crate::folder::*;
use crate::running::Running;

const VARIANTS: &str = "#ifndef GUARD\n#define GUARD\n#endif\n#ifndef GREEN\n#define GREEN 51\n#endif\n\
                        #ifdef RED\nconst float red = 1.0;\n#else\nconst float red = 0.0;\n#endif\n\
                        #if BLUE > 0\nconst float blue = 1.0;\n#else\nconst float blue = 0.0;\n#endif";

fn variants(defines: &str) -> Folder {
    let project = format!("[[pass]]\nfragment = 'a.frag'\ndefines = {{ {defines} }}\n");
    Folder::with(&[("a.frag", &shader(VARIANTS, "red, float(GREEN) / 255.0, blue")), ("a.toml", &project)])
}

#[test]
fn the_command_line_outranks_the_project() {
    let folder = variants("GREEN = 102, BLUE = true");
    assert_eq!(folder.color(&["a.toml"]), [0, 102, 255]);
    assert_eq!(folder.color(&["a.toml", "-D", "RED", "-DGREEN=100 + 4", "-D", "BLUE=0"]), [255, 104, 0]);
    assert_eq!(folder.color(&["a.toml", "-D", "GREEN=7", "-D", "GREEN=9", "-D", "BLUE=false"]), [0, 9, 0]);
    assert_eq!(folder.color(&["a.frag", "-D", "BLUE"]), [0, 51, 255]);
    folder.succeed("convert a.frag -o copy -D RED -D GREEN=7");
    assert_eq!(folder.color(&["copy"]), [255, 7, 0]);
    for wrong in ["1A", "A=1 // x", "A=1\n#error"] {
        assert_eq!(folder.run(&["check", "a.toml", "-D", wrong]).status, 2, "{wrong}");
    }
    assert!(
        folder
            .run(&["check", "a.toml", "-D", "GREN=1"])
            .stderr
            .contains("no shader uses `GREN`; did you mean `GREEN`?")
    );
}

#[test]
fn false_is_warned_of_only_where_being_defined_counts() {
    variants("BLUE = false, GREEN = false, RED = 0").succeed("check a.toml");
    let outcome = variants("RED = false").run(&["check", "a.toml"]);
    let is_told = outcome.stderr.starts_with("a.toml:3:13: warning") && outcome.stderr.contains("`#if RED`");
    assert!(outcome.status == 0 && is_told, "{}", outcome.stderr);
}

#[test]
fn the_panel_switches_variants() {
    let running = Running::open(variants("BLUE = 1"), &["a.toml"]);
    running.shows([0, 51, 255]);
    running.click_on("Define RED");
    running.shows([255, 51, 255]);
    running.click_on("Define BLUE");
    running.shows([255, 51, 0]);
    running.type_into("Value of GREEN", "204");
    running.shows([255, 204, 0]);
    running.folder.write("a.frag", shader(VARIANTS, "blue, float(GREEN) / 255.0, red"));
    running.shows([0, 204, 255]);
    running.click_on("Reset BLUE");
    running.shows([255, 204, 255]);
}

#[test]
fn saved_macros_hold_though_the_command_line_gave_others() {
    let running = Running::open(variants("BLUE = 1, RED = true"), &["a.toml", "-D", "GREEN=102"]);
    running.click_on("Define RED");
    running.type_into("Value of GREEN", "204");
    running.shows([0, 204, 255]);
    running.key("ctrl+s");
    running.prints("Saved in a.toml");
    let saved: toml::Table = running.folder.read("a.toml").parse().unwrap();
    assert_eq!(saved["pass"][0]["defines"], "BLUE = 1\nGREEN = 204".parse::<toml::Table>().unwrap().into());
    running.folder.write("a.toml", running.folder.read("a.toml").replace("204", "153"));
    running.shows([0, 153, 255]);
}

#[test]
fn going_back_to_a_variant_compiles_nothing() {
    let folder = variants("");
    let headless = Headless::new().unwrap();
    let mut playground = Playground::new(&headless.gl, Options::of(&folder.path("a.toml"))).unwrap();
    let compiles = ["GREEN=1", "GREEN=2", "RED", "BLUE", "GREEN=1", "RED", "GREEN=2"].map(|define| {
        playground.options.defines = vec![define.parse().unwrap()];
        playground.build().unwrap().0.usable().unwrap();
        playground.work_done().0
    });
    assert_eq!(compiles, [1, 2, 3, 4, 4, 4, 4]);
}
