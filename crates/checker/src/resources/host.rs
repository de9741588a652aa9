//! What the machine offers.

use sysinfo::{CpuRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};
use upto_limits::Memory;
use upto_report::text::bytes;

use super::cgroup;
use crate::Options;

/// The program itself, its compiled code and its stacks, none of which asks the budget.
const UNPLANNED_BYTES: u64 = 24 << 20;

/// Each thread has a stack, pages of the allocator and caches of its own, and needs room to work beside them.
const BYTES_PER_THREAD: u64 = 32 << 20;
/// The program needs about this much for itself, so a lower limit bounds only the tables.
const LEAST_CEILING: u64 = 56 << 20;

/// The memory that this process has resident, or 0 if the system does not say.
pub fn resident_bytes() -> u64 {
    let Ok(pid) = sysinfo::get_current_pid() else { return 0 };
    let (mut system, wanted) = (System::new(), ProcessRefreshKind::nothing().without_tasks().with_memory());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid).map_or(0, sysinfo::Process::memory)
}

pub(crate) fn processor() -> String {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    brand.unwrap_or(std::env::consts::ARCH).to_owned()
}

/// As `ulimit -v` sets it.
fn address_space_limit() -> Option<u64> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    let line = limits.lines().find_map(|line| line.strip_prefix("Max address space"))?;
    line.split_whitespace().next()?.parse().ok()
}

/// One for each core, if the address space has room for their stacks and heaps.
fn threads_on_offer() -> usize {
    const ADDRESS_SPACE_PER_THREAD: u64 = 256 << 20;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    address_space_limit().map_or(cores, |bytes| (bytes / ADDRESS_SPACE_PER_THREAD).min(cores as u64) as usize)
}

/// The least of what the machine has free, what this process's cgroup allows, and its limit on address space.
fn memory_on_offer() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    let groups = own_group.into_iter().chain(system.cgroup_limits()).map(|limits| limits.total_memory);
    // Threads and the allocator reserve much address space that they never use.
    let address_space = address_space_limit().map(|bytes| bytes / 2);
    // On macOS the "available" memory includes what other programs are using.
    let free = system.available_memory().min(system.total_memory().saturating_sub(system.used_memory()));
    let limits = groups.chain(cgroup::memory_high()).chain(address_space).chain([free]);
    limits.filter(|&bytes| bytes > 0).min().unwrap_or(4 << 30)
}

impl Options {
    pub(crate) fn threads(&self) -> usize {
        let room = (self.memory_limit() / BYTES_PER_THREAD).clamp(1, 4096) as usize;
        self.jobs.unwrap_or_else(threads_on_offer).clamp(1, room)
    }

    pub(crate) fn memory_limit(&self) -> u64 {
        static DEFAULT: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| memory_on_offer() / 10 * 9);
        self.memory.unwrap_or_else(|| *DEFAULT)
    }

    /// A fresh budget for one claim.
    pub(crate) fn budget(&self) -> Memory {
        let limit = self.memory_limit();
        let budget = Memory::new(limit - (UNPLANNED_BYTES + limit / 32).min(limit / 2));
        match self.run.process {
            // What grows with no lease is seen only some milliseconds later.
            Some(process) => budget.within(process, (limit - limit / 32).max(LEAST_CEILING)),
            None => budget,
        }
    }

    /// Says that the budget fell short of `needed` bytes.
    pub(crate) fn out_of_memory(&self, needed: u64) -> String {
        let needed = needed.saturating_add(self.memory_limit() - self.budget().limit());
        let limit =
            if self.memory.is_some() { format!("limit of {}", bytes(self.memory_limit())) } else { "limit".into() };
        format!("stopped at the memory {limit}: going on needs more than {}", bytes(needed))
    }
}
