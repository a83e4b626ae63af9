//! The command line's grammar.

use std::net::{Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, value_parser};
use glam::{UVec2, Vec2};

use crate::app::Settings;
use crate::diagnostic::{Diagnostic, nearest};
use crate::export::{Format, MAX_POSTER_SIDE, Shot};
use crate::files::ReadError;
use crate::input::{Consent, Sensor};
use crate::playground::Options;
use crate::project::preset::PRESETS;
use crate::project::{Define, Override, ProjectPaths, checked_size};

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: Window,
}

#[derive(Subcommand)]
pub enum Command {
    /// Copy a preset into a new project
    New(New),
    /// Compile and link with the real driver, with no window
    Check(Check),
    /// Draw a picture, frames, a video or sound, with no window or display
    Render(Box<Render>),
    /// Compare the pictures that a project lists with their stored references
    Test(Test),
    /// Print one pixel's exact colour, or an expression's values at a line
    Probe {
        #[command(flatten)]
        follow: Follow,
        #[command(flatten)]
        probing: Probing,
    },
    /// Print every assignment that one pixel, vertex or compute invocation makes
    Trace(Follow),
    /// Write a project or a shader as a web page, as Shadertoy's code, or as a self-contained folder
    Convert(Convert),
    /// Control the open window from a script
    Ctl(super::ctl::Ctl),
    /// Run the language server for an editor, on standard input and output
    Lsp {
        /// Accepted because some editors pass it
        #[arg(long)]
        stdio: bool,
        /// Run as the child process that compiles shaders for the server
        #[arg(long, hide = true)]
        driver: bool,
    },
    /// Run the debug adapter for an editor, on standard input and output
    Dap,
    /// Show the driver, its limits, and what to install
    Doctor,
    /// Print a script that completes commands in a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man {
        /// Write it into this folder instead, with one for each command
        dir: Option<PathBuf>,
    },
    /// Print the JSON Schema of project files, for TOML editors
    Schema,
}

#[derive(Args)]
pub struct Window {
    /// A project, a folder that holds project.toml, a model, an image, a video, or a shader in any known dialect,
    /// followed by any images, sound, model or vertex shader for it [default: a gallery of presets]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    moment: Moment,
    #[command(flatten)]
    loading: Loading,
    /// Keep the picture's size when the window's changes
    #[arg(long)]
    fixed: bool,
    /// Draw fewer pixels, for speed: 0.5 draws a quarter of them
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = |text: &str| number(text, 0.01, 1.0))]
    scale: f64,
    /// Start with the clock stopped
    #[arg(long)]
    paused: bool,
    /// Start with the panel hidden
    #[arg(long)]
    no_panel: bool,
    /// Also show the picture alone, fullscreen on this monitor; the first is 1
    #[arg(long, value_name = "NUMBER")]
    monitor: Option<std::num::NonZeroUsize>,
    /// Poll for saves ten times a second, for file systems that do not report changes
    #[arg(long)]
    poll: bool,
    /// Take OSC messages on this UDP port, from this machine only; or on ADDRESS:PORT
    #[arg(long, value_name = "PORT", value_parser = address)]
    osc: Option<SocketAddr>,
}

#[derive(Args)]
pub struct New {
    /// The folder to write into; no file in it is overwritten
    pub dir: PathBuf,
    /// The preset to copy
    #[arg(long, value_name = "PRESET", default_value = PRESETS[0].name, value_parser = PossibleValuesParser::new(PRESETS.iter().map(|preset| preset.name)))]
    pub from: String,
}

#[derive(Args)]
pub struct Check {
    /// Projects, or shaders in any known dialect
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Print one line of JSON for each file
    #[arg(long)]
    pub json: bool,
    /// Check this many files at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
    /// With several files, fail any that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0, value_parser = |text: &str| number(text, 0.001, 1e6))]
    pub timeout: f64,
    /// Write the GLSL that the driver is given into this folder
    #[arg(long, value_name = "DIR")]
    pub dump: Option<PathBuf>,
    /// The GPU to use, by its number or a part of its name; `doctor` lists them
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<String>,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Convert {
    /// A project, or a shader in any known dialect; then any images, sound, model or vertex shader for it
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// What to write: .html (a web page), .glsl (one Shadertoy tab), .json (Shadertoy with buffers), or any other name
    /// for a folder with a self-contained project
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Allow the output to hold this file, or files in this folder, from outside the project's folder and repository
    #[arg(long, value_name = "PATH")]
    pub trust: Vec<PathBuf>,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Render {
    /// A project, or a shader in any known dialect; then any images, sound, model or vertex shader for it
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The file to write: .png, .jpg, .exr, .mp4, .webm, .mov (ProRes), .gif, .wav, .bin (a buffer), or - for raw RGBA
    #[arg(short, long, value_name = "OUT", value_parser = PathBufValueParser::new().try_map(|path| Format::of(&path).map(|_| path)))]
    pub output: PathBuf,
    /// Draw frames A up to but not including B; OUT is then a video, or holds a pattern such as %04d
    #[arg(long, value_name = "A..B", conflicts_with = "time", value_parser = frames)]
    pub frames: Option<Range<u32>>,
    /// Draw the frames of this many seconds, from --time on
    #[arg(long, value_name = "SECONDS", conflicts_with = "frames", value_parser = |text: &str| number(text, 0.0, 1e9))]
    pub duration: Option<f64>,
    /// Skip the frames that were finished with the same files and options
    #[arg(long)]
    pub resume: bool,
    /// Take the pointer, the keys and the tuned values from a recording that the window has saved
    #[arg(long, value_name = "RECORDING", conflicts_with = "mouse")]
    pub replay: Option<PathBuf>,
    /// Replay it even if the project has changed since
    #[arg(long, requires = "replay")]
    pub force_replay: bool,
    /// Start a simulation from the nearest checkpoint in this folder, and write any that are missing as it runs
    #[arg(long, value_name = "DIR")]
    pub checkpoints: Option<PathBuf>,
    /// The number of frames between checkpoints
    #[arg(long, value_name = "N", default_value_t = 100, requires = "checkpoints", value_parser = value_parser!(u32).range(1..))]
    pub checkpoint_every: u32,
    /// Leave the project's sound out of a video
    #[arg(long)]
    pub mute: bool,
    /// Write this target, texture or buffer instead of the screen
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,
    /// Print times, draw calls and triangles as JSON
    #[arg(long)]
    pub stats: bool,
    /// Draw a heat map of how many steps each pixel takes
    #[arg(long, conflicts_with_all = ["at", "target", "stats"])]
    pub heat: bool,
    /// Mark NaN, infinity, failed asserts and undefined operations
    #[arg(long, conflicts_with_all = ["at", "heat", "target", "stats"])]
    pub faults: bool,
    #[command(flatten)]
    pub probing: Probing,
    #[command(flatten)]
    pub debugged: Debugged,
    #[command(flatten)]
    pub moment: Moment,
    #[command(flatten)]
    pub loading: Loading,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub quality: Quality,
}

#[derive(Args)]
#[command(next_help_heading = "Quality")]
pub struct Quality {
    /// Bits per channel, for .png, .mov and raw frames
    #[arg(long, value_name = "BITS", default_value = "8", value_parser = PossibleValuesParser::new(["8", "16"]).try_map(|bits| bits.parse::<u8>()))]
    pub depth: u8,
    /// Clear the screen to transparent, and keep the alpha that the shaders write
    #[arg(long)]
    pub transparent: bool,
    /// Average N by N samples in each pixel
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with_all = NOT_THE_SCREEN, value_parser = value_parser!(u32).range(1..=16))]
    pub supersample: u32,
    /// Average N sub-frames in each frame
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with_all = NOT_THE_SCREEN, value_parser = value_parser!(u32).range(1..=1024))]
    pub motion_blur: u32,
    /// The fraction of the frame interval that the sub-frames cover
    #[arg(long, value_name = "SHARE", default_value_t = Shot::default().shutter, requires = "motion_blur", value_parser = |text: &str| number(text, 0.0, 1.0))]
    pub shutter: f64,
    /// From 1 to 100, for .jpg, .mp4 and .webm [default: 90]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=100))]
    pub quality: Option<u8>,
    /// Draw in square tiles of this side, from 16 to 8192 [default: only a very large picture is tiled]
    #[arg(long, value_name = "PIXELS", conflicts_with_all = NOT_THE_SCREEN, value_parser = value_parser!(u32).range(16..=8192))]
    pub tile: Option<u32>,
}

const NOT_THE_SCREEN: [&str; 4] = ["target", "at", "heat", "faults"];

#[derive(Args)]
pub struct Machine {
    /// The GPU to use, by its number or a part of its name; `doctor` lists them
    #[arg(long, value_name = "DEVICE")]
    pub device: Option<String>,
    /// Fail if building, or one frame, takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number(text, 0.001, 1e6))]
    pub timeout: Option<f64>,
}

#[derive(Args)]
pub struct Test {
    /// Projects, or shaders in any known dialect
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Replace the reference of each test that would fail
    #[arg(long)]
    pub update: bool,
    /// Allow this image, or any in this folder, to be replaced, though it is outside the project or is not a reference
    #[arg(long, value_name = "PATH")]
    pub trust: Vec<PathBuf>,
    #[command(flatten)]
    pub loading: Loading,
    #[command(flatten)]
    pub machine: Machine,
}

#[derive(Args)]
pub struct Follow {
    /// A project, or a shader in any known dialect; then any images, sound, model or vertex shader for it
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The pixel, from 0,0 at the bottom left [default: the first that has a fault]
    #[arg(long, value_name = "X,Y", group = "subject", value_parser = |text: &str| indices(text, 2..=2))]
    pub pixel: Option<[u32; 3]>,
    /// Follow the vertex with this gl_VertexID instead
    #[arg(long, value_name = "N[,INSTANCE]", group = "subject", value_parser = |text: &str| indices(text, 1..=2))]
    pub vertex: Option<[u32; 3]>,
    /// Follow the compute invocation with this gl_GlobalInvocationID instead
    #[arg(long, value_name = "X[,Y[,Z]]", group = "subject", value_parser = |text: &str| indices(text, 1..=3))]
    pub invocation: Option<[u32; 3]>,
    /// Trace calls, conditions and returns too, as the window does
    #[arg(long)]
    pub calls: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub debugged: Debugged,
    #[command(flatten)]
    pub moment: Moment,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Debugged {
    /// The pass to debug [default: the last that has a shader of yours]
    #[arg(long, value_name = "NAME")]
    pub pass: Option<String>,
}

#[derive(Args, Default)]
pub struct Probing {
    /// The line to probe
    #[arg(long, value_name = "PATH:LINE", requires = "expr", value_parser = file_and_line)]
    pub at: Option<(String, usize)>,
    /// The expression to evaluate each time that line has run
    #[arg(long, value_name = "EXPR", requires = "at", allow_hyphen_values = true)]
    pub expr: Option<String>,
}

fn indices(text: &str, counts: std::ops::RangeInclusive<usize>) -> Result<[u32; 3], String> {
    let numbers: Option<Vec<u32>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|&number| number <= i32::MAX as u32)).collect();
    let numbers = numbers
        .filter(|numbers| counts.contains(&numbers.len()))
        .ok_or("expected integers from 0, with commas between")?;
    Ok(std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(0)))
}

fn file_and_line(text: &str) -> Result<(String, usize), String> {
    let parts = text
        .rsplit_once(':')
        .and_then(|(file, line)| Some((file.into(), line.trim().parse().ok().filter(|&line| line > 0)?)));
    parts.ok_or("expected a file and a line, as in a.frag:12".into())
}

pub const DEFAULT_FPS: f64 = 60.0;

#[derive(Args, Clone)]
pub struct Moment {
    /// The picture's size in pixels [default: the project's, else 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// The time to draw, or to start at
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = |text: &str| number(text, -1e9, 1e9))]
    pub time: f64,
    /// The frame rate, which sets the frame number and the time delta [default: 60, or 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = |text: &str| number(text, 0.001, 1e6))]
    pub fps: Option<f64>,
    /// The pointer's pixel from the bottom left, with the button held
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    pub mouse: Option<Vec2>,
    /// Let the project turn on these devices, separated by commas
    #[arg(long, value_name = "DEVICES", value_delimiter = ',')]
    pub allow: Vec<Sensor>,
}

impl Moment {
    pub fn consent(&self) -> Consent {
        self.allow.iter().fold(Consent::default(), |consent, &sensor| consent.with(sensor))
    }
}

#[derive(Args)]
pub struct Loading {
    /// Override a uniform: uGain=0.5, uTint=1,0.5,0, 'uPhase=time*2', or blur:uRadius=2 for one pass
    #[arg(long = "set", value_name = "NAME=VALUE")]
    overrides: Vec<Override>,
    /// Start from the values of one of the project's snapshots; --set overrides them
    #[arg(long, value_name = "NAME")]
    snapshot: Option<String>,
    /// Define a macro in every pass, overriding the project's own: FOG or QUALITY=2
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<Define>,
    /// Another folder to search for #include
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Which shader of a Shadertoy export, by its name or id
    #[arg(long, value_name = "NAME")]
    shader: Option<String>,
}

impl Loading {
    /// `files` is not empty. As in glslViewer, the shader need not come first.
    pub fn options(&self, files: &[PathBuf]) -> Options {
        let is_shader = |path: &PathBuf| {
            path.extension()
                .is_some_and(|ending| ["frag", "fs", "glsl"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
        };
        let mut others = files.to_vec();
        let file = match files.iter().position(is_shader) {
            Some(shader) if ProjectPaths::of(&files[0]).shader.is_some() => others.remove(shader),
            _ => others.remove(0),
        };
        let project_paths = ProjectPaths { others, choice: self.shader.clone(), ..ProjectPaths::of(&file) };
        Options {
            project_paths,
            include: self.include.clone(),
            overrides: self.overrides.clone(),
            snapshot: self.snapshot.clone(),
            defines: self.defines.clone(),
            ..Options::of(&file)
        }
    }
}

impl Window {
    pub fn settings(self) -> Result<Settings, Diagnostic> {
        let consent = self.moment.consent();
        let Self {
            files,
            moment: Moment { size, time, fps, mouse, .. },
            loading,
            fixed,
            scale,
            paused,
            no_panel,
            monitor,
            poll,
            osc,
        } = self;
        let options = (!files.is_empty()).then(|| Options { placeholders: true, ..loading.options(&files) });
        // A window waits for a fix to what is in a file, but a mistyped name is best told at once.
        if let Some(file) = options.as_ref().map(|options| options.project_paths.opened()).filter(|file| !file.exists())
        {
            let mut error = ReadError::Missing.about(file);
            if let Some(command) =
                nearest(&file.to_string_lossy(), Cli::command().get_subcommands().map(clap::Command::get_name))
            {
                error.message += &format!("; did you mean `shaderpad {command}`?");
            }
            return Err(error);
        }
        Ok(Settings {
            options,
            consent,
            osc,
            size,
            fixed,
            scale: scale as f32,
            time,
            fps: fps.unwrap_or(DEFAULT_FPS),
            mouse,
            paused,
            panel: !no_panel,
            monitor: monitor.map(|number| number.get() - 1),
            poll,
        })
    }
}

pub fn number(text: &str, low: f64, high: f64) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| (low..=high).contains(number))
        .ok_or(format!("expected a number from {low} to {high}"))
}

fn size(text: &str) -> Result<UVec2, String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| width.trim().parse().ok().zip(height.trim().parse().ok()));
    let (width, height) = sides.ok_or("expected a width and a height, as in 1280x720")?;
    checked_size(width, height, MAX_POSTER_SIDE)
}

fn frames(text: &str) -> Result<Range<u32>, &'static str> {
    let range =
        text.split_once("..").and_then(|(first, end)| Some(first.trim().parse().ok()?..end.trim().parse().ok()?));
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected a first frame and a later end, each up to 4294967295, as in 0..60")
}

fn point(text: &str) -> Result<Vec2, String> {
    let (x, y) = text.split_once(',').ok_or("expected two numbers, as in 100,50")?;
    Ok(Vec2::new(number(x, -1e6, 1e6)? as f32, number(y, -1e6, 1e6)? as f32))
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or(text.parse())
        .map_err(|_| "expected a port such as 9000, or an address and a port such as 0.0.0.0:9000")
}
