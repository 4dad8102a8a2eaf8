//! This module counts how often the chosen pieces stand on each square, over a selection of positions.
//!
//! Only the squares of the pieces matter, so the games are replayed by a plain XOR of the move words, without the rest
//! of the game state. Morsels are counted in parallel, and their counts are added up.

#![warn(missing_docs)]

use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use plyscan_engine::chess::{LineCursor, PieceSet, Sidecars};
use plyscan_engine::language::{LineWitness, Query};
use shakmaty::{Bitboard, Square};

use crate::Result;
use crate::corpus::{Corpus, Morsel};
use crate::scan::{FoundGames, PlyFilter, PlyRange, ShownBy};

/// The number of positions in which each square is occupied by one of the chosen pieces.
///
/// ```
/// # use plyscan_store as plyscan;
/// # let (_folder, corpus) = plyscan::testing::compile_text("1. Nf3 d5 *", &Default::default());
/// let knights = corpus.heatmap("N", None)?;
/// let [b1, g1] = [knights.counts[1], knights.counts[6]];
/// assert_eq!((knights.positions, b1, g1), (3, 3, 1));
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heatmap {
    /// The number of games from which the positions come.
    pub games: u64,
    /// The number of positions that were counted.
    pub positions: u64,
    /// For each square from a1, b1 and so on to h8, this holds the number of positions in which one of the pieces
    /// stands there.
    pub counts: [u64; 64],
}

impl Default for Heatmap {
    fn default() -> Heatmap {
        Heatmap { games: 0, positions: 0, counts: [0; 64] }
    }
}

impl Corpus {
    /// Counts where `pieces` stand in the positions at which `filter` holds, or in all positions. The pieces are FEN
    /// letters, such as `N` for White's knights or `nb` for Black's minor pieces. If the filter is
    /// [in any line](Query::in_any_line), the positions of the variations count too, each once.
    pub fn heatmap(&self, pieces: &str, filter: Option<&Query>) -> Result<Heatmap> {
        let query = filter.cloned().unwrap_or_default();
        let positions = if query.is_in_any_line() {
            ShownBy::AnyLine(LineWitness { condition: query.into_ply_expr(), shows_ply: true })
        } else {
            ShownBy::MainLine(query.into_ply_expr())
        };
        self.heatmap_among(pieces, positions, None)
    }

    /// Counts over the positions at which a condition holds. If `games` is given, only those games are looked at.
    #[doc(hidden)]
    pub fn heatmap_among(
        &self,
        pieces: &str,
        positions: ShownBy,
        games: Option<FoundGames>,
    ) -> Result<Heatmap> {
        let pieces = PieceSet::from_letters(pieces)?;
        let (mut scan, plies) = match positions {
            ShownBy::MainLine(condition) => PlyFilter::split(self, condition),
            ShownBy::AnyLine(LineWitness { condition, .. }) => PlyFilter::split_for_nodes(self, condition),
        };
        if let Some(games) = games {
            scan.add_filter(Arc::new(games));
        }
        scan.fold(
            |selection| count_in_morsel(&selection.morsel, &plies.ranges(&selection)?, pieces),
            Heatmap::merged,
        )
    }
}

impl Heatmap {
    /// Returns the share of the positions, from 0 to 1, in which one of the pieces stands on the square.
    #[doc(hidden)]
    pub fn share(&self, square: Square) -> f64 {
        self.counts[square as usize] as f64 / self.positions.max(1) as f64
    }

    /// Returns a row for each square, with the columns `square`, `positions` and `share`.
    pub fn table(&self) -> Result<RecordBatch> {
        let columns: [(&str, ArrayRef); 3] = [
            ("square", Arc::new(StringArray::from_iter_values(Square::ALL.map(|square| square.to_string())))),
            ("positions", Arc::new(Int64Array::from_iter_values(self.counts.map(|count| count as i64)))),
            ("share", Arc::new(Float64Array::from_iter_values(Square::ALL.map(|square| self.share(square))))),
        ];
        Ok(RecordBatch::try_from_iter(columns)?)
    }

    fn merged(mut self, other: Heatmap) -> Heatmap {
        self.games += other.games;
        self.positions += other.positions;
        for (count, more) in self.counts.iter_mut().zip(other.counts) {
            *count += more;
        }
        self
    }

    fn add(&mut self, squares: Bitboard, positions: u64) {
        self.positions += positions;
        for square in squares {
            self.counts[square as usize] += positions;
        }
    }
}

/// Counts over the given runs of plies, which must be ordered by game, line and ply.
fn count_in_morsel(morsel: &Morsel, ranges: &[PlyRange], pieces: PieceSet) -> Result<Heatmap> {
    let (trees, mut heatmap) = (morsel.trees(Sidecars::NONE)?, Heatmap::default());
    for of_game in ranges.chunk_by(|a, b| a.index == b.index) {
        heatmap.games += 1;
        let (on_main_line, in_variations) = PlyRange::split_off_variations(of_game);
        let game_moves = trees.moves.get(of_game[0].index)?;
        let (mut planes, mut ply) = (game_moves.start.planes, 0);
        // Most moves leave these pieces where they are, so equal sets are counted together.
        let (mut same, mut repeats) = (Bitboard::EMPTY, 0);
        for wanted in on_main_line.iter().flat_map(|range| range.plies.clone()) {
            for word in game_moves.words[ply..wanted].iter() {
                planes ^= *word.delta();
            }
            ply = wanted;
            let now = pieces.squares(&planes);
            if now != same {
                heatmap.add(same, repeats);
                (same, repeats) = (now, 0);
            }
            repeats += 1;
        }
        heatmap.add(same, repeats);
        if !in_variations.is_empty() {
            let tree = trees.get(of_game[0].index)?;
            let mut cursor = LineCursor::new(&tree);
            for PlyRange { line, plies, .. } in in_variations {
                cursor.go_to(*line);
                plies.clone().for_each(|ply| heatmap.add(pieces.squares(&cursor.state_at(ply).planes), 1));
            }
        }
    }
    Ok(heatmap)
}
