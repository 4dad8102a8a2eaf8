//! This module runs the king-attack study, which tests whether the change in a feature vector reveals that a move is
//! illegal.
//!
//! A channel is one way to encode the attack on a king as a vector. The study samples positions, plays every
//! pseudo-legal move, and takes the cosine between each channel's vectors before and after the move. It then correlates
//! those cosines with whether the move leaves the king attacked. It does the same for each irrep (irreducible
//! representation) of D4, the symmetry group of the board.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use arrow::array::{ArrayRef, BooleanArray, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray};
use plyscan_engine::chess::{GameId, MoveParts, Sidecars, State, role_name};
use plyscan_engine::measures::king_attack::{DEFAULT_EIGENSPACES, IRREPS, KingAttack};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rayon::prelude::*;
use shakmaty::CastlingMode;

use super::statistics::{cosine, mean, pearson, spearman, squared_length};
use crate::Result;
use crate::corpus::Corpus;

pub const CHANNELS: [&str; 3] = ["laplacian", "d4", "rays"];
/// The index of the baseline channel, which the others must beat.
pub const RAYS: usize = 2;
/// The choices of the king that the vector after the move describes. The vector before the move always describes the
/// mover's king.
pub const VIEWS: [&str; 2] = ["side_to_move", "mover"];
/// The subsets of the moves for which correlations are reported.
pub const SLICES: [&str; 9] =
    ["all", "pawn", "knight", "bishop", "rook", "queen", "king", "captures", "quiet"];

/// The number of vectors for a position: one for each channel, followed by one for each irrep.
const VECTORS: usize = CHANNELS.len() + IRREPS.len();

struct Sample {
    game: GameId,
    ply: usize,
    state: State,
}

/// One pseudo-legal move.
struct Row {
    sample: usize,
    parts: MoveParts,
    illegal: bool,
    cosines: [[f64; VECTORS]; VIEWS.len()],
}

/// The sampled positions, and the cosines of all their pseudo-legal moves.
pub struct Study {
    samples: Vec<Sample>,
    rows: Vec<Row>,
}

fn vectors(attack: KingAttack) -> [Vec<f64>; VECTORS] {
    let d4 = attack.d4();
    let [a1, a2, b1, b2, e] = d4.map(Vec::from);
    let (laplacian, rays) = (attack.laplacian(DEFAULT_EIGENSPACES), attack.rays().to_vec());
    [laplacian, d4.as_flattened().to_vec(), rays, a1, a2, b1, b2, e]
}

fn on_mover(state: &State) -> KingAttack {
    KingAttack { planes: state.planes, defender: state.turn }
}

impl Study {
    /// Runs the study on positions that are drawn uniformly, without replacement, from all plies of the corpus.
    pub fn run(corpus: &Corpus, positions: usize, seed: u64) -> Result<Study> {
        let samples = sample(corpus, positions, seed)?;
        let rows = samples.par_iter().enumerate().flat_map_iter(|(sample, Sample { state, .. })| {
            let before = vectors(on_mover(state));
            state.pseudo_legal_moves().into_iter().map(move |parts| {
                let planes = state.planes ^ *parts.word().delta();
                let cosines = [!state.turn, state.turn].map(|defender| {
                    let after = vectors(KingAttack { planes, defender });
                    std::array::from_fn(|vector| cosine(&before[vector], &after[vector]))
                });
                Row { sample, parts, illegal: planes.in_check(state.turn), cosines }
            })
        });
        Ok(Study { rows: rows.collect(), samples })
    }

    pub fn positions(&self) -> usize {
        self.samples.len()
    }

    fn slice<'a>(&'a self, slice: &'a str) -> impl Iterator<Item = &'a Row> {
        self.rows.iter().filter(move |row| match slice {
            "all" => true,
            "captures" => row.parts.captured.is_some(),
            "quiet" => row.parts.captured.is_none(),
            role => role_name(row.parts.role) == role,
        })
    }

    /// Returns the number of moves in a slice, and how many of them are illegal.
    pub fn size(&self, slice: &str) -> (usize, usize) {
        (self.slice(slice).count(), self.slice(slice).filter(|row| row.illegal).count())
    }

    fn cosines(&self, view: usize, vector: usize, slice: &str) -> Vec<f64> {
        self.slice(slice).map(|row| row.cosines[view][vector]).collect()
    }

    /// Returns Spearman's rho between a cosine and illegality. `vector` indexes the channels, followed by the irreps.
    pub fn rho(&self, view: usize, vector: usize, slice: &str) -> Option<f64> {
        let illegal: Vec<f64> = self.slice(slice).map(|row| f64::from(row.illegal)).collect();
        spearman(&self.cosines(view, vector, slice), &illegal)
    }

    /// Returns the largest absolute value of a channel's rho in any slice.
    pub fn largest_rho(&self, view: usize, channel: usize) -> Option<f64> {
        SLICES.iter().filter_map(|slice| self.rho(view, channel, slice)).map(f64::abs).reduce(f64::max)
    }

    /// Returns Pearson's correlation between the cosines of two channels.
    pub fn correlation(&self, view: usize, a: usize, b: usize) -> Option<f64> {
        pearson(&self.cosines(view, a, "all"), &self.cosines(view, b, "all"))
    }

    fn attacks(&self, only_checks: bool) -> impl Iterator<Item = KingAttack> {
        self.samples
            .iter()
            .map(|sample| on_mover(&sample.state))
            .filter(move |attack| !only_checks || attack.planes.in_check(attack.defender))
    }

    /// Returns the mean variance that the Laplacian channel explains, over all sampled positions or over those in
    /// check.
    pub fn laplacian_variance(&self, only_checks: bool) -> Option<f64> {
        let variance = |attack: KingAttack| squared_length(&attack.laplacian(DEFAULT_EIGENSPACES));
        mean(&self.attacks(only_checks).map(variance).collect::<Vec<_>>())
    }

    /// Returns the mean share that one irrep has in the squared length of the D4 vector.
    pub fn irrep_variance(&self, irrep: usize) -> Option<f64> {
        let shares = self
            .attacks(false)
            .map(|attack| attack.d4())
            .map(|d4| squared_length(&d4[irrep]) / squared_length(d4.as_flattened()));
        mean(&shares.filter(|share| share.is_finite()).collect::<Vec<_>>())
    }

    /// Measures the mean time to compute a channel, in microseconds, over all sampled positions or over those in check.
    pub fn time(&self, channel: usize, only_checks: bool) -> Option<f64> {
        let attacks: Vec<_> = self.attacks(only_checks).collect();
        let started = Instant::now();
        for attack in attacks.iter() {
            match channel {
                0 => drop(black_box(attack.laplacian(DEFAULT_EIGENSPACES))),
                1 => _ = black_box(attack.d4()),
                _ => _ = black_box(attack.rays()),
            };
        }
        (!attacks.is_empty()).then(|| started.elapsed().as_secs_f64() * 1e6 / attacks.len() as f64)
    }

    /// Returns one batch for each view, with a row for each move.
    pub fn batches(&self) -> Result<Vec<RecordBatch>> {
        let samples = || self.rows.iter().map(|row| &self.samples[row.sample]);
        let text = |text: &dyn Fn(&Row) -> String| -> ArrayRef {
            Arc::new(StringArray::from_iter_values(self.rows.iter().map(text)))
        };
        let flag = |flag: fn(&Row) -> bool| -> ArrayRef {
            Arc::new(self.rows.iter().map(|row| Some(flag(row))).collect::<BooleanArray>())
        };
        let batch = |(view, name): (usize, &str)| {
            let columns: [(&str, ArrayRef); 8] = [
                ("view", text(&|_| name.to_owned())),
                ("game_id", Arc::new(samples().map(|sample| sample.game.0 as i64).collect::<Int64Array>())),
                ("ply", Arc::new(samples().map(|sample| sample.ply as i32).collect::<Int32Array>())),
                ("fen", text(&|row| self.samples[row.sample].state.fen())),
                ("uci", text(&|row| row.parts.uci(CastlingMode::Standard))),
                ("piece", text(&|row| role_name(row.parts.role).to_owned())),
                ("capture", flag(|row| row.parts.captured.is_some())),
                ("king_attacked", flag(|row| row.illegal)),
            ];
            let mut columns = columns.map(|(name, array)| (name.to_owned(), array)).to_vec();
            for (vector, name) in CHANNELS.iter().chain(&IRREPS).enumerate() {
                let cosines = Float64Array::from(self.cosines(view, vector, "all"));
                columns.push((format!("cos_{}", name.to_lowercase()), Arc::new(cosines)));
            }
            Ok(RecordBatch::try_from_iter(columns)?)
        };
        VIEWS.into_iter().enumerate().map(batch).collect()
    }
}

fn sample(corpus: &Corpus, wanted: usize, seed: u64) -> Result<Vec<Sample>> {
    let all = (corpus.games() + corpus.half_moves()) as usize;
    let mut drawn =
        rand::seq::index::sample(&mut StdRng::seed_from_u64(seed), all, wanted.min(all)).into_vec();
    drawn.sort_unstable();
    let (mut drawn, mut first, mut samples) = (drawn.into_iter().peekable(), 0, Vec::new());
    for morsel in corpus.morsels() {
        let morsel = corpus.morsel(morsel)?;
        let morsel_moves = morsel.moves(Sidecars::NONE)?;
        for index in 0..morsel.len() {
            let end = first + morsel_moves.positions(index);
            while let Some(ply) = drawn.next_if(|&number| number < end).map(|number| number - first) {
                if let Some(state) = morsel_moves.get(index)?.state_at(ply) {
                    samples.push(Sample { game: morsel.id(index), ply, state });
                }
            }
            first = end;
        }
    }
    Ok(samples)
}
