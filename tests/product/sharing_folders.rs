//! `convert` of a project into a folder that stands alone.

use std::fs;

use crate::folder::*;

fn repository(project: &str) -> Folder {
    let code = shader(
        "#ifdef DIM\n#include \"dim.glsl\"\n#else\n#include \"full.glsl\"\n#endif\nuniform sampler2D t; uniform float uGain;",
        "texture(t, vec2(0)).rgb * uGain * LEVEL",
    );
    let folder = Folder::with(&[
        ("old/.git/HEAD", ""),
        ("old/projects/a.toml", project),
        ("old/shaders/a.frag", &code),
        ("old/shaders/other.frag", ""),
        ("old/lib/full.glsl", "#define LEVEL 1.0"),
        ("old/lib/dim.glsl", "#define LEVEL 0.5"),
    ]);
    folder.paint("old/t.png", (1, 1), |_, _| [200, 100, 40, 255]);
    folder
}

const PROJECT: &str = "# My piece.
include = ['../lib']  # shared

[uniforms]
uGain = 1  # full

[[pass]]
fragment = '../shaders/a.frag'  # the only one

[texture.t]
file = '../t.png'

[[test]]
size = [2, 2]
";

#[test]
fn a_copy_keeps_its_comments_its_variants_and_its_references() {
    let folder = repository(PROJECT);
    folder.succeed("test old/projects/a.toml --update");
    folder.succeed("convert old/projects/a.toml -o new");
    fs::remove_dir_all(folder.path("old")).unwrap();
    let text = folder.read("new/project.toml");
    assert!(
        ["# My piece.", "# shared", "# full", "\"shaders/a.frag\"  # the only one"]
            .iter()
            .all(|kept| text.contains(kept)),
        "{text}"
    );
    assert!(!folder.path("new/shaders/other.frag").exists());
    assert_eq!(folder.color(&["new"]), [200, 100, 40]);
    assert_eq!(folder.color(&["new", "-D", "DIM"]), [100, 50, 20]);
    folder.succeed("test new");

    folder.succeed("convert new -o newer");
    assert_eq!(folder.read("newer/project.toml"), text);
}

#[test]
fn values_and_macros_from_the_command_line_go_into_the_copy() {
    let folder = repository(PROJECT);
    folder.succeed("convert old/projects/a.toml -o new --set uGain=0.5 -D DIM");
    assert_eq!(folder.color(&["new"]), [50, 25, 10]);
    assert!(folder.read("new/project.toml").contains("uGain = 0.5  # full"));
    assert_eq!(folder.read("old/projects/a.toml"), PROJECT);
}

#[test]
fn a_project_that_imports_a_file_still_imports_it() {
    let code = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }";
    let folder = repository("# Borrowed.\nimport = ['../toy.glsl', 'iChannel0=../t.png']\n");
    folder.write("old/toy.glsl", code);
    folder.succeed("convert old/projects/a.toml -o new");
    fs::remove_dir_all(folder.path("old")).unwrap();
    assert!(folder.read("new/project.toml").contains("# Borrowed.\nimport = [\"toy.glsl\", \"iChannel0=t.png\"]"));
    assert_eq!(folder.color(&["new"]), [200, 100, 40]);
}

#[test]
fn a_file_outside_the_repository_is_copied_only_if_it_is_trusted() {
    let folder = repository(&PROJECT.replace("../t.png", "../../private.png"));
    folder.paint("private.png", (1, 1), |_, _| opaque(RED));
    let outcome = folder.run(&["convert", "old/projects/a.toml", "-o", "new"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("private.png") && !folder.path("new").exists());
    folder.succeed("convert old/projects/a.toml -o new --trust private.png");
    assert_eq!(folder.color(&["new"]), RED);
}

#[test]
fn includes_with_absolute_names_or_detours_work_in_the_copy() {
    for opened in ["old/a.toml", "old/a.frag"] {
        let folder = Folder::with(&[
            ("old/a.toml", "[[pass]]\nfragment = 'a.frag'"),
            ("old/lib/r.glsl", "#define R 1.0"),
            ("old/lib/g.glsl", "#define G 1.0"),
            ("old/lib/b.glsl", "#define B 0.0"),
            ("old/other/unused.glsl", ""),
        ]);
        let absolute = folder.path("old/lib/r.glsl").display().to_string();
        let includes =
            format!("#include \"{absolute}\"\n#include \"../old/lib/g.glsl\"\n#include \"other/../lib/b.glsl\"");
        folder.write("old/a.frag", shader(&includes, "R, G, B"));
        folder.succeed(&format!("convert {opened} -o new"));
        fs::remove_dir_all(folder.path("old")).unwrap();
        assert_eq!(folder.color(&["new"]), [255, 255, 0]);
    }
}

#[cfg(unix)]
#[test]
fn two_files_never_share_a_place_in_the_copy() {
    let folder = Folder::with(&[
        ("old/a.frag", &shader("#include \"v.glsl\"\n#include \"link/up.glsl\"", "NEAR, FAR, 0")),
        ("old/v.glsl", "#define NEAR 1.0"),
        ("old/far/v.glsl", "#define FAR 1.0"),
        ("old/far/deep/up.glsl", "#include \"../v.glsl\""),
    ]);
    std::os::unix::fs::symlink("far/deep", folder.path("old/link")).unwrap();
    let outcome = folder.run(&["convert", "old/a.frag", "-o", "new"]);
    assert!(outcome.stderr.contains("two files would get this place"), "{}", outcome.stderr);
    assert!(!folder.path("new").exists());
}
