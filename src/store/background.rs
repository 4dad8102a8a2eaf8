//! This module runs work on a thread of its own, so that its caller can give up on it at any moment.
//!
//! The caller only waits, and polls for Ctrl-C meanwhile. Cancelled work ends at its next [`check_cancelled`], but work
//! that has called [`begin_commit`] always runs to its end. No thread outlives the work, so a process that forks
//! afterwards loses nothing.
//!
//! Each thread that takes part in some work holds that work's token of cancellation. The threads of [`thread_pool`]
//! share the token of the thread that starts them, and those of a [`CancellablePool`] have one of their own.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicUsize};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::parallel::no_thread;
use crate::{Error, Result};

/// The stack size of a worker thread. Deeply nested SQL needs this much in a debug build.
pub const STACK_BYTES: usize = 32 << 20;
/// The time between two checks for an interrupt while a caller waits.
pub const POLL: Duration = Duration::from_millis(50);
/// The time that cancelled work is given to release its locks and files.
const GRACE: Duration = Duration::from_millis(300);

/// A callback that is polled several times a second while a caller waits. An error from it ends the wait.
pub type Interrupt = Arc<dyn Fn() -> Result<()> + Send + Sync>;

fn forked() -> Error {
    let advice = "fork at another time, or start processes by \"spawn\"";
    Error::Internal(format!("this process was forked while plyscan was at work, and cannot use it; {advice}"))
}

fn panicked() -> Error {
    Error::Internal("plyscan has failed inside; please report the query".to_owned())
}

/// A shared token that tells whether anybody still waits for some work. Work that has begun to commit can no longer be
/// cancelled.
#[derive(Clone, Default)]
struct Cancellation(Arc<AtomicU8>);

const WANTED: u8 = 0;
const CANCELLED: u8 = 1;
const COMMITTING: u8 = 2;

thread_local! {
    static CANCELLATION: OnceCell<Cancellation> = const { OnceCell::new() };
}

impl Cancellation {
    /// Returns the token of the work that this thread does, or a new one if the thread has none.
    fn current() -> Cancellation {
        CANCELLATION.with(|current| current.get().cloned().unwrap_or_default())
    }

    fn cancel(&self) {
        let _ = self.0.compare_exchange(WANTED, CANCELLED, SeqCst, SeqCst);
    }

    fn is_committing(&self) -> bool {
        self.0.load(SeqCst) == COMMITTING
    }

    /// Makes this the token of the current thread, unless it already has one. A new thread that joins the work calls
    /// this.
    fn adopt(&self) {
        CANCELLATION.with(|current| drop(current.set(self.clone())));
    }
}

/// Fails if the work of this thread has been cancelled. Long loops call this.
#[inline]
pub fn check_cancelled() -> Result<()> {
    let is_cancelled =
        CANCELLATION.with(|current| current.get().is_some_and(|state| state.0.load(SeqCst) == CANCELLED));
    if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
}

/// Passes the point of no return of a change, unless the work has been cancelled. From here on, whoever interrupts the
/// work waits for its end, and so learns whether the change was made.
pub fn begin_commit() -> Result<()> {
    if Cancellation::current().0.compare_exchange(WANTED, COMMITTING, SeqCst, SeqCst) == Err(CANCELLED) {
        return Err(Error::Cancelled);
    }
    crate::ctrl_c::begin_commit();
    Ok(())
}

/// A guard that counts one piece of work as running. The count detects a child that was forked meanwhile, which has
/// none of the working threads but has their locks.
struct Running;

static RUNNING: AtomicUsize = AtomicUsize::new(0);
/// The id of the process whose work `RUNNING` counts.
static RUNNING_IN: AtomicU32 = AtomicU32::new(0);

impl Running {
    fn start() -> Result<Running> {
        // The order matters: another thread of this process stores the process id before it counts its work.
        if RUNNING.load(SeqCst) > 0 && RUNNING_IN.load(SeqCst) != std::process::id() {
            return Err(forked());
        }
        RUNNING_IN.store(std::process::id(), SeqCst);
        RUNNING.fetch_add(1, SeqCst);
        Ok(Running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

/// Returns whether all work has ended, including work that was cancelled.
pub fn is_idle() -> bool {
    RUNNING.load(SeqCst) == 0
}

enum Message<T> {
    Value(T),
    End(Result<()>),
}

/// The sender through which work hands values to its caller. It blocks while the caller is one value behind.
pub struct Emitter<T>(SyncSender<Message<T>>);

impl<T> Emitter<T> {
    pub fn emit(&self, value: T) -> Result<()> {
        check_cancelled()?;
        self.0.send(Message::Value(value)).map_err(|_| Error::Cancelled)
    }
}

/// An iterator over the values of some work, followed by its error if it fails. Dropping it cancels the work.
pub struct Background<T> {
    /// The channel from the work. It is `None` once the work has ended or been cancelled.
    receiver: Option<Receiver<Message<T>>>,
    cancellation: Cancellation,
    interrupt: Interrupt,
    /// The id of the process that started the work.
    process: u32,
}

/// Starts the thread of some work. The work is boxed, so that this code is compiled once and not for each caller.
fn spawn(cancellation: Cancellation, work: Box<dyn FnOnce() + Send>) -> Result<()> {
    let thread = std::thread::Builder::new().name("plyscan-work".into()).stack_size(STACK_BYTES);
    let run = move || {
        cancellation.adopt();
        work();
    };
    thread.spawn(run).map(drop).map_err(no_thread)
}

impl<T: Send + 'static> Background<T> {
    pub fn start(
        interrupt: &Interrupt,
        work: impl FnOnce(&Emitter<T>) -> Result<()> + Send + 'static,
    ) -> Result<Background<T>> {
        let (running, cancellation) = (Running::start()?, Cancellation::default());
        let (sender, receiver) = sync_channel(1);
        let run = move || {
            let emitter = Emitter(sender);
            let end = work(&emitter);
            drop(running);
            let _ = emitter.0.send(Message::End(end));
        };
        spawn(cancellation.clone(), Box::new(run))?;
        let (interrupt, process) = (interrupt.clone(), std::process::id());
        Ok(Background { receiver: Some(receiver), cancellation, interrupt, process })
    }

    /// Runs work that has one value, and waits for that value.
    pub fn run(interrupt: &Interrupt, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let values: Result<Vec<T>> = Background::start(interrupt, |out| out.emit(work()?))?.collect();
        values?.pop().ok_or_else(panicked)
    }
}

impl<T> Background<T> {
    fn wait(&self, receiver: &Receiver<Message<T>>) -> Result<Message<T>> {
        if self.process != std::process::id() {
            return Err(forked());
        }
        loop {
            if let Err(interruption) = (self.interrupt)() {
                self.cancellation.cancel();
                if !self.cancellation.is_committing() {
                    return Err(interruption);
                }
            }
            match receiver.recv_timeout(POLL) {
                Ok(message) => {
                    if self.cancellation.is_committing() {
                        // This consumes an interrupt that came during the wait, which would otherwise seem to have
                        // ended the work.
                        let _ = (self.interrupt)();
                    }
                    return Ok(message);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(panicked()),
            }
        }
    }

    fn cancel(&mut self) {
        let Some(receiver) = self.receiver.take() else { return };
        if self.process != std::process::id() {
            // The channel may be locked by a thread that this process lacks.
            return std::mem::forget(receiver);
        }
        self.cancellation.cancel();
        let deadline = Instant::now() + GRACE;
        while let Ok(Message::Value(_)) =
            receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {}
    }
}

impl<T> Iterator for Background<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        match self.wait(self.receiver.as_ref()?) {
            Ok(Message::Value(value)) => Some(Ok(value)),
            Ok(Message::End(end)) => {
                self.receiver = None;
                end.err().map(Err)
            }
            Err(error) => {
                self.cancel();
                Some(Err(error))
            }
        }
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// Builds a pool whose threads are cancelled with the work of this thread. If `threads` is 0, it uses all cores.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let cancellation = Cancellation::current();
    let pool = ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| cancellation.adopt());
    pool.build().map_err(no_thread)
}

/// A pool of threads whose work can be cancelled without touching any other work. Dropping it cancels that work.
///
/// `P` is the kind of pool: a request to the server runs on rayon's, and a SQL statement on Tokio's.
pub struct CancellablePool<P> {
    pub threads: P,
    cancellation: Cancellation,
}

impl<P> CancellablePool<P> {
    /// Starts the pool that `build` makes. Each of its threads must first call the function that `build` is given.
    pub fn start<E: std::error::Error>(
        build: impl FnOnce(Box<dyn Fn() + Send + Sync>) -> Result<P, E>,
    ) -> Result<CancellablePool<P>> {
        let cancellation = Cancellation::default();
        let of_threads = cancellation.clone();
        let threads = build(Box::new(move || of_threads.adopt())).map_err(no_thread)?;
        Ok(CancellablePool { threads, cancellation })
    }

    /// Makes [`check_cancelled`] fail on the pool's threads, until [`CancellablePool::reset`] is called.
    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// Lets the threads go on to other work. The cancelled work must have ended.
    pub fn reset(&self) {
        self.cancellation.0.store(WANTED, SeqCst);
    }
}

impl<P> Drop for CancellablePool<P> {
    fn drop(&mut self) {
        self.cancel();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interrupt_ends_the_wait_and_the_work_of_every_helper() {
        let (started, has_started) = sync_channel(2);
        let (ended, has_ended) = sync_channel(1);
        let has_started = std::sync::Mutex::new(has_started);
        let interrupt: Interrupt = Arc::new(move || {
            has_started.lock().unwrap().recv().unwrap();
            Err(Error::Cancelled)
        });
        let endless = move || {
            thread_pool(2)?.broadcast(|_| {
                let _ = started.send(());
                while check_cancelled().is_ok() {}
            });
            ended.send(()).unwrap();
            Ok(())
        };
        assert!(matches!(Background::run(&interrupt, endless), Err(Error::Cancelled)));
        assert_eq!(has_ended.recv(), Ok(()));
    }

    #[test]
    fn an_interrupt_waits_for_work_that_has_begun_to_commit() {
        let (committing, is_committing) = sync_channel::<()>(1);
        let (interrupted, is_interrupted) = std::sync::mpsc::channel();
        let is_committing = std::sync::Mutex::new(is_committing);
        let interrupt: Interrupt = Arc::new(move || {
            let _ = is_committing.lock().unwrap().recv();
            let _ = interrupted.send(());
            Err(Error::Cancelled)
        });
        let change = move || {
            begin_commit()?;
            drop(committing);
            // The second interrupt shows that the first did not end the wait.
            assert_eq!(is_interrupted.iter().take(2).count(), 2);
            check_cancelled().map(|()| "made")
        };
        assert_eq!(Background::run(&interrupt, change).unwrap(), "made");
    }

    #[test]
    fn cancelled_work_does_not_begin_to_commit() {
        let work = std::thread::spawn(|| {
            Cancellation::default().adopt();
            Cancellation::current().cancel();
            begin_commit()
        });
        assert!(matches!(work.join().unwrap(), Err(Error::Cancelled)));
    }

    #[test]
    fn values_come_in_order_and_then_the_error() {
        let interrupt: Interrupt = Arc::new(|| Ok(()));
        let work = Background::start(&interrupt, |out| {
            (0..3).try_for_each(|value| out.emit(value))?;
            Err(Error::Cancelled)
        });
        assert_eq!(work.unwrap().map(Result::ok).collect::<Vec<_>>(), [Some(0), Some(1), Some(2), None]);
    }
}
