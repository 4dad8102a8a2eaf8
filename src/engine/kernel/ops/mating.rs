//! This module implements a vector test that rules out nearly every position in which the side to move has no mate in
//! one.
//!
//! It never rules out a real mate, so legal moves need to be generated only for the positions that pass. A check is no
//! mate if the checking piece can be taken, if a piece can interpose, or if the king can step away. Each set below errs
//! toward mate, and the rare kinds of check pass unexamined.

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use shakmaty::{Bitboard, Color, File, Rank};

use crate::kernel::simd::lanes;
use crate::kernel::simd::lanes::{Lanes, beside, shift, slide};
use crate::language::Direction;

/// The attacks, pins and discovered checks that are collected along the eight directions.
struct RayAttacks<S: Simd> {
    /// The squares that the mover attacks, or would attack once one of its pieces has left.
    covered: Lanes<S>,
    /// The squares that both a slider and another piece of the mover cover.
    covered_twice: Lanes<S>,
    queen_reach: Lanes<S>,
    /// The squares from which the other king is seen, also through one of the mover's pieces.
    screened: Lanes<S>,
    /// The other side's pieces that are pinned, or may be after the move.
    pinned: Lanes<S>,
    /// The other side's king, if a move may give a discovered check.
    uncovered: Lanes<S>,
}

#[derive(Clone, Copy)]
struct Board<S: Simd> {
    ours: Lanes<S>,
    theirs: Lanes<S>,
    their_king: Lanes<S>,
    /// The squares that sliders pass: the empty ones, and that of the other king, which cannot hide behind itself.
    open: Lanes<S>,
    queens: Lanes<S>,
}

impl<S: Simd> RayAttacks<S> {
    #[inline(always)]
    fn cover(&mut self, squares: Lanes<S>) {
        self.covered_twice |= self.covered & squares;
        self.covered |= squares;
    }

    /// Follows the mover's `sliders` in one direction, and the ray from the other king in the opposite one. Returns the
    /// squares that the sliders attack.
    #[inline(always)]
    fn follow(&mut self, board: Board<S>, sliders: Lanes<S>, direction: Direction) -> Lanes<S> {
        let back = Direction::new(-direction.files, -direction.ranks);
        let attacked = slide::<S>(sliders, board.open, direction);
        let behind = slide::<S>(attacked & board.ours, board.open, direction);
        let checking = slide::<S>(board.their_king, board.open, back);
        let screened = checking | slide::<S>(checking & board.ours, board.open, back);
        self.cover(attacked);
        self.cover(behind);
        self.screened |= screened;
        self.pinned |= screened & (attacked | behind) & board.theirs;
        self.uncovered |= behind & board.their_king;
        self.queen_reach |= slide::<S>(board.queens, board.open, direction);
        attacked
    }
}

/// Returns zero in a lane only if `mover`, with the move, has no mate in one there.
#[inline(always)]
pub fn may_mate<S: Simd>(simd: S, mover: Color, planes: [Lanes<S>; 4]) -> Lanes<S> {
    let [stepper, diagonal, straight, black] = planes;
    let (none, occupied) = (Lanes::<S>::splat(simd, 0), stepper | diagonal | straight);
    let ours = occupied & (black ^ mover.fold_wb(!0, 0));
    let theirs = occupied & !ours;
    let (pawns, knights, kings) = (stepper & !(diagonal | straight), stepper & diagonal, stepper & straight);
    let (bishops, rooks, their_king) = (diagonal & !stepper, straight & !stepper, kings & theirs);
    let open = !occupied | their_king;
    let board = Board { ours, theirs, their_king, open, queens: bishops & rooks & ours };

    let mut lines = RayAttacks::<S> {
        covered: lanes::king::<S>(kings & ours),
        covered_twice: none,
        queen_reach: none,
        screened: none,
        pinned: none,
        uncovered: none,
    };
    let diagonal_reach = lines.follow(board, bishops & ours, Direction::new(1, 1))
        | lines.follow(board, bishops & ours, Direction::new(1, -1))
        | lines.follow(board, bishops & ours, Direction::new(-1, 1))
        | lines.follow(board, bishops & ours, Direction::new(-1, -1));
    let straight_reach = lines.follow(board, rooks & ours, Direction::new(1, 0))
        | lines.follow(board, rooks & ours, Direction::new(-1, 0))
        | lines.follow(board, rooks & ours, Direction::NORTH)
        | lines.follow(board, rooks & ours, Direction::SOUTH);

    let (forward, backward) = (Direction::forward(mover), Direction::forward(!mover));
    let ahead = shift::<S>(pawns & ours, forward);
    let knight_reach = lanes::knight::<S>(knights & ours);
    lines.cover(beside::<S>(ahead) | knight_reach);

    let free = theirs & !their_king & !lines.pinned;
    let their_reach = lanes::knight::<S>(knights & free)
        | lanes::bishop::<S>(bishops & free, !occupied)
        | lanes::rook::<S>(rooks & free, !occupied);
    let their_pushes = shift::<S>(pawns & free, backward);
    let guarded = their_reach | beside::<S>(their_pushes);
    let unblockable = open & !their_reach & !their_pushes;
    // A piece that is taken cannot come between, and it may have been the only one that could.
    let diagonal_checking =
        lanes::bishop::<S>(their_king, unblockable) | lanes::bishop::<S>(their_king, open) & theirs;
    let straight_checking =
        lanes::rook::<S>(their_king, unblockable) | lanes::rook::<S>(their_king, open) & theirs;
    let zone = lanes::king::<S>(their_king);
    let safe = !ours & !guarded & (!zone | lines.covered_twice);

    let rank = |rank: Rank| Bitboard::from(mover.relative_rank(rank)).0;
    let pushes = ahead & !occupied;
    let pushes = pushes | shift::<S>(pushes & rank(Rank::Third), forward) & !occupied;
    let pawn_targets = pushes | beside::<S>(ahead) & theirs;
    let pawn_checking = beside::<S>(shift::<S>(their_king, backward));
    let knight_checking = lanes::knight::<S>(their_king);
    let by_pawn = pawn_targets & pawn_checking & !guarded & lines.covered;
    let by_knight = knight_reach & knight_checking & safe;
    let by_queen = lines.queen_reach & (diagonal_checking | straight_checking) & safe;
    let by_bishop = diagonal_reach & diagonal_checking & safe | by_queen;
    let by_rook = straight_reach & straight_checking & safe | by_queen;
    let checks = by_pawn | by_knight | by_bishop | by_rook;
    let newly_covered = beside::<S>(shift::<S>(by_pawn, forward))
        | lanes::knight::<S>(by_knight)
        | lanes::bishop::<S>(by_bishop, open)
        | lanes::rook::<S>(by_rook, open);
    let flights = zone & !theirs & !lines.covered & !newly_covered;

    let promotions = pawn_targets & rank(Rank::Eighth) & !guarded & (lines.screened | knight_checking);
    let passers = pawns & theirs & rank(Rank::Fifth) & beside::<S>(pawns & ours);
    let en_passant = shift::<S>(passers, forward) & pawn_checking | passers & lines.screened;
    let rook_squares = (Bitboard::from(File::D) | Bitboard::from(File::F)).0;
    let down_the_file = slide::<S>(their_king, open, backward);
    let castling = (down_the_file & rook_squares | their_king) & rank(Rank::First);
    let castling = (kings & ours & rank(Rank::First)).simd_eq(0).select(none, castling);
    flights.simd_eq(0).select(checks, none) | lines.uncovered | promotions | en_passant | castling
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use shakmaty::{Board, CastlingMode, Chess, Position, PositionError, Role, Setup, Square};

    use super::*;
    use crate::chess::{Ply, State};
    use crate::cpu::VectorLevel;
    use crate::kernel::{Boards, Evaluator, Program};
    use crate::language::Query;
    use crate::testing::rng;

    /// Tries to build a random position in which one side has many pieces and all rights, so that every kind of mate
    /// occurs.
    fn lopsided(rng: &mut StdRng) -> Option<Chess> {
        let mut board = Board::empty();
        for (color, most) in [(Color::Black, 8), (Color::White, 9)] {
            for _ in 0..rng.random_range(1..most) {
                let role = *[Role::Pawn, Role::Pawn].iter().chain(&Role::ALL[..5]).choose(rng)?;
                let square = Square::ALL
                    .choose(rng)
                    .filter(|square| role != Role::Pawn || !Bitboard::BACKRANKS.contains(**square));
                square.inspect(|&&square| board.set_piece_at(square, role.of(color)));
            }
        }
        let ranks = if rng.random_bool(0.5) { 8 } else { 64 };
        board.set_piece_at(*Square::ALL[..ranks].choose(rng)?, Color::White.king());
        board.set_piece_at(*Square::ALL.choose(rng)?, Color::Black.king());
        let passed =
            (board.by_piece(Color::Black.pawn()) & Rank::Fifth).first().and_then(|pawn| pawn.offset(8));
        let castling_rights = board.by_piece(Color::White.rook()) & Rank::First;
        let mut setup = Setup { board, castling_rights, ep_square: passed, ..Setup::empty() };
        if rng.random_bool(0.5) {
            setup.mirror();
        }
        setup
            .position(CastlingMode::Chess960)
            .or_else(PositionError::ignore_invalid_castling_rights)
            .or_else(PositionError::ignore_invalid_ep_square)
            .ok()
    }

    #[test]
    fn no_mate_is_ruled_out() {
        let mut rng = rng(5);
        let can_mate = |position: &Chess| {
            position.legal_moves().iter().any(|&m| position.clone().play(m).unwrap().is_checkmate())
        };
        let mating = (0..30_000).filter_map(|_| lopsided(&mut rng)).filter(can_mate);
        let plies: Vec<Ply> = mating.map(|position| Ply::alone(State::from_chess(&position))).collect();
        assert!(plies.len() > 400, "{}", plies.len());
        let program = Program::plain([&Query::parse("mate_in_one").unwrap().into_ply_expr()]);
        for level in VectorLevel::available() {
            let holds = Evaluator::new(&program, level).run(&mut Boards::new(&plies), &[]).remove(0);
            let missed = (0..plies.len()).find(|&slot| !holds.get(slot));
            assert_eq!(missed.map(|slot| plies[slot].state.fen()), None);
        }
    }
}
