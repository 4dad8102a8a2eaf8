//! The plies of a game that are worth replaying.
//!
//! A local expression looks at no other ply than its own. If it is false outside some plies, then
//! `Ever` and `Count` give the same answer on any stretch that holds those plies. A time operator or
//! a nested quantifier would see the game cut short, so with one of them the window is the whole game.

use std::ops::Range;

use shakmaty::{Bitboard, ByColor, Color, Rank};

use crate::chess::{Phase, Planes, Score};
use crate::language::{BoardTest, Expr, Fact};

/// Outside its window, a local expression is false.
#[derive(Clone, Debug, PartialEq)]
pub enum Window {
    Plies(Range<usize>),
    Phase(Phase),
    LastPly,
    Intersection(Vec<Window>),
    Hull(Vec<Window>),
}

impl Window {
    pub const WHOLE: Window = Window::Plies(0..usize::MAX);

    /// The plies at which `expr` can hold.
    pub fn of_plies(expr: &Expr) -> Window {
        match expr {
            _ if !expr.is_local() => Window::WHOLE,
            Expr::And(parts) => {
                let narrower: Vec<_> =
                    parts.iter().map(Window::of_plies).filter(|window| *window != Window::WHOLE).collect();
                if narrower.is_empty() { Window::WHOLE } else { Window::Intersection(narrower) }
            }
            Expr::Or(parts) => Window::hull(parts.iter().map(Window::of_plies)),
            Expr::Fact(Fact::Phase(phase)) => Window::Phase(*phase),
            Expr::Fact(Fact::LastPly) => Window::LastPly,
            Expr::Fact(Fact::Ply(comparison)) => {
                let ply = |ply: i64| usize::try_from(ply.max(0)).unwrap_or(usize::MAX);
                Window::Plies(ply(*comparison.hull().start())..ply(comparison.hull().end().saturating_add(1)))
            }
            _ => Window::WHOLE,
        }
    }

    /// The plies that the quantifiers of a game expression need to see.
    pub fn of_game(expr: &Expr) -> Window {
        match expr {
            Expr::Ever(plies) | Expr::Count(plies, _) => Window::of_plies(plies),
            _ => Window::hull(expr.children().iter().map(Window::of_game)),
        }
    }

    pub fn hull(windows: impl Iterator<Item = Window>) -> Window {
        let windows: Vec<_> = windows.collect();
        if windows.contains(&Window::WHOLE) { Window::WHOLE } else { Window::Hull(windows) }
    }

    /// Never empty: where the window is, ply 0 stands in, at which the expression is false.
    #[inline]
    pub fn plies(&self, score: &Score<'_>) -> Range<usize> {
        let plies = if let Window::Plies(plies) = self { plies.clone() } else { self.unclipped(score) };
        let end = plies.end.min(score.positions());
        if plies.start < end { plies.start..end } else { 0..1 }
    }

    fn unclipped(&self, score: &Score<'_>) -> Range<usize> {
        match self {
            Window::Plies(plies) => plies.clone(),
            Window::Phase(phase) => score.phases.plies(*phase),
            Window::LastPly => score.words.len()..score.positions(),
            Window::Intersection(windows) => {
                let each = windows.iter().map(|window| window.unclipped(score));
                each.fold(0..usize::MAX, |all, one| all.start.max(one.start)..all.end.min(one.end))
            }
            Window::Hull(windows) => {
                let each =
                    windows.iter().map(|window| window.unclipped(score)).filter(|plies| !plies.is_empty());
                each.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or(0..0)
            }
        }
    }
}

/// What a local expression needs, and a game can never get back once it is lost: no pawn returns to
/// its second rank, and no move adds a piece. `and` needs what any operand does, `or` what all do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Irreplaceable {
    /// Pawns that have not moved.
    home_pawns: ByColor<Bitboard>,
    pieces: usize,
}

impl Irreplaceable {
    pub fn of(expr: &Expr) -> Irreplaceable {
        let parts = || expr.children().iter().map(Irreplaceable::of);
        let joined = |squares: fn(Bitboard, Bitboard) -> Bitboard, count: fn(usize, usize) -> usize| {
            let join = |a: Irreplaceable, b: Irreplaceable| Irreplaceable {
                home_pawns: ByColor::new_with(|color| {
                    squares(*a.home_pawns.get(color), *b.home_pawns.get(color))
                }),
                pieces: count(a.pieces, b.pieces),
            };
            parts().reduce(join).unwrap_or_default()
        };
        match expr {
            Expr::And(_) => joined(|a, b| a | b, usize::max),
            Expr::Or(_) => joined(|a, b| a & b, usize::min),
            Expr::Board(BoardTest::Pattern { planes, .. }) => Irreplaceable {
                home_pawns: ByColor::new_with(|color| {
                    planes.pieces(color.pawn()) & color.relative_rank(Rank::Second)
                }),
                pieces: planes.occupied().count(),
            },
            _ => Irreplaceable::default(),
        }
    }

    #[inline]
    pub fn is_lost(&self, planes: &Planes) -> bool {
        let moved = |color: Color| !self.home_pawns.get(color).is_subset(planes.pieces(color.pawn()));
        self.pieces > 0
            && (moved(Color::White) | moved(Color::Black) || planes.occupied().count() < self.pieces)
    }
}
