//! Recognises a game that is already there. When in doubt, it is another game.
//!
//! Games with the same start, moves and surnames are *alike*. Two of those are the same game if
//! nothing in their tags tells them apart, and the coincidence would otherwise be too great.

use std::num::NonZeroU32;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use shakmaty::{ByColor, Color};
use twox_hash::XxHash3_64;

use crate::Result;
use crate::chess::{Date, Game, GameId, Outcome, PlayerName, given_names_agree};
use crate::corpus::{Corpus, Transaction};

/// Two players may repeat a game of fewer plies on one day, in another event.
const PLIES_TO_TRUST_THE_DAY: usize = 20;
/// They do not repeat one of so many at all.
const PLIES_TO_TRUST_THE_MOVES: usize = 60;
/// A game is compared with this many of the latest that are alike, and with any whose tags say
/// exactly the same. So an engine match that repeats one game takes no quadratic time.
const COMPARED: usize = 32;

/// A hash of a tag's value; `None` if that is unknown.
type Mark = Option<NonZeroU32>;

/// What tells apart games that are alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Occasion {
    date: Date,
    outcome: Outcome,
    event: Mark,
    round: Mark,
    /// Its address on a server.
    link: Mark,
    /// Its time of day.
    time: Mark,
}

/// A game, as far as it is compared.
pub struct Print {
    /// Equal for games that are alike.
    key: u64,
    plies: usize,
    given_names: ByColor<String>,
    occasion: Occasion,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct KnownGame {
    /// Indices into [`Seen::given_names`].
    given_names: ByColor<u32>,
    occasion: Occasion,
}

/// A game's place among those that have been seen.
type Place = u32;

/// The games of a corpus.
#[derive(Default)]
pub struct Seen {
    games: Vec<SeenGame>,
    latest: HashMap<u64, Place>,
    /// Those too far back among their like to be compared.
    buried: HashMap<(u64, KnownGame), GameId>,
    given_names: IndexSet<String, RandomState>,
}

struct SeenGame {
    id: GameId,
    known: KnownGame,
    /// The last game before it that is alike.
    before: Option<Place>,
}

impl Seen {
    /// Those that a transaction adds to.
    pub fn in_target(transaction: &Transaction) -> Result<Seen> {
        let mut seen = Seen::default();
        if transaction.next_game().0 == 0 {
            return Ok(seen);
        }
        for game in Corpus::open(transaction.folder())?.all_games() {
            let (id, game) = game?;
            let print = Print::of(&game);
            let known = seen.known(&print);
            seen.add(id, print.key, known);
        }
        Ok(seen)
    }

    /// Gives the game that this one repeats, or else adds it under `id`.
    pub fn find_or_add(&mut self, id: GameId, print: &Print) -> Option<GameId> {
        let known = self.known(print);
        let is_same = |seen: &&SeenGame| self.is_same(&known, &seen.known, print.plies);
        let original = self.alike(print.key).take(COMPARED).find(is_same).map(|seen| seen.id);
        let original = original.or_else(|| self.buried.get(&(print.key, known)).copied());
        if original.is_none() {
            self.add(id, print.key, known);
        }
        original
    }

    fn known(&mut self, print: &Print) -> KnownGame {
        let given_names = print.given_names.as_ref().map(|names| {
            let index = self.given_names.get_index_of(names);
            index.unwrap_or_else(|| self.given_names.insert_full(names.clone()).0) as u32
        });
        KnownGame { given_names, occasion: print.occasion }
    }

    fn add(&mut self, id: GameId, key: u64, known: KnownGame) {
        let before = self.latest.insert(key, self.games.len() as Place);
        self.games.push(SeenGame { id, known, before });
        let too_far_back = self.alike(key).nth(COMPARED).map(|seen| (seen.id, seen.known));
        if let Some((id, known)) = too_far_back {
            self.buried.insert((key, known), id);
        }
    }

    /// The latest first.
    fn alike(&self, key: u64) -> impl Iterator<Item = &SeenGame> {
        let game = |place: Option<Place>| place.map(|place| &self.games[place as usize]);
        std::iter::successors(game(self.latest.get(&key).copied()), move |seen| game(seen.before))
    }

    fn is_same(&self, a: &KnownGame, b: &KnownGame, plies: usize) -> bool {
        let names_agree = |color| {
            let [a, b] = [a, b].map(|game| &self.given_names[*game.given_names.get(color) as usize]);
            given_names_agree(a, b)
        };
        Color::ALL.into_iter().all(names_agree) && a.occasion.is_same(&b.occasion, plies)
    }
}

impl Occasion {
    fn is_same(&self, other: &Occasion, plies: usize) -> bool {
        let differ = |a: Mark, b: Mark| a.is_some() && b.is_some() && a != b;
        let results_differ =
            self.outcome != other.outcome && ![self.outcome, other.outcome].contains(&Outcome::Unknown);
        if results_differ
            || !self.date.may_equal(other.date)
            || differ(self.round, other.round)
            || differ(self.link, other.link)
            || differ(self.time, other.time)
        {
            return false;
        }
        let (same_event, same_date) = (self.event == other.event, self.date == other.date);
        if plies >= PLIES_TO_TRUST_THE_MOVES || (self.link.is_some() && self.link == other.link) {
            true
        } else if plies >= PLIES_TO_TRUST_THE_DAY {
            same_event || (same_date && self.date.complete().is_some())
        } else {
            same_event && same_date && self.round == other.round
        }
    }
}

impl Print {
    pub fn of(game: &Game) -> Print {
        let names = ByColor::new_with(|color| PlayerName::read(game.player(color).unwrap_or("")));
        let start = game.score().start;
        let mut alike = Vec::with_capacity(128 + 2 * game.words.len());
        for name in names.iter() {
            alike.extend(name.surname.bytes().chain([0xff]));
        }
        alike.extend_from_slice(bytemuck::cast_slice(&start.planes.0));
        alike.extend(start.castling.0.to_le_bytes());
        alike.extend([start.turn as u8, start.en_passant().map_or(0, |square| square as u8)]);
        alike.extend_from_slice(bytemuck::cast_slice(&game.words));

        let first_of = |names: &[&str]| names.iter().find_map(|name| game.tags.known(name));
        let address =
            ["Link", "GameURL", "Site"].into_iter().find_map(|name| game.tags.get(name)?.split_once("://"));
        let occasion = Occasion {
            date: game.header.date,
            outcome: game.header.outcome,
            event: mark(game.tags.known("Event")),
            round: game
                .tags
                .known("Round")
                .filter(|round| *round != "-")
                .and_then(|round| hash(round.as_bytes())),
            link: address.and_then(|(_, address)| hash(address.as_bytes())),
            time: mark(first_of(&["UTCTime", "GameStartTime", "StartTime", "Time", "EndTime"])),
        };
        Print {
            key: XxHash3_64::oneshot(&alike),
            plies: game.words.len(),
            given_names: names.map(|name| name.given),
            occasion,
        }
    }
}

/// Of the letters and digits alone, whatever their case.
fn mark(value: Option<&str>) -> Mark {
    let letters: String = value?.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect();
    if letters.is_empty() { None } else { hash(letters.as_bytes()) }
}

fn hash(bytes: &[u8]) -> Mark {
    Some(NonZeroU32::new(XxHash3_64::oneshot(bytes) as u32).unwrap_or(NonZeroU32::MIN))
}
