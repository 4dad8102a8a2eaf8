//! This module builds and reads the skip index, which lets a search rule out games without replaying them.
//!
//! The index has a column for each [`Feature`], such as "a white knight stood on f5", with one bit for each game. A set
//! bit may be a false positive, but a clear bit means that the game never had the feature. The numbering of the columns
//! is part of the stored format.

use std::fmt;

use plyscan_engine::chess::{GameMoves, MoveWord, PIECES, Planes, Special, piece_index};
use shakmaty::{Bitboard, Board, Piece, Role, Square};

use crate::Result;
use crate::corpus::Morsel;
use crate::corpus::format::part::Part;

/// A fact that held at some ply of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The piece stood on the square. This bit can be a false positive, because some squares share a column.
    Stood(Piece, Square),
    /// There were at most this many of the piece. This bit is exact.
    AtMost(Piece, usize),
    /// There were more of the piece than in the standard starting position. This bit is exact.
    Surplus(Piece),
}

const NO_COLUMN: u16 = u16::MAX;

/// The numbering of the columns. It is part of the format.
struct SkipColumns {
    /// The `Stood` column of each piece and square, or [`NO_COLUMN`] if the index does not record that pair.
    stood: [[u16; 64]; 12],
    /// The first of each piece's `AtMost` columns, which its `Surplus` column follows.
    counts: [u16; 12],
    len: usize,
}

const fn usual_count(piece: Piece) -> usize {
    [8, 2, 2, 2, 1, 0][piece.role as usize - 1]
}

/// Returns the square whose column also stands for `square`. The squares of kings and queens rule out few games, so
/// neighbours on a rank share a column. Queens share in pairs everywhere. Kings share in pairs past their second rank,
/// and in fours on their last two ranks.
const fn shared_square(piece: Piece, square: usize) -> usize {
    let its_rank = if piece.color.is_white() { square / 8 } else { 7 - square / 8 };
    match piece.role {
        Role::Queen => square & !1,
        Role::King if its_rank >= 6 => square & !3,
        Role::King if its_rank >= 2 => square & !1,
        _ => square,
    }
}

static COLUMNS: SkipColumns = {
    let mut columns = SkipColumns { stood: [[NO_COLUMN; 64]; 12], counts: [0; 12], len: 0 };
    let mut index = 0;
    while index < 12 * 64 {
        let (piece, square) = (PIECES[index / 64], index % 64);
        let pawn_ends = if matches!(piece.role, Role::Pawn) { Bitboard::BACKRANKS.0 } else { 0 };
        let tells_nothing = Board::new().by_piece(piece).0 | pawn_ends;
        let shared = shared_square(piece, square);
        if tells_nothing >> square & 1 == 0 {
            if shared == square || columns.stood[index / 64][shared] == NO_COLUMN {
                columns.stood[index / 64][square] = columns.len as u16;
                columns.len += 1;
            } else {
                columns.stood[index / 64][square] = columns.stood[index / 64][shared];
            }
        }
        index += 1;
    }
    let mut index = 0;
    while index < 12 {
        columns.counts[index] = columns.len as u16;
        columns.len += if index % 6 == 5 { 0 } else { usual_count(PIECES[index]) + 1 };
        index += 1;
    }
    columns
};

pub fn column_count() -> usize {
    COLUMNS.len
}

impl Feature {
    /// Returns the feature's column, or `None` if the index does not record the feature.
    #[inline]
    pub fn column(self) -> Option<usize> {
        let counted = |piece: Piece, index| {
            (piece.role != Role::King).then(|| usize::from(COLUMNS.counts[piece_index(piece)]) + index)
        };
        match self {
            Feature::Stood(piece, square) => Some(COLUMNS.stood[piece_index(piece)][square as usize])
                .filter(|&column| column != NO_COLUMN)
                .map(usize::from),
            Feature::AtMost(piece, count) if count < usual_count(piece) => counted(piece, count),
            Feature::AtMost(..) => None,
            Feature::Surplus(piece) => counted(piece, usual_count(piece)),
        }
    }

    /// Returns a feature that every game with at least `count` of the piece at once must have, or `None` if there is no
    /// such feature.
    pub fn at_least(piece: Piece, count: usize) -> Option<Feature> {
        (count > usual_count(piece)).then_some(Feature::Surplus(piece))
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Feature::Stood(piece, square) => write!(f, "{}@{square}", piece.char()),
            Feature::AtMost(piece, count) => write!(f, "{}<={count}", piece.char()),
            Feature::Surplus(piece) => write!(f, "{}>{}", piece.char(), usual_count(piece)),
        }
    }
}

/// For each move word without its captured piece, this has the `Stood` column of the moving piece on its target square.
static ARRIVALS: [u16; MoveWord::QUIET] = {
    let mut arrivals = [Summary::UNUSED_BIT; _];
    let mut word = 0;
    while word < MoveWord::QUIET {
        if let Some(parts) = MoveWord(word as u16).parts() {
            let column = COLUMNS.stood[piece_index(parts.role.of(parts.color))][parts.to as usize];
            if !matches!(parts.special, Special::None | Special::EnPassant) {
                arrivals[word] = SEVERAL;
            } else if column != NO_COLUMN {
                arrivals[word] = column;
            }
        }
        word += 1;
    }
    arrivals
};

/// The marker in [`ARRIVALS`] for castling and promotion, which set several columns.
const SEVERAL: u16 = u16::MAX;

/// The features of one game, a bit for each column.
#[derive(Clone, Copy)]
pub struct Summary(pub [u64; COLUMNS.len / 64 + 1]);

impl Summary {
    const UNUSED_BIT: u16 = COLUMNS.len as u16;

    /// Computes the features of a game. `last` is the game's final board.
    #[inline(always)]
    pub fn new(moves: GameMoves<'_>, last: &Planes) -> Summary {
        let mut summary = Summary([0; _]);
        if moves.start.planes != Planes::INITIAL {
            for piece in PIECES {
                moves
                    .start
                    .planes
                    .pieces(piece)
                    .for_each(|square| summary.add(Feature::Stood(piece, square)));
            }
            summary.add_counts(&moves.start.planes);
        }
        for (ply, word) in moves.words.iter().enumerate() {
            let column = usize::from(ARRIVALS[word.quiet_index()]);
            match summary.0.get_mut(column / 64) {
                Some(bits) => *bits |= 1 << (column % 64),
                None => summary.add_special(moves, ply),
            }
        }
        // Between promotions the counts can only fall, so their extremes lie at a promotion, the start or the end.
        summary.add_counts(last);
        summary
    }

    /// Adds the features of the castling move or promotion that is played from this ply.
    fn add_special(&mut self, moves: GameMoves<'_>, ply: usize) {
        let Some(parts) = moves.words[ply].parts() else { return };
        if let Some(wing) = parts.wing() {
            self.add(Feature::Stood(parts.color.king(), parts.target()));
            self.add(Feature::Stood(parts.color.rook(), wing.rook_to(parts.color)));
        } else if let Some(role) = parts.promotion() {
            self.add(Feature::Stood(role.of(parts.color), parts.to));
            let before = moves.planes_at(ply);
            self.add_counts(&before);
            self.add_counts(&(before ^ *moves.words[ply].delta()));
        }
    }

    #[inline(always)]
    fn add_counts(&mut self, planes: &Planes) {
        for piece in PIECES {
            let count = planes.pieces(piece).count();
            (count..usual_count(piece)).for_each(|most| self.add(Feature::AtMost(piece, most)));
            if let Some(surplus) = Feature::at_least(piece, count) {
                self.add(surplus);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, feature: Feature) {
        if let Some(column) = feature.column() {
            self.0[column / 64] |= 1 << (column % 64);
        }
    }
}

impl Morsel {
    /// Returns a bit for each game, set if the game may have the feature. Returns `None` if the index does not record
    /// the feature.
    pub fn feature(&self, feature: Feature) -> Result<Option<&[u64]>> {
        feature.column().map_or(Ok(None), |column| self.bit_column(Part::Skip, column_count(), column))
    }
}
