//! This module runs work on rayon's threads, and yields the results in the order of the input.
//!
//! Rayon's own iterators do not stream ordered results to a consumer. [`map_in_order`] does, and starts only a bounded
//! number of items ahead of the consumer. A panic in the work is raised again in the consumer.

use std::collections::VecDeque;
use std::iter::Fuse;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::thread;

use crate::{Error, Result};

/// Returns the error for a thread that the system could not start.
pub fn no_thread(cause: impl std::error::Error) -> Error {
    Error::Internal(format!("cannot start a thread: {cause}"))
}

/// Does what `items.map(work)` does, on rayon's current pool. Up to `ahead` items for each thread are in progress while
/// the caller uses the earlier results. That bounds the memory, however slow the caller is.
pub fn map_in_order<I: Iterator, R, F: Fn(I::Item) -> R>(
    items: I,
    ahead: usize,
    work: F,
) -> InOrder<I, R, F> {
    InOrder {
        items: items.fuse(),
        ahead,
        work: Arc::new(work),
        weigh: |_| 1,
        under_way: VecDeque::new(),
        weight: 0,
    }
}

/// Runs `waiting`, which should not take up a thread of the pool, while this thread does `work`.
pub fn beside<W: Send, R>(waiting: impl FnOnce() -> W + Send, work: impl FnOnce() -> R) -> Result<(W, R)> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, waiting).map_err(no_thread)?;
        let result = work();
        Ok((thread.join().unwrap_or_else(|panic| resume_unwind(panic)), result))
    })
}

/// Turns a list of results, or the error that replaced it, into items for `flat_map`.
pub fn each_or_error<T>(items: Result<Vec<T>>) -> Vec<Result<T>> {
    match items {
        Ok(items) => items.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    }
}

/// The iterator that [`map_in_order`] returns.
pub struct InOrder<I: Iterator, R, F> {
    items: Fuse<I>,
    ahead: usize,
    work: Arc<F>,
    weigh: fn(&I::Item) -> usize,
    /// For each item in progress, this holds the channel of its result and its weight.
    under_way: VecDeque<(Receiver<thread::Result<R>>, usize)>,
    /// The total weight of the items in progress.
    weight: usize,
}

impl<I: Iterator, R, F> InOrder<I, R, F> {
    /// Lets a large item count as several, so that fewer are under way. Each thread still gets one.
    pub fn weighted(self, weigh: fn(&I::Item) -> usize) -> InOrder<I, R, F> {
        InOrder { weigh, ..self }
    }
}

impl<I, R, F> Iterator for InOrder<I, R, F>
where
    I: Iterator<Item: Send + 'static>,
    R: Send + 'static,
    F: Fn(I::Item) -> R + Send + Sync + 'static,
{
    type Item = R;

    fn next(&mut self) -> Option<R> {
        let threads = rayon::current_num_threads();
        if threads == 1 && self.under_way.is_empty() {
            return self.items.next().map(&*self.work);
        }
        while self.weight < threads * self.ahead
            && let Some(item) = self.items.next()
        {
            let weight = (self.weigh)(&item).min(self.ahead).max(1);
            let (sender, receiver) = channel();
            let work = Arc::downgrade(&self.work);
            rayon::spawn_fifo(move || {
                // Once the iterator is dropped, nobody wants the result.
                if let Some(work) = work.upgrade() {
                    let _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(item))));
                }
            });
            self.under_way.push_back((receiver, weight));
            self.weight += weight;
        }
        let (receiver, weight) = self.under_way.pop_front()?;
        self.weight -= weight;
        match wait_for(&receiver)? {
            Ok(result) => Some(result),
            Err(panic) => resume_unwind(panic),
        }
    }
}

/// Waits for a result. A thread of the pool runs other tasks meanwhile. When it finds none, another thread has the task
/// that it waits for, and so it may sleep.
fn wait_for<T>(receiver: &Receiver<T>) -> Option<T> {
    loop {
        match receiver.try_recv() {
            Ok(result) => return Some(result),
            Err(TryRecvError::Empty) if rayon::yield_now() == Some(rayon::Yield::Executed) => {}
            Err(_) => return receiver.recv().ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn pool(threads: usize) -> rayon::ThreadPool {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
    }

    #[test]
    fn results_keep_their_order_inside_and_outside_a_pool() {
        let sums = || map_in_order((0..500u64).rev(), 2, |last| (0..=last * 50).sum()).collect::<Vec<u64>>();
        let expected: Vec<u64> = (0..500).rev().map(|last| last * 50 * (last * 50 + 1) / 2).collect();
        assert_eq!(sums(), expected);
        for threads in [1, 2, 5] {
            assert_eq!(pool(threads).install(sums), expected);
        }
    }

    #[test]
    fn only_so_many_items_are_taken_ahead() {
        pool(3).install(|| {
            let taken = Cell::new(0);
            let items = (0..).inspect(|_| taken.set(taken.get() + 1));
            assert_eq!(map_in_order(items, 2, |item: u32| item).nth(9), Some(9));
            assert_eq!(taken.get(), 9 + 3 * 2);
        });
    }
}
