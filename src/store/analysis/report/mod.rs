//! This module builds a report on a player, on an opening, or on a player in an opening.
//!
//! [`Subject`] selects the games, and [`StatsCollector`] reduces them to [`ReportStats`]. The `add_` methods of the
//! report, whose type is [`Dossier`], then each append a few [`Section`]s and summary lines. Most of them read those
//! statistics, but the names, the repertoire, the novelties and the popularity by year need scans of their own.

#![warn(missing_docs)]

mod contents;
mod moves;
mod notable;
mod people;
mod repertoire;
mod results;
mod stats;
mod subject;
mod theory;

use plyscan_engine::chess::State;
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Expr, PlayerTest, Query};
use plyscan_engine::pgn;

pub use self::contents::{CellStyle, Dossier, Layout, Section};
pub use self::moves::CLOCK_BANDS;
pub use self::notable::NotableGame;
use self::stats::{ReportStats, StatsCollector};
use self::subject::Subject;
use super::players::{self, Identity};
use crate::Result;
use crate::corpus::Corpus;

/// What a [report](Corpus::report) is about. Start from [`Default`] and set a player, moves, or both.
///
/// ```
/// # use plyscan_store as plyscan;
/// let mut options = plyscan::DossierOptions::default();
/// options.player = Some("Magnus Carlsen".to_owned());
/// options.filter = Some(plyscan::Query::parse("year >= 2020")?);
/// # Ok::<(), plyscan::QueryError>(())
/// ```
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DossierOptions {
    /// The player's name, as the predicate `player` takes it. It is an error if the name fits several people.
    pub player: Option<String>,
    /// The moves of an opening, such as `1.e4 c5`.
    pub moves: Option<String>,
    /// A query that restricts the report to the games that match it. It is deserialised from the text of `where`.
    #[serde(rename = "where", deserialize_with = "crate::deserialize::query")]
    pub filter: Option<Query>,
}

#[derive(Debug, thiserror::Error)]
enum ReportError {
    #[error("a report needs a player, or the moves of an opening")]
    NoSubject,
    #[error("there is no game to report on: {0}")]
    NoGames(String),
}

impl Invalid for ReportError {}

impl Corpus {
    /// Gathers the figures of a report. [`Dossier::html`] gives its page.
    pub fn report(&self, options: &DossierOptions) -> Result<Dossier> {
        let identity = options.player.as_deref().map(|name| identify(self, name)).transpose()?;
        let line =
            options.moves.as_deref().map(|moves| pgn::read_line(moves, &State::INITIAL)).transpose()?;
        let subject = Subject {
            corpus: self,
            player: identity.as_ref().map(|identity| identity.query.clone()),
            position: line.as_ref().map(|words| words.iter().copied().fold(State::INITIAL, State::after)),
            moves: line.clone().unwrap_or_default(),
            filter: options.filter.as_ref().map_or(Expr::Constant(true), Query::to_game_expr),
        };
        if subject.player.is_none() && subject.position.is_none() {
            return Err(ReportError::NoSubject.into());
        }
        let (collector, mut stats) = (StatsCollector::new(subject.player.is_some())?, ReportStats::default());
        for &side in subject.sides() {
            let of_morsel = |selection| collector.collect_stats(&selection, side);
            stats = stats.merged(subject.scan(side).fold(of_morsel, ReportStats::merged)?);
        }
        if stats.latest.is_empty() {
            let reason = options.filter.as_ref().map(|query| self.why_empty(query)).transpose()?.flatten();
            let reason = reason.unwrap_or_else(|| "none has all that is asked for".to_owned());
            return Err(ReportError::NoGames(reason).into());
        }

        let mut report = Dossier {
            title: String::new(),
            summary: Vec::new(),
            player: subject.player.as_ref().map(|query| query.text().to_owned()),
            moves: line.map(|words| pgn::line_text(&State::INITIAL, &words)),
            position: subject.position,
            sections: Vec::new(),
            games: stats.notable.games(self)?,
        };
        match &identity {
            Some(identity) => report.add_spellings(&subject, identity)?,
            None => report.add_leading_players(&subject)?,
        }
        let name = identity.map(|identity| identity.name);
        report.title = name.into_iter().chain(report.moves.clone()).collect::<Vec<_>>().join(": ");
        report
            .summary
            .extend(options.filter.as_ref().map(|query| format!("Only games that match {}", query.text())));
        report.add_results(&subject, &stats)?;
        report.add_repertoire(&subject)?;
        report.add_theory(&subject, &stats.latest)?;
        report.add_themes(&collector, &stats)?;
        report.add_years(&subject, &stats)?;
        report.add_moves(&stats.moves)?;
        report.add_conversion(&stats)?;
        report.sections.retain(|section| section.table.num_rows() > 0);
        Ok(report)
    }
}

/// Resolves a name to one person. If it fits nobody, the error says why.
fn identify(corpus: &Corpus, name: &str) -> Result<Identity> {
    let query = players::parse_name(name)?;
    if let Some(identity) = players::identify(corpus, &query)? {
        return Ok(identity);
    }
    let reason = players::missing(corpus, &PlayerTest::Person(query))?;
    Err(ReportError::NoGames(reason.unwrap_or_default()).into())
}
