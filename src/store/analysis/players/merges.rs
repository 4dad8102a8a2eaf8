//! This module suggests which spellings to merge, as a table that `plyscan rename --file` reads.
//!
//! The table has each spelling that already counts as another's, such as a first name that is cut
//! short. It also has people whose names are so alike, and whose careers fit so well, that they are
//! probably one. Nothing is merged until the user has read the table and given it to `rename`.

#![warn(missing_docs)]

use std::cmp::Reverse;

use arrow::array::RecordBatch;
use foldhash::{HashMap, HashSet};
use plyscan_engine::chess::{Career, Continuity, People, Person, PlayerSpelling, Resemblance, sound_keys};
use shakmaty::Color;

use super::identify::parse_name;
use super::list::everyone;
use crate::Result;
use crate::background::check_cancelled;
use crate::columns::TableBuilder;
use crate::corpus::Corpus;
use crate::scan::{LastRatings, found_spellings};

/// A person is compared with at most this many others that share a key, so that the time stays linear.
const MAX_COMPARED: usize = 200;

/// A row of the table, which proposes to rename the spelling `old` to `new`.
struct SuggestedMerge<'a> {
    old: &'a PlayerSpelling,
    new: &'a PlayerSpelling,
    /// The number of games of all the spellings that would have the new name. The table is sorted by it.
    merged_games: u32,
    evidence: String,
    /// The confidence in the merge: `high`, `medium` or `low`.
    confidence: &'static str,
}

/// The indices of two people who are probably the same person. `major` has at least as many games as `minor`.
#[derive(Clone, Copy)]
struct LikelyPair {
    major: usize,
    minor: usize,
    resemblance: Resemblance,
}

impl Corpus {
    /// Returns a row for each spelling that probably should be renamed, with the columns `old`, `new`,
    /// `games`, `evidence` and `confidence`. With `name`, it lists only the merges of the players that have that name.
    pub fn suggested_merges(&self, name: Option<&str>) -> Result<RecordBatch> {
        let asked = name.map(|name| found_spellings(self, &parse_name(name)?)).transpose()?;
        let people = everyone(self, LastRatings::Skip)?;
        let mut pairs = likely_pairs(&people)?;
        let opponents = opponents_among(self, &people, &pairs)?;
        pairs.retain(|pair| {
            !opponents.contains(&(pair.major, pair.minor)) && !opponents.contains(&(pair.minor, pair.major))
        });

        let mut merges = merges(people.all(), &pairs);
        if let Some(asked) = asked {
            let is_asked = |merge: &&SuggestedMerge<'_>| {
                asked.has_text(&merge.old.text) || asked.has_text(&merge.new.text)
            };
            let new_names: HashSet<&str> =
                merges.iter().filter(is_asked).map(|merge| merge.new.text.as_str()).collect();
            merges.retain(|merge| new_names.contains(merge.new.text.as_str()));
        }
        merges.sort_by_key(|merge| {
            (Reverse(merge.merged_games), &merge.new.text, Reverse(merge.old.career.games), &merge.old.text)
        });
        let mut seen = HashSet::default();
        merges.retain(|merge| seen.insert(&merge.old.text));

        let mut table = TableBuilder::new(&merges);
        table.text("old", |merge| Some(&merge.old.text));
        table.text("new", |merge| Some(&merge.new.text));
        table.count("games", |merge| merge.old.career.games.into());
        table.text("evidence", |merge| Some(&merge.evidence));
        table.text("confidence", |merge| Some(merge.confidence));
        table.finish()
    }
}

/// Pairs each person with the one more active person who is probably the same. A person with several such matches is
/// not paired.
fn likely_pairs(people: &People) -> Result<Vec<LikelyPair>> {
    let people = people.all();
    let mut by_games: Vec<usize> =
        (0..people.len()).filter(|&index| people[index].may_be.is_empty()).collect();
    by_games.sort_by_key(|&index| Reverse(people[index].career.games));
    let (mut index, mut pairs) = (HashMap::<String, Vec<usize>>::default(), Vec::new());
    for minor in by_games {
        check_cancelled()?;
        let keys = sound_keys(&people[minor].best_spelling().name);
        let sharing =
            keys.iter().filter_map(|key| index.get(key)).flat_map(|others| others.iter().take(MAX_COMPARED));
        let mut others: Vec<usize> = sharing.copied().collect();
        others.sort_unstable();
        others.dedup();
        let likely = |major: usize| {
            let resemblance = convincing_resemblance(&people[major], &people[minor])?;
            Some(LikelyPair { major, minor, resemblance })
        };
        match others.into_iter().filter_map(likely).collect::<Vec<_>>()[..] {
            [pair] => pairs.push(pair),
            _ => keys.into_iter().for_each(|key| index.entry(key).or_default().push(minor)),
        }
    }
    Ok(pairs)
}

/// Returns how the names of two people resemble each other, if that and their careers suggest that they are one person.
fn convincing_resemblance(a: &Person, b: &Person) -> Option<Resemblance> {
    let continuity = a.career.continuity_with(&b.career);
    let (name_a, name_b) = (&a.best_spelling().name, &b.best_spelling().name);
    // Grouping has already weighed names that may be one person's, and has kept these apart.
    if (a.fide_id.is_some() && b.fide_id.is_some())
        || continuity == Continuity::Apart
        || name_a.may_be_same_person(name_b)
    {
        return None;
    }
    Resemblance::between(name_a, name_b)
        .filter(|resemblance| resemblance.is_convincing(continuity.is_close()))
}

/// Returns the people of these pairs who have played each other, as White's index and Black's.
fn opponents_among(
    corpus: &Corpus,
    people: &People,
    pairs: &[LikelyPair],
) -> Result<HashSet<(usize, usize)>> {
    let mut person_of: HashMap<&str, usize> = HashMap::default();
    for person in pairs.iter().flat_map(|pair| [pair.major, pair.minor]) {
        person_of
            .extend(people.all()[person].spellings.iter().map(|spelling| (spelling.text.as_str(), person)));
    }
    let mut opponents = HashSet::default();
    for segment_index in 0..corpus.entries().len() {
        let segment = corpus.segment(segment_index)?;
        let players = segment.players()?;
        let person = |id| Ok(players.name(id)?.and_then(|name| person_of.get(name).copied()));
        let by_id = (0..players.id_count()).map(person).collect::<Result<Vec<_>>>()?;
        let person = |id: u32| by_id.get(id as usize).copied().flatten();
        for morsel in corpus.morsels_of(segment_index) {
            check_cancelled()?;
            let morsel = corpus.morsel(morsel)?;
            let games = morsel.player_ids(Color::White)?.iter().zip(morsel.player_ids(Color::Black)?);
            opponents.extend(games.filter_map(|(&white, &black)| person(white).zip(person(black))));
        }
    }
    Ok(opponents)
}

/// Lists the renames that would give each person, and the people paired with that person, a single spelling.
fn merges<'a>(people: &'a [Person], pairs: &[LikelyPair]) -> Vec<SuggestedMerge<'a>> {
    let mut minors_of: HashMap<usize, Vec<LikelyPair>> = HashMap::default();
    pairs.iter().for_each(|&pair| minors_of.entry(pair.major).or_default().push(pair));
    let minors: HashSet<usize> = pairs.iter().map(|pair| pair.minor).collect();

    // `rename` matches by the text alone, so it cannot separate two people who share a spelling.
    let mut owners: HashMap<&str, HashSet<usize>> = HashMap::default();
    for (index, person) in people.iter().enumerate() {
        for spelling in &person.spellings {
            owners.entry(&spelling.text).or_default().insert(index);
        }
    }

    let mut merges = Vec::new();
    for (index, person) in people.iter().enumerate().filter(|(index, _)| !minors.contains(index)) {
        let pairs = minors_of.get(&index).map_or(&[][..], Vec::as_slice);
        let new = person.best_spelling();
        let merged_games =
            person.career.games + pairs.iter().map(|pair| people[pair.minor].career.games).sum::<u32>();
        let mut suggest = |old: &'a PlayerSpelling, reason: String, careers: [&Career; 2], confidence| {
            if old.text != new.text && owners[old.text.as_str()].len() == 1 {
                let evidence = format!("{reason}; {}", describe_ratings(careers));
                merges.push(SuggestedMerge { old, new, merged_games, evidence, confidence });
            }
        };
        for old in &person.spellings {
            let others = career_without(person, old);
            let is_confirmed = old.career.continuity_with(&others).is_close();
            let (reason, confidence) = match old.fide_id {
                Some(id) if new.fide_id == Some(id) => (format!("both have the FIDE id {id}"), "high"),
                _ if old.name.equals(&new.name) => {
                    let reason = "the name is the same, and only written differently";
                    (reason.to_owned(), if is_confirmed { "high" } else { "medium" })
                }
                _ if old.name.is_transliteration_of(&new.name) => {
                    ("the first names sound alike".to_owned(), "high")
                }
                _ => (
                    "one name is a short form of the other".to_owned(),
                    if is_confirmed { "high" } else { "low" },
                ),
            };
            suggest(old, reason, [&old.career, &others], confidence);
        }
        for pair in pairs {
            let minor = &people[pair.minor];
            let reason = format!("{}; they never played each other", pair.resemblance.describe());
            let confidence = if pair.resemblance.has_other_letter() { "low" } else { "medium" };
            for old in &minor.spellings {
                let best = &minor.best_spelling().text;
                let reason = if old.text == *best {
                    reason.clone()
                } else {
                    format!("it is a form of {best}; {reason}")
                };
                suggest(old, reason, [&minor.career, &person.career], confidence);
            }
        }
    }
    merges
}

/// Adds up the games that a person has under all other spellings.
fn career_without(person: &Person, left_out: &PlayerSpelling) -> Career {
    let mut career = Career::default();
    for spelling in person.spellings.iter().filter(|spelling| spelling.text != left_out.text) {
        career.merge(&spelling.career);
    }
    career
}

fn describe_ratings([old, new]: [&Career; 2]) -> String {
    let years =
        |career: &Career| career.years.as_ref().map(|years| format!("{}-{}", years.start(), years.end()));
    match (old.continuity_with(new), years(old).zip(years(new))) {
        (Continuity::Close([old, new]), _) => {
            format!("rated {} in {} and {} in {}", old.highest, old.year, new.highest, new.year)
        }
        (_, Some((old, new))) => format!("active in {old} and in {new}; no ratings confirm it"),
        (_, None) => "no dates or ratings confirm it".to_owned(),
    }
}
