//! Explains why a name matches no player.
//!
//! The message names the likely cause: a pattern that covers only part of a name, a player who has been renamed, or a
//! misspelling. For a misspelling, it suggests the most similar names in the corpus.

use plyscan_engine::chess::{NameQuery, PlayerName, PlayerSpelling};
use plyscan_engine::language::PlayerTest;
use rayon::prelude::*;

use crate::Result;
use crate::corpus::Corpus;
use crate::scan::{found_spellings, spellings_where};

/// A name whose similarity to the requested name is below this value is not suggested.
const MIN_SIMILARITY: f64 = 0.6;
const SUGGESTIONS: usize = 5;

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
    spellings.take(SUGGESTIONS).map(|spelling| format!("{:?}", spelling.text)).collect::<Vec<_>>().join(", ")
}
