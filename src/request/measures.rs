//! This module runs the two research measures that SQL cannot: the Paradox search of a game tree, and the king-attack
//! study.
//!
//! The inner types of both measures are not promised, so their results leave this file as text, JSON or Arrow batches.

use arrow::array::RecordBatch;
use plyscan_engine::chess::State;
use plyscan_engine::measures::paradox::{Constants, SearchNode, SearchRequest, search};
use plyscan_engine::pgn;
use plyscan_store::analysis::study::Study;
use plyscan_store::output::{paradox, study};

use super::RequestError;
use crate::{Corpus, Result};

/// A search with the Paradox evaluation, as `plyscan paradox` runs it. Start from [`Default`] and set the fields that
/// you need.
///
/// ```
/// let mut request = plyscan::ParadoxRequest::default();
/// request.depth = 2;
/// assert!(request.text("6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1")?.contains("Ra8#"));
/// # Ok::<(), plyscan::Error>(())
/// ```
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ParadoxRequest {
    /// The depth in plies.
    pub depth: usize,
    /// Put the whole tree into the JSON, with its receipts and blocked branches.
    pub tree: bool,
    /// The lines to search although they are blocked. Where one ends in a receipt, that is resolved.
    pub reopen: Vec<String>,
    /// The firewall blocks a branch whose entropy is above this.
    pub cutoff: f64,
    /// Damp a score that the transposition table contradicts.
    pub adjust: bool,
}

impl Default for ParadoxRequest {
    fn default() -> ParadoxRequest {
        let cutoff = Constants::default().entropy_cutoff;
        ParadoxRequest { depth: 3, tree: false, reopen: Vec::new(), cutoff, adjust: true }
    }
}

impl ParadoxRequest {
    /// Searches a position, and returns its score, its entropy, the best line and the number of nodes as text.
    pub fn text(&self, fen: &str) -> Result<String> {
        let (start, root, nodes) = self.search(fen)?;
        Ok(paradox::text(&start, &root, nodes))
    }

    /// Searches a position, and returns a JSON object with its `fen`, `score`, `entropy`, `line` and `nodes`, and with
    /// the `tree` if that is asked for.
    pub fn json(&self, fen: &str) -> Result<String> {
        let (start, root, nodes) = self.search(fen)?;
        Ok(paradox::json(&start, &root, nodes, self.tree))
    }

    /// Returns the position, the root of its tree, and the number of nodes that were searched.
    fn search(&self, fen: &str) -> Result<(State, SearchNode, usize)> {
        let start = State::from_fen(fen)?;
        let position = start.to_chess().ok_or(RequestError::IllegalPosition)?;
        let lines = self.reopen.iter().map(|moves| pgn::read_line(moves, &start));
        let reopened = lines.collect::<Result<_, _>>().map_err(RequestError::Reopen)?;
        let constants =
            Constants { entropy_cutoff: self.cutoff, table_adjusts: self.adjust, ..Default::default() };
        let request = SearchRequest { depth: self.depth, constants, keep_tree: self.tree, reopened };
        let (root, nodes) = search(&position, &request)?;
        Ok((start, root, nodes))
    }
}

/// The study of the king-attack encoder, as `plyscan king-attack` runs it.
///
/// ```
/// # let sample = std::fs::read_to_string("data/sample.pgn").unwrap();
/// # let (_folder, corpus) = plyscan_store::testing::compile_text(&sample, &Default::default());
/// let study = plyscan::KingAttackStudy::run(&corpus, 20, 0)?;
/// assert!(study.summary().starts_with("20 positions"));
/// # Ok::<(), plyscan::Error>(())
/// ```
pub struct KingAttackStudy(Study);

impl KingAttackStudy {
    /// The most positions that a study takes.
    pub const MAX_SAMPLE: usize = 200_000;

    /// Runs the study on `sample` positions of the corpus. The same seed draws the same positions.
    pub fn run(corpus: &Corpus, sample: usize, seed: u64) -> Result<KingAttackStudy> {
        if !(1..=KingAttackStudy::MAX_SAMPLE).contains(&sample) {
            return Err(RequestError::SampleSize(KingAttackStudy::MAX_SAMPLE).into());
        }
        Study::run(corpus, sample, seed).map(KingAttackStudy)
    }

    /// Returns the tables and the verdicts as text.
    pub fn summary(&self) -> String {
        study::text(&self.0)
    }

    /// Returns one batch for each view, with a row for each pseudo-legal move.
    pub fn rows(&self) -> Result<Vec<RecordBatch>> {
        self.0.batches()
    }
}
