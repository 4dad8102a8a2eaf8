//! This module drives a chess engine through the Universal Chess Interface.
//!
//! An [`EnginePool`] starts an [`Engine`] for each thread that needs one, and ends them all when it is dropped. An engine
//! searches a fixed number of nodes on one thread, and forgets all earlier work whenever it is lent. So its answers do not
//! depend on the machine or on which engine got the work.
//!
//! The engine is sent only FENs and moves that are written here from boards, and never any text of a game.

mod engine;
mod error;
mod options;
mod pool;
mod process;
mod reply;

pub use self::engine::{Engine, EngineLine};
pub use self::options::EngineOptions;
pub use self::pool::{EnginePool, Engines};
