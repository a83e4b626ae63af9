//! `shaderpad check`.

use super::arguments::Check;
use super::{Status, output};
use crate::diagnostic::Diagnostic;
use crate::gl::Headless;
use crate::playground::Playground;

pub fn run(arguments: &Check) -> Result<Status, Diagnostic> {
    let headless = Headless::new()?;
    let mut worst = Status::Success;
    for file in &arguments.files {
        let (build, _) = Playground::new(&headless.gl, arguments.loading.options(file))?.build()?;
        let ok = build.pipeline.is_some();
        if arguments.json {
            let diagnostics: Vec<_> = build.diagnostics.iter().map(Diagnostic::json).collect();
            output(serde_json::json!({ "file": file.to_string_lossy(), "ok": ok, "diagnostics": diagnostics }));
        } else {
            build.diagnostics.iter().for_each(Diagnostic::print);
            output(format_args!("{}: {}", file.display(), if ok { "ok" } else { "failed" }));
        }
        worst = worst.max(Status::of(&build));
    }
    Ok(worst)
}
