//! This module decides which positions of a game are worth a full search for a puzzle.
//!
//! It goes by the evaluations that the game has, and makes a short search wherever one is missing. Its limits are looser
//! than those of a puzzle, because those evaluations are rough.

use plyscan_engine::chess::{Eval, GameMoves, RelativeEval, win_chance};
use shakmaty::Color;

use crate::Result;
use crate::uci::Engine;

/// A short search has one part in this many of the nodes of a full one.
const SHORT_SEARCH: u64 = 40;
/// The least advantage, in centipawns, with which a position is searched in full.
const PROMISING: f64 = 130.0;
/// The least change in the winning chances, which run from 0 to 1, that shows a move to be a mistake.
const SWING: f64 = 0.22;

/// The reason for which a position may be a puzzle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// An idea that the query asks for begins here.
    Idea,
    /// The last move may have been a mistake.
    Swing,
    /// The next move may have thrown a win away.
    Missed,
}

pub struct Screen<'a> {
    moves: GameMoves<'a>,
    nodes: u64,
    /// The evaluation at each ply, as far as it has been needed.
    evals: Vec<Option<Eval>>,
}

impl<'a> Screen<'a> {
    /// `nodes` is the effort of a full search.
    pub fn new(moves: GameMoves<'a>, nodes: u64) -> Screen<'a> {
        Screen { moves, nodes: nodes.div_ceil(SHORT_SEARCH), evals: vec![None; moves.positions()] }
    }

    pub fn passes(&mut self, engine: &mut Engine, ply: usize, reason: Reason) -> Result<bool> {
        let solver = self.moves.turn_at(ply);
        let here = self.chances(engine, ply, solver)?;
        Ok(match reason {
            _ if here < win_chance(PROMISING) => false,
            Reason::Missed => here - self.chances(engine, ply + 1, solver)? > SWING,
            _ if ply == 0 => true,
            // To take back what has just been taken is no idea, unless the capture was a mistake.
            Reason::Idea if !self.moves.is_recapture(ply + 1) => true,
            Reason::Idea | Reason::Swing => here - self.chances(engine, ply - 1, solver)? > SWING,
        })
    }

    /// Returns a side's winning chances at a ply. They are even where the engine gives no evaluation.
    fn chances(&mut self, engine: &mut Engine, ply: usize, side: Color) -> Result<f64> {
        let eval = match self.evals[ply].unwrap_or(self.moves.eval_at(ply)) {
            Eval::NONE if self.evals[ply].is_none() => engine.evaluate(&self.moves, ply, self.nodes)?.0,
            known => known,
        };
        self.evals[ply] = Some(eval);
        Ok(RelativeEval::from_eval(eval, side).map_or(0.5, RelativeEval::chances))
    }
}
