//! This module merges games into one game with variations, in which the most frequent move continues each line.
//!
//! Games share a line for as long as their moves are the same, so a transposition is a line of its own. A move has a
//! comment with the results of its games wherever those differ from the games of the move before. Games from different
//! positions give one tree for each.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use plyscan_engine::chess::{Game, GameId, Keyword, MoveWord, State};
use plyscan_engine::pgn::{self, MoveTree, TreeMoveId, TreeTooLarge};

use crate::Result;
use crate::corpus::{ListedPosition, MoveTotals};
use crate::output::Destination;

/// A move, with the games that share the line up to it.
#[derive(Default)]
struct SharedMove {
    /// The number of games with each outcome.
    outcomes: [u32; 4],
    /// The index in [`MergedGames::sources`] of the game that first made the move.
    source: usize,
    /// The replies, each with its index in [`MergedGames::moves`].
    replies: Vec<(MoveWord, usize)>,
}

impl SharedMove {
    fn totals(&self) -> MoveTotals {
        MoveTotals::from_outcomes(self.outcomes.map(u64::from))
    }
}

#[derive(Default)]
pub struct MergedGames {
    /// Each starting position, with the index of the entry in `moves` that stands for it.
    starts: IndexMap<ListedPosition, (State, usize), RandomState>,
    moves: Vec<SharedMove>,
    /// The players and the id of each game that has added a move.
    sources: Vec<String>,
}

impl MergedGames {
    /// Adds the first `depth` half-moves of a game's main line.
    pub fn add(&mut self, id: GameId, game: &Game, depth: usize) -> Result<()> {
        let (start, known, source) = (*game.moves().start, self.moves.len(), self.sources.len());
        let mut last = self.starts.entry(ListedPosition::new(&start)).or_insert((start, known)).1;
        if last == known {
            self.moves.push(SharedMove { source, ..SharedMove::default() });
        }
        self.moves[last].outcomes[game.header.outcome.index()] += 1;
        for &word in game.words.iter().take(depth) {
            last = match self.moves[last].replies.iter().find(|reply| reply.0 == word) {
                Some(&(_, reply)) => reply,
                None => {
                    let reply = self.moves.len();
                    self.moves[last].replies.push((word, reply));
                    self.moves.push(SharedMove { source, ..SharedMove::default() });
                    reply
                }
            };
            self.moves[last].outcomes[game.header.outcome.index()] += 1;
        }
        if self.moves.len() > known {
            self.sources.push(format!("{} (game {id})", game.caption()));
        }
        if self.moves.len() > pgn::limits::VARIATION_PLIES { Err(TreeTooLarge.into()) } else { Ok(()) }
    }

    pub fn write(&self, out: &mut Destination) -> Result<()> {
        for &(start, root) in self.starts.values() {
            let mut tree = MoveTree::new(start, Some(self.comment(root)));
            let mut open = vec![(root, TreeMoveId::START)];
            while let Some((index, id)) = open.pop() {
                let games = |index: usize| self.moves[index].totals().games();
                let mut replies = self.moves[index].replies.clone();
                replies.sort_by_key(|&(_, reply)| -games(reply));
                for (word, reply) in replies {
                    let comment = (games(reply) != games(index)).then(|| self.comment(reply));
                    open.push((reply, tree.add(id, word, comment)?));
                }
            }
            out.text(&pgn::game_text(&tree.to_game("Merged games")?, None))?;
        }
        Ok(())
    }

    /// Gives the figures of a move, and names its game if it has only one.
    fn comment(&self, index: usize) -> String {
        let (totals, source) = (self.moves[index].totals(), &self.sources[self.moves[index].source]);
        if totals.games() == 1 { format!("{}; {source}", totals.summary()) } else { totals.summary() }
    }
}
