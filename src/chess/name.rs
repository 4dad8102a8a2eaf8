//! A player's name, as far as collections agree on it.

/// In small letters, without punctuation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PlayerName {
    pub surname: String,
    /// The other names or initials, with a space between them.
    pub given: String,
}

impl PlayerName {
    /// Reads `Alder, Ann`, `Alder,A.`, `Ann Alder`, `Alder A` or `alder_99`.
    pub fn read(text: &str) -> PlayerName {
        let text = text.to_lowercase();
        let words = |text| -> Vec<&str> {
            str::split(text, |letter: char| letter.is_whitespace() || matches!(letter, '.' | ','))
                .filter(|word| !word.is_empty())
                .collect()
        };
        if let Some((surname, given)) = text.split_once(',') {
            return PlayerName { surname: words(surname).concat(), given: words(given).join(" ") };
        }
        let mut given = words(&text);
        let last_whole_word = given.iter().rposition(|word| word.chars().count() > 1);
        let surname = last_whole_word.map_or("", |index| given.remove(index));
        PlayerName { surname: surname.to_owned(), given: given.join(" ") }
    }
}

/// Whether one list of given names could be the other, cut short: `g k` and `garry`. Letters in
/// full are not initials, so `ann` is not `anna`.
pub fn given_names_agree(a: &str, b: &str) -> bool {
    let stands_for = |short: &str, long: &str| short.chars().count() <= 2 && long.starts_with(short);
    a.split(' ').zip(b.split(' ')).all(|(a, b)| a == b || stands_for(a, b) || stands_for(b, a))
}
