//! The lines that games play from a position, a half-move at a time.

use arrow::array::AsArray;
use foldhash::HashMap;
use rayon::prelude::*;

use super::names::NameCounts;
use super::visits::{Arrival, Seeker, TrackRecord};
use crate::Result;
use crate::background::check_cancelled;
use crate::chess::{MoveWord, Sidecars, State};
use crate::columns::GameColumn;
use crate::corpus::{Corpus, Morsel};
use crate::language::Expr;

pub struct ExploredLine {
    /// From the position that is explored.
    pub line: Vec<MoveWord>,
    pub record: TrackRecord,
    pub opening: Option<String>,
}

/// How far a tree grows.
#[derive(Clone, Copy)]
pub struct Growth {
    pub depth: usize,
    pub least_games: u64,
    /// Of the games that reach the position. A first move needs none.
    pub least_share: f64,
    /// Whether branches are named after the Opening tags of their games.
    pub by_tags: bool,
}

/// The place of a branch among those found so far. The position itself is 0.
type Fork = u32;

/// A game on its way down the tree.
struct Walker {
    index: u16,
    /// The ply at which it stands at `fork`.
    ply: u16,
    fork: Fork,
}

/// The games of one morsel.
struct Party {
    morsel: Morsel,
    walkers: Vec<Walker>,
}

/// Each branch comes before its own branches, and the most frequent first.
pub fn tree(corpus: &Corpus, state: &State, filter: Expr, growth: Growth) -> Result<Vec<ExploredLine>> {
    let seeker = Seeker::new(corpus, state, filter);
    let party = |morsel| {
        let (morsel, arrivals) = seeker.arrivals(morsel)?;
        let walker = |Arrival { index, ply }| Walker { index: index as u16, ply: ply as u16, fork: 0 };
        Ok(Party { morsel, walkers: arrivals.into_iter().map(walker).collect() })
    };
    let mut parties = seeker.reaching.morsels().into_par_iter().map(party).collect::<Result<Vec<_>>>()?;
    parties.retain(|party| !party.walkers.is_empty());
    let games: usize = parties.iter().map(|party| party.walkers.len()).sum();

    let root = ExploredLine { line: Vec::new(), record: TrackRecord::default(), opening: None };
    let (mut branches, mut parents, mut first_open) = (vec![root], vec![0], 0);
    for depth in 1..=growth.depth {
        let by_share = if depth == 1 { 0 } else { (growth.least_share * games as f64).ceil() as u64 };
        let mut moves: Vec<_> = next_moves(&parties, first_open)?.into_iter().collect();
        moves.retain(|(_, record)| record.totals.games() as u64 >= growth.least_games.max(by_share));
        moves.sort_by_key(|&((fork, word), record)| (fork, -record.totals.games(), word.0));
        let (open, mut forks) = (first_open, HashMap::default());
        first_open = branches.len() as Fork;
        for ((parent, word), record) in moves {
            forks.insert((parent, word), branches.len() as Fork);
            let line = [&branches[parent as usize].line[..], &[word]].concat();
            branches.push(ExploredLine { line, record, opening: None });
            parents.push(parent as usize);
        }
        parties.par_iter_mut().try_for_each(|party| party.advance(open, &forks))?;
    }
    if growth.by_tags {
        name(&parties, &parents, &mut branches)?;
    }
    Ok(depth_first(branches, &parents))
}

/// Of the games that stand at the forks from `first_open` on.
fn next_moves(parties: &[Party], first_open: Fork) -> Result<HashMap<(Fork, MoveWord), TrackRecord>> {
    let of_party = |Party { morsel, walkers }: &Party| {
        check_cancelled()?;
        let (scores, of_game) = (morsel.scores(Sidecars::NONE)?, TrackRecord::reader(morsel)?);
        let mut moves: HashMap<_, TrackRecord> = HashMap::default();
        for walker in walkers.iter().filter(|walker| walker.fork >= first_open) {
            if let Some(&word) = scores.get(walker.index.into())?.words.get(usize::from(walker.ply)) {
                *moves.entry((walker.fork, word)).or_default() += of_game(walker.index.into());
            }
        }
        Ok(moves)
    };
    parties.par_iter().map(of_party).try_reduce(HashMap::default, |mut all, more| {
        more.into_iter().for_each(|(key, record)| *all.entry(key).or_default() += record);
        Ok(all)
    })
}

impl Party {
    fn advance(&mut self, first_open: Fork, forks: &HashMap<(Fork, MoveWord), Fork>) -> Result<()> {
        let scores = self.morsel.scores(Sidecars::NONE)?;
        for walker in self.walkers.iter_mut().filter(|walker| walker.fork >= first_open) {
            let word = scores.get(walker.index.into())?.move_to(usize::from(walker.ply) + 1);
            if let Some(&fork) = forks.get(&(walker.fork, word)) {
                (walker.fork, walker.ply) = (fork, walker.ply + 1);
            }
        }
        Ok(())
    }
}

fn name(parties: &[Party], parents: &[usize], branches: &mut [ExploredLine]) -> Result<()> {
    let mut counts = vec![NameCounts::default(); branches.len()];
    for Party { morsel, walkers } in parties {
        check_cancelled()?;
        let indices: Vec<usize> = walkers.iter().map(|walker| walker.index.into()).collect();
        for portion in morsel.portions(&[GameColumn::OPENING], &indices)? {
            let names = morsel.array(GameColumn::OPENING, &indices[portion.clone()])?;
            for (walker, name) in walkers[portion].iter().zip(names.as_string::<i32>()) {
                name.into_iter().for_each(|name| counts[walker.fork as usize].add(name, 1));
            }
        }
    }
    for fork in (1..branches.len()).rev() {
        let own = std::mem::take(&mut counts[fork]);
        branches[fork].opening = own.shared_name();
        counts[parents[fork]].merge(&own);
    }
    Ok(())
}

/// Without the root. The branches of one fork are neighbours, and in their order.
fn depth_first(branches: Vec<ExploredLine>, parents: &[usize]) -> Vec<ExploredLine> {
    let mut paths: Vec<Vec<usize>> = vec![Vec::new()];
    for (fork, &parent) in parents.iter().enumerate().skip(1) {
        paths.push([&paths[parent][..], &[fork]].concat());
    }
    let mut ordered: Vec<_> = paths.into_iter().zip(branches).skip(1).collect();
    ordered.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    ordered.into_iter().map(|(_, branch)| branch).collect()
}
