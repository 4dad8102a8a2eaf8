//! This module derives *guards*: cheap tests that must pass wherever an expensive one does.
//!
//! A guard becomes a further conjunct, so it never changes an answer. The evaluator runs it first for as long as it rules
//! out enough positions, and the expensive test then sees only the few that are left.

use super::Lowering;
use crate::chess::{MoveSquares, PieceSet};
use crate::kernel::ir::instruction::{LoadSource, NodeId, Operand, Product, Test};
use crate::language::{BoardTest, Comparison, Expr, ImpliedMove, MoveFilter, Op, OtherPly, Set};

/// A move that is implied by a line is tested in advance if at most this share of all moves is expected to fit it.
const RARE_MOVE: f32 = 0.1;
/// A move is not tested in advance if it is more plies than this from the end of its line.
const FARTHEST_MOVE: isize = 16;

impl Lowering<'_> {
    /// Returns a guard for a test that needs the piece which has just moved to attack some squares. The guard asks
    /// whether that piece would attack them on an empty board, which the move word alone tells.
    pub fn reach_guard(&mut self, test: &BoardTest) -> Option<NodeId> {
        let guard = match test {
            BoardTest::Any(set) => Test::Any(Product::new(self.within_reach(set)?)),
            BoardTest::Compare(tally, comparison) if let [(1, set)] = &tally[..] => {
                let least = Some(*comparison.hull().start()).filter(|&least| least > 0)?;
                Test::Count(Product::new(self.within_reach(set)?), Comparison::new(Op::AtLeast, least))
            }
            _ => return None,
        };
        let node = self.test(guard);
        Some(self.add(node))
    }

    /// Returns cheap factors whose intersection contains `set`, if that lies within the attacks of the piece which has
    /// just moved.
    fn within_reach(&mut self, set: &Set) -> Option<Vec<Operand>> {
        let is_of_mover = |factor: &Set| matches!(factor, Set::Attacks(sets) if sets[0].factors().contains(&Set::Moved(MoveSquares::To)));
        let is_cheap = |factor: &&Set| matches!(factor, Set::Pieces(_)) || factor.constant().is_some();
        if !set.factors().iter().any(is_of_mover) || !set.factors().iter().any(|factor| is_cheap(&factor)) {
            return None;
        }
        let mut factors = self.factors(&Set::and(set.factors().iter().filter(is_cheap).cloned()));
        factors.push(self.load(LoadSource::Reach));
        Some(self.assembler.narrowed(factors))
    }

    /// Returns a guard for a `Line`, which tests the rarest of the moves that the line implies. Without it, the first
    /// step would be asked about every ply.
    pub fn line_guard(&mut self, line: &Expr) -> Option<NodeId> {
        let moves = line.implied_moves().into_iter().filter(|(offset, _)| offset.abs() <= FARTHEST_MOVE);
        let (offset, rarest) = moves.min_by(|a, b| expected_share(a.1).total_cmp(&expected_share(b.1)))?;
        if expected_share(rarest) > RARE_MOVE {
            return None;
        }
        let captures = rarest.victims.map(|victims| {
            let role = victims.pieces().next().map(|piece| piece.role);
            MoveFilter::Capture(role.filter(|&role| victims & !PieceSet::role(role) == PieceSet::NONE))
        });
        let filters = captures.into_iter().chain([MoveFilter::Along(rarest.paths)]);
        let mut guard = Expr::and(filters.map(|filter| Expr::Board(BoardTest::Move(filter))));
        for _ in 0..offset.abs() {
            guard = guard.at(if offset < 0 { OtherPly::Prev } else { OtherPly::Next });
        }
        Some(self.expr(&guard))
    }
}

/// Estimates the share of all moves that fit, as if all pieces and squares were equally common.
fn expected_share(ImpliedMove { paths, victims }: ImpliedMove) -> f32 {
    /// The share of all moves that capture.
    const CAPTURES: f32 = 0.2;
    let of_pieces = |pieces: PieceSet| pieces.pieces().count() as f32 / 12.0;
    let of_squares = (paths.from.count() * paths.to.count()) as f32 / (64.0 * 64.0);
    of_pieces(paths.mover) * of_squares * victims.map_or(1.0, |victims| CAPTURES * of_pieces(victims))
}
