//! This module rates a move by the evaluations before and after it.
//!
//! A [`Verdict`] gives the centipawn loss, the accuracy and the [`Judgement`] of one move, all from the mover's point
//! of view. The formulas and thresholds are Lichess's, so that the numbers are those that players know.

use shakmaty::Color;

use crate::chess::{Eval, GameMoves, Keyword};

/// The limit on an evaluation in centipawns. Larger evaluations, and mates, count as this much.
const CAP: i32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judgement {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Keyword for Judgement {
    const ALL: &[(Judgement, &str)] = &[
        (Judgement::Inaccuracy, "inaccuracy"),
        (Judgement::Mistake, "mistake"),
        (Judgement::Blunder, "blunder"),
    ];
}

/// Returns the winning chances, from 0 to 1, of a side that is ahead by this many centipawns.
pub fn win_chance(centipawns: f64) -> f64 {
    const SLOPE: f64 = 0.003_682_08;
    1.0 / (1.0 + (-SLOPE * centipawns).exp())
}

/// Returns the accuracy, from 0 to 100, of a move that has lost these winning chances.
pub fn accuracy_of_loss(chances_lost: f64) -> f64 {
    let fitted =
        103.166_810_071_164_9 * (-4.354_415_386_753_951 * chances_lost).exp() - 3.166_924_740_191_411;
    // Lichess adds one for the uncertainty of the analysis.
    (fitted + 1.0).clamp(0.0, 100.0)
}

/// An evaluation as one side sees it.
#[derive(Clone, Copy, Debug)]
pub enum RelativeEval {
    Centipawns(i32),
    Mates,
    IsMated,
}

impl RelativeEval {
    pub fn from_eval(eval: Eval, side: Color) -> Option<RelativeEval> {
        let own = side.fold_wb(1, -1) * eval.comparable()?;
        Some(match eval.mate() {
            None => RelativeEval::Centipawns(own),
            Some(_) if own > 0 => RelativeEval::Mates,
            Some(_) => RelativeEval::IsMated,
        })
    }

    /// Returns the winning chances, from 0 to 1. Unlike those of a verdict, they are not capped.
    pub fn chances(self) -> f64 {
        match self {
            RelativeEval::Centipawns(centipawns) => win_chance(centipawns.into()),
            RelativeEval::Mates => 1.0,
            RelativeEval::IsMated => 0.0,
        }
    }

    pub fn capped(self) -> i32 {
        match self {
            RelativeEval::Centipawns(centipawns) => centipawns.clamp(-CAP, CAP),
            RelativeEval::Mates => CAP,
            RelativeEval::IsMated => -CAP,
        }
    }
}

/// The evaluations before and after one move.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// Both evaluations are from the mover's point of view.
    before: RelativeEval,
    after: RelativeEval,
    /// Whether the engine that gave the evaluations would have played the same move.
    is_best: bool,
}

impl Verdict {
    /// Rates the move that led to a ply. Returns `None` for a null move, and unless the evaluations before and after it
    /// are both known.
    pub fn at_ply(game: &GameMoves<'_>, ply: usize) -> Option<Verdict> {
        let mover = !game.turn_at(ply);
        let after =
            RelativeEval::from_eval(game.eval_at(ply), mover).filter(|_| !game.move_to(ply).is_null())?;
        let earlier = ply.checked_sub(1)?;
        let before = RelativeEval::from_eval(game.eval_at(earlier), mover)?;
        let is_best = game.best_move_at(earlier) == Some(game.move_to(ply)) && game.is_judged_by_engine(ply);
        Some(Verdict { before, after, is_best })
    }

    pub fn centipawn_loss(self) -> i32 {
        (self.before.capped() - self.after.capped()).max(0)
    }

    /// Returns the winning chances that the mover lost, from 0 to 1.
    pub fn chances_lost(self) -> f64 {
        (win_chance(self.before.capped().into()) - win_chance(self.after.capped().into())).max(0.0)
    }

    /// Returns the accuracy of the move, from 0 to 100.
    pub fn accuracy(self) -> f64 {
        accuracy_of_loss(self.chances_lost())
    }

    /// Classifies a bad move. Returns `None` for a move that is not even an inaccuracy, and for the engine's own
    /// choice.
    pub fn judgement(self) -> Option<Judgement> {
        if self.is_best {
            return None;
        }
        // To miss a mate, or to allow one, matters less where the game is decided anyway.
        let by_margin = |centipawns: i32| match centipawns {
            1000.. => Judgement::Inaccuracy,
            701.. => Judgement::Mistake,
            _ => Judgement::Blunder,
        };
        match (self.before, self.after) {
            (RelativeEval::Centipawns(before), RelativeEval::Centipawns(after)) => {
                match win_chance(before.into()) - win_chance(after.into()) {
                    0.15.. => Some(Judgement::Blunder),
                    0.10.. => Some(Judgement::Mistake),
                    0.05.. => Some(Judgement::Inaccuracy),
                    _ => None,
                }
            }
            (RelativeEval::Centipawns(before), RelativeEval::IsMated) => Some(by_margin(-before)),
            (RelativeEval::Mates, RelativeEval::Centipawns(after)) => Some(by_margin(after)),
            (RelativeEval::Mates, RelativeEval::IsMated) => Some(Judgement::Blunder),
            (RelativeEval::IsMated, _) | (_, RelativeEval::Mates) => None,
        }
    }
}
