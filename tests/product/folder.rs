//! A scratch folder in which commands run with no display.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::harness::{Color, near, vec3};

/// `tests/wine/run` names a script that starts the Windows build.
const WINE_LAUNCHER: Option<&str> = option_env!("SHADERPAD_WINE_LAUNCHER");
pub const UNDER_WINE: bool = WINE_LAUNCHER.is_some();
pub const PROGRAM: &str = match WINE_LAUNCHER {
    Some(launcher) => launcher,
    None => env!("CARGO_BIN_EXE_shaderpad"),
};
pub const RED: Color = [200, 30, 20];
pub const GREEN: Color = [20, 190, 40];
pub const BLUE: Color = [30, 10, 210];

/// A fragment shader with `declarations` from line 2 on, whose colour is this `vec3` expression.
pub fn shader(declarations: &str, color: &str) -> String {
    format!("#version 330 core\n{declarations}\nout vec4 outColor;\nvoid main() {{ outColor = vec4({color}, 1.0); }}\n")
}

/// Like [`shader`], for a `vec4` expression.
pub fn shader4(declarations: &str, value: &str) -> String {
    format!("#version 330 core\n{declarations}\nout vec4 outColor;\nvoid main() {{ outColor = {value}; }}\n")
}

pub fn flat(color: Color) -> String {
    shader("", &vec3(color))
}

pub fn preset(name: &str) -> String {
    format!("{}/projects/{name}.toml", env!("CARGO_MANIFEST_DIR"))
}

/// What the program has printed. Under Wine, the backslashes between the parts of a path become slashes.
pub fn printed(bytes: Vec<u8>) -> String {
    let text = String::from_utf8(bytes).unwrap();
    if !UNDER_WINE {
        return text;
    }
    // In JSON they are doubled, and a single one begins an escape.
    let is_json = text.starts_with(['{', '[']);
    text.replace(if is_json { "\\\\" } else { "\\" }, "/").replace("Z:/", "/")
}

pub struct Folder(tempfile::TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_with(arguments, &[])
    }

    /// Runs these blank-separated arguments, which must work with no warning.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) {
        let outcome = self.run(&arguments.split_whitespace().collect::<Vec<_>>());
        assert!(
            outcome.status == 0 && !outcome.stderr.contains("warning"),
            "{arguments}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
    }

    /// Each entry of a folder, hidden ones too, with its bytes.
    pub fn contents(&self, name: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(name)).unwrap().flatten();
        entries
            .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default()))
            .collect()
    }

    pub fn run_with(&self, arguments: &[&str], environment: &[(&str, &str)]) -> Outcome {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        let output = command.envs(environment.iter().copied()).output().unwrap();
        Outcome {
            status: output.status.code().unwrap_or_else(|| panic!("{arguments:?} ended by {}", output.status)),
            stdout: printed(output.stdout),
            stderr: printed(output.stderr),
        }
    }

    pub fn render(&self, arguments: &[&str]) -> Picture {
        let outcome = self.run(&[&["render", "-o", "out.png"], arguments].concat());
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        Picture::read(&self.path("out.png"))
    }

    /// Draws this text as `a.toml`.
    pub fn draw(&self, project: &str, arguments: &[&str]) -> Picture {
        self.write("a.toml", project);
        self.render(&[&["a.toml"], arguments].concat())
    }

    /// What `render --stats` says of this project. The picture is left in `out.png`.
    pub fn stats(&self, project: &str) -> serde_json::Value {
        self.write("a.toml", project);
        let outcome = self.run(&["render", "a.toml", "-o", "out.png", "--stats"]);
        serde_json::from_str(&outcome.stdout).expect(&outcome.stderr)
    }

    /// The exact values in a target after this project is drawn, bottom row first.
    pub fn values(&self, project: &str, target: &str, arguments: &[&str]) -> Vec<[f32; 4]> {
        self.export(project, &[&["-o", "out.exr", "--target", target], arguments].concat());
        image::open(self.path("out.exr")).unwrap().flipv().into_rgba32f().pixels().map(|pixel| pixel.0).collect()
    }

    /// What a buffer holds after this project is drawn.
    pub fn words<T: bytemuck::Pod>(&self, project: &str, buffer: &str, arguments: &[&str]) -> Vec<T> {
        self.export(project, &[&["-o", "out.bin", "--target", buffer], arguments].concat());
        fs::read(self.path("out.bin")).unwrap().chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }

    #[track_caller]
    fn export(&self, project: &str, arguments: &[&str]) {
        self.write("a.toml", project);
        let outcome = self.run(&[&["render", "a.toml"], arguments].concat());
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    }

    /// Checks that this project fails at `place`, for a cause with these words.
    #[track_caller]
    pub fn assert_refused(&self, project: &str, place: &str, cause: &str) {
        self.write("a.toml", project);
        let error = self.first_error(&["a.toml"]);
        assert!(error.starts_with(place) && error.contains(cause), "{error}");
    }

    /// `pixel` counts rows from the top.
    pub fn paint(&self, name: &str, (width, height): (u32, u32), pixel: impl Fn(u32, u32) -> [u8; 4]) {
        image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()).save(self.path(name)).unwrap();
    }

    /// The colour at the bottom left of a small picture.
    pub fn color(&self, arguments: &[&str]) -> Color {
        self.render(&[arguments, &["--size", "4x4"]].concat()).pixel(0, 0)
    }

    /// The first line that a failing `check` prints.
    pub fn first_error(&self, arguments: &[&str]) -> String {
        let outcome = self.run(&[&["check"], arguments].concat());
        assert_ne!(outcome.status, 0, "{}", outcome.stdout);
        outcome.stderr.lines().next().unwrap().to_owned()
    }
}

pub struct Picture {
    pub size: (u32, u32),
    rgb: Vec<u8>,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut rgb).unwrap();
        assert_eq!(info.color_type, png::ColorType::Rgb);
        Self { size: (info.width, info.height), rgb }
    }

    /// Counted from the bottom left.
    pub fn pixel(&self, x: u32, y: u32) -> Color {
        self.rgb.as_chunks().0[((self.size.1 - 1 - y) * self.size.0 + x) as usize]
    }

    /// Like [`Self::assert_is`], with rows counted from the top.
    #[track_caller]
    pub fn assert_from_top(&self, expected: impl Fn(u32, u32) -> Color) {
        self.assert_is(|x, y| expected(x, self.size.1 - 1 - y));
    }

    pub fn pixels(&self) -> &[Color] {
        self.rgb.as_chunks().0
    }

    #[track_caller]
    pub fn assert_is(&self, expected: impl Fn(u32, u32) -> Color) {
        for (x, y) in (0..self.size.1).flat_map(|y| (0..self.size.0).map(move |x| (x, y))) {
            assert!(
                near(self.pixel(x, y), expected(x, y)),
                "at {x},{y}: {:?}, not {:?}",
                self.pixel(x, y),
                expected(x, y)
            );
        }
    }
}

#[track_caller]
pub fn assert_near(actual: Color, expected: Color) {
    assert!(near(actual, expected), "{actual:?}, not {expected:?}");
}

pub fn opaque([r, g, b]: Color) -> [u8; 4] {
    [r, g, b, 255]
}

pub fn bytes(color: [f64; 3]) -> Color {
    color.map(|component| (component.clamp(0.0, 1.0) * 255.0).round() as u8)
}

/// The grid preset at its defaults, from its definition.
pub fn grid((width, height): (u32, u32), x: u32, y: u32) -> Color {
    let p = [(x, width), (y, height)].map(|(pixel, side)| f64::from(pixel) + 0.5 - f64::from(side) / 2.0);
    let line = |size: f64| 2.0 - (p[0] - 0.5).rem_euclid(size).min((p[1] - 0.5).rem_euclid(size)).clamp(1.0, 2.0);
    let grey = (line(160.0) / 2.0).max(line(80.0) / 8.0);
    let [green, red] = p.map(|p| (1.0 - (p + 0.5).abs() / 4.0).clamp(0.0, 1.0));
    bytes([red, green, 0.0].map(|axis| grey + (axis - grey) * red.max(green)))
}
