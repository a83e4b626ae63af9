//! What is saved, and what its floor has to do.

use shaderpad::gl::{Context, Texture};

use crate::harness::samples::{self, DIALECTS, PLAIN};
use crate::harness::{Color, vec3};
use crate::trial::{Edit, Files, Versions};

#[derive(Clone, Copy)]
pub enum Work {
    /// Compile the plain shader, and draw it.
    Compile,
    Draw,
    /// Upload the project's meshes, and draw one frame.
    Meshes,
}

pub struct Case {
    pub versions: Versions,
    /// The same picture as plain GLSL, for a colour.
    pub plain: Box<dyn Fn(&str) -> String>,
    pub work: Work,
    /// What a library needs to do with the saved file.
    pub library: fn(&Context, &[u8]),
    pub peer_can: bool,
    /// Whether the dialect blends by alpha, which the driver has to compile.
    pub blends: bool,
}

impl Case {
    fn new(work: Work, lines: usize, files: impl Fn(usize, Color) -> Files + 'static) -> Self {
        let plain = Box::new(move |color: &str| samples::fill("", PLAIN, color, &samples::code(lines)));
        Self { versions: Versions::new(files), plain, work, library: |_, _| {}, peer_can: false, blends: false }
    }
}

fn dialect(index: usize, lines: usize, edit: Edit) -> Case {
    let files = move |count, color| {
        let file = |&(name, text): &(&str, &str)| {
            (name.into(), samples::fill(name, text, &edit.color(count, color), &samples::code(lines)).into())
        };
        DIALECTS[index].1.iter().map(file).collect()
    };
    let library = if DIALECTS[index].0 == "HLSL" { translate_hlsl } else { |_: &Context, _: &[u8]| {} };
    Case {
        peer_can: matches!(DIALECTS[index].0, "GLSL" | "glslViewer"),
        blends: DIALECTS[index].0 == "glslViewer",
        library,
        ..Case::new(Work::Compile, lines, files)
    }
}

fn translate_hlsl(_: &Context, text: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.hlsl"), text).unwrap();
    for (program, arguments) in
        [("glslangValidator", "-V -D -S frag -e main a.hlsl -o a.spv"), ("spirv-cross", "a.spv")]
    {
        assert!(
            std::process::Command::new(program)
                .args(arguments.split(' '))
                .current_dir(&folder)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
}

fn includes(count: usize) -> Case {
    let files = move |version, color| {
        let code = samples::code(25 * count);
        let lines: Vec<_> = code.lines().collect();
        let part = |(index, lines): (usize, &[&str])| (format!("{index}.glsl"), (lines.join("\n") + "\n").into_bytes());
        let mut files: Files = lines.chunks(25).enumerate().map(part).collect();
        let named: String = files.iter().map(|(name, _)| format!("#include \"{name}\"\n")).collect();
        files.insert(
            0,
            ("a.frag".into(), samples::fill("", PLAIN, "color()", &(named + "#include \"color.glsl\"")).into()),
        );
        files.push((
            "color.glsl".into(),
            format!("vec3 color() {{ return {}; }}\n", Edit::Code.color(version, color)).into(),
        ));
        files
    };
    // It gives up on 200.
    Case { peer_can: count < 200, ..Case::new(Work::Compile, 25 * count, files) }
}

fn png(side: u32, pixel: impl Fn(u32, u32) -> Color) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_fn(side, side, |x, y| pixel(x, y).into())
        .write_to(&mut file, image::ImageFormat::Png)
        .unwrap();
    file.into_inner()
}

fn texture(side: u32) -> Case {
    let shader = samples::fill(
        "",
        PLAIN,
        "texture(u_tex0, vec2(0.2)).rgb",
        &format!("uniform sampler2D u_tex0;\n{}", samples::code(5)),
    );
    let files = move |_, color| {
        let pixel = |x, y| if 2 * x < side { color } else { [x * y % 251, x ^ y, x + y].map(|value| value as u8) };
        let project = "texture.u_tex0.file = 'a.png'\n[[pass]]\nfragment = 'a.frag'";
        vec![
            ("a.toml".into(), project.into()),
            ("a.frag".into(), shader.clone().into()),
            ("a.png".into(), png(side, pixel)),
        ]
    };
    let library = |gl: &Context, bytes: &[u8]| {
        let image = image::load_from_memory(bytes).unwrap().into_rgba8();
        Texture::picture(gl, image.dimensions().into()).unwrap().write(&image);
    };
    Case { library, ..Case::new(Work::Draw, 5, files) }
}

/// A sheet of so many squares a side that fills the picture.
fn model(side: usize) -> Case {
    let files = move |_, color: Color| {
        let (row, properties) = (side + 1, ["float x", "float y", "float z", "uchar red", "uchar green", "uchar blue"]);
        let properties = properties.map(|property| format!("property {property}\n")).concat();
        let header = format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {}\n{properties}element face {}\nproperty list uchar int vertex_indices\nend_header\n",
            row * row,
            2 * side * side
        );
        let mut model = header.into_bytes();
        for index in 0..row * row {
            model.extend(
                [index % row, index / row, 0].into_iter().flat_map(|step| (step as f32).to_le_bytes()).chain(color),
            );
        }
        for corner in (0..row * side).filter(|corner| corner % row < side) {
            for face in [[0, 1, row], [1, row + 1, row]] {
                model.extend(
                    [3].into_iter().chain(face.into_iter().flat_map(|step| ((corner + step) as i32).to_le_bytes())),
                );
            }
        }
        let vertex = "in vec2 aPosition; in vec4 aColor; out vec4 c;\nvoid main() { c = aColor; gl_Position = vec4(aPosition * 2.0 / SIDE - 1.0, 0, 1); }";
        let project = "mesh.m = { kind = 'model', file = 'a.ply', fit = false }\n[[pass]]\ndraw = ['m']\nvertex = 'a.vert'\nfragment = 'a.frag'";
        let texts = [
            ("a.toml", project),
            ("a.vert", &vertex.replace("SIDE", &format!("{side}.0"))),
            ("a.frag", "in vec4 c; out vec4 o;\nvoid main() { o = c; }"),
        ];
        texts.map(|(name, text)| (name.into(), text.into())).into_iter().chain([("a.ply".into(), model)]).collect()
    };
    let library = |_: &Context, mut bytes: &[u8]| {
        ply_rs_bw::parser::Parser::<ply_rs_bw::ply::DefaultElement>::new().read_ply(&mut bytes).unwrap();
    };
    Case { library, ..Case::new(Work::Meshes, 5, files) }
}

/// The saved project draws `body`, and then its colour over the left half.
fn project(work: Work, body: impl Fn(usize) -> String + 'static, others: Files) -> Case {
    let band =
        "uniform vec3 uBand; in vec2 vUv; out vec4 o;\nvoid main() { if (vUv.x > 0.5) discard; o = vec4(uBand, 1); }";
    let files = move |version, color| {
        let value = vec3(color).replace("vec3(", "[").replace(')', "]");
        let text = format!("{}\n[[pass]]\nfragment = 'band.frag'\nuniforms.uBand = {value}", body(version));
        let project = ("a.toml".to_owned(), text.into_bytes());
        [project.clone(), ("band.frag".into(), band.into())]
            .into_iter()
            .chain(others.clone())
            .chain([project])
            .collect()
    };
    Case { library: |_, bytes| drop(toml::from_slice::<toml::Table>(bytes).unwrap()), ..Case::new(work, 5, files) }
}

fn uniforms(count: usize) -> Case {
    let each = move |line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let shader = format!(
        "{}out vec4 o;\nvoid main() {{ o = vec4(0.0{}); }}",
        each(|n| format!("uniform float u{n};\n")),
        each(|n| format!(" + u{n}"))
    );
    let body = move |_| {
        format!(
            "[uniforms]\n{}[[pass]]\nfragment = 'a.frag'",
            each(|n| format!("u{n} = {{ value = 0.001, range = [0, 1] }}\n"))
        )
    };
    project(Work::Meshes, body, vec![("a.frag".into(), shader.into())])
}

/// Each save changes the mesh, so that it is built again.
fn mesh(keys: impl Fn(usize) -> String + 'static, others: Files) -> Case {
    project(Work::Meshes, move |version| format!("[mesh.m]\n{}\n[[pass]]\ndraw = ['m']", keys(version)), others)
}

type Maker = Box<dyn Fn(usize) -> Case>;

/// Each is made for 1 and for 10 times the usual size.
pub fn all() -> Vec<(String, Maker)> {
    let side = |usual: usize, times: usize| (usual as f64 * (times as f64).sqrt()) as usize;
    let hills =
        |side: u32| png(side, |x, y| [(100.0 + 60.0 * (x as f32 / 40.0).sin() * (y as f32 / 55.0).cos()) as u8; 3]);
    let mut all: Vec<(String, Maker)> = Vec::new();
    let mut add = |name: &str, make: Maker| all.push((name.into(), make));
    add("Code: 500, 5,000 lines", Box::new(|times| dialect(0, 500 * times, Edit::Code)));
    add("A number in those", Box::new(|times| dialect(0, 500 * times, Edit::Number)));
    add("One of 20, 200 includes", Box::new(|times| includes(20 * times)));
    add("A texture: 640, 2,023 a side", Box::new(move |times| texture(side(640, times) as u32)));
    add("A model: 20,000, 200,000 triangles", Box::new(move |times| model(side(100, times))));
    add("A project: 50, 500 uniforms", Box::new(|times| uniforms(50 * times)));
    let counted = |keys: &'static str, usual: usize| -> Maker {
        Box::new(move |times| {
            mesh(move |version| keys.replace("COUNT", &(usual * times + version).to_string()), Vec::new())
        })
    };
    add("Lines: 50, 500", counted("kind = 'lines'\ncolumns = COUNT", 50));
    add(
        "Sprites: 10,000, 100,000",
        counted("kind = 'sprites'\n[[mesh.m.sprite]]\ndest = [0, 0, 4, 4]\nscatter.count = COUNT", 10_000),
    );
    add("Points: 10,000, 100,000", counted("kind = 'points'\ncount = COUNT", 10_000));
    add(
        "A sphere: 64, 202 segments",
        Box::new(move |times| {
            mesh(move |version| format!("kind = 'sphere'\nsegments = {}", side(64, times) + version), Vec::new())
        }),
    );
    add(
        "Terrain: 256, 809 a side",
        Box::new(move |times| {
            mesh(
                |version| format!("kind = 'terrain'\nheightmap = 'h.png'\nsea_level = {version}"),
                vec![("h.png".into(), hills(side(256, times) as u32))],
            )
        }),
    );
    let vertices = |count: usize| {
        (0..count).map(|n| format!("[{}, {}],", n / 3 % 100 + n % 3 / 2, n / 300 + n % 3 % 2)).collect::<String>()
    };
    add(
        "Vertices: 900, 9,000",
        Box::new(move |times| {
            mesh(
                move |version| {
                    format!(
                        "kind = 'vertices'\nlayout = [{{ name = 'aPosition', count = 2 }}]\ndata = [{}]",
                        vertices(900 * times + 3 * version)
                    )
                },
                Vec::new(),
            )
        }),
    );
    for (index, (name, _)) in DIALECTS.iter().enumerate().skip(1) {
        add(&format!("{name}: 200, 2,000 lines"), Box::new(move |times| dialect(index, 200 * times, Edit::Code)));
    }
    all
}
