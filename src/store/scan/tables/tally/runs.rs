//! This module cuts ranges of plies into runs of equal rows, for columns that seldom change during a game.
//!
//! The columns of `games` never change, the phase changes twice, and the material only at a capture or a promotion. A
//! tally of such columns then compares one row of each run, in place of every row.

use plyscan_engine::chess::Sidecars;
use plyscan_engine::cpu::VectorLevel;
use plyscan_engine::kernel::for_each_material_change;

use crate::Result;
use crate::columns::{Column, PlyColumn};
use crate::corpus::Morsel;
use crate::scan::PlyRange;

/// The first row of each run, and the number of rows in each.
#[derive(Default)]
pub struct Runs {
    pub first_rows: Vec<PlyRange>,
    pub lengths: Vec<u32>,
}

impl Runs {
    /// Returns `None` if one of the columns may change at any ply, or if each range is one row already.
    pub fn find(morsel: &Morsel, columns: &[Column], ranges: &[PlyRange]) -> Result<Option<Runs>> {
        const PHASE: Column = Column::Ply(PlyColumn::Phase);
        let seldom_changes =
            |column: &Column| column.game_column().is_some() || [PHASE, Column::Board].contains(column);
        if !columns.iter().all(seldom_changes) || ranges.iter().all(|range| range.plies.len() == 1) {
            return Ok(None);
        }
        let (by_phase, by_material) = (columns.contains(&PHASE), columns.contains(&Column::Board));
        let (morsel_moves, mut runs, mut starts) =
            (morsel.moves(Sidecars::NONE)?, Runs::default(), Vec::new());
        for PlyRange { index, plies, .. } in ranges {
            starts.clear();
            starts.push(plies.start);
            if by_material {
                let words = &morsel_moves.get(*index)?.words[plies.start..plies.end - 1];
                for_each_material_change(VectorLevel::best(), words, |at| starts.push(plies.start + at + 1));
            }
            if by_phase {
                let phases = morsel_moves.phases(*index);
                starts.extend(
                    [phases.middlegame, phases.endgame]
                        .map(usize::from)
                        .iter()
                        .filter(|ply| plies.contains(ply)),
                );
                starts.sort_unstable();
                starts.dedup();
            }
            starts.push(plies.end);
            for &[start, end] in starts.array_windows() {
                runs.first_rows.push(PlyRange::on_main_line(*index, start..start + 1));
                runs.lengths.push((end - start) as u32);
            }
        }
        Ok(Some(runs))
    }
}
