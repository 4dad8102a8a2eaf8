//! This module resolves a name to exactly one person, as a report and the Lichess-style route `/player` require.
//!
//! A person can have several spellings, and one name can fit several people. If the name is ambiguous, the error lists
//! the candidates, each with a name or a FIDE id that the user can give instead. If it fits nobody, [`missing`]
//! names the likely cause: a pattern that covers only part of a name, a player who has been renamed, or a misspelling.

use std::sync::Arc;

use indicatif::HumanCount;
use plyscan_engine::chess::{
    EventKind, FoundPerson, FoundSpellings, HeaderField, NameQuery, People, Person, PlayerName,
    PlayerSpelling, Resemblance, ResemblanceFilter,
};
use plyscan_engine::error::Invalid;
use plyscan_engine::language::{Expr, HeaderTest, PlayerTest};
use rayon::prelude::*;
use shakmaty::Color;

use crate::Result;
use crate::corpus::Corpus;
use crate::scan::{Scan, found_spellings, people_with_surname, spellings_where};

/// A message lists at most this many people.
const MAX_LISTED: usize = 12;
/// A message suggests at most this many spellings for a name that fits nobody.
pub(super) const MAX_SUGGESTED: usize = 5;
/// A name whose similarity to the requested name is below this value is not suggested.
const MIN_SIMILARITY: f64 = 0.6;

#[derive(Debug, thiserror::Error)]
enum PlayerError {
    #[error("{0:?} is not a name")]
    NoName(String),
    #[error("{name:?} fits {count} players. Which one do you mean? Give one of these names:{choices}")]
    Ambiguous { name: String, count: usize, choices: String },
}

impl Invalid for PlayerError {}

pub fn parse_name(name: &str) -> Result<NameQuery> {
    Ok(NameQuery::new(name).ok_or_else(|| PlayerError::NoName(name.to_owned()))?)
}

/// Returns the predicate `player(query, color)`.
pub fn plays(query: &NameQuery, color: Color) -> Expr {
    Expr::Header(HeaderTest::Player(color, PlayerTest::Person(query.clone())))
}

/// One person of a corpus.
pub struct Identity {
    /// The name to show.
    pub name: String,
    /// A name query for which the predicate `player` selects the games of this person and of nobody else.
    pub query: NameQuery,
    /// The spellings of other people that the requested name also matched.
    others_found: Vec<PlayerSpelling>,
    /// The spellings that `query` matches.
    own: Arc<FoundSpellings>,
    /// The spelling by which the person is shown.
    best: PlayerSpelling,
    /// Whether a whole first name was asked for, but the person's games have only an abbreviation of it.
    rests_on_abbreviation: bool,
}

/// Finds the person whom a name means. Returns `None` if it fits nobody, and an error with a list if it fits several
/// people.
pub fn identify(corpus: &Corpus, asked: &NameQuery) -> Result<Option<Identity>> {
    let people = people_with_surname(corpus, asked)?;
    let found = people.find(asked);
    let candidates = meant_people(corpus, asked, &found)?;
    let chosen = match candidates[..] {
        [] => return Ok(None),
        [chosen] => chosen,
        _ => return Err(ambiguity(corpus, &people, asked, &candidates)?.into()),
    };
    Identity::new(corpus, &people, asked, &found, chosen).map(Some)
}

#[derive(Debug, thiserror::Error)]
#[error("{name:?} has no game: {reason}")]
struct Nobody {
    name: String,
    reason: String,
}

impl Invalid for Nobody {}

/// Resolves a name to one person. If it fits nobody, the error says why.
pub fn require(corpus: &Corpus, name: &str) -> Result<Identity> {
    let query = parse_name(name)?;
    match identify(corpus, &query)? {
        Some(identity) => Ok(identity),
        None => Err(Nobody {
            name: name.to_owned(),
            reason: missing(corpus, &PlayerTest::Person(query))?.unwrap_or_default(),
        }
        .into()),
    }
}

/// Narrows the people found to those whom the user may mean. A person with exactly the requested name is preferred.
fn meant_people<'a, 'b>(
    corpus: &Corpus,
    asked: &NameQuery,
    found: &'b [FoundPerson<'a>],
) -> Result<Vec<&'b FoundPerson<'a>>> {
    let candidates = candidates(found);
    let mut named = candidates.clone();
    named.retain(|candidate| candidate.has_asked_name);
    let prefers_named = match named[..] {
        [] => false,
        _ if named.len() == candidates.len() => true,
        [only] => !asked.name().is_one_word() || is_account(corpus, only.person)?,
        _ => !asked.name().is_abbreviated(),
    };
    Ok(if prefers_named { named } else { candidates })
}

/// Leaves out teams, and abbreviations that may be one of the others, unless nobody else is found.
pub(super) fn candidates<'a, 'b>(found: &'b [FoundPerson<'a>]) -> Vec<&'b FoundPerson<'a>> {
    let may_be_another = |candidate: &FoundPerson<'_>| {
        let name = &candidate.best_spelling().name;
        let is_whole_asked_name =
            candidate.has_asked_name && !name.is_abbreviated() && !candidate.is_namesake_of(found);
        !is_whole_asked_name && found.iter().any(|other| candidate.person.may_be.contains(&other.index))
    };
    let is_other_team =
        |candidate: &FoundPerson<'_>| candidate.best_spelling().name.is_team() && !candidate.has_asked_name;
    let individuals: Vec<_> =
        found.iter().filter(|candidate| !may_be_another(candidate) && !is_other_team(candidate)).collect();
    if individuals.is_empty() { found.iter().collect() } else { individuals }
}

/// Returns whether a name of one word is an online account, and not a surname that lacks its first name.
fn is_account(corpus: &Corpus, person: &Person) -> Result<bool> {
    let text = &person.best_spelling().text;
    let mut letters = text.chars();
    let looks_like_surname =
        letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase);
    if !looks_like_surname {
        return Ok(true);
    }
    let is_online = [HeaderTest::known(HeaderField::Speed), HeaderTest::EventKinds(vec![EventKind::Online])];
    let own_games = Expr::or(Color::ALL.map(|color| plays(&NameQuery::exactly(text), color)));
    Scan::new(corpus, Expr::and([own_games, Expr::or(is_online.map(Expr::Header))])).finds_any()
}

/// Returns a query for this person's FIDE id, or else for the exact spelling of the name.
fn exact_query(found: &FoundPerson<'_>) -> NameQuery {
    let by_id = found.person.fide_id.and_then(|id| NameQuery::new(&id.to_string()));
    by_id.unwrap_or_else(|| NameQuery::exactly(&found.best_spelling().text))
}

/// Builds the error that lists the candidates, each with the text that selects it and a summary of its career.
fn ambiguity(
    corpus: &Corpus,
    people: &People,
    asked: &NameQuery,
    candidates: &[&FoundPerson<'_>],
) -> Result<PlayerError> {
    let mut choices = String::new();
    for candidate in candidates.iter().take(MAX_LISTED) {
        let (spelling, career) = (candidate.best_spelling(), &candidate.person.career);
        let mut is_only_one_named = false;
        if let Some(name) = NameQuery::new(&spelling.text) {
            let found = people.find(&name);
            is_only_one_named =
                matches!(meant_people(corpus, &name, &found)?[..], [only] if only.index == candidate.index);
        }
        let mut facts = vec![counted_games(career.games.into())];
        facts.extend(career.years.as_ref().map(|years| format!("{} to {}", years.start(), years.end())));
        facts.extend(career.peak_rating.map(|rating| format!("rated up to {rating}")));
        let choice = match candidate.person.fide_id {
            _ if is_only_one_named => spelling.text.clone(),
            Some(id) => {
                facts.insert(0, format!("the FIDE id of {}", spelling.text));
                id.to_string()
            }
            None => exact_query(candidate).text().to_owned(),
        };
        choices += &format!("\n  {choice:?}: {}", facts.join("; "));
    }
    if candidates.len() > MAX_LISTED {
        choices += &format!("\n  and {} more, whom `plyscan players` lists", candidates.len() - MAX_LISTED);
    }
    Ok(PlayerError::Ambiguous { name: asked.text().to_owned(), count: candidates.len(), choices })
}

pub(super) fn counted_games(games: u64) -> String {
    format!("{} game{}", HumanCount(games), if games == 1 { "" } else { "s" })
}

impl Identity {
    /// `chosen` is the one who is meant among those of `people` whom `asked` has `found`.
    pub(super) fn new(
        corpus: &Corpus,
        people: &People,
        asked: &NameQuery,
        found: &[FoundPerson<'_>],
        chosen: &FoundPerson<'_>,
    ) -> Result<Identity> {
        let finds_only_chosen = found.len() == 1;
        let query = if finds_only_chosen { asked.clone() } else { exact_query(chosen) };
        let best = if finds_only_chosen { chosen.best_spelling() } else { chosen.person.best_spelling() };
        let own = found_spellings(corpus, &query)?;
        let others =
            found.iter().filter(|other| other.index != chosen.index).flat_map(|other| &other.spellings);
        let has_namesake = people.all().iter().enumerate().any(|(index, other)| {
            index != chosen.index && other.fide_id.is_some() && other.best_spelling().name.equals(&best.name)
        });
        let name = match chosen.person.fide_id {
            Some(id) if has_namesake => format!("{} (FIDE {id})", best.text),
            _ => best.text.clone(),
        };
        let others_found = others.map(|&spelling| spelling.clone()).collect();
        let rests_on_abbreviation =
            best.name.is_abbreviated() && !asked.name().is_abbreviated() && asked.name().word_count() > 1;
        Ok(Identity { name, query, others_found, own, best: best.clone(), rests_on_abbreviation })
    }

    /// Returns the spellings that are not counted as this person's, but look as if they might be, with
    /// the most games first.
    pub fn near_spellings(&self, corpus: &Corpus) -> Result<Vec<PlayerSpelling>> {
        let filter = ResemblanceFilter::new(&self.best.name);
        let as_member = NameQuery::exactly(&self.best.text);
        let is_near = |text: &str| {
            if !filter.may_pass(text) {
                return false;
            }
            let resembles = |name: PlayerName| {
                name.equals(&self.best.name)
                    || Resemblance::between(&self.best.name, &name).is_some()
                    || (name.is_team() && as_member.finds(&name))
                    || (self.rests_on_abbreviation && name.has_surname_of(&self.best.name))
            };
            // Weekly collections tell namesakes apart by a digit, as in `Alder,A1`.
            let unnumbered = text.strip_suffix(|letter: char| letter.is_ascii_digit());
            let unnumbered =
                unnumbered.filter(|rest| rest.ends_with(char::is_alphabetic) && rest.contains([' ', ',']));
            resembles(PlayerName::read(text))
                || unnumbered.is_some_and(|rest| resembles(PlayerName::read(rest)))
        };
        let mut near = spellings_where(corpus, is_near)?;
        near.retain(|spelling| !self.own.has(&spelling.text, spelling.fide_id));
        near.extend(self.others_found.iter().filter(|spelling| !is_near(&spelling.text)).cloned());
        near.sort_by(|a, b| {
            b.career.games.cmp(&a.career.games).then((&a.text, a.fide_id).cmp(&(&b.text, b.fide_id)))
        });
        Ok(near)
    }
}

/// Returns the explanation for a name that matches no player, or `None` if it matches one.
pub fn missing(corpus: &Corpus, test: &PlayerTest) -> Result<Option<String>> {
    let mut everyone = spellings_where(corpus, |_| true)?;
    everyone.par_sort_unstable_by(|a, b| b.career.games.cmp(&a.career.games).then(a.text.cmp(&b.text)));
    if let PlayerTest::Pattern(pattern) = test
        && everyone.iter().any(|spelling| pattern.matches(&spelling.text))
    {
        return Ok(None);
    }
    let Some(query) = NameQuery::new(test.text()) else {
        return Ok(Some("no player here has that name".to_owned()));
    };
    let found = found_spellings(corpus, &query)?;
    let mut found = everyone.iter().filter(|spelling| found.has(&spelling.text, spelling.fide_id)).peekable();
    if found.peek().is_some() {
        return Ok(match test {
            PlayerTest::Person(_) => None,
            PlayerTest::Pattern(_) => Some(format!(
                "no whole name is spelled so; player({:?}) finds {}",
                test.text(),
                first_few(found)
            )),
        });
    }
    let mut renames = corpus.manifest().renames.pairs();
    if let Some((old, new)) = renames.find(|(old, _)| query.finds(&PlayerName::read(old))) {
        return Ok(Some(format!("{old:?} has been renamed to {new:?}")));
    }
    let mut near: Vec<(f64, &PlayerSpelling)> =
        everyone.par_iter().map(|spelling| (query.name().likeness_to(&spelling.name), spelling)).collect();
    near.retain(|&(likeness, _)| likeness >= MIN_SIMILARITY);
    if near.is_empty() {
        return Ok(Some("no player here has that name, nor one like it".to_owned()));
    }
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest = first_few(near.into_iter().map(|(_, spelling)| spelling));
    Ok(Some(format!("no player here has that name; the nearest are {nearest}")))
}

fn first_few<'a>(spellings: impl Iterator<Item = &'a PlayerSpelling>) -> String {
    let quoted: Vec<_> =
        spellings.take(MAX_SUGGESTED).map(|spelling| format!("{:?}", spelling.text)).collect();
    quoted.join(", ")
}
