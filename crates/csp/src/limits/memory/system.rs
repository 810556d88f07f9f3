//! Memory as the operating system reports it.

use std::sync::{LazyLock, Mutex, PoisonError};

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::Usage;

/// The share of a system's limit that we use, in percent. The rest absorbs growth between two readings.
const SHARE: u64 = 85;

fn with_this_process<T>(read: impl FnOnce(&Process) -> T) -> Option<T> {
    static SYSTEM: LazyLock<Option<Mutex<System>>> = LazyLock::new(|| System::new().ok().map(Mutex::new));
    let mut system = SYSTEM.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
    let pid = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    system.process(pid).map(read)
}

pub fn usage() -> Usage {
    with_this_process(|process| Usage { resident: process.memory(), mapped: process.virtual_memory() })
        .unwrap_or_default()
}

/// Most of the resident memory that the machine and the container allow, and that the machine can spare.
pub fn allowed() -> u64 {
    static ALLOWED: LazyLock<u64> = LazyLock::new(|| {
        let Ok(mut system) = System::new() else { return u64::MAX };
        system.refresh_memory();
        let containers = [system.cgroup_limits(), with_this_process(Process::cgroup_limits).flatten()];
        let totals = containers.into_iter().flatten().map(|limits| limits.total_memory);
        let least = totals.chain([system.total_memory()]).filter(|&total| total > 0).min();
        let Some(total) = least else { return u64::MAX };
        // Other programs may hold more than the share that is left to them.
        let spare = system.available_memory() + system.free_swap() + usage().resident;
        (total / 100 * SHARE).min(spare / 20 * 19)
    });
    *ALLOWED
}

/// Most of the address space that `ulimit -v` allows.
#[allow(unsafe_code, reason = "only libc tells the limit")]
#[allow(clippy::unnecessary_cast, reason = "the type is narrower on some systems")]
pub fn addressable() -> u64 {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call writes only to `limit`.
        if unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0 {
            // A table that doubles takes its address space at once, so this limit needs the wider margin.
            return limit.rlim_cur as u64 / 4 * 3;
        }
    }
    u64::MAX
}

/// Hands freed memory back to the system, so that it does not count against the next task.
#[allow(unsafe_code, reason = "only libc can trim its heap")]
pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call has no preconditions, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_default_limit_lies_between_what_is_held_and_what_the_machine_has() {
        let mut system = System::new().unwrap();
        system.refresh_memory();
        assert!((1..allowed()).contains(&usage().resident) && allowed() < system.total_memory());
    }
}
