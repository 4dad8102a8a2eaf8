//! This module decides how the replay stage goes through the games. A plan decides this once, `--explain` prints it,
//! and the scan follows it.
//!
//! The stage counts, for each game, the plies of its [`Window`](super::window::Window) at which a condition holds. Every
//! [`Strategy`] passes the same games, provided that the condition meets the contract which the strategy states.

use std::fmt;

use plyscan_engine::kernel::{Program, cost};
use plyscan_engine::language::Expr;

use super::window::EarlyExit;
use crate::scan::ScanOptions;
use crate::scan::run::stored_runs::StoredRuns;

/// A stretch is not shortened to fewer plies than this in the hope of settling its game.
pub const SHORTEST_STRETCH: usize = 8;

pub enum Strategy {
    /// Each game's whole window is replayed at once. This is right for any condition.
    OnePass,
    /// A game is replayed a few plies at a time, and left as soon as the rest cannot change its answer. The condition
    /// must read no other ply than its own, since it sees only a part of the game. If too few games are left early, the
    /// rest of the morsel is replayed in one pass.
    Stretches(Stretches),
    /// The plies are counted on the moves as they are stored, without a batch. One view must answer the condition. This
    /// takes only the runs of games that begin at the standard position and of which enough are needed, and leaves the
    /// other games to the second strategy.
    StoredRuns(Box<StoredRuns>, Box<Strategy>),
}

/// The settings of [`Strategy::Stretches`].
#[derive(Clone, Copy)]
pub struct Stretches {
    /// Whether a stretch ends at the first ply at which its game could be settled. That pays if even the shortest
    /// stretch costs more than resuming a game.
    pub are_short: bool,
    pub early_exit: EarlyExit,
}

impl Strategy {
    /// Chooses how to count the plies at which `plies` holds, which `program` evaluates. If `needs_count` is false, it
    /// only matters whether there is such a ply.
    pub fn choose(plies: &Expr, needs_count: bool, program: &Program, options: ScanOptions) -> Strategy {
        let early_exit = EarlyExit::from_expr(plies);
        // Unless whole boards are needed, the rest of a game usually costs less than resuming it would.
        let stopping_pays =
            program.reads_boards() || program.cost() > cost::RESUME_PLY || early_exit.can_be_lost();
        let are_short = program.cost() * SHORTEST_STRETCH as f32 > cost::RESUME_GAME;
        let by_replay = if plies.is_local() && stopping_pays {
            Strategy::Stretches(Stretches { are_short, early_exit })
        } else {
            Strategy::OnePass
        };
        let runs = if needs_count {
            StoredRuns::new(plies, options)
        } else {
            StoredRuns::for_any_ply(plies, options)
        };
        match runs {
            Some(runs) => Strategy::StoredRuns(Box::new(runs), Box::new(by_replay)),
            None => by_replay,
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Strategy::OnePass => f.write_str("replay each game in one pass"),
            Strategy::Stretches(Stretches { are_short, .. }) => {
                let short = if *are_short { "short " } else { "" };
                write!(f, "replay each game in {short}stretches until its answer is known")
            }
            Strategy::StoredRuns(_, otherwise) => write!(f, "count on the stored moves, or else {otherwise}"),
        }
    }
}
