//! A report on a player, on an opening, or on a player in an opening.

mod evidence;
mod figures;
mod moves;
mod notable;
mod repertoire;
mod sections;
mod subject;
mod theory;

use self::evidence::{Evidence, Examiner};
pub use self::figures::{Dossier, Section};
pub use self::notable::NotableGame;
use self::subject::Subject;
use super::{explorer, players};
use crate::chess::State;
use crate::corpus::Corpus;
use crate::error::Invalid;
use crate::language::{Expr, Query};
use crate::{Result, pgn};

/// What a [report](Corpus::report) is about. Start from [`Default`] and set a player, moves, or both.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DossierOptions {
    /// As the predicate `player` takes a name.
    pub player: Option<String>,
    /// Those of an opening, such as `1.e4 c5`.
    pub moves: Option<String>,
    /// Only the games that match.
    pub filter: Option<Query>,
}

#[derive(Debug, thiserror::Error)]
enum DossierError {
    #[error("a report needs a player, or the moves of an opening")]
    NoSubject,
    #[error("there is no game to report on: {0}")]
    NoGames(String),
}

impl Invalid for DossierError {}

impl Corpus {
    /// Gathers the figures of a report. [`Dossier::html`] gives its page.
    pub fn report(&self, options: &DossierOptions) -> Result<Dossier> {
        let moves = options.moves.as_deref();
        let subject = Subject {
            corpus: self,
            player: options.player.as_deref().map(players::sought).transpose()?,
            position: moves.map(|moves| explorer::position(None, moves)).transpose()?,
            filter: options.filter.as_ref().map_or(Expr::Constant(true), Query::of_games),
        };
        if subject.player.is_none() && subject.position.is_none() {
            return Err(DossierError::NoSubject.into());
        }
        let (examiner, mut evidence) = (Examiner::new(subject.player.is_some())?, Evidence::default());
        for &side in subject.sides() {
            evidence = evidence.merged(
                subject.scan(side).fold(|selection| examiner.examine(&selection, side), Evidence::merged)?,
            );
        }
        if evidence.latest.is_empty() {
            return Err(DossierError::NoGames(subject.why_none(options.filter.as_ref())?).into());
        }

        let mut dossier = Dossier {
            title: String::new(),
            summary: Vec::new(),
            position: subject.position,
            sections: Vec::new(),
            games: evidence.notable.games(self)?,
        };
        let name = dossier.add_players(&subject)?;
        let line = moves.map(|moves| pgn::read_line(moves, &State::INITIAL)).transpose()?;
        let line = line.map(|words| pgn::line_text(&State::INITIAL, &words));
        dossier.title = name.into_iter().chain(line).collect::<Vec<_>>().join(": ");
        dossier
            .summary
            .extend(options.filter.as_ref().map(|query| format!("Only games that match {}", query.text())));
        dossier.add_results(&subject, &evidence)?;
        dossier.add_repertoire(&subject)?;
        dossier.add_theory(&subject, &evidence.latest)?;
        dossier.add_themes(&examiner, &evidence)?;
        dossier.add_years(&subject, &evidence)?;
        dossier.add_moves(&evidence.moves)?;
        dossier.add_conversion(&evidence)?;
        dossier.sections.retain(|section| section.table.num_rows() > 0);
        Ok(dossier)
    }
}
