//! The library's public API.

use std::cell::RefCell;
use std::path::Path;
use std::rc::{Rc, Weak};

use crate::diagnostic::Diagnostic;
use crate::export::{Depth, MAX_POSTER_SIDE, OfflineRenderer, Shot};
use crate::gl::Headless;
use crate::playground::{Options, Playground};
use crate::project::{Override, checked_size};
use crate::render::Request;

/// What went wrong. Its text begins with the file and the line, if it has them.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<Diagnostic> for Error {
    fn from(error: Diagnostic) -> Self {
        Self(error.to_string().replace("--set: ", ""))
    }
}

thread_local! {
    static CONTEXT: RefCell<Weak<Headless>> = const { RefCell::new(Weak::new()) };
}

/// A project or a shader, built and ready to draw with no window.
///
/// The sketches of one thread share an OpenGL context, so that thread must make no other context current.
pub struct Sketch {
    renderer: OfflineRenderer,
    playground: Playground,
    _context: Rc<Headless>,
}

impl Sketch {
    /// Opens whatever `shaderpad FILE` opens, and compiles it.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, Error> {
        let open = || {
            let context = CONTEXT.with_borrow(Weak::upgrade).map_or_else(|| Headless::new().map(Rc::new), Ok)?;
            CONTEXT.set(Rc::downgrade(&context));
            let mut playground = Playground::new(&context.gl, Options::of(file.as_ref()))?;
            let (build, _) = playground.build()?;
            let mut renderer = OfflineRenderer::new(&context.gl, &playground, &build, OfflineRenderer::SLICE_TIME)?;
            renderer.request.repeatable = true;
            Ok::<_, Diagnostic>(Self { renderer, playground, _context: context })
        };
        Ok(open()?)
    }

    /// Gives a uniform a value, as `--set` does: `"uTint"`, or `"blur:uRadius"` for one pass. It also reads the
    /// files again. After an error, nothing has changed.
    pub fn set(&mut self, name: &str, value: &[f64]) -> Result<(), Error> {
        let (earlier, new) =
            (self.playground.options.overrides.clone(), Override::new(name, value.to_vec().into(), None));
        let others = earlier.iter().filter(|set| set.slot != new.slot).cloned().collect::<Vec<_>>();
        let built = self.playground.build_with([others, vec![new]].concat()).map_err(Diagnostic::from);
        let pipeline =
            built.and_then(|build| build.usable()).inspect_err(|_| self.playground.options.overrides = earlier)?;
        self.renderer.request =
            Request { repeatable: true, ..Request::untuned(pipeline, self.renderer.request.inputs) };
        Ok(())
    }

    /// The picture at `time` in seconds, as the window shows it: opaque RGBA, the top row first.
    ///
    /// A project that keeps state runs at 60 frames a second. It goes on from the last picture, or starts again
    /// for an earlier one.
    pub fn pixels(&mut self, size: [u32; 2], time: f64) -> Result<Vec<[u8; 4]>, Error> {
        self.draw(size, time, Depth::Eight)
    }

    /// Like [`Self::pixels`], with the colours as they were written, unclamped.
    pub fn values(&mut self, size: [u32; 2], time: f64) -> Result<Vec<[f32; 4]>, Error> {
        self.draw(size, time, Depth::Float)
    }

    fn draw<T: bytemuck::Pod>(&mut self, [width, height]: [u32; 2], time: f64, depth: Depth) -> Result<Vec<T>, Error> {
        let size = checked_size(width.into(), height.into(), MAX_POSTER_SIDE).map_err(Error)?;
        if !(-1e9..=1e9).contains(&time) {
            return Err(Error(format!("a time of {time} s is beyond 1e9")));
        }
        self.renderer.request.inputs.size = size;
        let rows = Shot { depth, ..Shot::default() }.draw_whole(&mut self.renderer, time)?;
        rows.into_pixels().map_err(|error| Error(error.to_string()))
    }
}
