//! `shaderpad check`. Several files are shared among processes, so that all cores work and a crash costs one file.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::arguments::Check;
use super::{Status, output};
use crate::diagnostic::{Diagnostic, print_line};
use crate::gl::{self, Headless};
use crate::playground::Playground;

/// Set for a process that checks the files whose indices it is sent.
const WORKER: &str = "SHADERPAD_CHECK_WORKER";
/// Begins a worker's answer, since a driver may print too.
const MARK: &str = "\u{1e}";

#[derive(Deserialize, Serialize)]
struct Report {
    status: Status,
    result: String,
    messages: Vec<String>,
}

impl Report {
    fn of(file: &Path, status: Status, diagnostics: &[Diagnostic], json: bool) -> Self {
        let ok = status == Status::Success;
        if json {
            let diagnostics: Vec<_> = diagnostics.iter().map(Diagnostic::json).collect();
            let result = serde_json::json!({ "file": file.to_string_lossy(), "ok": ok, "diagnostics": diagnostics });
            return Self { status, result: result.to_string(), messages: Vec::new() };
        }
        let result = format!("{}: {}", file.display(), if ok { "ok" } else { "failed" });
        Self { status, result, messages: diagnostics.iter().map(Diagnostic::styled).collect() }
    }

    fn print(&self) -> Status {
        self.messages.iter().for_each(print_line);
        output(&self.result);
        self.status
    }
}

fn check(gl: &gl::Context, arguments: &Check, index: usize) -> Result<Report, Diagnostic> {
    let file = &arguments.files[index];
    let mut playground = Playground::new(gl, arguments.loading.options(std::slice::from_ref(file)))?;
    let (build, _) = playground.build()?;
    if let Some(folder) = &arguments.dump {
        for (nth, (kind, text)) in playground.compiled_texts().enumerate() {
            let path = folder.join(format!("{}-{nth}.{}", crate::files::stem(file), kind.extension()));
            let written = std::fs::create_dir_all(folder).and_then(|()| {
                crate::files::Destination::generated(&path)?.write(|file| file.write_all(text.as_bytes()))
            });
            written.map_err(|error| crate::files::cannot_write(&path, error))?;
        }
    }
    Ok(Report::of(file, Status::of(&build), &build.diagnostics, arguments.json))
}

pub fn run(arguments: &Check) -> Result<Status, Diagnostic> {
    // This also finds a missing driver once, rather than for each file.
    let headless = Headless::on(arguments.device.as_deref())?;
    if std::env::var_os(WORKER).is_some() {
        for index in std::io::stdin().lines().map_while(|line| line.ok()?.parse::<usize>().ok()) {
            let failed = |error| Report::of(&arguments.files[index], Status::Fault, &[error], arguments.json);
            let report = check(&headless.gl, arguments, index).unwrap_or_else(failed);
            output(format_args!("\n{MARK}{}", serde_json::json!(report)));
        }
        return Ok(Status::Success);
    }
    if arguments.files.len() == 1 {
        return Ok(check(&headless.gl, arguments, 0)?.print());
    }
    let (next, (sender, reports)) = (AtomicUsize::new(0), mpsc::channel());
    let jobs =
        arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, Into::into).min(arguments.files.len());
    std::thread::scope(|scope| {
        for sender in vec![sender; jobs] {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&index| index < arguments.files.len());
            scope.spawn(move || {
                let mut worker = None;
                indices.for_each(|index| drop(sender.send((index, delegate(&mut worker, arguments, index)))));
            });
        }
        // In the order given, each as soon as its turn comes.
        let (mut waiting, mut printed, mut worst) = (BTreeMap::new(), 0, Status::Success);
        for (index, report) in reports {
            waiting.insert(index, report);
            while let Some(report) = waiting.remove(&printed) {
                printed += 1;
                worst = worst.max(report.print());
            }
        }
        Ok(worst)
    })
}

struct Worker(Child, Receiver<Report>);

impl Worker {
    fn start() -> std::io::Result<Self> {
        let mut command = crate::programs::command(std::env::current_exe()?);
        let mut child = command
            .args(std::env::args_os().skip(1))
            .env(WORKER, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (lines, (sender, reports)) = (child.stdout.take().map(BufReader::new), mpsc::channel());
        let answers = lines.into_iter().flat_map(|lines| lines.split(b'\n').map_while(Result::ok));
        let mut reports_read =
            answers.filter_map(|line| serde_json::from_slice(line.strip_prefix(MARK.as_bytes())?).ok());
        std::thread::spawn(move || reports_read.try_for_each(|report| sender.send(report)));
        Ok(Self(child, reports))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// Starts a worker if there is none, and leaves none if it fails.
fn delegate(slot: &mut Option<Worker>, arguments: &Check, index: usize) -> Report {
    let mut ask = || {
        let mut worker = slot
            .take()
            .map_or_else(Worker::start, Ok)
            .map_err(|error| format!("cannot start a process to check this: {error}"))?;
        let _ = worker.0.stdin.as_mut().map(|input| writeln!(input, "{index}"));
        let report =
            worker.1.recv_timeout(Duration::from_secs_f64(arguments.timeout)).map_err(|error| match error {
                RecvTimeoutError::Timeout => {
                    format!("the driver was not done with this after {} s; `--timeout` allows more", arguments.timeout)
                }
                RecvTimeoutError::Disconnected => format!(
                    "checking this crashed ({})",
                    worker.0.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
                ),
            })?;
        *slot = Some(worker);
        Ok(report)
    };
    let file = &arguments.files[index];
    ask().unwrap_or_else(|cause: String| {
        Report::of(file, Status::Fault, &[Diagnostic::error(cause).in_file(file)], arguments.json)
    })
}
