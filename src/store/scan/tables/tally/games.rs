//! This module tallies the rows of `games` over several morsels of a segment.
//!
//! A morsel has few games for each player, so a tally of one morsel would merge little. The keys of `games` are the ids of
//! the players and the fields of the headers, which mean the same in the whole segment.

use plyscan_engine::chess::{Date, HeaderField};

use super::numbering::{Numbering, bits_for};
use crate::Result;
use crate::columns::{GameColumn, HeaderColumn};
use crate::corpus::{MORSEL_GAMES, Morsel};
use crate::scan::Selection;

/// The most morsels in one tally, which bounds its memory.
pub const MOST_MORSELS: usize = 32;

/// The games that stand for all selected games.
#[derive(Default)]
pub struct GameTally {
    /// Each morsel that has such games, with their ascending indices.
    pub games: Vec<(Morsel, Vec<usize>)>,
    /// For each of those games, this holds the number of games that it stands for.
    pub counts: Vec<u32>,
}

impl GameTally {
    /// Tallies at most [`MOST_MORSELS`] selections of one segment, by columns that `can_tally` accepts.
    pub fn new(selections: Vec<Selection>, columns: &[GameColumn]) -> Result<GameTally> {
        let mut tally = GameTally::default();
        let Some(first) = selections.first() else { return Ok(tally) };
        let rows = selections.iter().map(|selection| selection.games.count()).sum();
        // Each column's keys are joined with the numbers of the columns before it, and numbered again.
        let (mut steps, mut earlier_bits) = (Vec::new(), 0);
        for &column in columns {
            let bits = key_bits(&first.morsel, column)?;
            steps.push((column, bits, Numbering::new(earlier_bits + bits, rows)));
            earlier_bits = (earlier_bits + bits).min(bits_for((MOST_MORSELS * MORSEL_GAMES) as u64));
        }
        for Selection { morsel, games, .. } in
            selections.into_iter().filter(|selection| selection.games.any())
        {
            let indices = Morsel::indices_of(&games);
            let mut numbers = vec![0; indices.len()];
            for (column, bits, numbering) in &mut steps {
                let greatest = (1 << *bits) - 1;
                for (number, key) in numbers.iter_mut().zip(keys(&morsel, *column, &indices)?) {
                    *number = *number << *bits | key.min(greatest);
                }
                numbering.replace(&mut numbers);
            }
            tally.add(morsel, &indices, &numbers);
        }
        Ok(tally)
    }

    /// Counts some games. Equal rows have the same number, and a new row has the next unused one.
    fn add(&mut self, morsel: Morsel, indices: &[u16], numbers: &[u64]) {
        let (mut distinct, mut new) = (self.counts.len(), vec![0; indices.len() + 1]);
        let known = distinct;
        self.counts.resize(known + indices.len(), 0);
        // New rows cannot be predicted. So every game is recorded, and only a new one keeps its place.
        for (&index, &number) in indices.iter().zip(numbers) {
            self.counts[number as usize] += 1;
            new[distinct - known] = index.into();
            distinct += usize::from(number as usize == distinct);
        }
        self.counts.truncate(distinct);
        new.truncate(distinct - known);
        if !new.is_empty() {
            self.games.push((morsel, new));
        }
    }
}

/// Returns the number of bits that hold a column's [`keys`] in the morsel's segment, and one more key for a value that
/// only a damaged header has.
fn key_bits(morsel: &Morsel, column: GameColumn) -> Result<u32> {
    let values = match column {
        GameColumn::Player(_) => morsel.segment().players()?.id_count() as u64,
        GameColumn::Header(header) if !header.categories().is_empty() => header.categories().len() as u64,
        _ => 1 << u32::BITS,
    };
    Ok(bits_for(values + 1))
}

/// Returns the keys of a player's name or a header field for some games. NULL has the key 0.
pub fn keys(morsel: &Morsel, column: GameColumn, indices: &[u16]) -> Result<Vec<u64>> {
    const UNKNOWN: i64 = i64::MIN;
    // No column shows more than 32 bits of its field.
    let of_field = |field: HeaderField| -> Result<_> {
        Ok(morsel
            .values_at(field, indices, UNKNOWN)?
            .into_iter()
            .map(|value| (value != UNKNOWN).then_some(value as u32)))
    };
    let key = |value: Option<u32>| value.map_or(0, |value| u64::from(value) + 1);
    Ok(match column {
        GameColumn::Player(color) => {
            let ids = morsel.player_ids(color)?;
            indices.iter().map(|&index| ids[usize::from(index)].into()).collect()
        }
        GameColumn::Header(HeaderColumn::Year) => {
            of_field(HeaderField::Date)?.map(|date| key(date.and_then(|date| Date(date).year()))).collect()
        }
        GameColumn::Header(header) => of_field(header.field())?.map(key).collect(),
        // In any other column, only the rows of one game are known to be equal.
        _ => indices.iter().map(|&index| index.into()).collect(),
    })
}
