//! This module lends each request a thread pool on which its work runs.
//!
//! Cancelling a pool ends all the work on its threads, so each request has a pool to itself. Idle pools
//! are kept, as starting threads would take longer than most steps of the explorer.

use std::sync::{Arc, Mutex, PoisonError};

use plyscan_store::background::{CancellablePool, STACK_BYTES};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::api_error::ApiError;
use super::limits;
use crate::Error;

pub struct WorkerPools {
    /// The number of threads in each pool, or 0 for one on each core.
    threads: usize,
    idle: Arc<Mutex<Vec<WorkerPool>>>,
    /// One permit for each pool that may be in use at once.
    permits: Arc<Semaphore>,
}

type WorkerPool = Arc<CancellablePool<ThreadPool>>;

/// A pool in use. The work and the request share the lease, and the pool becomes idle only when both have dropped it.
/// So neither can cancel the work of the pool's next user.
struct Lease {
    pool: WorkerPool,
    idle: Arc<Mutex<Vec<WorkerPool>>>,
    _permit: OwnedSemaphorePermit,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(self.pool.clone());
    }
}

/// The request's share of a lease, which cancels the work when it is dropped. That happens early if the client leaves
/// or the time is up.
struct CancelOnDrop(Arc<Lease>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.pool.cancel();
    }
}

impl WorkerPools {
    pub fn new(threads: usize) -> WorkerPools {
        WorkerPools { threads, idle: Arc::default(), permits: Arc::new(Semaphore::new(limits::WORKER_POOLS)) }
    }

    /// Waits for a free pool, and runs `work` on it. Dropping the future cancels the work.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        let permit = self.permits.clone().acquire_owned().await.map_err(|_| Error::Cancelled)?;
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let pool = idle.map_or_else(|| self.new_pool(), Ok)?;
        pool.reset();
        let waiting = CancelOnDrop(Arc::new(Lease { pool, idle: self.idle.clone(), _permit: permit }));
        let (lease, (sender, receiver)) = (waiting.0.clone(), oneshot::channel());
        waiting.0.pool.threads.spawn(move || {
            let result = work();
            drop(lease);
            let _ = sender.send(result);
        });
        receiver.await.map_err(|_| ApiError::Panicked)
    }

    fn new_pool(&self) -> Result<WorkerPool, Error> {
        let builder = ThreadPoolBuilder::new().num_threads(self.threads).stack_size(STACK_BYTES);
        // Without a handler, a panic would end the process and not just the request.
        let builder = builder.panic_handler(drop);
        CancellablePool::start(|on_start| builder.start_handler(move |_| on_start()).build()).map(Arc::new)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use futures::FutureExt;
    use futures::executor::block_on;
    use plyscan_store::background::check_cancelled;

    use super::*;

    #[test]
    fn work_that_nobody_waits_for_ends_and_its_pool_serves_the_next() {
        let worker_pools = WorkerPools::new(2);
        for _ in 0..2 * limits::WORKER_POOLS {
            let (ended, has_ended) = channel();
            let endless = move || {
                rayon::broadcast(|_| while check_cancelled().is_ok() {});
                ended.send(()).unwrap();
            };
            assert!(worker_pools.run(endless).now_or_never().is_none());
            assert_eq!(has_ended.recv(), Ok(()));
            assert!(block_on(worker_pools.run(check_cancelled)).unwrap().is_ok());
        }
    }

    #[test]
    fn a_cancelled_request_leaves_another_at_work() {
        let worker_pools = WorkerPools::new(1);
        let (ended, has_ended) = channel();
        let mut other = Box::pin(worker_pools.run(move || has_ended.recv().map(|()| check_cancelled())));
        assert!((&mut other).now_or_never().is_none());
        let endless = move || {
            while check_cancelled().is_ok() {}
            ended.send(())
        };
        assert!(worker_pools.run(endless).now_or_never().is_none());
        assert!(matches!(block_on(other), Ok(Ok(Ok(())))));
    }

    #[test]
    fn a_panic_fails_only_its_own_request() {
        let worker_pools = WorkerPools::new(1);
        for _ in 0..=limits::WORKER_POOLS {
            assert!(matches!(block_on(worker_pools.run::<()>(|| panic!())), Err(ApiError::Panicked)));
        }
        assert_eq!(block_on(worker_pools.run(|| 7)).unwrap(), 7);
    }
}
