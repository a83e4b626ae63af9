//! Runs the commands and the projects that the README and the manual show. `sequences` runs those for many machines.

use std::path::Path;
use std::process::Command;

use crate::folder::*;
use crate::harness::{Display, samples};
use crate::running::Running;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn blocks(language: &str) -> Vec<String> {
    let pages = Path::new(ROOT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let has_own_test = |path: &Path| ["farms.md", "tutorial.md", "pbr.md"].iter().any(|name| path.ends_with(name));
    let mut pages: Vec<_> = pages.filter(|path| path.extension().unwrap() == "md" && !has_own_test(path)).collect();
    pages.sort();
    let texts =
        [Path::new(ROOT).join("README.md")].into_iter().chain(pages).map(|path| std::fs::read_to_string(path).unwrap());
    let of_page = |text: String| {
        text.split(&format!("```{language}\n"))
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    texts.flat_map(of_page).collect()
}

/// Every file that the examples name.
fn scenery() -> Folder {
    let toy = "uniform float gain;\nvoid mainImage(out vec4 c, vec2 p) { c = gain + texture(iChannel0, p) + texture(iChannel1, p); }";
    let json = samples::fill("a.json", samples::DIALECTS[2].1[0].1, "vec3(1)", &samples::code(5))
        .replace("Sample", "Seascape");
    let declared = "uniform float uGain; uniform vec3 uTint; uniform vec2 uSize; uniform mat4 uSunView;";
    let folder = Folder::with(&[
        ("toy.glsl", toy),
        ("toy.json", &json),
        ("export.json", &json),
        ("a.vert", "attribute vec4 a_position;\nvoid main() { gl_Position = a_position; }"),
        ("model.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        (
            "step.comp",
            "layout(local_size_x = 64) in;\nbuffer Particles { vec4 particles[]; };\nvoid main() { particles[gl_GlobalInvocationID.x] += 1.0; }",
        ),
        ("trail.frag", &shader("uniform sampler2D trail;", "texture(trail, vec2(0)).rgb")),
    ]);
    for name in ["a.frag", "my.frag", "shader.frag", "show.frag"] {
        folder.write(name, shader(declared, "uTint * uGain + uSize.x + uSunView[0].xyz"));
    }
    for name in ["photo.png", "noise.png", "walk.png", "island.png"] {
        folder.paint(name, (128, 32), |x, _| [x as u8; 4]);
    }
    image::RgbImage::new(4, 4).save(folder.path("photo.jpg")).unwrap();
    let encoded = Command::new("ffmpeg")
        .args(["-v", "error", "-i", &format!("{ROOT}/projects/assets/loop.wav")])
        .arg(folder.path("song.mp3"))
        .status();
    assert!(encoded.unwrap().success());
    ["projects", "docs"]
        .into_iter()
        .for_each(|name| std::os::unix::fs::symlink(Path::new(ROOT).join(name), folder.path(name)).unwrap());
    folder
}

fn schema(folder: &Folder) -> impl Fn(&str) -> Result<(), String> + use<> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("schema.json", serde_json::from_str(&folder.run(&["schema"]).stdout).unwrap()).unwrap();
    let index = compiler.compile("schema.json", &mut schemas).unwrap();
    move |project| schemas.validate(&toml::from_str(project).unwrap(), index).map_err(|error| format!("{error:#}"))
}

#[test]
fn each_project_in_the_manual_is_drawn_and_fits_the_schema() {
    const PASS: &str = "[[pass]]\nfragment = 'a.frag'\n";
    let (folder, snippets) = (scenery(), blocks("toml"));
    let fits = schema(&folder);
    assert!(snippets.len() > 15);
    for snippet in snippets {
        let project = match snippet.split([' ', '\n']).next().unwrap() {
            "stencil" | "blend" => snippet.lines().map(|line| format!("{PASS}{line}\n")).collect(),
            "[mesh.dust]" => {
                format!("buffer.Particles.bytes = 64\nbuffer.counts.bytes = 16\n{snippet}[[pass]]\ndraw = ['dust']")
            }
            first if first == "import" || snippet.contains("[[pass]]") => snippet,
            _ => format!("camera.sun.eye = [1, 2, 3]\n{snippet}{PASS}"),
        };
        fits(&project).unwrap_or_else(|error| panic!("{project}\n{error}"));
        assert_eq!(folder.draw(&project, &["--size", "16x16"]).size, (16, 16));
    }
}

#[test]
fn the_schema_takes_the_presets_and_refuses_slips() {
    let folder = Folder::with(&[]);
    let fits = schema(&folder);
    for known in shaderpad::project::preset::PRESETS {
        fits(&std::fs::read_to_string(preset(known.name)).unwrap()).unwrap();
    }
    for slip in [
        "szie = [1, 2]",
        "[[pass]]\nblend = 'alhpa'",
        "[[pass]]\nrepeat = 'x'",
        "uniforms.u.rnage = [0, 1]",
        "mesh.m.kind = 'blob'",
    ] {
        assert!(fits(slip).is_err(), "{slip}");
    }
    folder.succeed("new demo");
    let named = folder.read("demo/project.toml").lines().next().unwrap().replace("#:schema ", "demo/");
    assert_eq!(folder.read(&named), folder.run(&["schema"]).stdout);
}

#[test]
fn each_command_in_the_manual_works() {
    let (mut folder, mut count) = (scenery(), 0);
    let bin = Path::new(PROGRAM).parent().unwrap().display();
    for line in blocks("sh").concat().replace("|\n", "|").replace("\\\n", "").lines() {
        let line = line
            .replace("cargo run --release --", "shaderpad")
            .replace("16384x16384", "64x64")
            .replace("0..120", "0..2")
            .replace("--duration 2", "--duration 0.1");
        let words = shlex::split(&line).unwrap();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match words[..] {
            // These would build the project again, or run this test.
            ["cargo", "install" | "bench", ..] | ["tests/run"] | [_, "cargo", "bench" | "test", ..] => continue,
            ["shaderpad", ref rest @ ..] if rest.first().is_none_or(|first| folder.path(first).exists()) => {
                let running = Running::start(Display::new((700, 500)), folder, |command| _ = command.args(rest));
                running.until_that(&line, || rest.is_empty() || running.stderr().contains("loaded"));
                folder = running.folder;
            }
            _ => {
                let mut shell = Command::new("bash");
                shell
                    .args(["-eo", "pipefail", "-c", &format!("PATH={bin}:$PATH\n{line}")])
                    .env("HOME", folder.path(""));
                let output = shell.current_dir(folder.path("")).output().unwrap();
                assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
            }
        }
        // The examples' own size would only make this slow.
        if words.get(1) == Some(&"new") {
            folder.write("demo/project.toml", format!("size = [64, 36]\n{}", folder.read("demo/project.toml")));
        }
        count += 1;
    }
    assert!(count > 20, "{count}");
    assert!(folder.read(".local/share/man/man1/shaderpad-render.1").contains("supersample"));
    assert!(folder.read(".local/share/bash-completion/completions/shaderpad").contains("--motion-blur"));
}

#[test]
fn the_sessions_and_the_program_in_the_manual_are_true() {
    let folder = scenery();
    for session in blocks("console") {
        let (line, expected) = session.split_once('\n').unwrap();
        assert_eq!(folder.run(&line.split(' ').skip(2).collect::<Vec<_>>()).stdout, expected);
    }
    assert_eq!(blocks("rust"), [include_str!("../../examples/pixels.rs")]);
}

/// Makes the edits and runs the commands of a page that builds up one shader and its project.
fn follow(page: &str, folder: &Folder, [shader_name, project_name, opened]: [&str; 3]) {
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        match language {
            "glsl" => folder.write(shader_name, text),
            "toml" => folder.write(project_name, text),
            "diff" => {
                let without = |sign: char| -> String {
                    text.split_inclusive('\n').filter(|line| !line.starts_with(sign)).map(|line| &line[1..]).collect()
                };
                let shader = folder.read(shader_name);
                assert_eq!(shader.matches(&without('+')).count(), 1, "{text}");
                folder.write(shader_name, shader.replace(&without('+'), &without('-')));
            }
            "console" => {
                let (command, expected) = text.split_once('\n').unwrap();
                assert_eq!(folder.run(&command.split(' ').skip(2).collect::<Vec<_>>()).stdout, expected);
            }
            _ => {
                for arguments in text.lines().filter_map(|line| line.strip_prefix("shaderpad render ")) {
                    folder.succeed(&format!(
                        "render {}",
                        arguments.replace("1920x1080", "64x36").replace("1280x720", "64x36")
                    ));
                }
            }
        }
        if folder.path(shader_name).exists() {
            assert_eq!(folder.run(&["check", opened, "--json"]).stdout.matches("severity").count(), 0, "{text}");
        }
    }
}

#[test]
fn the_page_on_pbr_can_be_followed() {
    let folder = Folder::with(&[]);
    folder.write("model.glb", include_bytes!("../../projects/assets/urn.glb"));
    follow(include_str!("../../docs/pbr.md"), &folder, ["model.frag", "project.toml", "."]);
    assert_ne!(Picture::read(&folder.path("polished.png")).pixels(), folder.render(&[".", "--size", "64x36"]).pixels());
}

#[test]
fn the_tutorial_can_be_followed() {
    let folder = Folder::with(&[]);
    follow(include_str!("../../docs/tutorial.md"), &folder, ["ball.frag", "ball.frag.toml", "ball.frag"]);
    assert!(folder.path("ball.png").exists() && folder.path("ball.mp4").exists());
    assert!(!folder.run(&["probe", "ball.frag", "--size", "320x180"]).stdout.contains("nan"));
}
