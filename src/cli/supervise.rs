//! What a long command needs: a progress bar, a time limit, and a clean end when it is interrupted.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::diagnostic::Diagnostic;
use crate::export::{Event, OfflineRenderer};
use crate::gl;

const STEPS: u64 = 1_000_000;
/// A job that is shorter shows no bar.
const QUIET_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
struct Watched {
    file: PathBuf,
    /// What the driver is at, and since when.
    busy: Option<(&'static str, Instant)>,
}

#[derive(Clone)]
pub struct Supervisor {
    bar: ProgressBar,
    watched: Arc<Mutex<Watched>>,
}

impl Supervisor {
    /// Its threads end the process themselves, since the one that draws may never leave the driver.
    pub fn start(timeout: Option<f64>) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left  {msg}").expect("a tested constant");
        let bar = ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
        let supervisor = Self { bar, watched: Arc::default() };
        gl::survive_file_size_limit();
        let own = supervisor.clone();
        // If this fails, the signal still ends the program.
        let _ = ctrlc::set_handler(move || own.end("interrupted; files that were finished are kept".into(), 130));
        #[cfg(windows)]
        gl::on_console_close(gl::clean_up);
        if let Some(seconds) = timeout {
            let (own, limit) = (supervisor.clone(), Duration::from_secs_f64(seconds));
            std::thread::spawn(move || {
                loop {
                    let (work, spent) =
                        own.watched().busy.map_or(("", Duration::ZERO), |(work, since)| (work, since.elapsed()));
                    match limit.checked_sub(spent) {
                        Some(left) => std::thread::sleep(left),
                        None => own.end(format!("timed out: {work} took more than {seconds} s; look for an endless loop, or raise `--timeout`"), 1),
                    }
                }
            });
        }
        supervisor
    }

    fn watched(&self) -> MutexGuard<'_, Watched> {
        self.watched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn end(&self, cause: String, status: u8) -> ! {
        gl::clean_up();
        self.bar.finish_and_clear();
        Diagnostic::error(cause).in_file(&self.watched().file).print();
        gl::exit_now(status)
    }

    pub fn begin_file(&self, file: &Path) {
        *self.watched() = Watched { file: file.into(), busy: Some(("building", Instant::now())) };
    }

    pub fn watch(&self, renderer: &mut OfflineRenderer) {
        let (own, started) = (self.clone(), Instant::now());
        self.watched().busy = None;
        let mut simulating = false;
        renderer.watcher = Box::new(move |event| {
            let is_long = started.elapsed() > QUIET_TIME;
            match event {
                Event::Began | Event::Simulating(_) => own.watched().busy = Some(("a frame", Instant::now())),
                Event::Drawn(_) => own.watched().busy = None,
                Event::Note(note) => own.bar.suspend(|| note.print()),
                Event::Progress(share) if is_long => own.bar.set_position((share * STEPS as f64) as u64),
                Event::Progress(_) | Event::Sliced | Event::Finished => {}
            }
            match event {
                Event::Simulating(frame) if is_long => {
                    own.bar.set_message(format!("simulating frame {frame}"));
                    simulating = true;
                }
                Event::Drawn(_) if std::mem::take(&mut simulating) => own.bar.set_message(""),
                _ => {}
            }
            true
        });
    }

    /// Call before results are printed.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
