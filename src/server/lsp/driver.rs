//! Has the real driver compile shader sets. It runs in a child process, so that its crash or hang costs one answer.

use std::collections::VecDeque;
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, select};
use serde::{Deserialize, Serialize};

use super::{Tasks, diagnostics};
use crate::diagnostic::{Diagnostic, Severity, Source};
use crate::files::{Overlay, Reader};
use crate::gl::{self, Headless};
use crate::render::Builder;
use crate::server::framing;
use crate::workspace::Verdict;

/// The driver is asked once typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(50);
/// A compile of outdated text is abandoned after this long. Until then, waiting is cheaper than a new process.
const OVERTAKE_TIME: Duration = Duration::from_secs(1);
const TIME_LIMIT: Duration = Duration::from_secs(20);

pub struct Job {
    pub id: u64,
    pub root: PathBuf,
    pub overlay: Overlay,
}

#[derive(Deserialize, Serialize)]
struct Question {
    root: PathBuf,
    texts: Vec<(PathBuf, String)>,
}

#[derive(Deserialize, Serialize)]
enum Answer {
    /// The first, when the process has a context.
    Ready,
    NoDriver(String),
    Verdict(Verdict),
}

pub struct Driver {
    running: Option<(Sender<Job>, JoinHandle<()>)>,
}

impl Driver {
    /// The process starts with the first job.
    pub fn start(tasks: Tasks) -> Self {
        let (sender, jobs) = crossbeam_channel::unbounded();
        let thread = std::thread::spawn(move || {
            let mut supervisor = Supervisor { jobs, waiting: VecDeque::new(), process: None, is_ready: false };
            while let Some(job) = supervisor.next_job() {
                match supervisor.ask(&job) {
                    Outcome::Verdict(verdict) => {
                        tasks.post(move |server| diagnostics::take_verdict(server, job.id, verdict))
                    }
                    Outcome::Abandoned => {}
                    Outcome::NoDriver(cause) => {
                        let message = format!("shaders are checked without the driver: {cause}");
                        return tasks.post(move |server| server.client.log(message));
                    }
                }
            }
        });
        Self { running: Some((sender, thread)) }
    }

    /// It replaces any earlier job for the same root. With no driver, nothing comes of it.
    pub fn ask(&self, job: Job) {
        if let Some((sender, _)) = &self.running {
            let _ = sender.send(job);
        }
    }
}

impl Drop for Driver {
    /// Waits until the process has been ended.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

enum Outcome {
    Verdict(Verdict),
    Abandoned,
    NoDriver(String),
}

struct Supervisor {
    jobs: Receiver<Job>,
    /// One for each root, the newest first.
    waiting: VecDeque<Job>,
    process: Option<Process>,
    /// Whether any process has had a context.
    is_ready: bool,
}

impl Supervisor {
    fn add(&mut self, job: Job) {
        self.waiting.retain(|earlier| earlier.root != job.root);
        self.waiting.push_front(job);
    }

    /// `None` when the server has ended.
    fn next_job(&mut self) -> Option<Job> {
        if self.waiting.is_empty() {
            let job = self.jobs.recv().ok()?;
            self.add(job);
        }
        loop {
            match self.jobs.recv_timeout(PAUSE) {
                Ok(job) => self.add(job),
                Err(error) if error.is_timeout() => return self.waiting.pop_front(),
                Err(_) => return None,
            }
        }
    }

    /// The process is kept only if it answers.
    fn ask(&mut self, job: &Job) -> Outcome {
        let alive = self.process.take().and_then(Process::if_alive);
        let process = match alive.map_or_else(Process::start, Ok) {
            Ok(process) => process,
            Err(error) => return Outcome::NoDriver(format!("cannot start a process for it: {error}")),
        };
        let texts = job.overlay.sources().map(|source| (source.path.clone(), source.text.clone())).collect();
        let _ = process.questions.send(Question { root: job.root.clone(), texts });
        let (started, jobs) = (Instant::now(), self.jobs.clone());
        let fault = loop {
            let is_stale = self.is_ready && self.waiting.iter().any(|newer| newer.root == job.root);
            let time_left = if is_stale { OVERTAKE_TIME } else { TIME_LIMIT }.saturating_sub(started.elapsed());
            select! {
                recv(jobs) -> newer => match newer {
                    Ok(newer) => self.add(newer),
                    Err(_) => return Outcome::Abandoned,
                },
                recv(process.answers) -> answer => match answer {
                    Ok(Answer::Ready) => self.is_ready = true,
                    Ok(Answer::NoDriver(cause)) => return Outcome::NoDriver(cause),
                    Ok(Answer::Verdict(verdict)) => {
                        self.process = Some(process);
                        return Outcome::Verdict(verdict);
                    }
                    Err(_) => break "crashed".to_owned(),
                },
                default(time_left) => {
                    if is_stale {
                        return Outcome::Abandoned;
                    }
                    break format!("took more than {} s", TIME_LIMIT.as_secs());
                }
            }
        };
        if !self.is_ready {
            return Outcome::NoDriver(format!("it {fault} when it started"));
        }
        let warning = Diagnostic::new(Severity::Warning, format!("the driver {fault} while it compiled this"));
        Outcome::Verdict(Verdict { messages: vec![warning.in_file(&job.root)], ..Verdict::default() })
    }
}

struct Process {
    child: Child,
    questions: Sender<Question>,
    answers: Receiver<Answer>,
}

impl Process {
    fn start() -> io::Result<Self> {
        let mut command = crate::programs::command(std::env::current_exe()?);
        let mut child = command.args(["lsp", "--driver"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (questions, to_write) = crossbeam_channel::unbounded::<Question>();
        let (sender, answers) = crossbeam_channel::unbounded();
        // A process that hangs would block the write.
        std::thread::spawn(move || to_write.iter().try_for_each(|question| framing::write(&mut input, &question)));
        std::thread::spawn(move || forward(BufReader::new(output), &sender));
        Ok(Self { child, questions, answers })
    }

    fn if_alive(mut self) -> Option<Self> {
        matches!(self.child.try_wait(), Ok(None)).then_some(self)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Passes messages on until the input ends. What a driver prints between them is left out.
fn forward<T: serde::de::DeserializeOwned>(mut input: impl io::BufRead, sender: &Sender<T>) {
    while let Ok(Some(body)) = framing::read(&mut input) {
        if let Ok(message) = serde_json::from_slice(&body) {
            let _ = sender.send(message);
        }
    }
}

/// The child process. It ends with its input, even while the driver hangs.
pub fn run_driver_process() -> ! {
    let (sender, questions) = crossbeam_channel::unbounded::<Question>();
    std::thread::spawn(move || {
        forward(io::stdin().lock(), &sender);
        gl::exit_now(0)
    });
    let answer = |answer: Answer| drop(framing::write(&mut io::stdout().lock(), &answer));
    let started = Headless::new().and_then(|headless| Ok((Builder::new(&headless.gl)?, headless)));
    let (mut builder, headless) = started.unwrap_or_else(|error| {
        answer(Answer::NoDriver(Diagnostic::from(error).message));
        gl::exit_now(0)
    });
    // As in the window, a sampler with no texture is only a warning.
    builder.use_placeholders();
    answer(Answer::Ready);
    let mut reader = Reader::default();
    for Question { root, texts } in questions {
        reader = reader.next(&[]);
        reader.overlay = Overlay::default();
        texts.into_iter().for_each(|(path, text)| reader.overlay.insert(Source::new(path, text)));
        match Verdict::of(&root, &headless.gl, &mut builder, &mut reader) {
            Ok(verdict) => answer(Answer::Verdict(verdict)),
            Err(_) if headless.gl.is_lost() => break,
            Err(error) => {
                let warning = Diagnostic { severity: Severity::Warning, ..Diagnostic::from(error) };
                answer(Answer::Verdict(Verdict { messages: vec![warning.in_file(&root)], ..Verdict::default() }));
            }
        }
    }
    gl::exit_now(1)
}
