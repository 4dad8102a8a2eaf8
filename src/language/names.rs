//! How names are compared.

/// Names ignore letter case and underscores.
pub fn same_name(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

pub fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&letter| letter != '_').map(|letter| letter.to_ascii_lowercase())
}

/// "; did you mean ...?" with the nearest of `known`, or nothing if none is near.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = folded(word).take(64).collect();
    let likeness = |name: &str| {
        let name: String = folded(name).collect();
        strsim::jaro_winkler(&word, &name) + strsim::normalized_damerau_levenshtein(&word, &name)
    };
    let scored = known.into_iter().map(|name| (likeness(name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness > 1.15 => format!("; did you mean {name}?"),
        _ => String::new(),
    }
}
