//! Counts how often the chosen pieces stand on each square, over a selection of positions.
//!
//! Only the squares of the pieces matter, so the games are replayed by a plain XOR of the move words, without the rest
//! of the game state. Morsels are counted in parallel, and their counts are added up.

use std::sync::Arc;

use arrow::array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use plyscan_engine::chess::{PieceSet, Sidecars};
use plyscan_engine::language::{Expr, Query};
use shakmaty::{Bitboard, Square};

use crate::Result;
use crate::corpus::{Corpus, Morsel};
use crate::scan::{FoundGames, PlyFilter, Scan, Stretch};

/// The number of positions in which each square is occupied by one of the chosen pieces.
#[derive(Clone, Debug, PartialEq)]
pub struct Heatmap {
    pub games: u64,
    pub positions: u64,
    /// For each square, the number of positions in which one of the pieces stands there.
    pub counts: [u64; 64],
}

impl Default for Heatmap {
    fn default() -> Heatmap {
        Heatmap { games: 0, positions: 0, counts: [0; 64] }
    }
}

impl Heatmap {
    /// Counts over the positions at which `filter` holds.
    pub fn from_filter(corpus: &Corpus, pieces: PieceSet, filter: Expr) -> Result<Heatmap> {
        let (scan, plies) = PlyFilter::split(corpus, filter);
        Heatmap::from_plies(&scan, &plies, pieces)
    }

    /// Counts over the plies that show why `games` match the query. If no single ply shows that, it counts over all
    /// their plies.
    pub fn from_matches(
        corpus: &Corpus,
        pieces: PieceSet,
        query: &Query,
        games: FoundGames,
    ) -> Result<Heatmap> {
        let (mut scan, plies) =
            PlyFilter::split(corpus, query.of_games().witness().unwrap_or(Expr::Constant(true)));
        scan.add_filter(Arc::new(games));
        Heatmap::from_plies(&scan, &plies, pieces)
    }

    fn from_plies(scan: &Scan, plies: &PlyFilter, pieces: PieceSet) -> Result<Heatmap> {
        scan.fold(
            |selection| count_in_morsel(&selection.morsel, &plies.stretches(&selection)?, pieces),
            Heatmap::merged,
        )
    }

    /// Returns the share of the positions, from 0 to 1, in which one of the pieces stands on the square.
    pub fn share(&self, square: Square) -> f64 {
        self.counts[square as usize] as f64 / self.positions.max(1) as f64
    }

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

/// Counts over the given runs of plies, which must be grouped by game and ascending within each game.
fn count_in_morsel(morsel: &Morsel, stretches: &[Stretch], pieces: PieceSet) -> Result<Heatmap> {
    let (morsel_moves, mut heatmap) = (morsel.scores(Sidecars::NONE)?, Heatmap::default());
    for of_game in stretches.chunk_by(|a, b| a.index == b.index) {
        heatmap.games += 1;
        let game_moves = morsel_moves.get(of_game[0].index)?;
        let (mut planes, mut ply) = (game_moves.start.planes, 0);
        // Most moves leave these pieces where they are, so equal sets are counted together.
        let (mut same, mut repeats) = (Bitboard::EMPTY, 0);
        for wanted in of_game.iter().flat_map(|stretch| stretch.plies.clone()) {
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
    }
    Ok(heatmap)
}
