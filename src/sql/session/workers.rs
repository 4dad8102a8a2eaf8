//! This module runs DataFusion's async work for one statement, behind a blocking interface.
//!
//! No two statements share a Tokio runtime, so cancelling one stops its threads and no others.

use std::pin::{Pin, pin};

use plyscan_store::background::{CancellablePool, POLL, check_cancelled};
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

use crate::errors::from_datafusion;
use crate::{Error, Result};

const STACK_BYTES: usize = 8 << 20;

/// The threads of one statement. Dropping this value cancels their work.
pub struct Workers(CancellablePool<Runtime>);

impl Workers {
    pub fn start(threads: usize) -> Result<Workers> {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(threads).thread_stack_size(STACK_BYTES).enable_all();
        CancellablePool::start(|on_start| builder.on_thread_start(on_start).build()).map(Workers)
    }

    pub fn runtime(&self) -> &Runtime {
        &self.0.threads
    }

    /// Blocks until `work` is done, and converts its error. It fails early if the calling thread's own work is
    /// cancelled.
    pub fn wait<T>(&self, work: impl Future<Output = datafusion::error::Result<T>>) -> Result<T> {
        self.block_on(work)?.map_err(from_datafusion)
    }

    /// Blocks until `work` is done. It fails only if the calling thread's own work is cancelled.
    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let mut output = None;
        self.poll_until_cancelled(pin!(async { output = Some(work.await) }));
        output.ok_or(Error::Cancelled)
    }

    /// This is not generic, so that Tokio's loop is compiled once.
    fn poll_until_cancelled(&self, mut work: Pin<&mut dyn Future<Output = ()>>) {
        self.runtime().block_on(async {
            while check_cancelled().is_ok() && timeout(POLL, &mut work).await.is_err() {}
        });
    }
}
