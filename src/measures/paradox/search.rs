//! Alpha-beta search that keeps what it did not search as receipts and blocked branches.

use foldhash::HashMap;
use shakmaty::zobrist::Zobrist128;
use shakmaty::{Chess, EnPassantMode, Position};

use super::evaluation::Survey;
use super::operators::{self, Blockage, Constants, Evaluation, MATE};
use crate::chess::{MoveWord, State};
use crate::error::Invalid;

pub const MAX_DEPTH: usize = 12;
/// Positions looked at.
pub const MAX_NODES: usize = 20_000_000;
/// The same, where the tree is kept.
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
    /// Otherwise only the best line is kept.
    pub keep_tree: bool,
    /// Lines that no firewall blocks. Where one ends in a receipt, that is searched `depth` plies more.
    pub reopened: Vec<Vec<MoveWord>>,
}

#[derive(Clone, Debug)]
pub struct SearchNode {
    pub last_move: MoveWord,
    pub value: Evaluation,
    pub entropy: f64,
    /// The value is only known to be no better than one that is preferred further up.
    pub is_bound: bool,
    /// The best comes first, if it has a worth.
    pub branches: Vec<SearchNode>,
}

impl SearchNode {
    /// The nodes of the line that supports the value, after this one.
    pub fn trajectory(&self) -> impl Iterator<Item = &SearchNode> {
        std::iter::successors(Some(self), |node| {
            node.branches.first().filter(|best| best.value.worth().is_some())
        })
        .skip(1)
    }
}

/// Gives the root, and the number of positions looked at.
pub fn search(position: &Chess, request: &SearchRequest) -> Result<(SearchNode, usize), SearchTooLarge> {
    if request.depth > MAX_DEPTH || request.reopened.iter().any(|line| line.len() > MAX_DEPTH) {
        return Err(SearchTooLarge::Depth);
    }
    let mut search =
        Search { request, table: HashMap::default(), keys: Vec::new(), line: Vec::new(), nodes: 1 };
    let root = search.visit(position, Survey::of(position), request.depth, WHOLE)?;
    Ok((root, search.nodes))
}

/// Alpha and beta, from White's side.
type AlphaBeta = (f64, f64);
const WHOLE: AlphaBeta = (-2.0 * MATE, 2.0 * MATE);

struct Remembered {
    score: f64,
    /// What an exact score also depends on: plies from the root, depth, and the positions that
    /// could be repeated.
    context: Option<(usize, usize, u128)>,
    line: Vec<SearchNode>,
}

struct Search<'a> {
    request: &'a SearchRequest,
    table: HashMap<u128, Remembered>,
    /// The positions before the present one, and the moves to it.
    keys: Vec<u128>,
    line: Vec<MoveWord>,
    nodes: usize,
}

impl Search<'_> {
    fn is_reopened(&self) -> bool {
        self.request.reopened.iter().any(|line| line.starts_with(&self.line))
    }

    fn node(&self, value: Evaluation, survey: Survey) -> SearchNode {
        let last_move = self.line.last().copied().unwrap_or(MoveWord::NONE);
        SearchNode { last_move, value, entropy: survey.entropy, is_bound: false, branches: Vec::new() }
    }

    fn static_score(&self, position: &Chess, survey: Survey, key: u128) -> f64 {
        let constants = &self.request.constants;
        let remembered = if constants.table_adjusts { self.table.get(&key) } else { None };
        survey.static_score(position, remembered.map(|known| known.score), constants)
    }

    fn visit(
        &mut self,
        position: &Chess,
        survey: Survey,
        mut depth: usize,
        window: AlphaBeta,
    ) -> Result<SearchNode, SearchTooLarge> {
        if let Some(ending) = survey.ending(position, self.line.len()) {
            return Ok(self.node(ending, survey));
        }
        let key = position.zobrist_hash::<Zobrist128>(EnPassantMode::Legal).0;
        if self.keys.contains(&key) {
            return Ok(self.node(Evaluation::Finite(operators::novikov(0.0, true, None)), survey));
        }
        let is_reopened = self.is_reopened();
        if depth == 0 && is_reopened {
            depth = if self.request.reopened.contains(&self.line) { self.request.depth.max(1) } else { 1 };
        } else if depth == 0 {
            let receipt = Evaluation::Receipt {
                state: State::of(position),
                entropy: survey.entropy,
                score: self.static_score(position, survey, key),
            };
            return Ok(self.node(receipt, survey));
        }
        let repeatable =
            self.keys.iter().rev().take(position.halfmoves() as usize).fold(0, |all, key| all ^ key);
        let context = if is_reopened { None } else { Some((self.line.len(), depth, repeatable)) };
        if let Some(known) =
            self.table.get(&key).filter(|known| context.is_some() && known.context == context)
        {
            return Ok(SearchNode {
                branches: known.line.clone(),
                ..self.node(Evaluation::Finite(known.score), survey)
            });
        }
        if survey.entropy > self.request.constants.entropy_cutoff && !self.line.is_empty() && !is_reopened {
            return Ok(self.node(Evaluation::Blocked(Blockage::Entropy), survey));
        }

        let window = if is_reopened { WHOLE } else { window };
        self.keys.push(key);
        let branches = self.branches(position, depth, window);
        self.keys.pop();
        let branches = branches?;
        let Some(score) = branches.first().and_then(|best| best.value.worth()) else {
            let value = Evaluation::Uncertain {
                mean: self.static_score(position, survey, key),
                entropy: survey.entropy,
            };
            return Ok(SearchNode { branches, ..self.node(value, survey) });
        };
        let node = SearchNode {
            is_bound: score <= window.0 || score >= window.1,
            branches,
            ..self.node(Evaluation::Finite(score), survey)
        };
        if !node.is_bound {
            self.table.insert(key, Remembered { score, context, line: best_line(&node) });
        }
        Ok(node)
    }

    /// With the best first.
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
            (MoveWord::of(mover, m), Survey::of(&after), after)
        };
        let mut children: Vec<_> = moves.iter().map(child).collect();
        children.sort_by(|a, b| a.1.entropy.total_cmp(&b.1.entropy));

        let (mut branches, mut best) = (Vec::new(), None::<f64>);
        for (word, survey, after) in children {
            self.line.push(word);
            let branch = match alpha < beta {
                true => self.visit(&after, survey, depth - 1, (alpha, beta)),
                false => Ok(self.node(Evaluation::Blocked(Blockage::CannotBeatBest), survey)),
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

/// The node's best branch without any other, or nothing.
fn best_line(node: &SearchNode) -> Vec<SearchNode> {
    node.trajectory().take(1).map(|best| SearchNode { branches: best_line(best), ..*best }).collect()
}
