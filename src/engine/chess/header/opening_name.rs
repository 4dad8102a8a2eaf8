//! This module reads the name of a game's opening from its tags.
//!
//! Sources put the name in different tags: Opening, Variation and SubVariation, or the address in ECOUrl. Nothing here
//! looks at the moves.

use std::borrow::Cow;

use crate::chess::{Eco, Tags};

impl Tags {
    /// Returns the Opening tag, or else the name in the address of the opening's page, which is all that Chess.com
    /// gives.
    pub fn opening(&self) -> Option<Cow<'_, str>> {
        match self.known("Opening") {
            Some(name) => Some(name.into()),
            None => name_in(self.known("ECOUrl")?).map(Cow::from),
        }
    }

    /// Returns the opening's name followed by the tags Variation and SubVariation, in which weekly collections put the
    /// rest of it.
    pub fn opening_with_variation(&self) -> Option<String> {
        let variations: Vec<&str> =
            ["Variation", "SubVariation"].iter().filter_map(|name| self.known(name)).collect();
        let opening = self.opening()?;
        Some(if variations.is_empty() {
            opening.into_owned()
        } else {
            format!("{opening}: {}", variations.join(", "))
        })
    }
}

/// Returns the words that precede the moves in an address such as
/// `.../openings/Sicilian-Defense-Old-Sicilian-Variation-3.Bc4-e6`.
fn name_in(url: &str) -> Option<String> {
    let page = url.split_once("/openings/")?.1.split(['/', '?', '#']).next()?;
    let before_moves = page.split("...").next()?;
    let is_code = |word: &&str| word.len() == 3 && Eco::from_prefix(word).is_some();
    let is_move = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
    let mut words: Vec<&str> =
        before_moves.split('-').skip_while(is_code).take_while(|word| !is_move(word)).collect();
    if words.last() == Some(&"with") {
        words.pop();
    }
    Some(words.join(" ")).filter(|name| !name.is_empty() && name != "Undefined")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_the_words_before_the_moves() {
        let cases = [
            (
                "Sicilian-Defense-Old-Sicilian-Variation-3.Bc4-e6",
                Some("Sicilian Defense Old Sicilian Variation"),
            ),
            ("C50-Italian-Game...4.d3-d6", Some("Italian Game")),
            ("Kings-Fianchetto-Opening-with-1-e5", Some("Kings Fianchetto Opening")),
            ("Undefined", None),
        ];
        for (page, name) in cases {
            assert_eq!(name_in(&format!("https://www.chess.com/openings/{page}")).as_deref(), name);
        }
    }
}
