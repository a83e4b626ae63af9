//! `shaderpad test`.

use shaderpad::project::preset::PRESETS;

use crate::folder::*;

#[test]
fn the_presets_match_their_references() {
    let files: Vec<_> = PRESETS.iter().map(|known| preset(known.name)).collect();
    let outcome = Folder::with(&[]).run(&[vec!["test"], files.iter().map(String::as_str).collect()].concat());
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    assert!(outcome.stdout.matches(": ok").count() >= PRESETS.len());
}

#[test]
fn a_missing_reference_fails_and_so_does_a_grid_that_moved_by_one_pixel() {
    let folder = Folder::with(&[]);
    folder.succeed("new . --from grid");
    let missing = folder.run(&["test", "."]);
    assert!(missing.status == 1 && missing.stdout.contains("there is no reference"), "{}", missing.stdout);
    folder.succeed("test . --update");
    let (accepted, code) = (folder.contents("references"), folder.read("grid.frag"));
    assert_eq!(accepted.keys().collect::<Vec<_>>(), ["project-1.png"]);

    folder.write("grid.frag", code.replace("axis.y)), 1.0)", "axis.y)) + 2.0 / 255.0, 1.0)"));
    assert!(folder.read("grid.frag") != code && folder.run(&["test", "."]).status == 0);
    for shift in ["vec2(1, 0)", "vec2(0, 1)"] {
        folder.write("grid.frag", code.replace("gl_FragCoord.xy", &format!("gl_FragCoord.xy + {shift}")));
        assert_eq!(folder.run(&["test", "."]).status, 1);
    }
    let [reference, actual, marked] = ["", ".actual", ".difference"]
        .map(|kind| Picture::read(&folder.path(&format!("references/project-1{kind}.png"))));
    for ((a, b), mark) in reference.pixels().iter().zip(actual.pixels()).zip(marked.pixels()) {
        assert_eq!(mark[0] == 255, (0..3).any(|at| a[at].abs_diff(b[at]) > 3));
    }
    folder.write("grid.frag", code);
    folder.succeed("test .");
    assert!(folder.contents("references") == accepted);
}

#[test]
fn each_case_has_its_own_time_size_uniforms_and_tolerance() {
    let project = "[[pass]]\nfragment = 'a.frag'\n[[test]]\nname = 'late'\ntime = 0.4\nsize = [3, 2]\nuniforms = { 'a:uGain' = 0.2 }\ntolerance = 0.3\n\
                   [[test]]\nsize = [1, 1]\nreference = 'plain.png'\n";
    let folder =
        Folder::with(&[("a.toml", project), ("a.frag", &shader("uniform float uTime, uGain;", "uTime, uGain, 0"))]);
    folder.succeed("test a.toml --update");
    let late = Picture::read(&folder.path("references/a-late.png"));
    assert_eq!(
        (late.size, late.pixel(0, 0), Picture::read(&folder.path("plain.png")).pixel(0, 0)),
        ((3, 2), [102, 51, 0], [0; 3])
    );
    folder.write("a.frag", shader("uniform float uTime, uGain;", "uTime, uGain, 0.2"));
    let outcome = folder.run(&["test", "a.toml"]);
    assert!(
        outcome.status == 1
            && outcome.stdout.starts_with("a.toml, test late: ok\na.toml, test 2: failed: 1 of 1 pixels"),
        "{}",
        outcome.stdout
    );

    folder.write("a.toml", project.replace("a:uGain", "uGian"));
    assert!(
        folder
            .run(&["test", "a.toml"])
            .stderr
            .starts_with("a.toml:7:14: error: no shader declares a uniform named `uGian`")
    );
    folder.assert_refused(&project.replace("'late'", "'../up'"), "a.toml:4:8", "letters, digits");
    folder.assert_refused(
        &project.replace("tolerance = 0.3", "reference = './plain.png'"),
        "a.toml:9:1",
        "the same reference",
    );
    folder.assert_refused(&project.replace("'late'", "'2'"), "a.toml:9:1", "another test is named `2`");
}
