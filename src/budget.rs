//! Keeps a project from taking all of the machine's memory, however many things it has within their own limits.

use std::sync::LazyLock;

/// A project under this size is always allowed, so most never have to look up the machine's memory.
const ALWAYS_GRANTED: u64 = 256 << 20;

/// Half of the machine's memory, or of the container's. Loading takes more for a moment, and so do other programs.
static LIMIT: LazyLock<u64> = LazyLock::new(|| {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory();
    match system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) {
        0 => u64::MAX,
        total => total / 2,
    }
});

/// The bytes that checkpoints of a simulation may take. The GPU's memory cannot be asked for, so it stays modest.
pub fn for_checkpoints() -> u64 {
    (*LIMIT / 4).min(512 << 20)
}

/// The bytes that a project's textures, targets, buffers and meshes take so far.
#[derive(Clone, Copy, Default)]
pub struct Budget {
    pub spent: u64,
}

impl Budget {
    pub fn spend(&mut self, bytes: u64) -> Result<(), String> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent <= ALWAYS_GRANTED || self.spent <= *LIMIT {
            return Ok(());
        }
        Err(format!(
            "with this, the project needs {} MiB, and the limit is {} MiB, half of this machine's memory",
            self.spent >> 20,
            *LIMIT >> 20
        ))
    }
}
