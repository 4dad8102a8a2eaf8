//! This module lends engines to threads, and starts another whenever none is idle.

use std::ops::Deref;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::engine::Engine;
use super::options::EngineOptions;
use crate::{Error, Result};

/// The owner of some engines. When it is dropped, it stops their work and waits until their processes have ended, even if
/// other threads still hold its [`Engines`].
pub struct EnginePool(Engines);

/// A handle through which any thread borrows an engine of a pool.
#[derive(Clone)]
pub struct Engines(Arc<SharedEngines>);

struct SharedEngines {
    options: EngineOptions,
    name: String,
    idle: Mutex<Vec<Engine>>,
    /// Each thread that has borrowed an engine holds this lock for reading.
    in_use: RwLock<()>,
    is_closed: Arc<AtomicBool>,
}

impl EnginePool {
    /// Starts the first engine, so that a missing one is reported at once.
    pub fn start(options: &EngineOptions) -> Result<EnginePool> {
        let is_closed = Arc::<AtomicBool>::default();
        let first = Engine::start(options, is_closed.clone())?;
        Ok(EnginePool(Engines(Arc::new(SharedEngines {
            options: options.clone(),
            name: first.name.clone(),
            idle: Mutex::new(vec![first]),
            in_use: RwLock::default(),
            is_closed,
        }))))
    }
}

impl Deref for EnginePool {
    type Target = Engines;

    fn deref(&self) -> &Engines {
        &self.0
    }
}

impl Drop for EnginePool {
    fn drop(&mut self) {
        let EnginePool(Engines(shared)) = self;
        shared.is_closed.store(true, Relaxed);
        let _all_returned = shared.in_use.write();
        shared.idle.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

impl Engines {
    /// Returns the name that the engine gives itself.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn options(&self) -> &EngineOptions {
        &self.0.options
    }

    /// Runs `work` with an engine that remembers no earlier search. If the work fails, that engine is ended.
    pub fn with<T>(&self, work: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        let Engines(shared) = self;
        let _borrowed = shared.in_use.read();
        if shared.is_closed.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        let idle = || shared.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut engine =
            waiting.map_or_else(|| Engine::start(&shared.options, shared.is_closed.clone()), Ok)?;
        engine.forget()?;
        let value = work(&mut engine)?;
        idle().push(engine);
        Ok(value)
    }
}
