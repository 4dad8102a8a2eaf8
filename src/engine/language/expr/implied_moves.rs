//! This module derives which moves must have been played around a ply at which a condition holds.
//!
//! A condition often describes one move in several places: one conjunct names the piece, another its square, and a third
//! the side. [`Expr::implied_moves`] puts those together. The result is only a necessary condition, so the planner may
//! use it to rule out games, and the kernels to rule out plies, before they look at any board.

use std::collections::BTreeMap;

use shakmaty::{Bitboard, Color, Role};

use super::{BoardTest, Expr, Fact, MoveFilter, Paths, Set, TimeOp};
use crate::chess::{MoveSquares, PieceSet};

/// What is known about a move that must have been played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImpliedMove {
    pub paths: Paths,
    /// The pieces of which the move captures one, or `None` if it need not capture.
    pub victims: Option<PieceSet>,
}

impl ImpliedMove {
    const ANY: ImpliedMove = ImpliedMove { paths: Paths::ALL, victims: None };

    pub fn from_filter(filter: MoveFilter) -> ImpliedMove {
        let victims = match filter {
            MoveFilter::Capture(Some(role)) => Some(PieceSet::role(role)),
            MoveFilter::Capture(None) | MoveFilter::San { captures: true, .. } => Some(PieceSet::OCCUPIED),
            MoveFilter::EnPassant => Some(PieceSet::role(Role::Pawn)),
            _ => None,
        };
        ImpliedMove { paths: filter.paths(), victims }
    }

    fn made_by(side: Color, known: ImpliedMove) -> ImpliedMove {
        ImpliedMove {
            paths: Paths { mover: known.paths.mover & PieceSet::side(side), ..known.paths },
            victims: known.victims.map(|victims| victims & PieceSet::side(!side)),
        }
    }

    /// Describes a move that fits both descriptions.
    fn and(self, other: ImpliedMove) -> ImpliedMove {
        let (a, b) = (self.paths, other.paths);
        ImpliedMove {
            paths: Paths { mover: a.mover & b.mover, from: a.from & b.from, to: a.to & b.to },
            victims: self.victims.into_iter().chain(other.victims).reduce(|a, b| a & b),
        }
    }

    /// Describes a move that fits at least one of the descriptions.
    fn or(self, other: ImpliedMove) -> ImpliedMove {
        let (a, b) = (self.paths, other.paths);
        ImpliedMove {
            paths: Paths { mover: a.mover | b.mover, from: a.from | b.from, to: a.to | b.to },
            victims: self.victims.zip(other.victims).map(|(a, b)| a | b),
        }
    }
}

/// What a condition implies about the plies around one at which it holds.
#[derive(Default)]
struct Implied {
    /// The move that led to each ply, by that ply's distance from the current one. Earlier plies are negative.
    moves: BTreeMap<isize, ImpliedMove>,
    /// The side that is to move at the current ply.
    turn: Option<Color>,
}

impl Implied {
    fn add(&mut self, offset: isize, implied: ImpliedMove) {
        let known = self.moves.entry(offset).or_insert(ImpliedMove::ANY);
        *known = known.and(implied);
    }

    /// Adds what `expr` implies if it holds `offset` plies after the current one.
    fn require(&mut self, expr: &Expr, offset: isize) {
        match expr {
            Expr::And(_) | Expr::SomePiece(_) | Expr::Time(TimeOp::ThemeStart(..), _) => {
                expr.children().iter().for_each(|part| self.require(part, offset));
            }
            Expr::Or(parts) => {
                let common = parts.iter().map(Expr::implied_moves).reduce(|first, second| {
                    let in_both = |(at, one): (isize, ImpliedMove)| Some((at, one.or(*second.get(&at)?)));
                    first.into_iter().filter_map(in_both).collect()
                });
                common.into_iter().flatten().for_each(|(at, implied)| self.add(offset + at, implied));
            }
            Expr::Time(op, operands) if let Some(plies) = op.offset() => {
                self.require(&operands[0], offset + plies)
            }
            Expr::Time(TimeOp::Line, steps) => {
                // The steps before a `Repeat` are at no fixed distance from the end of the line.
                let fixed =
                    steps.iter().rev().take_while(|step| !matches!(step, Expr::Time(TimeOp::Repeat(_), _)));
                for (back, step) in (0..).zip(fixed) {
                    self.require(step, offset - back);
                }
            }
            Expr::Fact(Fact::ToMove(side)) => self.turn = Some(turn_at(*side, offset)),
            Expr::Board(BoardTest::Move(filter)) => self.add(offset, ImpliedMove::from_filter(*filter)),
            Expr::Board(BoardTest::Any(set)) => self.require_square(set, offset),
            _ => {}
        }
    }

    /// Adds what follows if `set` has a square. An origin or a target among its factors lies in all the others.
    fn require_square(&mut self, set: &Set, offset: isize) {
        let squares =
            set.factors().iter().filter_map(Set::constant).fold(Bitboard::FULL, |all, more| all & more);
        for factor in set.factors() {
            let (distance, moved) = factor.at_distance().unwrap_or((0, factor));
            let paths = match moved {
                Set::Moved(MoveSquares::From) => Paths { from: squares, ..Paths::ALL },
                Set::Moved(MoveSquares::To) => Paths { to: squares, ..Paths::ALL },
                _ => continue,
            };
            self.add(offset + distance, ImpliedMove { paths, victims: None });
        }
    }
}

/// Returns the side that is to move `offset` plies before or after a ply at which `side` is.
fn turn_at(side: Color, offset: isize) -> Color {
    if offset % 2 == 0 { side } else { !side }
}

impl Expr {
    /// Returns the moves that were played around each ply at which the condition holds. A move's key is the distance from
    /// that ply to the one to which the move led, so 0 is the last move and 1 the next.
    pub fn implied_moves(&self) -> BTreeMap<isize, ImpliedMove> {
        let mut implied = Implied::default();
        implied.require(self, 0);
        if let Some(turn) = implied.turn {
            for (&offset, known) in &mut implied.moves {
                *known = ImpliedMove::made_by(!turn_at(turn, offset), *known);
            }
        }
        implied.moves
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Square;

    use super::*;
    use crate::language::Query;

    fn implied(query: &str) -> BTreeMap<isize, ImpliedMove> {
        Query::parse(query).unwrap().into_ply_expr().implied_moves()
    }

    #[test]
    fn the_parts_of_a_move_are_put_together_across_plies() {
        let moves = implied("greek_gift(white)");
        let h7 = Bitboard::from(Square::H7);
        let bishop = Paths { mover: PieceSet::piece(Color::White.bishop()), from: Bitboard::FULL, to: h7 };
        assert_eq!(moves[&-2], ImpliedMove { paths: bishop, victims: Some(PieceSet::side(Color::Black)) });
        assert_eq!((moves[&-1].paths.mover, moves[&-1].paths.to), (PieceSet::piece(Color::Black.king()), h7));
        assert_eq!(moves[&0].paths.to, Square::G5.into());
    }

    #[test]
    fn alternatives_imply_only_what_they_share() {
        let moves = implied("capture_made(queen) and Next(move_made(king)) or capture_made(rook)");
        let victims = Some(PieceSet::role(Role::Queen) | PieceSet::role(Role::Rook));
        assert_eq!(moves, [(0, ImpliedMove { victims, ..ImpliedMove::ANY })].into());
        assert!(implied("not capture_made(queen)").is_empty());
    }
}
