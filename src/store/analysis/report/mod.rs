//! This module builds a report on a player, on an opening, or on a player in an opening.
//!
//! [`Subject`] selects the games. The statistics, the names, the repertoire and the novelties are then gathered side by
//! side. The `add_` methods of the report, whose type is [`Dossier`], each turn some of them into a few [`Section`]s and
//! summary lines. Where only the summary is wanted, what it does not mention is not gathered.

#![warn(missing_docs)]

mod contents;
mod mistakes;
mod moves;
mod notable;
mod people;
mod repertoire;
mod results;
mod stats;
mod subject;
mod themes;
mod theory;

use plyscan_engine::chess::State;
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Expr, Query};
use plyscan_engine::pgn;

use self::contents::Extent;
pub use self::contents::{Arrow, CellStyle, Dossier, Layout, Picture, Section};
pub use self::moves::CLOCK_BANDS;
pub use self::notable::NotableGame;
use self::people::Names;
use self::stats::{ReportStats, StatsCollector};
use self::subject::Subject;
use super::players;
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
        build(self, options, Extent::Whole)
    }

    /// Returns the [summary](Dossier::summary) of a report, without the work that only its sections need.
    #[doc(hidden)]
    pub fn report_summary(&self, options: &DossierOptions) -> Result<String> {
        Ok(build(self, options, Extent::Summary)?.summary())
    }
}

fn build(corpus: &Corpus, options: &DossierOptions, extent: Extent) -> Result<Dossier> {
    let identity = options.player.as_deref().map(|name| players::require(corpus, name)).transpose()?;
    let line = options.moves.as_deref().map(|moves| pgn::read_line(moves, &State::INITIAL)).transpose()?;
    if identity.is_none() && line.is_none() {
        return Err(ReportError::NoSubject.into());
    }
    let moves = line.as_ref().map(|words| pgn::line_text(&State::INITIAL, words));
    let player = identity.as_ref().map(|identity| identity.query.clone());
    let filter = options.filter.as_ref().map_or(Expr::Constant(true), Query::to_game_expr);
    let subject = Subject::select(corpus, player, line, filter)?;
    if !subject.has_games() {
        let reason = options.filter.as_ref().map(|query| corpus.why_empty(query)).transpose()?.flatten();
        let reason = reason.unwrap_or_else(|| "none has all that is asked for".to_owned());
        return Err(ReportError::NoGames(reason).into());
    }

    // Parts of these run on one thread, so the other threads take other parts meanwhile.
    let collector = StatsCollector::new(subject.player.is_some(), extent)?;
    let ((names, repertoires), (novelties, stats)) = rayon::join(
        || {
            let names = || Names::find(&subject, identity.as_ref(), extent);
            rayon::join(names, || repertoire::lines_by_side(&subject, extent))
        },
        || {
            let of_morsel = |selection: &_, side| collector.collect_stats(selection, side);
            rayon::join(
                || theory::latest_novelties(&subject),
                || subject.fold(of_morsel, ReportStats::merged),
            )
        },
    );
    let (novelties, stats) = (novelties?, stats?);

    let name = identity.map(|identity| identity.name);
    let mut report = Dossier {
        title: name.into_iter().chain(moves.clone()).collect::<Vec<_>>().join(": "),
        summary: Vec::new(),
        player: subject.player.as_ref().map(|query| query.text().to_owned()),
        moves,
        position: subject.position,
        sections: Vec::new(),
        games: stats.notable.games(corpus)?,
    };
    report.add_names(&names?)?;
    report.add_filter(corpus, options.filter.as_ref())?;
    report.add_results(&subject, &stats)?;
    report.add_repertoire(&subject, &repertoires?)?;
    report.add_theory(&subject, &novelties)?;
    if extent == Extent::Whole {
        report.add_new_moves(&subject, &novelties)?;
        report.add_themes(&collector, &stats)?;
        report.add_years(&subject, &stats)?;
    }
    report.add_moves(&stats.moves)?;
    report.add_conversion(&stats)?;
    report.add_mistakes(corpus, &stats.mistakes)?;
    report.sections.retain(|section| section.table.num_rows() > 0);
    Ok(report)
}
