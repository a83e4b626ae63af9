//! Times language servers from an edit of a 4,000-line shader. `docs/speed.md` has the method.

#[path = "../tests/harness/mod.rs"]
mod harness;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use clap::Parser;
use harness::{LanguageClient, samples, sleep_ms};

const LINES: usize = 4000;
/// A server that has reported no error by then is taken to report none.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Parser)]
struct Arguments {
    /// The build of shaderpad to time
    #[arg(long, default_value = env!("CARGO_BIN_EXE_shaderpad"))]
    program: String,
    /// The command of another server to time; it may be given several times
    #[arg(long, value_name = "COMMAND")]
    peer: Vec<String>,
    /// How many edits each median is of
    #[arg(long, default_value_t = 31)]
    trials: usize,
    /// How many edits shaderpad's memory is followed over
    #[arg(long, default_value_t = 10_000)]
    edits: usize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// A server that has a shader open, in which one name is typed again and again.
struct Session {
    client: LanguageClient,
    file: &'static str,
    count: usize,
}

impl Session {
    fn start(command: &[String], folder: &Path, (file, template): (&'static str, &str)) -> Self {
        std::fs::write(folder.join(file), samples::fill(file, template, "vec3(typed0)", &samples::code(LINES)))
            .unwrap();
        let mut server = Command::new(&command[0]);
        let mut client = LanguageClient::of_command(server.args(&command[1..]).env("XDG_RUNTIME_DIR", folder), folder);
        client.open(file);
        Self { client, file, count: 0 }
    }

    /// Returns the new name, which is not declared.
    fn edit(&mut self) -> String {
        let [old, new] = [self.count, self.count + 1].map(|count| format!("typed{count}"));
        self.count += 1;
        let sync = &self.client.capabilities["textDocumentSync"];
        if *sync == 2 || sync["change"] == 2 {
            self.client.replace(self.file, &old, &new);
        } else {
            self.client.change(self.file, &self.client.text(self.file).replace(&old, &new));
        }
        new
    }

    fn diagnostics(&mut self) -> Option<Duration> {
        let (start, name) = (Instant::now(), self.edit());
        self.client.receive_within(PATIENCE, |message| message["params"]["diagnostics"].to_string().contains(&name))?;
        Some(start.elapsed())
    }

    fn completion(&mut self) -> Option<Duration> {
        let start = Instant::now();
        self.edit();
        let position = self.client.position(self.file, "vec3(t|yped");
        let params = serde_json::json!({ "textDocument": { "uri": self.client.uri(self.file) }, "position": position });
        let answer = self.client.try_request("textDocument/completion", params).ok()?;
        let time = start.elapsed();
        answer.get("items").unwrap_or(&answer).get(0).map(|_| time)
    }

    /// The pause lets the server finish what the last edit began.
    fn median(&mut self, trials: usize, trial: fn(&mut Self) -> Option<Duration>) -> String {
        let mut times = Vec::new();
        for _ in 0..trials {
            sleep_ms(400);
            let Some(time) = trial(self) else { return "none".into() };
            times.push(time);
        }
        times.sort();
        format!("{:.1}", times[trials / 2].as_secs_f64() * 1e3)
    }
}

fn main() {
    let arguments = Arguments::parse();
    let own = vec![arguments.program, "lsp".into()];
    let peers = arguments.peer.iter().map(|command| shlex::split(command).expect("a command"));
    println!("| server | shader | diagnostics, ms | completion, ms |\n|---|---|---|---|");
    for command in std::iter::once(own.clone()).chain(peers) {
        for (dialect, files) in &samples::DIALECTS[..2] {
            let folder = tempfile::tempdir().unwrap();
            let mut session = Session::start(&command, folder.path(), files[0]);
            let [diagnostics, completion] =
                [Session::diagnostics, Session::completion].map(|trial| session.median(arguments.trials, trial));
            let name = Path::new(&command[0]).file_name().unwrap().display();
            println!("| {name} | {dialect} | {diagnostics} | {completion} |");
        }
    }

    println!("\n| edits | shaderpad's memory, MiB |\n|---|---|");
    let folder = tempfile::tempdir().unwrap();
    let mut session = Session::start(&own, folder.path(), samples::DIALECTS[0].1[0]);
    for count in 1..=arguments.edits {
        session.diagnostics().expect("an error for each edit");
        if count % arguments.edits.div_ceil(5) == 0 {
            println!("| {count} | {:.1} |", session.client.process.resident_mib());
        }
    }
}
