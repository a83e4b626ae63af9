//! Chromium, driven by `tests/browser/serve.mjs`. Each back end has one browser, which all tests share.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use crate::folder::{Folder, Picture};

pub struct BackEnd {
    name: &'static str,
    /// It ends when its input does, which is when the tests end.
    server: Mutex<Option<(Child, BufReader<ChildStdout>)>>,
}

/// It draws with the driver that `render` has, so the pictures agree closely.
pub static MESA: &BackEnd = &MESA_SERVER;
/// It is stricter about WebGL, and rounds edges, filters and derivatives in its own way.
pub static SWIFTSHADER: &BackEnd = &SWIFTSHADER_SERVER;
static MESA_SERVER: BackEnd = BackEnd { name: "mesa", server: Mutex::new(None) };
static SWIFTSHADER_SERVER: BackEnd = BackEnd { name: "swiftshader", server: Mutex::new(None) };

impl BackEnd {
    fn ask(&self, job: &Value) -> Value {
        let mut server = self.server.lock().unwrap_or_else(PoisonError::into_inner);
        let (child, answers) = server.get_or_insert_with(|| {
            let mut command = Command::new("node");
            command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/serve.mjs"), self.name]);
            // A test profile limits shaderpad's driver. With the same limits, Chromium has no WebGL 2.
            for variable in ["LD_PRELOAD", "MESA_GL_VERSION_OVERRIDE", "MESA_GLSL_VERSION_OVERRIDE"] {
                command.env_remove(variable);
            }
            let mut child =
                command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("tests/run installs node");
            let answers = BufReader::new(child.stdout.take().unwrap());
            (child, answers)
        });
        writeln!(child.stdin.as_ref().unwrap(), "{job}").unwrap();
        let mut answer = String::new();
        answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).expect("the browser has ended; tests/run installs it and playwright-core")
    }
}

pub struct Page<'a> {
    folder: &'a Folder,
    input: Vec<String>,
}

impl<'a> Page<'a> {
    /// Converts `input` into `page.html`.
    #[track_caller]
    pub fn of(folder: &'a Folder, input: &[&str]) -> Self {
        let outcome = folder.run(&[&["convert", "-o", "page.html"], input].concat());
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        Self { folder, input: input.iter().map(|word| word.to_string()).collect() }
    }

    /// Converts this text as `a.toml`.
    #[track_caller]
    pub fn of_project(folder: &'a Folder, project: &str) -> Self {
        folder.write("a.toml", project);
        Self::of(folder, &["a.toml"])
    }

    /// Runs the body of an async function of Playwright's `page` and of `url`, in a browser context with these
    /// options. The page must make no request and cause no error.
    #[track_caller]
    pub fn drive(&self, back_end: &BackEnd, context: Value, script: &str) -> Value {
        let url = url::Url::from_file_path(self.folder.path("page.html")).unwrap();
        let mut answer = back_end.ask(&json!({ "url": url.as_str(), "script": script, "context": context }));
        assert_eq!(answer["problems"], json!([]), "{:?} on {}", self.input, back_end.name);
        answer["value"].take()
    }

    /// The value of an expression in the page, once that is ready.
    #[track_caller]
    pub fn evaluate(&self, back_end: &BackEnd, expression: &str) -> Value {
        let script = format!(
            "await page.goto(url + '#no-panel');\
             return page.evaluate(async () => {{ await shaderpad.ready; return {expression}; }});"
        );
        self.drive(back_end, Value::Null, &script)
    }

    pub fn render(&self, size: [u32; 2], time: f64) -> Picture {
        let moment = ["--size", &format!("{}x{}", size[0], size[1]), "--time", &time.to_string()];
        self.folder.render(&self.input.iter().map(String::as_str).chain(moment).collect::<Vec<_>>())
    }

    /// On Mesa, at most 1 pixel in 100 is more than 2 levels from `render`'s. On SwiftShader, `outliers` is the share
    /// that may be more than 8 levels off.
    #[track_caller]
    pub fn assert_matches_within(&self, size: [u32; 2], time: f64, outliers: f64) {
        let expected = self.render(size, time);
        assert!(expected.pixels().iter().any(|pixel| *pixel != expected.pixel(0, 0)), "{:?} is flat", self.input);
        for (back_end, tolerance, allowed) in [(MESA, 2, 0.01), (SWIFTSHADER, 8, outliers)] {
            let drawn =
                self.evaluate(back_end, &format!("[...await shaderpad.pixels({{ size: {size:?}, time: {time} }})]"));
            let drawn: Vec<u8> = serde_json::from_value(drawn).unwrap();
            assert_eq!(drawn.len(), 4 * expected.pixels().len());
            let is_off = |(drawn, expected): &(&[u8], &[u8; 3])| {
                drawn[3] != 255
                    || drawn.iter().zip(*expected).any(|(drawn, expected)| drawn.abs_diff(*expected) > tolerance)
            };
            let off: Vec<_> = drawn.chunks(4).zip(expected.pixels()).filter(is_off).collect();
            let share = off.len() as f64 / expected.pixels().len() as f64;
            assert!(share <= allowed, "{:?} on {}: {share} differ, such as {:?}", self.input, back_end.name, off[0]);
        }
    }

    #[track_caller]
    pub fn assert_matches(&self, time: f64) {
        self.assert_matches_within([48, 32], time, 0.03);
    }
}
