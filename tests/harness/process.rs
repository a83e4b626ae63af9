//! A child process that ends with its owner, and what Linux knows of it.

use std::process::{Child, Command};
use std::time::Duration;

pub struct Process(pub Child);

fn cpu_time_in(stat: &str) -> Duration {
    let ticks = stat.rsplit(')').next().unwrap().split_whitespace().skip(11).take(2);
    Duration::from_millis(10 * ticks.map(|field| field.parse::<u64>().unwrap()).sum::<u64>())
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self(
            command
                .spawn()
                .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}; tests/run installs what is needed")),
        )
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.0.id())).unwrap()
    }

    pub fn cpu_time(&self) -> Duration {
        cpu_time_in(&self.read("stat"))
    }

    /// Of the threads other than the main one.
    pub fn background_cpu_time(&self) -> Duration {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap().flatten();
        let others = threads.filter(|thread| thread.file_name() != *self.0.id().to_string());
        // A thread may end meanwhile.
        others
            .filter_map(|thread| std::fs::read_to_string(thread.path().join("stat")).ok())
            .map(|stat| cpu_time_in(&stat))
            .sum()
    }

    pub fn resident_mib(&self) -> f64 {
        let status = self.read("status");
        let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }

    /// Of the entries in a folder such as `task` or `fd`.
    pub fn count(&self, folder: &str) -> usize {
        std::fs::read_dir(format!("/proc/{}/{folder}", self.0.id())).unwrap().count()
    }

    pub fn signal(&self, name: &str) {
        let _ = Command::new("kill").args(["-s", name, &self.0.id().to_string()]).status();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Asked first, so that Xvfb removes its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            self.signal("TERM");
            super::wait_for(Duration::from_secs(2), Duration::from_millis(2), || self.0.try_wait().ok().flatten());
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
