//! This module compares the names in a query, and suggests a known name for a misspelt one.
//!
//! Names ignore letter case and underscores, so `QueensOff` and `queens_off` are the same name.

/// Returns whether two names are equal, ignoring letter case and underscores.
pub fn same_name(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// Returns the characters of `name` in lower case and without underscores.
pub fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&letter| letter != '_').map(|letter| letter.to_ascii_lowercase())
}

/// Returns the nearest known name, if `word` is within one edit of it, and one more for every six letters. A word of
/// fewer than three letters must match exactly.
pub fn misspelt<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = folded(word).take(64).collect();
    let max_distance = if word.len() < 3 { 0 } else { 1 + word.len() / 6 };
    let distance = |name: &str| strsim::damerau_levenshtein(&word, &folded(name).collect::<String>());
    let (distance, name) =
        known.into_iter().map(|name| (distance(name), name)).min_by_key(|&(distance, _)| distance)?;
    (distance <= max_distance).then_some(name)
}

/// Gives "; did you mean ...?" with the name that `word` misspells, or else with up to three that contain it.
/// It gives nothing if there is no such name.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const SHORTEST_PART: usize = 4;
    let known: Vec<&str> = known.into_iter().collect();
    let part: String = folded(word).take(64).collect();
    let mut names = Vec::from_iter(misspelt(word, known.iter().copied()));
    if names.is_empty() && part.len() >= SHORTEST_PART {
        names.extend(known.iter().filter(|name| folded(name).collect::<String>().contains(&part)));
        names.sort_by_key(|name| name.len());
        names.truncate(3);
    }
    if names.is_empty() { String::new() } else { format!("; did you mean {}?", names.join(" or ")) }
}
