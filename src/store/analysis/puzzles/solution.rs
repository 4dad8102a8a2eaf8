//! This module has an engine find the solution of a position, and check each of the solver's moves.
//!
//! The rules are those of Lichess's puzzles, with a somewhat smaller lead, as Stockfish has made its scale smaller since
//! they were set. The line goes on for as long as the solver has just one winning move, and ends on a move that had an
//! alternative or that mates.

use plyscan_engine::chess::{Eval, GameMoves, MoveWord, RelativeEval, State, win_chance};
use shakmaty::Color;

use crate::Result;
use crate::uci::{Engine, EngineLine};

/// The solver's move must keep an advantage of this many centipawns, and the second best must stay below `NOT_WINNING`.
const WINNING: f64 = 200.0;
const NOT_WINNING: f64 = 150.0;
/// The least lead of the solver's first move over the second best, in winning chances from 0 to 1.
const FIRST_LEAD: f64 = 0.3;
/// The later moves need less, so that a solution does not end just before it collects its gain.
const LATER_LEAD: f64 = 0.2;
/// The most moves of the solver.
const MOST_MOVES: usize = 10;

pub struct Solution {
    /// The moves of both sides. The first and the last are the solver's.
    pub words: Vec<MoveWord>,
    /// The evaluation of the first move.
    pub eval: Eval,
    pub ends_in_mate: bool,
}

impl Solution {
    /// Returns the number of the solver's moves.
    pub fn moves(&self) -> usize {
        self.words.len().div_ceil(2)
    }
}

/// Returns the solution of the position at a ply, or `None` unless exactly one of several moves wins there.
pub fn solve(engine: &mut Engine, game: GameMoves<'_>, ply: usize, nodes: u64) -> Result<Option<Solution>> {
    let Some(mut state) = game.state_at(ply) else { return Ok(None) };
    let (solver, mut words, mut reached) = (state.turn, game.words[..ply].to_vec(), Vec::<State>::new());
    let mut solution: Option<Solution> = None;
    while reached.len() < MOST_MOVES && !reached.iter().any(|earlier| earlier.repeats(&state)) {
        reached.push(state);
        let lines =
            engine.search(&GameMoves::bare(game.start, &words, game.phases), words.len(), nodes, 2)?;
        let Some((best, others)) = lines.split_first() else { break };
        state.play(best.words[0]);
        words.push(best.words[0]);
        let mates = state.check_suffix() == Some(b'#');
        let is_last_blow = mates && solution.is_some();
        let lead = if solution.is_some() { LATER_LEAD } else { FIRST_LEAD };
        match others.first() {
            // A forced move is part of a solution only if more follows it.
            None if solution.is_some() && !mates => {}
            second
                if is_last_blow || second.is_some_and(|second| is_only_win(best, second, solver, lead)) =>
            {
                let eval = solution.as_ref().map_or(best.eval, |earlier| earlier.eval);
                solution = Some(Solution { words: words[ply..].to_vec(), eval, ends_in_mate: mates });
            }
            _ => break,
        }
        let reply = match best.words.get(1) {
            Some(&reply) => reply,
            None => engine.evaluate(&GameMoves::bare(game.start, &words, game.phases), words.len(), nodes)?.1,
        };
        if reply == MoveWord::NONE {
            break;
        }
        state.play(reply);
        words.push(reply);
    }
    Ok(solution)
}

fn is_only_win(best: &EngineLine, second: &EngineLine, solver: Color, lead: f64) -> bool {
    let chances =
        |line: &EngineLine| RelativeEval::from_eval(line.eval, solver).map_or(0.5, RelativeEval::chances);
    let (best, second) = (chances(best), chances(second));
    best >= win_chance(WINNING) && second < win_chance(NOT_WINNING) && best - second > lead
}
