//! This module defines an alpha-beta search that records what it did not search.
//!
//! A position at the depth limit becomes an [`Evaluation::Receipt`], and a pruned branch becomes
//! [`Evaluation::Blocked`]. A later request can name such lines to have them searched. All scores are from White's
//! point of view, and a search that passes a limit on depth or nodes fails with [`SearchTooLarge`].

use foldhash::HashMap;
use shakmaty::zobrist::Zobrist128;
use shakmaty::{Chess, EnPassantMode, Position};

use super::evaluation::Features;
use super::operators::{self, Blockage, Constants, Evaluation, MATE};
use crate::chess::{MoveWord, State};
use crate::error::Invalid;

pub const MAX_DEPTH: usize = 12;
/// The most positions that a search may visit.
pub const MAX_NODES: usize = 20_000_000;
/// The most positions that a search may visit if it keeps the whole tree.
pub const MAX_TREE_NODES: usize = 500_000;

#[derive(Debug, thiserror::Error)]
pub enum SearchTooLarge {
    #[error("the depth is past the limit of {MAX_DEPTH} plies")]
    Depth,
    #[error("the search is past the limit of {0} positions; lower the depth")]
    Positions(usize),
}

impl Invalid for SearchTooLarge {}

#[derive(Clone, Default)]
pub struct SearchRequest {
    pub depth: usize,
    pub constants: Constants,
    /// Whether to keep the whole tree. If this is false, only the best line is kept.
    pub keep_tree: bool,
    /// The lines from the root that must not be blocked. Where one ends in a receipt, that position is searched `depth`
    /// plies more.
    pub reopened: Vec<Vec<MoveWord>>,
}

#[derive(Clone, Debug)]
pub struct SearchNode {
    pub last_move: MoveWord,
    pub value: Evaluation,
    pub entropy: f64,
    /// Whether the value is only a bound, as it lies outside the alpha-beta window.
    pub is_bound: bool,
    /// The child nodes. The best comes first, unless all are blocked.
    pub branches: Vec<SearchNode>,
}

impl SearchNode {
    /// Returns the principal variation: the nodes after this one on the line that supports its value.
    pub fn trajectory(&self) -> impl Iterator<Item = &SearchNode> {
        std::iter::successors(Some(self), |node| {
            node.branches.first().filter(|best| best.value.worth().is_some())
        })
        .skip(1)
    }
}

/// Searches a position, and returns the root with the number of positions visited.
pub fn search(position: &Chess, request: &SearchRequest) -> Result<(SearchNode, usize), SearchTooLarge> {
    if request.depth > MAX_DEPTH || request.reopened.iter().any(|line| line.len() > MAX_DEPTH) {
        return Err(SearchTooLarge::Depth);
    }
    let mut search =
        Search { request, table: HashMap::default(), keys: Vec::new(), line: Vec::new(), nodes: 1 };
    let root = search.visit(position, Features::new(position), request.depth, FULL_WINDOW)?;
    Ok((root, search.nodes))
}

/// A search window: alpha and beta, from White's point of view.
type AlphaBeta = (f64, f64);
const FULL_WINDOW: AlphaBeta = (-2.0 * MATE, 2.0 * MATE);

/// An entry of the transposition table.
struct TableEntry {
    score: f64,
    /// What an exact score depends on besides the position: the plies from the root, the depth, and the XOR of the keys
    /// of the positions that could be repeated. It is `None` on a reopened line, whose entry never replaces a search.
    context: Option<(usize, usize, u128)>,
    line: Vec<SearchNode>,
}

struct Search<'a> {
    request: &'a SearchRequest,
    table: HashMap<u128, TableEntry>,
    /// The Zobrist keys of the positions from the root up to the current one, which is excluded.
    keys: Vec<u128>,
    /// The moves from the root to the current position.
    line: Vec<MoveWord>,
    nodes: usize,
}

impl Search<'_> {
    fn is_reopened(&self) -> bool {
        self.request.reopened.iter().any(|line| line.starts_with(&self.line))
    }

    fn node(&self, value: Evaluation, features: Features) -> SearchNode {
        let last_move = self.line.last().copied().unwrap_or(MoveWord::NONE);
        SearchNode { last_move, value, entropy: features.entropy, is_bound: false, branches: Vec::new() }
    }

    fn static_score(&self, position: &Chess, features: Features, key: u128) -> f64 {
        let constants = &self.request.constants;
        let remembered = if constants.table_adjusts { self.table.get(&key) } else { None };
        features.static_score(position, remembered.map(|known| known.score), constants)
    }

    fn visit(
        &mut self,
        position: &Chess,
        features: Features,
        mut depth: usize,
        window: AlphaBeta,
    ) -> Result<SearchNode, SearchTooLarge> {
        if let Some(ending) = features.ending(position, self.line.len()) {
            return Ok(self.node(ending, features));
        }
        let key = position.zobrist_hash::<Zobrist128>(EnPassantMode::Legal).0;
        if self.keys.contains(&key) {
            return Ok(self.node(Evaluation::Finite(operators::novikov(0.0, true, None)), features));
        }
        let is_reopened = self.is_reopened();
        if depth == 0 && is_reopened {
            depth = if self.request.reopened.contains(&self.line) { self.request.depth.max(1) } else { 1 };
        } else if depth == 0 {
            let receipt = Evaluation::Receipt {
                state: State::from_chess(position),
                entropy: features.entropy,
                score: self.static_score(position, features, key),
            };
            return Ok(self.node(receipt, features));
        }
        let repeatable =
            self.keys.iter().rev().take(position.halfmoves() as usize).fold(0, |all, key| all ^ key);
        let context = if is_reopened { None } else { Some((self.line.len(), depth, repeatable)) };
        if let Some(known) =
            self.table.get(&key).filter(|known| context.is_some() && known.context == context)
        {
            return Ok(SearchNode {
                branches: known.line.clone(),
                ..self.node(Evaluation::Finite(known.score), features)
            });
        }
        if features.entropy > self.request.constants.entropy_cutoff && !self.line.is_empty() && !is_reopened {
            return Ok(self.node(Evaluation::Blocked(Blockage::Entropy), features));
        }

        let window = if is_reopened { FULL_WINDOW } else { window };
        self.keys.push(key);
        let branches = self.branches(position, depth, window);
        self.keys.pop();
        let branches = branches?;
        let Some(score) = branches.first().and_then(|best| best.value.worth()) else {
            let value = Evaluation::Uncertain {
                mean: self.static_score(position, features, key),
                entropy: features.entropy,
            };
            return Ok(SearchNode { branches, ..self.node(value, features) });
        };
        let node = SearchNode {
            is_bound: score <= window.0 || score >= window.1,
            branches,
            ..self.node(Evaluation::Finite(score), features)
        };
        if !node.is_bound {
            self.table.insert(key, TableEntry { score, context, line: best_line(&node) });
        }
        Ok(node)
    }

    /// Searches the moves of a position in ascending order of entropy, and returns their nodes with the best first.
    fn branches(
        &mut self,
        position: &Chess,
        depth: usize,
        (mut alpha, mut beta): AlphaBeta,
    ) -> Result<Vec<SearchNode>, SearchTooLarge> {
        let (mover, moves) = (position.turn(), position.legal_moves());
        self.nodes += moves.len();
        let limit = if self.request.keep_tree { MAX_TREE_NODES } else { MAX_NODES };
        if self.nodes > limit {
            return Err(SearchTooLarge::Positions(limit));
        }
        let child = |&m| {
            let mut after = position.clone();
            after.play_unchecked(m);
            (MoveWord::from_move(mover, m), Features::new(&after), after)
        };
        let mut children: Vec<_> = moves.iter().map(child).collect();
        children.sort_by(|a, b| a.1.entropy.total_cmp(&b.1.entropy));

        let (mut branches, mut best) = (Vec::new(), None::<f64>);
        for (word, features, after) in children {
            self.line.push(word);
            let branch = match alpha < beta {
                true => self.visit(&after, features, depth - 1, (alpha, beta)),
                false => Ok(self.node(Evaluation::Blocked(Blockage::CannotBeatBest), features)),
            };
            self.line.pop();
            let branch = branch?;
            let improves = |&score: &f64| best.is_none_or(|best| mover.fold_wb(score > best, score < best));
            match branch.value.worth().filter(improves) {
                Some(score) => {
                    best = Some(score);
                    (alpha, beta) = mover.fold_wb((alpha.max(score), beta), (alpha, beta.min(score)));
                    if !self.request.keep_tree {
                        branches.clear();
                    }
                    branches.insert(0, branch);
                }
                None if self.request.keep_tree => branches.push(branch),
                None => {}
            }
        }
        Ok(branches)
    }
}

/// Returns a copy of the node's principal variation as a chain of single branches. It is empty if the node has no best
/// branch.
fn best_line(node: &SearchNode) -> Vec<SearchNode> {
    node.trajectory().take(1).map(|best| SearchNode { branches: best_line(best), ..*best }).collect()
}
