//! Macros from the command line and the panel.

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
    assert_eq!(folder.color(&["a.toml", "-D", "RED", "-DGREEN=100 + 4.0 * 0.", "-D", "BLUE=0"])[0], 255);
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
