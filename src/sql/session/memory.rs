//! This module limits the memory that the sorts, groupings and joins of a session may take.
//!
//! They share one pool. When it is full, sorts and groupings spill to a temporary file, and a join fails.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use datafusion::common::resources_err;
use datafusion::error::Result;
use datafusion::execution::disk_manager::DiskManagerBuilder;
use datafusion::execution::memory_pool::{
    FairSpillPool, MemoryConsumer, MemoryLimit, MemoryPool, MemoryReservation,
};
use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use plyscan_store::columns::BATCH_ROWS;

use super::spill::SpillSpace;

/// Returns the number of rows in a batch, given the memory of one thread. A sort's merge holds a few batches of each
/// run, so in little memory smaller batches save it passes.
pub fn batch_rows(bytes_of_thread: usize) -> usize {
    (bytes_of_thread / (64 << 10)).clamp(256, BATCH_ROWS)
}

/// Builds DataFusion's runtime environment with a memory limit of `limit` bytes.
pub fn environment(limit: usize) -> Result<Arc<RuntimeEnv>> {
    let pool = SharedPool { pool: FairSpillPool::new(limit), limit, merges: AtomicUsize::new(0) };
    let disk = DiskManagerBuilder::default().with_temp_file_factory(Arc::new(SpillSpace::default()));
    RuntimeEnvBuilder::new().with_memory_pool(Arc::new(pool)).with_disk_manager_builder(disk).build_arc()
}

/// A wrapper around DataFusion's fair pool that also limits each merge of a sort to an equal share. A merge opens
/// spilled runs until it is refused, so the first would otherwise take all, and the sort of another thread would fail.
#[derive(Debug)]
struct SharedPool {
    pool: FairSpillPool,
    limit: usize,
    /// The number of merges that are registered with the pool.
    merges: AtomicUsize,
}

fn is_merge(consumer: &MemoryConsumer) -> bool {
    consumer.name().starts_with("ExternalSorterMerge")
}

impl MemoryPool for SharedPool {
    fn name(&self) -> &str {
        self.pool.name()
    }

    fn register(&self, consumer: &MemoryConsumer) {
        self.merges.fetch_add(is_merge(consumer).into(), Relaxed);
        self.pool.register(consumer);
    }

    fn unregister(&self, consumer: &MemoryConsumer) {
        self.merges.fetch_sub(is_merge(consumer).into(), Relaxed);
        self.pool.unregister(consumer);
    }

    fn grow(&self, reservation: &MemoryReservation, additional: usize) {
        self.pool.grow(reservation, additional);
    }

    fn shrink(&self, reservation: &MemoryReservation, shrink: usize) {
        self.pool.shrink(reservation, shrink);
    }

    fn try_grow(&self, reservation: &MemoryReservation, additional: usize) -> Result<()> {
        // A quarter is left for the sorts that are still reading, and for the merge of all threads.
        let share = self.limit / 4 * 3 / self.merges.load(Relaxed).max(1);
        if is_merge(reservation.consumer()) && reservation.size().saturating_add(additional) > share {
            return resources_err!("a sort needs more than {share} bytes to merge its runs");
        }
        self.pool.try_grow(reservation, additional)
    }

    fn reserved(&self) -> usize {
        self.pool.reserved()
    }

    fn memory_limit(&self) -> MemoryLimit {
        self.pool.memory_limit()
    }
}

impl fmt::Display for SharedPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pool.fmt(f)
    }
}
