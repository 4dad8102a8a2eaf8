//! This module guesses how a game was played from the type and the name of its event, and from its site.
//!
//! Many games have no TimeControl tag, but the name of the event often says "Rapid" or "Blitz". The guess looks for
//! such clues, in several languages.

use foldhash::HashMap;

use super::tags::Tags;
use crate::chess::Keyword;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    Classical,
    Rapid,
    Blitz,
    Online,
    Simul,
    Correspondence,
}

impl Keyword for EventKind {
    const ALL: &[(Self, &str)] = &[
        (Self::Classical, "classical"),
        (Self::Rapid, "rapid"),
        (Self::Blitz, "blitz"),
        (Self::Online, "online"),
        (Self::Simul, "simul"),
        (Self::Correspondence, "correspondence"),
    ];
}

// Each of these lists holds the clues to one kind. A clue is a substring of a name that `words` has normalized, so
// a space in it matches a word boundary.
#[rustfmt::skip]
const CORRESPONDENCE: &[&str] = &[
    " corr ", " corres", " email ", " e mail ", " postal ", " iccf ", " iecg ", "fernschach", " let s play ", " переписк",
];
const SIMUL: &[&str] = &[" sim ", " simul", " сеанс"];
#[rustfmt::skip]
const BLITZ: &[&str] = &[
    "blitz", "bullet ", " armageddon ", " lightning ", " titled tue", " speed chess ", " speedchess ", " lampo ",
    " relampago ", " relámpago ", "блиц",
];
#[rustfmt::skip]
const RAPID: &[&str] = &[
    "rapid ", " rapidplay ", "rapide ", "rapides ", "rapidas ", "rápid", " rapido ", " rpd ", " active ", " quick ",
    " quickplay ", " schnell", " semilampo ", " рапид", " быстр",
];
#[rustfmt::skip]
const ONLINE: &[&str] = &[
    " online ", " internet ", " chess com ", " live chess ", " lichess ", " chess24 ", " playchess ", " icc ",
    " fics ", " онлайн",
];

/// The tags of a game from which its kind is guessed.
#[derive(Clone, Copy, Default)]
pub struct EventTags<'a> {
    /// ChessBase writes this tag, with values such as `match (rapid)`.
    pub event_type: Option<&'a str>,
    pub event: Option<&'a str>,
    pub site: Option<&'a str>,
}

impl<'a> EventTags<'a> {
    pub const TYPE_TAG: &'static str = "EventType";

    pub fn from_tags(tags: &'a Tags) -> EventTags<'a> {
        EventTags {
            event_type: tags.known(Self::TYPE_TAG),
            event: tags.known("Event"),
            site: tags.known("Site"),
        }
    }
}

impl EventKind {
    /// Guesses the kind of each game.
    ///
    /// A clue in the event's type comes first. Where the name of an event has no clue, the site may show that the game was
    /// played online. Any other event that has a name is taken for classical. The guess is `None` for a game with neither an
    /// event nor an online site.
    pub fn guess<'a>(games: impl Iterator<Item = EventTags<'a>>) -> Vec<Option<EventKind>> {
        // Most games share their event and site with many others, so the results are cached.
        let (mut by_event, mut by_site) = (HashMap::default(), HashMap::default());
        let guess = |EventTags { event_type, event, site }| {
            let mut texts = event_type.into_iter().chain(event);
            let named = texts.find_map(|text| *by_event.entry(text).or_insert_with(|| Self::named_in(text)));
            if named.is_some() {
                named
            } else if site.is_some_and(|site| *by_site.entry(site).or_insert_with(|| is_online(site))) {
                Some(EventKind::Online)
            } else {
                event.map(|_| EventKind::Classical)
            }
        };
        games.map(guess).collect()
    }

    fn named_in(event: &str) -> Option<EventKind> {
        let name = words(event);
        let has = |clues| last_clue(&name, clues).is_some();
        if has(CORRESPONDENCE) {
            Some(EventKind::Correspondence)
        } else if has(SIMUL) {
            Some(EventKind::Simul)
        } else if has(BLITZ) || has(RAPID) {
            // An event such as "Rapid & Blitz, Rapid" names its section last.
            let is_blitz = last_clue(&name, BLITZ) > last_clue(&name, RAPID);
            Some(if is_blitz { EventKind::Blitz } else { EventKind::Rapid })
        } else {
            has(ONLINE).then_some(EventKind::Online)
        }
    }
}

/// Returns whether a site is on the internet. The Week in Chess writes INT in place of a country for such a site.
fn is_online(site: &str) -> bool {
    site.ends_with(" INT") || last_clue(&words(site), ONLINE).is_some()
}

/// Returns the words of a name in lower case, with a space before and after each.
fn words(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 8);
    for word in name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()) {
        words.push(' ');
        words.extend(word.chars().flat_map(char::to_lowercase));
    }
    words + " "
}

/// Returns the byte offset of the last match of any of the clues.
fn last_clue(words: &str, clues: &[&str]) -> Option<usize> {
    clues.iter().filter(|clue| words.contains(**clue)).filter_map(|clue| words.rfind(clue)).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guess(tags: EventTags<'_>) -> Option<EventKind> {
        EventKind::guess([tags].into_iter())[0]
    }

    #[test]
    fn the_name_of_an_event_gives_its_kind() {
        let cases = [
            ("Tata Steel Masters", "Wijk aan Zee NED", "classical"),
            ("Grand Rapids Open", "", "classical"),
            ("Simon Memorial", "", "classical"),
            ("Wch Rapid", "", "rapid"),
            ("Paris Rapid & Blitz, Rapid", "", "rapid"),
            ("Paris Rapid & Blitz", "", "blitz"),
            ("Titled Tuesday", "chess.com INT", "blitz"),
            ("Блиц", "", "blitz"),
            ("PRO League", "chess.com INT", "online"),
            ("FIDE Online Olympiad", "", "online"),
            ("Boston sim", "", "simul"),
            ("URS-ch corr", "", "correspondence"),
        ];
        for (event, site, kind) in cases {
            let guess = guess(EventTags { event_type: None, event: Some(event), site: Some(site) });
            assert_eq!(guess.map(EventKind::name), Some(kind), "{event}");
        }
        assert_eq!(guess(EventTags { site: Some("Moscow"), ..EventTags::default() }), None);
    }

    #[test]
    fn the_type_of_an_event_comes_before_its_name() {
        let cases = [
            ("match (rapid)", "Candidates", "rapid"),
            ("tourn (blitz)", "Rapid and more", "blitz"),
            ("tourn (corr)", "Open", "correspondence"),
            ("simul", "London", "simul"),
            ("swiss", "Wch Rapid", "rapid"),
            ("k.o.", "World Cup", "classical"),
        ];
        for (event_type, event, kind) in cases {
            let guess = guess(EventTags { event_type: Some(event_type), event: Some(event), site: None });
            assert_eq!(guess.map(EventKind::name), Some(kind), "{event_type}");
        }
    }
}
