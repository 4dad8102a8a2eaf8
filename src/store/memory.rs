//! This module chooses how much memory sorts, groupings and joins may take if the user sets no limit. Searches and SQL
//! share this default.

/// The default limit is at most the memory divided by this number, since a limit counts only what the operators hold.
const SHARE_OF_MEMORY: u64 = 2;
/// The default limit is at most the address space divided by this number, since stacks, maps and the allocator's
/// reserve also use addresses.
const SHARE_OF_ADDRESSES: u64 = 5;

/// Returns the default limit in bytes, from the machine's memory, the container's memory and the limits of `ulimit`,
/// whichever allows least.
pub fn default_limit() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    // A system that does not report its memory gives 0.
    let mut memory = system.total_memory();
    if memory == 0 {
        memory = u64::MAX;
    } else if let Some(container) = system.cgroup_limits() {
        memory = memory.min(container.total_memory);
    }
    let limit = (memory / SHARE_OF_MEMORY).min(address_limit().unwrap_or(u64::MAX) / SHARE_OF_ADDRESSES);
    usize::try_from(limit).unwrap_or(usize::MAX)
}

#[cfg(unix)]
fn address_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
fn address_limit() -> Option<u64> {
    None
}
