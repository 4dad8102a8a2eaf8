//! This module works out which plies of a game need replaying. A [`Window`] bounds them in advance, and [`EarlyExit`]
//! tells during replay that the rest of a game cannot match.
//!
//! A local expression looks at no other ply than its own. If it is false outside some plies, then
//! `Ever` and `Count` give the same answer on any stretch that holds those plies. A time operator or
//! a nested quantifier would see the game cut short, so with one of them the window is the whole game.

use std::ops::Range;

use plyscan_engine::chess::{GameMoves, HomePawns, Phase, Phases};
use plyscan_engine::language::{BoardTest, Expr, Fact, Legal, Op};
use shakmaty::Bitboard;

/// A range of plies outside which a local expression is false. The range can differ from game to game.
#[derive(Clone, Debug, PartialEq)]
pub enum Window {
    Plies(Range<usize>),
    Phase(Phase),
    LastPly,
    Intersection(Vec<Window>),
    /// The smallest range that covers all of these windows.
    Hull(Vec<Window>),
}

impl Window {
    pub const WHOLE: Window = Window::Plies(0..usize::MAX);

    /// Returns the window of the plies at which `expr` can hold.
    pub fn from_ply_expr(expr: &Expr) -> Window {
        match expr {
            _ if !expr.is_local() => Window::WHOLE,
            Expr::And(parts) => {
                let narrower: Vec<_> = parts
                    .iter()
                    .map(Window::from_ply_expr)
                    .filter(|window| *window != Window::WHOLE)
                    .collect();
                match &narrower[..] {
                    [] => Window::WHOLE,
                    [only] => only.clone(),
                    _ => Window::Intersection(narrower),
                }
            }
            Expr::Or(parts) => Window::hull(parts.iter().map(Window::from_ply_expr)),
            Expr::Fact(Fact::Phase(phase)) => Window::Phase(*phase),
            // A game cannot go on from a position without a move.
            Expr::Fact(Fact::LastPly) | Expr::Board(BoardTest::Legal(Legal::NoMove)) => Window::LastPly,
            Expr::Fact(Fact::Ply(comparison)) => {
                let ply = |ply: i64| usize::try_from(ply.max(0)).unwrap_or(usize::MAX);
                Window::Plies(ply(*comparison.hull().start())..ply(comparison.hull().end().saturating_add(1)))
            }
            _ => Window::WHOLE,
        }
    }

    /// Returns whether `expr` holds at every ply of its window.
    pub fn is_exact_for(expr: &Expr) -> bool {
        match expr {
            Expr::Fact(Fact::Ply(comparison)) => comparison.op != Op::Unequal,
            _ => matches!(expr, Expr::Fact(Fact::Phase(_) | Fact::LastPly)),
        }
    }

    /// Returns the window that the quantifiers of a game expression need to see.
    pub fn from_game_expr(expr: &Expr) -> Window {
        match expr {
            Expr::Ever(plies) | Expr::Count(plies, _) => Window::from_ply_expr(plies),
            Expr::Compare(..) | Expr::SomePiece(_) => Window::WHOLE,
            _ => Window::hull(expr.children().iter().map(Window::from_game_expr)),
        }
    }

    pub fn hull(windows: impl Iterator<Item = Window>) -> Window {
        let windows: Vec<_> = windows.collect();
        if windows.contains(&Window::WHOLE) { Window::WHOLE } else { Window::Hull(windows) }
    }

    /// Returns the plies to replay in a game. The range is never empty: an empty window is replaced by ply 0, at which
    /// the expression is false.
    #[inline(always)]
    pub fn plies(&self, moves: &GameMoves<'_>) -> Range<usize> {
        let plies = self.exact_plies(moves.phases, moves.words.len());
        if plies.is_empty() { 0..1 } else { plies }
    }

    /// Returns the plies of the window in a game with these phases and this last ply. The range may be empty.
    #[inline(always)]
    pub fn exact_plies(&self, phases: Phases, last_ply: usize) -> Range<usize> {
        let plies = self.unclipped(phases, last_ply);
        plies.start..plies.end.min(last_ply + 1)
    }

    #[inline(always)]
    fn unclipped(&self, phases: Phases, last_ply: usize) -> Range<usize> {
        match self {
            Window::Plies(plies) => plies.clone(),
            Window::Phase(phase) => phases.plies(*phase),
            Window::LastPly => last_ply..last_ply + 1,
            Window::Intersection(windows) => intersection(windows, phases, last_ply),
            Window::Hull(windows) => hull(windows, phases, last_ply),
        }
    }
}

fn intersection(windows: &[Window], phases: Phases, last_ply: usize) -> Range<usize> {
    let each = windows.iter().map(|window| window.unclipped(phases, last_ply));
    each.fold(0..usize::MAX, |all, one| all.start.max(one.start)..all.end.min(one.end))
}

fn hull(windows: &[Window], phases: Phases, last_ply: usize) -> Range<usize> {
    let each =
        windows.iter().map(|window| window.unclipped(phases, last_ply)).filter(|plies| !plies.is_empty());
    each.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or(0..0)
}

/// The pawns at home and the number of pieces that a local expression needs. A game that has lost them cannot match
/// later, as no pawn returns to its second rank and no move adds a piece.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EarlyExit {
    home_pawns: HomePawns,
    pieces: usize,
}

impl EarlyExit {
    /// Derives the needs of `expr`. An `and` needs what any operand needs, and an `or` what all of them need.
    pub fn from_expr(expr: &Expr) -> EarlyExit {
        let parts = || expr.children().iter().map(EarlyExit::from_expr);
        let joined = |squares: fn(Bitboard, Bitboard) -> Bitboard, count: fn(usize, usize) -> usize| {
            let join = |a: EarlyExit, b: EarlyExit| EarlyExit {
                home_pawns: HomePawns(squares(a.home_pawns.0, b.home_pawns.0)),
                pieces: count(a.pieces, b.pieces),
            };
            parts().reduce(join).unwrap_or_default()
        };
        match expr {
            Expr::And(_) => joined(|a, b| a | b, usize::max),
            Expr::Or(_) => joined(|a, b| a & b, usize::min),
            Expr::Board(BoardTest::Pattern(planes, _)) => {
                EarlyExit { home_pawns: HomePawns::from_planes(planes), pieces: planes.occupied().count() }
            }
            _ => EarlyExit::default(),
        }
    }

    /// Returns whether the needs are worth testing. A game falls below a small number of pieces so late that the test
    /// costs more than it saves.
    pub fn can_be_lost(&self) -> bool {
        self.home_pawns.0.any() || self.pieces > 16
    }

    /// Returns true only if the expression can hold neither at `ply` nor later.
    #[inline]
    pub fn is_lost_at(&self, moves: &GameMoves<'_>, ply: usize) -> bool {
        if !self.can_be_lost() {
            return false;
        }
        let planes = moves.planes_at(ply);
        !self.home_pawns.0.is_subset(HomePawns::from_planes(&planes).0)
            || planes.occupied().count() < self.pieces
    }
}
