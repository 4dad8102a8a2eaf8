//! This module defines the static evaluation of the paradox search, from White's point of view.
//!
//! The score is the material balance, scaled down by the number of legal moves, plus a few positional bonuses. It is
//! capped in proportion to the position's entropy, which here is a measure of how complicated the position is.

use shakmaty::{Bitboard, Chess, Color, File, Position, Rank, Square, attacks};

use super::operators::{self, Constants, Evaluation};
use crate::chess::{Planes, geometry};

/// The features of a position that both the evaluation and the search need, computed once.
#[derive(Clone, Copy)]
pub(super) struct Features {
    pub legal_moves: usize,
    /// The natural logarithm of 2 plus the number of legal moves plus the number of attacked pieces of both sides.
    pub entropy: f64,
}

impl Features {
    pub fn new(position: &Chess) -> Features {
        let (board, legal_moves) = (position.board(), position.legal_moves().len());
        let attacked = |color: Color| {
            let attacks = board
                .by_color(!color)
                .into_iter()
                .fold(Bitboard::EMPTY, |all, square| all | board.attacks_from(square));
            (attacks & board.by_color(color)).count()
        };
        Features {
            legal_moves,
            entropy: ((2 + legal_moves + attacked(Color::White) + attacked(Color::Black)) as f64).ln(),
        }
    }

    /// Returns the value of a checkmate or stalemate that lies `plies` from the root, or `None` if there is a legal
    /// move.
    pub fn ending(self, position: &Chess, plies: usize) -> Option<Evaluation> {
        (self.legal_moves == 0).then(|| match position.is_check() {
            true => Evaluation::Finite(operators::radiance(
                operators::projective_divide(position.turn().fold_wb(-1.0, 1.0), 0.0),
                plies,
            )),
            false => operators::flip(balance(position)),
        })
    }

    /// Scores a position that has a legal move. `remembered` is the transposition table's score for it, if there is
    /// one.
    pub fn static_score(self, position: &Chess, remembered: Option<f64>, constants: &Constants) -> f64 {
        let quotient = operators::uncertain_quotient(balance(position), self.legal_moves, self.entropy)
            .worth()
            .unwrap_or(0.0);
        let wormholes = wormhole(position, Color::White) - wormhole(position, Color::Black);
        operators::entropy_cap(
            operators::novikov(quotient + wormholes, false, remembered),
            self.entropy,
            constants,
        )
    }
}

pub fn entropy(position: &Chess) -> f64 {
    Features::new(position).entropy
}

/// Scores a position from White's point of view: as a mate, as 0 for a stalemate, or else by the static score.
pub fn evaluate(position: &Chess, constants: &Constants) -> f64 {
    let features = Features::new(position);
    features
        .ending(position, 0)
        .and_then(|value| value.worth())
        .unwrap_or_else(|| features.static_score(position, None, constants))
}

fn balance(position: &Chess) -> f64 {
    Planes::from_board(position.board()).material_balance().into()
}

/// Returns a side's positional bonus in pawns, for features that link distant squares: castling rights, connected
/// rooks, a passed pawn that outruns the enemy king, and a pawn storm after opposite castling.
pub(super) fn wormhole(position: &Chess, color: Color) -> f64 {
    let board = position.board();
    let (rooks, pawns) = (board.by_piece(color.rook()), board.by_piece(color.pawn()));
    let (Some(king), Some(enemy_king)) = (board.king_of(color), board.king_of(!color)) else { return 0.0 };
    let relative_rank = |square: Square| color.relative_rank(square.rank());

    let connected =
        rooks.into_iter().any(|rook| (attacks::rook_attacks(rook, board.occupied()) & rooks).any());
    let outruns_king = |pawn: Square| {
        let steps = Rank::Eighth.distance(relative_rank(pawn).max(Rank::Third));
        let passed = (geometry::front_span(color, pawn) & board.by_piece((!color).pawn())).is_empty();
        passed && enemy_king.distance(Square::from_coords(pawn.file(), (!color).backrank())) > steps
    };
    let at_home = king.rank() == color.backrank() && enemy_king.rank() == (!color).backrank();
    let opposite_wings =
        at_home && matches!((king.file(), enemy_king.file()), (File::C, File::G) | (File::G, File::C));
    let storms = |&pawn: &Square| {
        opposite_wings
            && relative_rank(pawn) > Rank::Third
            && (pawn.file() >= File::E) == (enemy_king.file() >= File::E)
    };

    let bonuses = [
        (position.castles().has_color(color), 0.3),
        (connected, 0.2),
        (pawns.into_iter().any(outruns_king), 0.3),
    ];
    bonuses.iter().filter(|bonus| bonus.0).map(|bonus| bonus.1).sum::<f64>()
        + 0.1 * pawns.into_iter().filter(storms).count() as f64
}
