//! Runs DataFusion's async work for one statement, behind a blocking interface.
//!
//! No two statements share a Tokio runtime, so cancelling one stops its threads and no others.

use plyscan_store::background::{Cancellation, POLL, check_cancelled};
use plyscan_store::parallel::no_thread;
use tokio::runtime::Runtime;

use crate::Result;
use crate::errors::from_datafusion;

/// The threads of one statement. Dropping this value cancels their work.
pub struct Workers {
    runtime: Runtime,
    cancellation: Cancellation,
}

impl Workers {
    pub fn start(threads: usize) -> Result<Workers> {
        let cancellation = Cancellation::default();
        let thread_cancellation = cancellation.clone();
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_stack_size(8 << 20)
            .on_thread_start(move || thread_cancellation.adopt())
            .enable_all()
            .build();
        Ok(Workers { runtime: runtime.map_err(no_thread)?, cancellation })
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Blocks until `work` is done, or until the calling thread's own work is cancelled.
    pub fn wait<T>(&self, work: impl Future<Output = datafusion::error::Result<T>>) -> Result<T> {
        self.runtime.block_on(async {
            let mut work = std::pin::pin!(work);
            loop {
                check_cancelled()?;
                if let Ok(done) = tokio::time::timeout(POLL, &mut work).await {
                    return done.map_err(from_datafusion);
                }
            }
        })
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.cancellation.cancel();
    }
}
