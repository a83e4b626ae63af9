//! `shaderpad test`.

use std::path::Path;

use super::arguments::Test;
use super::supervise::Supervisor;
use super::{Status, output};
use crate::diagnostic::Diagnostic;
use crate::export::{self, OfflineRenderer, Verdict};
use crate::files::Roots;
use crate::gl::{self, Headless};
use crate::playground::Playground;
use crate::project::Case;

pub fn run(arguments: &Test) -> Result<Status, Diagnostic> {
    let supervisor = Supervisor::start(arguments.machine.timeout);
    let headless = Headless::on(arguments.machine.device.as_deref())?;
    let mut worst = Status::Success;
    for file in &arguments.files {
        worst = worst.max(test(&headless.gl, file, arguments, &supervisor)?);
    }
    Ok(worst)
}

fn test(gl: &gl::Context, file: &Path, arguments: &Test, supervisor: &Supervisor) -> Result<Status, Diagnostic> {
    let options = arguments.loading.options(&[file.into()]);
    let (opened, overrides) = (options.project_paths.opened().to_owned(), options.overrides.clone());
    let roots = Roots::around(&opened).trusting(&arguments.trust);
    let mut playground = Playground::new(gl, options)?;
    supervisor.begin_file(&opened);
    let (mut build, _) = playground.build()?;
    build.diagnostics.iter().for_each(Diagnostic::print);
    if build.pipeline.is_none() {
        output(format_args!("{}: failed", file.display()));
        return Ok(Status::of(&build));
    }
    if build.cases.is_empty() {
        build.cases.push(Case::default());
    }
    let mut worst = Status::Success;
    for case in &build.cases {
        supervisor.begin_file(&opened);
        let build = playground.build_with([&case.uniforms[..], &overrides].concat())?;
        // Each case has a renderer of its own, so that no state is handed on.
        let verdict =
            OfflineRenderer::new(gl, &playground, &build, OfflineRenderer::SLICE_TIME).and_then(|mut renderer| {
                supervisor.watch(&mut renderer);
                renderer.allow(Default::default())?;
                export::test(&mut renderer, &opened, &roots, case, arguments.update)
            });
        supervisor.finish();
        let (status, result) = match verdict {
            Ok(Verdict::Passed) => (Status::Success, "ok".into()),
            Ok(Verdict::Updated(path)) => (Status::Success, format!("updated {}", path.display())),
            Ok(Verdict::Failed(report)) => (Status::Fault, format!("failed: {report}")),
            Err(error) => {
                error.print();
                (Status::Fault, "failed".into())
            }
        };
        output(format_args!("{}, test {}: {result}", file.display(), case.name));
        worst = worst.max(status);
    }
    Ok(worst)
}
