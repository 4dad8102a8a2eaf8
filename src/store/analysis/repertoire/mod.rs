//! This module holds the games of a corpus against an opening repertoire.
//!
//! A [`Repertoire`] has a book of positions and moves. `departures` finds where each game left the book, and `gaps` finds
//! the replies that the book lacks. `outline` gathers both for the page.

#![warn(missing_docs)]

mod book;
mod departures;
mod gaps;
#[allow(missing_docs)]
mod outline;
mod read;
#[cfg(test)]
mod tests;

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use plyscan_engine::chess::Keyword;
use plyscan_engine::language::{Expr, Query};

use self::departures::{DepartureFinder, LeftBy};
use self::gaps::Gaps;
pub use self::outline::Outline;
pub use self::read::Repertoire;
use super::explorer::MoveCounter;
use super::players;
use crate::Result;
use crate::columns::TableBuilder;
use crate::corpus::Corpus;
use crate::scan::{ResultSet, Scan};

/// The games that are held against a [`Repertoire`]. Start from [`Default`], which takes all, and set the fields that you
/// need. [`Corpus::check_repertoire`] has an example.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RepertoireOptions {
    /// Only the games in which this person has the repertoire's side. A name that fits several people is an error.
    pub player: Option<String>,
    /// Only the games that match this query. It is deserialised from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Option<Query>,
}

/// The sums of a [check](Corpus::check_repertoire), whose example shows them. Scores are those of the repertoire's side, in
/// percent. A cost is the number of points by which games fall short of the score in the games in which that side did not
/// leave the book.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RepertoireSummary {
    /// A row for each value of `left_by`, with its `games` and their `score`.
    pub departures: RecordBatch,
    /// A row for each position and move with which the repertoire's side left the book, the most frequent first. The
    /// columns are `line`, `played`, `book`, `games`, `score`, `cost` and `fen`.
    pub lapses: RecordBatch,
    /// The number of games that have a position of the book.
    pub games: u64,
    /// The cost of all lapses, or `None` if there are no finished games to compare.
    pub cost: Option<f64>,
}

/// The replies that a repertoire lacks. [`Corpus::repertoire_gaps`] has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RepertoireGaps {
    /// A row for each gap, the likeliest first. The columns are the `line` that ends with the reply, its `san`, its
    /// `incidence` from 0 to 1, its `games`, the `score` of the repertoire's side in percent, and the `epd` before it.
    pub rows: RecordBatch,
    /// This is 1 less the incidence of all gaps.
    pub coverage: f64,
    /// The part of the coverage that comes from lines which end with a move of the opponent.
    pub unanswered: f64,
}

impl Corpus {
    /// Returns a row for each game that has a position of the book, at the last such position. The columns are `game_id`,
    /// `ply`, `left_by`, the move `played`, the moves of the `book`, `fen`, `white`, `black`, `result` and `year`.
    ///
    /// ```
    /// # use plyscan_store as plyscan;
    /// # let (_folder, corpus) = plyscan::testing::compile_text("1. e4 e5 2. f4 0-1", &Default::default());
    /// let repertoire = plyscan::Repertoire::from_bytes(b"1. e4 e5 2. Nf3 *", "white")?;
    /// assert_eq!(corpus.check_repertoire(&repertoire, &Default::default())?.num_rows(), 1);
    /// assert_eq!(corpus.repertoire_summary(&repertoire, &Default::default())?.lapses.num_rows(), 1);
    /// # Ok::<(), plyscan::Error>(())
    /// ```
    pub fn check_repertoire(
        &self,
        repertoire: &Repertoire,
        options: &RepertoireOptions,
    ) -> Result<RecordBatch> {
        let rows = self.departure_rows(repertoire, options)?;
        Ok(concat_batches(&rows.schema, &rows.batches()?.collect::<Result<Vec<_>>>()?)?)
    }

    /// Returns the rows of [`check_repertoire`](Corpus::check_repertoire), which are found only as they are read.
    #[doc(hidden)]
    pub fn departure_rows(&self, repertoire: &Repertoire, options: &RepertoireOptions) -> Result<ResultSet> {
        DepartureFinder::new(repertoire).rows(Scan::new(self, self.games_for(repertoire, options)?))
    }

    /// Sums up the rows of [`check_repertoire`](Corpus::check_repertoire).
    pub fn repertoire_summary(
        &self,
        repertoire: &Repertoire,
        options: &RepertoireOptions,
    ) -> Result<RepertoireSummary> {
        let summary = DepartureFinder::new(repertoire)
            .summary(&Scan::new(self, self.games_for(repertoire, options)?))?;
        let (book, side) = (&repertoire.book, repertoire.side);

        let by_kind: Vec<_> =
            LeftBy::ALL.iter().map(|&(kind, name)| (name, summary.totals(|other| other == kind))).collect();
        let mut departures = TableBuilder::new(&by_kind);
        departures.text("left_by", |(name, _)| Some(name));
        departures.count("games", |(_, totals)| totals.games());
        departures.fraction("score", |(_, totals)| totals.score(side));

        let listed = summary.lapses();
        let mut lapses = TableBuilder::new(&listed);
        lapses.text("line", |lapse| Some(book.line_text(lapse.departure.position)));
        lapses.text("played", |lapse| Some(book[lapse.departure.position].state.san(lapse.departure.played)));
        lapses.text("book", |lapse| book.moves_text(lapse.departure.position));
        lapses.count("games", |lapse| lapse.totals.games());
        lapses.fraction("score", |lapse| lapse.totals.score(side));
        lapses.fraction("cost", |lapse| lapse.cost);
        lapses.text("fen", |lapse| Some(book[lapse.departure.position].state.fen()));
        Ok(RepertoireSummary {
            departures: departures.finish()?,
            lapses: lapses.finish()?,
            games: summary.totals(|_| true).games() as u64,
            cost: summary.cost(&summary.totals(|left_by| left_by == LeftBy::Own)),
        })
    }

    /// Finds the replies that the book lacks. The opponent is taken to choose each move as often as the games do.
    ///
    /// ```
    /// # use plyscan_store as plyscan;
    /// # let (_folder, corpus) = plyscan::testing::compile_text("1. e4 e5 *\n\n1. e4 c5 *", &Default::default());
    /// let repertoire = plyscan::Repertoire::from_bytes(b"1. e4 e5 2. Nf3 *", "white")?;
    /// let gaps = corpus.repertoire_gaps(&repertoire, &Default::default())?;
    /// assert_eq!((gaps.rows.num_rows(), gaps.coverage), (1, 0.5));
    /// # Ok::<(), plyscan::Error>(())
    /// ```
    pub fn repertoire_gaps(
        &self,
        repertoire: &Repertoire,
        options: &RepertoireOptions,
    ) -> Result<RepertoireGaps> {
        let found = Gaps::find(repertoire, MoveCounter::new(self, self.games_for(repertoire, options)?))?;
        let mut table = TableBuilder::new(&found.gaps);
        table.text("line", |gap| Some(gap.line.text()));
        table.text("san", |gap| Some(repertoire.book[gap.position].state.san(gap.word)));
        table.share("incidence", |gap| gap.incidence);
        table.count("games", |gap| gap.totals.games());
        table.fraction("score", |gap| gap.totals.score(repertoire.side));
        table.text("epd", |gap| Some(repertoire.book[gap.position].state.epd()));
        Ok(RepertoireGaps {
            rows: table.finish()?,
            coverage: found.coverage(),
            unanswered: found.unanswered(repertoire),
        })
    }

    /// Returns what the page shows of a repertoire. The departures are those of the games that `options` selects. The gaps
    /// are weighed by all games that pass its filter, as one player's games are too few for that.
    #[doc(hidden)]
    pub fn repertoire_outline(
        &self,
        repertoire: &Repertoire,
        options: &RepertoireOptions,
    ) -> Result<Outline> {
        let summary = DepartureFinder::new(repertoire)
            .summary(&Scan::new(self, self.games_for(repertoire, options)?))?;
        let of_everyone =
            self.games_for(repertoire, &RepertoireOptions { player: None, ..options.clone() })?;
        Ok(Outline::new(repertoire, &Gaps::find(repertoire, MoveCounter::new(self, of_everyone))?, &summary))
    }

    /// Says why the options select no game. Returns `None` if they select one.
    #[doc(hidden)]
    pub fn why_no_games_for(
        &self,
        repertoire: &Repertoire,
        options: &RepertoireOptions,
    ) -> Result<Option<String>> {
        if Scan::new(self, self.games_for(repertoire, options)?).finds_any()? {
            return Ok(None);
        }
        let of_filter = self.why_empty(&options.filter.clone().unwrap_or_default())?;
        Ok(Some(
            of_filter
                .unwrap_or_else(|| format!("the player has {} in none of the games", repertoire.side.name())),
        ))
    }

    fn games_for(&self, repertoire: &Repertoire, options: &RepertoireOptions) -> Result<Expr> {
        let person = options.player.as_deref().map(|name| players::require(self, name)).transpose()?;
        let plays = person.map(|person| players::plays(&person.query, repertoire.side));
        Ok(Expr::and(plays.into_iter().chain(options.filter.as_ref().map(Query::to_game_expr))))
    }
}
