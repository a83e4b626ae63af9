//! Picture tests: a case is drawn, and compared with its reference.

use std::io::BufWriter;
use std::io::Write;
use std::path::{Path, PathBuf};

use glam::UVec2;

use super::{Band, Depth, Layout, OfflineRenderer, Rows, Shot};
use crate::diagnostic::Diagnostic;
use crate::files::{self, ReadError, Roots, cannot_write, folder_of};
use crate::project::{Case, MAX_SIDE};

const MAX_REFERENCE_BYTES: u64 = 1 << 30;
/// The comment in each image that a test writes.
const STAMP: &str = "Drawn by shaderpad test";

pub enum Verdict {
    Passed,
    Updated(PathBuf),
    /// With the cause, and where to look.
    Failed(String),
}

/// `opened` is the project's file. With `update`, a picture that would fail becomes the reference. A reference
/// outside the `roots` is only read.
pub fn test(
    offline: &mut OfflineRenderer,
    opened: &Path,
    roots: &Roots,
    case: &Case,
    update: bool,
) -> Result<Verdict, Diagnostic> {
    let usual = case.usual_reference(opened);
    let reference = case.reference.clone().unwrap_or(usual.clone());
    let is_own = roots.writable(&reference).is_ok();
    let [actual, difference] =
        ["actual.png", "difference.png"].map(|ending| if is_own { &reference } else { &usual }.with_extension(ending));
    [&reference, &actual, &difference].into_iter().try_for_each(|path| offline.check_output(path))?;
    offline.set_inputs(case.size, case.fps, case.mouse);
    let size = offline.request.inputs.size;
    let drawn = Shot::default().draw_whole(offline, case.time)?.into_pixels().map_err(Diagnostic::error)?;
    roots.remove(&actual);
    roots.remove(&difference);
    let (cause, marked) = match read(&reference, size) {
        Err(cause) => (cause, None),
        Ok(expected) => match differences(&drawn, &expected, case) {
            Some((cause, marked)) => (cause, Some(marked)),
            None => return Ok(Verdict::Passed),
        },
    };
    if update {
        check_replaceable(roots, &reference, usual.strip_prefix(folder_of(opened)).unwrap_or(&usual))?;
        return save(roots, &reference, size, &drawn).map(|()| Verdict::Updated(reference));
    }
    let mut report = format!("{cause}\n  reference:  {}", reference.display());
    if roots.writable(&actual).is_ok() {
        save(roots, &actual, size, &drawn)?;
        report += &format!("\n  actual:     {}", actual.display());
    }
    // It shows the reference, which must not be copied in from outside.
    if is_own && let Some(marked) = marked {
        save(roots, &difference, size, &marked)?;
        report += &format!("\n  difference: {}", difference.display());
    }
    Ok(Verdict::Failed(report))
}

/// A project may name any image as its reference, such as a logo, or link to one.
fn check_replaceable(roots: &Roots, reference: &Path, default_name: &Path) -> Result<(), Diagnostic> {
    // A path that may not be written at all is refused when it is saved.
    let Ok(real) = roots.writable(reference) else { return Ok(()) };
    let is_reference = real.ends_with(default_name) || super::still::has_stamp(&real, STAMP);
    if !real.exists() || is_reference || roots.is_trusted(&real) {
        return Ok(());
    }
    let message = format!(
        "`{}` was not replaced, because it is not marked as a reference; if you want that, name it with `--trust`",
        real.display()
    );
    Err(Diagnostic::error(message).in_file(reference))
}

fn read(path: &Path, size: UVec2) -> Result<Vec<[u8; 4]>, String> {
    let bytes = files::read_bytes(path, MAX_REFERENCE_BYTES).map_err(|error| match error {
        ReadError::Missing => "there is no reference; `--update` makes it".into(),
        error => format!("cannot read the reference: {error}"),
    })?;
    let image =
        crate::asset::decode(&bytes, path, MAX_SIDE).map_err(|cause| format!("cannot read the reference: {cause}"))?;
    match (image.width(), image.height()) {
        found if size == found.into() => Ok(image.into_rgba8().pixels().map(|pixel| pixel.0).collect()),
        (width, height) => Err(format!("the picture is {}x{}, and the reference is {width}x{height}", size.x, size.y)),
    }
}

/// What is wrong, and the reference in dim grey with the wrong pixels from red to yellow. `None` if it passes.
fn differences(drawn: &[[u8; 4]], expected: &[[u8; 4]], case: &Case) -> Option<(String, Vec<[u8; 4]>)> {
    let gaps = || drawn.iter().zip(expected).map(|(a, b)| (0..3).map(|at| a[at].abs_diff(b[at])).fold(0, u8::max));
    let is_wrong = |gap: u8| f64::from(gap) / 255.0 > case.tolerance;
    let (wrong, allowed) = (gaps().filter(|&gap| is_wrong(gap)).count(), (case.outliers * drawn.len() as f64) as usize);
    let mark = |(gap, &[r, g, b, _]): (u8, &[u8; 4])| {
        let grey = r / 12 + g / 6 + b / 24;
        if is_wrong(gap) { [255, gap, 0, 255] } else { [grey, grey, grey, 255] }
    };
    (wrong > allowed).then(|| {
        let worst = f64::from(gaps().fold(0, u8::max)) / 255.0;
        let cause = format!(
            "{wrong} of {} pixels differ by more than {}, and {allowed} may; the most is {worst:.3}",
            drawn.len(),
            case.tolerance
        );
        (cause, gaps().zip(expected).map(mark).collect())
    })
}

/// References are kept for good, so they are worth the time to make them small.
fn save(roots: &Roots, path: &Path, size: UVec2, top_down: &[[u8; 4]]) -> Result<(), Diagnostic> {
    let bands: Vec<_> = top_down.chunks(size.x as usize).map(|row| Band::of_bytes(row.as_flattened())).collect();
    let rows = Rows::new(Layout { size, depth: Depth::Eight, alpha: false }, bands);
    let write = || {
        roots.destination(path)?.write(|file| {
            let mut file = BufWriter::new(file);
            super::png(rows, png::Compression::Balanced, Some(STAMP), &mut file).and_then(|()| file.flush())
        })
    };
    write().map_err(|error| {
        let mut error = cannot_write(path, error);
        if roots.writable(path).is_err_and(|refusal| refusal.kind() == std::io::ErrorKind::PermissionDenied) {
            error.message += "; if you want that, name its folder with `--trust`";
        }
        error
    })
}
