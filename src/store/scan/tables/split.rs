//! This module divides the games of a corpus into parts, such as a training set and a test set, so that no game or no
//! player is in two of them.
//!
//! A hash of a game's moves, or of a player's name, is taken as a point from 0 to 1, and each part has a range of those.
//! Neither hash depends on an id, so a game stays in its part when others are added.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use plyscan_engine::bits::Bits;
use plyscan_engine::chess::{GameMoves, People, PlayerName, PlayerSpelling, Sidecars};
use plyscan_engine::error::Invalid;
use shakmaty::Color;
use twox_hash::XxHash3_64;

use crate::Result;
use crate::corpus::{Corpus, Morsel};
use crate::scan::{GameFilter, spellings_where};

#[derive(Debug, thiserror::Error)]
enum SplitError {
    #[error("{0:?} cannot name a part of a split; use letters, digits, - and _")]
    Name(String),
    #[error("the split has the part {0} twice")]
    Twice(String),
    #[error("the part {0} needs a share above 0")]
    Share(String),
    #[error("the shares of a split must add up to 1, and not to {0}")]
    Sum(f32),
}

impl Invalid for SplitError {}

/// What no two parts of a split have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SplitBy {
    /// Games with the same moves are in the same part.
    #[default]
    Game,
    /// Each player is in one part. A game between players of two parts is left out.
    Player,
}

/// One part of a split, which filters the games of a scan.
#[derive(Debug)]
pub struct SplitPart {
    pub name: String,
    points: Range<f64>,
    seed: u64,
    /// This is `None` in a split by game.
    player_keys: Option<Arc<PlayerKeys>>,
}

impl SplitPart {
    /// Returns the parts with these names and shares of the games.
    pub fn all(corpus: &Corpus, shares: &[(String, f64)], by: SplitBy, seed: u64) -> Result<Vec<SplitPart>> {
        check(shares)?;
        let player_keys = (by == SplitBy::Player).then(|| PlayerKeys::of(corpus)).transpose()?.map(Arc::new);
        // A game needs both players in its part, so the part's share of the games goes with the square of its players.
        let width = |share: f64| if by == SplitBy::Player { share.sqrt() } else { share };
        let (whole, mut start, mut parts) =
            (shares.iter().map(|&(_, share)| width(share)).sum::<f64>(), 0.0, Vec::new());
        for (place, (name, share)) in shares.iter().enumerate() {
            let end = if place + 1 == shares.len() { 1.0 } else { start + width(*share) / whole };
            parts.push(SplitPart {
                name: name.clone(),
                points: start..end,
                seed,
                player_keys: player_keys.clone(),
            });
            start = end;
        }
        Ok(parts)
    }

    fn contains(&self, hash: u64) -> bool {
        const BITS: u32 = f64::MANTISSA_DIGITS;
        self.points.contains(&((hash >> (u64::BITS - BITS)) as f64 / (1_u64 << BITS) as f64))
    }

    /// Returns whether a player belongs to this part, or `None` if the player is unknown.
    fn has_player(&self, keys: &PlayerKeys, name: Option<&str>) -> Option<bool> {
        Some(self.contains(XxHash3_64::oneshot_with_seed(self.seed, keys.get(name?)?.as_bytes())))
    }
}

fn check(shares: &[(String, f64)]) -> Result<(), SplitError> {
    for (place, (name, share)) in shares.iter().enumerate() {
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)) {
            return Err(SplitError::Name(name.clone()));
        } else if shares[..place].iter().any(|(earlier, _)| earlier.to_lowercase() == name.to_lowercase()) {
            return Err(SplitError::Twice(name.clone()));
        } else if share.is_nan() || *share <= 0.0 {
            return Err(SplitError::Share(name.clone()));
        }
    }
    let sum: f64 = shares.iter().map(|(_, share)| share).sum();
    // Thirds may be written as 0.33.
    if (sum - 1.0).abs() > 0.0101 { Err(SplitError::Sum(sum as f32)) } else { Ok(()) }
}

impl GameFilter for SplitPart {
    fn retain(&self, morsel: &Morsel, games: &mut Bits) -> Result<()> {
        let (moves, players) = (morsel.moves(Sidecars::NONE)?, morsel.segment().players()?);
        let mut known_players = HashMap::default();
        for index in games.iter().collect::<Vec<_>>() {
            let mut by_players = None;
            if let Some(keys) = &self.player_keys {
                for color in Color::ALL {
                    let id = morsel.player_ids(color)?[index];
                    let name = players.name(id as usize)?;
                    if let Some(belongs) =
                        *known_players.entry(id).or_insert_with(|| self.has_player(keys, name))
                    {
                        by_players = Some(belongs && by_players != Some(false));
                    }
                }
            }
            let belongs = match by_players {
                Some(belongs) => belongs,
                None => self.contains(game_hash(&moves.get(index)?, self.seed)),
            };
            games.set(index, belongs);
        }
        Ok(())
    }
}

/// Hashes the pieces of a game's first position, and its moves. Users rely on their splits, so this must not change.
pub fn game_hash(moves: &GameMoves<'_>, seed: u64) -> u64 {
    let of_start = XxHash3_64::oneshot_with_seed(seed, bytemuck::cast_slice(&moves.start.planes.0));
    XxHash3_64::oneshot_with_seed(of_start, bytemuck::cast_slice(moves.words))
}

/// The spellings of a person nearly always have one [coarse key](PlayerName::coarse_key). A spelling that has another is
/// listed here, with the key of the person's earliest games.
#[derive(Debug)]
struct PlayerKeys(HashMap<String, String>);

impl PlayerKeys {
    fn of(corpus: &Corpus) -> Result<PlayerKeys> {
        // An online account has one spelling, and a corpus may have millions of them.
        let people = People::group(spellings_where(corpus, |name| name.contains([' ', ',']))?);
        let mut exceptions = HashMap::default();
        for person in people.all().iter().filter(|person| person.spellings.len() > 1) {
            let dated =
                |spelling: &PlayerSpelling| (spelling.career.first_year(), spelling.name.coarse_key());
            let Some((_, key)) = person.spellings.iter().map(dated).min() else { continue };
            let others = person.spellings.iter().filter(|spelling| spelling.name.coarse_key() != key);
            exceptions.extend(others.map(|spelling| (spelling.text.clone(), key.clone())));
        }
        Ok(PlayerKeys(exceptions))
    }

    /// Returns `None` if the name, such as `?`, stands for nobody.
    fn get(&self, spelling: &str) -> Option<String> {
        let name = Some(PlayerName::read(spelling)).filter(|name| name.word_count() > 0)?;
        Some(self.0.get(spelling).map_or_else(|| name.coarse_key(), String::clone))
    }
}
