//! This module defines the layout of the [`ScoreHeader`], the 36 bytes of fixed-width fields that are stored for each
//! game.
//!
//! Headers are stored column by column within blocks of [`BLOCK_GAMES`] games, so that a filter reads only its own
//! field. The offsets and codes here are part of the stored format.

use std::ops::RangeInclusive;

use plyscan_engine::chess::{Date, HeaderField, Phases};
use plyscan_engine::cpu::prefetch;
use shakmaty::Color;

pub const HEADER_BYTES: usize = 36;
/// The number of games in a block of the headers or of the skip index. A segment's last block can be shorter.
pub const BLOCK_GAMES: usize = 1 << 16;
/// The most games in a morsel, the unit that one thread scans at a time. It divides [`BLOCK_GAMES`], so a morsel lies
/// in one block.
pub const MORSEL_GAMES: usize = 1 << 13;

/// The offset and width in bytes of one column of the header. In a block of `n` games, the column starts at `offset *
/// n`. Wide columns come first, so all are aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedColumn {
    pub offset: usize,
    pub width: usize,
}

const fn column(offset: usize, width: usize) -> PackedColumn {
    PackedColumn { offset, width }
}

/// The offset of the game's first move in the moves part, counted in move words.
pub const MOVES: PackedColumn = column(0, 4);
const DATE: PackedColumn = column(4, 4);
const TIME_BASE: PackedColumn = column(8, 4);
const WHITE: PackedColumn = column(12, 4);
const BLACK: PackedColumn = column(16, 4);
pub const PLIES: PackedColumn = column(20, 2);
pub const MIDDLEGAME: PackedColumn = column(22, 2);
pub const ENDGAME: PackedColumn = column(24, 2);
const WHITE_ELO: PackedColumn = column(26, 2);
const BLACK_ELO: PackedColumn = column(28, 2);
const ECO: PackedColumn = column(30, 2);
const TIME_INCREMENT: PackedColumn = column(32, 2);
const ENDING: PackedColumn = column(34, 1);
const SPEED: PackedColumn = column(35, 1);

const COLUMNS: [PackedColumn; 14] = [
    MOVES,
    DATE,
    TIME_BASE,
    WHITE,
    BLACK,
    PLIES,
    MIDDLEGAME,
    ENDGAME,
    WHITE_ELO,
    BLACK_ELO,
    ECO,
    TIME_INCREMENT,
    ENDING,
    SPEED,
];

/// Returns the column with the id of this side's player. An id is 0 for an unknown player, and otherwise 1 more than
/// the index of the name in the players part.
pub fn player(color: Color) -> PackedColumn {
    color.fold_wb(WHITE, BLACK)
}

/// The fields that a header stores. A field's index in this list is its number in the oversize part.
pub const STORED_FIELDS: [HeaderField; 12] = [
    HeaderField::Rating(Color::White),
    HeaderField::Rating(Color::Black),
    HeaderField::TimeIncrement,
    HeaderField::TimeBase,
    HeaderField::Outcome,
    HeaderField::Termination,
    HeaderField::Speed,
    HeaderField::Eco,
    HeaderField::Date,
    HeaderField::Plies,
    HeaderField::MiddlegamePly,
    HeaderField::EndgamePly,
];

/// How a field is stored: its code is `(stored & mask) >> shift`, and its value is the code less `bias`.
#[derive(Clone, Debug)]
pub struct FieldLayout {
    pub column: PackedColumn,
    pub mask: u32,
    shift: u32,
    /// The codes that stand for a value.
    known: RangeInclusive<u32>,
    bias: i64,
}

impl FieldLayout {
    pub fn for_field(field: HeaderField) -> FieldLayout {
        let bits = |column, mask: u32, known, bias| FieldLayout {
            column,
            mask,
            shift: mask.trailing_zeros(),
            known,
            bias,
        };
        let whole = |column, known, bias| bits(column, !0, known, bias);
        match field {
            HeaderField::Outcome => bits(ENDING, 0b11, 0..=3, 0),
            HeaderField::Termination => bits(ENDING, 0b1_1100, 1..=7, 1),
            HeaderField::Speed => whole(SPEED, 1..=6, 1),
            HeaderField::Eco => whole(ECO, 1..=500, 1),
            HeaderField::Rating(color) => whole(color.fold_wb(WHITE_ELO, BLACK_ELO), 1..=0xffff, 0),
            HeaderField::Date => whole(DATE, 1 << Date::YEAR_SHIFT..=u32::MAX, 0),
            HeaderField::Month => bits(DATE, Date::MONTH_BITS, 1..=12, 0),
            HeaderField::Day => bits(DATE, Date::DAY_BITS, 1..=31, 0),
            HeaderField::TimeBase => whole(TIME_BASE, 1..=1 << 31, 1),
            HeaderField::TimeIncrement => whole(TIME_INCREMENT, 1..=0xffff, 1),
            HeaderField::Plies => whole(PLIES, 0..=0xffff, 0),
            HeaderField::MiddlegamePly => whole(MIDDLEGAME, 0..=u32::from(Phases::NEVER) - 1, 0),
            HeaderField::EndgamePly => whole(ENDGAME, 0..=u32::from(Phases::NEVER) - 1, 0),
        }
    }

    #[inline]
    pub fn decode(&self, stored: u32) -> Option<i64> {
        let code = (stored & self.mask) >> self.shift;
        self.known.contains(&code).then(|| i64::from(code) - self.bias)
    }

    /// Does what [`FieldLayout::decode`] does for many stored numbers, in a loop that the compiler can vectorise.
    #[inline(always)]
    pub fn decode_all(&self, numbers: &mut [i64], unknown: i64) {
        let (mask, first, last) =
            (i64::from(self.mask), i64::from(*self.known.start()), i64::from(*self.known.end()));
        for number in numbers {
            let code = (*number & mask) >> self.shift;
            *number = if (first <= code) & (code <= last) { code - self.bias } else { unknown };
        }
    }

    /// Returns the bits to store for a value, or `None` if it is out of range. Such a value is stored as unknown, and
    /// listed in the oversize part.
    pub fn encode(&self, value: i64) -> Option<u32> {
        let code = u32::try_from(value + self.bias).ok().filter(|code| self.known.contains(code))?;
        Some(code << self.shift)
    }

    /// Returns the code that is stored when the field has no value.
    pub fn unknown(&self) -> u32 {
        if *self.known.start() > 0 { 0 } else { self.known.end() + 1 }
    }

    /// Translates a range of values into the range of masked bits that store them. Returns `None` if the field can
    /// store none of the values.
    pub fn stored_range(&self, values: &RangeInclusive<i64>) -> Option<RangeInclusive<u32>> {
        let low = values.start().saturating_add(self.bias).max((*self.known.start()).into());
        let high = values.end().saturating_add(self.bias).min((*self.known.end()).into());
        (low <= high).then(|| (low as u32) << self.shift..=(high as u32) << self.shift)
    }
}

/// A slice of a header column, with elements of that column's width.
#[derive(Clone, Copy)]
pub enum Codes<'a> {
    Bytes(&'a [u8]),
    Halves(&'a [u16]),
    Words(&'a [u32]),
}

impl Codes<'_> {
    /// Returns the stored numbers of these games.
    pub fn at(self, indices: &[u16]) -> Vec<i64> {
        fn gather<T: Copy + Into<i64>>(codes: &[T], indices: &[u16]) -> Vec<i64> {
            const LINE_BYTES: usize = 64;
            // The indices come in any order, so the processor would not fetch the column ahead by itself.
            if indices.len() * LINE_BYTES > size_of_val(codes) {
                codes.chunks(LINE_BYTES / size_of::<T>()).for_each(|line| prefetch(line.as_ptr().cast()));
            }
            indices.iter().map(|&index| codes[usize::from(index)].into()).collect()
        }
        match self {
            Codes::Bytes(codes) => gather(codes, indices),
            Codes::Halves(codes) => gather(codes, indices),
            Codes::Words(codes) => gather(codes, indices),
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> u32 {
        match self {
            Codes::Bytes(codes) => codes[index].into(),
            Codes::Halves(codes) => codes[index].into(),
            Codes::Words(codes) => codes[index],
        }
    }
}

/// The header of one game as a row, before it is transposed into columns.
#[derive(Clone, Copy)]
pub struct ScoreHeader([u8; HEADER_BYTES]);

impl ScoreHeader {
    pub const EMPTY: ScoreHeader = ScoreHeader([0; HEADER_BYTES]);

    /// Combines `bits` with the contents of a column by bitwise OR.
    #[inline]
    pub fn put(&mut self, column: PackedColumn, bits: u32) {
        let bytes = &mut self.0[column.offset..][..column.width];
        for (byte, new) in bytes.iter_mut().zip(bits.to_le_bytes()) {
            *byte |= new;
        }
    }

    /// Returns the stored bytes of a block with these headers, column by column.
    pub fn transpose(rows: &[ScoreHeader]) -> Vec<u8> {
        let mut block = Vec::with_capacity(rows.len() * HEADER_BYTES);
        for PackedColumn { offset, width } in COLUMNS {
            for row in rows {
                block.extend(row.0[offset..][..width].iter());
            }
        }
        block
    }
}
