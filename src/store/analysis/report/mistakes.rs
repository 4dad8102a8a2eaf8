//! This module lists the blunders of a report's side, and the mistakes that it has made more than once in the opening.
//!
//! Only the latest blunders are kept, so the memory does not grow with them. The games are read from the corpus at the end.

use foldhash::HashMap;
use plyscan_engine::chess::{
    Game, GameId, GameMoves, Judgement, Keyword, MoveWord, Phase, Planes, PlayOrder, Verdict,
};
use plyscan_engine::pgn;
use shakmaty::Color;

use super::{CellStyle, Dossier};
use crate::Result;
use crate::columns::TableBuilder;
use crate::corpus::Corpus;

const MOST_BLUNDERS: usize = 200;
const MOST_REPEATED: usize = 20;

/// A bad move. These sort in the order of play.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BadMove {
    game: PlayOrder,
    ply: usize,
    centipawn_loss: i32,
}

/// The times that one bad move was played on one board.
#[derive(Clone, Copy)]
struct Repeats {
    latest: BadMove,
    games: i64,
    centipawn_loss: i64,
}

#[derive(Default)]
pub struct Mistakes {
    /// The blunders, among which are the latest.
    blunders: Vec<BadMove>,
    /// The bad moves of the opening, by the board before them and the move.
    in_opening: HashMap<(Planes, MoveWord), Repeats>,
}

impl Mistakes {
    /// Adds the bad moves that `side` has made in a game.
    pub fn add(&mut self, game: PlayOrder, moves: &GameMoves<'_>, side: Color) {
        for ply in (1..=moves.evals.len()).filter(|&ply| moves.turn_at(ply) != side) {
            let Some(verdict) = Verdict::at_ply(moves, ply) else { continue };
            let Some(judgement) = verdict.judgement() else { continue };
            let bad_move = BadMove { game, ply, centipawn_loss: verdict.centipawn_loss() };
            if judgement == Judgement::Blunder {
                self.blunders.push(bad_move);
            }
            let key = || (moves.planes_at(ply - 1), moves.move_to(ply));
            if moves.phases.at(ply - 1) == Phase::Opening
                && self.in_opening.get(&key()).is_none_or(|repeats| repeats.latest.game != game)
            {
                self.repeat(
                    key(),
                    Repeats { latest: bad_move, games: 1, centipawn_loss: bad_move.centipawn_loss.into() },
                );
            }
        }
    }

    fn repeat(&mut self, key: (Planes, MoveWord), more: Repeats) {
        let repeats = self.in_opening.entry(key).or_insert(Repeats { games: 0, centipawn_loss: 0, ..more });
        repeats.latest = repeats.latest.max(more.latest);
        repeats.games += more.games;
        repeats.centipawn_loss += more.centipawn_loss;
    }

    pub fn merge(&mut self, other: Mistakes) {
        self.blunders.extend(other.blunders);
        self.blunders.sort_unstable_by(|a, b| b.cmp(a));
        self.blunders.truncate(MOST_BLUNDERS);
        other.in_opening.into_iter().for_each(|(key, repeats)| self.repeat(key, repeats));
    }
}

/// Pairs each row with the game of its bad move.
fn with_games<R: Copy>(corpus: &Corpus, rows: &[R], bad_move: fn(&R) -> BadMove) -> Result<Vec<(R, Game)>> {
    let ids: Vec<GameId> = rows.iter().map(|row| bad_move(row).game.id).collect();
    Ok(rows.iter().copied().zip(corpus.read_games(&ids)?).collect())
}

/// Writes a move from the position before a ply, with its number.
fn numbered(game: &Game, ply: usize, word: MoveWord) -> Option<String> {
    Some(pgn::line_text(&game.moves().state_at(ply - 1)?, &[word]))
}

fn better_move(game: &Game, ply: usize) -> Option<String> {
    numbered(game, ply, game.moves().better_move_to(ply)?)
}

impl Dossier {
    pub(super) fn add_mistakes(&mut self, corpus: &Corpus, mistakes: &Mistakes) -> Result<()> {
        let mut repeated: Vec<Repeats> =
            mistakes.in_opening.values().copied().filter(|repeats| repeats.games > 1).collect();
        repeated.sort_by_key(|repeats| std::cmp::Reverse((repeats.centipawn_loss, repeats.latest)));
        repeated.truncate(MOST_REPEATED);
        let rows = with_games(corpus, &repeated, |repeats| repeats.latest)?;
        let mut table = TableBuilder::new(&rows);
        table.text("line", |(repeats, game)| {
            Some(pgn::line_text(game.moves().start, &game.words[..repeats.latest.ply]))
        });
        table.text("better", |(repeats, game)| better_move(game, repeats.latest.ply));
        table.count("games", |(repeats, _)| repeats.games);
        table.fraction("cp_loss", |(repeats, _)| Some(repeats.centipawn_loss as f64 / repeats.games as f64));
        table.count("game_id", |(repeats, _)| repeats.latest.game.id.0 as i64);
        table.integer("ply", |(repeats, _)| Some(repeats.latest.ply as i32));
        let note = "The last move of each line was an inaccuracy or worse in several games, of which the latest is given. \
                    The moves that have cost most come first.";
        self.add("opening_mistakes", "Repeated opening mistakes", note, table.finish()?)
            .show(&["line", "game_id"], CellStyle::GameLink)
            .show(&["ply"], CellStyle::Detail);

        let rows = with_games(corpus, &mistakes.blunders, |&blunder| blunder)?;
        let mut table = TableBuilder::new(&rows);
        table.count("game_id", |(blunder, _)| blunder.game.id.0 as i64);
        table.text("date", |(blunder, _)| blunder.game.date.known_parts());
        table.text("game", |(_, game)| Some(game.caption()));
        table.text("move", |(blunder, game)| numbered(game, blunder.ply, game.words[blunder.ply - 1]));
        table.text("better", |(blunder, game)| better_move(game, blunder.ply));
        table.text("phase", |(blunder, game)| Some(game.phases.at(blunder.ply).name()));
        table.integer("cp_loss", |(blunder, _)| Some(blunder.centipawn_loss));
        table.integer("ply", |(blunder, _)| Some(blunder.ply as i32));
        self.add(
            "blunders",
            "Blunders",
            "The latest come first, and at most 200 are listed.",
            table.finish()?,
        )
        .show(&["game_id", "game", "move"], CellStyle::GameLink)
        .show(&["date"], CellStyle::OneLine)
        .show(&["ply"], CellStyle::Detail);
        Ok(())
    }
}
