//! The skip index: for each feature, one bit a game that says whether the game may have it.

use std::fmt;

use shakmaty::{Bitboard, Board, Piece, Role, Square};

use super::headers::BLOCK_GAMES;
use crate::chess::{PIECES, Score, Special, piece_index};

/// Something that was so at some ply of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// May be set where it is not so: some squares share a column.
    Stood(Piece, Square),
    /// There were at most this many of the piece. Exact.
    AtMost(Piece, usize),
    /// There were more of the piece than at the usual start. Exact.
    Surplus(Piece),
}

const NO_COLUMN: u16 = u16::MAX;

/// The numbering of the columns. It is part of the format.
struct SkipColumns {
    stood: [[u16; 64]; 12],
    /// The squares that have a column.
    recorded: [u64; 12],
    /// The first of each piece's `AtMost` columns, which its `Surplus` column follows.
    counts: [u16; 12],
    len: usize,
}

const fn usual_count(piece: Piece) -> usize {
    [8, 2, 2, 2, 1, 0][piece.role as usize - 1]
}

/// The square whose column stands for this one too. Where kings and queens stood rules out few
/// games, so neighbours on a rank share: for queens everywhere, for kings past their second rank,
/// and on a king's last two ranks four at a time.
const fn sharing(piece: Piece, square: usize) -> usize {
    let its_rank = if piece.color.is_white() { square / 8 } else { 7 - square / 8 };
    match piece.role {
        Role::Queen => square & !1,
        Role::King if its_rank >= 6 => square & !3,
        Role::King if its_rank >= 2 => square & !1,
        _ => square,
    }
}

static COLUMNS: SkipColumns = {
    let mut columns =
        SkipColumns { stood: [[NO_COLUMN; 64]; 12], recorded: [0; 12], counts: [0; 12], len: 0 };
    let mut index = 0;
    while index < 12 * 64 {
        let (piece, square) = (PIECES[index / 64], index % 64);
        let pawn_ends = if matches!(piece.role, Role::Pawn) { Bitboard::BACKRANKS.0 } else { 0 };
        let tells_nothing = Board::new().by_piece(piece).0 | pawn_ends;
        let shared = sharing(piece, square);
        if tells_nothing >> square & 1 == 0 {
            columns.recorded[index / 64] |= 1 << square;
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
    /// `None` if the index does not record it.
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

    /// The feature of a game that has had `count` of the piece at once, if there is one.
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

/// The features of one game.
pub struct Summary {
    stood: [Bitboard; 12],
    fewest: [u8; 12],
    most: [u8; 12],
}

impl Summary {
    pub fn of(score: Score<'_>) -> Summary {
        let stood = PIECES.map(|piece| score.start.planes.pieces(piece));
        let mut counts = stood.map(|squares| squares.count() as u8);
        let mut summary = Summary { stood, fewest: counts, most: counts };
        // Counts only fall between promotions, so their extremes are taken there and at the end.
        let note_fewest = |fewest: &mut [u8; 12], counts: &[u8; 12]| {
            *fewest = std::array::from_fn(|kind| fewest[kind].min(counts[kind]))
        };
        for parts in score.words.iter().filter_map(|word| word.parts()) {
            let victim = piece_index(parts.captured.unwrap_or(Role::King).of(!parts.color));
            counts[victim] = counts[victim].wrapping_sub(parts.captured.is_some().into());
            match parts.special {
                Special::None | Special::EnPassant => {
                    summary.stood[piece_index(parts.role.of(parts.color))].add(parts.to)
                }
                Special::Promotion(role) => {
                    note_fewest(&mut summary.fewest, &counts);
                    let (pawn, new) = (piece_index(parts.color.pawn()), piece_index(role.of(parts.color)));
                    (counts[pawn], counts[new]) = (counts[pawn].wrapping_sub(1), counts[new].wrapping_add(1));
                    summary.most[new] = summary.most[new].max(counts[new]);
                    summary.stood[new].add(parts.to);
                }
                Special::Castle => {
                    summary.stood[piece_index(parts.color.king())].add(parts.target());
                    if let Some(wing) = parts.wing() {
                        summary.stood[piece_index(parts.color.rook())].add(wing.rook_to(parts.color));
                    }
                }
            }
        }
        note_fewest(&mut summary.fewest, &counts);
        summary
    }

    fn for_each_column(&self, mut visit: impl FnMut(usize)) {
        let mut has = |feature: Feature| {
            if let Some(column) = feature.column() {
                visit(column);
            }
        };
        for (index, piece) in PIECES.into_iter().enumerate() {
            for square in self.stood[index] & COLUMNS.recorded[index] {
                has(Feature::Stood(piece, square));
            }
            for count in usize::from(self.fewest[index])..usual_count(piece) {
                has(Feature::AtMost(piece, count));
            }
            if let Some(surplus) = Feature::at_least(piece, self.most[index].into()) {
                has(surplus);
            }
        }
    }
}

/// The index of up to [`BLOCK_GAMES`] games, as it is built: all columns' words for each 64 games.
#[derive(Default)]
pub struct BlockBuilder {
    tiles: Vec<u64>,
    games: usize,
}

impl BlockBuilder {
    pub fn push(&mut self, summary: &Summary) {
        debug_assert!(self.games < BLOCK_GAMES);
        let first = self.games / 64 * COLUMNS.len;
        self.tiles.resize(first + COLUMNS.len, 0);
        let (tile, bit) = (&mut self.tiles[first..], 1 << (self.games % 64));
        summary.for_each_column(|column| tile[column] |= bit);
        self.games += 1;
    }

    /// The block as it is stored, column after column.
    pub fn finish(&self) -> Vec<u64> {
        (0..COLUMNS.len)
            .flat_map(|column| self.tiles.iter().skip(column).step_by(COLUMNS.len).copied())
            .collect()
    }
}
