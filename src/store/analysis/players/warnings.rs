//! This module warns of names for which the predicate `player` may not select the games that the user means.
//!
//! That is so if a name fits several people, or if similar spellings are left out. A surname alone is meant to find
//! everyone who has it.

use std::cmp::Reverse;

use indexmap::IndexSet;
use plyscan_engine::chess::{FoundPerson, FoundSpellings, NameQuery};
use plyscan_engine::language::{Expr, HeaderTest, PlayerTest, Query, Subtree};

use super::identify::{Identity, MAX_SUGGESTED, candidates, counted_games};
use crate::Result;
use crate::corpus::Corpus;
use crate::scan::{found_spellings, people_with_surname};

impl Corpus {
    /// Returns a message for each `player` in the query that finds several people, or leaves out a
    /// similar name.
    pub fn name_warnings(&self, query: &Query) -> Result<Vec<String>> {
        let mut names = AskedNames::default();
        names.add(Subtree::Condition(&query.to_game_expr()));
        names.warnings(self)
    }
}

/// The distinct arguments of `player` in some conditions.
#[derive(Debug, Default)]
pub struct AskedNames(IndexSet<NameQuery>);

impl AskedNames {
    pub fn add(&mut self, tree: Subtree<'_>) {
        tree.visit(&mut |tree| {
            if let Subtree::Condition(Expr::Header(HeaderTest::Player(_, PlayerTest::Person(name)))) = tree
                && !self.0.contains(name)
            {
                self.0.insert(name.clone());
            }
        });
    }

    pub fn warnings(&self, corpus: &Corpus) -> Result<Vec<String>> {
        self.0.iter().filter_map(|name| name_warning(corpus, name).transpose()).collect()
    }

    /// Returns a message for each name that finds nobody. A search needs none, as it says why it is empty.
    pub fn warnings_of_absent(&self, corpus: &Corpus) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for name in &self.0 {
            if *found_spellings(corpus, name)? == FoundSpellings::default() {
                warnings.push(format!(
                    "{:?} finds no player; `plyscan players` gives the nearest names",
                    name.text()
                ));
            }
        }
        Ok(warnings)
    }
}

/// Returns the warning for one name, if it needs one.
pub fn name_warning(corpus: &Corpus, asked: &NameQuery) -> Result<Option<String>> {
    let people = people_with_surname(corpus, asked)?;
    let found = people.find(asked);
    let meant = candidates(&found);
    if meant.len() > 1 && asked.name().is_one_word() {
        return Ok(None);
    }
    let listed = &meant[..meant.len().min(MAX_SUGGESTED)];

    let mut doubts = Vec::new();
    if meant.len() > 1 {
        let names = found.iter().map(|found| (&found.person.best_spelling().text, found.games()));
        doubts.push(format!("finds several players: {}", first_few(names)));
    } else if found.len() > 1 && !asked.name().is_one_word() {
        let others: Vec<_> =
            found.iter().filter(|found| meant.iter().all(|meant| meant.index != found.index)).collect();
        let names = others.iter().map(|found| (&found.best_spelling().text, found.games()));
        doubts.push(format!("also counts these names, which may be somebody else's: {}", first_few(names)));
    }

    let mut left_out = Vec::new();
    // Everyone with the surname is similar to a mere abbreviation, so only a whole name is compared if there is one.
    let is_whole = |person: &FoundPerson<'_>| !person.best_spelling().name.is_abbreviated();
    let has_whole_name = listed.iter().any(|person| is_whole(person));
    for person in listed.iter().filter(|person| is_whole(person) || !has_whole_name) {
        left_out.extend(Identity::new(corpus, &people, asked, &found, person)?.near_spellings(corpus)?);
    }
    let counted = FoundSpellings::new(&found);
    left_out.retain(|spelling| !counted.has(&spelling.text, spelling.fide_id) && !spelling.name.is_team());
    left_out
        .sort_by_key(|spelling| (Reverse(spelling.career.games), spelling.text.clone(), spelling.fide_id));
    left_out.dedup_by(|a, b| a.text == b.text && a.fide_id == b.fide_id);
    if !left_out.is_empty() {
        let names = left_out.iter().map(|spelling| (&spelling.text, spelling.career.games.into()));
        doubts.push(format!("leaves out these similar names: {}", first_few(names)));
    }
    Ok((!doubts.is_empty()).then(|| format!("{:?} {}", asked.text(), doubts.join("; it "))))
}

/// Lists the first few names with their numbers of games, and says how many more there are.
fn first_few<'a>(names: impl ExactSizeIterator<Item = (&'a String, u64)>) -> String {
    let more = names.len().saturating_sub(MAX_SUGGESTED);
    let mut listed: Vec<String> = names
        .take(MAX_SUGGESTED)
        .map(|(name, games)| format!("{name:?} ({})", counted_games(games)))
        .collect();
    if more > 0 {
        listed.push(format!("and {more} more"));
    }
    listed.join(", ")
}
