//! This module writes the tags of a ChessBase game, under the names that ChessBase's own export gives them.

use std::sync::Arc;

use cbvault_format::cbh::{Entities, Entity, GameHeader};
use cbvault_format::game::GameResult;
use shakmaty::ByColor;

use super::annotations::with_piece_letters;
use super::countries::country_code;
use super::errors::reason;
use crate::input::databases::damage::Damage;
use crate::input::databases::stored::{DatabaseOptions, date_text};
use crate::input::databases::writer::GameWriter;

/// The kinds of tournament, by their codes from 1.
const EVENT_TYPES: [&str; 8] = ["game", "match", "tourn", "swiss", "team", "k.o.", "simul", "schev"];
/// The bits of a tournament's type that give its speed.
const SPEEDS: [(u8, &str); 3] = [(1 << 5, "(blitz)"), (1 << 6, "(rapid)"), (1 << 7, "(corr)")];

/// A game's header, with what is needed to look up the names that it refers to.
pub struct StoredTags {
    pub header: GameHeader,
    pub teams: ByColor<Option<u32>>,
    pub entities: Arc<Entities>,
    pub options: DatabaseOptions,
}

pub fn write(game: &StoredTags, out: &mut GameWriter) -> Result<(), Damage> {
    let header = &game.header;
    let tournament = game.entity(Entity::Tournament, header.tournament())?;
    out.tag("Event", &game.field(&tournament, 0, 40));
    out.tag("Site", &game.field(&tournament, 40, 30));
    out.tags.set_known("Date", date_text(header.played_date().0 as u32));
    match (header.round(), header.subround()) {
        (0, 0) => {}
        (0, subround) => out.tag("Round", &format!("?.{subround}")),
        (round, 0) => out.tag("Round", &round.to_string()),
        (round, subround) => out.tag("Round", &format!("{round}.{subround}")),
    }
    out.tag("White", &game.player(header.white())?);
    out.tag("Black", &game.player(header.black())?);
    out.tag("Result", result_text(header.result())?);
    out.tags.set_known("ECO", header.eco().pgn());
    out.tags.set_known("WhiteElo", Some(header.white_elo()).filter(|&rating| rating > 0));
    out.tags.set_known("BlackElo", Some(header.black_elo()).filter(|&rating| rating > 0));
    out.tag("Annotator", &game.field(&game.entity(Entity::Annotator, header.annotator())?, 0, 45));
    out.tags.set_known("EventDate", date_at(&tournament, 70));
    if let Some(&[kind, team_flags, country, _, category, _, rounds]) = tournament.get(74..81) {
        let speeds = SPEEDS.iter().filter(|(bit, _)| kind & bit != 0).map(|(_, speed)| speed);
        let words = usize::from(kind & 31)
            .checked_sub(1)
            .and_then(|code| EVENT_TYPES.get(code))
            .into_iter()
            .chain(speeds);
        let event_type = words.copied().collect::<Vec<_>>().join(" ");
        let needs_prefix = team_flags & 1 != 0
            && event_type.starts_with(char::is_alphabetic)
            && !event_type.starts_with("team");
        out.tag("EventType", &if needs_prefix { format!("team-{event_type}") } else { event_type });
        out.tags.set_known("EventRounds", Some(rounds).filter(|&rounds| rounds > 0));
        out.tags.set_known("EventCountry", country_code(country));
        out.tags.set_known("EventCategory", Some(category).filter(|&category| category > 0));
    }
    let source = game.entity(Entity::Source, header.source())?;
    out.tag("SourceTitle", &game.field(&source, 0, 25));
    out.tag("Source", &game.field(&source, 25, 16));
    out.tags.set_known("SourceDate", date_at(&source, 41));
    out.tags.set_known("SourceVersion", source.get(49).filter(|&&version| version > 0));
    out.tags.set_known("SourceVersionDate", date_at(&source, 45));
    out.tags.set_known("SourceQuality", source.get(50).filter(|&&quality| quality > 0));
    for (name, team) in [("WhiteTeam", game.teams.white), ("BlackTeam", game.teams.black)] {
        // A database can be used without its file of teams.
        let record = team.and_then(|id| game.entity(Entity::Team, id).ok()).unwrap_or_default();
        let club = game.field(&record, 0, 45);
        match record.get(45) {
            Some(&number @ 1..) => out.tag(name, &format!("{club} {}", roman_numeral(number))),
            _ => out.tag(name, &club),
        }
        if let Some(country) = record.get(54).copied().and_then(country_code) {
            out.tag(&format!("{name}Country"), country);
        }
    }
    Ok(())
}

/// Writes a team's number within its club as ChessBase does, or in digits if it is 40 or more.
fn roman_numeral(number: u8) -> String {
    const UNITS: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    match usize::from(number) {
        number @ ..40 => "X".repeat(number / 10) + UNITS[number % 10],
        number => number.to_string(),
    }
}

/// Returns the date that an entity has at an offset, if it is known.
fn date_at(record: &[u8], offset: usize) -> Option<String> {
    date_text(u32::from_le_bytes(*record.get(offset..)?.first_chunk()?) & 0x1f_ffff)
}

/// A forfeit is written as tables of results write it, which the PGN reader understands.
fn result_text(result: GameResult) -> Result<&'static str, Damage> {
    Ok(match result {
        GameResult::WhiteWinsForfeit => "+/-",
        GameResult::BlackWinsForfeit => "-/+",
        GameResult::Unknown(_) => return Err(Damage::new("its result is damaged")),
        other => other.pgn(),
    })
}

impl StoredTags {
    fn entity(&self, kind: Entity, id: u32) -> Result<Vec<u8>, Damage> {
        let record = self.entities.data(kind, id).map_err(|error| Damage::new(reason(&error)))?;
        match (record, kind) {
            (Some(record), _) => Ok(record),
            (None, Entity::Player | Entity::Tournament) => {
                Err(Damage::new("a player or its tournament is missing"))
            }
            (None, _) => Ok(Vec::new()),
        }
    }

    /// Decodes the text in `len` bytes of an entity. It ends at the first zero.
    fn field(&self, record: &[u8], start: usize, len: usize) -> String {
        let field = record.get(start..start + len).unwrap_or_default();
        let bytes = field.split(|&byte| byte == 0).next().unwrap_or_default();
        // UTF-8 that fills its field may be cut inside a letter.
        let whole = match str::from_utf8(bytes) {
            Err(error) if error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii() => {
                error.valid_up_to()
            }
            _ => bytes.len(),
        };
        with_piece_letters(self.options.text(&bytes[..whole]).trim())
    }

    fn player(&self, id: u32) -> Result<String, Damage> {
        let record = self.entity(Entity::Player, id)?;
        let (surname, first_name) = (self.field(&record, 0, 30), self.field(&record, 30, 20));
        let is_initials =
            first_name.len() <= 2 && first_name.chars().all(|letter| letter.is_ascii_uppercase());
        Ok(match (&*surname, &*first_name) {
            (name, "") | ("", name) => name.to_owned(),
            _ if is_initials => format!("{surname}, {first_name}."),
            _ => format!("{surname}, {first_name}"),
        })
    }
}
