//! This module summarises a game in a few bytes, and decides whether two games with the same moves are duplicates.
//!
//! The search for duplicates keeps a [`Fingerprint`] of every game in memory, so most values are reduced to short
//! hashes. The shorter a game is, the more of its tags must agree, as players can repeat a short game.

use std::num::{NonZeroU16, NonZeroU32};

use plyscan_engine::chess::{AnnotationKind, Clock, Date, FideId, Game, Outcome, Round, Tags, TimeOfDay};
use plyscan_engine::pgn::letters_and_digits;
use shakmaty::{ByColor, Color};
use twox_hash::XxHash3_64;

/// The length from which the same date or the same event is enough. Two players may repeat a shorter game on one day,
/// in another event.
const PLIES_TO_TRUST_THE_DAY: usize = 20;
/// The length from which neither the date nor the event need match. Two players do not repeat so long a game.
const PLIES_TO_TRUST_THE_MOVES: usize = 60;
/// The tags that number a game or a position in the collection that it came from.
const ID_TAGS: [&str; 5] = ["GameId", "game_id", "id", "uuid", "PuzzleId"];

/// A hash of a value, or `None` if the value is unknown.
type ValueHash = Option<NonZeroU32>;
/// A small number, or the low bits of a large one, or `None` if it is unknown.
type ShortNumber = Option<NonZeroU16>;

/// Hashes the start and the moves. Only games with the same hash are compared.
pub fn moves_hash(game: &Game) -> u64 {
    let start = game.moves().start;
    let [a, b, c, d] = start.planes.0;
    let en_passant = start.en_passant().map_or(0, |square| square as u64);
    let position = [a, b, c, d, start.castling.0, start.turn as u64, en_passant];
    let seed = XxHash3_64::oneshot(bytemuck::cast_slice(&position));
    XxHash3_64::oneshot_with_seed(seed, bytemuck::cast_slice(&game.words))
}

/// A summary of everything in a game except its moves. The players' names are compared separately.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    /// A hash that is equal for games with the same tags, result, clocks, evaluations, notes and attached data.
    pub whole: u64,
    date: Date,
    outcome: Outcome,
    event: ValueHash,
    round: [ShortNumber; 3],
    time: ValueHash,
    link: ValueHash,
    /// Whether the link is that of the game itself, and not that of an event or a club.
    links_to_game: bool,
    source_id: ValueHash,
    ratings: ByColor<ShortNumber>,
    fide_ids: ByColor<ShortNumber>,
    /// The hashes of the clocks, the move times, the evaluations, the annotations and the user's columns, in that order.
    sidecars: [ValueHash; 5],
}

impl Fingerprint {
    pub fn from_game(game: &Game) -> Fingerprint {
        let tags = &game.tags;
        let link = link(tags);
        let evals = hash_bytes(bytemuck::cast_slice(&game.evals));
        let sidecars = [
            hash_times(&game.clocks),
            hash_times(bytemuck::cast_slice(&game.elapsed)),
            evals,
            hash_notes(game),
            hash_columns(game),
        ];
        Fingerprint {
            whole: hash_whole(game),
            date: game.header.date,
            outcome: game.header.outcome,
            event: tags.known("Event").and_then(hash_letters),
            round: tags.known("Round").map(round_numbers).unwrap_or_default(),
            time: NonZeroU32::new(TimeOfDay::from_tags(tags).0),
            link: link.and_then(|link| hash_bytes(link.as_bytes())),
            links_to_game: link.is_some_and(is_link_to_game),
            source_id: ID_TAGS.iter().find_map(|name| hash_bytes(tags.known(name)?.as_bytes())),
            ratings: game.header.ratings.map(|rating| rating.and_then(|rating| short(rating.unsigned_abs()))),
            fide_ids: ByColor::new_with(|color| {
                FideId::from_tags(tags, color).and_then(|id| short(id.0.get()))
            }),
            sidecars,
        }
    }

    /// Returns whether two games with the same moves and players are one game beyond doubt, and one can take all the
    /// data of the other. A value that only one of them has does not count as a difference.
    pub fn can_merge_with(&self, other: &Fingerprint, plies: usize, has_names: bool) -> bool {
        let results_differ =
            self.outcome != other.outcome && ![self.outcome, other.outcome].contains(&Outcome::Unknown);
        if results_differ
            || !self.date.may_equal(other.date)
            || any_differ(self.round, other.round)
            || any_differ([self.time, self.link], [other.time, other.link])
            || any_differ(self.fide_ids, other.fide_ids)
            || any_differ(self.sidecars, other.sidecars)
        {
            return false;
        }
        if self.links_to_game && self.link == other.link {
            return true;
        }
        // Collections disagree on ratings and number their games anew, so those count only where little else does.
        let has_little_evidence = !has_names || plies < PLIES_TO_TRUST_THE_DAY;
        if has_little_evidence
            && (any_differ(self.ratings, other.ratings) || any_differ([self.source_id], [other.source_id]))
        {
            return false;
        }
        let (same_event, same_date) = (self.event == other.event, self.date == other.date);
        if plies >= PLIES_TO_TRUST_THE_MOVES {
            true
        } else if plies >= PLIES_TO_TRUST_THE_DAY {
            same_event || (same_date && self.date.complete().is_some())
        } else {
            same_event && same_date && self.round[0] == other.round[0]
        }
    }

    /// Fills in the values that only `copy` has, so that later games are compared with the merged game.
    pub fn absorb(&mut self, copy: &Fingerprint) {
        self.date = self.date.completed_by(copy.date);
        if self.outcome == Outcome::Unknown {
            self.outcome = copy.outcome;
        }
        self.links_to_game |= copy.links_to_game;
        self.event = self.event.or(copy.event);
        self.time = self.time.or(copy.time);
        self.link = self.link.or(copy.link);
        self.source_id = self.source_id.or(copy.source_id);
        fill_unknown(&mut self.round, copy.round);
        fill_unknown(self.ratings.iter_mut(), copy.ratings);
        fill_unknown(self.fide_ids.iter_mut(), copy.fide_ids);
        fill_unknown(&mut self.sidecars, copy.sidecars);
    }
}

/// Returns whether, at some index, both lists have a value and the two values differ.
fn any_differ<T: PartialEq>(
    a: impl IntoIterator<Item = Option<T>>,
    b: impl IntoIterator<Item = Option<T>>,
) -> bool {
    a.into_iter().zip(b).any(|(a, b)| a.is_some() && b.is_some() && a != b)
}

fn fill_unknown<'a, T: Copy + 'a>(
    own: impl IntoIterator<Item = &'a mut Option<T>>,
    others: impl IntoIterator<Item = Option<T>>,
) {
    for (own, other) in own.into_iter().zip(others) {
        *own = own.or(other);
    }
}

fn short(number: u32) -> ShortNumber {
    // The remainder is from 1 to 65,535, so that only 0 becomes `None`.
    NonZeroU16::new((number.checked_sub(1)? % u32::from(u16::MAX)) as u16 + 1)
}

/// Returns the numbers of a Round tag. A round with letters, such as `Final` or `A1`, is hashed as a whole.
fn round_numbers(text: &str) -> [ShortNumber; 3] {
    if text.contains(char::is_alphabetic) {
        [hash_letters(text).and_then(|hash| short(hash.get())), None, None]
    } else {
        Round::read(text).0.map(short)
    }
}

/// Returns the game's address on the web without its scheme, unless that is only a home page.
fn link(tags: &Tags) -> Option<&str> {
    ["Link", "GameURL", "LichessURL", "Site"].into_iter().find_map(|name| {
        let address = tags.get(name)?.split_once("://")?.1.trim_start_matches("www.").trim_end_matches('/');
        if !address.contains(['/', '?']) {
            return None;
        }
        // Lichess adds the side from which the board is seen, and the move that is shown.
        let without_view = address.split('#').next()?.trim_end_matches("/white").trim_end_matches("/black");
        Some(if address.starts_with("lichess.org/") { without_view } else { address })
    })
}

fn is_link_to_game(link: &str) -> bool {
    match link.strip_prefix("lichess.org/") {
        Some(id) => id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_alphanumeric()),
        None => link.contains("/game/") && link.ends_with(|letter: char| letter.is_ascii_digit()),
    }
}

fn hash_letters(text: &str) -> ValueHash {
    hash_bytes(letters_and_digits(text).as_bytes())
}

fn hash_bytes(bytes: &[u8]) -> ValueHash {
    if bytes.is_empty() {
        return None;
    }
    Some(NonZeroU32::new(XxHash3_64::oneshot(bytes) as u32).unwrap_or(NonZeroU32::MIN))
}

/// Hashes times after rounding them to seconds, as one export of a game may have finer clocks than another.
fn hash_times(times: &[Clock]) -> ValueHash {
    let seconds = |time: &Clock| time.millis().map_or(u32::MAX, |millis| millis.saturating_add(500) / 1000);
    hash_bytes(bytemuck::cast_slice(&times.iter().map(seconds).collect::<Vec<u32>>()))
}

/// Hashes what the comments, glyphs and variations say, whatever their spacing and spelling.
pub fn hash_notes(game: &Game) -> ValueHash {
    let mut bytes = Vec::new();
    for annotation in &game.annotations {
        let text = match (annotation.kind, annotation.nag()) {
            (AnnotationKind::Commands, _) => continue,
            (AnnotationKind::Glyph, Some(nag)) => format!("${}", nag.0),
            (AnnotationKind::Glyph | AnnotationKind::Variation, _) => {
                format!(
                    "({})",
                    without_black_numbers(&annotation.text).split_whitespace().collect::<String>()
                )
            }
            (AnnotationKind::Comment | AnnotationKind::LineComment, _) => {
                annotation.words().unwrap_or_default()
            }
        };
        if !text.is_empty() {
            bytes.extend([annotation.ply, text.len()].into_iter().flat_map(usize::to_le_bytes));
            bytes.extend(text.bytes());
        }
    }
    hash_bytes(&bytes)
}

/// Removes the numbers of Black's moves, such as `5...`, which programs write in different places.
fn without_black_numbers(text: &str) -> String {
    let number_len = |piece: &'_ str| match piece.strip_suffix("...") {
        Some(rest) if rest.ends_with(|last: char| last.is_ascii_digit()) => {
            piece.len() - rest.trim_end_matches(|last: char| last.is_ascii_digit()).len()
        }
        _ => 0,
    };
    text.split_inclusive("...").map(|piece| &piece[..piece.len() - number_len(piece)]).collect()
}

fn hash_columns(game: &Game) -> ValueHash {
    let mut bytes = Vec::new();
    for (name, values) in &game.attached.as_ref()?.columns {
        bytes.extend([name.as_str().as_bytes(), bytemuck::cast_slice(&values.0)].concat());
    }
    hash_bytes(&bytes)
}

/// Hashes the tags, result, sidecars and attached data. The order of the tags does not count.
fn hash_whole(game: &Game) -> u64 {
    let hash_tag = |(name, value): (&str, &str)| {
        XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(name.as_bytes()), value.as_bytes())
    };
    let outcome =
        game.header.outcome.half_points(Color::White).map_or(0, |half_points| 1 + u64::from(half_points));
    let mut hash = game.tags.iter().map(hash_tag).fold(outcome, u64::wrapping_add);
    let sidecars: [&[u8]; 3] = [
        bytemuck::cast_slice(&game.clocks),
        bytemuck::cast_slice(&game.elapsed),
        bytemuck::cast_slice(&game.evals),
    ];
    for bytes in sidecars {
        hash = XxHash3_64::oneshot_with_seed(hash, bytes);
    }
    if let Some(attached) = &game.attached {
        let nodes = attached.analysis.as_ref().map_or(0, |analysis| analysis.nodes);
        let columns = hash_columns(game).map_or(0, u32::from).into();
        hash = XxHash3_64::oneshot_with_seed(hash, bytemuck::cast_slice(&[nodes, columns]));
    }
    for annotation in &game.annotations {
        let ply_and_kind = [annotation.ply, annotation.kind as usize];
        hash = XxHash3_64::oneshot_with_seed(hash, bytemuck::cast_slice(&ply_and_kind));
        hash = XxHash3_64::oneshot_with_seed(hash, annotation.text.as_bytes());
    }
    hash
}
