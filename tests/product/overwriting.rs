//! No path that a project chooses replaces, deletes or gives away a file elsewhere, and no write is left half done.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::folder::*;

fn tested(reference: &str) -> String {
    format!("size = [2, 2]\n[[pass]]\nfragment = 'a.frag'\n[[test]]\nreference = '{reference}'\n")
}

/// A project in `top/p`, and files of the user's in `home`.
fn beside_a_home() -> Folder {
    let folder =
        Folder::with(&[("top/p/a.frag", &flat(RED)), ("home/photo.actual.png", "mine"), ("home/key", "secret")]);
    folder.paint("home/photo.png", (2, 2), |_, _| opaque(GREEN));
    folder
}

#[test]
fn a_reference_outside_the_project_is_only_read() {
    let folder = beside_a_home();
    let before = folder.contents("home");
    symlink("../../home/photo.png", folder.path("top/p/link.png")).unwrap();
    symlink("../../home/new.png", folder.path("top/p/dangling.png")).unwrap();
    symlink("../../home", folder.path("top/p/away")).unwrap();
    symlink("a.frag", folder.path("top/p/code.png")).unwrap();
    let absolute = folder.path("home/photo.png").display().to_string();
    let climbing = ["../../home/photo.png", "..\\..\\home\\new\\a.png", "missing/../../../home/photo.png", &absolute];
    for reference in ["link.png", "dangling.png", "away/photo.png", "code.png"].iter().chain(&climbing) {
        folder.write("top/p/a.toml", tested(reference));
        for command in [&["test", "top/p/a.toml"][..], &["test", "top/p/a.toml", "--update"]] {
            assert_eq!(folder.run(command).status, 1, "{reference}");
            assert!(folder.contents("home") == before && folder.read("top/p/a.frag") == flat(RED), "{reference}");
            assert!(!folder.path("top/p/references/a-1.difference.png").exists(), "{reference}");
        }
    }
    folder.write("top/p/a.toml", tested("../../home/photo.png"));
    assert!(folder.run(&["test", "top/p/a.toml", "--update"]).stderr.contains("`--trust`"));
    folder.write("top/p/a.frag", flat(GREEN));
    folder.succeed("test top/p/a.toml");
    folder.write("top/p/a.frag", flat(BLUE));
    folder.succeed("test top/p/a.toml --update --trust home");
    assert_eq!(Picture::read(&folder.path("home/photo.png")).pixel(0, 0), BLUE);
}

#[test]
fn links_at_names_that_we_make_up_are_not_followed() {
    let folder = beside_a_home();
    let before = folder.contents("home");
    symlink("../../home", folder.path("top/p/references")).unwrap();
    assert_eq!(folder.run(&["test", "top/p/a.frag", "--update"]).status, 1);
    folder.write("top/p/a.toml", tested("r.png"));
    for name in ["r.actual.png", "0.png", "a-0.vert", "a-1.frag"] {
        symlink("../../home/photo.png", folder.path("top/p").join(name)).unwrap();
    }
    assert_eq!(folder.run(&["test", "top/p/a.toml"]).status, 1);
    folder.succeed("render top/p/a.toml --frames 0..1 -o top/p/%d.png");
    folder.succeed("check top/p/a.toml --dump top/p");
    symlink("../../home", folder.path("top/p/assets")).unwrap();
    let listed = folder.contents("top/p");
    assert_eq!(folder.run(&["new", "top/p", "--from", "swarm"]).status, 1);
    assert!(folder.contents("home") == before && folder.contents("top/p") == listed);
    assert_eq!(Picture::read(&folder.path("top/p/0.png")).pixel(0, 0), RED);
}

#[test]
fn a_reference_elsewhere_in_the_repository_is_updated() {
    let folder = beside_a_home();
    folder.write("top/.git/HEAD", "");
    folder.write("top/p/a.toml", tested("../expected/a.png"));
    folder.succeed("test top/p/a.toml --update");
    assert_eq!(Picture::read(&folder.path("top/expected/a.png")).pixel(0, 0), RED);
    folder.write("top/p/a.toml", tested("../.git/a.png"));
    assert_eq!(folder.run(&["test", "top/p/a.toml", "--update"]).status, 1);
    // A repository that is the home folder holds all of a user's files.
    folder.write("top/p/a.toml", tested("../other.png"));
    let home = folder.path("top").display().to_string();
    assert_eq!(folder.run_with(&["test", "top/p/a.toml", "--update"], &[("HOME", &home)]).status, 1);
}

#[test]
fn an_update_replaces_no_image_but_a_reference() {
    let folder = beside_a_home();
    folder.write("top/.git/HEAD", "");
    let images = ["top/logo.png", "top/p/logo.png", "top/references/photo.png"];
    let color = |name: &str| image::open(folder.path(name)).unwrap().into_rgb8()[(0, 0)].0;
    // A reference that version 0.3.0 wrote has no comment, as these have none.
    for name in images.iter().chain(&["top/p/references/a-1.png"]) {
        folder.write(name, std::fs::read(folder.path("home/photo.png")).unwrap());
    }
    folder.write("top/p/a.toml", tested("references/a-1.png"));
    folder.succeed("test top/p/a.toml --update");
    assert_eq!(color("top/p/references/a-1.png"), RED);

    std::fs::remove_file(folder.path("top/p/references/a-1.png")).unwrap();
    symlink("../../logo.png", folder.path("top/p/references/a-1.png")).unwrap();
    for reference in ["references/a-1.png", "../logo.png", "logo.png", "../references/photo.png"] {
        folder.write("top/p/a.toml", tested(reference));
        let refused = folder.run(&["test", "top/p/a.toml", "--update"]);
        assert!(refused.status == 1 && refused.stderr.contains("`--trust`"), "{reference}: {}", refused.stderr);
        assert_eq!(images.map(color), [GREEN; 3], "{reference}");
    }

    // Once it has been written as a reference, it needs no more consent.
    folder.write("top/p/a.toml", tested("logo.png"));
    folder.succeed("test top/p/a.toml --update --trust top/p/logo.png");
    folder.write("top/p/a.frag", flat(BLUE));
    folder.succeed("test top/p/a.toml --update");
    assert_eq!(color("top/p/logo.png"), BLUE);
}

fn toy(color: &str) -> String {
    format!("void mainImage(out vec4 c, in vec2 p) {{ c = vec4({color}, 1.0); }}\n")
}

/// Whether a file below `folder` holds these bytes.
fn holds(folder: &std::path::Path, bytes: &[u8]) -> bool {
    folder.read_dir().unwrap().flatten().any(|entry| match std::fs::read(entry.path()) {
        Ok(content) => content.windows(bytes.len()).any(|run| run == bytes),
        Err(_) => holds(&entry.path(), bytes),
    })
}

#[test]
fn convert_leaves_out_what_the_picture_does_not_need() {
    let folder = beside_a_home();
    folder.write("top/p/toy.glsl", toy("0, 1, 0"));
    folder.write("top/p/notes.txt", "secret");
    folder.write("top/p/drawn.obj", "mtllib notes.txt\nmtllib ../../home/key\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write("top/p/idle.obj", "# secret\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let sidecar = "import = 'toy.glsl'\nbuffer.b.file = '../../home/key'\ntexture.t.file = '../../home/photo.png'\n\
                   mesh.drawn = { kind = 'model', file = 'drawn.obj' }\nmesh.idle = { kind = 'model', file = 'idle.obj' }\n\
                   [[pass]]\ndraw = ['drawn']\n";
    folder.write("top/p/toy.glsl.toml", sidecar);
    folder.succeed("convert top/p/toy.glsl -o out");
    assert!(!holds(&folder.path("out"), b"secret") && !holds(&folder.path("out"), b"IHDR"));
    let [converted, original] = ["out", "top/p/toy.glsl"].map(|file| folder.render(&[file, "--size", "16x16"]));
    assert_eq!(converted.pixels(), original.pixels());
}

#[test]
fn convert_needs_consent_for_files_from_elsewhere() {
    let folder = beside_a_home();
    folder.write("top/.git/HEAD", "");
    for name in ["home/lib.glsl", "top/lib.glsl", "top/.hidden.glsl"] {
        folder.write(name, "const float level = 0.2; // secret\n");
    }
    symlink("../../home/lib.glsl", folder.path("top/p/link.glsl")).unwrap();
    let including = |path: &str| format!("#include \"{path}\"\n{}", toy("vec3(level)"));
    let reading = format!("#iChannel0 \"file://../../home/photo.png\"\n{}", toy("texture(iChannel0, p).rgb"));
    for (code, named, consent) in [
        (including("../../home/lib.glsl"), "home/lib.glsl", "--trust home"),
        (including("link.glsl"), "home/lib.glsl", "-I home"),
        (including("../.hidden.glsl"), "top/.hidden.glsl", "--trust top/.hidden.glsl"),
        (reading, "home/photo.png", "--trust home/photo.png"),
    ] {
        folder.write("top/p/toy.glsl", code);
        let refused = folder.run(&["convert", "top/p/toy.glsl", "-o", "out"]);
        assert!(refused.status == 1 && refused.stderr.contains(named), "{}", refused.stderr);
        assert!(!folder.path("out").exists());
        folder.succeed(&format!("convert top/p/toy.glsl -o out {consent}"));
        assert_eq!(folder.color(&["out"]), folder.color(&["top/p/toy.glsl"]));
        std::fs::remove_dir_all(folder.path("out")).unwrap();
    }
    folder.write("top/p/toy.glsl", including("../lib.glsl"));
    folder.succeed("convert top/p/toy.glsl -o in-repository");
    folder.write("top/p/toy.glsl", toy("texture(iChannel0, p).rgb"));
    folder.succeed("convert top/p/toy.glsl home/photo.png -o named");
    assert_eq!(folder.color(&["named"]), GREEN);
}

#[test]
fn convert_copies_a_sequence_that_the_user_names_and_keeps_one_that_only_gives_its_time() {
    let folder = beside_a_home();
    for (number, color) in [RED, GREEN, BLUE].into_iter().enumerate() {
        folder.paint(&format!("home/f-{number}.png"), (2, 2), |_, _| opaque(color));
    }
    folder.write("top/p/toy.glsl", toy("texture(iChannel0, p).rgb"));
    for (index, pattern) in ["f-%d.png", "f-*.png", "f-?.png"].into_iter().enumerate() {
        folder.succeed(&format!("convert top/p/toy.glsl home/{pattern} -o out{index}"));
        assert_eq!(folder.color(&[&format!("out{index}")]), RED, "{pattern}");
    }
    folder.write("top/p/toy.glsl", toy("iChannelTime[0] * 20.0, 0, 0"));
    folder.succeed("convert top/p/toy.glsl home/f-%d.png -o timed");
    assert_eq!(folder.color(&["timed", "--time", "0.02"]), [102, 0, 0]);
}

#[test]
fn a_project_that_does_not_fit_on_the_disk_is_not_begun() {
    let folder = Folder::with(&[("toy.glsl", &toy("0, 1, 0")), ("old/mine", "mine")]);
    for command in ["new old --from terrain", "new deep/er --from terrain", "convert toy.glsl -o made"] {
        let before = (folder.contents(""), folder.contents("old"));
        let script = format!("ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true exec {PROGRAM} {command}");
        let output = Command::new("bash").args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{command}");
        assert!((folder.contents(""), folder.contents("old")) == before, "{command}");
        folder.succeed(command);
    }
}

#[test]
fn resuming_keeps_only_frames_of_the_same_version() {
    let code = shader(
        "#include \"level.glsl\"\nuniform sampler2D t; uniform float uGain, uTime;",
        "level + uTime, uGain, texture(t, vec2(0)).b",
    );
    let folder = Folder::with(&[
        ("a.frag", &code),
        ("a.toml", "size = [4, 4]\ntexture.t.file = 't.png'\n[[pass]]\nfragment = 'a.frag'"),
    ]);
    for kind in ["png", "jpg", "exr"] {
        folder.write("level.glsl", "const float level = 0.2;");
        folder.paint("t.png", (1, 1), |_, _| opaque(RED));
        let edits: [(&dyn Fn(), &str); 5] = [
            (&|| folder.write("level.glsl", "const float level = 0.4;"), ""),
            (&|| folder.paint("t.png", (1, 1), |_, _| opaque(BLUE)), ""),
            (&|| (), "--set uGain=0.5"),
            (&|| (), "--fps 4"),
            (&|| (), "--transparent"),
        ];
        for (edit, options) in &edits[..if kind == "jpg" { 4 } else { 5 }] {
            folder.succeed(&format!("render a.toml --frames 0..2 -o {kind}/%d.{kind}"));
            edit();
            let resumed = format!("render a.toml --frames 0..3 {options} --resume -o {kind}/%d.{kind}");
            folder.succeed(&resumed);
            folder.succeed(&format!("render a.toml --frames 0..3 {options} -o whole-{kind}/%d.{kind}"));
            assert!(folder.contents(kind) == folder.contents(&format!("whole-{kind}")), "{kind} {options}");
            if options.is_empty() {
                let written = || folder.path(&format!("{kind}/1.{kind}")).metadata().unwrap().modified().unwrap();
                let before = written();
                folder.succeed(&resumed);
                assert_eq!(written(), before);
            }
        }
    }
}
