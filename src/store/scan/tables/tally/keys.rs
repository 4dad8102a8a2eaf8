//! This module gives each row a number, which two rows share only if they are equal in the columns of a tally.
//!
//! Each column has an integer key for each row, which is much cheaper to make than its value. Equal keys mean equal
//! values, except that the key of `board` is its material alone. The keys of a row are packed into 64 bits, and are first
//! replaced by their numbers where they would not fit.

use plyscan_engine::cpu::VectorLevel;
use shakmaty::{ByColor, Color};

use super::numbering::{Numbering, bits_for};
use super::san_keys::SanKeys;
use super::{games, material_keys};
use crate::Result;
use crate::columns::{Column, GameColumn, MoveColumnBuilder, PlyColumn, PlyRows, TableKind};
use crate::corpus::{Morsel, MorselMoves};
use crate::scan::PlyRange;
use crate::scan::tables::column_builder::{append_keys, moves_for, plies_of, span};

/// The number of distinct rows at which a tally ends, which bounds its memory.
pub const MAX_DISTINCT: usize = 1 << 17;
/// The bits that hold any number of a tally, and any key of a SAN. Its last chunk, even with the longest game, adds little
/// more than half to the limit of distinct rows.
const NUMBER_BITS: u32 = MAX_DISTINCT.ilog2() + 1;
/// The bits of the key of a move: its word, and one more for NULL or for the mode of castling.
const MOVE_BITS: u32 = u16::BITS + 1;

/// Returns whether the columns have keys, and so few values that a tally is likely to save work.
pub fn can_tally(kind: TableKind, columns: &[Column]) -> bool {
    let has_few_values = |column: &Column| match (kind, column.game_column()) {
        (TableKind::Games, of_game) => matches!(of_game, Some(GameColumn::Player(_) | GameColumn::Header(_))),
        (_, Some(_)) => true,
        (_, None) => matches!(column, Column::Mover(_)) || KeySource::of_ply(*column).is_some(),
    };
    kind != TableKind::Nodes
        && !kind.order().iter().all(|column| columns.contains(column))
        && columns.iter().all(has_few_values)
}

/// The way in which the keys of one column are made.
enum KeySource {
    /// This holds the key of each game, by its index in the morsel.
    Game(Vec<u64>),
    /// This holds the key of each game for each side's moves. Ply 0 has the key 0, which stands for NULL.
    Mover(ByColor<Vec<u64>>),
    Stored(PlyColumn),
    Category(Box<MoveColumnBuilder>),
    San(SanKeys),
    Uci,
    Material,
}

impl KeySource {
    /// Returns the source of a column that repeats nothing of `games`, and the bits of its keys. Returns `None` if the
    /// column has many values.
    fn of_ply(column: Column) -> Option<(KeySource, u32)> {
        Some(match column {
            Column::Ply(stored) => {
                let bits = match stored {
                    PlyColumn::SideToMove | PlyColumn::Phase => bits_for(stored.categories().len() as u64),
                    PlyColumn::EnPassant => bits_for(64),
                    PlyColumn::Ply => u16::BITS,
                    PlyColumn::Move => MOVE_BITS,
                    PlyColumn::Castling | PlyColumn::HalfmoveClock | PlyColumn::MoveNumber => u64::BITS,
                    PlyColumn::GameId
                    | PlyColumn::Pieces(_)
                    | PlyColumn::Clock
                    | PlyColumn::EvalCentipawns
                    | PlyColumn::EvalMate => return None,
                };
                (KeySource::Stored(stored), bits)
            }
            Column::Move(of_move) if !of_move.categories().is_empty() => {
                let builder = Box::new(MoveColumnBuilder::new(of_move));
                (KeySource::Category(builder), bits_for(of_move.categories().len() as u64))
            }
            Column::San => (KeySource::San(SanKeys::new()), NUMBER_BITS),
            Column::Uci => (KeySource::Uci, MOVE_BITS),
            Column::Board => (KeySource::Material, u64::BITS),
            Column::Line(_)
            | Column::Game(_)
            | Column::Mover(_)
            | Column::Move(_)
            | Column::TimeSpent
            | Column::Analysis(_)
            | Column::User(_)
            | Column::Before(_)
            | Column::Training(_) => {
                return None;
            }
        })
    }

    /// Returns the source of any column that [`can_tally`] accepts, and the bits of its keys.
    fn new(morsel: &Morsel, column: Column, ranges: &[PlyRange]) -> Result<(KeySource, u32)> {
        let bits = |keys: &[u64]| bits_for(keys.iter().copied().max().unwrap_or(0));
        if let Column::Mover(mover) = column {
            let [white, black] =
                Color::ALL.map(|color| game_keys(morsel, mover.game_column_for(color), ranges));
            let keys = ByColor { white: white?, black: black? };
            let bits = bits(&keys.white).max(bits(&keys.black));
            return Ok((KeySource::Mover(keys), bits));
        }
        if let Some(of_game) = column.game_column() {
            let keys = game_keys(morsel, of_game, ranges)?;
            let bits = bits(&keys);
            return Ok((KeySource::Game(keys), bits));
        }
        Ok(KeySource::of_ply(column).expect("`can_tally` has accepted the column"))
    }

    /// Appends the keys for `ranges`, which are of the game of `rows`. It leaves out the keys that need no moves.
    #[inline(always)]
    fn append_by_moves(&mut self, rows: &mut PlyRows<'_>, ranges: &[PlyRange], keys: &mut Vec<u64>) {
        let moves = rows.moves;
        match self {
            KeySource::Game(_) => {}
            KeySource::Mover(of_games) => {
                let key_after = |ply| of_games[!moves.turn_at(ply)][ranges[0].index];
                let by_parity = [key_after(0), key_after(1)];
                for PlyRange { plies, .. } in ranges {
                    keys.extend(plies.clone().map(|ply| if ply == 0 { 0 } else { by_parity[ply % 2] }));
                }
            }
            KeySource::Stored(column) => append_keys(*column, rows, ranges, keys),
            KeySource::Category(builder) => {
                builder.append(&moves, ranges.iter().map(|range| range.plies.clone()))
            }
            KeySource::San(san_keys) => san_keys.append(&moves, ranges, keys),
            KeySource::Uci => {
                let mode = u64::from(moves.castling_mode.is_chess960()) << u16::BITS;
                keys.extend(plies_of(ranges).map(|ply| mode | u64::from(moves.move_to(ply).0)));
            }
            KeySource::Material => material_keys::append(&moves, ranges, keys),
        }
    }

    /// Appends the keys of a chunk that [`KeySource::append_by_moves`] has left out or kept back.
    #[inline(always)]
    fn finish(&mut self, chunk: &[PlyRange], keys: &mut Vec<u64>) {
        match self {
            KeySource::Game(of_games) => {
                for PlyRange { index, plies, .. } in chunk {
                    keys.resize(keys.len() + plies.len(), of_games[*index]);
                }
            }
            KeySource::Category(builder) => keys.extend(builder.drain_categories().map(u64::from)),
            _ => {}
        }
    }
}

/// Returns the keys of a column of `games` by the index in the morsel, for the games of `ranges`.
fn game_keys(morsel: &Morsel, column: GameColumn, ranges: &[PlyRange]) -> Result<Vec<u64>> {
    let mut indices: Vec<u16> = ranges.iter().map(|range| range.index as u16).collect();
    indices.dedup();
    let mut keys = vec![0; morsel.len()];
    for (&index, key) in indices.iter().zip(games::keys(morsel, column, &indices)?) {
        keys[usize::from(index)] = key;
    }
    Ok(keys)
}

/// One column's part of the packed keys.
struct KeyField {
    source: KeySource,
    /// The column's keys for the current chunk.
    keys: Vec<u64>,
    /// The greatest key that the column's bits hold. A key for NULL that is greater becomes this one, which no value has.
    greatest: u64,
    /// The numbering that shortens the column's keys, if they are too long to be packed.
    own_numbering: Option<Numbering>,
    /// The numbering that shortens the packed keys of the earlier columns, if those leave no room for this one.
    earlier_numbering: Option<Numbering>,
    /// The position of the field's lowest bit.
    shift: u32,
}

/// The numberer of the rows of one morsel.
pub struct RowKeys<'a> {
    morsel: &'a Morsel,
    /// The moves, or `None` if no column needs them.
    moves: Option<MorselMoves<'a>>,
    fields: Vec<KeyField>,
    packed: Vec<u64>,
    numbering: Numbering,
}

impl<'a> RowKeys<'a> {
    /// Prepares to number the rows of `ranges`, of which there are `rows`.
    pub fn new(
        morsel: &'a Morsel,
        columns: &[Column],
        ranges: &[PlyRange],
        rows: usize,
    ) -> Result<RowKeys<'a>> {
        let (mut fields, mut packed_bits) = (Vec::new(), 0);
        for &column in columns {
            let (source, mut bits) = KeySource::new(morsel, column, ranges)?;
            let greatest = u64::MAX >> (u64::BITS - bits);
            let (mut own_numbering, mut earlier_numbering) = (None, None);
            if columns.len() > 1 && NUMBER_BITS + bits > u64::BITS {
                own_numbering = Some(Numbering::new(bits, rows));
                bits = NUMBER_BITS;
            }
            if packed_bits + bits > u64::BITS {
                earlier_numbering = Some(Numbering::new(packed_bits, rows));
                packed_bits = NUMBER_BITS;
            }
            let (keys, shift) = (Vec::new(), packed_bits);
            fields.push(KeyField { source, keys, greatest, own_numbering, earlier_numbering, shift });
            packed_bits += bits;
        }
        let needs_moves = columns.iter().any(|column| column.game_column().is_none());
        let moves = needs_moves.then(|| moves_for(morsel, columns)).transpose()?;
        Ok(RowKeys {
            morsel,
            moves,
            fields,
            packed: Vec::new(),
            numbering: Numbering::new(packed_bits, rows),
        })
    }

    /// Returns the number of each row of a chunk. A row that is like none before it gets the next unused number.
    pub fn number_rows(&mut self, chunk: &[PlyRange]) -> Result<&[u64]> {
        VectorLevel::best().run(
            #[inline(always)]
            || self.pack(chunk),
        )?;
        self.numbering.replace(&mut self.packed);
        Ok(&self.packed)
    }

    /// Fills `packed` with the keys of a chunk.
    #[inline(always)]
    fn pack(&mut self, chunk: &[PlyRange]) -> Result<()> {
        if let Some(moves) = &self.moves {
            let mut buffer = Vec::new();
            for of_game in chunk.chunk_by(|a, b| a.index == b.index) {
                let index = of_game[0].index;
                let mut rows =
                    PlyRows::new(self.morsel.id(index), moves.get(index)?, span(of_game), &mut buffer);
                for field in &mut self.fields {
                    field.source.append_by_moves(&mut rows, of_game, &mut field.keys);
                }
            }
        }
        self.packed.clear();
        self.packed.resize(chunk.iter().map(|range| range.plies.len()).sum(), 0);
        for field in &mut self.fields {
            field.source.finish(chunk, &mut field.keys);
            if let Some(numbering) = &mut field.own_numbering {
                numbering.replace(&mut field.keys);
            }
            if let Some(numbering) = &mut field.earlier_numbering {
                numbering.replace(&mut self.packed);
            }
            let (greatest, shift) = (field.greatest, field.shift);
            for (packed, &key) in self.packed.iter_mut().zip(&field.keys) {
                *packed |= key.min(greatest) << shift;
            }
            field.keys.clear();
        }
        Ok(())
    }
}
