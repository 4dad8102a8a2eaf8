//! This module implements the public methods that join several layers, such as searching a corpus and writing the
//! result.
//!
//! They are defined here, and not beside their types, because a module may use only the layers below it. The command
//! line and Python call the same methods.

#![warn(missing_docs)]

use std::path::Path;

use plyscan_engine::chess::{Game, GameId, LineId};
use plyscan_engine::language::{PlayerTest, Query};
use plyscan_engine::pgn;
use shakmaty::Color;

use crate::analysis::{players, power_log};
use crate::compile::open_or_compile;
use crate::corpus::Corpus;
use crate::output::diagram::Diagram;
use crate::output::{Format, WriteOptions, WriteSummary, power};
use crate::scan::{Matches, ResultSet, Scan};
use crate::{Result, Weights};

impl Corpus {
    /// Opens what [`Corpus::open`] does, or a file of games. That is compiled into the user's cache, and the copy is reused
    /// until the file changes.
    pub fn open_or_compile(path: impl AsRef<Path>) -> Result<Corpus> {
        let (corpus, _) = open_or_compile(path.as_ref(), &())?;
        Ok(corpus)
    }

    /// Counts the games that match, on rayon's current thread pool.
    pub fn count(&self, query: &Query) -> Result<u64> {
        Ok(Scan::new(self, query.to_game_expr()).count()?.matched)
    }

    /// Returns the games that match. The crate's front page has an example.
    pub fn search(&self, query: &Query) -> Matches {
        Matches::new(Scan::new(self, query.to_game_expr()), query)
    }

    /// Draws a position of a game as SVG. A negative ply counts from the end. With `flip`, Black is at the bottom.
    pub fn diagram(&self, game_id: u64, ply: i64, flip: bool) -> Result<String> {
        self.diagram_in_line(game_id, 0, ply, flip)
    }

    /// Does what [`diagram`](Corpus::diagram) does for any line of the game. The main line is 0.
    pub fn diagram_in_line(&self, game_id: u64, line: u32, ply: i64, flip: bool) -> Result<String> {
        let game = pgn::line_as_game(self.read_game(GameId(game_id))?, LineId(line))?;
        let (moves, ply) = (game.moves(), game.moves().require(ply)?);
        let bottom = Color::from_white(!flip);
        Ok(Diagram { planes: moves.planes_at(ply), last_move: moves.move_to(ply), bottom }.svg())
    }

    /// Returns the log of Power of Position for a game, as JSON Lines with a record for each ply.
    pub fn power_log(&self, game_id: u64, weights: &Weights) -> Result<String> {
        Ok(power_log_text(GameId(game_id), &self.read_game(GameId(game_id))?, weights))
    }

    /// Draws each side's Power of Position through a game as SVG, with a map of who controls the squares at `ply`. A
    /// negative ply counts from the end.
    pub fn power_chart(&self, game_id: u64, ply: i64, weights: &Weights) -> Result<String> {
        let game = self.read_game(GameId(game_id))?;
        Ok(power::svg(game.moves(), game.moves().require(ply)?, weights, &game.caption()))
    }

    /// Says why [`players`](Corpus::players) finds nobody of this name. Returns `None` if it finds somebody.
    #[doc(hidden)]
    pub fn why_no_player(&self, name: &str) -> Result<Option<String>> {
        players::missing(self, &PlayerTest::Person(players::parse_name(name)?))
    }

    /// Returns the games with these ids as PGN, in the given order.
    pub fn pgn(&self, game_ids: &[u64]) -> Result<String> {
        let ids: Vec<GameId> = game_ids.iter().copied().map(GameId).collect();
        Ok(self.read_games(&ids)?.iter().map(|game| pgn::game_text(game, None)).collect())
    }
}

/// Returns what [`Corpus::power_log`] does, for a game that has been read already.
pub fn power_log_text(id: GameId, game: &Game, weights: &Weights) -> String {
    power_log::records(id, game.moves(), weights).map(|record| format!("{record}\n")).collect()
}

impl Matches {
    /// Writes the rows to a file, and returns their number. The file's extension chooses the format: a table such as
    /// `.csv` or `.parquet`, games as `.pgn`, positions as `.epd`, or a worksheet as `.html`.
    pub fn write(self, path: impl AsRef<Path>, options: &WriteOptions) -> Result<u64> {
        Ok(self.write_with_summary(path, options)?.rows)
    }

    /// Does what [`write`](Matches::write) does, and also tells how many cells of a CSV file were changed.
    pub fn write_with_summary(self, path: impl AsRef<Path>, options: &WriteOptions) -> Result<WriteSummary> {
        let path = path.as_ref();
        ResultSet::from(self).write_file(path, Format::for_file(path, Format::Table)?, options)
    }
}
