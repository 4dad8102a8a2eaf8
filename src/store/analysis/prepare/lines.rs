//! This module finds the opening lines into which a player can lead an opponent, and how likely the opponent is to follow.
//!
//! A line has all games that reach its last position, by any order of moves. Of several shortest orders to a position, the
//! likeliest is kept.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use plyscan_engine::chess::{MoveWord, State};
use rayon::prelude::*;
use shakmaty::Color;

use super::games::{DEEPEST_PLY, OpponentGame};
use crate::analysis::repertoire::Repertoire;

/// In each position, the opponent is taken to have played other moves with this much weight.
const WEIGHT_OF_OTHER_MOVES: f64 = 0.5;
/// The figures of a line are shrunk as if games of this weight had also been played in it, with the predicted result.
const PRIOR_WEIGHT: f64 = 20.0;

/// Returns the number of games that a move needs to be followed: three, and one in 200 of all.
pub fn least_games(games: &[OpponentGame]) -> usize {
    games.len().div_ceil(200).max(3)
}

pub struct Line {
    pub words: Vec<MoveWord>,
    pub state: State,
    /// The chance that the opponent answers the player's moves with those of the line.
    pub likelihood: f64,
    /// The ascending indices of the games that reach the position, each with the ply at which it first does.
    pub visits: Vec<(u32, u8)>,
}

impl Line {
    pub fn games<'a>(&'a self, all: &'a [OpponentGame]) -> impl Iterator<Item = &'a OpponentGame> + Clone {
        self.visits.iter().map(|&(index, _)| &all[index as usize])
    }

    /// Returns the share of a point by which the opponent is expected to fall short in a game of this line.
    pub fn shortfall(&self, all: &[OpponentGame]) -> f64 {
        let weight: f64 = self.games(all).map(|game| game.weight).sum();
        self.games(all).map(OpponentGame::weighted_shortfall).sum::<f64>() / (weight + PRIOR_WEIGHT)
    }

    pub fn games_shared_with(&self, other: &Line) -> usize {
        let has = |index: u32| other.visits.binary_search_by_key(&index, |&(index, _)| index).is_ok();
        self.visits.iter().filter(|&&(index, _)| has(index)).count()
    }
}

/// A hash of a position, as the rule of repetition compares positions.
type PositionKey = u64;

fn key_of(state: &State) -> PositionKey {
    FixedState::default().hash_one(state.repetition_key())
}

pub struct LineFinder<'a> {
    games: &'a [OpponentGame],
    /// The colour of the player who prepares.
    side: Color,
    repertoire: Option<&'a Repertoire>,
    /// Each game's index and its first ply in each of its positions, in the order of the keys.
    visits: Vec<(PositionKey, u32, u8)>,
}

impl<'a> LineFinder<'a> {
    pub fn new(games: &'a [OpponentGame], side: Color, repertoire: Option<&'a Repertoire>) -> LineFinder<'a> {
        let visits_of = |(index, game): (usize, &'a OpponentGame)| {
            let later = game.words.iter().scan(State::INITIAL, |state, &word| {
                state.play(word);
                Some(key_of(state))
            });
            [key_of(&State::INITIAL)]
                .into_iter()
                .chain(later)
                .zip(0..)
                .map(move |(key, ply)| (key, index as u32, ply))
        };
        let mut visits: Vec<_> = games.par_iter().enumerate().flat_map_iter(visits_of).collect();
        visits.par_sort_unstable();
        visits.dedup_by_key(|&mut (key, index, _)| (key, index));
        LineFinder { games, side, repertoire, visits }
    }

    fn line(&self, words: Vec<MoveWord>, state: State, likelihood: f64) -> Line {
        let key = key_of(&state);
        let visits = self.visits[self.visits.partition_point(|visit| visit.0 < key)..].iter();
        let visits = visits.take_while(|visit| visit.0 == key).map(|&(_, index, ply)| (index, ply)).collect();
        Line { words, state, likelihood, visits }
    }

    /// Returns all lines in which the player makes at least one move, the shortest first.
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = vec![self.line(Vec::new(), State::INITIAL, 1.0)];
        let (mut seen, mut level_start) = (HashSet::from_iter([key_of(&State::INITIAL)]), 0);
        for _ in 0..DEEPEST_PLY {
            let mut steps: Vec<_> = (level_start..lines.len())
                .flat_map(|index| self.steps_from(&lines[index]).into_iter().map(move |step| (index, step)))
                .collect();
            steps.sort_by(|(_, a), (_, b)| b.likelihood.total_cmp(&a.likelihood).then(b.games.cmp(&a.games)));
            level_start = lines.len();
            for (index, Step { word, likelihood, .. }) in steps {
                let state = lines[index].state.after(word);
                if seen.insert(key_of(&state)) {
                    let line = self.line([&lines[index].words[..], &[word]].concat(), state, likelihood);
                    lines.extend((line.visits.len() >= least_games(self.games)).then_some(line));
                }
            }
        }
        lines.retain(|line| line.words.len() > self.side.fold_wb(0, 1));
        lines
    }

    fn steps_from(&self, line: &Line) -> Vec<Step> {
        let mut played: HashMap<MoveWord, (usize, f64)> = HashMap::default();
        for (game, &(_, ply)) in line.games(self.games).zip(&line.visits) {
            if let Some(&word) = game.words.get(usize::from(ply)) {
                let (games, weight) = played.entry(word).or_default();
                (*games, *weight) = (*games + 1, *weight + game.weight);
            }
        }
        let mut played: Vec<_> = played.into_iter().collect();
        played.sort_by_key(|(word, _)| word.0);
        let is_own_turn = line.state.turn == self.side;
        if let Some(repertoire) = self.repertoire.filter(|_| is_own_turn) {
            // A move of the book may transpose into the opponent's games, though none of them has it.
            let step = |&word| Step { word, likelihood: line.likelihood, games: 0 };
            return repertoire.moves_in(&line.state).iter().map(step).collect();
        }
        let all_weight = played.iter().map(|(_, (_, weight))| weight).sum::<f64>() + WEIGHT_OF_OTHER_MOVES;
        let step = |(word, (games, weight)): (MoveWord, (usize, f64))| Step {
            word,
            likelihood: line.likelihood * if is_own_turn { 1.0 } else { weight / all_weight },
            games,
        };
        played.into_iter().map(step).filter(|step| step.games >= least_games(self.games)).collect()
    }
}

/// A move that makes a line longer.
struct Step {
    word: MoveWord,
    /// The likelihood of the longer line.
    likelihood: f64,
    games: usize,
}
